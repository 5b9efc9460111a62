"""Bilinear sampling that leaves missing pixels out."""

import numpy as np

from sarcover.kernels.compile import kernel


def clamped(table: np.ndarray, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """A small table at finite pixel coordinates of two dimensions. Past its edge, the edge's values hold."""
    rows, cols = (np.clip(axis, 0.5, side - 0.5) for axis, side in zip((rows, cols), table.shape, strict=True))
    out = np.empty((1, *rows.shape), np.float32)
    bilinear(np.pad(table.astype(np.float32), (0, 1), "edge")[None], 0, 0, rows, cols, 0.5, out)
    return out[0]


@kernel
def bilinear(
    planes: np.ndarray, top: int, left: int, rows: np.ndarray, cols: np.ndarray, least_weight: float, out: np.ndarray
) -> None:
    """Sample planes whose first pixel is (`top`, `left`) at pixel coordinates, in which a centre is at 0.5.

    A sample is NaN where its valid neighbours carry less than `least_weight`, or the planes do not reach round it.
    """
    u64, zero, one = np.uint64, np.float32(0), np.float32(1)
    count, height, width = planes.shape
    flat = planes.reshape(count, height * width)
    for row in range(rows.shape[0]):
        for col in range(rows.shape[1]):
            y, x = rows[row, col] - 0.5 - top, cols[row, col] - 0.5 - left
            if not ((y >= 0) & (y < height - 1) & (x >= 0) & (x < width - 1)):
                for band in range(count):
                    out[band, row, col] = np.nan
                continue
            above, before = np.int64(y), np.int64(x)
            down, across = np.float32(y - above), np.float32(x - before)
            upper, lower = u64(above * width + before), u64((above + 1) * width + before)
            for band in range(count):
                a, b = flat[band, upper], flat[band, upper + u64(1)]
                c, d = flat[band, lower], flat[band, lower + u64(1)]
                value = (one - down) * ((one - across) * a + across * b) + down * ((one - across) * c + across * d)
                if value != value:
                    total = weight = zero
                    for corner, share in (
                        (a, (one - down) * (one - across)),
                        (b, (one - down) * across),
                        (c, down * (one - across)),
                        (d, down * across),
                    ):
                        if corner == corner:
                            total, weight = total + share * corner, weight + share
                    if weight >= least_weight:
                        value = total / weight
                out[band, row, col] = value


@kernel
def extent(rows: np.ndarray, cols: np.ndarray, height: int, width: int) -> tuple[float, float, float, float]:
    """The least and greatest row, then column, of the positions that are within half a pixel of a grid."""
    top = left = np.inf
    bottom = right = -np.inf
    for row in range(rows.shape[0]):
        for col in range(rows.shape[1]):
            y, x = rows[row, col], cols[row, col]
            if (y > -0.5) & (y < height + 0.5) & (x > -0.5) & (x < width + 0.5):
                top, bottom, left, right = min(top, y), max(bottom, y), min(left, x), max(right, x)
    return top, bottom, left, right
