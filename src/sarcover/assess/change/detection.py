"""The test of change: segments of the log ratio, each against what speckle could have made of its shape.

The logarithm of after over before is cut into cells, which merge into segments of even change. A segment's mean is
nearly normal, so twice its log-likelihood ratio against no change is chi-squared, with a degree for each band. But the
segment was chosen by the same data. The outlines of n sides round a cell number under exp(n) / 16, all lengths taken
together (Peierls's argument), so a segment is change only if its p-value is under `false_alarms` times exp(-n). That
bounds the chance that any segment at all flags a given unchanged cell.
"""

from typing import Any

import numpy as np
from scipy import ndimage
from scipy.special import chdtri, gammaln

from sarcover.assess.change.noise import DB, SIDES_PX, Noise
from sarcover.assess.change.outlining import Segments, grown, outline
from sarcover.assess.change.ratio import Ratio
from sarcover.kernels import regions

HALO_PX = 32
# Cells merge while they lose less log-likelihood than this for each side that they share, with these sides added.
THRESHOLD, OVERHEAD = 0.75, 3.0
# Cells are the narrowest that span so many grains of speckle, and whose mean is good to so many dB.
CELLS_PX, LEAST_GRAINS, CELL_ERROR_DB = (4, 6, 8), 1.5, 1.0
# Windows of these sides mark where to look, each by chance this often.
WINDOWS_CELLS, SUSPECT_CHANCE = (1, 3, 7), 2e-4
# The noise is measured again over this many cells each way, and counts where it is over this factor above the scene's.
LOCAL_CELLS, LOCAL_SLACK = 9, 1.3
# Where one date is less sharp, bright targets lift the logarithms round them, though no power is added. So the cells'
# total power must show at least this share of a segment's change.
POWER_SHARE = 0.45
# The mean of the root of a standard normal's size.
_ROOT_MEAN = 0.8222
# Gamma speckle of many looks about a high level is normal noise, so the segmenter's merging serves.
_LEVEL = 1e4


def leading(changes: np.ndarray) -> np.ndarray:
    """Of (patch, band), the change in the first band that changed at least half as much as any."""
    sizes = np.abs(changes)
    first = (sizes >= sizes.max(axis=1, keepdims=True) / 2).argmax(axis=1)
    return changes[np.arange(len(changes)), first]


