import json
import zipfile

import numpy as np
import pytest

import sarcover as sc
from sarcover.io.archive import read_archive, write_archive
from sarcover.models.lessons import Standardised
from sarcover.models.network import Course
from sarcover.units.sampling import draw
from tests.nets.tiny import TINY, accuracy, flags
from tests.samples import CRS, TRANSFORM, patchwork, read_raster, speckle, write_raster

pytestmark = pytest.mark.usefixtures("deep")


def test_it_learns_what_single_pixels_cannot_tell(unet):
    power, truth = patchwork(160, seed=5)
    assert accuracy(unet, power, truth) > 0.95
    assert accuracy(sc.Model.preset("gamma-pixel").fit(*patchwork(192)), power, truth) < 0.93
    history = unet.describe()["training"]["history"]
    assert history[-1]["loss"] < history[0]["loss"] / 2
    assert history[-1]["held_out_accuracy"] > 0.9


def test_every_valid_pixel_is_mapped_and_no_other(unet):
    for shape in (5, 7), (97, 131):
        power = patchwork(131)[0][: shape[0], : shape[1]].copy()
        power[2, 3] = power[60:, :40] = np.nan
        prediction = unet.predict(sc.read_scene(power, looks=4), force=True)
        np.testing.assert_array_equal(prediction.to_numpy().mask, np.isnan(power))
        np.testing.assert_allclose(prediction.scores.to_numpy().sum(axis=0)[~np.isnan(power)], 1, atol=1e-5)


def test_blocks_and_workers_change_nothing_and_tiles_leave_no_seam(unet):
    power, truth = patchwork(620, patch=23, seed=2)
    results = []
    for workers, block_px in (1, 512), (2, 150):
        with sc.running(workers=workers, block_px=block_px):
            results.append(unet.predict(power).scores.to_numpy())
    np.testing.assert_array_equal(*results)
    wrong = results[0].argmax(axis=0) + 1 != truth
    seams = np.isin(np.arange(620) % 16, (15, 0))
    assert wrong[seams].mean() < 1.3 * wrong[~seams].mean()


def test_the_quick_path_agrees_with_the_plain_network(unet):
    import torch

    from sarcover.models.nets.architectures import restored

    trained, scene = unet.fitted.scorer, sc.read_scene(patchwork(128, seed=3)[0])
    tiles = unet.inputs(scene).to_numpy().reshape(1, 4, 32, 4, 32).transpose(1, 3, 0, 2, 4).reshape(16, 1, 32, 32)
    with torch.no_grad():
        plain = restored(trained.settings, trained.weights, 1, 3)(torch.from_numpy(tiles)).softmax(1).numpy()
    quick = trained.runner.weighted(tiles, np.ones((32, 32), np.float32))
    assert np.mean(quick.argmax(1) == plain.argmax(1)) > 0.995
    kinds = {type(layer).__name__ for layer in trained.runner.network.modules()}
    assert not kinds & {"BatchNorm2d", "UnetDecoderBlock"}


def test_a_saved_network_gives_the_same_map_and_holds_no_pickle(unet, tmp_path):
    unet.save(tmp_path / "m")
    loaded, power = sc.Model.load(tmp_path / "m"), patchwork(70, seed=1)[0]
    assert (loaded.describe(), loaded.fingerprint) == (unet.describe(), unet.fingerprint)
    np.testing.assert_array_equal(loaded.predict(power).to_numpy(), unet.predict(power).to_numpy())
    assert zipfile.ZipFile(tmp_path / "m").namelist() == ["model.json", "arrays.safetensors"]


