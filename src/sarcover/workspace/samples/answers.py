"""A sample as its owner sees and answers it."""

from dataclasses import replace

import numpy as np
from sqlalchemy import func, select

from sarcover.core.errors import InputError
from sarcover.core.grid import LONLAT
from sarcover.core.legend import distinct_colour, fold
from sarcover.workspace import limits, placement
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, TooLargeError
from sarcover.workspace.samples import results
from sarcover.workspace.samples.forms import PointAnswer, Verdict
from sarcover.workspace.tables import Layer, Record, Scene, User
from sarcover.workspace.tables.samples import Answer, Sample

UNSURE: Verdict = "unsure"
# With fewer answers, an estimate would be useless, and would tell which class the map gives them.
LEAST_ANSWERS = 20
_CORNERS = np.array([[0, 0, 1, 1], [0, 1, 1, 0]])


def grid_now(desk: Desk, sample: Sample) -> str:
    """The points move with the image that they were drawn on, and stay where it last lay once it is gone."""
    moved = desk.seen(Layer, sample.layer_id) or desk.seen(Scene, sample.scene_id)
    return moved.grid if moved and moved.footprint else sample.design.get("moved_to", sample.grid)


def follow(desk: Desk, scene: Scene) -> None:
    """Record where a scene has taken each sample, as far as that sample's owner can see."""
    for sample in desk.db.scalars(select(Sample).filter_by(scene_id=scene.id)).all():
        theirs = replace(desk, user=desk.db.get_one(User, sample.owner_id))
        sample.design = sample.design | {"moved_to": grid_now(theirs, sample)}


def legend_now(desk: Desk, sample: Sample) -> Record:
    """With the names and colours that its map now gives the classes."""
    layer = desk.seen(Layer, sample.layer_id)
    present = {entry["id"]: entry for entry in layer.legend["classes"]} if layer else {}
    return sample.legend | {"classes": [present.get(entry["id"], entry) for entry in sample.legend["classes"]]}


def verdicts(desk: Desk, sample: Sample) -> list[Verdict]:
    given = desk.db.execute(select(Answer.point, Answer.class_id).filter_by(sample_id=sample.id))
    found = {point: UNSURE if class_id is None else class_id for point, class_id in given}
    return [found.get(point) for point in range(sample.count)]


def summary(desk: Desk, sample: Sample) -> results.Sample:
    counts = select(func.count(), func.count(Answer.class_id)).where(Answer.sample_id == sample.id)
    answered, named = desk.db.execute(counts).one()
    layer, scene = desk.seen(Layer, sample.layer_id), desk.seen(Scene, sample.scene_id)
    return results.Sample(
        **{key: getattr(sample, key) for key in ("id", "name", "created", "zones_name", "count", "revision", "notes")},
        layer_id=layer.id if layer else None,
        scene_id=scene.id if scene else None,
        answered=answered,
        unsure=answered - named,
        needed=max(min(LEAST_ANSWERS, sample.count - answered + named), 2),
    )


def with_points(desk: Desk, sample: Sample) -> results.SamplePoints:
    grid = placement.as_grid(grid_now(desk, sample))
    rows, cols = (
        np.floor(sample.design[key])[:, None] + own for key, own in zip(("rows", "cols"), _CORNERS, strict=True)
    )
    outlines = np.stack(grid.to_world(rows, cols, LONLAT), -1).round(8).tolist()
    points = zip(outlines, verdicts(desk, sample), strict=True)
    return results.SamplePoints(
        **dict(summary(desk, sample)),
        classes=legend_now(desk, sample)["classes"],
        bounds=placement.bounds_of(placement.require_placed(placement.footprint(grid))),
        points=[results.SamplePoint(outline=outline, answer=answer) for outline, answer in points],
    )


def save(desk: Desk, sample: Sample, form: PointAnswer) -> None:
    """Sending the same answer again is harmless, so a lost reply can be asked for again."""
    if form.point >= sample.count:
        raise InputError(f"There is no point {form.point}. The sample has {sample.count:,}, counted from 0.")
    if isinstance(form.answer, int) and all(entry["id"] != form.answer for entry in sample.legend["classes"]):
        raise InputError(f"There is no class {form.answer} in this sample's legend.")
    row = desk.db.scalar(select(Answer).filter_by(sample_id=sample.id, point=form.point))
    before = None if row is None else UNSURE if row.class_id is None else row.class_id
    if before == form.answer:
        return
    if before != form.was:
        raise ConflictError(
            f"Point {form.point + 1} has been answered elsewhere since you opened the sample, so your answer was not "
            "saved. Look at it again."
        )
    if form.answer is None:
        desk.db.delete(row)
    else:
        desk.db.add(row := row or Answer(sample_id=sample.id, point=form.point))
        row.class_id = form.answer if isinstance(form.answer, int) else None
    sample.revision += 1


def add_class(desk: Desk, sample: Sample, name: str) -> Record:
    """For ground that is none of the map's classes."""
    classes = legend_now(desk, sample)["classes"]
    if any(fold(entry["name"]) == fold(name) for entry in classes):
        raise InputError(f"There is a class “{name}” already.")
    if len(classes) >= limits.CLASSES:
        raise TooLargeError(f"A sample may have {limits.CLASSES} classes.")
    id = min(set(range(1, len(classes) + 2)) - {entry["id"] for entry in classes})
    added = {"id": id, "name": name, "colour": distinct_colour([entry["colour"] for entry in classes])}
    sample.legend = sample.legend | {"classes": [*classes, added | {"pixels": 0, "original": name}]}
    sample.revision += 1
    return added
