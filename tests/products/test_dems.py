"""DEMs as users have them."""

import zipfile

import numpy as np
import pytest
import rasterio
from affine import Affine
from pyproj import Transformer

import sarcover as sc
from tests.products import made
from tests.products.flight import Flight
from tests.samples import read_raster, write_raster

# The image spans the meridian of 12 degrees, where two tiles of a global DEM meet.
FLIGHT = Flight(lon=12.0, lat=42.5, shape=(300, 640))
WHOLE, WEST, EAST = (11.9, 42.45, 12.1, 42.55), (11.9, 42.45, 12.0, 42.55), (12.0, 42.45, 12.1, 42.55)
AOI = 11.98, 42.492, 12.02, 42.508
PLACES = [(11.987, 42.5), (12.0, 42.503), (12.013, 42.497)]
ELLIPSOID = {"dem_datum": "ellipsoid"}


def slope(lon, lat):
    return 400 + 9000 * (lon - 12) + 6000 * (lat - 42.5)


def coast(sea):
    return lambda lon, lat: np.where(lon < 12, sea, 2 + 4000 * (lon - 12))


def holed(radius, fill):
    return lambda lon, lat: np.where(np.hypot(0.74 * (lon - 12), lat - 42.503) < radius, fill, slope(lon, lat))


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    """Targets on the slope, whose heights are above the ellipsoid."""
    counts = made.with_targets(FLIGHT.shape, [FLIGHT.locate(*place, slope(*place)) for place in PLACES])
    return made.sentinel1(tmp_path_factory.mktemp("product"), FLIGHT, {"VV": counts}, height=400)


@pytest.fixture(scope="module")
def ramp(tmp_path_factory):
    """Counts that rise with range, so that a value tells the height it was taken at."""
    return made.sentinel1(tmp_path_factory.mktemp("ramp"), FLIGHT, {"VV": 1000 + 20 * np.arange(FLIGHT.shape[1])})


def values(product, dem, **options):
    return sc.prepare(product, dem=dem, **{"aoi": AOI, "speckle": "none", **options}).to_numpy()[0]


def worst_miss(product, dem, tmp_path, **options):
    sc.prepare(product, tmp_path / "out.tif", dem=dem, aoi=AOI, speckle="none", **options)
    return max(made.miss_px(tmp_path / "out.tif", *place) for place in PLACES)


def test_tiles_meet_without_a_seam(ramp, tmp_path):
    quarters = [(west, south, west + 0.1, south + 0.05) for west in (11.9, 12) for south in (42.45, 42.5)]
    tiles = [made.dem(tmp_path / f"tiles/{index}.tif", slope, own) for index, own in enumerate(quarters)]
    whole = values(ramp, made.dem(tmp_path / "dem.tif", slope, WHOLE))
    assert np.isfinite(whole).all()
    np.testing.assert_allclose(values(ramp, tiles), whole, rtol=1e-5)
    np.testing.assert_allclose(values(ramp, tmp_path / "tiles"), whole, rtol=1e-5)


def test_tiles_that_share_an_edge_row_agree(ramp, tmp_path):
    half = 0.5 / 3600
    grown = [np.add(bounds, (-half, -half, half, half)) for bounds in (WHOLE, WEST, EAST)]
    whole, *tiles = (made.dem(tmp_path / f"{index}.tif", slope, own) for index, own in enumerate(grown))
    np.testing.assert_allclose(values(ramp, tiles), values(ramp, whole), rtol=1e-5)


def test_tiles_that_a_shell_turned_into_products_are_named(cli, ramp, tmp_path):
    tiles = [made.dem(tmp_path / f"{index}.tif", 10, own) for index, own in enumerate((WEST, EAST))]
    message = cli.refuses("prepare", ramp, "--dem", *tiles, "-o", tmp_path / "out.tif")
    assert "1.tif" in message
    assert "--dem" in message


def test_masks_in_a_dems_folder_are_passed_over(product, tmp_path):
    made.dem(tmp_path / "tile/DEM/Copernicus_N42_E012_DEM.tif", slope, WHOLE)
    for layer in "EDM", "HEM", "WBM":
        made.dem(tmp_path / f"tile/AUXFILES/Copernicus_N42_E012_{layer}.tif", 1, WHOLE, dtype=np.uint8)
    assert worst_miss(product, tmp_path / "tile", tmp_path, **ELLIPSOID) < 0.1


