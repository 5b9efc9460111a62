import geopandas
import numpy as np
import pytest

import sarcover as sc
from sarcover.assess.confidence import OutOfFold, Scored, calibration_error
from sarcover.models.calibration import Calibration, clues, with_confidence
from tests.samples import CRS, patchwork, pixel_box, read_raster, write_raster

CLOSE = 1, 1.3, 1.7


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    """Classes so close that a third of the pixels are wrong, to train on and to map."""
    folder = tmp_path_factory.mktemp("hard")
    for name, seed in ("train", 0), ("new", 1):
        power, truth = patchwork(240, 12, CLOSE, seed)
        write_raster(folder / f"{name}.tif", power)
        write_raster(folder / f"{name}_labels.tif", truth)
    return folder


def trained(cli, hard, path, *options):
    inputs = "--scene", hard / "train.tif", "--labels", hard / "train_labels.tif"
    return cli("train", *inputs, "-o", path, *options)["model"]


def test_the_error_is_the_gap_between_confidence_and_accuracy():
    confidence, right = np.repeat([0.95, 0.55], 4), np.array([1, 1, 1, 0, 1, 1, 1, 0])
    assert calibration_error(confidence, right) == pytest.approx(0.2)
    assert calibration_error(np.full(8, 0.75), right) == 0
    assert calibration_error(np.ones(2), np.array([1, 0]), np.array([3, 1])) == 0.25


def test_a_known_curve_is_recovered():
    random = np.random.default_rng(0)
    given = np.vstack([random.normal(1, 2, (2, 40_000)), random.integers(2, size=40_000)])
    truth = Calibration(np.array([-0.4, 0.6, 0.2, 1.0])).chance(given)
    fitted = Calibration.fit(given, random.random(40_000) < truth, np.ones(40_000))
    assert np.abs(fitted.chance(given) - truth).mean() < 0.01


