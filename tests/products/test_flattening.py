"""Slopes that rise eastwards, under a radar that flies north and looks east, so that they face it squarely."""

import numpy as np
import pytest
import rasterio

from tests.products import made
from tests.products.flight import Flight

METRES_EAST = 82_851


@pytest.fixture(scope="module")
def flight():
    """Its heading makes up for the Earth's turning."""
    flight = Flight(heading=2.6)
    (lon, lat), (far_lon, far_lat) = flight.ground(200, 100), flight.ground(200, 500)
    assert abs(far_lat - lat) < 0.01 * (far_lon - lon)
    return flight


def ridge(up_deg, down_deg, height_m):
    """Its crest is at 12.5 east."""

    def heights(lon, lat):
        east_m = (lon - 12.5) * METRES_EAST
        return np.maximum(
            height_m
            - np.where(east_m < 0, -east_m * np.tan(np.radians(up_deg)), east_m * np.tan(np.radians(down_deg))),
            0,
        )

    return heights


def prepare(cli, folder, flight, counts, heights, *options):
    product, dem = made.sentinel1(folder, flight, {"VV": counts}), made.dem(folder / "dem.tif", heights, step=1 / 7200)
    cli(
        "prepare",
        product,
        "--dem",
        dem,
        "--dem-datum",
        "ellipsoid",
        "--speckle",
        "none",
        "--no-denoise",
        *options,
        "-o",
        folder / "out.tif",
    )
    return lambda east_m: made.value_at(folder / "out.tif", 12.5 + east_m / METRES_EAST, 42)


@pytest.mark.parametrize("options", [(), ("--resolution", "30"), ("--resolution", "100")])
def test_flat_ground_gives_beta0_times_the_tangent_of_incidence(cli, tmp_path, flight, options):
    at = prepare(cli, tmp_path, flight, 200, 0, "--flatten", *options)
    for east_m in -2500, 0, 2500:
        angle = np.radians(flight.incidence(12.5 + east_m / METRES_EAST, 42))
        assert at(east_m)[0] == pytest.approx((200 / made.BETA_AMPLITUDE) ** 2 * np.tan(angle), rel=2e-3)
    with rasterio.open(tmp_path / "out.tif") as dataset:
        assert dataset.tags()["calibration"] == "flattened gamma0"
        # No stripes, and nothing amiss at the image's edge.
        assert np.nanmax(dataset.read(1)) < 1.02 * np.nanmin(dataset.read(1))


def test_a_slopes_brightness_is_removed(cli, tmp_path, flight):
    """Ground of one gamma0 has beta0 = gamma0 / tan(local incidence)."""
    heights, gamma0 = ridge(20, 15, 350), 0.1
    east_m = np.linspace(-4000, 4000, 401)
    lon = 12.5 + east_m / METRES_EAST
    pixels = [flight.locate(own, 42, heights(own, 42))[1] for own in lon]
    slopes = np.degrees(np.arctan(np.gradient(heights(lon, 42), east_m)))
    local = np.array([flight.incidence(own, 42) for own in lon]) - slopes
    counts = made.BETA_AMPLITUDE * np.sqrt(gamma0 / np.tan(np.radians(np.interp(np.arange(600), pixels, local))))
    places = -2000, -500, 600, 2000
    plain = prepare(cli, tmp_path / "plain", flight, counts, heights, "--calibration", "gamma0")
    assert plain(-500)[0] > 3 * plain(600)[0]
    flat = prepare(
        cli, tmp_path / "flat", flight, counts, heights, "--flatten", "--layers", "incidence,local-incidence"
    )
    for place in places:
        power, incidence, local_incidence = flat(place)
        assert power == pytest.approx(gamma0, rel=0.02)
        assert incidence == pytest.approx(flight.incidence(12.5 + place / METRES_EAST, 42), abs=0.02)
        assert local_incidence == pytest.approx(np.interp(place, east_m, local), abs=0.15)


def test_layover_and_shadow_reach_as_far_as_the_geometry_says(cli, tmp_path, flight):
    at = prepare(cli, tmp_path, flight, 200, ridge(60, 75, 600), "--layers", "layover,shadow", "--flatten")
    tangent = np.tan(np.radians(flight.incidence(12.5, 42)))
    laid_over_m, shaded_m = 600 / tangent, 600 * tangent
    assert at(-laid_over_m - 50)[1:].tolist() == [0, 0]
    assert at(-laid_over_m + 50)[1] == at(-100)[1] == 1
    assert at(shaded_m - 50)[1:].tolist() == [0, 1]
    assert np.isnan(at(shaded_m - 50)[0])
    assert at(shaded_m + 50)[1:].tolist() == [0, 0]
    assert np.isfinite(at(shaded_m + 50)[0])
