"""Planning, drawing and importing samples. Each is its maker's alone."""

import secrets
from pathlib import PurePosixPath

import numpy as np
from sqlalchemy import insert, select

from sarcover.assess.areas.allocation import Plan, allocate
from sarcover.core.errors import InputError
from sarcover.core.legend import Legend
from sarcover.workspace import limits, placement, stored, uploads, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.samples.answers import UNSURE, grid_now
from sarcover.workspace.samples.forms import MOST_POINTS, MorePoints, SampleDraft, SampleImport
from sarcover.workspace.tables import Job, Layer, Owned, Record, Zones
from sarcover.workspace.tables.samples import Answer, Sample


def own(desk: Desk, layer_id: str | None) -> list[Sample]:
    """The newest first. Given a map, those that lie on it."""
    rows = desk.db.scalars(select(Sample).filter_by(owner_id=desk.user.id).order_by(Sample.created.desc())).all()
    if layer_id is None:
        return [*rows]
    layer = desk.find(Layer, layer_id)
    grid = placement.as_grid(layer.grid)
    return [row for row in rows if layer.footprint and grid.overlaps(placement.as_grid(grid_now(desk, row)))]


def measuring(desk: Desk, layer_id: str, zones_id: str | None) -> tuple[Record, list[Owned]]:
    """The order and the inputs of any work on a map."""
    layer, chosen = desk.find(Layer, layer_id), desk.find(Zones, zones_id) if zones_id else None
    if layer.kind != "map":
        raise InputError(f"“{layer.name}” is labels. A sample checks a map, so classify the scene first.")
    if not layer.footprint:
        raise InputError(f"“{layer.name}” has no place on the map yet, so it has no hectares. Place it first.")
    view = stored.view(layer)
    trust = stored.beside(view, stored.CONFIDENCE) if layer.trust is not None else None
    order = {"layer": view, "trust": trust, "zones": chosen and zones.view(chosen)}
    return order, [layer, chosen] if chosen else [layer]


def count_points(desk: Desk, form: SampleDraft) -> int:
    """Roughly, from the pixels of the whole map, so that it can be told at once."""
    legend = measuring(desk, form.layer_id, form.zones_id)[0]["layer"]["legend"]
    pixels = np.array([entry["pixels"] for entry in sorted(legend["classes"], key=lambda entry: entry["id"])], float)
    if not pixels.any():
        raise InputError("This map gives no pixel a class, so there is nothing to sample.")
    return int(allocate(Plan(**_plan(form, legend)), Legend.from_json(legend), pixels, pixels, MOST_POINTS)[0].sum())


def draw(desk: Desk, form: SampleDraft) -> Job:
    order, inputs = measuring(desk, form.layer_id, form.zones_id)
    name = f"Sample of {order['layer']['name']}"[: limits.NAME_LETTERS]
    return _send(desk, name, order | {"name": name}, _plan(form, order["layer"]["legend"]), inputs)


def enlarge(desk: Desk, sample: Sample, form: MorePoints) -> Job:
    """More points from the same strata, so that the answers so far still count."""
    if not desk.seen(Layer, sample.layer_id) or grid_now(desk, sample) != sample.grid:
        raise InputError("The map that this sample was drawn on has been moved, or is gone. Draw a new sample.")
    _require_room(sample, form.points)
    order, inputs = measuring(desk, str(sample.layer_id), None)
    order |= {"zones": sample.design["zones"], "enlarges": sample.id, "areas": sample.design["areas"]}
    return _send(desk, f"More points for {sample.name}", order, {"points": form.points}, [sample, *inputs])


def bring_in(desk: Desk, form: SampleImport) -> Job:
    upload = uploads.finished(desk, form.upload_id, "labels")
    order, inputs = measuring(desk, form.layer_id, form.zones_id)
    order |= {"files": {"points": [uploads.described(upload)]}, "answers": form.answers}
    order["name"] = PurePosixPath(upload.name).stem
    return submit(desk, "sample_import", f"Add {upload.name}", order, [*inputs, upload])


def publish(desk: Desk, done: Finished) -> Record:
    if "enlarges" in done.order:
        _append(desk.own(Sample, done.order["enlarges"]), done.result["design"])
        return {"sample_id": done.order["enlarges"]}
    view, within, design = done.order["layer"], done.order["zones"], done.result["design"]
    sample = Sample(
        owner_id=desk.user.id,
        name=done.order["name"],
        layer_id=view["id"],
        scene_id=desk.find(Layer, view["id"]).scene_id,
        zones_name=within and within["name"],
        grid=view["grid"],
        legend=view["legend"] | {"classes": [*view["legend"]["classes"], *done.result.get("added", ())]},
        count=len(design["rows"]),
        notes=done.notes,
        design=design | {"zones": within},
    )
    desk.db.add(sample)
    desk.db.flush()
    answers = [
        {"sample_id": sample.id, "point": point, "class_id": None if answer == UNSURE else answer}
        for point, answer in enumerate(done.result.get("answers", ()))
        if answer is not None
    ]
    if answers:
        desk.db.execute(insert(Answer), answers)
    return {"sample_id": sample.id}


def _send(desk: Desk, title: str, order: Record, plan: Record, inputs: list[Owned]) -> Job:
    """The seed is in the order, so that a job that is begun again draws the same points."""
    return submit(desk, "sample", title, order | {"plan": plan | {"seed": secrets.randbits(31)}}, inputs)


def _require_room(sample: Sample, points: int) -> None:
    if sample.count + points > MOST_POINTS:
        raise TooLargeError(f"A sample may have {MOST_POINTS:,} points, and this one has {sample.count:,} already.")


def _append(sample: Sample, drawn: Record) -> None:
    """A pixel that is in the sample already is not asked about twice."""
    old, new = ([*zip(map(int, own["rows"]), map(int, own["cols"]), strict=True)] for own in (sample.design, drawn))
    taken = set(old)
    kept = [at for at, pixel in enumerate(new) if pixel not in taken][: MOST_POINTS - sample.count]
    longer = {key: sample.design[key] + [drawn[key][at] for at in kept] for key in ("rows", "cols", "strata")}
    sample.design, sample.count, sample.revision = sample.design | longer, sample.count + len(kept), sample.revision + 1


def _plan(form: SampleDraft, legend: Record) -> Record:
    if form.points and form.precision:
        raise InputError("Give either a precision or a number of points.")
    plan = form.model_dump(exclude={"layer_id", "zones_id"}, exclude_none=True)
    Plan(**plan).check(Legend.from_json(legend))
    return plan
