"""Shapes in pixel coordinates, where x is the column and y the row, burnt into pixels."""

import json
from typing import Any

import numpy as np
import shapely
from affine import Affine
from rasterio.features import rasterize

from sarcover.core.window import Window
from sarcover.io.raster_file import unplaced_allowed

# Shapes are moved by this much, so that an edge through a pixel's centre gives it to one side only.
_NUDGE_PX = 1e-6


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
        return _burn(self._outlines(window), window)

    def first_and_last(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        outlines = self._outlines(window)
        return _burn(outlines[::-1], window), _burn(outlines, window)

    def _outlines(self, window: Window) -> list[tuple[dict[str, Any], int]]:
        """GeoJSON, with large polygons cut down to the window. GEOS's writer is the quickest way there."""
        numbers = self.near(window)
        shapes, around = self.shapes[numbers], window.grow(2)
        large = (shapely.get_num_coordinates(shapes) > 200) & (shapely.get_dimensions(shapes) == 2)
        shapes[large] = shapely.clip_by_rect(shapes[large], around.col, around.row, around.right, around.bottom)
        parts, owners = shapely.get_parts(shapes, return_index=True)
        drawn = ~shapely.is_empty(parts)
        outlines = json.loads("[" + ",".join(shapely.to_geojson(parts[drawn])) + "]")
        return list(zip(outlines, numbers[owners[drawn]].tolist(), strict=True))


def _burn(outlines: list[tuple[dict[str, Any], int]], window: Window) -> np.ndarray:
    out = np.full(window.shape, -1, np.int32)
    if outlines:
        with unplaced_allowed():
            rasterize(outlines, out=out, transform=Affine.translation(window.col + _NUDGE_PX, window.row + _NUDGE_PX))
    return out
