"""The outline of segments that changed, to the pixel.

Near a segment's edge, each pixel gains its log-likelihood ratio between the segment's change and none, and the outline
pays for its length. The ratio cancels the ground, and so holds on any texture. On even ground, the sum of the two
dates' logarithms tells as much again of where the edge is, and the last pass adds that.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from sarcover.assess.change.ratio import Ratio
from sarcover.kernels import outlines, regions

# What a pixel's length of outline costs in log-likelihood, in white speckle.
STIFFNESS = 1.8
# A small or faint segment could not pay that. It pays at most this many pixels' worth of its change for each pixel of
# its width, and never more than MOST_COST_PX. A strong one pays at least LEAST_COST_PX.
COST_PER_WIDTH, MOST_COST_PX, LEAST_COST_PX = 0.15, 4.0, 0.35
# An outline shrinks by about its cost over its width, so a pixel gains from that much under half of the change.
LENIENCE = 0.95
# No pixel counts for more than this many deviations beyond the change itself.
MOST_DEVIATIONS = 2.2
# An outline stays this near its segment, and is cut in three passes of so many rounds.
REACH_CELLS, ROUNDS = 5, (30, 25, 60)
# The outline of whole cells is only a start, so their gains count this many times.
CELL_WEIGHT = 3.5
_NEAR = np.array([0.5, 1, 1, 1, 0.5], np.float32)


class Segments(NamedTuple):
    """`labels` and `excess`, the noise's variance over the scene's, are for cells. `means` are (segment, band)."""

    labels: np.ndarray
    means: np.ndarray
    pixels: np.ndarray
    excess: np.ndarray


def outline(ratio: Ratio, segments: Segments, scores: np.ndarray) -> np.ndarray:
    """The pixels of the segments that have a score. Near several, the one with the highest says what change to seek."""
    order = np.argsort(scores, kind="stable")[np.count_nonzero(scores == 0) :]
    ranks = np.zeros(len(scores) + 1, np.int32)
    ranks[order] = np.arange(1, len(order) + 1)
    own, known, side = ranks[segments.labels], segments.labels >= 0, ratio.cell_px
    owners = grown(own)
    for _ in range(REACH_CELLS - 1):
        owners = np.where(owners > 0, owners, grown(owners))
    owners -= 1
    near, means, pixels = known & (owners >= 0), segments.means[order], segments.pixels[order]

    def prices(free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _prices(means[owners[free]], pixels[owners[free]], segments.excess[free], ratio.grain_px)

    # Whole cells first, which takes in the parts of a patch that were too small to pass the test alone.
    cells, free = (own > 0).astype(np.float32), near & (own == 0) & grown(own > 0, REACH_CELLS - 1)
    counts = ratio.cell_sums[0]
    gains = _gains(ratio.cell_sums[1:-1] / np.maximum(counts, 1), *prices(free), 1, free) * (
        CELL_WEIGHT * counts / side
    )
    outlines.cut(gains, known.astype(np.float32), cells, free, ROUNDS[0])

    some = cells > 0.5
    inside = some.astype(np.float32).repeat(side, 0).repeat(side, 1) * ratio.valid
    free = near & grown(some) & grown(known & ~some)
    outlines.cut(_gains(ratio.change, *prices(free), side, free), ratio.valid, inside, free, ROUNDS[1])

    taken = (inside > 0.5) * ratio.valid
    sums = ratio.sums(ratio.change, taken, free | some)
    # The first estimate counts as a few pixels, for a segment that has kept none.
    totals = regions.totals(owners, sums[:-1], len(order))
    means = (totals[:, 2:] + 4 * means) / (totals[:, 1:2] + 4)
    free = near & grown(sums[0] > 0) & grown(sums[0] < counts)
    terms, weights = prices(free)
    gains = _gains(ratio.change, terms, weights, side, free)
    level = _level_terms(ratio, taken, free, segments.excess[free], terms[:, -1])
    outlines.cut(_gains(ratio.level, level, weights, side, free, gains), ratio.valid, inside, free, ROUNDS[2])
    # A sliver under 3 pixels wide is what a fraction of a pixel's shift makes of any strong edge.
    found = inside > 0.5
    return grown(found & ~grown(~found & (ratio.valid > 0)))[ratio.inner]


def _prices(
    change: np.ndarray, pixels: np.ndarray, excess: np.ndarray, grain_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each cell: the terms of a pixel's log-likelihood ratio, and what that is worth in length of outline."""
    strength = np.square(change).sum(axis=1) + 1e-12
    most_px = np.clip(COST_PER_WIDTH * np.sqrt(pixels), LEAST_COST_PX, MOST_COST_PX)
    cost_px = np.clip(STIFFNESS * grain_px * excess / strength, LEAST_COST_PX, most_px)
    limit = strength / 2 + MOST_DEVIATIONS * np.sqrt(strength * excess)
    even = 0.5 - LENIENCE * np.minimum(cost_px / np.sqrt(pixels), COST_PER_WIDTH)
    return np.column_stack([change, -even * strength, limit]), 1 / (strength * cost_px)


def _gains(
    planes: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    side: int,
    free: np.ndarray,
    to: np.ndarray | None = None,
) -> np.ndarray:
    gains = np.zeros(planes.shape[1:], np.float32) if to is None else to
    outlines.add_gains(planes, (terms * weights[:, None]).astype(np.float32), side, outlines.runs_of(free), gains)
    return gains


def _level_terms(
    ratio: Ratio, taken: np.ndarray, free: np.ndarray, excess: np.ndarray, limit: np.ndarray
) -> np.ndarray:
    """The log-likelihood ratio between the levels on the outline's two sides, near each free cell.

    It fades as the square of the variance about those levels, since texture misleads over several pixels at once.
    """
    around, bands = grown(free, len(_NEAR) // 2), len(ratio.level)
    both = np.array([ratio.sums(ratio.level, weights, around) for weights in (ratio.valid, taken)])
    whole, part = _summed_round(both, free).astype(float)
    sides = np.array([part, whole - part])
    # Each side starts from a few pixels at the common level.
    levels = (sides[:, 1:-1] + 3 * whole[1:-1] / whole[0]) / (sides[:, :1] + 3)
    explained = (np.square(sides[:, 1:-1]).sum(axis=1) / np.maximum(sides[:, 0], 0.5)).sum(axis=0)
    # The bands share their texture, so all that each has over speckle is added up.
    variance = (whole[-1] - explained) / (whole[0] * excess) - (bands - 1)
    slopes = (levels[0] - levels[1]) / np.maximum(variance, 1) ** 2 * (sides[:, 0].min(axis=0) > 0.03 * whole[0])
    return np.column_stack([slopes.T, -(slopes * levels.mean(axis=0)).sum(axis=0), limit])


def _summed_round(planes: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The planes' totals near each chosen cell, weighted by _NEAR each way."""
    reach, (rows, cols) = len(_NEAR) // 2, np.divmod(np.flatnonzero(cells), cells.shape[1])
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(reach, reach)] * 2)
    down = reduce(np.add, (weight * padded[..., step : step + len(cells), :] for step, weight in enumerate(_NEAR)))
    return down[..., rows[:, None], cols[:, None] + np.arange(len(_NEAR))] @ _NEAR


def grown(cells: np.ndarray, reach: int = 1) -> np.ndarray:
    """The greatest value within `reach` places each way."""
    for _ in range(2 * reach):
        wider = cells.copy(order="K")
        np.maximum(wider[1:], cells[:-1], out=wider[1:])
        np.maximum(wider[:-1], cells[1:], out=wider[:-1])
        cells = wider.T
    return cells
