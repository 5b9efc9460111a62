"""Formats, layers, fields, places and code pages."""

import zipfile

import numpy as np
import pytest
import shapely
from affine import Affine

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
    text_file,
)
from tests.samples import CRS, NORTH, TRANSFORM, WEST, half_polygons, pixel_box, read_raster, write_raster


def zipped(folder, path):
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, f"my data/{file.relative_to(folder)}")
    return path


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3035"])
@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".kml", ".fgb"])
def test_each_format_is_reprojected_to_the_scene(cli, base_scene, tmp_path, suffix, crs):
    source = saved(half_polygons().to_crs(crs), tmp_path / f"labels{suffix}")
    cli("labels", source, "--like", base_scene, "-o", tmp_path / "out.tif")
    assert is_halves(read_raster(tmp_path / "out.tif"))


@pytest.mark.parametrize(("name", "driver"), [("a.shp", None), ("a.gpkg", None), ("a.gdb", "OpenFileGDB")])
def test_zipped(tmp_path, name, driver):
    (tmp_path / "in").mkdir()
    saved(half_polygons(**{"class": np.int32([1, 2])}), tmp_path / "in" / name, driver=driver)
    assert is_halves(read(zipped(tmp_path / "in", tmp_path / "labels.zip")))


def test_a_zip_without_vectors_says_what_it_holds(tmp_path):
    (tmp_path / "in").mkdir()
    write_raster(tmp_path / "in" / "mask.tif", stripes(1, 2, dtype="u1"))
    with pytest.raises(sc.InputError, match=r"no vector file, only my data/mask\.tif"):
        read(zipped(tmp_path / "in", tmp_path / "labels.zip"))


def test_kml_placemarks_are_classed_by_their_names(tmp_path):
    source = saved(half_polygons(Name=["water", "town"]).to_crs(4326), tmp_path / "a.kml")
    labels = sc.read_labels(source, GRID)
    assert named(labels) == {1: "town", 2: "water"}
    assert is_halves(ids(labels), 2, 1)


def test_lines_and_points_take_the_pixels_they_touch():
    line = shapely.LineString([TRANSFORM @ (2.5, 5.5), TRANSFORM @ (9.5, 5.5)])
    points = shapely.MultiPoint([TRANSFORM @ (40.5, 20.5), TRANSFORM @ (63.9, 63.9)])
    expected = np.full((64, 64), BLANK)
    expected[5, 2:10], expected[20, 40], expected[63, 63] = 1, 2, 2
    assert np.array_equal(read(shapes([line, points], code=[1, 2]).to_crs(4326)), expected)


def test_a_point_at_whole_pixel_coordinates_is_in_that_pixel():
    points = shapes([shapely.Point(0, 0), shapely.Point(3, 5)], crs=None, code=[1, 2])
    array = ids(sc.read_labels(points, sc.Grid(8, 8)))
    assert (array[0, 0], array[5, 3]) == (1, 2)


def test_labels_fall_on_the_same_ground_of_a_south_up_grid():
    grid = sc.Grid(64, 64, Affine(10, 0, WEST, 0, 10, NORTH - 640), GRID.crs)
    array = ids(sc.read_labels(shapes([pixel_box(0, 0, 4, 8)], code=[7]), grid))
    assert (array[60:, :8] == 7).all()
    assert (array == 7).sum() == 32


@pytest.mark.parametrize("other", [{"name": ["study area", "town"]}, {"fua_code": ["PL001", "PL001"]}])
def test_the_only_layer_with_classes_is_chosen(tmp_path, notes, other):
    path = saved(half_polygons(**other), tmp_path / "a.gpkg", layer="boundary")
    saved(half_polygons(code_2018=["5", "5"]), path, layer="cover")
    assert is_halves(read(path), 5, 5)
    assert said(notes, "'code_2018'", "'cover'")


def test_equal_layers_are_listed(cli, base_scene, tmp_path):
    path = saved(half_polygons(), tmp_path / "a.gpkg", layer="spring")
    saved(half_polygons(**{"class": [4, 4]}), path, layer="autumn")
    command = "labels", path, "--like", base_scene, "-o", tmp_path / "out.tif"
    assert "spring, autumn. Choose one with --layer" in cli.refuses(*command)
    assert "spring, autumn" in cli.refuses(*command, "--layer", "winter")
    assert "spring (class); autumn (class)" in cli.refuses(*command, "--field", "crop")
    assert pixels(cli(*command, "--layer", "Autumn")) == {4: 4096}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"fid_": [1, 2, 3, 4], "area": [1.5, 2, 3, 4], "LC": [7, 7, 9, 9]}, {7: "7", 9: "9"}),
        ({"id": [1, 2, 3, 4], "name": list("aabb")}, {1: "a", 2: "b"}),
        ({"id": [7, 7, 9, 9], "class": list("bbaa")}, {7: "b", 9: "a"}),
        ({"CODE_2018": ["7", "7", "9", "9"], "CLASS_2018": list("bbaa")}, {7: "b", 9: "a"}),
        ({"class": [7, 7, 9, 9], "name": list("bbaa"), "owner": list("wxyz")}, {7: "b", 9: "a"}),
        ({"class": [7, 7, 9, 9], "label": ["7", "7", "9", "9"]}, {7: "7", 9: "9"}),
        ({"code": [7] * 4, "class": ["b"] * 4, "fua_code": ["X"] * 4}, {7: "b"}),
        ({"종류": list("논논밭밭")}, {1: "논", 2: "밭"}),
    ],
)
def test_the_only_field_that_fits_is_chosen(fields, expected):
    assert named(sc.read_labels(stripe_polygons(**fields), GRID)) == expected


