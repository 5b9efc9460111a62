"""Geographic folds: wedges round a point, each in one piece, with like shares of the ground and of every class."""

from itertools import product

import numpy as np

TURNS, CENTRES = 24, (0.35, 0.425, 0.5, 0.575, 0.65)


def sectors(places: np.ndarray, shares: np.ndarray, folds: int) -> np.ndarray:
    """The fold of each cell, from its (row, column) and its share of each class and, last, of all the labels."""
    best = np.inf, np.zeros(len(places), np.int16)
    weights = (shares[:, -1] + shares[:, :-1].mean(axis=1)) / 2
    for centre in product(*np.quantile(places, CENTRES, axis=0).T):
        order = np.argsort(np.arctan2(*(places + 0.01 - centre).T))
        turned = np.cumsum(weights[order]) - weights[order] / 2
        for turn in np.arange(TURNS) / TURNS / folds:
            chosen = np.empty(len(places), np.int16)
            chosen[order] = (turned + turn) % 1 * folds
            held = np.array([np.bincount(chosen, own, folds) for own in shares.T])
            if (imbalance := np.square(held - 1 / folds).sum()) < best[0]:
                best = imbalance, chosen
    return best[1]
