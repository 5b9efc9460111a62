import re
from pathlib import Path

import numpy as np
import pytest
import shapely
from affine import Affine
from geopandas import GeoSeries

import sarcover as sc
from sarcover.core.errors import InputError, OutputError, SettingError
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.io.raster_file import RasterFile
from sarcover.preparation.stacking import stack
from sarcover.sensors.optical.reading import read_optical
from sarcover.sensors.stacks import read_stack
from tests.products.made import cosmo, sentinel1
from tests.samples import CRS, TRANSFORM, pixel_box, read_raster, write_raster
from tests.stacks.conftest import ERROR_M
from tests.stacks.grounds import COLOURS, camera, parcels, radar, transform

GRID = Grid(128, 128, TRANSFORM, CRS)
pytestmark = pytest.mark.usefixtures("files")


def test_a_misplaced_sensor_is_moved_with_its_own_pixels(cli):
    result = cli("stack", "sar=sar.tif", "ms=ms.tif", "off=off.tif", "-o", "s.json")
    sar, ms, off = result["sensors"]
    assert [own["kind"] for own in result["sensors"]] == ["sar", "optical", "optical"]
    assert (sar["bands"], sar["shift"]["status"], off["height"]) == (["VV", "VH"], "reference", 64)
    assert (ms["shift"]["status"], ms["shift"]["applied_m"]) == ("aligned", [0, 0])
    assert off["shift"]["applied_m"] == off["shift"]["measured_m"] == pytest.approx(np.negative(ERROR_M), abs=3)
    assert any(text.startswith("off was moved 1") for text in result["notes"])
    opened = read_stack("s.json")
    assert opened.grid == opened["ms"].grid == GRID
    assert opened["off"].grid.bounds() == pytest.approx(GRID.bounds(), abs=3)
    np.testing.assert_array_equal(opened["off"].to_numpy(), read_raster("off.tif"))
    assert cli("info", "s.json")["sensors"] == result["sensors"]


@pytest.mark.parametrize(
    ("typed", "applied_m"),
    [
        ("-130,70", [-130, 70]),
        ("\N{MINUS SIGN}1,5; 2", [-1.5, 2]),
        ("(3 m, 4 m)", [3, 4]),
        ("None", [0, 0]),
        ("0", [0, 0]),
    ],
)
def test_a_given_shift_is_taken_as_it_is(cli, typed, applied_m):
    shift = cli("stack", "sar=sar.tif", "off=off.tif", "--shift", f"OFF={typed}", "-o", "s.json")["sensors"][1]["shift"]
    assert (shift["applied_m"], shift["status"]) == (applied_m, "given")
    assert read_stack("s.json")["off"].grid.transform == transform(20, *np.add(ERROR_M, applied_m))


def test_others_follow_a_shifted_first_sensor():
    result = stack({"off": "off.tif", "sar": "sar.tif"}, shifts={"off": (-130, 70)})
    assert result.grid.transform == transform(20)
    assert result.shifts["sar"].status == "aligned"


def test_an_unclear_match_is_left_with_a_note(notes):
    write_raster("other.tif", camera(parcels(128, seed=5)), COLOURS)
    result = stack({"sar": "sar.tif", "ms": "other.tif"})
    assert (result.shifts["ms"].status, result["ms"].grid) == ("unclear", GRID)
    assert "--shift ms=EAST,NORTH" in notes[-1]


def test_a_sensor_unlike_the_first_is_matched_through_another(ground):
    other = parcels(128, 12, seed=5)
    write_raster("both.tif", camera(ground) + camera(other), COLOURS)
    write_raster("last.tif", camera(other), COLOURS, transform=transform(10, 50, 0))
    shift = stack({"sar": "sar.tif", "last": "last.tif", "both": "both.tif"}).shifts["last"]
    assert (shift.against, shift.applied_m) == ("both", pytest.approx((-50, 0), abs=2))


