"""Making two dates equally sharp, and closing the last fraction of a pixel between them.

The ratio cancels textured ground only where both dates see it through the same blur. One that was resampled, or that
lies part of a pixel aside, does not. So each date's power is weighted over 3 x 3 pixels, with the weights under which
the ratio is calmest. Where none calms it much, as on even ground, both stay as they are.
"""

from collections.abc import Sequence
from functools import cache, reduce

import numpy as np

from sarcover.assess.change.noise import Noise, stacked
from sarcover.core.window import Window
from sarcover.rasters.raster import Raster

# A ratio with a finer grain than this has no ground left in it.
LEAST_GRAIN_PX = 1.1
# The calm is that of the means of blocks of this side, in so many squares of the sample.
BLOCK_PX, MOST_SQUARES, LEAST_BLOCKS = 5, 6, 200
# Weights are used if they leave at most this share of the deviation. A step of the search must leave less than GAIN.
WORTH, GAIN = 0.92, 0.998
# The search's steps and limits, for rows and columns: a shift in pixels, and each date's blur in square pixels.
STEPS = 2, 1, 0.5
_UNITS, _LEAST, _MOST = np.array([[0.125, 0.0625, 0.0625], [-0.75, 0, 0], [0.75, 0.5, 0.5]])[..., None]


class Weighted(Raster):
    """Power through `taps`, which are (axis, neighbour)."""

    def __init__(self, source: Raster, taps: np.ndarray) -> None:
        self.source, self.taps = source, taps
        self.grid, self.bands, self.tags = source.grid, source.bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        return weighted(self.source.read_padded(window.grow(1)), self.taps)[:, 1:-1, 1:-1]


def weighted(power: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """A missing pixel stays so, and its neighbours put their own value in its place."""
    for earlier, _, later in taps[::-1]:
        steps, power = np.diff(power), power.copy(order="K")
        np.copyto(steps, 0, where=np.isnan(steps))
        power[..., 1:] -= earlier * steps
        power[..., :-1] += later * steps
        power = power.swapaxes(-1, -2)
    return power


def fit_taps(sample: Sequence[np.ndarray], noise: Noise) -> np.ndarray | None:
    """As (date, axis, neighbour), from squares of log power. The first date is never moved."""
    if noise.grain_px < LEAST_GRAIN_PX:
        return None
    powers = np.exp(stacked([square[:, 0] for square in sample[:MOST_SQUARES]]))

    @cache
    def roughness(*terms: float) -> float:
        return _roughness(powers, _taps(np.reshape(terms, (3, 2))))

    best = np.zeros((3, 2))
    if not (plain := roughness(*best.flat)):
        return None
    # One term at a time, or the same for both axes, or both dates' blur together.
    moves = [np.outer(term, axes) for term in (*np.eye(3), (0, 1, 1)) for axes in ((1, 0), (0, 1), (1, 1))]
    for step in STEPS:
        while True:
            trials = [(best + sign * step * _UNITS * move).clip(_LEAST, _MOST) for move in moves for sign in (1, -1)]
            if roughness(*(trial := min(trials, key=lambda own: roughness(*own.flat))).flat) > GAIN * roughness(
                *best.flat
            ):
                break
            best = trial
        if roughness(*best.flat) > (1 + WORTH) / 2 * plain:
            break
    return _taps(best) if roughness(*best.flat) < WORTH * plain else None


def _taps(terms: np.ndarray) -> np.ndarray:
    """Moving a date blurs it too, so the other gets as much."""
    shift, blurs = terms[0], terms[1:] + np.abs(terms[0]) * (1 - np.abs(terms[0]))
    shifts = np.array([0 * shift, shift])
    outer = np.minimum(blurs + shifts**2, np.maximum(np.abs(shifts), 2 / 3))
    return np.stack([(outer - shifts) / 2, 1 - outer, (outer + shifts) / 2], axis=-1).astype(np.float32)


def _roughness(powers: np.ndarray, taps: np.ndarray) -> float:
    """The typical twisted contrast of the ratio's blocks, over what the taps would leave of white noise."""
    before, after = map(weighted, powers, taps)
    means = np.log(after / before)
    for _ in range(2):
        whole = means.shape[1] // BLOCK_PX * BLOCK_PX
        means = reduce(np.add, (means[:, start:whole:BLOCK_PX] for start in range(BLOCK_PX))).swapaxes(1, 2)
    twists = np.diff(np.diff(means, axis=1), axis=2)
    if (twists := twists[~np.isnan(twists)]).size < LEAST_BLOCKS:
        return 0.0
    contrast = np.repeat([1, -1], BLOCK_PX)
    white = np.mean([np.prod([np.square(np.convolve(contrast, axis)).sum() for axis in own]) for own in taps])
    return float(np.abs(twists).mean() / np.sqrt(white))
