"""Heights above the ellipsoid: from a DEM, or the product's own."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.radar.geoid import geoid_height_m
from sarcover.radar.geometry import Geometry
from sarcover.radar.ground import Ground
from sarcover.rasters.bilinear import bilinear
from sarcover.rasters.raster import Band, Raster


class Terrain(Protocol):
    def heights_m(self, ground: Ground) -> np.ndarray:
        """Float32, and NaN where they are unknown."""


class OwnHeights:
    """The coarse heights that the product was focused with."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry

    def heights_m(self, ground: Ground) -> np.ndarray:
        heights = np.full(ground.lattice.window.shape, self.geometry.mean_height_m, np.float32)
        # They are listed by pixel, and a place's pixel depends on its height.
        for _ in range(3 if self.geometry.own_heights[0].size > 1 else 0):
            heights = self.geometry.own_height_m(*self.geometry.locate(ground, heights))
        return heights


class Dem:
    """Tiles of heights, above the geoid unless `on_ellipsoid`. Where they overlap, the first one counts."""

    def __init__(self, tiles: Sequence[Raster], on_ellipsoid: bool, zero_is_no_data: bool = False) -> None:
        self.tiles, self.on_ellipsoid, self.zero_is_no_data = tiles, on_ellipsoid, zero_is_no_data

    def heights_m(self, ground: Ground) -> np.ndarray:
        tiles = self._under(ground)
        if len(tiles) == 1:
            heights = bilinear(tiles[0], *ground.on(tiles[0].grid), least_weight=0.2)[0]
        else:
            # Between the last pixel of one tile and the first of the next, each gives a part of the weight.
            total, weight = np.zeros((2, *ground.lattice.window.shape), np.float32)
            for tile in tiles:
                own, share = np.nan_to_num(bilinear(_Weighted(tile), *ground.on(tile.grid)))
                kept = np.where(weight > 0.999, 1, share <= 0.999).astype(np.float32)
                total, weight = (
                    kept * so_far + (weight <= 0.999) * new for so_far, new in ((total, own), (weight, share))
                )
            heights = total / np.where(weight >= 0.2, weight, np.float32(np.nan))
        return heights if self.on_ellipsoid else heights + sea_level_m(ground)

    def spans(self, ground: Ground) -> np.ndarray:
        """Which pixels lie on a tile, whether or not it has a value there."""
        spanned = np.zeros(ground.lattice.window.shape, bool)
        for tile in self._under(ground):
            rows, cols = ground.on(tile.grid)
            spanned |= (rows >= 0) & (rows <= tile.grid.height) & (cols >= 0) & (cols <= tile.grid.width)
        return spanned

    @property
    def is_tiled_by_degree(self) -> bool:
        """Global DEMs are, and leave out the tiles that hold no land."""
        edges = np.array([tile.grid.bounds(LONLAT) for tile in self.tiles])
        return bool(edges.size and np.abs(edges - edges.round()).max() < 0.002)

    def _under(self, ground: Ground) -> list[Raster]:
        def meets(grid: Grid) -> bool:
            spans = zip(grid.to_pixel(ground.lon, ground.lat, LONLAT), grid.shape, strict=True)
            return all(
                np.fmax.reduce(axis, None) > -1 and np.fmin.reduce(axis, None) < side + 1 for axis, side in spans
            )

        return [tile for tile in self.tiles if meets(tile.grid)]


def sea_level_m(ground: Ground) -> np.ndarray:
    return ground.lattice.spread(geoid_height_m(ground.lon, ground.lat))


class _Weighted(Raster):
    """A tile's heights and ones, both with zeros where it has none."""

    def __init__(self, tile: Raster) -> None:
        self.tile, self.grid, self.bands = tile, tile.grid, (Band("height", "value"), Band("weight", "value"))

    def read(self, window: Window) -> np.ndarray:
        heights = self.tile.read_padded(window)
        return np.concatenate([np.nan_to_num(heights), ~np.isnan(heights)], dtype=np.float32)

    read_padded = read
