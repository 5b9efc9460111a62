"""Reading a file of sample points, whoever made it and however it was saved."""

import re
from collections import Counter
from typing import Any

import numpy as np
import shapely

from sarcover.assess.areas.answers import finer_than
from sarcover.assess.areas.keys import Key, name_mark
from sarcover.assess.areas.points import ANSWER, NUMBER, Sample
from sarcover.assess.areas.screening import OFF_MAP
from sarcover.core.errors import InputError, LabelError, listing
from sarcover.core.grid import LONLAT
from sarcover.core.legend import Code, Legend, as_code, fold
from sarcover.io.tables import column_key
from sarcover.io.vector_file import read_layers
from sarcover.labels.fields import choose_field, choose_layer
from sarcover.labels.geometry import is_void, place, source_name
from sarcover.labels.korea import KOREA_28
from sarcover.labels.source import LabelOptions
from sarcover.rasters.classmap import ClassMap

MOST_ROWS = 200_000
# A shape that is no larger stands for the point in its middle, as a pixel's outline or a field plot does.
_PLOT_PX = 12
_MOVED_PX = 1.5
_OF_REFERENCE = re.compile(
    "(ref|reference|.*truth|true|answer|observed|actual)(class|label|id|code|name|value|cover)*|(class|label)(ref|true).*"
)
# The map's own classes must never be taken for the answers.
_NOT_ANSWERS = re.compile(f"(map|pred|strat).*|classified|rastervalu|sample\\d+|weight|({NUMBER}|plot|sample)?(id|no)?")
_STRATUM, _STRATUM_HA = re.compile("strat(um|a)(id|name|code)?"), re.compile("strat(um|a)(area)?(ha|hectares)")


def read_sample(source: Any, classes: ClassMap, options: LabelOptions) -> Sample:
    """Points on a map's grid. Rows that can be no part of a random sample are counted in `lost`."""
    name, layers = source_name(source), read_layers(source, options.layer, options.encoding)
    keyed = [layer for layer in layers if _key_column(layer.frame)]
    frame = choose_layer(keyed or layers, name, options.field, classes.legend).frame
    if not 0 < len(frame) <= MOST_ROWS:
        raise InputError(f"{name} has {len(frame):,} points. A sample has from 1 to {MOST_ROWS:,}.")
    column = _key_column(frame)
    answers, legend = _answers(frame.drop(columns=[column] if column else []), name, options, classes, bool(column))
    faults = {"have no coordinates": is_void(frame.geometry.array)}
    strata: np.ndarray | None
    areas: np.ndarray | None
    if column:
        keys = [Key.parse(text) for text in frame[column]]
        strata, areas = _keyed_strata(keys, name)
        rows, cols = _drawn_at(keys, classes, name)
        shown = np.array(_positions(frame, classes, name, options.labels_crs))
        legend = legend if legend or options.legend else _as_drawn(keys, classes.legend)
        on_map = (rows >= 0) & (rows < classes.grid.height) & (cols >= 0) & (cols < classes.grid.width)
        moved = np.where(np.isnan(shown[0]), on_map, np.hypot(*(shown - [rows, cols])) > _MOVED_PX)
        faults |= {"have no key, so they were not drawn at random": strata < 0, "have been moved": moved}
    else:
        rows, cols = _positions(frame, classes, name, options.labels_crs)
        strata, areas = _named_strata(frame, name)
        if strata is not None:
            # A stratum that has no point on the map is none of its ground, and may be a table's row of totals.
            away = ~np.isin(strata, strata[np.isfinite(rows)])
            faults |= {"have no stratum": strata < 0, OFF_MAP: away}
            if areas is not None:
                areas[strata[away & (strata >= 0)]] = 0
    kept, lost = np.ones(len(frame), bool), Counter[str]()
    for cause, faulty in faults.items():
        lost[cause], kept = int(np.count_nonzero(kept & faulty)), kept & ~faulty
    if 2 * lost["have been moved"] > len(frame):
        raise InputError(
            f"{lost['have been moved']:,} of the {len(frame):,} points in {name} are not where they were drawn. "
            "Their coordinates may have been rounded, or sorted without the other columns. Go back to an earlier copy."
        )
    sample = Sample(classes.grid, rows, cols, answers, strata, areas, legend, name, lost=+lost)
    return sample.only(np.flatnonzero(kept))


