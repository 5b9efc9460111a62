"""Scenes that are unlike a model's training data."""

import numpy as np
import pytest
import rasterio
from affine import Affine

import sarcover as sc
from tests.samples import TRANSFORM, base_power, halves, speckle
from tests.scenes.inputs import accuracy, dual_power, grey, train

POWER = base_power(seed=1)


def sized(metres):
    return {"transform": TRANSFORM @ Affine.scale(metres / 10)}


def test_a_like_scene_gets_no_note(write, predict):
    classes, notes = predict(write(POWER, ["VV"], {"units": "power"}))
    assert accuracy(classes) > 0.98
    assert notes == ""


@pytest.mark.parametrize("metres", [6.67, 8, 15])
def test_pixel_sizes_within_a_factor_of_one_and_a_half(write, predict, base_map, metres):
    np.testing.assert_array_equal(predict(write(base_power(), **sized(metres)))[0], base_map)


@pytest.mark.parametrize("block_px", [512, 37])
def test_a_finer_scene_is_averaged_in_power_and_mapped_on_its_own_grid(write, predict, model, tmp_path, block_px):
    fine = speckle(halves((129, 129), 0.01, 0.2), looks=0.6)
    fine[50:53, 20:27] = np.nan
    classes, notes = predict(write(10 * np.log10(fine), **sized(10 / 3)), "--block-size", block_px)
    blocks = np.ma.masked_invalid(fine).reshape(43, 3, 43, 3).mean(axis=(1, 3))
    expected = model.predict(blocks).to_numpy().repeat(3, 0).repeat(3, 1)
    np.testing.assert_array_equal(classes, np.where(np.isnan(fine), 0, expected))
    assert "3 x 3 of them were averaged in power" in notes
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert dataset.transform == sized(10 / 3)["transform"]


@pytest.mark.parametrize(("shape", "metres"), [((97, 131), 5), ((97, 131), 6), ((5, 7), 0.5)])
def test_the_ragged_edge_of_a_finer_scene_is_mapped(write, predict, shape, metres):
    classes, _ = predict(write(base_power(shape), **sized(metres)))
    assert classes.shape == shape
    assert classes.all()


def test_training_scenes_meet_at_the_coarsest_size(write, base_scene, base_labels):
    fine = write(speckle(halves((128, 128), 0.01, 0.2), looks=1), ["VV"], **sized(5))
    model = train([fine, base_scene], base_labels)
    assert model.describe()["pixel_size_m"] == pytest.approx(10, rel=0.001)
    assert accuracy(model.predict(fine).to_numpy()) > 0.97


@pytest.mark.parametrize(
    ("values", "profile", "cause"),
    [
        (dual_power(), sized(40), "40 m, much coarser than the model's 10 m"),
        (dual_power(), {"tags": {"radar_band": "L"}}, "L-band"),
        (dual_power(), {"tags": {"RADAR_FREQUENCY": "9.65e9"}}, "X-band"),
        (dual_power(), {"tags": {"mission": "ICEYE-X7"}}, "X-band"),
        (dual_power(), {"tags": {"speckle_filter": "Refined Lee"}}, "speckle filter refined-lee"),
        (dual_power() * 1e5, {}, "other units or a missing calibration"),
        (dual_power() * 1e-5, {}, "other units or a missing calibration"),
        ((np.sqrt(dual_power()) * 1000).astype(np.uint16), {}, "read as amplitude"),
        (np.stack([grey(), grey(1) // 2]), {}, "uncalibrated picture"),
    ],
)
def test_an_unlike_scene_is_refused_unless_the_user_insists(
    write, predict, refusal, dual_model, values, profile, cause
):
    path = write(values, ["VV", "VH"], **profile)
    message = refusal(path, model=dual_model)
    assert cause in message
    assert "--force" in message
    classes, notes = predict(path, "--force", model=dual_model)
    assert classes.all()
    assert cause in notes


def test_the_api_refuses_and_insists_alike(model):
    with pytest.raises(sc.MismatchError, match="outside the training range"):
        model.predict(POWER * 1e5)
    assert model.predict(POWER * 1e5, force=True).to_numpy().count() == POWER.size


@pytest.mark.parametrize("tags", [{}, {"radar_frequency": "5405 MHz"}, {"speckle_filter": "none"}], ids=str)
def test_the_same_or_an_unknown_frequency_is_accepted(write, predict, dual_model, tags):
    assert accuracy(predict(write(dual_power(1), ["VV", "VH"], tags), model=dual_model)[0]) > 0.98


def test_a_model_of_filtered_data_has_a_raw_scene_filtered(write, base_labels, notes):
    filtered = sc.compute_features(sc.read_scene(write(base_power(), ["VV"])), features="db").to_xarray()
    model = train(filtered, base_labels)
    assert accuracy(model.predict(write(POWER, ["VV"])).to_numpy()) > 0.98
    assert any("was put through lee-sigma" in note for note in notes)


@pytest.mark.parametrize(
    ("values", "said"), [(POWER * 4, "in brightness"), (speckle(halves((64, 64), 0.01, 0.2), looks=20), "looks where")]
)
def test_smaller_differences_get_a_note(write, predict, values, said):
    classes, notes = predict(write(values))
    assert classes.all()
    assert said in notes


@pytest.mark.parametrize("mean", [0.01, 0.2])
def test_a_scene_of_one_class_is_accepted(write, predict, mean):
    classes, _ = predict(write(speckle(halves(left=mean, right=mean), seed=2)))
    assert accuracy(classes, 1 if mean < 0.1 else 2) > 0.99
