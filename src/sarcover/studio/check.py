"""The label check: the areas that a model which never saw them disputes, and the classes that it cannot tell apart."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sarcover import engine
from sarcover.core.errors import LabelError
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.studio.areas import Overlaps, find_areas
from sarcover.studio.boxes import as_window, enclose
from sarcover.studio.index import SegmentIndex
from sarcover.studio.learning import Classifier, choose_examples, shares

FOLDS = 10
# Doubt is halved for a part of the first size, and for a stretch of the second inside a part that passes as a whole.
SMALL_PART_PX, SMALL_STRETCH_PX = 60, 500
STRETCH_LEVEL = 2
# Classes share a segment where the others have at least this part of its labels.
SHARED = 0.2
LEAST_DOUBT, LEAST_SHARE = 0.1, 0.1


class Dispute(NamedTuple):
    """Ground labelled `position` that looks like `other`: its size, a pixel in it and its box.

    `doubt` runs from 0 to 1. It is the other class's lead in the model's votes, lessened for small ground.
    """

    position: int
    other: int
    doubt: float
    pixels: int
    row: int
    col: int
    window: Window


class Confusion(NamedTuple):
    """Two classes, the share of their pixels that are taken for each other, and the accuracy if they were one."""

    position: int
    other: int
    share: float
    merged_accuracy: float


class Check(NamedTuple):
    """`accuracy` is over the pixels that could be tested, and None if none could. Lists are worst first."""

    accuracy: float | None
    areas: int
    disputes: list[Dispute]
    confusions: list[Confusion]


def check_labels(index: SegmentIndex, labels: ClassMap) -> Check:
    """Judge each connected area of one class by a model that saw neither it nor any segment that it touches.

    An area is not tested where that model has no example of its class, or none of another. That happens to classes
    so alike that they share their segments, and such a segment is taken for its commonest class.
    """
    if labels.grid.window != index.extent:
        raise LabelError(f"The labels are {labels.grid.shape} pixels and the scene {index.extent.shape}.")
    found, classes = find_areas(index, labels), len(labels.legend)
    if (present := np.count_nonzero(np.bincount(found.positions))) < 2:
        raise LabelError(f"The check needs labels of two classes or more, and there are {present}. Label some more.")
    areas, folds = int(found.areas.max()) + 1, _folds(found)
    mapped, disputes = np.full(len(folds), NO_CLASS, np.int16), []
    for rows, own_classes, own_disputes in engine.run(
        lambda fold: _judge(index, found, folds == fold, classes), np.unique(folds), "Checking labels"
    ):
        mapped[rows] = own_classes
        disputes += own_disputes
    if (mapped == NO_CLASS).any():
        _settle_shared(found, mapped, classes)
    matrix, tested = np.zeros((classes, classes)), mapped != NO_CLASS
    np.add.at(matrix, (found.positions[tested], mapped[tested]), found.pixels[tested])
    if not matrix.any():
        return Check(None, areas, [], [])
    disputes.sort(key=lambda dispute: -dispute.doubt)
    return Check(float(matrix.trace() / matrix.sum()), areas, disputes, _confusions(matrix))


def _folds(found: Overlaps) -> np.ndarray:
    """Each row's fold. A class's areas are dealt out from the largest down, so that no fold takes most of it."""
    sizes, positions = np.bincount(found.areas, found.pixels), np.empty(found.areas.max() + 1, np.int16)
    positions[found.areas] = found.positions
    return (np.argsort(np.lexsort((-sizes, positions))) % FOLDS).astype(np.int8)[found.areas]


def _settle_shared(found: Overlaps, mapped: np.ndarray, classes: int) -> None:
    """Map as its commonest class each segment that classes truly share, and that was not wholly tested."""
    rows = np.flatnonzero(np.isin(found.ids, found.ids[mapped == NO_CLASS]))
    which = np.unique(found.ids[rows], return_inverse=True)[1]
    pixels = csr_array((found.pixels[rows], (which, found.positions[rows])), (which.max() + 1, classes), float)
    shared = (pixels.max(axis=1).toarray() <= (1 - SHARED) * pixels.sum(axis=1))[which]
    mapped[rows[shared]] = pixels.argmax(axis=1)[which[shared]]


def _judge(
    index: SegmentIndex, found: Overlaps, held: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray, list[Dispute]]:
    """The rows of one fold that could be tested, the class that each is mapped as, and the fold's disputes."""
    touched = np.zeros(index.count + 1, bool)
    touched[found.ids[held]] = True
    seen = ~touched[found.ids]
    known = np.bincount(found.positions[seen], minlength=classes) > 0
    testable = held & known[found.positions] & (known.sum() > 1)
    if not testable.any():
        return testable, np.empty(0, np.int16), []
    tested = Overlaps(*(column[testable] for column in found))
    classifier = Classifier(index, choose_examples(index, found.ids[seen], found.positions[seen], found.pixels[seen]))
    votes = np.zeros((len(tested.ids), classes), np.float32)
    votes[:, classifier.positions] = shares(classifier.scores(tested.ids))

    whole, disputed = _disputes(tested, votes, tested.parts, SMALL_PART_PX)
    # A wrong polygon that adjoins right ones of its class is outvoted in their common part.
    rest = Overlaps(*(column[~disputed] for column in tested))
    stretches = (rest.parts.astype(np.int64) << 32) + index.groups[STRETCH_LEVEL][rest.ids]
    return testable, votes.argmax(axis=1), whole + _disputes(rest, votes[~disputed], stretches, SMALL_STRETCH_PX)[0]


def _disputes(rows: Overlaps, votes: np.ndarray, keys: np.ndarray, small_px: int) -> tuple[list[Dispute], np.ndarray]:
    """Of the sets of rows that share a key, those that are voted into another class, and which rows they hold."""
    order = np.argsort(-rows.pixels, kind="stable")
    distinct, largest = np.unique(keys[order], return_index=True)
    sets, largest = np.searchsorted(distinct, keys), order[largest]
    pixels, positions = np.bincount(sets, rows.pixels), rows.positions[largest]
    means = np.column_stack([np.bincount(sets, own * rows.pixels) / pixels for own in votes.T])
    doubts = (means.max(axis=1) - means[np.arange(len(means)), positions]) * pixels / (pixels + small_px)
    boxes, disputes = enclose(rows.boxes, sets, len(pixels)), []
    for at in np.flatnonzero(doubts >= LEAST_DOUBT):
        row, col = rows.points[largest[at]].tolist()
        claim = int(positions[at]), int(means[at].argmax()), float(doubts[at])
        disputes.append(Dispute(*claim, int(pixels[at]), row, col, as_window(boxes[at])))
    return disputes, (doubts >= LEAST_DOUBT)[sets]


def _confusions(matrix: np.ndarray) -> list[Confusion]:
    confusions = []
    for first, second in combinations(np.flatnonzero(matrix.any(axis=1)).tolist(), 2):
        swapped = matrix[first, second] + matrix[second, first]
        if (share := swapped / matrix[[first, second]].sum()) >= LEAST_SHARE:
            confusions.append(Confusion(first, second, float(share), float((matrix.trace() + swapped) / matrix.sum())))
    return sorted(confusions, key=lambda confusion: -confusion.share)
