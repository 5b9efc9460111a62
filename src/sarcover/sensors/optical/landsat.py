"""Landsat Collection 2 Level 2: surface temperature, or bands of surface reflectance, with QA_PIXEL."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.notes import note
from sarcover.io.package import TarPackage
from sarcover.sensors import metadata
from sarcover.sensors.optical.bands import stated_planes
from sarcover.sensors.optical.delivery import Delivery, Plane, carried
from sarcover.sensors.optical.files import Files
from sarcover.sensors.optical.masks import Mask, sampled

Groups = dict[str, dict[str, str]]

# Collection 2 has one scale and offset for each, whatever the scene.
KELVIN, REFLECTANCE = (0.00341802, 149.0), (2.75e-5, -0.2)
# The wavelengths of SR_B1 to SR_B7 on Landsat 8 and 9, and on those before, whose band 6 is thermal.
OLI_NM, TM_NM = (443, 482, 561, 655, 865, 1609, 2201), (485, 560, 660, 835, 1650, None, 2220)
PLAUSIBLE_K, COLDEST_CLOUD_K = (235, 373), 170
# A renamed band has pixels at least this large, and more distinct numbers than classes have.
LEAST_PIXEL_M, MOST_CLASSES = 25, 64
BAND = r"(?<![a-z0-9])(ST_B10|ST_B6|SR_B[1-7])(?![a-z0-9])"
_THERMAL, _QUALITY, _MTL = r"(?<![a-z0-9])ST_B(10|6)(?![a-z0-9])", "QA_PIXEL", r"(^|_)MTL(?![a-z])"
_MTLS = ".txt", ".json", ".xml"
_PRODUCT = r"L[COTEM]0\d_L[12][A-Z]{2}_\d{6}_\d{8}"


def _product(file: PurePosixPath) -> str:
    """What the names of one product's files begin with."""
    found = re.search(_PRODUCT, file.name.upper())
    return found[0] if found else re.split(f"(?i){BAND}|{_QUALITY}|{_MTL}", file.stem)[0].rstrip("_").upper()


def claims(files: Files) -> list[PurePosixPath]:
    """The images that were named, or else the products' temperature bands, or else their metadata."""
    sides = files.matching(_MTL, _MTLS)
    if files.given and (images := files.matching(BAND)):
        return _as_delivered(files, images)
    thermal = _as_delivered(files, files.matching(_THERMAL, beside=True))
    if files.given:
        thermal = [file for file in thermal if _product(file) in map(_product, sides)]
    if not thermal and files.matching(_MTL, _MTLS, beside=True):
        others = files.matching(f"^(?!.*({_PRODUCT}_|{_QUALITY}))")
        thermal = [file for file in others if _renamed_from(files, file)]
    return thermal or sides or ([] if files.given else files.matching(BAND))


def _as_delivered(files: Files, named: list[PurePosixPath]) -> list[PurePosixPath]:
    """Without what was made from a band and named after it, such as degrees Celsius, classes or an index."""

    def is_band(file: PurePosixPath) -> bool:
        image = None if isinstance(files.package, TarPackage) else files.package.own_tiff(file)
        if image is None or len(image.bands) > 1 or image.dtype.kind == "f" or image.bands[0].is_scaled:
            return image is None or len(image.bands) == 1
        if re.search(_THERMAL, file.name, re.I):
            return not (numbers := sampled(image)).any() or _are_kelvin(numbers, COLDEST_CLOUD_K)
        return image.dtype == np.uint16

    return list(filter(is_band, files.as_delivered(named)))


def _are_kelvin(numbers: np.ndarray, coldest_k: float) -> bool:
    """Whether they would be likely temperatures at Landsat's scale."""
    kelvin = numbers[numbers > 0] * KELVIN[0] + KELVIN[1]
    return bool(kelvin.size and coldest_k < np.percentile(kelvin, 75) < PLAUSIBLE_K[1])


def _renamed_from(files: Files, file: PurePosixPath) -> set[str]:
    """The products beside it that it could be the temperature band of, by its grid and its numbers."""
    image = files.package.own_tiff(file)
    if (
        image is None
        or len(image.bands) > 1
        or image.dtype != np.uint16
        or (image.grid.pixel_size_m or 0) < LEAST_PIXEL_M
        or metadata.polarisation(f"{file.stem} {image.bands[0].name}")
    ):
        return set()
    products = set(map(_product, files.matching(_MTL, _MTLS, beside=True)))
    products -= set(map(_product, files.matching(_THERMAL, beside=True)))
    for mask in files.matching(_QUALITY, beside=True):
        if not ((stored := files.package.own_tiff(mask)) and stored.grid.offset_of(image.grid)):
            products.discard(_product(mask))
    numbers = sampled(image) if products else np.empty(0)
    return products if len(np.unique(numbers)) > MOST_CLASSES and _are_kelvin(numbers, PLAUSIBLE_K[0]) else set()


