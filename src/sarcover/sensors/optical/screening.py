"""What a sample of an image's pixels settles: which bands are of no use, and how its numbers are scaled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.radar.survey import survey
from sarcover.sensors.optical.bands import SENTINEL2_NM
from sarcover.sensors.optical.delivery import Plane, read_planes, scale_planes

WATER_NM = (1340, 1460), (1790, 1960), (2450, 3000)
SAMPLE_PATCHES, SAMPLE_PIXELS = 8, 8192
# With fewer pixels than this, a band may be constant by chance.
LEAST_PIXELS = 16
GAIN = 10_000


def sample(planes: Sequence[Plane], grid: Grid, zero_fill: bool) -> np.ndarray:
    """Stored numbers as (band, pixel), of pixels that have any."""

    def read(window: Window) -> np.ndarray:
        values = read_planes(planes, grid, window)
        if zero_fill:
            values[:, (np.isnan(values) | (values == 0)).all(axis=0)] = np.nan
        return values

    patches = survey(read, grid.window, SAMPLE_PATCHES)
    seen = [np.flatnonzero(~np.isnan(patch).all(axis=0)) for patch in patches]
    # An odd step meets every column of a patch.
    step = sum(map(len, seen)) // SAMPLE_PIXELS | 1
    picked = (patch.reshape(len(planes), -1)[:, own[::step]] for patch, own in zip(patches, seen, strict=True))
    return np.concatenate([np.empty((len(planes), 0), np.float32), *picked], axis=1)


def absorbed(plane: Plane) -> Plane:
    wet = any(low <= (plane.wavelength_nm or 0) <= high for low, high in WATER_NM)
    return replace(plane, fault="absorbed by water vapour") if wet and not plane.fault else plane


def screened(planes: Sequence[Plane], numbers: np.ndarray, cube: bool) -> list[Plane]:
    """With a fault on each band that is empty, or, in a cube, mostly missing or constant."""
    present = np.count_nonzero(~np.isnan(numbers), axis=1)
    if not present.any():
        return list(planes)
    constant = np.fmax.reduce(numbers, axis=1) == np.fmin.reduce(numbers, axis=1)
    # Where most bands are constant, it is the ground that is.
    constant &= cube and numbers.shape[1] >= LEAST_PIXELS and constant.mean() < 0.5
    lacking = present <= (np.median(present) / 2 if cube else 0)
    faults = np.select([present == 0, lacking, constant], ["empty", "mostly missing", "constant"], "")
    return [replace(plane, fault=str(fault) or None) for plane, fault in zip(planes, faults, strict=True)]


def sound(planes: Sequence[Plane], name: str) -> list[Plane]:
    """Those with no fault. A note counts the others."""
    faults = [plane.fault for plane in planes if plane.fault]
    reasons = ", ".join(f"{faults.count(fault)} {fault}" for fault in dict.fromkeys(faults))
    if len(faults) == len(planes):
        raise InputError(f"{name} has no band left to use: {reasons}. Check its wavelengths and its list of bad bands.")
    if faults:
        note(f"{name}: left out {len(faults)} of {len(planes)} bands: {reasons}.")
    return [plane for plane in planes if not plane.fault]


def as_reflectance(planes: Sequence[Plane], numbers: np.ndarray, name: str) -> list[Plane]:
    """With a quantity for each. All the bands get one scale, which keeps the spectrum's shape."""
    values = scale_planes(numbers.copy(), planes)
    found = values[~np.isnan(values)]
    low, middle, high = np.percentile(found, [1, 50, 99.9]) if found.size else (0, 0, 0)
    scaled = any(plane.scale != 1 for plane in planes)
    whole = not scaled and all(plane.stored.dtype.kind != "f" for plane in planes)
    spectral = len(planes) > 1 or planes[0].wavelength_nm is not None
    if spectral and not whole and low > -0.25 and 0 < middle <= 1.2 and high < 5:
        return [replace(plane, quantity="reflectance") for plane in planes]
    if not (spectral and not scaled and low > -0.25 * GAIN and 0 < middle <= 1.2 * GAIN and high > 255):
        if spectral:
            note(f"{name} does not say how to turn its numbers into reflectance, so they were kept as they are.")
        return [replace(plane, quantity="value") for plane in planes]
    note(f"{name} was taken as reflectance times {GAIN:,}. A scale tag overrides that (gdal_edit -scale).")
    if low > 0.095 * GAIN and {plane.wavelength_nm for plane in planes} <= set(SENTINEL2_NM.values()):
        note(
            f"Hardly a value in {name} is below 1,000. Sentinel-2 products since 2022 add that much; if this one does, "
            "say so with gdal_edit -scale 0.0001 -offset -0.1."
        )
    return [replace(plane, quantity="reflectance", scale=1 / GAIN, offset=plane.offset / GAIN) for plane in planes]
