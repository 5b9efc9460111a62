"""A scene's labels: uploading them, and keeping them on the ground when the image is moved."""

from sqlalchemy import select

from sarcover.core.errors import InputError
from sarcover.workspace import layers, placement, stored, uploads, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import LabelsDraft
from sarcover.workspace.jobs.queue import Finished, cancel, submit
from sarcover.workspace.studio import patches
from sarcover.workspace.tables import ACTIVE, Job, Layer, Owned, Record, Scene, Zones


def target(scene: Scene) -> Record:
    """The part of an order that says which scene labels are for."""
    return {"scene": stored.view(scene), "own_grid": scene.own_grid}


def replace(desk: Desk, scene: Scene, draft: LabelsDraft) -> Job:
    layers.require_revision(layers.labels_of(desk, scene.id), draft.revision)
    inputs: list[Owned]
    if draft.zones_id:
        inventory = desk.find(Zones, draft.zones_id)
        if draft.files.labels:
            raise InputError("The labels are given both as a file and as zones. Keep one.")
        given, inputs = {"files": {}, "answers": {"presence": "true"}, "inventory": zones.view(inventory)}, [inventory]
    else:
        files, rows = uploads.gathered(desk, draft.files, "labels")
        given, inputs = {"files": files}, [*rows]
    order = draft.model_dump() | given | target(scene)
    return submit(desk, "labels", f"Add labels to {scene.name}", order, [*inputs, scene])


def publish(desk: Desk, done: Finished) -> Record:
    scene = desk.own(Scene, done.order["scene"]["id"])
    layers.require_revision(layers.labels_of(desk, scene.id), done.order["revision"])
    return {"scene_id": scene.id, "layer_id": keep(desk, scene, done.folder, done.result).id}


def keep(desk: Desk, scene: Scene, folder: str, found: Record) -> Layer:
    """Record labels that a job has read."""
    layer = layers.labels_of(desk, scene.id) or layers.new(desk, scene, "labels", "labels")
    source = found["source"] and found["source"] | {"folder": folder}
    layers.revise(desk, layer, f"Uploaded {found['name']}", folder=folder, source=source, **found["columns"])
    patches.replace(desk.db, layer, {})
    follow(desk, layer, scene)
    return layer


def follow(desk: Desk, layer: Layer, scene: Scene) -> None:
    """Bring a layer into line with its scene's place.

    Until labels on the ground have been rasterised again they keep their old grid, so they are never out of place.
    """
    if not layer.source:
        placement.put(layer, scene.grid, scene.placed_by_hand)
        return
    for job in desk.db.scalars(select(Job).filter_by(kind="rasterise").where(Job.status.in_(ACTIVE))):
        if job.order["layer"]["id"] == layer.id:
            cancel(job)
    if layer.grid != scene.grid and scene.footprint:
        files = {
            role: [entry | {"file": f"store/{layer.source['folder']}/{entry['file']}"}]
            for role, entry in layer.source["files"].items()
        }
        order = {
            "layer": stored.view(layer),
            "source": layer.source,
            "files": files,
            "answers": layer.source["answers"],
        }
        submit(desk, "rasterise", f"Fit the labels to {scene.name} again", order | target(scene), [layer, scene])


def publish_again(desk: Desk, done: Finished) -> Record:
    layer = desk.own(Layer, done.order["layer"]["id"])
    if layer.source == done.order["source"]:
        columns = done.result["columns"]
        # Nothing but names and colours can have been edited meanwhile.
        edits = {entry["id"]: entry for entry in layer.legend["classes"]}
        for entry in columns["legend"]["classes"]:
            entry |= {key: edits.get(entry["id"], entry)[key] for key in ("name", "colour")}
        pointers = {"undo_to": layer.undo_to, "redo_to": layer.redo_to}
        layers.revise(desk, layer, layers.FITTED, folder=done.folder, **columns | pointers)
    return {"scene_id": layer.scene_id, "layer_id": layer.id}