def deliver(files: Files) -> Delivery:
    found = claims(files)
    if found[0].suffix.lower() in _MTLS:
        raise _without_temperature(files, found[0])
    if any(re.search(_THERMAL, file.name, re.I) for file in found) or not re.search(BAND, found[0].name, re.I):
        found = [files.one(found, "Landsat bands, of which one is temperature" if files.given else "Landsat scenes")]
    files.one(list({_product(file): file for file in found}.values()), "Landsat scenes")
    labels = [label[0].upper() if (label := re.search(BAND, file.name, re.I)) else None for file in found]
    products = {_product(found[0])} if labels[0] else _renamed_from(files, found[0])
    if labels[0] is None:
        note(f"{found[0].name} was taken as the temperature band of the Landsat product beside it.")

    def beside(pattern: str, endings: tuple[str, ...]) -> PurePosixPath | None:
        """Its product's, or, where one of them was renamed, the only one there is."""
        every = files.matching(pattern, endings, beside=True)
        own = [file for file in every if {_product(file)} == products]
        if (
            not own
            and len(set(map(_product, every))) == 1
            and not all(re.fullmatch(_PRODUCT, _product(file)) for file in (found[0], every[0]))
        ):
            own = [
                file for file in every if endings is _MTLS or files.package.tiff(file).grid.offset_of(stored[0].grid)
            ]
        return min(
            own,
            key=lambda file: (file not in files.given, file.parent != found[0].parent, len(file.name)),
            default=None,
        )

    stored = [files.open(file) for file in found]
    side, mask = beside(_MTL, _MTLS), beside(_QUALITY, (".tif", ".tiff"))
    groups = _groups(files, side) if side else {}
    about = groups.get("IMAGE_ATTRIBUTES", {})
    mission = about.get("SPACECRAFT_ID", "").replace("_", " ").title() or mission_in(found[0].name)
    with files.package.interpreting(side or found[0]):
        planes = [
            described(stated_planes(image)[0], label or "ST_B10", mission, groups)
            for image, label in zip(stored, labels, strict=True)
        ]
    day = metadata.acquisition_date({"date": about.get("DATE_ACQUIRED", "")}, found[0].name)
    name = found[0].name if len(found) == 1 else files.name
    return Delivery(
        name,
        sorted(planes, key=lambda plane: plane.name),
        carried(stored[0], mission=mission or "Landsat", start_time=day),
        Mask(files.open(mask), "QA_PIXEL") if mask else None,
        f"{name} has no QA_PIXEL file beside it, so any clouds count as ground. Put its product's there.",
    )


def mission_in(name: str) -> str | None:
    found = re.search(_PRODUCT, name.upper())
    return f"Landsat {found[0][3]}" if found else None


def described(plane: Plane, label: str, mission: str | None = None, groups: Groups | None = None) -> Plane:
    """A band such as ST_B10 or SR_B4, in kelvin or as reflectance, unless the user has converted it already."""
    thermal = label.startswith("ST")
    if thermal:
        group, key, usual, wavelength = "TEMPERATURE", f"TEMPERATURE_{{}}_BAND_{label}", KELVIN, None
    else:
        group, key, usual = "REFLECTANCE", f"REFLECTANCE_{{}}_BAND_{label[-1]}", REFLECTANCE
        wavelength = (TM_NM if mission in ("Landsat 4", "Landsat 5", "Landsat 7") else OLI_NM)[int(label[-1]) - 1]
    plane = replace(plane, name=label, wavelength_nm=wavelength)
    if plane.scale != 1 or plane.stored.dtype.kind == "f":
        values = sampled(plane.stored, plane.index)
        middle = np.median(values[values != 0]) * plane.scale + plane.offset if values.any() else np.inf
        if middle < 1000:
            kelvin = KELVIN[1] < middle <= PLAUSIBLE_K[1]
            return replace(
                plane,
                quantity="reflectance" if not thermal else "temperature" if kelvin else "value",
                nodata=0 if plane.nodata is None and (kelvin or plane.scale != 1) else plane.nodata,
            )
    # The same keys occur again, with other values, in the group for level 1.
    stated = (groups or {}).get(f"LEVEL2_SURFACE_{group}_PARAMETERS", {})
    scale, offset = (
        float(stated.get(key.format(term), value)) for term, value in zip(("MULT", "ADD"), usual, strict=True)
    )
    if not (0 < scale < 1 and np.isfinite(offset)):
        raise ValueError(f"its scale and offset for {label} are {scale:g} and {offset:g}")
    return replace(plane, quantity=group.lower(), scale=scale, offset=offset, nodata=0)


def _without_temperature(files: Files, side: PurePosixPath) -> InputError:
    stated = _groups(files, side).get("PRODUCT_CONTENTS", {})
    level = stated.get("PROCESSING_LEVEL") or _product(side)[5:9]
    if level == "L2SR" or level.startswith("L1"):
        return InputError(
            f"{side.name} is of a Landsat {level} product, which has no surface temperature. Give an L2SP product"
            + (", or, for reflectance, this one's SR_B files." if level == "L2SR" else ".")
        )
    wanted = stated.get("FILE_NAME_BAND_ST_B10") or stated.get("FILE_NAME_BAND_ST_B6") or "ST_B10.TIF"
    return InputError(
        f"{side.name} is a Landsat product's metadata, and its {wanted} is not beside it. Put that there."
    )


def _groups(files: Files, side: PurePosixPath) -> Groups:
    """An MTL file's values by group, from any of its three forms."""
    package = files.package
    with package.interpreting(side):
        if side.suffix.lower() == ".json":
            stated = package.json(side)["LANDSAT_METADATA_FILE"]
            return {group: {key: str(value) for key, value in values.items()} for group, values in stated.items()}
        if side.suffix.lower() == ".xml":
            return {group.tag: {item.tag: (item.text or "").strip() for item in group} for group in package.xml(side)}
        groups: Groups = {}
        values: dict[str, str] = {}
        for line in package.text(side).splitlines():
            key, _, value = (part.strip().strip('"') for part in line.partition("="))
            if key == "GROUP":
                values = groups.setdefault(value, {})
            elif key == "END_GROUP":
                values = {}
            else:
                values[key] = value
        if not groups:
            raise KeyError("GROUP of values")
        return groups
