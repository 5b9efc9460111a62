"""Which column of a legend or a class mapping holds what, from its headings and its cells."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sarcover.core.errors import LabelError
from sarcover.core.legend import as_code, fold
from sarcover.core.notes import note
from sarcover.io.tables import Row, column_key

# A heading is of the first kind that fits it. Its words are in lower case, with a space between them.
_KINDS = {
    "colour": r".*(colou?r|hex|rgba?)( ?code)?",
    "red": "r|red",
    "green": "g|green",
    "blue": "b|blue",
    "from": r"(from|source|src|old|original|orig|raw|input)( .+|class|code|id|value)?",
    "to": r"(to|target|dst|new|output|mapped|merged|reclass)( .+|class|code|id|value|name)?",
    "id": r"(.+ )?(class|label)? ?(id|index|number)",
    "code": r"(.+ )?(grid|pixel|class)?(code|value|dn)",
    "name": r"(.+ )?(class)?(name|label)",
    "class": r"(.+ )?(class|category|group|type|cover|landcover|landuse)",
    "description": "description|desc|meaning",
}
_COLOUR_KINDS = "colour", "red", "green", "blue"
_HEX = re.compile("#[0-9a-fA-F]{3,8}")
_HEADER_ROWS = 10
# Of the table of categories that sarcover writes. The last two columns are for the reader alone.
TABLE_HEADER = "code", "id", "name", "colour", "category", "pixels"


class Column(NamedTuple):
    kind: str | None
    cells: list[str]

    @property
    def is_numeric(self) -> bool:
        """Whether most cells are numbers. The rest are mistakes, which are refused by their line."""
        codes = [as_code(cell) for cell in self.cells if cell]
        return 2 * sum(isinstance(code, int) for code in codes) >= len(codes)

    @property
    def distinct(self) -> int:
        return len({fold(code) for code in map(as_code, self.cells) if code is not None})

    @property
    def repeats(self) -> bool:
        return self.distinct < sum(map(bool, self.cells))


def read_records(name: str, rows: Sequence[Row]) -> list[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells under those of `code`, `id`, `name` and `colour` that the table has."""
    kinds, body = _split_header(name, rows)
    for row in body:
        if any(row.cells[len(kinds) :]):
            raise LabelError(
                f"{name}, line {row.line}: it has more cells than the {len(kinds)} columns. "
                "Put quotes round a name that holds the delimiter."
            )
    if places := _own_table(rows):
        return [(row.line, {role: "".join(row.cells[i : i + 1]) for role, i in places.items()}) for row in body]
    columns = [Column(kind, ["".join(row.cells[i : i + 1]) for row in body]) for i, kind in enumerate(kinds)]
    columns = [column for column in columns if any(column.cells) or column.kind == "to"]
    if not any(kinds):
        columns = _without_headings(columns)
    roles = _class_roles(name, [column for column in columns if column.kind not in _COLOUR_KINDS])
    roles["colour"] = _colour_column(columns)
    return [
        (row.line, {role: column.cells[index] for role, column in roles.items() if column})
        for index, row in enumerate(body)
    ]


def _own_table(rows: Sequence[Row]) -> dict[str, int] | None:
    """The place of each role, in a table of categories. Its cells may be edited past all guessing."""
    for row in rows[:_HEADER_ROWS]:
        keys = [column_key(cell).replace("color", "colour") for cell in row.cells]
        if {"code", "name", "category"} <= set(keys):
            return {role: keys.index(role) for role in TABLE_HEADER[:4] if role in keys}
    return None


def has_header(rows: Sequence[Row]) -> bool:
    return any(_known_headings(row) >= 2 for row in rows[:_HEADER_ROWS])


def _kind(heading: str) -> str | None:
    words = " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])|\\(.*\\)", " ", heading).lower()))
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, words)), None)


def _is_data(row: Row) -> bool:
    return any(isinstance(as_code(cell), int) or _HEX.fullmatch(cell) for cell in row.cells)


def _known_headings(row: Row) -> int:
    return 0 if _is_data(row) else sum(_kind(cell) is not None for cell in row.cells)


def _split_header(name: str, rows: Sequence[Row]) -> tuple[list[str | None], list[Row]]:
    """Each column's kind, and the rows of classes. Titles, remarks and headings in other words are passed over."""
    if has_header(rows):
        header = max(rows[:_HEADER_ROWS], key=_known_headings)
        kinds = [_kind(cell) for cell in header.cells]
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
    else:
        first = next((row for row in rows if _is_data(row) and len(row.cells) > 1), None)
        if first is None:
            raise LabelError(
                f"{name} has no header that names its columns. Expected id,name,colour for a legend, "
                "or code,id,name for a mapping."
            )
        kinds, body = [None] * len(first.cells), [row for row in rows if row.line >= first.line]
    # Where rows begin with a number, one that holds only a text is a remark.
    if Column(None, [row.cells[0] for row in body]).is_numeric:
        body = [row for row in body if any(row.cells[1:]) or _is_data(row)]
    return kinds, body


