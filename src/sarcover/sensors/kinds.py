"""Which kind of sensor a source is."""

import os
import re
from pathlib import Path
from typing import Any, Literal

from sarcover.io.package import is_zip
from sarcover.io.raster_file import existing, open_stored
from sarcover.io.stored import Stored
from sarcover.sensors import metadata
from sarcover.sensors.optical.reading import is_optical
from sarcover.sensors.products.finding import find_product

Kind = Literal["sar", "optical", "hyperspectral"]

_RADAR = re.compile(
    r"(?<![a-z])(\w*radar\w*|(pol|in|pal|ni|terra)?sar|s1[a-d]?(rtc|grd|hand)?(?!\d)|sentinel[-_]?1(?!\d)|cs[kg]|cosmo\w*"
    r"|iceye|capella|umbra|tsx|alos|saocom|rcm|grd|rtc|gtc|(sigma|gamma|beta)0|(vv|vh|hh|hv)+)(?![a-z])"
)
_HYPERSPECTRAL = re.compile(r"(?<![a-z])(hsi?|hyp|hyper\w*|prisma|enmap|desis|emit|aviris|tanager)(?![a-z])")
_OPTICAL = re.compile(
    r"(?<![a-z])(msi?|opt|optic\w*|multi\w*|rgb|s2|sentinel[-_]?2|planet\w*|ps|landsat|l[5789]|lst|thermal)(?![a-z])"
)


def find_kind(name: str, source: Any) -> tuple[Kind | None, str]:
    """The kind and the reason for it. None is optical or hyperspectral, which the bands will tell."""
    name, stored = name.casefold(), None
    if isinstance(source, str | os.PathLike):
        if find_product(existing(source)):
            return "sar", "it is a radar product"
        if not (Path(source).is_dir() or is_zip(Path(source))) and not is_optical(source):
            stored = open_stored(source)
    else:
        stored = open_stored(source)
    if stored is not None and (reason := _radar_metadata(stored)):
        return "sar", reason
    if _RADAR.search(name):
        return "sar", "of its name"
    if _HYPERSPECTRAL.search(name):
        return "hyperspectral", "of its name"
    if stored is None or is_optical(stored) or _OPTICAL.search(name):
        return None, "of its bands"
    if _RADAR.search(Path(stored.name).stem.casefold()):
        return "sar", "of its file's name"
    return None, "nothing says that it is radar"


def _radar_metadata(stored: Stored) -> str | None:
    if any(metadata.polarisation(band.name) for band in stored.bands):
        return "its bands are polarisations"
    said = metadata.acquisition(stored.tags).keys() & {"radar_band", "speckle_filter", "calibration"}
    keys = " ".join(key for tags in (stored.tags, *(band.tags for band in stored.bands)) for key in tags)
    units = {metadata.stated_units(band, stored.tags) for band in stored.bands} - {None}
    return "of its metadata" if said or units or re.search(r"polari[sz]|\b(looks|enl)\b", keys) else None
