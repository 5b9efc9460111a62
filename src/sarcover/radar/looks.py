"""The equivalent number of looks: mean squared over variance, on homogeneous ground."""

from collections.abc import Sequence

import numpy as np

CELL_PX = 16
CALMEST_SHARE = 0.2
LONGEST_LAG_PX, LEVELLED = 7, 1.15
LIMITS = 0.5, 1000.0


def estimate_looks(patches: Sequence[np.ndarray]) -> float:
    """The looks of one band, from patches of its power. NaN is missing.

    Each cell is cut into quarters. Two opposite ones judge whether it is homogeneous, and the other two
    measure it. Picking the calmest cells and measuring the same pixels would mistake lucky speckle for
    more looks. A scene with no room for cells is judged on smaller ones, and in the end has one look.
    One with no speckle at all has the most.
    """
    for cell_px in CELL_PX, 8, 4:
        cells = np.concatenate([np.empty((0, 2)), *(_variation(patch, cell_px) for patch in patches)])
        even = np.count_nonzero((cells <= 1e-9).all(axis=1))
        cells = cells[(cells > 1e-9).all(axis=1)]
        if len(cells) >= (8 if cell_px > 4 else 1):
            judged, measured = cells.ravel(), cells[:, ::-1].ravel()
            calmest = np.argsort(judged, kind="stable")[: max(16, int(CALMEST_SHARE * judged.size))]
            return float(np.clip(round(1 / np.median(measured[calmest]), 2), *LIMITS))
    return LIMITS[1] if even else 1.0


def _variation(power: np.ndarray, cell_px: int) -> np.ndarray:
    """Variance over mean squared, for each whole cell's two diagonals of quarters."""
    half = cell_px // 2
    quarters = _cells(power, cell_px).reshape(-1, 2, half, 2, half).swapaxes(2, 3).reshape(-1, 4, half * half)
    diagonals = quarters[:, [0, 3, 1, 2]].reshape(-1, 2, 2 * half * half).astype(np.float64)
    with np.errstate(invalid="ignore", divide="ignore"):
        return diagonals.var(axis=2, ddof=1) / diagonals.mean(axis=2) ** 2


def correlation_area(patches: Sequence[np.ndarray]) -> float:
    """How many pixels of one band are worth a single independent one: 1 for white speckle, about 4 for Sentinel-1.

    Oversampling and filtering make neighbours alike. Along each axis, the semivariance of log power rises with the
    lag until it levels off, and its shortfall below that level is the correlation. The lower quartile over cells
    is taken, so that edges and texture count for little.
    """
    cells = np.log(np.concatenate([np.empty((0, CELL_PX, CELL_PX), np.float32), *map(_cells, patches)]))
    cells, area = cells[np.isfinite(cells).all(axis=(1, 2))], 1.0
    for lines in cells, cells.swapaxes(1, 2):
        spread = np.array(
            [np.square(lines[:, lag:] - lines[:, :-lag]).mean(axis=(1, 2)) for lag in range(1, LONGEST_LAG_PX + 1)]
        )
        spread = spread[:, spread[0] > 0]
        if spread.shape[1] >= 4:
            rise = np.quantile(spread / spread[0], 0.25, axis=1)
            level = int(np.argmax(np.append(rise[1:] < LEVELLED * rise[:-1], True)))
            area *= 1 + 2 * float(np.sum(1 - rise[:level] / rise[level]))
    return round(area, 2)


def _cells(power: np.ndarray, cell_px: int = CELL_PX) -> np.ndarray:
    rows, cols = power.shape[0] // cell_px, power.shape[1] // cell_px
    whole = power[: rows * cell_px, : cols * cell_px].reshape(rows, cell_px, cols, cell_px)
    return whole.swapaxes(1, 2).reshape(-1, cell_px, cell_px)