def test_a_folder_of_zipped_srtm_tiles_is_read(ramp, tmp_path):
    expected = values(ramp, made.dem(tmp_path / "dem.tif", 50, WHOLE))
    (folder := tmp_path / "srtm").mkdir()
    for name in "N42E011", "N42E012":
        with zipfile.ZipFile(folder / f"{name}.SRTMGL3.hgt.zip", "w") as archive:
            archive.writestr(f"{name}.hgt", np.full((1201, 1201), 50, ">i2").tobytes())
    np.testing.assert_allclose(values(ramp, folder), expected, rtol=1e-5)


def test_a_global_dem_is_read(ramp, tmp_path):
    world, local = made.dem(tmp_path / "a.tif", 50, (-180, -90, 180, 90), 0.5), made.dem(tmp_path / "b.tif", 50, WHOLE)
    np.testing.assert_allclose(values(ramp, world), values(ramp, local), rtol=1e-5)


def test_pixel_is_point_moves_nothing(product, tmp_path):
    dem = made.dem(tmp_path / "dem.tif", slope, WHOLE, step=1 / 600, tags={"AREA_OR_POINT": "Point"})
    assert worst_miss(product, dem, tmp_path, **ELLIPSOID) < 0.1


def test_a_projected_dem_is_read(product, tmp_path):
    to_map = Transformer.from_crs(4326, 3035, always_xy=True)
    x, y = to_map.transform(12, 42.5)
    transform, (rows, cols) = Affine(50, 0, x - 5000, 0, -50, y + 5000), np.indices((200, 200)) + 0.5
    heights = slope(*to_map.transform(*(transform @ (cols, rows)), direction="INVERSE"))
    dem = write_raster(tmp_path / "dem.tif", heights, crs="EPSG:3035", transform=transform)
    assert worst_miss(product, dem, tmp_path, **ELLIPSOID) < 0.1


def test_whole_metres_are_read(product, tmp_path):
    dem = made.dem(tmp_path / "dem.tif", lambda *place: np.rint(slope(*place)), WHOLE, dtype=np.int16, nodata=-32768)
    assert worst_miss(product, dem, tmp_path, **ELLIPSOID) < 0.15


def test_feet_are_converted(product, tmp_path):
    with rasterio.open(made.dem(tmp_path / "dem.tif", lambda *place: slope(*place) / 0.3048, WHOLE), "r+") as dataset:
        dataset.units = ["ft"]
    assert worst_miss(product, tmp_path / "dem.tif", tmp_path, **ELLIPSOID) < 0.1


def test_an_ellipsoidal_crs_gets_no_geoid(product, tmp_path):
    assert worst_miss(product, made.dem(tmp_path / "dem.tif", slope, WHOLE, crs="EPSG:4979"), tmp_path) < 0.1


def test_a_crs_with_a_geoid_gets_it(ramp, tmp_path):
    plain, stated = (made.dem(tmp_path / f"{code}.tif", slope, WHOLE, crs=f"EPSG:{code}") for code in (4326, 9518))
    np.testing.assert_allclose(values(ramp, stated), values(ramp, plain), rtol=1e-5)


def test_half_a_dem_is_refused_for_an_area_and_noted_for_a_whole_product(cli, ramp, tmp_path):
    dem, out = made.dem(tmp_path / "dem.tif", slope, EAST), tmp_path / "out.tif"
    assert "covers only 50%" in cli.refuses("prepare", ramp, "--dem", dem, "--aoi", str(AOI), "-o", out)
    assert any("covers only" in line for line in cli("prepare", ramp, "--dem", dem, "-o", out)["notes"])
    with rasterio.open(out) as dataset:
        lon, _ = Transformer.from_crs(dataset.crs, 4326, always_xy=True).transform(
            *(dataset.transform @ (np.nonzero(np.isfinite(read_raster(out)))[::-1] + np.array(0.5)))
        )
    assert lon.min() == pytest.approx(12, abs=2e-4)


