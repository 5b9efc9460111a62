"""Stored pixels as physical values, and those as linear power."""

from collections.abc import Mapping, Sequence

import numpy as np

from sarcover.core.window import Window
from sarcover.io.stored import Stored
from sarcover.kernels.decibels import from_db
from sarcover.rasters.raster import Band, Raster
from sarcover.sensors.border import Border

# Fill values that programs write without declaring them. No backscatter is near any, in any units.
FILLS = -999, -9999, -32767, -32768, -99999, -999999
HUGE = 1e18


class Values(Raster):
    """Chosen bands of a file, scaled, with NaN for all that is missing.

    `nodata` replaces the declared no-data values, and "none" drops them. With `through_palette`, the
    bands are a palette's red, green and blue.
    """

    def __init__(
        self, stored: Stored, chosen: Sequence[int], nodata: float | str | None = None, through_palette: bool = False
    ) -> None:
        self.stored, self.chosen, self.grid = stored, list(chosen), stored.grid
        self.palette = stored.palette if through_palette else None
        self.stored_bands = [stored.bands[0 if self.palette is not None else index] for index in chosen]
        self.bands = tuple(Band(band.name, "value") for band in self.stored_bands)
        self.nodata = [
            None if nodata == "none" else band.nodata if nodata is None else float(nodata) for band in self.stored_bands
        ]

    def read(self, window: Window) -> np.ndarray:
        block = self.stored.read(window)
        values = np.empty((len(self.chosen), *window.shape), np.float32)
        for out, index, band, nodata in zip(values, self.chosen, self.stored_bands, self.nodata, strict=True):
            plane = block[0 if self.palette is not None else index]
            with np.errstate(over="ignore"):
                out[:] = plane.data if self.palette is None else self.palette[:, index].take(plane.data, mode="clip")
                if band.is_scaled:
                    out *= band.scale
                    out += band.offset
                if nodata is not None and not np.isnan(nodata):
                    out[plane.data == nodata] = np.nan
            if plane.mask is not np.ma.nomask:
                out[plane.mask] = np.nan
            out[np.isinf(out)] = np.nan
        return values


def unscaled(stored: Stored, order: Sequence[int], window: Window, nodata: Sequence[float | None]) -> np.ndarray:
    """Some bands' stored numbers as float32, with NaN for what is masked, infinite, a fill or that band's `nodata`."""
    block = stored.read_bands(window, order)
    with np.errstate(over="ignore"):
        values = block.data.astype(np.float32, order="C")
        for out, plane, value in zip(values, block.data, nodata, strict=True):
            if value is not None and not np.isnan(value):
                out[plane == value] = np.nan
    if block.mask is not np.ma.nomask:
        np.copyto(values, np.nan, where=block.mask)
    return values if block.dtype.kind == "u" else without_fill(values)


class Power(Raster):
    """Values in the given units as linear power. Zero and negative power stays as it is."""

    def __init__(
        self, values: Values, units: str, bands: tuple[Band, ...], border: Border | None, tags: Mapping[str, str]
    ) -> None:
        self.values, self.units, self.border = values, units, border
        self.grid, self.bands, self.tags = values.grid, bands, tags

    def read(self, window: Window) -> np.ndarray:
        values = without_fill(self.values.read(window))
        if self.border is not None and (mask := self.border.mask(window)) is not None:
            values[:, mask] = np.nan
        if self.units == "db":
            values = from_db(values)
        elif self.units == "picture":
            # Grey is taken as amplitude, from the middle of its step, so that black has a logarithm.
            dtype = self.values.stored.dtype
            values = np.square((values + 0.5) / np.float32(65536 if dtype == np.uint16 else 256))
        elif self.units == "amplitude":
            values = np.square(np.maximum(values, 0))
        # The kernels square power, which must stay finite.
        return np.minimum(values, np.float32(HUGE), out=values)


def without_fill(values: np.ndarray) -> np.ndarray:
    if np.fmin.reduce(values, axis=None) <= FILLS[0] or np.fmax.reduce(values, axis=None) > HUGE:
        values[np.isin(values, FILLS) | (np.abs(values) > HUGE)] = np.nan
    return values
