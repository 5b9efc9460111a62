"""Small JSON files, as editors save them."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from sarcover.core.errors import InputError
from sarcover.io.atomic import PathLike
from sarcover.io.raster_file import existing


def opening_text(path: PathLike, most_bytes: int) -> str:
    """The start of a file, to tell what it is. Empty where it cannot be read."""
    try:
        data = _start(path, most_bytes)
    except OSError:
        return ""
    return data.decode(json.detect_encoding(data), "replace")


def read_json(path: PathLike, most_bytes: int) -> Any:
    """In UTF-8, 16 or 32, with or without a byte-order mark. A key that is there twice is refused."""

    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
            raise InputError(f"{path} has the key {twice[0]!r} twice. Rename or remove one.")
        return dict(pairs)

    try:
        if len(data := _start(existing(path), most_bytes + 1)) > most_bytes:
            raise InputError(f"{path} is over the limit of {most_bytes / 2**20:g} MB for such a file.")
        return json.loads(data, object_pairs_hook=distinct)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError:
        raise InputError(f"The text in {path} is not UTF-8. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Check the commas and the quotes, and write paths with /."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is nested too deeply, or holds too long a number, to be read as JSON.") from None


def _start(path: PathLike, size_bytes: int) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(size_bytes)
