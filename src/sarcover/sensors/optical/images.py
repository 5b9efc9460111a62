"""Any GeoTIFF, ENVI file or array of optical bands, or several files of one scene."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from sarcover.core.errors import InputError, listing
from sarcover.core.notes import note
from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import Stored
from sarcover.rasters.classmap import LEGEND_TAG
from sarcover.rasters.optical import KIND_TAG
from sarcover.sensors import metadata
from sarcover.sensors.optical import bands, landsat, sentinel2
from sarcover.sensors.optical.delivery import Delivery, Plane, carried
from sarcover.sensors.optical.masks import Mask, own_code, sampled, vendor_code

# The layers that catalogues export beside the bands.
_AUXILIARY = re.compile(r"(qa|msk|tci|st|sr_qa)[_\d].*|aot|wvp|cl[dmp]|snw|(data|cloud)?_?mask|alpha", re.IGNORECASE)


def says_optical(stored: Stored) -> bool:
    if LEGEND_TAG in stored.tags or metadata.says_radar(stored) or metadata.polarisation(stored.name):
        return False
    planes = bands.stated_planes(stored)
    if any("quantity" in band.tags for band in stored.bands):
        return (KIND_TAG in stored.tags and all(p.quantity for p in planes)) or all(
            p.quantity in ("reflectance", "temperature") for p in planes
        )
    if own_code(stored) in ("UDM2", "QA_PIXEL") or any(
        re.fullmatch(landsat.BAND, plane.name, re.I) for plane in planes
    ):
        return True
    if any(plane.wavelength_nm for plane in planes) or all(plane.quantity for plane in planes):
        return True
    # Radar is shown in red, green and blue too.
    known = {plane.wavelength_nm for plane in bands.named(planes, stored.name)} - {None}
    if len(known) > 1 and not (known <= {665, 560, 490} and stored.dtype.itemsize != 2):
        return True
    return len(planes) in (12, 13) and bands.says_sentinel2(stored.name)


def band_in(name: str) -> str:
    """The colour that a file's name ends with, as in scene_red_edge.tif, or nothing."""
    parts = re.split("[ _.-]", PurePath(name).stem)
    return next((end for count in (2, 1) if bands.colour_nm(end := "_".join(parts[-count:]))), "")


def deliver(files: Sequence[Stored], name: str) -> Delivery:
    for stored in files:
        _refuse_other_data(stored)
    masks = [Mask(stored, code) for stored in files if (code := own_code(stored))]
    images = [_with_fourth_band(stored) for stored in files if not own_code(stored)]
    if not images:
        raise InputError(
            f"{name} is a cloud mask ({masks[0].code}), not an image. "
            f"Give the image, with this beside it or as its mask."
        )
    first = images[0]
    planes = [plane for stored in images for plane in bands.stated_planes(stored)]
    if len(images) > 1:
        planes = _joined(images, planes)
    if len(images) > 1 or not bands.is_written(first):
        masks += [Mask(p.stored, code, p.index) for p in planes if (code := vendor_code(p.name))]
        planes = _understood(
            planes, f"{name} {first.tags.get('mission', '')}" if "mission" in first.tags else name, name
        )
    kind = first.tags.get(KIND_TAG) if len(images) == 1 else None
    return Delivery(name, planes, carried(first), masks[0] if masks else None, kind=kind)


def _refuse_other_data(stored: Stored) -> None:
    if LEGEND_TAG in stored.tags or stored.palette is not None:
        what = "a class map" if LEGEND_TAG in stored.tags else "a picture with a palette"
        raise InputError(f"{stored.name} is {what}, not an optical image. Give the image's own bands.")
    bands.check_lists(stored)
    if stored.dtype.kind == "c":
        raise InputError(f"{stored.name} holds complex values, which no optical image does. Give a detected image.")


def _with_fourth_band(stored: Stored) -> Stored:
    """GDAL calls the last of four 8-bit bands alpha, though it is often near infrared."""
    whole = stored.with_alpha() if isinstance(stored, RasterFile) else None
    if whole is None:
        return stored
    values = sampled(whole, len(stored.bands))
    return whole if np.isin(values, (0, 255, 65535)).sum() < values.size / 2 else stored


def _joined(images: Sequence[Stored], planes: list[Plane]) -> list[Plane]:
    """The bands of several files, which are named after their files if need be."""
    first = images[0]
    for stored in images[1:]:
        placed = first.grid.is_georeferenced and stored.grid.is_georeferenced
        if not (first.grid.overlaps(stored.grid, -1) if placed else first.grid == stored.grid):
            raise InputError(
                f"{first.name} and {stored.name} are not of the same ground. Give the bands of one scene; "
                "`sarcover stack` joins several scenes."
            )
    planes = [replace(p, name=band_in(p.stored.name) or p.name) if len(p.stored.bands) == 1 else p for p in planes]
    known = [plane.wavelength_nm or bands.colour_nm(plane.name) for plane in planes]
    if twice := [plane.stored.name for plane, nm in zip(planes, known, strict=True) if nm and known.count(nm) > 1]:
        raise InputError(f"{listing(dict.fromkeys(twice))} hold the same bands. Give each band of one scene once.")
    return [planes[index] for index in np.argsort(np.array(known))] if all(known) else planes


def _understood(planes: list[Plane], hint: str, name: str) -> list[Plane]:
    """Named, with what their sensor is known to do, and without the layers that are no bands."""
    labels = [plane.name.upper() for plane in planes]
    thermal = [plane for plane, label in zip(planes, labels, strict=True) if label in ("ST_B10", "ST_B6")]
    if thermal and not any(label.startswith("SR_B") for label in labels):
        return [landsat.described(thermal[0], thermal[0].name.upper())]
    planes = bands.named(planes, hint)
    extra = [plane for plane in planes if vendor_code(plane.name) or _AUXILIARY.fullmatch(plane.name)]
    if extra and len(extra) < len(planes):
        if unused := [plane.name for plane in extra if not vendor_code(plane.name)]:
            note(f"{name}: left out {listing(unused)}, which is not reflectance.")
        planes = [plane for plane in planes if plane not in extra]
    if all(re.fullmatch(landsat.BAND, plane.name, re.I) for plane in planes):
        mission = "Landsat 7" if "ST_B6" in labels else landsat.mission_in(name)
        return [landsat.described(plane, plane.name.upper(), mission) for plane in planes]
    if all(plane.name == f"b{count}" and not plane.wavelength_nm for count, plane in enumerate(planes, 1)):
        planes = _guessed(planes, name)
    return sentinel2.with_offset(planes, name)


def _guessed(planes: list[Plane], name: str) -> list[Plane]:
    """The wavelengths of unnamed bands, where their number all but says them."""
    if len(planes) in (12, 13):
        note(f"The {len(planes)} unnamed bands of {name} were taken as Sentinel-2's, in their usual order.")
        known = [nm for band, nm in bands.SENTINEL2_NM.items() if band != "B10" or len(planes) == 13]
    elif len(planes) == 3 and planes[0].stored.dtype == np.uint8:
        known = [bands.COLOURS_NM[colour] for colour in ("red", "green", "blue")]
    else:
        return planes
    return [replace(plane, wavelength_nm=nm) for plane, nm in zip(planes, known, strict=True)]
