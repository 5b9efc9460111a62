"""The per-pixel parts of radar geometry."""

import numpy as np

from sarcover.kernels.compile import helper, kernel


@kernel
def slant_positions(
    heights: np.ndarray, lines: np.ndarray, skipped: int, step_px: int, rows: np.ndarray, ranges: np.ndarray
) -> None:
    """Lift ground from the ellipsoid to its heights, and give its image rows and slant ranges.

    `lines` holds, for every `step_px` rows from `skipped` before the first, the image row at height zero and its growth
    with height, then the same of the squared range. A point rises along a straight line, so that is exactly quadratic.
    """
    for row in range(heights.shape[0]):
        above, down = (row + skipped) // step_px, (row + skipped) % step_px / step_px
        a, b, c, d = lines[0, above], lines[1, above], lines[2, above], lines[3, above]
        e, f, g, h = lines[0, above + 1], lines[1, above + 1], lines[2, above + 1], lines[3, above + 1]
        own_heights, own_rows, own_ranges = heights[row], rows[row], ranges[row]
        for col in range(np.uint64(heights.shape[1])):
            own_rows[col] = _between(a[col], e[col], down) + own_heights[col] * _between(b[col], f[col], down)
        for col in range(np.uint64(heights.shape[1])):
            height = np.float64(own_heights[col])
            own_ranges[col] = np.sqrt(
                _between(c[col], g[col], down) + height * (_between(d[col], h[col], down) + height)
            )


@helper
def _between(first: float, second: float, share: float) -> float:
    return first + share * (second - first)


@kernel
def look_up_columns(rows: np.ndarray, ranges: np.ndarray, table: np.ndarray, axes: np.ndarray) -> None:
    """Turn slant ranges into columns in place, by a table over image row and range. Off its ranges they are NaN.

    `axes` holds the table's first row and its entries per row, then its first range and its entries per metre.
    """
    u64, (records, entries) = np.uint64, table.shape
    flat = table.reshape(-1)
    for row in range(rows.shape[0]):
        for col in range(rows.shape[1]):
            y, x = (rows[row, col] - axes[0]) * axes[1], (ranges[row, col] - axes[2]) * axes[3]
            if not ((x >= 0) & (x < entries - 1) & (y == y)):
                ranges[row, col] = np.nan
                continue
            y = min(max(y, 0.0), records - 1.000001)
            above, before = np.int64(y), np.int64(x)
            upper, lower = u64(above * entries + before), u64((above + 1) * entries + before)
            first = _between(flat[upper], flat[upper + u64(1)], x - before)
            ranges[row, col] = _between(first, _between(flat[lower], flat[lower + u64(1)], x - before), y - above)


@kernel
def illuminate(across: np.ndarray, down: np.ndarray, cols: np.ndarray, left: int, out: np.ndarray) -> None:
    """Follow each row's terrain profile from near to far, and share its stretches among the pixels that image them.

    `across` and `down` are metres from the satellite, and `cols` the image's columns. `out` starts as zeros, at the
    column `left`. It gets the lit width at right angles to the beam, 1 for layover, and 1 for shadow.
    """
    width = out.shape[2]
    for row in range(cols.shape[0]):
        horizon = -np.inf
        for step in range(cols.shape[1] - 1):
            x, z = across[row, step + 1], down[row, step + 1]
            horizon = max(horizon, across[row, step] / down[row, step])
            start, stop = cols[row, step] - left, cols[row, step + 1] - left
            near, far = min(start, stop), max(start, stop)
            if not ((start == start) & (stop == stop) & (far >= 0) & (near < width)):
                continue
            # The range times the growth of the look angle, from the growth of its tangent.
            lit_m = (x / z - horizon) * z * z / np.sqrt(x * x + z * z)
            for col in range(int(max(near, 0.0)), min(int(far), width - 1) + 1):
                share = (min(far, col + 1) - max(near, col)) / (far - near) if far > near else 1.0
                if lit_m <= 0:
                    out[2, row, col] = 1
                else:
                    out[0, row, col] += share * lit_m
                    if stop < start:
                        out[1, row, col] = 1
