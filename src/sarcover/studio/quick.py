"""The model that is fitted afresh after every edit, to the segments that the labels touch."""

from collections.abc import Collection

import numpy as np

from sarcover.core.errors import LabelError
from sarcover.core.runs import runs
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS
from sarcover.studio.index import SegmentIndex
from sarcover.studio.learning import Classifier, choose_examples
from sarcover.studio.queue import Suggestion, choose

__all__ = ["QuickModel", "Suggestion", "tally"]

UNSCORED = -2


def tally(index: SegmentIndex, window: Window, positions: np.ndarray) -> np.ndarray:
    """Rows of (segment id, class position, pixels) for a window of labels. Missing ground is left out."""
    labelled = positions != NO_CLASS
    if not labelled.any():
        return np.empty((0, 3), np.int64)
    firsts, lengths = runs((index.read(window)[labelled].astype(np.int64) << 16) + positions[labelled])
    keys, which = np.unique(firsts, return_inverse=True)
    return np.column_stack([keys >> 16, keys % 2**16, np.bincount(which, lengths).astype(np.int64)])[keys >> 16 > 0]


class QuickModel:
    """It never changes once fitted, and any number of threads may use it."""

    def __init__(self, index: SegmentIndex, classifier: Classifier | None, labelled: np.ndarray) -> None:
        self._index, self._classifier, self._labelled = index, classifier, labelled
        self._positions = np.full(index.count + 1, UNSCORED, np.int16)
        self._positions[0] = NO_CLASS

    @classmethod
    def fit(cls, index: SegmentIndex, tallies: np.ndarray, classes: int) -> "QuickModel":
        """Learn from the rows of any number of `tally`s, for a legend of `classes` classes."""
        ids, positions, pixels = np.ascontiguousarray(np.reshape(tallies, (-1, 3)).T, np.int64)
        if positions.max(initial=-1) >= classes:
            raise LabelError(f"The labels use position {positions.max()}, and the legend has {classes} classes.")
        labelled = np.flatnonzero(np.bincount(ids))
        if np.count_nonzero(np.bincount(positions)) < 2:
            return cls(index, None, labelled)
        return cls(index, Classifier(index, choose_examples(index, ids, positions, pixels)), labelled)

    @property
    def can_predict(self) -> bool:
        """Whether two classes or more have labels."""
        return self._classifier is not None

    def classify(self, ids: np.ndarray) -> np.ndarray:
        """Each id's class position, as int16. It is NO_CLASS for id 0, and everywhere without `can_predict`."""
        if self._classifier is None:
            return np.full(ids.shape, NO_CLASS, np.int16)
        wanted = runs(np.sort(ids[self._positions[ids] == UNSCORED]))[0]
        # Threads that score the same segment write the same answer, so there is no lock.
        self._positions[wanted] = self._classifier.positions[self._classifier.scores(wanted).argmax(axis=1)]
        return self._positions[ids]

    def suggest(self, count: int, skip: Collection[int] = ()) -> list[Suggestion]:
        """Up to `count` unlabelled segments, best first. Those in `skip` are left out, and their like put back."""
        skipped = np.array(sorted({own for own in skip if 0 < own <= self._index.count}), np.int64)
        return choose(self._index, self._classifier, self._labelled, skipped, count)
