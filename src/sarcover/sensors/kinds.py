"""Which kind of sensor a source is."""

import os
import re
from pathlib import Path
from typing import Any, Literal

from sarcover.core.errors import InputError
from sarcover.io.package import is_zip
from sarcover.io.raster_file import existing, open_stored
from sarcover.sensors import metadata
from sarcover.sensors.optical.reading import is_optical
from sarcover.sensors.products.finding import find_product

Kind = Literal["sar", "optical", "hyperspectral"]

_RADAR = re.compile(
    r"(?<![a-z])(\w*radar\w*|(pol|in|pal|ni|terra)?sar|s1[a-d]?(rtc|grd|hand)?(?!\d)|sentinel[-_]?1(?!\d)|cs[kg]|cosmo\w*"
    r"|iceye|capella|umbra|tsx|alos|saocom|rcm|[clx][-_]?band|grd|rtc|gtc|(sigma|gamma|beta)0|(vv|vh|hh|hv)+)(?![a-z])"
)
_HYPERSPECTRAL = re.compile(r"(?<![a-z])(hsi?|hyp|hyper\w*|prisma|enmap|desis|emit|aviris|tanager)(?![a-z])")
_OPTICAL = re.compile(
    r"(?<![a-z])(msi?|opt|optic\w*|multi\w*|rgb|s2|sentinel[-_]?2|planet\w*|ps|landsat|l[5789]|lst|thermal)(?![a-z])"
)


def find_kind(name: str, source: Any) -> tuple[Kind | None, str]:
    """The kind and, where it is a guess, the reason. None is optical or hyperspectral, which the bands will tell."""
    given, name, is_path = name, name.casefold(), isinstance(source, str | os.PathLike)
    if is_path and find_product(existing(source)):
        return "sar", ""
    optical: Kind | None = "hyperspectral" if _HYPERSPECTRAL.search(name) else None
    if (says_optical := is_optical(source)) and _RADAR.search(name):
        raise InputError(
            f"The image given as {given} says that it is optical, but that is a radar's name. Check the files' order, "
            f"or give --kind {given}=sar or --kind {given}=optical."
        )
    if says_optical or (is_path and (Path(source).is_dir() or is_zip(Path(source)))):
        return "sar" if _RADAR.search(name) else optical, ""
    named_optical, stored = optical or _OPTICAL.search(name), open_stored(source)
    if metadata.says_radar(stored):
        return "sar", "its metadata says so, whatever its name" if named_optical and not _RADAR.search(name) else ""
    if _RADAR.search(name):
        return "sar", ""
    if named_optical:
        return optical, ""
    if _RADAR.search(Path(stored.name).stem.casefold()):
        return "sar", f"its file is called {stored.name}"
    return None, "nothing says that it is radar"
