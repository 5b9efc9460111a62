import { expect, test } from "vitest";
import type { Layer, Scene } from "../../api/schema";
import { entriesOf, type Site, sidesOf, siteOfLayer, siteOfScene, stack } from "./sites";

const layer = (id: string, kind: Layer["kind"]) => ({ id, kind, name: id }) as Layer;
const site = (id: string, date: string | null, layers: Layer[] = [], tiles: string | null = "tiles") =>
  siteOfScene({ id, name: id, date, layers, tiles } as Scene);
const ids = (sites: Site[]) => sites.map(({ head }) => head.id);

const [spring, autumn, undated] = [site("spring", "2024-04-01"), site("autumn", "2024-10-01"), site("undated", null)];
const all = [undated, spring, autumn, site("unplaced", "2024-01-01", [], null)];
const always = { until: null, undated: false };

test("the chosen site is on top, and then the newest", () => {
  expect(ids(stack(all, undefined, always))).toEqual(["autumn", "spring", "undated"]);
  expect(ids(stack(all, spring, always))).toEqual(["spring", "autumn", "undated"]);
});

test("a date includes its own day, and hides what is later even when that is chosen", () => {
  expect(ids(stack(all, autumn, { until: "2024-04-01", undated: false }))).toEqual(["spring"]);
  expect(ids(stack(all, autumn, { until: "2024-03-31", undated: true }))).toEqual(["undated"]);
});

test("each style draws its own entries, with a map before labels", () => {
  const mapped = site("scene", null, [layer("labels", "labels"), layer("map", "map")]);
  const drawn = (...choice: ["map" | "image" | "classes", string?]) => entriesOf(mapped, ...choice).map(({ id }) => id);
  expect([drawn("map"), drawn("image"), drawn("classes")]).toEqual([[], ["scene"], ["scene", "map"]]);
  expect(drawn("classes", "labels")).toEqual(["scene", "labels"]);
});

test("a map whose scene is private is compared without it", () => {
  const sides = sidesOf([siteOfLayer(layer("alone", "map")), site("scene", null, [layer("map", "map")])]);
  expect(sides.map(({ entries }) => entries.map(({ id }) => id))).toEqual([["alone"], ["scene"], ["scene", "map"]]);
});
