"""Where to label next: segments that the model is unsure of, and that much other ground resembles."""

from typing import NamedTuple

import numpy as np

from sarcover.studio.index import SegmentIndex
from sarcover.studio.learning import Classifier, likeness, shares

CANDIDATES = 1000
# Doubt falls by a factor of e for this much of a lead by the best class over the next.
LEAD = 0.4
# The distance between features within which two segments would teach the same.
TWIN_REACH = 0.15
# What is left of a segment's worth when its twin has been passed over, or is in the queue already.
TWIN_WORTH = 0.1


class Suggestion(NamedTuple):
    """A segment worth labelling, a pixel inside it, and the class that the model gives it, if there is a model."""

    id: int
    row: int
    col: int
    level: int
    position: int | None
    confidence: float | None


def choose(
    index: SegmentIndex, classifier: Classifier | None, labelled: np.ndarray, skipped: np.ndarray, count: int
) -> list[Suggestion]:
    """`labelled` and `skipped` are ids. No suggestion shares a group at the default level with one, or with another."""
    ids, ground = _candidates(index, np.concatenate([labelled, skipped]))
    if not len(ids):
        return []
    guesses: list[tuple[int | None, float | None]] = [(None, None)] * len(ids)
    if classifier is None:
        doubt = _unlike(index, ids, labelled[:: len(labelled) // CANDIDATES + 1])
    else:
        scores = classifier.scores(ids)
        second, best = np.sort(scores, axis=1)[:, -2:].T
        doubt = np.exp((second - best) / LEAD) * classifier.novelty(ids)
        positions, confidences = classifier.positions[scores.argmax(axis=1)], shares(scores).max(axis=1)
        guesses = list(zip(positions.tolist(), confidences.tolist(), strict=True))
    doubt = doubt * _unlike(index, ids, skipped[:: len(skipped) // CANDIDATES + 1])
    twins, free, queue = _twins(index, ids, ids), np.ones(len(ids), bool), []
    for _ in range(min(count, len(ids))):
        # A segment is worth its own doubt, times all the doubtful ground that its answer would settle.
        at = np.where(free, doubt * (twins @ (doubt * ground).astype(np.float32)), -1).argmax()
        row, col = index.points[ids[at]].tolist()
        queue.append(Suggestion(int(ids[at]), row, col, index.default_level, *guesses[at]))
        free[at], doubt = False, doubt * (1 - (1 - TWIN_WORTH) * twins[at])
    return queue


def _candidates(index: SegmentIndex, closed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A segment in each of some open groups, which are drawn by area, and how much ground each stands for."""
    groups, shut = index.groups[index.default_level], np.zeros(index.count + 1, bool)
    shut[groups[closed]] = True
    drawn = index.sample[~shut[groups[index.sample]]]
    if not len(drawn):
        # What is left is too small for the sample to have met.
        drawn = 1 + np.flatnonzero(~shut[groups[1:]])[:CANDIDATES]
    firsts = np.sort(np.unique(groups[drawn], return_index=True)[1])
    drawn = drawn[: firsts[CANDIDATES]] if len(firsts) > CANDIDATES else drawn
    drawn = drawn[np.argsort(-index.pixels[drawn], kind="stable")]
    _, largest, hits = np.unique(groups[drawn], return_index=True, return_counts=True)
    return drawn[largest], hits


def _twins(index: SegmentIndex, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.minimum(likeness(index.features[first], index.features[second], TWIN_REACH), 1) ** 2


def _unlike(index: SegmentIndex, ids: np.ndarray, others: np.ndarray) -> np.ndarray:
    return 1 - (1 - TWIN_WORTH) * _twins(index, ids, others).max(axis=1, initial=0)
