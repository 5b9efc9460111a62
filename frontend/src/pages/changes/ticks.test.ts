import { expect, test } from "vitest";
import { spaced, ticksTo } from "./ticks";

test("an axis starts at zero and ends on a round value above the data", () => {
  expect(ticksTo(730)).toEqual([0, 200, 400, 600, 800]);
  expect(ticksTo(0.27)).toEqual([0, 0.1, 0.2, 0.3]);
  expect(ticksTo(0)).toEqual([0, 0.5]);
});

test("crowded labels give way to the latest", () => {
  expect(spaced([0, 10, 100, 190, 200], 80)).toEqual([1, 2, 4]);
});