def test_open_sensors_arrays_and_earlier_shifts_give_the_same_stack():
    first = stack({"sar": "sar.tif", "off": "off.tif"})
    sources = {"a": sc.read_scene("sar.tif"), "b": RasterFile("off.tif"), "c": read_optical("off.tif").to_xarray()}
    earlier = first.shifts["off"]
    again = stack(sources, shifts={"b": earlier.applied_m, "c": earlier.model_dump()})
    for name in "bc":
        assert again[name].grid.coincides(first["off"].grid)
        np.testing.assert_array_equal(again[name].to_numpy(), first["off"].to_numpy())
    with pytest.raises(OutputError, match="a is in memory"):
        stack(sources, output="s.json")


@pytest.mark.parametrize(
    ("name", "file", "bands", "tags", "kind"),
    [
        ("a", "x.tif", ["Sigma0_VV", "Sigma0_VH"], {}, "sar"),
        ("ms", "x.tif", ["VV", "VH"], {}, "sar"),
        ("a", "x.tif", ["", ""], {"mission": "ICEYE"}, "sar"),
        ("S1", "x.tif", ["bands", "bands"], {}, "sar"),
        ("csk_2020", "x.tif", [""], {}, "sar"),
        ("a", "chip_S1RTC.tif", ["bands", "bands"], {}, "sar"),
        ("ms", "near_sar.tif", [""] * 4, {}, "optical"),
        ("sarajevo", "x.tif", [""] * 4, {}, "optical"),
        ("prisma", "x.tif", [""] * 12, {}, "hyperspectral"),
        ("a", "x.tif", [""] * 60, {}, "hyperspectral"),
    ],
)
def test_the_kind_follows_metadata_and_names(name, file, bands, tags, kind):
    values = np.random.default_rng(0).uniform(0.1, 0.4, (len(bands), 24, 24)).astype(np.float32)
    write_raster(file, values, bands, tags)
    assert stack({name: file})[name].kind == kind
    other = "optical" if kind == "sar" else "sar"
    if len(bands) < 10:
        assert stack({name: file}, kinds={name: other.upper()})[name].kind == other


def test_options_reach_their_sensors_and_are_kept(cli):
    write_raster("amplitude.tif", np.sqrt(read_raster("sar.tif")), ["VV", "VH"])
    cloud = np.zeros((128, 128), np.uint8)
    cloud[:30] = 1
    write_raster("cloud.tif", cloud)
    options = "--units", "amplitude", "--looks", "sar=4", "--bands", "VH", "--bands", "ms=nir,red", "--nodata", "nan"
    cli("stack", "sar=amplitude.tif", "ms=ms.tif", *options, "--mask", "ms=cloud.tif", "-o", "s.json")
    opened = read_stack("s.json")
    np.testing.assert_allclose(opened["sar"].to_numpy()[0], read_raster("sar.tif")[1], rtol=1e-5)
    assert (opened["sar"].bands[0].looks, opened["ms"].raster.names) == (4, ["nir", "red"])
    np.testing.assert_array_equal(opened.valid.read(GRID.window), cloud == 0)


@pytest.mark.parametrize("as_file", [False, True])
def test_an_area_crops_the_map_on_the_first_sensors_pixels(cli, as_file):
    classes = parcels(300)
    write_raster("sar.tif", radar(classes), ["VV", "VH"])
    write_raster("ms.tif", camera(classes), COLOURS)
    area = GeoSeries([pixel_box(100, 120, 140, 180)], crs=CRS)
    area.to_file("area.gpkg")
    aoi = "area.gpkg" if as_file else ",".join(map(str, area.to_crs(LONLAT).total_bounds))
    cli("stack", "sar=sar.tif", "ms=ms.tif", "--aoi", aoi, "-o", "s.json")
    opened = read_stack("s.json")
    window = RasterFile("sar.tif").grid.offset_of(opened.grid)
    assert window == pytest.approx((100, 120, 40, 60), abs=0 if as_file else 2)
    np.testing.assert_array_equal(opened.raster.read(opened.grid.window), read_raster("sar.tif")[:, *window.slices])
    np.testing.assert_array_equal(opened["ms"].to_numpy(), read_raster("ms.tif")[:, *window.grow(64).slices])


