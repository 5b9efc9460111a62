"""Confusion counts kept apart by where they fell, and the blocks of ground that a bootstrap draws from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sarcover.assess.folds import find_sites
from sarcover.core.grid import Grid
from sarcover.core.runs import runs
from sarcover.rasters.classmap import NO_CLASS

# Tiles begin at this side, and double for as long as there are more than the most, so that memory stays flat.
TILE_PX, MOST_TILES = 8, 4096
# Blocks are the largest that are worth this many equal ones. Large blocks hold more of the errors that go together.
WANTED_BLOCKS, LEAST_BLOCK_PX = 14, 16
# An island is connected test ground with at most this share of the labels, and under half of its place's extent.
ISLAND_SHARE = 0.4
# Of a tile's row or column, which is counted from far outside the grid so that it is never negative.
_SPAN = 2**18
_PACKING = np.array([_SPAN**2, _SPAN, 1])


class Frame(NamedTuple):
    """The place that a scene shows, and the grid on which that place is cut into tiles."""

    site: int
    reference: Grid


def frames_of(grids: Sequence[Grid]) -> list[Frame]:
    """Scenes of one place share the coarsest one's tiles: two dates of a field are no second field."""
    sites = find_sites(grids)
    coarsest = dict(sorted(zip(sites, grids, strict=True), key=lambda pair: pair[1].pixel_size_m or 0))
    return [Frame(site, coarsest[site]) for site in sites]


class GroundCounts(NamedTuple):
    """A row of `entries` is a site, a tile's row and column, a reference class and a mapped one, or NO_CLASS."""

    entries: np.ndarray
    counts: np.ndarray
    tile_px: int
    pixel_size_m: float | None

    def of_classes(self, kept: np.ndarray) -> "GroundCounts":
        own = kept[self.entries[:, 3]]
        return self._replace(entries=self.entries[own], counts=self.counts[own])


