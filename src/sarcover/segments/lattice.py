"""A scene's segments, tile by tile on a fixed lattice."""

from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.kernels import regions
from sarcover.radar.looks import correlation_area
from sarcover.radar.survey import survey
from sarcover.rasters.scene import Scene
from sarcover.segments.partition import THRESHOLDS, Evidence, partition

# Each tile is segmented with this much of its neighbours, so that a segment at its edge is judged whole.
HALO_PX = 32
FINENESS_LIMITS = 0.01, 100


class Tile(NamedTuple):
    """The segments of one tile and its halo, which together cover `extent`.

    `labels` are as `partition` gives them. `levels[level, segment]` is a segment's number at a coarser level. `sums`
    has a row for each segment: its pixels, then its total power in each band.
    """

    extent: Window
    labels: np.ndarray
    levels: np.ndarray
    sums: np.ndarray

    def part(self, window: Window) -> np.ndarray:
        return self.labels[window.within(self.extent)]

    def pooled(self, table: np.ndarray, level: int) -> np.ndarray:
        """For each segment, the total of a table's rows over all that it is merged with at a level."""
        totals = np.zeros((self.levels[level].max(initial=-1) + 1, table.shape[1]))
        np.add.at(totals, self.levels[level], table)
        return totals[self.levels[level]]


class Segmentation:
    """Tiles are segmented when they are first asked for, and kept. None depends on another, or on the workers."""

    def __init__(self, scene: Scene, fineness: float = 1, largest_px: float = np.inf) -> None:
        self.raster, self.grid, self.largest_px = scene.raster, scene.grid, largest_px
        patches = survey(scene.raster.read, scene.grid, 16)
        areas = [correlation_area([patch[band] for patch in patches]) for band in range(len(scene.bands))]
        grain_px = float(np.sqrt(np.mean(areas)))
        self.evidence = Evidence(np.array([band.looks for band in scene.bands]) * fineness / grain_px, grain_px)
        self._spool = Spool()

    def segment(self, core: Window, variant: int = 0) -> tuple[Window, np.ndarray, np.ndarray, np.ndarray]:
        """A tile's extent, its power there, and what `partition` makes of that. Nothing is kept."""
        extent = self._extent(core)
        power = self.raster.read(extent)
        if np.isnan(power).any(axis=0).all():
            return extent, power, np.full(extent.shape, -1, np.int32), np.empty((len(THRESHOLDS), 0), np.int32)
        return extent, power, *partition(power, self.evidence, self.largest_px, variant)

    def tile(self, core: Window, variant: int = 0) -> Tile:
        return Tile(self._extent(core), *self._spool.get((core, variant), partial(self._make, core, variant)))

    def _extent(self, core: Window) -> Window:
        return core.grow(HALO_PX).clip(self.grid.window)

    def _make(self, core: Window, variant: int) -> list[np.ndarray]:
        _, power, labels, levels = self.segment(core, variant)
        return [labels, levels, regions.totals(labels, power, levels.shape[1])]


_made: WeakKeyDictionary[Scene, dict[tuple[float, float], Segmentation]] = WeakKeyDictionary()


def segmentation_of(scene: Scene, fineness: float, largest_px: float) -> Segmentation:
    """The one segmentation of a scene with these settings, which every fold and model shares while the scene lives."""
    own = _made.setdefault(scene, {})
    if (fineness, largest_px) not in own:
        own[fineness, largest_px] = Segmentation(scene, fineness, largest_px)
    return own[fineness, largest_px]
