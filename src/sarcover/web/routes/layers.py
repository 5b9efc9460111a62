"""Maps and labels."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query

from sarcover.web import present, schemas
from sarcover.web.gate import Signed
from sarcover.workspace import catalogue, forms, labels, layers, sweep
from sarcover.workspace.tables import Layer, Scene

router = APIRouter(prefix="/layers")


@router.get("")
def list_layers(caller: Signed, query: Annotated[forms.LayerSearch, Query()]) -> schemas.Page[schemas.Layer]:
    with caller.reading() as desk:
        rows, total = catalogue.search(desk, Layer, query)
        return schemas.Page[schemas.Layer](items=[present.layer(desk, row) for row in rows], total=total)


@router.get("/{layer_id}")
def read_layer(caller: Signed, layer_id: str) -> schemas.Layer:
    with caller.reading() as desk:
        return present.layer(desk, desk.find(Layer, layer_id))


@router.patch("/{layer_id}")
def change_layer(caller: Signed, layer_id: str, form: forms.LayerChange) -> schemas.Layer:
    with caller.writing() as desk:
        catalogue.edit(layer := desk.own(Layer, layer_id), form)
        return present.layer(desk, layer)


@router.delete("/{layer_id}", status_code=204)
def delete_layer(caller: Signed, layer_id: str, later: BackgroundTasks) -> None:
    with caller.writing() as desk:
        desk.db.delete(desk.own(Layer, layer_id))
    later.add_task(sweep.clear_files, caller.home)


@router.put("/{layer_id}/legend")
def change_legend(caller: Signed, layer_id: str, form: forms.LegendChange) -> schemas.Layer:
    with caller.writing() as desk:
        layers.edit_legend(desk, layer := desk.own(Layer, layer_id), form)
        return present.layer(desk, layer)


@router.get("/{layer_id}/revisions")
def list_revisions(caller: Signed, layer_id: str) -> list[schemas.LayerRevision]:
    with caller.reading() as desk:
        rows = layers.revisions(desk, desk.own(Layer, layer_id))
        return [schemas.LayerRevision.model_validate(row) for row in rows]


@router.post("/{layer_id}/restore")
def restore_revision(caller: Signed, layer_id: str, form: forms.Restoration) -> schemas.Layer:
    with caller.writing() as desk:
        layers.restore(desk, layer := desk.own(Layer, layer_id), form)
        if scene := desk.seen(Scene, layer.scene_id):
            labels.follow(desk, layer, scene)
        return present.layer(desk, layer)


@router.post("/{layer_id}/hectares", status_code=202)
def measure_layer(caller: Signed, layer_id: str, form: forms.HectaresDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, layers.hectares(desk, desk.find(Layer, layer_id), form.zones_id))


@router.post("/{layer_id}/exports", status_code=202)
def export_layer(caller: Signed, layer_id: str, form: forms.ExportDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, layers.export(desk, desk.find(Layer, layer_id), form))
