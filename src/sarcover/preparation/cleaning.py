"""The steps that are taken on a source's own pixels: averaging, flattening, the speckle filter and thermal noise."""

from collections.abc import Sequence

import numpy as np

from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.preparation.options import Preparation
from sarcover.preparation.source import Source
from sarcover.radar.illumination import Illumination
from sarcover.radar.relief import Relief
from sarcover.radar.speckle import SpeckleFilter
from sarcover.radar.survey import measure
from sarcover.rasters.raster import Averaged, Raster, Selected


def cleaned(
    source: Source, names: Sequence[str], options: Preparation, relief: Relief | None, factor: int, extent: Window
) -> "Cleaned":
    """A source's bands, `factor` times coarser, then its layover and shadow. `extent` is the part that is wanted."""
    raster = source.power(names)
    if factor > 1:
        raster = Averaged(raster, factor)
    if source.geometry and relief and (options.flatten or {"layover", "shadow"} & set(options.layers)):
        raster = _Lit(raster, Illumination(source.geometry, relief, factor), options)
    speckle = None
    if earlier := source.tags.get("speckle_filter"):
        if options.speckle != "none":
            note(f"{source.name} is already filtered ({earlier}), so it is not filtered again.")
    elif options.speckle != "none":
        scene = measure(Selected(raster, range(len(names))), source.name, extent=Window.around(*extent.cells(factor)))
        speckle = SpeckleFilter(scene, options.speckle, options.speckle_window)
    return Cleaned(raster, len(names), speckle)


class Cleaned(Raster):
    """Filtered, and then rid of thermal noise, which may leave power below zero.

    In that order, since speckle multiplies signal and noise together: what is left after subtracting is no longer
    speckled in the way that a filter expects.
    """

    def __init__(self, source: Raster, count: int, speckle: SpeckleFilter | None) -> None:
        self.source, self.count, self.speckle, self.grid = source, count, speckle, source.grid
        self.bands = tuple(band for band in source.bands if band.quantity != "noise")
        self.denoised = len(self.bands) < len(source.bands)
        self.tags = {"speckle_filter": speckle.tags["speckle_filter"]} if speckle else {}

    def read(self, window: Window) -> np.ndarray:
        wider = window.grow(self.speckle.halo_px if self.speckle else 0)
        block, count = self.source.read_padded(wider), self.count
        power, rest = (
            self.speckle.apply(block[:count]) if self.speckle else block[:count],
            block[count:, *window.within(wider)],
        )
        if self.denoised:
            power -= rest[:count]
            rest = rest[count:]
        return np.concatenate([power, rest]) if len(rest) else power


class _Lit(Raster):
    def __init__(self, source: Raster, illumination: Illumination, options: Preparation) -> None:
        self.source, self.illumination, self.flatten, self.grid = source, illumination, options.flatten, source.grid
        self.layers = [index for index, band in enumerate(illumination.bands) if band.name in options.layers]
        self.bands = (*source.bands, *(illumination.bands[index] for index in self.layers))

    def read(self, window: Window) -> np.ndarray:
        values, light = self.source.read(window), self.illumination.read(window)
        light[:, np.isnan(values[0])] = np.nan
        return np.concatenate([values / light[0] if self.flatten else values, light[self.layers]])
