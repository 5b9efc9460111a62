"""Running the chain into a file, and opening that as a scene."""

import os
import tempfile
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.errors import InputError, SettingError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import without_notes
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.cog import SUFFIXES, Writer, cog_writer, plain_writer
from sarcover.io.raster_file import RasterFile
from sarcover.preparation.options import Preparation
from sarcover.preparation.prepared import Prepared
from sarcover.preparation.siting import choose_site, first_longitude
from sarcover.preparation.source import open_source
from sarcover.radar.looks import estimate_looks
from sarcover.radar.survey import survey
from sarcover.rasters.scene import Scene
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.sensors.products.finding import refuse_product


def prepare(product: Any, output: PathLike | None = None, *, overwrite: bool = False, **options: Any) -> Scene:
    """Calibrate, filter and terrain-correct a vendor's product, or mosaic a list of them.

    The options are `dem` (a file, a folder, a list of tiles, or "none"), `dem_datum`, `dem_gaps`, `aoi` (west, south,
    east and north in degrees, or a file), `crs`, `resolution`, `like` (a scene, a Grid or a file), `calibration`,
    `denoise`, `speckle`, `speckle_window`, `flatten`, `layers` and `iceye_factor`, and those of `read_scene`. Without
    an `output`, the pixels are kept in a temporary file for as long as the scene lives.
    """
    given = SceneOptions(**{key: options.pop(key) for key in SceneOptions.model_fields if key in options})
    like = getattr(options.get("like"), "grid", options.get("like"))
    if isinstance(like, Grid):
        options["like"] = "the given grid"
    settings = Preparation(**options)
    products = list(product) if isinstance(product, list | tuple) else [product]
    if output is not None:
        files = [entry for entry in products if isinstance(entry, str | os.PathLike)]
        check_output(output, overwrite, SUFFIXES, keep=[*files, *settings.inputs])
    prepared = plan(products, settings, given, like if isinstance(like, Grid) else None)
    if output is None:
        return as_scene(prepared)
    write_prepared(prepared, output, overwrite)
    return _opened(RasterFile(output))


def plan(
    products: list[Any],
    options: Preparation,
    given: SceneOptions,
    like: Grid | None = None,
    hint: Callable[[float], Any] | None = None,
) -> Prepared:
    """Check everything, and set up the chain. `hint` gives, for a longitude near it, an area that is enough."""
    if not products:
        raise SettingError("Give at least one product.")
    if options.like and like is None:
        refuse_product(options.like)
    if (options.like and not (like := like or RasterFile(options.like).grid).pixel_size_m) or (
        like and like.control_points
    ):
        raise InputError(f"{options.like} is on no map grid, so nothing can be prepared like it.")
    sources = [open_source(product, options, given) for product in products]
    return Prepared(sources, choose_site(sources, options, like, hint and hint(first_longitude(sources))), options)


def write_prepared(
    prepared: Prepared, path: PathLike, overwrite: bool, tags: Mapping[str, str] | None = None
) -> list[float]:
    """Write a Cloud Optimized GeoTIFF, and return the looks of each band of power."""
    check_output(path, overwrite, keep=[file for source in prepared.sources for file in source.files])
    with cog_writer(path, prepared.layout(tags), overwrite) as write:
        return _fill(prepared, write)


def as_scene(prepared: Prepared, scratch: Path | None = None) -> Scene:
    """The scene, kept in a temporary folder inside `scratch`, or the system's."""
    folder = tempfile.TemporaryDirectory(prefix=".sarcover-", dir=scratch, ignore_cleanup_errors=True)
    try:
        with plain_writer(path := Path(folder.name, "scene.tif"), prepared.layout(), "the prepared scene") as write:
            _fill(prepared, write)
        file = RasterFile(path)
    except BaseException:
        folder.cleanup()
        raise
    file.name = listing(source.name for source in prepared.sources)
    weakref.finalize(file, folder.cleanup)
    return _opened(file)


def _opened(file: RasterFile) -> Scene:
    with without_notes():
        return read_scene(file)


def _fill(prepared: Prepared, write: Writer) -> list[float]:
    blocks, count, empty = prepared.blocks(), len(prepared.names_of_power), True
    for window, block in zip(blocks, engine.run(prepared.read, blocks, "Preparing"), strict=True):
        empty = empty and bool(np.isnan(block[:count]).all())
        write(window, block)
    if empty:
        raise InputError(
            f"{listing(source.name for source in prepared.sources)} has no valid pixel in the area: "
            f"its counts there are "
            "all zero, which is no-data. Check the area and the product."
        )
    # Filtering and resampling change the looks, and speckle's correlation leaves no formula for how much.
    patches = survey(lambda window: write.read(window)[:count], prepared.grid.window)
    looks = [estimate_looks([patch[band] for patch in patches]) for band in range(count)]
    for band, own in enumerate(looks):
        write.tag(band, looks=f"{own:.6g}")
    return looks
