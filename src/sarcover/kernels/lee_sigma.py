"""The improved Lee sigma speckle filter, after Lee, Wen, Ainsworth, Chen and Chen (2009)."""

import numpy as np

from sarcover.kernels.compile import helper, kernel

RADIUS_PX = 3
# A point target is a 3 x 3 window with at least this many bright pixels.
TARGET_PIXELS = 6


def lee_sigma(
    looks: float, sigma_range: tuple[float, float, float], bright: float, power: np.ndarray, out: np.ndarray
) -> None:
    """Filter float32 power that has a halo of RADIUS_PX. NaN is left out of every window, and stays NaN.

    `sigma_range` is the low and high ratio and the speckle's deviation between them. A pixel above
    `bright` is kept as it is when it is in a point target, whichever of them is visited first.
    """
    low, high, deviation = sigma_range
    settings = np.array([1 / looks, low, high, deviation**2, bright], np.float32)
    wide = power.shape[1]
    _lee_sigma(power, settings, out, np.empty((4, wide), np.float32), np.zeros(power.shape, np.uint8))


@kernel
def _lee_sigma(
    power: np.ndarray, settings: np.ndarray, out: np.ndarray, scratch: np.ndarray, targets: np.ndarray
) -> None:
    noise, low, high, narrowed_noise, bright = settings[0], settings[1], settings[2], settings[3], settings[4]
    zero, one = np.float32(0), np.float32(1)
    height, width = out.shape
    prior, count, total, squares = scratch[0], scratch[1], scratch[2], scratch[3]
    _find_targets(power, bright, targets)
    for row in range(height):
        near = power[row + 2 : row + 5]
        for col in range(width):
            n = s = ss = zero
            for down in range(3):
                for across in range(2, 5):
                    value = near[down, col + across]
                    valid = value == value
                    value = value if valid else zero
                    n, s, ss = n + (one if valid else zero), s + value, ss + value * value
            prior[col] = _least_squares(near[1, col + 3], n, s, ss, noise)
        scratch[1:].fill(0)
        for down in range(2 * RADIUS_PX + 1):
            line = power[row + down]
            for col in range(width):
                n, s, ss = count[col], total[col], squares[col]
                for across in range(2 * RADIUS_PX + 1):
                    value = line[col + across]
                    inside = (value >= low * prior[col]) & (value <= high * prior[col])
                    value = value if inside else zero
                    n, s, ss = n + (one if inside else zero), s + value, ss + value * value
                count[col], total[col], squares[col] = n, s, ss
        around, result = targets[row + 2 : row + 5], out[row]
        for col in range(width):
            value = near[1, col + 3]
            in_target = np.uint8(0)
            for down in range(3):
                for across in range(2, 5):
                    in_target |= around[down, col + across]
            keep = (count[col] == 0) | ((value > bright) & (in_target != 0))
            filtered = _least_squares(value, count[col], total[col], squares[col], narrowed_noise)
            result[col] = value if keep else filtered


@helper
def _find_targets(power: np.ndarray, bright: float, targets: np.ndarray) -> None:
    for row in range(2, power.shape[0] - 2):
        near, found = power[row - 1 : row + 2], targets[row, 1:]
        for col in range(power.shape[1] - 2):
            count = np.uint8(0)
            for down in range(3):
                for across in range(3):
                    count = np.uint8(count + (near[down, col + across] > bright))
            found[col] = (near[1, col + 1] > bright) & (count >= TARGET_PIXELS)


@helper
def _least_squares(value: float, count: float, total: float, squares: float, noise: float) -> np.floating:
    """The minimum mean square error estimate of a pixel's power, under speckle of relative variance `noise`."""
    zero, one = np.float32(0), np.float32(1)
    mean = total / count
    variance = (squares - total * mean) / max(count - one, one)
    signal = variance - mean * mean * noise
    weight = signal / (variance * (one + noise)) if signal > 0 else zero
    return mean + weight * (value - mean)
