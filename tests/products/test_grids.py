"""Areas, pixel sizes, coordinate systems and mosaics."""

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine

import sarcover as sc
from sarcover.preparation.area import read_area
from sarcover.preparation.options import Preparation
from tests.products import made
from tests.products.flight import Flight
from tests.samples import TRANSFORM, base_power, read_raster, speckle, write_raster

FLIGHT = Flight(shape=(200, 300))
PLAIN = "--dem", "none", "--speckle", "none", "--no-denoise"
BOX = 12.494, 41.996, 12.506, 42.004


def grid_of(path):
    return sc.read_scene(path, units="power").grid


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    counts = made.with_targets(FLIGHT.shape, [FLIGHT.locate(12.5, 42, 0)])
    return made.sentinel1(tmp_path_factory.mktemp("target"), FLIGHT, {"VV": counts})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.tif"


def test_a_coarser_map_is_the_mean_of_power(cli, tmp_path, out):
    counts = np.rint(300 * np.sqrt(speckle(np.ones((256, 256)), looks=1))).clip(1)
    found = cli("prepare", made.capella(tmp_path, counts), *PLAIN, "--resolution", "40m", "-o", out)
    expected = np.square(made.CAPELLA_SCALE * counts).reshape(64, 4, 64, 4).mean(axis=(1, 3))
    np.testing.assert_allclose(read_raster(out), expected, rtol=1e-4)
    assert found["looks"] == [pytest.approx(16, rel=0.2)]
    assert sc.read_scene(out).bands[0].looks == pytest.approx(found["looks"][0])


@pytest.mark.parametrize(("resolution", "least", "most"), [(25, 6, 12), (40, 14, 24), (100, 75, 140)])
def test_a_coarser_terrain_correction_keeps_the_mean_and_raises_the_looks(cli, tmp_path, out, resolution, least, most):
    product = made.sentinel1(tmp_path, counts={"VV": 200 * np.sqrt(speckle(np.ones((400, 600)), looks=1))})
    found = cli("prepare", product, *PLAIN, "--calibration", "beta0", "--resolution", resolution, "-o", out)
    assert np.nanmean(read_raster(out)) == pytest.approx((200 / made.BETA_AMPLITUDE) ** 2, rel=0.01)
    assert least < found["looks"][0] < most


def test_two_passes_over_an_area_share_a_grid(target, tmp_path):
    other = made.sentinel1(tmp_path, Flight(lon=12.502, shape=FLIGHT.shape, heading=348))
    first, second = (sc.prepare(product, dem="none", aoi=BOX).grid for product in (target, other))
    assert (first.shape, first.transform, first.crs.to_epsg()) == (second.shape, second.transform, 32633)
    for product in target, other:
        assert np.remainder(sc.prepare(product, dem="none").grid.transform[:6], 10).tolist() == [0] * 6


def test_like_takes_any_grid(cli, target, tmp_path, out):
    transform = Affine.translation(12.495, 42.002) @ Affine.rotation(10) @ Affine.scale(1.1e-4, -0.9e-4)
    like = write_raster(tmp_path / "like.tif", base_power(), crs="EPSG:4326", transform=transform)
    cli("prepare", target, *PLAIN, "--like", like, "-o", out)
    assert grid_of(out).coincides(grid_of(like))
    assert made.miss_px(out, 12.5, 42) < 0.1
    assert "--aoi" in cli.refuses("prepare", target, *PLAIN, "--like", like, "--aoi", BOX, "-o", tmp_path / "b.tif")