@pytest.mark.parametrize("classes", [2, 5])
def test_calibrated_scores_still_add_up_and_name_the_mapped_class(classes):
    random = np.random.default_rng(0)
    scores = random.dirichlet(np.full(classes, 0.3), 3000).T.astype(np.float32)
    scores[:, 0], scores[:, 1] = np.eye(classes)[1], 1 / classes
    numbers, confidence = scores.argmax(axis=0), random.uniform(0.05, 1, 3000).astype(np.float32)
    result = with_confidence(scores, numbers, confidence)
    np.testing.assert_allclose(result.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_array_equal(result.argmax(axis=0), numbers)
    np.testing.assert_array_equal(result.max(axis=0)[confidence > 0.52], confidence[confidence > 0.52])
    assert np.isfinite(clues(scores, numbers, None)).all()


@pytest.mark.parametrize(
    "options", [("--preset", "gamma-segments"), ("--preset", "gamma-window", "--looks", 40), ("--set", "trees=20")]
)
def test_confidence_is_the_chance_of_being_right_on_new_ground(cli, hard, tmp_path, options):
    figures = trained(cli, hard, tmp_path / "m", "--folds", 3, *options)["confidence"]
    outputs = "-o", tmp_path / "map.tif", "--scores", tmp_path / "s.tif", "--trust", tmp_path / "t.tif"
    said = cli("predict", tmp_path / "m", hard / "new.tif", *outputs)["trust"]
    mapped, scores = read_raster(tmp_path / "map.tif"), read_raster(tmp_path / "s.tif")
    right = (mapped == read_raster(hard / "new_labels.tif")).ravel()
    assert calibration_error(scores.max(axis=0).ravel(), right) < 0.05
    assert calibration_error(read_raster(tmp_path / "t.tif")[0].ravel() / 100, right) < 0.05
    np.testing.assert_array_equal(scores.argmax(axis=0) + 1, mapped)
    assert said["calibrated"]
    assert said["mean_confidence"] == pytest.approx(right.mean(), abs=0.05)
    assert figures["error"] < 0.06
    if "--preset" in options:
        assert figures["error_before"] > 2 * figures["error"]


def test_uncertain_ground_has_no_class_and_is_not_called_missing(cli, hard, tmp_path):
    trained(cli, hard, tmp_path / "m", "--preset", "gamma-window", "--folds", 3)
    power = read_raster(hard / "new.tif")
    power[:24] = np.nan
    scene = write_raster(tmp_path / "scene.tif", power)
    cli("predict", tmp_path / "m", scene, "-o", tmp_path / "all.tif")
    alone = cli("predict", tmp_path / "m", scene, "-o", tmp_path / "alone.tif", "--uncertain", 0.6)
    said = cli(
        "predict", tmp_path / "m", scene, "-o", tmp_path / "map.tif", "--uncertain", 0.6, "--trust", tmp_path / "t.tif"
    )
    every, kept, (confidence, doubts) = (read_raster(tmp_path / f"{name}.tif") for name in ("all", "map", "t"))
    np.testing.assert_array_equal(read_raster(tmp_path / "alone.tif"), kept)
    blank = (kept == 0) & (every > 0)
    assert (said["missing_pixels"], said["uncertain_pixels"]) == (24 * 240, blank.sum())
    assert alone["uncertain_pixels"] == blank.sum() > 10_000
    assert confidence[blank].max() <= 60 <= confidence[kept > 0].min()
    assert set(doubts[blank]) <= {1, 2}
    assert (doubts[:24] == 255).all()
    truth = read_raster(hard / "new_labels.tif")
    assert np.mean(kept[kept > 0] == truth[kept > 0]) > np.mean(every[blank] == truth[blank]) + 0.15


@pytest.mark.parametrize("value", [0, 1, 60])
def test_a_threshold_that_is_no_confidence_is_refused(cli, base_model, base_scene, tmp_path, value):
    message = cli.refuses("predict", base_model, base_scene, "-o", tmp_path / "map.tif", "--uncertain", value)
    assert "between 0 and 1, such as 0.6" in message


def test_a_model_without_folds_says_that_it_is_not_calibrated(cli, base_model, base_scene, tmp_path):
    said = cli("predict", base_model, base_scene, "-o", tmp_path / "map.tif", "--trust", tmp_path / "t.tif")
    assert not said["trust"]["calibrated"]
    assert any("not calibrated" in note for note in said["notes"])


def test_two_outputs_cannot_share_a_name(cli, base_model, base_scene, tmp_path):
    cli.refuses(
        "predict",
        base_model,
        base_scene,
        "-o",
        tmp_path / "map.tif",
        "--trust",
        tmp_path / "t.tif",
        "--scores",
        tmp_path / "t.tif",
    )
    assert not list(tmp_path.iterdir())


def test_labels_in_a_test_area_change_nothing_that_is_saved(cli, hard, tmp_path):
    geopandas.GeoDataFrame(geometry=[pixel_box(0, 180, 240, 240)], crs=CRS).to_file(area := tmp_path / "area.gpkg")
    truth = read_raster(hard / "train_labels.tif")
    for name in "ab":
        labels = write_raster(tmp_path / "labels.tif", truth)
        options = "--set", "trees=10", "--set", "samples=3000", "--test-area", area, "-o", tmp_path / name
        assert "confidence" in cli("train", "--scene", hard / "train.tif", "--labels", labels, *options)["model"]
        truth[:, 180:] = truth[:, 180:] % 3 + 1
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_python_calibrates_a_fitted_model_whatever_the_blocks(hard):
    examples = hard / "train.tif", hard / "train_labels.tif"
    plain = sc.Model.preset("gamma-window").fit(*examples)
    model, report = sc.calibrate(plain, *examples, folds=3)
    with sc.running(block_px=50, workers=1):
        again = sc.calibrate(plain, *examples, folds=3)[0].predict(examples[0]).confidence.to_numpy()
    np.testing.assert_array_equal(model.predict(examples[0]).confidence.to_numpy(), again)
    assert again.mean() == pytest.approx(report.overall_accuracy, abs=0.03)
    assert plain.fitted.calibration is None
    with pytest.raises(sc.LabelError, match="other classes"):
        sc.calibrate(plain, examples[0], read_raster(examples[1]) + 1)


@pytest.mark.parametrize("settings", [{"name": "gamma-window"}, {"trees": 5, "samples": 2000}])
def test_calibrating_changes_no_figure_of_the_folds(settings, monkeypatch):
    # Only some of the tiles are then scored for the confidence.
    monkeypatch.setattr("sarcover.assess.confidence.GROUND_PX", 1)
    power, truth = (own[:160] for own in patchwork(640, 20, CLOSE))
    model = sc.Model.preset(**settings).fit(power, truth)
    expected = sc.cross_validate(model, power, truth, folds=2).confusion
    np.testing.assert_array_equal(sc.calibrate(model, power, truth, folds=2)[1].confusion, expected)


def test_scores_that_are_pooled_over_zones_are_not_called_calibrated(cli, hard, tmp_path):
    trained(cli, hard, tmp_path / "m", "--preset", "gamma-window", "--folds", 2)
    zones = write_raster(tmp_path / "zones.tif", np.ones((240, 240), np.uint8))
    outputs = "-o", tmp_path / "map.tif", "--trust", tmp_path / "t.tif"
    assert not cli("predict", tmp_path / "m", hard / "new.tif", "--zones", zones, *outputs)["trust"]["calibrated"]


def test_a_pixel_that_several_folds_score_counts_once(notes):
    power, truth = patchwork(240, 12, CLOSE)
    for step, counted in (12, 400), (20, None):
        points = np.zeros_like(truth)
        points[::step, ::step] = truth[::step, ::step]
        model = sc.calibrate(sc.Model.preset("gamma-window").fit(power, points), power, points, gap_px=20)[0]
        assert model.describe().get("confidence", {}).get("pixels") == counted


def test_a_curve_that_fails_on_the_other_folds_is_dropped(notes):
    model, folds = sc.Model.preset("gamma-pixel").fit(*patchwork(64)), OutOfFold(None, None)
    folds.places, ones = set(range(2000)), np.ones(1000)
    folds.folds = [
        Scored(np.zeros((3, 1000)), np.arange(1000) < right, ones, np.zeros(1000, int), ones) for right in (300, 700)
    ]
    assert folds.calibrated(model).fitted.calibration is None
    assert "disagree" in notes[-1]


def test_labels_on_missing_ground_are_not_tested():
    power, truth = patchwork(160)
    power[40:80] = np.nan
    report = sc.cross_validate(sc.Model.preset("gamma-pixel"), power, truth, folds=2)
    assert (report.coverage, report.confusion.sum(), report.untested.sum()) == (1, 120 * 160, 0)
