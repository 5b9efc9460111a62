"""A user's zones, such as field boundaries, as numbers on a grid."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sarcover.core.errors import LabelError
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.vector_file import is_vector
from sarcover.labels.rasters import Codes, open_classes
from sarcover.rasters.nearest import nearest


def read_zones(source: Any, grid: Grid, working: Grid) -> Callable[[Window], np.ndarray]:
    """A function that gives the zone of each pixel of `working`, or a negative number for none.

    The source is polygons, or a raster of ids in which no-data and negative values are no zone. One with no
    georeference lies on `grid`. Where polygons overlap, the last one has the pixel.
    """
    if is_vector(source):
        # Imported here, as zones in a raster need no geometry libraries.
        from sarcover.labels.geometry import place, read_polygons, source_name
        from sarcover.rasters.burning import Shapes

        return Shapes(place(read_polygons(source), working, source_name(source))).last
    stored = open_classes(source, grid=grid)
    codes = Codes(stored, grid, stored.bands[0].nodata)
    if not codes.aligned and not grid.overlaps(stored.grid):
        raise LabelError(
            f"The zones in {stored.name} do not overlap the scene. Check their place and coordinate system."
        )
    return codes.read if grid is working else lambda window: nearest(codes.read, grid, working, window, np.int32(-1))