def _without_headings(columns: list[Column]) -> list[Column]:
    """Kinds by position and content: a code, its class and a name, then a colour as text or as three numbers."""
    numbers = [i for i, column in enumerate(columns) if column.is_numeric]
    texts = [i for i, column in enumerate(columns) if not column.is_numeric]
    kinds = dict.fromkeys(range(len(columns)), "class") | {0: "code"}
    if len(numbers) >= 4:
        kinds |= dict(zip(numbers[1:], ("red", "green", "blue", "alpha"), strict=False))
    if numbers[:1] == [0] and len(texts) > 1:
        kinds[texts[-1]] = "colour"
    kinds |= {i: "colour" for i in texts if all(_HEX.fullmatch(cell) for cell in columns[i].cells if cell)}
    return [column._replace(kind=kinds[i]) for i, column in enumerate(columns) if kinds[i] != "alpha"]


def _colour_column(columns: list[Column]) -> Column | None:
    by_kind = {column.kind: column for column in reversed(columns)}
    if "colour" not in by_kind and {"red", "green", "blue"} <= by_kind.keys():
        parts = zip(by_kind["red"].cells, by_kind["green"].cells, by_kind["blue"].cells, strict=True)
        return Column("colour", [" ".join(rgb).strip() for rgb in parts])
    return by_kind.get("colour")


def _class_roles(name: str, columns: list[Column]) -> dict[str, Column | None]:
    """The columns of the file's own codes, of the classes' ids and of their names. Any may be absent."""
    numbers, texts = _numbers_and_texts(columns)
    code = None
    if len(numbers) > 1:
        if numbers[0].repeats and not numbers[-1].repeats and numbers[0].kind != "from":
            numbers.reverse()
        code = numbers[0]
    elif numbers and numbers[0].kind == "from":
        code = numbers.pop()
    elif texts and _holds_codes(texts, numbers, columns[0]):
        code = texts.pop(0)
    id = numbers[-1] if numbers else None
    names = [column for column in texts if column.kind != "from"]

    if id and not code and id.kind == "code" and (merged := _merging(names, id)):
        note(f"{name}: codes that share a name were merged, into {merged.distinct} classes with ids from 1.")
        return {"code": id, "name": merged}
    if id and code and id.repeats:
        # Text that stands before the id and is different for every code describes the codes.
        names = [column for column in names if column.repeats or columns.index(column) > columns.index(id)]
    elif id and code and not names and not code.is_numeric:
        names = [code]
    preference = "to", "name", "class", "code", "id", "description"
    names.sort(key=lambda column: (id is not None and column.distinct != id.distinct, preference.index(column.kind)))
    if not id and not names:
        raise LabelError(f"{name} lists no classes. Expected rows such as 1,Water,#0064c8.")
    return {"code": code, "id": id, "name": names[0] if names else None}


def _numbers_and_texts(columns: list[Column]) -> tuple[list[Column], list[Column]]:
    """The columns that tell of classes, each list in order from the file's codes to the user's classes."""
    # A mapping runs from left to right, unless its headings say otherwise.
    order = {"from": 0, "code": 1, "to": 3}
    headed = sorted((column for column in columns if column.kind), key=lambda column: order.get(column.kind or "", 2))
    numbers = [column for column in headed if column.is_numeric]
    texts = [column for column in headed if not column.is_numeric]
    # A first column under an unknown heading counts where the rest make no sense without it.
    if columns and columns[0].kind is None and not columns[0].repeats:
        first = columns[0]._replace(kind="code")
        if (first.is_numeric and not numbers) or (len(numbers) == 1 and numbers[0].repeats):
            (numbers if first.is_numeric else texts).insert(0, first)
    return numbers, texts


def _holds_codes(texts: list[Column], numbers: list[Column], first: Column) -> bool:
    """Whether the first column of text is what a mapping translates, and not the classes' names."""
    others = [column for column in texts[1:] if column.kind != "description"]
    if not numbers:
        return bool(others)
    many_to_one = numbers[0].repeats and (bool(others) or (not texts[0].repeats and numbers[0] is not first))
    return texts[0].kind in ("from", "code") or many_to_one


def _merging(names: list[Column], codes: Column) -> Column | None:
    """The column that sorts numeric codes into fewer classes, if one does."""
    targets = [column for column in names if column.kind in ("to", "class")] or names[-1:]
    return next((column for column in targets if column.repeats and column.distinct < codes.distinct), None)
