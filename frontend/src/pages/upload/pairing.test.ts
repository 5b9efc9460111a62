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

test("masks, metadata, headers and further bands go beside their own image", () => {
  const [planet, landsat] = ["20230217_080024_64_24a3_3B", "LC08_L2SP_008059_20191201_20200825_02_T1"];
  const expected = {
    [`${planet}_AnalyticMS_SR_8b.tif`]: [`${planet}_udm2.tif`, `${planet}_AnalyticMS_8b_metadata.xml`],
    [`${landsat}_ST_B10.TIF`]: [`${landsat}_QA_PIXEL.TIF`, `${landsat}_ST_QA.TIF`, `${landsat}_MTL.txt`],
    cube: ["cube.hdr"],
    "T20JLL_B02_10m.tif": ["T20JLL_B8A_20m.tif", "T20JLL_SCL_20m.tif"],
    "radar.tif": undefined,
  };
  const files = Object.entries(expected).flatMap(([image, beside = []]) =>
    [image, ...beside].map((name) => ({ name })),
  );
  const { pairs, spare } = pairFiles(files, [".tif"]);
  expect(Object.fromEntries(pairs.map(({ image, beside }) => [image.name, beside?.map(({ name }) => name)]))).toEqual(
    expected,
  );
  expect(spare).toEqual([]);
});
