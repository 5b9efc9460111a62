"""Two scenes that differ in more than their ground."""

import json

import geopandas
import numpy as np
import pytest
import rasterio
from affine import Affine
from rasterio.warp import Resampling, calculate_default_transform, reproject

import sarcover as sc
from sarcover.tasks.change import Change, run
from tests.change.pairs import dates, ground, planted, rates, speckled
from tests.samples import CRS, TRANSFORM, halves, pixel_box, read_raster, write_raster

SIGNS = planted()
BEFORE, AFTER = dates(ground("fields"), SIGNS)
SMALL = BEFORE[:85, :85], AFTER[:85, :85]


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files(before=BEFORE, after=AFTER, first=None, **second):
    """The arguments that compare two arrays. `first` and `second` are those of `write_raster`."""
    pair = write_raster("a.tif", before, **first or {}), write_raster("b.tif", after, **second)
    return "change", *pair, "-o", "out.tif", "--overwrite"


def check(least=0.95, most=0.003, signs=SIGNS):
    found = read_raster("out.tif")
    share, false_alarms = rates(found, signs * (found > 0))
    assert share >= least
    assert false_alarms <= most
    return found


def said(outcome, words):
    return any(words in text for text in outcome["notes"])


def test_every_output(cli):
    outcome = cli(*files(), "--polygons", "p.gpkg", "--table", "t.csv", "--report", "r.html")
    found = check()
    with rasterio.open("out.tif") as written:
        assert (written.transform, written.crs, written.nodata, written.dtypes) == (TRANSFORM, CRS, 0, ("uint8",))
        assert json.loads(written.tags()["sarcover_request"]) == {"verb": "change", "before": "a.tif", "after": "b.tif"}
    assert sc.read_map("out.tif").legend.names == ["unchanged", "brighter", "darker"]
    assert [entry["pixels"] for entry in outcome["classes"]] == np.bincount(found.ravel())[1:].tolist()
    assert outcome["changed_ha"] == pytest.approx((found > 1).sum() / 100, rel=0.001)
    patches = geopandas.read_file("p.gpkg")
    assert len(patches) == outcome["patches"] == 9
    assert patches.area_ha.is_monotonic_decreasing
    assert (patches.area == 100 * patches.pixels).all()
    np.testing.assert_allclose(patches.change_db, np.where(patches.change == "brighter", 3, -3), atol=0.5)
    with open("t.csv") as table, open("r.html") as page:  # noqa: PTH123
        assert f"2,brighter,{(found == 2).sum()}," in table.read()
        assert f"{outcome['changed_ha']:,.2f} ha changed" in page.read()


def test_an_area_as_a_table_of_polygons(tmp_path):
    area = geopandas.GeoDataFrame(geometry=[pixel_box(0, 0, 85, 170)], crs=CRS).to_crs(4326)
    _, before, after, *_ = files()
    found = run(Change(before=before, after=sc.read_scene(after), output=tmp_path / "out.tif", area=area)).data
    assert (found["compared_pixels"], found["left_out_pixels"], found["patches"]) == (85 * 170, 0, 2)
    assert not check()[85:].any()


def test_a_shift_is_corrected_given_or_left(cli):
    arguments = files(after=np.roll(AFTER, (3, -5), (0, 1)))
    shift = cli(*arguments)["shift"]
    assert shift["status"] == "corrected"
    np.testing.assert_allclose([shift["east_m"], shift["north_m"]], [50, 30], atol=2)
    corrected = check()
    assert cli(*arguments, "--shift", "50,30")["shift"]["status"] == "given"
    assert (check() == corrected).all()
    assert cli(*arguments, "--shift", "none")["changed_pixels"] > 1.3 * (corrected > 1).sum()
    assert "moves b.tif off a.tif" in cli.refuses(*arguments, "--shift", "5000,0")
    assert "east and north" in cli.refuses(*arguments, "--shift", "left")


@pytest.mark.parametrize("seed", range(3))
def test_featureless_speckle_is_never_shifted(cli, seed):
    shift = cli(*files(*dates(0.1, planted(170, seed), seed, smoothing_px=0.5 * seed)))["shift"]
    assert (shift["status"], shift["east_m"], shift["north_m"]) == ("unclear", 0, 0)


def test_other_units_are_converted(cli):
    cli(*files(after=10 * np.log10(AFTER)))
    check()


