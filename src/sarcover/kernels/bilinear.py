"""Bilinear sampling that leaves missing pixels out."""

import numpy as np

from sarcover.kernels.compile import helper, kernel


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
    u64, one = np.uint64, np.float32(1)
    count, height, width = planes.shape
    # Places first and values second, each in a loop without branches, and only then the few samples beside a gap.
    starts, downs, acrosses = (
        np.empty(rows.shape[1], np.int32),
        np.empty(rows.shape[1], np.float32),
        np.empty(rows.shape[1], np.float32),
    )
    for row in range(rows.shape[0]):
        own_rows, own_cols = rows[row], cols[row]
        for col in range(u64(starts.size)):
            y, x = own_rows[col] - 0.5 - top, own_cols[col] - 0.5 - left
            inside = (y >= 0) & (y < height - 1) & (x >= 0) & (x < width - 1)
            above, before = np.floor(y if inside else 0.0), np.floor(x if inside else 0.0)
            starts[col] = np.int32(above * width + before)
            downs[col], acrosses[col] = y - above if inside else np.nan, x - before
        for band in range(count):
            flat, line, gaps = planes[band].reshape(-1), out[band, row], 0
            for col in range(u64(starts.size)):
                upper, down, across = u64(np.uint32(starts[col])), downs[col], acrosses[col]
                a, b, c, d = flat[upper], flat[upper + u64(1)], flat[upper + u64(width)], flat[upper + u64(width + 1)]
                value = (one - down) * ((one - across) * a + across * b) + down * ((one - across) * c + across * d)
                line[col], gaps = value, gaps + ((value != value) & (down == down))
            for col in range(starts.size if gaps else 0):
                if line[col] != line[col] and downs[col] == downs[col]:
                    line[col] = _beside_a_gap(flat[starts[col] :], width, downs[col], acrosses[col], least_weight)


@helper
def _beside_a_gap(values: np.ndarray, width: int, down: float, across: float, least_weight: float) -> float:
    total = weight = 0.0
    for below in range(2):
        for beside in range(2):
            corner = values[below * width + beside]
            if corner == corner:
                share = (down if below else 1 - down) * (across if beside else 1 - across)
                total, weight = total + share * corner, weight + share
    return total / weight if weight >= least_weight else np.nan


@kernel
def extent(rows: np.ndarray, cols: np.ndarray, height: int, width: int) -> tuple[float, float, float, float]:
    """The least and greatest row, then column, of the positions that are within half a pixel of a grid."""
    # Each column keeps its own ends, since a running minimum of floats cannot be vectorised.
    ends = np.full((4, rows.shape[1]), np.inf)
    top, bottom, left, right = ends[0], ends[1], ends[2], ends[3]
    for row in range(rows.shape[0]):
        own_rows, own_cols = rows[row], cols[row]
        for col in range(np.uint64(rows.shape[1])):
            y, x = own_rows[col], own_cols[col]
            near = (y > -0.5) & (y < height + 0.5) & (x > -0.5) & (x < width + 0.5)
            top[col], bottom[col] = (
                y if near & (y < top[col]) else top[col],
                -y if near & (-y < bottom[col]) else bottom[col],
            )
            left[col], right[col] = (
                x if near & (x < left[col]) else left[col],
                -x if near & (-x < right[col]) else right[col],
            )
    return top.min(), -bottom.min(), left.min(), -right.min()
