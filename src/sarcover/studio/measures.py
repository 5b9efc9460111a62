"""One pass over the pixels, for all that the index needs of each segment."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_cdt

from sarcover import engine
from sarcover.core.runs import runs
from sarcover.core.window import Window
from sarcover.features.context import fill_scales, scale_names
from sarcover.io.tiles import TILE_PX
from sarcover.kernels import regions
from sarcover.kernels.decibels import to_db
from sarcover.rasters.raster import Raster
from sarcover.studio.finest import Finest
from sarcover.studio.levels import boundaries

SCALES_PX = 2, 4, 8
# The low bits of a pixel's depth hold its place, so that the greatest depth says where it is.
PLACE_BITS = 44


class Measures(NamedTuple):
    """A row for each segment, and the `edges` between them as in `kernels.regions`.

    A row of `sums` is pixels, then each band's power, dB and dB squared. `context` totals what `fill_scales` gives.
    `depths` tell where the inner points are.
    """

    sums: np.ndarray
    context: np.ndarray
    depths: np.ndarray
    edges: np.ndarray


def measure(raster: Raster, finest: Finest) -> Measures:
    """Rows go by id. The first, for missing ground, is zeros."""
    size = finest.count + 1
    sums, depths, edges = np.zeros((size, 1 + 3 * len(raster.bands))), np.zeros(size, np.int64), []
    context = np.zeros((size, len(scale_names(raster.names, SCALES_PX))), np.float32)
    tiles = raster.grid.window.tiles(TILE_PX)
    for ids, part in engine.run(partial(_measure_tile, raster, finest), tiles, "Describing segments"):
        sums[ids] += part.sums
        context[ids] += part.context
        depths[ids] = np.maximum(depths[ids], part.depths)
        edges.append(part.edges)
    return Measures(sums, context, depths, np.concatenate(edges))


def _measure_tile(raster: Raster, finest: Finest, tile: Window) -> tuple[np.ndarray, Measures]:
    """The ids in a tile and just past its bottom and right, with which it shares boundaries, and their measures."""
    reach = Window(tile.row, tile.col, tile.height + 1, tile.width + 1).clip(raster.grid.window)
    firsts, lengths = runs(finest.read(reach))
    ids, numbers = np.unique(np.append(firsts, 0), return_inverse=True)
    around = np.repeat(numbers[:-1].astype(np.int32) - 1, lengths).reshape(reach.shape)
    ids, labels = ids[1:].astype(np.int32), around[tile.within(reach)]
    edges = boundaries(around, len(ids))
    edges[:, :2] = ids[edges[:, :2]]

    power = raster.read(tile)
    context = np.empty((len(scale_names(raster.names, SCALES_PX)), *tile.shape), np.float32)
    fill_scales(raster, SCALES_PX, tile, context)
    db = to_db(power)
    sums = regions.totals(labels, np.concatenate([power, db, db * db]), len(ids))
    depths = _depths(labels, len(ids), tile, raster.grid.width)
    return ids, Measures(sums, regions.totals(labels, context, len(ids))[:, 1:], depths, edges)


def inner_points(depths: np.ndarray, width: int) -> np.ndarray:
    return np.column_stack(np.divmod(depths % 2**PLACE_BITS, width)).astype(np.int32)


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
