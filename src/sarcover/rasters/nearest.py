"""Reading one grid's pixels onto another by nearest neighbour, which is the only way for classes and masks."""

from collections.abc import Callable

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.rasters.pieces import pieces


def nearest(
    read: Callable[[Window], np.ndarray], source: Grid, target: Grid, window: Window, fill: np.generic
) -> np.ndarray:
    """The source pixel under the centre of each of the target window's pixels, or `fill` off the source."""
    # A centre that lies on an edge goes to the same side whatever the rounding.
    rows, cols = np.broadcast_arrays(*(np.floor(axis + 1e-7) for axis in target.locate(window, source)))
    inside = (rows >= 0) & (rows < source.height) & (cols >= 0) & (cols < source.width)
    result = np.full(window.shape, fill)

    def under(part: Window) -> Window | None:
        own = inside[part.slices]
        return Window.around(rows[part.slices][own], cols[part.slices][own]) if own.any() else None

    for part, needed in pieces(Window(0, 0, *window.shape), under):
        own = inside[part.slices]
        down, across = (axis[part.slices][own].astype(np.intp) for axis in (rows, cols))
        result[part.slices][own] = read(needed)[down - needed.row, across - needed.col]
    return result
