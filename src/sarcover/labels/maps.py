"""Opening a finished map, whether sarcover or another program made it."""

from typing import Any

from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.io.csv_grid import CsvGrid
from sarcover.io.stored import Stored
from sarcover.labels.classing import classify
from sarcover.labels.legends import read_legend
from sarcover.labels.rasters import Codes, RasterClasses, RasterSource, open_classes, stored_legend
from sarcover.labels.source import LabelOptions
from sarcover.rasters.classmap import ClassMap


def read_map(source: Any, *, grid: Grid | None = None, **options: Any) -> ClassMap:
    """A class map on its own grid, from a raster, a CSV grid or an array. `grid` places the last two.

    The options are `legend`, `unlabelled` and `encoding`, as for labels. A raster that declares no
    no-data value keeps 0 as a class, so that no ground is dropped unasked; in a CSV grid 0 is missing
    unless -1 occurs.
    """
    if isinstance(source, ClassMap):
        return source
    settings = LabelOptions(**options | {"predicted": True})
    stored = source if isinstance(source, Stored) else open_classes(source, settings.encoding, grid)
    own = stored_legend(stored)
    given = read_legend(settings.legend, settings.encoding) if settings.legend not in (None, "none") else None
    result: ClassMap
    if own is not None and not given and settings.unlabelled is None:
        positions = {id: position for position, id in enumerate(own.ids)}
        result = RasterClasses(Codes(stored, grid or stored.grid, stored.bands[0].nodata), own, positions)
    else:
        opened = RasterSource(stored, grid or stored.grid, settings, given)
        # As if -1 were the blank, which makes 0 a class.
        opened.has_negatives |= not isinstance(stored, CsvGrid) and given is None
        result = classify([opened], settings, given, None)[0]
    result.tags = {
        key: value for key, value in stored.tags.items() if key.startswith("sarcover_") or key == "simulated"
    }
    return result


def with_class_zero(classes: ClassMap) -> ClassMap:
    """A CSV map read again with 0 as a class, if it holds zeros that were taken as missing.

    The file itself shows that 0 is a class only by holding -1, which a map with no gaps does not.
    """
    if not isinstance(classes, RasterClasses) or not isinstance(classes.codes.stored, CsvGrid):
        return classes
    again = read_map(classes.codes.stored, grid=classes.grid, unlabelled=-1)
    if 0 in classes.legend.ids or 0 not in again.legend.ids:
        return classes
    note(f"The labels have a class 0, so 0 in {classes.name} was compared as that class, and not as missing.")
    return again
