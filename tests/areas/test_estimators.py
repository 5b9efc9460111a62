"""The figures: against two published examples, and against simulated truth."""

from dataclasses import replace

import numpy as np
import pytest
from affine import Affine
from scipy.stats import binomtest

import sarcover as sc
from sarcover.assess.areas.stratified import Stratified
from tests.areas.grounds import (
    COUNTS,
    PIXELS,
    THIRTY_M,
    answered,
    as_map,
    column,
    points_at,
    spoilt,
    truth_and_map,
    worked_example,
)
from tests.samples import write_raster

AREAS, MARGINS = [21_158, 11_686, 285_770, 581_386], [6_158, 3_756, 15_510, 16_282]


def test_the_worked_example_on_ten_million_utm_pixels(cli, tmp_path):
    ids, rows, cols, truth = worked_example()
    write_raster(tmp_path / "map.tif", ids, transform=THIRTY_M)
    points_at(rows, cols, THIRTY_M, reference=truth).to_file(tmp_path / "points.gpkg")
    found = cli("evaluate", tmp_path / "map.tif", "--sample", tmp_path / "points.gpkg")
    # Near its middle, a UTM zone's square metre is 0.08% more than one on the ground.
    assert column(found, "area_ha") == pytest.approx(np.multiply(AREAS, 1.0008), rel=2e-4)
    assert column(found, "area_ci95_ha") == pytest.approx(np.multiply(MARGINS, 1.0008), rel=3e-4)
    assert found["confusion"] == COUNTS.T.tolist()
    assert {"mean_iou", "mean_f1", "mean_recall", "kappa"} <= found.keys()
    assert found["coverage"] == 1
    assert any(note.startswith("For 1, 2, the usual margin is too narrow") for note in found["notes"])


def test_the_worked_example_to_the_hectare():
    ids, rows, cols, truth = worked_example(shrink=10)
    found = sc.estimate(ids, points_at(rows, cols, Affine.identity(), None, truth=truth), pixel_size_m=300)
    assert (np.round(column(found, "area_ha")) == AREAS).all()
    assert (np.round(column(found, "area_ci95_ha")) == MARGINS).all()
    assert np.round([found.overall_accuracy, found.overall_accuracy_ci95], 2).tolist() == [0.95, 0.02]
    assert np.round(column(found, "precision"), 2).tolist() == [0.88, 0.73, 0.93, 0.96]
    assert np.round(column(found, "precision_ci95"), 2).tolist() == [0.07, 0.10, 0.04, 0.02]
    assert np.round(column(found, "recall"), 2).tolist() == [0.75, 0.85, 0.93, 0.96]
    cells = COUNTS / COUNTS.sum(1, keepdims=True) * PIXELS[:, None]
    assert column(found, "iou") == pytest.approx(cells.diagonal() / (cells.sum(0) + cells.sum(1) - cells.diagonal()))
    # The paper's equation 7, for the first class.
    shares, sizes, recall = COUNTS[:, 0] / COUNTS.sum(1), COUNTS.sum(1), found.classes[0]["recall"]
    terms = PIXELS**2.0 * shares * (1 - shares) / (sizes - 1) * np.array([1 - recall, *[recall] * 3]) ** 2
    assert found.classes[0]["recall_ci95"] == pytest.approx(1.96 * np.sqrt(terms.sum()) / cells[:, 0].sum())


def test_stehmans_example_of_strata_that_are_not_the_classes():
    mapped, truth = "AAAAAAABBB ABBBBBBBBB BBCCCCCCBB DDDDDDDDDD", "AAAAACBABC ABBBBBAABB CCCCCDDBBA DDDDDDDCCB"
    mapped, truth = (np.array([ord(letter) - 64 for letter in text if letter != " "]) for text in (mapped, truth))
    strata = {"stratum": np.repeat([*"abcd"], 10), "stratum_ha": np.repeat([40_000, 30_000, 20_000, 10_000], 10)}
    points = points_at(np.zeros(40), np.arange(40), truth=truth, **strata)
    found = sc.estimate(as_map(mapped[None], names=dict(enumerate("ABCD", 1))), points)
    first, second, third, _ = found.classes
    assert found.estimator == "Stehman (2014)"
    assert [first["area_ha"], third["area_ha"], found.overall_accuracy] == pytest.approx([35_000, 20_000, 0.63])
    assert [second["precision"], second["recall"]] == pytest.approx([0.574, 0.794], abs=5e-4)
    margins = first["share_ci95"], third["share_ci95"], found.overall_accuracy_ci95, second["precision_ci95"]
    assert np.divide(margins, 1.96) == pytest.approx([0.082, 0.064, 0.085, 0.125], abs=5e-4)


