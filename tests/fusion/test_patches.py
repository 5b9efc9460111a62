"""Patches, their labels and their figures, with no network."""

from dataclasses import replace

import numpy as np
import pytest
from affine import Affine
from sklearn import metrics

import sarcover as sc
from sarcover.assess import bootstrap
from sarcover.assess.detection import Detection, against_best
from sarcover.assess.patches import PatchRule, PatchTable, judge
from sarcover.core.window import Window
from sarcover.models.patch_lessons import Patches, best_cut
from sarcover.units.patches import Reflected, mirror_gaps
from tests.samples import CRS, NORTH, WEST


def presence(mask):
    return sc.read_labels(mask.astype(np.uint8), sc.Grid(*mask.shape), presence=True)


def test_a_patch_is_positive_from_a_tenth_negative_at_none_and_left_out_between():
    mask = np.zeros((20, 100), bool)
    for number, pixels in enumerate([0, 1, 39, 40, 400]):
        mask[:, 20 * number : 20 * number + 20] = (np.arange(400) < pixels).reshape(20, 20)
    labels = presence(mask)
    assert judge(labels, labels, PatchRule(20, 0.1)).reference.tolist() == [0, -1, -1, 1, 1]


def test_without_presence_a_patch_takes_its_commonest_class_and_sparse_labels_count():
    classes = np.zeros((8, 24), np.uint8)
    classes[0, :3], classes[1, :2], classes[4, 10:14] = 7, 3, 3
    labels = sc.read_labels(classes, sc.Grid(8, 24))
    assert judge(labels, labels, PatchRule(8, None)).reference.tolist() == [1, 0, -1]


def test_shifted_patches_have_the_labels_of_their_own_ground():
    mask = np.random.default_rng(0).random((12, 70)).repeat(9, 0).repeat(9, 1) < 0.1
    patches = Patches.of([presence(mask)], 16, 0.1, 3000, 0)
    assert len(np.unique(patches.corners[~(patches.corners[:, 1:] % 16).any(axis=1)], axis=0)) == np.sum(
        ~(patches.corners[:, 1:] % 16).any(axis=1)
    )
    assert (patches.corners[:, 1:] % 16).any(axis=1).mean() > 0.8
    for (_, top, left), label in zip(patches.corners.tolist(), patches.classes, strict=True):
        cover = mask[max(top, 0) : top + 16, max(left, 0) : left + 16].mean()
        assert cover >= 0.1 if label else cover == 0


def test_rare_positives_are_drawn_often_and_held_out_cells_touch_no_training_patch():
    mask = np.random.default_rng(1).random((40, 40)).repeat(8, 0).repeat(8, 1) < 0.02
    every = Patches.of([presence(mask)], 8, 0.1, 20_000, 0)
    assert every.amounts[1] / every.amounts.sum() < 0.06
    assert 0.28 < every.chances()[every.classes == 1].sum() < 0.36
    training, held = every.divided(0.15, 8, 0)
    assert (held.amounts / every.amounts > 0.05).all()
    seen = np.zeros((340, 340), bool)
    for _, top, left in training.corners + 8:
        seen[top : top + 8, left : left + 8] = True
    assert not any(seen[top : top + 8, left : left + 8].any() for _, top, left in held.corners + 8)


def test_the_threshold_lies_in_the_gap_and_follows_the_share_of_positives():
    odds, positive = np.r_[np.linspace(-9, -3, 50), np.linspace(7, 9, 5)], np.arange(55) >= 50
    assert 0 < best_cut(odds, positive, np.ones(55)) < 4
    odds, positive = np.random.default_rng(0).normal([[-1], [1]], 1, (2, 2000)).ravel(), np.arange(4000) >= 2000
    rare, common = (best_cut(odds, positive, np.where(positive, weight, 1)) for weight in (0.04, 1))
    assert common < 0 < 0.7 < rare


