"""Any raster as measurements: an optical product in its own units with its clouds, and any other as stored."""

from typing import Any, NamedTuple

import numpy as np

from sarcover.assess.zonal.cells import Read
from sarcover.core.errors import InputError, listing
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.stored import Stored
from sarcover.labels.rasters import open_classes
from sarcover.rasters.raster import Raster
from sarcover.sensors.optical.masks import CLEAR, CLOUD, open_mask
from sarcover.sensors.values import Values


class Measured(NamedTuple):
    """`clouds` says which missing pixels are cloud. `stored` is there for a plain file, which may hold classes."""

    raster: Raster
    name: str
    clouds: Read | None = None
    stored: Stored | None = None

    @property
    def grid(self) -> Grid:
        return self.raster.grid

    @property
    def tags(self) -> dict[str, str]:
        return {**(self.stored.tags if self.stored else {}), **self.raster.tags}

    def band(self, wanted: str | int | None, usual: str) -> int:
        """The index of a band given by name or number, or else of the only one, or of the one named `usual`."""
        names = [name.casefold() for name in self.raster.names]
        if wanted is None and len(names) == 1:
            return 0
        key = str(usual if wanted is None else wanted).strip().casefold()
        if key in names:
            return names.index(key)
        if key.isdecimal() and 1 <= int(key) <= len(names):
            return int(key) - 1
        offered = listing(name or number for number, name in enumerate(self.raster.names, 1))
        raise InputError(f"{self.name} has no band {wanted or usual!r}. Choose one with --band: {offered}.")

    def require_place(self) -> None:
        if not self.grid.is_georeferenced:
            raise InputError(f"{self.name} has no georeference, so it has no metres. Give a raster that has one.")


def open_measured(source: Any, mask: Any = None, encoding: str | None = None) -> Measured:
    from sarcover.sensors.optical.reading import is_optical, read_optical

    if not isinstance(source, Raster) and is_optical(source):
        optical = read_optical(source, mask=mask)
        return Measured(optical.raster, optical.name, optical.clouded)
    found = open_plain(source, encoding)
    if mask is None:
        return found
    masked = _Masked(found, mask)
    return found._replace(raster=masked, clouds=masked.clouded)


def open_plain(source: Any, encoding: str | None = None) -> Measured:
    """As stored, whatever its metadata say of a sensor."""
    if isinstance(source, Raster):
        return Measured(source, "the raster")
    stored = open_classes(source, encoding)
    return Measured(Values(stored, range(len(stored.bands))), stored.name, stored=stored)


class _Masked(Raster):
    def __init__(self, source: Measured, mask: Any) -> None:
        self.source, self.mask = source.raster, open_mask(mask).over(source.grid, source.name)
        self.grid, self.bands, self.tags = source.grid, source.raster.bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        return np.where(self.mask.read(self.grid, window) == CLEAR, self.source.read(window), np.float32(np.nan))

    def clouded(self, window: Window) -> np.ndarray:
        return self.mask.read(self.grid, window) == CLOUD
