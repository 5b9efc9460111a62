"""Maps and labels alike: their revisions, legends, hectares and exports."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import load_only

from sarcover.core.errors import InputError
from sarcover.core.legend import fold
from sarcover.workspace import limits, placement, stored, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, NotFoundError
from sarcover.workspace.forms import ExportDraft, LegendChange, Restoration
from sarcover.workspace.jobs.queue import submit
from sarcover.workspace.studio import patches
from sarcover.workspace.tables import Job, Layer, LayerRevision, Model, Owned, Record, Scene, Zones

OPACITY = 0.65
FITTED = "Fitted to the moved image"
_REVISED = "folder", "grid", "placed_by_hand", "legend", "source", "notes"
_LISTED = LayerRevision.revision, LayerRevision.change, LayerRevision.created
_ENDINGS = {
    "geotiff": ".tif",
    "csv": ".csv",
    "geopackage": ".gpkg",
    "report": " report.html",
    "hectares": " hectares.csv",
    "likelihood": " likelihood.tif",
    "trust": " trust.tif",
}


def new(desk: Desk, scene: Scene, kind: str, title: str) -> Layer:
    """A private layer, which needs its first revision."""
    name = f"{scene.name}: {title}"[: limits.NAME_LETTERS]
    layer = Layer(owner_id=desk.user.id, scene_id=scene.id, kind=kind, name=name, opacity=OPACITY, revision=0)
    describe_like(layer, scene)
    return layer


def describe_like(layer: Layer, scene: Scene) -> None:
    for key in "area_code", "date", "radar_band", "bands", "simulated":
        setattr(layer, key, getattr(scene, key))


def revise(desk: Desk, layer: Layer, change: str, **columns: Any) -> None:
    """Make a new revision. The earlier ones and their files stay for as long as the layer does."""
    for key, value in ({"undo_to": layer.revision or None, "redo_to": None} | columns).items():
        setattr(layer, key, value)
    placement.put(layer, layer.grid, layer.placed_by_hand)
    layer.revision += 1
    layer.edited_revision = layer.edited_revision if change == FITTED else layer.revision
    desk.db.add(layer)
    desk.db.flush()
    kept = {key: getattr(layer, key) for key in (*_REVISED, "undo_to", "redo_to")}
    desk.db.add(LayerRevision(layer_id=layer.id, revision=layer.revision, change=change, **kept))


def require_revision(layer: Layer | None, revision: int) -> None:
    """Fitting labels to a moved image is nobody's edit, so it comes between no two."""
    if not (layer.edited_revision <= revision <= layer.revision if layer else revision == 0):
        raise ConflictError(
            "This has been changed elsewhere since you opened it, so your change was not saved. Look at the new "
            "version, and make your change again."
        )


def revisions(desk: Desk, layer: Layer) -> Sequence[LayerRevision]:
    own = select(LayerRevision).filter_by(layer_id=layer.id).order_by(LayerRevision.revision.desc())
    return desk.db.scalars(own.options(load_only(*_LISTED))).all()


def restore(desk: Desk, layer: Layer, form: Restoration) -> None:
    require_revision(layer, form.revision)
    _return_to(desk, layer, _revision(desk, layer, form.earlier), f"Restored revision {form.earlier}")


def undo(desk: Desk, layer: Layer) -> None:
    """Undoing makes a revision too, so that nothing is ever lost by it."""
    earlier = _revision(desk, layer, layer.undo_to)
    _return_to(desk, layer, earlier, "Undid a change", undo_to=earlier.undo_to, redo_to=layer.revision)


def redo(desk: Desk, layer: Layer) -> None:
    undone = _revision(desk, layer, layer.redo_to)
    _return_to(desk, layer, undone, "Redid a change", redo_to=undone.redo_to)


def _revision(desk: Desk, layer: Layer, number: int | None) -> LayerRevision:
    known = number is not None and 0 < number <= layer.revision
    if not known:
        raise NotFoundError("There is no such revision to go to.")
    return desk.db.scalars(select(LayerRevision).filter_by(layer_id=layer.id, revision=number)).one()


