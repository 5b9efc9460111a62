"""Applying models to scenes."""

from sarcover.workspace import layers, stored
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import Classification, FitCheck
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Model, Record, Scene


def check_fit(desk: Desk, form: FitCheck) -> Job:
    model, scenes = desk.find(Model, form.model_id), [desk.find(Scene, id) for id in form.scene_ids]
    order = {"model": stored.file_of(model, stored.BARE_MODEL), "scenes": [*map(stored.view, scenes)]}
    return submit(desk, "fit", "Check the model", order, [model, *scenes], reuse=True)


def classify(desk: Desk, form: Classification) -> list[Job]:
    model, scenes = desk.find(Model, form.model_id), [desk.find(Scene, id) for id in form.scene_ids]
    order = {"model": stored.file_of(model, stored.BARE_MODEL), **form.model_dump(exclude={"scene_ids"})}
    return [
        submit(desk, "classify", f"Classify {scene.name}", order | {"scene": stored.view(scene)}, [model, scene])
        for scene in scenes
    ]


def publish(desk: Desk, done: Finished) -> Record:
    scene, model = desk.find(Scene, done.order["scene"]["id"]), desk.find(Model, done.order["model_id"])
    layer = layers.new(desk, scene, "map", f"map by {model.name}")
    place = {"grid": scene.grid, "placed_by_hand": scene.placed_by_hand}
    layers.revise(
        desk, layer, "Classified", folder=done.folder, model_id=model.id, notes=done.notes, **place | done.result
    )
    return {"scene_id": scene.id, "layer_id": layer.id, "model_id": model.id}
