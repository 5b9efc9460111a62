"""Scenes, presets and settings, crossed and tested on the same ground."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.assess import bootstrap
from sarcover.assess.accuracy import Report
from sarcover.assess.census import Census
from sarcover.assess.common_ground import share_classes, share_ground, under_any_legend
from sarcover.assess.contests import FLATTERED, Contest, contests_of
from sarcover.assess.detection import MEASURES as DETECTION
from sarcover.assess.folds import find_sites
from sarcover.assess.ground_counts import frames_of
from sarcover.assess.intervals import LEFT_OUT, Resampling
from sarcover.assess.patch_folds import patch_rule
from sarcover.assess.validation import Validation, validate
from sarcover.assess.variants import UNUSED, Variant, cross, without_twins
from sarcover.core.errors import SettingError
from sarcover.core.text import figure, text_table
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.spool import Spool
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
MAP_NAMES = "run-*.tif"


@dataclass(frozen=True)
class Run:
    """One scene (or all, pooled) under one model. `varied` holds the settings that differ between runs.

    Runs of one place have the same `site`.
    """

    scene: str
    title: str
    model: Model
    varied: Mapping[str, str]
    report: Report
    configuration: str | None = None
    site: int = 0

    @property
    def label(self) -> str:
        return self.label_without()

    def label_without(self, *keys: str) -> str:
        """By the multi-sensor study's short name where it has one, such as LF+HS, and then what else was varied."""
        hidden = {*keys, "sensors"} if self.configuration else keys
        rest = [value for key, value in self.varied.items() if key not in hidden and value != UNUSED]
        return ", ".join([self.configuration or self.title, *rest])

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
    """Runs are numbered from 1. `examples` are those of the legend with the most classes."""

    runs: tuple[Run, ...]
    split: str
    examples: Mapping[str, Examples]

    @property
    def headings(self) -> list[str]:
        return ["Preset", *(key.replace("_", " ").capitalize() for key in self.runs[0].varied)]

    @property
    def labels(self) -> list[str]:
        return self.labels_without()

    def labels_without(self, *keys: str) -> list[str]:
        return [f"{run.scene}, " * (len(self.examples) > 1) + run.label_without(*keys) for run in self.runs]

    def by_variant(self) -> dict[tuple[str, ...], list[Run]]:
        """The runs of each preset and settings, one for each scene."""
        rows: dict[tuple[str, ...], list[Run]] = {}
        for run in self.runs:
            rows.setdefault(run.variant, []).append(run)
        return rows

    @cached_property
    def contests(self) -> list[Contest]:
        """The groups of runs that can be ranked against each other."""
        return contests_of(self.runs)

    @property
    def verdicts(self) -> list[dict[str, Any]]:
        """Each run against the best of its contest."""
        found = {position: own for contest in self.contests for position, own in contest.verdicts.items()}
        return [found[position] for position in range(len(self.runs))]

    @property
    def is_detection(self) -> bool:
        return all(run.report.detection for run in self.runs)

    @property
    def cautions(self) -> list[str]:
        """What must be known to read the figures."""
        blocks = dict.fromkeys(str(run.report.resampling) for run in self.runs if run.report.resampling)
        texts = [f"Intervals are 95%, from drawing again {', or '.join(blocks) or 'blocks of ground'}. {LEFT_OUT}"]
        if any(own["verdict"] == bootstrap.BEST for own in self.verdicts):
            texts += ["A run is clearly lower only by a margin that holds for all pairs of runs at once.", FLATTERED]
        if len(self.contests) > 1:
            texts.append(
                "Runs are ranked only against those with the same legend and test ground. Fewer classes score higher "
                "for that reason alone."
            )
        if any((run.report.coverage or 1) < 1 for run in self.runs):
            texts.append("Figures leave out ground that a run gave no class. The ranking counts it as missed.")
        return texts

    @cached_property
    def methods(self) -> str:
        """A paragraph for a paper."""
        # Imported here, since the reports are built on this module.
        from sarcover.assess.report.methods import of_comparison

        return of_comparison(self)

    def to_json(self) -> dict[str, Any]:
        runs = zip(self.runs, self.verdicts, strict=True)
        return {
            "split": self.split,
            "runs": [
                {"run": number, **run.to_json(), "against_best": own} for number, (run, own) in enumerate(runs, 1)
            ],
            "contests": [contest.to_json() for contest in self.contests],
            "cautions": self.cautions,
            "methods": self.methods,
        }

    def write_maps(self, folder: PathLike, overwrite: bool = False) -> list[list[dict[str, Path]]]:
        """Write each run's held-out `classes` and its `errors` as GeoTIFFs. Returns their paths, by run and scene."""
        paths, layers = [], {}
        for number, (run, label) in enumerate(zip(self.runs, self.labels, strict=True), 1):
            paths.append(own := list[dict[str, Path]]())
            for scene, (classes, errors) in enumerate(run.report.held_out, 1):
                name = f"run-{number}" + f"-scene-{scene}" * (len(run.report.held_out) > 1)
                own.append({"classes": Path(folder, f"{name}.tif"), "errors": Path(folder, f"{name}-errors.tif")})
                for path, layer in zip(own[-1].values(), (classes, errors), strict=True):
                    layers[check_output(path, overwrite)] = layer, label
        with engine.stage("Writing the held-out maps"):
            for path, (layer, label) in layers.items():
                layer.write(path, overwrite, {"run": label})
        return paths

    def _table(self, contest: Contest) -> str:
        first = self.runs[next(iter(contest.verdicts))].report.detection
        columns = dict(DETECTION if first else contest.columns)
        columns |= {"coverage": "Coverage"} if any((run.report.coverage or 1) < 1 for run in self.runs) else {}
        extras = ["Positives", "Flagged ha" if first.in_hectares else "Flagged pixels"] if first else []
        rows, labels = [], self.labels_without("legend")
        for position, verdict in contest.verdicts.items():
            report = self.runs[position].report
            cells = [
                bootstrap.spelt(*report.estimate(name))
                if name in (contest.measure, "overall_accuracy")
                else figure(report.estimate(name)[0])
                for name in columns
            ]
            counts = [found.positives, figure(found.flagged, 1)] if (found := report.detection) else []
            rows.append([position + 1, labels[position], *cells, *counts, verdict["verdict"]])
        header = ["Run", "", *columns.values(), *extras, f"{columns[contest.measure]} against the best"]
        return f"{contest.title}\n{text_table(header, rows)}".lstrip("\n")

    def __repr__(self) -> str:
        folds = [f"The first run's folds:\n{found.fold_text()}"] if (found := self.runs[0].report.detection) else []
        return "\n\n".join([self.split, *map(self._table, self.contests), *folds, "\n".join(self.cautions)])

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

    `labels` is one source, or one for each scene, read with `label_options`. `vary` gives the values to try for any
    setting, in which "own" is each model's own, and for `legend`. A dict of such labels by name also varies the
    legend. With `pool`, the scenes train one model together. Scenes of one place are judged on the ground that they
    all cover. `zones` adds a run of `gamma-segments` over them. The options are those of `cross_validate`.
    """
    validation = Validation(**options)
    varied = {setting_key(key): list(values) for key, values in (vary or {}).items()}
    if isinstance(labels, Mapping):
        if "legend" in varied:
            raise SettingError("Labels by name already vary the legend. Give those, or vary the legend, not both.")
        varied["legend"] = list(labels)
    chosen = [Model.preset(model) if isinstance(model, str) else model for model in models]
    if not chosen or not all(varied.values()) or (validation.skips_folds and validation.test_area is None):
        raise SettingError("A comparison needs a preset, a value for each varied setting, and folds or a test area.")
    if "max_minutes" in varied:
        raise SettingError(
            "All the networks of a comparison share one time limit, so it cannot be varied. Vary epochs."
        )
    variants = cross(chosen, varied, zones)
    for variant in variants:
        variant.model.check()
    opened = [read_scene(scene) for scene in (scenes if isinstance(scenes, list | tuple) else [scenes])]
    variants = without_twins(variants, opened)
    legends, reading = varied.get("legend", [None]), dict(label_options or {})
    groups = [
        _group(opened, labels[legend], reading, pool, force)
        if isinstance(labels, Mapping)
        else _group(opened, labels, reading | ({"legend": legend} if legend else {}), pool, force)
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
    finest, *others = sorted(groups, key=_classes_labelled, reverse=True) if groups[1:] else groups
    recipes = [variant.model.recipe for variant in variants]
    labelled = {name: under_any_legend(finest[name], [group[name] for group in others]) for name in finest}
    splits = share_ground(labelled, recipes, validation, variants[0].model.seed)
    every = iter(frames_of([layer.grid for examples in finest.values() for layer in examples.labels]))
    frames = {name: [next(every) for _ in examples.labels] for name, examples in finest.items()}
    censuses: dict[tuple[int, str, bool], Census] = {}
    for number, site in product(range(len(groups)), {own[0].site for own in frames.values()}):
        sides = {recipe.leaks_by_segment for recipe in recipes}
        keys = [(number, name, leaks) for name in finest if frames[name][0].site == site for leaks in sides]
        counted = [Census.of(groups[number][name], splits[name][leaks]) for _, name, leaks in keys]
        censuses |= zip(keys, share_classes(counted), strict=True)
    runs: dict[int, Run] = {}
    jobs, maps = list(product(finest, variants)), Spool()
    allowance.fits = sum(splits[name][False].folds for name, variant in jobs if variant.model.is_network)
    # Networks come last, and the time limit is theirs alone.
    for index in sorted(range(len(jobs)), key=lambda index: jobs[index][1].model.is_network):
        name, (title, model, legend, shown, own_zones) = jobs[index]
        number, leaks = legends.index(legend), model.recipe.leaks_by_segment
        examples, split, census = groups[number][name], splits[name][leaks], censuses[number, name, leaks]
        rule = next(filter(None, (patch_rule(variant.model, examples.legend) for variant in variants)), None)
        minutes = validation.tune_minutes / len(jobs) / split.folds
        with engine.stage(f"Run {len(runs) + 1} of {len(jobs)}"):
            report, _ = validate(
                model, examples, split, minutes, own_zones, rule, maps=maps, frames=frames[name], census=census
            )
        short = configuration(model.recipe, examples.scenes[0].scene)
        runs[index] = Run(name, title, model, shown, report, short, frames[name][0].site)
        if not model.is_network:
            allowance.restart()
    described = " ".join(dict.fromkeys(splits[name][True].description for name in finest))
    if most := max(left_out := {round(1 - run.report.tested_share, 2) for run in runs.values()}):
        described += f" {'Up to ' * (len(left_out) > 1)}{most:.0%} of the test ground was left out."
    return Comparison(_on_shared_blocks(runs), described, finest)


def _classes_labelled(group: dict[str, Examples]) -> int:
    return int(
        np.count_nonzero(np.sum([own.counts() for examples in group.values() for own in examples.labels], axis=0))
    )


def _on_shared_blocks(runs: dict[int, Run]) -> tuple[Run, ...]:
    """In order, and with the same blocks of ground for all runs of one place."""
    for site in {run.site for run in runs.values()}:
        own = {
            at: run.report.resampling.ground for at, run in runs.items() if run.site == site and run.report.resampling
        }
        for at, resampling in zip(own, Resampling.together([*own.values()]) if own else (), strict=True):
            runs[at] = replace(runs[at], report=replace(runs[at].report, resampling=resampling))
    return tuple(runs[index] for index in sorted(runs))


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
