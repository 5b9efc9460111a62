"""What an image's tags and band names say about it."""

import re
from bisect import bisect
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from sarcover.core.errors import SettingError, listing
from sarcover.core.notes import note
from sarcover.io.stored import Stored, StoredBand

# Each radar band's upper limit, in GHz.
RADAR_BANDS = {"P": 1, "L": 2, "S": 4, "C": 8, "X": 12, "Ku": 18, "K": 27, "Ka": 40}

CALIBRATIONS = "sigma0", "beta0", "gamma0", "flattened gamma0"

_CARRIED = (
    "simulated",
    "denoised",
    "iceye_factor",
    "products",
    "mission",
    "start_time",
    "orbit_direction",
    "relative_orbit",
    "look_side",
)
_DATE_TAGS = (
    *("start_time", "start_datetime", "acquisition_start_time", "acquisition_time", "acquisition_date"),
    *("date_acquired", "sensing_time", "datetime", "date"),
)
_UNIT_TAGS = "quantity", "units", "unit", "sar_units"
_UNIT_WORDS = {
    "db": {"db", "decibel", "decibels"},
    "amplitude": {"amplitude", "amp", "magnitude"},
    "power": {"power", "intensity"},
    "picture": {"picture"},
}
_MISSIONS = {"sentinel-?1|radarsat": "C", "iceye|capella|cosmo|terrasar|umbra": "X", "alos|saocom": "L"}
_NOT_RADAR = {"angle", "incidence", "mask", "datamask", "alpha", "dem", "elevation", "layover", "shadow"}


def words(text: str) -> set[str]:
    return set(re.findall("[a-z]+", text.casefold()))


def polarisation(name: str) -> str | None:
    """The one polarisation in a name such as `Sigma0_VV_db`."""
    found = words(name) & {"vv", "vh", "hh", "hv"}
    return found.pop().upper() if len(found) == 1 else None


def match_bands(
    source: str, names: list[str], default: list[int], wanted: tuple[str, ...]
) -> tuple[list[int], tuple[str, ...] | None]:
    """`wanted` as a choice among the bands by name or number, or else as new names for them all."""

    def position(text: str) -> int | None:
        if text.isdecimal():
            return int(text) - 1 if 1 <= int(text) <= len(names) else None
        for spellings in names, [polarisation(name) or "" for name in names]:
            matches = [index for index, name in enumerate(spellings) if name.casefold() == text.casefold()]
            if len(matches) == 1:
                return matches[0]
        return None

    found = [index for text in wanted if (index := position(text)) is not None]
    if len(set(found)) == len(wanted):
        return found, None
    distinct = len({text.casefold() for text in wanted}) == len(wanted)
    if len(wanted) == len(default) and distinct and all(text and not text.isdecimal() for text in wanted):
        old = [polarisation(names[index]) for index in default]
        if changed := [f"{a} as {b}" for a, b in zip(old, wanted, strict=True) if a and a != polarisation(b)]:
            note(f"{source}: --bands renamed {listing(changed)}.")
        return default, wanted
    held = listing(names[index] or "unnamed" for index in default)
    raise SettingError(
        f"--bands {','.join(wanted)} does not fit {source}, which has {len(default)} ({held}). "
        "Choose bands by name or number, each once, or give one name for each."
    )


def is_auxiliary(band: StoredBand) -> bool:
    """Whether a band's name says that it is a layer beside the backscatter, such as the incidence angle."""
    return not polarisation(band.name) and bool(words(band.name) & _NOT_RADAR or "incidence" in band.name.lower())


def stated_units(band: StoredBand, tags: Mapping[str, str]) -> str | None:
    """The units that a band's own unit, its tags, the file's tags or its name state, in that order."""
    stated = [band.unit, *(source.get(key, "") for source in (band.tags, tags) for key in _UNIT_TAGS)]
    for text in *stated, band.name:
        for units, spellings in _UNIT_WORDS.items():
            # A band that is merely called "intensity" may be in any units.
            if words(text) & spellings and (units != "power" or text in stated):
                return units
    return "power" if any("linear" in words(text) for text in stated) else None


def stated_looks(band: StoredBand, tags: Mapping[str, str]) -> float | None:
    values = (_number(source.get(key)) for source in (band.tags, tags) for key in ("looks", "enl"))
    return next((value for value in values if value and 0.1 <= value <= 1e4), None)


def acquisition(tags: Mapping[str, str]) -> dict[str, str]:
    """The tags that a scene carries on, where they are known, such as `radar_band` and `speckle_filter`."""
    speckle = (tags.get("speckle_filter") or tags.get("speckle") or "none").strip().lower()
    found = {
        "radar_band": _radar_band(tags),
        "speckle_filter": None if speckle == "none" else re.sub("[ _]", "-", speckle),
        "calibration": tags.get("calibration") if tags.get("calibration") in CALIBRATIONS else None,
        **{key: tags.get(key) for key in _CARRIED},
    }
    return {key: value for key, value in found.items() if value}


def says_radar(stored: Stored) -> bool:
    if any(polarisation(band.name) for band in stored.bands):
        return True
    said = acquisition(stored.tags).keys() & {"radar_band", "speckle_filter", "calibration"}
    keys = " ".join(key for tags in (stored.tags, *(band.tags for band in stored.bands)) for key in tags)
    units = {stated_units(band, stored.tags) for band in stored.bands} - {None}
    return bool(said or units or re.search(r"polari[sz]|\b(looks|enl)\b", keys))


def acquisition_date(tags: Mapping[str, str], file_name: str) -> date | None:
    """From the tags, or else from the file's name, as 2021-04-05 or 20210405. A TIFF's own time is not looked at."""
    for text in *(tags.get(key, "") for key in _DATE_TAGS), file_name:
        for year, _, month, day in re.findall(r"(?<!\d)(19[789]\d|20\d\d)([-_.:/]?)(\d\d)\2(\d\d)(?!\d)", text):
            with suppress(ValueError):
                return date(int(year), int(month), int(day))
    return None


def radar_band_letter(text: str) -> str | None:
    letter = text.strip().lower().removesuffix("band").strip(" -_").capitalize()
    return letter if letter in RADAR_BANDS else None


def radar_band_of(gigahertz: float) -> str:
    return list(RADAR_BANDS)[bisect(list(RADAR_BANDS.values()), gigahertz)]


def _radar_band(tags: Mapping[str, str]) -> str | None:
    for key, value in tags.items():
        if words(key) in ({"radar", "band"}, {"frequency", "band"}, {"sar", "frequency", "band"}):
            return radar_band_letter(value)
        if "frequency" in key and words(key) <= {"frequency", "radar", "sar", "center", "centre", "ghz", "mhz", "hz"}:
            number = _number(value) or 0
            for gigahertz in number, number / 1e3, number / 1e9:
                if 0.2 < gigahertz < 40:
                    return radar_band_of(gigahertz)
    mission = " ".join(tags.get(key, "") for key in ("mission", "platform", "satellite", "sensor")).lower()
    return next((letter for pattern, letter in _MISSIONS.items() if re.search(pattern, mission)), None)


def _number(text: str | None) -> float | None:
    match = re.match(r"\s*\d+(\.\d*)?([eE][+-]?\d+)?", text or "")
    return float(match[0]) if match else None
