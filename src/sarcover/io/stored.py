"""Pixels as they are stored, before anyone decides what they mean."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from affine import Affine
from rasterio.crs import CRS

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.window import Window


@dataclass(frozen=True)
class StoredBand:
    """What a file says of one band. Tag names are in lower case."""

    name: str = ""
    nodata: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    unit: str = ""
    tags: dict[str, str] = field(default_factory=dict)

    @property
    def is_scaled(self) -> bool:
        return self.scale != 1 or self.offset != 0


class Stored(ABC):
    """A raster file or an array. An alpha band counts as a mask, not as a band."""

    name: str
    grid: Grid
    dtype: np.dtype
    bands: tuple[StoredBand, ...]
    tags: dict[str, str]
    palette: np.ndarray | None = None
    has_mask: bool = False
    placed_by_points: bool = False

    @abstractmethod
    def read(self, window: Window) -> np.ma.MaskedArray:
        """Band, row, column, in the stored type. Only a mask or an alpha band masks; no-data values do not."""


class StoredArray(Stored):
    """A NumPy array, masked or not, or an xarray.DataArray, as (row, column) or (band, row, column)."""

    def __init__(self, array: Any, grid: Grid | None = None) -> None:
        attrs: dict[str, Any] = {}
        names: list[str] = []
        self.name = "the array"
        if hasattr(array, "dims"):
            array, names, own_grid = _describe_xarray(array)
            attrs, grid = {str(key).lower(): value for key, value in array.attrs.items()}, grid or own_grid
            array = array.data
        elif not isinstance(array, np.ndarray):
            array = np.asarray(array)
        if array.ndim not in (2, 3) or array.dtype.kind not in "buifc" or not array.size:
            raise InputError(
                f"The array is {array.dtype} of shape {array.shape}. Expected numbers, "
                "as (row, column) or (band, row, column)."
            )
        self._array = array if array.ndim == 3 else array[None]
        count, *shape = self._array.shape
        if count > 64 and shape[1] <= 4:
            raise InputError(f"The array's shape is {array.shape}. Put the bands first: np.moveaxis(a, -1, 0).")
        self.grid = grid or Grid(*shape)
        if self.grid.shape != tuple(shape):
            raise InputError(f"The array's shape is {tuple(shape)}, but its grid's is {self.grid.shape}.")
        self.dtype = np.dtype(np.uint8) if array.dtype == bool else array.dtype
        self.tags = {key: str(value) for key, value in attrs.items()}
        self.has_mask = np.ma.isMaskedArray(array)
        nodata = attrs.get("nodata", attrs.get("_fillvalue"))
        scaling = float(attrs.get("scale_factor", 1)), float(attrs.get("add_offset", 0))
        names = names if len(names) == count else [""] * count
        self.bands = tuple(StoredBand(name, nodata, *scaling) for name in names)

    def read(self, window: Window) -> np.ma.MaskedArray:
        return np.ma.asarray(self._array[:, *window.slices], self.dtype)


def _describe_xarray(array: Any) -> tuple[Any, list[str], Grid | None]:
    """The array with rows and columns last, its band names, and its grid as rioxarray and odc-geo record it."""
    spatial = [dim for dim in ("y", "lat", "latitude", "x", "lon", "longitude") if dim in array.dims]
    if len(spatial) != 2:
        spatial = list(array.dims[-2:])
    array = array.transpose(..., *spatial)
    array = array.squeeze([dim for dim in array.dims[:-2] if array.sizes[dim] == 1])
    names = array.attrs.get("long_name", array.coords.get("band", array.name or ()))
    if array.ndim == 3 and array[array.dims[0]].dtype.kind in "UO":
        names = array[array.dims[0]]
    names = [name if isinstance(name, str) else "" for name in np.atleast_1d(names).tolist()]
    reference = array.coords["spatial_ref"].attrs if "spatial_ref" in array.coords else {}
    spelling = reference.get("crs_wkt") or reference.get("spatial_ref") or array.attrs.get("crs")
    crs = CRS.from_user_input(spelling) if spelling else None
    if len(spatial) == 2 and all(dim in array.coords and array.sizes[dim] > 1 for dim in spatial):
        y, x = (array[dim].to_numpy().astype(float) for dim in spatial)
        dy, dx = (y[-1] - y[0]) / (len(y) - 1), (x[-1] - x[0]) / (len(x) - 1)
        if not all(np.allclose(np.diff(axis), step, rtol=0.05, atol=0) for axis, step in ((y, dy), (x, dx))):
            raise InputError(f"The array's {' and '.join(spatial)} are not evenly spaced. Resample it first.")
        transform = Affine(dx, 0, x[0] - dx / 2, 0, dy, y[0] - dy / 2)
    elif "GeoTransform" in reference:
        transform = Affine.from_gdal(*map(float, reference["GeoTransform"].split()))
    else:
        return array, names, None
    return array, names, Grid(array.shape[-2], array.shape[-1], transform, crs)
