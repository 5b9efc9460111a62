"""Scenes, presets and settings, crossed and tested on the same ground."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.assess.accuracy import Report
from sarcover.assess.common_ground import share_ground
from sarcover.assess.detection import MEASURES as DETECTION
from sarcover.assess.detection import against_best
from sarcover.assess.folds import find_sites
from sarcover.assess.patch_folds import patch_rule
from sarcover.assess.validation import Validation, validate
from sarcover.assess.variants import UNUSED, Variant, cross, without_twins
from sarcover.core.errors import SettingError
from sarcover.core.text import figure, text_table
from sarcover.core.window import Window
from sarcover.labels.reading import read_labels
from sarcover.models.allowance import Allowance, allowed
from sarcover.models.configurations import configuration
from sarcover.models.examples import Examples
from sarcover.models.model import Model
from sarcover.models.recipe import setting_key
from sarcover.rasters.nearest import nearest
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Stack
from sarcover.sensors.image import read_scene

HEADLINES = {"overall_accuracy": "OA", "mean_iou": "mIoU", "mean_f1": "mF1", "mean_recall": "Recall"}


@dataclass(frozen=True)
class Run:
    """One scene (or all, pooled) under one model. `varied` holds the settings that differ between runs."""

    scene: str
    title: str
    model: Model
    varied: Mapping[str, str]
    report: Report
    configuration: str | None = None

    @property
    def label(self) -> str:
        """By the multi-sensor study's short name where it has one, such as LF+HS, and then what else was varied."""
        rest = [value for key, value in self.varied.items() if key != "sensors" and value != UNUSED]
        return ", ".join([self.configuration, *rest] if self.configuration else self.variant)

    @property
    def variant(self) -> tuple[str, ...]:
        return self.title, *self.varied.values()

    def to_json(self) -> dict[str, Any]:
        return {
            "scene": self.scene,
            "preset": self.title,
            "configuration": self.configuration,
            "varied": dict(self.varied),
            "settings": self.model.recipe.settings(),
            **self.report.to_json(),
        }


@dataclass(frozen=True, repr=False)
class Comparison:
    runs: tuple[Run, ...]
    split: str
    examples: Mapping[str, Examples]

    @property
    def headings(self) -> list[str]:
        return ["Preset", *(key.replace("_", " ").capitalize() for key in self.runs[0].varied)]

    @property
    def labels(self) -> list[str]:
        return [f"{run.scene}, {run.label}" if len(self.examples) > 1 else run.label for run in self.runs]

    def by_variant(self) -> dict[tuple[str, ...], list[Run]]:
        """The runs of each preset and settings, one for each scene."""
        rows: dict[tuple[str, ...], list[Run]] = {}
        for run in self.runs:
            rows.setdefault(run.variant, []).append(run)
        return rows

    def to_json(self) -> dict[str, Any]:
        verdicts = [{"against_best": own} for own in self.verdicts] or [{}] * len(self.runs)
        return {
            "split": self.split,
            "runs": [run.to_json() | own for run, own in zip(self.runs, verdicts, strict=True)],
        }

    @cached_property
    def verdicts(self) -> list[dict[str, Any]]:
        """For patches of presence, each run's F1 against the best. Otherwise there are none."""
        detections = [run.report.detection for run in self.runs if run.report.detection]
        return against_best(detections) if len(detections) == len(self.runs) else []

    def _detection_text(self) -> str:
        detections = [run.report.detection for run in self.runs if run.report.detection]
        rows = [
            [
                label,
                *(own.spelt(name) if name == "f1" else figure(own.figures[name]) for name in DETECTION),
                own.positives,
                figure(own.flagged, 1),
                verdict["verdict"],
            ]
            for label, own, verdict in zip(self.labels, detections, self.verdicts, strict=True)
        ]
        flagged = "Flagged ha" if detections[0].in_hectares else "Flagged pixels"
        header = ["Run", *DETECTION.values(), "Positives", flagged, "F1 against the best"]
        noise = "Intervals are 95%, from blocks of ground. The folds are those of the first run."
        return f"{self.split}\n\n{text_table(header, rows)}\n\n{detections[0].fold_text()}\n\n{noise}"

    def __repr__(self) -> str:
        if self.verdicts:
            return self._detection_text()
        uncertain = any((run.report.coverage or 1) < 1 for run in self.runs)
        shown = HEADLINES | ({"coverage": "Coverage"} if uncertain else {})
        rows = [[run.scene, *run.variant, *(figure(getattr(run.report, name)) for name in shown)] for run in self.runs]
        return f"{self.split}\n\n{text_table(['Scene', *self.headings, *shown.values()], rows)}"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def compare(
    scenes: Any,
    labels: Any,
    models: Sequence[Model | str] = ("default",),
    vary: Mapping[str, Sequence[Any]] | None = None,
    pool: bool = False,
    label_options: Mapping[str, Any] | None = None,
    force: bool = False,
    zones: Any = None,
    **options: Any,
) -> Comparison:
    """Cross-validate every scene under every model and every combination of the varied settings.

    `labels` is one source, or one for each scene, read with `label_options`. `vary` gives the values to
    try for any setting, and for `legend`. With `pool`, the scenes train one model together. Scenes of one
    place are judged on the ground that they all cover. `zones` adds a run of
    `gamma-segments` over them. The options are those of `cross_validate`.
    """
    validation = Validation(**options)
    varied = {setting_key(key): list(values) for key, values in (vary or {}).items()}
    chosen = [Model.preset(model) if isinstance(model, str) else model for model in models]
    if not chosen or not all(varied.values()) or (validation.skips_folds and validation.test_area is None):
        raise SettingError("A comparison needs a preset, a value for each varied setting, and folds or a test area.")
    if "max_minutes" in varied:
        raise SettingError(
            "All the networks of a comparison share one time limit, so it cannot be varied. Vary epochs."
        )
    combinations = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]
    variants = cross(chosen, combinations, zones)
    for variant in variants:
        variant.model.check()
    opened = [read_scene(scene) for scene in (scenes if isinstance(scenes, list | tuple) else [scenes])]
    variants = without_twins(variants, opened)
    legends = varied.get("legend", [None])
    groups = [
        _group(opened, labels, {**(label_options or {}), **({"legend": legend} if legend else {})}, pool, force)
        for legend in legends
    ]
    with allowed(max(model.max_minutes or 0 for model in chosen) or None) as allowance:
        return _run_all(groups, legends, variants, validation, allowance)