@pytest.mark.parametrize("kind", ["absent", "shape", "not a number", "scaling", "width"])
def test_a_damaged_network_is_refused(unet, tmp_path, kind):
    unet.save(tmp_path / "m")
    document, arrays = read_archive(tmp_path / "m")
    name = "net.segmentation_head.0.bias"
    match kind:
        case "absent":
            del arrays[name]
        case "shape":
            arrays[name] = arrays[name][:2]
        case "not a number":
            arrays[name] = arrays[name] * np.nan
        case "scaling":
            arrays["scaling"] = arrays["scaling"] * 0
        case "width":
            document["learner"]["width"] = 16
    write_archive(tmp_path / "damaged", document, arrays, False)
    with pytest.raises(sc.InputError, match="damaged"):
        sc.Model.load(tmp_path / "damaged").predict(patchwork(64)[0]).to_numpy()


def test_unlabelled_ground_is_no_class_and_missing_ground_teaches_nothing():
    power, truth = patchwork(192)
    labels = np.where(np.random.default_rng(0).random(truth.shape) < 0.05, truth, 0)
    holed, misleading = power.copy(), labels.copy()
    holed[:, :60], misleading[:, :60], labels[:, :60] = np.nan, 3, 0
    first, second = (sc.Model.preset("unet", **TINY | {"epochs": 8}).fit(holed, own) for own in (labels, misleading))
    assert first.fingerprint == second.fingerprint
    assert accuracy(first, power, truth) > 0.9


def test_class_weights_find_a_rare_class():
    truth = 1 + (np.random.default_rng(0).random((48, 48)) < 0.04).repeat(4, 0).repeat(4, 1)
    power, recalls = speckle(np.where(truth == 2, 0.16, 0.1)), []
    for weights in "none", "balanced":
        model = sc.Model.preset("unet", class_weights=weights, held_out=0, **TINY).fit(power, truth)
        recalls.append(np.mean(model.predict(power).to_numpy()[truth == 2] == 2))
    assert recalls[1] > recalls[0] + 0.3


def test_segments_can_pool_a_networks_scores():
    model = sc.Model.preset("unet", unit="segments", **TINY).fit(*patchwork(128))
    assert accuracy(model, *patchwork(128, seed=4)) > 0.96


def test_a_finer_scene_trains_and_maps_at_the_coarser_pixels():
    power, truth = patchwork(128)
    fine = [own.repeat(2, 0).repeat(2, 1) for own in patchwork(96, seed=1)]
    scenes = [
        sc.read_scene(power, grid=sc.Grid(128, 128, TRANSFORM, CRS)),
        sc.read_scene(fine[0], grid=sc.Grid(192, 192, TRANSFORM @ TRANSFORM.scale(0.5), CRS)),
    ]
    model = sc.Model.preset("unet", **TINY | {"epochs": 8}).fit(scenes, [truth, fine[1]])
    assert accuracy(model, scenes[1], fine[1]) > 0.92


def test_train_reports_folds_and_curves(cli, tmp_path):
    power, truth = patchwork(256, 16)
    scene = write_raster(tmp_path / "scene.tif", np.array([power, power / 4]), ["VV", "VH"])
    given = "--scene", scene, "--labels", write_raster(tmp_path / "labels.tif", truth), "--preset", "unet", *flags(TINY)
    found = cli(
        "train",
        *given,
        "--set",
        "features=db+divergence",
        "--epochs",
        6,
        "--folds",
        2,
        "--report",
        tmp_path / "r.html",
        "-o",
        tmp_path / "m",
    )
    assert found["overall_accuracy"] > 0.85
    assert (len(found["fold_accuracies"]), len(found["model"]["training"]["history"])) == (2, 6)
    importance = found["model"]["importance"]
    assert importance["VV_db"] + importance["VH_db"] > 0.8
    assert "Loss by epoch" in (tmp_path / "r.html").read_text()
    cli("predict", tmp_path / "m", scene, "-o", tmp_path / "map.tif")
    assert np.mean(read_raster(tmp_path / "map.tif") == truth) > 0.85
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.tif", "m", "map.tif", "r.html", "scene.tif"]


