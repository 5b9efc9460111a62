"""The outline of segments that changed, to the pixel.

Near a segment's edge, each pixel gains its log-likelihood ratio between the segment's change and none, and the outline
pays for its length. The ratio cancels the ground, and so holds on any texture. On even ground, the sum of the two
dates' logarithms tells as much again of where the edge is, and a second pass adds that.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sarcover.assess.change.ratio import Ratio
from sarcover.kernels import outlines, regions

# What a pixel's length of outline costs in log-likelihood, in white speckle.
STIFFNESS = 1.8
# A small or faint segment could not pay that. It pays at most this many pixels' worth of its change for each pixel of
# its width, and never more than MOST_COST_PX. A strong one pays at least LEAST_COST_PX.
COST_PER_WIDTH, MOST_COST_PX, LEAST_COST_PX = 0.075, 4.0, 0.35
# A pixel is even between the two at this share of the change. It is under a half since outlines shrink.
EVEN_AT = 0.455
# No pixel counts for more than this many deviations beyond the change itself.
MOST_DEVIATIONS = 2.0
# Of the cut in each pass, which moves the outline by at most a cell.
ROUNDS = 30, 60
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
    own, known = ranks[segments.labels], segments.labels >= 0
    owners = grown(own)
    owners = np.where(owners > 0, owners, grown(owners)) - 1
    means, pixels = segments.means[order], segments.pixels[order]
    inside = (own > 0).astype(np.float32).repeat(ratio.cell_px, 0).repeat(ratio.cell_px, 1) * ratio.valid
    some, others = own > 0, known & (own == 0)
    for second, rounds in enumerate(ROUNDS):
        if second:
            taken = (inside > 0.5) * ratio.valid
            sums = ratio.sums(ratio.change, taken, owners >= 0)
            some, others = sums[0] > 0, ratio.sums(ratio.change[:0], ratio.valid - taken)[0] > 0
            # The first estimate counts as a few pixels, for a segment that has kept none.
            totals = regions.totals(owners, sums[:-1], len(order))
            means = (totals[:, 2:] + 4 * means) / (totals[:, 1:2] + 4)
        free = grown(some) & grown(others) & known & (owners >= 0)
        if not free.any():
            break
        change, excess = means[owners[free]], segments.excess[free]
        strength = np.square(change).sum(axis=1) + 1e-12
        most_px = np.clip(COST_PER_WIDTH * np.sqrt(pixels[owners[free]]), LEAST_COST_PX, MOST_COST_PX)
        cost_px = np.clip(STIFFNESS * ratio.grain_px * excess / strength, LEAST_COST_PX, most_px)
        weight = 1 / (strength * cost_px)
        limit = strength / 2 + MOST_DEVIATIONS * np.sqrt(strength * excess)
        evidence = [(ratio.change, np.column_stack([change, -EVEN_AT * strength, limit]))]
        if second:
            evidence.append((ratio.level, _level_terms(ratio, taken, free, excess, limit)))
        gains, runs = np.zeros_like(inside), outlines.runs_of(free)
        for planes, terms in evidence:
            outlines.add_gains(planes, (terms * weight[:, None]).astype(np.float32), ratio.cell_px, runs, gains)
        outlines.cut(gains, ratio.valid, inside, free, rounds)
    # A sliver under 3 pixels wide is what a fraction of a pixel's shift makes of any strong edge.
    return grown(~grown((inside <= 0.5) & (ratio.valid > 0)) & (inside > 0.5))[ratio.inner]


def _level_terms(
    ratio: Ratio, taken: np.ndarray, free: np.ndarray, excess: np.ndarray, limit: np.ndarray
) -> np.ndarray:
    """The log-likelihood ratio between the levels on the outline's two sides, near each free cell.

    It fades as the square of the variance about those levels, since texture misleads over several pixels at once.
    """
    around, bands = grown(free, len(_NEAR) // 2), len(ratio.level)
    both = np.array([ratio.sums(ratio.level, weights, around) for weights in (ratio.valid, taken)])
    for axis in 2, 3:
        both = ndimage.correlate1d(both, _NEAR, axis, mode="constant")
    whole, part = both[..., free].astype(float)
    sides = np.array([part, whole - part])
    # Each side starts from a few pixels at the common level.
    levels = (sides[:, 1:-1] + 3 * whole[1:-1] / whole[0]) / (sides[:, :1] + 3)
    explained = (np.square(sides[:, 1:-1]).sum(axis=1) / np.maximum(sides[:, 0], 0.5)).sum(axis=0)
    variance = (whole[-1] - explained) / (bands * whole[0] * excess)
    slopes = (levels[0] - levels[1]) / np.maximum(variance, 1) ** 2 * (sides[:, 0].min(axis=0) > 0.03 * whole[0])
    return np.column_stack([slopes.T, -(slopes * levels.mean(axis=0)).sum(axis=0), limit])


def grown(cells: np.ndarray, reach: int = 1) -> np.ndarray:
    """The greatest value within `reach` places each way."""
    for _ in range(2 * reach):
        wider = cells.copy(order="K")
        np.maximum(wider[1:], cells[:-1], out=wider[1:])
        np.maximum(wider[:-1], cells[1:], out=wider[:-1])
        cells = wider.T
    return cells
