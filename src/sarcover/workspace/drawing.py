"""Warping an image and its overviews into tiles and thumbnails."""

import io
from collections.abc import Callable
from functools import cache, lru_cache
from math import floor, log2
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.io.raster_file import RasterFile
from sarcover.rasters.views import palette_png
from sarcover.workspace import sweep

TILE_PX, MOST_ZOOM = 256, 24
# Of a tile's side, in the mesh that is projected exactly. Within a cell, pixels are placed by interpolation.
CELLS = 8
# The most that a tile reads. Only an image that is squeezed one way would need more.
MOST_READ_PIXELS = 2**22
_STRIPES = np.indices((TILE_PX, TILE_PX)).sum(0) % 8 < 2
_STRIPE_COLOUR = bytes([24, 32, 40])


class Level(NamedTuple):
    """An image or one of its overviews. `read` gives palette numbers, with 0 for clear.

    With a last axis of two, the second says where to hatch. With one of four, they are RGBA and need no palette.
    """

    shape: tuple[int, int]
    read: Callable[[Window], np.ndarray]


class Picture(NamedTuple):
    """`level` gives the coarsest one whose pixels span at most so many of the image's."""

    level: Callable[[float], Level]
    palette: bytes
    smooth: bool = False


def from_file(path: Path, numbers: Callable[[np.ndarray], np.ndarray]) -> Callable[[float], Level]:
    def level(step: float) -> Level:
        file = overview(path, step)
        return Level(file.grid.shape, lambda window: numbers(file.read(window).data))

    return level


def tile(picture: Picture, grid: Grid, bounds: tuple[float, ...], z: int, x: int, y: int) -> bytes:
    """A PNG of the Web Mercator tile, for an image that lies on `grid`, within `bounds` in degrees."""
    canvas = None
    # An image that crosses the antimeridian meets the tiles at both ends.
    for turn in (0, 2**z) if bounds[2] > 180 else (0,):
        if box := _covered(bounds, z, x + turn, y):
            part = _warped(picture, grid, box, z, x + turn, y)
            canvas = ImageChops.lighter(canvas, part) if canvas and part else part or canvas
    return _png(canvas, picture) if canvas is not None else clear()


def whole(picture: Picture, longest_px: int) -> bytes:
    """A PNG of all of an image, as its file has it."""
    level = picture.level(max(picture.level(1).shape) / longest_px)
    image = Image.fromarray(level.read(Window(0, 0, *level.shape)))
    image = image.getchannel(0) if picture.palette else image
    image.thumbnail((longest_px, longest_px), Image.Resampling.BOX if picture.smooth else Image.Resampling.NEAREST)
    return _png(image, picture)


def _covered(bounds: tuple[float, ...], z: int, x: int, y: int) -> tuple[int, ...] | None:
    """The tile's pixels that the bounds may meet, as left, top, right and bottom. A far projection is no use."""
    west, south, east, north = bounds
    margin = 0.02 * max(east - west, north - south)
    across = (np.array([west - margin, east + margin]) + 180) / 360
    down = 0.5 - np.arcsinh(np.tan(np.radians(np.clip([north + margin, south - margin], -86, 86)))) / (2 * np.pi)
    (left, right), (top, bottom) = ((side * 2**z - start) * TILE_PX for side, start in ((across, x), (down, y)))
    box = tuple(min(max(floor(side), 0), TILE_PX) for side in (left, top, right + 1, bottom + 1))
    return box if box[0] < box[2] and box[1] < box[3] else None


def _warped(picture: Picture, grid: Grid, box: tuple[int, ...], z: int, x: int, y: int) -> Image.Image | None:
    # From this zoom on, a projection bends a tile by under a twentieth of a pixel in half its side.
    cells = CELLS if z < 11 or grid.control_points else 2 if z < 14 else 1
    lefts, tops = (
        np.array(sorted({start + (end - start) * cell // cells for cell in range(cells + 1)}))
        for start, end in (box[::2], box[1::2])
    )
    lon = (x + lefts / TILE_PX) / 2**z * 360 - 180
    lat = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (y + tops / TILE_PX) / 2**z))))
    rows, cols = grid.to_pixel(lon[None], lat[:, None], LONLAT)
    if not (np.isfinite(rows).all() and np.isfinite(cols).all()):
        return None
    under = _around(rows, cols).clip(grid.window)
    if not min(under.shape):
        return None
    steps = (
        np.hypot(rows[0, -1] - rows[0, 0], cols[0, -1] - cols[0, 0]) / (box[2] - box[0]),
        np.hypot(rows[-1, 0] - rows[0, 0], cols[-1, 0] - cols[0, 0]) / (box[3] - box[1]),
    )
    # Speckle shimmers unless it is averaged, so a scene takes the nearest overview, and classes the finer one.
    step = max(min(steps) * (1.4 if picture.smooth else 1), 2 * (under.height * under.width / MOST_READ_PIXELS) ** 0.5)
    level = picture.level(step)
    rows, cols = rows * (level.shape[0] / grid.height), cols * (level.shape[1] / grid.width)
    window = _around(rows, cols).clip(Window(0, 0, *level.shape))
    source = Image.fromarray(level.read(window))
    nodes = np.stack([cols - window.col, rows - window.row], -1)
    quads = np.concatenate([nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]], -1).tolist()
    mesh = [
        ((left, top, right, bottom), quad)
        for top, bottom, line in zip(tops.tolist(), tops[1:].tolist(), quads, strict=False)
        for left, right, quad in zip(lefts.tolist(), lefts[1:].tolist(), line, strict=False)
    ]
    return source.transform((TILE_PX, TILE_PX), Image.Transform.MESH, mesh)


def _around(rows: np.ndarray, cols: np.ndarray) -> Window:
    return Window.around(np.floor(rows), np.floor(cols))


def overview(path: Path, step: float) -> RasterFile:
    """The coarsest level whose pixels span at most `step` of the image's."""
    return _level(path, min(max(floor(log2(max(step, 1))), 0), _overviews(path)))


@lru_cache(maxsize=96)
def _level(path: Path, level: int) -> RasterFile:
    """Stored files never change, so they can be kept open."""
    return RasterFile(path, driver="GTiff", overview=level - 1 if level else None, probe=False)


sweep.open_files.append(_level.cache_clear)


@lru_cache(maxsize=4096)
def _overviews(path: Path) -> int:
    return _level(path, 0).count_overviews()


def _png(image: Image.Image, picture: Picture) -> bytes:
    if not picture.palette:
        image.save(content := io.BytesIO(), "png", compress_level=1)
        return content.getvalue()
    numbers, palette = np.asarray(image), picture.palette
    if numbers.ndim == 3:
        # The stripes are dark, or else clear where the classes have taken the whole palette.
        numbers = np.where(numbers[..., 1].astype(bool) & _STRIPES, len(palette) // 3 % 256, numbers[..., 0])
        palette = (palette + _STRIPE_COLOUR)[: 3 * 256]
    return palette_png(numbers, palette)


@cache
def clear() -> bytes:
    return palette_png(np.zeros((TILE_PX, TILE_PX), np.uint8), bytes(3))
