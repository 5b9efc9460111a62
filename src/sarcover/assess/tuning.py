"""A time-bounded random search for a learner's settings, on spatial folds inside the training ground."""

import time
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from sarcover import engine
from sarcover.assess.accuracy import Report, count_pairs
from sarcover.assess.folds import design_folds
from sarcover.assess.segment_guard import guarded
from sarcover.core.errors import CancelledError
from sarcover.core.legend import Legend
from sarcover.core.notes import note
from sarcover.models.examples import Examples
from sarcover.models.fitted import gather_training
from sarcover.models.learner import PixelLearner, Training
from sarcover.models.model import Model

FOLDS = 3
SAMPLES = 15_000
MOST_TRIALS = 100


class _Fold(NamedTuple):
    """`present` is the position in the legend of each trained class, and `reference` that of each test pixel."""

    present: np.ndarray
    training: Training
    testing: np.ndarray
    reference: np.ndarray


class _Deadline(Event):
    """Set when the time is up, or when the user's own event is."""

    def __init__(self, minutes: float, outer: Event | None) -> None:
        super().__init__()
        self.end, self.outer = time.monotonic() + 60 * minutes, outer

    def is_set(self) -> bool:
        return time.monotonic() > self.end or (self.outer is not None and self.outer.is_set())


def tune(model: Model, scenes: Any, labels: Any = None, minutes: float = 2.0) -> Model:
    """An unfitted copy of the model with the settings that gave the best mean IoU.

    The model's own settings are tried first, and stay unless others beat them. How many are tried depends
    on the machine, so to repeat a run, give the settings that it found.
    """
    examples, learner, runner = (
        Examples.of(scenes, labels, sensors=model.recipe.features.sensors),
        model.recipe.learner,
        engine.current(),
    )
    random = np.random.default_rng(model.seed)
    trials: list[PixelLearner] = []
    if isinstance(learner, PixelLearner):
        proposed = (learner.model_copy(update=learner.propose(random)) for _ in range(MOST_TRIALS))
        trials = list(dict.fromkeys([learner, *proposed]))
    if len(trials) < 2:
        note(f"The preset {model.recipe.preset} has no settings to tune.")
        return Model(model.recipe, model.seed)
    scores: list[float] = []
    try:
        with engine.running(cancel=_Deadline(minutes, runner.cancel)), engine.stage("Tuning"):
            folds = _gather_folds(model, examples)
            for trial in trials if folds else ():
                scores.append(_score(trial.for_search(), folds, examples.legend))
    except CancelledError:
        runner.check()
    if len(scores) < 2:
        note(
            "The settings were not tuned: the time was too short, or the labels too close together for folds. "
            "Raise --max-minutes, or label more places."
        )
        return Model(model.recipe, model.seed)
    best = trials[int(np.argmax(scores))]
    changes = ", ".join(f"{key}={value}" for key, value in best if value != getattr(learner, key))
    note(
        f"Tuning tried {len(scores)} settings and chose {changes or 'those it began with'}: "
        f"mean IoU {max(scores):.3f} on inner folds, against {scores[0]:.3f}."
    )
    return Model(replace(model.recipe, learner=best), model.seed)


def _gather_folds(model: Model, examples: Examples) -> list[_Fold]:
    features, samples = model.recipe.features, min(SAMPLES, model.recipe.sampling.samples)
    cells = design_folds(examples.usable(), model.recipe.gaps_px(examples), FOLDS, model.seed)
    split = guarded(cells, examples, [model.recipe])
    folds = []
    for fold in range(split.folds):
        training, testing = (
            examples.where(partial(side, fold)).sample(samples, model.seed) for side in (split.training, split.testing)
        )
        if np.count_nonzero(training.counts) > 1 and testing.counts.any():
            frozen, _ = examples.freeze(training, features)
            learnt_from = gather_training(model.recipe, examples, training, frozen, model.seed)
            folds.append(_Fold(*learnt_from, examples.features(testing, features, frozen), testing.classes))
    return folds


def _score(learner: PixelLearner, folds: list[_Fold], legend: Legend) -> float:
    mapped = (fold.present[learner.fit(fold.training)[0].classify(fold.testing)] for fold in folds)
    counts = [count_pairs(fold.reference, own, len(legend)) for fold, own in zip(folds, mapped, strict=True)]
    return Report(legend, np.sum(counts, axis=0), "").mean_iou or 0.0
