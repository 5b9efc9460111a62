"""Reading one grid's pixels onto another by nearest neighbour, which is the only way for classes and masks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.rasters.pieces import pieces


def nearest(
    read: Callable[[Window], np.ndarray], source: Grid, target: Grid, window: Window, fill: np.generic, *bands: int
) -> np.ndarray:
    """The source pixel under the centre of each of the target window's pixels, or `fill` off the source.

    `bands` is the length of any axis that `read` gives before rows and columns.
    """
    # A centre that lies on an edge goes to the same side whatever the rounding.
    rows, cols = (np.floor(axis + 1e-7) for axis in target.locate(window, source))
    separable = rows.shape[1] == cols.shape[0] == 1
    inside = (rows >= 0) & (rows < source.height) & (cols >= 0) & (cols < source.width)
    result = np.full((*bands, *window.shape), fill)

    def picks(part: Window) -> tuple[Any, list[np.ndarray]]:
        """The part's pixels that are on the source, and the rows and columns under them."""
        own = inside[part.slices]
        if not separable:
            return (own,), [axis[part.slices][own].astype(np.intp) for axis in np.broadcast_arrays(rows, cols)]
        # Where the grids are parallel they are a rectangle, and one row and one column say it all.
        down, across = (np.flatnonzero(own.any(axis=axis)) for axis in (1, 0))
        places = [rows[part.row + down, 0].astype(np.intp), cols[0, part.col + across].astype(np.intp)]
        return Window.around(down, across).slices if down.size else (), places

    def under(part: Window) -> Window | None:
        down, across = picks(part)[1]
        return Window.around(down, across) if down.size else None

    for part, needed in pieces(Window(0, 0, *window.shape), under):
        own, (down, across) = picks(part)
        values, down, across = read(needed), down - needed.row, across - needed.col
        result[..., *part.slices][..., *own] = (
            values.take(down, -2).take(across, -1) if separable else values[..., down, across]
        )
    return result
