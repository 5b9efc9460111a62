"""Writing Cloud Optimized GeoTIFFs block by block."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
from rasterio._err import CPLE_BaseError
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.errors import RasterioError

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.version import __version__
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, atomic, check_room, write_failure
from sarcover.io.raster_file import open_dataset, reserve_cache
from sarcover.io.stored import StoredBand

SUFFIXES = ".tif", ".tiff"
TILE_PX = 512


@dataclass(frozen=True)
class Layout:
    """Everything about a raster file but its pixels. Integers are classes, unless they are `shades`."""

    grid: Grid
    dtype: np.dtype
    bands: Sequence[StoredBand]
    tags: Mapping[str, str] = field(default_factory=dict)
    colours: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    shades: bool = False

    @property
    def pixel_bytes(self) -> int:
        return len(self.bands) * self.dtype.itemsize


class Writer:
    """Takes blocks as (band, row, column), in any order. Those that never come are no-data."""

    def __init__(self, dataset: Any) -> None:
        self._dataset, self._lock = dataset, Lock()

    def __call__(self, window: Window, block: np.ndarray) -> None:
        self._dataset.write(block, window=((window.row, window.bottom), (window.col, window.right)))

    def read(self, window: Window) -> np.ndarray:
        """What has been written, for any thread, while nothing more is."""
        with self._lock:
            return self._dataset.read(window=((window.row, window.bottom), (window.col, window.right)))

    def tag(self, band: int, **tags: str) -> None:
        """Add to a band's metadata what is known only once its pixels are."""
        self._dataset.update_tags(band + 1, **tags)


@contextmanager
def plain_writer(path: Path, layout: Layout, name: PathLike) -> Iterator[Writer]:
    """Write an uncompressed GeoTIFF in scratch space, which errors call `name`."""
    reserve_cache(0)
    try:
        check_room(path, prod(layout.grid.coarser(TILE_PX).shape) * TILE_PX**2 * layout.pixel_bytes)
        with rasterio.Env(GDAL_PAM_ENABLED=False), _create(path, layout) as dataset:
            yield Writer(dataset)
        _check_complete(path)
    except (RasterioError, CPLE_BaseError, OSError) as error:
        raise write_failure(name, getattr(error, "strerror", None) or error.__cause__ or error) from error


@contextmanager
def cog_writer(path: PathLike, layout: Layout, overwrite: bool) -> Iterator[Writer]:
    """The file appears when the `with` block ends.

    The overviews of classes never average. All else is speckle, which hardly compresses, so it gets the quickest
    method.
    """
    classes = layout.dtype.kind != "f" and not layout.shades
    with atomic(path, overwrite) as draft, rasterio.Env(COG_TMP_COMPRESSION="NONE", GDAL_PAM_ENABLED=False):
        staged = draft.with_name("staged.tif")
        with plain_writer(staged, layout, path) as write:
            yield write
        try:
            rasterio.shutil.copy(
                staged,
                draft,
                driver="COG",
                blocksize=TILE_PX,
                compress="DEFLATE" if classes else "ZSTD",
                level=1,
                resampling="NEAREST" if classes else "AVERAGE",
                bigtiff="IF_SAFER",
                num_threads=engine.current().workers,
            )
            _check_complete(draft)
        except (RasterioError, CPLE_BaseError) as error:
            raise write_failure(path, error.__cause__ or error) from error
        engine.current().check()
    # Statistics and overviews that a viewer left beside the old file would be shown for the new one.
    for suffix in ".aux.xml", ".ovr", ".msk":
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def write_ids(
    path: PathLike,
    read: Callable[[Window], np.ndarray],
    grid: Grid,
    name: str,
    tags: Mapping[str, str],
    overwrite: bool,
) -> None:
    """Write the ids of segments or zones, which `read` gives as uint32, with 0 for none."""
    layout = Layout(grid, np.dtype(np.uint32), [StoredBand(name, 0, tags={"quantity": "segment"})], tags)
    with cog_writer(path, layout, overwrite) as write:
        for window, block in engine.blocks(read, grid.window, "Writing"):
            write(window, block[None])


def _create(path: Path, layout: Layout) -> Any:
    grid = layout.grid
    place: dict[str, Any] = {"crs": grid.crs}
    if grid.control_points:
        place = {"gcps": [GroundControlPoint(*point) for point in grid.control_points], "crs": grid.crs or CRS()}
    elif not grid.transform.is_identity:
        place["transform"] = grid.transform
    dataset = open_dataset(
        path,
        "w+",
        driver="GTiff",
        height=grid.height,
        width=grid.width,
        count=len(layout.bands),
        dtype=layout.dtype,
        nodata=layout.bands[0].nodata,
        tiled=True,
        blockxsize=TILE_PX,
        blockysize=TILE_PX,
        interleave="band",
        photometric="palette" if layout.colours else "minisblack",
        bigtiff="IF_SAFER",
        **place,
    )
    dataset.update_tags(**{**layout.tags, "sarcover_version": __version__})
    for index, band in enumerate(layout.bands, 1):
        dataset.set_band_description(index, band.name)
        dataset.set_band_unit(index, band.unit)
        dataset.update_tags(index, **band.tags)
    if layout.colours:
        dataset.write_colormap(1, layout.colours)
    return dataset


def _check_complete(path: Path) -> None:
    """A write that fails while GDAL closes a file raises nothing, so see that every tile lies in the file."""
    length = path.stat().st_size
    with open_dataset(path) as dataset:
        for band in dataset.indexes:
            for (row, col), _ in dataset.block_windows(band):
                offset, size = (
                    int(dataset.get_tag_item(f"BLOCK_{item}_{col}_{row}", "TIFF", bidx=band) or 0)
                    for item in ("OFFSET", "SIZE")
                )
                if offset + size > length or not size:
                    raise OSError("the file was cut short")
