"""Shapes in pixel coordinates, where x is the column and y the row, burnt into pixels."""

import json
from typing import Any

import numpy as np
import shapely
from affine import Affine
from rasterio.features import rasterize

from sarcover.core.window import Window
from sarcover.io.raster_file import unplaced_allowed

# Shapes are moved by this much, so that an edge through a pixel's centre gives it to one side only,
# and a point on a pixel's upper or left edge is in that pixel.
_NUDGE_PX = 1e-6
# Spans that are painted at once, which bounds the memory however many shapes overlap.
_SPANS = 8192


def box(window: Window) -> Any:
    return shapely.box(window.col, window.row, window.right, window.bottom)


class Shapes:
    """Indexed shapes. A polygon takes the pixels whose centres it holds; a line or a point, those it passes."""

    def __init__(self, shapes: np.ndarray) -> None:
        self.shapes, self._tree = shapes, shapely.STRtree(shapes)

    def near(self, window: Window) -> np.ndarray:
        """The numbers of the shapes whose bounds meet the window, in order."""
        return np.sort(self._tree.query(box(window.grow(1))))

    def last(self, window: Window) -> np.ndarray:
        """For each pixel, the number of the last shape on it, or -1."""
        return self.first_and_last(window)[1]

    def first_and_last(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """For each pixel, the numbers of the first and the last shape on it, or -1."""
        parts, numbers = self._parts(window)
        filled = shapely.get_dimensions(parts) == 2
        starts, stops, owners = _spans(parts[filled], window)
        first, last = _paint(starts, stops, numbers[filled][owners], window)
        if not filled.all():
            # GEOS's writer is the quickest way to the GeoJSON that GDAL takes.
            outlines = json.loads("[" + ",".join(shapely.to_geojson(parts[~filled])) + "]")
            numbered = list(zip(outlines, numbers[~filled].tolist(), strict=True))
            # Seen as unsigned, -1 is the largest number.
            first = np.minimum(first.view(np.uint32), _trace(numbered[::-1], window).view(np.uint32)).view(np.int32)
            last = np.maximum(last, _trace(numbered, window))
        return first, last

    def _parts(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Single polygons, lines and points, with their shapes' numbers. Large polygons are cut to the window."""
        numbers = self.near(window)
        parts, around = self.shapes[numbers], window.grow(2)
        large = (shapely.get_num_coordinates(parts) > 200) & (
            shapely.get_type_id(parts) != shapely.GeometryType.GEOMETRYCOLLECTION
        )
        large &= shapely.get_dimensions(parts) == 2
        parts[large] = shapely.clip_by_rect(parts[large], around.col, around.row, around.right, around.bottom)
        while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
            parts, owners = shapely.get_parts(parts, return_index=True)
            numbers = numbers[owners]
        drawn = ~shapely.is_empty(parts)
        return parts[drawn], numbers[drawn].astype(np.int32)


def _spans(polygons: np.ndarray, window: Window) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each run of a row's pixel centres that is inside a polygon: its flat start, its stop and the polygon.

    This is the even-odd scan line for all polygons at once, which spares the cost of handing each to GDAL.
    """
    rings, ring_owners = shapely.get_rings(polygons, return_index=True)
    xy, vertex_rings = shapely.get_coordinates(rings, return_index=True)
    x, y = xy.T + (_NUDGE_PX - 0.5)
    row_below = np.clip(np.ceil(y), window.row, window.bottom).astype(np.intp)
    edges = np.flatnonzero((vertex_rings[1:] == vertex_rings[:-1]) & (row_below[1:] != row_below[:-1]))
    # Every edge runs downwards, so that neighbours agree on the one they share.
    rises = y[edges] > y[edges + 1]
    top, bottom = edges + rises, edges + ~rises
    rows, crossed = ranges(row_below[top], row_below[bottom])
    top, bottom = top[crossed], bottom[crossed]
    across = x[top] + (rows - y[top]) / (y[bottom] - y[top]) * (x[bottom] - x[top])
    cols = np.clip(np.ceil(across), window.col, window.right).astype(np.intp)
    flat, owners = (rows - window.row) * window.width + cols - window.col, ring_owners[vertex_rings[top]]
    order = np.lexsort((flat, owners))
    return flat[order[::2]], flat[order[1::2]], owners[order[::2]]


def _paint(starts: np.ndarray, stops: np.ndarray, numbers: np.ndarray, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest number on each pixel, found for the pieces between the spans' ends."""
    cuts, which = np.unique(np.concatenate([starts, stops, [0, window.height * window.width]]), return_inverse=True)
    starts, stops = which[:-2].reshape(2, -1)
    lowest, highest = np.full((2, len(cuts) - 1), -1, np.int32)
    for begin in range(0, len(starts), _SPANS):
        batch = slice(begin, begin + _SPANS)
        pieces, spans = ranges(starts[batch], stops[batch])
        np.minimum.at(lowest.view(np.uint32), pieces, numbers[batch][spans].view(np.uint32))
        np.maximum.at(highest, pieces, numbers[batch][spans])
    lengths = np.diff(cuts)
    return lowest.repeat(lengths).reshape(window.shape), highest.repeat(lengths).reshape(window.shape)


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every integer from each start up to its stop, and the number of the range that it is in."""
    lengths = stops - starts
    which = np.arange(len(starts)).repeat(lengths)
    return np.arange(len(which)) + (stops - lengths.cumsum())[which], which


def _trace(outlines: list[tuple[dict[str, Any], int]], window: Window) -> np.ndarray:
    out = np.full(window.shape, -1, np.int32)
    with unplaced_allowed():
        rasterize(outlines, out=out, transform=Affine.translation(window.col - _NUDGE_PX, window.row - _NUDGE_PX))
    return out
