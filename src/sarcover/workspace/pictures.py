"""Scenes and layers as pictures and as single pixels, from the workspace's own files. No upload is opened here."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.workspace import display, drawing, placement, stored
from sarcover.workspace.drawing import Level, Picture
from sarcover.workspace.home import Workspace
from sarcover.workspace.studio import patches
from sarcover.workspace.studio.edited import Edited
from sarcover.workspace.tables import Layer, Record, Scene


class Look(NamedTuple):
    """`band` is a position, or -1 for colour, or None for the bands' mean. The contrast runs from `low` to `high`."""

    band: int | None = None
    low: float = 0.0
    high: float = 1.0


def of_scene(home: Workspace, scene: Scene, look: Look) -> Picture:
    return _of_display(home.root, stored.file_of(scene, stored.DISPLAY), look)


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
