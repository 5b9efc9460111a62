"""Cropping, moving and mosaicking. A crop or a move changes the grid, and never a value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from affine import Affine

from sarcover.core.earth import earth_centred
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.rasters.optical import Spectral
from sarcover.rasters.raster import Raster

Vector = tuple[float, float]


def metres_per_unit(grid: Grid) -> np.ndarray:
    """Of the CRS's x and y at the grid's middle. A map's own metres count where they are true to scale."""
    if grid.crs is None or not grid.pixel_size_m:
        return np.ones(2)
    if grid.is_true_to_scale:
        return np.full(2, grid.crs.linear_units_factor[1])
    step = abs(grid.transform.determinant) ** 0.5
    x, y = grid.transform @ (grid.width / 2, grid.height / 2)
    rows, cols = grid.to_pixel(x + step * np.array([0, 1, 0]), y + step * np.array([0, 0, 1]))
    points = earth_centred(*grid.to_world(rows, cols, LONLAT))
    return np.linalg.norm(points[1:] - points[0], axis=1) / step


def moved(grid: Grid, shift_m: Vector) -> Grid:
    """The same pixels, this far east and north along the grid's own CRS. Without one, in the transform's units."""
    if not any(shift_m):
        return grid
    x, y = (np.array(shift_m) / metres_per_unit(grid)).tolist()
    points = tuple(point._replace(x=point.x + x, y=point.y + y) for point in grid.control_points)
    return replace(grid, transform=Affine.translation(x, y) @ grid.transform, control_points=points)


def cropped(grid: Grid, window: Window) -> Grid:
    """As `Grid.cropped`, with any control points."""
    points = tuple(p._replace(row=p.row - window.row, col=p.col - window.col) for p in grid.control_points)
    return grid if window == grid.window else replace(grid.cropped(window), control_points=points)


def window_round(rows: np.ndarray, cols: np.ndarray) -> Window:
    """The whole pixels that hold these pixel coordinates, to a hundredth of one."""
    top, left = (int(np.floor(axis.min() + 0.01)) for axis in (rows, cols))
    bottom, right = (int(np.ceil(axis.max() - 0.01)) for axis in (rows, cols))
    return Window(top, left, max(bottom - top, 1), max(right - left, 1))


def window_of(other: Grid, grid: Grid) -> Window:
    """The window of `grid`'s lattice that holds `other`. It is the whole grid where `other` has no place in its CRS."""
    with np.errstate(invalid="ignore"):
        rows, cols = other.project(*other.outline(), grid)
    return window_round(rows, cols) if np.isfinite([rows, cols]).all() else grid.window


def placed(source: Raster, grid: Grid, corner: tuple[int, int] = (0, 0)) -> Raster:
    """The source's pixels from `corner` on, on `grid`."""
    return (_PlacedSpectral if isinstance(source, Spectral) else _Placed)(source, grid, corner)


def cut(source: Raster, window: Window) -> Raster:
    return placed(source, cropped(source.grid, window), (window.row, window.col))


class _Placed(Raster):
    def __init__(self, source: Raster, grid: Grid, corner: tuple[int, int]) -> None:
        self.source, self.grid, self.corner, self.bands, self.tags = source, grid, corner, source.bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        return self.source.read(self._under(window))

    def _under(self, window: Window) -> Window:
        return window._replace(row=window.row + self.corner[0], col=window.col + self.corner[1])


class _PlacedSpectral(_Placed, Spectral):
    source: Spectral

    def read_bands(self, window: Window, order: Sequence[int]) -> np.ndarray:
        return self.source.read_bands(self._under(window), order)

    def missing(self, window: Window) -> np.ndarray:
        return self.source.missing(self._under(window))

    def clouded(self, window: Window) -> np.ndarray:
        return self.source.clouded(self._under(window))


class Mosaic(Raster):
    """Parts on one grid, each with the window that it reaches. The first that has all of a pixel's bands gives it."""

    def __init__(self, parts: Sequence[tuple[Raster, Window]]) -> None:
        self.parts, first = parts, parts[0][0]
        self.grid, self.bands, self.tags = first.grid, first.bands, first.tags

    def read(self, window: Window) -> np.ndarray:
        values = np.full((len(self.bands), *window.shape), np.nan, np.float32)
        for part, extent in self.parts:
            own = window.clip(extent)
            if min(own.shape) and (lacking := np.isnan(values[:, *own.within(window)]).any(axis=0)).any():
                other = part.read(own)
                np.copyto(values[:, *own.within(window)], other, where=lacking & ~np.isnan(other).any(axis=0))
        return values
