import numpy as np
import pytest
import rasterio

import sarcover as sc
from sarcover.models.examples import Examples
from tests.samples import base_power, halves, patchwork, read_raster, speckle, write_raster

PRESETS = ["forest", "boosting"]


def test_presets_have_the_published_settings():
    forest, boosting = (sc.Model.preset(name).describe()["settings"] for name in PRESETS)
    assert (forest["trees"], forest["depth"]) == (500, 12)
    assert (boosting["trees"], boosting["depth"], boosting["rate"]) == (200, 6, 0.15)
    for settings in forest, boosting:
        assert settings["features"] == ["db", "divergence", "glcm"]
        assert (settings["speckle"], settings["divergence_window"], settings["glcm_window"]) == ("lee-sigma", 15, 9)


@pytest.mark.parametrize("preset", PRESETS)
def test_maps_another_scene(preset):
    model = sc.Model.preset(preset, trees=30).fit(*patchwork(seed=0))
    power, truth = patchwork(seed=1)
    assert (model.predict(power).to_numpy() == truth).mean() > 0.96


@pytest.mark.parametrize("preset", PRESETS)
def test_block_size_and_workers_change_no_byte(cli, tmp_path, preset):
    power, truth = patchwork(150)
    power[50:70, :40] = np.nan
    scene, labels = write_raster(tmp_path / "s.tif", power), write_raster(tmp_path / "l.tif", truth)
    results = []
    for workers, block_px in (1, 512), (2, 64), (3, 45):
        run = "--workers", workers, "--block-size", block_px, "--overwrite"
        recipe = "--preset", preset, "--set", "trees=45", "--set", "samples=3000", "--folds", 2
        report = cli("train", "--scene", scene, "--labels", labels, *recipe, "-o", tmp_path / "m", *run)
        cli("predict", tmp_path / "m", scene, "-o", tmp_path / "map.tif", *run)
        results.append((report, (tmp_path / "m").read_bytes(), (tmp_path / "map.tif").read_bytes()))
    assert results[0] == results[1] == results[2]


def test_the_seed_changes_the_model():
    models = [sc.Model.preset("forest", seed, trees=5, samples=500).fit(*patchwork(96)) for seed in (0, 0, 1)]
    assert models[0].fingerprint == models[1].fingerprint != models[2].fingerprint


def test_the_sample_is_bounded_and_keeps_a_rare_class():
    labels = halves((400, 400))
    labels[:300, :100] = 2
    labels[5, 5:25] = 3
    labels[100:120, 100:150] = 4
    counts = np.bincount(Examples.of(base_power((400, 400)), labels).sample(4000, 0).classes)
    assert counts.sum() == pytest.approx(4100, rel=0.05)
    assert counts[1] / counts[0] == pytest.approx(110 / 49, rel=0.1)
    assert counts[2] == 20
    assert counts[3] == pytest.approx(100, rel=0.3)


@pytest.mark.parametrize("preset", PRESETS)
def test_balanced_weights_find_more_of_a_small_class(preset):
    def scene(seed):
        truth = 1 + (np.random.default_rng(seed).random((150, 150)) < 0.05)
        return speckle(0.1 * truth, seed=seed), truth

    recalls = {}
    for weights in "none", "balanced":
        model = sc.Model.preset(preset, trees=20, depth=4, features="db", speckle="none", class_weights=weights)
        power, truth = scene(1)
        recalls[weights] = sc.evaluate(model.fit(*scene(0)).predict(power), truth).classes[1]["recall"]
    assert recalls["none"] < 0.35
    assert recalls["balanced"] > 0.5


def test_several_scenes_train_one_model():
    dark, bright = speckle(halves(left=0.002, right=0.02)), speckle(halves(left=0.02, right=0.4), seed=1)
    model = sc.Model.preset("forest", trees=20).fit([dark, bright], [halves(), halves(left=2, right=7)])
    found = model.predict(speckle(np.repeat([0.002, 0.02, 0.4], 30) * np.ones((40, 1)), seed=2)).to_numpy()
    assert [np.bincount(found[:, start : start + 30].ravel()).argmax() for start in (0, 30, 60)] == [1, 2, 7]


@pytest.mark.parametrize("preset", PRESETS)
def test_scores_sum_to_one_and_agree_with_the_map(cli, tmp_path, preset):
    power, truth = patchwork(96)
    sc.Model.preset(preset, trees=70).fit(power, truth).save(tmp_path / "m")
    power = patchwork(96, seed=1)[0]
    power[:5, :9] = np.nan
    scene = write_raster(tmp_path / "s.tif", power)
    cli("predict", tmp_path / "m", scene, "-o", tmp_path / "plain.tif")
    cli("predict", tmp_path / "m", scene, "-o", tmp_path / "map.tif", "--scores", tmp_path / "scores.tif")
    classes, scores, valid = read_raster(tmp_path / "map.tif"), read_raster(tmp_path / "scores.tif"), ~np.isnan(power)
    assert np.array_equal(classes, read_raster(tmp_path / "plain.tif"))
    assert np.array_equal(np.isnan(scores).any(axis=0), ~valid)
    np.testing.assert_allclose(scores.sum(axis=0)[valid], 1, atol=1e-5)
    assert np.array_equal(np.take_along_axis(scores, classes[None] - valid, 0)[0, valid], scores.max(axis=0)[valid])


def test_a_map_carries_its_legend(cli, base_scene, base_labels, tmp_path):
    (tmp_path / "legend.csv").write_text("id,name,colour\n1,Water,#0064c8\n2,Town,#fa0000\n")
    training = "--scene", base_scene, "--labels", base_labels, "--legend", tmp_path / "legend.csv", "--folds", 0
    cli("train", *training, "--preset", "forest", "--set", "trees=5", "-o", tmp_path / "m")
    cli("predict", tmp_path / "m", base_scene, "-o", tmp_path / "map.tif")
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert (dataset.dtypes, dataset.nodata) == (("uint8",), 0)
        assert dataset.colormap(1)[1] == (0, 100, 200, 255)
        assert dataset.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
    assert sc.read_map(tmp_path / "map.tif").legend.names == ["Water", "Town"]


def test_a_recipe_file_and_set_change_the_preset(cli, base_scene, base_labels, tmp_path):
    recipe = tmp_path / "r.toml"
    recipe.write_text('\ufeffpreset = "boosting"\r\nfeatures = ["db"]\r\n[learner]\r\ntrees = 4\r\nmax-depth = 2\r\n')
    training = "--scene", base_scene, "--labels", base_labels, "--folds", 0
    model = cli("train", *training, "--recipe", recipe, "--set", "rate=0.5", "-o", tmp_path / "m")["model"]
    assert model["preset"] == "boosting"
    assert [model["settings"][key] for key in ("features", "trees", "depth", "rate")] == [["db"], 4, 2, 0.5]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--preset", "jungle"], "forest, boosting"),
        (["--preset", "forest", "--set", "rate=1"], "no setting 'rate'"),
        (["--set", "trees=many"], "trees cannot be 'many'"),
        (["--set", "trees"], "KEY=VALUE"),
        (["--folds", 1], "2 to 100"),
        (["--seed", -1], "seed"),
        (["--workers", 0], "1 or more"),
        (["--device", "cuda"], "CPU"),
    ],
)
def test_bad_settings_are_refused(cli, base_scene, base_labels, tmp_path, options, words):
    assert words in cli.refuses("train", "--scene", base_scene, "--labels", base_labels, *options, "-o", tmp_path / "m")
