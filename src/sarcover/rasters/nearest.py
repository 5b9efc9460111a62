"""Reading one grid's pixels onto another by nearest neighbour, which is the only way for classes and masks."""

from collections.abc import Callable

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window

# The most source pixels that are read at once, however much finer they are.
_READ_PIXELS = 2**22


def nearest(
    read: Callable[[Window], np.ndarray], source: Grid, target: Grid, window: Window, fill: np.generic
) -> np.ndarray:
    """The source pixel under the centre of each of the target window's pixels, or `fill` off the source."""

    def pick(rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        inside = (rows >= 0) & (rows < source.height) & (cols >= 0) & (cols < source.width)
        result = np.full(rows.shape, fill)
        if inside.any():
            down, across = rows[inside].astype(np.intp), cols[inside].astype(np.intp)
            needed = Window.around(down, across)
            if needed.height * needed.width > _READ_PIXELS:
                axis = int(np.argmax(rows.shape))
                halves = zip(np.array_split(rows, 2, axis), np.array_split(cols, 2, axis), strict=True)
                return np.concatenate([pick(*half) for half in halves], axis)
            result[inside] = read(needed)[down - needed.row, across - needed.col]
        return result

    # A centre that lies on an edge goes to the same side whatever the rounding.
    return pick(*np.broadcast_arrays(*(np.floor(axis + 1e-7) for axis in target.locate(window, source))))
