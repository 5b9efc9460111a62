"""Coarser and coarser groups of the finest segments. They merge over the whole scene, so no seam shows."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sarcover.kernels import regions
from sarcover.segments.partition import OVERHEAD_PX, Evidence
from sarcover.studio.boxes import enclose, longest_sides
from sarcover.studio.finest import LONGEST_PX


def joined(pairs: np.ndarray, count: int) -> np.ndarray:
    """A number from 0 for each of `count` things, which those that the pairs link have in common."""
    graph = coo_array((np.ones(len(pairs), bool), (pairs[:, 0], pairs[:, 1])), (count, count))
    return connected_components(graph, directed=False)[1]


def gathered(edges: np.ndarray, count: int) -> np.ndarray:
    """One edge for each two of `count` regions that meet, with the whole length of their boundary."""
    edges = np.array(edges, np.int32, order="C")
    # Under this threshold nothing merges.
    return edges[: regions.merge(np.ones((count, 1)), edges, np.empty(0), -np.inf, 0.0, np.inf)[1]].copy()


def boundaries(labels: np.ndarray, count: int) -> np.ndarray:
    """The edges between the `count` regions of an int32 image, in which -1 is no region."""
    sides = np.empty((2 * labels.size + 1, 3), np.int32)
    return gathered(sides[: regions.find_edges(labels, sides)], count)


def pooled(table: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The total of a table's rows in each group."""
    return np.column_stack([np.bincount(groups, column) for column in table.T])


def coarsen(
    sums: np.ndarray, edges: np.ndarray, boxes: np.ndarray, evidence: Evidence, thresholds: Sequence[float]
) -> Iterator[np.ndarray]:
    """For each threshold, every segment's group. `sums` and `edges` are as in `kernels.regions`.

    Each level may be LONGEST_PX longer than the one before. A group that would be longer falls into the connected
    sets of its members whose middles share a square of that side.
    """
    groups = np.arange(len(sums), dtype=np.int32)
    for level, threshold in enumerate(thresholds, 2):
        overhead = OVERHEAD_PX * evidence.grain_px
        merged, _ = regions.merge(sums.astype(float), edges.copy(), evidence.looks, threshold, overhead, np.inf)
        too_long = longest_sides(enclose(boxes, merged, merged.max() + 1)) > level * LONGEST_PX
        middles = (boxes[:, :2] + boxes[:, 2:]) // (2 * LONGEST_PX)
        squares = np.where(too_long[merged], middles[:, 0] * 2**16 + middles[:, 1], 0)
        first, second = edges[:, 0], edges[:, 1]
        merged = joined(edges[(merged[first] == merged[second]) & (squares[first] == squares[second])], len(sums))
        sums, boxes = pooled(sums, merged), enclose(boxes, merged, merged.max() + 1)
        edges = gathered(np.column_stack([merged[edges[:, :2]], edges[:, 2]]), len(sums))
        groups = merged[groups]
        yield groups
