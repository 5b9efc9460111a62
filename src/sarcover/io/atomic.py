"""Outputs that are complete or absent."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sarcover.core.errors import OutputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, overwrite: bool, suffixes: Collection[str] = (), keep: Iterable[object] = ()) -> Path:
    """Refuse, before any work, an output that cannot be written or would replace a file in `keep`."""
    path = Path(path)
    if suffixes and path.suffix.lower() not in suffixes:
        raise OutputError(f"Cannot write {path}: its name must end in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise OutputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if any(isinstance(other, str | os.PathLike) and Path(other).resolve() == path.resolve() for other in keep):
        raise OutputError(f"{path} is also an input or another output of this run. Give another name.")
    if path.exists() and not overwrite:
        raise OutputError(f"{path} exists. Give another name, or --overwrite to replace it.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise OutputError(f"Cannot write {path}: {folder} is not a folder that can be written to.")
    return path


@contextmanager
def atomic(path: PathLike, overwrite: bool) -> Iterator[Path]:
    """A path to write to, which becomes `path` if the block succeeds. Its folder is scratch space."""
    path = check_output(path, overwrite)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".sarcover-", dir=path.parent) as folder:
            draft = Path(folder, "draft" + path.suffix)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            check_output(path, overwrite)
            draft.replace(path)
    except OSError as error:
        raise write_failure(path, error.strerror or error.__cause__ or error) from error


def check_room(path: Path, size_bytes: int) -> None:
    """Raise OSError now, and not after long work, if a new file at `path` could not grow to this size."""
    if (free := shutil.disk_usage(path.parent).free) < size_bytes:
        raise OSError(f"it needs {size_bytes / 1e6:,.0f} MB while it is made, and {free / 1e6:,.0f} MB are free")
    # Some file systems, such as FAT32, limit the size of one file.
    with path.open("xb") as file:
        file.truncate(size_bytes)
    path.unlink()


def write_failure(path: PathLike, cause: object) -> OutputError:
    # SQLite's reason comes after the whole of the statement that failed.
    reason = str(cause).rpartition(" failed: ")[2]
    return OutputError(f"Could not write {path} ({reason}). Check that the disk has room; no partial file was left.")


def write_text(path: PathLike, text: str, overwrite: bool) -> None:
    with atomic(path, overwrite) as draft:
        draft.write_text(text, encoding="utf-8")