def test_partial_overlap(cli):
    outcome = cli(*files(after=AFTER[85:, :170], transform=TRANSFORM @ Affine.translation(0, 85)))
    found = check()
    assert found[85:, :170].all()
    assert outcome["left_out_pixels"] == (found == 0).sum() == 256**2 - 171 * 170


def test_another_projection(cli):
    transform, width, height = calculate_default_transform(
        CRS, "EPSG:3035", 256, 256, *pixel_box(0, 0, 256, 256).bounds
    )
    after = np.full((height, width), np.nan, np.float32)
    place = {"src_transform": TRANSFORM, "src_crs": CRS, "dst_transform": transform, "dst_crs": "EPSG:3035"}
    reproject(AFTER, after, **place, dst_nodata=np.nan, resampling=Resampling.bilinear)
    cli(*files(after=after, transform=transform, crs="EPSG:3035"))
    assert (check(0.93, 0.005) > 0).mean() > 0.98


@pytest.mark.parametrize("scale", [0.5, 2])
def test_other_pixel_sizes(cli, scale):
    means = ground("fields") * 2.0**SIGNS
    after = (
        AFTER.reshape(128, 2, 128, 2).mean(axis=(1, 3)) if scale > 1 else speckled(np.kron(means, np.ones((2, 2))), 1)
    )
    outcome = cli(*files(after=after, transform=TRANSFORM @ Affine.scale(scale)))
    assert check(0.92, 0.008).all()
    assert said(outcome, "averaged over 2 x 2") == (scale > 1)


def test_dates_that_share_no_ground_are_refused(cli, tmp_path):
    assert "do not overlap" in cli.refuses(*files(*SMALL, transform=TRANSFORM @ Affine.translation(9000, 0)))
    left, right = (np.where(halves((85, 85)) == side, SMALL[0], np.nan) for side in (1, 2))
    assert "No pixel has a value in both" in cli.refuses(*files(left, right))
    assert "no valid pixels" in cli.refuses(*files(left, left * np.nan))
    assert "the same size" in cli.refuses(*files(BEFORE, SMALL[1], crs=None, transform=None))
    assert not (tmp_path / "out.tif").exists()


