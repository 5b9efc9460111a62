"""What speckle alone does to the logarithm of after over before, measured on the pair itself.

The ratio cancels the ground, however textured, so one measure serves all of it. Nothing is assumed of the looks or of
the speckle's correlation. Four blocks at the corners of a square give three independent contrasts: across, down and
twisted. Real change nearly always shows in the first two, so they choose the calm squares, and the third measures
those without the bias of having been chosen.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, polygamma

DB = 10 / np.log(10)
SIDES_PX = 1, 2, 4, 8, 16, 32
LAGS_PX = 1, 2, 3, 4, 6, 8, 12, 16
# Speckle is independent from the lag at which its contrast is within this factor of that at twice the lag.
LEVELLED = 1.06
# A side is measured where the sample holds this many separate squares, and is otherwise extrapolated.
LEAST_SQUARES = 60
MOST_SQUARES = 12_000
# Contrasts are cut at this many deviations.
CUT = 4.0
# Two dates with the same speckle have no noise at all.
LEAST_DEVIATION = 0.03
# Ground is dark this far under this percentile.
DARK_DB, DARK_PERCENTILE = 7.0, 85


class Noise(NamedTuple):
    """`offsets` are what unequal looks add to each band, and `covariance` is between the bands of one pixel.

    `spreads` has, for each of SIDES_PX, the deviation of a square's mean over what it would be in white speckle.
    Under a band's `dark` power, thermal noise or rounding may add much to it.
    """

    offsets: np.ndarray
    covariance: np.ndarray
    spreads: np.ndarray
    dark: np.ndarray

    @property
    def grain_px(self) -> float:
        """The side of the square that is worth one independent pixel."""
        return float(self.spreads[-1])

    @property
    def whitening(self) -> np.ndarray:
        """The mix of bands whose pixels are independent, with a variance of 1."""
        variances, axes = np.linalg.eigh(self.covariance)
        least = max(LEAST_DEVIATION**2, 0.01 * self.covariance.diagonal().min())
        return (axes / np.sqrt(np.maximum(variances, least)) @ axes.T).astype(np.float32)


def measure_noise(sample: Sequence[np.ndarray], looks: np.ndarray) -> Noise:
    """From squares of log power, as (date, band, row, column). `looks` serve only where those are too few."""
    cells = cells_of(sample, 16)
    cells = cells[:, :, np.ptp(cells, axis=3).all(axis=(0, 1))]
    if cells.shape[2] >= 4:
        shortfalls = cells.mean(axis=3) - np.log(np.exp(cells).mean(axis=3))
        offsets = np.median(shortfalls[1] - shortfalls[0], axis=1)
    else:
        offsets = np.diff(digamma(looks) - np.log(looks), axis=0)[0]
    levels = cells_of([square[..., ::4, ::4] for square in sample], 1)[0, ..., 0]
    dark = (
        np.exp(np.percentile(levels, DARK_PERCENTILE, axis=1) - DARK_DB / DB) if levels.size else np.zeros(len(levels))
    )
    ratios = stacked([square[1] - square[0] for square in sample])
    pixels = int(np.count_nonzero(~np.isnan(ratios[0])))
    lag_px = _independent_lag(ratios, pixels)
    twists = _calm_twists(ratios, 1, lag_px)
    if twists.shape[1] < LEAST_SQUARES:
        return Noise(offsets.astype(np.float32), np.diag(polygamma(1, looks).sum(axis=0)), np.ones(len(SIDES_PX)), dark)
    noise = Noise(offsets.astype(np.float32), _covariance(twists), np.ones(len(SIDES_PX)), dark)
    means, spreads = np.einsum("ab,b...->a...", noise.whitening, ratios), noise.spreads
    for step, side in enumerate(SIDES_PX[1:], 1):
        spreads[step] = spreads[step - 1] + (spreads[step - 1] - spreads[step - 2]) / 2 * (step > 1)
        squares = pixels / (side + lag_px - 1) ** 2 / 2
        if side <= 2 * lag_px and (side == 2 or squares >= LEAST_SQUARES):
            half = side // 2
            means = means[..., half:, :] + means[..., :-half, :]
            means = (means[..., half:] + means[..., :-half]) / 4
            if (twists := _calm_twists(means, side, lag_px)).shape[1] >= LEAST_SQUARES:
                measured = side * np.sqrt(_covariance(twists).diagonal().max())
                spreads[step] = np.clip(measured, spreads[step - 1], 2 * spreads[step - 1])
    return noise


def leading(changes: np.ndarray) -> np.ndarray:
    """Of (patch, band), the change in the first band that changed at least half as much as any."""
    sizes = np.abs(changes)
    first = (sizes >= sizes.max(axis=1, keepdims=True) / 2).argmax(axis=1)
    return changes[np.arange(len(changes)), first]


def cells_of(sample: Sequence[np.ndarray], side_px: int) -> np.ndarray:
    """The whole cells that lack no pixel, as (date, band, cell, pixel)."""
    parts = []
    for square in sample:
        lead, rows, cols = square.shape[:2], square.shape[2] // side_px, square.shape[3] // side_px
        whole = square[..., : rows * side_px, : cols * side_px].reshape(*lead, rows, side_px, cols, side_px)
        cells = whole.swapaxes(3, 4).reshape(*lead, rows * cols, side_px**2)
        parts.append(cells[:, :, ~np.isnan(cells[0, 0]).any(axis=1)])
    return np.concatenate(parts, axis=2)


def stacked(squares: Sequence[np.ndarray]) -> np.ndarray:
    """(band, square, row, column), padded with NaN."""
    bands, *shape = np.max([square.shape for square in squares], axis=0)
    stacked = np.full((bands, len(squares), *shape), np.nan, np.float32)
    for number, square in enumerate(squares):
        stacked[:, number, : square.shape[1], : square.shape[2]] = square
    return stacked


def _independent_lag(ratios: np.ndarray, pixels: int) -> int:
    def contrast(lag_px: int) -> float:
        twists = _calm_twists(ratios, 1, lag_px)
        return float(np.sqrt(_covariance(twists).trace())) if twists.shape[1] >= LEAST_SQUARES else 0.0

    allowed = LEVELLED + 4 / np.sqrt(pixels)
    return next((lag for lag in LAGS_PX if contrast(2 * lag) <= allowed * contrast(lag)), LAGS_PX[-1])


def _calm_twists(means: np.ndarray, side_px: int, lag_px: int) -> np.ndarray:
    """(band, square): the twisted contrast of blocks that are `lag_px` apart, scaled to the deviation of one."""
    apart = side_px + lag_px - 1
    step = max(int(np.sqrt(means[0].size / MOST_SQUARES / 2)), 1)
    near, far = slice(None, -apart, step), slice(apart, None, step)
    a, b, c, d = (means[..., rows, cols].reshape(len(means), -1) for rows in (near, far) for cols in (near, far))
    slopes = (np.square(a - d) + np.square(b - c)).sum(axis=0)
    known = ~np.isnan(slopes)
    # Ground that is the same in both, such as a picture's black border, counts only if there is hardly any other.
    if np.count_nonzero(varies := slopes > 1e-9) > np.count_nonzero(known) / 10:
        known = varies
    return ((a + d - b - c) / 2)[:, known & (slopes <= (np.median(slopes[known]) if known.any() else 0))]


def _covariance(twists: np.ndarray) -> np.ndarray:
    limits = CUT * 1.4826 * np.median(np.abs(twists), axis=1, keepdims=True)
    cut = np.clip(twists, -limits, limits).astype(float)
    return np.einsum("ap,bp", cut, cut) / cut.shape[1]
