"""Faulty shapes, the spellings of classes, and presence."""

import numpy as np
import pytest
import shapely

import sarcover as sc
from tests.labels.helpers import (
    BLANK,
    GRID,
    QUICK,
    ids,
    is_halves,
    named,
    pixels,
    read,
    said,
    saved,
    shapes,
    stripe_polygons,
    stripes,
)
from tests.samples import NORTH, TRANSFORM, WEST, half_polygons, halves, pixel_box, read_raster, write_raster


def test_a_bow_tie_keeps_both_wings(notes):
    tie = shapely.Polygon([TRANSFORM @ corner for corner in [(0, 0), (64, 64), (64, 0), (0, 64)]])
    array = read(shapes([tie], code=[1]))
    assert [array[32, 2], array[32, 61], array[2, 32], array[61, 32]] == [1, 1, BLANK, BLANK]
    assert said(notes, "repaired 1 ")


def test_a_hole_is_unlabelled():
    array = read(shapes([pixel_box(0, 0, 64, 64) - pixel_box(10, 10, 20, 30)], code=[1]))
    assert (array[10:20, 10:30] == BLANK).all()
    assert (array == BLANK).sum() == 200


def test_features_without_geometry_or_class_are_counted(cli, base_scene, tmp_path):
    boxes = [*half_polygons().geometry, None, shapely.Polygon(), pixel_box(0, 0, 9, 9)]
    path = saved(shapes(boxes, code=[1, 2, 1, 2, None]), tmp_path / "a.gpkg")
    result = cli("labels", path, "--like", base_scene, "-o", tmp_path / "out.tif")
    assert pixels(result) == {1: 2048, 2: 2048}
    assert said(result["notes"], "lost 2 features", "no geometry")
    assert said(result["notes"], "lost 1 features", "no class")


def test_a_shape_at_no_finite_place_is_lost(notes):
    endless = shapely.Polygon([(WEST, NORTH), (np.inf, NORTH), (WEST, NORTH - 50)])
    assert is_halves(read(shapes([*half_polygons().geometry, endless], code=[1, 2, 3])))
    assert said(notes, "lost 1 features", "no geometry")


def test_only_conflicting_overlaps_are_unlabelled(notes):
    boxes = [pixel_box(0, 0, 64, 34), pixel_box(0, 30, 64, 64), pixel_box(0, 0, 64, 32)]
    expected = halves()
    expected[:, 30:34] = BLANK
    assert np.array_equal(read(shapes(boxes, code=[1, 2, 1])), expected)
    assert said(notes, "256 pixels", "overlapping")


def test_codes_that_a_legend_merges_do_not_conflict():
    frame = shapes([pixel_box(0, 0, 64, 40), pixel_box(0, 20, 64, 64)], code=[11210, 11220])
    assert (read(frame, legend="urban-atlas-7") == 2).all()


def test_an_edge_through_pixel_centres_is_no_conflict():
    quarters = [pixel_box(r, c, r + 40, c + 40) for r in (-7.5, 32.5) for c in (-7.5, 32.5)]
    assert (read(shapes(quarters, code=[1, 2, 3, 4])) != BLANK).all()


def test_sub_pixel_polygons_are_counted(notes):
    boxes = [pixel_box(0, 0, 64, 32), pixel_box(5.1, 40.1, 5.3, 40.3), pixel_box(9.4, 40.4, 9.6, 40.6)]
    assert np.argwhere(read(shapes(boxes, code=[1, 2, 2])) == 2).tolist() == [[9, 40]]
    assert said(notes, "lost 1 shapes", "too small")


def test_shapes_have_no_seams_between_tiles():
    circle = shapely.Point(TRANSFORM @ (512, 512)).buffer(1000, quad_segs=200)
    array = ids(sc.read_labels(shapes([circle], code=[1]), sc.Grid(640, 640, TRANSFORM, GRID.crs)))
    rows, cols = np.indices(array.shape) + 0.5
    assert np.array_equal(array == 1, shapely.contains_xy(circle, WEST + 10 * cols, NORTH - 10 * rows))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["11100", " 014110 "], (11100, 14110)),
        ([3.0, 50000.0], (3, 50000)),
        (["3.0", "4,0"], (3, 4)),
        ([0, 255], (0, 255)),
        ([-5, 100_000], (-5, 100_000)),
        ([False, True], (0, 1)),
    ],
)
def test_numeric_ids_come_back_in_the_map(cli, base_scene, tmp_path, values, expected):
    path = saved(half_polygons(code=values), tmp_path / "a.gpkg")
    cli("train", "--scene", base_scene, "--labels", path, *QUICK, "-o", tmp_path / "m")
    cli("predict", tmp_path / "m", base_scene, "-o", tmp_path / "map.tif")
    assert tuple(read_raster(tmp_path / "map.tif")[32, [5, 58]]) == expected


def test_spellings_of_one_text_are_one_class():
    values = ["Forêt", " fore\u0302t ", "논", "\u1102\u1169\u11ab", "open  water", "Open water\0", "NA", " "]
    labels = sc.read_labels(stripe_polygons(cover=values), GRID)
    assert named(labels) == {1: "Forêt", 2: "NA", 3: "open water", 4: "논"}
    assert np.array_equal(ids(labels), stripes(1, 1, 4, 4, 3, 3, 2, BLANK))


def test_text_classes_are_named_in_the_map(cli, base_scene, tmp_path):
    path = saved(half_polygons(cover=["물", "Forêt"]), tmp_path / "a.geojson")
    cli("train", "--scene", base_scene, "--labels", path, *QUICK, "-o", tmp_path / "m")
    cli("predict", tmp_path / "m", base_scene, "-o", tmp_path / "map.tif")
    assert {entry["id"]: entry["name"] for entry in cli("info", tmp_path / "map.tif")["classes"]} == {
        1: "Forêt",
        2: "물",
    }
    assert read_raster(tmp_path / "map.tif")[32, [5, 58]].tolist() == [2, 1]


def test_unlabelled_takes_text_and_several_values():
    array = read(stripe_polygons(cover=["a", "Cloud", "b", "9"]), unlabelled="cloud,9")
    assert np.array_equal(array, stripes(1, BLANK, 2, BLANK))


def test_presence_from_training_to_evaluation(cli, base_scene, tmp_path):
    path = saved(half_polygons(name=["a", "b"]).iloc[1:], tmp_path / "a.gpkg")
    cli("train", "--scene", base_scene, "--labels", path, "--presence", *QUICK, "-o", tmp_path / "m")
    for name in "map.tif", "map.csv":
        cli("predict", tmp_path / "m", base_scene, "-o", tmp_path / name)
        result = cli("evaluate", tmp_path / name, "--scene", base_scene, "--labels", path, "--presence")
        assert [entry["id"] for entry in result["classes"]] == [0, 1]
        assert result["coverage"] == 1
        assert result["overall_accuracy"] > 0.95


def test_presence_takes_bare_geometry():
    assert is_halves(read(half_polygons().geometry[1:], presence=True), 0, 1)


def test_presence_heeds_a_field_of_zeros():
    assert is_halves(read(half_polygons(slum=[0, 3]), presence=True, field="slum"), 0, 1)


@pytest.mark.parametrize("nodata", [None, 0])
def test_presence_in_a_mask(tmp_path, nodata):
    path = write_raster(tmp_path / "a.tif", stripes(0, 255, dtype="u1"), nodata=nodata)
    assert is_halves(read(path, presence=True), 0, 1)


def test_presence_takes_no_legend():
    with pytest.raises(sc.SettingError, match="takes no --legend"):
        read(half_polygons(), presence=True, legend="worldcover")
