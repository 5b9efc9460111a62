"""How well scores put positives before negatives: the ROC curve, its area, and average precision.

All work from counts at each level of score, highest first, on the last axis. So resamples are only more rows.
A figure that lacks positives or negatives is NaN.
"""

import numpy as np


def levels(scores: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Each item's level, from 0 for the highest score. Ties share one, and so do negatives with no positive between."""
    distinct, rank = np.unique(-scores, return_inverse=True)
    has_positive = np.bincount(rank, positive, len(distinct)) > 0
    return np.cumsum(np.append(False, has_positive[1:] | has_positive[:-1]))[rank]


def level_counts(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positives and the negatives at each level."""
    level = levels(scores, positive)
    return np.bincount(level, positive), np.bincount(level, ~positive)


def roc_curve(positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false and the true positive rate at each corner, from (0, 0)."""
    with np.errstate(invalid="ignore"):
        false, true = (np.append(0, own.cumsum()) / own.sum() for own in (negatives, positives))
    return false, true


def roc_area(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """The chance that a positive outscores a negative, with a tie as a half."""
    above = positives.cumsum(-1) - positives / 2
    with np.errstate(invalid="ignore"):
        return (above * negatives).sum(-1) / (positives.sum(-1) * negatives.sum(-1))


def average_precision(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """The mean over the positives of the precision at each one's score."""
    precision = positives.cumsum(-1) / np.maximum((positives + negatives).cumsum(-1), 1)
    with np.errstate(invalid="ignore"):
        return (precision * positives).sum(-1) / positives.sum(-1)
