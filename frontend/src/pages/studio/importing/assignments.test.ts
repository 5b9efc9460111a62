import { expect, test } from "vitest";
import { assign, choicesOf } from "./assignments";

const category = (code: string, class_name: string | null, colour = "#111111") => ({
  code,
  name: code,
  pixels: 1,
  class_name,
  colour,
});

test("proposals stand until they are changed or cleared", () => {
  const categories = [
    category("constructor", "Town"),
    category("park", "Grass"),
    category("road", "Road"),
    category("x", null),
  ];
  const names = assign(categories, { park: { name: " Forest " }, road: { name: " " } }, []).map(({ name }) => name);
  expect(names).toEqual(["Town", "Forest", null, null]);
});

test("one class has one spelling and one colour", () => {
  const categories = [category("river", "water"), category("rice", "Farm", "#aaaaaa"), category("orchard", "FARM")];
  expect(assign(categories, {}, [{ name: "Water", colour: "#0000ff" }])).toEqual([
    { code: "river", name: "Water", colour: "#0000ff" },
    { code: "rice", name: "Farm", colour: "#aaaaaa" },
    { code: "orchard", name: "Farm", colour: "#aaaaaa" },
  ]);
});

test("a saved table changes the categories that it knows, and no others", () => {
  const saved = choicesOf([
    { code: "rice", name: null },
    { code: "absent", name: "Sea" },
  ]);
  const names = assign([category("rice", "Farm"), category("river", "Water")], saved, []).map(({ name }) => name);
  expect(names).toEqual([null, "Water"]);
});
