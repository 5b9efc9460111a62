"""What a reader must tell of a product. Nothing that follows it knows a sensor."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from sarcover.core.earth import unwrapped
from sarcover.core.errors import InputError, listing
from sarcover.core.grid import LONLAT, Grid, Pair
from sarcover.core.window import Window
from sarcover.io.package import Package
from sarcover.io.stored import Stored
from sarcover.radar.geometry import Geometry
from sarcover.rasters.raster import Raster
from sarcover.sensors.values import Values

# Values over a window, in an array that broadcasts to its shape.
Field = Callable[[Window], Any]


@dataclass(frozen=True)
class Acquisition:
    """Times are UTC. `incidence_deg` is at near and far range, and `looks` is the equivalent number, where stated."""

    mission: str
    product_type: str
    mode: str
    start_time: str
    stop_time: str
    radar_band: str
    orbit_direction: str
    look_side: str
    incidence_deg: tuple[float, ...]
    range_looks: float | None = None
    azimuth_looks: float | None = None
    looks: float | None = None
    absolute_orbit: int | None = None
    relative_orbit: int | None = None


class Channel(NamedTuple):
    """One polarisation. Calibrated power is `gain` times what is left of the squared counts without `noise`."""

    counts: Raster
    gain: Field
    noise: Field | None = None


class Product(ABC):
    """Opening one reads only its metadata. Without a `geometry` it is geocoded, and `grid` is a map's."""

    name: str
    acquisition: Acquisition
    polarisations: tuple[str, ...]
    grid: Grid
    geometry: Geometry | None = None
    package: Package
    # The files that are needed for pixels, and absent.
    missing: Sequence[str] = ()
    # What its user should know before trusting a scene from it.
    cautions: Sequence[str] = ()
    # What squared counts times the vendor's factor are, and whether the vendor's documents disagree on that.
    factor_gives, factor_in_doubt = "sigma0", False
    has_noise_tables = False

    @abstractmethod
    def channel(self, polarisation: str, calibration: str, denoise: bool) -> Channel:
        """`calibration` is sigma0, beta0 or gamma0. Only with `denoise` is the noise looked up."""

    def border(self, channels: dict[str, Channel]) -> Field | None:
        """Where the image's edge holds values that are no measurement."""
        return None

    @property
    def footprint(self) -> Pair:
        """Longitudes and latitudes round it. Longitudes run on past 180 degrees."""
        lon, lat = self.geometry.footprint if self.geometry else self.grid.to_world(*self.grid.outline(), LONLAT)
        return unwrapped(lon, lon[0]), lat

    @property
    def spacing_m(self) -> float:
        return self.geometry.spacing_m if self.geometry else self.grid.pixel_size_m or 1.0

    @property
    def files(self) -> list[Path]:
        """The files on disk that it lies among, which no output may replace."""
        if (package := self.package).zipped:
            return [package.path]
        return [package.path / file for file in package.files if not package.is_output(file)]

    def require_files(self) -> None:
        if self.missing:
            raise InputError(f"{self.name} lacks {listing(self.missing)}. Download the whole product again.")

    def describe(self) -> dict[str, Any]:
        lon, lat = self.footprint
        corners = np.column_stack([unwrapped(lon, 0), lat])[:: len(lon) // 4].round(5)
        west, east = unwrapped(np.array([lon.min(), lon.max()]), 0)
        return {
            "name": self.name,
            **asdict(self.acquisition),
            "incidence_deg": [round(angle, 2) for angle in self.acquisition.incidence_deg],
            "polarisations": list(self.polarisations),
            "geometry": "radar" if self.geometry else "map",
            "height": self.grid.height,
            "width": self.grid.width,
            "crs": self.grid.crs and self.grid.crs.to_string(),
            "pixel_size_m": round(self.spacing_m, 3),
            "bounds_degrees": np.round([west, lat.min(), east, lat.max()], 5).tolist(),
            "footprint": corners.tolist(),
            "missing_files": list(self.missing),
        }

    def __repr__(self) -> str:
        return f"<Product {self.name}: {', '.join(self.polarisations)}>"


def counts_of(image: Stored, shape: tuple[int, int]) -> Raster:
    """A product's one band of amplitude counts, in which zero is missing."""
    if image.grid.shape != shape or len(image.bands) != 1 or image.dtype.kind == "c":
        raise InputError(
            f"{image.name} has {len(image.bands)} x {image.grid.height} x {image.grid.width} values of {image.dtype}, "
            f"but its metadata describes one real band of {shape[0]} x {shape[1]}. Use the files as delivered."
        )
    counts = Values(image, [0], nodata=0)
    counts.grid = Grid(*shape)
    return counts


def from_sigma0(calibration: str, incidence_deg: Any) -> Any:
    """The factor that takes sigma0 to another calibration."""
    angle = np.radians(incidence_deg)
    return {"sigma0": 1.0, "beta0": 1 / np.sin(angle), "gamma0": 1 / np.cos(angle)}[calibration]


def unsupported(name: str, kind: str, wanted: str) -> InputError:
    complex_kind = any(word in kind.upper() for word in ("SLC", "SCS"))
    what = f"a single-look complex (SLC) product, of type {kind}" if complex_kind else f"a product of type {kind}"
    return InputError(f"{name} is {what}, which is not supported. Order or download the {wanted} product.")


def beside(package: Package, file: PurePosixPath, stem: str, *endings: str) -> PurePosixPath | None:
    """The file in the same folder with this stem and one of the endings, in any letter case."""
    names = {(stem + ending).lower() for ending in endings}
    return next((other for other in package.files if other.parent == file.parent and other.name.lower() in names), None)


def seconds(times: Any, since: str) -> Any:
    """ISO times in UTC, as seconds from another."""
    later, first = (np.array([instant(text) for text in np.ravel(side)]) for side in (times, since))
    return ((later - first) / np.timedelta64(1, "s")).reshape(np.shape(times))[()]


def instant(text: str) -> np.datetime64:
    return np.datetime64(text.strip().removesuffix("Z").removesuffix("+00:00").replace(" ", "T"), "ns")


def utc(text: str) -> str:
    return f"{instant(text).astype('datetime64[us]')}Z"


def stem_of(path: Path | PurePosixPath) -> str:
    return path.name.partition(".")[0]
