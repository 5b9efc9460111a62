"""The files of a vendor's product, whether they lie in a folder, a zip or a tar."""

import json
import os
import shutil
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from threading import Lock
from typing import IO, Any
from xml.etree import ElementTree

from isal import isal_zlib

from sarcover.core.errors import InputError
from sarcover.io.atomic import check_room, write_failure
from sarcover.io.confinement import refuse_entities
from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import Stored

MOST_FILES = 20_000
LIMIT_BYTES, CHUNK_BYTES = 64 * 2**20, 2**20
_ZIP_ERRORS: Any = zipfile.BadZipFile, zlib.error, isal_zlib.error, EOFError, NotImplementedError, RuntimeError


class Package:
    """`files` are paths inside it. `only` chooses them, where a folder holds more than the product."""

    def __init__(self, path: Path, only: list[str] | None = None) -> None:
        self.path, self.zipped = path, path.is_file()
        if self.zipped:
            found: Any = self._members()
        else:
            walk = os.walk(path, followlinks=True)
            found = only or (Path(top, name).relative_to(path).as_posix() for top, _, names in walk for name in names)
        names = list(islice(found, MOST_FILES + 1))
        if len(names) > MOST_FILES:
            raise InputError(f"{path} holds more than {MOST_FILES:,} files. Give one product, or one image.")
        # macOS puts a hidden twin beside each file that it zips or copies.
        files = (PurePosixPath(name.replace("\\", "/")) for name in names)
        self._names = {file: name for file, name in zip(files, names, strict=True) if not file.name.startswith(".")}
        self.files = sorted(self._names)
        self._opened: dict[PurePosixPath, RasterFile] = {}
        self._scratch: str | None = None
        self._lock = Lock()

    def ending(self, *endings: str) -> list[PurePosixPath]:
        return [file for file in self.files if file.name.lower().endswith(endings)]

    @contextmanager
    def open(self, file: PurePosixPath) -> Iterator[IO[bytes]]:
        if self.zipped:
            with self._zip() as archive, archive.open(self._names[file]) as stream:
                yield stream
        else:
            with (self.path / file).open("rb") as stream:
                yield stream

    def head(self, file: PurePosixPath, size: int = 2**14) -> bytes:
        with self.open(file) as stream:
            return stream.read(size)

    def xml(self, file: PurePosixPath) -> ElementTree.Element:
        return ElementTree.fromstring(refuse_entities(self._whole(file)))

    def text(self, file: PurePosixPath) -> str:
        return self._whole(file).decode("utf-8-sig", "replace")

    def json(self, file: PurePosixPath) -> Any:
        return json.loads(self._whole(file))

    def tiff(self, file: PurePosixPath) -> RasterFile:
        """A TIFF for its tags and grid."""
        if file not in self._opened:
            path, member = (self.path, str(file)) if self.zipped else (self.path / file, None)
            self._opened[file] = RasterFile(path, member, "GTiff")
        return self._opened[file]

    def own_tiff(self, file: PurePosixPath) -> RasterFile | None:
        """A TIFF that may describe itself in its tags. None if it is unreadable, or one of sarcover's own outputs."""
        with suppress(InputError):
            image = self.tiff(file)
            return None if self.is_output(file) else image
        return None

    def is_output(self, file: PurePosixPath) -> bool:
        """Whether it is a TIFF that sarcover wrote among the product's files."""
        with suppress(InputError):
            return file.suffix.lower() in (".tif", ".tiff") and "sarcover_version" in self.tiff(file).tags
        return False

    def image(self, file: PurePosixPath) -> RasterFile:
        """A TIFF whose pixels are to be read."""
        return RasterFile(self.on_disk(file), None, "GTiff") if self.zipped else self.tiff(file)

    def whole(self, image: Stored) -> Stored:
        """As `image`, for one that is open already."""
        return next((self.image(file) for file, opened in self._opened.items() if opened is image), image)

    def on_disk(self, file: PurePosixPath) -> Path:
        """A file in a zip is unpacked, for as long as the package lives.

        A deflated stream can be read only from its start, so this one pass costs no more than reaching any area in it.
        It also tests the checksum, which GDAL would pass over.
        """
        if not self.zipped:
            return self.path / file
        try:
            with self._lock:
                if self._scratch is None:
                    self._scratch = tempfile.mkdtemp(prefix="sarcover-")
                    weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
            target = Path(tempfile.mkdtemp(dir=self._scratch), file.name)
            self._unpack(file, target)
        except OSError as error:
            raise write_failure(f"{file.name} to the folder that TMPDIR names", error.strerror or error) from error
        return target

    @contextmanager
    def interpreting(self, file: PurePosixPath) -> Iterator[None]:
        """Blame a file for whatever is absent or malformed in the values that the block takes from it."""
        try:
            yield
        except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, OSError, SyntaxError) as error:
            reason = f"it has no {error.args[0]}" if isinstance(error, KeyError) else error
            raise InputError(f"Cannot use {file.name} in {self.path}: {reason}. Download the product again.") from error

    def _members(self) -> list[str]:
        with self._zip() as archive:
            return [entry.filename for entry in archive.infolist() if not entry.is_dir()]

    def _unpack(self, file: PurePosixPath, target: Path) -> None:
        with self._zip() as archive:
            check_room(target, (entry := archive.getinfo(self._names[file])).file_size)
            with target.open("wb") as unpacked:
                unpacked.writelines(_inflated(archive, entry))

    def _whole(self, file: PurePosixPath) -> bytes:
        if len(content := self.head(file, LIMIT_BYTES + 1)) > LIMIT_BYTES:
            raise ValueError(f"it is past the limit of {LIMIT_BYTES // 2**20} MB for metadata")
        return content

    @contextmanager
    def _zip(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except _ZIP_ERRORS as error:
            raise InputError(f"{self.path} is a truncated or damaged zip ({error}). Download it again.") from error


class TarPackage(Package):
    """An uncompressed tar. Only its plain files count: a link may lead anywhere."""

    @contextmanager
    def open(self, file: PurePosixPath) -> Iterator[IO[bytes]]:
        with self._tar() as archive:
            stream = archive.extractfile(self._entries[self._names[file]])
            assert stream is not None
            yield stream

    def tiff(self, file: PurePosixPath) -> RasterFile:
        if file not in self._opened:
            self._opened[file] = RasterFile(self.on_disk(file), None, "GTiff")
        return self._opened[file]

    def image(self, file: PurePosixPath) -> RasterFile:
        return self.tiff(file)

    def _members(self) -> list[str]:
        with self._tar() as archive:
            self._entries = {entry.name: entry for entry in islice(archive, MOST_FILES + 1) if entry.isfile()}
        return list(self._entries)

    def _unpack(self, file: PurePosixPath, target: Path) -> None:
        check_room(target, self._entries[self._names[file]].size)
        with self.open(file) as stream, target.open("wb") as unpacked:
            shutil.copyfileobj(stream, unpacked, CHUNK_BYTES)

    @contextmanager
    def _tar(self) -> Iterator[tarfile.TarFile]:
        try:
            with tarfile.open(self.path, "r:") as archive:
                yield archive
        except tarfile.TarError as error:
            raise InputError(f"{self.path} is a truncated or damaged tar ({error}). Download it again.") from error


def open_package(path: Path) -> Package | None:
    """A folder, a zip or a tar. None for any other file."""
    if path.is_dir() or is_zip(path):
        return Package(path)
    return TarPackage(path) if path.suffix.lower() == ".tar" else None


def _inflated(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member's bytes. ISA-L inflates about three times as fast as zlib, so it is given them as they are stored."""
    if entry.compress_type != zipfile.ZIP_DEFLATED:
        with archive.open(entry) as stream:
            yield from iter(partial(stream.read, CHUNK_BYTES), b"")
        return
    stored, inflater, size, checksum = copy(entry), isal_zlib.decompressobj(-15), 0, 0
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, entry.compress_size
    del stored.CRC
    with archive.open(stored) as stream:
        while not inflater.eof and size <= entry.file_size:
            packed = inflater.unconsumed_tail or stream.read(CHUNK_BYTES)
            if not (part := inflater.decompress(packed, 4 * CHUNK_BYTES)) and not packed:
                break
            size, checksum = size + len(part), isal_zlib.crc32(part, checksum)
            yield part
    if (size, checksum) != (entry.file_size, entry.CRC):
        raise zipfile.BadZipFile(f"Bad CRC-32 for file {entry.filename!r}")


def is_zip(path: Path) -> bool:
    """By its first bytes, which a truncated one still has."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"
