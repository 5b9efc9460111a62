"""Cloud masks, each vendor's in its own code, as clear ground, cloud and ground off the image."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sarcover.core.errors import InputError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.io.raster_file import open_stored
from sarcover.io.stored import Stored
from sarcover.radar.survey import band_values, survey
from sarcover.rasters.nearest import nearest
from sarcover.sensors.metadata import words
from sarcover.sensors.values import unscaled

CLEAR, CLOUD, OFF = np.arange(3, dtype=np.uint8)
UDM2_BANDS = 8
# Sentinel-2's scene classes: no data and defective; cloud shadow, likely cloud, cloud and cirrus.
SCL_OFF, SCL_CLOUD = (0, 1), (3, 8, 9, 10)
_HIDING = {"cloud", "clouds", "cloudy", "cloudmask", "shadow", "invalid", "bad", "unusable"}
_KEEPING = {"clear", "valid", "usable", "good", "cloudfree", "cloudless", "datamask"}


def _udm2(values: np.ndarray) -> np.ndarray:
    """The first band is 1 where it is clear, and the first bit of the last marks the fill."""
    return np.where(values[-1] & 1 if len(values) > 1 else False, OFF, np.where(values[0] == 1, CLEAR, CLOUD))


def _qa_pixel(values: np.ndarray) -> np.ndarray:
    """Bit 0 is fill. Bits 1 to 4 are dilated cloud, cirrus, cloud and shadow, which has the clear bit set too."""
    return np.where(values[0] & 1, OFF, np.where(values[0] & 0b11110, CLOUD, CLEAR))


def _scl(values: np.ndarray) -> np.ndarray:
    return np.where(np.isin(values[0], SCL_OFF), OFF, np.where(np.isin(values[0], SCL_CLOUD), CLOUD, CLEAR))


def _cloud(values: np.ndarray) -> np.ndarray:
    return np.where(values[0] != 0, CLOUD, CLEAR)


def _clear(values: np.ndarray) -> np.ndarray:
    return np.where(values[0] != 0, CLEAR, CLOUD)


CODES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "UDM2": _udm2,
    "QA_PIXEL": _qa_pixel,
    "SCL": _scl,
    "cloud": _cloud,
    "clear": _clear,
}


@dataclass(frozen=True)
class Mask:
    """A band of a file in one of the `CODES`. `grid` places it, if the file does not."""

    stored: Stored
    code: str
    index: int = 0
    grid: Grid | None = None

    @property
    def knows_fill(self) -> bool:
        """Whether what it calls cloud is sure to be on the image."""
        return self.code in ("QA_PIXEL", "SCL")

    def read(self, grid: Grid, window: Window) -> np.ndarray:
        own = self.grid or self.stored.grid
        return self._states(window) if own == grid else nearest(self._states, own, grid, window, OFF)

    def _states(self, window: Window) -> np.ndarray:
        whole = self.code == "UDM2" and len(self.stored.bands) == UDM2_BANDS
        block = self.stored.read_bands(window, [0, UDM2_BANDS - 1] if whole else [self.index])
        values, nodata = block.data, self.stored.bands[self.index].nodata
        unknown = np.ma.getmaskarray(block)[0] | ~np.isfinite(values).all(axis=0)
        # Programs declare 0 or 1 as no-data in masks where each still has its meaning.
        if nodata not in (None, 0, 1):
            unknown |= values[0] == nodata
        if values.dtype.kind == "f":
            values = np.rint(np.where(unknown, 0, values).clip(0, 2**16)).astype(np.int32)
        return np.where(unknown, OFF, CODES[self.code](values))

    def over(self, grid: Grid, image: str) -> "Mask":
        """This mask, checked against its image's grid."""
        own, name = self.stored.grid, self.stored.name
        if not (own.is_georeferenced and grid.is_georeferenced):
            if own.shape != grid.shape:
                raise InputError(
                    f"The mask {name} is {own.height} x {own.width} and {image} is {grid.height} x {grid.width}, "
                    "with no georeference to join them. Give a mask of the image's size."
                )
            return replace(self, grid=grid)
        if not grid.overlaps(own):
            raise InputError(f"The mask {name} does not overlap {image}. Give the mask of the same scene.")
        corners = np.array(grid.project(*grid.outline(), own)).T
        if (corners < -1).any() or (corners > np.add(own.shape, 1)).any():
            note(f"The mask {name} covers only part of {image}. The rest was taken as missing.")
        return self


def vendor_code(name: str) -> str | None:
    """The code of a mask, from a file's or a band's name."""
    found = re.search(r"(?<![a-z])(udm2|qa[_ -]?pixel|scl)(?![a-z])", name, re.IGNORECASE)
    return {"u": "UDM2", "q": "QA_PIXEL", "s": "SCL"}[found[0][0].lower()] if found else None


def own_code(stored: Stored) -> str | None:
    """The vendor's code that a file is in, by its name and its bands."""
    first, count = stored.bands[0].name, len(stored.bands)
    if count == UDM2_BANDS and (
        first.lower() == "clear" or (vendor_code(stored.name) == "UDM2" and stored.dtype == np.uint8)
    ):
        return "UDM2"
    return vendor_code(first) or vendor_code(stored.name) if count == 1 else None


def open_mask(source: Any) -> Mask:
    """The user's mask. An array hides what is true in it; a file must say what its values mean."""
    stored = open_stored(source)
    if code := own_code(stored):
        return Mask(stored, code)
    count = len(stored.bands)
    if count == UDM2_BANDS and np.isin(sampled(stored), (0, 1)).all():
        return Mask(stored, "UDM2")
    if count > 1:
        raise InputError(f"The mask {stored.name} has {count} bands. Expected one, or the {UDM2_BANDS} of a UDM2 file.")
    held = np.unique(sampled(stored)).tolist()
    # Its confidence bits put every value but the fill's past 4096.
    if (
        stored.dtype.itemsize > 1
        and max(held, default=0) > 2**12
        and len(held) < 100
        and all(value <= 1 or value > 2**12 for value in held)
    ):
        return Mask(stored, "QA_PIXEL")
    if len(set(held) - {0}) > 1:
        raise InputError(
            f"The mask {stored.name} holds {listing(f'{value:g}' for value in held)}. Expected 0 and one other value. "
            "If it is a Sentinel-2 scene classification, put SCL in its name."
        )
    if not isinstance(source, str | os.PathLike | Stored):
        return Mask(stored, "cloud")
    for text in stored.bands[0].name, stored.name:
        said = words(re.sub("(no|non|not)[ _-]?cloud[sy]?|cloud[ _-]free", "clear", text.lower()))
        if bool(said & _HIDING) != bool(said & _KEEPING):
            code = "cloud" if said & _HIDING else "clear"
            note(
                f"In the mask {stored.name}, 0 was taken as {'clear' if code == 'cloud' else 'cloud'}, as its name "
                f"says."
            )
            return Mask(stored, code)
    raise InputError(
        f"The mask {stored.name} does not say whether it marks the clouds or the clear ground. "
        "Put 'cloud' in its name if 0 is clear, or 'clear' if 0 is cloud."
    )


def sampled(stored: Stored, index: int = 0) -> np.ndarray:
    """A sample of one band's stored numbers, without those that are missing."""
    nodata = [stored.bands[index].nodata or None]
    return band_values(survey(lambda window: unscaled(stored, [index], window, nodata), stored.grid.window, 16), 0)
