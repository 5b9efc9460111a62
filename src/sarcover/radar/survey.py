"""What is measured once for a whole scene, from a fixed sample of its ground."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.keys import random_keys
from sarcover.core.window import Window
from sarcover.kernels.decibels import SMALLEST_POWER, to_db
from sarcover.radar.looks import estimate_looks
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene

PATCH_PX = 128
PATCHES = 48
# Zero and negative power is raised to this percentile of the positive values.
FLOOR_PERCENTILE = 0.1


def survey(read: Callable[[Window], np.ndarray], grid: Grid, patches: int = PATCHES) -> list[np.ndarray]:
    """Squares from all over the grid, in a fixed random order, until they hold enough pixels that are not NaN.

    A small scene is read whole, and a nearly empty one until its pixels are found.
    """
    squares = list(grid.window.tiles(PATCH_PX))
    order = np.argsort(random_keys(0, *np.array(squares)[:, :2].T))
    found: list[np.ndarray] = []
    start, size, pixels = 0, patches, 0
    while start < len(order) and pixels < 0.5 * patches * PATCH_PX**2:
        # In row order, which is the only fast one for a striped file.
        for patch in engine.run(read, [squares[i] for i in sorted(order[start : start + size])], "Surveying"):
            if valid := int(np.count_nonzero(~np.isnan(patch).all(axis=0))):
                found.append(patch)
                pixels += valid
        start += size
        size = patches if pixels else min(2 * size, 16 * patches)
    return found


def band_values(patches: Sequence[np.ndarray], band: int) -> np.ndarray:
    """A band's surveyed values, without the missing ones."""
    values = np.concatenate([np.empty(0, np.float32), *(patch[band].ravel() for patch in patches)])
    return values[~np.isnan(values)]


def percentiles(values: np.ndarray, wanted: np.ndarray | Sequence[float]) -> np.ndarray:
    """Nearest-rank percentiles, or NaN for no values. One sort is far quicker than many partitions."""
    if not values.size:
        return np.full(len(wanted), np.nan, np.float32)
    return np.sort(values)[np.rint(np.asarray(wanted) / 100 * (values.size - 1)).astype(int)]


def measure(raster: Raster, name: str, units: str = "power") -> Scene:
    """The scene for a raster of power: floored above zero, with its levels, and with looks where it has none."""
    patches = survey(raster.read, raster.grid)
    bands, floors, levels = [], [], []
    for index, band in enumerate(raster.bands):
        values = band_values(patches, index)
        floors.append(np.fmax(percentiles(values[values > 0], [FLOOR_PERCENTILE])[0], SMALLEST_POWER))
        levels.append(to_db(percentiles(np.where(values > 0, values, floors[-1]), np.arange(101))))
        bands.append(replace(band, looks=band.looks or estimate_looks([patch[index] for patch in patches])))
    return Scene(_Floored(raster, tuple(bands), np.array(floors, np.float32)), name, np.array(levels), units)


class _Floored(Raster):
    def __init__(self, source: Raster, bands: tuple[Band, ...], floors: np.ndarray) -> None:
        self.source, self.floors = source, floors[:, None, None]
        self.grid, self.bands, self.tags = source.grid, bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        power = self.source.read(window)
        np.copyto(power, self.floors, where=power <= 0)
        return power