@pytest.mark.parametrize(("start", "width", "said"), [(4, 128, None), (40, 128, "69%"), (100, 28, "22%")])
def test_the_map_is_cut_only_where_the_others_cover_little_of_it(notes, start, width, said):
    write_raster("part.tif", read_raster("ms.tif")[..., start:], COLOURS, transform=transform(10, 10 * start))
    result = stack({"sar": "sar.tif", "ms": "part.tif"}, shifts={"ms": 0})
    assert result.grid == GRID.cropped(Window(0, 128 - width, 128, width))
    assert [said in text for text in notes if "share only" in text] == ([True] if said else [])


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"transform": transform(10, 1280)}, "neighbouring tile"),
        ({"crs": "EPSG:32633"}, "coordinates agree"),
        ({"crs": "EPSG:4326", "transform": Affine(1e-4, 0, 52.34, 0, -1e-4, 21.01)}, "swapped"),
        ({"crs": "EPSG:4326", "transform": Affine(1e-4, 0, -64.2, 0, -1e-4, -31.4)}, "another place"),
    ],
)
def test_sensors_that_do_not_overlap_are_refused_with_both_extents(cli, place, cause):
    write_raster("far.tif", read_raster("ms.tif"), COLOURS, **place)
    message = cli.refuses("stack", "sar=sar.tif", "ms=far.tif", "-o", "s.json")
    assert all(text in message for text in ("do not overlap: sar spans 21.0000,52.3", "ms spans", cause))
    assert not Path("s.json").exists()


def test_a_sensor_across_the_antimeridian_is_matched(ground):
    grid = Grid(128, 128, Affine(10, 0, 819_000, 0, -10, 8_118_000), "EPSG:32760")
    assert shapely.box(*grid.bounds(LONLAT)).area > 1
    write_raster("sar.tif", radar(ground), ["VV", "VH"], crs=grid.crs, transform=grid.transform)
    write_raster("ms.tif", camera(ground), COLOURS, crs=grid.crs, transform=Affine.translation(40, 0) @ grid.transform)
    result = stack({"sar": "sar.tif", "ms": "ms.tif"}, aoi="179.998,-17.1,-179.998,-16.9")
    assert result.shifts["ms"].applied_m == pytest.approx((-40, 0), abs=2)
    assert 40 < result.grid.width < 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sar.tif"], "NAME=PATH"),
        (["a b=sar.tif"], "cannot name a sensor"),
        (["sar=sar.tif", "SAR=ms.tif"], "have one name"),
        (["sar="], "has no file"),
        (["sar=lost.tif"], "lost.tif does not exist"),
        (["sar=lost*.tif"], "No file matches"),
        (["sar=ms.tif"], "says that it is optical"),
        (["a=sar.tif", "ms.tif"], "mix radar and optical"),
        (["sar=sar.tif", "--kind", "sar=lidar"], "Choose sar, optical or hyperspectral"),
        (["sar=sar.tif", "--kind", "optical"], "NAME=VALUE"),
        (["sar=sar.tif", "--kind", "ms=optical"], "ms, which is no sensor"),
        (["sar=sar.tif", "--shift", "sar=5"], "The shift of sar cannot be '5'"),
        (["sar=sar.tif", "--shift", "sar=nan,0"], "The shift of sar"),
        (["sar=sar.tif", "--shift", "sar=1,2", "--shift", "sar=3,4"], "twice for sar"),
        (["sar=sar.tif", "--mask", "sar=ms.tif"], "sar is radar"),
        (["ms=ms.tif", "--units", "ms=db"], "ms is optical"),
        (["ms=ms.tif", "--bands", "red"], "no sensor is"),
        (["sar=sar.tif", "--aoi", "10,40,11,41"], "lies outside sar"),
        (["sar=sar.tif", "--aoi", "52.3,20.9,52.4,21.1"], "Longitude must come first"),
        (["sar=sar.tif", "ms=ms.tif", "--mask", "ms=cloud.tif"], "ms has no valid pixel"),
        (["ms=ms.tif", "sar=void.tif"], "sar has no valid pixel"),
        (["sar=void.tif", "ms=ms.tif"], "sar has no valid pixel"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, arguments, message):
    write_raster("cloud.tif", np.ones((128, 128), np.uint8))
    write_raster("void.tif", np.full((128, 128), np.nan, np.float32), ["VV"])
    assert message in cli.refuses("stack", *arguments, "-o", "s.json")
    assert not Path("s.json").exists()


