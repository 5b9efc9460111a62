"""The outline that gains most for its length, sought only in chosen square cells of an image.

An image's sides are whole cells. A run is a row of cells, its first cell and the one after its last.
"""

import numpy as np

from sarcover.kernels.compile import kernel

# The primal step. With the dual one, it meets the condition for convergence on a square lattice.
STEP = 0.12


def runs_of(cells: np.ndarray) -> np.ndarray:
    edged = np.zeros((len(cells), cells.shape[1] + 2), bool)
    edged[:, 1:-1] = cells
    # Searching a flat array is several times quicker.
    rows, ends = np.divmod(np.flatnonzero(edged[:, 1:] != edged[:, :-1]), cells.shape[1] + 1)
    return np.column_stack([rows[::2], ends[::2], ends[1::2]])


@kernel
def cell_sums(planes: np.ndarray, weights: np.ndarray, side: int, runs: np.ndarray) -> np.ndarray:
    """As (sum, row, column), in the runs' cells: the weights, each weighted plane, and their weighted squares."""
    u64, count = np.uint64, len(planes)
    sums = np.zeros((count + 2, weights.shape[0] // side, weights.shape[1] // side), np.float32)
    lines = np.empty((count + 2, weights.shape[1]), np.float32)
    for cell_row, first, last in runs:
        start, stop = u64(first * side), u64(last * side)
        lines[:, first * side : last * side] = 0
        for row in range(cell_row * side, (cell_row + 1) * side):
            for col in range(start, stop):
                lines[0, col] += weights[row, col]
            for plane in range(count):
                for col in range(start, stop):
                    value = weights[row, col] * planes[plane, row, col]
                    lines[plane + 1, col] += value
                    lines[count + 1, col] += value * planes[plane, row, col]
        for plane in range(count + 2):
            for cell in range(u64(first), u64(last)):
                total = np.float32(0)
                for col in range(cell * u64(side), (cell + u64(1)) * u64(side)):
                    total += lines[plane, col]
                sums[plane, cell_row, cell] = total
    return sums


@kernel
def add_gains(planes: np.ndarray, terms: np.ndarray, side: int, runs: np.ndarray, gains: np.ndarray) -> None:
    """Add a linear function of each pixel's planes. `terms` has a row for each cell of the runs, in order.

    That row is a factor for each plane, a constant, and the most that the result may be either way.
    """
    count, index = len(planes), 0
    for cell_row, first, last in runs:
        for cell in range(first, last):
            own, limit = terms[index], terms[index, count + 1]
            for row in range(np.uint64(cell_row * side), np.uint64((cell_row + 1) * side)):
                for col in range(np.uint64(cell * side), np.uint64((cell + 1) * side)):
                    total = own[count]
                    for plane in range(count):
                        total += own[plane] * planes[plane, row, col]
                    gains[row, col] += min(max(total, -limit), limit)
            index += 1


def cut(gains: np.ndarray, valid: np.ndarray, inside: np.ndarray, free: np.ndarray, rounds: int) -> None:
    """Move `inside`, in the free cells, to the 0 or 1 that maximises its gains less the length of its outline.

    That is a minimum cut, found as its convex relaxation by the method of Chambolle and Pock (2011). `valid` is 1 or 0,
    and a side counts half for each valid pixel that it has: were it free along missing ground, outlines would leap to
    there. No cell on the image's rim may be free.
    """
    touched = free.copy()
    touched[:-1] |= free[1:]
    touched[:, :-1] |= free[:, 1:]
    side, flows = len(gains) // len(free), np.zeros((2, gains.size), np.float32)
    flat = (own.reshape(-1) for own in (gains, valid, inside))
    _cut(*flat, inside.flatten(), flows[0], flows[1], gains.shape[1], side, runs_of(free), runs_of(touched), rounds)


@kernel
def _cut(
    gains: np.ndarray,
    valid: np.ndarray,
    inside: np.ndarray,
    ahead: np.ndarray,
    across: np.ndarray,
    down: np.ndarray,
    width: int,
    side: int,
    free: np.ndarray,
    touched: np.ndarray,
    rounds: int,
) -> None:
    u64, f32 = np.uint64, np.float32
    primal, dual, half, one, below = f32(STEP), f32(1 / (8 * STEP)), f32(0.5), u64(1), u64(width)
    for _ in range(rounds):
        for cell_row, first, last in touched:
            for row in range(cell_row * side, (cell_row + 1) * side):
                start, stop = u64(row * width + first * side), u64(row * width + last * side)
                for at in range(start, stop):
                    most = half * (valid[at] + valid[at + one])
                    across[at] = min(max(across[at] + dual * (ahead[at + one] - ahead[at]), -most), most)
                for at in range(start, stop):
                    most = half * (valid[at] + valid[at + below])
                    down[at] = min(max(down[at] + dual * (ahead[at + below] - ahead[at]), -most), most)
        for cell_row, first, last in free:
            for row in range(cell_row * side, (cell_row + 1) * side):
                for at in range(u64(row * width + first * side), u64(row * width + last * side)):
                    pull = gains[at] + across[at] - across[at - one] + down[at] - down[at - below]
                    moved = min(max(inside[at] + primal * pull, f32(0)), f32(1))
                    ahead[at] = moved + moved - inside[at]
                    inside[at] = moved
