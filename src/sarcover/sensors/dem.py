"""A user's DEM: a file, several tiles, or a folder of them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.raster_file import RasterFile, existing
from sarcover.radar.terrain import Dem
from sarcover.sensors.metadata import polarisation
from sarcover.sensors.values import Values

SUFFIXES = ".tif", ".tiff", ".hgt", ".hgt.zip", ".dt0", ".dt1", ".dt2", ".img", ".bil", ".asc"
LOWEST_M, HIGHEST_M = -500, 9000
# Fill values that are often left undeclared. Any other great value means that the heights are not in metres.
HIGH_FILLS, HUGE = (9999, 32767, 65535, 99999), 1e9
FOOT_M = 0.3048


def read_dem(paths: Sequence[Path], datum: str | None, near: Grid) -> Dem:
    """The tiles that meet a grid, finest first. Heights are above the geoid unless `datum` or their CRS says not."""
    # The area is put on the tile's grid, since the outline of a global DEM has no place in a local CRS.
    tiles = [_Heights(file) for path in paths for file in _files(existing(path)) if file.grid.overlaps(near, 2)]
    tiles.sort(key=lambda tile: round(np.log2(tile.grid.pixel_size_m or 1)))
    stated = {
        "ellipsoidal height" in tile.grid.crs.to_wkt(version="WKT2_2019").lower() for tile in tiles if tile.grid.crs
    }
    if datum is None and len(stated) > 1:
        raise InputError("Some of the DEM's tiles are above the ellipsoid and some are not. Give tiles of one kind.")
    zero_is_no_data = any(tile.nodata == [0] for tile in tiles)
    return Dem(tiles, datum == "ellipsoid" if datum else True in stated, zero_is_no_data)


def _files(path: Path) -> Iterator[RasterFile]:
    if not path.is_dir():
        yield _checked(RasterFile(path))
        return
    found = [file for file in sorted(path.rglob("[!.]*")) if file.name.lower().endswith(SUFFIXES)]
    # Masks and error layers come in the same folders as the heights.
    found = [file for file in found if re.search("_(dem|dsm|dtm)$", file.stem, re.IGNORECASE)] or found
    if not found:
        raise InputError(f"The folder {path} holds no DEM. Expected tiles ending in {', '.join(SUFFIXES)}.")
    for file in map(RasterFile, found):
        if "sarcover_version" not in file.tags:
            yield _checked(file)


def _checked(file: RasterFile) -> RasterFile:
    if len(file.bands) != 1 or file.dtype.kind == "c" or polarisation(file.bands[0].name):
        raise InputError(f"{file.path} is not a DEM: it should have one band, of heights. Check --dem.")
    if not file.grid.pixel_size_m:
        raise InputError(f"The DEM {file.path} has no coordinate system. Assign one, or download it again.")
    return file


class _Heights(Values):
    """In metres. What is far below any land is a fill value or the sea bed, and counts as a gap."""

    def __init__(self, file: RasterFile) -> None:
        super().__init__(file, [0])
        self._unit_m = np.float32(FOOT_M if re.search("^(us.?)?ft|foot|feet", file.bands[0].unit.lower()) else 1)

    def read(self, window: Window) -> np.ndarray:
        stored = super().read(window)
        heights = stored * self._unit_m
        heights[(heights < LOWEST_M) | (stored > HUGE)] = np.nan
        if np.fmax.reduce(stored, axis=None) >= min(HIGH_FILLS):
            heights[np.isin(stored, HIGH_FILLS)] = np.nan
        if (highest := np.fmax.reduce(heights, axis=None)) > HIGHEST_M:
            raise InputError(
                f"The DEM {self.stored.name} reaches {highest:,.0f}, which is no height in metres. Convert it."
            )
        return heights
