"""Radar as it is shown: each band's dB as a byte, stored with overviews, and drawn in grey. 0 is missing."""

import json
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io.cog import Layout, cog_writer
from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import StoredBand
from sarcover.kernels.decibels import to_db
from sarcover.rasters.scene import Scene
from sarcover.workspace import colours

MOST_BANDS = 3
COLOUR_STEPS = 6, 7, 6
CONTRAST_TAG = "contrast"
# The bytes reach this far past the 1st and 99th percentiles, so that the contrast can be changed.
MARGIN_DB = 3.0


def spans_db(scene: Scene) -> np.ndarray:
    """The dB of the shades 1 and 255, as (end, band, 1, 1)."""
    ends = scene.levels_db[:MOST_BANDS, [1, 99]] + [-MARGIN_DB, MARGIN_DB]
    return ends.T[:, :, None, None].astype(np.float32)


def shades(power: np.ndarray, spans: np.ndarray) -> np.ndarray:
    return colours.shades(to_db(power[:MOST_BANDS]), spans)


def grey(shades: np.ndarray) -> np.ndarray:
    """The mean of the bands, which is less grainy than any one."""
    return shades[0] if len(shades) == 1 else (shades.sum(0, np.uint16) // len(shades)).astype(np.uint8)


def contrast(sample: np.ndarray) -> np.ndarray:
    """The brightness to give each grey."""
    low, high = np.percentile(sample[sample > 0], [1, 99.5]) if sample.any() else (1, 255)
    middle, half = (low + high) / 2, max((high - low) / 2, 20)
    return np.interp(np.arange(256), [middle - half, middle + half], [0, 255]).round().astype(np.uint8)


def write(scene: Scene, path: Path) -> None:
    spans, samples = spans_db(scene), []
    bands = [
        StoredBand(band.name, 0, tags={"span_db": json.dumps(ends)})
        for band, ends in zip(scene.bands, spans[..., 0, 0].T.tolist(), strict=False)
    ]

    def read(window: Window) -> np.ndarray:
        return shades(scene.raster.read(window), spans)

    with cog_writer(path, Layout(scene.grid, np.dtype(np.uint8), bands, shades=True), False) as write:
        step = max(1, round((scene.grid.height * scene.grid.width / 1e6) ** 0.5))
        for window, block in engine.blocks(read, scene.grid.window, "Drawing"):
            write(window, block)
            samples.append(grey(block[:, ::step, ::step]).ravel())
        write.tag(0, **{CONTRAST_TAG: contrast(np.concatenate(samples)).tobytes().hex()})


def shown(
    file: RasterFile, band: int | None, low: float, high: float
) -> tuple[Callable[[np.ndarray], np.ndarray], bytes]:
    """How to turn the file's shades into palette numbers, and that palette. A `band` of -1 is all, in colour."""

    def stretched(brightness: np.ndarray) -> np.ndarray:
        return np.clip((brightness - low) / max(high - low, 0.01), 0, 1)

    def of_band(index: int) -> np.ndarray:
        first, last = json.loads(file.bands[index].tags["span_db"])
        return stretched(
            ((np.arange(256) - 1) / 254 * (last - first) - MARGIN_DB) / max(last - first - 2 * MARGIN_DB, 1)
        )

    count = len(file.bands)
    if band is None or count == 1:
        usual = np.frombuffer(bytes.fromhex(file.bands[0].tags[CONTRAST_TAG]), np.uint8)
        return grey, _palette(stretched(usual / 255).repeat(3))
    if band >= 0:
        return itemgetter(min(band, count - 1)), _palette(of_band(min(band, count - 1)).repeat(3))
    # Speckle dithers by itself, so a palette's few steps of each colour do not show.
    order, weights = (0, 1, 2 % count), (COLOUR_STEPS[1] * COLOUR_STEPS[2], COLOUR_STEPS[2], 1)
    tables = [
        (np.rint(of_band(index) * (steps - 1)) * weight).astype(np.uint8)
        for index, steps, weight in zip(order, COLOUR_STEPS, weights, strict=True)
    ]

    def colour(block: np.ndarray) -> np.ndarray:
        red, green, blue = (table.take(block[index]) for table, index in zip(tables, order, strict=True))
        return (red + green + blue + 1) * (block[0] > 0)

    mixtures = np.indices(COLOUR_STEPS).reshape(3, -1).T / (np.array(COLOUR_STEPS) - 1)
    return colour, bytes(3) + _palette(mixtures)


def _palette(brightness: np.ndarray) -> bytes:
    return np.rint(255 * brightness).astype(np.uint8).tobytes()
