"""Local coefficient of variation."""

import numpy as np

from sarcover.kernels.compile import kernel


def variation(power: np.ndarray, window: int, out: np.ndarray) -> None:
    """Standard deviation (over n - 1) by mean in each window, for power with a halo of `window // 2`.

    NaN is left out of every window, and stays NaN. A pixel that is alone in its window gives 0.
    """
    _variation(power, window, out, np.empty((window, 3, out.shape[1])), np.empty((2, 3, power.shape[1])))


@kernel
def _variation(power: np.ndarray, window: int, out: np.ndarray, recent: np.ndarray, scratch: np.ndarray) -> None:
    # Every window is summed afresh: a running sum would carry a bright target's rounding into dark
    # ground, by an amount that depends on where the block began.
    width, terms, sums = out.shape[1], scratch[0], scratch[1]
    for row in range(power.shape[0]):
        line = power[row]
        for col in range(line.size):
            valid = line[col] == line[col]
            value = np.float64(line[col]) if valid else 0.0
            terms[0, col], terms[1, col], terms[2, col] = 1.0 if valid else 0.0, value, value * value
        top = row - window + 1
        for term in range(3):
            across, total = recent[row % window, term], sums[term]
            for col in range(width):
                across[col] = terms[term, col]
            for start in range(1, window, 2):
                first, second = terms[term, start:], terms[term, start + 1 :]
                for col in range(width):
                    across[col] += first[col] + second[col]
            if top >= 0:
                for col in range(width):
                    total[col] = across[col]
                for start in range(top, row, 2):
                    first, second = recent[start % window, term], recent[(start + 1) % window, term]
                    for col in range(width):
                        total[col] += first[col] + second[col]
        if top >= 0:
            centre, result = power[top + window // 2, window // 2 :], out[top]
            for col in range(width):
                count, total_power = sums[0, col], sums[1, col]
                spread = max(count * sums[2, col] - total_power * total_power, 0.0) * count
                ratio = (
                    np.float32(spread / (max(count - 1, 1.0) * total_power * total_power)) if spread else np.float32(0)
                )
                result[col] = np.sqrt(ratio) if centre[col] == centre[col] else np.float32(np.nan)
