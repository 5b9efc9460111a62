"""A comparison as pictures: all of it, and each patch at both dates on the first date's pixels."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from affine import Affine

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.rasters import views
from sarcover.rasters.nearest import nearest
from sarcover.workspace import colours, display, drawing, placement
from sarcover.workspace.changes.comparing import NUMBERS, RASTER
from sarcover.workspace.drawing import Picture
from sarcover.workspace.pictures import palette
from sarcover.workspace.results import Ramp
from sarcover.workspace.tables import Record

PICTURE_PX = 480
# A picture is this many times as long as its patch, and at least so many pixels. A wide one is so many times that.
MARGIN, LEAST_PX, WIDE = 2, 64, 4
DECISIONS = {"waiting": "#ffd21f", "confirmed": "#e02b20", "rejected": "#8fa3b5"}
_OUTLINE = bytes.fromhex("000000 14283a ffe14d")


def of_changes(folder: Path, classes: Sequence[Record]) -> Picture:
    """Only the `classes` that are given are drawn."""
    return _of_classes(folder / RASTER, {"classes": classes[:255]})


def of_decisions(folder: Path, patches: int, decided: Sequence[tuple[int, str, str]]) -> Picture:
    table = decision_table(patches, decided)
    shades = bytes.fromhex("000000" + "".join(colour[1:] for colour in DECISIONS.values()))
    return Picture(drawing.from_file(folder / NUMBERS, lambda block: table.take(block[0])), shades)


def decision_table(patches: int, decided: Sequence[tuple[int, str, str]]) -> np.ndarray:
    """For each patch's number, the place of its decision, counted from 1. It is 0 for the number 0."""
    places = {decision: place for place, decision in enumerate(DECISIONS, 1)}
    table = np.ones(patches + 1, np.uint8)
    table[[0, *(own[0] for own in decided)]] = [0, *(places[own[1]] for own in decided)]
    return table


def side_px(window: Sequence[int], wide: bool) -> int:
    """How many of the first date's pixels a patch's picture spans."""
    return max(MARGIN * max(window[2:]), LEAST_PX) * (WIDE if wide else 1)


def frame(window: Sequence[int], wide: bool) -> Affine:
    """From a patch's picture to the first date's pixels, in (column, row)."""
    (row, col, height, width), side = window, side_px(window, wide)
    return Affine.translation(col + (width - side) // 2, row + (height - side) // 2) @ Affine.scale(side / PICTURE_PX)


def date(root: Path, sight: Record, grid: Grid, seen: Affine) -> bytes:
    """A PNG of what a date has under the frame `seen` on `grid`, once it has been moved by its `shift_px`."""
    picture, (rows, cols) = _picture(root, sight), sight.get("shift_px", (0, 0))
    seen = Affine.translation(-cols, -rows) @ seen
    values = _cut(picture, placement.as_grid(sight["grid"]), _reframed(grid, seen, (PICTURE_PX, PICTURE_PX)))
    values = views.north_up(values, grid)
    return views.palette_png(values, picture.palette) if picture.palette else views.as_png(values)


def outline(folder: Path, number: int, grid: Grid, seen: Affine) -> bytes:
    """A clear PNG with a line just outside the patch, so that it hides none of it."""
    from scipy.ndimage import maximum_filter

    picture = Picture(drawing.from_file(folder / NUMBERS, lambda block: (block[0] == number).astype(np.uint8)), b"")
    inside = _cut(picture, grid, _reframed(grid, seen, (PICTURE_PX, PICTURE_PX)))
    line = (maximum_filter(inside, 7) + maximum_filter(inside, 5)) * (1 - inside)
    return views.palette_png(views.north_up(line, grid), _OUTLINE)


def _picture(root: Path, sight: Record) -> Picture:
    path = root / sight["file"]
    if sight["style"] == "classes":
        return _of_classes(path, sight["legend"])
    if sight["style"] != "radar":
        return Picture(drawing.from_file(path, colours.painter(sight["ramp"] and Ramp(**sight["ramp"]))), b"")
    bands = sight.get("bands", [*range(len(drawing.overview(path, 1).bands))])
    scale = sight.get("scale", {"file": sight["file"], "bands": bands})
    (low, high), spans = _spans_db(path, bands), _spans_db(root / scale["file"], scale["bands"])

    def greys(block: np.ndarray) -> np.ndarray:
        decibels = np.where(block[bands] > 0, low + (block[bands] - 1.0) * (high - low) / 254, np.nan)
        return _calmed(display.grey(colours.shades(decibels, spans)))

    contrast = display.shown(drawing.overview(root / scale["file"], 1), None, 0, 1)[1]
    return Picture(drawing.from_file(path, greys), contrast, smooth=True)


def _spans_db(path: Path, bands: list[int]) -> np.ndarray:
    stored = drawing.overview(path, 1).bands
    return np.array([json.loads(stored[band].tags["span_db"]) for band in bands]).T[..., None, None]


def _calmed(greys: np.ndarray) -> np.ndarray:
    """Speckle differs from date to date, and an untrained eye takes that for change, so it is blurred a little."""
    from scipy.ndimage import gaussian_filter

    total, weight = (gaussian_filter(own.astype(np.float32), 0.8) for own in (greys, greys > 0))
    return np.divide(total, weight, out=np.zeros_like(total), where=greys > 0).round().astype(np.uint8)


def _of_classes(path: Path, legend: Record) -> Picture:
    ids = np.array([entry["id"] for entry in legend["classes"]], np.int64)

    def numbers(block: np.ndarray) -> np.ndarray:
        return np.where(np.isin(block[0], ids), np.searchsorted(ids, block[0]) + 1, 0).astype(np.uint8)

    return Picture(drawing.from_file(path, numbers), palette(legend))


def _cut(picture: Picture, source: Grid, target: Grid) -> np.ndarray:
    """A picture that lies on `source`, on the pixels of `target`."""
    rows, cols = target.project(np.zeros(2), np.arange(2.0), source)
    level = picture.level(float(np.hypot(*np.diff([rows, cols])[:, 0])))
    coarser = _reframed(source, Affine.scale(*np.divide(source.shape, level.shape)[::-1]), level.shape)
    if level.read(Window(0, 0, 1, 1)).ndim == 2:
        return nearest(level.read, coarser, target, target.window, np.uint8(0))
    rgba = nearest(lambda part: np.moveaxis(level.read(part), -1, 0), coarser, target, target.window, np.uint8(0), 4)
    return np.moveaxis(rgba, 0, -1)


def _reframed(grid: Grid, to_old: Affine, shape: tuple[int, int]) -> Grid:
    """The same place on the ground, in new pixels."""
    places = (~to_old @ (point.col, point.row) for point in grid.control_points)
    points = tuple(own._replace(row=row, col=col) for own, (col, row) in zip(grid.control_points, places, strict=True))
    return replace(grid, height=shape[0], width=shape[1], transform=grid.transform @ to_old, control_points=points)
