"""Grey-level co-occurrence (GLCM) textures, after Haralick, Shanmugam and Dinstein (1973).

The matrix is symmetric and normalised. Each measure is worked out for four directions and averaged, as
with scikit-image's `graycoprops`. No matrix is ever built: most measures are window sums of one term per
pair, and the rest need only the counts of the pairs that are in the window.
"""

from collections.abc import Sequence

import numpy as np

from sarcover.kernels.compile import helper, kernel

MEASURES = (
    "energy",
    "correlation",
    "homogeneity",
    "contrast",
    "variance",
    "asm",
    "dissimilarity",
    "mean",
    "entropy",
    "maximum",
)
ENTROPY, MAXIMUM, DIRECTIONS = 8, 9, 10

# Sums are integers, so that they are exact wherever a block starts. Homogeneity is in these units.
UNIT = 2**20
SUMS = 6


def glcm(
    grey: np.ndarray, levels: int, window: int, distance: int, measures: Sequence[str], out: np.ndarray | None = None
) -> np.ndarray:
    """The measures, as (measure, row, column), of int16 grey levels that have a halo of `window // 2`.

    A negative level is missing: its pairs are left out, and its own result is NaN. A direction with no
    pair is left out of the average, and a pixel with no pair at all counts as a constant window.
    """
    height, width = (side - window + 1 for side in grey.shape)
    if out is None:
        out = np.empty((len(measures), height, width), np.float32)
    # A 64-bit word holds the counts of several rows' windows at once, as many as cannot overflow.
    lanes = 4 if window <= 15 else 2
    tall, wide = window + lanes - 1, grey.shape[1]
    pairs = np.arange(2 * window * window)
    _glcm(
        grey,
        window,
        distance,
        np.array([MEASURES.index(name) for name in measures]),
        out,
        np.zeros((4, SUMS, wide), np.int32),
        np.empty((SUMS, width), np.int32),
        np.empty((tall, wide), np.uint32),
        np.zeros(levels * (levels + 1) // 2 + 1, np.uint64),
        np.empty((2, tall), np.uint64),
        np.empty(width, np.uint64),
        np.empty((lanes, DIRECTIONS + 1, width), np.float32),
        np.log(np.maximum(pairs, 1)).astype(np.float32),
    )
    return out


@kernel
def _glcm(
    grey: np.ndarray,
    window: int,
    distance: int,
    wanted: np.ndarray,
    out: np.ndarray,
    columns: np.ndarray,
    sums: np.ndarray,
    cells: np.ndarray,
    counts: np.ndarray,
    masks: np.ndarray,
    matches: np.ndarray,
    totals: np.ndarray,
    logs: np.ndarray,
) -> None:
    height, lanes = out.shape[1], totals.shape[0]
    bits = 64 // lanes
    rare = listed = False
    for measure in wanted:
        rare |= measure > 4
        listed |= measure >= ENTROPY
    for top in range(0, height, lanes):
        rows = min(lanes, height - top)
        totals.fill(0)
        for direction in range(4):
            # Across, down and both diagonals. A pair is placed by the top left of the box that holds it.
            down = distance if direction > 0 else 0
            first = distance if direction == 3 else 0
            second = distance if direction in (0, 2) else 0
            tall, wide = window - down, window - first - second
            for row in range(tall + rows - 1):
                _find_cells(grey[top + row, first:], grey[top + row + down, second:], cells[row])
            _mask_lanes(tall, rows, bits, masks)
            _count_matches(cells[: tall + rows - 1], tall, wide, masks, counts, matches, listed, totals, logs)
            for lane in range(rows):
                row = top + lane
                for entering in range(row + tall - 1 if row else 0, row + tall):
                    _add_pairs(grey[entering, first:], grey[entering + down, second:], 1, columns[direction])
                _slide(columns[direction], wide, sums)
                _add_measures(sums, matches, lane * bits, bits, rare, totals[lane])
                _add_pairs(grey[row, first:], grey[row + down, second:], -1, columns[direction])
        for lane in range(rows):
            centre = grey[top + lane + window // 2, window // 2 :]
            for index, measure in enumerate(wanted):
                _average(totals[lane], measure, centre, out[index, top + lane])


@helper
def _add_pairs(first: np.ndarray, second: np.ndarray, sign: int, columns: np.ndarray) -> None:
    """Add one row of pairs to the column sums, or take it away."""
    i32 = np.int32
    for col in range(min(first.size, second.size)):
        a, b = i32(first[col]), i32(second[col])
        take = i32(sign) if min(a, b) >= 0 else i32(0)
        gap2 = i32((a - b) * (a - b))
        columns[0, col] += take * (0x20001 if a == b else 0x10001)
        columns[1, col] += take * (a + b)
        columns[2, col] += take * (a * a + b * b)
        columns[3, col] += take * gap2
        columns[4, col] += take * i32(np.float32(UNIT) / np.float32(i32(1 + gap2)) + np.float32(0.5))
        columns[5, col] += take * i32(max(a, b) - min(a, b))


@helper
def _slide(columns: np.ndarray, wide: int, sums: np.ndarray) -> None:
    """Window sums from column sums."""
    for term in range(SUMS):
        source, total = columns[term], sums[term]
        for col in range(total.size):
            total[col] = source[col]
        for start in range(1, wide - 3, 4):
            a, b, c, d = source[start:], source[start + 1 :], source[start + 2 :], source[start + 3 :]
            for col in range(total.size):
                total[col] += a[col] + b[col] + c[col] + d[col]
        if (wide - 1) % 4:
            for start in range(wide - (wide - 1) % 4, wide):
                a = source[start:]
                for col in range(total.size):
                    total[col] += a[col]


@helper
def _find_cells(first: np.ndarray, second: np.ndarray, cells: np.ndarray) -> None:
    """Each pair's cell in half of the matrix, from 1, times 4, plus its weight (2 on the diagonal). 0 is missing."""
    for col in range(min(first.size, second.size)):
        low, high = np.int32(min(first[col], second[col])), np.int32(max(first[col], second[col]))
        cell = 2 * high * (high + 1) + 4 * (low + 1) + (2 if low == high else 1)
        cells[col] = cell if low >= 0 else 0


@helper
def _mask_lanes(tall: int, rows: int, bits: int, masks: np.ndarray) -> None:
    """For each row of pairs, the lanes whose windows hold it: a one in each, and all ones in each."""
    for row in range(tall + rows - 1):
        ones = 0
        for lane in range(max(0, row - tall + 1), min(rows, row + 1)):
            ones |= 1 << (lane * bits)
        masks[0, row] = ones
        masks[1, row] = ones * ((1 << bits) - 1)


@helper
def _count_matches(
    cells: np.ndarray,
    tall: int,
    wide: int,
    masks: np.ndarray,
    counts: np.ndarray,
    matches: np.ndarray,
    listed: bool,
    totals: np.ndarray,
    logs: np.ndarray,
) -> None:
    """For each window, how many two of its pairs share a cell, weighted. That gives the sum of squared counts.

    A pair that enters matches as many as its cell already holds, and one that leaves as many as stay.
    """
    u64 = np.uint64
    matched = u64(0)
    for col in range(matches.size + 2 * wide - 1):
        if col >= wide:
            for row in range(cells.shape[0]):
                cell = u64(cells[row, u64(col - wide)])
                count = counts[cell >> u64(2)] - (cell & u64(3)) * masks[0, row]
                counts[cell >> u64(2)] = count
                matched -= count & masks[1, row]
        if col < matches.size + wide - 1:
            for row in range(cells.shape[0]):
                cell = u64(cells[row, u64(col)])
                count = counts[cell >> u64(2)]
                counts[cell >> u64(2)] = count + (cell & u64(3)) * masks[0, row]
                matched += count & masks[1, row]
            if col >= wide - 1:
                matches[u64(col - wide + 1)] = matched
                if listed:
                    _add_listed_measures(cells, tall, wide, col - wide + 1, counts, totals, logs)


@helper
def _add_listed_measures(
    cells: np.ndarray, tall: int, wide: int, left: int, counts: np.ndarray, totals: np.ndarray, logs: np.ndarray
) -> None:
    """Entropy and maximum, which need the count of each of a window's pairs."""
    u64 = np.uint64
    bits = 64 // totals.shape[0]
    for lane in range(cells.shape[0] - tall + 1):
        pairs, most, log_sum = 0, u64(0), 0.0
        for row in range(lane, lane + tall):
            for col in range(left, left + wide):
                cell = u64(cells[u64(row), u64(col)])
                count = (counts[cell >> u64(2)] >> u64(lane * bits)) & u64(0xFFFF) if cell else u64(0)
                pairs, most, log_sum = pairs + (cell != 0), max(most, count), log_sum + logs[count]
        if pairs:
            totals[lane, ENTROPY, left] += logs[2 * pairs] - log_sum / pairs
            totals[lane, MAXIMUM, left] += most / (2 * pairs)


@helper
def _add_measures(sums: np.ndarray, matches: np.ndarray, shift: int, bits: int, rare: bool, totals: np.ndarray) -> None:
    """Add one direction's measures to a row's totals, in the order of MEASURES."""
    f32, i32, one = np.float32, np.int32, np.float32(1)
    lane = np.uint64((1 << bits) - 1)
    for col in range(matches.size):
        pairs, weights = i32(sums[0, col] & 0xFFFF), sums[0, col] >> 16
        present = one if pairs else f32(0)
        share = present / f32(max(pairs, i32(1)))
        squares = f32(i32(2 * i32((matches[col] >> np.uint64(shift)) & lane) + weights))
        asm = f32(0.5) * squares * share * share
        level_sum = np.float64(sums[1, col])
        variance = f32(2.0 * pairs * sums[2, col] - level_sum * level_sum) * f32(0.25) * share * share
        contrast = f32(sums[3, col]) * share
        totals[0, col] += np.sqrt(asm)
        totals[1, col] += one - contrast / (variance + variance) if variance > 0 else present
        totals[2, col] += f32(sums[4, col]) * share * f32(1 / UNIT)
        totals[3, col] += contrast
        totals[4, col] += variance
        totals[DIRECTIONS, col] += present
        if rare:
            totals[5, col] += asm
            totals[6, col] += f32(sums[5, col]) * share
            totals[7, col] += f32(sums[1, col]) * share * f32(0.5)


@helper
def _average(totals: np.ndarray, measure: int, centre: np.ndarray, out: np.ndarray) -> None:
    total, directions = totals[measure], totals[DIRECTIONS]
    constant = np.float32(measure in (0, 1, 2, 5, MAXIMUM))
    for col in range(out.size):
        alone = np.float32(centre[col]) if measure == 7 else constant
        value = total[col] / directions[col] if directions[col] else alone
        out[col] = value if centre[col] >= 0 else np.float32(np.nan)
