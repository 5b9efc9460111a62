import numpy as np
import pytest

import sarcover as sc
from tests.samples import read_raster


@pytest.mark.parametrize("preset", ["forest", "boosting"])
def test_flevoland_from_one_per_cent_of_the_pixels(real_data, preset):
    scene, truth = sc.read_scene(real_data / "flevoland/intensity.tif"), read_raster(real_data / "flevoland/labels.tif")
    drawn = np.random.default_rng(0).random(truth.shape) < 0.01
    model = sc.Model.preset(preset, trees=100).fit(scene, truth * drawn)
    report = sc.evaluate(model.predict(scene), truth * ~drawn)
    assert report.overall_accuracy > 0.8
    assert report.coverage == 1
    assert [band.looks for band in scene.bands] == pytest.approx([2.6] * 3, abs=0.4)


def test_floods_with_whole_chips_held_out(cli, real_data, tmp_path):
    scenes, files = sorted(real_data.glob("sen1floods11/*S1Hand.tif")), []
    for scene in scenes:
        files += ["--scene", scene, "--labels", str(scene).replace("S1Hand", "LabelHand")]
    recipe = "--preset", "forest", "--set", "trees=20", "--set", "samples=10000", "--folds", 3
    found = cli("train", *files, *recipe, "-o", tmp_path / "m", "--report", tmp_path / "r.html")
    assert "whole scenes, from 6 places" in found["split"]
    assert any("Paraguay" in text and "skipped" in text for text in found["notes"])
    assert [entry["id"] for entry in found["classes"]] == [0, 1]
    assert found["overall_accuracy"] > 0.75
    cli("predict", tmp_path / "m", scenes[1], "-o", tmp_path / "dry.tif")
    assert cli("evaluate", tmp_path / "dry.tif", "--labels", files[7])["overall_accuracy"] > 0.98
