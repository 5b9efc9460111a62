"""OpenStreetMap extracts as one layer of lines and areas, with a column for each key that tells of the ground."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sarcover.core.grid import LONLAT, Grid

SUFFIXES = ".osm", ".pbf"
LAYER = "OpenStreetMap"
# Of a feature's keys, the first here says best what is on the ground.
KEYS = "building", "aeroway", "natural", "waterway", "landuse", "leisure", "amenity", "highway", "railway"
LINE_KEYS = "aeroway", "waterway", "highway", "railway"
DETAILS = "tunnel", "location", "width"

_GEOFABRIK = re.compile(r"gis[._]osm_(\w+?)_free(?:_\d+)?")
# Geofabrik's layers keep a tag's value in `fclass`. These are its possible keys.
_GEOFABRIK_KEYS = {
    "buildings_a": ("building",),
    "landuse_a": ("natural", "landuse", "leisure"),
    "natural_a": ("natural",),
    "water_a": ("natural", "waterway", "landuse"),
    "traffic_a": ("amenity",),
    "waterways": ("waterway",),
    "roads": ("highway",),
    "railways": ("railway",),
}
_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^<>]*>\s*)?(<!--([^-]|-[^-])*-->\s*)*<osm[\s>]")
# A road just outside the scene is wide enough to reach into it.
_MARGIN_DEGREES = 0.001


def check_start(start: bytes, suffix: str) -> None:
    """Raise ValueError unless a file begins as its ending says. That leaves XML no place to declare entities."""
    if suffix == ".pbf" and not re.match(rb"\0\0..\x0a\x09OSMHeader", start, re.DOTALL):
        raise ValueError("it is not an OpenStreetMap extract")
    if suffix == ".osm" and not _XML_START.match(start):
        raise ValueError("it does not begin with <osm>, as an OpenStreetMap extract does")


def is_extract(frame: Any) -> bool:
    return frame.attrs.get("name") == LAYER


def read_extract(uri: str, near: Grid | None) -> Any:
    """An .osm or .pbf file. It has no index, so all of it is parsed, but only what is near the grid is kept."""
    import pyogrio

    # GDAL's index of the nodes would otherwise spill into the working folder.
    pyogrio.set_gdal_config_options({"CPL_TMPDIR": tempfile.gettempdir()})
    with tempfile.TemporaryDirectory() as folder:
        (settings := Path(folder, "osmconf.ini")).write_text(_settings())
        # The quick index needs rising node ids, which editors do not write.
        options = {"CONFIG_FILE": str(settings), "USE_CUSTOM_INDEXING": uri.lower().endswith(".pbf")}
        reads = [
            (uri, {"layer": layer, "where": " OR ".join(f'"{key}" IS NOT NULL' for key in keys), **options})
            for layer, keys in (("lines", LINE_KEYS), ("multipolygons", KEYS))
        ]
        return _joined(_read_near(reads, near))


def geofabrik_layers(layers: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those of a file's (uri, layer) pairs that tell of the ground, if it is one of Geofabrik's extracts."""
    return [(uri, layer) for uri, layer in layers if _geofabrik_keys(layer)]


def read_geofabrik(layers: Sequence[tuple[str, str]], near: Grid | None) -> Any:
    reads = [
        (uri, {"layer": layer, "columns": ["fclass", "tunnel", "width"], "encoding": "UTF-8"}) for uri, layer in layers
    ]
    frames = _read_near(reads, near)
    for (_, layer), frame in zip(layers, frames, strict=True):
        for key in _geofabrik_keys(layer):
            frame[key] = frame.get("fclass")
    return _joined(frames)


def _geofabrik_keys(layer: str) -> tuple[str, ...]:
    found = _GEOFABRIK.fullmatch(layer)
    return _GEOFABRIK_KEYS.get(found[1], ()) if found else ()


def _settings() -> str:
    """For GDAL's driver. A closed way with one of these keys is an area, and any other is a ring of road or river."""
    areas = [key for key in KEYS if key not in LINE_KEYS] + ["aeroway=apron", "waterway=riverbank", "waterway=dock"]
    layers = (
        f"[{layer}]\nosm_id=no\nother_tags=no\nattributes={','.join(KEYS + DETAILS)}\n"
        for layer in ("points", "lines", "multipolygons", "multilinestrings", "other_relations")
    )
    return f"[general]\nclosed_ways_are_polygons={','.join(areas)}\n{''.join(layers)}"


def _read_near(reads: list[tuple[str, dict[str, Any]]], near: Grid | None) -> list[Any]:
    """Where nothing is near the grid, a sample is read, to show where the file does lie."""
    import pyogrio

    bounds = None
    if near is not None and near.is_georeferenced:
        west, south, east, north = near.bounds(LONLAT)
        bounds = west - _MARGIN_DEGREES, south - _MARGIN_DEGREES, east + _MARGIN_DEGREES, north + _MARGIN_DEGREES
    frames = [pyogrio.read_dataframe(uri, bbox=bounds, on_invalid="fix", **read) for uri, read in reads]
    if bounds and all(frame.empty for frame in frames):
        return [pyogrio.read_dataframe(uri, max_features=1000, on_invalid="fix", **read) for uri, read in reads]
    return frames


def _joined(frames: list[Any]) -> Any:
    import pandas

    frame = pandas.concat(frames, ignore_index=True)
    frame = frame.reindex(columns=list(dict.fromkeys([*KEYS, *DETAILS, *frame.columns])))
    frame.attrs["name"] = LAYER
    return frame
