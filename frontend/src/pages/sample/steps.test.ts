import { expect, test } from "vitest";
import { decimalsFor, nextOpen } from "./steps";

test("skipped points come round again", () => {
  expect(nextOpen([null, 0, "unsure", null], 0)).toBe(3);
  expect(nextOpen([null, 0, "unsure", 2], 3)).toBe(0);
  expect(nextOpen([1, null], -1)).toBe(1);
  expect(nextOpen([1, "unsure"], 0)).toBeUndefined();
});

test("a wide range has no decimals", () => {
  expect([decimalsFor([100, 180]), decimalsFor([10, 18]), decimalsFor([1, 1.8])]).toEqual([0, 1, 2]);
});
