"""Optical images in colour, and temperatures and likelihoods on a ramp. They are stored as bytes, and 0 is missing."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io.cog import Layout, cog_writer
from sarcover.io.stored import StoredBand
from sarcover.rasters.raster import Raster
from sarcover.workspace.results import Ramp

ZERO_CELSIUS_K = 273.15
# Most ground is far darker than the brightest roofs, so the middle tones are lifted.
GAMMA = 0.75
HEAT = ["#313695ff", "#74add1ff", "#ffffbfff", "#f46d43ff", "#a50026ff"]
# It fades out below the threshold, so that the ground shows wherever the model finds nothing.
LIKELIHOOD = Ramp(
    colours=["#2c7bb600", "#2c7bb670", "#ffe14dff", "#f46d43ff", "#a50026ff"],
    low=0,
    high=1,
    unit="likelihood",
    threshold=0.5,
)


def colour_spans(sample: np.ndarray) -> np.ndarray:
    """The values to show as black and as white, as (end, band, 1, 1)."""
    valid = sample[:, np.isfinite(sample).all(axis=0)]
    low, high = np.percentile(valid, [0.5, 99.5], axis=1) if valid.size else np.indices((2, len(sample)))[0]
    return np.array([low, np.maximum(high, low + 1e-6)], np.float32)[..., None, None]


def heat_ramp(kelvin: np.ndarray) -> Ramp:
    """Its ends are whole degrees, and so are the steps between."""
    low, high = colour_spans(kelvin).ravel() - ZERO_CELSIUS_K
    steps = len(HEAT) - 1
    start = np.floor(low)
    return Ramp(colours=HEAT, low=start, high=start + steps * np.ceil((high - start + 1e-3) / steps), unit="celsius")


def ramp_spans(ramp: Ramp) -> np.ndarray:
    """As `colour_spans`, in the units of the stored values."""
    return np.array([ramp.low, ramp.high]).reshape(2, 1, 1, 1) + ZERO_CELSIUS_K * (ramp.unit == "celsius")


def shades(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    low, high = spans
    scaled = np.clip((values - low) * (254 / (high - low)) + 1.5, 1, 255)
    scaled[:, np.isnan(scaled).any(axis=0)] = 0
    return scaled.astype(np.uint8)


def write(raster: Raster, spans: np.ndarray, path: Path) -> None:
    def read(window: Window) -> np.ndarray:
        return shades(raster.read(window), spans)

    layout = Layout(raster.grid, np.dtype(np.uint8), [StoredBand(name, 0) for name in raster.names], shades=True)
    with cog_writer(path, layout, False) as write:
        for window, block in engine.blocks(read, raster.grid.window, "Drawing"):
            write(window, block)


def painter(ramp: Ramp | None, low: float = 0, high: float = 1) -> Callable[[np.ndarray], np.ndarray]:
    """From shades to RGBA: one band through a ramp, or three as they are. The contrast runs from `low` to `high`."""
    levels = np.clip(((np.arange(256) - 1) / 254 - low) / max(high - low, 0.01), 0, 1)
    if ramp:
        stops = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp.colours])
        table = np.column_stack([np.interp(levels, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])
        table = np.vstack([np.zeros(4), table[1:]]).round().astype(np.uint8)
        return lambda block: table.take(block[0], axis=0)
    tones = np.rint(255 * levels**GAMMA).astype(np.uint8)
    return lambda block: np.dstack([*tones.take(block), (block[0] > 0) * np.uint8(255)])
