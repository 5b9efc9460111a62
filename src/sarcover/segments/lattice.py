"""A scene's segments, tile by tile on a fixed lattice."""

from functools import partial
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sarcover.core.runs import tally
from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.io.tiles import TILE_PX
from sarcover.kernels import regions
from sarcover.radar.looks import correlation_area
from sarcover.radar.survey import survey
from sarcover.rasters.scene import Scene
from sarcover.segments.partition import THRESHOLDS, Evidence, partition

# Each tile is segmented with this much of its neighbours, so that a segment at its edge is judged whole.
HALO_PX = 32
# A tile and its neighbours, in steps down and across.
AROUND = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
CENTRE = AROUND.index((0, 0))
FINENESS_LIMITS = 0.01, 100


class Tile(NamedTuple):
    """The segments of one tile and its halo, which together cover `extent`.

    `labels` are as `partition` gives them. `levels[level, segment]` is a segment's number at a coarser level. `sums`
    has a row for each segment: its pixels, then its total power in each band. `sums` is split by the tile
    that the pixels lie in, as (segment, tile, column), in the order of AROUND.
    """

    extent: Window
    labels: np.ndarray
    levels: np.ndarray
    sums: np.ndarray

    def part(self, window: Window) -> np.ndarray:
        return self.labels[window.within(self.extent)]

    def pooled(self, table: np.ndarray, level: int) -> np.ndarray:
        """For each segment, the total of a table's rows over all that it is merged with at a level."""
        totals = np.zeros((self.levels[level].max(initial=-1) + 1, *table.shape[1:]))
        np.add.at(totals, self.levels[level], table)
        return totals[self.levels[level]]


class Link(NamedTuple):
    """A neighbouring tile, its place in AROUND, and for each level and segment one of its own that matches, or -1."""

    core: Window
    place: int
    tile: Tile
    matches: np.ndarray


class Segmentation:
    """Tiles are segmented when they are first asked for, and kept. None depends on another, or on the workers."""

    def __init__(self, scene: Scene, fineness: float = 1, largest_px: float = np.inf) -> None:
        self.raster, self.grid, self.largest_px = scene.raster, scene.grid, largest_px
        patches = survey(scene.raster.read, scene.grid.window, 16)
        areas = [correlation_area([patch[band] for patch in patches]) for band in range(len(scene.bands))]
        grain_px = float(np.sqrt(np.mean(areas)))
        self.evidence = Evidence(np.array([band.looks for band in scene.bands]) * fineness / grain_px, grain_px)
        self._spool = Spool()

    def segment(self, core: Window, variant: int = 0) -> tuple[Window, np.ndarray, np.ndarray, np.ndarray]:
        """A tile's extent, its power there, and what `partition` makes of that. Nothing is kept."""
        extent = self.extent(core)
        power = self.raster.read(extent)
        if np.isnan(power).any(axis=0).all():
            return extent, power, np.full(extent.shape, -1, np.int32), np.empty((len(THRESHOLDS), 0), np.int32)
        return extent, power, *partition(power, self.evidence, self.largest_px, variant)

    def tile(self, core: Window, variant: int = 0) -> Tile:
        return Tile(self.extent(core), *self._spool.get((core, variant), partial(self._make, core, variant)))

    def links(self, core: Window) -> list[Link]:
        """Two tiles' segments match where each holds most of the other, on the ground that both tiles see."""
        links = []
        # Last first: that is the tile that no worker on an earlier block has begun.
        for place, (down, across) in reversed(list(enumerate(AROUND))):
            other = Window(core.row + down * TILE_PX, core.col + across * TILE_PX, TILE_PX, TILE_PX).clip(
                self.grid.window
            )
            if place != CENTRE and other.height and other.width:
                links.append((other, place, self.tile(other)))
        tile = self.tile(core)
        return [Link(*link, _match(tile, link[2])) for link in links]

    def whole_sums(self, core: Window) -> np.ndarray:
        """(level, segment, column): the sums of each segment together with its matches in the neighbouring tiles."""

        def make() -> list[np.ndarray]:
            links, tile = self.links(core), self.tile(core)
            sums = np.array([tile.pooled(tile.sums, level) for level in range(len(tile.levels))])
            for level, link in product(range(len(sums)), links):
                found, beyond = link.matches[level], link.tile.pooled(link.tile.sums[:, CENTRE], level)
                sums[level, found >= 0, link.place] = beyond[found[found >= 0]]
            return [sums.sum(axis=2)]

        return self._spool.get((core, "whole"), make)[0]

    def extent(self, core: Window) -> Window:
        return core.grow(HALO_PX).clip(self.grid.window)

    def _make(self, core: Window, variant: int) -> list[np.ndarray]:
        extent, power, labels, levels = self.segment(core, variant)
        rows, cols = extent.cells(TILE_PX)
        places = 3 * (rows[:, None] - core.row // TILE_PX) + (cols - core.col // TILE_PX) + CENTRE
        sums = regions.totals(
            np.where(labels < 0, -1, len(AROUND) * labels + places), power, len(AROUND) * levels.shape[1]
        )
        return [labels, levels, sums.reshape(-1, len(AROUND), len(power) + 1)]


def _match(tile: Tile, other: Tile) -> np.ndarray:
    shared, size = tile.extent.clip(other.extent), len(other.sums) + 1
    pairs = tile.part(shared).astype(np.int64) * size + other.part(shared)
    overlaps = tally(pairs[pairs >= 0])
    (mine, theirs), pixels = np.divmod(np.fromiter(overlaps, np.int64), size), np.fromiter(overlaps.values(), float)
    matches = np.full(tile.levels.shape, -1, np.int32)
    for level, (own, others) in enumerate(zip(tile.levels, other.levels, strict=True)):
        first, second = own[mine], others[theirs]
        pair = np.unique(first.astype(np.int64) * size + second, return_inverse=True)[1]
        common, first_size, second_size = (np.bincount(keys, pixels)[keys] for keys in (pair, first, second))
        agreed = 2 * common > np.maximum(first_size, second_size)
        by_group = np.full(len(own), -1, np.int32)
        by_group[first[agreed]] = theirs[agreed]
        matches[level] = by_group[own]
    return matches


_made: WeakKeyDictionary[Scene, dict[tuple[float, float], Segmentation]] = WeakKeyDictionary()


def segmentation_of(scene: Scene, fineness: float, largest_px: float) -> Segmentation:
    """The one segmentation of a scene with these settings, which every fold and model shares while the scene lives."""
    own = _made.setdefault(scene, {})
    if (fineness, largest_px) not in own:
        own[fineness, largest_px] = Segmentation(scene, fineness, largest_px)
    return own[fineness, largest_px]
