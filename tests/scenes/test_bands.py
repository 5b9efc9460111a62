"""Matching a scene's bands to a model's."""

import numpy as np
import pytest

import sarcover as sc
from tests.samples import halves
from tests.scenes.inputs import dual_power, grey, train

VV, VH = dual_power()
ANGLE = np.full_like(VV, 38)


@pytest.fixture(scope="module")
def dual_map(dual_model):
    return sc.Model.load(dual_model).predict(dual_power()).to_numpy().filled(0)


@pytest.mark.parametrize(
    ("bands", "names", "options"),
    [
        ([VH, VV], ["VH", "VV"], []),
        ([VH, VV], ["vh", "Vv"], []),
        ([VH, VV], ["Sigma0_VH", "Sigma0_VV"], []),
        ([VH, ANGLE, VV], ["VH", "angle", "VV"], []),
        ([VV * 3, VH, VV], ["HH", "VH", "VV"], []),
        ([VH, VV], [], ["--bands", "vh,vv"]),
        ([VH, VV], [], ["--bands", "2,1"]),
        ([VH, ANGLE, VV], [], ["--bands", "3,1"]),
        ([VH, VV], ["bands", "bands"], ["--bands", "VH,VV"]),
    ],
)
def test_bands_are_found_by_name_or_option(write, predict, dual_model, dual_map, bands, names, options):
    np.testing.assert_array_equal(predict(write(np.stack(bands), names), *options, model=dual_model)[0], dual_map)


@pytest.mark.parametrize("names", [[], ["bands", "bands"], ["VV", "vv"], ["Band 1", "Band 2"]], ids=str)
def test_other_names_go_by_position_unless_clearly_swapped(write, predict, refusal, dual_model, dual_map, names):
    classes, notes = predict(write(np.stack([VV, VH]), names), model=dual_model)
    np.testing.assert_array_equal(classes, dual_map)
    assert "by position" in notes
    swapped = write(np.stack([VH, VV]), names)
    assert "--bands 2,1" in refusal(swapped, model=dual_model)
    assert predict(swapped, "--force", model=dual_model)[0].all()


def test_darker_ground_is_not_taken_for_a_swap(write, predict, dual_model):
    assert "by position" in predict(write(dual_power() / 5), model=dual_model)[1]


@pytest.mark.parametrize("names", [["HH", "HV"], ["sigma0_hh", "sigma0_hv"], ["VV", "HV"], ["HH", "ratio"]], ids=str)
def test_other_polarisations_are_refused_by_name(write, refusal, dual_model, names):
    assert "the model needs VV, VH" in refusal(write(dual_power(), names), model=dual_model)


def test_renaming_a_polarisation_is_noted(write, predict, dual_model):
    _, notes = predict(write(dual_power(), ["HH", "HV"]), "--bands", "VV,VH", model=dual_model)
    assert "renamed HH as VV, HV as VH" in notes


def test_too_few_or_too_many_bands(write, refusal, dual_model):
    assert "the model needs VV, VH" in refusal(write(VV, ["VV"]), model=dual_model)
    assert "3 bands, but the model needs 2" in refusal(write(np.stack([VV, VH, VV])), model=dual_model)
    assert "--bands 1,5 does not fit" in refusal(write(dual_power()), "--bands", "1,5", model=dual_model)


def test_training_scenes_are_matched_to_one_another(write):
    first, second = write(dual_power(), ["VV", "VH"]), dual_power(seed=1)
    same = train([first, write(second, ["VV", "VH"])], halves())
    assert train([first, write(second[::-1], ["vh", "vv"])], halves()).fingerprint == same.fingerprint
    with pytest.raises(sc.MismatchError, match="--bands 2,1"):
        train([write(second[::-1]), first], halves())


def test_the_fourth_polarisation_of_an_eight_bit_file_is_not_alpha(write):
    bands = np.stack([grey(seed) for seed in range(4)])
    bands[3, :8] = 0
    scene = sc.read_scene(write(bands, ["HH", "HV", "VH", "VV"]))
    assert scene.raster.names == ["HH", "HV", "VH", "VV"]
    assert np.isfinite(scene.to_numpy()).all()
