"""CSV tables as spreadsheets save them, and the one CSV writer."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TextIO

from sarcover.core.errors import InputError, SettingError
from sarcover.io.atomic import PathLike, write_text
from sarcover.io.raster_file import existing

SUFFIXES = ".csv", ".tsv", ".txt"
BLANK_WORDS = "", "na", "n/a", "#n/a", "nan", "null"


class Row(NamedTuple):
    line: int
    cells: list[str]


@contextmanager
def open_text(path: PathLike, encoding: str | None) -> Iterator[TextIO]:
    try:
        with existing(path).open(encoding=encoding or "utf-8-sig") as file:
            yield file
    except UnicodeError:
        raise undecodable(path, encoding) from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except csv.Error as error:
        raise InputError(f"Cannot read {path} as a table: {error}. Save it again as CSV.") from error


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise SettingError(f"--encoding {encoding} is unknown. Give one such as cp1252 or cp949.") from None


def undecodable(path: PathLike, encoding: str | None) -> InputError:
    return InputError(
        f"The text in {path} is not {encoding or 'UTF-8'}. Name its code page with --encoding, "
        "such as cp1252, cp1250, cp949 or utf-16, or save it as UTF-8."
    )


def find_delimiter(file: TextIO, otherwise: str = ",") -> str:
    """The delimiter that splits most of the first lines. Of equals the comma is last, as it may be a decimal mark."""
    lines = [re.sub(r'"[^"]*"', "", line) for line in islice(file, 50)]
    file.seek(0)
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else otherwise


def read_rows(path: PathLike, encoding: str | None = None, most: int | None = None) -> list[Row]:
    """The rows that hold anything, with their cells trimmed."""
    with open_text(path, encoding) as file:
        reader = csv.reader(file, delimiter=find_delimiter(file), skipinitialspace=True)
        rows = (Row(reader.line_num, [cell.strip().strip("\ufeff") for cell in cells]) for cells in reader)
        return list(islice((row for row in rows if any(row.cells)), most))


def column_key(heading: str) -> str:
    """A heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], overwrite: bool) -> None:
    """Write CSV in which text cannot run as a formula. The byte-order mark makes spreadsheets read UTF-8."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([map(_as_text, row) for row in (header, *rows)])
    content = text.getvalue()
    write_text(path, content if content.isascii() else "\ufeff" + content, overwrite)


def _as_text(cell: object) -> object:
    risky = isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r"))
    return f"'{cell}" if risky else cell
