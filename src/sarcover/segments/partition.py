"""Segmenting one array of power, by merging regions and annealing their boundaries in turn.

Most of the work is done on means of 2 x 2 pixels, where a sweep costs a quarter and moves a boundary twice as far.
The schedule was fitted by a search on simulated fields and thin lines, for accuracy against time.
"""

from typing import NamedTuple

import numpy as np

from sarcover.kernels import regions
from sarcover.kernels.anneal import RIM_PX, Annealing, anneal
from sarcover.kernels.blocks import block_means

CYCLES = 10
# These move from their first value to their second over the cycles. Lengths are in whole pixels. A threshold is the
# log-likelihood that a merge may lose for each pixel of boundary, and `overhead` is added to every boundary.
SCHEDULE = {
    "threshold": (0.045, 0.17),
    "overhead": (2.3, 7.8),
    "sweeps": (14, 38),
    "stiffness": (1.0, 1.05),
    "relief": (0.55, 0.62),
    "temperature": (1.25, 0.72),
}
VOTING_SHARE = 0.45
POLISH_THRESHOLD, POLISH = 0.09, Annealing(sweeps=14, stiffness=4.0, relief=0.55, temperature=0.36, voting=9)
# Levels of segments, each of which merges the one before.
THRESHOLDS, OVERHEAD_PX = (0.15, 0.5, 1.5, 4.0), 12.0


class Evidence(NamedTuple):
    """How much a pixel tells: its looks in each band, over `grain_px`, the side of a cell of correlated speckle.

    Measuring boundaries in grains is what makes one schedule fit white, oversampled and filtered speckle.
    """

    looks: np.ndarray
    grain_px: float = 1.0

    @property
    def level(self) -> int:
        """The level at which segments have stopped following the speckle.

        What chance alone makes two regions differ by grows with the number of bands, and with the grain.
        """
        wanted = THRESHOLDS[0] * len(self.looks) * self.grain_px
        return int(np.abs(np.log(np.array(THRESHOLDS[:-1]) / wanted)).argmin())


def partition(
    power: np.ndarray, evidence: Evidence, largest_px: float = np.inf, variant: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Connected segments from 0, with -1 where any band is missing, and each one's number at every level.

    Each `variant` starts from other cells with other draws, and so errs in other places.
    """
    looks, grain_px = evidence
    shift = variant % 2, variant // 2 % 2
    halved = _halve(power, shift)
    rows, cols = np.ogrid[: halved.shape[1], : halved.shape[2]]
    offset = variant // 4 % 2
    rough = _Regions(halved, 4 * looks, (rows + offset) // 2 * halved.shape[2] + (cols + offset) // 2, largest_px / 4)
    for cycle in range(CYCLES):
        now = {name: first * (last / first) ** (cycle / (CYCLES - 1)) for name, (first, last) in SCHEDULE.items()}
        rough.merge(2 * now["threshold"], now["overhead"] * grain_px / 2)
        sweeps = round(now["sweeps"])
        step = Annealing(sweeps, 2 * now["stiffness"], now["relief"], now["temperature"], int(VOTING_SHARE * sweeps))
        rough.anneal(step, 100 * variant + cycle)
    start = rough.labels.repeat(2, 0).repeat(2, 1)[shift[0] :, shift[1] :][: power.shape[1], : power.shape[2]]
    fine = _Regions(power, looks, start, largest_px)
    fine.merge(POLISH_THRESHOLD, OVERHEAD_PX * grain_px)
    fine.anneal(POLISH, 100 * variant + CYCLES)
    fine.merge(THRESHOLDS[0], OVERHEAD_PX * grain_px)
    levels = [np.arange(len(fine.sums), dtype=np.int32)]
    for threshold in THRESHOLDS[1:]:
        levels.append(fine.merge_graph(threshold, OVERHEAD_PX * grain_px)[levels[-1]])
    return np.ascontiguousarray(fine.labels), np.array(levels)


class _Regions:
    """Labels and their graph, with the rim that annealing needs."""

    def __init__(self, power: np.ndarray, looks: np.ndarray, labels: np.ndarray, largest: float) -> None:
        self.looks, self.largest = looks, float(largest)
        self._power = np.pad(power, ((0, 0), (RIM_PX, RIM_PX), (RIM_PX, RIM_PX)))
        self._labels = np.full(self._power.shape[1:], -1, np.int32)
        np.copyto(self.labels, labels, where=~np.isnan(power).any(axis=0))
        self._parents = np.empty(self._labels.size, np.int32)
        self._sides = np.empty((2 * self._labels.size + 1, 3), np.int32)

    @property
    def labels(self) -> np.ndarray:
        return self._labels[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]

    def merge(self, threshold: float, overhead: float) -> None:
        """Number the connected pieces afresh, since annealing cuts some regions in two, and merge them."""
        self.sums = regions.totals(self._labels, self._power, regions.connect(self._labels, self._parents))
        self.edges = self._sides[: regions.find_edges(self._labels, self._sides)]
        regions.renumber(self._labels, self.merge_graph(threshold, overhead))

    def merge_graph(self, threshold: float, overhead: float) -> np.ndarray:
        """Merge in the graph alone, and return each region's new number."""
        numbers, count = regions.merge(self.sums, self.edges, self.looks, threshold, overhead, self.largest)
        self.sums, self.edges = self.sums[: numbers.max(initial=-1) + 1], self.edges[:count]
        return numbers

    def anneal(self, step: Annealing, seed: int) -> None:
        anneal(self._labels, self._power, self.looks, self.sums, step, seed)


def _halve(power: np.ndarray, shift: tuple[int, int]) -> np.ndarray:
    """Means of the valid pixels in squares of 2 x 2, which start `shift` before the array."""
    margins = [(before, (before + side) % 2) for before, side in zip(shift, power.shape[1:], strict=True)]
    return block_means(
        np.pad(np.where(np.isnan(power).any(axis=0), np.nan, power), [(0, 0), *margins], constant_values=np.nan), 2
    )
