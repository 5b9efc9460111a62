"""Weighted sums over square windows, and the local statistics that follow from them.

Every window is summed afresh. A running sum would carry a bright target's rounding into dark ground, by an amount
that depends on where the block began. Inputs have a halo of half a window. NaN is left out of every window.
"""

from collections.abc import Sequence

import numpy as np

from sarcover.kernels.compile import helper, kernel

# Gaussian weights stop at this many standard deviations.
GAUSSIAN_REACH = 2.5


def gaussian(sigma_px: float) -> np.ndarray:
    radius = int(GAUSSIAN_REACH * sigma_px + 0.5)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma_px) ** 2)
    return (weights / weights.sum()).astype(np.float32)


def window_sums(planes: Sequence[np.ndarray], weights: np.ndarray) -> list[np.ndarray]:
    """The weight on valid pixels in each window, then each plane's weighted sum, in the type of `weights`.

    The planes are missing in the same places. A sum is NaN where its own pixel is.
    """
    radius, missing = len(weights) // 2, np.isnan(planes[0])
    if not missing.any():
        return [_sums(np.ones((len(weights),) * 2), weights), *(_sums(plane, weights) for plane in planes)]
    sums = [_sums(~missing, weights), *(_sums(np.where(missing, 0, plane), weights) for plane in planes)]
    for total in sums:
        total[missing[radius : missing.shape[0] - radius, radius : missing.shape[1] - radius]] = np.nan
    return sums


def local_means(planes: Sequence[np.ndarray], weights: np.ndarray) -> list[np.ndarray]:
    weight, *sums = window_sums(planes, weights)
    return [np.divide(total, weight, out=total) for total in sums]


def variation(power: np.ndarray, window: int, out: np.ndarray) -> None:
    """Standard deviation (over n - 1) by mean. A pixel that is alone in its window gives 0."""
    power = power.astype(np.float64)
    count, total, squares = window_sums([power, power * power], np.ones(window))
    ratio = np.divide(squares, np.square(total, out=total), out=squares)
    ratio *= count
    ratio -= 1
    ratio *= count / np.maximum(count - 1, 1)
    np.sqrt(np.maximum(ratio, 0, out=out, casting="same_kind"), out=out)


def _sums(plane: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out = np.empty([side - len(weights) + 1 for side in plane.shape], weights.dtype)
    _separable(np.ascontiguousarray(plane, weights.dtype), weights, np.empty(plane.shape[1], weights.dtype), out)
    return out


@kernel
def _separable(plane: np.ndarray, weights: np.ndarray, line: np.ndarray, out: np.ndarray) -> None:
    width = plane.shape[1]
    for row in range(out.shape[0]):
        _weigh(plane.reshape(-1), row * width, width, weights, line)
        _weigh(line, 0, 1, weights, out[row])


@helper
def _weigh(values: np.ndarray, start: int, step: int, weights: np.ndarray, out: np.ndarray) -> None:
    """One pass of symmetric weights over values that are `step` apart, two pairs at a time."""
    u64, radius = np.uint64, weights.size // 2
    middle = start + radius * step
    for col in range(u64(out.size)):
        out[col] = weights[radius] * values[u64(middle) + col]
    for near in range(1, radius + 1, 2):
        far = min(near + 1, radius)
        first, second = weights[radius + near], weights[radius + far] if far > near else weights[0] - weights[0]
        a, b = u64(middle - near * step), u64(middle + near * step)
        c, d = u64(middle - far * step), u64(middle + far * step)
        for col in range(u64(out.size)):
            out[col] += first * (values[a + col] + values[b + col]) + second * (values[c + col] + values[d + col])
