"""What a network trains on: batches of crops, and ground that is held out to judge it by. None of it needs torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sarcover.core.keys import random_keys
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.rasters.raster import Raster
from sarcover.units.crops import Crops
from sarcover.units.sampling import Sample

# The scaled inputs stop at this many standard deviations.
INPUT_LIMIT = 8.0
# Held-out cells take no more than this share of any class, or of the labels that a block could be cut from.
MOST_HELD_SHARE = 0.25
CHECK_PIXELS = 2**17


class Standardised(Raster):
    """Features less their mean, over their deviation. `scaling` has those as its two rows."""

    def __init__(self, features: Raster, scaling: np.ndarray) -> None:
        self.features, self.scaling = features, scaling[:, :, None, None]
        self.grid, self.bands = features.grid, features.bands

    def read(self, window: Window) -> np.ndarray:
        values = self.features.read(window)
        values -= self.scaling[0]
        values /= self.scaling[1]
        return np.clip(values, -INPUT_LIMIT, INPUT_LIMIT, out=values)


class HeldOut:
    """Square cells, drawn by position, that training never sees, nor the `gap_px` round them.

    None is drawn that would take too much of a class, so labels that lie in a few places give none at all.
    """

    def __init__(self, sample: Sample, share: float, cell_px: int, gap_px: int, seed: int) -> None:
        self.cell_px, self.gap_px = cell_px, gap_px
        places = np.column_stack([sample.pixels[:, 0], sample.pixels[:, 1:3] // cell_px])
        cells, which = np.unique(places, axis=0, return_inverse=True)
        amounts = np.zeros((len(cells), len(sample.counts)))
        np.add.at(amounts, (which, sample.classes), 1)
        # A cell costs the ground in its gap too.
        limit = amounts.sum(axis=0) * MOST_HELD_SHARE / (1 + gap_px / cell_px) ** 2
        held, chosen, wanted = np.zeros(len(limit)), list[int](), share * len(places)
        for cell in np.argsort(random_keys(seed, cells[:, 0] * 2**20 + cells[:, 1], cells[:, 2])):
            if held.sum() >= wanted or len(chosen) * cell_px**2 >= CHECK_PIXELS:
                break
            if (held + amounts[cell] <= limit).all():
                held += amounts[cell]
                chosen.append(cell)
        self.corners = cells[chosen if held.sum() >= wanted / 4 or len(chosen) > 7 else []] * [1, cell_px, cell_px]

    def covers(self, scene: int, margin_px: int, window: Window) -> np.ndarray:
        mask = np.zeros(window.shape, bool)
        for _, top, left in self.corners[self.corners[:, 0] == scene].tolist():
            if min((part := Window(top, left, self.cell_px, self.cell_px).grow(margin_px).clip(window)).shape):
                mask[part.within(window)] = True
        return mask

    def training(self, labels: Sequence[ClassMap]) -> list[ClassMap]:
        return [layer.where(partial(self._apart, scene)) for scene, layer in enumerate(labels)]

    def checking(self, labels: Sequence[ClassMap]) -> list[ClassMap]:
        return [layer.where(partial(self.covers, scene, 0)) for scene, layer in enumerate(labels)]

    def _apart(self, scene: int, window: Window) -> np.ndarray:
        return ~self.covers(scene, self.gap_px, window)


@dataclass(frozen=True)
class Lessons:
    """`corners` has rows of (scene, top, left), which a draw moves down and right, by up to its scene's `play_px`.

    `chances` weighs them. `checks` are the held-out crops, as inputs and labels. With `whole`, a crop has one label.
    `groups` are the lengths of runs of features whose importance is measured together.
    """

    crops: Crops
    size_px: int
    corners: np.ndarray
    play_px: np.ndarray
    chances: np.ndarray | None
    crops_per_epoch: int
    checks: tuple[np.ndarray, np.ndarray]
    whole: bool = False
    groups: Sequence[int] = ()

    def choose(self, count: int, random: np.random.Generator) -> np.ndarray:
        if self.chances is None:
            return random.integers(len(self.corners), size=count)
        return np.searchsorted(self.chances, random.random(count) * self.chances[-1])

    def conclude(self, logits: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray | None, dict[str, Any]]:
        """Given the trained network, anything to add to each class's logit for good, and what to record of that."""
        return None, {}

    def draw(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        corners = self.corners[self.choose(count, random)]
        corners[:, 1:] += random.integers(self.play_px[corners[:, 0]] + 1)
        inputs, labels = self.crops.cut(corners, self.size_px)
        return inputs, labels[:, 0, 0] if self.whole else labels


def balanced_accuracy(reference: np.ndarray, mapped: np.ndarray) -> float | None:
    """The mean recall of the classes that the reference holds."""
    labelled = reference != NO_CLASS
    totals = np.bincount(reference[labelled])
    right = np.bincount(reference[labelled], reference[labelled] == mapped[labelled], len(totals))
    return float(np.mean(right[totals > 0] / totals[totals > 0])) if totals.any() else None
