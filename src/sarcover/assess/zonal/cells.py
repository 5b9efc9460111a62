"""A raster's pixels under many polygons, a bounded batch at a time. Only the ground under them is read."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sarcover.assess.zonal.ground import Ground
from sarcover.core.window import Window

Read = Callable[[Window], np.ndarray]
# Sums of decimals depend on their order, so these sizes are fixed.
BLOCK_PX, BATCH_PX = 256, 2**17


class Cells(NamedTuple):
    """Pixels in runs. A run is one polygon's pixels in one block, and all but `owners` and `starts` are by pixel."""

    owners: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray
    cover: np.ndarray
    hectares: np.ndarray
    """Of the covered part."""
    in_zone: np.ndarray
    """Whether any zone has a part of the pixel."""

    def sum(self, terms: np.ndarray) -> np.ndarray:
        return np.add.reduceat(terms, self.starts)

    def spread(self, by_run: np.ndarray) -> np.ndarray:
        return by_run.repeat(np.diff(self.starts, append=len(self.cover)))


class Pieces(NamedTuple):
    """Polygons' boxes cut by the blocks, block by block and then in the polygons' order."""

    owners: np.ndarray
    blocks: np.ndarray
    boxes: np.ndarray

    @classmethod
    def of(cls, shapes: np.ndarray, bounds: Window) -> "Pieces":
        import shapely

        from sarcover.assess.zonal.coverage import ranges

        extents = np.nan_to_num(shapely.bounds(shapes))[:, [1, 0, 3, 2]].reshape(-1, 2, 2).clip(0, bounds.shape)
        low, high = np.floor(extents[:, 0]).astype(np.intp), np.ceil(extents[:, 1]).astype(np.intp)
        first = low // BLOCK_PX
        counts = ((high - 1) // BLOCK_PX + 1 - first) * (high > low)
        within, owners = ranges(np.zeros(len(shapes), np.intp), counts.prod(axis=1))
        places = first[owners] + np.column_stack(np.divmod(within, counts[owners, 1]))
        low, high = np.maximum(low[owners], places * BLOCK_PX), np.minimum(high[owners], (places + 1) * BLOCK_PX)
        blocks = places[:, 0] * (bounds.width // BLOCK_PX + 1) + places[:, 1]
        # Parts far apart, or a long thin shape, leave most of their box's blocks empty.
        wide, met = counts.prod(axis=1)[owners] > 4, np.ones(len(owners), bool)
        shapely.prepare(shapes[np.unique(owners[wide])])
        met[wide] = shapely.intersects(shapes[owners[wide]], shapely.box(*low[wide].T[::-1], *high[wide].T[::-1]))
        order = np.flatnonzero(met)[np.argsort(blocks[met], kind="stable")]
        return cls(owners[order], blocks[order], np.hstack([low, high - low])[order])

    def batches(self, whole_blocks: bool) -> list["Pieces"]:
        before = np.cumsum(sizes := self.boxes[:, 2:].prod(axis=1)) - sizes
        if whole_blocks:
            before = before[np.searchsorted(self.blocks, self.blocks)]
        cuts = np.flatnonzero(np.diff(before // (BATCH_PX * (2 if whole_blocks else 1)))) + 1
        return [Pieces(*own) for own in zip(*(np.split(part, cuts) for part in self), strict=True) if len(own[0])]

    def windows(self) -> dict[int, Window]:
        """The part of each block that its pieces span."""
        blocks, starts = np.unique(self.blocks, return_index=True)
        low = np.minimum.reduceat(self.boxes[:, :2], starts)
        high = np.maximum.reduceat(self.boxes[:, :2] + self.boxes[:, 2:], starts)
        return dict(zip(blocks.tolist(), map(Window._make, np.hstack([low, high - low]).tolist()), strict=True))


def cells_under(shapes: np.ndarray, zones: int, pieces: Pieces, read: Read, ground: Ground) -> Iterator[Cells]:
    """The pixels of whole blocks' pieces. The first `zones` of the shapes are zones, and the rest their rings."""
    from sarcover.assess.zonal.coverage import covered_pixels

    windows, current = pieces.windows(), None
    for owners, blocks, boxes in pieces.batches(whole_blocks=False):
        piece, rows, cols, cover = covered_pixels(shapes[owners], boxes)
        if not len(cover):
            continue
        starts = np.flatnonzero(np.diff(piece, prepend=-1))
        in_zone, values = (owners < zones)[piece], []
        present, firsts = np.unique(blocks[piece[starts]], return_index=True)
        ends = [*starts[firsts].tolist(), len(cover)]
        for block, (start, stop) in zip(present.tolist(), pairwise(ends), strict=True):
            window, own = windows[block], slice(start, stop)
            if block != current:
                current, pixels, taken = block, _flat(read(window)), np.zeros(window.height * window.width, bool)
            at = (rows[own] - window.row) * window.width + cols[own] - window.col
            values.append(pixels.take(at, -1))
            taken[at[in_zone[own]]] = True
            in_zone[own] = taken[at]
        hectares = cover * ground.hectares(rows, cols)
        yield Cells(owners[piece[starts]], starts, rows, cols, np.concatenate(values, -1), cover, hectares, in_zone)


def block_cells(window: Window, read: Read, ground: Ground) -> Cells:
    """A whole block, as one run of zone 0."""
    zero, ones = np.zeros(1, np.intp), np.ones(window.height * window.width)
    hectares = ground.block_hectares(window).ravel()
    return Cells(zero, zero, zero, zero, _flat(read(window)), ones, hectares, ones > 0)


def _flat(block: np.ndarray) -> np.ndarray:
    return block.reshape(*block.shape[:-2], -1)
