"""Estimates from a sample, and its downloads."""

from sarcover.core.errors import InputError
from sarcover.workspace import placement
from sarcover.workspace.access import Desk
from sarcover.workspace.jobs.queue import submit
from sarcover.workspace.samples import answers, designs
from sarcover.workspace.samples.forms import EstimateDraft, EstimateExport, PointsExport
from sarcover.workspace.tables import Job, Owned, Record
from sarcover.workspace.tables.samples import Sample

_ENDINGS = {"report": " estimate.html", "table": " estimate.csv"}


def estimate(desk: Desk, sample: Sample, form: EstimateDraft) -> Job:
    return submit(desk, "estimate", "Estimate hectares", *_judging(desk, sample, form), reuse=True)


def export_estimate(desk: Desk, sample: Sample, form: EstimateExport) -> Job:
    order, inputs = _judging(desk, sample, form)
    order |= {"format": form.format, "download": order["layer"]["name"] + _ENDINGS[form.format]}
    return submit(desk, "sample_export", f"Export {order['download']}", order, inputs)


def export_points(desk: Desk, sample: Sample, form: PointsExport) -> Job:
    order = {"sample": _view(desk, sample), "format": "points", "download": f"{sample.name}.{form.format}"}
    return submit(desk, "sample_export", f"Export {order['download']}", order, [sample])


def _judging(desk: Desk, sample: Sample, form: EstimateDraft) -> tuple[Record, list[Owned]]:
    order, inputs = designs.measuring(desk, form.layer_id, form.zones_id)
    state = answers.summary(desk, sample)
    if (named := state.answered - state.unsure) < state.needed:
        raise InputError(f"An estimate needs at least {state.needed} points with a class, and this has {named}.")
    return order | {"sample": _view(desk, sample)}, [sample, *inputs]


def _view(desk: Desk, sample: Sample) -> Record:
    """Strata stretch with a moved image. The zones that they were drawn in stay put, so they no longer bound them."""
    grid, design = answers.grid_now(desk, sample), sample.design
    if grid != sample.grid:
        now, then = (placement.as_grid(own).pixel_size_m or 1 for own in (grid, sample.grid))
        design = design | {"areas": [area * (now / then) ** 2 for area in design["areas"]], "zones": None}
    shown = {"legend": answers.legend_now(desk, sample), "answers": answers.verdicts(desk, sample)}
    return design | shown | {"name": sample.name, "grid": grid}
