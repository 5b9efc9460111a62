"""On simulated ground: how often the 95% intervals cover the truth, and how often equal runs are told apart.

    python benchmarks/intervals.py [TRIALS]

Each trial is new ground from one process. The truth is the figure over the ground of all the trials.
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import ndtri

import sarcover as sc
from sarcover.assess import bootstrap
from sarcover.assess.accuracy import Report, count_pairs
from sarcover.assess.ground_counts import Counter, count_places, frames_of
from sarcover.assess.intervals import Resampling, against_best
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.notes import without_notes
from sarcover.core.text import text_table

SIZE_PX, EQUAL_RUNS = 384, 6
# The blocks' rules were chosen on the ground of lower seeds.
FIRST_SEED = 10_000
MEASURES = "overall_accuracy", "mean_iou", "kappa"


class Ground(NamedTuple):
    """Square fields. A pixel errs by its field, by smooth patches `range_px` wide, and by itself, in these `shares`."""

    field_px: int
    shares: tuple[float, float, float]
    range_px: float = 6
    classes: tuple[float, ...] = (0.25, 0.25, 0.25, 0.25)
    labelled: float = 1


GROUNDS = {
    "Errors in patches": Ground(24, (0, 0.8, 0.2)),
    "Whole fields err": Ground(24, (0.8, 0, 0.2)),
    "Large fields err": Ground(48, (0.8, 0, 0.2)),
    "A class of 3%": Ground(24, (0.6, 0.2, 0.2), classes=(0.5, 0.3, 0.17, 0.03)),
    "About 40 labelled fields": Ground(24, (0.8, 0, 0.2), labelled=0.15),
    "About 12 labelled fields": Ground(48, (0.8, 0, 0.2), labelled=0.15),
    "Errors drift across the scene": Ground(24, (0.2, 0.6, 0.2), range_px=48),
}


def trial(ground: Ground, seed: int, runs: int = 1) -> list[Report]:
    """Runs of equal skill on one piece of ground, a fifth of which they get wrong."""
    random, count = np.random.default_rng(seed), SIZE_PX // ground.field_px + 1
    rows, cols = ((np.arange(SIZE_PX) + random.integers(ground.field_px)) // ground.field_px for _ in range(2))
    fields, classes = np.ix_(rows, cols), len(ground.classes)
    truth = random.choice(classes, (count, count), p=ground.classes)
    truth = np.where(random.random(truth.shape) < ground.labelled, truth, -1)[fields].astype(np.int16)
    grid, parts, counts = Grid(SIZE_PX, SIZE_PX), [], []
    for _ in range(runs):
        # It is made at a quarter of the resolution and twice the extent, so that it does not wrap round in the scene.
        smooth = gaussian_filter(random.normal(size=(SIZE_PX // 2,) * 2), ground.range_px / 4, mode="wrap")
        smooth = (smooth * np.sqrt(np.pi) * ground.range_px / 2).repeat(4, 0).repeat(4, 1)[:SIZE_PX, :SIZE_PX]
        causes = random.normal(size=(count, count))[fields], smooth, random.normal(size=truth.shape)
        wrong = sum(np.sqrt(share) * cause for share, cause in zip(ground.shares, causes, strict=True)) < ndtri(0.2)
        mapped = (truth + wrong * random.integers(1, classes, (count, count))[fields]) % classes
        counter = Counter(frames_of([grid]), classes)
        counter.add(0, *count_places(*grid.locate(grid.window, grid), truth, mapped, classes))
        parts.append(counter.result())
        counts.append(count_pairs(truth, mapped, classes))
    legend = Legend.of(dict.fromkeys(range(classes)))
    return [
        Report(legend, own, "", resampling=one) for own, one in zip(counts, Resampling.together(parts), strict=True)
    ]


def classified(seed: int) -> Report:
    """A whole cross-validation, on speckled fields whose brightness varies by 2 dB about their class's."""
    random = np.random.default_rng(seed)
    classes = random.integers(3, size=(16, 16))
    means = 10 ** ((4 * classes - 20 + random.normal(0, 2, classes.shape)) / 10)
    power, labels = (own.repeat(20, 0).repeat(20, 1) for own in (means, classes + 1))
    power = (power * random.gamma(4, 1 / 4, power.shape)).astype(np.float32)
    with without_notes():
        return sc.cross_validate(sc.Model.preset("gamma-window", samples=5000), power, labels)


def coverage(reports: list[Report]) -> list[str]:
    """Of the trials that give an interval. The last two are for the last class's IoU, and for a binomial of pixels."""
    truth = Report(reports[0].legend, np.sum([own.counts for own in reports], axis=0), "")
    cases = [(getattr(truth, name), [own.intervals[name] for own in reports]) for name in MEASURES]
    cases.append((truth.classes[-1]["iou"], [own.classes[-1]["intervals"]["iou"] for own in reports]))
    shares = np.array([own.overall_accuracy for own in reports])
    margins = 1.96 * np.sqrt(shares * (1 - shares) / [own.confusion.sum() for own in reports])
    cases.append((truth.overall_accuracy, list(zip(shares - margins, shares + margins, strict=True))))
    hits = ([ends[0] <= value <= ends[1] for ends in found if ends] for value, found in cases)
    return [f"{np.mean(own):.1%}" + f" of {len(own)}" * (len(own) < len(reports)) if own else "none" for own in hits]


def told_apart(ground: Ground, seed: int) -> bool:
    draws = [own.resampling.mean("iou", strict=True) for own in trial(ground, seed, EQUAL_RUNS)]
    return any(own["verdict"] == bootstrap.LOWER for own in against_best(draws, "mean_iou"))


def main(trials: int = 400) -> None:
    rows, seeds = [], range(FIRST_SEED, FIRST_SEED + trials)
    for name, ground in GROUNDS.items():
        false = np.mean([told_apart(ground, seed) for seed in seeds[::2]])
        rows.append([name, *coverage([trial(ground, seed)[0] for seed in seeds]), f"{false:.1%}"])
    rows.append(["Cross-validation of gamma-window", *coverage([classified(seed) for seed in seeds[::2]])])
    print(text_table(["Ground", *MEASURES, "Last class's IoU", "Binomial", "Equal runs told apart"], rows))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
