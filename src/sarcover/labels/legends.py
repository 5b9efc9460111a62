"""The built-in legends, and a user's own from a CSV file."""

import re
from pathlib import Path

from sarcover.core.errors import LabelError
from sarcover.core.legend import Class, Code, Legend, as_code, fold
from sarcover.io.atomic import PathLike
from sarcover.io.tables import Row, column_key, read_rows

# Urban Atlas codes of every edition from 2006 to 2021, under the seven classes of the urban study.
_ATLAS = {
    Class(1, "High density", "#800000"): (11100,),
    Class(2, "Medium density", "#ff4040"): (11210, 11220),
    Class(3, "Low density", "#ffbfbf"): (11230, 11240, 11300),
    Class(4, "Roads", "#959595"): (12210, 12220, 12230),
    Class(5, "Industry", "#cc4df2"): (12100, 12300, 12400, 13100, 13300, 13400),
    Class(6, "Vegetation", "#4fae3d"): (
        *(14100, 14110, 14120, 14130, 14200),
        *(20000, 21000, 22000, 23000, 24000, 25000, 30000, 31000, 32000, 33000, 40000),
    ),
    Class(7, "Water", "#3d8fe0"): (50000,),
}
_ATLAS_7: dict[Code, int | None] = {code: entry.id for entry, codes in _ATLAS.items() for code in codes}
_ATLAS_7 |= {91000: None, 92000: None}

LEGENDS = {
    "urban-atlas-7": Legend(tuple(_ATLAS), _ATLAS_7),
    "urban-atlas-5": Legend(
        (Class(1, "Urban fabric", "#bf0000"), *(entry._replace(id=entry.id - 2) for entry in list(_ATLAS)[3:])),
        {code: id and max(id - 2, 1) for code, id in _ATLAS_7.items()},
    ),
    "worldcover": Legend(
        (
            Class(10, "Tree cover", "#006400"),
            Class(20, "Shrubland", "#ffbb22"),
            Class(30, "Grassland", "#ffff4c"),
            Class(40, "Cropland", "#f096ff"),
            Class(50, "Built-up", "#fa0000"),
            Class(60, "Bare or sparse vegetation", "#b4b4b4"),
            Class(70, "Snow and ice", "#f0f0f0"),
            Class(80, "Permanent water", "#0064c8"),
            Class(90, "Herbaceous wetland", "#0096a0"),
            Class(95, "Mangroves", "#00cf75"),
            Class(100, "Moss and lichen", "#fae6a0"),
        )
    ),
}
PRESENCE = Legend((Class(0, "Absent", "#e6e6e6"), Class(1, "Present", "#d62728")))

# A legend often lists its blank value like a class.
_BLANK_NAMES = {"unlabelled", "unlabeled", "nodata", "background", "uncertain", "unknown", "unclassified", "none"}
_HEADINGS = {
    "from": "from|source|old|original|raw|input",
    "to": "to|target|new|output|mapped",
    "colour": "colou?r|hex|rgb",
    "red": "r|red",
    "green": "g|green",
    "blue": "b|blue",
    "code": "code|value|dn|pixelvalue|gridcode",
    "id": "id|index|number",
    "name": "name|label|description",
    "class": "class|category",
}


def read_legend(source: PathLike | Legend, encoding: str | None = None) -> Legend:
    """A built-in legend by name, or a CSV file.

    A legend has the columns `id`, `name` and, if wanted, `colour`. A mapping has one more, `code`, with a
    row for each of the label file's own codes; an empty id leaves that code unlabelled.
    """
    if isinstance(source, Legend):
        return source
    name = str(source).lower().replace("_", "-").removeprefix("esa-")
    if name in LEGENDS:
        return LEGENDS[name]
    path = Path(source)
    if not path.is_file():
        raise LabelError(f"The legend {source} is neither a file nor one of {', '.join(LEGENDS)}.")
    rows, columns = _table(path, read_rows(path, encoding))
    records = [(row.line, {role: "".join(row.cells[i : i + 1]) for role, i in columns.items()}) for row in rows]
    names: dict[int, str | None] = {}
    colours: dict[int, str] = {}
    codes: dict[Code, int | None] = {}
    for line, record in records:
        where, text = f"{path.name}, line {line}", " ".join(record.get("name", "").split())
        text = text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text
        id = as_code(record["id"]) if "id" in columns else _id_for(text, names)
        if isinstance(id, str):
            raise LabelError(f"{where}: the id {id!r} is not a whole number. Put text in the name column.")
        code = as_code(record["code"]) if "code" in columns else id
        if id is not None and id <= 0 and column_key(text) in _BLANK_NAMES:
            id = None
        elif id is None and "id" in columns and ("code" not in columns or code is None):
            raise LabelError(f"{where}: the class {text!r} has no id. Give it a whole number.")
        if code is not None and ("code" in columns or id is None) and codes.setdefault(fold(code), id) != id:
            raise LabelError(f"{where}: the code {code!r} is sent to a second class. Keep one of the rows.")
        if id is not None:
            if text and fold(names.get(id) or text) != fold(text):
                raise LabelError(f"{where}: class {id} is named both {names[id]!r} and {text!r}. Keep one name.")
            names[id] = names.get(id) or text
            if colour := _colour(record, where):
                colours.setdefault(id, colour)
    if not names:
        raise LabelError(f"{path.name} lists no classes. Expected rows such as 1,Water,#0064c8.")
    return Legend.of(names, colours, codes=codes, by_name="id" not in columns)


