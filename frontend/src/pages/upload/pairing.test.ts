import { expect, test } from "vitest";
import { pairFiles } from "./pairing";

function sorted(...names: string[]) {
  const { pairs, spare } = pairFiles(
    names.map((name) => ({ name })),
    [".tif", ".png"],
  );
  return [pairs.map(({ image, labels }) => [image.name, labels?.name]), spare.map(({ name }) => name)];
}

test("labels go to the image with the most alike name", () => {
  expect(sorted("north_label.tif", "south.csv", "south.TIF", "north_s1.tif")).toEqual([
    [
      ["south.TIF", "south.csv"],
      ["north_s1.tif", "north_label.tif"],
    ],
    [],
  ]);
});

test("a single image takes labels of any name", () => {
  expect(sorted("scene.png", "parks.gpkg")).toEqual([[["scene.png", "parks.gpkg"]], []]);
});

test("labels that suit two images alike are not guessed at", () => {
  expect(sorted("a.tif", "b.tif", "parks.gpkg")).toEqual([
    [
      ["a.tif", undefined],
      ["b.tif", undefined],
    ],
    ["parks.gpkg"],
  ]);
});

test("an image is an image, whatever it is called", () => {
  expect(sorted("to-classify.tif")).toEqual([[["to-classify.tif", undefined]], []]);
  expect(sorted("parks.gpkg")).toEqual([[], ["parks.gpkg"]]);
});

test.each(["labels.tif", "site_gt.png", "LULC.tif", "landcover.tif", "grid.csv"])(
  "a table beside %s is its legend",
  (name) => {
    const [legend, image, labels] = [{ name: "classes.csv" }, { name: "mapped.tif" }, { name }];
    expect(pairFiles([legend, image, labels], [".tif", ".png"])).toEqual({
      pairs: [{ image, labels, legend }],
      spare: [],
    });
  },
);
