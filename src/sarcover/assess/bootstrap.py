"""The spatial block bootstrap: neighbours err together, so whole blocks of ground are drawn again.

With few blocks a bootstrap is too sure of itself, so it is widened as Student's t widens the normal distribution.
`telling` is the number of blocks that bear on a figure.
"""

import warnings
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np

from sarcover.core.text import figure

RESAMPLES, LEVEL = 2000, 0.95
_DEVIATIONS = NormalDist().inv_cdf((1 + LEVEL) / 2)
Interval = tuple[float, float]
BEST, WITHIN_NOISE, LOWER = "best", "within noise", "clearly lower"
ALONE, TOO_FEW, NOT_TESTABLE = "no other like it", "too little ground to tell", "not testable"


def resampled(blocks: int) -> np.ndarray:
    """How often each block is drawn, as (resample, block). The first row is the ground as it is."""
    return _drawn(int(blocks), RESAMPLES)


@lru_cache(maxsize=2)
def _drawn(blocks: int, resamples: int) -> np.ndarray:
    draws = np.random.default_rng(0).multinomial(blocks, np.full(blocks, 1 / blocks), resamples)
    return np.vstack([np.ones(blocks), draws])


def interval(figures: np.ndarray, telling: float) -> Interval | None:
    """The percentile interval of a figure, from its value in each row of `resampled`. NaN is no value."""
    return _percentiles(figures, _widened(_DEVIATIONS, telling))


def stretched_interval(figures: np.ndarray, telling: float) -> Interval | None:
    """As `interval`, but widened about the figure. A handful of blocks has no percentiles far enough out."""
    return _percentiles(stretched(figures, _widened(_DEVIATIONS, telling) / _DEVIATIONS), _DEVIATIONS)


def stretched(figures: np.ndarray, factor: float) -> np.ndarray:
    return figures[0] + factor * (figures - figures[0])


def _percentiles(figures: np.ndarray, deviations: float) -> Interval | None:
    known = figures[1:][~np.isnan(figures[1:])]
    if np.isnan(figures[0]) or 2 * len(known) < RESAMPLES:
        return None
    tail = NormalDist().cdf(-deviations)
    low, high = np.quantile(known, [tail, 1 - tail])
    # With no error to draw again, all resamples agree, which is no sign of certainty.
    return (float(low), float(high)) if low < high else None


def spelt(value: float | None, ends: Interval | None, digits: int = 3) -> str:
    return figure(value) + (f" ({ends[0]:.{digits}f} to {ends[1]:.{digits}f})" if ends else "")


def against_best(figures: np.ndarray, telling: float | None, measure: str) -> list[dict[str, Any]]:
    """For figures of (run, resample): each run's gap to the best, and whether that is noise.

    `telling` is None where there are too few blocks to say.
    """
    best, verdicts = int(figures[:, 0].argmax()), []
    limits = margins(figures, telling)[best] if telling and len(figures) > 1 else np.full(len(figures), np.nan)
    for gap, margin in zip((figures[best, 0] - figures[:, 0]).tolist(), limits.tolist(), strict=True):
        known = bool(np.isfinite(margin))
        word = TOO_FEW if not known else LOWER if gap > margin else WITHIN_NOISE
        verdicts.append(verdict(word, measure, gap, margin if known else None))
    verdicts[best] = verdict(BEST if len(figures) > 1 else ALONE, measure)
    return verdicts


def verdict(word: str, measure: str, gap: float | None = None, margin: float | None = None) -> dict[str, Any]:
    return {"verdict": word, f"{measure}_gap": gap, "margin": margin}


def margins(figures: np.ndarray, telling: float) -> np.ndarray:
    """For figures of (run, resample): how far each pair's difference may be from the truth, for all pairs at once.

    The best of ten runs leads some other by luck, so the margin is that of the luckiest pair in each resample.
    """
    differences = figures[:, None] - figures
    errors = differences[..., 1:] - differences[..., :1]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        spreads = np.sqrt(np.nanmean(errors**2, axis=-1))
        luckiest = np.nanmax(np.abs(errors) / np.maximum(spreads, 1e-12)[..., None], axis=(0, 1))
        return spreads * _widened(np.nanquantile(luckiest, LEVEL), telling)


def _widened(deviations: float, telling: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(telling - 1, NormalDist().cdf(deviations)) * np.sqrt(telling / (telling - 1)))