@pytest.mark.parametrize("crs", ["EPSG:4326", "3035", "epsg:32632", "EPSG:3857"])
def test_targets_keep_their_place_in_any_crs(cli, target, out, crs):
    assert cli("prepare", target, *PLAIN, "--crs", crs, "--aoi", BOX, "-o", out)["crs"][-4:] == crs[-4:]
    assert made.miss_px(out, 12.5, 42) < 0.1


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--crs", "UTM"),
        ("--crs", "EPSG:4978"),
        ("--resolution", "0.0001"),
        ("--resolution", "0.01"),
        ("--resolution", "nan"),
        ("--aoi", "12.4,41.9,12.6"),
        ("--aoi", "12.6,41.9,12.4,42.1"),
        ("--aoi", "12.4,42.1,12.6,41.9"),
        ("--aoi", "290000,4650000,295000,4655000"),
        pytest.param("--aoi", f"POLYGON(({'12.49 41.99, ' * 30}))", id="polygon"),
        ("--dem", "tile.tif"),
        ("--speckle", "gauss"),
        ("--layers", "height"),
    ],
)
def test_a_wrong_setting_is_named(cli, target, out, flag, value):
    message = cli.refuses("prepare", target, "--dem", "none", flag, value, "-o", out)
    assert flag.strip("-") in message or value in message


@pytest.mark.parametrize(
    "typed",
    [
        "-64.3,-31.5,-64.1,-31.3",
        " -64.3, -31.5, -64.1, -31.3 ",
        "-64.3 -31.5 -64.1 -31.3",
        "[-64.3, -31.5, -64.1, -31.3]",
        "-64,3; -31,5; -64,1; -31,3",
        "-64,3 -31,5 -64,1 -31,3",
        "-64.3°,-31.5°,-64.1°,-31.3°".replace("-", "\N{MINUS SIGN}"),
        "-6.43e1,-31.5,-64.1,-31.3,",
        "-64.3," + " " * 300 + "-31.5,-64.1,-31.3",
        np.array([-64.3, -31.5, -64.1, -31.3]),
    ],
    ids=range(10),
)
def test_an_area_is_read_however_it_is_typed(typed):
    assert Preparation(aoi=typed).aoi == (-64.3, -31.5, -64.1, -31.3)


@pytest.mark.parametrize(("name", "crs"), [("a.geojson", 4326), ("a.gpkg", 3035), ("a.shp", 32633), ("a.tif", 4326)])
def test_a_file_gives_the_area_of_its_box(target, tmp_path, name, crs):
    if name == "a.tif":
        made.dem(tmp_path / name, 1, BOX, step=0.001)
    else:
        geopandas.GeoSeries([shapely.box(*BOX)], crs=4326).to_crs(crs).to_file(tmp_path / name)
    found, expected = (sc.prepare(target, dem="none", aoi=aoi).grid for aoi in (tmp_path / name, BOX))
    assert found.coincides(expected)


def test_an_area_partly_outside_the_footprint_is_kept_and_noted(cli, target, out):
    found = cli("prepare", target, *PLAIN, "--aoi", "12.5,41.995,12.54,42.005", "-o", out)
    assert any("footprint" in line for line in found["notes"])
    assert np.isfinite(made.value_at(out, 12.505, 42)).all()
    assert np.isnan(made.value_at(out, 12.535, 42)).all()


def test_a_country_sized_area_gives_only_the_footprint(cli, target, out):
    found = cli("prepare", target, *PLAIN, "--aoi", "6,36,19,47", "-o", out)
    assert max(found["height"], found["width"]) < 400
    assert made.miss_px(out, 12.5, 42) < 0.1


def test_a_mosaic_takes_each_pixel_from_the_first_product_that_has_it(cli, tmp_path, out):
    north = made.sentinel1(tmp_path / "north", FLIGHT, {"VV": 100, "VH": 50})
    south = made.sentinel1(tmp_path / "south", Flight(lat=41.986, shape=FLIGHT.shape), {"VV": 300}, "S1B")
    found = cli("prepare", north, south, *PLAIN, "--calibration", "beta0", "-o", out)
    assert found["bands"] == ["VV"]
    assert any("only VV" in line for line in found["notes"])
    counts = [np.sqrt(made.value_at(out, 12.5, lat)[0]) * made.BETA_AMPLITUDE for lat in (42.005, 41.993, 41.98)]
    assert counts == pytest.approx([100, 100, 300], rel=1e-4)


