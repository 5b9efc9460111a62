"""Making what was written survive a power cut."""

import os
from pathlib import Path


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, which Windows has no way to do."""
    if os.name != "nt" or path.is_file():
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def move_in(folder: Path, target: Path) -> None:
    """Rename a finished folder into place."""
    for path in *folder.rglob("*"), folder:
        sync(path)
    folder.rename(target)
    sync(target.parent)
