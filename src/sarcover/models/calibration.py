"""From a learner's scores to the chance that a pixel's class is right."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sarcover.core.settings import Settings
from sarcover.core.window import Window
from sarcover.features.context import LEVEL_NAMES
from sarcover.io.tiles import tiles_under
from sarcover.rasters.raster import Band, Raster
from sarcover.segments.lattice import Segmentation

# Scores of exactly 0 and 1 are common, so this is added to both sides of each odds.
SLACK = np.float32(0.005)
# The weights under which confidence is the score itself. Fitting is drawn weakly towards them.
UNCHANGED, SHRINKAGE = np.array([0.0, 1.0, 0.0, 0.0]), 3e-4
_LEVEL = LEVEL_NAMES.index("coarse")


def clues(scores: np.ndarray, numbers: np.ndarray, labelled: np.ndarray | None) -> np.ndarray:
    """What confidence rests on: the log-odds of a pixel's own class, the same against its best rival, and `labelled`.

    `scores` are (class, ...), and `numbers` the classes that were mapped.
    """
    own, rival = _own_and_rival(scores, numbers)
    odds = np.log((own + SLACK) / (np.array([1 - own, rival]) + SLACK))
    return np.concatenate([odds, [np.zeros_like(own) if labelled is None else labelled.astype(own.dtype)]])


@dataclass(frozen=True, eq=False)
class Calibration:
    """A logistic curve in the `clues`, with an intercept first. It never falls as they rise."""

    weights: np.ndarray

    @classmethod
    def fit(cls, clues: np.ndarray, right: np.ndarray, weights: np.ndarray) -> "Calibration":
        """By least squares (the Brier score), which one field that is confidently wrong cannot sway as a log can."""
        from scipy.optimize import minimize

        terms, shares = np.vstack([np.ones(len(right)), clues]), weights / weights.sum()

        def loss(trial: np.ndarray) -> tuple[float, np.ndarray]:
            chance, moved = cls(trial).chance(clues), trial - UNCHANGED
            error = shares * (chance - right)
            slope = (terms * (error * chance * (1 - chance))).sum(axis=1) + SHRINKAGE * moved
            return float((error * (chance - right)).sum() + SHRINKAGE * (moved**2).sum()), 2 * slope

        limits = [(None, None), (0.02, None), (0, None), (0, None)]
        return cls(minimize(loss, UNCHANGED, jac=True, bounds=limits, method="L-BFGS-B").x)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "Calibration | None":
        if (weights := arrays.get("calibration")) is None:
            return None
        if weights.shape != UNCHANGED.shape or not (np.abs(weights) < 1e6).all() or weights[1:].min() < 0:
            raise ValueError("its calibration is out of range")
        return cls(weights)

    def chance(self, clues: np.ndarray) -> np.ndarray:
        first, *rest = self.weights.astype(clues.dtype)
        return 0.5 + 0.5 * np.tanh((first + sum(weight * clue for weight, clue in zip(rest, clues, strict=True))) / 2)


def with_confidence(scores: np.ndarray, numbers: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """Probabilities in which each pixel's class has its confidence, and the others share the rest as they did.

    The class keeps its lead, however slightly, so the highest still says what was mapped.
    """
    own, rival = _own_and_rival(scores, numbers)
    is_own = np.equal.outer(np.arange(len(scores)), numbers)
    others = np.where(is_own, 0, scores + np.float32(1e-7))
    total = sum(others)
    rival_share = (rival + np.float32(1e-7)) / total
    top = np.maximum(confidence, rival_share / (1 + rival_share) + (own - rival) / 100 + np.float32(1e-6))
    return np.where(is_own, top, others * ((1 - top) / total))


def _own_and_rival(scores: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    own, rival = np.full_like(scores[0], np.nan), np.zeros_like(scores[0])
    for number, plane in enumerate(scores):
        is_own = numbers == number
        np.copyto(own, plane, where=is_own)
        np.maximum(rival, plane * ~is_own, out=rival)
    return own, rival


class _Row(Settings):
    share: float
    confidence: float
    accuracy: float


class _Threshold(_Row):
    least: float


class Figures(Settings):
    """How a calibration did on the folds, as a model's record holds it."""

    error: float
    error_before: float
    pixels: int
    reliability: tuple[_Row, ...]
    thresholds: tuple[_Threshold, ...]


class SegmentMarks(Raster):
    """The first band's mean power in each pixel's coarse segment, which as good as names the segment.

    Trees know a segment that held training labels by heart, so the same score is right more often there than on new
    ground. A model keeps these marks of its labels, which tell nothing of where they were.
    """

    def __init__(self, segmentation: Segmentation) -> None:
        self.segmentation, self.grid, self.bands = segmentation, segmentation.grid, (Band("mark", "segment"),)

    def read(self, window: Window) -> np.ndarray:
        marks = np.empty((1, *window.shape), np.float32)
        for core, part in tiles_under(window, self.grid.window):
            sums = self.segmentation.whole_sums(core)[_LEVEL]
            marks[0][part.within(window)] = np.append(sums[:, 1] / sums[:, 0], np.nan)[
                self.segmentation.tile(core).part(part)
            ]
        return marks


def label_keys(marks: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """One number for each pair of a segment's mark and a class."""
    return (marks.view(np.int32).astype(np.int64) << 16) + positions


def is_labelled(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`known` is sorted."""
    return known.take(np.searchsorted(known, keys), mode="clip") == keys
