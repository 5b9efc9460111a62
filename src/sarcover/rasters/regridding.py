"""A sensor's rasters on the map's grid."""

from collections.abc import Sequence

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.rasters.bilinear import Resampled
from sarcover.rasters.nearest import nearest
from sarcover.rasters.raster import Averaged, Raster


def pixel_ratio(grid: Grid, other: Grid) -> float:
    """How many pixels of `other` the side of one of `grid` spans."""
    middle = np.array(grid.shape) / 2
    rows, cols = grid.project(middle[0] + np.array([0, 1, 0]), middle[1] + np.array([0, 0, 1]), other)
    return float(np.sqrt(abs(np.linalg.det([rows[1:] - rows[0], cols[1:] - cols[0]]))))


def on_grid(source: Raster, grid: Grid) -> Raster:
    """Interpolated, and averaged first where it is the finer. It has a value wherever the nearest pixel does."""
    if source.grid == grid:
        return source
    factor = round(pixel_ratio(grid, source.grid))
    return Resampled(Averaged(source, factor) if factor > 1 else source, grid, least_weight=0.2)


class Repeated(Raster):
    """On a finer grid with no value changed: each pixel is that of the source under its centre."""

    def __init__(self, source: Raster, grid: Grid) -> None:
        self.source, self.grid, self.bands, self.tags = source, grid, source.bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        return nearest(self.source.read, self.source.grid, self.grid, window, np.float32(np.nan), len(self.bands))


class Joined(Raster):
    """The bands of rasters that share a grid, one after another."""

    def __init__(self, parts: Sequence[Raster]) -> None:
        self.parts, self.grid, self.tags = parts, parts[0].grid, parts[0].tags
        self.bands = tuple(band for part in parts for band in part.bands)

    def read(self, window: Window) -> np.ndarray:
        if len(self.parts) == 1:
            return self.parts[0].read(window)
        return np.concatenate([part.read(window) for part in self.parts])
