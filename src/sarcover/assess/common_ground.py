"""The same folds, and the same tested ground, for every run of a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sarcover.assess.census import Census
from sarcover.assess.folds import find_sites
from sarcover.assess.segment_guard import guarded
from sarcover.assess.splits import Renumbered, Split
from sarcover.assess.validation import Validation
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.models.examples import Examples
from sarcover.models.recipe import Recipe
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.rasters.nearest import nearest

# With less of the test ground than this left to all, each run keeps its own.
LEAST_COMMON_SHARE = 0.25


def under_any_legend(finest: Examples, others: Sequence[Examples]) -> Examples:
    """The finest examples, with one more class for ground that only the other legends label.

    Folds and their guards are laid out on these, so that they hold for every legend.
    """
    layers = zip(finest.labels, *(own.labels for own in others), strict=True)
    return replace(finest, labels=tuple(_Union(own).cached() for own in layers)) if others else finest


class _Union(ClassMap):
    def __init__(self, layers: Sequence[ClassMap]) -> None:
        self.layers, self.grid, self.name = layers, layers[0].grid, layers[0].name
        self.legend = Legend.of(dict.fromkeys(range(len(layers[0].legend) + 1)))

    def read(self, window: Window) -> np.ndarray:
        block = self.layers[0].read(window)
        for other in self.layers[1:] if block.min() == NO_CLASS else ():
            block[(block == NO_CLASS) & (other.read(window) != NO_CLASS)] = len(self.legend) - 1
        return block


def share_ground(
    groups: Mapping[str, Examples], recipes: Sequence[Recipe], validation: Validation, seed: int
) -> dict[str, dict[bool, Split]]:
    """For each group, the split for recipes whose segments could carry labels (True), and for the others."""
    sites = find_sites([examples.labels[0].grid for examples in groups.values()])
    if max(sites):
        note(
            "Not all the scenes show the same ground, so each place has its own folds. --pool trains on them together."
        )
    splits: dict[str, dict[bool, Split]] = {}
    for site in set(sites):
        members = {name: groups[name] for name, own in zip(groups, sites, strict=True) if own == site}
        layers = [layer for examples in members.values() for layer in examples.usable()]
        gaps = [[gap for own in members.values() for gap in recipe.gaps_px(own)] for recipe in recipes]
        design = validation.divide(
            layers, np.max(gaps, axis=0).tolist(), seed, any(recipe.patch_px for recipe in recipes)
        )
        plain: dict[str, Split] = {name: Renumbered(design, first) for first, name in enumerate(members)}
        guards = {name: guarded(split, members[name], recipes) for name, split in plain.items()}
        own = {name: {False: plain[name], True: guards[name]} for name in members}
        splits |= _in_common(own, members) if any(split.guards_segments for split in guards.values()) else own
    return {name: splits[name] for name in groups}


def share_classes(censuses: Sequence[Census]) -> list[Census]:
    """For one place and legend: a class that one run cannot test in a fold, none does, unless too little is left."""
    able = [own.testable for own in censuses if own.testable.any()]
    common, ground = np.all(able, axis=0), censuses[0].ground
    enough = (ground * common).sum() >= LEAST_COMMON_SHARE * ground.sum()
    if not able or not enough or np.count_nonzero((ground * common).sum(axis=0)) < 2:
        return list(censuses)
    return [replace(own, testable=own.testable & common) for own in censuses]


def _in_common(splits: dict[str, dict[bool, Split]], groups: dict[str, Examples]) -> dict[str, dict[bool, Split]]:
    """What one run must leave out of its test, all do, whichever scene it is of."""
    common: dict[str, dict[bool, Split]] = {}
    for name, own in splits.items():
        others = [(splits[other][True], groups[other].labels[0].grid) for other in splits if other != name]
        grid = groups[name].labels[0].grid
        common[name] = {leaks: _Common(split, own[True], grid, others) for leaks, split in own.items()}
    name, examples = next(iter(groups.items()))
    split = common[name][True]
    tested, ground = (
        sum(examples.where(partial(side, fold)).counts().sum() for fold in range(split.folds))
        for side in (split.testing, split.ground)
    )
    if tested >= LEAST_COMMON_SHARE * ground:
        return common
    note(
        "Segments leave little ground on which every run can be tested fairly, so runs that use them were tested on "
        "less ground than the others. Their figures cannot be compared closely."
    )
    return splits


class _Common(Split):
    """Trains as `own` does, and tests only where `guard` and the other scenes' guards all would."""

    guards_segments = True

    def __init__(self, own: Split, guard: Split, grid: Grid, others: list[tuple[Split, Grid]]) -> None:
        self.own, self.guard, self.grid, self.others = own, guard, grid, others
        self.folds, self.names, self.description = own.folds, own.names, guard.description
        self.least_training_share = own.least_training_share

    def ground(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self.own.ground(fold, scene, window)

    def training(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self.own.training(fold, scene, window)

    def testing(self, fold: int, scene: int, window: Window) -> np.ndarray:
        tested = self.guard.testing(fold, scene, window)
        for guard, grid in self.others:
            tested = tested & nearest(partial(guard.testing, fold, 0), grid, self.grid, window, np.False_)
        return tested
