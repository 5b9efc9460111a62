"""A whole workspace as one zip, taken while it is in use."""

import re
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import delete, select, update

from sarcover import engine
from sarcover.core.errors import InputError, OutputError
from sarcover.io.atomic import atomic, check_output, write_failure
from sarcover.io.raster_file import existing
from sarcover.workspace import disk, sweep
from sarcover.workspace.home import CATALOGUE, Workspace
from sarcover.workspace.tables import Job, Upload

_MEMBER = re.compile(rf"{re.escape(CATALOGUE)}|(uploads|store/\w+)(/\w[\w.-]*)+", re.ASCII)


def back_up(home: Workspace, path: Path, overwrite: bool) -> int:
    """Returns the number of files. Running jobs are queued again in the backup, and unfinished uploads left out."""
    if check_output(path, overwrite).resolve().is_relative_to(home.root.resolve()):
        raise OutputError(f"{path} is inside the workspace. Keep the backup elsewhere, best on another disk.")
    # Stored files never change, so it is enough that none is cleared away between the snapshot and the copy.
    with sweep.lock(home), atomic(path, overwrite) as draft:
        snapshot = draft.with_name("snapshot")
        names = _snapshot(home, snapshot)
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.write(snapshot / CATALOGUE, CATALOGUE, zipfile.ZIP_DEFLATED)
            with engine.running(workers=1):
                for _ in engine.run(lambda name: archive.write(home.root / name, name), names, "Copying"):
                    pass
    return len(names) + 1


def restore(path: Path, root: Path) -> None:
    """Into a new or empty folder, which appears whole or not at all."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise OutputError(f"{root} is in use. Restore into a new folder, so that nothing is replaced.")
    try:
        root.absolute().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".sarcover-", dir=root.absolute().parent) as scratch:
            (draft := Path(scratch, "workspace")).mkdir(0o700)
            _unpack(existing(path), draft)
            with closing(Workspace(draft)) as home:
                _files(home, draft)
            if root.exists():
                root.rmdir()
            disk.move_in(draft, root.absolute())
    except OSError as error:
        raise write_failure(root, error.strerror or error) from error


def _snapshot(home: Workspace, folder: Path) -> list[str]:
    """Copy the catalogue as it is at one moment, and return the files that the copy lists."""
    folder.mkdir()
    try:
        with closing(sqlite3.connect(home.root / CATALOGUE)) as live:
            live.execute("VACUUM INTO ?", [str(folder / CATALOGUE)])
    except sqlite3.Error as error:
        raise OSError(str(error)) from error
    with closing(Workspace(folder)) as copy:
        with copy.writing() as db:
            db.execute(delete(Upload).where(Upload.offset < Upload.size))
            db.execute(update(Job).filter_by(status="running").values(status="queued", attempt=None, attempts=0))
        return _files(copy, home.root)


def _files(catalogue: Workspace, root: Path) -> list[str]:
    with catalogue.reading() as db:
        paths = [root / upload.file for upload in db.scalars(select(Upload))]
        paths += [root / "store" / name for name in db.scalars(sweep.KEPT_FOLDERS) if name]
    if lost := next((path for path in paths if not path.exists()), None):
        raise InputError(f"The catalogue lists {lost.relative_to(root)}, which is missing. Use an earlier backup.")
    files = (file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file())
    return [file.relative_to(root).as_posix() for file in files]


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if CATALOGUE not in names:
                raise zipfile.BadZipFile("it holds no catalogue")
            for name in filter(_MEMBER.fullmatch, names):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(name) as member, (folder / name).open("wb") as file:
                    shutil.copyfileobj(member, file, 2**20)
    except (zipfile.BadZipFile, EOFError, IsADirectoryError) as error:
        raise InputError(f"{path} is no backup, or is damaged ({error}). Copy it again.") from error
