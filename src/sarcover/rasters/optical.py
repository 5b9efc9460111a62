"""A multispectral or hyperspectral image, ready for analysis."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike
from sarcover.io.tiles import TileStore
from sarcover.rasters import views
from sarcover.rasters.raster import Band, Raster, Selected

COLOURS_NM = {"true": (665, 560, 490), "false": (842, 665, 560)}
# A band stands for a colour if it is this near to it.
COLOUR_TOLERANCE_NM = 80


@dataclass(frozen=True, eq=False, repr=False)
class Optical:
    """Bands of reflectance, or of plain values where the file's scale is unknown.

    A pixel is missing in every band or in none, and clouds are missing.
    """

    raster: Raster
    name: str
    kind: Literal["optical", "hyperspectral"] = "optical"

    @property
    def grid(self) -> Grid:
        return self.raster.grid

    @property
    def bands(self) -> tuple[Band, ...]:
        return self.raster.bands

    @cached_property
    def valid(self) -> TileStore:
        return TileStore(self.grid.window, bool, self._valid)

    def _valid(self, window: Window) -> np.ndarray:
        return ~np.isnan(Selected(self.raster, [0]).read(window)[0])

    def colour_bands(self, colours: str = "true") -> list[int] | None:
        """The bands to show as red, green and blue in true or false colour, if it is known to have them."""
        own = np.array([band.wavelength_nm or np.inf for band in self.bands])
        distances = np.abs(own - np.array(COLOURS_NM[colours])[:, None])
        return distances.argmin(axis=1).tolist() if distances.min(axis=1).max() <= COLOUR_TOLERANCE_NM else None

    def picture(self, longest_px: int = views.PICTURE_PX, colours: str = "true") -> np.ndarray:
        """A small RGBA image. Without the wavelengths, it is of three bands spread over the others."""
        chosen = self.colour_bands(colours) or np.linspace(len(self.bands) - 1, 0, 3).round().astype(int).tolist()
        return views.north_up(views.stretch(Selected(self.raster, chosen).reduced(longest_px)), self.grid)

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        self.raster.write(path, overwrite)

    def to_numpy(self) -> np.ndarray:
        return self.raster.to_numpy()

    def to_xarray(self) -> Any:
        return self.raster.to_xarray()

    def _repr_png_(self) -> bytes:
        return views.as_png(self.picture())

    def __repr__(self) -> str:
        return f"<Optical {self.name}, {self.grid.height} x {self.grid.width}: {len(self.bands)} bands>"
