"""Units whose scores a network has given already, so that segments and zones can pool them too."""

from dataclasses import dataclass

import numpy as np

from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS
from sarcover.rasters.raster import Raster
from sarcover.units.pixels import Units
from sarcover.units.pooling import winners


class Scored:
    """The scorer for a table that holds probabilities."""

    def classify(self, table: np.ndarray) -> np.ndarray:
        return winners(table)

    def score(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return winners(table), table

    def evidence(self, table: np.ndarray) -> np.ndarray:
        return table

    def pool(self, totals: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        return totals / pixels


@dataclass(frozen=True)
class Dominant:
    """A pixel is uncertain, and has no class, unless its best score is above `least_score`. It keeps its scores."""

    units: Units
    least_score: float

    def classes(self, window: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        return self.scores(window)[0]

    def scores(self, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        classes, scores = self.units.scores(window, wanted)
        return np.where(scores.max(axis=0) > self.least_score + 1e-6, classes, NO_CLASS), scores


@dataclass(frozen=True)
class Smooth:
    """The classes of coarse units, with the scores of a raster that is finer."""

    units: Units
    likelihood: Raster

    def classes(self, window: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        return self.units.classes(window, wanted)

    def scores(self, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        classes = self.classes(window, wanted)
        return classes, np.where(classes == NO_CLASS, np.float32(np.nan), self.likelihood.read(window))
