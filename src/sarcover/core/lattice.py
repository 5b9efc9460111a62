"""Costly functions of position, worked out on a lattice and interpolated between its nodes."""

import numpy as np

from sarcover.core.window import Window


class Lattice:
    """`rows` and `cols` are the pixel coordinates of nodes round a window. They are fixed to the grid, not to it."""

    def __init__(self, window: Window, step_px: int) -> None:
        self.window, self.step_px = window, step_px
        ends = (window.row, window.bottom), (window.col, window.right)
        axes = (np.arange(start // step_px, (stop - 1) // step_px + 2) * step_px + 0.5 for start, stop in ends)
        self.rows, self.cols = np.meshgrid(*axes, indexing="ij")

    def spread(self, nodes: np.ndarray) -> np.ndarray:
        """Values at the nodes, interpolated to the centre of each of the window's pixels."""
        window, step_px = self.window, self.step_px
        left, across = np.divmod(np.arange(window.width) + window.col % step_px, step_px)
        shares = (np.arange(step_px) / step_px).astype(nodes.dtype)
        with np.errstate(invalid="ignore"):
            lines = nodes.take(left, 1) + np.diff(nodes, axis=1).take(left, 1) * shares[across]
            values = np.diff(lines, axis=0)[:, None] * shares[:, None]
            values += lines[:-1, None]
        return values.reshape(-1, window.width)[window.row % step_px :][: window.height]
