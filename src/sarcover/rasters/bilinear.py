"""Reading measurements between their pixels."""

from math import floor

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.kernels import bilinear as kernels
from sarcover.rasters.pieces import pieces
from sarcover.rasters.raster import Raster


class Resampled(Raster):
    """A raster on another grid. Where that shares its pixels, they are copied."""

    def __init__(self, source: Raster, grid: Grid, least_weight: float = 0.5) -> None:
        self.source, self.grid, self.bands, self.tags = source, grid, source.bands, source.tags
        self._offset, self.least_weight = source.grid.offset_of(grid), least_weight

    def read(self, window: Window) -> np.ndarray:
        if self._offset is None:
            return bilinear(self.source, *self.grid.locate(window, self.source.grid), self.least_weight)
        return self.source.read_padded(
            window._replace(row=window.row + self._offset.row, col=window.col + self._offset.col)
        )


def bilinear(source: Raster, rows: np.ndarray, cols: np.ndarray, least_weight: float = 0.5) -> np.ndarray:
    """Each band at pixel coordinates of two dimensions. Missing neighbours are left out of the weights.

    By default a value reaches as far as the edge of its pixel, so that missing ground neither grows nor shrinks.
    """
    shape = np.broadcast_shapes(rows.shape, cols.shape)
    rows, cols = (axis if axis.shape == shape else np.broadcast_to(axis, shape) for axis in (rows, cols))
    result = np.full((len(source.bands), *shape), np.nan, np.float32)

    def positions(part: Window) -> list[np.ndarray]:
        return [np.require(axis[part.slices], np.float64, ["C", "W"]) for axis in (rows, cols)]

    def under(part: Window) -> Window | None:
        ends = kernels.extent(*positions(part), *source.grid.shape)
        if ends[0] > ends[1]:
            return None
        top, bottom, left, right = (floor(end - 0.5) for end in ends)
        return Window(top, left, bottom - top + 2, right - left + 2)

    for part, needed in pieces(Window(0, 0, *shape), under):
        values = result if part.shape == shape else np.empty((len(result), *part.shape), np.float32)
        planes = np.ascontiguousarray(source.read_padded(needed))
        kernels.bilinear(planes, needed.row, needed.col, *positions(part), least_weight, values)
        if values is not result:
            result[:, *part.slices] = values
    return result
