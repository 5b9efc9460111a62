"""Starting weights. Downloads are mocked."""

import pickle

import numpy as np
import pytest

import sarcover as sc
from tests.nets.tiny import BLOCKS, TINY, accuracy, flags
from tests.samples import patchwork, write_raster

pytestmark = pytest.mark.usefixtures("deep")
FROZEN = {"epochs": 1, "epoch_steps": 1, "rate": 1e-12, "batch": 2}


def state(encoder, bands=3):
    import timm

    return timm.create_model(encoder, in_chans=bands).state_dict()


@pytest.mark.parametrize("bands", [1, 2, 3, 5])
@pytest.mark.parametrize("kind", ["safetensors", "torch"])
def test_an_encoder_starts_from_a_file_for_any_number_of_bands(tmp_path, kind, bands):
    import safetensors.torch
    import torch

    source, path, (power, truth) = state("test_resnet"), tmp_path / "encoder.weights", patchwork(64)
    if kind == "torch":
        torch.save({"state_dict": {f"module.{name}": tensor for name, tensor in source.items()}}, path)
    else:
        safetensors.torch.save_file(source, path)
    model = sc.Model.preset("unet", **TINY | FROZEN | {"weights": path}).fit(np.array([power] * bands), truth)
    found = model.fitted.scorer.weights
    np.testing.assert_allclose(found["encoder.model.layer1.0.conv1.weight"], source["layer1.0.conv1.weight"], atol=1e-6)
    np.testing.assert_allclose(found["encoder.model.conv1.0.weight"].sum(1), source["conv1.0.weight"].sum(1), atol=1e-5)
    assert model.describe()["settings"]["weights"] == "encoder.weights (an earlier file)"


def test_named_weights_come_from_the_hub_and_are_not_needed_again(tmp_path, monkeypatch):
    import safetensors.torch

    safetensors.torch.save_file(source := state("resnet18"), tmp_path / "file")
    asked = []
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *names: asked.append(names) or tmp_path / "file")
    settings = TINY | FROZEN | {"encoder": "resnet18", "weights": "imagenet"}
    sc.Model.preset("unet", **settings).fit(*patchwork(64)).save(tmp_path / "m")
    assert set(asked) == {("timm/resnet18.a1_in1k", "model.safetensors")}
    asked.clear()
    loaded = sc.Model.load(tmp_path / "m")
    loaded.predict(patchwork(64)[0]).to_numpy()
    assert not asked
    np.testing.assert_allclose(
        loaded.fitted.scorer.weights["encoder.model.layer2.0.conv1.weight"], source["layer2.0.conv1.weight"], atol=1e-6
    )


def test_sentinel1_weights_bring_their_encoder_and_scaling(tmp_path, monkeypatch):
    import torch

    torch.save(source := state("resnet50", 2), tmp_path / "file")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *names: tmp_path / "file")
    (power, truth), model = patchwork(64), sc.Model.preset("unet", **TINY | FROZEN | {"weights": "sentinel-1"})
    trained = model.fit(sc.read_scene(np.array([power, power / 5]), bands="VV,VH"), truth).fitted.scorer
    np.testing.assert_allclose(trained.weights["encoder.model.conv1.weight"], source["conv1.weight"], atol=1e-6)
    np.testing.assert_allclose(trained.scaling, [[-12.59, -20.26], [5.26, 5.91]], rtol=1e-6)
    with pytest.raises(sc.SettingError, match="--bands VV,VH"):
        model.fit(sc.read_scene(np.array([power / 5, power]), bands="VH,VV"), truth)


@pytest.mark.parametrize(
    "choice",
    [
        ("--preset", "unet-paper"),
        ("--preset", "unet", "--set", "weights=imagenet"),
        ("--preset", "unet", "--set", "weights=sentinel1"),
    ],
)
def test_a_failed_download_is_an_error_that_names_the_way_out(
    cli, monkeypatch, base_scene, base_labels, tmp_path, choice
):
    def fail(*names):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    assert "weights=none" in cli.refuses(
        "train", "--scene", base_scene, "--labels", base_labels, *choice, "-o", tmp_path / "m"
    )
    assert not list(tmp_path.iterdir())


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_wrong_weights_are_refused_and_never_run(tmp_path):
    import torch

    torch.save(state("test_convnext"), tmp_path / "other.pth")
    (tmp_path / "code.pth").write_bytes(pickle.dumps(Touches(tmp_path / "ran"), protocol=2))
    for name, said in ("other.pth", "do not fit"), ("code.pth", "safely"), ("absent.pth", "do not exist"):
        with pytest.raises(sc.SarcoverError, match=said):
            sc.Model.preset("unet", **TINY | {"weights": tmp_path / name}).check()
    assert not (tmp_path / "ran").exists()


def test_a_network_carries_over_to_a_second_place(cli, unet, tmp_path):
    unet.save(first := tmp_path / "first.model")
    power, truth = patchwork(128, seed=7)
    # One class is not there, so the others' numbers in the network change.
    scene, labels = (
        write_raster(tmp_path / "s.tif", power),
        write_raster(tmp_path / "l.tif", np.where(truth == 1, 0, truth)),
    )
    brief = {"epochs": 1, "epoch_steps": 3, "rate": 1e-4, "batch": 8}
    given = "train", "--scene", scene, "--labels", labels, "--folds", 0
    settings = cli(*given, "--start", first, *flags(brief), "-o", tmp_path / "second.model")["model"]["settings"]
    assert (settings["encoder"], settings["start"]) == ("test_resnet", "first.model (an earlier file)")
    carried, fresh = (
        sc.Model.load(tmp_path / "second.model"),
        sc.Model.preset("unet", **TINY | brief).fit(scene, labels),
    )
    share = np.mean(truth != 1)
    assert accuracy(carried, scene, truth) > 0.95 * share > 1.2 * accuracy(fresh, scene, truth)
    out = "-o", tmp_path / "third.model"
    assert "keeps its width" in cli.refuses(*given, "--start", first, "--set", "width=32", *out)
    assert "same kind" in cli.refuses(*given, "--start", first, "--preset", "block-cnn", *flags(BLOCKS), *out)
    assert "Only a network" in cli.refuses(*given, "--start", first, "--preset", "forest", *out)


def test_a_carried_network_is_tested_on_its_own_order_of_bands(tmp_path):
    def scene(seed, order):
        power, truth = patchwork(160, 16, seed=seed)
        bands = {"VV": power, "VH": 0.002 / patchwork(160, 16, seed=seed)[0], "HH": power * 0 + 1}
        return sc.read_scene(np.array([bands[name] for name in order]), bands=order, looks=4), truth

    sc.Model.preset("unet", **TINY | {"epochs": 8}).fit(*scene(0, ["VV", "VH"])).save(tmp_path / "first")
    model = sc.Model.preset("unet", start=tmp_path / "first", epochs=1, epoch_steps=2, rate=1e-5, batch=8)
    assert sc.cross_validate(model, *scene(1, ["HH", "VH", "VV"]), folds=2).overall_accuracy > 0.85


def test_a_scene_in_other_units_cannot_start_from_a_network(unet, tmp_path):
    unet.save(tmp_path / "first")
    power, truth = patchwork(64)
    with pytest.raises(sc.MismatchError, match="--units"):
        sc.Model.preset("unet", start=tmp_path / "first").fit(power * 1e7, truth)
