"""From what the user drew or clicked to pixels, and from a segment to its outline."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely

from sarcover.core.earth import unwrapped
from sarcover.core.errors import InputError
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.io.polygons import trace
from sarcover.rasters.burning import Shapes
from sarcover.workspace import pictures
from sarcover.workspace.home import Workspace
from sarcover.workspace.results import Ring
from sarcover.workspace.studio import assistant
from sarcover.workspace.studio.forms import Brush, Polygon, Segment
from sarcover.workspace.studio.opening import Easel

MOST_CROSSING_POINTS, MOST_STROKE_PX = 300, 200_000


class Area(NamedTuple):
    """`mask` gives the area's pixels in any part of `box`."""

    box: Window
    mask: Callable[[Window], np.ndarray]


def area_of(home: Workspace, easel: Easel, shape: Brush | Polygon | Segment) -> Area | None:
    """None where it misses the image."""
    if isinstance(shape, Segment):
        pixel = pictures.pixel_at(easel.grid, *shape.point)
        return pixel and segment_at(home, easel, pixel.row, pixel.col, shape.level)
    lon, lat = np.array(shape.points).T
    rows, cols = easel.grid.to_pixel(lon, lat, LONLAT)
    if not (np.abs([rows, cols]) < 1e8).all():
        raise InputError("That reaches too far from the image. Zoom in, and draw it again.")
    points = np.column_stack([cols, rows])
    parts = _polygon(points) if isinstance(shape, Polygon) else _stroke(points, shape.radius_px)
    if not np.isfinite(bounds := shapely.total_bounds(parts)).all():
        return None
    left, top, right, bottom = np.floor(bounds)
    box, shapes = (
        Window.around(np.array([top, bottom]), np.array([left, right])).clip(easel.grid.window),
        Shapes(parts),
    )
    return Area(box, lambda window: shapes.last(window) >= 0) if min(box.shape) else None


def _polygon(points: np.ndarray) -> np.ndarray:
    polygon = shapely.Polygon(points)
    if len(points) > MOST_CROSSING_POINTS and not polygon.is_valid:
        raise InputError("That outline is long and crosses itself. Draw it in smaller parts.")
    return np.array([shapely.make_valid(polygon, method="structure", keep_collapsed=False)])


def _stroke(points: np.ndarray, radius_px: float) -> np.ndarray:
    """Each step is widened by itself, since the outline of a whole scribble takes for ever to find."""
    points = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    steps = shapely.linestrings(np.stack([points[:-1], points[1:]], 1)) if len(points) > 1 else shapely.points(points)
    if shapely.length(steps).sum() > MOST_STROKE_PX:
        raise InputError("That stroke is too long. Zoom in, or use the polygon.")
    # A wider brush covers every pixel that its line passes.
    return np.r_[shapely.buffer(steps, radius_px, quad_segs=32), steps if radius_px < 1 else steps[:0]]


def segment_at(home: Workspace, easel: Easel, row: int, col: int, level: int) -> Area | None:
    index = assistant.index_of(home, easel)
    if (found := index.segment_at(row, col, min(level, index.levels - 1))) is None:
        return None
    box, mask = found
    return Area(box, lambda window: mask[window.within(box)])


def outline(area: Area | None, grid: Grid) -> tuple[list[list[Ring]], int]:
    """Its polygons in degrees, and its number of pixels."""
    if area is None:
        return [], 0
    mask = area.mask(area.box)
    polygons = shapely.transform(
        trace(area.box, mask.astype(np.int16) - 1)[0], lambda xy: in_degrees(grid, xy[:, 1], xy[:, 0])
    )
    return rings_of(polygons), int(mask.sum())


def rings_of(shapes: Any) -> list[list[Ring]]:
    """The polygons in a shape or in several, as the coordinates of a GeoJSON MultiPolygon."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    polygons = (part for part in parts if part.geom_type == "Polygon" and not part.is_empty)
    return [[shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(part)] for part in polygons]


def in_degrees(grid: Grid, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """Pixel coordinates as rows of longitude and latitude, which stay together across the antimeridian."""
    lon, lat = grid.to_world(rows, cols, LONLAT)
    return np.column_stack([unwrapped(lon, lon[0]), lat]).round(8)
