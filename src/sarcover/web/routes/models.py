"""Models: training, importing and applying them."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query
from fastapi.responses import FileResponse

from sarcover.web import present, schemas
from sarcover.web.downloads import download
from sarcover.web.gate import Signed
from sarcover.workspace import catalogue, forms, maps, models, stored, sweep
from sarcover.workspace.tables import Model

router = APIRouter()


@router.get("/models")
def list_models(caller: Signed, query: Annotated[forms.Search, Query()]) -> schemas.Page[schemas.Model]:
    with caller.reading() as desk:
        rows, total = catalogue.search(desk, Model, query)
        return schemas.Page[schemas.Model](items=[present.model(desk, row) for row in rows], total=total)


@router.post("/models", status_code=202)
def train_model(caller: Signed, form: forms.Training) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, models.train(desk, form))


@router.post("/models/imports", status_code=202)
def import_model(caller: Signed, form: forms.ModelImport) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, models.bring_in(desk, form))


@router.get("/models/{model_id}")
def read_model(caller: Signed, model_id: str) -> schemas.Model:
    with caller.reading() as desk:
        return present.model(desk, desk.find(Model, model_id))


@router.patch("/models/{model_id}")
def change_model(caller: Signed, model_id: str, form: forms.ModelChange) -> schemas.Model:
    with caller.writing() as desk:
        catalogue.edit(model := desk.own(Model, model_id), form)
        return present.model(desk, model)


@router.delete("/models/{model_id}", status_code=204)
def delete_model(caller: Signed, model_id: str, later: BackgroundTasks) -> None:
    """The maps that it made stay."""
    with caller.writing() as desk:
        desk.db.delete(desk.own(Model, model_id))
    later.add_task(sweep.clear_files, caller.home)


@router.get("/models/{model_id}/report", response_class=FileResponse)
def read_report(caller: Signed, model_id: str) -> FileResponse:
    """Only its owner's shows the training scenes."""
    with caller.reading() as desk:
        model = desk.find(Model, model_id)
        file = stored.file_of(model, stored.REPORT if desk.owns(model) else stored.BARE_REPORT)
    return download(caller.home.root / file, f"{model.name} report.html", inline=True)


@router.get("/models/{model_id}/file", response_class=FileResponse)
def download_model(caller: Signed, model_id: str) -> FileResponse:
    with caller.reading() as desk:
        model = desk.find(Model, model_id)
        file = stored.file_of(model, stored.MODEL if desk.owns(model) else stored.BARE_MODEL)
    return download(caller.home.root / file, f"{model.name}.sarcover")


@router.post("/fits", status_code=202)
def check_fit(caller: Signed, form: forms.FitCheck) -> schemas.Job:
    """Whether a model suits each scene, and if not, why. Nothing is classified."""
    with caller.writing() as desk:
        return present.job(desk, maps.check_fit(desk, form))


@router.post("/classifications", status_code=202)
def classify_scenes(caller: Signed, form: forms.Classification) -> list[schemas.Job]:
    with caller.writing() as desk:
        return [present.job(desk, job) for job in maps.classify(desk, form)]
