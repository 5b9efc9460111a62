"""The test of change: segments of the log ratio, each against what speckle could have made of its shape.

The logarithm of after over before is cut into cells, which merge into segments of even change. A segment's mean is
nearly normal, so twice its log-likelihood ratio against no change is chi-squared, with a degree for each band. But the
segment was chosen by the same data, so it is change only if its p-value is under `false_alarms` times exp(-c n), where
n is the sides of its outline. A c of 1 would pay for every outline that there is (Peierls's argument). The merging
tries few of them, and the rate holds in simulation with SIDE_COST.
"""

from typing import Any

import numpy as np
from scipy import ndimage
from scipy.special import chdtri, gammaln

from sarcover.assess.change.noise import DB, SIDES_PX, Noise, leading
from sarcover.assess.change.outlining import Segments, grown, outline
from sarcover.assess.change.ratio import Ratio
from sarcover.assess.change.texture import add_texture, scatter_of
from sarcover.kernels import regions

HALO_PX = 32
# What a side of a segment's outline costs in log-likelihood.
SIDE_COST = 0.8
# Cells merge while they lose less log-likelihood than this for each side that they share, with these sides added.
# Segments that changed merge with one another up to JOINING.
THRESHOLD, JOINING, OVERHEAD = 0.68, 4.0, 1.7
# Cells are the narrowest that span so many grains of speckle, and whose mean is good to so many dB.
CELLS_PX, LEAST_GRAINS, CELL_ERROR_DB = (4, 6, 8), 1.2, 1.5
# Windows of these sides mark where to look, each by chance this often.
WINDOWS_CELLS, SUSPECT_CHANCE = (1, 3, 7), 2e-4
# The noise is measured again over this many cells each way, and counts where it is over this factor above the scene's.
LOCAL_CELLS, LOCAL_SLACK = 9, 1.7
# New buildings look like such noise too, so it counts for no more than this, but beside ground that stayed dark.
# The limit rises with the grain, since a filter smooths some ground far more than other.
MOST_EXCESS = 2.5
# Where one date is less sharp, bright targets lift the logarithms round them, though no power is added. So the cells'
# total power must show at least this share of a segment's change.
POWER_SHARE = 0.65
# A filter can spread one bright pixel's speckle over its whole window, so a segment must be wider than that.
LEAST_WIDTH_GRAINS = 2.2
# The mean of the root of a standard normal's size.
_ROOT_MEAN = 0.8222
# Gamma speckle of many looks about a high level is normal noise, so the segmenter's merging serves.
_LEVEL = 1e4


