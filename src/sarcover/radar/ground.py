"""A window's place on the Earth."""

from typing import NamedTuple

import numpy as np

from sarcover.core.grid import LONLAT, Grid, Pair
from sarcover.core.lattice import Lattice
from sarcover.core.window import Window


class Ground(NamedTuple):
    """Longitude and latitude at the nodes of a lattice. All that is smooth is worked out there, and then spread."""

    lattice: Lattice
    lon: np.ndarray
    lat: np.ndarray

    @classmethod
    def of(cls, grid: Grid, window: Window) -> "Ground":
        lattice = Lattice(window, lattice_step_px(grid.pixel_size_m or 1))
        return cls(lattice, *grid.to_world(lattice.rows, lattice.cols, LONLAT))

    def on(self, grid: Grid) -> Pair:
        """The pixel coordinates on a grid of each of the window's pixels."""
        rows, cols = map(self.lattice.spread, grid.to_pixel(self.lon, self.lat, LONLAT))
        return rows, cols


def lattice_step_px(size_m: float) -> int:
    """An interpolated slant range errs by the square of the step. This keeps that under a hundredth of a pixel."""
    return int(np.clip(np.sqrt(12_000 / size_m), 1, 32))
