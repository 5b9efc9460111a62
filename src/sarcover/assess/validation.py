"""Accuracy on ground that the model has not seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from sarcover import engine
from sarcover.assess.accuracy import Report
from sarcover.assess.blocks import count_blocks
from sarcover.assess.evaluation import count_agreement
from sarcover.assess.folds import design_folds
from sarcover.assess.segment_guard import guarded
from sarcover.assess.splits import Split, TestArea
from sarcover.assess.tuning import tune
from sarcover.core.errors import listing
from sarcover.core.legend import Legend
from sarcover.core.notes import note, without_notes
from sarcover.core.settings import Settings
from sarcover.models.allowance import allowed
from sarcover.models.block_cnn import TooFewBlocksError
from sarcover.models.examples import Examples
from sarcover.models.model import Model
from sarcover.models.network import Network
from sarcover.models.network_fitting import learnable
from sarcover.rasters.classmap import NO_CLASS, ClassMap, Preview

PREVIEWS, PREVIEW_PX = 4, 600
# A class that could be tested on less of its pixels than this is not testable: such leftovers are not typical of it.
LEAST_TESTED_SHARE = 0.1


class Validation(Settings):
    """How the ground is split. `test_area` (a file or table of polygons) takes the place of folds.

    `gap_px` is by default that of the features.
    With `tune_minutes`, every fold searches for its own settings inside its training ground.
    """

    folds: int = Field(5, ge=0, le=100)
    split: Literal["auto", "cells", "scenes"] = "auto"
    gap_px: int | None = Field(None, ge=0)
    test_area: Any = None
    tune_minutes: float = Field(0, ge=0)

    @field_validator("folds")
    @classmethod
    def _several(cls, value: int) -> int:
        if value == 1:
            raise ValueError("it should be 2 or more, or 0 to skip the test")
        return value

    def divide(self, labels: Sequence[ClassMap], gaps_px: Sequence[int], seed: int) -> Split:
        gaps = gaps_px if self.gap_px is None else [self.gap_px] * len(labels)
        if self.test_area is not None:
            return TestArea(self.test_area, [layer.grid for layer in labels], gaps)
        return design_folds(labels, gaps, self.folds or 5, seed, self.split)

    def split_for(self, model: Model, examples: Examples) -> Split:
        split = self.divide(examples.usable(), examples.gaps_px(model.recipe.gap_px), model.seed)
        return guarded(split, examples, [model.recipe])


def cross_validate(model: Model, scenes: Any, labels: Any = None, force: bool = False, **options: Any) -> Report:
    """Train the model's recipe on each fold's training ground and test it on the rest. `model` is left as it is.

    The options are `folds`, `split`, `gap_px`, `test_area` and `tune_minutes`.
    """
    validation, examples = Validation(**options), Examples.of(scenes, labels, force)
    split = validation.split_for(model, examples)
    with allowed(model.max_minutes, split.folds):
        return validate(model, examples, split, validation.tune_minutes / split.folds)[0]


def validate(
    model: Model, examples: Examples, split: Split, tune_minutes: float = 0, zones: Any = None
) -> tuple[Report, Model | None]:
    """The report over all folds, and the last fold's model. `tune_minutes` is for each fold."""
    legend, totals = examples.legend, examples.counts()
    examples.require_two_classes(totals)
    learner = model.recipe.learner
    able = learnable(learner, examples, totals) if isinstance(learner, Network) else totals > 0
    ground = np.zeros(len(legend), np.int64)
    previews = [Preview(layer.grid, PREVIEW_PX) for layer in examples.labels[:PREVIEWS]]
    by_fold, fitted = np.zeros((split.folds, len(legend), len(legend) + 1), np.int64), None
    blocks = None
    for fold in range(split.folds):
        training, testing = (
            examples.where(partial(split.training, fold)),
            examples.where(partial(split.testing, fold)),
        )
        with engine.stage(f"Fold {fold + 1} of {split.folds}"), without_notes():
            known = training.counts()
            testable = (known > 0) & (known >= split.least_training_share * totals) & (np.count_nonzero(known) > 1)
            ground += examples.where(partial(split.ground, fold)).counts()
            trained = _trained(model, training, tune_minutes) if testable.any() else None
            if trained is None:
                with allowed() as allowance:
                    allowance.fits -= model.is_network
                continue
            fitted = trained
            # A class that no fold could learn is tested all the same: the final map will miss it too.
            testable &= np.isin(np.arange(len(legend)), fitted.fitted.classes) | ~able
            if (own := count_blocks(fitted, testing)) is not None:
                blocks = own if blocks is None else blocks + own
            for index, (scene, layer) in enumerate(zip(testing.scenes, testing.labels, strict=True)):
                reference = layer.recoded(
                    legend, np.where(testable | (totals == 0), np.arange(len(legend)), NO_CLASS).tolist()
                )
                by_fold[fold] += count_agreement(
                    fitted.predict(scene, zones=zones), reference, previews[index] if index < PREVIEWS else None
                )
    report = _report(legend, by_fold, ground, split, tuple(previews))
    return replace(report, blocks=blocks, training=fitted.fitted.record.get("training") if fitted else None), fitted


def _trained(model: Model, training: Examples, tune_minutes: float) -> Model | None:
    with suppress(TooFewBlocksError):
        return (tune(model, training, minutes=tune_minutes) if tune_minutes else replace(model)).fit(training)
    return None


def _report(
    legend: Legend, by_fold: np.ndarray, ground: np.ndarray, split: Split, previews: tuple[Preview, ...]
) -> Report:
    """The figures of the classes that were tested on enough of their `ground`, and notes on the rest."""
    enough = by_fold.sum(axis=(0, 2)) >= np.maximum(LEAST_TESTED_SHARE * ground, 1)
    # One class alone has nothing to be confused with.
    by_fold[:, ~enough | (enough.sum() < 2 <= np.count_nonzero(ground))] = 0
    counts = by_fold.sum(axis=0)
    untested = ground - counts.sum(axis=1)
    accuracies = tuple(value for own in by_fold if (value := Report(legend, own, "").overall_accuracy) is not None)
    cause, remedy = "too little of their class lies elsewhere", "Label each class in several places, far apart"
    if split.guards_segments:
        cause = f"they share a segment with training labels, or {cause}"
        remedy += ", or test on another scene; --preset forest needs less room"
    description = split.description
    if not counts[:, 1:].any():
        description = "Not testable: no test ground lies apart from the training ground."
        note(f"The accuracy is not testable. Test pixels were left out because {cause}. {remedy}.")
    elif untested.any():
        description += f" {untested.sum() / ground.sum():.1%} of the test ground was left out."
        note(f"{untested.sum():,} labelled pixels were left out of the figures, because {cause}.")
        if names := [
            entry.name for entry, own, tested in zip(legend, ground, enough, strict=True) if own and not tested
        ]:
            note(f"Not testable: {listing(names)}. {remedy}.")
    return Report(legend, counts, description, untested, accuracies, previews)
