"""Which optical product or image a source is."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.io.raster_file import RasterFile, open_stored
from sarcover.io.stored import Stored
from sarcover.sensors.optical import images, landsat, planetscope, prisma, sentinel2
from sarcover.sensors.optical.delivery import Delivery
from sarcover.sensors.optical.files import IMAGES, Files
from sarcover.sensors.optical.masks import vendor_code

SUPPORTED = "PlanetScope, PRISMA L2D, Landsat Level 2 or Sentinel-2, or one image, or a file named for each band"
_READERS: Any = prisma, planetscope, landsat, sentinel2


def recognises(source: Any) -> bool:
    sources = _listed(source)
    files = _files(sources)
    if files and any(reader.claims(files) for reader in _READERS):
        return True
    if files is None or not all(map(_is_path, sources)):
        return any(images.says_optical(open_stored(each)) for each in sources)
    found = _images(files)
    if len(found) > 1 and all(images.band_in(file.name) for file in found):
        return True
    if files.package.zipped:
        # Unpacking is not cheap, but a TIFF's tags can be read where it lies.
        return len(found) == 1 and images.says_optical(files.package.tiff(found[0]))
    return bool(found) and all(
        images.says_optical(open_stored(files.package.on_disk(file), probe=False)) for file in found
    )


def find(source: Any, grid: Grid | None) -> Delivery:
    sources = _listed(source)
    files = _files(sources)
    found = next((reader.deliver(files) for reader in _READERS if files and reader.claims(files)), None)
    if files is None or not (found or all(map(_is_path, sources))):
        stored = [open_stored(each, grid) for each in sources]
        return images.deliver(stored, stored[0].name)
    if found is None:
        if not (offered := _images(files)):
            raise InputError(f"{files.package.path} holds no optical image that can be read. Expected {SUPPORTED}.")
        found = images.deliver([files.open(file) for file in offered], files.name)
    return replace(found, package=files.package if files.package.zipped else None)


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _listed(source: Any) -> list[Any]:
    """A list of numbers is an array, not a list of sources."""
    several = isinstance(source, list | tuple) and all(
        isinstance(each, str | os.PathLike | Stored) or hasattr(each, "ndim") for each in source
    )
    if several and not source:
        raise InputError("The list of files is empty. Give an image, or a file for each of its bands.")
    return list(source) if several else [source]


def _files(sources: list[Any]) -> Files | None:
    """A file that is open already may still be part of a product."""
    paths = [each.path if isinstance(each, RasterFile) and each.path.is_file() else each for each in sources]
    return Files.at(list(map(Path, paths))) if all(map(_is_path, paths)) else None


def _images(files: Files) -> list[PurePosixPath]:
    """Those that were named. Of a package, its only image, or else its files that are named for their bands."""
    if files.given:
        return files.given
    found = files.package.ending(*IMAGES, *(() if files.package.zipped else (".hdr",)))
    masks = [file for file in found if vendor_code(file.name)]
    others = [file for file in found if file not in masks]
    return (
        others + masks
        if len(masks) <= 1 and (len(others) == 1 or all(images.band_in(file.name) for file in others))
        else []
    )
