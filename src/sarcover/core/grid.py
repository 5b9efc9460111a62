"""Where pixels lie on the ground.

Pixel coordinates are (row, column), with (0, 0) at the outer corner of the first pixel, so that its
centre is (0.5, 0.5). World coordinates are (x, y), longitude first.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from affine import Affine
from rasterio.crs import CRS
from rasterio.errors import CRSError

from sarcover.core.earth import earth_centred, unwrapped
from sarcover.core.errors import InputError
from sarcover.core.lattice import Lattice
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

    @classmethod
    def from_json(cls, record: Any) -> "Grid":
        points = tuple(ControlPoint(*point) for point in record["control_points"])
        return cls(record["height"], record["width"], Affine(*record["transform"]), record["crs"], points)

    def to_json(self) -> dict[str, Any]:
        place = {"transform": self.transform[:6], "crs": self.crs and self.crs.to_wkt(version="WKT2_2019")}
        return {"height": self.height, "width": self.width, **place, "control_points": self.control_points}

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
        return (x, y) if crs is None else self._reprojected(x, y, crs, outward=True)

    def to_pixel(self, x: np.ndarray, y: np.ndarray, crs: Any = None) -> Pair:
        """The (row, column) of world coordinates that are in `crs` or the grid's own."""
        if crs is not None:
            x, y = self._reprojected(x, y, crs, outward=False)
            if self.crs is not None and self.crs.is_geographic:
                # A grid may run past 180 degrees, where a projection returns negative longitudes.
                x = unwrapped(x, (self.transform @ (self.width / 2, self.height / 2))[0])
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
            lattice = self._lattice(window)
            rows, cols = map(lattice.spread, self.project(lattice.rows, lattice.cols, other))
            return rows, cols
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

    def offset_of(self, other: "Grid") -> Window | None:
        """The other grid as a window of this one, if its pixels are this one's."""
        corner = np.rint(other.project(np.zeros(1), np.zeros(1), self))
        if self.control_points or other.control_points or not np.isfinite(corner).all():
            return self.window if self == other else None
        window = Window(int(corner[0, 0]), int(corner[1, 0]), *other.shape)
        return window if self.cropped(window).coincides(other) else None

    def overlaps(self, other: "Grid", margin_px: float = 0) -> bool:
        """Whether the other grid's extent comes within `margin_px` of this one."""
        with np.errstate(invalid="ignore"):
            rows, cols = other.project(*other.outline(), self)
            # The outline of a global grid has no place in a local CRS, but then it holds this one's middle.
            middle = np.ravel(self.project(np.array([self.height / 2]), np.array([self.width / 2]), other))
        spans = (rows, self.height), (cols, self.width)
        near = all(axis.max() > -margin_px and axis.min() < side + margin_px for axis, side in spans)
        return near or bool(((middle > 0) & (middle < other.shape)).all())

    def coarser(self, factor: int) -> "Grid":
        """The grid whose pixels are `factor` by `factor` of these, from the same corner."""
        points = tuple(p._replace(row=p.row / factor, col=p.col / factor) for p in self.control_points)
        shape = -(-self.height // factor), -(-self.width // factor)
        return Grid(*shape, self.transform @ Affine.scale(factor), self.crs, points)

    def finer(self, factor: int) -> "Grid":
        """The grid that cuts each of these pixels into `factor` by `factor`."""
        return Grid(self.height * factor, self.width * factor, self.transform @ Affine.scale(1 / factor), self.crs)

    def cropped(self, window: Window) -> "Grid":
        """The grid of a window's pixels."""
        return Grid(*window.shape, self.transform @ Affine.translation(window.col, window.row), self.crs)

    @cached_property
    def pixel_size_m(self) -> float | None:
        """The side of a square with the middle pixel's true ground area. None without a georeference."""
        if not self.is_georeferenced:
            return None
        size = float(np.sqrt(self._areas_m2(np.array([self.height / 2]), np.array([self.width / 2]))[0]))
        return size if np.isfinite(size) and size > 0 else None

    @property
    def is_true_to_scale(self) -> bool:
        """Whether it is projected, and the CRS's metre is one on the ground here, as Web Mercator's is not."""
        if not (self.crs and self.crs.is_projected and self.pixel_size_m):
            return False
        return (
            abs(abs(self.transform.determinant) ** 0.5 * self.crs.linear_units_factor[1] / self.pixel_size_m - 1) < 0.02
        )

    def describe(self) -> dict[str, Any]:
        size = {"height": self.height, "width": self.width, "crs": self.crs and self.crs.to_string()}
        if not self.pixel_size_m:
            return size
        degrees = [round(value, 6) for value in self.bounds(LONLAT)]
        return size | {
            "pixel_size_m": round(self.pixel_size_m, 3),
            "bounds": list(self.bounds()),
            "bounds_degrees": degrees,
        }

    def pixel_areas_m2(self, window: Window) -> np.ndarray:
        """The true area of each pixel on the WGS 84 ellipsoid, whatever the projection."""
        lattice = self._lattice(window)
        return lattice.spread(self._areas_m2(lattice.rows, lattice.cols))

    def _areas_m2(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(np.linalg.norm(np.cross(*self.sides_m(rows, cols)), axis=-1))

    def sides_m(self, rows: np.ndarray, cols: np.ndarray) -> Pair:
        """The steps of one pixel down and across at these points, as earth-centred vectors in metres."""

        def position(row_step: float, col_step: float) -> np.ndarray:
            return earth_centred(*self.to_world(rows + row_step, cols + col_step, LONLAT))

        return position(0.5, 0) - position(-0.5, 0), position(0, 0.5) - position(0, -0.5)

    def _reprojected(self, x: np.ndarray, y: np.ndarray, other: Any, outward: bool) -> Pair:
        if other is self.crs:
            return x, y
        return reproject(x, y, self._wkt, other) if outward else reproject(x, y, other, self._wkt)

    @cached_property
    def _wkt(self) -> str | None:
        """Writing it takes longer than projecting a tile's corners."""
        return self.crs and self.crs.to_wkt()

    def _lattice(self, window: Window) -> Lattice:
        """Projections are linear to a few centimetres over 2 km."""
        return Lattice(window, int(np.clip(2000 / (self.pixel_size_m or 1), 1, 32)))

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
