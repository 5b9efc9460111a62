"""A validation that counts patches."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sarcover.assess.accuracy import Report
from sarcover.assess.patches import PatchRule, PatchTable, judge
from sarcover.assess.splits import Split
from sarcover.core.errors import listing
from sarcover.core.legend import Legend
from sarcover.core.notes import note
from sarcover.models.examples import Examples
from sarcover.models.fusion import Fusion
from sarcover.models.model import Model
from sarcover.rasters.classmap import NO_CLASS


def patch_rule(model: Model, legend: Legend) -> PatchRule | None:
    learner = model.recipe.learner
    return PatchRule(learner.patch_px, learner.least_cover(legend)) if isinstance(learner, Fusion) else None


def judge_fold(
    model: Model | None, examples: Examples, split: Split, fold: int, rule: PatchRule, zones: Any
) -> PatchTable:
    """With no model, the fold's patches are counted and none is mapped."""
    tables = []
    for index, (scene, layer) in enumerate(zip(examples.scenes, examples.usable(), strict=True)):
        blank = layer.recoded(layer.legend, [NO_CLASS] * len(layer.legend))
        mapped = model.predict(scene, zones=zones, smooth=False) if model else blank
        sides = (partial(side, fold, index) for side in (split.ground, split.testing))
        tables.append(judge(mapped, layer, rule._replace(size_px=rule.size_px * scene.factor), index, fold, *sides))
    return PatchTable.joined(tables)


def with_patches(report: Report, table: PatchTable, split: Split, examples: Examples) -> Report:
    table.reference[np.append(report.counts.sum(axis=1), 0)[table.reference] == 0] = NO_CLASS
    names = split.names or [str(fold + 1) for fold in range(split.folds)]
    report = replace(report, patches=table, grids=[layer.grid for layer in examples.labels], fold_names=names)
    folds = report.detection.folds if report.detection else []
    if bare := [row["fold"] for row in folds if row["patches"] and not row["positives"]]:
        note(f"Fold {listing(bare)} has no positive patch, so it adds only false alarms and true negatives.")
    return report
