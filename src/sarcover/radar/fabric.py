"""What stands on a simulated town's parcels, and the power that a radar gets back from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from sarcover.core.grid import Grid
from sarcover.core.keys import random_keys
from sarcover.core.window import Window
from sarcover.kernels.decibels import from_db
from sarcover.radar.town import Parcel
from sarcover.rasters.burning import Shapes
from sarcover.rasters.raster import Band, Raster


class Surface(NamedTuple):
    """Ground in dB as X-band VV, C-band VV and C-band VH; then its plots and what stands on them.

    A building fills `fill` of a plot's side, and a tree a crown of 7 m. Parcels differ by `spread_db`.
    """

    ground_db: tuple[float, float, float]
    plot_m: float = 20
    built: float = 0
    fill: float = 0
    height_m: float = 0
    trees: float = 0
    scatterers: float = 0
    spread_db: float = 0.6


SURFACES = {
    11100: Surface((-12, -9, -16), 24, 0.97, 0.80, 14, 0.02, 0.006),
    11210: Surface((-12, -10, -17), 19, 0.85, 0.64, 8, 0.10, 0.003),
    11220: Surface((-11.5, -10.5, -17), 19, 0.65, 0.56, 7, 0.18, 0.002),
    11230: Surface((-11, -11, -17.5), 26, 0.35, 0.42, 5, 0.28, 0.0006),
    12100: Surface((-15, -12, -20), 62, 0.85, 0.78, 10, 0.01, 0.009),
    12210: Surface((-20, -18, -25), scatterers=0.002),
    12220: Surface((-18, -15, -23), trees=0.03, scatterers=0.002),
    14100: Surface((-11.5, -12, -18.5), trees=0.25),
    21000: Surface((-10.5, -12.5, -20), spread_db=1.8),
    31000: Surface((-10, -9, -15), trees=0.85),
    50000: Surface((-22, -21, -27), scatterers=0.00003),
}
_ROOF_DB, _WALL_DB, _TREE_DB, _POINT_DB, _SHADOW_DB = np.array(
    [(-8, -7, -15), (2, 2, -8), (-7.5, -7.5, -13), (12, 11, 0), (-22, -19, -25)], np.float32
)[:, :, None, None]


class Fabric:
    """Parcels with a surface each, on pixels of `pixel_m`. A later parcel covers an earlier one."""

    def __init__(self, parcels: Sequence[Parcel], surfaces: Sequence[Surface], pixel_m: float, seed: int) -> None:
        shapes, _, angles = (np.array(part) for part in zip(*parcels, strict=True))
        self.shapes = Shapes(shapely.transform(shapes, lambda xy: xy / pixel_m))
        self.surfaces, self.pixel_m, self.seed = surfaces, pixel_m, seed
        self.traits = np.column_stack([[surface[1:-1] for surface in surfaces], np.cos(angles), np.sin(angles)]).T


class Plots:
    """The buildings and trees in a window, keyed by position so that every sensor sees the same."""

    def __init__(self, fabric: Fabric, window: Window) -> None:
        self.parcel, self.seed = fabric.shapes.last(window), fabric.seed
        self.plot_m, self.built, self.fill, self.height_m, self.trees, self.scatterers, self.cos, self.sin = (
            fabric.traits[:, self.parcel]
        )
        self.south, self.east = ((index + 0.5) * fabric.pixel_m for index in np.ogrid[window.slices])

    def chance(self, kind: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """A uniform draw for each pair of whole numbers, in one of 8 kinds."""
        keys = random_keys(8 * self.seed + kind, first.astype(np.int64) + 2**20, second.astype(np.int64) + 2**20)
        return (keys >> np.uint64(40)).astype(np.float32) / 2**24

    def building(self, west_m: Any = 0, north_m: Any = 0) -> tuple[np.ndarray, np.ndarray]:
        """Whether a building stands that far from each pixel, and its tone from 0 to 1."""
        east, south = self.east - west_m, self.south - north_m
        along = (east * self.cos + south * self.sin) / self.plot_m
        across = (south * self.cos - east * self.sin) / self.plot_m
        draw = self.chance(0, np.floor(along), np.floor(across))
        inside = (along % 1 < self.fill) & (across % 1 < self.fill * (0.8 + draw * 37 % 0.3))
        return (draw < self.built) & inside, draw * 97 % 1

    def tree(self, west_m: float = 0) -> np.ndarray:
        return self.chance(1, self.south // 7, (self.east - west_m + self.south // 7 * 3) // 7) < self.trees


class Reflectivity(Raster):
    """The town's mean power, seen from the west: bright near walls, shadows behind, and point scatterers."""

    def __init__(self, grid: Grid, fabric: Fabric, channels: dict[str, int]) -> None:
        self.grid, self.fabric, self.channels = grid, fabric, list(channels.values())
        self.bands = tuple(Band(name, "power") for name in channels)
        gains = np.random.default_rng([fabric.seed, 4]).normal(0, [surface.spread_db for surface in fabric.surfaces])
        ground_db = np.array([surface.ground_db for surface in fabric.surfaces]).T + gains
        self.ground_db = ground_db[self.channels].astype(np.float32)

    def read(self, window: Window) -> np.ndarray:
        plots, own = Plots(self.fabric, window), self.channels
        (roof, tone), tree = plots.building(), plots.tree()
        wall = roof & ~plots.building(self.fabric.pixel_m * 1.2)[0]
        db = self.ground_db[:, plots.parcel] + np.where(tree, 0, np.where(plots.tree(4), -5, 0))
        db = np.where(tree, _TREE_DB[own] + 4 * plots.chance(2, plots.south // 5, plots.east // 5) - 2, db)
        db = np.where(plots.building(0.6 * plots.height_m)[0], _SHADOW_DB[own], db)
        db = np.where(roof, _ROOF_DB[own] + 7 * tone - 3.5, db)
        # Walls that face the radar squarely return the most.
        tall_db, askew_db = 6 * np.log10(np.maximum(plots.height_m, 1) / 7), 5 * (2 * plots.cos * plots.sin)
        db = np.where(wall, _WALL_DB[own] + tall_db - askew_db + 4 * tone, db)
        point = plots.chance(3, *np.broadcast_arrays(*np.ogrid[window.slices]))
        db = np.where(point < plots.scatterers, _POINT_DB[own] - 10 * point / np.maximum(plots.scatterers, 1e-9), db)
        return from_db(db.astype(np.float32))
