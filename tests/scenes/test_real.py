"""Other people's files, as they came."""

import numpy as np
import pytest

import sarcover as sc
from tests.samples import read_raster
from tests.scenes.inputs import QUICK, db


def test_decibels_in_degrees_with_missing_ground(real_data):
    path = real_data / "sen1floods11" / "India_900498_S1Hand.tif"
    scene = sc.read_scene(path)
    assert scene.raster.names == ["VV", "VH"]
    assert scene.grid.pixel_size_m == pytest.approx(9.43, abs=0.01)
    np.testing.assert_allclose(db(scene.to_numpy()), read_raster(path), atol=1e-3)


def test_a_chip_that_is_all_nan(real_data, refusal):
    assert "no valid pixels" in refusal(real_data / "sen1floods11" / "Paraguay_34417_S1Hand.tif")


def test_float64_with_two_bands_of_one_name(real_data, predict, refusal, dual_model):
    path = real_data / "terramesh" / "433D_629L_3_1_S1RTC.tif"
    classes, notes = predict(path, model=dual_model)
    assert classes.all()
    assert "by position" in notes
    assert "swapped" in refusal(path, "--bands", "2,1", model=dual_model)


def test_power_with_negative_values_and_no_crs(real_data):
    path = real_data / "flevoland" / "intensity.tif"
    scene, stored = sc.read_scene(path), read_raster(path)
    power = scene.to_numpy()
    assert not scene.grid.is_georeferenced
    assert [band.looks for band in scene.bands] == pytest.approx([2.5] * 3, abs=0.4)
    assert 0 < power[stored <= 0].min() <= power[stored <= 0].max() < 1e-4


def test_amplitude_with_control_points_and_a_zero_border(real_data):
    path = next(real_data.glob("products/sentinel1/S1A_*_20180716*/measurement/iw-vv.tiff"))
    scene = sc.read_scene(path)
    assert (scene.units, len(scene.grid.control_points)) == ("amplitude", 210)
    assert scene.grid.pixel_size_m == pytest.approx(200, rel=0.02)
    np.testing.assert_array_equal(np.isnan(scene.to_numpy()[0]), read_raster(path) == 0)


def test_an_empty_chip_is_skipped_beside_a_full_one(cli, real_data, tmp_path):
    inputs = []
    for chip in "Paraguay_34417", "India_900498":
        stem = real_data / "sen1floods11" / chip
        inputs += ["--scene", f"{stem}_S1Hand.tif", "--labels", f"{stem}_LabelHand.tif"]
    result = cli("train", *inputs, *QUICK, "--set", "samples=2000", "-o", tmp_path / "out.model")
    assert result["model"]["scenes"] == ["India_900498_S1Hand.tif"]
    assert "Paraguay_34417_S1Hand.tif has no valid pixels, and was skipped." in result["notes"]