class Counter:
    """Gathers `GroundCounts`. The order in which they are added changes nothing."""

    def __init__(self, frames: Sequence[Frame], classes: int) -> None:
        self.frames, self.shape, self.factor = frames, (_SPAN, _SPAN, classes, classes + 1), 1
        self._sites: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def add(self, scene: int, keys: np.ndarray, counts: np.ndarray) -> None:
        self._merge(self.frames[scene].site, self._coarser(keys, self.factor), counts)
        while self._tiles() > MOST_TILES + 4 * len(self.frames):
            self.factor *= 2
            self._sites = {
                site: _summed(self._coarser(own, 2), amounts) for site, (own, amounts) in self._sites.items()
            }

    def result(self) -> GroundCounts:
        entries, counts = [np.empty((0, 5), np.int32)], [np.empty(0, np.int64)]
        for site, (keys, amounts) in sorted(self._sites.items()):
            found = np.column_stack([np.full(len(keys), site), *np.unravel_index(keys, self.shape)])
            entries.append((found - [0, _SPAN // 2, _SPAN // 2, 0, 1]).astype(np.int32))
            counts.append(amounts)
        size_m = self.frames[0].reference.pixel_size_m
        return GroundCounts(np.concatenate(entries), np.concatenate(counts), TILE_PX * self.factor, size_m)

    def _merge(self, site: int, keys: np.ndarray, counts: np.ndarray) -> None:
        earlier, amounts = self._sites.get(site, (keys[:0], counts[:0]))
        self._sites[site] = _summed(np.concatenate([earlier, keys]), np.concatenate([amounts, counts]))

    def _coarser(self, keys: np.ndarray, factor: int) -> np.ndarray:
        if factor == 1:
            return keys
        *places, reference, mapped = np.unravel_index(keys, self.shape)
        rows, cols = ((axis - _SPAN // 2) // factor + _SPAN // 2 for axis in places)
        return np.ravel_multi_index((rows, cols, reference, mapped), self.shape)

    def _tiles(self) -> int:
        pairs = self.shape[2] * self.shape[3]
        return sum(int(np.count_nonzero(np.diff(keys // pairs, prepend=-1))) for keys, _ in self._sites.values())


def count_places(
    rows: np.ndarray, cols: np.ndarray, reference: np.ndarray, mapped: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The keys and counts that a `Counter` takes, for labels at these coordinates of a frame's grid."""
    down, across = (
        np.clip(np.floor(axis / TILE_PX) + _SPAN // 2, 0, _SPAN - 1).astype(np.int64) for axis in (rows, cols)
    )
    labelled, pairs = reference != NO_CLASS, classes * (classes + 1)
    tiles = (down * (_SPAN * pairs) + across * pairs)[labelled]
    return _summed(*runs(tiles + reference[labelled].astype(np.int32) * (classes + 1) + mapped[labelled] + 1))


def _summed(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Keys come nearly in order, which a stable sort makes use of.
    order = keys.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[starts]], np.add.reduceat(counts[order], starts)


class Blocks(NamedTuple):
    """`numbers` gives the block of each entry, for each of the counts that share them."""

    total: int
    side_px: int
    side_m: float | None
    keeps_islands: bool
    numbers: list[np.ndarray]


def shared_blocks(parts: Sequence[GroundCounts]) -> Blocks:
    """Square blocks for counts that were made in the same frames. No island of labels is cut in two."""
    tile_px = max(part.tile_px for part in parts)
    places = np.concatenate([part.entries[:, :3] // [1, *[tile_px // part.tile_px] * 2] for part in parts])
    keys, first, which = np.unique(places @ _PACKING, return_index=True, return_inverse=True)
    amounts = np.bincount(which, np.concatenate([part.counts / part.counts.sum() for part in parts])) / len(parts)
    tiles, is_island = _islands_gathered(places[first], keys, amounts)
    least = -(-LEAST_BLOCK_PX // tile_px)
    sizes = np.unique(np.geomspace(least, max(least, np.abs(tiles[:, 1:]).max() + 1), 40).round().astype(int)).tolist()
    options = {size: np.unique((tiles // [1, size, size]) @ _PACKING, return_inverse=True)[1] for size in sizes}
    worths = {size: worth(np.bincount(blocks, amounts)) for size, blocks in options.items()}
    size = max(size for size in sizes if worths[size] >= min(WANTED_BLOCKS, worths[least]))
    numbers = np.split(options[size][which], np.cumsum([len(part.counts) for part in parts])[:-1])
    size_m, islands = parts[0].pixel_size_m, bool(amounts[is_island].sum() > 0.01)
    return Blocks(int(options[size].max()) + 1, size * tile_px, size_m and size * tile_px * size_m, islands, numbers)


def _islands_gathered(tiles: np.ndarray, keys: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tiles, with all those of an island moved to its middle, and which those are.

    A polygon that was drawn by itself is often right or wrong as a whole, so its parts are no separate evidence.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    beside = np.concatenate([keys + 1, keys + _SPAN])
    found = np.searchsorted(keys, beside).clip(max=len(keys) - 1)
    (links,) = np.nonzero(keys[found] == beside)
    touching = coo_array((np.ones(len(links)), (links % len(keys), found[links])), (len(keys), len(keys)))
    areas = connected_components(touching, directed=False)[1]
    sizes = np.bincount(areas)
    extents = {site: np.prod(np.ptp(tiles[tiles[:, 0] == site, 1:], axis=0) + 1) for site in np.unique(tiles[:, 0])}
    small = 2 * sizes[areas] < [extents[site] for site in tiles[:, 0]]
    is_island = small & (np.bincount(areas, shares)[areas] <= ISLAND_SHARE)
    middles = np.column_stack([np.bincount(areas, axis) // sizes for axis in tiles.T]).astype(np.int64)
    return np.where(is_island[:, None], middles[areas], tiles), is_island


def worth(amounts: np.ndarray) -> float:
    """The number of equal blocks that would tell as much as these unequal ones: Kish's effective size."""
    return float(amounts.sum() ** 2 / (amounts**2).sum()) if amounts.any() else 0.0
