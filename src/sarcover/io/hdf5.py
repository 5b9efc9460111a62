"""HDF5 files: their attributes, and a dataset as an image or a cube."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.package import Package
from sarcover.io.stored import Stored, StoredBand


def open_hdf5(package: Package, file: PurePosixPath) -> Any:
    """An h5py.File."""
    import h5py

    return h5py.File(package.on_disk(file), "r")


def child(group: Any, name: str) -> Any:
    """A group's member, or None. What lies in other files counts as absent, so that a product can read only itself."""
    import h5py

    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        return None
    found = group[name]
    return None if isinstance(found, h5py.Dataset) and (found.external or found.is_virtual) else found


def descendant(group: Any, *names: str) -> Any:
    """As `child`, through several groups."""
    for name in names:
        group = None if group is None else child(group, name)
    return group


def attributes(node: Any) -> dict[str, str]:
    """Each attribute as text, with spaces between the values of an array."""
    return {
        key: " ".join(
            part.decode("latin-1") if isinstance(part, bytes) else str(part) for part in np.ravel(value).tolist()
        )
        for key, value in node.attrs.items()
    }


class Hdf5Image(Stored):
    """A dataset of (row, column)."""

    def __init__(self, dataset: Any, name: str) -> None:
        self._dataset, self.name, self.grid = dataset, name, Grid(*dataset.shape[:2])
        self.dtype, self.bands, self.tags = dataset.dtype.newbyteorder("="), (StoredBand(),), {}

    def read(self, window: Window) -> np.ma.MaskedArray:
        try:
            return np.ma.MaskedArray(self._dataset[window.slices].reshape(1, *window.shape), dtype=self.dtype)
        except (OSError, ValueError) as error:
            raise _unreadable(self.name, error) from error


class Hdf5Cube(Stored):
    """A dataset of (row, band, column). What is not 0 in `flags`, a dataset of the same shape, is masked."""

    def __init__(self, dataset: Any, flags: Any, name: str, grid: Grid) -> None:
        self._dataset, self._flags, self.name, self.grid = dataset, flags, name, grid
        self.dtype, self.bands, self.tags = dataset.dtype.newbyteorder("="), (StoredBand(),) * dataset.shape[1], {}
        self.has_mask = flags is not None

    def read(self, window: Window) -> np.ma.MaskedArray:
        return self.read_bands(window, range(len(self.bands)))

    def read_bands(self, window: Window, order: Sequence[int]) -> np.ma.MaskedArray:
        distinct, (rows, cols) = np.unique(order), window.slices
        span = np.arange(distinct[0], distinct[-1] + 1)
        # HDF5 picks bands one by one far more slowly than it reads a run of them.
        held = span if 3 * len(distinct) > len(span) else distinct
        area = rows, slice(span[0], span[-1] + 1) if held is span else held, cols

        def bands_first(dataset: Any) -> np.ndarray:
            return dataset[area].transpose(1, 0, 2)[np.searchsorted(held, order)]

        try:
            flags = bands_first(self._flags) if self.has_mask else np.zeros(1)
            return np.ma.MaskedArray(
                bands_first(self._dataset), flags != 0 if flags.any() else np.ma.nomask, self.dtype
            )
        except (OSError, ValueError) as error:
            raise _unreadable(self.name, error) from error


def _unreadable(name: str, error: Exception) -> InputError:
    return InputError(f"Cannot read the image in {name}: {error}. Download it again.")
