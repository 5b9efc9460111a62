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
    """One edge for each two of `count` regions that meet, with their whole boundary. It overwrites `edges`."""
    # Under this threshold nothing merges.
    return edges[: regions.merge(np.ones((count, 1)), edges, np.empty(0), -np.inf, 0.0, np.inf)[1]]


def boundaries(labels: np.ndarray, count: int) -> np.ndarray:
    """The edges between the `count` regions of an int32 image, in which -1 is no region."""
    sides = np.empty((2 * labels.size + 1, 3), np.int32)
    return gathered(sides[: regions.find_edges(labels, sides)], count).copy()


def pooled(table: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The total of a table's rows in each group."""
    return np.column_stack([np.bincount(groups, column) for column in table.T])


def coarsen(
    sums: np.ndarray, edges: np.ndarray, boxes: np.ndarray, evidence: Evidence, thresholds: Sequence[float]
) -> Iterator[np.ndarray]:
    """For each threshold, every segment's group. `sums` and `edges` are as in `kernels.regions`.

    Each level may be LONGEST_PX longer than the one before, which bounds what a click has to read.
    """
    groups, overhead = np.arange(len(sums), dtype=np.int32), OVERHEAD_PX * evidence.grain_px
    for level, threshold in enumerate(thresholds, 2):
        merged, _ = regions.merge(sums.copy(), edges.copy(), evidence.looks, threshold, overhead, np.inf)
        merged = _shortened(merged, edges, boxes, level * LONGEST_PX)
        sums, boxes = pooled(sums, merged), enclose(boxes, merged, merged.max() + 1)
        edges = gathered(np.column_stack([merged[edges[:, 0]], merged[edges[:, 1]], edges[:, 2]]), len(sums))
        groups = merged[groups]
        yield groups


def _shortened(groups: np.ndarray, edges: np.ndarray, boxes: np.ndarray, longest_px: int) -> np.ndarray:
    """New numbers from 0. A group that is too long falls into connected sets whose members' middles share a square."""
    count = groups.max() + 1
    too_long = (longest_sides(enclose(boxes, groups, count)) > longest_px)[groups]
    members, pairs = np.flatnonzero(too_long), edges[too_long[edges[:, 0]] & too_long[edges[:, 1]], :2]
    first, second = (
        np.column_stack([groups[ends], (boxes[ends, :2] + boxes[ends, 2:]) // (2 * LONGEST_PX)]) for ends in pairs.T
    )
    groups = groups.copy()
    groups[members] = count + joined(np.searchsorted(members, pairs[(first == second).all(axis=1)]), len(members))
    return np.cumsum(np.bincount(groups) > 0, dtype=np.int32)[groups] - 1
