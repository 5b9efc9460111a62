"""Reading raster files through GDAL, from any number of threads."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.env import get_gdal_config, set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from sarcover.core.errors import InputError, listing
from sarcover.core.grid import ControlPoint, Grid
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike
from sarcover.io.confinement import open_raster
from sarcover.io.stored import Stored, StoredArray, StoredBand

MEGABYTE = 2**20

# Without these, GDAL fills the lost part of a truncated JPEG or PNG and carries on.
_STRICT = {"GDAL_ERROR_ON_LIBJPEG_WARNING": True, "GDAL_PNG_WHOLE_IMAGE_OPTIM": False}
_filtering = Lock()


class RasterFile(Stored):
    """A file that GDAL can read. It pickles as a description, and opens the file again where it is used.

    With `member`, `path` is a zip. With `driver`, no other format is tried. `overview` counts from 0.
    With `probe`, the last pixel is read at once, so that a truncated file is refused before any long work.
    """

    _heeds_alpha = True

    def __init__(
        self,
        path: PathLike,
        member: str | None = None,
        driver: str | None = None,
        overview: int | None = None,
        probe: bool = True,
    ) -> None:
        self._given = existing(path).absolute(), member, driver, overview
        self.path = self._given[0] / (member or "")
        self.name = self.path.name
        self._address = f"/vsizip/{{{self._given[0]}}}/{member}" if member else self.path
        self._idle: list[Any] = []
        self._lock = Lock()
        with self._dataset() as dataset:
            self._describe(dataset)
            self._check_length(dataset)
        if probe and member is None:
            self.read_bands(Window(self.grid.height - 1, self.grid.width - 1, 1, 1), [0, -1])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._given, {key: getattr(self, key) for key in ("name", "grid", "bands", "tags")}

    def read(self, window: Window) -> np.ma.MaskedArray:
        return self.read_bands(window, range(len(self._indexes)))

    def read_bands(self, window: Window, order: Sequence[int]) -> np.ma.MaskedArray:
        area = (window.row, window.bottom), (window.col, window.right)
        # Strips span the image, so one handle decodes each once for every block beside it.
        with self._lock if self._striped else nullcontext(), self._dataset() as dataset:
            values = dataset.read([self._indexes[index] for index in order], window=area)
            if not self.has_mask:
                return np.ma.MaskedArray(values)
            opacity = dataset.read(self._alpha, window=area) if self._alpha else dataset.read_masks(1, window=area)
        return np.ma.MaskedArray(values, np.broadcast_to(opacity == 0, values.shape))

    @contextmanager
    def _dataset(self) -> Iterator[Any]:
        """A handle that no other thread is using: the last one returned, whose cache is warm."""
        try:
            with rasterio.Env(**_STRICT):
                try:
                    dataset = self._idle.pop()
                except IndexError:
                    dataset = self._open()
                yield dataset
            self._idle.append(dataset)
        except RasterioError as error:
            if self.path.is_dir():
                raise InputError(f"{self.path} is a folder. Give an image in it, such as a GeoTIFF.") from error
            if self.path.suffix.lower() == ".json":
                raise InputError(f"{self.path} is not a raster. If it is a stack, give one sensor's file.") from error
            raise InputError(
                f"Cannot read {self.path} as a raster: {str(error.__cause__ or error).rstrip('.')}. "
                "If it is damaged or truncated, copy or download it again."
            ) from error

    def with_alpha(self) -> "RasterFile | None":
        """The same file with its alpha as one more band, if it has one."""
        return _AlphaAsBand(*self._given) if self._alpha else None

    def count_overviews(self) -> int:
        with self._dataset() as dataset:
            return len(dataset.overviews(1))

    def _open(self) -> Any:
        *_, driver, overview = self._given
        options = {} if overview is None else {"OVERVIEW_LEVEL": f"{overview}only"}
        with unplaced_allowed():
            return open_raster(self._address, driver, **options)

    def _describe(self, dataset: Any) -> None:
        if not dataset.count:
            raise InputError(f"{self.path} holds no bands of its own. Export the image as a GeoTIFF.")
        if len(set(dataset.dtypes)) > 1:
            raise InputError(
                f"The bands of {self.path} are of different types ({listing(dataset.dtypes)}). Export them as one."
            )
        # GDAL marks the last of any four 8-bit bands as alpha, so a name of its own says more than the mark.
        named = (dataset.descriptions[-1] or "alpha").lower() not in ("alpha", "mask", f"band {dataset.count}")
        last_is_alpha = dataset.count > 1 and dataset.colorinterp[-1] == ColorInterp.alpha and not named
        last_is_alpha &= self._heeds_alpha
        self._alpha = dataset.count if last_is_alpha else None
        self._indexes = [i for i in dataset.indexes if i != self._alpha]
        flags = dataset.mask_flag_enums[0]
        self.has_mask = last_is_alpha or (MaskFlags.per_dataset in flags and MaskFlags.alpha not in flags)
        self.dtype = np.dtype(dataset.dtypes[0].replace("complex_int16", "complex64"))
        self.tags, self.header = _lower(dataset.tags()), _fields(dataset.tags(ns="ENVI"))
        self.bands = tuple(
            StoredBand(
                dataset.descriptions[i - 1] or "",
                dataset.nodatavals[i - 1],
                dataset.scales[i - 1],
                dataset.offsets[i - 1],
                dataset.units[i - 1] or "",
                _lower(dataset.tags(i)),
            )
            for i in self._indexes
        )
        if dataset.colorinterp[0] == ColorInterp.palette:
            self.palette = np.array(list(dataset.colormap(1).values()), np.uint8)
        points, crs = dataset.gcps
        if points and dataset.transform.is_identity:
            points = tuple(ControlPoint(point.row, point.col, point.x, point.y) for point in points)
            self.grid = Grid.from_control_points(dataset.height, dataset.width, points, crs or None)
            self.placed_by_points = self.grid.is_georeferenced
        elif dataset.transform.is_identity or dataset.transform.is_degenerate:
            self.grid = Grid(*dataset.shape)
        else:
            self.grid = Grid(dataset.height, dataset.width, dataset.transform, dataset.crs or None)
        block_rows, block_cols = dataset.block_shapes[0]
        self._striped = block_cols >= dataset.width
        row_bytes = dataset.width * dataset.count * self.dtype.itemsize
        # Small windows of a cube come back to the same block of every band.
        reserve_cache(min(block_rows * block_cols * dataset.count * self.dtype.itemsize, 512 * MEGABYTE))
        reserve_cache(min(row_bytes * (640 + 2 * block_rows), (768 if self._striped else 96) * MEGABYTE))

    def _check_length(self, dataset: Any) -> None:
        """GDAL reads the lost part of a raw file as zeros."""
        header = dataset.tags(ns="ENVI")
        expected = dataset.count * dataset.height * dataset.width * self.dtype.itemsize
        expected += int(header.get("header_offset", 0))
        packed = header.get("file_compression") == "1"
        if dataset.driver == "ENVI" and not packed and self.path.stat().st_size < expected:
            raise InputError(
                f"{self.path} is truncated: it has {self.path.stat().st_size:,} bytes where its header "
                f"promises {expected:,}. Copy or download it again."
            )


class _AlphaAsBand(RasterFile):
    _heeds_alpha = False


def open_stored(source: Any, grid: Grid | None = None, probe: bool = True) -> Stored:
    """A path, a NumPy array or an xarray.DataArray. An array lies on `grid`, if that is given."""
    if isinstance(source, Stored):
        return source
    if not isinstance(source, str | os.PathLike):
        return StoredArray(source, grid)
    path = Path(source)
    if path.suffix.lower() == ".hdr":
        beside = (path.with_suffix(suffix) for suffix in ("", ".img", ".dat", ".bin", ".raw", ".bsq", ".bil", ".bip"))
        path = next((candidate for candidate in beside if candidate.is_file()), path)
    return RasterFile(path, probe=probe)


def existing(path: PathLike) -> Path:
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the name and the folder.")
    return path


def open_dataset(path: Path | str, mode: str = "r", **options: Any) -> Any:
    with unplaced_allowed():
        return rasterio.open(path, mode, **options)


@contextmanager
def unplaced_allowed() -> Iterator[None]:
    """Silence rasterio about images with no georeference. Threads share the warning filters, hence the lock."""
    with _filtering, warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        yield


_reserved = 0


def reserve_cache(size_bytes: int) -> None:
    """Size GDAL's block cache to a row of blocks. Its default, 5% of memory, would fill up on any large scene."""
    global _reserved
    if "GDAL_CACHEMAX" not in os.environ:
        _reserved = max(_reserved, size_bytes + 16 * MEGABYTE)
        if get_gdal_config("GDAL_CACHEMAX") != _reserved:
            set_gdal_config("GDAL_CACHEMAX", _reserved)


def _lower(tags: dict[str, str]) -> dict[str, str]:
    return {key.lower(): value for key, value in tags.items()}


def _fields(header: dict[str, str]) -> dict[str, str]:
    """GDAL turns only plain spaces in a name into underscores."""
    return {"_".join(key.replace("_", " ").split()): value for key, value in _lower(header).items()}
