"""Regions of pixels as a graph, and merging them on the gamma likelihood.

A region is a row of `sums`: its number of pixels, then its total power in each band. An edge is a row of two regions
and the length of the boundary between them. A label of -1 is missing ground.
"""

from typing import Any

import numpy as np

from sarcover.kernels.compile import helper, kernel


@kernel
def connect(labels: np.ndarray, parents: np.ndarray) -> int:
    """Number the 4-connected pieces of the labels from 0 in row order, in place, and return how many there are."""
    height, width = labels.shape
    flat, count = labels.reshape(-1), 0
    # Each run of a row is a set, known by its first pixel.
    for row in range(height):
        start, above = np.int64(0), False
        for col in range(width):
            at = np.uint64(row * width + col)
            fresh = col == 0 or flat[at] != flat[at - np.uint64(1)]
            start = np.int64(at) if fresh else start
            parents[at] = start
            same = row > 0 and flat[at] == flat[at - np.uint64(width)]
            if same and (fresh or not above):
                first, second = _root(parents, start), _root(parents, np.int64(at) - width)
                parents[max(first, second)] = min(first, second)
            above = same
    for pixel in range(flat.size):
        if parents[pixel] != pixel:
            flat[pixel] = flat[np.uint64(parents[pixel])]
        elif flat[pixel] >= 0:
            flat[pixel] = count
            count += 1
    return count


@kernel
def renumber(labels: np.ndarray, numbers: np.ndarray) -> None:
    flat = labels.reshape(-1)
    for pixel in range(flat.size):
        flat[pixel] = numbers[np.uint32(flat[pixel])] if flat[pixel] >= 0 else -1


def totals(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """A row for each of `count` regions: its pixels, then its total of each plane of (plane, row, column)."""
    sums = np.zeros((count, len(values) + 1))
    _add_up(np.require(labels, np.int32, ["C", "W"]), np.ascontiguousarray(values, np.float32), sums)
    return sums


@kernel
def _add_up(labels: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    flat = labels.reshape(-1)
    for band in range(-1, values.shape[0]):
        plane, label, total = values[max(band, 0)].reshape(-1), -1, 0.0
        for pixel in range(flat.size):
            if flat[pixel] != label:
                if label >= 0:
                    sums[label, band + 1] += total
                label, total = flat[pixel], 0.0
            total += plane[pixel] if band >= 0 else 1.0
        if label >= 0:
            sums[label, band + 1] += total


@kernel
def find_edges(labels: np.ndarray, edges: np.ndarray) -> np.int64:
    """List every side between two regions as an edge of length 1, and return how many there are."""
    height, width = labels.shape
    count = np.uint64(0)
    for row in range(height):
        line, below = labels[row], labels[min(row + 1, height - 1)]
        for col in range(width):
            own = line[col]
            for other in line[min(col + 1, width - 1)], below[col]:
                edges[count, 0], edges[count, 1], edges[count, 2] = own, other, 1
                count += np.uint64((own != other) & (min(own, other) >= 0))
    return np.int64(count)


@kernel
def merge(
    sums: np.ndarray, edges: np.ndarray, looks: np.ndarray, threshold: float, overhead: float, largest: float
) -> tuple[np.ndarray, int]:
    """Merge regions while the log-likelihood lost for each unit of boundary removed is under the threshold.

    `overhead` is added to every boundary's length, since a region costs something however short its outline is. No
    two regions merge past `largest` pixels, unless one is a speck. In each round, two regions merge when each is the
    other's best choice, and a much smaller one may join its best choice unasked.

    Returns each region's new number and the count of edges left. `sums` and `edges` are rewritten in those numbers.
    """
    regions = len(sums)
    numbers = np.arange(regions, dtype=np.int32)
    parents, choices = numbers.copy(), numbers.copy()
    losses, fits = np.empty(regions), np.empty(regions)
    spare, marks = np.empty_like(edges), np.empty(regions + 1, np.int32)
    count = _gather_edges(edges, len(edges), parents, regions, spare, marks)
    while True:
        for region in range(regions):
            fits[region] = _misfit(sums, region, region, looks) / 2
            losses[region], choices[region], parents[region] = threshold, -1, region
        for edge in range(count):
            first, second = edges[edge, 0], edges[edge, 1]
            sizes = sums[first, 0], sums[second, 0]
            if sizes[0] + sizes[1] > largest and 16 * min(sizes) > largest:
                continue
            loss = (_misfit(sums, first, second, looks) - fits[first] - fits[second]) / (edges[edge, 2] + overhead)
            if loss < losses[first]:
                losses[first], choices[first] = loss, second
            if loss < losses[second]:
                losses[second], choices[second] = loss, first
        merged = False
        for region in range(regions):
            other = choices[region]
            if other >= 0 and (choices[other] == region or 16 * sums[region, 0] <= sums[other, 0]):
                first, second = _root(parents, region), _root(parents, other)
                parents[max(first, second)] = min(first, second)
                merged = True
        if not merged:
            return numbers, count
        kept = 0
        for region in range(regions):
            # A parent comes before its child, and so has its new number already.
            root = parents[region] == region
            parents[region] = kept if root else parents[parents[region]]
            for column in range(sums.shape[1]):
                sums[parents[region], column] = sums[region, column] + (0 if root else sums[parents[region], column])
            kept += root
        for region in range(numbers.size):
            numbers[region] = parents[numbers[region]]
        regions = kept
        count = _gather_edges(edges, count, parents, regions, spare, marks)


@helper
def _misfit(sums: np.ndarray, first: int, second: int, looks: np.ndarray) -> float:
    """Minus the gamma log-likelihood of two regions under their common mean, without the terms that never change."""
    pixels, total = sums[first, 0] + sums[second, 0], 0.0
    for band in range(looks.size):
        total += looks[band] * np.log((sums[first, band + 1] + sums[second, band + 1]) / pixels)
    return pixels * total


@helper
def _gather_edges(
    edges: np.ndarray, count: int, numbers: np.ndarray, regions: int, spare: np.ndarray, marks: np.ndarray
) -> int:
    """Renumber the edges and add up those between the same two regions, by a counting sort on the lower one."""
    marks[: regions + 1] = 0
    for edge in range(count):
        first, second = numbers[edges[edge, 0]], numbers[edges[edge, 1]]
        edges[edge, 0], edges[edge, 1] = min(first, second), max(first, second)
        marks[min(first, second) + 1] += 1
    for region in range(regions):
        marks[region + 1] += marks[region]
    for edge in range(count):
        place = marks[edges[edge, 0]]
        marks[edges[edge, 0]] += 1
        spare[place, 0], spare[place, 1], spare[place, 2] = edges[edge, 0], edges[edge, 1], edges[edge, 2]
    marks[:regions] = -1
    kept = 0
    for edge in range(count):
        low, high = spare[edge, 0], spare[edge, 1]
        if marks[high] >= 0 and edges[marks[high], 0] == low:
            edges[marks[high], 2] += spare[edge, 2]
        elif low != high:
            marks[high] = kept
            edges[kept, 0], edges[kept, 1], edges[kept, 2] = low, high, spare[edge, 2]
            kept += 1
    return kept


@helper
def _root(parents: np.ndarray, member: Any) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member
