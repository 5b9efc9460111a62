"""Segments and zones as the unit to classify: their pixels' evidence is pooled."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field

from sarcover import engine
from sarcover.core.settings import Settings
from sarcover.core.window import Window
from sarcover.io.tiles import TILE_PX, TileStore, tiles_under
from sarcover.kernels import regions
from sarcover.rasters.classmap import NO_CLASS
from sarcover.rasters.raster import Raster
from sarcover.segments.lattice import Segmentation, Tile
from sarcover.units.pixels import Scorer, Units, gather, paint

# In a blend, this part of a pixel's scores is its own. The rest is its segment's, averaged over the levels and raised
# to a power, as a segment is surer than its average pixel. So a segment settles its doubtful pixels, and cannot outvote
# one that is sure, as those of a thin line are.
OWN_SHARE, SHARPNESS = 0.8, 8
# The broadest level often spans two classes. It is good context for the trees, and a poor judge.
BLEND_LEVELS = 3


class Pooling(Settings):
    """The unit `segments` gives each one class. `blend` mixes a pixel's own scores with its segment's at each level.

    With several `passes`, the scores of as many segmentations are averaged, as each errs in other places.
    """

    unit: Literal["pixels", "segments", "blend"] = "pixels"
    passes: int = Field(1, ge=1, le=16)


class PooledSegments:
    """With `halo`, a segment pools its pixels in the neighbouring tiles too."""

    def __init__(
        self, features: Raster, scorer: Scorer, segmentation: Segmentation, pooling: Pooling, halo: bool
    ) -> None:
        self.features, self.scorer, self.segmentation = features, scorer, segmentation
        self.pooling, self.halo, self.extent = pooling, halo, features.grid.window
        self._classes = TileStore(self.extent, np.int16, self._tile_classes)

    def classes(self, window: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        if wanted is not None and list(tiles_under(window, self.extent)) == [(window, window)]:
            return self._tile_classes(window, wanted)
        return self._classes.read(window)

    def scores(self, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        parts = []
        for core, part in tiles_under(window, self.extent):
            own = None if wanted is None else np.zeros(core.shape, bool)
            if wanted is not None and own is not None:
                own[part.within(core)] = wanted[part.within(window)]
            parts.append((part, self._score(core, own)[:, *part.within(core)]))
        scores = np.empty((len(parts[0][1]), *window.shape), np.float32)
        for part, own in parts:
            scores[:, *part.within(window)] = own
        return winners(scores), scores

    def _tile_classes(self, core: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        return winners(self._score(core, wanted))

    def _score(self, core: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        tiles = [self.segmentation.tile(core, variant) for variant in range(self.pooling.passes)]
        area, blend = tiles[0].extent if self.halo else core, self.pooling.unit == "blend"
        levels = range(BLEND_LEVELS) if blend else [self.segmentation.evidence.level]
        if wanted is not None:
            wanted = np.any([_with_their_segments(tile, levels[-1], core, wanted, area) for tile in tiles], axis=0)
        table, usable = gather(self.features, area, wanted)
        evidence = paint(self.scorer.evidence(table), usable, np.nan)
        scores = np.zeros((len(evidence), *core.shape), np.float32)
        if blend:
            scores += OWN_SHARE * self.scorer.pool(evidence[:, *core.within(area)], np.ones(1, np.float32))
        for tile in tiles:
            totals = regions.totals(np.where(usable, tile.part(area), -1), evidence, len(tile.sums))
            by_level = (tile.pooled(totals, level).T for level in levels)
            pooled = np.mean([self.scorer.pool(sums[1:], np.maximum(sums[0], 1)) for sums in by_level], axis=0)
            if blend:
                pooled **= SHARPNESS
                pooled *= (1 - OWN_SHARE) / np.maximum(pooled.sum(axis=0), 1e-30)
            pooled = np.pad(pooled / len(tiles), ((0, 0), (0, 1)), constant_values=np.nan).astype(np.float32)
            scores += pooled.take(tile.part(core), axis=1)
        return scores


class PooledZones:
    """Each of the user's zones gets one class. Ground in no zone is scored by `others`.

    `zones` gives a window's zone numbers, which are negative outside them all.
    """

    def __init__(
        self,
        features: Raster,
        scorer: Scorer,
        zones: Callable[[Window], np.ndarray],
        others: Units,
        valid: Callable[[Window], np.ndarray],
    ) -> None:
        self.zones, self.others, self.valid = zones, others, valid

        def add_up(window: Window) -> tuple[np.ndarray, np.ndarray]:
            numbers = zones(window)
            table, usable = gather(features, window, numbers >= 0)
            present, labels = np.unique(numbers[usable], return_inverse=True)
            return present, regions.totals(labels.astype(np.int32)[None], scorer.evidence(table)[:, None], len(present))

        numbers, parts = zip(*engine.run(add_up, features.grid.window.tiles(TILE_PX), "Pooling zones"), strict=True)
        self.numbers, which = np.unique(np.concatenate(numbers), return_inverse=True)
        totals = np.zeros((len(self.numbers), parts[0].shape[1]))
        np.add.at(totals, which, np.concatenate(parts))
        self.table = scorer.pool(totals.T[1:], totals.T[0]).astype(np.float32)

    def classes(self, window: Window, wanted: np.ndarray | None = None) -> np.ndarray:
        inside, outside, places = self._find(window)
        outside = outside if wanted is None else outside & wanted
        classes = self.others.classes(window, outside) if outside.any() else np.full(window.shape, NO_CLASS, np.int16)
        classes[inside] = self.table.argmax(axis=0)[places]
        return classes

    def scores(self, window: Window, wanted: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        inside, outside, places = self._find(window)
        if outside.any():
            classes, scores = self.others.scores(window, wanted)
        else:
            classes = np.full(window.shape, NO_CLASS, np.int16)
            scores = np.full((len(self.table), *window.shape), np.nan, np.float32)
        classes[inside], scores[:, inside] = self.table.argmax(axis=0)[places], self.table[:, places]
        return classes, scores

    def _find(self, window: Window) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        numbers, valid = self.zones(window), self.valid(window)
        inside = valid & (numbers >= 0)
        return inside, valid & ~inside, np.searchsorted(self.numbers, numbers[inside])


def winners(scores: np.ndarray) -> np.ndarray:
    """The first of the highest scores along the first axis, or NO_CLASS for NaN. Plane by plane beats `argmax`."""
    classes, best = np.full(scores.shape[1:], NO_CLASS, np.int16), np.full(scores.shape[1:], -1, np.float32)
    for number, plane in enumerate(scores):
        classes += (plane > best) * (np.int16(number) - classes)
        np.maximum(best, plane, out=best)
    return classes


def _with_their_segments(tile: Tile, level: int, core: Window, wanted: np.ndarray, area: Window) -> np.ndarray:
    """The pixels of the area that share a segment with a wanted one."""
    groups = np.append(tile.levels[level], -1)
    return np.isin(groups, groups[tile.part(core)[wanted]])[tile.part(area)]
