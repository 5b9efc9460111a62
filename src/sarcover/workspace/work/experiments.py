"""Running an experiment, and putting its results in plain words."""

import re
from collections.abc import Callable
from pathlib import Path

from sarcover import engine
from sarcover.assess import bootstrap
from sarcover.assess.accuracy import CLASS_MEASURES
from sarcover.assess.comparison import Comparison, Run
from sarcover.assess.contests import FLATTERED, Contest
from sarcover.assess.held_out import ERRORS
from sarcover.assess.validation import Validation
from sarcover.assess.variants import UNUSED
from sarcover.core.legend import Legend
from sarcover.core.notes import without_notes
from sarcover.labels.reading import read_labels
from sarcover.tasks import compare
from sarcover.workspace import placement, presets, stacks, stored
from sarcover.workspace.experiments import results
from sarcover.workspace.experiments.planning import FEATURES
from sarcover.workspace.tables import Record
from sarcover.workspace.work import matching
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.learning import labels_of, scenes_together

_STAGE = re.compile(r"Run (\d+) of (\d+)(?:, fold (\d+) of (\d+))?")


def run(bench: Bench) -> Record:
    order = bench.order
    views = {own["title"]: matching.relabelled(labels_of(order), own) for own in order["legends"]}
    legends = {title: tuple(map(bench.opened, own)) for title, own in views.items()}
    request = compare.Compare(
        scenes=tuple(map(bench.scene, order["scenes"])),
        labels=next(iter(legends.values())),
        legends=legends if any(own["legend"] for own in order["legends"]) else {},
        presets=order["presets"],
        vary=order["vary"],
        pool=order["pool"],
        patch_px=order["patch_px"] if any(presets.PRESETS[key].is_fusion for key in order["presets"]) else None,
        max_minutes=order["network_minutes"] or None,
        validation=Validation(folds=order["folds"]),
        force=order["force"],
        report=bench.out / stored.REPORT,
        maps=bench.scratch("maps"),
    )
    with scenes_together(), engine.running(progress=_overall(engine.current().progress)):
        comparison, maps = compare.carry_out(request)
    labels = [_keep_labels(bench, number, own) for number, own in enumerate(views.values())]
    findings = results.ExperimentFindings(
        split=comparison.split,
        contests=[_contest(comparison, contest) for contest in comparison.contests],
        class_columns=list(CLASS_MEASURES.values()),
        error_classes=ERRORS.to_json()["classes"],
        cautions=comparison.cautions,
        flattery=FLATTERED,
        methods=comparison.methods,
    )
    runs = [_kept(bench, comparison, own, paths, labels) for own, paths in zip(comparison.runs, maps, strict=True)]
    return {"headline": _headline(findings), "runs": runs, "findings": findings.model_dump(mode="json")}


def _overall(report: Callable[[engine.Progress], None] | None) -> Callable[[engine.Progress], None]:
    """Progress through all the runs' folds, in place of that through each of their many steps."""

    def overall(progress: engine.Progress) -> None:
        done, total = 0, 0
        if stage := _STAGE.match(progress.step):
            number, runs, fold, folds = map(int, stage.groups("1"))
            done, total = (number - 1) * folds + fold - 1, runs * folds
        if report:
            report(progress._replace(done=done, total=total))

    return overall


def _keep_labels(bench: Bench, number: int, views: list[Record]) -> list[Record]:
    """Each scene's labels under one legend, to draw beside the maps."""
    with without_notes():
        layers = read_labels(
            [*map(bench.opened, views)], [placement.as_grid(own["grid"]) for own in bench.order["scenes"]]
        )
    for scene, layer in enumerate(layers):
        layer.write(bench.out / f"labels-{number}-{scene}" / stored.CLASSES)
    return [_file(f"labels-{number}-{scene}", layer.legend) for scene, layer in enumerate(layers)]


def _file(folder: str, legend: Legend) -> Record:
    return {"folder": folder, "classes": legend.to_json()["classes"]}


def _kept(
    bench: Bench, comparison: Comparison, run: Run, maps: list[dict[str, Path]], labels: list[list[Record]]
) -> Record:
    """What is needed to draw the run, and to train it again."""
    order, recipe = bench.order, run.model.recipe
    scenes = list(range(len(order["scenes"]))) if order["pool"] else [list(comparison.examples).index(run.scene)]
    titles = [own["title"] for own in order["legends"]]
    legend, files = titles.index(run.varied.get("legend", titles[0])), []
    for scene, paths in zip(scenes, maps, strict=True):
        for path in paths.values():
            (bench.out / path.stem).mkdir()
            path.rename(bench.out / path.stem / stored.CLASSES)
        own = {
            "classes": _file(paths["classes"].stem, run.report.legend),
            "errors": _file(paths["errors"].stem, ERRORS),
        }
        files.append(own | {"labels": labels[legend][scene]})
    training = {
        "preset": recipe.preset,
        "features": recipe.features.features if recipe.takes("features") else None,
        "sensors": recipe.features.sensors,
        "patch_px": order["patch_px"] if recipe.takes("patch_px") else None,
    }
    return {
        "title": presets.title_of(recipe.preset),
        "training": training,
        "legend": legend,
        "scenes": scenes,
        "files": files,
    }


def _contest(comparison: Comparison, contest: Contest) -> results.ExperimentContest:
    runs = []
    for position, verdict in contest.verdicts.items():
        run = comparison.runs[position]
        runs.append(
            results.ExperimentRun(
                number=position + 1,
                title=presets.title_of(run.title),
                detail=" · ".join([run.scene] * (len(comparison.examples) > 1) + _choices(run)),
                figures=[_measured(*run.report.estimate(name)) for name in contest.columns],
                coverage=run.report.coverage,
                verdict=verdict["verdict"],
                gap=verdict[f"{contest.measure}_gap"],
                margin=verdict["margin"],
                classes=_classes(run),
            )
        )
    return results.ExperimentContest(
        title=contest.title, columns=[*contest.columns.values()], unit=run.report.unit, runs=runs
    )


def _choices(run: Run) -> list[str]:
    features, sensors = (run.varied.get(key, UNUSED) for key in ("features", "sensors"))
    found = [next((own.label for own in FEATURES if own.value == features), features)]
    found.append("All the images" if sensors == "all" else " + ".join(map(stacks.title_of, sensors.split("+"))))
    return [text for text in found if text != UNUSED]


def _classes(run: Run) -> list[results.RunClass]:
    return [
        results.RunClass(
            **entry._asdict(),
            status=own["status"],
            tested=own["reference_pixels"],
            figures=[_measured(own[name], own.get("intervals", {}).get(name)) for name in CLASS_MEASURES],
        )
        for entry, own in zip(run.report.legend, run.report.classes, strict=True)
    ]


def _measured(value: float | None, interval: bootstrap.Interval | None) -> results.Measured:
    return results.Measured(value=value, interval=interval)


def _headline(findings: results.ExperimentFindings) -> str:
    """Of the first contest."""
    (contest, *others), total = findings.contests, sum(len(own.runs) for own in findings.contests)
    best, *rest = contest.runs
    counted = f"{total} run{'s' * (total > 1)}" + f" in {len(others) + 1} rankings" * bool(others)
    if best.verdict != bootstrap.BEST:
        return f"{counted}."
    close = sum(own.verdict != bootstrap.LOWER for own in rest)
    lead = f"but {close} other{'s' * (close > 1)} cannot be told from it" if close else "and clearly so"
    which = f"run {best.number} ({best.title})"
    return f"{counted}. {'In the first, ' + which if others else 'R' + which[1:]} leads, {lead}."
