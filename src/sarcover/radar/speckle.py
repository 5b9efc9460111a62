"""Speckle filters, as steps on a scene."""

from functools import cache

import numpy as np

from sarcover.core.window import Window
from sarcover.kernels.decibels import from_db
from sarcover.kernels.lee_sigma import RADIUS_PX, lee_sigma
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene

LEE_SIGMA = "lee-sigma"
SIGMA = 0.9
BRIGHT_PERCENTILE = 98


class LeeSigma(Raster):
    """The improved Lee sigma filter, 7 x 7. Bright targets are judged against the whole scene's 98th percentile."""

    halo_px = RADIUS_PX

    def __init__(self, scene: Scene) -> None:
        self.source, self.grid = scene.raster, scene.grid
        self.bands = tuple(Band(band.name, band.quantity) for band in scene.bands)
        self.tags = {**scene.raster.tags, "speckle_filter": LEE_SIGMA}
        self._looks = [band.looks or 1.0 for band in scene.bands]
        self._ranges = [sigma_range(looks) for looks in self._looks]
        self._bright = from_db(scene.levels_db[:, BRIGHT_PERCENTILE])

    def read(self, window: Window) -> np.ndarray:
        return self.apply(self.source.read_padded(window.grow(self.halo_px)))

    def apply(self, power: np.ndarray) -> np.ndarray:
        """Filter a block that was read with this step's halo."""
        result = np.empty((len(power), *(side - 2 * self.halo_px for side in power.shape[1:])), np.float32)
        for band, out in enumerate(result):
            lee_sigma(np.ascontiguousarray(power[band]), self._looks[band], self._ranges[band], self._bright[band], out)
        return result


@cache
def sigma_range(looks: float, sigma: float = SIGMA) -> tuple[float, float, float]:
    """The low and high end of the speckle that holds probability `sigma` and keeps a mean of 1, and its deviation.

    Speckle is Gamma(looks, 1 / looks). The mean between two ends is 1 when x exp(-x) is the same at
    both, so the ratio of the ends fixes them, and that ratio is found by bisection.
    """
    from scipy.special import gammainc

    narrow, wide = 0.0, 100.0
    for _ in range(60):
        log_ratio = (narrow + wide) / 2
        ends = np.array([1, np.exp(log_ratio)]) * log_ratio / np.expm1(log_ratio)
        held, second_moment = (np.diff(gammainc(shape, looks * ends))[0] for shape in (looks, looks + 2))
        narrow, wide = (log_ratio, wide) if held < sigma else (narrow, log_ratio)
    return float(ends[0]), float(ends[1]), float(np.sqrt((1 + 1 / looks) * second_moment / held - 1))
