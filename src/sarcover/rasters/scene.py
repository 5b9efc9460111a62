"""A radar image, ready for analysis."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike
from sarcover.io.tiles import TileStore
from sarcover.rasters import views
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.regridding import Joined, Repeated

TERRAIN = "layover", "shadow"


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """Linear power, with what was measured of it once for the whole scene.

    `levels_db` holds percentiles 0 to 100 of each band, and is NaN for a band with no valid pixel.
    `units` is how the file stored the values. Bands that the file did not name are `b1`, `b2` and so on.
    `terrain` has the bands `layover` and `shadow`, or one of them, where the file did.
    """

    kind: ClassVar[str] = "sar"

    raster: Raster
    name: str
    levels_db: np.ndarray
    units: str = "power"
    placed_by_points: bool = False
    terrain: Raster | None = field(default=None, kw_only=True)

    @property
    def grid(self) -> Grid:
        return self.raster.grid

    @property
    def bands(self) -> tuple[Band, ...]:
        return self.raster.bands

    @property
    def radar_band(self) -> str | None:
        """The frequency band's letter, such as C or X, where it is known."""
        return self.raster.tags.get("radar_band")

    @property
    def speckle_filter(self) -> str | None:
        """The filter that these values are recorded to have been through."""
        return self.raster.tags.get("speckle_filter")

    @property
    def calibration(self) -> str | None:
        """sigma0, beta0, gamma0 or flattened gamma0, where it is recorded."""
        return self.raster.tags.get("calibration")

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the power, and any layover and shadow, as a Cloud Optimized GeoTIFF."""
        self.with_terrain.write(path, overwrite)

    @property
    def with_terrain(self) -> Raster:
        return Joined([self.raster, Repeated(self.terrain, self.grid)]) if self.terrain else self.raster

    @property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.levels_db).any())

    def require_pixels(self) -> None:
        if self.is_empty:
            empty = [band.name for band, levels in zip(self.bands, self.levels_db, strict=True) if np.isnan(levels[0])]
            remedy = (
                "Check the file, and --nodata" if len(empty) == len(self.bands) else "Choose the others with --bands"
            )
            raise InputError(f"{self.name} has no valid pixels: all of {', '.join(empty)} is missing. {remedy}.")

    @cached_property
    def valid(self) -> TileStore:
        """Where every band has a value."""
        return TileStore(self.grid.window, bool, self._valid)

    def _valid(self, window: Window) -> np.ndarray:
        return ~np.isnan(self.raster.read(window)).any(axis=0)

    def to_numpy(self) -> np.ndarray:
        return self.raster.to_numpy()

    def to_xarray(self) -> Any:
        return self.raster.to_xarray()

    def picture(self, longest_px: int = views.PICTURE_PX) -> np.ndarray:
        return self.raster.picture(longest_px)

    def _repr_png_(self) -> bytes:
        return views.as_png(self.picture())

    def __repr__(self) -> str:
        return f"<Scene {self.name}, {self.grid.height} x {self.grid.width}: {', '.join(self.raster.names)}>"
