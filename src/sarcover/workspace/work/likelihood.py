"""A presence model's likelihood, kept beside its map."""

from pathlib import Path

import numpy as np

from sarcover.core.window import Window
from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import Stored
from sarcover.rasters.raster import Band, Raster
from sarcover.workspace import colours, stored


class Likelihood(Raster):
    """The last band of a file of scores, which is that of Present."""

    def __init__(self, file: Stored) -> None:
        self.file, self.grid, self.bands = file, file.grid, (Band("Present", "score"),)
        self.tags = {key: value for key, value in file.tags.items() if key != "sarcover_request"}

    def read(self, window: Window) -> np.ndarray:
        return self.file.read_bands(window, [len(self.file.bands) - 1]).data


def keep(scores: Path, folder: Path) -> None:
    likelihood = Likelihood(RasterFile(scores))
    likelihood.write(folder / stored.LIKELIHOOD)
    colours.write(likelihood, colours.ramp_spans(colours.LIKELIHOOD), folder / stored.LIKELIHOOD_DISPLAY)
