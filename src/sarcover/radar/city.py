"""A simulated town, as a fine X-band and a coarse C-band radar would see it.

The backscatter is made up to look plausible. It is for trials and tests, and says nothing of accuracy on
real ground.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from sarcover.core.grid import Grid
from sarcover.core.keys import random_keys
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.vector_file import write_layer
from sarcover.kernels.decibels import from_db
from sarcover.radar.simulation import CORNER, CRS, Speckled, simulated_grid
from sarcover.radar.town import USES, plan_town
from sarcover.rasters.burning import Shapes
from sarcover.rasters.raster import Averaged, Band, Raster

PIXEL_M, COARSER = 2.5, 4
FINE_LOOKS, COARSE_LOOKS = 3.0, 4.4
OPEN_GROUND, BUILT_SHARE = (14100, 21000, 31000), 0.25


class _Surface(NamedTuple):
    """Ground in dB as X-band VV, C-band VV and C-band VH; then its plots and what stands on them.

    A building fills `fill` of a plot's side, and a tree a crown of 7 m.
    """

    ground_db: tuple[float, float, float]
    plot_m: float = 20
    built: float = 0
    fill: float = 0
    height_m: float = 0
    trees: float = 0
    scatterers: float = 0


_SURFACES = {
    11100: _Surface((-12, -9, -16), 24, 0.97, 0.80, 14, 0.02, 0.006),
    11210: _Surface((-12, -10, -17), 19, 0.85, 0.64, 8, 0.10, 0.003),
    11220: _Surface((-11.5, -10.5, -17), 19, 0.65, 0.56, 7, 0.18, 0.002),
    11230: _Surface((-11, -11, -17.5), 26, 0.35, 0.42, 5, 0.28, 0.0006),
    12100: _Surface((-15, -12, -20), 62, 0.85, 0.78, 10, 0.01, 0.009),
    12210: _Surface((-20, -18, -25), scatterers=0.002),
    12220: _Surface((-18, -15, -23), trees=0.03, scatterers=0.002),
    14100: _Surface((-11.5, -12, -18.5), trees=0.25),
    21000: _Surface((-10.5, -12.5, -20)),
    31000: _Surface((-10, -9, -15), trees=0.85),
    50000: _Surface((-22, -21, -27), scatterers=0.00003),
}
_ROOF_DB, _WALL_DB, _TREE_DB, _POINT_DB, _SHADOW_DB = np.array(
    [(-8, -7, -15), (2, 2, -8), (-7.5, -7.5, -13), (12, 11, 0), (-22, -19, -25)], np.float32
)[:, :, None, None]


class City(NamedTuple):
    """Where `simulate_city` put its files."""

    fine: Path
    coarse: Path
    labels: Path


def simulate_city(
    folder: PathLike, seed: int = 0, size: int = 1024, looks: float | None = None, overwrite: bool = False
) -> City:
    """Write a simulated town: X-band VV of `size` pixels at 2.5 m, C-band VV and VH at 10 m, and its parcels."""
    grid = simulated_grid(size, PIXEL_M, seed, looks)
    city = City(*(check_output(Path(folder, name), overwrite) for name in ("fine.tif", "coarse.tif", "labels.gpkg")))
    shapes, parcels, codes, angles = _town(size, seed)
    fine = _Reflectivity(grid, parcels, codes, angles, seed, {"VV": 0})
    coarse = Averaged(_Reflectivity(grid, parcels, codes, angles, seed, {"VV": 1, "VH": 2}), COARSER)
    Speckled(fine, looks or FINE_LOOKS, (seed, 2), "X").write(city.fine, overwrite)
    Speckled(coarse, looks or COARSE_LOOKS, (seed, 3), "C").write(city.coarse, overwrite)
    write_layer(city.labels, [_label_table(shapes, codes)], overwrite)
    return city


def simulate_later(path: PathLike, seed: int = 0, size: int = 1024, overwrite: bool = False) -> None:
    """Write the same town's X-band scene at a later date, when some of its open ground has been built on."""
    grid, (_, parcels, codes, angles) = simulated_grid(size, PIXEL_M, seed, None), _town(size, seed)
    draws = np.random.default_rng([seed, 5]).random(len(codes))
    built = np.isin(codes, OPEN_GROUND) & (draws < BUILT_SHARE)
    codes = np.where(built, np.where(draws < BUILT_SHARE / 2, 11210, 12100), codes)
    means = _Reflectivity(grid, parcels, codes, angles, seed, {"VV": 0})
    Speckled(means, FINE_LOOKS, (seed, 6), "X").write(path, overwrite)


