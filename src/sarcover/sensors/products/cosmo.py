"""COSMO-SkyMed GTC and GEC of both generations: HDF5, or a GeoTIFF with its attributes in XML."""

import re
from collections import ChainMap
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from affine import Affine

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.io.hdf5 import Hdf5Image, attributes, child, open_hdf5
from sarcover.io.package import Package
from sarcover.io.stored import Stored
from sarcover.sensors.products.geocoded import Geocoded
from sarcover.sensors.products.product import Acquisition, Product, beside, stem_of, unsupported, utc

Attributes = Mapping[str, str]
_MISSIONS = "CSK", "CSG"
_WANTED = "GTC (level 1D) or GEC (level 1C)"


def find(package: Package) -> list[Product]:
    found: dict[str, Product] = {}
    for file in package.ending(".h5", ".hdf5"):
        with package.interpreting(file):
            root = open_hdf5(package, file)
            if _tidy(attributes(root)).get("Mission ID") in _MISSIONS:
                found[stem_of(file)] = Cosmo(stem_of(file), *_from_hdf5(root, file.name))
    for file in package.ending(".attribs.xml"):
        with package.interpreting(file):
            if stem_of(file) not in found:
                found[stem_of(file)] = _from_geotiff(package, file)
    if not found:
        _refuse_remains(package)
    return list(found.values())


class Cosmo(Geocoded):
    """`layers` holds each polarisation's image, and its attributes on top of its sub-swath's and the root's."""

    def __init__(self, name: str, root: Attributes, layers: list[tuple[Stored | None, Attributes]]) -> None:
        self.name, kind = name, root["Product Type"]
        if not kind.startswith(("GTC", "GEC")):
            raise unsupported(name, kind, _WANTED)
        if not layers:
            raise KeyError("image (SBI, MBI or IMG)")
        image, first = layers[0]
        self.acquisition = Acquisition(
            mission=f"COSMO-SkyMed {root.get('Satellite ID', root['Mission ID'])}",
            product_type=kind,
            mode=root.get("Acquisition Mode", "").lower(),
            start_time=utc(root["Scene Sensing Start UTC"]),
            stop_time=utc(root["Scene Sensing Stop UTC"]),
            radar_band="X",
            orbit_direction=root.get("Orbit Direction", "").lower(),
            look_side=root.get("Look Side", "").lower(),
            incidence_deg=tuple(
                float(first[key]) for key in ("Near Incidence Angle", "Far Incidence Angle") if key in first
            ),
            range_looks=float(first.get("Range Processing Number of Looks", 0)) or None,
            azimuth_looks=float(first.get("Azimuth Processing Number of Looks", 0)) or None,
            looks=float(first.get("Equivalent Number of Looks", 0)) or None,
            absolute_orbit=int(float(root.get("Orbit Number", 0))) or None,
        )
        if first.get("Image Scale", "LINEAR") != "LINEAR":
            raise ValueError(f"its image scale is {first['Image Scale']}, not LINEAR")
        if root["Mission ID"] == "CSG":
            self.cautions = [f"{name} is calibrated as (DN / rescaling factor)², which no real product has confirmed."]
        self.missing = [] if image else [f"{name}.IMG.tif"]
        images = {own["Polarisation"].upper(): (layer, _factor(own)) for layer, own in layers}
        self._hold(images, None if image and image.grid.is_georeferenced else _grid(first, image))


def _factor(found: Attributes) -> float:
    """What takes squared counts to sigma0. Each term is left out where the processor did not apply it."""
    factor = float(found["Rescaling Factor"]) ** -2
    if found["Mission ID"] == "CSG":
        return factor
    if found["Range Spreading Loss Compensation Geometry"] != "NONE":
        factor *= float(found["Reference Slant Range"]) ** (2 * float(found["Reference Slant Range Exponent"]))
    if found["Incidence Angle Compensation Geometry"] != "NONE":
        factor *= np.sin(np.radians(float(found["Reference Incidence Angle"])))
    if float(found["Calibration Constant Compensation Flag"]) != 1:
        factor /= float(found["Calibration Constant"])
    return float(factor)


