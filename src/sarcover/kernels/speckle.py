"""The classical speckle filters. Each takes float32 power with a halo of half its window, and leaves NaN out.

Windows are cut at the edge, and variances divide by n - 1. `noise` is the speckle's relative variance, 1 / looks.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sarcover.kernels.windows import local_means, variation, window_sums

FROST_DAMPING = 2.0


def boxcar(power: np.ndarray, window: int, noise: float) -> np.ndarray:
    return local_means([power], np.ones(window, np.float32))[0]


def median(power: np.ndarray, window: int, noise: float) -> np.ndarray:
    """The upper middle value, where the count is even."""
    middle = np.nan_to_num(window_sums([power], np.ones(window, np.float32))[0] // 2).astype(np.intp)
    windows = sliding_window_view(power, (window, window))
    result, middle = np.empty(windows.shape[:2], np.float32), np.broadcast_to(middle, windows.shape[:2])
    for row in range(0, len(result), 4):
        ordered = np.sort(windows[row : row + 4].reshape(-1, windows.shape[1], window * window))
        result[row : row + 4] = np.take_along_axis(ordered, middle[row : row + 4, :, None], 2)[..., 0]
    return np.where(np.isnan(_centres(power, window)), np.nan, result)


def lee(power: np.ndarray, window: int, noise: float) -> np.ndarray:
    """Lee (1980): from the mean towards the pixel, as far as the window varies more than speckle does."""
    mean, spread = _moments(power, window)
    return mean + (1 - noise / np.maximum(spread, noise)) * (_centres(power, window) - mean)


def gamma_map(power: np.ndarray, window: int, noise: float) -> np.ndarray:
    """Lopes, Nezry, Touzi and Laur (1990): the most probable power, where the ground's is gamma-distributed."""
    own, (mean, spread) = _centres(power, window), _moments(power, window)
    # The reciprocal of the ground's gamma shape. At zero, the formula gives the mean.
    texture = np.maximum(spread - noise, 0) / (1 + noise)
    pull = 1 - texture * (1 / noise + 1)
    most_probable = mean * (pull + np.sqrt(pull * pull + 4 / noise * texture * own / mean)) / 2
    return np.where(spread >= 2 * noise, own, most_probable)


def frost(power: np.ndarray, window: int, noise: float) -> np.ndarray:
    """Frost, Stiles, Shanmugan and Holtzman (1982), with the Chebyshev distance.

    Weights that fall by one factor from ring to ring are a sum of nested boxes.
    """
    radius, fall = window // 2, np.exp(-FROST_DAMPING * _moments(power, window)[1])
    total, weight, own = np.float32(0), np.float32(0), np.ones_like(fall)
    for ring in range(radius + 1):
        count, box = window_sums([_centres(power, window - 2 * ring)], np.ones(2 * ring + 1, np.float32))
        share = own * (1 - fall) if ring < radius else own
        total, weight, own = total + share * box, weight + share * count, own * fall
    return np.asarray(total / weight)


def _moments(power: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Each window's mean, and its variance over the mean squared."""
    mean = boxcar(power, window, 0)
    variation(power, window, spread := np.empty_like(mean))
    return mean, np.square(spread, out=spread)


def _centres(power: np.ndarray, window: int) -> np.ndarray:
    return power[window // 2 : len(power) - window // 2, window // 2 : power.shape[1] - window // 2]
