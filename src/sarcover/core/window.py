"""Rectangles of pixels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Window(NamedTuple):
    """A rectangle of pixels. It may reach past a grid's edge."""

    row: int
    col: int
    height: int
    width: int

    @classmethod
    def around(cls, rows: np.ndarray, cols: np.ndarray) -> "Window":
        """The smallest window that holds these rows and columns."""
        top, left = int(rows.min()), int(cols.min())
        return cls(top, left, int(rows.max()) - top + 1, int(cols.max()) - left + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def bottom(self) -> int:
        return self.row + self.height

    @property
    def right(self) -> int:
        return self.col + self.width

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.row, self.bottom), slice(self.col, self.right)

    def grow(self, halo_px: int) -> "Window":
        return Window(self.row - halo_px, self.col - halo_px, self.height + 2 * halo_px, self.width + 2 * halo_px)

    def clip(self, bounds: "Window") -> "Window":
        row, col = max(self.row, bounds.row), max(self.col, bounds.col)
        bottom, right = min(self.bottom, bounds.bottom), min(self.right, bounds.right)
        return Window(row, col, max(bottom - row, 0), max(right - col, 0))

    def halves(self) -> tuple["Window", "Window"]:
        """Cut across its longer side."""
        if self.height >= self.width:
            first = self._replace(height=self.height // 2)
            return first, self._replace(row=first.bottom, height=self.height - first.height)
        first = self._replace(width=self.width // 2)
        return first, self._replace(col=first.right, width=self.width - first.width)

    def within(self, outer: "Window") -> tuple[slice, slice]:
        """Where this window lies in an array that covers `outer`."""
        return Window(self.row - outer.row, self.col - outer.col, *self.shape).slices

    def cells(self, factor: int) -> tuple[np.ndarray, np.ndarray]:
        """For each of its rows, and each of its columns, the one that holds it on a grid `factor` times coarser."""
        return np.arange(self.row, self.bottom) // factor, np.arange(self.col, self.right) // factor

    def squares(self, size_px: int) -> Iterator["Window"]:
        """The whole squares that this window meets, row by row, of the lattice that starts at pixel (0, 0)."""
        for row in range(self.row - self.row % size_px, self.bottom, size_px):
            for col in range(self.col - self.col % size_px, self.right, size_px):
                yield Window(row, col, size_px, size_px)

    def tiles(self, size_px: int) -> Iterator["Window"]:
        """This window's part of each of its `squares`."""
        return (square.clip(self) for square in self.squares(size_px))
