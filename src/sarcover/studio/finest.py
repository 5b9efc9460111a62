"""The smallest things that a click can label: a scene's segments, with the sprawling ones cut up."""

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io.tiles import TILE_PX
from sarcover.segments.joined import Segments
from sarcover.studio.boxes import enclose, longest_sides, row_runs

LONGEST_PX = 256
# A longer segment, such as a sea or a network of roads, is cut along cells of this side. Their edges wind, so that
# nobody takes one for the edge of a field.
CELL_PX = 120
WAVES_PX = (9, 97), (5, 41), (2, 17)


class Finest:
    """Ids from 1 to `count` with no gaps, and 0 for missing ground. `boxes` has a row for each, and for 0."""

    def __init__(self, segments: Segments) -> None:
        self._segments, extent = segments, segments.grid.window
        self._across = extent.width // CELL_PX + 3
        self._cells = self._across * (extent.height // CELL_PX + 3)
        parts = engine.run(self._parts, extent.tiles(TILE_PX), "Measuring segments")
        keys, boxes = (np.concatenate(column) for column in zip(*parts, strict=True))
        self._cut = longest_sides(enclose(boxes, keys // self._cells, segments.count + 1)) > LONGEST_PX
        self._cut[0] = False
        self._keys, ids = np.unique(np.append(self._kept(keys), 0), return_inverse=True)
        self.count, self.boxes = len(self._keys) - 1, enclose(boxes, ids[:-1], len(self._keys))

    def read(self, window: Window) -> np.ndarray:
        keys, runs = row_runs(self._read_keys(window), window)
        ids = np.searchsorted(self._keys, self._kept(keys)).astype(np.uint32)
        return np.repeat(ids, runs[:, 3] - runs[:, 1]).reshape(window.shape)

    def _read_keys(self, window: Window) -> np.ndarray:
        """Each pixel's segment and cell, as one number."""
        rows, cols = np.ogrid[window.slices]
        down, across = (rows + _sway(cols)) // CELL_PX + 1, (cols + _sway(rows)) // CELL_PX + 1
        return self._segments.read(window).astype(np.int64) * self._cells + down * self._across + across

    def _kept(self, keys: np.ndarray) -> np.ndarray:
        """The keys, without the cells of segments that stay whole."""
        return np.where(self._cut[keys // self._cells], keys, keys - keys % self._cells)

    def _parts(self, tile: Window) -> tuple[np.ndarray, np.ndarray]:
        keys, runs = row_runs(self._read_keys(tile), tile)
        distinct, which = np.unique(keys, return_inverse=True)
        return distinct, enclose(runs, which, len(distinct))


def _sway(along: np.ndarray) -> np.ndarray:
    waves = [height * np.sin(2 * np.pi * along / length) for height, length in WAVES_PX]
    return np.rint(np.sum(waves, axis=0)).astype(np.int64)
