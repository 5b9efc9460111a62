"""Finished experiments: listing and drawing them, and keeping a run as a model. Each is its maker's alone."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import select

from sarcover.core.errors import InputError
from sarcover.workspace import drawing, limits, models, pictures, placement
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import NotFoundError
from sarcover.workspace.experiments.forms import KeptRun
from sarcover.workspace.home import Workspace
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Layer, Record, Scene
from sarcover.workspace.tables.experiments import Experiment
from sarcover.workspace.work import matching

View = Literal["classes", "errors", "labels", "scene"]


class Sheet(NamedTuple):
    """One of a run's maps. `files` are by view, each with its `classes`."""

    name: str
    files: Record
    place: Record
    scene: Scene | None
    labels: Layer | None


def own(desk: Desk) -> Sequence[Experiment]:
    mine = select(Experiment).filter_by(owner_id=desk.user.id)
    return desk.db.scalars(mine.order_by(Experiment.created.desc())).all()


def publish(desk: Desk, done: Finished) -> Record:
    given = {key: done.order[key] for key in ("name", "simulated")} | done.result
    desk.db.add(
        row := Experiment(owner_id=desk.user.id, folder=done.folder, notes=done.notes, order=done.order, **given)
    )
    desk.db.flush()
    return {"experiment_id": row.id}


def sheet(desk: Desk, experiment: Experiment, number: int, position: int) -> Sheet:
    """`position` is among the run's own scenes."""
    run, order = _run(experiment, number), experiment.order
    if position >= len(run["scenes"]):
        raise NotFoundError("That run has no such scene.")
    at = run["scenes"][position]
    scene, labels = desk.seen(Scene, order["scenes"][at]["id"]), desk.seen(Layer, order["labels"][at]["id"])
    return Sheet(order["scenes"][at]["name"], run["files"][position], order["places"][at], scene, labels)


def require_seen(found: Sheet, view: View) -> None:
    if (view == "scene" and not found.scene) or (view == "labels" and not found.labels):
        raise NotFoundError("That has been deleted, or made private.")


def tile(home: Workspace, experiment: Experiment, found: Sheet, view: View, *index: int) -> bytes:
    if view == "scene" and found.scene:
        picture = pictures.of_scene(home, found.scene, pictures.Look())
    else:
        # It is drawn as any stored map is, from a row that is never saved.
        folder, legend = f"{experiment.folder}/{found.files[view]['folder']}", found.files[view]
        picture = pictures.of_layer(home, Layer(kind="map", folder=folder, legend=legend))
    return drawing.tile(picture, placement.as_grid(found.place["grid"]), found.place["bounds"], *index)


def keep(desk: Desk, experiment: Experiment, form: KeptRun) -> Job:
    """Train with the run's settings and legend, on the scenes and labels as they were in the experiment."""
    run, order = _run(experiment, form.run), experiment.order
    # The legend's ids are those that all the experiment's labels had together.
    matched = matching.relabelled(matching.in_common(order["labels"]), order["legends"][run["legend"]])
    scenes, labels, codes = (
        [own[at] for at in run["scenes"]] for own in (order["scenes"], matched, order["area_codes"])
    )
    inputs = [*(desk.seen(Scene, view["id"]) for view in scenes), *(desk.seen(Layer, view["id"]) for view in labels)]
    if not all(inputs):
        raise InputError(
            "A scene or the labels of this run have been deleted or made private, so it cannot be trained again."
        )
    name = form.name or f"{run['title']}, run {form.run} of {experiment.name}"[: limits.NAME_LETTERS]
    training = {key: order[key] for key in ("folds", "minutes", "force")} | run["training"]
    training |= {
        "name": name,
        "area_code": models.shared_code(codes),
        "scene_ids": [view["id"] for view in scenes],
        "scenes": scenes,
        "labels": labels,
        "chosen_among": len(experiment.runs),
    }
    return submit(desk, "train", f"Train {name}", training, [row for row in inputs if row])


def _run(experiment: Experiment, number: int) -> Record:
    if number > len(experiment.runs):
        raise NotFoundError(f"There is no run {number}. This experiment has {len(experiment.runs)}.")
    return experiment.runs[number - 1]
