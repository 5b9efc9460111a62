"""RGB masks whose colours are themselves the codes, as #rrggbb, so that a mapping can merge them."""

import re
from collections.abc import Iterable

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.legend import MAX_CLASSES, Class, Legend
from sarcover.core.runs import tally
from sarcover.io.stored import Stored
from sarcover.labels.rasters import BLANK, Codes


def listed_colours(legend: Legend | None) -> Legend | None:
    """A class for each colour that a mapping has as a code."""
    return _palette(str(code) for code in (legend.codes if legend else ()) if re.fullmatch("#[0-9a-f]{6}", str(code)))


def found_colours(stored: Stored, grid: Grid) -> Legend | None:
    """A class for each colour of an RGB mask. None for any other raster, and for greys, which are numbers."""
    codes, found = Codes(stored, grid, stored.bands[0].nodata), set[int]()
    if not codes.in_colour:
        return None
    for _, part in engine.blocks(lambda window: tally(codes.read(window)), grid.window, "Reading labels"):
        found |= part.keys() - {BLANK}
        if len(found) > MAX_CLASSES:
            return None
    return _palette(f"#{colour:06x}" for colour in found) if any(colour % 0x010101 for colour in found) else None


def _palette(colours: Iterable[str]) -> Legend | None:
    classes = tuple(Class(id, colour, colour) for id, colour in enumerate(sorted(colours), 1))
    return Legend(classes, by_name=True) if classes else None
