"""The verb `compare`."""

from pathlib import Path

from sarcover.assess.comparison import compare
from sarcover.assess.patch_output import write_patches
from sarcover.assess.report import write_comparison
from sarcover.core.notes import collect_notes
from sarcover.io.atomic import check_output
from sarcover.models.allowance import allowed, checkpoints_of
from sarcover.models.model import Model
from sarcover.models.recipe import Recipe, change_all
from sarcover.tasks.learning import Learning
from sarcover.tasks.request import REPORT_SUFFIXES, Outcome


class Compare(Learning):
    """A setting, given or varied, applies to the presets that have it."""

    presets: tuple[str, ...] = ("default",)
    vary: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    zones: Path | None = None
    pool: bool = False


def run(request: Compare) -> Outcome:
    if request.report:
        check_output(request.report, request.overwrite, REPORT_SUFFIXES)
    recipes = change_all([Recipe.named(name) for name in dict.fromkeys(request.presets)], request.settings)
    models = [Model(recipe, request.seed) for recipe in request.scheduled(recipes)]
    request.check_scores(
        recipes, [*request.scenes, *request.labels, request.validation.folds, request.validation.test_area]
    )
    minutes = max(model.max_minutes or 0 for model in models) or None
    with collect_notes() as notes, checkpoints_of(request.report) as folder, allowed(minutes, checkpoints=folder):
        comparison = compare(
            request.read_scenes(request.report),
            request.labels,
            models,
            request.vary,
            request.pool,
            dict(request.label_options),
            request.force,
            request.zones,
            **dict(request.validation),
        )
        if request.scores:
            reports = {label: run.report for label, run in zip(comparison.labels, comparison.runs, strict=True)}
            write_patches(request.scores, reports, request.overwrite)
        if request.report:
            write_comparison(request.report, comparison, notes, request.record(request.report), request.overwrite)
    written = "".join(f"\n\nWrote {path}." for path in (request.report, request.scores) if path)
    return Outcome(comparison.to_json(), f"{comparison}{written}")
