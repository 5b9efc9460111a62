"""Pixels as they are stored, before anyone decides what they mean."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from affine import Affine

from sarcover.core.errors import InputError
from sarcover.core.grid import ControlPoint, Grid, as_crs
from sarcover.core.window import Window

_NODATA_ATTRS = "nodata", "_fillvalue", "missing_value"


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
    # The fields of an ENVI header.
    header: Mapping[str, str] = {}
    palette: np.ndarray | None = None
    has_mask: bool = False
    placed_by_points: bool = False
    # For labels of which some are accepted predictions: where in a window those are.
    predicted: Callable[[Window], np.ndarray] | None = None

    @property
    def marks_missing(self) -> bool:
        """Whether a mask says which pixels are missing."""
        return self.has_mask

    @abstractmethod
    def read(self, window: Window) -> np.ma.MaskedArray:
        """Band, row, column, in the stored type. Only a mask or an alpha band masks; no-data values do not."""

    def read_bands(self, window: Window, order: Sequence[int]) -> np.ma.MaskedArray:
        """As `read`, for some of the bands."""
        return self.read(window)[list(order)]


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
        if count > 4 >= shape[1]:
            raise InputError(f"The array's shape is {array.shape}. Put the bands first: np.moveaxis(a, -1, 0).")
        self.grid = grid or Grid(*shape)
        if self.grid.shape != tuple(shape):
            raise InputError(f"The array's shape is {tuple(shape)}, but its grid's is {self.grid.shape}.")
        self.dtype = np.dtype(np.uint8) if array.dtype == bool else array.dtype.newbyteorder("=")
        self.tags = {key: str(value) for key, value in attrs.items()}
        self.has_mask = np.ma.isMaskedArray(array)
        self.placed_by_points = bool(self.grid.control_points)
        # A Python float is compared at the array's own precision, where a NumPy one would widen the array.
        nodata = next((float(attrs[key]) for key in _NODATA_ATTRS if attrs.get(key) is not None), None)
        scaling = float(attrs.get("scale_factor", 1)), float(attrs.get("add_offset", 0))
        names = names if len(names) == count else [""] * count
        self.bands = tuple(StoredBand(name, nodata, *scaling) for name in names)

    @property
    def marks_missing(self) -> bool:
        """Readers hand out masked arrays with nothing masked for files that declare nothing."""
        return bool(self.has_mask and np.ma.is_masked(self._array))

    def read(self, window: Window) -> np.ma.MaskedArray:
        return np.ma.asarray(self._array[:, *window.slices], self.dtype)

    def read_bands(self, window: Window, order: Sequence[int]) -> np.ma.MaskedArray:
        return np.ma.asarray(self._array[:, *window.slices][list(order)], self.dtype)


def _describe_xarray(array: Any) -> tuple[Any, list[str], Grid | None]:
    """The array with rows and columns last, its band names and its grid."""
    if hasattr(array, "data_vars"):
        raise InputError('The array is an xarray.Dataset. Give one of its variables, or .to_dataarray("band").')
    if array.ndim < 2:
        return array, [], None
    spatial = [dim for dim in ("y", "lat", "latitude", "x", "lon", "longitude") if dim in array.dims]
    if len(spatial) != 2:
        spatial = sorted(array.dims, key=lambda dim: dim != "band")[-2:]
    array = array.transpose(..., *spatial)
    grid = _xarray_grid(array)
    labelled = [array[dim] for dim in (*array.dims[:-2], "band") if dim in array.coords]
    array = array.squeeze([dim for dim in array.dims[:-2] if array.sizes[dim] == 1])
    count = array.shape[0] if array.ndim == 3 else 1
    labels: list[Any] = next((np.atleast_1d(label).tolist() for label in labelled if label.size == count), [])
    names = np.atleast_1d(array.attrs.get("long_name", array.name or ())).tolist()
    if labels and all(isinstance(label, str) for label in labels):
        names = labels
    elif labels and set(labels) <= set(range(1, len(names) + 1)):
        # rioxarray numbers the bands from 1, and leaves all their names in place when some are picked or reordered.
        names = [names[int(label) - 1] for label in labels]
    return array, [name if isinstance(name, str) else "" for name in names], grid


def _xarray_grid(array: Any) -> Grid | None:
    """The grid of an array's last two dimensions, as rioxarray and odc-geo record it."""
    mappings = (coord.attrs for coord in array.coords.values())
    reference: Any = next(
        (attrs for attrs in mappings if attrs.keys() & {"crs_wkt", "spatial_ref", "GeoTransform"}), {}
    )
    crs = as_crs(reference.get("crs_wkt") or reference.get("spatial_ref") or array.attrs.get("crs"))
    spatial, (height, width) = array.dims[-2:], array.shape[-2:]
    if all(dim in array.coords and array.sizes[dim] > 1 and array[dim].dtype.kind in "iuf" for dim in spatial):
        y, x = (array[dim].to_numpy().astype(float) for dim in spatial)
        dy, dx = (y[-1] - y[0]) / (len(y) - 1), (x[-1] - x[0]) / (len(x) - 1)
        if not all(step and np.allclose(np.diff(axis), step, rtol=0.05, atol=0) for axis, step in ((y, dy), (x, dx))):
            raise InputError(f"The array's {' and '.join(spatial)} are not evenly spaced. Resample it first.")
        transform = Affine(dx, 0, x[0] - dx / 2, 0, dy, y[0] - dy / 2)
    elif "GeoTransform" in reference:
        transform = Affine.from_gdal(*map(float, reference["GeoTransform"].split()))
    else:
        return None
    if "gcps" not in reference:
        return Grid(height, width, transform, crs)
    # The coordinates are then those of the uncut image's pixels, which is what the points refer to.
    collection, points = reference["gcps"], []
    for point in (json.loads(collection) if isinstance(collection, str) else collection)["features"]:
        col, row = ~transform @ (point["properties"]["col"], point["properties"]["row"])
        points.append(ControlPoint(row, col, *point["geometry"]["coordinates"][:2]))
    return Grid.from_control_points(height, width, tuple(points), crs)
