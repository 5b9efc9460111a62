"""Finding the layer and the field that hold the classes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from sarcover.core.errors import LabelError, listing
from sarcover.core.legend import Code, Legend, as_code, fold
from sarcover.io.tables import column_key
from sarcover.io.vector_file import Layer

_CLASS_LIKE = re.compile("class|label|code|cover|landuse|type|categor|crop|legend|value|lulc|^(lc|lu|dn|use)$")
_BOOKKEEPING = re.compile(
    "(f|g|u|uu|object|osm|ogcf)?id|index|identifier|(shape)?(area|perimeter|leng|length)|fua.*|country|pop\\d+"
    "|comments?|notes?|remarks?|description|.*date|colou?r"
    "|timestamp|begin|end|altitudemode|tessellate|extrude|visibility|draworder|icon|snippet"
)


class Choice(NamedTuple):
    """A field, the code of each feature in it, and the field that names those codes, if one does."""

    field: str
    codes: list[Code | None]
    names: list[Code | None] | None = None


def choose_layer(layers: Sequence[Layer], name: str, field: str | None, legend: Legend | None) -> Layer:
    """The one layer that has the best claim to hold the classes."""

    def claim(layer: Layer) -> tuple[bool, ...]:
        fields = _candidates(layer.frame, field, legend)
        varied = [key for key, codes in fields.items() if len(set(codes) - {None}) > 1]
        if field:
            return (bool(fields),)
        return (
            any(_is_known(codes, legend) for codes in fields.values()),
            bool(varied),
            any(map(_is_class_like, fields)),
            bool(fields),
        )

    claims = [claim(layer) for layer in layers] if len(layers) > 1 else [()]
    best = [layer for layer, strength in zip(layers, claims, strict=True) if strength == max(claims)]
    if len(best) > 1:
        raise LabelError(
            f"{name} has several layers that could be the labels: {listing((layer.name for layer in best), 20)}. "
            f"Choose one with --layer."
        )
    return best[0]


def choose_field(frame: Any, name: str, field: str | None, legend: Legend | None) -> Choice:
    """The field that was asked for, or the only one that fits."""
    columns = _columns(frame)
    fields = _candidates(frame, field, legend)
    if not fields:
        if field and any(key.casefold() == field.strip().casefold() for key in columns):
            raise LabelError(
                f"The field {field!r} of {name} is empty or holds decimals. Classes are whole numbers or text."
            )
        wanted = f"field named {field!r}" if field else "field of classes"
        raise LabelError(
            f"{name} has no {wanted}. Its fields: {listing(columns, 20) or 'none'}. Choose one with --field, "
            "or use --presence to map these shapes against all other ground."
        )
    numeric = [key for key, codes in fields.items() if _is_numeric(codes)]
    pair = len(fields) == 2 and len(numeric) == 1 and _agree(*fields.values())
    if len(fields) > 1 and not pair:
        shown = (
            f"{key} ({listing(dict.fromkeys(code for code in codes if code is not None), 3)})"
            for key, codes in fields.items()
        )
        raise LabelError(
            f"{name} has several fields that could hold the classes: {'; '.join(shown)}. Choose one with --field."
        )
    chosen = numeric[0] if pair else next(iter(fields))
    codes = fields[chosen]
    others = {
        key: values for key in columns if key != chosen and (values := _codes(frame[key])) and _agree(codes, values)
    }
    if _is_numeric(codes):
        names = [
            values
            for key, values in others.items()
            if not _is_numeric(values) and (_is_class_like(key) or column_key(key) == "name")
        ]
        return Choice(chosen, codes, names[0] if len(names) == 1 else None)
    ids = next((key for key, values in others.items() if column_key(key) == "id" and _is_numeric(values)), None)
    # An id that repeats along with the text is the class's own, not the feature's.
    if ids and not field and not _is_known(codes, legend) and len(set(codes)) < len(codes):
        return Choice(ids, others[ids], codes)
    return Choice(chosen, codes)


def _candidates(frame: Any, field: str | None, legend: Legend | None) -> dict[str, list[Code | None]]:
    keys = _columns(frame)
    if field:
        keys = [field] if field in keys else [key for key in keys if key.casefold() == field.strip().casefold()]
    else:
        keys = [key for key in keys if not _BOOKKEEPING.fullmatch(column_key(key)) or column_key(key) == "id"]
    fields = {key: codes for key in keys if (codes := _codes(frame[key]))}
    preferences = (
        lambda key: column_key(key) != "id",
        lambda key: _is_known(fields[key], legend),
        _is_class_like,
        lambda key: len(set(fields[key]) - {None}) > 1,
    )
    for preferred in preferences:
        fields = {key: codes for key, codes in fields.items() if preferred(key)} or fields
    # Alone, an id that never repeats among many features numbers them.
    if not field and [column_key(key) for key in fields] == ["id"] and len(set(*fields.values())) == len(frame) > 20:
        return {}
    return fields


def _columns(frame: Any) -> list[str]:
    return [key for key in frame.columns if isinstance(key, str) and key != frame.geometry.name]


def _codes(column: Any) -> list[Code | None] | None:
    """Each feature's code, or None if the column cannot hold classes."""
    if column.dtype.kind in "Mmc" or (column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()):
        return None
    try:
        positions, values = column.factorize()
    except TypeError:
        return None
    table = [int(value) if column.dtype.kind == "b" else as_code(value) for value in values] + [None]
    if not any(code is not None and not re.fullmatch(r"-?\d+[.,]\d+", str(code)) for code in table):
        return None
    return [table[position] for position in positions]


def _is_numeric(codes: Sequence[Code | None]) -> bool:
    return not any(isinstance(code, str) for code in codes)


def _is_class_like(key: str) -> bool:
    return bool(_CLASS_LIKE.search(column_key(key)))


def _is_known(codes: Sequence[Code | None], legend: Legend | None) -> bool:
    distinct = {code for code in codes if code is not None}
    return legend is not None and 2 * len(legend.ids_of(distinct)) >= len(distinct)


def _agree(first: Sequence[Code | None], second: Sequence[Code | None]) -> bool:
    """Whether two fields sort the features into the same groups."""
    pairs = {(fold(a), fold(b)) for a, b in set(zip(first, second, strict=True)) if a is not None and b is not None}
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs}) > 0
