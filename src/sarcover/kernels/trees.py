"""Prediction with an ensemble of decision trees, for random forests and boosted trees alike.

Features are bytes. A batch of pixels goes down one tree at a time. In the top six levels every node is
tested for every pixel, which is less work than it sounds because a vector holds 32 or 64 of them. Below
that, each pixel walks its own path without branching. Leaves are integers, so sums are exact in any order.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from sarcover.kernels.compile import helper, intrinsic, kernel

TOP_LEVELS = 6
BATCH = 4096
# Rows of a batch are a little further apart than a page, or they would all compete for one cache set.
STRIDE = BATCH + 64
LANES = 8
# How many trees are added between two looks at which pixels are already decided.
ROUND = 32
NEVER = 255


class Trees(NamedTuple):
    """Trees as node arrays, one tree after another.

    Tree `t` owns nodes `starts[t]` to `starts[t + 1]`, and numbers them from 0, its root. A pixel goes to
    node `left` if its `feature` is at most `threshold`, and else to the node after that. In a leaf,
    `feature` is -1 and `left` is a row of `values`. The row is added to every class's sum where
    `targets[t]` is -1; otherwise it has one value, for class `targets[t]`. Sums start at `base`.
    """

    starts: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    values: np.ndarray
    targets: np.ndarray
    base: np.ndarray


class Plan(NamedTuple):
    """Trees laid out for `_add_trees`."""

    starts: np.ndarray
    depths: np.ndarray
    targets: np.ndarray
    top_offsets: np.ndarray
    top_thresholds: np.ndarray
    top_nodes: np.ndarray
    top_rows: np.ndarray
    offsets: np.ndarray
    steps: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    swings: np.ndarray
    base: np.ndarray
    classes: int


def plan(trees: Trees) -> Plan:
    """Lay out valid trees for prediction."""
    starts, leaf = trees.starts[:-1].astype(np.int64), trees.feature < 0
    own = np.arange(leaf.size, dtype=np.int32) - np.repeat(trees.starts[:-1], np.diff(trees.starts))
    # A leaf leads back to itself, so that every pixel can take the same number of steps.
    left = np.where(leaf, own, trees.left).astype(np.uint32)
    threshold = np.where(leaf, np.uint8(NEVER), trees.threshold)
    offsets = np.maximum(trees.feature, 0).astype(np.uint32) * np.uint32(STRIDE)

    levels = [np.zeros((len(starts), 1), np.int64)]
    for _ in range(TOP_LEVELS):
        nodes = starts[:, None] + levels[-1]
        levels.append(np.stack([left[nodes], left[nodes] + ~leaf[nodes]], axis=2).reshape(len(starts), -1))
    # Nine subtrees of seven nodes: the top three levels, and the three under each of their eight ends.
    upper = np.concatenate(levels[:3], axis=1)[:, None]
    lower = np.concatenate([level.reshape(len(starts), 8, -1) for level in levels[3:6]], axis=2)
    tested = starts[:, None, None] + np.concatenate([upper, lower], axis=1)

    classes = len(trees.base)
    padding = -classes % LANES
    values = trees.values if trees.targets[0] >= 0 else np.pad(trees.values, ((0, 0), (0, padding)))
    rows = np.where(leaf, trees.left, 0)
    spread = np.ptp(np.pad(trees.values, ((0, 0), (0, 1))).astype(np.int64), axis=1)
    swing = np.maximum.reduceat(np.where(leaf, spread[rows], 0), starts)
    # A single value takes the place of its row's number.
    rows = (rows if trees.targets[0] < 0 else trees.values[rows, 0]).astype(np.int32)
    depths = np.zeros(len(starts), np.int64)
    _measure_depths(trees.starts, left, np.zeros(leaf.size, np.int32), depths)
    return Plan(
        starts,
        depths,
        trees.targets,
        offsets[tested],
        threshold[tested],
        levels[-1].astype(np.uint32),
        rows[starts[:, None] + levels[-1]],
        offsets,
        # Adding a pixel's byte carries into the child's number just when it is over the threshold.
        (left << np.uint32(8)) + (np.uint8(NEVER) - threshold),
        rows,
        np.ascontiguousarray(values),
        np.append(np.cumsum(swing[::-1])[::-1], 0),
        np.pad(trees.base, (0, padding)),
        classes,
    )


def classify(layout: Plan, features: np.ndarray) -> np.ndarray:
    """The class with the highest sum, the first of equals, for uint8 features of (feature, pixel).

    A pixel leaves as soon as its leading class cannot be caught, which changes no answer.
    """
    return _run(layout, features, np.empty((0, layout.classes), np.int32))


def sums(layout: Plan, features: np.ndarray) -> np.ndarray:
    """Every class's sum over all the trees, as (pixel, class)."""
    result = np.empty((features.shape[1], layout.classes), np.int32)
    _run(layout, features, result)
    return result


