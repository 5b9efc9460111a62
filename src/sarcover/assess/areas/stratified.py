"""Totals and ratios from a stratified random sample, with 95% intervals.

The values and margins are those of Stehman (2014), "Estimating area and map accuracy for stratified random sampling
when the strata are different from the map classes". Where the strata are the map's classes they are also those of
Olofsson et al. (2014), "Good practices for estimating area and assessing accuracy of land change".

Such a margin comes from the errors that were seen. A rare class can hide in a large stratum without one point
meeting it, and the margin is then far too small. So each figure also has a range, from a score test, which asks how
much could be there for this sample still to be likely.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Z = 1.96
# The variance of a yes or no is never more than this. It stands in where a stratum has a single point.
_WORST_VARIANCE = 0.25


class Interval(NamedTuple):
    """Arrays with an entry for each column of counts. `margin` is a half-width, and `low` to `high` the range."""

    value: np.ndarray
    margin: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, value: np.ndarray, variance: np.ndarray, low: np.ndarray, high: np.ndarray) -> "Interval":
        """A sample that shows no variation proves no certainty, so its margin is the range's longer reach."""
        margin = np.where(variance > 0, Z * np.sqrt(variance), np.maximum(high - value, value - low))
        return cls(value, margin, np.minimum(low, value), np.maximum(high, value))

    def scaled(self, factor: float) -> "Interval":
        return Interval(*(part * factor for part in self))

    def with_unsampled(self, area: float, assumed: np.ndarray) -> "Interval":
        """With more ground, which no point tests. It counts as `assumed`, but any of it could be of any class."""
        return Interval(self.value + assumed, self.margin + area, self.low, self.high + area)


@dataclass(frozen=True)
class Stratified:
    """Each stratum's area and its number of points, which is 1 or more, as columns. Counts have a row for each."""

    areas: np.ndarray
    sizes: np.ndarray

    def total(self, counts: np.ndarray) -> Interval:
        """The area of the ground that the counted points stand for."""
        shares = counts / self.sizes
        variance = self._variance(shares * (1 - shares), np.ones(counts.shape, bool))
        return Interval.of(self._sum(counts), variance, self._least(counts, self.areas), self._most(counts, self.areas))

    def ratio(self, hits: np.ndarray, misses: np.ndarray, may_hit: np.ndarray, may_miss: np.ndarray) -> Interval:
        """The area of the hits over that of hits and misses, or NaN where there is neither.

        The masks say in which strata each could occur. The range is Wilson's, for a simple sample that is as
        precise as this one, widened to allow for hits and misses that no point met.
        """
        hit, missed, both = self._sum(hits), self._sum(misses), hits + misses
        with np.errstate(invalid="ignore", divide="ignore"):
            value = hit / (hit + missed)
            mean = (hits * (1 - value) - misses * value) / self.sizes
            spread = (hits * (1 - value) ** 2 + misses * value**2) / self.sizes - mean**2
            variance = self._variance(np.where(spread > 1e-14, spread, 0), both > 0) / (hit + missed) ** 2
            by_weights = (hit + missed) ** 2 / (both * (self.areas / self.sizes) ** 2).sum(0)
            size = np.where((variance > 0) & (hit * missed > 0), value * (1 - value) / variance, by_weights)
            middle = (size * value + Z**2 / 2) / (size + Z**2)
            reach = Z * np.sqrt(size * value * (1 - value) + Z**2 / 4) / (size + Z**2)
            most_hit, most_missed = self._most(hits, self.areas * may_hit), self._most(misses, self.areas * may_miss)
            low = np.minimum(middle - reach, hit / (hit + most_missed))
            high = np.maximum(middle + reach, most_hit / (most_hit + missed))
            return Interval.of(value, variance, low.clip(0, 1), high.clip(0, 1))

    def _sum(self, counts: np.ndarray) -> np.ndarray:
        return (self.areas * counts / self.sizes).sum(0)

    def _variance(self, spread: np.ndarray, involved: np.ndarray) -> np.ndarray:
        """Of a total, from the mean squared deviation in each stratum."""
        of_mean = np.where(self.sizes > 1, spread / np.maximum(self.sizes - 1, 1), _WORST_VARIANCE * involved)
        return (self.areas**2 * of_mean).sum(0)

    def _most(self, counts: np.ndarray, areas: np.ndarray) -> np.ndarray:
        return areas.sum(0) - self._least(self.sizes - counts, areas)

    def _least(self, counts: np.ndarray, areas: np.ndarray) -> np.ndarray:
        """The least total that a score test accepts. With one stratum, it is Wilson's limit.

        For a Lagrange multiplier m, each stratum's likeliest share p solves seen - p = m p (1 - p) area / size.
        The squared score is then m times the fall in the total, which grows with m, so m is found by halving.
        """
        seen, unit = counts / self.sizes, self.areas.sum()
        weights, (low, high) = areas / unit, np.multiply.outer([1.0, 33.0], np.ones(counts.shape[1]))
        for _ in range(30):
            middle = (low + high) / 2
            pull = np.exp(middle) * weights / self.sizes
            shares = 2 * seen / (1 + pull + np.sqrt((1 - pull) ** 2 + 4 * pull * (1 - seen)))
            beyond = np.exp(middle) * (weights * (seen - shares)).sum(0) > Z**2
            low, high = np.where(beyond, low, middle), np.where(beyond, middle, high)
        return np.where(counts.any(0), (areas * shares).sum(0), 0).round(12)
