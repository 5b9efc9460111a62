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

    def lines(self, nodes: np.ndarray) -> np.ndarray:
        """Values at the nodes, interpolated along their rows to each of the window's columns."""
        left, across = np.divmod(np.arange(self.window.width) + self.window.col % self.step_px, self.step_px)
        with np.errstate(invalid="ignore"):
            return nodes.take(left, -1) + np.diff(nodes).take(left, -1) * (across / self.step_px).astype(nodes.dtype)

    def spread(self, nodes: np.ndarray) -> np.ndarray:
        """Values at the nodes, interpolated to the centre of each of the window's pixels."""
        lines, shares = self.lines(nodes), (np.arange(self.step_px) / self.step_px).astype(nodes.dtype)
        with np.errstate(invalid="ignore"):
            values = np.diff(lines, axis=0)[:, None] * shares[:, None]
            values += lines[:-1, None]
        return values.reshape(-1, self.window.width)[self.window.row % self.step_px :][: self.window.height]
