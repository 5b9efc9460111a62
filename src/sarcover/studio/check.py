"""The label check: the areas that a model which never saw them disputes, and the classes that it cannot tell apart."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from sarcover import engine
from sarcover.core.errors import LabelError
from sarcover.core.window import Window
from sarcover.rasters.classmap import ClassMap
from sarcover.studio.areas import find_areas
from sarcover.studio.boxes import as_window, enclose
from sarcover.studio.index import SegmentIndex
from sarcover.studio.learning import Classifier

FOLDS, MOST_EXAMPLES, LEAST_SHARE = 5, 4000, 0.1


class Dispute(NamedTuple):
    """An area labelled `position` that looks like `other`, and a pixel in it. `doubt` runs from 0 to 1."""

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
    found, count = find_areas(index, labels), len(labels.legend)
    if (present := len(np.unique(found.positions))) < 2:
        raise LabelError(f"The check needs labels of two classes or more, and there are {present}. Label some more.")
    classes = found.positions[np.unique(found.areas, return_index=True)[1]]
    folds = np.argsort(np.argsort(classes, kind="stable")) % FOLDS
    votes, matrix = np.zeros((len(classes), count)), np.zeros((count, count))
    for fold in range(FOLDS):
        engine.current().check()
        held = folds[found.areas] == fold
        seen = np.flatnonzero(~np.isin(found.ids, found.ids[held]))
        seen = seen[:: len(seen) // MOST_EXAMPLES + 1]
        held &= np.isin(found.positions, found.positions[seen])
        if held.any() and len(np.unique(found.positions[seen])) > 1:
            table = index.features[:, found.ids[seen]]
            model = Classifier(table, found.positions[seen], found.pixels[seen].astype(float), count)
            chances = model.probabilities(index.features[:, found.ids[held]])
            np.add.at(votes, found.areas[held], (chances * found.pixels[held]).T)
            np.add.at(matrix, (found.positions[held], chances.argmax(axis=0)), found.pixels[held])
    if not matrix.any():
        return Check(None, len(classes), [], [])
    boxes, disputes = enclose(found.boxes, found.areas, len(classes)), []
    for area in np.flatnonzero(votes.any(axis=1) & (votes.argmax(axis=1) != classes)):
        rows, own = np.flatnonzero(found.areas == area), int(classes[area])
        doubt, point = 1 - votes[area, own] / votes[area].sum(), found.points[rows[found.pixels[rows].argmax()]]
        other, pixels = int(votes[area].argmax()), int(found.pixels[rows].sum())
        disputes.append(Dispute(own, other, float(doubt), pixels, int(point[0]), int(point[1]), as_window(boxes[area])))
    disputes.sort(key=lambda dispute: -dispute.doubt)
    return Check(float(matrix.trace() / matrix.sum()), len(classes), disputes, _confusions(matrix))


def _confusions(matrix: np.ndarray) -> list[Confusion]:
    confusions = []
    for first, second in combinations(np.flatnonzero(matrix.any(axis=1)).tolist(), 2):
        swapped = matrix[first, second] + matrix[second, first]
        if (share := swapped / matrix[[first, second]].sum()) >= LEAST_SHARE:
            confusions.append(Confusion(first, second, float(share), float((matrix.trace() + swapped) / matrix.sum())))
    return sorted(confusions, key=lambda confusion: -confusion.share)