def _run(layout: Plan, features: np.ndarray, all_sums: np.ndarray) -> np.ndarray:
    winners = np.empty(features.shape[1], np.int16)
    scratch = (
        _aligned((len(features), STRIDE), np.uint8),
        _aligned((BATCH, len(layout.base)), np.int32),
        _aligned((2, STRIDE), np.uint8),
        _aligned((4, STRIDE), np.int32),
    )
    _predict(layout, np.ascontiguousarray(features), winners, all_sums, *scratch)
    return winners


def _aligned(shape: tuple[int, int], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@kernel
def _measure_depths(starts: np.ndarray, left: np.ndarray, node_depths: np.ndarray, depths: np.ndarray) -> None:
    for tree in range(depths.size):
        for node in range(starts[tree], starts[tree + 1]):
            child = starts[tree] + left[node]
            if child != node:
                node_depths[child] = node_depths[child + 1] = node_depths[node] + 1
                depths[tree] = max(depths[tree], node_depths[child])


@kernel
def _predict(
    layout: Plan,
    features: np.ndarray,
    winners: np.ndarray,
    all_sums: np.ndarray,
    batch: np.ndarray,
    totals: np.ndarray,
    ends: np.ndarray,
    words: np.ndarray,
) -> None:
    pixels, kept, trees = words[0], words[1], layout.starts.size
    for start in range(0, winners.size, BATCH):
        count = min(BATCH, winners.size - start)
        for feature in range(features.shape[0]):
            source, row = features[feature, start:], batch[feature]
            for pixel in range(count):
                row[pixel] = source[pixel]
        for pixel in range(count):
            pixels[pixel] = pixel
            for lane in range(layout.base.size):
                totals[pixel, lane] = layout.base[lane]
        first = 0
        while count:
            last = min(first + ROUND, trees) if layout.targets[0] < 0 else trees
            _add_trees(layout, first, last, batch.reshape(-1), count, totals, ends, words[2], words[3])
            first, swing = last, layout.swings[last]
            if last < trees and (all_sums.size or 2 * swing >= layout.swings[0]):
                continue
            undecided = 0
            for pixel in range(count):
                winner, lead = _leader(totals, pixel, layout.classes)
                winners[start + pixels[pixel]] = winner
                kept[undecided] = pixel
                undecided += last < trees and lead <= swing
            if all_sums.size:
                for pixel in range(count):
                    for lane in range(layout.classes):
                        all_sums[start + pixel, lane] = totals[pixel, lane]
            if undecided < 0.9 * count:
                _keep(kept[:undecided], pixels, batch, totals)
                count = undecided


@helper
def _leader(totals: np.ndarray, pixel: int, classes: int) -> tuple[int, np.int64]:
    winner, best, second = 0, np.int64(totals[pixel, 0]), np.int64(-(2**31))
    for lane in range(1, classes):
        total = np.int64(totals[pixel, lane])
        winner = lane if total > best else winner
        best, second = max(best, total), max(second, min(best, total))
    return winner, best - second


@helper
def _keep(kept: np.ndarray, pixels: np.ndarray, batch: np.ndarray, totals: np.ndarray) -> None:
    for pixel in range(kept.size):
        pixels[pixel] = pixels[kept[pixel]]
        for lane in range(totals.shape[1]):
            totals[pixel, lane] = totals[kept[pixel], lane]
    for feature in range(batch.shape[0]):
        for pixel in range(kept.size):
            batch[feature, pixel] = batch[feature, kept[pixel]]


@helper
def _add_trees(
    layout: Plan,
    first: int,
    last: int,
    batch: np.ndarray,
    count: int,
    totals: np.ndarray,
    ends: np.ndarray,
    found: np.ndarray,
    partial: np.ndarray,
) -> None:
    u64, values = np.uint64, layout.values
    end = ends[1]
    for tree in range(first, last):
        _descend_top(layout.top_offsets[tree], layout.top_thresholds[tree], batch, count, ends[0], end)
        top_rows, target = layout.top_rows[tree], layout.targets[tree]
        deep = layout.depths[tree] > TOP_LEVELS
        if deep:
            _descend_rest(layout, tree, batch, count, end, found)
        if target < 0:
            for lane in range(0, totals.shape[1], LANES):
                for pixel in range(count):
                    row = found[pixel] if deep else top_rows[end[pixel]]
                    _add_lanes(totals, pixel * totals.shape[1] + lane, values, np.int64(row) * totals.shape[1] + lane)
        else:
            for pixel in range(count):
                partial[pixel] += found[pixel] if deep else top_rows[end[pixel]]
            if tree + 1 == last or layout.targets[tree + 1] != target:
                for pixel in range(count):
                    totals[pixel, u64(target)] += partial[pixel]
                    partial[pixel] = 0


@helper
def _descend_top(
    offsets: np.ndarray, thresholds: np.ndarray, batch: np.ndarray, count: int, upper: np.ndarray, end: np.ndarray
) -> None:
    """Which of the 64 ends of a tree's top levels each pixel reaches."""
    u8, u64 = np.uint8, np.uint64
    for part in range(9):
        at, over = offsets[part], thresholds[part]
        a, b, c, d, e, f, g = (u64(at[0]), u64(at[1]), u64(at[2]), u64(at[3]), u64(at[4]), u64(at[5]), u64(at[6]))
        ta, tb, tc, td, te, tf, tg = over[0], over[1], over[2], over[3], over[4], over[5], over[6]
        which, first = u8(part - 1), u8(8 * (part - 1) if part else 0)
        for pixel in range(u64((count + 63) // 64 * 64)):
            ll = u8(first + 1) if batch[d + pixel] > td else first
            lr = u8(first + 3) if batch[e + pixel] > te else u8(first + 2)
            rl = u8(first + 5) if batch[f + pixel] > tf else u8(first + 4)
            rr = u8(first + 7) if batch[g + pixel] > tg else u8(first + 6)
            low = lr if batch[b + pixel] > tb else ll
            high = rr if batch[c + pixel] > tc else rl
            reached = high if batch[a + pixel] > ta else low
            if part:
                before = end[pixel]
                end[pixel] = reached if upper[pixel] == which else before
            else:
                upper[pixel] = reached


@helper
def _descend_rest(layout: Plan, tree: int, batch: np.ndarray, count: int, end: np.ndarray, found: np.ndarray) -> None:
    """The row of values that each pixel reaches from the end of the top levels."""
    u64, start = np.uint64, layout.starts[tree]
    offsets, steps, rows = layout.offsets[start:], layout.steps[start:], layout.rows[start:]
    entries, levels = layout.top_nodes[tree], layout.depths[tree] - TOP_LEVELS

    def step(node: Any, pixel: Any, lane: int) -> Any:
        return u64(steps[node] + batch[offsets[node] + pixel + u64(lane)]) >> u64(8)

    def entry(pixel: Any, lane: int) -> Any:
        return u64(entries[end[pixel + u64(lane)]])

    ahead = layout.starts[(tree + 1) % layout.starts.size]
    # Eight pixels walk side by side, so that one's loads are done while the others' are awaited.
    for group in range((count + 7) // 8):
        at = u64(8 * group)
        _prefetch(layout.offsets, ahead + 16 * group)
        _prefetch(layout.steps, ahead + 16 * group)
        _prefetch(layout.rows, ahead + 16 * group)
        a, b, c, d = entry(at, 0), entry(at, 1), entry(at, 2), entry(at, 3)
        e, f, g, h = entry(at, 4), entry(at, 5), entry(at, 6), entry(at, 7)
        for _ in range(levels):
            a, b, c, d = step(a, at, 0), step(b, at, 1), step(c, at, 2), step(d, at, 3)
            e, f, g, h = step(e, at, 4), step(f, at, 5), step(g, at, 6), step(h, at, 7)
        for lane, node in enumerate((a, b, c, d, e, f, g, h)):
            found[at + u64(lane)] = rows[node]


@intrinsic
def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for `array.flat[index]` to be brought into the cache. Past the array's end it does nothing."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        i32, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        call = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.VoidType(), [pointer, i32, i32, i32]), "llvm.prefetch.p0"
        )
        builder.call(call, [builder.bitcast(address, pointer), i32(0), i32(2), i32(1)])
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@intrinsic
def _add_lanes(typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """`target.flat[to : to + LANES] += source.flat[start : start + LANES]` for int32, as one vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), LANES)
        pointers = []
        for kind, array, index in (target, *arguments[:2]), (source, *arguments[2:]):
            data = context.make_array(kind)(context, builder, array).data
            pointers.append(builder.bitcast(builder.gep(data, [index]), vector.as_pointer()))
        builder.store(builder.add(*(builder.load(pointer, align=4) for pointer in pointers)), pointers[0], align=4)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, types.int64), generate
