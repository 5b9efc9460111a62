"""Which of an optical sensor's files make one image: its separate bands, and its mask."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.io.raster_file import open_stored
from sarcover.io.stored import Stored
from sarcover.rasters.optical import Optical
from sarcover.rasters.placing import window_of
from sarcover.rasters.regridding import pixel_ratio
from sarcover.sensors.optical.files import IMAGES
from sarcover.sensors.optical.images import band_in
from sarcover.sensors.optical.masks import own_code

_MASK = "the mask"


@dataclass
class _Image:
    first: Stored
    bands: set[str]
    sources: list[Any]


def images_among(sources: Sequence[Any]) -> list[Any]:
    """One source, or one list of them, for each image. Files of the same ground with different bands are one image."""
    if len(sources) == 1:
        return list(sources)
    result: list[list[Any]] = []
    images: list[_Image] = []
    masks: list[tuple[Stored, Any]] = []
    for source in sources:
        if isinstance(source, Optical) or (isinstance(source, Path) and source.suffix.lower() not in IMAGES):
            result.append([source])
        elif own_code(stored := open_stored(source)):
            masks.append((stored, source))
        elif own := next((image for image in images if _belongs(stored, image)), None):
            own.bands |= _bands(stored)
            own.sources.append(source)
        else:
            images.append(_Image(stored, _bands(stored), [source]))
            result.append(images[-1].sources)
    for stored, source in masks:
        own = _masked_by(stored, images)
        own.bands.add(_MASK)
        own.sources.append(source)
    return [own[0] if len(own) == 1 else own for own in result]


def _belongs(stored: Stored, image: _Image) -> bool:
    return not _bands(stored) & image.bands and _same_ground(stored.grid, image.first.grid)


def _bands(stored: Stored) -> set[str]:
    """What tells its bands from another file's. One band with no name is taken to be unlike any other."""
    names = {band.name.strip().casefold() for band in stored.bands}
    if len(stored.bands) > 1:
        return names
    if not re.fullmatch(r"((bands?|layer|channel|gray)[ _]?1?|1?)", name := names.pop()):
        return {name}
    numbered = re.findall(r"(?<![a-z\d])b(?:and)?_?0?(\d\d?a?)(?![a-z\d])", stored.name.casefold())
    return {f"b{numbered[-1]}"} if numbered else {band_in(stored.name).casefold()} - {""}


def _masked_by(mask: Stored, images: Sequence[_Image]) -> _Image:
    """Of the images of its ground that have no mask yet, the one whose name is most like its own."""
    free = [image for image in images if _MASK not in image.bands and _same_ground(mask.grid, image.first.grid)]
    if not free:
        raise InputError(f"{mask.name} is a cloud mask, and no image of its ground is left for it. Leave it out.")
    return max(free, key=lambda image: len(os.path.commonprefix([mask.name, image.first.name])))  # noqa: RUF071


def _same_ground(grid: Grid, other: Grid) -> bool:
    """To within a pixel of the coarser."""
    if not (grid.is_georeferenced and other.is_georeferenced):
        return True
    coarse, fine = (grid, other) if pixel_ratio(grid, other) > 1 else (other, grid)
    return all(abs(a - b) <= 1 for a, b in zip(window_of(fine, coarse), coarse.window, strict=True))
