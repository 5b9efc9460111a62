import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sarcover as sc
from sarcover.io.archive import read_archive, write_archive
from tests.samples import base_power, patchwork, read_raster

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("preset", ["forest", "boosting"])
def test_a_saved_model_gives_the_same_map(tmp_path, preset):
    model = sc.Model.preset(preset, seed=3, trees=10).fit(*patchwork(96))
    model.save(tmp_path / "m")
    loaded, power = sc.Model.load(tmp_path / "m"), patchwork(96, seed=1)[0]
    assert loaded.describe() == model.describe()
    assert np.array_equal(loaded.predict(power).to_numpy(), model.predict(power).to_numpy())
    assert zipfile.ZipFile(tmp_path / "m").namelist() == ["model.json", "arrays.safetensors"]


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.sarcover")), ids=lambda path: path.stem)
def test_released_models_still_give_their_maps(path, request):
    """If this fails, a feature's numbers have changed. Version the format; never remake a released fixture."""
    if path.stem.startswith(("unet", "block-cnn")):
        request.getfixturevalue("deep")
    found = sc.Model.load(path).predict(FIXTURES / "simulated.tif").to_numpy().filled(0)
    # Processors round a logarithm differently, which can move a pixel on a threshold, or a segment's edge.
    assert (found == read_raster(path.with_suffix(".tif"))).mean() > (
        0.98 if path.stem.startswith(("default", "gamma-segments", "unet", "block-cnn")) else 0.998
    )


def test_a_released_model_still_has_its_confidence_and_doubts():
    confidence, doubts = read_raster(FIXTURES / "default-2-trust.tif")
    tilted = read_raster(FIXTURES / "simulated.tif") * np.geomspace(0.1, 10, 96, dtype="f4")
    found = sc.Model.load(FIXTURES / "default-2.sarcover").predict(tilted, force=True)
    assert np.mean(np.abs(100 * found.confidence.to_numpy()[0] - confidence) < 2) > 0.9
    assert np.mean(found.doubts.to_numpy().filled(255) == doubts) > 0.99


def test_a_model_of_the_first_format_says_what_it_cannot_tell(cli, tmp_path):
    outputs = "-o", tmp_path / "map.tif", "--trust", tmp_path / "trust.tif"
    said = cli("predict", FIXTURES / "default-1.sarcover", FIXTURES / "simulated.tif", *outputs)["trust"]
    assert (said["calibrated"], said["unfamiliar_share"]) == (False, None)


def damage(document, arrays, kind):
    inner = np.flatnonzero(arrays["feature"] >= 0)[0]
    match kind:
        case "cycle":
            arrays["left"][inner] = 0
        case "child outside its tree":
            arrays["left"][inner] = arrays["starts"][1] - 1
        case "feature":
            arrays["feature"][inner] = 7
        case "leaf row":
            arrays["left"][arrays["feature"] < 0] = len(arrays["values"])
        case "negative leaf row":
            arrays["left"][arrays["feature"] < 0] = -1
        case "target":
            arrays["targets"][:] = 2
        case "starts":
            arrays["starts"][1] = 10**6
        case "type":
            arrays["threshold"] = arrays["threshold"].astype(np.int32)
        case "class":
            arrays["classes"][0] = 9
        case "grey levels":
            arrays["grey_edges"] = np.zeros((1, 300), np.float32)
        case "window":
            document["features"]["glcm_window"] = 10_001
        case "colour":
            document["legend"]["classes"][0]["colour"] = "red;background:url(x)"
        case "absent":
            del arrays["values"]


@pytest.mark.parametrize(
    "kind",
    "cycle,child outside its tree,feature,leaf row,negative leaf row,target,starts,type,class,grey levels,window,"  # noqa: SIM905
    "colour,absent".split(","),
)
def test_a_damaged_model_is_refused_before_a_kernel_sees_it(base_model, tmp_path, kind):
    document, arrays = read_archive(base_model)
    write_archive(tmp_path / "whole", document, arrays, False)
    assert sc.Model.load(tmp_path / "whole").predict(base_power()).to_numpy()[0, 0] == 1
    damage(document, arrays, kind)
    write_archive(tmp_path / "damaged", document, arrays, False)
    with pytest.raises(sc.InputError, match="damaged"):
        sc.Model.load(tmp_path / "damaged")


def test_other_files_are_not_models(cli, base_model, base_scene, tmp_path):
    (tmp_path / "pickled").write_bytes(pickle.dumps({"trees": []}))
    (tmp_path / "truncated").write_bytes(base_model.read_bytes()[:-200])
    for path in tmp_path / "pickled", tmp_path / "truncated", base_scene, tmp_path:
        assert "not a sarcover model" in cli.refuses("predict", path, base_scene, "-o", tmp_path / "map.tif")


def test_a_newer_format_asks_for_an_upgrade(base_model, tmp_path):
    document, arrays = read_archive(base_model)
    assert json.dumps(document["version"]) == "2"
    write_archive(tmp_path / "m", document | {"version": 99}, arrays, False)
    with pytest.raises(sc.InputError, match="Upgrade sarcover"):
        sc.Model.load(tmp_path / "m")
