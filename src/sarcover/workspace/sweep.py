"""Clearing away what has run out, and the files that the catalogue no longer lists. Nothing else deletes a file."""

import shutil
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import delete, select, union

from sarcover.workspace.home import Workspace
from sarcover.workspace.jobs.kinds import KINDS
from sarcover.workspace.stored import SECOND
from sarcover.workspace.tables import ACTIVE, Credential, Job, Row, Scene, Upload, now

UPLOADS_KEPT, ANSWERS_KEPT, JOBS_KEPT = timedelta(days=7), timedelta(days=1), timedelta(days=90)
# One statement, so that a folder cannot slip between a running job and what it publishes.
KEPT_FOLDERS = union(
    *(select(table.c.folder) for table in Row.metadata.tables.values() if "folder" in table.c),
    select(Scene.segments_folder),
    select(Job.attempt),
    select(Job.attempt + SECOND),
)
# What closes each cache of open files, since a deleted file keeps its room on the disk until it is closed.
open_files: list[Callable[[], None]] = []


def lock(home: Workspace, blocking: bool = True) -> FileLock:
    """While it is held, no file is cleared away."""
    return FileLock(home.root / "sweep.lock", blocking=blocking)


def tidy(home: Workspace) -> None:
    passing = [name for name, kind in KINDS.items() if not kind.publish]
    with home.writing() as db:
        db.execute(delete(Credential).where(Credential.expires < now()))
        db.execute(delete(Job).where(Job.finished < now() - JOBS_KEPT))
        db.execute(delete(Job).where(Job.kind.in_(passing), Job.finished < now() - ANSWERS_KEPT))
        in_use = {id for inputs in db.scalars(select(Job.inputs).where(Job.status.in_(ACTIVE))) for _, id in inputs}
        db.execute(delete(Upload).where(Upload.touched < now() - UPLOADS_KEPT, Upload.id.not_in(in_use)))
    home.empty_log()
    clear_files(home)


def clear_files(home: Workspace, only: str | None = None) -> None:
    """Of the store, `only` that attempt's folders are looked at, if it is given.

    Files are listed before the catalogue is read. A row is always made before its files, so none in use can be missed.
    """
    try:
        with lock(home, blocking=False):
            folders = (
                [home.store / (only + ending) for ending in ("", SECOND)]
                if only
                else [*home.store.iterdir(), *home.scratch.iterdir()]
            )
            folders, files = [path for path in folders if path.is_dir()], list(home.uploads.iterdir())
            with home.reading() as db:
                kept = set(db.scalars(KEPT_FOLDERS)) if folders else set()
                uploads = set(db.scalars(select(Upload.id)))
            _remove([path for path in folders if path.name not in kept])
            _remove([path for path in files if path.stem not in uploads])
    except Timeout:
        pass


def _remove(paths: list[Path]) -> None:
    for close in open_files if any(path.is_dir() and path.parent.name == "store" for path in paths) else ():
        close()
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