def test_intervals_cover_the_truth_in_500_samples_also_for_a_retrained_map():
    truth, ids = truth_and_map()
    first, second = as_map(ids).cached(), as_map(retrained := spoilt(truth, 0.1, 9)).cached()
    true = np.bincount(truth.ravel())[1:] / truth.size * 144.115
    covered = []
    for seed in range(500):
        sample = sc.sample(first, points=300, seed=seed)
        answers = truth[sample.rows.astype(int), sample.cols.astype(int)].tolist()
        found = sc.estimate(second, replace(sample, answers=answers))
        low, high = np.transpose(column(found, "area_range_ha"))
        error = abs(found.overall_accuracy - np.mean(retrained == truth))
        by_margin = abs(column(found, "area_ha") - true) <= column(found, "area_ci95_ha")
        covered.append([*by_margin, *((low <= true) & (true <= high)), error <= found.overall_accuracy_ci95])
    assert found.estimator == "Stehman (2014)"
    assert all(0.92 <= share <= 0.98 for share in np.mean(covered, axis=0)), np.mean(covered, axis=0)


def test_the_range_holds_a_rare_class_that_hides_in_a_large_stratum():
    """In the worked example, a sixth of the second class rests on one point of 325."""
    random, sizes, shares = np.random.default_rng(0), COUNTS.sum(1), COUNTS[:, 1] / COUNTS.sum(1)
    counts, true = random.binomial(sizes[:, None], shares[:, None], (4, 2000)), PIXELS @ shares
    found = Stratified(PIXELS[:, None] * 1.0, sizes[:, None]).total(counts)
    assert np.mean(abs(found.value - true) <= found.margin) < 0.9
    assert 0.93 <= np.mean((found.low <= true) & (true <= found.high)) <= 0.98


@pytest.mark.parametrize("hits", [0, 1, 17, 40])
def test_with_one_stratum_the_range_is_wilsons(hits):
    design, counts = Stratified(np.array([[50.0]]), np.array([[40]])), np.array([[hits]])
    wilson = binomtest(hits, 40).proportion_ci(method="wilson")
    total, share = design.total(counts), design.ratio(counts, 40 - counts, counts >= 0, counts >= 0)
    assert [total.low[0] / 50, total.high[0] / 50] == pytest.approx(wilson, abs=1e-4)
    assert [share.low[0], share.high[0]] == pytest.approx(wilson, abs=3e-3)


def test_a_sample_that_meets_no_error_claims_no_certainty(ground):
    found = sc.estimate(ground.map, answered(ground.sample, ground.ids))
    assert column(found, "area_ha") == pytest.approx(column(found, "mapped_ha"))
    assert min(column(found, "area_ci95_ha")) > 2
    assert found.overall_accuracy == 1 > 0.98 > found.overall_accuracy_range[0]


@pytest.mark.parametrize(
    ("crs", "transform"),
    [("EPSG:4326", Affine(0.5, 0, 0, 0, -0.5, 75)), ("EPSG:3857", Affine(1e5, 0, 0, 0, -1e5, 12e6))],
)
def test_pixels_of_unequal_area(crs, transform):
    """The map misses a class that fills the northern half of its pixels, which is far less than half of its ground."""
    truth = np.repeat(np.uint8([1, 2]), 60 * 120).reshape(120, 120)
    mapped = as_map(np.full(truth.shape, 2, np.uint8), transform, crs)
    true = [own["area_ha"] for own in sc.summarize(as_map(truth, transform, crs)).zones[0]["classes"]]
    found = sc.estimate(mapped, answered(sc.sample(mapped, points=2000), truth))
    assert found.area_ha == pytest.approx(sum(true), rel=2e-3)
    assert found.classes[0]["area_ha"] == pytest.approx(true[0], abs=found.classes[0]["area_ci95_ha"])
    assert found.classes[0]["share_range"][1] < 0.4
