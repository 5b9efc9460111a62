"""One scene in any units and any layout gives one map."""

import numpy as np
import pytest

import sarcover as sc
from tests.samples import base_power, halves, speckle
from tests.scenes.inputs import QUICK, accuracy, db, dual_power, edit, grey

POWER = base_power()


@pytest.mark.parametrize(
    ("values", "said"),
    [
        (POWER, "linear power"),
        (POWER.astype(np.float64), "linear power"),
        (db(POWER), "dB"),
        (db(POWER.astype(np.float64)), "dB"),
    ],
)
def test_floats_are_told_apart_by_their_sign(write, predict, base_map, values, said):
    classes, notes = predict(write(values))
    assert (classes == base_map).mean() > 0.999
    assert f"taken as {said}" in notes


@pytest.mark.parametrize("dtype", ["uint16", "int16", "uint32", "int32", "int64"])
def test_wide_integers_are_amplitude(write, notes, dtype):
    numbers = np.rint(np.sqrt(POWER) * 20_000).astype(dtype)
    np.testing.assert_allclose(sc.read_scene(write(numbers)).to_numpy()[0], numbers.astype(float) ** 2, rtol=1e-6)
    assert "taken as amplitude" in notes[0]


def test_eight_bits_are_a_picture(write, notes):
    assert sc.read_scene(write(grey())).units == "picture"
    assert "uncalibrated picture" in notes[0]


@pytest.mark.parametrize(
    ("stored", "dtype", "scale", "offset", "unit"),
    [
        (db(POWER), "int16", 0.01, 0, ""),
        (db(POWER), "uint16", 0.001, -50, ""),
        (db(POWER), "uint8", 0.2, -45, ""),
        (POWER, "uint16", 2e-5, 0, ""),
        (np.sqrt(POWER), "uint16", 1e-4, 0, "amplitude"),
    ],
)
def test_scaled_integers(write, predict, base_map, stored, dtype, scale, offset, unit):
    path = edit(write(np.rint((stored - offset) / scale).astype(dtype)), scales=[scale], offsets=[offset], units=[unit])
    np.testing.assert_allclose(sc.read_scene(path).to_numpy()[0], POWER, rtol=0.03)
    assert (predict(path)[0] == base_map).mean() > 0.995


def test_scaled_decibels_with_no_scale_tag_are_refused(write, refusal):
    assert "scale tag" in refusal(write(np.rint(100 * db(POWER)).astype(np.int16)))


@pytest.mark.parametrize(
    "metadata", [{"tags": {"UNITS": "Amplitude"}}, {"tags": {"quantity": "magnitude"}}, {"names": ["Amplitude_VV"]}]
)
def test_metadata_beats_the_values(write, predict, base_map, metadata):
    assert (predict(write(np.sqrt(POWER), **metadata))[0] == base_map).mean() > 0.999


def test_positive_decibels_are_known_by_their_unit(write):
    scene = sc.read_scene(edit(write(db(POWER) + 60), units=["dB"]))
    np.testing.assert_allclose(scene.to_numpy()[0], POWER * 1e6, rtol=1e-4)


def test_the_option_beats_metadata(write, predict, base_map):
    classes, notes = predict(write(np.sqrt(POWER), tags={"units": "dB"}), "--units", "Amplitude")
    assert (classes == base_map).mean() > 0.999
    assert "taken as" not in notes


def test_decibels_that_are_said_to_be_power_are_pointed_out(write, notes):
    sc.read_scene(write(db(POWER) + 5, tags={"units": "power"}))
    assert "no power above zero" in notes[0]
    assert "--units" in notes[0]


def test_a_logarithm_is_never_taken_twice(cli, write, tmp_path):
    path = write(db(POWER) + 40, ["Sigma0_VV_db"])
    for name in "once.tif", "again.tif":
        cli("features", path, "--features", "db", "--speckle", "none", "-o", tmp_path / name)
        path = tmp_path / name
    np.testing.assert_allclose(db(sc.read_scene(path).to_numpy()[0]), db(POWER) + 40, atol=1e-3)


def test_a_model_of_decibels_maps_power(cli, write, predict, base_labels, base_scene, base_map, tmp_path):
    cli("train", "--scene", write(db(POWER)), "--labels", base_labels, *QUICK, "-o", tmp_path / "db.model")
    assert (predict(base_scene, model=tmp_path / "db.model")[0] == base_map).mean() > 0.995


@pytest.mark.parametrize(
    "layout",
    [
        {"compress": "lzw", "interleave": "pixel", "blockysize": 1},
        {"compress": "deflate", "predictor": 3, "interleave": "band", "blockysize": 64},
        {"compress": "zstd", "tiled": True, "blockxsize": 16, "blockysize": 48},
        {"compress": "lerc", "bigtiff": "yes"},
        {"compress": "packbits", "endianness": "big"},
        {"driver": "COG"},
        {"driver": "HFA", "suffix": ".img"},
    ],
    ids=str,
)
def test_the_layout_of_a_file_changes_nothing(write, layout):
    path = write(dual_power(), ["VV", "VH"], **layout)
    with sc.running(block_px=24, workers=3):
        np.testing.assert_array_equal(sc.read_scene(path).to_numpy(), dual_power())


def test_zero_and_negative_power_is_valid_and_dark(write, predict):
    power = POWER.copy()
    power[5:60:4, 4:20:4], power[7:60:4, 6:20:4], power[30:33, 10:13] = 0, -0.002, 0
    path = write(power)
    floored = sc.read_scene(path).to_numpy()[0]
    np.testing.assert_array_equal(floored[power > 0], power[power > 0])
    assert 0 < floored[power <= 0].min() <= floored[power <= 0].max() < 0.002
    classes, _ = predict(path)
    assert classes.all()
    assert (classes[power <= 0] == 1).all()
    assert accuracy(classes) > 0.98


def test_water_that_is_wholly_clipped_is_darker_than_the_land():
    power = speckle(halves(left=0.2, right=0.2), looks=50)
    power[20:40, 20:40] = 0
    assert 0 < sc.read_scene(power).to_numpy()[0, 30, 30] <= 0.01


def test_complex_values_and_maps_are_refused(write, refusal, predict, base_scene, tmp_path):
    assert "complex" in refusal(write(POWER.astype(np.complex64)))
    predict(base_scene)
    assert "is a class map" in refusal(tmp_path / "map.tif")
