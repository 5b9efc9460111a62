"""Lazy, immutable rasters of measurements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.cog import SUFFIXES, Layout, cog_writer
from sarcover.io.stored import StoredBand
from sarcover.kernels.blocks import block_means
from sarcover.rasters import views

# The quantities of sarcover's own outputs that are not backscatter.
DERIVED = "texture", "score", "segment"


@dataclass(frozen=True)
class Band:
    """A band's name, what it measures (such as power, picture, db, reflectance or score), its looks and its colour."""

    name: str
    quantity: str
    looks: float | None = None
    wavelength_nm: float | None = None


class Raster(ABC):
    """A grid, described bands and `read`. A step is a Raster that wraps another and reads its own halo."""

    grid: Grid
    bands: tuple[Band, ...]
    tags: Mapping[str, str] = {}

    @abstractmethod
    def read(self, window: Window) -> np.ndarray:
        """A new float32 array of (band, row, column) for a window inside the grid. NaN is missing."""

    def read_padded(self, window: Window) -> np.ndarray:
        """As `read`, with NaN wherever the window reaches past the grid."""
        inside = window.clip(self.grid.window)
        if inside == window:
            return self.read(window)
        padded = np.full((len(self.bands), *window.shape), np.nan, np.float32)
        if min(inside.shape):
            padded[:, *inside.within(window)] = self.read(inside)
        return padded

    @property
    def names(self) -> list[str]:
        return [band.name for band in self.bands]

    def to_numpy(self) -> np.ndarray:
        array = np.empty((len(self.bands), *self.grid.shape), np.float32)
        for window, block in engine.blocks(self.read, self.grid.window, "Computing"):
            array[:, *window.slices] = block
        return array

    def to_xarray(self) -> Any:
        quantities = {band.quantity for band in self.bands}
        units = {"units": quantities.pop()} if len(quantities) == 1 else {}
        return views.as_xarray(self.to_numpy(), self.grid, {**self.tags, **units}, self.names)

    def layout(self, tags: Mapping[str, str] | None = None) -> Layout:
        bands = [
            StoredBand(
                band.name,
                np.nan,
                unit="dB" if band.quantity == "db" else "",
                tags={"quantity": band.quantity}
                | ({"looks": f"{band.looks:.4g}"} if band.looks else {})
                | ({"wavelength": f"{band.wavelength_nm:g}", "wavelength_units": "nm"} if band.wavelength_nm else {}),
            )
            for band in self.bands
        ]
        return Layout(self.grid, np.dtype(np.float32), bands, {**self.tags, **(tags or {})})

    def write(self, path: PathLike, overwrite: bool = False, tags: Mapping[str, str] | None = None) -> None:
        """Write a Cloud Optimized GeoTIFF, with `tags` added to its metadata."""
        check_output(path, overwrite, SUFFIXES)
        with cog_writer(path, self.layout(tags), overwrite) as write:
            for window, block in engine.blocks(self.read, self.grid.window, "Writing"):
                write(window, block)

    def picture(self, longest_px: int = views.PICTURE_PX) -> np.ndarray:
        """A small RGBA image: radar power in grey or false colour, anything else by its first band."""
        values, radar = self.reduced(longest_px), self.bands[0].quantity in ("power", "picture")
        return views.north_up(views.radar_picture(values) if radar else views.stretch(values[:1]), self.grid)

    def reduced(self, longest_px: int) -> np.ndarray:
        """All of it, averaged until neither side is longer than this."""
        step = views.step_px(self.grid, longest_px)
        with engine.running(block_px=max(1, engine.current().block_px // step)):
            return (Averaged(self, step) if step > 1 else self).to_numpy()

    def _repr_png_(self) -> bytes:
        return views.as_png(self.picture())

    def __repr__(self) -> str:
        return f"<Raster {self.grid.height} x {self.grid.width}: {', '.join(self.names)}>"


class Averaged(Raster):
    """The mean of the valid pixels in each square of `factor`, on the coarser grid."""

    def __init__(self, source: Raster, factor: int) -> None:
        self.source, self.factor = source, factor
        self.grid, self.tags = source.grid.coarser(factor), source.tags
        self.bands = tuple(replace(band, looks=None) for band in source.bands)

    def read(self, window: Window) -> np.ndarray:
        result = np.empty((len(self.bands), *window.shape), np.float32)
        for part in window.tiles(max(1, 1024 // self.factor)):
            fine = self.source.read_padded(Window(*(self.factor * length for length in part)))
            result[:, *part.within(window)] = block_means(fine, self.factor)
        return result


class Selected(Raster):
    """Some of a raster's bands, in any order, and under new `names` if those are given."""

    def __init__(self, source: Raster, order: Sequence[int], names: Sequence[str] | None = None) -> None:
        self.source, self.order, self.grid, self.tags = source, list(order), source.grid, source.tags
        self.bands = tuple(source.bands[index] for index in order)
        if names is not None:
            self.bands = tuple(replace(band, name=name) for band, name in zip(self.bands, names, strict=True))

    def read(self, window: Window) -> np.ndarray:
        return self.source.read(window)[self.order]