def test_gaps_and_edges_are_filled_with_mirror_images():
    patch = np.tile(np.arange(8.0), (1, 8, 1))[..., None]
    patch[0, :, 5:] = np.nan
    mirror_gaps(patch, np.isnan(patch[..., 0]))
    assert patch[0, 3, :, 0].tolist() == [0, 1, 2, 3, 4, 4, 3, 2]
    power = np.arange(1, 16, dtype=np.float32).reshape(3, 5)
    padded = Reflected(sc.read_scene(power, units="power").raster).read_padded(Window(0, 0, 8, 8))[0]
    assert np.array_equal(padded, np.pad(power, ((0, 5), (0, 3)), "symmetric"))


def table(seed, skill=2.0, side=40, clump=2):
    """Positives and errors both come in clumps of `clump` patches a side."""
    ground, own = np.random.default_rng(seed // 10), np.random.default_rng(seed)
    positive = (ground.random((side // clump,) * 2) < 0.04).repeat(clump, 0).repeat(clump, 1).ravel()
    noise = own.normal(size=(side // clump,) * 2).repeat(clump, 0).repeat(clump, 1).ravel()
    scores = (skill * positive + noise).round(1)
    places = np.column_stack(
        [np.zeros(side**2, int), 32 * np.indices((side, side)).reshape(2, -1).T, np.full(side**2, 32)]
    )
    grid = sc.Grid(32 * side, 32 * side, Affine(3, 0, WEST, 0, -3, NORTH), CRS)
    classes = (own.astype(np.int16) for own in (places[:, 2] >= 16 * side, positive, scores > 1.8))
    return Detection(PatchTable(places, *classes, scores, np.full(side**2, 0.9216)), ["west", "east"], [grid])


def test_the_figures_are_scikit_learns():
    found = table(3)
    own = found.table
    assert found.figures == pytest.approx(
        {
            "precision": metrics.precision_score(own.reference, own.mapped),
            "recall": metrics.recall_score(own.reference, own.mapped),
            "f1": metrics.f1_score(own.reference, own.mapped),
            "accuracy": metrics.accuracy_score(own.reference, own.mapped),
            "auroc": metrics.roc_auc_score(own.reference, own.scores),
            "average_precision": metrics.average_precision_score(own.reference, own.scores),
        }
    )
    assert [(row["fold"], row["patches"]) for row in found.folds] == [("west", 800), ("east", 800)]
    assert sum(row["positives"] for row in found.folds) == found.positives == own.reference.sum()
    assert found.flagged == pytest.approx(own.mapped.sum() * 0.9216)


def test_intervals_cover_the_truth_although_neighbours_err_together(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 300)
    truth = table(0, side=400).figures["f1"]
    ends = [table(10 * seed).intervals["f1"] for seed in range(1, 101)]
    assert 0.86 <= np.mean([low <= truth <= high for low, high in ends]) < 1


def test_runs_of_equal_skill_are_within_noise_and_a_blind_one_is_not(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 300)
    trials = [against_best([table(10 * seed + run) for run in range(10)]) for seed in range(20)]
    assert sum(any(own["verdict"] == "clearly lower" for own in verdicts) for verdicts in trials) <= 3
    best, blind = against_best([table(11, skill=5), table(12, skill=0)])
    assert (best["verdict"], blind["verdict"]) == ("best", "clearly lower")


def test_a_second_date_of_the_same_ground_narrows_no_interval():
    once = table(3)
    again = replace(once.table, places=once.table.places + np.array([1, 0, 0, 0]))
    twice = Detection(PatchTable.joined([once.table, again]), once.fold_names, [*once.grids] * 2)
    assert twice.intervals["f1"] == pytest.approx(once.intervals["f1"], abs=0.03)


def test_only_like_runs_are_set_against_each_other():
    found = table(3)
    finer = replace(found, table=replace(found.table, places=found.table.places // [1, 1, 1, 2]))
    blank = replace(found, table=found.table[found.table.reference == 0])
    verdicts = [own["verdict"] for own in against_best([blank, found, finer, table(3)])]
    assert verdicts == ["not testable", "best", "no other like it", "within noise"]


def test_positives_in_a_few_places_give_no_interval():
    found = table(3)
    few = Detection(found.table[(found.table.reference == 0) | (found.table.places[:, 1] < 128)], ["all"], found.grids)
    assert 0 < few.positives < 20
    assert few.intervals["f1"] is None