def test_sensors_with_no_georeference_must_be_one_picture(ground):
    result = stack({"sar": radar(ground), "ms": camera(ground, 4)}, options={"sar": {"bands": "VV,VH"}})
    assert (result.grid, result["ms"].grid) == (Grid(128, 128), Grid(32, 32, Affine.scale(4)))
    assert result.valid.read(result.grid.window).all()
    with pytest.raises(InputError, match="whole multiple"):
        stack({"sar": radar(ground), "ms": camera(ground, 3)})
    with pytest.raises(InputError, match="ms has no coordinate system, and sar has"):
        stack({"sar": "sar.tif", "ms": camera(ground)})
    with pytest.raises(SettingError, match="takes no --aoi"):
        stack({"sar": radar(ground)}, aoi="1,2,3,4")


def test_a_geocoded_product_is_prepared_beside_the_stack(cli, files):
    product = cosmo(files / "product", 1000 * np.sqrt(read_raster("sar.tif")[0]))
    cli.refuses("stack", f"a={product}", "ms=lost.tif", "-o", "out/s.json")
    assert not list(files.glob("out/*"))
    result = cli("stack", f"a={product}", "off=off.tif", "-o", "out/s.json")
    assert result["sensors"][1]["shift"]["applied_m"] == pytest.approx(np.negative(ERROR_M), abs=5)
    product.unlink()
    assert sorted(path.name for path in files.glob("out/*")) == ["s.a.tif", "s.json"]
    scene = read_stack("out/s.json")["a"]
    assert (scene.calibration, scene.raster.names) == ("sigma0", ["HH"])
    assert scene.to_numpy().mean() == pytest.approx(read_raster("sar.tif")[0].mean(), rel=0.1)


def test_a_product_that_needs_a_dem_is_sent_to_prepare(cli, files):
    assert "sarcover prepare" in cli.refuses("stack", f"sar={sentinel1(files)}", "ms=ms.tif", "-o", "s.json")


def test_a_stack_is_neither_prepared_nor_stacked_nor_overwritten(cli):
    cli("stack", "sar=sar.tif", "ms=ms.tif", "-o", "s.json")
    assert "sarcover stack --aoi" in cli.refuses("prepare", "s.json", "-o", "p.tif")
    assert "itself a stack" in cli.refuses("stack", "a=s.json", "-o", "t.json")
    assert "--overwrite" in cli.refuses("stack", "sar=sar.tif", "-o", "s.json")


def test_info_describes_an_optical_image(cli):
    result = cli("info", "ms.tif")
    assert (result["kind"], [band["name"] for band in result["bands"]]) == ("optical", list(COLOURS))


def test_a_map_that_is_mostly_cloud_gets_a_note(notes):
    cloud = np.ones((128, 128), bool)
    cloud[:42] = False
    stack({"sar": "sar.tif", "ms": "ms.tif"}, masks={"ms": cloud}, shifts={"ms": 0})
    assert float(re.match(r"Only about (\d+)% of the map", notes[-1])[1]) == pytest.approx(33, abs=8)


def test_kind_overrides_a_files_own_word(cli):
    cli("stack", "x=ms.tif", "--kind", "x=sar", "-o", "s.json")
    assert read_stack("s.json")["x"].kind == "sar"
