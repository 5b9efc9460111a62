"""The verb `compare`."""

from pathlib import Path
from typing import Any

from sarcover.assess.comparison import compare
from sarcover.assess.report import write_comparison
from sarcover.assess.validation import Validation
from sarcover.core.notes import collect_notes
from sarcover.io.atomic import check_output
from sarcover.labels.source import LabelOptions
from sarcover.models.model import Model
from sarcover.models.recipe import Recipe, change_all
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.tasks.request import REPORT_SUFFIXES, Outcome, Request


class Compare(Request):
    """A setting, given or varied, applies to the presets that have it."""

    scenes: tuple[Path, ...]
    labels: tuple[Path, ...]
    presets: tuple[str, ...] = ("default",)
    settings: dict[str, Any] = {}  # noqa: RUF012
    vary: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    zones: Path | None = None
    pool: bool = False
    report: Path | None = None
    seed: int = 0
    force: bool = False
    validation: Validation = Validation()
    scene_options: SceneOptions = SceneOptions()
    label_options: LabelOptions = LabelOptions()


def run(request: Compare) -> Outcome:
    if request.report:
        check_output(request.report, request.overwrite, REPORT_SUFFIXES)
    recipes = change_all([Recipe.named(name) for name in dict.fromkeys(request.presets)], request.settings)
    with collect_notes() as notes:
        comparison = compare(
            [read_scene(path, **dict(request.scene_options)) for path in request.scenes],
            request.labels,
            [Model(recipe, request.seed) for recipe in recipes],
            request.vary,
            request.pool,
            dict(request.label_options),
            request.force,
            request.zones,
            **dict(request.validation),
        )
        if request.report:
            write_comparison(request.report, comparison, notes, request.record(request.report), request.overwrite)
    written = f"\n\nWrote {request.report}." if request.report else ""
    return Outcome(comparison.to_json(), f"{comparison}{written}")
