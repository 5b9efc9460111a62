"""Random numbers keyed by position, so that no draw depends on how the work was split."""

import numpy as np


def random_keys(seed: int, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """A uniform uint64 for each position, different for every one: SplitMix64's finaliser."""
    keys = (rows.astype(np.uint64) << np.uint64(32)) + cols.astype(np.uint64)
    keys += np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, multiplier in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(multiplier)
    return keys ^ (keys >> np.uint64(31))
