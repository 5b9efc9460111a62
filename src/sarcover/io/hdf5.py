"""HDF5 files: their attributes, and one dataset as an image."""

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
            raise InputError(f"Cannot read the image in {self.name}: {error}. Download it again.") from error
