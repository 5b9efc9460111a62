"""A compressed store in memory, for class arrays and masks that are costly to make and read many times."""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from sarcover.core.window import Window

TILE_PX = 512


class TileStore:
    """Tiles on a fixed lattice. With `make`, a tile is made when it is first read; otherwise `put` them."""

    def __init__(self, extent: Window, dtype: Any, make: Callable[[Window], np.ndarray] | None = None) -> None:
        self.extent, self.dtype, self._make = extent, np.dtype(dtype), make
        self._tiles: dict[tuple[int, int], bytes] = {}

    def put(self, tile: Window, values: np.ndarray) -> None:
        values = np.asarray(values, self.dtype)
        uniform = (values == values.flat[0]).all()
        self._tiles[tile.row, tile.col] = zlib.compress((values[:1, :1] if uniform else values).tobytes(), 1)

    def read(self, window: Window) -> np.ndarray:
        result = np.empty(window.shape, self.dtype)
        for part in window.tiles(TILE_PX):
            corner = part.row - part.row % TILE_PX, part.col - part.col % TILE_PX
            tile = Window(*corner, TILE_PX, TILE_PX).clip(self.extent)
            if corner not in self._tiles and self._make is not None:
                self.put(tile, self._make(tile))
            values = np.frombuffer(zlib.decompress(self._tiles[corner]), self.dtype)
            result[part.within(window)] = values if values.size == 1 else values.reshape(tile.shape)[part.within(tile)]
        return result
