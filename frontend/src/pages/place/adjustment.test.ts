import { expect, test } from "vitest";
import { adjusted, between, describe, swing, UNMOVED } from "./adjustment";

const moved = { east_m: 30, north_m: -12.5, scale: 2, rotation_deg: 170 };

test("shifts and turns add up, scales multiply, and a turn stays within half a circle", () => {
  expect(adjusted(moved, moved)).toEqual({ east_m: 60, north_m: -25, scale: 4, rotation_deg: -20 });
});

test("a handle dragged onto the centre leaves a scale that the server takes", () => {
  expect(adjusted(UNMOVED, swing([0, 0], [0, 5], [0, 0])).scale).toBe(0.01);
});

test("between is undone by adjusted", () => {
  const to = { east_m: -4, north_m: 8, scale: 0.5, rotation_deg: -15 };
  expect(adjusted(moved, between(moved, to))).toEqual(to);
});

test("from north to east is a clockwise quarter turn", () => {
  expect(swing([10, 10], [10, 12], [16, 10])).toEqual({ scale: 3, rotation_deg: 90 });
});

test("a placement in words", () => {
  expect(describe(moved, true)).toBe("As in the file · 30 m east · 12.5 m south · scaled to 200.0% · turned 170.0°");
  expect(describe(UNMOVED, false)).toBe("Not placed");
});
