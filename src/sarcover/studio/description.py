"""What the quick model knows of a segment: its own backscatter, that of its groups, and that of its surroundings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_cdt

from sarcover.core.runs import runs
from sarcover.core.window import Window
from sarcover.features.context import fill_scales, scale_names, with_ratios
from sarcover.kernels import regions
from sarcover.kernels.decibels import to_db
from sarcover.rasters.raster import Raster
from sarcover.studio.finest import Finest
from sarcover.studio.levels import gathered, pooled

SCALES_PX = 2, 4, 8, 16
# The low bits of a pixel's depth hold its place, so that the greatest depth says where it is.
PLACE_BITS = 44


class Measures(NamedTuple):
    """The segments of one tile. A row of `sums` is pixels, then each band's power, dB and dB squared."""

    ids: np.ndarray
    sums: np.ndarray
    context: np.ndarray
    depths: np.ndarray
    edges: np.ndarray


def context_count(raster: Raster) -> int:
    return len(scale_names(raster.names, SCALES_PX))


def measure(raster: Raster, finest: Finest, tile: Window) -> Measures:
    """Totals over the tile's pixels, and the boundaries inside it and along its bottom and right."""
    reach = Window(tile.row, tile.col, tile.height + 1, tile.width + 1).clip(raster.grid.window)
    firsts, lengths = runs(finest.read(reach))
    ids, numbers = np.unique(np.append(firsts, 0), return_inverse=True)
    around = np.repeat(numbers[:-1].astype(np.int32) - 1, lengths).reshape(reach.shape)
    ids, labels = ids[1:].astype(np.int32), around[tile.within(reach)]
    sides = np.empty((2 * around.size + 1, 3), np.int32)
    edges = gathered(sides[: regions.find_edges(around, sides)], len(ids))
    edges[:, :2] = ids[edges[:, :2]]

    power, context = raster.read(tile), np.empty((context_count(raster), *tile.shape), np.float32)
    fill_scales(raster, SCALES_PX, tile, context)
    db = to_db(power)
    sums = regions.totals(labels, np.concatenate([power, db, db * db]), len(ids))
    depths = _depths(labels, len(ids), tile, raster.grid.width)
    return Measures(ids, sums, regions.totals(labels, context, len(ids))[:, 1:], depths, edges)


def inner_points(depths: np.ndarray, width: int) -> np.ndarray:
    return np.column_stack(np.divmod(depths % 2**PLACE_BITS, width)).astype(np.int32)


def statistics(sums: np.ndarray, groups: np.ndarray) -> Iterator[np.ndarray]:
    """For each segment, its group's mean power in dB with the ratios, its spread and peaks, and its size."""
    totals = pooled(sums, groups).T
    power, db, squares = np.split(totals[1:] / totals[0], 3)
    spread = np.sqrt(np.maximum(squares - db * db, 0))
    for column in *with_ratios(list(to_db(power))), *spread, *(to_db(power) - db), np.log(totals[0]):
        yield column[groups]


def _depths(labels: np.ndarray, count: int, tile: Window, width: int) -> np.ndarray:
    """For each segment, how far its innermost pixel is from its outline or the tile's, and which pixel that is."""
    padded = np.pad(labels, 1, constant_values=-2)
    inside = (padded[:-2, 1:-1] == labels) & (padded[2:, 1:-1] == labels)
    inside &= (padded[1:-1, :-2] == labels) & (padded[1:-1, 2:] == labels)
    rows, cols = np.ogrid[tile.slices]
    depth = distance_transform_cdt(inside, "taxicab").astype(np.int64) + 1
    deepest = np.zeros(count + 1, np.int64)
    np.maximum.at(deepest, labels.ravel(), ((depth << PLACE_BITS) + rows * width + cols).ravel())
    return deepest[:-1]
