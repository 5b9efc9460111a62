"""A DEM seen over a whole area before any work starts: where it has heights, and what its gaps are.

A gap is sea if its shore is at sea level, and a void if it is small. Any other gap stays unknown.
"""

from enum import IntEnum
from functools import partial

import numpy as np

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.kernels.bilinear import clamped
from sarcover.radar.ground import Ground
from sarcover.radar.terrain import Dem, sea_level_m

SHORE_M = 10.0
# The share of its shore that must be that low: a little for no-data, as coasts have cliffs, but all for an absent tile.
NO_DATA_SHORE, ABSENT_SHORE = 10, 98
VOID_REACH_M = 1000.0


class Cover(IntEnum):
    UNKNOWN = 0
    MEASURED = 1
    VOID = 2
    SEA = 3


class Relief:
    """A Terrain. `cover` and `overview_m` lie on the coarse `grid`; `overview_m` has a guess even for unknown cells."""

    def __init__(self, dem: Dem, grid: Grid, gaps_are_sea: bool = False) -> None:
        self.dem, self.grid = dem, grid
        self.overview_m = np.empty(grid.shape, np.float32)
        parts = list(grid.window.tiles(128))
        for part, heights in zip(parts, engine.run(self._sample, parts, "Checking the DEM"), strict=True):
            self.overview_m[part.slices] = heights
        self.cover = np.where(np.isnan(self.overview_m), Cover.UNKNOWN, Cover.MEASURED).astype(np.uint8)
        self._near_sea = np.zeros(grid.shape, bool)
        if not self.cover.all():
            self._judge_gaps(gaps_are_sea)
        low, high = float(self.overview_m.min()), float(self.overview_m.max())
        # Peaks hide between the cells.
        slack_m = 20 + min(0.2 * (high - low), grid.pixel_size_m or 0)
        self.limits_m = low - slack_m, high + slack_m

    def heights_m(self, ground: Ground, guess: bool = False) -> np.ndarray:
        """With `guess`, unknown ground has heights too, continued from the known."""
        heights = self.dem.heights_m(ground)
        if not (gaps := np.isnan(heights)).any():
            return heights
        rows, cols = map(np.nan_to_num, ground.on(self.grid))
        cells = tuple(
            np.clip(axis, 0, side - 1).astype(np.intp) for axis, side in zip((rows, cols), self.grid.shape, strict=True)
        )
        cover, sea = self.cover[cells], self._near_sea[cells]
        if not guess:
            gaps &= sea | ((cover != Cover.UNKNOWN) & self.dem.spans(ground))
        return np.where(gaps, np.where(sea, sea_level_m(ground), clamped(self.overview_m, rows, cols)), heights)

    def _sample(self, window: Window) -> np.ndarray:
        return self.dem.heights_m(Ground.of(self.grid, window))

    def _judge_gaps(self, gaps_are_sea: bool) -> None:
        from rasterio.fill import fillnodata
        from scipy import ndimage

        ground = Ground.of(self.grid, self.grid.window)
        sea_m, spanned, gaps = sea_level_m(ground), self.dem.spans(ground), np.isnan(self.overview_m)
        kinds = [(gaps & spanned, NO_DATA_SHORE)] + [(gaps & ~spanned, ABSENT_SHORE)] * self.dem.is_tiled_by_degree
        for kind, share in kinds:
            pieces, count = ndimage.label(kind)
            shores = np.where(np.isnan(self.overview_m), 0, ndimage.maximum_filter(pieces, 3))
            no_shore = 0 if self.dem.zero_is_no_data and share == NO_DATA_SHORE else np.inf
            levels = ndimage.labeled_comprehension(
                self.overview_m - sea_m,
                shores,
                np.arange(1, count + 2),
                partial(np.percentile, q=share),
                float,
                no_shore,
            )
            sea = np.append(False, levels <= SHORE_M)[pieces]
            self.cover[sea], self.overview_m[sea] = Cover.SEA, sea_m[sea]
        if (self.cover == Cover.MEASURED).any():
            pieces, count = ndimage.label(spanned & (self.cover == Cover.UNKNOWN))
            depth_m = (ndimage.distance_transform_edt(gaps) - 1) * (self.grid.pixel_size_m or 1)
            small = np.append(False, ndimage.maximum(depth_m, pieces, np.arange(1, count + 2)) <= VOID_REACH_M)
            self.cover[small[pieces]] = Cover.VOID
        if gaps_are_sea:
            sea = self.cover == Cover.UNKNOWN
            self.cover[sea], self.overview_m[sea] = Cover.SEA, sea_m[sea]
        known = ~np.isnan(self.overview_m)
        self.overview_m = fillnodata(np.where(known, self.overview_m, sea_m), known, sum(self.grid.shape))
        if (voids := self.cover == Cover.VOID).any():
            self.overview_m[voids] = _membrane(self.overview_m, voids)
        self._near_sea = ndimage.maximum_filter(self.cover == Cover.SEA, 3)


def _membrane(heights: np.ndarray, voids: np.ndarray) -> np.ndarray:
    """Heights that are each the mean of their neighbours. GDAL's fill has ridges, which flattening would show."""
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    steps = [sparse.eye(side - 1, side, k=1) - sparse.eye(side - 1, side) for side in heights.shape[::-1]]
    inside = voids.ravel()
    laplacian = sparse.kronsum(*(step.T @ step for step in steps), format="csr")[inside]
    return np.asarray(spsolve(laplacian[:, inside], -laplacian[:, ~inside] @ heights[~voids]))
