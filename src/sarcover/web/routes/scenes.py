"""Scenes, their placements and their labels."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query

from sarcover.web import present, schemas
from sarcover.web.gate import Signed
from sarcover.workspace import catalogue, forms, labels, scenes, stacks, sweep
from sarcover.workspace.tables import Scene

router = APIRouter()


@router.post("/previews", status_code=202)
def preview_files(caller: Signed, form: forms.PreviewDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, scenes.preview(desk, form))


@router.get("/scenes")
def list_scenes(caller: Signed, query: Annotated[forms.SceneSearch, Query()]) -> schemas.Page[schemas.Scene]:
    with caller.reading() as desk:
        rows, total = catalogue.search(desk, Scene, query)
        return schemas.Page[schemas.Scene](items=present.scenes(desk, rows), total=total)


@router.post("/scenes", status_code=202)
def add_scene(caller: Signed, form: forms.SceneDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, scenes.add(desk, form))


@router.post("/stacks/previews", status_code=202)
def preview_stack(caller: Signed, form: forms.StackDraft) -> schemas.Job:
    """Whether the scenes can be stacked, and how far each would be moved. Nothing is saved."""
    with caller.writing() as desk:
        return present.job(desk, stacks.preview(desk, form))


@router.post("/stacks", status_code=202)
def add_stack(caller: Signed, form: forms.StackDraft) -> schemas.Job:
    """A new scene, with its own copy of the pixels."""
    with caller.writing() as desk:
        return present.job(desk, stacks.add(desk, form))


@router.get("/scenes/{scene_id}")
def read_scene(caller: Signed, scene_id: str) -> schemas.Scene:
    with caller.reading() as desk:
        return present.scene(desk, desk.find(Scene, scene_id))


@router.patch("/scenes/{scene_id}")
def change_scene(caller: Signed, scene_id: str, form: forms.SceneChange) -> schemas.Scene:
    with caller.writing() as desk:
        scenes.edit(desk, scene := desk.own(Scene, scene_id), form)
        return present.scene(desk, scene)


@router.delete("/scenes/{scene_id}", status_code=204)
def delete_scene(caller: Signed, scene_id: str, later: BackgroundTasks) -> None:
    """With its owner's labels and maps of it."""
    with caller.writing() as desk:
        scenes.remove(desk, desk.own(Scene, scene_id))
    later.add_task(sweep.clear_files, caller.home)


@router.put("/scenes/{scene_id}/labels", status_code=202)
def replace_labels(caller: Signed, scene_id: str, form: forms.LabelsDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, labels.replace(desk, desk.own(Scene, scene_id), form))


@router.get("/scenes/{scene_id}/placements")
def list_placements(caller: Signed, scene_id: str) -> list[schemas.PlacementRevision]:
    with caller.reading() as desk:
        rows = scenes.placements(desk, desk.own(Scene, scene_id))
        return [schemas.PlacementRevision.model_validate(row) for row in rows]


@router.put("/scenes/{scene_id}/placement")
def place_scene(caller: Signed, scene_id: str, form: forms.PlacementChange) -> schemas.Scene:
    with caller.writing() as desk:
        scenes.place(desk, scene := desk.own(Scene, scene_id), form)
        return present.scene(desk, scene)


@router.post("/scenes/{scene_id}/outline")
def try_placement(caller: Signed, scene_id: str, form: forms.Placement) -> schemas.Outline:
    """Nothing is saved."""
    with caller.reading() as desk:
        scenes.try_place(desk, scene := desk.own(Scene, scene_id), form)
        return present.outline(scene, form)


@router.post("/scenes/{scene_id}/exports", status_code=202)
def export_scene(caller: Signed, scene_id: str) -> schemas.Job:
    """As a GeoTIFF of linear power, reflectance or kelvin. A stack is a zip with one for each sensor."""
    with caller.writing() as desk:
        return present.job(desk, scenes.export(desk, desk.find(Scene, scene_id)))
