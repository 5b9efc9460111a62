"""The refined Lee filter (Lee, 1981): 7 x 7, over the half window on the pixel's own side of the strongest edge."""

import numpy as np

from sarcover.kernels.compile import helper, kernel
from sarcover.kernels.windows import window_sums

WINDOW_PX = 7
# The speckle's variance is judged from this many of the window's nine blocks, the calmest ones.
CALM_BLOCKS = 5
# Opposite blocks, as (row, column) among the nine: left and right, then round the compass.
_SIDES = np.array([(1, 0), (1, 2), (0, 2), (2, 0), (0, 1), (2, 1), (0, 0), (2, 2)])


def refined_lee(power: np.ndarray, window: int, noise: float) -> np.ndarray:
    """Filter float32 power that has a halo of 3. A window with missing pixels uses all of its valid ones.

    `noise` serves only where a window holds no complete block.
    """
    wide = power.astype(np.float64)
    count, total, squares = window_sums([wide, wide * wide], np.ones(3))
    with np.errstate(invalid="ignore", divide="ignore"):
        spreads = np.where(count == 9, np.maximum(squares * 9 / (total * total) - 1, 0) * 9 / 8, np.inf)
    down, across = np.indices((WINDOW_PX, WINDOW_PX)) - WINDOW_PX // 2
    offsets = np.arange(WINDOW_PX)[:, None] * power.shape[1] + np.arange(WINDOW_PX)
    halves = np.array([offsets[down * row + across * col >= 0] for row, col in _SIDES - 1], np.uint64)
    out = np.empty([side - WINDOW_PX + 1 for side in power.shape], np.float32)
    scratch = np.empty((9, out.shape[1]))
    _refined_lee(wide, total, spreads, halves, offsets.ravel().astype(np.uint64), noise, scratch, out)
    return out


@kernel
def _refined_lee(
    power: np.ndarray,
    sums: np.ndarray,
    spreads: np.ndarray,
    halves: np.ndarray,
    whole: np.ndarray,
    fallback: float,
    ranked: np.ndarray,
    out: np.ndarray,
) -> None:
    flat = power.reshape(-1)
    for row in range(out.shape[0]):
        _rank(spreads[row:], ranked)
        for col in range(out.shape[1]):
            noise = blocks = 0.0
            for block in range(CALM_BLOCKS):
                if ranked[block, col] < np.inf:
                    noise, blocks = noise + ranked[block, col], blocks + 1
            noise = noise / blocks if blocks else fallback
            start, count, total, squares = np.uint64(row * power.shape[1] + col), 0.0, 0.0, 0.0
            if ranked[8, col] < np.inf:
                side, count = _own_side(sums, row, col), halves.shape[1]
                for index in range(halves.shape[1]):
                    value = flat[start + halves[side, index]]
                    total, squares = total + value, squares + value * value
            else:
                for index in range(whole.size):
                    value = flat[start + whole[index]]
                    if value == value:
                        count, total, squares = count + 1, total + value, squares + value * value
            mean = total / count
            variance = (squares - total * mean) / max(count - 1, 1)
            signal = variance - mean * mean * noise
            weight = signal / (variance * (1 + noise)) if signal > 0 else 0.0
            out[row, col] = mean + weight * (power[row + 3, col + 3] - mean)


@helper
def _rank(spreads: np.ndarray, ranked: np.ndarray) -> None:
    """Sort the nine blocks of every window in a row at once, by insertion without branches."""
    for block in range(9):
        line, own = spreads[block // 3 * 2, block % 3 * 2 :], ranked[block]
        for col in range(own.size):
            own[col] = line[col]
        for place in range(block, 0, -1):
            low, high = ranked[place - 1], ranked[place]
            for col in range(own.size):
                low[col], high[col] = min(low[col], high[col]), max(low[col], high[col])


@helper
def _own_side(sums: np.ndarray, row: int, col: int) -> int:
    centre, strongest, side = sums[row + 2, col + 2], -1.0, 0
    for pair in range(0, 8, 2):
        first = sums[row + 2 * _SIDES[pair, 0], col + 2 * _SIDES[pair, 1]]
        second = sums[row + 2 * _SIDES[pair + 1, 0], col + 2 * _SIDES[pair + 1, 1]]
        closer = pair + (abs(first - centre) >= abs(second - centre))
        side, strongest = closer if abs(first - second) > strongest else side, max(strongest, abs(first - second))
    return side
