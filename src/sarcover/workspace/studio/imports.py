"""Starting from what exists: a source's categories, the user's table for them, and the labels that they give."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from sarcover.core.errors import InputError
from sarcover.workspace import labels, layers, limits, stored, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, TooManyError
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.studio import patches
from sarcover.workspace.studio.forms import Import, Source, TableDraft
from sarcover.workspace.studio.opening import Easel
from sarcover.workspace.tables import CategoryTable, Job, Layer, Owned, Record


def list_categories(desk: Desk, easel: Easel, form: Source) -> Job:
    if sum(map(bool, (form.files.labels, form.layer_id, form.vworld_key))) != 1:
        raise InputError("Choose one source: a file, a map or labels in the workspace, or V-World.")
    files, rows = uploads.gathered(desk, form.files, "labels") if form.files.labels else ({}, [])
    layer = desk.find(Layer, form.layer_id) if form.layer_id else None
    order = {
        "files": files,
        "answers": form.answers,
        "vworld_key": form.vworld_key,
        "vworld_domain": form.vworld_domain or None,
        "source": layer and stored.view(layer),
        "name": layer.name if layer else files["labels"][0]["name"] if files else "V-World",
        "classes": easel.legend,
    }
    inputs: list[Owned] = [easel.scene, *rows, *([layer] if layer else [])]
    return submit(desk, "categories", f"Read {order['name']}", order | labels.target(easel.scene), inputs)


def assign(desk: Desk, easel: Easel, form: Import) -> Job:
    listed = desk.own(Job, form.job_id)
    easel.require(form.revision)
    current = listed.kind == "categories" and listed.folder and desk.sees_all(listed.inputs)
    if not current or any(listed.order["scene"][key] != getattr(easel.scene, key) for key in ("id", "grid")):
        raise ConflictError(
            "These categories are no longer at hand, or the image has been moved. Read the source again."
        )
    codes = {entry["code"] for entry in listed.outcome["categories"]["categories"]}
    if not any(entry.name and entry.code in codes for entry in form.assignments):
        raise InputError("Give at least one category a class.")
    order = form.model_dump() | {
        "name": listed.order["name"],
        "categories": f"store/{listed.folder}/{stored.CLASSES}",
        "found": listed.outcome["categories"],
        "scene": stored.view(easel.scene),
        "layer": easel.layer and stored.view(easel.layer),
    }
    return submit(desk, "assign", f"Import {order['name']}", order, [easel.scene, listed])


def publish(desk: Desk, done: Finished) -> Record:
    """The labels are now one file of the image's pixels, so from here on they move with it."""
    easel = Easel.of(desk, done.order["scene"]["id"])
    easel.require(done.order["revision"])
    if done.order["scene"]["grid"] != easel.scene.grid:
        raise ConflictError("The image was moved during the import. Read the source again.")
    layer = easel.begun(desk)
    layers.revise(desk, layer, f"Imported {done.order['name']}", folder=done.folder, source=None, **done.result)
    patches.replace(desk.db, layer, {})
    return {"scene_id": easel.scene.id, "layer_id": layer.id}


def tables(desk: Desk) -> Sequence[CategoryTable]:
    return desk.db.scalars(select(CategoryTable).filter_by(owner_id=desk.user.id).order_by(CategoryTable.name)).all()


def save_table(desk: Desk, form: TableDraft) -> CategoryTable:
    desk.db.execute(delete(CategoryTable).filter_by(owner_id=desk.user.id, name=form.name))
    if len(tables(desk)) >= limits.TABLES:
        raise TooManyError(f"You have {limits.TABLES} saved tables, which is the limit. Delete one first.")
    desk.db.add(table := CategoryTable(owner_id=desk.user.id, **form.model_dump()))
    desk.db.flush()
    return table
