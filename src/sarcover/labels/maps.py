"""Opening a finished map, whether sarcover or another program made it."""

from typing import Any

from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.io.csv_grid import CsvGrid
from sarcover.io.stored import Stored
from sarcover.labels.legends import read_legend
from sarcover.labels.rasters import Codes, RasterClasses, RasterSource, open_classes, stored_legend
from sarcover.labels.reading import classify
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
    settings = LabelOptions(**options)
    stored = source if isinstance(source, Stored) else open_classes(source, settings.encoding, grid)
    own, given = stored_legend(stored), settings.legend and read_legend(settings.legend, settings.encoding)
    result: ClassMap
    if own is not None and not given and settings.unlabelled is None:
        positions = {id: position for position, id in enumerate(own.ids)}
        result = RasterClasses(Codes(stored, grid or stored.grid, stored.bands[0].nodata), own, positions)
    else:
        opened = RasterSource(stored, grid or stored.grid, settings, given)
        opened.has_negatives |= not isinstance(stored, CsvGrid) and not isinstance(given, Legend)
        result = classify([opened], settings, given, None)[0]
    result.tags = {
        key: value for key, value in stored.tags.items() if key.startswith("sarcover_") or key == "simulated"
    }
    return result
