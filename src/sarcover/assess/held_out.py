"""The map of a scene in which each piece of test ground is as the model that had not seen it mapped it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from sarcover import engine
from sarcover.assess.patches import PatchTable
from sarcover.core.legend import Class, Legend
from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.rasters.classmap import MODEL_TAG, NO_CLASS, ClassMap

ERRORS = Legend((Class(1, "Right", "#a9cfe5"), Class(2, "Wrong", "#d7301f"), Class(3, "Given no class", "#fdb863")))
# Beside the positions of classes and NO_CLASS, which is test ground that the model left blank.
UNTESTED = -2
Read = Callable[[Window], np.ndarray]


class HeldOut(NamedTuple):
    """`errors` has the legend ERRORS, on just the ground that the figures count."""

    classes: ClassMap
    errors: ClassMap


class Gathering:
    """The folds' maps of one scene, compressed as they come. Any number can share a spool."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._block_px = spool, engine.current().block_px
        self._keys: dict[tuple[int, int], list[object]] = {}

    def add(self, window: Window, block: np.ndarray) -> None:
        """One fold's block of the engine's lattice, with UNTESTED off its test ground."""
        self._spool.put(key := object(), [block])
        self._keys.setdefault(window[:2], []).append(key)

    def read(self, window: Window) -> np.ndarray:
        result = np.full(window.shape, UNTESTED, np.int16)
        for square in window.squares(self._block_px):
            for key in self._keys.get(square[:2], ()):
                (block,), part = self._spool.get(key), square.clip(window)
                np.maximum(result[part.within(window)], block[part.within(square)], out=result[part.within(window)])
        return result


def of_pixels(gathered: Gathering, labels: ClassMap, simulated: bool) -> HeldOut:
    """`labels` have only the classes that were tested."""

    def classes(window: Window) -> np.ndarray:
        block = gathered.read(window)
        if block.max() == UNTESTED:
            return np.full_like(block, NO_CLASS)
        return np.where(labels.read(window) == NO_CLASS, NO_CLASS, np.maximum(block, NO_CLASS))

    return _held_out(classes, partial(_errors, gathered.read, labels.read), labels, simulated)


def of_patches(table: PatchTable, labels: ClassMap, simulated: bool) -> HeldOut:
    """Of one scene's patches. Those that are mapped and not tested have a class and no error."""
    size_px = int(table.places[:1, 3].sum()) or max(labels.grid.shape)

    def painter(values: np.ndarray) -> Read:
        cells = table.painted(values, labels.grid, size_px, NO_CLASS)
        return lambda window: cells[np.ix_(*window.cells(size_px))]

    mapped = painter(table.mapped)
    return _held_out(mapped, partial(_errors, mapped, painter(table.reference)), labels, simulated)


def _errors(mapped: Read, reference: Read, window: Window) -> np.ndarray:
    block = mapped(window)
    if block.max() == UNTESTED:
        return np.full_like(block, NO_CLASS)
    truth = reference(window)
    errors = (block != truth).astype(np.int16) + (block == NO_CLASS)
    errors[(block == UNTESTED) | (truth == NO_CLASS)] = NO_CLASS
    return errors


def _held_out(classes: Read, errors: Read, like: ClassMap, simulated: bool) -> HeldOut:
    tags = {"simulated": "true"} if simulated else {}
    return HeldOut(
        _Painted(classes, like, like.legend, "the held-out map", tags | {MODEL_TAG: "{}"}),
        _Painted(errors, like, ERRORS, "the held-out errors", tags),
    )


class _Painted(ClassMap):
    def __init__(self, read: Read, like: ClassMap, legend: Legend, name: str, tags: Mapping[str, str]) -> None:
        self._read, self.grid, self.legend, self.name, self.tags = read, like.grid, legend, name, tags

    def read(self, window: Window) -> np.ndarray:
        return self._read(window)
