"""Values to levels."""

import numpy as np

from sarcover.kernels.compile import kernel


def quantise(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many of the ascending edges each float32 value has reached, as int16. NaN gives -1."""
    padded = np.full(1 << len(edges).bit_length(), np.nan, np.float32)
    padded[1 : len(edges) + 1] = edges
    levels = np.empty(values.shape, np.int16)
    _quantise(values.ravel(), padded, levels.reshape(-1))
    return levels


@kernel
def _quantise(values: np.ndarray, edges: np.ndarray, levels: np.ndarray) -> None:
    # A binary search without branches, one step at a time for a run of values so that their loads overlap.
    for start in range(0, values.size, 1024):
        run, level = values[start : start + 1024], levels[start : start + 1024]
        level.fill(0)
        step = edges.size // 2
        while step:
            for index in range(run.size):
                level[index] += step * (run[index] >= edges[np.uint16(level[index] + step)])
            step //= 2
        for index in range(run.size):
            level[index] = level[index] if run[index] == run[index] else -1
