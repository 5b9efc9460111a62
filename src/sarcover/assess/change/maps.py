"""Two class maps on the first one's grid, under one legend, without the ground that either doubts."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from sarcover.assess.change.alignment import align
from sarcover.assess.change.kinds import told_apart
from sarcover.assess.change.legends import under_one_legend
from sarcover.assess.change.options import ChangeOptions
from sarcover.assess.change.patches import DOUBTED, MISSING, PAIRS
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.io.tiles import TileStore
from sarcover.models.domain import SIZE_TOLERANCE
from sarcover.rasters import trust
from sarcover.rasters.classmap import NO_CLASS, ClassMap, StoredMap
from sarcover.rasters.nearest import nearest
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.regridding import pixel_ratio

_DOUBT, _PLANES = NO_CLASS - 1, 3


class MapPair:
    """`trusts` are each date's raster from `predict --trust`, or None."""

    def __init__(self, before: ClassMap, after: ClassMap, trusts: tuple[Any, Any], options: ChangeOptions) -> None:
        self.names, self.tags = told_apart(before.name, after.name), (before.tags, after.tags)
        before, after = copy(before), copy(after)
        before.name, after.name = self.names
        self.before, self.after = maps = under_one_legend(before, after, options.match_by)
        self.grid, self.legend, self.classes = before.grid, self.before.legend, max(len(self.before.legend), 1)
        self._first, self._second = (_trusted(own, source) for own, source in zip(maps, trusts, strict=True))
        self._placed, self.shift = align(_Indicators(self.before), _Indicators(self.after), self.names, options.shift)
        if max(ratio := pixel_ratio(self._placed, self.grid), 1 / ratio) > SIZE_TOLERANCE:
            note(
                f"The pixels of {after.name} are {ratio:.2g} times the size of those of {before.name}, so detail that "
                "only the finer map has counts as change. --min-area leaves out the small patches."
            )

    def states(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        first, second = self._first(window), self._onto(self._second, window)
        states = first.astype(np.int32) * self.classes + second + PAIRS
        lower = np.minimum(first, second)
        states[lower == NO_CLASS], states[lower == _DOUBT] = MISSING, DOUBTED
        return states, np.empty((0, *window.shape), np.float32)

    @property
    def after_on_grid(self) -> ClassMap:
        return StoredMap(self.before, TileStore(self.grid.window, np.int16, partial(self._onto, self.after.read)))

    def _onto(self, read: Callable[[Window], np.ndarray], window: Window) -> np.ndarray:
        if self._placed == self.grid:
            return read(window)
        return nearest(read, self._placed, self.grid, window, np.int16(NO_CLASS))


def _trusted(classes: ClassMap, source: Any) -> Callable[[Window], np.ndarray]:
    if source is None:
        return classes.read
    doubts = trust.read_doubts(source, classes)

    def read(window: Window) -> np.ndarray:
        doubt = doubts(window)
        return np.where((doubt == trust.Doubt.NONE) | (doubt == trust.MISSING), classes.read(window), np.int16(_DOUBT))

    return read


class _Indicators(Raster):
    """A map as a picture whose edges are its boundaries. Its planes are the lowest bits of a class's position."""

    def __init__(self, classes: ClassMap) -> None:
        self.classes, self.grid = classes, classes.grid
        self.bands = (Band("class", "score"),) * min(max(len(classes.legend) - 1, 1).bit_length(), _PLANES)
        marks = np.arange(len(classes.legend)) >> np.arange(len(self.bands))[:, None] & 1
        self._shades = np.pad(marks.astype(np.float32), ((0, 0), (0, 1)), constant_values=np.nan)

    def read(self, window: Window) -> np.ndarray:
        return self._shades.take(self.classes.read(window), axis=1)
