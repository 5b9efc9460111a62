"""A map's classes as strata, and their true areas."""

from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sarcover import engine
from sarcover.assess.zonal.ground import Ground
from sarcover.core.legend import Class, Legend
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.rasters.trust import MISSING, read_doubts

UNCERTAIN = "Left uncertain"
# Sums of decimals depend on their order, and so does a draw, so the tiles are fixed.
TILE_PX = 512
# Pixels along a row of a tile count as equal if their areas differ by less than this.
_EVEN = 1e-3


class Runs(NamedTuple):
    strata: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    hectares: np.ndarray


class Tally(NamedTuple):
    """By tile, the pixels and hectares of ground in no stratum and then of each. `found` is each point's stratum."""

    tiles: list[Window]
    pixels: np.ndarray
    hectares: np.ndarray
    found: np.ndarray

    @property
    def areas(self) -> np.ndarray:
        return self.hectares[:, 1:].sum(0)


class Strata(ClassMap):
    """The map inside the polygons of `area`. With `trust`, the ground that its model left uncertain is one more class.

    Without a georeference, a pixel counts as a square metre.
    """

    def __init__(self, classes: ClassMap, area: Any = None, trust: Any = None, encoding: str | None = None) -> None:
        self.classes, self.grid, self.name, self.legend = classes, classes.grid, classes.name, classes.legend
        self.ground, self.area, self.area_name = Ground(classes.grid), None, ""
        self.doubts = None if trust is None else read_doubts(trust, classes)
        if self.doubts:
            self.legend = Legend((*classes.legend, Class(max(classes.legend.ids, default=0) + 1, UNCERTAIN, "#d9d9d9")))
        if area is not None:
            from sarcover.assess.zonal.zones import placed_polygons
            from sarcover.labels.geometry import read_polygons, source_name
            from sarcover.rasters.burning import Shapes

            self.area_name = source_name(area)
            self.area = Shapes(placed_polygons(read_polygons(area, encoding=encoding), self.ground, self.area_name))

    def read(self, window: Window) -> np.ndarray:
        block = self.classes.read(window)
        if self.doubts and block.min() == NO_CLASS:
            block[(block == NO_CLASS) & (self.doubts(window) != MISSING)] = len(self.classes.legend)
        if self.area:
            block[self.area.last(window) < 0] = NO_CLASS
        return block

    def whole(self) -> "Strata":
        """The same, inside the area and out."""
        whole = copy(self)
        whole.area = None
        return whole

    def classes_only(self) -> "Strata":
        plain = copy(self)
        plain.doubts, plain.legend = None, self.classes.legend
        return plain

    def leaves_untested(self, tally: Tally) -> bool:
        """Whether there is uncertain ground, and none of the points that were looked up lies on it."""
        last = len(self.legend) - 1
        return bool(self.doubts and tally.areas[last] and last not in tally.found)

    def holds(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """Which points are on the grid and in the area, whether or not they have a class."""
        inside = (rows >= 0) & (rows < self.grid.height) & (cols >= 0) & (cols < self.grid.width)
        if self.area:
            inside &= within(self.area.shapes, rows, cols).any(0)
        return inside

    def runs(self, block: np.ndarray, tile: Window) -> Runs:
        """A tile's pixels as runs along its rows, which are few beside the pixels, and in which areas are equal."""
        rows, cols = np.arange(tile.row, tile.bottom), np.array([tile.col, tile.col + tile.width // 2, tile.right - 1])
        probed, begins = self.ground.hectares(rows[:, None], cols), np.ones(tile.shape, bool)
        if even := (np.ptp(probed, axis=1) <= _EVEN * probed[:, 1]).all():
            np.not_equal(block[:, 1:], block[:, :-1], out=begins[:, 1:])
        starts = np.flatnonzero(begins)
        lengths = np.append(starts[1:], block.size) - starts
        if even:
            each = probed[:, 1].repeat(np.diff(np.searchsorted(starts, np.arange(tile.height + 1) * tile.width)))
        else:
            each = self.ground.hectares(rows[:, None], np.arange(tile.col, tile.right)).ravel()
        return Runs(block.take(starts), starts, lengths, each * lengths)

    def tally(self, rows: Any = (), cols: Any = ()) -> Tally:
        """Measure the strata, and look up some points on the way."""
        rows, cols, count = np.floor(rows), np.floor(cols), len(self.legend) + 1
        tiles = [tile for tile in self.grid.window.tiles(TILE_PX) if not self.area or self.area.near(tile).size]

        def measure(tile: Window) -> tuple[np.ndarray, ...]:
            runs = self.runs(block := self.read(tile), tile)
            bins = np.add(runs.strata, 1, dtype=np.intp)
            pixels, hectares = (np.bincount(bins, own, count) for own in (runs.lengths, runs.hectares))
            own = np.flatnonzero((rows >= tile.row) & (rows < tile.bottom) & (cols >= tile.col) & (cols < tile.right))
            return pixels, hectares, own, block[rows[own].astype(int) - tile.row, cols[own].astype(int) - tile.col]

        shape = len(tiles), count
        tally = Tally(tiles, np.zeros(shape), np.zeros(shape), np.full(len(rows), NO_CLASS))
        for index, (pixels, hectares, own, found) in enumerate(engine.run(measure, tiles, "Measuring the map")):
            tally.pixels[index], tally.hectares[index], tally.found[own] = pixels, hectares, found
        return tally


def without(classes: ClassMap, unlabelled: object) -> ClassMap:
    """The map with no class where it holds one of the `unlabelled` values, as if it had declared them."""
    blanks = unlabelled if isinstance(unlabelled, tuple) else ()
    kept = Legend(tuple(entry for entry in classes.legend if entry.id not in blanks))
    if len(kept) == len(classes.legend):
        return classes
    positions = {id: position for position, id in enumerate(kept.ids)}
    legend = replace(classes.legend, classes=kept.classes)
    return classes.recoded(legend, [positions.get(id, NO_CLASS) for id in classes.legend.ids])


def within(shapes: np.ndarray, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """For each polygon and each point, whether the polygon holds the centre of the point's pixel."""
    import shapely

    centres = shapely.points(*(np.floor(np.nan_to_num(axis, nan=-1e9)) + 0.500001 for axis in (cols, rows)))
    inside = np.zeros((len(shapes), len(centres)), bool)
    inside[*shapely.STRtree(centres).query(shapes, "intersects")] = True
    return inside
