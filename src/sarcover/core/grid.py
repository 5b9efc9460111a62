"""Where pixels lie on the ground.

Pixel coordinates are (row, column), with (0, 0) at the outer corner of the first pixel, so that its
centre is (0.5, 0.5). World coordinates are (x, y), longitude first.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from affine import Affine
from rasterio.crs import CRS
from rasterio.errors import CRSError

from sarcover.core.errors import InputError
from sarcover.core.window import Window

LONLAT = "OGC:CRS84"
Pair = tuple[np.ndarray, np.ndarray]


class ControlPoint(NamedTuple):
    row: float
    col: float
    x: float
    y: float


@dataclass(frozen=True)
class Grid:
    """A raster's size and its place on the ground, if it has one.

    With `control_points`, pixels are placed by a thin-plate spline through them, and `transform` is
    only the best affine fit.
    """

    height: int
    width: int
    transform: Affine = field(default_factory=Affine.identity)
    crs: CRS | None = None
    control_points: tuple[ControlPoint, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "crs", as_crs(self.crs))

    @classmethod
    def from_control_points(cls, height: int, width: int, points: tuple[ControlPoint, ...], crs: CRS | None) -> "Grid":
        """A grid placed by control points: a plain affine one when that is within a tenth of a pixel."""
        if crs is not None and crs.is_geographic:
            # Longitudes run on past 180 degrees, so that a scene across the antimeridian stays in one piece.
            points = tuple(p._replace(x=p.x - 360 * round((p.x - points[0].x) / 360)) for p in points)
        # A spline cannot pass through one pixel twice.
        points = tuple({(p.row, p.col): p for p in points}.values())
        rows, cols, x, y = np.array(points).T
        design = np.column_stack([cols, rows, np.ones_like(rows)])
        fit, _, rank, _ = np.linalg.lstsq(design, np.column_stack([x, y]))
        transform = Affine(*fit.T.ravel().tolist())
        if rank < 3 or transform.is_degenerate:
            return cls(height, width)
        grid = cls(height, width, transform, crs)
        misfit_px = np.abs(np.array(grid.to_pixel(x, y)) - [rows, cols]).max()
        return grid if misfit_px < 0.1 else replace(grid, control_points=points)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def window(self) -> Window:
        return Window(0, 0, self.height, self.width)

    @property
    def is_georeferenced(self) -> bool:
        return self.crs is not None and (self.crs.is_projected or self.crs.is_geographic)

    def to_world(self, rows: np.ndarray, cols: np.ndarray, crs: Any = None) -> Pair:
        """The (x, y) of pixel coordinates, in `crs` or the grid's own."""
        if self.control_points:
            x, y = _evaluate(self._splines[0], rows, cols)
        else:
            x, y = _apply(self.transform, cols, rows)
        return (x, y) if crs is None else reproject(x, y, self.crs, crs)

    def to_pixel(self, x: np.ndarray, y: np.ndarray, crs: Any = None) -> Pair:
        """The (row, column) of world coordinates that are in `crs` or the grid's own."""
        if crs is not None:
            x, y = reproject(x, y, crs, self.crs)
            if self.crs is not None and self.crs.is_geographic:
                # A grid may run past 180 degrees, where a projection returns negative longitudes.
                middle = _apply(self.transform, self.width / 2, self.height / 2)[0]
                x = x - 360 * np.round((np.nan_to_num(x, posinf=0) - middle) / 360)
        if self.control_points:
            return _evaluate(self._splines[1], x, y)
        cols, rows = _apply(~self.transform, x, y)
        return rows, cols

    def outline(self) -> Pair:
        """The (rows, columns) of points round the grid's edge, dense enough to be reprojected."""
        side = np.linspace(0, 1, 16, endpoint=False)
        rows = np.concatenate([0 * side, side, 0 * side + 1, 1 - side])
        return rows * self.height, np.roll(rows, -len(side)) * self.width

    def bounds(self, crs: Any = None) -> tuple[float, float, float, float]:
        """West, south, east and north, in `crs` or the grid's own."""
        x, y = self.to_world(*self.outline(), crs)
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    def project(self, rows: np.ndarray, cols: np.ndarray, other: "Grid") -> Pair:
        """Pixel coordinates of this grid as pixel coordinates of `other`."""
        crs = self.crs if self.is_georeferenced and other.is_georeferenced else None
        return other.to_pixel(*self.to_world(rows, cols), crs)

    def locate(self, window: Window, other: "Grid") -> Pair:
        """Where the centres of a window's pixels lie on `other`, as arrays that broadcast to its shape."""
        if self.control_points or other.control_points or self.crs != other.crs:
            return _smooth(lambda rows, cols: self.project(rows, cols, other), window, self._smooth_step_px)
        rows = np.arange(window.row, window.bottom)[:, None] + 0.5
        cols = np.arange(window.col, window.right)[None, :] + 0.5
        between = ~other.transform @ self.transform
        if between.b == between.d == 0:
            return rows * between.e + between.f, cols * between.a + between.c
        return _apply(between, cols, rows)[::-1]

    def coincides(self, other: "Grid") -> bool:
        """Whether both have the same pixels, to a hundredth of one, however their CRSs are spelt."""
        if self.shape != other.shape:
            return False
        outline = self.outline()
        return self == other or np.allclose(self.project(*outline, other), outline, rtol=0, atol=0.01)

    def overlaps(self, other: "Grid", margin_px: float = 0) -> bool:
        """Whether the other grid's extent comes within `margin_px` of this one."""
        with np.errstate(invalid="ignore"):
            rows, cols = other.project(*other.outline(), self)
        spans = (rows, self.height), (cols, self.width)
        return all(axis.max() > -margin_px and axis.min() < side + margin_px for axis, side in spans)

    def coarser(self, factor: int) -> "Grid":
        """The grid whose pixels are `factor` by `factor` of these, from the same corner."""
        points = tuple(p._replace(row=p.row / factor, col=p.col / factor) for p in self.control_points)
        shape = -(-self.height // factor), -(-self.width // factor)
        return Grid(*shape, self.transform @ Affine.scale(factor), self.crs, points)

    @cached_property
    def pixel_size_m(self) -> float | None:
        """The side of a square with the middle pixel's true ground area. None without a georeference."""
        if not self.is_georeferenced:
            return None
        size = float(np.sqrt(self._areas_m2(np.array([self.height / 2]), np.array([self.width / 2]))[0]))
        return size if np.isfinite(size) and size > 0 else None

    def pixel_areas_m2(self, window: Window) -> np.ndarray:
        """The true area of each pixel on the WGS 84 ellipsoid, whatever the projection."""
        return _smooth(lambda rows, cols: (self._areas_m2(rows, cols),), window, self._smooth_step_px)[0]

    def _areas_m2(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        def position(row_step: float, col_step: float) -> np.ndarray:
            return _earth_centred(*self.to_world(rows + row_step, cols + col_step, LONLAT))

        with np.errstate(invalid="ignore"):
            sides = position(0.5, 0) - position(-0.5, 0), position(0, 0.5) - position(0, -0.5)
            return np.nan_to_num(np.linalg.norm(np.cross(*sides), axis=-1))

    @property
    def _smooth_step_px(self) -> int:
        """Projections are linear to a few centimetres over 2 km."""
        return int(np.clip(2000 / (self.pixel_size_m or 1), 1, 32))

    @cached_property
    def _splines(self) -> tuple[Any, Any]:
        from scipy.interpolate import RBFInterpolator

        points = np.array(self.control_points)
        return RBFInterpolator(points[:, :2], points[:, 2:]), RBFInterpolator(points[:, 2:], points[:, :2])


def as_crs(spelling: Any) -> CRS | None:
    """A CRS from an EPSG code, text or another library's object."""
    try:
        return CRS.from_user_input(spelling) if spelling else None
    except (CRSError, ValueError) as error:
        raise InputError(f"{spelling!r} is not a coordinate system. Give one such as EPSG:32634.") from error


def reproject(x: np.ndarray, y: np.ndarray, source: Any, target: Any) -> Pair:
    """Coordinates in another CRS. Points outside its domain become infinite."""
    if source is target:
        return x, y
    wkt = [crs if isinstance(crs, str) else crs.to_wkt() for crs in (source, target)]
    return _transformer(*wkt).transform(*np.broadcast_arrays(x, y))


@lru_cache(maxsize=64)
def _transformer(source: str, target: str) -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(source, target, always_xy=True)


def _apply(transform: Affine, x: Any, y: Any) -> Pair:
    a, b, c, d, e, f = transform[:6]
    return a * x + b * y + c, d * x + e * y + f


def _evaluate(spline: Any, first: np.ndarray, second: np.ndarray) -> Pair:
    points = np.stack(np.broadcast_arrays(first, second), axis=-1)
    # A matrix product rounds each row in its own way, so a ring's ends stay equal only if they are worked out once.
    distinct, order = np.unique(points.reshape(-1, 2), axis=0, return_inverse=True)
    with np.errstate(invalid="ignore"):
        result = spline(distinct)[order].reshape(points.shape)
    return result[..., 0], result[..., 1]


def _earth_centred(longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
    radius_m, eccentricity2 = 6378137.0, 6.69437999014e-3
    lon, lat = np.radians(longitude), np.radians(latitude)
    normal = radius_m / np.sqrt(1 - eccentricity2 * np.sin(lat) ** 2)
    across = normal * np.cos(lat)
    return np.stack([across * np.cos(lon), across * np.sin(lon), normal * (1 - eccentricity2) * np.sin(lat)], -1)


def _smooth(function: Callable[..., tuple[np.ndarray, ...]], window: Window, step_px: int) -> Any:
    """Smooth functions at a window's pixel centres, interpolated from a lattice fixed to the grid."""
    axes = []
    for start, stop in (window.row, window.bottom), (window.col, window.right):
        node, offset = np.divmod(np.arange(start, stop), step_px)
        axes.append((np.arange(node[0], node[-1] + 2) * step_px + 0.5, node - node[0], offset / step_px))
    (rows, above, down), (cols, left, across) = axes
    results = []
    with np.errstate(invalid="ignore"):
        for nodes in function(*np.meshgrid(rows, cols, indexing="ij")):
            lines = nodes[:, left] + np.diff(nodes, axis=1)[:, left] * across
            results.append(lines[above] + np.diff(lines, axis=0)[above] * down[:, None])
    return tuple(results)
