"""True metres and hectares among a grid's pixels, whatever its projection."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window

# Between nodes this far apart, a pixel's area is linear to a few parts in a million.
_NODE_M, _MOST_NODES = 20_000, 400


@dataclass(frozen=True)
class Ground:
    """`given_m` overrules the grid's pixel size. With neither, a pixel counts as a metre."""

    grid: Grid
    given_m: float | None = None

    @property
    def is_measured(self) -> bool:
        return self.given_m is not None or self.grid.is_georeferenced

    @property
    def is_even(self) -> bool:
        return self.given_m is not None or not self.grid.is_georeferenced

    @property
    def pixel_m(self) -> float:
        return self.given_m or self.grid.pixel_size_m or 1.0

    def scales(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """The a, b and d that turn a step of (x, y) pixels from each point into (a x + b y, d y) metres."""
        if self.is_even:
            return np.multiply.outer([self.pixel_m, 0, self.pixel_m], np.ones(rows.shape))
        with np.errstate(invalid="ignore", divide="ignore"):
            down, across = self.grid.sides_m(rows, cols)
            a = np.linalg.norm(across, axis=-1)
            b = np.vecdot(across, down) / a
            return np.array([a, b, np.sqrt(np.vecdot(down, down) - b * b)])

    def block_hectares(self, window: Window) -> np.ndarray:
        return (np.full(window.shape, self.pixel_m**2) if self.is_even else self.grid.pixel_areas_m2(window)) / 1e4

    def hectares(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """The area of scattered pixels."""
        step, (level, down, across, twist) = self._lattice
        node_rows, node_cols = rows // step, cols // step
        y, x = rows - node_rows * step, cols - node_cols * step
        cells = node_rows * level.shape[1] + node_cols
        return level.take(cells) + y * down.take(cells) + x * (across.take(cells) + y * twist.take(cells))

    @cached_property
    def _lattice(self) -> tuple[int, np.ndarray]:
        """Its step, and the bilinear terms of a pixel's hectares in each of its cells."""
        longest = max(self.grid.shape)
        step = int(max(min(_NODE_M / self.pixel_m, longest / 16), longest / _MOST_NODES, 1))
        axes = (np.arange((side - 1) // step + 2) * step + 0.5 for side in self.grid.shape)
        a, _, d = self.scales(*np.meshgrid(*axes, indexing="ij"))
        nodes = np.nan_to_num(a * d) / 1e4
        down, across = np.diff(nodes, axis=0) / step, np.diff(nodes) / step
        return step, np.array([nodes[:-1, :-1], down[:, :-1], across[:-1], np.diff(down) / step])
