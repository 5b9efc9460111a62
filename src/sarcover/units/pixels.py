"""Pixels as the unit to classify."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS
from sarcover.rasters.raster import Raster


class Scorer(Protocol):
    """A fitted learner. Tables are (feature, pixel), and what it returns is (class, pixel)."""

    def classify(self, table: np.ndarray) -> np.ndarray:
        """The number of each pixel's winning class."""

    def score(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The winners, and every class's probability."""

    def evidence(self, table: np.ndarray) -> np.ndarray:
        """What each pixel says for each class, in a form that adds up over pixels."""

    def pool(self, totals: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """The probabilities of groups of pixels, from their total evidence."""


class Units(Protocol):
    """A way to score a grid. Classes are the scorer's numbers, with NO_CLASS and NaN on missing ground."""

    def classes(self, window: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        """Only the wanted pixels need be right."""

    def scores(self, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The classes, and the probabilities as (class, row, column). Only the wanted pixels need be right."""


@dataclass(frozen=True)
class Pixels:
    """Each pixel on its own."""

    features: Raster
    scorer: Scorer

    def classes(self, window: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        table, usable = gather(self.features, window, wanted)
        return paint(self.scorer.classify(table).astype(np.int16), usable, NO_CLASS)

    def scores(self, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        table, usable = gather(self.features, window, wanted)
        winners, scores = self.scorer.score(table)
        return paint(winners.astype(np.int16), usable, NO_CLASS), paint(scores, usable, np.nan)


def gather(features: Raster, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The features of the wanted pixels that have them all, as (feature, pixel) in row order, and which those are."""
    usable, part = np.zeros(window.shape, bool), window
    if wanted is not None:
        if not wanted.any():
            return np.empty((len(features.bands), 0), np.float32), usable
        rows, cols = np.flatnonzero(wanted.any(axis=1)), np.flatnonzero(wanted.any(axis=0))
        part = Window.around(window.row + rows, window.col + cols)
    block, inner = features.read(part), part.within(window)
    usable[inner] = ~np.isnan(block.max(axis=0))
    if wanted is not None:
        usable &= wanted
    table = block.reshape(len(block), -1)
    return (table if usable[inner].all() else table.compress(usable[inner].ravel(), axis=1)), usable


def paint(values: np.ndarray, usable: np.ndarray, fill: float) -> np.ndarray:
    """Values for the usable pixels, on their last axis, put back on the grid."""
    if usable.all():
        return values.reshape(*values.shape[:-1], *usable.shape)
    result = np.full((*values.shape[:-1], *usable.shape), fill, values.dtype)
    result[..., usable] = values
    return result