def _return_to(desk: Desk, layer: Layer, earlier: LayerRevision, change: str, **pointers: int | None) -> None:
    columns = {key: getattr(earlier, key) for key in _REVISED}
    if not earlier.source and not layer.source:
        columns |= {"grid": layer.grid, "placed_by_hand": layer.placed_by_hand}
    revise(desk, layer, change, **columns | pointers)
    patches.replace(desk.db, layer, patches.read(desk.db, layer.id, earlier.revision))


def edit_legend(desk: Desk, layer: Layer, form: LegendChange) -> None:
    require_revision(layer, form.revision)
    changes = {entry.id: dict(entry) for entry in form.classes}
    classes = [entry | changes.pop(entry["id"], {}) for entry in layer.legend["classes"]]
    if changes:
        raise InputError(f"There is no class {next(iter(changes))} in this legend.")
    names = [fold(entry["name"]) for entry in classes]
    for entry, before in zip(classes, layer.legend["classes"], strict=True):
        if entry["name"] != before["name"] and names.count(fold(entry["name"])) > 1:
            raise InputError(f"Two classes would be called “{entry['name']}”. Give each its own name.")
    if classes != layer.legend["classes"]:
        revise(desk, layer, "Edited the legend", legend=layer.legend | {"classes": classes})


def labels_of(desk: Desk, scene_id: str | None) -> Layer | None:
    """A scene's labels, if it has any that the user can see."""
    return desk.db.scalar(select(Layer).filter_by(scene_id=scene_id or "", kind="labels").where(desk.visible(Layer)))


def has_pixels(layer: Layer) -> bool:
    return any(entry["pixels"] for entry in layer.legend["classes"])


def require_likelihood(layer: Layer) -> Layer:
    if not layer.has_likelihood:
        raise InputError(
            f"“{layer.name}” has no likelihood. Choose a map by a model that learnt one class, as from an inventory."
        )
    return layer


def hectares(desk: Desk, layer: Layer, zones_id: str | None) -> Job:
    order, inputs = _measuring(desk, layer, zones_id)
    return submit(desk, "hectares", "Hectares", order, inputs, reuse=True)


def export(desk: Desk, layer: Layer, form: ExportDraft) -> Job:
    order, inputs = _measuring(desk, layer, form.zones_id)
    order |= {
        "format": form.format,
        "with_predicted": form.with_predicted,
        "download": layer.name + _ENDINGS[form.format],
    }
    if form.format == "likelihood":
        order["likelihood"] = stored.likelihood_view(require_likelihood(layer))
    if form.format == "trust" or (form.format == "report" and layer.trust):
        order["trust"] = stored.trust_view(layer)
    if form.format == "report":
        # It shows only what this user can see.
        scene, model = desk.seen(Scene, layer.scene_id), desk.seen(Model, layer.model_id)
        labels = labels_of(desk, layer.scene_id) if layer.kind == "map" else None
        inputs += [row for row in (scene, model, labels) if row]
        made_by = desk.db.get(Model, layer.model_id) if layer.model_id else None
        order |= {
            "scene": scene and stored.view(scene),
            "labels": labels and stored.view(labels),
            "model": model and stored.file_of(model, stored.BARE_MODEL),
            "held_out": model and model.accuracy and model.accuracy["overall_accuracy"],
            "presence": model and model.accuracy and model.accuracy.get("presence"),
            "seen_in_training": layer.scene_id in made_by.scene_ids if made_by and made_by.scene_ids else None,
        }
    return submit(desk, "export", f"Export {order['download']}", order, inputs)


def _measuring(desk: Desk, layer: Layer, zones_id: str | None) -> tuple[Record, list[Owned]]:
    chosen = desk.find(Zones, zones_id) if zones_id else None
    if not layer.legend["classes"]:
        raise InputError("These labels have no classes yet. Add one first.")
    if chosen and not layer.footprint:
        raise InputError("This image has no place on the map yet, so zones cannot be laid over it. Place it first.")
    order = {"layer": stored.view(layer), "zones": chosen and zones.view(chosen)}
    return order, [layer, chosen] if chosen else [layer]
