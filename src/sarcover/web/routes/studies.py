"""Leads, and the vulnerability and heat studies."""

from typing import Literal

from fastapi import APIRouter, BackgroundTasks
from fastapi.responses import FileResponse

from sarcover.web import present, schemas
from sarcover.web.downloads import download
from sarcover.web.gate import Signed
from sarcover.workspace import forms, stored, studies, sweep
from sarcover.workspace.tables import Study

router = APIRouter(prefix="/studies")


@router.get("")
def list_studies(caller: Signed) -> list[schemas.Study]:
    with caller.reading() as desk:
        return [present.study(desk, row) for row in studies.own(desk)]


@router.post("/leads", status_code=202)
def find_leads(caller: Signed, form: forms.LeadsDraft) -> schemas.Job:
    """They are leads for a visit, not findings about the people who live there."""
    with caller.writing() as desk:
        return present.job(desk, studies.find_leads(desk, form))


@router.post("/vulnerability", status_code=202)
def study_vulnerability(caller: Signed, form: forms.VulnerabilityDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, studies.study_vulnerability(desk, form))


@router.post("/heat", status_code=202)
def study_heat(caller: Signed, form: forms.HeatDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, studies.study_heat(desk, form))


@router.get("/{study_id}")
def read_study(caller: Signed, study_id: str) -> schemas.StudyFindings:
    with caller.reading() as desk:
        study = desk.own(Study, study_id)
        return schemas.StudyFindings(**dict(present.study(desk, study)), **study.findings)


@router.get("/{study_id}/{name}", response_class=FileResponse)
def download_study(
    caller: Signed, study_id: str, name: Literal["report.html", "table.csv", "shapes.gpkg"]
) -> FileResponse:
    with caller.reading() as desk:
        study = desk.own(Study, study_id)
    path = caller.home.root / stored.file_of(study, name)
    return download(path, study.name + path.suffix, inline=name == studies.REPORT)


@router.delete("/{study_id}", status_code=204)
def delete_study(caller: Signed, study_id: str, later: BackgroundTasks) -> None:
    with caller.writing() as desk:
        desk.db.delete(desk.own(Study, study_id))
    later.add_task(sweep.clear_files, caller.home)
