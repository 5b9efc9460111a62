"""The verb `stack`, whose arguments go by a sensor's name."""

import re
from collections.abc import Sequence
from inspect import Parameter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sarcover.cli.options import OVERWRITE, WORK, Group, option
from sarcover.cli.registry import Output, verb
from sarcover.core.errors import SettingError

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome


def _repeated(name: str, metavar: str, help: str) -> Parameter:
    return option(name, list[str] | None, "--" + name.replace("_", "-"), metavar, help)


READING: Group = (
    _repeated(
        "units", "[NAME=]UNITS", "power, amplitude, db or picture. With no NAME, these five are for every radar."
    ),
    _repeated("looks", "[NAME=]L", "The equivalent number of looks. By default estimated."),
    _repeated("bands", "[NAME=]VV,VH", "Choose and order bands by name or number, or name them all."),
    _repeated("nodata", "[NAME=]VALUE|none", "The value that means missing, in place of the file's own."),
    _repeated("radar_band", "[NAME=]LETTER", "The radar's frequency band, such as C or X."),
)
BY_SENSOR: Group = (
    _repeated("kind", "NAME=KIND", "sar, optical or hyperspectral. By default from the metadata, the bands and NAME."),
    _repeated("mask", "NAME=FILE", "An optical sensor's cloud mask: one for all its images, or one for each."),
    _repeated("shift", "NAME=EAST,NORTH|none", "Move a sensor by these metres, or not at all. By default measured."),
)


@verb(BY_SENSOR, READING, WORK, OVERWRITE)
def stack(
    sensors: Annotated[list[str], Argument(metavar="NAME=PATH...")],
    output: Output,
    aoi: Annotated[
        str | None, Option(metavar="W,S,E,N|FILE", help="The area, in degrees or as a vector or raster file.")
    ] = None,
    **given: Any,
) -> "Outcome":
    """Join sensors as one scene. The first gives the map's grid. Repeat a NAME for its tiles or separate bands."""
    from sarcover.tasks.stack import Stacking, run

    options: dict[str, dict[str, str]] = {}
    for entry in READING:
        for name, value in _single(given, entry.name, bare=True).items():
            options.setdefault(name, {})[entry.name] = value
    return run(
        Stacking(
            sensors=_by_name(sensors, "Each sensor is NAME=PATH, such as sar=scene.tif", run_on=True),
            output=output,
            kinds=_single(given, "kind"),
            masks=_by_name(given["mask"] or (), "--mask takes NAME=FILE"),
            shifts=_single(given, "shift"),
            options=options,
            aoi=aoi,
            overwrite=given["overwrite"],
        )
    )


def _by_name(texts: Sequence[str], form: str, bare: bool = False, run_on: bool = False) -> dict[str, list[str]]:
    """With `run_on`, a path with no name belongs to the name before it. With `bare`, it goes under ""."""
    values: dict[str, list[str]] = {}
    name = ""
    for text in texts:
        if match := re.fullmatch(r"([^=/\\]+)=(.*)", text, re.DOTALL):
            name = match[1].strip()
        elif not (bare or (run_on and name)):
            raise SettingError(f"{form}, and {text} has no name.")
        values.setdefault("" if bare and not match else name, []).append(match[2] if match else text)
    return values


def _single(given: dict[str, Any], option: str, bare: bool = False) -> dict[str, str]:
    flag = "--" + option.replace("_", "-")
    values = _by_name(given[option] or (), f"{flag} takes NAME=VALUE", bare)
    if twice := [name for name, own in values.items() if len(set(own)) > 1]:
        raise SettingError(f"{flag} is given twice{twice[0] and ' for '}{twice[0]}, with different values. Keep one.")
    return {name: own[0] for name, own in values.items()}
