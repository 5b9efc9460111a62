import geopandas
import numpy as np
import pytest
from sklearn import metrics

import sarcover as sc
from tests.samples import CRS, halves, pixel_box, write_raster


def test_figures_equal_scikit_learn(cli, tmp_path):
    random, ids = np.random.default_rng(0), np.array([0, 3, 10, 200], np.uint8)
    truth = random.choice(ids, (70, 90), p=[0.2, 0.5, 0.2, 0.1])
    mapped = np.where(random.random(truth.shape) < 0.6, truth, random.choice(ids, truth.shape))
    paths = [write_raster(tmp_path / name, array, nodata=0) for name, array in (("m.tif", mapped), ("l.tif", truth))]
    found = cli("evaluate", paths[0], "--labels", paths[1], "--block-size", 32)
    both = (truth > 0) & (mapped > 0)
    pair = truth[both], mapped[both]
    assert found["confusion"] == metrics.confusion_matrix(*pair).tolist()
    assert found["coverage"] == pytest.approx(both.sum() / (truth > 0).sum())
    assert found["overall_accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(*pair))
    assert [entry["id"] for entry in found["classes"]] == [3, 10, 200]
    scorers = metrics.jaccard_score, metrics.f1_score, metrics.recall_score, metrics.precision_score
    for name, scorer in zip(("iou", "f1", "recall", "precision"), scorers, strict=True):
        assert [entry[name] for entry in found["classes"]] == pytest.approx(scorer(*pair, average=None))
        if name != "precision":
            assert found[f"mean_{name}"] == pytest.approx(scorer(*pair, average="macro"))


def test_a_class_absent_from_the_reference_is_not_applicable():
    mapped = halves()
    mapped[:8, :8] = 3
    report = sc.evaluate(mapped, halves())
    assert report.classes[2] | {"status": "not applicable", "iou": None, "recall": None} == report.classes[2]
    assert report.mean_iou == pytest.approx((1 - 64 / 2048 + 1) / 2)
    assert "not applicable" in str(report)


def test_a_class_that_is_never_mapped_scores_zero_but_has_no_precision():
    truth = halves()
    truth[:8, :8] = 3
    entry = sc.evaluate(halves(), truth).classes[2]
    assert (entry["iou"], entry["f1"], entry["recall"], entry["precision"]) == (0, 0, 0, None)


def test_kappa_of_a_single_class_is_undefined():
    report = sc.evaluate(np.ones((4, 4), int), np.ones((4, 4), int))
    assert (report.overall_accuracy, report.kappa) == (1, None)


def test_a_test_area_limits_the_evaluation(cli, base_labels, tmp_path):
    mapped = halves().astype(np.uint8)
    mapped[32:] = 1
    geopandas.GeoSeries([pixel_box(24, 40, 40, 50)], crs=CRS).to_crs(4326).to_file(tmp_path / "area.geojson")
    path = write_raster(tmp_path / "m.tif", mapped)
    found = cli("evaluate", path, "--labels", base_labels, "--test-area", tmp_path / "area.geojson")
    assert found["confusion"] == [[0, 0], [80, 80]]


def test_scoring_on_the_training_labels_is_called_out(cli, base_model, base_scene, base_labels, tmp_path):
    cli("predict", base_model, base_scene, "-o", tmp_path / "m.tif")
    assert "flatter" in cli("evaluate", tmp_path / "m.tif", "--labels", base_labels)["split"]
    other = write_raster(tmp_path / "l.tif", halves()[:40].astype(np.uint8))
    assert "flatter" not in cli("evaluate", tmp_path / "m.tif", "--labels", other)["split"]
