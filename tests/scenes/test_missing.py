"""Missing pixels, however they are marked, and zero borders."""

import numpy as np
import pytest
import rasterio
from rasterio.enums import ColorInterp

import sarcover as sc
from tests.samples import base_power, halves, read_raster
from tests.scenes.inputs import QUICK, accuracy, db, dual_power, edit, grey, train

POWER = base_power()
HOLES = np.zeros((64, 64), bool)
HOLES[10:20, 8:18] = HOLES[40:44, 40:] = HOLES[30, 50] = HOLES[0, 0] = True
ROWS, COLS = np.indices((64, 64))
BORDER = (COLS < 3 + ROWS % 4) | (ROWS > 58 + COLS % 3)


@pytest.fixture(scope="module")
def holed_map(model):
    classes = model.predict(np.where(HOLES, np.nan, POWER)).to_numpy()
    np.testing.assert_array_equal(classes.mask, HOLES)
    assert accuracy(classes) > 0.98
    return classes.filled(0)


@pytest.mark.parametrize(
    ("dtype", "fill", "declared"),
    [
        ("float32", np.nan, False),
        ("float32", np.nan, True),
        ("float32", np.inf, False),
        ("float64", -np.inf, False),
        ("float32", 0, True),
        ("float32", 255, True),
        ("float32", -9999, False),
        ("float32", -1234.56, True),
        ("float32", np.finfo(np.float32).min, True),
        ("float32", np.finfo(np.float32).max, True),
        ("float32", -3.4e38, False),
        ("float64", np.finfo(np.float32).min, True),
        ("float64", np.finfo(np.float64).min, True),
        ("float64", np.finfo(np.float64).max, False),
    ],
)
def test_every_kind_of_fill_gives_the_same_map(write, predict, holed_map, dtype, fill, declared):
    path = write(np.where(HOLES, fill, POWER.astype(dtype)).astype(dtype), nodata=float(fill) if declared else None)
    np.testing.assert_array_equal(predict(path)[0], holed_map)


def test_a_fill_does_not_outvote_the_values_on_units(write):
    scene = sc.read_scene(write(np.where(ROWS < 50, -9999, POWER).astype(np.float32)))
    np.testing.assert_array_equal(scene.to_numpy()[0], np.where(ROWS < 50, np.nan, POWER))


def test_no_data_is_matched_before_scaling(write, predict):
    numbers = np.where(HOLES, 32767, np.rint(100 * db(POWER))).astype(np.int16)
    np.testing.assert_array_equal(predict(edit(write(numbers, nodata=32767), scales=[0.01]))[0] == 0, HOLES)


@pytest.mark.parametrize("internal", [True, False])
def test_a_mask(write, predict, holed_map, internal):
    path = write(np.where(HOLES, 1000, POWER).astype(np.float32))
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=internal), rasterio.open(path, "r+") as dataset:
        dataset.write_mask(~HOLES)
    np.testing.assert_array_equal(predict(path)[0], holed_map)


@pytest.mark.parametrize("bands", [1, 2])
def test_the_alpha_band_of_a_warped_scene(write, bands):
    power = dual_power()[:bands]
    path = write(np.concatenate([power, [np.where(HOLES, 0, 255)]], dtype=np.float32))
    edit(path, colorinterp=[ColorInterp.gray, *[ColorInterp.undefined] * (bands - 1), ColorInterp.alpha])
    np.testing.assert_array_equal(sc.read_scene(path).to_numpy(), np.where(HOLES, np.nan, power))


def test_a_pixel_missing_in_one_band_is_missing_in_the_map_and_the_scores(write, predict, dual_model, tmp_path):
    power = dual_power()
    power[1, HOLES] = np.nan
    classes, _ = predict(write(power, ["VV", "VH"]), "--scores", tmp_path / "scores.tif", model=dual_model)
    np.testing.assert_array_equal(classes == 0, HOLES)
    np.testing.assert_allclose(read_raster(tmp_path / "scores.tif").sum(axis=0), np.where(HOLES, np.nan, 1), atol=0.01)


def test_missing_pixels_spoil_no_neighbour_or_statistic(write):
    scene = sc.read_scene(write(np.where(HOLES, 500, POWER).astype(np.float32), nodata=500))
    assert (np.isfinite(sc.compute_features(scene).to_numpy()) == ~HOLES).all()
    np.testing.assert_allclose(scene.levels_db[0, [0, 100]], db(np.percentile(POWER[~HOLES], [0, 100])), atol=1e-3)
    assert scene.bands[0].looks == pytest.approx(4, rel=0.15)


def test_labels_on_missing_pixels_teach_nothing():
    power = np.where(HOLES, np.nan, POWER)
    right, wrong = train(power, halves()), train(power, np.where(HOLES, 3 - halves(), halves()))
    assert wrong.fingerprint == right.fingerprint
    assert sum(wrong.describe()["labelled_pixels"]) == np.count_nonzero(~HOLES)


@pytest.mark.parametrize("fill", [np.nan, 0])
def test_an_empty_scene_is_skipped_in_training_and_refused_alone(
    cli, write, refusal, model, base_scene, base_labels, tmp_path, fill
):
    empty = write(np.full((64, 64), fill, np.float32), ["VV"])
    rest = "--labels", base_labels, *QUICK, "-o", tmp_path / "out.model"
    assert "no valid pixels" in refusal(empty)
    assert "no valid pixels" in cli.refuses("features", empty, "-o", tmp_path / "features.tif")
    assert "no valid pixels" in cli.refuses("train", "--scene", empty, *rest)
    result = cli("train", "--scene", empty, "--scene", base_scene, *rest)
    assert f"{empty.name} has no valid pixels, and was skipped." in result["notes"]
    assert sc.Model.load(tmp_path / "out.model").fingerprint == model.fingerprint


@pytest.mark.parametrize("block_px", [512, 23])
def test_a_ragged_zero_border_is_missing_and_counted(write, predict, block_px):
    power = np.where(BORDER, 0, POWER)
    power[20, 15] = 0
    classes, notes = predict(write(power), "--block-size", block_px)
    np.testing.assert_array_equal(classes == 0, BORDER)
    assert f"{BORDER.sum()} pixels of a zero border" in notes


def test_a_zero_border_of_integer_amplitude(write):
    scene = sc.read_scene(write(np.where(BORDER, 0, np.sqrt(POWER) * 1000).astype(np.uint16)))
    np.testing.assert_array_equal(np.isnan(scene.to_numpy()[0]), BORDER)


def test_a_border_is_zero_in_every_band(write):
    power = dual_power()
    power[1, BORDER] = power[0, :, 0] = 0
    np.testing.assert_array_equal(np.isnan(sc.read_scene(write(power)).to_numpy()).any(axis=0), COLS == 0)


@pytest.mark.parametrize("values", [db(POWER), grey()], ids=["db", "8-bit"])
def test_zero_is_a_value_in_decibels_and_pictures_unless_the_user_says(write, values):
    path = write(np.where(BORDER, 0, values))
    assert np.isfinite(sc.read_scene(path).to_numpy()).all()
    np.testing.assert_array_equal(np.isnan(sc.read_scene(path, nodata=0).to_numpy()[0]), BORDER)


def test_the_nodata_option_overrides(write, predict):
    power = np.where(BORDER, 0, POWER)
    assert predict(write(power), "--nodata", "none")[0].all()
    assert predict(write(power, nodata=0), "--nodata", "None")[0].all()
    classes, _ = predict(write(np.where(HOLES, -7.7, power).astype(np.float32), nodata=0), "--nodata", "-7.7")
    np.testing.assert_array_equal(classes == 0, HOLES)
