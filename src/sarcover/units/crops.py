"""Square crops of features and labels, cut at any place from scenes of any size."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.io.tiles import TILE_PX
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.rasters.raster import Raster

SHELF_PX = 128


class Crops:
    """Each scene's inputs and labels, on one grid. A block is worked out when it is first touched, and kept on disk.

    Inputs are (row, column, feature) in half precision, with NaN for missing. A missing pixel has no label.
    """

    def __init__(self, inputs: Sequence[Raster], labels: Sequence[ClassMap]) -> None:
        self.inputs, self.labels, self._spool = inputs, labels, Spool(compress=False)

    def cut(self, corners: np.ndarray, size_px: int) -> tuple[np.ndarray, np.ndarray]:
        """A batch of inputs and one of labels, for rows of (scene, top, left). A crop may reach past its scene."""
        inputs = np.full((len(corners), size_px, size_px, len(self.inputs[0].bands)), np.nan, np.float16)
        labels = np.full(inputs.shape[:3], NO_CLASS, np.int16)
        for index, (scene, top, left) in enumerate(corners.tolist()):
            crop, extent = Window(top, left, size_px, size_px), self.inputs[scene].grid.window
            for square in inside.squares(SHELF_PX) if min((inside := crop.clip(extent)).shape) else ():
                block = next(square.squares(TILE_PX)).clip(extent)
                self._spool.get((scene, block), partial(self._shelve, scene, block))
                part = square.clip(crop).clip(extent)
                for batch, stored in zip((inputs, labels), self._spool.get((scene, *square[:2])), strict=True):
                    batch[index][part.within(crop)] = stored[part.within(square)]
        return inputs, labels

    def _shelve(self, scene: int, block: Window) -> list[np.ndarray]:
        inputs, labels = self.inputs[scene].read(block), self.labels[scene].read(block)
        labels[missing := np.isnan(inputs).any(axis=0)] = NO_CLASS
        inputs[:, missing] = np.nan
        inputs = np.moveaxis(inputs, 0, -1).astype(np.float16, order="C")
        for square in block.tiles(SHELF_PX):
            self._spool.put((scene, *square[:2]), [inputs[square.within(block)], labels[square.within(block)]])
        return []