def _positions(frame: Any, classes: ClassMap, name: str, crs: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns, which are NaN off the map."""
    left, top, right, bottom = shapely.bounds(place(frame, classes.grid, name, crs)).T
    if large := np.count_nonzero(np.maximum(right - left, bottom - top) > _PLOT_PX):
        raise InputError(
            f"{name} holds {large:,} lines or areas that are over {_PLOT_PX} pixels across, and a sample is of points. "
            "To test a map against areas, give them as --labels."
        )
    # A point on a pixel's upper or left edge is in that pixel, whatever the rounding.
    return (top + bottom) / 2 + 1e-6, (left + right) / 2 + 1e-6


def _columns(frame: Any, pattern: re.Pattern[str]) -> list[str]:
    return [key for key in frame.columns if key != frame.geometry.name and pattern.fullmatch(column_key(str(key)))]


def _key_column(frame: Any) -> str | None:
    """It is known by its content, so it may have been renamed."""
    texts = (key for key in frame.columns if key != frame.geometry.name and frame[key].dtype.kind == "O")
    return next((key for key in texts if any(map(Key.parse, frame[key].dropna().head(20)))), None)


def _answers(
    frame: Any, name: str, options: LabelOptions, classes: ClassMap, keyed: bool
) -> tuple[list[Code | None], Legend | None]:
    """Each point's answer, and the names that the file gives to numbers."""
    if not options.field:
        frame = frame.drop(columns=_columns(frame, _NOT_ANSWERS))
        filled = [
            key
            for key in _columns(frame, re.compile(".*"))
            if any(as_code(own) is not None for own in frame[key].dropna())
        ]
        named = _columns(frame, _OF_REFERENCE)
        if keyed:
            named = [key for key in named or _columns(frame, re.compile(ANSWER)) if key in filled]
        if not (usable := [key for key in filled if key in named or not named]):
            return [None] * len(frame), None
        frame = frame[[*usable, frame.geometry.name]]
    choice = choose_field(frame, name, options.field, classes.legend)
    if choice.of_parcels:
        return choice.codes, KOREA_28
    pairs = zip(choice.codes, choice.names or (), strict=False)
    names: dict[int, str | None] = {code: str(own) for code, own in pairs if isinstance(code, int) and own}
    return choice.codes, Legend.of(names) if names else None


def _keyed_strata(keys: list[Key | None], name: str) -> tuple[np.ndarray, np.ndarray]:
    """Strata whose rows have all been deleted come last, as one."""
    found = sorted({key[:3] for key in keys if key})
    areas, total = np.array([own[1] for own in found]), found[0][2]
    if len({own[2] for own in found}) > 1 or areas.sum() > total * (1 + 1e-5):
        raise InputError(f"{name} mixes samples that were drawn on different maps or areas. Give them one at a time.")
    numbers = {own: number for number, own in enumerate(found)}
    rest = [total - areas.sum()] if areas.sum() < total * (1 - 1e-6) else []
    return np.array([numbers[key[:3]] if key else -1 for key in keys]), np.append(areas, rest)


def _drawn_at(keys: list[Key | None], classes: ClassMap, name: str) -> tuple[np.ndarray, np.ndarray]:
    on_earth = classes.grid.is_georeferenced
    if any(key and key.on_earth != on_earth for key in keys):
        raise InputError(
            f"{name} was drawn on a map with {'no' if on_earth else 'a'} georeference, unlike {classes.name}. "
            "Give a map that is placed as that one was."
        )
    x, y = np.array([(key.x, key.y) if key else (np.nan, np.nan) for key in keys]).T
    with np.errstate(invalid="ignore"):
        return classes.grid.to_pixel(x, y, LONLAT if on_earth else None)


def _as_drawn(keys: list[Key | None], known: Legend) -> Legend | None:
    """The legend of the map that the sample was drawn on, if this map merges or renumbers its classes."""
    drawn = {key[-2:] for key in keys if key and key.name_mark}
    for finer in finer_than(known):
        if drawn and drawn <= {(entry.id, name_mark(entry.name)) for entry in finer}:
            return finer
    marked = {name_mark(entry.name): entry for entry in known if entry.is_named}
    same = {(entry.id, name_mark(entry.name)): entry for entry in known}
    lines = {id: same.get((id, mark)) or marked.get(mark) for id, mark in drawn}
    if all(entry is None or entry.id == id for id, entry in lines.items()):
        return None
    return Legend.of({id: entry.name if entry else f"Class {id}" for id, entry in lines.items()}, by_name=True)


def _named_strata(frame: Any, name: str) -> tuple[np.ndarray | None, np.ndarray | None]:
    """From the columns `stratum` and `stratum_ha`, as far as the file has them."""
    if not (columns := _columns(frame, _STRATUM)):
        return None, None
    column = frame[columns[0]]
    codes = [as_code(value) if known else None for value, known in zip(column, column.notna(), strict=True)]
    numbers = {key: at for at, key in enumerate(sorted({fold(own) for own in codes if own is not None}, key=str))}
    if not numbers:
        return None, None
    strata = np.array([-1 if code is None else numbers[fold(code)] for code in codes])
    if not (sized := _columns(frame, _STRATUM_HA)):
        return strata, None
    areas = []
    for code, number in numbers.items():
        texts = {str(value).strip() for value in frame[sized[0]][strata == number].dropna()} - {""}
        # 18,000 could be eighteen or eighteen thousand.
        plain = all(re.fullmatch(r"(?![1-9]\d{0,2},\d{3}$)\d+([.,]\d+)?([eE]\+?\d+)?", text) for text in texts)
        values = {float(text.replace(",", ".")) for text in texts} if plain else set()
        if len(values) != 1 or not min(values):
            held = listing(sorted(texts), 3) or "nothing"
            raise LabelError(
                f"In {name}, the field {sized[0]!r} of the stratum {code!r} holds {held}. "
                "Expected the same hectares in each of its rows, with a decimal point and no thousands separators."
            )
        areas.append(values.pop())
    return strata, np.array(areas)
