"""The connected patches of one class in a map of labels, and the segments that they lie on."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io.tiles import TILE_PX
from sarcover.kernels import regions
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.studio.boxes import enclose, row_runs
from sarcover.studio.index import SegmentIndex
from sarcover.studio.levels import joined


class Overlaps(NamedTuple):
    """A row for each area and segment that share pixels in a tile, with a box round those and one of them."""

    areas: np.ndarray
    ids: np.ndarray
    positions: np.ndarray
    pixels: np.ndarray
    boxes: np.ndarray
    points: np.ndarray


def find_areas(index: SegmentIndex, labels: ClassMap) -> Overlaps:
    """Areas are numbered from 0, and are whole across the tiles' seams. Labels on missing ground are left out."""
    tiles = list(index.extent.tiles(TILE_PX))
    parts, links, count = [], [np.empty((0, 2), np.int64)], 0
    waiting: dict[tuple[int, ...], np.ndarray] = {}
    for tile, (part, rims) in zip(tiles, engine.run(partial(_cut, index, labels), tiles, "Finding areas"), strict=True):
        rims = [np.where(rim < 0, -1, rim + count) for rim in rims]
        for axis, after in enumerate([(tile.bottom, tile.col), (tile.row, tile.right)]):
            if (before := waiting.pop((axis, *tile[:2]), None)) is not None:
                links.append(
                    np.unique(np.column_stack([before, rims[axis]])[np.minimum(before, rims[axis]) >= 0], axis=0)
                )
            waiting[axis, *after] = rims[axis + 2]
        parts.append(part._replace(areas=part.areas + count))
        count += part.areas.max(initial=-1) + 1
    found, pairs = Overlaps(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(links)
    classes = np.empty(count, np.int16)
    classes[found.areas] = found.positions
    return found._replace(areas=joined(pairs[classes[pairs[:, 0]] == classes[pairs[:, 1]]], count)[found.areas])


def _cut(index: SegmentIndex, labels: ClassMap, tile: Window) -> tuple[Overlaps, list[np.ndarray]]:
    """One tile's pieces of areas, and those along its top, left, bottom and right."""
    positions = labels.read(tile)
    ids = index.read(tile) if positions.max() != NO_CLASS else np.zeros(tile.shape, np.uint32)
    pieces = np.where(ids > 0, positions, NO_CLASS).astype(np.int32)
    regions.connect(pieces, np.empty(pieces.size, np.int32))
    keys, runs = row_runs(np.where(pieces < 0, -1, (pieces.astype(np.int64) << 32) + ids), tile)
    runs, keys = runs[keys >= 0], keys[keys >= 0]
    lengths = runs[:, 3] - runs[:, 1]
    order = np.argsort(-lengths, kind="stable")
    keys, longest, which = np.unique(keys[order], return_index=True, return_inverse=True)
    runs, lengths = runs[order], lengths[order]
    points = np.column_stack([runs[longest, 0], runs[longest, 1] + lengths[longest] // 2]).astype(np.int32)
    found = Overlaps(
        (keys >> 32).astype(np.int32),
        (keys % 2**32).astype(np.int32),
        positions[points[:, 0] - tile.row, points[:, 1] - tile.col],
        np.bincount(which, lengths).astype(np.int32),
        enclose(runs, which, len(keys)),
        points,
    )
    return found, [side.copy() for side in (pieces[0], pieces[:, 0], pieces[-1], pieces[:, -1])]