class Detector:
    def __init__(self, noise: Noise, false_alarms: float, min_change_db: float) -> None:
        self.noise, self.false_alarms, self.min_change_db = noise, false_alarms, min_change_db
        self._colouring = np.linalg.inv(noise.whitening)
        sides, deviation_db = np.array(CELLS_PX), DB * np.sqrt(noise.covariance.diagonal().min())
        fits = (sides >= LEAST_GRAINS * self.noise.grain_px) & (
            deviation_db * self._spread(sides**2) <= CELL_ERROR_DB * sides
        )
        self.cell_px = int(sides[fits].min(initial=sides[-1]))

    def to_json(self) -> dict[str, Any]:
        return {
            "false_alarms": self.false_alarms,
            "min_change_db": self.min_change_db,
            "speckle_db": (DB * np.sqrt(self.noise.covariance.diagonal())).round(2).tolist(),
            "grain_px": round(self.noise.grain_px, 2),
        }

    def verdicts(self, ratio: Ratio) -> np.ndarray:
        """0 for unchanged, 1 for brighter and 2 for darker."""
        verdicts = self._of_level(ratio)
        add_texture(verdicts, ratio, self.noise.dark, self.min_change_db)
        return verdicts

    def _of_level(self, ratio: Ratio) -> np.ndarray:
        verdicts, graph = np.zeros(ratio.missing.shape, np.int8), self._cells(ratio)
        graph.merge(THRESHOLD)
        if not (changed := self._test(graph, ratio)).any():
            return verdicts
        # The parts of one patch are joined, so that they agree on its change and its sense.
        graph.edges = graph.edges[changed[graph.edges[:, :2]].all(axis=1)]
        changed = np.bincount(graph.merge(JOINING), changed) > 0
        segments, signs = graph.segments(ratio), np.sign(leading(graph.means @ self._colouring))
        for verdict, sign in (1, 1), (2, -1):
            if (chosen := changed & (signs == sign)).any():
                verdicts[outline(ratio, segments, np.where(chosen, graph.scores, 0))] = verdict
        return verdicts

    def _test(self, graph: "_Graph", ratio: Ratio) -> np.ndarray:
        """Which segments changed."""
        pixels = graph.segments(ratio).pixels
        scores = graph.scores / self._spread(pixels) ** 2
        sides = np.bincount(graph.edges[:, :2].ravel(), graph.edges[:, 2].repeat(2), len(scores))
        changes = graph.means @ self._colouring
        changed = log_tail(scores, len(self._colouring)) + SIDE_COST * sides < np.log(self.false_alarms)
        changed &= DB * np.abs(changes).max(axis=1) >= self.min_change_db
        changed &= pixels >= (LEAST_WIDTH_GRAINS * (self.noise.grain_px - 1)) ** 2
        if changed.any():
            before, after = ratio.powers(changed[graph.labels])
            sums = regions.totals(graph.labels, np.log(after / before), len(changed))
            changed &= (sums[:, 1:] * changes).sum(axis=1) >= POWER_SHARE * sums[:, 0] * np.square(changes).sum(axis=1)
        return changed

    def _cells(self, ratio: Ratio) -> "_Graph":
        """A region for each cell near a sign of change, and one for all the rest, which saves most of the merging."""
        counts, spread = ratio.cell_sums[0], float(self._spread(self.cell_px**2))
        means, known = ratio.cell_sums[1:-1] / np.maximum(counts, 1), counts > 0
        scatter = scatter_of(ratio.cell_sums)
        excess = np.maximum(
            _excess_between(means * (np.sqrt(counts) / spread), known), _excess_within(scatter, counts, spread)
        )
        most = MOST_EXCESS * max(self.noise.grain_px / 2, 1)
        if (noisy := excess > most).any():
            around = grown(noisy) & known
            dark = (ratio.powers(around).max(axis=0) < self.noise.dark[:, None, None]).any(axis=0) & around
            excess[noisy & ~grown(dark)] = most
        weighted = np.concatenate([counts[None], ratio.cell_sums[1:-1]]) / excess
        apart = known & self._suspects(weighted)
        numbers = np.cumsum(apart).reshape(apart.shape) - (apart == known).all()
        labels = np.where(known, numbers * apart, -1).astype(np.int32)
        return _Graph(labels, weighted, excess, self.noise.grain_px)

    def _suspects(self, weighted: np.ndarray) -> np.ndarray:
        """The cells in or beside a window whose mean is far from no change."""
        suspects, least = np.zeros(weighted.shape[1:], bool), chdtri(len(weighted) - 1, SUSPECT_CHANCE)
        for side in WINDOWS_CELLS:
            means = ndimage.uniform_filter(weighted, (1, side, side), mode="constant")
            limit = least * (self._spread((side * self.cell_px) ** 2) / side) ** 2
            suspects |= grown(np.square(means[1:]).sum(axis=0) > limit * means[0] + 1e-3, side // 2 + 1)
        return suspects

    def _spread(self, pixels: Any) -> Any:
        """Of a square, which is the shape whose mean varies most."""
        return np.interp(np.log(pixels), 2 * np.log(SIDES_PX), self.noise.spreads)


class _Graph:
    """Regions of cells. `weighted` has each cell's pixels and its total in each band, over its `excess` of noise."""

    def __init__(self, labels: np.ndarray, weighted: np.ndarray, excess: np.ndarray, grain_px: float) -> None:
        self.labels, self.excess = labels, excess
        self._looks = np.full(len(weighted) - 1, (_LEVEL / grain_px) ** 2)
        self._sums = regions.totals(labels, weighted, labels.max() + 1)[:, 1:].copy()
        self._sums[:, 1:] += _LEVEL * self._sums[:, :1]
        edges = np.empty((2 * labels.size + 1, 3), np.int32)
        self.edges = edges[: regions.find_edges(labels, edges)]

    @property
    def means(self) -> np.ndarray:
        return self._sums[:, 1:] / self._sums[:, :1] - _LEVEL

    @property
    def scores(self) -> np.ndarray:
        """Each region's chi-squared, if speckle were white."""
        return self._sums[:, 0] * np.square(self.means).sum(axis=1)

    def segments(self, ratio: Ratio) -> Segments:
        pixels = regions.totals(self.labels, ratio.cell_sums[:1], len(self._sums))[:, 1]
        return Segments(self.labels, self.means, pixels, self.excess)

    def merge(self, threshold: float) -> np.ndarray:
        """Returns each region's new number. What chance makes two differ by grows with the bands."""
        limit = threshold * np.sqrt(len(self._looks))
        numbers, count = regions.merge(self._sums, self.edges, self._looks, limit, OVERHEAD, np.inf)
        regions.renumber(self.labels, numbers)
        self._sums, self.edges = self._sums[: numbers.max() + 1], self.edges[:count]
        return numbers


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
