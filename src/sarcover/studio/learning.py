"""The learner that the quick model and the label check share: kernel ridge regression on each class's indicator.

With one example a class it is nearest neighbour, where trees would split on any feature that happens to differ. Read
as a Gaussian process, it also says how unlike every example a segment is. It is expanded on a bounded set of centres
(the subset of regressors), so that neither fitting nor scoring grows with the labels.
"""

from typing import NamedTuple

import numpy as np

from sarcover.core.keys import random_keys
from sarcover.studio.index import SegmentIndex

EXAMPLES, CENTRES = 3000, 256
# The distance between features at which likeness has halved, and the variance of an example's noise at weight 1.
REACH, NOISE = 0.6, 0.1
# It keeps the coefficients of twin centres small enough for float32.
JITTER = 1e-3
# Segments are scored this many at a time, which keeps their likenesses in the processor's cache.
BATCH = 512
# The level whose groups count as one example each, however many segments they hold.
WITNESS_LEVEL = 2


class Examples(NamedTuple):
    ids: np.ndarray
    positions: np.ndarray
    weights: np.ndarray


def likeness(first: np.ndarray, second: np.ndarray, reach: float) -> np.ndarray:
    """1 / (1 + (distance / reach)^2) between every row of one table and every row of another, by one product."""
    first, second = first.astype(np.float32) / np.float32(reach), second.astype(np.float32) / np.float32(reach)
    left = np.column_stack([first, np.einsum("ij,ij->i", first, first), np.ones(len(first), np.float32)])
    right = np.column_stack([-2 * second, np.ones(len(second), np.float32), 1 + np.einsum("ij,ij->i", second, second)])
    product = left @ right.T
    return np.reciprocal(product, out=product)


def choose_examples(index: SegmentIndex, ids: np.ndarray, positions: np.ndarray, pixels: np.ndarray) -> Examples:
    """A bounded sample of labelled segments, weighted. Its order and content do not depend on the rows' order."""
    if len(ids) > EXAMPLES:
        kept = _thinned(ids, positions, pixels)
        ids, positions, pixels = ids[kept], positions[kept], pixels[kept]
    keys, which = np.unique((ids.astype(np.int64) << 16) + positions, return_inverse=True)
    ids, positions, pixels = keys >> 16, keys % 2**16, np.bincount(which, pixels)
    witnessed = _totals((index.groups[WITNESS_LEVEL][ids].astype(np.int64) << 16) + positions, pixels)
    most = np.zeros(positions.max(initial=0) + 1)
    np.maximum.at(most, positions, witnessed)
    # A stroke speaks for the segment that it runs through, and hardly for one that it only grazes.
    meant = np.maximum(pixels / index.pixels[ids], np.minimum(2 * witnessed / most[positions], 1))
    return Examples(ids, positions, meant * pixels / witnessed * pixels / _totals(ids, pixels))


class Classifier:
    """Scores are near 1 for a segment's class and near 0 for the others, and all fade far from every example."""

    def __init__(self, index: SegmentIndex, examples: Examples) -> None:
        self._features = index.features
        self.positions, classes = np.unique(examples.positions, return_inverse=True)
        self._centres = index.features[_centres(examples)].astype(np.float32)
        self._prior = likeness(self._centres, self._centres, REACH).astype(float) + JITTER * np.eye(len(self._centres))
        basis = self._basis(examples.ids).astype(float)
        weighted = basis.T * examples.weights
        self._posterior = weighted @ basis / NOISE + self._prior
        targets = weighted @ np.eye(len(self.positions))[classes] / NOISE
        self._coefficients = np.linalg.solve(self._posterior, targets).astype(np.float32)

    def scores(self, ids: np.ndarray) -> np.ndarray:
        """(segment, class), for the classes in `positions`."""
        # Every batch is filled up to one shape, so that a score's rounding never depends on its company.
        padded = np.append(ids, np.zeros(-len(ids) % BATCH, ids.dtype)).reshape(-1, BATCH)
        result = np.empty((*padded.shape, len(self.positions)), np.float32)
        for batch, out in zip(padded, result, strict=True):
            np.matmul(self._basis(batch), self._coefficients, out=out)
        return result.reshape(-1, len(self.positions))[: len(ids)]

    def novelty(self, ids: np.ndarray) -> np.ndarray:
        """The scores' standard deviation: near 0 among many examples, and 1 far from all."""
        basis = self._basis(ids).astype(float)
        explained = basis @ (np.linalg.inv(self._prior) - np.linalg.inv(self._posterior))
        return np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", explained, basis), JITTER))

    def _basis(self, ids: np.ndarray) -> np.ndarray:
        return likeness(self._features.take(ids, axis=0), self._centres, REACH)


def shares(scores: np.ndarray) -> np.ndarray:
    """Scores as each class's share of 1."""
    positive = np.maximum(scores, 1e-6)
    return positive / positive.sum(axis=1, keepdims=True)


def _draws(ids: np.ndarray, seed: int) -> np.ndarray:
    """From 0 to 1, and keyed by id, so that an edit leaves the rest of a sample as it was."""
    return (random_keys(seed, ids, np.zeros(1)) >> np.uint64(40)).astype(np.float32) / 2**24


def _thinned(ids: np.ndarray, positions: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """About EXAMPLES rows. Larger ones go first, and a class's quota goes by the root of its rows."""
    rows, kept = np.bincount(positions), []
    quotas = np.ceil(EXAMPLES * np.sqrt(rows) / np.sqrt(rows).sum()).astype(int)
    waits = _draws(ids, 0) / pixels
    for position in np.flatnonzero(rows):
        own = np.flatnonzero(positions == position)
        last = min(quotas[position], len(own)) - 1
        kept.append(own[waits[own] <= np.partition(waits[own], last)[last]])
    return np.concatenate(kept)


def _centres(examples: Examples) -> np.ndarray:
    """The ids of up to CENTRES examples. The classes take turns, each drawing its own by their weights."""
    order = np.lexsort((_draws(examples.ids, 1) / examples.weights, examples.positions))
    turns = np.arange(len(order)) - np.searchsorted(examples.positions[order], examples.positions[order])
    return examples.ids[order[np.argsort(turns, kind="stable")[:CENTRES]]]


def _totals(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the total of the values that have its key."""
    which = np.unique(keys, return_inverse=True)[1]
    return np.bincount(which, values)[which]
