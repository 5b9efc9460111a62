"""A raster of probabilities as a scorer's table, so that segments and zones can pool a network's scores too."""

from dataclasses import dataclass

import numpy as np

from sarcover.rasters.classmap import NO_CLASS
from sarcover.units.pooling import winners


@dataclass(frozen=True)
class Scored:
    """A pixel is uncertain, and has no class, unless its best score is above `dominance`."""

    dominance: float = 0.0

    def classify(self, table: np.ndarray) -> np.ndarray:
        classes = winners(table)
        return np.where(table.max(axis=0) > self.dominance, classes, NO_CLASS) if self.dominance else classes

    def score(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.classify(table), table

    def evidence(self, table: np.ndarray) -> np.ndarray:
        return table

    def pool(self, totals: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        return totals / pixels
