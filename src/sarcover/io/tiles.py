"""Class arrays and masks that are costly to make and are read many times."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from sarcover.core.window import Window
from sarcover.io.spool import Spool

TILE_PX = 512


def tiles_under(window: Window, extent: Window) -> Iterator[tuple[Window, Window]]:
    """Each tile of the fixed lattice that a window meets, clipped to the extent, and the window's part of it."""
    return ((square.clip(extent), square.clip(window)) for square in window.squares(TILE_PX))


class TileStore:
    """Compressed tiles. With `make`, a tile is made when it is first read; otherwise `put` them."""

    def __init__(self, extent: Window, dtype: Any, make: Callable[[Window], np.ndarray] | None = None) -> None:
        self.extent, self.dtype, self._make, self._spool = extent, np.dtype(dtype), make, Spool()

    def put(self, tile: Window, values: np.ndarray) -> None:
        self._spool.put(tile[:2], self._packed(values))

    def read(self, window: Window) -> np.ndarray:
        result = np.empty(window.shape, self.dtype)
        for tile, part in tiles_under(window, self.extent):
            (values,) = self._spool.get(tile[:2], partial(self._made, tile) if self._make else None)
            result[part.within(window)] = values if values.size == 1 else values[part.within(tile)]
        return result

    def _made(self, tile: Window) -> list[np.ndarray]:
        assert self._make is not None
        return self._packed(self._make(tile))

    def _packed(self, values: np.ndarray) -> list[np.ndarray]:
        values = np.asarray(values, self.dtype)
        return [values[:1, :1] if (values == values.flat[0]).all() else values]
