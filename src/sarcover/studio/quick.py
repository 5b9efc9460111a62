"""The model that is fitted afresh after every edit, to the segments that the labels touch."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from sarcover.core.runs import runs
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS
from sarcover.studio.index import SegmentIndex
from sarcover.studio.learning import Classifier

MOST_EXAMPLES, CANDIDATES, BATCH, UNSCORED = 2000, 10_000, 2**15, -2


class Suggestion(NamedTuple):
    """A segment worth labelling, a pixel inside it, and the class that the model gives it, if there is a model."""

    id: int
    row: int
    col: int
    level: int
    position: int | None
    confidence: float | None


def tally(index: SegmentIndex, window: Window, positions: np.ndarray) -> np.ndarray:
    """Rows of (segment id, class position, pixels) for a window of labels. Missing ground is left out."""
    labelled = positions != NO_CLASS
    if not labelled.any():
        return np.empty((0, 3), np.int64)
    firsts, lengths = runs((index.read(window)[labelled].astype(np.int64) << 16) + positions[labelled])
    keys, which = np.unique(firsts, return_inverse=True)
    return np.column_stack([keys >> 16, keys % 2**16, np.bincount(which, lengths).astype(np.int64)])[keys >> 16 > 0]


class QuickModel:
    def __init__(self, index: SegmentIndex, classifier: Classifier | None, labelled: np.ndarray) -> None:
        self._index, self._classifier, self._labelled = index, classifier, labelled
        self._positions = np.full(index.count + 1, UNSCORED if classifier else NO_CLASS, np.int16)
        self._positions[0] = NO_CLASS

    @classmethod
    def fit(cls, index: SegmentIndex, tallies: np.ndarray, classes: int) -> "QuickModel":
        tallies = np.reshape(tallies, (-1, 3)).astype(np.int64)
        labelled = np.zeros(index.count + 1, bool)
        labelled[index.groups[index.default_level][tallies[:, 0]]] = True
        ids, positions, pixels = tallies[:: len(tallies) // MOST_EXAMPLES + 1].T
        if len(np.unique(positions)) < 2:
            return cls(index, None, labelled)
        return cls(index, Classifier(index.features[:, ids], positions, pixels.astype(float), classes), labelled)

    @property
    def can_predict(self) -> bool:
        """Whether two classes or more have labels."""
        return self._classifier is not None

    def classify(self, ids: np.ndarray) -> np.ndarray:
        """Each id's class position, as int16. It is NO_CLASS for id 0, and everywhere without `can_predict`."""
        wanted = np.unique(ids[self._positions[ids] == UNSCORED])
        for start in range(0, len(wanted), BATCH):
            assert self._classifier is not None
            batch = wanted[start : start + BATCH]
            # Threads that score the same segment write the same answer, so there is no lock.
            self._positions[batch] = self._classifier.classify(self._index.features[:, batch])
        return self._positions[ids]

    def suggest(self, count: int, skip: Collection[int] = ()) -> list[Suggestion]:
        """Up to `count` unlabelled segments, best first, and none of those in `skip`."""
        index, level = self._index, self._index.default_level
        groups, ends = index.groups[level], np.cumsum(index.pixels, dtype=np.int64)
        ids = np.searchsorted(ends, np.random.default_rng(0).integers(ends[-1], size=CANDIDATES), "right")
        ids = ids[~self._labelled[groups[ids]] & ~np.isin(groups[ids], groups[list(skip)])]
        ids = ids[np.sort(np.unique(groups[ids], return_index=True)[1])]
        if self._classifier is None or not len(ids):
            return [
                Suggestion(own, int(index.points[own, 0]), int(index.points[own, 1]), level, None, None)
                for own in ids[:count].tolist()
            ]
        chances = self._classifier.probabilities(index.features[:, ids])
        second, first = np.sort(chances, axis=0)[-2:]
        return [
            Suggestion(
                int(ids[at]),
                int(index.points[ids[at], 0]),
                int(index.points[ids[at], 1]),
                level,
                int(chances[:, at].argmax()),
                float(first[at]),
            )
            for at in np.argsort(first - second, kind="stable")[:count]
        ]
