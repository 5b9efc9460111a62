"""The equivalent number of looks: mean squared over variance, on homogeneous ground."""

from collections.abc import Sequence

import numpy as np

CELL_PX = 16
CALMEST_SHARE = 0.2
LIMITS = 0.5, 1000.0


def estimate_looks(patches: Sequence[np.ndarray]) -> float:
    """The looks of one band, from patches of its power. NaN is missing.

    Each cell is cut into quarters. Two opposite ones judge whether it is homogeneous, and the other two
    measure it. Picking the calmest cells and measuring the same pixels would mistake lucky speckle for
    more looks. A scene with no room for cells is judged on smaller ones, and in the end has one look.
    """
    for cell_px in CELL_PX, 8, 4:
        cells = np.concatenate([np.empty((0, 2)), *(_variation(patch, cell_px) for patch in patches)])
        cells = cells[(cells > 1e-9).all(axis=1)]
        if len(cells) >= (8 if cell_px > 4 else 1):
            judged, measured = cells.ravel(), cells[:, ::-1].ravel()
            calmest = np.argsort(judged, kind="stable")[: max(16, int(CALMEST_SHARE * judged.size))]
            return float(np.clip(round(1 / np.median(measured[calmest]), 2), *LIMITS))
    return 1.0


def _variation(power: np.ndarray, cell_px: int) -> np.ndarray:
    """Variance over mean squared, for each whole cell's two diagonals of quarters."""
    rows, cols, half = power.shape[0] // cell_px, power.shape[1] // cell_px, cell_px // 2
    quarters = power[: rows * cell_px, : cols * cell_px].reshape(rows, 2, half, cols, 2, half)
    quarters = quarters.transpose(0, 3, 1, 4, 2, 5).reshape(-1, 4, half * half)
    diagonals = quarters[:, [0, 3, 1, 2]].reshape(-1, 2, 2 * half * half).astype(np.float64)
    with np.errstate(invalid="ignore", divide="ignore"):
        return diagonals.var(axis=2, ddof=1) / diagonals.mean(axis=2) ** 2
