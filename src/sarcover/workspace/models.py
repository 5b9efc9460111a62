"""Training and importing models."""

from pathlib import PurePosixPath

from sarcover.core.errors import LabelError, SettingError, listing
from sarcover.labels.built_in import PRESENCE
from sarcover.workspace import layers, presets, stored, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import ModelImport, Training
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Model, Record, Scene, now


def train(desk: Desk, form: Training) -> Job:
    """The job keeps the labels, names and placements that there are now."""
    scenes = [desk.find(Scene, id) for id in form.scene_ids]
    if form.preset not in presets.PRESETS:
        raise SettingError(f"There is no method {form.preset!r}. Choose from {listing(presets.PRESETS, 20)}.")
    _require_sensors(scenes, form)
    found = [layers.labels_of(desk, scene.id) for scene in scenes]
    if bare := [
        f"“{scene.name}”"
        for scene, layer in zip(scenes, found, strict=True)
        if not (layer and layers.has_pixels(layer))
    ]:
        raise LabelError(f"A model learns from labels, and there are none for {listing(bare, 3)}. Add some first.")
    labels, codes = [layer for layer in found if layer], {scene.area_code for scene in scenes}
    code = codes.pop() if len(codes) == 1 else ""
    name = form.name or f"{code or scenes[0].name[:190]} model"
    order = form.model_dump() | {
        "name": name,
        "area_code": code,
        "scenes": [*map(stored.view, scenes)],
        "labels": [*map(stored.view, labels)],
    }
    return submit(desk, "train", f"Train {name}", order, [*scenes, *labels])


def _require_sensors(scenes: list[Scene], form: Training) -> None:
    if form.patch_px and not presets.PRESETS[form.preset].is_fusion:
        raise SettingError(f"The method “{presets.title_of(form.preset)}” has no patches. Leave their size out.")
    for scene in scenes:
        own = [sensor["name"] for sensor in scene.sensors] or [scene.kind]
        if absent := [name for name in form.sensors or () if name not in own]:
            raise SettingError(f"“{scene.name}” has no sensor {absent[0]!r}. Choose from {listing(own)}.")


def accuracy_in(trained: Record) -> Record | None:
    """What the catalogue keeps of the figures in the outcome of `train`."""
    keys = "overall_accuracy", "mean_f1", "coverage", "split", "classes", "unit"
    if "split" not in trained:
        return None
    presence = None
    if [(entry["id"], entry["name"]) for entry in trained["classes"]] == [(entry.id, entry.name) for entry in PRESENCE]:
        figures = trained["classes"][1] | trained
        presence = {key: figures.get(key) for key in ("precision", "recall", "f1", "auroc", "average_precision")}
    return {key: trained[key] for key in keys} | {"presence": presence}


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
