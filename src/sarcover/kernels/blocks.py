"""Means over the squares of a coarser grid."""

from typing import Any

import numpy as np


def block_means(values: np.ndarray, factor: int) -> np.ndarray:
    """The mean of the valid pixels in each square of `factor`, over the last two axes, which it must divide."""

    def total(planes: np.ndarray) -> Any:
        # Slices add in one fixed order, where a reduction's order would follow the array's shape.
        rows: Any = sum(planes[..., start::factor, :] for start in range(factor))
        return sum(rows[..., start::factor] for start in range(factor))

    valid = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return total(np.where(valid, values, 0)) / total(valid.astype(np.float32))
