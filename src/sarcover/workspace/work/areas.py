"""Hectares, and zones from a file."""

from typing import Any

import numpy as np
import shapely

from sarcover.assess.zonal.summary import Summary, summarize
from sarcover.assess.zonal.zones import zone_names
from sarcover.core.errors import InputError
from sarcover.core.grid import LONLAT, as_crs
from sarcover.core.legend import fold, tidy
from sarcover.core.notes import note, without_notes
from sarcover.core.text import printable
from sarcover.labels.geometry import is_void, read_polygons
from sarcover.labels.maps import read_map
from sarcover.workspace import limits, zones
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.results import Hectares
from sarcover.workspace.studio.shapes import rings_of
from sarcover.workspace.tables import Record
from sarcover.workspace.work import screening
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.labelling import field_choices
from sarcover.workspace.work.polygons import zones_frame


def summary(bench: Bench) -> Summary:
    classes, given = read_map(bench.opened(bench.order["layer"])), bench.order["zones"]
    if not given:
        with without_notes():
            return summarize(classes)
    try:
        return summarize(classes, zones_frame(given))
    except InputError as error:
        raise InputError(f"None of the zones in “{given['name']}” lies on {classes.name}.") from error


def hectares(bench: Bench) -> Record:
    found = Hectares(approximate=bench.order["layer"]["by_hand"], zones=summary(bench).zones)
    return {"hectares": found.model_dump()}


def read_zones(bench: Bench) -> Record:
    path, options = bench.path("zones"), bench.options("labels")
    for key in "encoding", "labels_crs":
        bench.ask(key, about="zones")
    layers = screening.vectors(path, options.get("encoding"))
    if len(layers) > 1:
        bench.ask("layer", {layer.name: layer.name for layer in layers}, about="zones")
    frame = read_polygons(path, options.get("layer"), options.get("encoding"))
    bench.ask("field", field_choices(frame), about="zones", title="Name field", help="The column that names the zones.")
    if "labels_crs" in options:
        frame = frame.set_crs(as_crs(options["labels_crs"]), allow_override=True)
    if frame.crs is None or not (frame.crs.is_projected or frame.crs.is_geographic):
        raise InputError(f"{path.name} has no coordinate system (a missing .prj?). Name it with --labels-crs.")
    if len(frame) > limits.ZONES:
        raise TooLargeError(f"{path.name} has {len(frame):,} zones, and the limit is {limits.ZONES:,}.")
    names = zone_names(frame, path.name, options.get("field"))
    shapes, kinds = _in_degrees(frame), _kinds(frame)
    found = [
        {"name": name.strip()[: limits.NAME_LETTERS] or str(number), "fields": fields, "polygons": polygons}
        for number, (name, fields, shape) in enumerate(zip(names, kinds, shapes, strict=True), 1)
        if (polygons := rings_of(shape))
    ]
    if not found or not (np.nanmax(np.abs(shapely.bounds(shapes)), axis=0) <= [540, 90, 540, 90]).all():
        raise InputError(f"The coordinates in {path.name} do not suit its coordinate system. Check --labels-crs.")
    if len(found) < len(frame):
        note(f"{path.name}: left out {len(frame) - len(found):,} shapes that are no areas.")
    return {"zones": found}


def _in_degrees(frame: Any) -> np.ndarray:
    shapes = frame.geometry
    zones.require_few(int(shapely.get_num_coordinates(shapes.array).sum()))
    if frame.crs.is_projected:
        # A straight edge is curved in degrees.
        shapes = shapes.segmentize(max(1000.0, shapes.length.sum() / 20_000))
    shapes = np.array(shapes.to_crs(LONLAT).array, object)
    shapes[is_void(shapes)] = None
    return shapes


def _kinds(frame: Any) -> list[dict[str, str]]:
    """Each zone's values, as text, in the fields that have only a few. Those that differ only in case are one."""
    kinds: list[dict[str, str]] = [{} for _ in range(len(frame))]
    kept = 0
    for key in frame.columns.drop(frame.geometry.name):
        texts = [_text(value) if known else "" for value, known in zip(frame[key], frame[key].notna(), strict=True)]
        spelt = {fold(text): text for text in reversed(texts) if text}
        if 1 < len(spelt) <= limits.FIELD_VALUES and (kept := kept + 1) <= limits.ZONE_FIELDS:
            for own, text in zip(kinds, texts, strict=True):
                own.update({_text(key): spelt[fold(text)]} if text else {})
    return kinds


def _text(value: Any) -> str:
    """A column of whole numbers is read as decimals if it has a gap."""
    whole = isinstance(value, float) and value.is_integer()
    return tidy(printable(str(int(value) if whole else value)))[: limits.NAME_LETTERS]
