"""What a vast raster of integers holds, judged by the ground under some zones and a sample of the rest."""

import numpy as np

from sarcover import engine
from sarcover.assess.zonal.zones import Zones
from sarcover.core.grid import Grid
from sarcover.core.runs import recode, runs
from sarcover.core.window import Window
from sarcover.io.stored import Stored
from sarcover.rasters.classmap import LEGEND_TAG, NO_CLASS, ClassMap

# A raster up to this size is read whole.
VAST_PIXELS = 2**26
_SAMPLES, _SAMPLE_PX = 8, 128


class Glimpse(Stored):
    """One row of the distinct values that were seen, described as the file is. It stops past `most` of them."""

    def __init__(self, stored: Stored, zones: Zones, most: int) -> None:
        self.stored, whole = stored, stored.grid.window
        self.name, self.dtype, self.bands, self.tags = stored.name, stored.dtype, stored.bands, stored.tags
        self.palette, self.has_mask = stored.palette, stored.has_mask
        rows, cols = (((np.arange(_SAMPLES) + 0.5) * side // _SAMPLES).astype(int).tolist() for side in whole.shape)
        samples = [Window(row, col, _SAMPLE_PX, _SAMPLE_PX).clip(whole) for row in rows for col in cols]
        batches = [samples, *(list(own.windows().values()) for own in zones.pieces.batches(whole_blocks=True))]

        def distinct(windows: list[Window]) -> np.ndarray:
            return np.unique(np.concatenate([runs(stored.read(own).compressed())[0] for own in windows]))

        self.values = np.empty(0, stored.dtype)
        for found in engine.run(distinct, batches, "Reading values"):
            self.values = np.union1d(self.values, found)
            if len(self.values) > most:
                break
        self.grid = Grid(1, len(self.values))

    @staticmethod
    def suits(stored: Stored, zones: Zones) -> bool:
        plain = len(stored.bands) == 1 and stored.dtype.kind in "iu" and LEGEND_TAG not in stored.tags
        return plain and zones.shapes is not None and stored.grid.height * stored.grid.width > VAST_PIXELS

    def read(self, window: Window) -> np.ma.MaskedArray:
        return np.ma.MaskedArray(self.values[None, None, window.col : window.right])


class Glimpsed(ClassMap):
    """The whole file, with the classes that `row`, the map of its glimpse, gives its values."""

    def __init__(self, glimpse: Glimpse, row: ClassMap) -> None:
        self.glimpse, self.grid, self.legend, self.name = glimpse, glimpse.stored.grid, row.legend, glimpse.name
        self.positions = np.append(row.read(row.grid.window)[0], NO_CLASS).astype(np.int16)

    def read(self, window: Window) -> np.ndarray:
        block = self.glimpse.stored.read(window)[0]
        positions = recode(block.data, self.glimpse.values, self.positions)
        positions[np.ma.getmaskarray(block)] = NO_CLASS
        return positions
