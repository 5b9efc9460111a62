"""The connected patches of one class in a map of labels, and the segments that they lie on.

Roads join all that they touch into one area, so an area also falls into parts: its broad stretches and its thin ones.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io.tiles import TILE_PX
from sarcover.kernels import regions
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.studio.boxes import enclose, row_runs
from sarcover.studio.index import SegmentIndex
from sarcover.studio.levels import boundaries, joined

# Ground is broad where a square of one class with this side fits, and as far round that as its corners may reach.
BROAD_PX, CORNERS_PX = 9, 13


class Overlaps(NamedTuple):
    """A row for each part of an area and segment that share pixels in a tile, with their box and one of them."""

    areas: np.ndarray
    parts: np.ndarray
    ids: np.ndarray
    positions: np.ndarray
    pixels: np.ndarray
    boxes: np.ndarray
    points: np.ndarray


class _Pieces(NamedTuple):
    """One tile's pieces of parts. A kind is twice the class, plus 1 if broad. Rims are top, left, bottom and right."""

    overlaps: Overlaps
    kinds: np.ndarray
    touching: np.ndarray
    rims: list[np.ndarray]


def find_areas(index: SegmentIndex, labels: ClassMap) -> Overlaps:
    """Areas and parts are numbered from 0, and are whole across seams. Labels on missing ground are left out."""
    tiles = list(index.extent.tiles(TILE_PX))
    rows, kinds, touching, count = [], [], [], 0
    waiting: dict[tuple[int, ...], np.ndarray] = {}
    for tile, own in zip(tiles, engine.run(partial(_cut, index, labels), tiles, "Finding areas"), strict=True):
        rims = [np.where(rim < 0, -1, rim + count) for rim in own.rims]
        for axis, after in enumerate([(tile.bottom, tile.col), (tile.row, tile.right)]):
            if (before := waiting.pop((axis, *tile[:2]), None)) is not None:
                facing = np.column_stack([before, rims[axis]])
                touching.append(np.unique(facing[facing.min(axis=1) >= 0], axis=0))
            waiting[axis, *after] = rims[axis + 2]
        rows.append(own.overlaps._replace(parts=own.overlaps.parts + count))
        kinds.append(own.kinds)
        touching.append(own.touching + count)
        count += len(own.kinds)
    found, pairs = Overlaps(*map(np.concatenate, zip(*rows, strict=True))), np.concatenate(touching)
    first, second = np.concatenate(kinds)[pairs].T
    areas, parts = (joined(pairs[same], count)[found.parts] for same in (first // 2 == second // 2, first == second))
    return found._replace(areas=areas, parts=parts)


def _kinds(index: SegmentIndex, labels: ClassMap, tile: Window) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's kind, or -1, and its segment."""
    around = tile.grow(BROAD_PX // 2 + CORNERS_PX // 2).clip(index.extent)
    positions, inner = labels.read(around), tile.within(around)
    if positions[inner].max() == NO_CLASS:
        return np.full(tile.shape, -1, np.int32), np.zeros(tile.shape, np.uint32)
    cores = minimum_filter(positions, BROAD_PX) == maximum_filter(positions, BROAD_PX)
    broad = maximum_filter(np.where(cores, positions, NO_CLASS), CORNERS_PX) == positions
    broad |= minimum_filter(np.where(cores & (positions >= 0), positions, 2**15 - 1), CORNERS_PX) == positions
    ids, kinds = index.read(tile), 2 * positions[inner].astype(np.int32) + broad[inner]
    return np.where((ids > 0) & (kinds >= 0), kinds, -1), ids


def _cut(index: SegmentIndex, labels: ClassMap, tile: Window) -> _Pieces:
    kinds, ids = _kinds(index, labels, tile)
    pieces = kinds.copy()
    count = regions.connect(pieces, np.empty(pieces.size, np.int32))
    keys, runs = row_runs(np.where(pieces < 0, -1, (pieces.astype(np.int64) << 32) + ids), tile)
    runs, keys = runs[keys >= 0], keys[keys >= 0]
    order = np.argsort(runs[:, 1] - runs[:, 3], kind="stable")
    runs, lengths = runs[order], runs[order, 3] - runs[order, 1]
    keys, longest, which = np.unique(keys[order], return_index=True, return_inverse=True)
    points = np.column_stack([runs[longest, 0], runs[longest, 1] + lengths[longest] // 2]).astype(np.int32)
    parts, piece_kinds = (keys >> 32).astype(np.int32), np.empty(count, np.int32)
    piece_kinds[parts] = kinds[points[:, 0] - tile.row, points[:, 1] - tile.col]
    overlaps = Overlaps(
        areas=parts,
        parts=parts,
        ids=(keys % 2**32).astype(np.int32),
        positions=(piece_kinds[parts] // 2).astype(np.int16),
        pixels=np.bincount(which, lengths).astype(np.int32),
        boxes=enclose(runs, which, len(keys)),
        points=points,
    )
    rims = [side.copy() for side in (pieces[0], pieces[:, 0], pieces[-1], pieces[:, -1])]
    return _Pieces(overlaps, piece_kinds, boundaries(pieces, count)[:, :2], rims)
