"""How much terrain each radar pixel holds, after Small (2011), and where it lies over or is in shadow.

Small adds up DEM facets, projected at right angles to the beam. That projection does not depend on a facet's slope
along the track, so here each image line follows its own terrain profile, which leaves no holes and no moiré.
"""

import numpy as np

from sarcover.core.earth import geodetic, upward
from sarcover.core.lattice import Lattice
from sarcover.core.window import Window
from sarcover.kernels.range_doppler import illuminate
from sarcover.radar.geometry import Geometry
from sarcover.radar.ground import Ground, lattice_step_px
from sarcover.radar.relief import Relief
from sarcover.rasters.raster import Band, Raster

# A pixel that holds less than this share of what flat ground would give has no flattened value.
LEAST_SHARE = 0.05
# A profile has about this many steps to a DEM pixel, and never more than one to an image pixel.
STEPS_PER_DEM_PIXEL = 4


class Illumination(Raster):
    """On the image's grid, made `factor` times coarser. Dividing beta0 by `area` gives flattened gamma0."""

    bands = Band("area", "value"), Band("layover", "value"), Band("shadow", "value")

    def __init__(self, geometry: Geometry, relief: Relief, factor: int) -> None:
        self.geometry, self.relief, self.factor, self.grid = geometry, relief, factor, geometry.grid.coarser(factor)
        dem_m = min((tile.grid.pixel_size_m or 1 for tile in relief.dem.tiles), default=30)
        self._stride = max(factor, int(dem_m / STEPS_PER_DEM_PIXEL / geometry.range_spacing_m))
        near, far = np.tan(np.radians(geometry.incidence_deg))
        span_m, self._level_m = np.ptp(relief.limits_m), sum(relief.limits_m) / 2
        # Heights move ground along the range, and what stands nearer can cast its shadow on it.
        self._behind_px = 0.6 * span_m / near / geometry.range_spacing_m
        self._before_px = self._behind_px + 1.1 * span_m * far / geometry.range_spacing_m

    def read(self, window: Window) -> np.ndarray:
        geometry, factor = self.geometry, self.factor
        first = int((window.col * factor - self._before_px) // self._stride) - 2
        last = int((window.right * factor + self._behind_px) // self._stride) + 2
        step_px = lattice_step_px(max(geometry.azimuth_spacing_m * factor, geometry.range_spacing_m * self._stride))
        lattice = Lattice(Window(window.row, first, window.height, last - first + 1), step_px)
        ranges_m = geometry.slant_range_m(lattice.rows * factor, lattice.cols * self._stride)
        times_s = geometry.time_s(lattice.rows * factor, ranges_m)
        points = geometry.orbit.ground(times_s, ranges_m, self._level_m, geometry.side)
        lon, lat, _ = geodetic(points)
        heights_m = np.clip(self.relief.heights_m(Ground(lattice, lon, lat), guess=True), *self.relief.limits_m)
        position, *axes = geometry.orbit.frame(times_s, geometry.side)
        across_m, down_m = (
            lattice.spread(np.vecdot(points - position, axis))
            + lattice.spread(np.vecdot(upward(lon, lat), axis)) * (heights_m - self._level_m)
            for axis in axes
        )
        rows = (np.arange(window.row, window.bottom)[:, None] + 0.5) * factor
        cols = geometry.columns(np.broadcast_to(rows, across_m.shape).copy(), np.sqrt(across_m**2 + down_m**2))
        result = np.zeros((3, *window.shape), np.float32)
        illuminate(across_m, down_m, cols / factor, window.col, result)

        pixels = Lattice(window, step_px)
        near_m, far_m = (
            geometry.slant_range_m(pixels.rows * factor, (pixels.cols + end) * factor) for end in (-0.5, 0.5)
        )
        depth_m, width_m = pixels.spread(far_m - near_m), geometry.range_spacing_m * factor
        result[0][result[0] < LEAST_SHARE * np.sqrt(np.maximum(width_m**2 - depth_m**2, 0))] = np.nan
        result[0] /= depth_m
        return result