def _id_for(name: str, names: dict[int, str | None]) -> int | None:
    known = {fold(text or ""): id for id, text in names.items()}
    return known.get(fold(name), len(names) + 1) if name else None


def _table(path: Path, rows: list[Row]) -> tuple[list[Row], dict[str, int]]:
    """The rows of classes, and the column of each role."""
    for index, row in enumerate(rows):
        if len(columns := _roles(row.cells, rows[index + 1 :])) >= 2:
            header = row
            body = [other for other in rows[index + 1 :] if other.cells != row.cells]
            break
    else:
        body = [row for row in rows if sum(map(bool, row.cells)) > 1]
        if not body or not isinstance(as_code(body[0].cells[0]), int):
            raise LabelError(
                f"{path.name} has no header that names its columns. Expected id,name,colour for a legend, "
                "or code,id,name for a mapping."
            )
        mapping = all(isinstance(as_code(row.cells[1]), int) for row in body)
        order = ["code"] * mapping + ["id", "name", "colour"]
        header, columns = Row(0, order), {role: index for index, role in enumerate(order)}
    for row in body:
        if any(row.cells[len(header.cells) :]):
            raise LabelError(
                f"{path.name}, line {row.line}: too many cells. Put quotes round a name that holds the delimiter."
            )

    # A remark under the table fills one cell, and not with a number.
    def is_remark(row: Row) -> bool:
        return (
            "code" not in columns
            and not any(row.cells[1:])
            and isinstance(as_code(row.cells[0]), str)
            and columns.get("id") == 0
        )

    return [row for row in body if not is_remark(row)], columns


def _roles(headings: list[str], body: list[Row]) -> dict[str, int]:
    found: dict[str, int] = {}
    for index, key in enumerate(map(column_key, headings)):
        for role, pattern in _HEADINGS.items():
            rest = "(class|code|id|value)?" if role in ("from", "to") else r"\d*"
            if re.fullmatch(f"(class|label)?({pattern}){rest}", key):
                found.setdefault(role, index)
                break
    columns: dict[str, int] = {
        role: found[role] for role in ("colour", "red", "green", "blue", "name") if role in found
    }
    # These run from the file's codes towards the user's classes, so the last that holds numbers is the id.
    chain = [found[role] for role in ("from", "code", "class", "id", "to") if role in found]
    for index in reversed(chain):
        cells = [as_code(row.cells[index]) for row in body if len(row.cells) > index]
        numeric = sum(isinstance(cell, int) - isinstance(cell, str) for cell in cells) >= 0
        if (numeric or index == found.get("id")) and "id" not in columns and "code" not in columns:
            columns["id"] = index
        elif not numeric and "name" not in columns and index in (found.get("class"), found.get("to")):
            columns["name"] = index
        else:
            columns.setdefault("code", index)
    if "id" in columns and "from" in found and columns["id"] == found["from"]:
        columns["code"] = columns.pop("id")
    elif "id" in columns and "code" not in columns and "name" in columns:
        # Codes that share a name are being merged under it.
        ids, names = (
            [
                row.cells[columns[role]].casefold()
                for row in body
                if len(row.cells) > max(columns["id"], columns["name"])
            ]
            for role in ("id", "name")
        )
        if columns["id"] == found.get("code") and len(set(names)) < len(set(ids)):
            columns["code"] = columns.pop("id")
    return columns if {"id", "name"} & columns.keys() else {}


def _colour(record: dict[str, str], where: str) -> str | None:
    text = record.get("colour") or " ".join(record.get(part, "") for part in ("red", "green", "blue")).strip()
    if not text:
        return None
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
