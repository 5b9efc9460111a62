"""What is measured once for a whole scene, from a fixed sample of its ground."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sarcover import engine
from sarcover.core.keys import random_keys
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.kernels.decibels import SMALLEST_POWER, to_db
from sarcover.radar.looks import estimate_looks
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene

PATCH_PX = 128
PATCHES = 48
SCAN_SQUARES = 4
# Zero and negative power is raised to this percentile of the positive values. Where all the dark ground was clipped
# that percentile is bright, so the floor also stays below this share of their median.
FLOOR_PERCENTILE = 0.1
FLOOR_SHARE = 0.05


def survey(read: Callable[[Window], np.ndarray], extent: Window, patches: int = PATCHES) -> list[np.ndarray]:
    """Squares from all over an extent, in a fixed random order, until they hold enough pixels that are not NaN.

    A small scene is read whole, and a nearly empty one until its pixels are found.
    """
    squares = list(extent.tiles(PATCH_PX))
    queue = np.argsort(random_keys(0, *np.array(squares)[:, :2].T)).tolist()
    found: list[np.ndarray] = []
    size, pixels, scanned = patches, 0, False
    while queue and pixels < 0.5 * patches * PATCH_PX**2:
        # By now the search has cost as many reads as one pass in large blocks, which shows what is left to find.
        if not scanned and len(squares) - len(queue) > max(len(squares) // SCAN_SQUARES**2, 4 * patches):
            occupied, scanned = _occupied(read, extent), True
            queue, size = [index for index in queue if squares[index] in occupied], patches
        # In row order, which is the only fast one for a striped file.
        for patch in engine.run(read, [squares[index] for index in sorted(queue[:size])], "Surveying"):
            if valid := int(np.count_nonzero(~np.isnan(patch).all(axis=0))):
                found.append(patch)
                pixels += valid
        del queue[:size]
        size = patches if pixels else min(2 * size, 16 * patches)
    return found


def _occupied(read: Callable[[Window], np.ndarray], extent: Window) -> set[Window]:
    """The squares that hold any pixel that is not NaN."""

    def scan(block: Window) -> list[Window]:
        missing = np.isnan(read(block)).all(axis=0)
        return [square for square in block.tiles(PATCH_PX) if not missing[square.within(block)].all()]

    blocks = extent.tiles(SCAN_SQUARES * PATCH_PX)
    return {square for squares in engine.run(scan, blocks, "Looking for pixels") for square in squares}


def band_values(patches: Sequence[np.ndarray], band: int) -> np.ndarray:
    """A band's surveyed values, without the missing ones."""
    values = np.concatenate([np.empty(0, np.float32), *(patch[band].ravel() for patch in patches)])
    return values[~np.isnan(values)]


def percentiles(values: np.ndarray, wanted: np.ndarray | Sequence[float]) -> np.ndarray:
    """Nearest-rank percentiles, or NaN for no values. One sort is far quicker than many partitions."""
    if not values.size:
        return np.full(len(wanted), np.nan, np.float32)
    return np.sort(values)[np.rint(np.asarray(wanted) / 100 * (values.size - 1)).astype(int)]


def measure(raster: Raster, name: str, units: str = "power", extent: Window | None = None) -> Scene:
    """The scene for a raster of power: floored above zero, with its levels, and with looks where it has none.

    `extent` is the part that will be used, where that is not all of it.
    """
    patches = survey(raster.read, extent or raster.grid.window)
    bands, floors, levels = [], [], []
    for index, band in enumerate(raster.bands):
        values = band_values(patches, index)
        positive = values[values > 0]
        if 2 * positive.size < values.size:
            note(
                f"{name}: {1 - positive.size / values.size:.0%} of {band.name} has no power above zero when read as "
                f"{units}, and was taken as dark. Check --units and --nodata."
            )
        darkest, median = percentiles(positive, [FLOOR_PERCENTILE, 50])
        floors.append(np.fmax(min(darkest, FLOOR_SHARE * median), SMALLEST_POWER))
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
