import { expect, test } from "vitest";
import { gradingOf } from "./grading";

const kind = { name: "kind", values: ["1", "2"] };
const level = { name: "nivel", values: ["Alta", "Baja", "Media"] };

test("words for high and low are recognised", () => {
  expect(gradingOf([kind, level], {})).toEqual({ field: "nivel", high: "Alta", low: "Baja" });
});

test("which of two numbers is the high one is never guessed", () => {
  expect(gradingOf([kind], {})).toEqual({ field: "kind", high: "", low: "" });
  expect(gradingOf([level, { ...level, name: "income" }], {}).field).toBe("");
});

test("a choice holds only while the zones have it", () => {
  expect(gradingOf([kind, level], { field: "kind", high: "2", low: "Baja" })).toEqual({
    field: "kind",
    high: "2",
    low: "",
  });
});
