"""Training and importing models."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from sarcover.core.errors import LabelError, SettingError, listing
from sarcover.core.legend import Legend
from sarcover.labels.built_in import is_presence
from sarcover.workspace import layers, presets, stored, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import ModelImport, Training
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Layer, Model, Record, Scene, now


def train(desk: Desk, form: Training) -> Job:
    """The job keeps the labels, names and placements that there are now."""
    scenes = [desk.find(Scene, id) for id in form.scene_ids]
    presets.require(form.preset)
    if form.patch_px and not presets.PRESETS[form.preset].is_fusion:
        raise SettingError(f"The method “{presets.title_of(form.preset)}” has no patches. Leave their size out.")
    require_sensors(scenes, form.preset, form.sensors or ())
    labels, code = labels_for(desk, scenes), shared_code([scene.area_code for scene in scenes])
    name = form.name or f"{code or scenes[0].name[:190]} model"
    order = form.model_dump() | {
        "name": name,
        "area_code": code,
        "scenes": [*map(stored.view, scenes)],
        "labels": [*map(stored.view, labels)],
    }
    return submit(desk, "train", f"Train {name}", order, [*scenes, *labels])


def labels_for(desk: Desk, scenes: Sequence[Scene]) -> list[Layer]:
    found = [layers.labels_of(desk, scene.id) for scene in scenes]
    if bare := [
        f"“{scene.name}”"
        for scene, layer in zip(scenes, found, strict=True)
        if not (layer and layers.has_pixels(layer))
    ]:
        raise LabelError(f"A model learns from labels, and there are none for {listing(bare, 3)}. Add some first.")
    return [layer for layer in found if layer]


def shared_code(area_codes: Sequence[str]) -> str:
    return area_codes[0] if len(set(area_codes)) == 1 else ""


def require_sensors(scenes: Sequence[Scene], preset: str, names: Sequence[str]) -> None:
    """That each scene has the sensors, or with none named, all its own, and that the method takes them."""
    for scene in scenes:
        kinds = {sensor["name"]: sensor["kind"] for sensor in scene.sensors} or {scene.kind: scene.kind}
        if absent := [name for name in names if name not in kinds]:
            raise SettingError(f"“{scene.name}” has no sensor {absent[0]!r}. Choose from {listing(kinds)}.")
        if presets.is_radar_only(preset) and any(kinds[name] != "sar" for name in names or kinds):
            raise SettingError(
                f"The method “{presets.title_of(preset)}” takes only radar, and “{scene.name}” has other images. "
                "Choose radar alone, or another method."
            )


def accuracy_in(trained: Record) -> Record | None:
    """What the catalogue keeps of the figures in the outcome of `train`."""
    keys = "overall_accuracy", "mean_f1", "coverage", "split", "classes", "unit"
    if "split" not in trained:
        return None
    presence = None
    if is_presence(Legend.of({entry["id"]: entry["name"] for entry in trained["classes"]})):
        figures = trained["classes"][1] | trained
        presence = {key: figures.get(key) for key in ("precision", "recall", "f1", "auroc", "average_precision")}
    return {key: trained[key] for key in keys} | {"presence": presence, "intervals": trained.get("intervals", {})}


def bring_in(desk: Desk, form: ModelImport) -> Job:
    upload = uploads.finished(desk, form.upload_id, "model")
    name = form.name or PurePosixPath(upload.name).stem
    order = {"name": name, "area_code": "", "scene_ids": [], "files": {"model": [uploads.described(upload)]}}
    return submit(desk, "import", f"Import {name}", order, [upload])


def publish(desk: Desk, done: Finished) -> Record:
    given = {key: done.order[key] for key in ("name", "area_code", "scene_ids")}
    model = Model(owner_id=desk.user.id, folder=done.folder, notes=done.notes, date=now().date(), **given | done.result)
    desk.db.add(model)
    desk.db.flush()
    return {"model_id": model.id}
