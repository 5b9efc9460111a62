"""The block bootstrap of accuracy, on simulated ground."""

import numpy as np
import pytest
from affine import Affine

import sarcover as sc
from sarcover.assess import bootstrap, ground_counts
from sarcover.assess.accuracy import Report, count_pairs
from sarcover.assess.ground_counts import Counter, count_places, frames_of
from sarcover.assess.intervals import Resampling, against_best
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from tests.samples import CRS, TRANSFORM, patchwork, write_raster

LEGEND = Legend.of(dict.fromkeys([1, 2, 3]))


def fields(seed, wrong=0.2, side=14, field_px=12):
    """The truth, which is of `seed`, and a map in which whole fields are wrong."""
    truth = np.random.default_rng(seed // 10).integers(3, size=(side, side))
    random = np.random.default_rng([seed, 1])
    mapped = (truth + (random.random(truth.shape) < wrong) * random.integers(1, 3, truth.shape)) % 3
    return [own.repeat(field_px, 0).repeat(field_px, 1) for own in (truth, mapped)]


def counted(pairs, grids=None, block_px=512, frames=None):
    grids = grids or [Grid(*truth.shape) for truth, _ in pairs]
    counter = Counter(frames or frames_of(grids), 3)
    for scene, ((truth, mapped), grid) in enumerate(zip(pairs, grids, strict=True)):
        for window in grid.window.tiles(block_px):
            places = grid.locate(window, counter.frames[scene].reference)
            counter.add(scene, *count_places(*places, truth[window.slices], mapped[window.slices], 3))
    return counter.result()


def report(*pairs, **options):
    counts = sum(count_pairs(*pair, 3) for pair in pairs)
    return Report(LEGEND, counts, "", resampling=Resampling.together([counted(pairs, **options)])[0])


def verdicts(*pairs):
    draws = [own.mean("iou", strict=True) for own in Resampling.together([counted([pair]) for pair in pairs])]
    return [own["verdict"] for own in against_best(draws, "mean_iou")]


def test_intervals_cover_the_truth_although_whole_fields_err(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 400)
    found = [report(fields(10 * seed)).intervals for seed in range(150)]
    for name, truth in ("overall_accuracy", 0.8), ("mean_iou", 0.8 / 1.2), ("kappa", 0.7):
        assert 0.9 <= np.mean([own[name][0] <= truth <= own[name][1] for own in found]) <= 0.99


def test_a_resample_is_the_figures_of_the_blocks_that_it_draws():
    truth, mapped = fields(0)
    mapped[:30] = -1
    own = report((truth, mapped)).resampling
    counts = np.zeros((3, 4))
    weights = bootstrap.resampled(own.blocks.total)[7]
    rows, cols = np.indices(truth.shape) // own.blocks.side_px
    np.add.at(counts, (truth, mapped + 1), weights[rows * (cols.max() + 1) + cols])
    plain = Report(LEGEND, counts.astype(int), "")
    assert [own.mean(name).values[7] for name in ("iou", "f1", "recall")] == pytest.approx(
        [plain.mean_iou, plain.mean_f1, plain.mean_recall]
    )
    assert [figures["precision"].values[7] for _, figures in own.of_classes()] == pytest.approx(
        [entry["precision"] for entry in plain.classes]
    )


def test_equal_runs_are_within_noise_and_a_small_paired_loss_is_seen(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 400)
    trials = [verdicts(*(fields(10 * seed + run) for run in range(5))) for seed in range(60)]
    assert sum("clearly lower" in own for own in trials) <= 7
    truth, mapped = fields(0)
    worse = np.where(np.random.default_rng(0).random(truth.shape) < 0.02, (truth + 1) % 3, mapped)
    assert report((truth, mapped)).intervals["mean_iou"][0] < report((truth, worse)).mean_iou
    assert verdicts((truth, worse), (truth, mapped)) == ["clearly lower", "best"]


def test_leaving_hard_ground_blank_wins_no_ranking():
    truth, mapped = fields(0)
    shy = np.where((mapped == truth) & (np.arange(len(truth)) % 2 == 0), mapped, -1)
    assert report((truth, shy)).mean_iou == 1
    assert verdicts((truth, shy), (truth, mapped)) == ["clearly lower", "best"]


def test_a_finer_grid_or_a_second_date_of_the_same_ground_narrows_no_interval():
    pair = fields(0)
    fine = [own.repeat(2, 0).repeat(2, 1) for own in pair]
    grids = [Grid(*fine[0].shape, TRANSFORM @ Affine.scale(0.5), CRS), Grid(*pair[0].shape, TRANSFORM, CRS)]
    alone, both = report(pair, grids=grids[1:]), report(fine, pair, grids=grids)
    assert both.intervals["mean_iou"] == pytest.approx(alone.intervals["mean_iou"])
    frames = frames_of(grids)
    runs = Resampling.together(
        [counted([own], [grids[at]], frames=[frames[at]]) for at, own in enumerate((fine, pair))]
    )
    assert runs[0].mean("iou").values == pytest.approx(runs[1].mean("iou").values)


def test_separate_labelled_areas_are_not_cut_into_more_evidence():
    truth, mapped = fields(0, wrong=0.4, side=6, field_px=64)
    apart = np.arange(len(truth)) // 64 % 2 == 0
    found = report((np.where(apart & apart[:, None], truth, -1), mapped))
    assert found.to_json()["bootstrap"]["blocks"] == 9
    assert "kept whole" in str(found)


def test_a_class_in_one_place_has_no_interval():
    truth, mapped = (own % 2 for own in fields(0))
    truth[:12, :12] = mapped[:6, :12] = 2
    common, _, rare = report((truth, mapped)).classes
    assert rare["iou"] == 0.5
    assert rare["intervals"]["iou"] is None
    assert common["intervals"]["iou"][0] < common["iou"] < common["intervals"]["iou"][1]


def test_counts_stay_few_on_large_ground_whatever_the_order(monkeypatch):
    monkeypatch.setattr(ground_counts, "MOST_TILES", 100)
    pair = fields(0, side=40)
    whole, pieces = counted([pair]), counted([pair], block_px=37)
    assert whole.tile_px == 64
    assert whole.counts.sum() == 480**2
    assert np.array_equal(whole.entries, pieces.entries)
    assert np.array_equal(whole.counts, pieces.counts)


def test_train_gives_intervals_that_no_block_size_changes(cli, tmp_path):
    power, classes = patchwork(200, means=(0.01, 0.02, 0.05))
    paths = "--scene", write_raster(tmp_path / "s.tif", power), "--labels", write_raster(tmp_path / "l.tif", classes)
    found = cli("train", *paths, "--preset", "gamma-window", "--block-size", 64, "-o", tmp_path / "m")
    report = sc.cross_validate(sc.Model.preset("gamma-window"), paths[1], paths[3])
    low, high = found["intervals"]["overall_accuracy"]
    assert low < found["overall_accuracy"] < high
    assert (low, high) == report.intervals["overall_accuracy"]
    assert f"({low:.3f} to {high:.3f})" in str(report)
    assert found["bootstrap"]["block_m"] == pytest.approx(10 * found["bootstrap"]["block_px"], rel=0.01)
