"""Finding the layer and the field that hold the classes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from sarcover.core.errors import LabelError, listing
from sarcover.core.legend import Code, Legend, as_code, fold
from sarcover.io import osm_file
from sarcover.io.tables import column_key
from sarcover.io.vector_file import Layer
from sarcover.labels import osm_shapes, parcels

_CLASS_LIKE = re.compile("class|label|code|cover|landuse|type|kind|categor|crop|legend|value|lulc|^(lc|lu|dn|use)$")
_BOOKKEEPING = re.compile(
    "(f|g|u|uu|object|osm|ogcf)?id|index|identifier|(shape)?(area|perimeter|leng|length)|fua.*|country|pop\\d+"
    "|predicted|comments?|notes?|remarks?|description|.*date|colou?r"
    "|timestamp|begin|end|altitudemode|tessellate|extrude|visibility|draworder|icon|snippet"
)
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
# Up to this many features may each be a class of its own.
_FEW_FEATURES = 20

Codes = list[Code | None]


class Choice(NamedTuple):
    """A field, the code of each feature in it, and the field that names those codes, if one does.

    `of_parcels` says that the codes are the numbers of Korea's land categories, however the field spells them.
    """

    field: str
    codes: Codes
    names: Codes | None = None
    of_parcels: bool = False


def choose_layer(layers: Sequence[Layer], name: str, field: str | None, legend: Legend | None) -> Layer:
    """The one layer that has the best claim to hold the classes."""

    def claim(layer: Layer) -> int:
        fields = _candidates(layer.frame, field, legend)
        if field:
            return bool(fields)
        signs = (
            bool(fields),
            any(map(_varies, fields.values())),
            any(map(_is_class_like, fields)),
            any(_is_known(codes, legend) for codes in fields.values()),
        )
        return max((strength for strength, shown in enumerate(signs, 1) if shown), default=0)

    if len(layers) == 1:
        return layers[0]
    if joined := _joined_parcels(layers, field, legend):
        return joined
    claims = [claim(layer) for layer in layers]
    best = [layer for layer, strength in zip(layers, claims, strict=True) if strength == max(claims)]
    if field and not max(claims):
        shown = "; ".join(f"{layer.name} ({listing(_columns(layer.frame), 20)})" for layer in layers)
        raise LabelError(f"No layer of {name} has classes in a field {field!r}. Choose a --field from: {shown}.")
    if len(best) > 1:
        raise LabelError(
            f"{name} has several layers that could be the labels: {listing((layer.name for layer in best), 20)}. "
            "Choose one with --layer."
        )
    return best[0]


def _joined_parcels(layers: Sequence[Layer], field: str | None, legend: Legend | None) -> Layer | None:
    """The layers of parcels as one, as a register is delivered in a file for each district."""
    import pandas

    parts = [layer for layer in layers if _parcel_field(layer.frame, field, legend)]
    if not parts or any(_columns(part.frame) != _columns(parts[0].frame) for part in parts):
        return None
    crs = next((part.frame.crs for part in parts if part.frame.crs), None)
    frames = [part.frame.to_crs(crs) if part.frame.crs else part.frame.set_crs(crs) for part in parts]
    return Layer(listing((part.name for part in parts), 3), pandas.concat(frames, ignore_index=True))


def _parcel_field(frame: Any, field: str | None, legend: Legend | None) -> str | None:
    keys = _named(_columns(frame), field) if field else _columns(frame)
    return parcels.category_field(frame, keys, legend, asked=bool(field))


def choose_field(frame: Any, name: str, field: str | None, legend: Legend | None) -> Choice:
    """The field that was asked for, or the only one that fits. A field of numbers and their names count as one."""
    if osm_file.is_extract(frame) and not field:
        return Choice("tags", osm_shapes.tags(frame))
    if key := _parcel_field(frame, field, legend):
        return Choice(key, [entry.number if entry else None for entry in parcels.categories(frame[key])], None, True)
    fields = _candidates(frame, field, legend)
    if not fields:
        raise _no_field(frame, name, field)
    chosen = next((key for key in fields if _is_numeric(fields[key])), next(iter(fields)))
    codes = fields[chosen]
    others = {key: other for key, other in fields.items() if other != codes}
    if not all(_names_numbers(other, codes) for other in others.values()):
        shown = "; ".join(f"{key} ({listing(_distinct(other), 3)})" for key, other in fields.items())
        raise LabelError(f"{name} has several fields that could hold the classes: {shown}. Choose one with --field.")

    if _is_numeric(codes):
        keys = list(others) or [key for key in _columns(frame) if _may_hold_names(key)]
        names = [other for key in keys if (other := _codes(frame[key])) and _names_numbers(other, codes)]
        return Choice(chosen, codes, names[0] if len(names) == 1 else None)
    # An id that repeats along with the text is the class's own, not the feature's.
    if not field and not _is_known(codes, legend) and len(set(codes)) < len(codes):
        for key in _columns(frame):
            if column_key(key) == "id" and (ids := _codes(frame[key])) and _names_numbers(codes, ids):
                return Choice(key, ids, codes)
    return Choice(chosen, codes)


def _no_field(frame: Any, name: str, field: str | None) -> LabelError:
    columns = _columns(frame)
    if field and _named(columns, field):
        return LabelError(
            f"The field {field!r} of {name} is empty or holds decimals. Classes are whole numbers or text."
        )
    wanted = f"field named {field!r}" if field else "field of classes, which are whole numbers or text"
    return LabelError(
        f"{name} has no {wanted}. Its fields: {listing(columns, 20) or 'none'}. Choose one with --field, "
        "or use --presence to map these shapes against all other ground."
    )


def _candidates(frame: Any, field: str | None, legend: Legend | None) -> dict[str, Codes]:
    """The fields that fit best, with each feature's code."""
    if field:
        return {key: codes for key in _named(_columns(frame), field) if (codes := _codes(frame[key]))}
    keys = [key for key in _columns(frame) if not _is_bookkeeping(key) or column_key(key) == "id"]
    fields = {key: codes for key in keys if (codes := _codes(frame[key])) and _may_be_classes(key, codes)}
    preferences = (
        lambda key: column_key(key) != "id",
        lambda key: _is_known(fields[key], legend),
        _is_class_like,
        lambda key: _varies(fields[key]),
    )
    for preferred in preferences:
        fields = {key: codes for key, codes in fields.items() if preferred(key)} or fields
    return fields


