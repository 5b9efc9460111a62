"""PlanetScope scenes of 8 or 4 bands, with their UDM2 masks."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from sarcover.core.errors import InputError
from sarcover.core.notes import note
from sarcover.io.stored import Stored
from sarcover.sensors import metadata
from sarcover.sensors.optical.bands import PLANETSCOPE_NM, colour_nm, stated_planes
from sarcover.sensors.optical.delivery import Delivery, carried
from sarcover.sensors.optical.files import TIFFS, Files
from sarcover.sensors.optical.masks import Mask
from sarcover.sensors.products import elements

NAMES = {8: list(PLANETSCOPE_NM), 4: ["blue", "green", "red", "nir"]}
_IMAGE = r"_(AnalyticMS|[13]B_Analytic|BGRN_(SR|Analytic))(?!.*udm)"
_METADATA = _IMAGE + ".*metadata"
_REFLECTANCE = r"_(SR|toar)(?![a-z])"


def _scene(file: PurePosixPath) -> str:
    """What the names of one scene's files begin with."""
    return re.split(r"(?i)_?([13]B_)?(analytic|bgrn|udm2)", file.stem)[0].removesuffix("_clip")


def claims(files: Files) -> list[PurePosixPath]:
    """The images: by their names, by those of the metadata or masks beside them, or as the only fit for such a mask."""
    package = files.package
    images = files.matching(_IMAGE)
    if not images and (sides := files.matching(_METADATA, (".xml",))):
        images = [file for file in files.matching(_IMAGE, beside=True) if _scene(file) in map(_scene, sides)] or sides
    if not images and files.matching("udm2", beside=True):
        masks = {file: _mask(files, file) for file in files.matching("^(?!.*udm)") if _fits(package.own_tiff(file))}
        images = [
            file
            for file, mask in masks.items()
            if mask and (_scene(mask) == _scene(file) or _is_sure(package.tiff(file)))
        ]
    images = files.as_delivered(images, min(NAMES))
    finished = [file for file in images if re.search(_REFLECTANCE, file.name, re.I)]
    return [file for file in images if file in finished or _scene(file) not in map(_scene, finished)]


def _fits(image: Stored | None) -> bool:
    """Whether a renamed file could be a scene."""
    return image is not None and len(image.bands) in NAMES and not metadata.says_radar(image)


def _is_sure(image: Stored) -> bool:
    """Four bands with no names could be radar as well."""
    return len(image.bands) == 8 or all(colour_nm(band.name) for band in image.bands)


def _mask(files: Files, image: PurePosixPath) -> PurePosixPath | None:
    """Its scene's, or, for a renamed image, the only one on its grid that is no other image's."""
    package, masks = files.package, files.matching("udm2", beside=True)
    own = [mask for mask in masks if _scene(mask) == _scene(image)]
    if not own and not re.search(_IMAGE, image.name, re.I):
        taken = {_scene(file) for file in package.ending(*TIFFS) if file not in masks and file != image}
        free = [(mask, package.own_tiff(mask)) for mask in masks if _scene(mask) not in taken or mask in files.given]
        own = [mask for mask, stored in free if stored and stored.grid.coincides(package.tiff(image).grid)]
        own = own if len(own) == 1 else []
    # A clip and its whole scene may lie in one folder.
    return min(
        own, key=lambda m: (m.parent != image.parent, ("_clip" in m.name) != ("_clip" in image.name)), default=None
    )


def deliver(files: Files) -> Delivery | None:
    """None for a file that is no longer as Planet wrote it, but for its name."""
    file = files.one(claims(files), "PlanetScope scenes")
    if file.suffix.lower() not in TIFFS:
        raise InputError(
            f"{file.name} is a PlanetScope scene's metadata, and its image is not beside it. Give the image."
        )
    stored = files.open(file)
    planes = stated_planes(stored)
    if len(planes) not in NAMES:
        return None
    spelt = [colour_nm(plane.name) for plane in planes]
    # Its own names say more than their places, in case it was saved in another order.
    by_colour = {colour_nm(name): name for name in NAMES[len(planes)]}
    names = [by_colour[nm] for nm in spelt] if set(spelt) == by_colour.keys() else NAMES[len(planes)]
    planes = [replace(p, name=name, wavelength_nm=PLANETSCOPE_NM[name]) for p, name in zip(planes, names, strict=True)]
    vendor = bool(re.search(_IMAGE, file.name, re.I))
    if vendor and stored.dtype.kind != "f":
        gains = (
            [1e-4] * len(planes)
            if re.search(_REFLECTANCE, file.name, re.I)
            else _coefficients(files, file, len(planes))
        )
        planes = [replace(plane, quantity="reflectance", scale=gain) for plane, gain in zip(planes, gains, strict=True)]
    mask = _mask(files, file)
    if mask and not vendor:
        note(f"{file.name} was taken as a PlanetScope scene, with {mask.name} as its mask.")
    day = metadata.acquisition_date({}, file.name)
    return Delivery(
        file.name,
        planes,
        carried(stored, mission="PlanetScope", start_time=day),
        Mask(files.open(mask), "UDM2") if mask else None,
        f"{file.name} has no UDM2 mask beside it, so any clouds count as ground. Put its _udm2 file there.",
    )


def _coefficients(files: Files, image: PurePosixPath, count: int) -> list[float]:
    """What turns the radiance product, and no other, into reflectance at the top of the atmosphere."""
    for side in files.matching(_METADATA, (".xml",), beside=True):
        if _scene(side) == _scene(image) and ("_8b" in side.name) == ("_8b" in image.name):
            with files.package.interpreting(side):
                bands = elements.every(files.package.xml(side), ".//{*}bandSpecificMetadata")
                gains = dict(elements.table(bands, "{*}bandNumber", "{*}reflectanceCoefficient").tolist())
                if sorted(gains) != list(range(1, count + 1)) or min(gains.values()) <= 0:
                    raise ValueError(f"it lacks a coefficient for each of the image's {count} bands")
            note(
                f"{image.name} holds radiance, which was turned into reflectance at the top of the atmosphere. "
                "Do not mix it with surface reflectance, the _SR product."
            )
            return [gains[number] for number in sorted(gains)]
    raise InputError(
        f"{image.name} holds radiance, and the _metadata.xml file that converts it is not beside it. "
        "Put that there, or order surface reflectance, the _SR product."
    )