def grey(power, gain=1.0, gamma=1.0):
    return np.clip(255 * (gain * np.sqrt(power)) ** gamma, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("stretch", [(1.5, 1), (0.9, 0.6)])
@pytest.mark.parametrize("flood", [False, True])
def test_pictures_are_matched_in_brightness_on_the_unchanged_ground(cli, stretch, flood):
    signs = -(np.indices(SIGNS.shape)[1] < 100).astype(int) if flood else SIGNS
    before, after = dates(ground("fields"), signs, change_db=6 if flood else 3)
    outcome = cli(*files(grey(before), grey(after, *stretch)))
    check(signs=signs)
    assert said(outcome, "matched in brightness")
    assert said(outcome, "wrong way round") == flood


def decibels(power, offset_db=32):
    return np.clip(7 * (10 * np.log10(power) + offset_db), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("kind", ["fields", "flat"])
def test_pictures_of_decibels(kind):
    before, after = dates(2 * ground(kind), SIGNS)
    found, false_alarms = rates(sc.change(decibels(before), decibels(after, 34)).to_numpy().filled(0), SIGNS)
    assert found >= 0.96
    assert false_alarms <= 0.003


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("clue", ["pattern", "no gain"])
def test_a_flood_of_most_of_two_pictures_is_the_right_way_round(clue, order):
    wet, land = np.indices(SIGNS.shape)[1] < 180, np.sqrt(0.1 * ground("fields"))
    flooded = np.where(wet, 0.003, land) / 2 if clue == "pattern" else np.where(wet, land / 10, land)
    pair = [grey(speckled(land, 1)), grey(speckled(flooded, 2))][::order]
    found, false_alarms = rates(sc.change(*pair).to_numpy().filled(0), -order * wet)
    assert found >= 0.99
    assert false_alarms <= 0.005


def test_unplaced_pictures_with_a_shift_and_a_black_border(cli):
    plain = {"crs": None, "transform": None}
    before, after = (np.pad(own, ((0, 300), (0, 0))) for own in (grey(BEFORE), np.roll(grey(AFTER, 1.4), 4, 1)))
    arguments = files(before, after, plain, **plain)
    outcome = cli(*arguments, "--polygons", "p.gpkg", "--report", "r.html")
    check(signs=np.pad(SIGNS, ((0, 300), (0, 0))))
    assert (outcome["changed_ha"], outcome["shift"]["east_m"], round(outcome["shift"]["cols"])) == (None, None, -4)
    assert geopandas.read_file("p.gpkg").area_ha.isna().all()
    assert "--pixel-size" in cli.refuses(*arguments, "--min-area", 1)


def test_counts_are_brought_to_a_calibrated_date(cli):
    outcome = cli(*files((np.sqrt(BEFORE) * 1000).astype(np.uint16)))
    check()
    assert outcome["brightness_db"] == pytest.approx([-60], abs=0.15)


def test_another_calibration_is_named_and_matched(cli):
    outcome = cli(*files(BEFORE, AFTER * 1.5, {"tags": {"calibration": "sigma0"}}, tags={"calibration": "beta0"}))
    check()
    assert said(outcome, "calibrations differ, sigma0 and beta0")


@pytest.mark.parametrize(
    ("key", "values", "words"),
    [
        ("orbit_direction", ("ascending", "descending"), "a.tif is ascending and b.tif is descending"),
        ("relative_orbit", ("22", "95"), "relative orbits differ"),
        ("start_time", ("2024-05-01", "2023-05-01"), "Check their order"),
        ("speckle_filter", ("lee", "frost"), "different speckle filters"),
    ],
)
def test_differences_of_acquisition_are_named(cli, key, values, words):
    assert said(cli(*files(*SMALL, {"tags": {key: values[0]}}, tags={key: values[1]})), words)
    assert not said(cli(*files(*SMALL, {"tags": {key: values[0]}}, tags={key: values[0]})), words)


def test_other_frequencies_and_polarisations_need_force(cli):
    arguments = files(*SMALL, {"tags": {"radar_band": "C"}}, tags={"radar_band": "X"})
    assert "C-band" in cli.refuses(*arguments)
    assert said(cli(*arguments, "--force"), "X-band")
    assert "polarisations differ" in cli.refuses(*files(*SMALL, {"names": ["VV"]}, names=["HH"]))


def test_bands_are_matched_by_name(cli):
    before, after = dates(ground("fields") * np.array([1, 0.1])[:, None, None], np.array([SIGNS, SIGNS]))
    named = {"names": ["VV", "VH"]}
    assert cli(*files(before, after[::-1], named, names=["vh", "Sigma0_VV"]))["bands"] == ["VV", "VH"]
    check()
    assert cli(*files(before, after[1], named, names=["VH"]))["bands"] == ["VH"]
    check()
    assert "swapped" in cli.refuses(*files(before, after[::-1]))
    assert "--bands" in cli.refuses(*files(before, after[0]))


def test_a_stack_gives_its_radar_and_an_optical_image_is_refused(cli):
    files(first={"names": ["VV"]}, names=["VV"])
    write_raster("ms.tif", np.array([ground("fields")] * 4, np.float32), ["blue", "green", "red", "nir"])
    cli("stack", "ms=ms.tif", "sar=b.tif", "--shift", "sar=none", "-o", "stack.json")
    assert said(cli("change", "a.tif", "stack.json", "-o", "out.tif"), "only the radar")
    check()
    assert "needs one radar scene" in cli.refuses("change", "a.tif", "ms.tif", "-o", "other.tif")


def test_a_product_is_sent_to_prepare(cli, real_data):
    product = next(real_data.glob("products/sentinel1/S1B*.zip"))
    assert "sarcover prepare" in cli.refuses("change", product, product, "-o", "out.tif")


def test_bad_options_are_refused_before_anything_is_written(cli, tmp_path):
    arguments = files(*SMALL)
    (tmp_path / "t.csv").write_text("mine")
    for options, words in {
        ("--false-alarms", 5): "less than or equal to 0.1",
        ("--min-area", -1): "greater than or equal to 0",
        ("--polygons", "p.shp"): ".gpkg",
        ("--before-trust", "a.tif"): "is for class maps",
        ("--table", "t.csv"): "exists",
    }.items():
        assert words in cli.refuses(*arguments[:-1], *options)
    assert "also an input" in cli.refuses("change", "a.tif", "b.tif", "-o", "b.tif", "--overwrite")
    assert "does not exist" in cli.refuses("change", "a.tif", "c.tif", "-o", "out.tif")
    assert {path.name for path in tmp_path.iterdir()} == {"a.tif", "b.tif", "t.csv"}
    assert cli(*arguments, "--false-alarms", "0.5%")["false_alarms"] == 0.005