class Detector:
    def __init__(self, noise: Noise, false_alarms: float, min_change_db: float) -> None:
        self.noise, self.false_alarms, self.min_change_db = noise, false_alarms, min_change_db
        self.whitening, self.grain_px = noise.whitening, noise.grain_px
        sides, deviation_db = np.array(CELLS_PX), DB * np.sqrt(noise.covariance.diagonal().min())
        fits = (sides >= LEAST_GRAINS * self.grain_px) & (
            deviation_db * self._spread(sides**2) <= CELL_ERROR_DB * sides
        )
        self.cell_px = int(sides[fits].min(initial=sides[-1]))

    def to_json(self) -> dict[str, Any]:
        return {
            "false_alarms": self.false_alarms,
            "min_change_db": self.min_change_db,
            "speckle_db": (DB * np.sqrt(self.noise.covariance.diagonal())).round(2).tolist(),
            "grain_px": round(self.grain_px, 2),
        }

    def verdicts(self, ratio: Ratio) -> np.ndarray:
        """0 for unchanged, 1 for brighter and 2 for darker."""
        verdicts = np.zeros(ratio.missing.shape, np.int8)
        segments, scores, sides = self._segments(ratio)
        changes = segments.means @ np.linalg.inv(self.whitening)
        changed = log_tail(scores, len(self.whitening)) + sides < np.log(self.false_alarms)
        changed &= DB * np.abs(changes).max(axis=1) >= self.min_change_db
        if not changed.any():
            return verdicts
        sums = regions.totals(segments.labels, ratio.power_ratios(changed[segments.labels]), len(changed))
        changed &= (sums[:, 1:] * changes).sum(axis=1) >= POWER_SHARE * sums[:, 0] * np.square(changes).sum(axis=1)
        for verdict, sign in (1, 1), (2, -1):
            if (chosen := changed & (np.sign(leading(changes)) == sign)).any():
                verdicts[outline(ratio, segments, np.where(chosen, scores, 0))] = verdict
        return verdicts

    def _segments(self, ratio: Ratio) -> tuple[Segments, np.ndarray, np.ndarray]:
        """With each one's chi-squared, and the sides of cells on its outline."""
        found = ratio.sums(ratio.change, ratio.valid)
        counts, means = found[0], found[1:-1] / np.maximum(found[0], 1)
        spread = float(self._spread(self.cell_px**2))
        scatter = (found[-1] - counts * np.square(means).sum(axis=0)) / len(means)
        excess = np.maximum(
            _excess_between(means * (np.sqrt(counts) / spread), counts > 0), _excess_within(scatter, counts, spread)
        )
        known, weights = counts > 0, counts / excess
        # All the calm cells start as one region, which saves most of the merging.
        apart = known & self._suspects(means * weights, weights)
        labels = np.where(apart, np.cumsum(apart, dtype=np.int32).reshape(apart.shape), known - np.int32(1))
        first = int(not (known & ~apart).any())
        labels -= first * apart
        sums = regions.totals(labels, np.concatenate([weights[None], means * weights]), labels.max() + 1)[:, 1:].copy()
        sums[:, 1:] += _LEVEL * sums[:, :1]
        edges = np.empty((2 * labels.size + 1, 3), np.int32)
        edges = edges[: regions.find_edges(labels, edges)]
        looks = np.full(len(means), (_LEVEL / self.grain_px) ** 2)
        numbers, count = regions.merge(sums, edges, looks, THRESHOLD, OVERHEAD, np.inf)
        regions.renumber(labels, numbers)
        sums, edges = sums[: numbers.max(initial=-1) + 1], edges[:count]
        pixels = regions.totals(labels, counts[None], len(sums))[:, 1]
        segments = Segments(labels, sums[:, 1:] / sums[:, :1] - _LEVEL, pixels, excess)
        scores = sums[:, 0] * np.square(segments.means).sum(axis=1) / self._spread(pixels) ** 2
        return segments, scores, np.bincount(edges[:, :2].ravel(), edges[:, 2].repeat(2), len(sums))

    def _suspects(self, totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The cells in or beside a window whose mean is far from no change."""
        suspects, least = np.zeros(weights.shape, bool), chdtri(len(totals), SUSPECT_CHANCE)
        for side in WINDOWS_CELLS:
            means = ndimage.uniform_filter(np.concatenate([weights[None], totals]), (1, side, side), mode="constant")
            limit = least * (self._spread((side * self.cell_px) ** 2) / side) ** 2
            suspects |= grown(np.square(means[1:]).sum(axis=0) > limit * means[0] + 1e-3, side // 2 + 1)
        return suspects

    def _spread(self, pixels: Any) -> Any:
        """Of a square, which is the shape whose mean varies most."""
        return np.interp(np.log(pixels), 2 * np.log(SIDES_PX), self.noise.spreads)


def log_tail(scores: np.ndarray, degrees: int) -> np.ndarray:
    """An upper bound on the logarithm of chi-squared's p-value, which is close to it far out and never underflows."""
    half, shape = np.maximum(scores / 2, 1e-9), degrees / 2
    share = np.maximum(1 - max(shape - 1, 0) / half, 1e-300)
    return np.minimum((shape - 1) * np.log(half) - half - gammaln(shape) - np.log(share), 0)


def _excess_between(scores: np.ndarray, known: np.ndarray) -> np.ndarray:
    """How many times the scene's the noise's variance is round each cell, as on dark water. It is never under 1.

    `scores` are cells' means in standard errors. Roots of twisted contrasts are little moved by real edges.
    """

    def corners(values: np.ndarray) -> tuple[np.ndarray, ...]:
        return values[..., :-2, :-2], values[..., 2:, 2:], values[..., :-2, 2:], values[..., 2:, :-2]

    (a, b, c, d), whole = corners(scores), np.logical_and.reduce(corners(known))
    roots = np.sqrt(np.abs(a + b - c - d) / 2).mean(axis=0) * whole
    total, count = (
        ndimage.uniform_filter(np.pad(own, 1).astype(np.float32), LOCAL_CELLS, mode="constant")
        for own in (roots, whole)
    )
    return np.maximum(np.square(np.square(total / (count + 0.02) / _ROOT_MEAN)) / LOCAL_SLACK, 1)


def _excess_within(scatter: np.ndarray, counts: np.ndarray, spread: float) -> np.ndarray:
    """The same from the scatter of pixels about their cells' means, which follows a narrow patch of water too.

    What a speckle filter leaves unsmoothed has a grain of at most 2 pixels.
    """
    total, count = (ndimage.uniform_filter(own, 3, mode="constant") for own in (scatter, counts))
    return 1 + np.maximum(total / (count + 0.1) - LOCAL_SLACK, 0) * min(2 / spread, 1) ** 2
