"""What the folds of one validation found: counts by fold and by ground, and the held-out maps."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from sarcover import engine
from sarcover.assess import held_out
from sarcover.assess.accuracy import count_pairs
from sarcover.assess.ground_counts import Counter, Frame, GroundCounts, count_places, frames_of
from sarcover.assess.held_out import UNTESTED, Gathering, HeldOut
from sarcover.assess.patches import PatchTable
from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.models.examples import Examples
from sarcover.rasters.classmap import NO_CLASS, ClassMap


class Scoring:
    """With a spool for the `maps`, they are kept. Runs that are to be set against each other share their `frames`."""

    def __init__(self, examples: Examples, folds: int, maps: Spool | None, frames: Sequence[Frame] | None) -> None:
        self.examples, self.classes = examples, len(examples.legend)
        self.by_fold = np.zeros((folds, self.classes, self.classes + 1), np.int64)
        self._counter = Counter(frames or frames_of([layer.grid for layer in examples.labels]), self.classes)
        self._maps = [Gathering(maps) for _ in examples.labels] if maps else []
        self._tables: list[PatchTable] = []

    def add_pixels(self, fold: int, scene: int, mapped: ClassMap, reference: ClassMap) -> None:
        count = partial(_count, mapped, reference, self._counter.frames[scene], bool(self._maps))
        for window, found in engine.blocks(count, reference.grid.window, "Testing"):
            if found is not None:
                keys, counts, block = found
                np.add.at(self.by_fold[fold].reshape(-1), keys % self.by_fold[fold].size, counts)
                self._counter.add(scene, keys, counts)
                if block is not None:
                    self._maps[scene].add(window, block)

    def add_patches(self, fold: int, table: PatchTable) -> None:
        self.by_fold[fold] = count_pairs(table.reference, table.mapped, self.classes)
        self._tables.append(table)
        for scene, (layer, frame) in enumerate(zip(self.examples.labels, self._counter.frames, strict=True)):
            own = table[table.places[:, 0] == scene]
            rows, cols = (own.places[:, 1:3] + own.places[:, 3:] / 2).T
            middles = layer.grid.project(rows, cols, frame.reference)
            self._counter.add(scene, *count_places(*middles, own.reference, own.mapped, self.classes))

    @property
    def patches(self) -> PatchTable:
        return PatchTable.joined(self._tables)

    def ground(self, tested: np.ndarray) -> GroundCounts:
        """Of the classes that were `tested` in the end."""
        return self._counter.result().of_classes(tested)

    def maps(self, tested: np.ndarray, patches: PatchTable | None) -> tuple[HeldOut, ...]:
        found, positions = [], np.where(tested, np.arange(self.classes), NO_CLASS).tolist()
        for scene, gathered in enumerate(self._maps):
            labels = self.examples.labels[scene].recoded(self.examples.legend, positions)
            simulated = "simulated" in self.examples.scenes[scene].scene.raster.tags
            found.append(
                held_out.of_pixels(gathered, labels, simulated)
                if patches is None
                else held_out.of_patches(patches[patches.places[:, 0] == scene], labels, simulated)
            )
        return tuple(found)


def _count(
    mapped: ClassMap, reference: ClassMap, frame: Frame, keep: bool, window: Window
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None] | None:
    """Only labelled pixels are read from the map."""
    truth, classes = reference.read(window), len(reference.legend)
    if truth.max() == NO_CLASS:
        return None
    block = mapped.read_where(window, truth != NO_CLASS)
    kept = np.where(truth != NO_CLASS, block, UNTESTED).astype(np.min_scalar_type(-classes)) if keep else None
    return *count_places(*reference.grid.locate(window, frame.reference), truth, block, classes), kept
