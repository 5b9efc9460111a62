"""The spatial block bootstrap: neighbours err together, so whole blocks of ground are drawn again.

With few blocks a bootstrap is too sure of itself, so it is widened as Student's t widens the normal distribution.
`telling` is the number of blocks that bear on a figure.
"""

import warnings
from statistics import NormalDist

import numpy as np

RESAMPLES, LEVEL = 2000, 0.95
Interval = tuple[float, float]


def resampled(blocks: int) -> np.ndarray:
    """How often each block is drawn, as (resample, block). The first row is the ground as it is."""
    draws = np.random.default_rng(0).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)
    return np.vstack([np.ones(blocks), draws])


def interval(figures: np.ndarray, telling: int) -> Interval | None:
    """The percentile interval of a figure, from its value in each row of `resampled`. NaN is no value."""
    known = figures[1:][~np.isnan(figures[1:])]
    if np.isnan(figures[0]) or 2 * len(known) < RESAMPLES:
        return None
    tail = NormalDist().cdf(-_widened(NormalDist().inv_cdf((1 + LEVEL) / 2), telling))
    low, high = np.quantile(known, [tail, 1 - tail])
    # With no error to draw again, all resamples agree, which is no sign of certainty.
    return (float(low), float(high)) if low < high else None


def margins(figures: np.ndarray, telling: int) -> np.ndarray:
    """For figures of (run, resample): how far each pair's difference may be from the truth, for all pairs at once.

    The best of ten runs leads some other by luck, so the margin is that of the luckiest pair in each resample.
    """
    differences = figures[:, None] - figures
    errors = differences[..., 1:] - differences[..., :1]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        spreads = np.sqrt(np.nanmean(errors**2, axis=-1))
        luckiest = np.nanmax(np.abs(errors) / np.maximum(spreads, 1e-12)[..., None], axis=(0, 1))
        return spreads * _widened(np.nanquantile(luckiest, LEVEL), telling)


def _widened(deviations: float, telling: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(telling - 1, NormalDist().cdf(deviations)) * np.sqrt(telling / (telling - 1)))
