"""The verb `compare`."""

from pathlib import Path

from sarcover.assess.comparison import MAP_NAMES, Comparison, compare
from sarcover.assess.patch_output import write_patches
from sarcover.assess.report import write_comparison
from sarcover.core.notes import collect_notes
from sarcover.io.atomic import check_output
from sarcover.models.allowance import allowed, checkpoints_of
from sarcover.models.model import Model
from sarcover.models.recipe import Recipe, change_all
from sarcover.tasks.learning import Learning
from sarcover.tasks.request import REPORT_SUFFIXES, Input, Outcome


class Compare(Learning):
    """A setting, given or varied, applies to the presets that have it.

    `maps` is a folder for the held-out maps. `legends` are sets of labels by name, which take the place of `labels`.
    """

    presets: tuple[str, ...] = ("default",)
    vary: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    zones: Path | None = None
    pool: bool = False
    maps: Path | None = None
    legends: dict[str, tuple[Input, ...]] = {}  # noqa: RUF012


def run(request: Compare) -> Outcome:
    comparison, maps = carry_out(request)
    data = comparison.to_json()
    for own, paths in zip(data["runs"], maps, strict=False):
        own["maps"] = [{role: str(path) for role, path in pair.items()} for pair in paths]
    written = "".join(f"\n\nWrote {path}." for path in (request.report, request.scores, request.maps) if path)
    return Outcome(data, f"{comparison}{written}")


def carry_out(request: Compare) -> tuple[Comparison, list[list[dict[str, Path]]]]:
    """The comparison, and the paths of any held-out maps that were written."""
    if request.report:
        check_output(request.report, request.overwrite, REPORT_SUFFIXES)
    recipes = change_all([Recipe.named(name) for name in dict.fromkeys(request.presets)], request.settings)
    models = [Model(recipe, request.seed) for recipe in request.scheduled(recipes)]
    inputs = [*request.scenes, *request.labels, request.zones, request.validation.folds, request.validation.test_area]
    request.check_scores(recipes, inputs)
    if request.maps:
        for path in request.maps / MAP_NAMES.replace("*", "1"), *request.maps.glob(MAP_NAMES):
            check_output(path, request.overwrite, keep=inputs)
    minutes = max(model.max_minutes or 0 for model in models) or None
    with collect_notes() as notes, checkpoints_of(request.report) as folder, allowed(minutes, checkpoints=folder):
        comparison = compare(
            request.read_scenes(request.report),
            request.legends or request.labels,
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
        maps = comparison.write_maps(request.maps, request.overwrite) if request.maps else []
        if request.report:
            record = {key: value for key, value in request.record(request.report).items() if key != "maps"}
            write_comparison(request.report, comparison, notes, record, request.overwrite)
    return comparison, maps