def _town(size: int, seed: int) -> tuple[np.ndarray, Shapes, np.ndarray, np.ndarray]:
    """The parcels in metres and in pixels, with their codes and their streets' angles."""
    shapes, codes, angles = (np.array(part) for part in zip(*plan_town(size * PIXEL_M, seed), strict=True))
    return shapes, Shapes(shapely.transform(shapes, lambda xy: xy / PIXEL_M)), codes, angles


def _label_table(shapes: np.ndarray, codes: np.ndarray) -> Any:
    import geopandas

    columns = {"code_2018": codes.astype(str), "class_2018": [USES[code] for code in codes], "comment": "simulated"}
    return geopandas.GeoDataFrame(
        columns, geometry=shapely.transform(shapes, lambda xy: xy * [1, -1] + CORNER), crs=CRS
    )


class _Reflectivity(Raster):
    """The town's mean power, seen from the west: bright near walls, shadows behind, and point scatterers."""

    def __init__(
        self, grid: Grid, parcels: Shapes, codes: np.ndarray, angles: np.ndarray, seed: int, channels: dict[str, int]
    ) -> None:
        self.grid, self.parcels, self.seed, self.channels = grid, parcels, seed, list(channels.values())
        self.bands = tuple(Band(name, "power") for name in channels)
        surfaces = [_SURFACES[code] for code in codes]
        gains = np.random.default_rng([seed, 4]).normal(0, np.where(codes == 21000, 1.8, 0.6))
        self.ground_db = (np.array([surface.ground_db for surface in surfaces]).T + gains)[self.channels].astype(
            np.float32
        )
        self.traits = np.column_stack([[surface[1:] for surface in surfaces], np.cos(angles), np.sin(angles)]).T

    def read(self, window: Window) -> np.ndarray:
        parcel = self.parcels.last(window)
        plot_m, built, fill, height_m, trees, scatterers, cos, sin = self.traits[:, parcel]
        rows, cols = np.ogrid[window.slices]
        south, east = (rows + 0.5) * PIXEL_M, (cols + 0.5) * PIXEL_M

        def chance(kind: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
            keys = random_keys(8 * self.seed + kind, first.astype(np.int64) + 2**20, second.astype(np.int64) + 2**20)
            return (keys >> np.uint64(40)).astype(np.float32) / 2**24

        def building(west_m: Any) -> tuple[np.ndarray, np.ndarray]:
            along, across = (
                ((east - west_m) * cos + south * sin) / plot_m,
                (south * cos - (east - west_m) * sin) / plot_m,
            )
            draw = chance(0, np.floor(along), np.floor(across))
            return (draw < built) & (along % 1 < fill) & (across % 1 < fill * (0.8 + draw * 37 % 0.3)), draw * 97 % 1

        def tree(west_m: float) -> np.ndarray:
            return chance(1, south // 7, (east - west_m + south // 7 * 3) // 7) < trees

        roof, tone = building(0)
        wall = roof & ~building(PIXEL_M * 1.2)[0]
        own = self.channels
        db = self.ground_db[:, parcel] + np.where(tree(0), 0, np.where(tree(4), -5, 0))
        db = np.where(tree(0), _TREE_DB[own] + 4 * chance(2, south // 5, east // 5) - 2, db)
        db = np.where(building(0.6 * height_m)[0], _SHADOW_DB[own], db)
        db = np.where(roof, _ROOF_DB[own] + 7 * tone - 3.5, db)
        # Walls that face the radar squarely return the most.
        db = np.where(
            wall, _WALL_DB[own] + 6 * np.log10(np.maximum(height_m, 1) / 7) - 5 * (2 * cos * sin) + 4 * tone, db
        )
        point = chance(3, *np.broadcast_arrays(rows, cols))
        db = np.where(point < scatterers, _POINT_DB[own] - 10 * point / np.maximum(scatterers, 1e-9), db)
        return from_db(db.astype(np.float32))