def test_rival_fields_are_listed(cli, base_scene, tmp_path):
    path = saved(half_polygons(code_2012=[1, 2], code_2018=[3, 4]), tmp_path / "a.gpkg")
    command = "labels", path, "--like", base_scene, "-o", tmp_path / "out.tif"
    assert "code_2012 (1, 2); code_2018 (3, 4). Choose one with --field" in cli.refuses(*command)
    assert "Its fields: code_2012, code_2018" in cli.refuses(*command, "--field", "code")
    assert pixels(cli(*command, "--field", "CODE_2018")) == {3: 2048, 4: 2048}


@pytest.mark.parametrize("fields", [{"id": range(32)}, {"name": [f"village {n}" for n in range(32)]}])
def test_what_names_each_feature_is_not_a_class(fields):
    with pytest.raises(sc.LabelError, match=r"no field of classes.*--presence"):
        read(stripe_polygons(**fields))


def test_decimals_are_refused_unless_they_are_text_that_was_asked_for():
    with pytest.raises(sc.LabelError, match="holds decimals"):
        read(half_polygons(code=[1.5, 2.0]), field="code")
    assert named(sc.read_labels(half_polygons(code=["1.1", "1.2"]), GRID, field="code")) == {1: "1.1", 2: "1.2"}


def test_no_prj_and_other_coordinates(cli, base_scene, tmp_path):
    path = saved(half_polygons().to_crs(4326), tmp_path / "a.shp")
    path.with_suffix(".prj").unlink()
    command = "labels", path, "--like", base_scene, "-o", tmp_path / "out.tif"
    message = cli.refuses(*command)
    for part in "do not overlap", "x 21 to 21.009", "x 500000 to 500640", ".prj", "--labels-crs":
        assert part in message
    assert pixels(cli(*command, "--labels-crs", "EPSG:4326")) == {1: 2048, 2: 2048}


def test_no_prj_and_the_scenes_coordinates_is_noted(notes):
    assert is_halves(read(half_polygons().set_crs(None, allow_override=True)))
    assert said(notes, "no coordinate system")


@pytest.mark.parametrize("crs", [4326, CRS])
def test_swapped_axes(crs):
    frame = half_polygons().to_crs(crs)
    frame.geometry = shapely.transform(frame.geometry.array, lambda xy: xy[:, ::-1])
    with pytest.raises(sc.LabelError, match=r"do not overlap.*extent is x.*scene's is x.*axes look swapped"):
        read(frame)


def test_labels_far_away_stop_training(cli, base_scene, tmp_path):
    frame = half_polygons()
    frame.geometry = frame.translate(100_000)
    path = saved(frame, tmp_path / "a.gpkg")
    message = cli.refuses("train", "--scene", base_scene, "--labels", path, *QUICK, "-o", tmp_path / "m")
    for part in "do not overlap", "x 600000 to 600640", "x 500000 to 500640", "100.0 km":
        assert part in message


def test_metres_that_claim_to_be_degrees():
    with pytest.raises(sc.LabelError, match="do not suit the coordinate system"):
        read(half_polygons().set_crs(4326, allow_override=True))


@pytest.mark.parametrize(("encoding", "names"), [("cp949", ["논", "밭"]), ("cp1250", ["las", "łąka"])])
def test_a_legacy_code_page(cli, base_scene, tmp_path, encoding, names):
    path = saved(half_polygons(cover=names), tmp_path / "a.shp", encoding=encoding)
    command = "labels", path, "--like", base_scene, "-o", tmp_path / "out.tif", "--overwrite"
    assert [entry["name"] for entry in cli(*command)["classes"]] == names
    path.with_suffix(".cpg").unlink()
    assert "--encoding" in cli.refuses(*command)
    assert "--encoding" in cli.refuses("info", path)
    assert [entry["name"] for entry in cli(*command, "--encoding", encoding)["classes"]] == names
    assert "--encoding cp9 is unknown" in cli.refuses(*command, "--encoding", "cp9")


def test_a_legends_code_page_leaves_a_geopackage_alone(tmp_path):
    path = saved(half_polygons(cover=["forêt", "pré"]), tmp_path / "a.gpkg")
    legend = text_file(tmp_path / "legend.csv", "id;name\n5;forêt\n6;pré\n", "cp1252")
    assert is_halves(read(path, legend=legend, encoding="cp1252"), 5, 6)


def test_a_truncated_file(tmp_path):
    path = saved(half_polygons(), tmp_path / "a.geojson")
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(sc.InputError, match="Check that it is whole"):
        read(path)
