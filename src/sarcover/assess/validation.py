"""Accuracy on ground that the model has not seen."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from sarcover import engine
from sarcover.assess.accuracy import Report
from sarcover.assess.blocks import count_blocks
from sarcover.assess.census import Census
from sarcover.assess.folds import design_folds
from sarcover.assess.ground_counts import Frame
from sarcover.assess.intervals import Resampling
from sarcover.assess.patch_folds import judge_fold, patch_rule, with_patches
from sarcover.assess.patches import PatchRule
from sarcover.assess.scoring import Scoring
from sarcover.assess.segment_guard import guarded
from sarcover.assess.splits import MOST_FOLDS, FoldAreas, Split, TestArea
from sarcover.assess.tuning import tune
from sarcover.core.errors import listing
from sarcover.core.legend import Legend, as_code, tidy
from sarcover.core.notes import note, without_notes
from sarcover.core.settings import Settings
from sarcover.io.spool import Spool
from sarcover.models.allowance import allowed
from sarcover.models.examples import Examples
from sarcover.models.model import Model
from sarcover.models.network import Network, TooFewUnitsError
from sarcover.models.network_fitting import learnable
from sarcover.rasters.classmap import NO_CLASS, ClassMap, count_classes

# A class that could be tested on less of its pixels than this is not testable: such leftovers are not typical of it.
LEAST_TESTED_SHARE = 0.1


class Validation(Settings):
    """How the ground is split. `test_area` (a file or table of polygons) takes the place of folds.

    `folds` is their number, by default 5, or 4 geographic ones for patches. It may also be polygons.

    `gap_px` is by default that of the features.
    With `tune_minutes`, every fold searches for its own settings inside its training ground.
    """

    folds: Any = None
    split: Literal["auto", "cells", "scenes", "sectors"] = "auto"
    gap_px: int | None = Field(None, ge=0)
    test_area: Any = None
    tune_minutes: float = Field(0, ge=0)

    @field_validator("folds")
    @classmethod
    def _several(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = (
                Path(value) if as_code(value) == tidy(value) and Path(value).suffix[1:].isalpha() else as_code(value)
            )
        if isinstance(value, str | Real) and (value not in range(MOST_FOLDS + 1) or value == 1):
            raise ValueError(f"it should be 2 to {MOST_FOLDS}, 0 to skip the test, or a file of polygons")
        return round(value) if isinstance(value, Real) else value

    @property
    def skips_folds(self) -> bool:
        return isinstance(self.folds, int) and not self.folds

    def divide(self, labels: Sequence[ClassMap], gaps_px: Sequence[int], seed: int, patches: bool = False) -> Split:
        gaps, grids = gaps_px if self.gap_px is None else [self.gap_px] * len(labels), [own.grid for own in labels]
        if self.test_area is not None:
            return TestArea(self.test_area, grids, gaps)
        if not isinstance(self.folds, int | None):
            return FoldAreas(self.folds, grids, gaps)
        by = "geographic" if patches and self.split == "auto" else self.split
        return design_folds(labels, gaps, self.folds or (4 if patches else 5), seed, by)

    def split_for(self, model: Model, examples: Examples) -> Split:
        split = self.divide(examples.usable(), model.recipe.gaps_px(examples), model.seed, bool(model.recipe.patch_px))
        return guarded(split, examples, [model.recipe])


def cross_validate(model: Model, scenes: Any, labels: Any = None, force: bool = False, **options: Any) -> Report:
    """Train the model's recipe on each fold's training ground and test it on the rest. `model` is left as it is.

    The options are `folds`, `split`, `gap_px`, `test_area` and `tune_minutes`.
    """
    validation, examples = Validation(**options), Examples.of(scenes, labels, force, model.recipe.features.sensors)
    split = validation.split_for(model, examples)
    with allowed(model.max_minutes, split.folds):
        return validate(model, examples, split, validation.tune_minutes / split.folds, maps=Spool())[0]


def validate(
    model: Model,
    examples: Examples,
    split: Split,
    tune_minutes: float = 0,
    zones: Any = None,
    rule: PatchRule | None = None,
    witness: Callable[[Model, int], list[ClassMap]] | None = None,
    maps: Spool | None = None,
    frames: Sequence[Frame] | None = None,
    census: Census | None = None,
) -> tuple[Report, Model | None]:
    """The report over all folds, and the last fold's model. `tune_minutes` is for each fold.

    A patch model is judged on its own patches, and any other on those of `rule`, if there is one. `witness` is
    shown each fold's model and its number, and gives its maps. `maps` and `frames` are those of `Scoring`.
    Runs on one split may share its `census`.
    """
    examples = examples.with_sensors(model.recipe.features.sensors)
    legend, rule, fitted, blocks = examples.legend, patch_rule(model, examples.legend) or rule, None, None
    scoring, ground = Scoring(examples, split.folds, maps, frames), np.zeros(len(legend), np.int64)
    census = census or Census.of(examples, split)
    with closing(_fold_models(model, examples, split, census, tune_minutes)) as models:
        for fold, trained, testable in models:
            fitted, testing = trained or fitted, examples.where(partial(split.testing, fold))
            seen = witness(trained, fold) if witness and trained else None
            if rule:
                table = judge_fold(trained, examples, split, fold, rule, zones)
                ground += count_classes(table.reference, len(legend))
                table.reference[~np.append(testable, False)[table.reference]] = NO_CLASS
                scoring.add_patches(fold, table)
                continue
            ground += census.ground[fold]
            if trained is None:
                continue
            if (own := count_blocks(trained, testing)) is not None:
                blocks = own if blocks is None else blocks + own
            for index, (scene, layer) in enumerate(zip(testing.scenes, testing.usable(), strict=True)):
                reference = layer.recoded(legend, np.where(testable, np.arange(len(legend)), NO_CLASS).tolist())
                scoring.add_pixels(fold, index, seen[index] if seen else trained.predict(scene, zones=zones), reference)
    report = _report(legend, scoring.by_fold, ground, split, "patches" if rule else "pixels")
    report = with_patches(report, scoring.patches, split, examples) if rule else report
    tested = report.counts.sum(axis=1) > 0
    resampled = report.confusion.any() and not report.detection
    return replace(
        report,
        blocks=blocks,
        tuned=bool(tune_minutes),
        training=fitted.fitted.record.get("training") if fitted else None,
        resampling=Resampling.together([scoring.ground(tested)])[0] if resampled else None,
        held_out=scoring.maps(tested, report.patches),
    ), fitted


def _fold_models(
    model: Model, examples: Examples, split: Split, census: Census, tune_minutes: float
) -> Generator[tuple[int, Model | None, np.ndarray]]:
    """Each fold, its model if one could be trained, and the classes that may be tested in it."""
    learner, totals = model.recipe.learner, census.totals
    able = learnable(learner, examples, totals) if isinstance(learner, Network) else totals > 0
    for fold in range(split.folds):
        training = examples.where(partial(split.training, fold))
        with engine.stage(f"Fold {fold + 1} of {split.folds}"), without_notes():
            testable = census.testable[fold].copy()
            if split.names and not census.ground[fold].any():
                note(f"Fold {split.names[fold]} holds no labelled ground, and was skipped.", always=True)
                testable[:] = False
            trained = _trained(model, training, tune_minutes) if testable.any() else None
            if trained is None:
                with allowed() as allowance:
                    allowance.fits -= model.is_network
                testable[:] = False
            else:
                # A class that no fold could learn is tested all the same: the final map will miss it too.
                testable &= np.isin(np.arange(len(totals)), trained.fitted.classes) | ~able
            yield fold, trained, testable | (totals == 0)


def _trained(model: Model, training: Examples, tune_minutes: float) -> Model | None:
    with suppress(TooFewUnitsError):
        return (tune(model, training, minutes=tune_minutes) if tune_minutes else model).learnt(training)
    return None


def _report(legend: Legend, by_fold: np.ndarray, ground: np.ndarray, split: Split, unit: str) -> Report:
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
        note(f"The accuracy is not testable. Test {unit} were left out because {cause}. {remedy}.")
    elif untested.any():
        description += f" {untested.sum() / ground.sum():.1%} of the test ground was left out."
        note(f"{untested.sum():,} labelled {unit} were left out of the figures, because {cause}.")
        if names := [
            entry.name for entry, own, tested in zip(legend, ground, enough, strict=True) if own and not tested
        ]:
            note(f"Not testable: {listing(names)}. {remedy}.")
    return Report(legend, counts, description, untested, accuracies)
