"""What simulated scenes share: their place, and speckle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from affine import Affine

from sarcover.core.errors import SettingError
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.kernels.windows import gaussian, window_sums
from sarcover.rasters.raster import Band, Raster

SIZE_LIMITS_PX, LOOKS_LIMITS = (64, 16384), (0.5, 1000)
# An arbitrary spot of open sea, so that a simulated scene is never mistaken for a real one.
CORNER, CRS = (450_000.0, 6_100_000.0), "EPSG:32631"
_DRAW_PX = 128


def simulated_grid(size: int, pixel_m: float, seed: int, looks: float | None) -> Grid:
    """The grid of a simulation whose settings are in range."""
    if (
        not SIZE_LIMITS_PX[0] <= size <= SIZE_LIMITS_PX[1]
        or seed < 0
        or (looks is not None and not LOOKS_LIMITS[0] <= looks <= LOOKS_LIMITS[1])
    ):
        raise SettingError(
            f"Cannot simulate size {size}, seed {seed}, looks {looks}. The size should be {SIZE_LIMITS_PX[0]} to "
            f"{SIZE_LIMITS_PX[1]}, the seed 0 or more, and the looks {LOOKS_LIMITS[0]} to {LOOKS_LIMITS[1]}."
        )
    return Grid(size, size, Affine(pixel_m, 0, CORNER[0], 0, -pixel_m, CORNER[1]), CRS)


def simulated_layer(shapes: Sequence[Any], **columns: Any) -> Any:
    """A GeoDataFrame of shapes that are in metres east and south of the corner."""
    import geopandas

    placed = shapely.transform(np.array(shapes, object), lambda xy: xy * [1, -1] + CORNER)
    return geopandas.GeoDataFrame({**columns, "comment": ["simulated"] * len(placed)}, geometry=placed, crs=CRS)


def draws(seed: tuple[int, ...], planes: int, window: Window, distribution: str, *shape: float) -> np.ndarray:
    """Random planes, drawn on a fixed lattice so that any window sees the same."""
    result = np.empty((planes, *window.shape), np.float32)
    for tile in window.squares(_DRAW_PX):
        part = tile.clip(window)
        random = np.random.default_rng([*seed, tile.row % 2**32, tile.col % 2**32])
        drawn = getattr(random, distribution)(*shape, (planes, *tile.shape), np.float32)
        result[:, *part.within(window)] = drawn[:, *part.within(tile)]
    return result


class Speckled(Raster):
    """Mean power times gamma speckle.

    `correlation` is about that of neighbouring pixels. Correlated speckle is smoothed Gaussian noise, carried to the
    gamma distribution by rank, which works for any number of looks.
    """

    def __init__(
        self, means: Raster, looks: float, seed: tuple[int, ...], radar_band: str, correlation: float = 0
    ) -> None:
        self.means, self.looks, self.seed, self.correlation, self.grid = means, looks, seed, correlation, means.grid
        self.bands = tuple(Band(band.name, "power", looks) for band in means.bands)
        self.tags = {"simulated": "true", "radar_band": radar_band}

    def read(self, window: Window) -> np.ndarray:
        if not self.correlation:
            return (
                self.means.read(window)
                * draws(self.seed, len(self.bands), window, "standard_gamma", self.looks)
                / np.float32(self.looks)
            )
        from scipy.optimize import brentq
        from scipy.special import gammaincinv, ndtr

        def neighbours(weights: np.ndarray) -> float:
            return weights[1:] @ weights[:-1] / (weights @ weights)

        weights = gaussian(brentq(lambda sigma: neighbours(gaussian(sigma)) - self.correlation, 0.1, 20))
        noise = draws(self.seed, len(self.bands), window.grow(len(weights) // 2), "standard_normal")
        smooth = np.array([window_sums([plane], weights)[1] for plane in noise]) / (weights @ weights)
        ranks = np.linspace(-6, 6, 2001)
        speckle = np.interp(smooth, ranks, gammaincinv(self.looks, ndtr(ranks)) / self.looks)
        return self.means.read(window) * speckle.astype(np.float32)
