"""Keeping a segment from carrying training labels across the gap to test ground."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sarcover.assess.splits import Split
from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.io.tiles import TILE_PX, tiles_under
from sarcover.models.examples import Examples
from sarcover.models.recipe import Recipe
from sarcover.rasters.classmap import NO_CLASS
from sarcover.rasters.nearest import nearest
from sarcover.segments.lattice import Segmentation

Side = Callable[[int, int, Window], np.ndarray]


def guarded(split: Split, examples: Examples, recipes: Sequence[Recipe]) -> Split:
    """The split, guarded for each segmentation through which one of the recipes could learn test ground by heart."""
    if split.shares_scenes:
        leaky = {
            (own.fineness, own.largest_segment_px, own.sensors): own
            for own in (recipe.features for recipe in recipes if recipe.leaks_by_segment)
        }
        for features in leaky.values():
            scenes = examples.with_sensors(features.sensors).scenes
            split = _Guard(split, examples, [features.segmentation(entry.working) for entry in scenes])
    return split


class _Guard(Split):
    """A test pixel is left out if its segment, at the broadest level, holds any training label.

    That alone would leave little but small segments to test. So first, among folds, a segment that has more labels on
    the test side than on the training side gives up its training labels. Beside a test area none does, since the
    model that is trained there is the one that is kept.
    """

    def __init__(self, split: Split, examples: Examples, segmentations: list[Segmentation]) -> None:
        self.split, self.examples, self.segmentations, self._spool = split, examples, segmentations, Spool()
        self.folds, self.names, self.least_training_share = split.folds, split.names, split.least_training_share
        promise = "" if split.guards_segments else " No tested pixel's segment holds a training label."
        self.description = split.description + promise
        self.guards_segments = True
        grids = [layer.grid for layer in examples.labels]
        self._same_ground = [
            [
                j
                for j, other in enumerate(grids)
                if j != i and grid.is_georeferenced and other.is_georeferenced and grid.overlaps(other)
            ]
            for i, grid in enumerate(grids)
        ]

    def ground(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self.split.ground(fold, scene, window)

    def training(self, fold: int, scene: int, window: Window) -> np.ndarray:
        training = self.split.training(fold, scene, window)
        return training & self._paint(self._may_train, fold, scene, window) if self.folds > 1 else training

    def testing(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self.split.testing(fold, scene, window) & self._paint(self._is_unseen, fold, scene, window)

    def _may_train(self, fold: int, scene: int, core: Window) -> list[np.ndarray]:
        training, testing = (self._count(side, fold, scene, core) for side in (self.split.training, self.split.testing))
        return [training >= testing]

    def _is_unseen(self, fold: int, scene: int, core: Window) -> list[np.ndarray]:
        return [self._count(self.training, fold, scene, core) == 0]

    def _count(self, side: Side, fold: int, scene: int, core: Window) -> np.ndarray:
        """For each segment of a tile, the labelled pixels of one side in all that it is joined with, in any tile."""

        def counts(own: Window) -> np.ndarray:
            return self._spool.get((side, fold, scene, own), partial(self._count_tile, side, fold, scene, own))[0]

        segmentation = self.segmentations[scene]
        total = counts(core).copy()
        for link in segmentation.links(core):
            total += np.append(counts(link.core), 0)[link.matches].max(axis=0)
        tile = segmentation.tile(core)
        most = np.zeros(len(total))
        np.maximum.at(most, tile.levels[-1], total)
        return most[tile.levels[-1]]

    def _count_tile(self, side: Side, fold: int, scene: int, core: Window) -> list[np.ndarray]:
        """The same within one tile and its halo, at the broadest level. Labels of other dates count too."""
        tile, labels = self.segmentations[scene].tile(core), self.examples.labels[scene]
        factor, counts = self.examples.scenes[scene].factor, np.zeros(len(tile.sums) + 1)
        for part in Window(*(factor * length for length in tile.extent)).clip(labels.grid.window).tiles(TILE_PX):
            chosen = self._labelled(side, fold, scene, part)
            for other in self._same_ground[scene]:
                read = partial(self._labelled, side, fold, other)
                chosen |= nearest(read, self.examples.labels[other].grid, labels.grid, part, np.False_)
            if chosen.any():
                rows, cols = part.cells(factor)
                segments = tile.labels[rows - tile.extent.row][:, cols - tile.extent.col]
                counts += np.bincount(segments[chosen] + 1, minlength=len(counts))
        return [tile.pooled(counts[1:], -1)]

    def _labelled(self, side: Side, fold: int, scene: int, window: Window) -> np.ndarray:
        labelled = self.examples.labels[scene].read(window) != NO_CLASS
        return labelled & side(fold, scene, window) if labelled.any() else labelled

    def _paint(self, decide: Callable[..., list[np.ndarray]], fold: int, scene: int, window: Window) -> np.ndarray:
        """Each pixel's segment's decision. Missing ground has no segment, and is allowed."""
        segmentation = self.segmentations[scene]
        rows, cols = window.cells(self.examples.scenes[scene].factor)
        coarse = Window.around(rows, cols)
        allowed = np.empty(coarse.shape, bool)
        for core, part in tiles_under(coarse, segmentation.grid.window):
            (decisions,) = self._spool.get((decide.__name__, fold, scene, core), partial(decide, fold, scene, core))
            allowed[part.within(coarse)] = np.append(decisions, True)[segmentation.tile(core).part(part)]
        return allowed if coarse == window else allowed[rows - coarse.row][:, cols - coarse.col]
