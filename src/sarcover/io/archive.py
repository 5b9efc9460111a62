"""A zip of one JSON document and plain arrays. Nothing in it is ever run."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from sarcover.core.errors import InputError
from sarcover.io.atomic import PathLike, atomic
from sarcover.io.raster_file import existing

DOCUMENT, ARRAYS = "model.json", "arrays.safetensors"
_LIMIT_BYTES = {DOCUMENT: 2**26, ARRAYS: 2**32}


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return DOCUMENT in archive.namelist()
    except (zipfile.BadZipFile, OSError):
        return False


def write_archive(path: PathLike, document: dict[str, Any], arrays: dict[str, np.ndarray], overwrite: bool) -> None:
    """The same content always gives the same bytes."""
    members = {
        DOCUMENT: json.dumps(document, ensure_ascii=False, allow_nan=False).encode(),
        ARRAYS: safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()}),
    }
    with atomic(path, overwrite) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=3)


def read_archive(path: PathLike) -> tuple[Any, dict[str, np.ndarray]]:
    try:
        with zipfile.ZipFile(existing(path)) as archive:
            for name, limit in _LIMIT_BYTES.items():
                if archive.getinfo(name).file_size > limit:
                    raise ValueError(f"{name} is past the limit of {limit:,} bytes")
            return json.loads(archive.read(DOCUMENT)), safetensors.numpy.load(archive.read(ARRAYS))
    except (
        zipfile.BadZipFile,
        zlib.error,
        SafetensorError,
        OSError,
        EOFError,
        KeyError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{path} is not a sarcover model, or is damaged ({error}). Expected a file made by `sarcover train`."
        ) from error
