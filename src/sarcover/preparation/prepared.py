"""The whole chain as one Raster, and the order in which to read it."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from sarcover import engine
from sarcover.core.earth import earth_centred
from sarcover.core.errors import InputError, listing
from sarcover.core.grid import LONLAT
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.io.raster_file import MEGABYTE, reserve_cache
from sarcover.preparation.cleaning import cleaned
from sarcover.preparation.options import Preparation
from sarcover.preparation.siting import Site
from sarcover.preparation.source import Source
from sarcover.radar.geocoding import ANGLES, TerrainCorrected
from sarcover.radar.geometry import Geometry
from sarcover.radar.terrain import OwnHeights
from sarcover.rasters.bilinear import Resampled
from sarcover.rasters.raster import Averaged, Band, Raster
from sarcover.rasters.scene import TERRAIN

# Where noise removal leaves less than this, it is raised to it (-50 dB), so that calm water stays valid and dark.
DARKEST = np.float32(1e-5)
# A coarser pixel is the mean of at least this many samples along each side. Finer sources are averaged to suit first.
SAMPLES = 4
# How far real terrain commonly is from a product's own heights.
OWN_HEIGHT_ERROR_M = 100


class Prepared(Raster):
    """Where sources overlap, the first that has a value gives it, since a mean of two would have other speckle."""

    def __init__(self, sources: Sequence[Source], site: Site, options: Preparation) -> None:
        self.sources = [sources[index] for index in site.extents]
        self.grid, self.options, self.names_of_power = site.grid, options, _common_bands(self.sources)
        self.tags = _common_tags(self.sources)
        self._parts: list[Raster] = []
        self._denoised, self._coarsening = False, 1
        for source, extent in zip(self.sources, site.extents.values(), strict=True):
            self._parts.append(self._chain(source, site, extent))
        self.bands = tuple(Band(band.name, band.quantity) for band in self._parts[0].bands)

    def read(self, window: Window) -> np.ndarray:
        values, count = self._parts[0].read(window), len(self.names_of_power)
        for part in self._parts[1:]:
            if (lacking := np.isnan(values[:count]).any(axis=0)).any():
                other = part.read(window)
                np.copyto(
                    values, other, where=lacking & (~np.isnan(other[:count]).any(axis=0) | np.isnan(values).all(axis=0))
                )
        if self._denoised:
            np.maximum(values[:count], DARKEST, out=values[:count])
        for plane, band in zip(values[count:], self.bands[count:], strict=True):
            if band.name in TERRAIN:
                np.rint(plane, out=plane)
        return values

    def blocks(self) -> list[Window]:
        """In the order of the image's lines, so that a striped file is read once from top to bottom."""
        blocks = list(self.grid.window.tiles(max(16, engine.current().block_px // self._coarsening)))
        if not any(source.geometry for source in self.sources):
            return blocks
        top, left, height, width = np.array(blocks).T
        points = earth_centred(*self.grid.to_world(top + height / 2, left + width / 2, LONLAT))
        keys = np.zeros((2, len(blocks)))
        for index, source in reversed(list(enumerate(self.sources))):
            if source.geometry:
                times_s = source.geometry.orbit.abreast(points)
                own = (np.abs(times_s / source.geometry.line_s / source.grid.height - 0.5) < 0.55) | (
                    index == len(self.sources) - 1
                )
                keys[0, own], keys[1, own] = times_s[own], index
        return [blocks[index] for index in np.lexsort(keys)]

    def _chain(self, source: Source, site: Site, extent: Window) -> Raster:
        ratio = (self.grid.pixel_size_m or 1) / source.spacing_m
        factor = max(1, int(ratio / SAMPLES + 0.02))
        samples = max(1, ceil(ratio / factor - 0.2))
        self._coarsening = max(self._coarsening, samples * factor)
        fine = self.grid.finer(samples) if samples > 1 else self.grid
        reserve_cache(
            min(768 * MEGABYTE, 4 * source.grid.width * len(self.names_of_power) * engine.current().block_px * 2)
        )
        image = cleaned(source, self.names_of_power, self.options, site.relief, factor, extent)
        self._denoised |= image.denoised
        self.tags = {**self.tags, **image.tags}
        if geometry := source.geometry:
            if not site.relief:
                _note_own_heights(source.name, geometry)
            angles = [name for name in ANGLES if name in self.options.layers]
            placed: Raster = TerrainCorrected(
                image, geometry, factor, site.relief or OwnHeights(geometry), fine, angles
            )
        else:
            placed = Resampled(image, fine)
        return Averaged(placed, samples) if samples > 1 else placed


def _common_bands(sources: Sequence[Source]) -> list[str]:
    names = [name for name in sources[0].bands if all(name in source.bands for source in sources)]
    held = "; ".join(f"{source.name} has {', '.join(source.bands)}" for source in sources)
    if not names:
        raise InputError(f"The products have no polarisation in common, so they cannot be mosaicked: {held}.")
    if any(len(source.bands) > len(names) for source in sources):
        note(f"The mosaic has only {', '.join(names)}: {held}.")
    return names


def _common_tags(sources: Sequence[Source]) -> dict[str, str]:
    values = {
        key: list(dict.fromkeys(source.tags.get(key, "none") for source in sources))
        for source in sources
        for key in source.tags
    }
    for key in "radar_band", "calibration", "speckle_filter":
        if len(values.get(key, ())) > 1:
            raise InputError(
                f"The products differ in {key.replace('_', ' ')} ({listing(values[key])}), so they cannot be mosaicked."
            )
    if len(values.get("orbit_direction", ())) > 1:
        note("The mosaic mixes ascending and descending passes, in which slopes and buildings look different.")
    tags = {key: own[0] for key, own in values.items() if len(own) == 1}
    if "products" in values:
        tags |= {"products": ", ".join(values["products"]), "start_time": min(values.get("start_time", ["none"]))}
    return tags


def _note_own_heights(name: str, geometry: Geometry) -> None:
    shift_m = OWN_HEIGHT_ERROR_M / np.tan(np.radians(geometry.incidence_deg[0]))
    heights = geometry.own_heights[0]
    own = f"{heights.min():.0f} to {heights.max():.0f} m" if np.ptp(heights) >= 1 else f"{heights.mean():.0f} m"
    note(
        f"{name} was geocoded at its own heights ({own}), with no DEM. Ground that is {OWN_HEIGHT_ERROR_M} m above or "
        f"below them is off by up to {shift_m:.0f} m, or {shift_m / geometry.spacing_m:.0f} pixels."
    )
