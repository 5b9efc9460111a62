"""Labels fall on the same ground, however a scene is placed."""

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from pyproj import Transformer
from rasterio.crs import CRS as Crs

import sarcover as sc
from tests.samples import CRS, NORTH, TRANSFORM, WEST, base_power, halves, speckle
from tests.scenes.inputs import QUICK, accuracy, control_points, curved

ROWS, COLS = np.indices((64, 64)) + 0.5
LOCAL = "+proj=laea +lat_0=52.35 +lon_0=21 +ellps=GRS80 +units=m"
PLACES = {
    "rotated": (TRANSFORM @ Affine.rotation(30, (32, 32)), CRS),
    "quarter turn": (TRANSFORM @ Affine.rotation(90, (32, 32)), CRS),
    "south up": (Affine(10, 0, WEST, 0, 10, NORTH - 640), CRS),
    "geographic": (Affine(1.5e-4, 0, 21, 0, -0.9e-4, 52.3503), "EPSG:4326"),
    "no EPSG code": (Affine(10, 0, 0, 0, -10, 30), LOCAL),
    "feet": (Affine(33, 0, 0, 0, -33, 100), LOCAL.replace("=m", "=ft")),
}
# Class 1 is the north-west, so that a flip of either axis shows.
CORNER = shapely.box(WEST - 2000, NORTH - 403, WEST + 323, NORTH + 2000)
REST = shapely.box(WEST - 2000, NORTH - 2000, WEST + 2000, NORTH + 2000) - CORNER


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    path = tmp_path_factory.mktemp("corner") / "labels.gpkg"
    geopandas.GeoDataFrame({"class": [1, 2]}, geometry=[CORNER, REST], crs=CRS).to_file(path)
    return path


def truth_at(x, y, crs=CRS):
    classes = 2 - shapely.contains_xy(CORNER, *Transformer.from_crs(crs, CRS, always_xy=True).transform(x, y))
    assert 0.2 < (classes == 1).mean() < 0.5
    return classes


def power_of(classes):
    return speckle(np.where(classes == 1, 0.01, 0.2))


@pytest.mark.parametrize("place", PLACES)
def test_labels_and_the_map_lie_on_the_scenes_ground(cli, write, predict, labels, tmp_path, place):
    transform, crs = PLACES[place]
    truth = truth_at(*(transform @ (COLS, ROWS)), crs)
    scene = write(power_of(truth), transform=transform, crs=crs)
    assert (sc.read_labels(labels, like=sc.read_scene(scene)).to_numpy() == truth).mean() > 0.999
    trained = cli("train", "--scene", scene, "--labels", labels, *QUICK, "-o", tmp_path / "out.model")
    assert trained["model"]["pixel_size_m"] == pytest.approx(10, rel=0.02)
    assert accuracy(predict(scene, model=tmp_path / "out.model")[0], truth) > 0.98
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert dataset.transform == transform
        assert dataset.crs == Crs.from_user_input(crs)
    assert cli("evaluate", tmp_path / "map.tif", "--labels", labels)["overall_accuracy"] > 0.98


@pytest.mark.parametrize("place", PLACES)
def test_a_label_raster_is_turned_onto_the_scene(write, place):
    transform, crs = PLACES[place]
    wide = Affine(1, 0, WEST - 200, 0, -1, NORTH + 200)
    raster = write(truth_at(*(wide @ (np.indices((1040, 1040))[::-1] + 0.5))).astype(np.uint8), transform=wide)
    scene = sc.read_scene(write(base_power(), transform=transform, crs=crs))
    assert (sc.read_labels(raster, like=scene).to_numpy() == truth_at(*(transform @ (COLS, ROWS)), crs)).mean() > 0.999


@pytest.mark.parametrize(
    "spelling", [32634, "+proj=utm +zone=34 +datum=WGS84", Crs.from_epsg(32634).to_wkt(version="WKT1_ESRI")], ids=type
)
def test_a_crs_is_compared_by_meaning(spelling):
    grid = sc.Grid(64, 64, TRANSFORM, spelling)
    assert grid.coincides(sc.Grid(64, 64, TRANSFORM, CRS))
    assert not grid.coincides(sc.Grid(64, 64, TRANSFORM, "EPSG:32633"))


def test_a_crs_that_means_nothing_is_refused():
    with pytest.raises(sc.InputError, match="'UTM please' is not a coordinate system"):
        sc.Grid(64, 64, TRANSFORM, "UTM please")


def test_control_points_that_fit_a_transform_become_one(write, predict, base_map, tmp_path):
    points = control_points(lambda row, col: TRANSFORM @ (col, row))
    classes, notes = predict(write(base_power(), transform=None, gcps=points))
    np.testing.assert_array_equal(classes, base_map)
    assert "not terrain correction" in notes
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert dataset.transform.almost_equals(TRANSFORM, 1e-4)


@pytest.mark.parametrize("crs", [CRS, "EPSG:4326"])
def test_curved_control_points_place_labels_and_pass_to_the_map(cli, write, predict, labels, tmp_path, crs):
    truth, onto = truth_at(*curved(ROWS, COLS)), Transformer.from_crs(CRS, crs, always_xy=True)
    points = control_points(lambda row, col: onto.transform(*curved(row, col)))
    scene = write(power_of(truth), transform=None, crs=crs, gcps=points)
    assert (sc.read_labels(labels, like=sc.read_scene(scene)).to_numpy().filled(0) == truth).mean() > 0.99
    assert "not terrain correction" in predict(scene)[1]
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert [(p.row, p.col, p.x, p.y) for p in dataset.gcps[0]] == [(p.row, p.col, p.x, p.y) for p in points]
    assert cli("evaluate", tmp_path / "map.tif", "--labels", labels)["overall_accuracy"] > 0.97


def test_polygons_of_a_map_lie_where_its_control_points_say(write, model, tmp_path):
    scene = write(power_of(truth_at(*curved(ROWS, COLS))), transform=None, gcps=control_points(curved))
    model.predict(scene).write(tmp_path / "map.gpkg")
    dark = geopandas.read_file(tmp_path / "map.gpkg").query("class_id == 1").union_all()
    assert (dark & CORNER).area / dark.area > 0.95


def test_a_control_point_that_is_given_twice(write):
    points = control_points(curved) + control_points(lambda row, col: np.add(curved(row, col), 0.01))[:1]
    grid = sc.read_scene(write(base_power(), transform=None, gcps=points)).grid
    np.testing.assert_allclose(grid.to_world(20.0, 20.0), curved(20, 20), rtol=0, atol=1)


def test_control_points_across_the_antimeridian(write, tmp_path):
    points = control_points(lambda row, col: (((col - 32) * 9e-5) % 360 - 180, -row * 9e-5))
    scene = sc.read_scene(write(base_power(), transform=None, crs="EPSG:4326", gcps=points))
    assert scene.grid.pixel_size_m == pytest.approx(10, rel=0.01)
    sides = [shapely.box(179.99, -0.01, 180, 0.01), shapely.box(-180, -0.01, -179.99, 0.01)]
    geopandas.GeoDataFrame({"class": [1, 2]}, geometry=sides, crs=4326).to_file(tmp_path / "sides.gpkg")
    np.testing.assert_array_equal(sc.read_labels(tmp_path / "sides.gpkg", like=scene).to_numpy().filled(0), halves())
