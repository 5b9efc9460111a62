"""Power to decibels and back. NumPy's vector logarithm is several times faster than a compiled scalar one."""

import numpy as np

SMALLEST_POWER = np.float32(1e-15)


def to_db(power: np.ndarray) -> np.ndarray:
    """10 log10 of power, floored so that zero stays finite. NaN stays NaN."""
    result = np.log10(np.maximum(power, SMALLEST_POWER))
    result *= 10
    return result


def from_db(db: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.exp(db * np.float32(np.log(10) / 10))
