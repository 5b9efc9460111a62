"""What a file's metadata say of its bands: names, wavelengths and scales."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.notes import note
from sarcover.io.stored import Stored, StoredBand
from sarcover.sensors.optical.delivery import Plane

SENTINEL2_NM = {
    **{"B01": 443, "B02": 490, "B03": 560, "B04": 665, "B05": 705, "B06": 740, "B07": 783, "B08": 842},
    **{"B8A": 865, "B09": 945, "B10": 1375, "B11": 1610, "B12": 2190},
}
PLANETSCOPE_NM = {
    **{"coastal_blue": 441.5, "blue": 490, "green_i": 531, "green": 565},
    **{"yellow": 610, "red": 665, "rededge": 705, "nir": 865},
}
COLOURS_NM = {
    **{"coastal": 443, "coastalblue": 443, "coastalaerosol": 443, "aerosol": 443, "blue": 490, "greeni": 531},
    **{"green": 560, "greenii": 565, "yellow": 610, "red": 665, "rededge": 705, "rededge1": 705, "rededge2": 740},
    **{"rededge3": 783, "nir": 842, "nir1": 842, "nearinfrared": 842, "nearir": 842, "nir08": 865, "nir09": 945},
    **{"cirrus": 1375, "swir": 1610, "swir1": 1610, "swir16": 1610, "swir2": 2190, "swir22": 2190},
}
QUANTITIES = "reflectance", "temperature", "value"
# A wavelength without units is believed only in this range, where no radar's lies in any unit.
SOLAR_NM = 350, 2600
_UNITS_NM = {"nm": 1, "nano": 1, "um": 1e3, "µm": 1e3, "μm": 1e3, "micro": 1e3}
_WAVELENGTH_TAGS = "wavelength", "central_wavelength", "center_wavelength", "wavelength_nm", "central_wavelength_um"
_IN_NAME = re.compile(
    r"\(?(?<![\d.])(\d+(?:\.\d*)?(?:e[+-]?\d+)?)[ _]?(nm|nanomet\w+|[uµμ]m|micro\w+|unknown)\b\)?", re.IGNORECASE
)
_UNNAMED = re.compile(r"((b|bands?|layer|channel)?[ _]?[\d.]*|gr[ae]y|undefined)", re.IGNORECASE)


def number(text: object) -> float | None:
    try:
        value = float(str(text))
    except ValueError:
        return None
    return value if np.isfinite(value) else None


def is_written(stored: Stored) -> bool:
    """Whether sarcover wrote it, so that its bands are as they should be."""
    return "sarcover_version" in stored.tags and all("quantity" in band.tags for band in stored.bands)


def stated_planes(stored: Stored) -> list[Plane]:
    """Each band as its file describes it."""
    count = len(stored.bands)
    waves, good, gains = (_listed(stored, key) for key in ("wavelength", "bbl", "reflectance_scale_factor"))
    # ENVI fills the field with the bands' numbers where it knows no better.
    counted = list(map(number, waves)) == list(range(1, count + 1))
    planes = []
    for index, band in enumerate(stored.bands):
        tags = {**stored.tags, **stored.header, "wavelength": waves[index] if len(waves) == count else "", **band.tags}
        quantity = tags.get("quantity") if tags.get("quantity") in QUANTITIES else None
        if {band.unit.lower(), tags.get("units", "").lower()} & {"k", "kelvin"}:
            quantity = "temperature"
        scale, offset = band.scale, band.offset
        if gains and (gain := number(gains[0])) and not (band.is_scaled and gain * scale < 2):
            scale, offset = scale / gain, offset / gain
        flag = good[index] if len(good) == count else band.tags.get("bbl")
        fault = "marked bad" if number(flag) == 0 else None
        name = band.name if is_written(stored) else _IN_NAME.sub("", band.name).strip(" _-:,")
        planes.append(
            Plane(
                stored,
                index,
                name,
                None if counted else _wavelength_nm(band, tags),
                quantity,
                scale,
                offset,
                band.nodata,
                fault,
            )
        )
    return planes


def check_lists(stored: Stored) -> None:
    """Refuse a scale that is no number, and say so of a list that fits some other set of bands."""
    for text in _listed(stored, "reflectance_scale_factor")[:1]:
        if (number(text) or 0) <= 0:
            raise InputError(
                f"The reflectance scale factor of {stored.name} is {text!r}. Expected a number such as 10000."
            )
    for key in "wavelength", "bbl":
        if (listed := len(_listed(stored, key))) > 1 and listed != len(stored.bands):
            note(f"{stored.name} has {len(stored.bands)} bands and {listed} values of {key}, so those were not used.")


def _listed(stored: Stored, key: str) -> list[str]:
    """A field with a value for each band, from an ENVI header or from a GeoTIFF's tags."""
    fields = {**stored.tags, **stored.header}
    return re.findall(r"[^\s,;{}\[\]()]+", fields.get(key) or fields.get(key + "s", ""))