@pytest.mark.parametrize(("sea", "nodata"), [(0, 0), (-32768, -32768), (-32767, None), (np.nan, None)])
def test_sea_without_heights_lies_at_sea_level(ramp, tmp_path, notes, sea, nodata):
    expected = values(ramp, made.dem(tmp_path / "zero.tif", coast(0), WHOLE))
    assert np.isfinite(expected).all()
    found = values(ramp, made.dem(tmp_path / "gaps.tif", coast(sea), WHOLE, nodata=nodata))
    np.testing.assert_allclose(found, expected, rtol=3e-3)
    np.testing.assert_allclose(found[:, :100], expected[:, :100], rtol=1e-5)
    assert any("taken as sea" in line for line in notes)


def test_an_absent_ocean_tile_is_sea_and_an_absent_land_tile_is_not(ramp, tmp_path):
    tile = {"bounds": (12, 42, 13, 43), "step": 1 / 400}
    expected = values(ramp, made.dem(tmp_path / "zero.tif", 0, WHOLE))
    np.testing.assert_allclose(values(ramp, made.dem(tmp_path / "coast.tif", 0, **tile)), expected, rtol=1e-5)
    with pytest.raises(sc.InputError, match="--dem-gaps sea"):
        values(ramp, land := made.dem(tmp_path / "land.tif", 200, **tile))
    np.testing.assert_allclose(values(ramp, land, dem_gaps="sea")[:, :100], expected[:, :100], rtol=1e-5)


@pytest.mark.parametrize(("fill", "nodata"), [(-32768, -32768), (-9999, None), (32767, None), (0, 0)])
def test_a_void_takes_the_heights_round_it(product, tmp_path, notes, fill, nodata):
    dem = made.dem(tmp_path / "dem.tif", holed(0.002, fill), WHOLE, nodata=nodata)
    assert worst_miss(product, dem, tmp_path, **ELLIPSOID) < 0.1
    assert np.isfinite(read_raster(tmp_path / "out.tif")).all()
    assert any("Voids" in line for line in notes)


def test_a_filled_void_has_no_ridges_for_flattening_to_show(ramp, tmp_path):
    whole, filled = (made.dem(tmp_path / f"{radius}.tif", holed(radius, np.nan), WHOLE) for radius in (0, 0.004))
    inside = 11.997, 42.501, 12.003, 42.505
    np.testing.assert_allclose(*(values(ramp, dem, flatten=True, aoi=inside) for dem in (filled, whole)), rtol=0.02)


def test_a_large_inland_gap_is_never_taken_as_sea(ramp, tmp_path, notes):
    dem = made.dem(tmp_path / "dem.tif", holed(0.014, np.nan), WHOLE)
    with pytest.raises(sc.InputError, match="covers only"):
        values(ramp, dem)
    sc.prepare(ramp, tmp_path / "out.tif", dem=dem)
    assert np.isnan(made.value_at(tmp_path / "out.tif", 12, 42.503)).all()
    assert np.isfinite(made.value_at(tmp_path / "out.tif", 11.972, 42.503)).all()
    assert any("left missing" in line for line in notes)


def test_a_dem_of_another_place_is_refused(cli, ramp, tmp_path):
    dem = made.dem(tmp_path / "dem.tif", 10, (20, 50, 20.01, 50.01))
    assert "covers none" in cli.refuses("prepare", ramp, "--dem", dem, "-o", tmp_path / "out.tif")


def test_what_is_no_dem_is_named(cli, ramp, tmp_path, base_scene, base_labels):
    (tmp_path / "empty").mkdir()
    (tmp_path / "page.tif").write_text("<html>Access denied</html>")
    cli("prepare", ramp, "--dem", "none", "-o", tmp_path / "scene.tif")
    for path in (
        tmp_path / "absent.tif",
        tmp_path / "empty",
        tmp_path / "page.tif",
        tmp_path / "scene.tif",
        base_scene,
        base_labels,
        write_raster(tmp_path / "nowhere.tif", np.ones((8, 8)), crs=None),
        made.dem(tmp_path / "centimetres.tif", 40_000, WHOLE),
        made.dem(tmp_path / "decimetres.tif", 20_000, WHOLE),
    ):
        assert path.name in cli.refuses("prepare", ramp, "--dem", path, "-o", tmp_path / "out.tif")
