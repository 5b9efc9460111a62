"""Sentinel-2 as a file for each band: a SAFE product, its zip, or a download of some of its bands."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from sarcover.sensors import metadata
from sarcover.sensors.optical.bands import (
    SENTINEL2_NM,
    are_sentinel2,
    number,
    says_sentinel2,
    sentinel2_band,
    stated_planes,
)
from sarcover.sensors.optical.delivery import Delivery, Plane, carried
from sarcover.sensors.optical.files import IMAGES, Files
from sarcover.sensors.optical.masks import Mask

GAIN = 10_000
# Since this processing baseline, every number has 1000 added.
OFFSET_BASELINE, OFFSET = 4, -1000
_FILE = r"^(?!MSK_)(?P<scene>(?:.*[_.-])?)(?P<band>B\d\d?|B0?8A|SCL)(?:_(?P<metres>\d\d)m)?(?:[_-][^.]*)?\.\w+$"
_METADATA = "^MTD_MSIL(1C|2A)"


def _parts(file: PurePosixPath) -> tuple[str, str, int]:
    """Its scene, its band and its pixels' size, if its name has that."""
    found = re.search(_FILE, file.name, re.I)
    assert found is not None
    return found["scene"], found["band"], int(found["metres"] or 0)


def claims(files: Files) -> list[PurePosixPath]:
    """Each band's finest file."""
    whole = not files.given or files.matching(_METADATA, (".xml",))
    found = [file for file in files.matching(_FILE, IMAGES, beside=bool(whole)) if _parts(file)[1].upper() != "SCL"]
    finest = {_parts(file)[:2]: file for file in sorted(found, key=lambda file: -_parts(file)[2])}
    text = " ".join([files.package.path.name if whole else "", *(file.name for file in found)])
    if metadata.polarisation(text) or re.search(r"L[COTE]0\d_|\.L30\.", text):
        return []
    hinted = (
        says_sentinel2(text) or re.search(r"T\d\d[A-Z]{3}_\d{8}T", text) or files.matching(_METADATA, (".xml",), True)
    )
    names = list(dict.fromkeys(band for _, band in finest))
    if not are_sentinel2(names, bool(hinted)) or len(files.as_delivered([*finest.values()])) < len(finest):
        return []
    return sorted(finest.values(), key=lambda file: SENTINEL2_NM[str(sentinel2_band(_parts(file)[1]))])


def deliver(files: Files) -> Delivery | None:
    """None if the files hold several bands each."""
    found = claims(files)
    scene = _parts(files.one(list({_parts(file)[0]: file for file in found}.values()), "Sentinel-2 scenes"))[0]
    planes = []
    for file in found:
        plane, *more = stated_planes(files.open(file))
        if more:
            return None
        band = str(sentinel2_band(_parts(file)[1]))
        planes.append(replace(plane, name=band, wavelength_nm=SENTINEL2_NM[band], nodata=plane.nodata or 0))
    if sides := files.matching(_METADATA, (".xml",), beside=True):
        planes = _by_metadata(files, files.one(sides, "Sentinel-2 products"), planes)
    else:
        planes = with_offset(planes, f"{files.package.path.name} {found[0]}")
    classes = [
        file
        for file in files.matching(_FILE, IMAGES, beside=True)
        if (_parts(file)[0], _parts(file)[1].upper()) == (scene, "SCL")
    ]
    mask = min(classes, key=lambda file: _parts(file)[2], default=None)
    day = metadata.acquisition_date({}, found[0].name)
    return Delivery(
        files.name,
        planes,
        carried(planes[0].stored, mission="Sentinel-2", start_time=day),
        Mask(files.open(mask), "SCL") if mask else None,
        f"{files.name} has no SCL file, so any clouds count as ground.",
    )


def _is_raw(plane: Plane) -> bool:
    return plane.stored.dtype.kind != "f" and plane.scale == 1 and not plane.offset


def _by_metadata(files: Files, side: PurePosixPath, planes: list[Plane]) -> list[Plane]:
    with files.package.interpreting(side):
        items = [(item.tag.rpartition("}")[2], item) for item in files.package.xml(side).iter()]
        gain = next(
            (
                float(item.text or "")
                for tag, item in items
                if tag in ("BOA_QUANTIFICATION_VALUE", "QUANTIFICATION_VALUE")
            ),
            GAIN,
        )
        offsets = {
            list(SENTINEL2_NM)[int(item.attrib["band_id"])]: float(item.text or "")
            for tag, item in items
            if tag in ("BOA_ADD_OFFSET", "RADIO_ADD_OFFSET")
        }
        return [
            replace(plane, quantity="reflectance", scale=1 / gain, offset=offsets.get(plane.name, 0) / gain)
            if _is_raw(plane)
            else plane
            for plane in planes
        ]


def with_offset(planes: list[Plane], name: str) -> list[Plane]:
    """As reflectance, where the tags state the offset, or they or the product's name state the baseline."""
    named = re.search(r"MSIL(1C|2A)_\d{8}T\d{6}_N(\d{4})", name)

    def offset(plane: Plane) -> float | None:
        stated = {**plane.stored.tags, **plane.stored.bands[plane.index].tags}
        tags = {key.rpartition(":")[2]: value for key, value in stated.items()}
        if tags.get("boa_offset_applied", "").lower() == "true":
            return 0
        if own := tags.get("boa_add_offset") or tags.get("radio_add_offset"):
            return number(own)
        baseline = number(tags.get("processing_baseline")) or (named and int(named[2]) / 100)
        return (OFFSET if baseline >= OFFSET_BASELINE else 0) if baseline else None

    offsets = [offset(plane) if _is_raw(plane) else None for plane in planes]
    if None in offsets:
        return planes
    return [
        replace(plane, quantity="reflectance", scale=1 / GAIN, offset=(own or 0) / GAIN)
        for plane, own in zip(planes, offsets, strict=True)
    ]
