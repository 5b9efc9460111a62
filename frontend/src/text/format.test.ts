import { expect, test } from "vitest";
import { bytes, count, day, facts, figure, hectares, moment, percent, position } from "./format";

test("hectares keep the decimals that matter, and say when they are approximate", () => {
  expect([0.064, 20.48, 12345.6].map((area) => hectares(area))).toEqual(["0.06", "20.5", "12,346"]);
  expect(hectares(20.48, true)).toBe("≈ 20.5");
});

test("an unknown value is not zero", () => {
  expect([hectares(null), percent(null), percent(0)]).toEqual(["–", "–", "0.0%"]);
});

test("sizes", () => {
  expect([0, 999, 1500, 25e6, 2.1e9].map(bytes)).toEqual(["0 bytes", "999 bytes", "1.5 kB", "25 MB", "2.1 GB"]);
});

test("a time without a zone is UTC", () => {
  expect(moment("2024-05-01T23:30:00")).toBe(moment("2024-05-02T01:30:00+02:00"));
  expect([day("2024-05-01"), day(null)]).toEqual(["1 May 2024", "No date"]);
});

test("words", () => {
  expect([count(1, "map"), count(1200, "class", "classes")]).toEqual(["1 map", "1,200 classes"]);
  expect(facts("a", "", null, false, 0, "b")).toBe("a · b");
  expect(figure(-12.34, 1)).toBe("−12.3");
  expect(position(-64.2, -31.4)).toBe("31.40000° S, 64.20000° W");
});
