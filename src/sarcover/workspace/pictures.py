"""Scenes and layers as pictures and as single pixels, from the workspace's own files. No upload is opened here."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.kernels.decibels import to_db
from sarcover.workspace import colours, display, drawing, placement, stored
from sarcover.workspace.drawing import Level, Picture
from sarcover.workspace.errors import NotFoundError
from sarcover.workspace.home import Workspace
from sarcover.workspace.results import Ramp
from sarcover.workspace.stacks import title_of
from sarcover.workspace.studio import patches
from sarcover.workspace.studio.edited import Edited
from sarcover.workspace.tables import Layer, Record, Scene

_UNITS: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "power": ("db", to_db),
    "picture": ("grey", np.sqrt),
    "reflectance": ("reflectance", np.asarray),
    "temperature": ("celsius", lambda kelvin: kelvin - colours.ZERO_CELSIUS_K),
}


class Look(NamedTuple):
    """`band` is a position, or -1 for colour, or None for the bands' mean. The contrast runs from `low` to `high`."""

    band: int | None = None
    low: float = 0.0
    high: float = 1.0


def view_of(scene: Scene, key: str | None) -> Record:
    """With no key, the usual one, which lies on the scene's own pixels. Any other may have a `grid` of its own."""
    if (view := next((view for view in scene.views if key in (None, view["key"])), None)) is None:
        raise NotFoundError("This scene cannot be drawn in that way.")
    return view


def of_scene(home: Workspace, scene: Scene, look: Look, key: str | None = None) -> Picture:
    view = view_of(scene, key)
    file = stored.file_of(scene, view["file"])
    if view["style"] == "radar":
        return _of_display(home.root, file, look)
    return _painted(home.root / file, view["ramp"] and Ramp(**view["ramp"]), look)


def of_likelihood(home: Workspace, layer: Layer) -> Picture:
    if not layer.has_likelihood:
        raise NotFoundError("This has no likelihood.")
    return _painted(home.root / stored.file_of(layer, stored.LIKELIHOOD_DISPLAY), colours.LIKELIHOOD, Look())


def _painted(path: Path, ramp: Ramp | None, look: Look) -> Picture:
    return Picture(drawing.from_file(path, colours.painter(ramp, look.low, look.high)), b"", smooth=True)


@lru_cache(maxsize=512)
def _of_display(root: Path, file: str, look: Look) -> Picture:
    path = root / file
    numbers, palette = display.shown(drawing.overview(path, 1), *look)
    return Picture(drawing.from_file(path, numbers), palette, smooth=True)


def of_layer(home: Workspace, layer: Layer) -> Picture:
    classes = layer.legend["classes"]
    if layer.kind == "map" or _is_as_uploaded(layer):
        numbers = _numbering(tuple(entry["id"] for entry in classes))
        return Picture(
            drawing.from_file(home.root / stored.file_of(layer, stored.CLASSES), numbers), palette(layer.legend)
        )

    def level(step: float) -> Level:
        labels = edited(home, layer, step)

        def read(window: Window) -> np.ndarray:
            positions, predicted = labels.classes(window)
            numbers = (positions + 1).astype(np.uint8)
            return np.dstack([numbers, predicted]) if labels.predicted else numbers

        return Level(labels.shape, read)

    return Picture(level, palette(layer.legend))


def _is_as_uploaded(layer: Layer) -> bool:
    """Whether labels are just what their file holds, which is quicker to draw."""
    marked = any(entry.get("predicted_pixels") for entry in layer.legend["classes"])
    return bool(layer.folder) and not marked and not layer.undo_to and not layer.redo_to


def palette(legend: Record) -> bytes:
    return bytes.fromhex("000000" + "".join(entry["colour"][1:] for entry in legend["classes"]))


def edited(home: Workspace, layer: Layer, step: float = 1) -> Edited:
    """Labels as they are now, on pixels that span about `step` of the image's."""
    grid = placement.as_grid(layer.grid)
    base = drawing.overview(home.root / stored.file_of(layer, stored.CLASSES), step) if layer.folder else None
    shape = base.grid.shape if base else grid.coarser(max(int(step), 1)).shape
    return Edited(base, patches.at(home, layer.id, layer.revision), layer.legend, grid, layer.name, shape)


def pixel_at(grid: Grid, lon: float, lat: float) -> Window | None:
    """None off the image."""
    if not grid.is_georeferenced:
        return None
    (row,), (col,) = grid.to_pixel(np.array([lon]), np.array([lat]), LONLAT)
    return Window(int(row), int(col), 1, 1) if 0 <= row < grid.height and 0 <= col < grid.width else None


def values_at(home: Workspace, row: Scene | Layer, file: str, pixel: Window) -> np.ndarray:
    return drawing.overview(home.root / stored.file_of(row, file), 1).read(pixel).data[:, 0, 0]


def bands_at(home: Workspace, scene: Scene, lon: float, lat: float) -> list[Record]:
    """Each band's value, under the name of its unit, for each sensor that has one there."""
    alone = {"name": "", "kind": scene.kind, "file": stored.SCENE, "grid": scene.grid, "bands": scene.bands}
    found: list[Record] = []
    if not pixel_at(placement.as_grid(scene.grid), lon, lat):
        return found
    for sensor in scene.sensors or [alone]:
        if not (pixel := pixel_at(placement.as_grid(sensor["grid"]), lon, lat)):
            continue
        name = stored.probed(sensor["file"], sensor["kind"], len(sensor["bands"]))
        file = drawing.overview(home.root / stored.file_of(scene, name), 1)
        if np.isnan(values := file.read(pixel).data[: len(sensor["bands"]), 0, 0]).any():
            continue
        key, convert = _UNITS.get(file.bands[0].tags.get("quantity", ""), ("value", np.asarray))
        names = sensor["bands"] if name == sensor["file"] else [band.name for band in file.bands]
        found += [
            {"band": band, "sensor": title_of(sensor["name"]) or None, key: round(value, 3 + (key == "reflectance"))}
            for band, value in zip(names, convert(values).tolist(), strict=True)
        ]
    return found


def class_at(home: Workspace, layer: Layer, pixel: Window) -> Record | None:
    number = int(of_layer(home, layer).level(1).read(pixel).flat[0])
    return layer.legend["classes"][number - 1] if number else None


@lru_cache(maxsize=256)
def _numbering(ids: tuple[int, ...]) -> Callable[[np.ndarray], np.ndarray]:
    """From a file's class ids to their places in the legend, counted from 1."""
    keys = np.array(ids)

    def numbers(values: np.ndarray) -> np.ndarray:
        found = np.searchsorted(keys, values).clip(max=len(keys) - 1)
        return np.where(keys[found] == values, found + 1, 0).astype(np.uint8)

    table = numbers(np.arange(256))
    return lambda block: table.take(block[0]) if block.dtype == np.uint8 else numbers(block[0])
