"""The verb `info`."""

import re
from pathlib import Path
from typing import Any, cast

import numpy as np

from sarcover.assess.zonal.summary import holds_classes
from sarcover.core.errors import listing
from sarcover.io import tables
from sarcover.io.archive import is_archive
from sarcover.io.csv_grid import CsvGrid
from sarcover.io.raster_file import existing
from sarcover.io.stored import Stored
from sarcover.io.vector_file import is_vector, read_layers
from sarcover.labels.legend_columns import has_header
from sarcover.labels.legends import read_legend
from sarcover.labels.maps import read_map
from sarcover.labels.rasters import open_classes
from sarcover.rasters.raster import DERIVED
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.sensors.optical.reading import describe, is_optical, read_optical
from sarcover.sensors.products.finding import find_product
from sarcover.sensors.stacks import Aligned, is_stack
from sarcover.tasks.labels import describe_classes
from sarcover.tasks.request import REQUEST_TAG, Outcome, Request

# An 8-bit picture has more grey values than this, and an unmarked label raster fewer classes.
MOST_CLASSES = 64


class Info(Request):
    path: Path
    encoding: str | None = None
    scene_options: SceneOptions = SceneOptions()


def run(request: Info) -> Outcome:
    tables.check_encoding(request.encoding)
    if is_stack(request.path):
        return _stack(request)
    data = {"path": str(request.path), **_describe(existing(request.path), request)}
    return Outcome(data, "\n".join(_lines(_shortened(data))))


def _stack(request: Info) -> Outcome:
    from sarcover.tasks.stack import describe_stack, sensor_table

    stack = cast(Aligned, read_scene(request.path, **dict(request.scene_options)))
    data = {"path": str(request.path), "kind": "stack", **describe_stack(stack)}
    return Outcome(data, "\n".join([*_lines(data | {"sensors": None}), sensor_table(stack)]))


def _shortened(data: dict[str, Any]) -> dict[str, Any]:
    """Without a line for each band of a cube."""
    bands = data["bands"] if data["kind"] == "hyperspectral" else ()
    if not bands:
        return data
    known = [band["wavelength_nm"] for band in bands if "wavelength_nm" in band]
    return data | {"bands": f"{len(bands)}, from {min(known):.0f} to {max(known):.0f} nm" if known else len(bands)}


def _describe(path: Path, request: Info) -> dict[str, Any]:
    if is_archive(path):
        from sarcover.models.model import Model

        return {"kind": "model", **Model.load(path).describe()}
    given = request.scene_options
    if product := find_product(path):
        return {"kind": "product", **product.describe()}
    if not given.units and is_optical(path):
        return describe(read_optical(path, bands=given.bands, nodata=given.nodata))
    if is_vector(path, request.encoding):
        return {"kind": "vectors", "layers": [_layer(*layer) for layer in read_layers(path, encoding=request.encoding)]}
    if path.suffix.lower() in tables.SUFFIXES and _is_legend(tables.read_rows(path, request.encoding, most=10)):
        return {"kind": "legend", **read_legend(path, request.encoding).to_json()}
    stored = open_classes(path, request.encoding)
    if any(band.tags.get("quantity") in DERIVED for band in stored.bands):
        return {
            "kind": "derived raster",
            **stored.grid.describe(),
            "bands": [band.name for band in stored.bands],
            **_origin(stored),
        }
    if isinstance(stored, CsvGrid) or (request.scene_options == SceneOptions() and holds_classes(stored, MOST_CLASSES)):
        classes = read_map(stored)
        return {
            "kind": "classes",
            **stored.grid.describe(),
            **describe_classes(classes, classes.counts(), "missing")[0],
            **_origin(stored),
        }
    scene = read_scene(path, **dict(request.scene_options))
    bands = [
        {
            "name": band.name,
            "looks": band.looks,
            **{key: round(float(levels[rank]), 1) for key, rank in (("p1_db", 1), ("median_db", 50), ("p99_db", 99))},
        }
        if not scene.is_empty
        else {"name": band.name}
        for band, levels in zip(scene.bands, scene.levels_db, strict=True)
    ]
    radar = {
        "units": scene.units,
        "radar_band": scene.radar_band,
        "speckle_filter": scene.speckle_filter,
        **{key: value for key, value in scene.raster.tags.items() if key != "simulated"},
        "empty": scene.is_empty,
    }
    return {
        "kind": "scene",
        **scene.grid.describe(),
        "dtype": str(stored.dtype),
        **radar,
        "bands": bands,
        **_origin(stored),
    }


def _is_legend(rows: list[tables.Row]) -> bool:
    """A grid is wider than a legend, or has no text on the rows that hold its numbers."""

    def numbers(row: tables.Row) -> list[bool]:
        return [
            bool(re.fullmatch(r"[-+.,\de]+", cell, re.I))
            for cell in row.cells
            if cell.lower() not in tables.BLANK_WORDS
        ]

    named = any(len(set(numbers(row))) == 2 for row in rows[-1:])
    return has_header(rows) or (named and len(rows[-1].cells) <= 8)


def _origin(stored: Stored) -> dict[str, Any]:
    return {"simulated": "simulated" in stored.tags, "request": stored.tags.get(REQUEST_TAG)}


def _layer(name: str, frame: Any) -> dict[str, Any]:
    fields = {key: frame[key].dropna().astype(str).unique() for key in frame.columns if key != frame.geometry.name}
    return {
        "name": name,
        "features": len(frame),
        "geometry": sorted(frame.geom_type.dropna().unique()),
        "crs": frame.crs and frame.crs.to_string(),
        "bounds": frame.total_bounds.tolist() if len(frame) and np.isfinite(frame.total_bounds).all() else None,
        "fields": {key: f"{listing(values, 4)} ({len(values):,} distinct)".lstrip() for key, values in fields.items()},
    }


def _lines(data: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for key, value in data.items():
        title = indent + (key.replace("_", " ") if not indent else key)
        if key == "history" or value is None or value is False or value in ([], {}):
            continue
        if isinstance(value, dict):
            lines += [f"{title}:", *_lines(value, indent + "  ")]
        elif isinstance(value, list) and isinstance(value[0], dict):
            nested = any(isinstance(part, dict) for part in value[0].values())
            rows = [_lines(entry, indent + "  ") for entry in value]
            lines += [
                f"{title}:",
                *(
                    line
                    for row in rows
                    for line in (row if nested else [indent + "  " + ", ".join(map(str.strip, row))])
                ),
            ]
        else:
            lines.append(f"{title}: {listing(value, 20) if isinstance(value, list) else value}")
    return lines