def test_a_product_outside_the_area_is_left_out_of_a_mosaic(cli, target, tmp_path, out):
    far = made.sentinel1(tmp_path, Flight(lat=43, shape=FLIGHT.shape), mission="S1B")
    found = cli("prepare", far, target, *PLAIN, "--aoi", BOX, "-o", out)
    assert any("S1B" in line and "left out" in line for line in found["notes"])
    assert made.miss_px(out, 12.5, 42) < 0.1


def test_c_band_and_x_band_make_no_mosaic(cli, target, tmp_path, out):
    other = made.iceye(tmp_path, Flight(shape=(120, 200), bistatic=False))
    assert "radar band" in cli.refuses("prepare", target, other, *PLAIN, "-o", out)


def test_scenes_side_by_side_are_joined_exactly(cli, tmp_path, out):
    power = base_power()
    left = write_raster(tmp_path / "left.tif", power[:, :30], ["VV"])
    right = write_raster(tmp_path / "right.tif", power[:, 30:], ["VV"], transform=TRANSFORM @ Affine.translation(30, 0))
    cli("prepare", right, left, "--speckle", "none", "-o", out)
    np.testing.assert_array_equal(read_raster(out), power)


@pytest.mark.parametrize(
    "place",
    [
        {"transform": Affine(9.7, 0, 500_003.3, 0, -9.7, 5_800_001.7)},
        {"crs": "EPSG:4326", "transform": Affine(1e-4, 0, 12.5, 0, -1e-4, 42)},
        {"crs": None, "transform": None},
    ],
    ids=["projected", "degrees", "nowhere"],
)
def test_a_scene_is_only_filtered_and_only_once(cli, tmp_path, out, place):
    power = base_power()
    scene = write_raster(tmp_path / "scene.tif", 10 * np.log10(power), ["VV"], **place)
    cli("prepare", scene, "--speckle", "boxcar", "--speckle-window", 3, "-o", out)
    assert (grid_of(out).transform, grid_of(out).shape) == (sc.read_scene(scene).grid.transform, (64, 64))
    assert read_raster(out)[10, 20] == pytest.approx(power[9:12, 19:22].mean(), rel=1e-5)
    again = cli("prepare", out, "-o", tmp_path / "again.tif")
    assert again["speckle_filter"] == "boxcar-3"
    assert any("already filtered" in line for line in again["notes"])
    np.testing.assert_array_equal(read_raster(tmp_path / "again.tif"), read_raster(out))


def test_a_scene_cut_to_an_area_keeps_its_pixels(cli, base_scene, tmp_path, out):
    area = write_raster(tmp_path / "area.tif", np.ones((20, 30)), transform=TRANSFORM @ Affine.translation(5, 8))
    cli("prepare", base_scene, "--speckle", "none", "--aoi", area, "-o", out)
    np.testing.assert_array_equal(read_raster(out), base_power()[8:28, 5:35])


@pytest.mark.parametrize("flags", [("--flatten",), ("--calibration", "gamma0"), ("--layers", "shadow")])
def test_a_scene_takes_no_step_that_needs_a_product(cli, base_scene, out, flags):
    assert flags[0] in cli.refuses("prepare", base_scene, *flags, "-o", out)


def test_an_area_file_with_an_infinite_corner_spans_its_other_corners(tmp_path):
    ring = "[[Infinity, 42], [12.51, 41.99], [12.51, 42.01], [12.49, 42.01], [Infinity, 42]]"
    (tmp_path / "area.geojson").write_text(f'{{"type": "Polygon", "coordinates": [{ring}]}}')
    assert read_area(tmp_path / "area.geojson", 12).bounds == pytest.approx((12.49, 41.99, 12.51, 42.01))
