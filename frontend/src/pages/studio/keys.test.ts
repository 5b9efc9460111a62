import { expect, test } from "vitest";
import { classKey, meaningOf } from "./keys";

const press = (key: string, code: string, held = {}) =>
  meaningOf({ key, code, shiftKey: false, ctrlKey: false, metaKey: false, altKey: false, ...held });

test("twenty classes have a key, and it is the one shown", () => {
  const pressed = [press("1", "Digit1"), press("0", "Numpad0"), press("%", "Digit5", { shiftKey: true })];
  expect(pressed).toEqual([0, 9, 14]);
  expect([0, 9, 14, 20].map(classKey)).toEqual(["1", "0", "⇧5", undefined]);
});

test("shortcuts work on Korean, French and German keyboards", () => {
  expect(press("ㅠ", "KeyB")).toBe("brush");
  expect([press("a", "KeyQ"), press("&", "Digit1")]).toEqual(["accept", 0]);
  expect(press("[", "Digit8", { ctrlKey: true, altKey: true })).toBe("smaller");
});

test("undo and redo are the only keys taken from the browser", () => {
  expect(press("z", "KeyZ", { metaKey: true })).toBe("undo");
  expect(press("Z", "KeyZ", { ctrlKey: true, shiftKey: true })).toBe("redo");
  expect(press("y", "KeyY", { ctrlKey: true })).toBe("redo");
  expect([press("s", "KeyS", { ctrlKey: true }), press("1", "Digit1", { altKey: true })]).toEqual([
    undefined,
    undefined,
  ]);
});