def _grid(found: Attributes, image: Stored | None) -> Grid:
    """The top left coordinates are taken as the first pixel's outer corner, as GDAL takes them."""

    def values(key: str) -> list[float]:
        return [float(part) for part in found[key].split()]

    (west, north), (across,), (down,) = map(values, ("Top Left East-North", "Column Spacing", "Line Spacing"))
    places = ("Scene Centre Geodetic Coordinates", "Top Left Geodetic Coordinates", "Map Projection Centre")
    southern = next((values(key)[0] < 0 for key in places if key in found), False)
    if (projection := found.get("Projection ID", "UTM")) == "UPS":
        code = 5042 if southern else 5041
    elif projection == "UTM":
        if "Map Projection False East-North" in found:
            southern = values("Map Projection False East-North")[1] > 0
        zone = (
            values("Map Projection Zone")[0]
            if "Map Projection Zone" in found
            else (values("Map Projection Centre")[1] + 183) / 6
        )
        code = (32700 if southern or zone < 0 else 32600) + round(abs(zone))
    else:
        raise ValueError(f"its projection is {projection}, not UTM or UPS")
    shape = image.grid.shape if image else (1, 1)
    return Grid(*shape, Affine(across, 0, west, 0, -down, north), code)


def _from_hdf5(root: Any, name: str) -> tuple[Attributes, list[tuple[Stored | None, Attributes]]]:
    common = _tidy(attributes(root))
    swaths = [group for key in sorted(root) if re.fullmatch(r"S\d\d", key) and (group := child(root, key)) is not None]
    # A mosaic of sub-swaths lies at the root, and takes its polarisation from the first of them.
    places = [(root, swaths[0] if swaths else root), *((swath, swath) for swath in swaths)]
    return common, [
        (Hdf5Image(image, name), ChainMap(_tidy(attributes(image)), _tidy(attributes(swath)), common))
        for group, swath in places
        for key in ("SBI", "MBI", "IMG")
        if (image := child(group, key)) is not None
    ]


def _from_geotiff(package: Package, file: PurePosixPath) -> Cosmo:
    sections: dict[str, dict[str, str]] = {}
    for section in package.xml(file).iter():
        named = {entry.get("Name", entry.tag): entry.text or "" for entry in section if not len(entry)}
        sections.setdefault(section.tag.upper().strip("_"), {}).update(_tidy(named))
    found = ChainMap(*(sections.get(key, {}) for key in ("IMG", "SBI", "MBI", "S01", "ROOT")))
    endings = (
        f"{middle}.{suffix}"
        for middle in (".IMG", ".SBI", ".MBI", ".S01.IMG", ".S01.SBI", "")
        for suffix in ("tif", "tiff")
    )
    tiff = beside(package, file, stem_of(file), *endings)
    return Cosmo(stem_of(file), found, [(package.tiff(tiff) if tiff else None, found)])


def _refuse_remains(package: Package) -> None:
    """Name what is lacking, where only a delivery note or only the GeoTIFF is there."""
    for file in package.files:
        if match := re.fullmatch(r"(?:DFDN_)?((?:CSKS\d|CSG_\w+?)_([A-Z]{3}_[BU])\w*)\.(h5\.xml|IMG\.tif)", file.name):
            if not match[2].startswith(("GTC", "GEC")):
                raise unsupported(match[1], match[2], _WANTED)
            lacking = f"{match[1]}.{'h5' if match[3] == 'h5.xml' else 'attribs.xml'}"
            raise InputError(f"{file.name} needs {lacking} beside it, which is absent. Copy the whole product.")


def _tidy(found: Attributes) -> dict[str, str]:
    """One spelling of names, which differ between HDF5 and XML, and between the generations."""
    return {
        key.replace("_", " ").replace("Polarization", "Polarisation"): value.strip("\0 \n\t")
        for key, value in found.items()
    }
