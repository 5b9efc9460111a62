"""Adding, editing, placing and deleting scenes."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from sqlalchemy import delete, select

from sarcover.core.errors import InputError, SettingError
from sarcover.sensors.metadata import polarisation
from sarcover.workspace import catalogue, labels, layers, limits, placement, stored, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.changes import watches
from sarcover.workspace.errors import ConflictError
from sarcover.workspace.forms import Placement, PlacementChange, PreviewDraft, SceneChange, SceneDraft
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.samples import answers
from sarcover.workspace.tables import Job, Layer, PlacementRevision, Record, Scene


def preview(desk: Desk, draft: PreviewDraft) -> Job:
    files, rows = uploads.gathered(desk, draft.files, "labels" if draft.scene_id else "image")
    order = draft.model_dump(mode="json") | {"files": files}
    if draft.scene_id:
        scene = desk.own(Scene, draft.scene_id)
        return submit(desk, "preview", "Preview", order | labels.target(scene), [*rows, scene])
    return submit(desk, "preview", "Preview", order, rows)


def add(desk: Desk, draft: SceneDraft) -> Job:
    files, rows = uploads.gathered(desk, draft.files, "image")
    name = draft.name or PurePosixPath(files["image"][0]["name"]).stem
    return submit(desk, "scene", f"Add {name}", draft.model_dump(mode="json") | {"files": files, "name": name}, rows)


def publish(desk: Desk, done: Finished) -> Record:
    order, found = done.order, done.result
    draft = SceneDraft(**order | {"files": {}, "date": order["date"] or found["date"]})
    scene = Scene(
        owner_id=desk.user.id,
        **draft.model_dump(include={"name", "area_code", "date", "shared"}),
        kind=found["kind"],
        views=found["views"],
        radar_band=draft.radar_band or found["radar_band"] if found["kind"] == "sar" else None,
        bands=found["bands"],
        simulated=found["simulated"],
        own_grid=found["grid"],
        facts=found["facts"],
        folder=done.folder,
        notes=found["notes"],
    )
    enter(desk, scene, Placement(corners=draft.corners))
    layer = labels.keep(desk, scene, done.folder + stored.SECOND, found["labels"]) if found["labels"] else None
    return {"scene_id": scene.id, "layer_id": layer and layer.id}


def enter(desk: Desk, scene: Scene, place: Placement) -> None:
    """Put a new scene in the catalogue."""
    scene.opacity, scene.placement_revision = 1.0, 0
    _record_place(desk, scene, place)


def edit(desk: Desk, scene: Scene, form: SceneChange) -> None:
    if scene.kind != "sar" and form.model_fields_set & {"radar_band", "polarisations"}:
        raise InputError("Only a radar scene has a radar band and polarisations to edit. Leave those out.")
    old_name, old_code = scene.name, scene.area_code
    catalogue.edit(scene, form)
    watches.wake(desk, old_code, scene.area_code)
    if form.polarisations is not None:
        scene.bands = band_names(scene.bands, form.polarisations)
    for layer in _followers(desk, scene):
        layers.describe_like(layer, scene)
        if form.shared and not desk.owns(layer):
            labels.follow(desk, layer, scene)
        if desk.owns(layer) and layer.name.startswith(f"{old_name}: "):
            layer.name = (scene.name + layer.name.removeprefix(old_name))[: limits.NAME_LETTERS]


def band_names(names: Sequence[str], polarisations: Sequence[str | None]) -> list[str]:
    """A band is called by its polarisation, where that is known."""
    if len(polarisations) != len(names):
        raise InputError(f"The image has {len(names)} bands, but {len(polarisations)} polarisations were given.")
    result = [
        given or (f"b{number}" if polarisation(name) else name)
        for number, (name, given) in enumerate(zip(names, polarisations, strict=True), 1)
    ]
    if len(set(result)) < len(result):
        raise SettingError("Two bands have the same polarisation. Give each its own, or leave it unknown.")
    return result


def place(desk: Desk, scene: Scene, form: PlacementChange) -> None:
    """Maps and pixel labels move with the image. Labels on the ground stay there, and are rasterised again."""
    _require_movable(scene)
    if form.revision != scene.placement_revision:
        raise ConflictError("The image has been moved elsewhere since you opened it. Reload it, and place it again.")
    _record_place(desk, scene, form.placement)
    watches.wake(desk, scene.area_code)
    for layer in _followers(desk, scene):
        labels.follow(desk, layer, scene)
    answers.follow(desk, scene)


def try_place(desk: Desk, scene: Scene, draft: Placement) -> None:
    """Move the row in hand, and not the one in the catalogue."""
    _require_movable(scene)
    grid = placement.placed(placement.as_grid(scene.own_grid), draft)
    desk.db.expunge(scene)
    placement.put(scene, placement.as_text(grid), True)


def placements(desk: Desk, scene: Scene) -> Sequence[PlacementRevision]:
    own = select(PlacementRevision).filter_by(scene_id=scene.id)
    return desk.db.scalars(own.order_by(PlacementRevision.revision.desc())).all()


def export(desk: Desk, scene: Scene) -> Job:
    order = {"format": "scene", "scene": stored.view(scene), "date": scene.date and str(scene.date)}
    download = scene.name + (".zip" if scene.kind == "stack" else ".tif")
    return submit(desk, "export", f"Export {scene.name}", order | {"download": download}, [scene])


def remove(desk: Desk, scene: Scene) -> None:
    """Other users' maps of it are theirs, and stay."""
    desk.db.execute(delete(Layer).filter_by(scene_id=scene.id, owner_id=scene.owner_id))
    desk.db.delete(scene)
    watches.wake(desk, scene.area_code)


def _require_movable(scene: Scene) -> None:
    if scene.kind == "stack":
        raise InputError("A stack cannot be moved. Move its first scene, and stack the scenes again.")


def _followers(desk: Desk, scene: Scene) -> list[Layer]:
    """The layers whose owners can see the scene. The rest are told nothing more of it."""
    found = desk.db.scalars(select(Layer).filter_by(scene_id=scene.id))
    return [layer for layer in found if scene.shared or desk.owns(layer)]


def _record_place(desk: Desk, scene: Scene, chosen: Placement) -> None:
    grid = placement.placed(placement.as_grid(scene.own_grid), chosen)
    placement.put(scene, placement.as_text(grid), chosen != Placement())
    scene.placement, scene.placement_revision = chosen.model_dump(), scene.placement_revision + 1
    desk.db.add(scene)
    desk.db.flush()
    desk.db.add(PlacementRevision(scene_id=scene.id, revision=scene.placement_revision, placement=scene.placement))
