"""Where not to trust a map: a raster on the map's grid, of its confidence and its doubts."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike
from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import Stored
from sarcover.rasters.classmap import ClassMap

BANDS, MISSING = ("confidence", "doubt"), 255


class Doubt(IntEnum):
    """The values of the second band. Where several apply, the highest is kept."""

    NONE = 0
    UNCERTAIN = 1
    UNFAMILIAR = 2
    LAYOVER = 3
    SHADOW = 4


def read_doubts(source: PathLike | Stored, classes: ClassMap) -> Callable[[Window], np.ndarray]:
    """What gives each pixel's Doubt in a window of the map, or MISSING where the scene had no value."""
    stored = source if isinstance(source, Stored) else RasterFile(source)
    if tuple(band.name for band in stored.bands) != BANDS:
        raise InputError(f"{stored.name} does not say where to trust a map. Write one with `predict --trust`.")
    if not stored.grid.coincides(classes.grid):
        raise InputError(f"{stored.name} is not on the grid of {classes.name}. Give the one that was made with it.")
    return lambda window: stored.read_bands(window, [1]).data[0]
