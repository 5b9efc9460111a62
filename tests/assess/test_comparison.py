"""Rankings, held-out maps and the paragraph of methods, on simulated ground."""

import numpy as np
import pytest
from affine import Affine

import sarcover as sc
from sarcover.assess.report.methods import of_comparison, of_model
from sarcover.tasks import compare
from tests.samples import TRANSFORM, patchwork, read_raster, speckle, write_raster

MEANS = 0.01, 0.02, 0.05
GAMMAS = ["gamma-pixel", "gamma-window"]


@pytest.fixture(scope="module")
def ground():
    return patchwork(192, 16, MEANS)


@pytest.fixture(scope="module")
def files(ground, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ground")
    tags = {"radar_band": "X", "simulated": "true"}
    return write_raster(folder / "s.tif", ground[0], ["HH"], tags), write_raster(folder / "l.tif", ground[1], nodata=0)


def words(comparison):
    return [own["verdict"] for own in comparison.verdicts]


def test_legends_are_ranked_apart(ground):
    power, classes = ground
    comparison = sc.compare(power, {"three": classes, "two": np.minimum(classes, 2)}, GAMMAS, folds=3)
    assert [run.label for run in comparison.runs[:2]] == ["gamma-pixel, three", "gamma-pixel, two"]
    assert words(comparison) == ["clearly lower", "clearly lower", "best", "best"]
    assert [(own["title"], own["runs"]) for own in comparison.to_json()["contests"]] == [
        ("three (3 classes)", [3, 1]),
        ("two (2 classes)", [4, 2]),
    ]
    pixel, _, window, _ = (run.report.mean_iou for run in comparison.runs)
    assert comparison.verdicts[0]["mean_iou_gap"] == pytest.approx(window - pixel)
    assert "flatters" in str(comparison)


def test_scenes_are_ranked_together_only_where_they_show_one_place(ground, files, tmp_path):
    coarse = speckle(np.array(MEANS)[ground[1][::2, ::2] - 1], 30)
    same = write_raster(tmp_path / "c.tif", coarse, transform=TRANSFORM @ Affine.scale(2))
    comparison = sc.compare([files[0], same], files[1], ["gamma-pixel"], folds=3)
    assert words(comparison) == ["clearly lower", "best"]
    assert len({str(run.report.resampling) for run in comparison.runs}) == 1
    far = TRANSFORM @ Affine.translation(5000, 0)
    scene, labels = (write_raster(tmp_path / f"{at}.tif", own, transform=far) for at, own in enumerate(ground))
    assert (
        words(sc.compare([files[0], scene], [files[1], labels], ["gamma-pixel"], folds=3)) == ["no other like it"] * 2
    )


def test_presence_is_ranked_by_what_it_finds(ground):
    comparison = sc.compare(ground[0], (ground[1] == 3) * 1, GAMMAS, label_options={"presence": True}, folds=3)
    pixel, window = (run.report.classes[1]["f1"] for run in comparison.runs)
    assert comparison.verdicts[0]["f1_gap"] == pytest.approx(window - pixel)


def test_too_little_ground_gives_no_verdict():
    power, classes = patchwork(128, 8, MEANS)
    classes[16:] = classes[:, 32:] = 0
    comparison = sc.compare(power, classes, GAMMAS, folds=2, gap_px=0)
    assert words(comparison) == ["too little ground to tell", "best"]


def test_a_class_that_one_run_cannot_test_is_tested_by_none(tmp_path):
    city = sc.simulate_city(tmp_path, size=768)
    models = [sc.Model.preset("default", trees=3, samples=1000), "gamma-pixel"]
    comparison = sc.compare(
        city.coarse, city.labels, models, label_options={"legend": "urban-atlas-7"}, folds=3, gap_px=24
    )
    first, second = (run.report.counts.sum(axis=1) for run in comparison.runs)
    assert np.array_equal(first, second)
    assert len(comparison.contests) == 1


def test_folds_reach_ground_that_only_a_coarser_legend_labels(ground):
    power, classes = ground
    west = np.where(np.arange(192) < 64, classes, 0)
    narrow, wide = sc.compare(power, {"west": west, "all": np.minimum(classes, 2)}, ["gamma-pixel"], folds=3).runs
    assert (narrow.report.counts.sum(), wide.report.counts.sum()) == (192 * 64, 192 * 192)


def test_own_values_keep_each_preset_as_it_is_and_run_once(ground):
    models = [sc.Model.preset("forest", trees=2, samples=500, features="db")]
    runs = sc.compare(*ground, models, {"features": ["own", "db", "db+mean"]}, folds=2).runs
    assert [run.varied["features"] for run in runs] == ["db", "db+mean"]


def test_held_out_maps_are_what_the_figures_count(ground, files, tmp_path):
    labels = ground[1].copy()
    labels[:40] = 0
    request = compare.Compare(
        scenes=files[:1],
        labels=[write_raster(tmp_path / "l.tif", labels, nodata=0)],
        presets=GAMMAS,
        maps=tmp_path / "maps",
        report=tmp_path / "r.html",
    )
    with sc.running(block_px=50):
        found = compare.run(request).data
    for run in found["runs"]:
        classes, errors = (read_raster(run["maps"][0][role]) for role in ("classes", "errors"))
        assert sc.evaluate(run["maps"][0]["classes"], labels).confusion.tolist() == run["confusion"]
        assert np.array_equal(errors, np.where(labels, 1 + (classes != labels), 0))
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count('alt="Errors"') == 2
    assert found["methods"][:60] in page
    with pytest.raises(sc.SarcoverError, match=r"run-1\.tif exists"):
        compare.run(request.model_copy(update={"report": None}))


def test_a_patch_model_has_intervals_and_maps_of_patches(deep):
    power, classes = patchwork(192, 16, (0.01, 0.05, 0.25))
    network = sc.Model.preset("fusion-late", patch_px=16, epochs=1, epoch_steps=2)
    comparison = sc.compare(power, classes, [network, "gamma-window"], folds=2)
    report = comparison.runs[0].report
    right, wrong, _ = report.held_out[0].errors.counts() / 16**2
    assert (right, right + wrong) == (report.confusion.trace(), report.confusion.sum())
    assert report.intervals["overall_accuracy"][0] < report.overall_accuracy
    assert words(comparison) == ["clearly lower", "best"]
    assert "a resnet18 network on patches of 16 pixels, with random starting weights" in of_comparison(comparison)


def test_the_methods_say_what_was_run(files, ground):
    models = [sc.Model.preset("boosting", seed=4, trees=3, samples=900), sc.Model.preset("gamma-window", seed=4)]
    text = of_comparison(sc.compare(*files, models, {"features": ["db", "db+glcm"], "depth": [2, 3]}, folds=2))
    for told in (
        *("5 land-cover classifications into 3 classes", "simulated X-band SAR imagery (HH, 10 m pixels)"),
        *("3 rounds, depth 2", "5 GLCM textures (9 x 9", "mean power (3 x 3)", "depth (2, 3)", "in 2 folds"),
        *("900 or 100,000", "block bootstrap", "optimistic", "XGBoost", f"sarcover {sc.__version__}", "seed 4"),
    ):
        assert told in text
    assert not any(word in text for word in ("divergence", "forest", "scikit", "tuned", "s.tif"))
    alone = of_comparison(sc.compare(*ground, ["gamma-pixel"], folds=2))
    assert not any(word in alone for word in ("simulated", "ranked", "X-band", " m "))


def test_the_methods_of_one_model_give_its_figures_or_say_there_are_none(files):
    model = sc.Model.preset("forest", trees=3, samples=900, features="db", speckle="none")
    accuracy = sc.cross_validate(model, *files, folds=2)
    text, (low, high) = of_model(model.fit(*files), accuracy), accuracy.intervals["mean_iou"]
    assert f"mean IoU was {accuracy.mean_iou:.3f} ({low:.3f} to {high:.3f})" in text
    assert all(told in text for told in ("random forest of 3 trees", "36,864 labelled pixels", "data are simulated"))
    assert "filter" not in text
    assert "not measured" in of_model(model, None)
    assert "bootstrap" not in of_model(model, None)
