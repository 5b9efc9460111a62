import numpy as np
import pytest
import rasterio

import sarcover as sc
from sarcover.radar.geoid import geoid_height_m
from tests.products import made
from tests.products.flight import Flight
from tests.samples import read_raster

ROME_GEOID_M = 48.613
RAW = "--speckle", "none", "--no-denoise"


def hills(lon, lat):
    return 300 + 250 * np.sin((lon - 12.5) * 150) * np.cos((lat - 42) * 210)


PLACES = [(12.5 + east, 42 + north) for east in (-0.017, 0.002, 0.015) for north in (-0.009, 0.008)]


def planted(flight, places=PLACES, terrain=hills, above=0.0):
    return made.with_targets(flight.shape, [flight.locate(lon, lat, terrain(lon, lat) + above) for lon, lat in places])


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ((12.5, 42), 48.613),
        ((-0.12, 51.5), 45.95),
        ((21.01, 52.23), 31.31),
        ((-64.18, -31.42), 25.95),
        ((126.98, 37.57), 22.9),
    ],
)
def test_geoid_matches_published_heights(place, expected):
    assert geoid_height_m(*np.reshape(place, (2, 1, 1)).astype(float)).item() == pytest.approx(expected, abs=0.15)


def test_geoid_is_whole_at_the_poles_and_the_antimeridian():
    heights = geoid_height_m(np.array([[179.999, -179.999, 540.001, 0, 0]]), np.array([[10.0, 10, 10, 90, -90]]))[0]
    assert np.ptp(heights[:3]) < 0.01
    assert heights[3:] == pytest.approx([13.6, -29.5], abs=0.1)


@pytest.mark.parametrize("heading", [192, 348])
@pytest.mark.parametrize("datum", ["egm96", "ellipsoid"])
def test_targets_on_hills_land_in_their_places(cli, tmp_path, heading, datum):
    flight = Flight(heading=heading)
    product = made.sentinel1(tmp_path, flight, {"VV": planted(flight, above=ROME_GEOID_M * (datum == "egm96"))})
    dem = made.dem(tmp_path / "dem.tif", hills)
    cli("prepare", product, "--dem", dem, "--dem-datum", datum, *RAW, "-o", tmp_path / "out.tif")
    assert max(made.miss_px(tmp_path / "out.tif", *place) for place in PLACES) < 0.08


@pytest.mark.parametrize(
    "options", [("--crs", "EPSG:4326"), ("--crs", "3035"), ("--resolution", "4"), ("--resolution", "15")]
)
def test_targets_keep_their_places_on_other_grids(cli, tmp_path, options):
    flight = Flight()
    product = made.sentinel1(tmp_path, flight, {"VV": planted(flight, above=ROME_GEOID_M)})
    cli("prepare", product, "--dem", made.dem(tmp_path / "dem.tif", hills), *options, *RAW, "-o", tmp_path / "out.tif")
    assert max(made.miss_px(tmp_path / "out.tif", *place, reach=14) for place in PLACES) < 0.15


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(("cog", "turned"), [(False, False), (False, True), (True, False), (True, True)])
def test_iceye_targets_land_in_their_places(cli, tmp_path, side, cog, turned):
    flight = Flight(side=side, bistatic=False, across_km=200, shape=(400, 900))
    product = made.iceye(tmp_path, flight, planted(flight), cog, turned)
    dem = made.dem(tmp_path / "dem.tif", hills)
    cli("prepare", product, "--dem", dem, "--dem-datum", "ellipsoid", *RAW, "-o", tmp_path / "out.tif")
    # Steep slopes stretch a target unevenly at this incidence of 18 degrees.
    assert np.median([made.miss_px(tmp_path / "out.tif", *place, reach=16) for place in PLACES]) < 0.1


def test_no_dem_uses_the_products_own_heights_and_says_how_far_off_that_is(cli, tmp_path):
    flight = Flight()
    product = made.sentinel1(tmp_path, flight, {"VV": planted(flight, terrain=lambda *_: 400.0)}, height=400.0)
    result = cli("prepare", product, "--dem", "none", *RAW, "-o", tmp_path / "out.tif")
    assert max(made.miss_px(tmp_path / "out.tif", *place) for place in PLACES) < 0.05
    shift_m = 100 / np.tan(np.radians(flight.incidence(*flight.ground(200, 0))))
    assert any("400 m" in note and f"{shift_m:.0f} m" in note for note in result["notes"])


def test_a_scene_across_the_antimeridian_gets_a_small_local_grid(cli, tmp_path):
    flight, places = Flight(lon=180.0, lat=-16.8), [(179.99, -16.8), (-179.99, -16.805)]
    product = made.sentinel1(tmp_path, flight, {"VV": planted(flight, places, lambda *_: 200.0)})
    made.dem(tmp_path / "dem/east.tif", 200, (179.9, -16.9, 180, -16.7))
    made.dem(tmp_path / "dem/west.tif", 200, (-180, -16.9, -179.9, -16.7))
    for name, area in ("all", ()), ("box", ("--aoi", "179.98,-16.81,-179.98,-16.79")), ("degrees", ("--crs", "4326")):
        output = tmp_path / f"{name}.tif"
        result = cli(
            "prepare", product, "--dem", tmp_path / "dem", "--dem-datum", "ellipsoid", *area, *RAW, "-o", output
        )
        assert max(result["height"], result["width"]) < 800
        if name != "degrees":
            assert max(made.miss_px(output, *place) for place in places) < 0.05
        if name == "box":
            assert np.isfinite(read_raster(output)).all()
    west, _, east, _ = cli("info", product)["bounds_degrees"]
    assert (west, east) == pytest.approx((179.97, -179.97), abs=0.01)


def test_all_of_the_image_is_on_the_map_however_high_the_ground(cli, tmp_path):
    product = made.sentinel1(tmp_path, counts={"VV": 100})
    cli("prepare", product, "--dem", made.dem(tmp_path / "dem.tif", 2500), *RAW, "-o", tmp_path / "out.tif")
    power = read_raster(tmp_path / "out.tif")
    assert np.isfinite(power).sum() == pytest.approx(400 * 600, rel=0.02)
    assert np.isfinite(power).mean() > 0.6


def test_block_size_and_workers_change_nothing(tmp_path):
    counts = 200 * np.sqrt(np.random.default_rng(0).gamma(4, 1 / 4, Flight().shape))
    product, dem = made.sentinel1(tmp_path, counts={"VV": counts}, ipf=2.7), made.dem(tmp_path / "dem.tif", hills)
    results = []
    for workers, block_px in (1, 512), (3, 97):
        with sc.running(workers=workers, block_px=block_px):
            sc.prepare(product, tmp_path / f"{workers}.tif", dem=dem, flatten=True, layers="all")
        with rasterio.open(tmp_path / f"{workers}.tif") as dataset:
            results.append((dataset.read(), dataset.tags(1)))
    np.testing.assert_array_equal(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]
