"""Storing a sensor's pixels, with a file for each way of drawing them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sarcover import engine
from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.notes import without_notes
from sarcover.io.cog import Layout, cog_writer
from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import StoredBand
from sarcover.radar.survey import measure
from sarcover.rasters.optical import KIND_TAG, Optical
from sarcover.rasters.raster import Raster
from sarcover.rasters.regridding import on_grid
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor
from sarcover.sensors.optical.reading import read_optical
from sarcover.workspace import colours, display, stored
from sarcover.workspace.results import Ramp
from sarcover.workspace.tables import Record

SAMPLE_PX = 768
QA_CLOUD = 0b1000
# A block of a cube is kept to about this many values.
BLOCK_VALUES = 2**23


class Way(NamedTuple):
    key: str
    title: str
    bands: list[int]


def kind_of(sensor: Sensor) -> str:
    return "temperature" if sensor.bands[0].quantity == "temperature" else sensor.kind


def ways(image: Optical) -> list[Way]:
    """The usual one first."""
    if kind_of(image) == "temperature":
        return [Way("temperature", "Temperature", [0])]
    known = [
        Way(key, f"{key.capitalize()} colour", own) for key in ("true", "false") if (own := image.colour_bands(key))
    ]
    spread = np.linspace(len(image.bands) - 1, 0, 3).round().astype(int).tolist()
    return known or [Way("bands", "Three of its bands", spread)]


def scale(way: Way, sample: np.ndarray) -> tuple[np.ndarray, Ramp | None]:
    """The spans of its bands, and a temperature's ramp. True colours keep their hues, so they share one gain."""
    if way.key == "temperature":
        return colours.ramp_spans(ramp := colours.heat_ramp(sample)), ramp
    low, high = colours.colour_spans(sample)
    return np.array([low, low + (high - low).max() if way.key == "true" else high]), None


def store(sensor: Sensor, path: Path, tags: Record | None = None) -> None:
    kind = {KIND_TAG: sensor.kind} if isinstance(sensor, Optical) else {}
    block_px = min(engine.current().block_px, 2 ** int(np.log2(BLOCK_VALUES / len(sensor.bands)) / 2))
    with engine.running(block_px=block_px):
        (sensor.raster if isinstance(sensor, Optical) else sensor.with_terrain).write(path, tags=kind | (tags or {}))


def store_clouds(image: Optical, path: Path) -> None:
    """In the code of Landsat's quality mask."""
    with cog_writer(path, Layout(image.grid, np.dtype(np.uint8), [StoredBand("QA_PIXEL")]), False) as write:
        for window, clouds in engine.blocks(image.clouded, image.grid.window, "Writing"):
            write(window, clouds[None] * np.uint8(QA_CLOUD))


def draw_radar(scene: Scene, path: Path, grid: Grid | None = None) -> Record:
    if grid and grid != scene.grid:
        with without_notes():
            scene = measure(on_grid(scene.raster, grid), scene.name)
    display.write(scene, path)
    return {"key": "radar", "title": "Radar", "style": "radar", "file": path.name}


def draw_optical(path: Path, grid: Grid | None = None) -> list[Record]:
    """The views of a stored image, in files beside it. The first lies on `grid`, if that is given."""
    with without_notes():
        image = read_optical(RasterFile(path))
    if (probed := stored.probed(path.name, image.kind, len(image.bands))) != path.name:
        image.selected(sorted({band for way in ways(image) for band in way.bands})).write(path.with_name(probed))
    views: list[Record] = []
    for way in ways(image):
        raster: Raster = image.selected(way.bands)
        spans, ramp = scale(way, sample := raster.reduced(SAMPLE_PX))
        if not np.isfinite(sample).any():
            raise InputError(
                "The image has no clear pixel: all of it is cloud or missing. Check its mask, or take another date."
            )
        own = path.with_stem(f"{path.stem}_{way.key}")
        colours.write(on_grid(raster, grid) if grid and not views else raster, spans, own)
        shown = {"style": "colour", "file": own.name, "ramp": ramp and ramp.model_dump()}
        views.append({"key": way.key, "title": way.title, **shown})
    return views