def _named(keys: list[str], field: str) -> list[str]:
    return [field] if field in keys else [key for key in keys if key.casefold() == field.strip().casefold()]


def _columns(frame: Any) -> list[str]:
    return [key for key in frame.columns if isinstance(key, str) and key != frame.geometry.name]


def _codes(column: Any) -> Codes | None:
    """Each feature's code, or None if the column cannot hold classes."""
    if column.dtype.kind in "Mmc" or (column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()):
        return None
    try:
        positions, values = column.factorize()
    except TypeError:
        return None
    table = [int(value) if column.dtype.kind == "b" else as_code(value) for value in values] + [None]
    return [table[position] for position in positions.tolist()] if _distinct(table) else None


def _distinct(codes: Codes) -> list[Code]:
    return [code for code in dict.fromkeys(codes) if code is not None]


def _varies(codes: Codes) -> bool:
    return len(_distinct(codes)) > 1


def _is_numeric(codes: Codes) -> bool:
    return not any(isinstance(code, str) for code in codes)


def _is_class_like(key: str) -> bool:
    return bool(_CLASS_LIKE.search(column_key(key)))


def _is_bookkeeping(key: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(column_key(key)))


def _may_hold_names(key: str) -> bool:
    return column_key(key) == "name" or (_is_class_like(key) and not _is_bookkeeping(key))


def _may_be_classes(key: str, codes: Codes) -> bool:
    """False for measurements written as text, and for what names or numbers each of many features."""
    distinct = _distinct(codes)
    if any(_DECIMAL.fullmatch(code) for code in distinct if isinstance(code, str)):
        return False
    return _is_class_like(key) or len(distinct) <= max(_FEW_FEATURES, 0.9 * len(codes))


def _is_known(codes: Codes, legend: Legend | None) -> bool:
    distinct = _distinct(codes)
    return legend is not None and 2 * len(legend.ids_of(distinct)) >= len(distinct)


def _names_numbers(names: Codes, numbers: Codes) -> bool:
    """Whether a field of text and one of numbers sort the features into the same groups."""
    if _is_numeric(names) or not _is_numeric(numbers):
        return False
    pairs = {(fold(a), b) for a, b in set(zip(names, numbers, strict=True)) if a is not None and b is not None}
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs}) > 0
