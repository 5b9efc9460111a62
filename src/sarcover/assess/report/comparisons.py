"""The report of a comparison."""

from collections.abc import Mapping, Sequence
from typing import Any

from sarcover.assess.comparison import Comparison
from sarcover.assess.contests import Contest
from sarcover.assess.held_out import ERRORS
from sarcover.assess.report.curves import learning_curves
from sarcover.assess.report.pages import SHARED, pictures_of
from sarcover.assess.report.plots import Axis
from sarcover.assess.report.rendering import render
from sarcover.io.atomic import PathLike, write_text
from sarcover.rasters.views import png_address

MAP_PX = 480


def write_comparison(
    path: PathLike,
    comparison: Comparison,
    notes: Sequence[str] = (),
    request: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Write the report of a comparison: its rankings, each run's held-out map, errors and matrix, and its methods."""
    firsts = {name: (examples.scenes[0].scene, examples.labels[0]) for name, examples in comparison.examples.items()}
    scenes = [entry.scene for examples in comparison.examples.values() for entry in examples.scenes]
    drawn = () if comparison.is_detection else comparison.runs
    page = render(
        "configurations.html" if comparison.is_detection else "comparison.html",
        any(run.model.is_network for run in comparison.runs),
        comparison=comparison,
        labels=comparison.labels,
        scenes={name: pictures_of(scene, Labels=labels) for name, (scene, labels) in firsts.items()},
        legend=next(iter(firsts.values()))[1].legend,
        axes=[_axis(comparison, contest) for contest in comparison.contests],
        maps=[[png_address(layer.picture(MAP_PX)) for layer in run.report.held_out[0]] for run in drawn],
        errors=ERRORS,
        curves=[learning_curves(run.report.training) for run in comparison.runs],
        methods=comparison.methods,
        simulated=any("simulated" in scene.raster.tags for scene in scenes),
        notes=notes,
        request=request,
        **SHARED,
    )
    write_text(path, page, overwrite)


def _axis(comparison: Comparison, contest: Contest) -> Axis:
    """It spans the deciding figures with their intervals."""
    estimates = (comparison.runs[position].report.estimate(contest.measure) for position in contest.verdicts)
    values = [own for value, ends in estimates for own in (value, *(ends or ())) if own is not None]
    return Axis.over(contest.columns[contest.measure], values or [0, 1])
