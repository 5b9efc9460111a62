import { fromLonLat } from "ol/proj";
import { expect, test } from "vitest";
import { boundsQuery, covers, extentOf, unwrap } from "./geometry";

const fiji = [
  [179, -16],
  [-179, -16],
  [-179, -18],
  [179, -18],
  [179, -16],
];

test("a ring over the antimeridian stays in one piece", () => {
  expect(unwrap(fiji).map(([lon]) => lon)).toEqual([179, 181, 181, 179, 179]);
  expect(extentOf([179, -18, -179, -16])).toEqual(extentOf([179, -18, 181, -16]));
});

test("a footprint covers its points in every copy of the world", () => {
  const found = [179.5, -179.5, 539.5, 0].map((lon) => covers(fiji, fromLonLat([lon, -17])));
  expect(found).toEqual([true, true, true, false]);
});

test("bounds hold the view, and a small pan leaves them as they are", () => {
  expect(boundsQuery([20.01, 52.01, 21.11, 52.51])).toBe("20.0000,52.0000,21.1250,52.5625");
  expect(boundsQuery([380.02, 52.02, 381.12, 52.52])).toBe("20.0000,52.0000,21.1250,52.5625");
});

test("a view wider than the world is the world", () => {
  expect(boundsQuery([-400, -89, 300, 89])).toBe("-180.0000,-90.0000,180.0000,90.0000");
});
