"""The exact part of each pixel that a polygon covers."""

from collections.abc import Iterator

import numpy as np
import shapely
from exactextract import exact_extract
from exactextract.feature import FeatureSource, JSONFeature
from exactextract.raster import NumPyRasterSource

from sarcover.core.window import Window


def covered_pixels(shapes: np.ndarray, window: Window) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each polygon in pixel coordinates: the window's pixels that it meets, in row order, and their cover."""
    # exactextract counts y upwards.
    source = _Polygons(shapely.to_wkb(shapely.transform(shapes, lambda xy: xy * [1, -1])))
    raster = NumPyRasterSource(np.zeros(window.shape, np.uint8), window.col, -window.bottom, window.right, -window.row)
    found = (feature["properties"] for feature in exact_extract(raster, source, ["cell_id", "coverage"]))
    return [(own["cell_id"], own["coverage"]) for own in found]


class _Polygon(JSONFeature):
    def __init__(self, wkb: bytes) -> None:
        super().__init__({})
        self.wkb = wkb

    def geometry(self) -> bytes:
        return self.wkb


class _Polygons(FeatureSource):
    """Polygons as WKB, which spares the trip through GeoJSON that a GeoDataFrame would take."""

    def __init__(self, wkbs: np.ndarray) -> None:
        super().__init__()
        self.wkbs = wkbs

    def __iter__(self) -> Iterator[_Polygon]:
        return map(_Polygon, self.wkbs)

    def count(self) -> int:
        return len(self.wkbs)

    def srs_wkt(self) -> None:
        return None
