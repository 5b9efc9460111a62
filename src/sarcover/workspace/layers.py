"""Maps and labels alike: their revisions, legends, hectares and exports."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from sarcover.core.errors import InputError
from sarcover.core.legend import fold
from sarcover.workspace import placement, stored
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, NotFoundError
from sarcover.workspace.forms import ExportDraft, LegendChange, Restoration
from sarcover.workspace.jobs.queue import submit
from sarcover.workspace.tables import Job, Layer, LayerRevision, Model, Owned, Record, Scene, Zones

OPACITY = 0.65
_REVISED = "folder", "grid", "placed_by_hand", "legend", "source", "notes"
_ENDINGS = {
    "geotiff": ".tif",
    "csv": ".csv",
    "geopackage": ".gpkg",
    "report": " report.html",
    "hectares": " hectares.csv",
}


def new(desk: Desk, scene: Scene, kind: str, title: str) -> Layer:
    """A private layer, which needs its first revision."""
    name = f"{scene.name}: {title}"
    layer = Layer(owner_id=desk.user.id, scene_id=scene.id, kind=kind, name=name, opacity=OPACITY, revision=0)
    describe_like(layer, scene)
    return layer


def describe_like(layer: Layer, scene: Scene) -> None:
    for key in "area_code", "date", "radar_band", "bands", "simulated":
        setattr(layer, key, getattr(scene, key))


def revise(desk: Desk, layer: Layer, change: str, **columns: Any) -> None:
    """Make a new revision. The earlier ones and their files stay for as long as the layer does."""
    for key, value in columns.items():
        setattr(layer, key, value)
    placement.put(layer, layer.grid, layer.placed_by_hand)
    layer.revision += 1
    desk.db.add(layer)
    desk.db.flush()
    kept = {key: getattr(layer, key) for key in _REVISED}
    desk.db.add(LayerRevision(layer_id=layer.id, revision=layer.revision, change=change, **kept))


def require_revision(layer: Layer | None, revision: int) -> None:
    if revision != (layer.revision if layer else 0):
        raise ConflictError(
            "This has been changed elsewhere since you opened it, so your change was not saved. Look at the new "
            "version, and make your change again."
        )


def revisions(desk: Desk, layer: Layer) -> Sequence[LayerRevision]:
    own = select(LayerRevision).filter_by(layer_id=layer.id)
    return desk.db.scalars(own.order_by(LayerRevision.revision.desc())).all()


def restore(desk: Desk, layer: Layer, form: Restoration) -> None:
    require_revision(layer, form.revision)
    if (earlier := next((row for row in revisions(desk, layer) if row.revision == form.earlier), None)) is None:
        raise NotFoundError(f"There is no revision {form.earlier}.")
    columns = {key: getattr(earlier, key) for key in _REVISED}
    if not earlier.source and not layer.source:
        columns |= {"grid": layer.grid, "placed_by_hand": layer.placed_by_hand}
    revise(desk, layer, f"Restored revision {form.earlier}", **columns)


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


def hectares(desk: Desk, layer: Layer, zones_id: str | None) -> Job:
    order, inputs = _measuring(desk, layer, zones_id)
    return submit(desk, "hectares", "Hectares", order, inputs, reuse=True)


def export(desk: Desk, layer: Layer, form: ExportDraft) -> Job:
    order, inputs = _measuring(desk, layer, form.zones_id)
    order |= {"format": form.format, "download": layer.name + _ENDINGS[form.format]}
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
            "seen_in_training": layer.scene_id in made_by.scene_ids if made_by and made_by.scene_ids else None,
        }
    return submit(desk, "export", f"Export {order['download']}", order, inputs)


def _measuring(desk: Desk, layer: Layer, zones_id: str | None) -> tuple[Record, list[Owned]]:
    zones = desk.find(Zones, zones_id) if zones_id else None
    if zones and not layer.footprint:
        raise InputError("This image has no place on the map yet, so zones cannot be laid over it. Place it first.")
    order = {"layer": stored.view(layer), "zones": zones and {"name": zones.name, "zones": zones.zones}}
    return order, [layer, zones] if zones else [layer]
