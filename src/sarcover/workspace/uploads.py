"""Files on their way in: resumable, streamed to the disk, and named by the server."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import delete, select, update

from sarcover.core.errors import InputError, OutputError, listing
from sarcover.workspace import disk, limits
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, TooLargeError
from sarcover.workspace.forms import Files, UploadDraft
from sarcover.workspace.home import NO_ROOM, Workspace
from sarcover.workspace.tables import Record, Upload, now

_TIFF, _TABLE = [".tif", ".tiff"], [".csv", ".tsv", ".txt"]
VECTORS = [".gpkg", ".geojson", ".json", ".kml", ".kmz", ".fgb", ".zip"]
# ENVI's data may have any name, and a file of an unknown kind is kept as .bin.
ENVI = [".img", ".dat", ".bsq", ".bil", ".bip", ".raw", ".bin"]
SUFFIXES = {
    "image": [*_TIFF, ".png", ".jpg", ".jpeg", ".bmp", ".zip", ".tar", ".h5", ".he5", *ENVI],
    "beside": [*_TIFF, ".hdr", ".txt", ".xml", ".json"],
    "labels": [*VECTORS, ".osm", ".pbf", *_TIFF, ".png", ".bmp", *_TABLE],
    "legend": _TABLE,
    "dem": _TIFF,
    "area": VECTORS,
    "zones": VECTORS,
    "model": [".sarcover"],
}
_USES = {"dem": "as the heights", "beside": "beside an image"}


def begin(desk: Desk, draft: UploadDraft) -> Upload:
    """A new upload, or the same file's earlier one."""
    own = select(Upload).filter_by(owner_id=desk.user.id)
    if draft.modified and (earlier := desk.db.scalar(own.filter_by(**dict(draft)))):
        return earlier
    if not draft.size:
        raise InputError(f"{draft.name} is empty.")
    if draft.size > limits.UPLOAD_BYTES:
        raise TooLargeError(
            f"{draft.name} has {draft.size / limits.GIGABYTE:,.1f} GB, and the limit is "
            f"{limits.UPLOAD_BYTES // limits.GIGABYTE} GB. Cut it to a smaller area."
        )
    # The oldest make way. A job that was waiting for one says so.
    for stale in desk.db.scalars(own.order_by(Upload.touched.desc()).offset(limits.WAITING_UPLOADS - 1)):
        desk.db.delete(stale)
    _require_room(desk.home, draft.size)
    suffix = PurePosixPath(draft.name).suffix.lower()
    known = any(suffix in suffixes for suffixes in SUFFIXES.values())
    desk.db.add(upload := Upload(owner_id=desk.user.id, suffix=suffix if known else ".bin", **dict(draft)))
    desk.db.flush()
    return upload


class Receiver:
    """Appends to an upload. Whatever lies past the acknowledged offset may be torn, so it is written again."""

    def __init__(self, home: Workspace, upload: Upload) -> None:
        self.home, self.upload, self.path = home, upload, home.root / upload.file
        self._lock = FileLock(home.uploads / f"{upload.id}.lock", blocking=False, thread_local=False)
        self._file: Any = None

    def open(self, offset: int) -> None:
        try:
            with _disk_errors():
                self._lock.acquire()
        except Timeout:
            raise ConflictError(f"{self.upload.name} is being sent already. Try again in a moment.") from None
        with self.home.reading() as db:
            self.upload.offset = db.scalar(select(Upload.offset).filter_by(id=self.upload.id)) or 0
        if offset != self.upload.offset:
            raise ConflictError(f"{self.upload.offset:,} bytes have arrived, not {offset:,}. Go on from there.")
        _require_room(self.home, self.upload.size - offset)
        with _disk_errors():
            self._file = self.path.open("ab", buffering=0)
            self._file.truncate(offset)
            self._file.seek(offset)

    def write(self, chunk: bytes | bytearray) -> None:
        if self._file.tell() + len(chunk) > self.upload.size:
            raise TooLargeError(f"More was sent than the {self.upload.size:,} bytes of {self.upload.name}.")
        rest = memoryview(chunk)
        with _disk_errors():
            while rest:
                rest = rest[self._file.write(rest) :]

    def acknowledge(self) -> None:
        """Make what has arrived safe, and only then record it."""
        upload, offset = self.upload, self._file.tell()
        with _disk_errors():
            os.fsync(self._file.fileno())
            disk.sync(self.path.parent)
        damaged = offset == upload.size and upload.sha256 and upload.sha256 != self._checksum()
        with self.home.writing() as db:
            change = delete(Upload) if damaged else update(Upload).values(offset=offset, touched=now())
            db.execute(change.where(Upload.id == upload.id))
        if damaged:
            raise InputError(f"{upload.name} was damaged on its way: its checksum differs. Send it again.")
        upload.offset = offset

    def close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._lock.release()

    def _checksum(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def finished(desk: Desk, id: str | None, role: str) -> Upload:
    """A whole upload that may serve as an image, as labels and so on. A model may have any name."""
    upload = desk.own(Upload, id)
    if upload.offset < upload.size:
        raise ConflictError(f"{upload.name} has not all arrived yet.")
    if upload.suffix not in SUFFIXES[role] and role != "model":
        advice = " Zip a shapefile with the files beside it." if upload.name.lower().endswith(".shp") else ""
        raise InputError(
            f"{upload.name} cannot be used {_USES.get(role, f'as the {role}')}. Its name should end in one of "
            f"{listing(SUFFIXES[role], 20)}.{advice}"
        )
    return upload


def described(upload: Upload) -> Record:
    """As a job's order gives it."""
    return {"file": upload.file, "name": upload.name}


def gathered(desk: Desk, files: Files, needed: str) -> tuple[Record, list[Upload]]:
    """A form's files for an order, as a list for each role, and their rows."""
    if not getattr(files, needed):
        raise InputError(f"Choose a file for the {needed} first.")
    ids = {role: own if isinstance(own, list) else [own] for role, own in files if own}
    rows = {role: [finished(desk, id, role) for id in own] for role, own in ids.items()}
    return {role: [*map(described, own)] for role, own in rows.items()}, [row for own in rows.values() for row in own]


def _require_room(home: Workspace, size: int) -> None:
    if shutil.disk_usage(home.uploads).free < size + limits.SPARE_BYTES:
        raise OutputError("The server's disk has no room for this file. Delete something, or tell its administrator.")


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise
    except OSError as error:
        raise OutputError(NO_ROOM) from error
