import pytest

import sarcover as sc
from sarcover.assess import tuning
from tests.samples import patchwork, write_raster


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_TRIALS", 2)


@pytest.mark.parametrize("preset", ["forest", "boosting"])
def test_the_search_mends_poor_settings(preset, notes):
    power, classes = patchwork(200, means=(0.003, 0.01, 0.04, 0.15, 0.5))
    poor = sc.Model.preset(preset, trees=2, depth=1, samples=1000)
    tuned = sc.tune(poor, power, classes, minutes=60)
    assert tuned.recipe.learner.depth > 1
    assert "Tuning tried 3 settings" in notes[-1]
    scores = [sc.cross_validate(model, power, classes, folds=2).mean_iou for model in (poor, tuned)]
    assert scores[1] > scores[0] + 0.05


def test_the_settings_stay_when_the_time_is_up(notes):
    model = sc.Model.preset("forest", trees=5)
    assert sc.tune(model, *patchwork(200), minutes=1e-9).recipe == model.recipe
    assert "not tuned" in notes[-1]


def test_each_fold_tunes_inside_its_own_training_ground(cli, tmp_path, monkeypatch):
    power, classes = patchwork(256)
    seen, gather = [], tuning._gather_folds
    monkeypatch.setattr(
        tuning, "_gather_folds", lambda model, own: seen.append(own.counts().sum()) or gather(model, own)
    )
    files = "--scene", write_raster(tmp_path / "s.tif", power), "--labels", write_raster(tmp_path / "l.tif", classes)
    recipe = "--preset", "forest", "--set", "trees=3", "--set", "depth=1", "--set", "samples=1000"
    found = cli("train", *files, *recipe, "--folds", 2, "--tune", "--max-minutes", 60, "-o", tmp_path / "m")
    assert [count < classes.size / 2 + 5000 for count in seen] == [True, True, False]
    assert found["model"]["settings"]["depth"] > 1