def _run_all(
    groups: list[dict[str, Examples]],
    legends: list[Any],
    variants: list[Variant],
    validation: Validation,
    allowance: Allowance,
) -> Comparison:
    finest = max(groups, key=lambda group: len(next(iter(group.values())).legend))
    recipes = [variant.model.recipe for variant in variants]
    splits = share_ground(finest, recipes, validation, variants[0].model.seed)
    runs: dict[int, Run] = {}
    total, descriptions = len(finest) * len(variants), {}
    jobs = list(product(finest, variants))
    allowance.fits = sum(splits[name][False].folds for name, variant in jobs if variant.model.is_network)
    # Networks come last, and the time limit is theirs alone.
    for index in sorted(range(len(jobs)), key=lambda index: jobs[index][1].model.is_network):
        name, (title, model, legend, shown, own_zones) = jobs[index]
        examples, split = groups[legends.index(legend)][name], splits[name][model.recipe.leaks_by_segment]
        rule = next(filter(None, (patch_rule(variant.model, examples.legend) for variant in variants)), None)
        with engine.stage(f"Run {len(runs) + 1} of {total}"):
            report, _ = validate(model, examples, split, validation.tune_minutes / total / split.folds, own_zones, rule)
        runs[index] = Run(name, title, model, shown, report, configuration(model.recipe, examples.scenes[0].scene))
        if not model.is_network:
            allowance.restart()
        descriptions[splits[name][True].description] = True
    return Comparison(tuple(runs[index] for index in sorted(runs)), " ".join(descriptions), finest)


def _group(
    scenes: list[Scene], labels: Any, label_options: dict[str, Any], pool: bool, force: bool
) -> dict[str, Examples]:
    """The examples of each column of the comparison, by name."""
    # Runs that use only some of a stack's sensors get no more ground than the others.
    layers = [
        layer.where(scene.valid.read) if isinstance(scene, Stack) else layer
        for scene, layer in zip(scenes, read_labels(labels, scenes, **label_options), strict=True)
    ]
    if pool:
        return {f"{len(scenes)} scenes" if len(scenes) > 1 else scenes[0].name: Examples.of(scenes, layers, force)}
    sites, groups = find_sites([scene.grid for scene in scenes]), {}
    for index, (scene, layer) in enumerate(zip(scenes, layers, strict=True)):
        others = [
            other for other, site in zip(scenes, sites, strict=True) if site == sites[index] and other is not scene
        ]
        name = scene.name if [other.name for other in scenes].count(scene.name) == 1 else f"{scene.name} ({index + 1})"
        groups[name] = Examples.of(
            scene, layer.where(partial(_covered, scene, others)).cached() if others else layer, force
        )
    return groups


def _covered(scene: Scene, others: list[Scene], window: Window) -> np.ndarray:
    return np.all([nearest(other.valid.read, other.grid, scene.grid, window, np.False_) for other in others], axis=0)
