"""Connected patches of one state, joined across the tiles of a fixed lattice, with their true areas.

A pixel's state is OUTSIDE, MISSING, DOUBTED, or `PAIRS + classes * first + second` for its class at each date. Only
the pieces on a tile's rim stay in memory.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sarcover import engine
from sarcover.assess.zonal.ground import Ground
from sarcover.core.window import Window
from sarcover.io.polygons import connected_patches
from sarcover.io.spool import Spool
from sarcover.io.tiles import TILE_PX, tiles_under
from sarcover.kernels import regions

OUTSIDE, MISSING, DOUBTED, PAIRS = -1, 0, 1, 2
# The columns of a table of pieces. The totals of any planes follow.
STATE, NUMBER, PIXELS, HECTARES, PLANES = range(5)
# This spares an area that is the least on the map, but not quite on the ground.
NEARLY = 0.998
_TRACED_AT_ONCE = 100_000

# A tile's states as int32, and planes of values to add up over each patch.
States = Callable[[Window], tuple[np.ndarray, np.ndarray]]


class Amount(NamedTuple):
    pixels: int = 0
    hectares: float = 0.0


class Patches:
    """A patch of change under `least_px` or `least_ha` counts as unchanged, in its first class.

    `amounts` has what each state covers after that, `small` what was dropped, and `count` the patches that remain.
    """

    def __init__(self, states: States, ground: Ground, classes: int, least_px: int, least_ha: float) -> None:
        self.ground, self.grid, self.classes, self.least_px, self.least_ha = (
            ground,
            ground.grid,
            classes,
            least_px,
            least_ha,
        )
        self._states, self._spool = states, Spool()
        self._tiles = list(self.grid.window.tiles(TILE_PX))
        self._starts: dict[Window, int] = {}
        self._join()
        self.amounts: dict[int, Amount] = {}
        self.count, small = 0, np.zeros(2)
        for table in self._whole():
            kept = self._kept(table)
            self.count += int(np.count_nonzero(self.is_change(kept)))
            small += table[kept != table[:, STATE], PIXELS:PLANES].sum(axis=0)
            distinct, which = np.unique(kept, return_inverse=True)
            sums = (np.bincount(which, table[:, column]).tolist() for column in (PIXELS, HECTARES))
            for state, pixels, hectares in zip(distinct.tolist(), *sums, strict=True):
                so_far = self.amounts.get(state, Amount())
                self.amounts[state] = Amount(so_far.pixels + round(pixels), so_far.hectares + hectares)
        self.small = Amount(round(small[0]), float(small[1]))

    def pair(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.divmod(states.astype(np.int64) - PAIRS, self.classes)

    def is_change(self, states: np.ndarray) -> np.ndarray:
        return (states >= PAIRS) & np.not_equal(*self.pair(states))

    def read(self, window: Window, recode: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Each pixel's state, through `recode`, as int16."""
        result = np.empty(window.shape, np.int16)
        for core, part in tiles_under(window, self.grid.window):
            values = recode(np.append(self._kept(self._table(core)), OUTSIDE)).astype(np.int16)
            result[part.within(window)] = values.take(self._pieces(core)[part.within(core)])
        return result

    def largest_first(self, most: int | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of the patches of change: their polygons in pixel coordinates, and their rows."""
        table = np.concatenate([own[self.is_change(self._kept(own))] for own in self._whole()])
        table = table[np.lexsort((table[:, NUMBER], -table[:, HECTARES]))[:most]]
        for start in range(0, max(len(table), 1), _TRACED_AT_ONCE):
            batch = table[start : start + _TRACED_AT_ONCE]
            yield self._traced(batch[:, NUMBER]) if len(batch) else np.empty(0, object), batch

    def _traced(self, numbers: np.ndarray) -> np.ndarray:
        import shapely

        order = np.argsort(numbers)

        def places(core: Window) -> tuple[Window, np.ndarray] | None:
            own = self._table(core)[:, NUMBER]
            found = order[np.searchsorted(numbers, own, sorter=order) % len(order)]
            ranks = np.append(np.where(numbers[found] == own, found, -1), -1).astype(np.int32)
            return (core, ranks.take(self._pieces(core))) if ranks.max() >= 0 else None

        shapes = np.empty(len(numbers), object)
        for traced, ranks in connected_patches(filter(None, engine.run(places, self._tiles, "Tracing")), self.grid):
            shapes[ranks] = shapely.simplify(traced, 0)
        return shapes

    def _cut(self, core: Window) -> tuple[np.ndarray, list[np.ndarray]]:
        """A tile's table of pieces, and the pieces along its top, left, bottom and right."""
        states, planes = self._states(core)
        pieces = states.copy()
        count = regions.connect(pieces, np.empty(pieces.size, np.int32))
        own, flat = np.empty(count + 1), pieces.ravel()
        starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
        own[flat[starts]] = states.take(starts)
        hectares = self.ground.block_hectares(core)
        sums = regions.totals(pieces, np.concatenate([hectares[None], planes], dtype=np.float32), count)
        table = np.column_stack([own[:-1], np.arange(count), sums])
        self._spool.put((core, "pieces"), [pieces.astype(np.min_scalar_type(-1 - count))])
        self._spool.put((core, "table"), [table])
        return table, [side.copy() for side in (pieces[0], pieces[:, 0], pieces[-1], pieces[:, -1])]

    def _join(self) -> None:
        """Number all pieces. Those of change on a rim get their whole patch's row, under its first piece's number."""
        count, rows, links = 0, [], [np.empty((2, 0), np.int64)]
        waiting: dict[tuple[int, ...], np.ndarray] = {}
        for core, (table, rims) in zip(self._tiles, engine.run(self._cut, self._tiles, "Comparing"), strict=True):
            self._starts[core] = count
            table[:, NUMBER] += count
            changed = np.append(self.is_change(table[:, STATE]), False)
            on_rim = np.unique(np.concatenate(rims))
            rows.append(table[on_rim[changed[on_rim]]])
            sides = [np.where(changed[rim], count + rim.astype(np.int64), -1) for rim in rims]
            for axis, onward in enumerate([(core.bottom, core.col), (core.row, core.right)]):
                if (facing := waiting.pop((axis, *core[:2]), None)) is not None:
                    pairs = np.array([facing, sides[axis]])
                    links.append(np.unique(pairs[:, pairs.min(axis=0) >= 0], axis=1))
                waiting[axis, *onward] = sides[axis + 2]
            count += len(table)
        rim = np.concatenate(rows)
        self._on_rim = rim[:, NUMBER].astype(np.int64)
        ends = np.searchsorted(self._on_rim, np.concatenate(links, axis=1))
        ends = ends[:, rim[ends[0], STATE] == rim[ends[1], STATE]]
        groups = _groups(ends, len(rim))
        whole = rim[np.unique(groups, return_index=True)[1]]
        for column in range(PIXELS, rim.shape[1]):
            whole[:, column] = np.bincount(groups, rim[:, column])
        self._joined = whole[groups]

    def _pieces(self, core: Window) -> np.ndarray:
        return self._spool.get((core, "pieces"))[0]

    def _table(self, core: Window) -> np.ndarray:
        """For each piece of a tile, the row of its whole patch."""
        table, start = self._spool.get((core, "table"))[0].copy(), self._starts[core]
        table[:, NUMBER] += start
        own = slice(*np.searchsorted(self._on_rim, [start, start + len(table)]))
        table[self._on_rim[own] - start] = self._joined[own]
        return table

    def _whole(self) -> Iterator[np.ndarray]:
        """Every patch's row once."""
        for core in self._tiles:
            table = self._table(core)
            yield table[table[:, NUMBER] == self._starts[core] + np.arange(len(table))]

    def _kept(self, table: np.ndarray) -> np.ndarray:
        states = table[:, STATE].astype(np.int64)
        small = (table[:, PIXELS] < self.least_px) | (table[:, HECTARES] < self.least_ha * NEARLY)
        return np.where(small & self.is_change(states), PAIRS + self.pair(states)[0] * (self.classes + 1), states)


def _groups(ends: np.ndarray, count: int) -> np.ndarray:
    """Numbers for `count` things, in order, that are the same where a chain of (end, link) joins them."""
    if not ends.size:
        return np.arange(count)
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]