def _wavelength_nm(band: StoredBand, tags: dict[str, str]) -> float | None:
    units = tags.get("wavelength_units") or tags.get("wavelength_unit", "")
    text = next((tags[key] for key in _WAVELENGTH_TAGS if tags.get(key)), "")
    if value := number(text):
        return _in_nm(value, units)
    spelt = _IN_NAME.search(text) or _IN_NAME.search(band.name)
    return _in_nm(float(spelt[1]), spelt[2]) if spelt else None


def _in_nm(value: float, unit: str) -> float | None:
    unit = unit.strip().lower()
    stated = next((factor for start, factor in _UNITS_NM.items() if unit.startswith(start)), None)
    if stated and SOLAR_NM[0] <= value * stated <= 15_000:
        return float(f"{value * stated:g}")
    # Headers often name the wrong one of the two units.
    if stated or unit in ("", "unknown"):
        return next((float(f"{nm:g}") for nm in (value, value * 1e3) if SOLAR_NM[0] <= nm <= SOLAR_NM[1]), None)
    return None


def sentinel2_band(name: str) -> str | None:
    """B02 for B2, b02 or B02_10m."""
    found = re.fullmatch(r"(?:b|band[ _]?)(\d\d?|0?8a)(?:[_ ].*)?", name, re.IGNORECASE)
    band = found and f"B{found[1].upper().lstrip('0'):0>2}"
    return band if band in SENTINEL2_NM else None


def says_sentinel2(text: str) -> bool:
    return bool(
        re.search(r"sentinel[ _-]?2|msil[12][ac]|(?<![a-z0-9])s2([abc]|l[12][ac]|hand)?(?![a-z0-9])", text.lower())
    )


def are_sentinel2(names: Sequence[str], hinted: bool) -> bool:
    """B1 to B8 may be any sensor's, but B8A, or B2, B3, B4 and B8, are not."""
    own = {band: name for name in names if (band := sentinel2_band(name))}
    if len(own) < sum(bool(re.match(r"(b|band[ _]?)\d", name, re.IGNORECASE)) for name in names) or not own:
        return False
    padded = all(name.startswith(band) for band, name in own.items())
    if "B8A" in own:
        return True
    if sorted(own) == [f"B{count:02}" for count in range(1, len(own) + 1)]:
        return padded and (hinted or len(own) == 12)
    capitals = all(name.startswith("B") for name in own.values())
    return hinted or (capitals and {"B04", "B08"} <= own.keys()) or (padded and len(own) > 1)


def named(planes: Sequence[Plane], hint: str) -> list[Plane]:
    """With distinct names, and the wavelengths that their own names give. `hint` may name the sensor.

    A band with no name of its own is numbered by its place in the file.
    """
    names = [plane.name for plane in planes]
    known: list[float | None]
    if are_sentinel2(names, says_sentinel2(hint)):
        names = [sentinel2_band(name) or name for name in names]
        known = [SENTINEL2_NM.get(name) for name in names]
    elif set(map(_bare, names)) == set(map(_bare, PLANETSCOPE_NM)):
        spelt = {_bare(name): name for name in PLANETSCOPE_NM}
        names = [spelt[_bare(name)] for name in names]
        known = [PLANETSCOPE_NM[name] for name in names]
    else:
        known = [colour_nm(name) for name in names]
    folded = [name.casefold() for name in names]
    # B2 to B7 are names, where B1 to B6 only count.
    coded = all(re.fullmatch(r"b\d+", name) for name in folded) and len(set(folded)) == len(folded) and not any(known)
    for index, (name, wavelength) in enumerate(zip(folded, known, strict=True)):
        if coded:
            names[index] = f"b{int(name[1:])}"
        elif folded.count(name) > 1 or (not wavelength and _UNNAMED.fullmatch(name)):
            names[index] = f"b{index + 1}"
    return [
        replace(plane, name=name, wavelength_nm=plane.wavelength_nm or wavelength)
        for plane, name, wavelength in zip(planes, names, known, strict=True)
    ]


def _bare(name: str) -> str:
    return re.sub(r"^(b|band)[ _]?\d+a?(?![a-z])|[^a-z0-9]", "", name.lower())


def colour_nm(name: str) -> float | None:
    """The wavelength of a name such as Red, red_edge or `B4 (red)`."""
    return COLOURS_NM.get(_bare(name))
