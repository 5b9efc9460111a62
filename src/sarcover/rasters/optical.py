"""A multispectral or hyperspectral image, ready for analysis."""

from abc import abstractmethod
from collections.abc import Sequence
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
KIND_TAG = "sensor_kind"


class Spectral(Raster):
    """A raster that can read a few of its bands for less than the cost of all, and that knows its clouds."""

    @abstractmethod
    def read_bands(self, window: Window, order: Sequence[int]) -> np.ndarray:
        """The same as `read(window)[order]`."""

    @abstractmethod
    def missing(self, window: Window) -> np.ndarray:
        """Where `read` gives NaN."""

    @abstractmethod
    def clouded(self, window: Window) -> np.ndarray:
        """Where the ground is on the image, but hidden by its mask."""

    def read(self, window: Window) -> np.ndarray:
        return self.read_bands(window, range(len(self.bands)))


class _Few(Selected):
    source: Spectral

    def read(self, window: Window) -> np.ndarray:
        return self.source.read_bands(window, self.order)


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
        return ~(
            self.raster.missing(window) if isinstance(self.raster, Spectral) else np.isnan(self.raster.read(window)[0])
        )

    def clouded(self, window: Window) -> np.ndarray:
        """Which of a window's pixels are missing for cloud or its shadow, and not for lying off the image."""
        return self.raster.clouded(window) if isinstance(self.raster, Spectral) else np.zeros(window.shape, bool)

    def selected(self, order: Sequence[int]) -> Raster:
        """Some of its bands, read without the others where the file allows."""
        return (_Few if isinstance(self.raster, Spectral) else Selected)(self.raster, order)

    def colour_bands(self, colours: str = "true") -> list[int] | None:
        """The bands to show as red, green and blue in true or false colour, if it is known to have them."""
        own = np.array([band.wavelength_nm or np.inf for band in self.bands])
        distances = np.abs(own - np.array(COLOURS_NM[colours])[:, None])
        return distances.argmin(axis=1).tolist() if distances.min(axis=1).max() <= COLOUR_TOLERANCE_NM else None

    def picture(self, longest_px: int = views.PICTURE_PX, colours: str = "true") -> np.ndarray:
        """A small RGBA image. Without the wavelengths, it is of three bands spread over the others."""
        chosen = self.colour_bands(colours) or np.linspace(len(self.bands) - 1, 0, 3).round().astype(int).tolist()
        return views.north_up(views.stretch(self.selected(chosen).reduced(longest_px)), self.grid)

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        self.raster.write(path, overwrite, {KIND_TAG: self.kind})

    def to_numpy(self) -> np.ndarray:
        return self.raster.to_numpy()

    def to_xarray(self) -> Any:
        return self.raster.to_xarray()

    def _repr_png_(self) -> bytes:
        return views.as_png(self.picture())

    def __repr__(self) -> str:
        return f"<Optical {self.name}, {self.grid.height} x {self.grid.width}: {len(self.bands)} bands>"
