"""The files of a vendor's product, whether they lie in a folder or a zip."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any
from xml.etree import ElementTree

from sarcover.core.errors import InputError
from sarcover.io.raster_file import RasterFile

MOST_FILES = 20_000
LIMIT_BYTES = 64 * 2**20
_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError


class Package:
    """`files` are paths inside it. `only` chooses them, where a folder holds more than the product."""

    def __init__(self, path: Path, only: list[str] | None = None) -> None:
        self.path, self.zipped = path, path.is_file()
        if self.zipped:
            with self._zip() as archive:
                found: Any = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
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
        return ElementTree.fromstring(self._whole(file))

    def json(self, file: PurePosixPath) -> Any:
        return json.loads(self._whole(file))

    def tiff(self, file: PurePosixPath) -> RasterFile:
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

    @property
    def unverified(self) -> list[PurePosixPath]:
        """The TIFFs opened in a zip. GDAL passes over a wrong checksum, and gives the damaged pixels."""
        return list(self._opened) if self.zipped else []

    def verify(self, file: PurePosixPath) -> None:
        """Read a file to its end, where its checksum is tested."""
        with self.open(file) as stream:
            while stream.read(2**20):
                pass

    @contextmanager
    def interpreting(self, file: PurePosixPath) -> Iterator[None]:
        """Blame a file for whatever is absent or malformed in the values that the block takes from it."""
        try:
            yield
        except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, OSError, SyntaxError) as error:
            reason = f"it has no {error.args[0]}" if isinstance(error, KeyError) else error
            raise InputError(f"Cannot use {file.name} in {self.path}: {reason}. Download the product again.") from error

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


def is_zip(path: Path) -> bool:
    """By its first bytes, which a truncated one still has."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"
