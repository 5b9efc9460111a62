"""The report of a comparison."""

from collections.abc import Mapping, Sequence
from typing import Any

from sarcover.assess.comparison import HEADLINES, Comparison
from sarcover.assess.report.curves import learning_curves
from sarcover.assess.report.pages import SHARED, pictures_of
from sarcover.assess.report.rendering import render
from sarcover.core.legend import Legend
from sarcover.io.atomic import PathLike, write_text
from sarcover.rasters.views import png_address


def write_comparison(
    path: PathLike,
    comparison: Comparison,
    notes: Sequence[str] = (),
    request: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Write the report of a comparison: its tables and chart, and each run's held-out map and matrix."""
    firsts = {name: (examples.scenes[0].scene, examples.labels[0]) for name, examples in comparison.examples.items()}
    by_legend: dict[Legend, list[Any]] = {}
    for run in comparison.runs:
        by_legend.setdefault(run.report.legend, []).append(run)
    page = render(
        "configurations.html" if comparison.verdicts else "comparison.html",
        any(run.model.is_network for run in comparison.runs),
        comparison=comparison,
        labels=comparison.labels,
        scenes={name: pictures_of(scene, Labels=labels) for name, (scene, labels) in firsts.items()},
        legend=next(iter(firsts.values()))[1].legend,
        by_legend=by_legend,
        best={
            (scene, name): max(getattr(run.report, name) or 0 for run in comparison.runs if run.scene == scene)
            for scene in firsts
            for name in HEADLINES
        },
        maps=[png_address(run.report.previews[0].picture(run.report.legend)) for run in comparison.runs],
        curves=[learning_curves(run.report.training) for run in comparison.runs],
        simulated=any("simulated" in scene.raster.tags for scene, _ in firsts.values()),
        notes=notes,
        request=request,
        **SHARED,
    )
    write_text(path, page, overwrite)
