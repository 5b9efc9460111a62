"""A legend by name, or from a user's CSV file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sarcover.core.errors import LabelError
from sarcover.core.legend import Code, Legend, as_code, fold, tidy
from sarcover.core.notes import note
from sarcover.io.atomic import PathLike
from sarcover.io.tables import Row, column_key, read_rows
from sarcover.labels.built_in import LEGENDS
from sarcover.labels.legend_columns import read_records

# A legend often lists its blank value like a class. The vaguer names count only for an id of 0 or less.
_BLANK_NAMES = {"unlabelled", "unlabeled", "nodata", "ignore"}
_VAGUE_NAMES = {"uncertain", "unknown", "unclassified", "none"}


def read_legend(source: PathLike | Legend | Mapping[Any, Any], encoding: str | None = None) -> Legend:
    """A built-in legend by name, a CSV file, or a dict that stands for a file of two columns.

    A legend has the columns `id`, `name` and, if wanted, `colour`. A mapping has one more, `code`, with a
    row for each of the label file's own codes; an empty id leaves that code unlabelled.
    """
    if isinstance(source, Legend):
        return source
    if isinstance(source, Mapping):
        pairs = [("code", "class"), *((str(key), "" if value is None else str(value)) for key, value in source.items())]
        return _from_rows("The legend", [Row(line, list(pair)) for line, pair in enumerate(pairs)])
    name = str(source).lower().replace("_", "-").removeprefix("esa-")
    if name in LEGENDS:
        return LEGENDS[name]
    path = Path(source)
    if not path.is_file():
        raise LabelError(f"The legend {source} is neither a file nor one of {', '.join(LEGENDS)}.")
    return _from_rows(path.name, read_rows(path, encoding))


def _from_rows(file: str, rows: Sequence[Row]) -> Legend:
    records = read_records(file, rows)
    names: dict[int, str] = {}
    colours: dict[int, str] = {}
    codes: dict[Code, int | None] = {}
    for line, record in records:
        where = f"{file}, line {line}"
        # The apostrophe is how a CSV file keeps a text from running as a formula.
        record = {role: re.sub("^'(?=[=+@-])", "", tidy(cell)) for role, cell in record.items()}
        name = record.get("name", "")
        written = _written_id(record, name, where) if "id" in record else _id_for(name, names)
        id = None if means_blank(written, name) else written
        code = as_code(record["code"]) if "code" in record else written if id is None and "id" in record else None
        if code is not None and codes.setdefault(fold(code), id) != id:
            raise LabelError(f"{where}: the code {code!r} is sent to a second class. Keep one of the rows.")
        if id is None:
            if written is None and name and not means_blank(0, name):
                note(f"{where}: {name!r} has no id, so the code {code!r} was left unlabelled.")
            continue
        names[id] = names.get(id) or name
        if name and fold(name) != fold(names[id]):
            raise LabelError(
                f"{where}: class {id} is named both {names[id]!r} and {name!r}. "
                "Keep one name, or give one of them another id."
            )
        if record.get("colour"):
            colours.setdefault(id, _colour(record["colour"], where))
    if not names:
        raise LabelError(f"{file} lists no classes. Expected rows such as 1,Water,#0064c8.")
    if twice := [name for name, count in Counter(map(fold, names.values())).items() if name and count > 1]:
        note(f"{file} has more than one class named {twice[0]!r}. To merge them, give them the same id.")
    if names.get(0) == "" and 0 in codes.values() and len(names) > 2:
        note(f"{file} sends codes to 0, which was taken as a class. To leave them unlabelled, leave their id empty.")
    return Legend.of(names, colours, codes=codes, by_name="id" not in records[0][1])


def _written_id(record: dict[str, str], name: str, where: str) -> int | None:
    id = as_code(record["id"])
    if isinstance(id, str) and column_key(id) in {"", "na", "nan", "null", *_BLANK_NAMES, *_VAGUE_NAMES}:
        id = None
    if isinstance(id, str):
        raise LabelError(f"{where}: the id {id!r} is not a whole number. Put text in the name column.")
    if id is None and not record.get("code"):
        raise LabelError(f"{where}: the class {name!r} has no id. Give it a whole number.")
    return id


def _id_for(name: str, names: dict[int, str]) -> int | None:
    """Where a table has no ids, its names are numbered from 1 as they come."""
    return next((id for id, known in names.items() if fold(known) == fold(name)), len(names) + 1) if name else None


def means_blank(id: int | None, name: str) -> bool:
    key = column_key(name)
    return id is None or key in _BLANK_NAMES or (id <= 0 and key in _VAGUE_NAMES) or (id < 0 and not name)


def _colour(text: str, where: str) -> str:
    if match := re.fullmatch("#?([0-9a-f]{6})(?:[0-9a-f]{2})?", text.lower()):
        return "#" + match[1]
    parts = [int(part) for part in re.findall(r"(\d+)(?:\.0+)?", text)]
    if len(parts) in (3, 4) and max(parts) < 256:
        return "#" + bytes(parts[:3]).hex()
    from PIL import ImageColor

    try:
        return "#" + bytes(ImageColor.getrgb(text.replace(" ", ""))[:3]).hex()
    except ValueError:
        raise LabelError(f"{where}: {text!r} is not a colour. Write it as #0064c8, or by name.") from None
