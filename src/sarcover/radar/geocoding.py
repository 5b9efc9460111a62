"""Range-Doppler terrain correction: each map pixel takes the image's value from where the radar saw it."""

from collections.abc import Sequence

import numpy as np

from sarcover.core.earth import earth_centred, upward
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.window import Window
from sarcover.radar.geometry import Geometry
from sarcover.radar.ground import Ground
from sarcover.radar.terrain import Terrain
from sarcover.rasters.bilinear import bilinear
from sarcover.rasters.raster import Band, Raster

SMALL_M = 30_000
ANGLES = "incidence", "local_incidence"


class TerrainCorrected(Raster):
    """An image whose pixels are `factor` of the geometry's, on a map grid, followed by any of ANGLES in degrees."""

    def __init__(
        self, image: Raster, geometry: Geometry, factor: int, terrain: Terrain, grid: Grid, angles: Sequence[str] = ()
    ) -> None:
        self.image, self.geometry, self.factor, self.terrain = image, geometry, factor, terrain
        self.grid, self.angles = grid, angles
        self.bands = (*image.bands, *(Band(name, "angle") for name in angles))

    def read(self, window: Window) -> np.ndarray:
        ground = Ground.of(self.grid, window)
        if max(window.shape) * (self.grid.pixel_size_m or 1) < SMALL_M and self.geometry.misses(ground):
            return np.full((len(self.bands), *window.shape), np.nan, np.float32)
        rows, cols = self.geometry.locate(ground, self.terrain.heights_m(ground))
        if self.factor > 1:
            rows /= self.factor
            cols /= self.factor
        values = bilinear(self.image, rows, cols)
        if not self.angles:
            return values
        angles = np.array([self._angle_deg(window, local=name != "incidence") for name in self.angles], np.float32)
        angles[:, np.isnan(values).all(axis=0)] = np.nan
        return np.concatenate([values, angles])

    def _angle_deg(self, window: Window, local: bool) -> np.ndarray:
        """Between the line to the satellite and the normal of the ellipsoid, or with `local` of the terrain."""
        ground = Ground.of(self.grid, window)
        lattice, points, up = ground.lattice, earth_centred(ground.lon, ground.lat), upward(ground.lon, ground.lat)
        look = self.geometry.to_satellite(points)
        cosine = lattice.spread(np.vecdot(look, up))
        if local:
            around = self.terrain.heights_m(Ground.of(self.grid, window.grow(1)))
            rises = (around[2:, 1:-1] - around[:-2, 1:-1]) / 2, (around[1:-1, 2:] - around[1:-1, :-2]) / 2
            below, beside = (
                earth_centred(*self.grid.to_world(lattice.rows + down, lattice.cols + across, LONLAT)) - points
                for down, across in ((1, 0), (0, 1))
            )
            # The gradient is the rise for each pixel along an axis, times that axis's reciprocal vector.
            area = np.vecdot(np.cross(below, beside), up)[..., None]
            duals = np.cross(beside, up) / area, np.cross(up, below) / area
            gradient = np.sum(
                [
                    rise[..., None] * np.stack([lattice.spread(dual[..., axis]) for axis in range(3)], -1)
                    for rise, dual in zip(np.nan_to_num(rises), duals, strict=True)
                ],
                axis=0,
            )
            towards = np.stack([lattice.spread(look[..., axis]) for axis in range(3)], -1)
            cosine = (cosine - np.vecdot(gradient, towards)) / np.sqrt(1 + np.vecdot(gradient, gradient))
        return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
