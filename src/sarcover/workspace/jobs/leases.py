"""Jobs as workers see them. Each step checks the lease in the transaction that acts on it, so only one can publish."""

import logging
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import delete, select

from sarcover.workspace import disk
from sarcover.workspace.access import Desk
from sarcover.workspace.changes import watches
from sarcover.workspace.home import Workspace
from sarcover.workspace.jobs.kinds import KINDS
from sarcover.workspace.jobs.queue import GONE, Finished, end
from sarcover.workspace.tables import ACTIVE, Job, Record, Scene, Upload, User, new_id, now
from sarcover.workspace.tables.changes import Watch

MOST_ATTEMPTS = 3
logger = logging.getLogger("sarcover.worker")


class Lease(NamedTuple):
    job_id: str
    attempt: str
    kind: str
    owner_id: str
    order: Record


def claim(home: Workspace, choose: Callable[[list[Any]], Any], length: timedelta) -> Lease | None:
    """Take the job that `choose` picks from those that wait or whose worker has gone silent, oldest first."""
    _advance_watches(home)
    free = (Job.status == "queued") | ((Job.status == "running") & (Job.lease < now()))
    with home.reading() as db:
        waiting = db.execute(select(Job.id, Job.kind, Job.owner_id).where(free).order_by(Job.created)).all()
    while chosen := choose(waiting := [*waiting]):
        waiting.remove(chosen)
        with home.writing() as db:
            if (job := db.scalar(select(Job).where(free, Job.id == chosen.id))) is None:
                continue
            if job.attempts >= MOST_ATTEMPTS:
                end(job, "failed", f"The server stopped {MOST_ATTEMPTS} times while it ran this job, so it gave up.")
            elif not Desk(home, db, db.get_one(User, job.owner_id)).sees_all(job.inputs):
                end(job, "failed", GONE)
            else:
                job.status, job.attempt, job.attempts, job.lease = "running", new_id(), job.attempts + 1, now() + length
                job.step, job.progress = "Starting", None
                return Lease(job.id, job.attempt, job.kind, job.owner_id, job.order)
    return None


def renew(home: Workspace, lease: Lease, length: timedelta, step: str, progress: float | None) -> bool:
    """The heartbeat. False if the work is no longer wanted."""
    with _held(home, lease) as (_, job):
        if job:
            job.lease, job.step, job.progress = now() + length, step, progress
    return job is not None


def give_back(home: Workspace, lease: Lease) -> None:
    with _held(home, lease) as (_, job):
        if job:
            job.status, job.attempt, job.attempts, job.step, job.progress = "queued", None, job.attempts - 1, "", None


def fail(home: Workspace, lease: Lease, error: str, notes: list[str], outcome: Record) -> None:
    with _held(home, lease) as (_, job):
        if job:
            end(job, "failed", error)
            job.notes, job.outcome = notes, outcome


def publish(home: Workspace, lease: Lease, result: Record, notes: list[str], files: Path) -> None:
    """Rename a job's files into the store, and record them. Files that no commit follows are swept away."""
    folders = [folder for folder in files.parent.glob(f"{files.name}*") if any(folder.iterdir())]
    for folder in folders:
        disk.move_in(folder, home.store / folder.name.replace(files.name, lease.attempt))
    with _held(home, lease) as (desk, job):
        if not job:
            return
        end(job, "done")
        job.notes = notes
        if name := KINDS[job.kind].publish:
            record = pkgutil.resolve_name(f"sarcover.workspace.{name}")
            job.outcome = record(desk, Finished(lease.order, result, notes, lease.attempt))
            _use_up(desk, job)
            if scene := desk.seen(Scene, job.outcome.get("scene_id")):
                watches.wake(desk, scene.area_code)
        else:
            job.outcome, job.folder = result, lease.attempt if folders else None


def _advance_watches(home: Workspace) -> None:
    """This is a watch's boundary: one that meets a fault rests until it is next woken, and holds nobody up."""
    with home.reading() as db:
        ids = db.scalars(watches.ready()).all()
    for id in ids:
        try:
            with home.writing() as db:
                if db.scalar(watches.ready().where(Watch.id == id)):
                    watch = db.get_one(Watch, id)
                    watches.advance(Desk(home, db, db.get_one(User, watch.owner_id)), watch)
        except Exception:
            logger.exception("The watch %s could not go on.", id)
            with home.writing() as db:
                if faulty := db.get(Watch, id):
                    watches.rest(faulty)


@contextmanager
def _held(home: Workspace, lease: Lease) -> Iterator[tuple[Desk, Job | None]]:
    """The job, if the lease still holds and its owner can still see all that it reads."""
    with home.writing() as db:
        desk = Desk(home, db, db.get_one(User, lease.owner_id))
        job = db.scalar(select(Job).filter_by(id=lease.job_id, attempt=lease.attempt))
        if job and not desk.sees_all(job.inputs):
            end(job, "failed", GONE)
            job = None
        yield desk, job


def _use_up(desk: Desk, job: Job) -> None:
    """Drop a job's uploads, but for those that another is waiting to keep."""
    others = select(Job).filter_by(owner_id=job.owner_id).where(Job.status.in_(ACTIVE))
    wanted = {id for other in desk.db.scalars(others) if KINDS[other.kind].publish for _, id in other.inputs}
    desk.db.execute(delete(Upload).where(Upload.id.in_({id for _, id in job.inputs} - wanted)))
