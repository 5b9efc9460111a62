"""Pixels as the unit to classify."""

from dataclasses import dataclass

import numpy as np

from sarcover.core.window import Window
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene


@dataclass(frozen=True)
class Pixels:
    """A scene's pixels and their features.

    Where the scene is finer than the model, the features lie on a grid that is `factor` times coarser,
    and the pixels of one coarse cell share a column of the table.
    """

    scene: Scene
    features: Raster
    factor: int = 1

    def gather(self, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """A table of (feature, column) for the wanted pixels, and each pixel's column: -1 if it has none."""
        columns = np.full(window.shape, -1, np.int32)
        part = window
        if wanted is not None:
            if not wanted.any():
                return np.empty((len(self.features.bands), 0), np.float32), columns
            part = Window.around(
                window.row + np.flatnonzero(wanted.any(axis=1)), window.col + np.flatnonzero(wanted.any(axis=0))
            )
        rows, cols = (np.arange(axis.start, axis.stop) // self.factor for axis in part.slices)
        coarse = Window.around(rows, cols)
        block = self.features.read(coarse)
        table = block.reshape(len(block), -1)
        if self.factor == 1:
            # A band's features are all missing together, so one of each band's will tell.
            usable = ~np.isnan(block[:: len(block) // len(self.scene.bands)]).any(axis=0)
        else:
            usable = self.scene.valid.read(part)
        if wanted is not None:
            usable &= wanted[part.within(window)]
        if self.factor == 1:
            table = table if usable.all() else table.compress(usable.ravel(), axis=1)
            order = np.arange(table.shape[1])
        else:
            cells = (rows[:, None] - coarse.row) * coarse.width + (cols - coarse.col)
            used, order = np.unique(cells[usable], return_inverse=True)
            table = table.take(used, axis=1)
        columns[part.within(window)][usable] = order
        return table, columns
