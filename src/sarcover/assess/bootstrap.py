"""The spatial block bootstrap: neighbours err together, so whole blocks of ground are drawn again."""

import warnings

import numpy as np

RESAMPLES, LEVEL = 2000, 0.95
Interval = tuple[float, float]


def resampled(blocks: int) -> np.ndarray:
    """How often each block is drawn, as (resample, block). The first row is the ground as it is."""
    draws = np.random.default_rng(0).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)
    return np.vstack([np.ones(blocks), draws])


def interval(figures: np.ndarray) -> Interval | None:
    """The percentile interval of a figure, from its value in each row of `resampled`. NaN is no value."""
    known = figures[1:][~np.isnan(figures[1:])]
    if np.isnan(figures[0]) or 2 * len(known) < RESAMPLES:
        return None
    low, high = np.quantile(known, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(low), float(high)


def margins(figures: np.ndarray) -> np.ndarray:
    """For figures of (run, resample): how far each pair's difference may be from the truth, for all pairs at once.

    The best of ten runs leads some other by luck, so the margin is that of the luckiest pair in each resample.
    """
    differences = figures[:, None] - figures
    errors = differences[..., 1:] - differences[..., :1]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        spreads = np.sqrt(np.nanmean(errors**2, axis=-1))
        luckiest = np.nanmax(np.abs(errors) / np.maximum(spreads, 1e-12)[..., None], axis=(0, 1))
        return spreads * np.nanquantile(luckiest, LEVEL)
