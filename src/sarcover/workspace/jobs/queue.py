"""Jobs as their owners see them: sent, listed and cancelled."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from sarcover.workspace import limits
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, TooManyError
from sarcover.workspace.jobs.kinds import KINDS, LISTED
from sarcover.workspace.tables import ACTIVE, Job, Owned, Record, now

# How many of a user's latest answers are searched for one that can be used again.
_REUSABLE = 20
GONE = "Something that this job needs was deleted or made private."


class Finished(NamedTuple):
    """What a job's work gave. Its files are in the store, in `folder`."""

    order: Record
    result: Record
    notes: list[str]
    folder: str


def submit(desk: Desk, kind: str, title: str, order: Record, inputs: Sequence[Owned], reuse: bool = False) -> Job:
    """Queue a job. With `reuse`, the same question gets the same job."""
    own = select(Job).filter_by(owner_id=desk.user.id)
    needs = [[row.__tablename__, row.id] for row in inputs]
    if reuse:
        earlier = own.filter_by(kind=kind).where(Job.status.in_([*ACTIVE, "done"])).order_by(Job.created.desc())
        for job in desk.db.scalars(earlier.limit(_REUSABLE)):
            if job.inputs == needs and job.order == order:
                return job
    if is_full(desk):
        raise TooManyError(f"You may have {limits.QUEUED_JOBS} jobs waiting. Let some finish, or cancel them.")
    desk.db.add(job := Job(owner_id=desk.user.id, kind=kind, title=title, order=order, inputs=needs))
    desk.db.flush()
    desk.db.info["news"] = True
    return job


def is_full(desk: Desk) -> bool:
    waiting = select(func.count()).select_from(Job).where(Job.owner_id == desk.user.id, Job.status.in_(ACTIVE))
    return desk.db.scalars(waiting).one() >= limits.QUEUED_JOBS


def listed(desk: Desk, offset: int, limit: int) -> tuple[Sequence[Job], int]:
    own = select(Job).filter_by(owner_id=desk.user.id).where(Job.kind.in_(LISTED))
    page = desk.db.scalars(own.order_by(Job.created.desc()).offset(offset).limit(limit)).all()
    return page, desk.db.scalars(select(func.count()).select_from(own.subquery())).one()


def end(job: Job, status: str, error: str | None = None) -> None:
    """Its worker finds the lease gone at the next heartbeat, and can publish nothing."""
    job.status, job.error, job.finished = status, error, now()
    job.attempt, job.lease, job.step, job.progress = None, None, "", None
    if secrets := KINDS[job.kind].secrets:
        job.order = job.order | dict.fromkeys(secrets)


def cancel(job: Job) -> None:
    if job.status in ACTIVE:
        end(job, "cancelled")


def dismiss(desk: Desk, job: Job) -> None:
    if job.status in ACTIVE:
        raise ConflictError("This job has not ended. Cancel it first.")
    desk.db.delete(job)
