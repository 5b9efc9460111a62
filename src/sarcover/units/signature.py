"""What ground looks like with its speckle averaged away: the same few numbers whatever the model."""

from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from math import ceil

import numpy as np

from sarcover.core.window import Window
from sarcover.kernels.blocks import block_means
from sarcover.kernels.decibels import to_db
from sarcover.radar.tones import as_power
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.regridding import Joined, on_grid, pixel_ratio
from sarcover.rasters.scene import Scene
from sarcover.sensors.joining import sensors_of

CELL_PX, WINDOW_CELLS = 3, 5
# Looks are estimated, so a smaller ratio between two scenes' may be none.
ALIKE_LOOKS = 1.25
# In dB squared. It keeps the logarithm of perfectly even ground finite, and its rounding errors small.
LEAST_VARIANCE = np.float32(0.01)


class Signature(Raster):
    """For each cell of 3 x 3 pixels: each band's mean dB, and the variance of dB about it, itself in dB.

    They are those of the most even window of 15 x 15 pixels that holds the cell, as in a Kuwahara filter, so that
    the edge between two known classes does not look like a third. A cell with no valid pixel is missing.
    A band whose speckle is clearly not that of its `looks` is described as if it were.
    """

    def __init__(self, scene: Scene, looks: Sequence[float | None] = ()) -> None:
        self.power = Joined([on_grid(as_power(sensor).raster, scene.grid) for sensor in sensors_of(scene).values()])
        pairs = zip_longest(
            [band.looks for sensor in sensors_of(scene).values() for band in as_power(sensor).bands], looks
        )
        self.corrections = np.array([_correction(*pair) for pair in pairs], np.float32).T[..., None, None]
        self.grid = scene.grid.coarser(CELL_PX)
        self.bands = tuple(Band(name, "texture") for name in [*self.power.names, "variance"])

    def read(self, window: Window) -> np.ndarray:
        reach = WINDOW_CELLS - 1
        db = to_db(self.power.read_padded(Window(*(CELL_PX * length for length in window.grow(reach)))))
        cells = block_means(np.concatenate([db, reduce(np.add, db * db)[None]]), CELL_PX)
        valid = ~np.isnan(cells[-1])
        counts, *totals = _window_sums(np.concatenate([valid[None], np.where(valid, cells, 0)]))
        with np.errstate(invalid="ignore", divide="ignore"):
            *means, squares = np.array(totals) / counts
            variance = np.maximum((squares - sum(mean * mean for mean in means)) / len(means), LEAST_VARIANCE)
            shifts, own, wanted = self.corrections
            # Taking speckle away would leave even ground with mostly noise, so that is scaled down instead.
            least = variance * min(wanted.mean() / own.mean(), 1) if own.any() else variance
            spread = to_db(np.maximum(variance + (wanted - own).mean(), least)) / 2
            # A window that is mostly missing may be even by chance.
            planes = np.array([*(means + shifts), spread, np.nan_to_num(variance / counts, nan=np.inf)])
        signature = _most_even(_most_even(planes).swapaxes(1, 2)).swapaxes(1, 2)[:-1]
        return np.where(valid[reach:-reach, reach:-reach], signature, np.float32(np.nan))


def _correction(own: float | None, wanted: float | None) -> tuple[float, ...]:
    """What the wanted looks would add to the mean of dB, and the variance of speckle in dB as it is and with them."""
    if not (own and wanted) or abs(np.log(own / wanted)) < np.log(ALIKE_LOOKS):
        return 0, 0, 0
    from scipy.special import digamma, polygamma

    looks, per_log = np.array([own, wanted]), 10 / np.log(10)
    return per_log * np.diff(digamma(looks) - np.log(looks))[0], *(per_log**2 * polygamma(1, looks))


def reach_px(scene: Scene) -> int:
    """How far from a pixel another can change its signature. A coarse sensor's pixels are interpolated."""
    coarsest = max(pixel_ratio(sensor.grid, scene.grid) for sensor in sensors_of(scene).values())
    return CELL_PX * WINDOW_CELLS + ceil(2 * coarsest)


def _window_sums(planes: np.ndarray) -> np.ndarray:
    for _ in range(2):
        planes = reduce(np.add, _shifted(planes)).swapaxes(1, 2)
    return planes


def _most_even(planes: np.ndarray) -> np.ndarray:
    """Of each run of rows, the values where the last plane is least."""
    best, *others = _shifted(planes)
    for other in others:
        best = np.where(other[-1] < best[-1], other, best)
    return best


def _shifted(planes: np.ndarray) -> list[np.ndarray]:
    return [planes[:, start : start + planes.shape[1] - WINDOW_CELLS + 1] for start in range(WINDOW_CELLS)]