def test_compare_crosses_trees_and_networks(cli, tmp_path):
    power, truth = patchwork(192, 16)
    given = (
        "--scene",
        write_raster(tmp_path / "scene.tif", power),
        "--labels",
        write_raster(tmp_path / "labels.tif", truth),
    )
    settings = flags(TINY | {"trees": 10, "samples": 3000})
    found = cli(
        "compare",
        *given,
        "--preset",
        "unet",
        "--preset",
        "forest",
        *settings,
        "--vary",
        "class_weights=none,balanced",
        "--folds",
        2,
        "--report",
        tmp_path / "r.html",
    )
    assert [run["preset"] for run in found["runs"]] == ["unet", "unet", "forest", "forest"]
    assert len({np.sum(run["confusion"]) for run in found["runs"]}) == 1
    assert min(run["overall_accuracy"] for run in found["runs"]) > 0.8


def test_the_papers_recipe_has_its_settings_and_its_tiles():
    model = sc.Model.preset("unet-paper")
    wanted = {
        "encoder": "resnest26d",
        "crop_px": 256,
        "tile_px": 512,
        "batch": 32,
        "rate": 1e-3,
        "schedule": "step",
        "epochs": 100,
        "weight_decay": 0,
        "augment": [],
    }
    assert wanted.items() <= model.recipe.settings().items()
    power, truth = patchwork(1280)
    scene = sc.read_scene(power)
    labels = [sc.read_labels(truth, scene)]
    inputs = [Standardised(scene.raster, np.array([[0], [1]], np.float32))]
    for band, starts in ("X", [0, 384, 768]), ("C", [0, 256, 512, 768]):
        lessons, _ = model.recipe.learner.lessons(
            Course(inputs, labels, draw(labels, 5000, 0), 5000, 0, band, 0, [], [])
        )
        assert lessons.corners[:, 1:].tolist() == [[top, left] for top in starts for left in starts]
        assert (lessons.play_px.tolist(), lessons.size_px, lessons.crops_per_epoch) == (
            [[256, 256]],
            256,
            len(starts) ** 2,
        )


@pytest.mark.parametrize("encoder", ["resnest14d", "test_efficientnet", "test_convnext"])
def test_other_encoders_train_and_predict(encoder):
    power, truth = patchwork(64)
    settings = TINY | {"encoder": encoder, "batch": 2, "epochs": 1, "epoch_steps": 2}
    scores = sc.Model.preset("unet", **settings).fit(np.array([power] * 5), truth).predict(np.array([power] * 5)).scores
    np.testing.assert_allclose(scores.to_numpy().sum(axis=0), 1, atol=1e-5)


@pytest.mark.parametrize(("encoder", "said"), [("resnet17", "resnet18"), ("test_vit", "does not fit")])
def test_an_unsuitable_encoder_is_refused(encoder, said):
    with pytest.raises(sc.SettingError, match=said):
        sc.Model.preset("unet", encoder=encoder).check()


def test_onnx_gives_the_networks_probabilities(cli, unet, base_model, tmp_path):
    import onnxruntime

    unet.save(tmp_path / "m")
    assert cli("export", tmp_path / "m", "-o", tmp_path / "net.onnx")["largest_difference"] < 1e-4
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    described = session.get_modelmeta().custom_metadata_map
    assert [entry["id"] for entry in json.loads(described["classes"])] == [1, 2, 3]
    power = patchwork(32, 16, seed=1)[0]
    (found,) = session.run(None, {"features": 10 * np.log10(power[None, None])})
    np.testing.assert_allclose(found[0], unet.predict(power, force=True).scores.to_numpy(), atol=0.05)
    assert b"site-packages" not in (tmp_path / "net.onnx").read_bytes()
    assert "Only a network" in cli.refuses("export", base_model, "-o", tmp_path / "trees.onnx")


def test_tiles_larger_than_the_scene_still_teach():
    power, truth = patchwork(64, 16)
    model = sc.Model.preset("unet", **TINY | {"tile_px": 512, "epochs": 8, "held_out": 0}).fit(power, truth)
    assert accuracy(model, power, truth) > 0.9
