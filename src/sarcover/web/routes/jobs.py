"""A user's jobs, and the downloads that they made."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from sarcover.web import present, schemas
from sarcover.web.downloads import download
from sarcover.web.gate import Signed
from sarcover.workspace.errors import NotFoundError
from sarcover.workspace.jobs import queue
from sarcover.workspace.jobs.kinds import KINDS
from sarcover.workspace.tables import Job

router = APIRouter(prefix="/jobs")


@router.get("")
def list_jobs(
    caller: Signed, offset: Annotated[int, Query(ge=0, le=10**9)] = 0, limit: Annotated[int, Query(ge=1, le=200)] = 25
) -> schemas.Page[schemas.Job]:
    with caller.reading() as desk:
        rows, total = queue.listed(desk, offset, limit)
        return schemas.Page[schemas.Job](items=[present.job(desk, row) for row in rows], total=total)


@router.get("/{job_id}")
def read_job(caller: Signed, job_id: str) -> schemas.Job:
    with caller.reading() as desk:
        return present.job(desk, desk.own(Job, job_id))


@router.post("/{job_id}/cancel")
def cancel_job(caller: Signed, job_id: str) -> schemas.Job:
    with caller.writing() as desk:
        queue.cancel(job := desk.own(Job, job_id))
        return present.job(desk, job)


@router.delete("/{job_id}", status_code=204)
def dismiss_job(caller: Signed, job_id: str) -> None:
    with caller.writing() as desk:
        queue.dismiss(desk, desk.own(Job, job_id))


@router.get("/{job_id}/file", response_class=FileResponse)
def download_export(caller: Signed, job_id: str) -> FileResponse:
    """An export is kept for a day."""
    with caller.reading() as desk:
        job = desk.own(Job, job_id)
        if not job.folder or not KINDS[job.kind].downloads or not desk.sees_all(job.inputs):
            raise NotFoundError(
                "There is no such download. What it was made from may have been deleted, or made private."
            )
    return download(caller.home.store / job.folder / job.outcome["file"], job.outcome["name"])
