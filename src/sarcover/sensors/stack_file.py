"""A stack's JSON file: which files make each sensor, how to read them, and how far each is moved."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic import Field, field_validator

from sarcover.core.errors import InputError, SarcoverError, SettingError
from sarcover.core.grid import Grid
from sarcover.core.settings import Settings, any_case
from sarcover.io.atomic import write_text
from sarcover.io.json_file import opening_text, read_json
from sarcover.sensors.image import SceneOptions
from sarcover.sensors.kinds import Kind

FORMAT, VERSION = "sarcover-stack", 1
MOST_SENSORS = 16
MOST_SHIFT_M = 100_000
MOST_BYTES = 2**22


class Shift(Settings):
    """What is added to a sensor's coordinates, in metres east and north, and why.

    `measured_m` is what the match with the sensor `against` found, where it was clear.
    """

    applied_m: tuple[float, float] = (0.0, 0.0)
    measured_m: tuple[float, float] | None = None
    against: str | None = None
    status: Literal["reference", "given", "corrected", "aligned", "unclear", "unplaced"] = "given"

    @classmethod
    def of(cls, value: Any) -> "Shift":
        """From a Shift, its record, metres east and north, or 0."""
        return value if isinstance(value, Shift) else cls(**value if isinstance(value, dict) else {"applied_m": value})

    @field_validator("applied_m", mode="before")
    @classmethod
    def _typed(cls, value: Any) -> Any:
        if isinstance(value, str):
            text = value.replace("\N{MINUS SIGN}", "-").lower().replace("m", "").strip(" []()\t\n")
            value = re.split(r"\s*[,;]\s*|\s+", text.replace(",", ".") if ";" in text else text)
            value = 0 if value in (["none"], ["0"], ["off"]) else value
        try:
            east, north = (0, 0) if isinstance(value, int | float) and not value else map(float, value)
        except (TypeError, ValueError):
            raise ValueError("it should be metres east and north, such as 30,-12.5, or none") from None
        if not max(abs(east), abs(north)) <= MOST_SHIFT_M:
            raise ValueError(f"it should be within {MOST_SHIFT_M:,} m")
        return east, north


class Entry(Settings):
    """One sensor. Its paths are relative to the stack's file."""

    kind: Kind
    files: tuple[str, ...] = Field(min_length=1)
    masks: tuple[str, ...] = ()
    options: SceneOptions = SceneOptions()
    shift: Shift = Shift()

    _any_case = field_validator("kind", mode="before")(any_case)

    @field_validator("files", "masks", mode="before")
    @classmethod
    def _several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or ()

    @field_validator("shift", mode="before")
    @classmethod
    def _bare(cls, value: Any) -> Any:
        return Shift.of(0 if value is None else value)


def check_names(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w-]{0,39}", name)):
            raise SettingError(f"{name!r} cannot name a sensor. Use up to 40 letters, digits, _ and -, such as sar.")
        if earlier := seen.get(name.casefold()):
            raise SettingError(f"The sensors {earlier} and {name} have one name, in any case. Rename one.")
        seen[name.casefold()] = name
    if not 0 < len(seen) <= MOST_SENSORS:
        raise SettingError(f"A stack takes 1 to {MOST_SENSORS} sensors, and this has {len(seen)}.")


def is_stack(source: Any) -> bool:
    """Whether this is a stack's file, even a damaged one."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() != ".json":
        return False
    text = opening_text(source, MOST_BYTES)
    return '"coordinates"' not in text and (FORMAT in text or ('"sensors"' in text and '"files"' in text))


def relative(path: Path, stack: Path) -> str:
    """As a stack's file spells it. Links are followed in the folders alone, so that a file keeps its name."""
    whole, folder = path.absolute().parent.resolve() / path.name, stack.resolve().parent
    return Path(os.path.relpath(whole, folder) if whole.drive == folder.drive else whole).as_posix()


def located(text: str, stack: Path, sensor: str) -> Path:
    folder = stack.resolve().parent
    for spelling in text, PureWindowsPath(text).as_posix():
        if os.path.exists(path := folder / spelling):  # noqa: PTH110 (Path raises on a long text)
            return path
    raise InputError(
        f"{stack}: the file {text} of the sensor {sensor} does not exist. Paths start from the stack's own folder: "
        "move the files together with it, correct the path in it, or run `sarcover stack` again."
    )


def write_stack(path: Path, entries: dict[str, Entry], grid: Grid | None, overwrite: bool) -> None:
    """`grid` is the map's, where that is not all of the first sensor's."""
    # A list, since their order matters and some editors sort an object's keys.
    sensors = [{"name": name, **entry.model_dump(exclude_none=True)} for name, entry in entries.items()]
    for sensor in sensors:
        if (nodata := sensor["options"].get("nodata")) is not None:
            sensor["options"]["nodata"] = str(nodata)
    record = {"format": FORMAT, "version": VERSION, "sensors": sensors, "grid": grid and grid.to_json()}
    text = json.dumps(record, indent=2, ensure_ascii=False)
    # A list of numbers goes on one line. No text holds a bare line break.
    text = re.sub(r"\[\n[-+\d.e,\s]+\]", lambda numbers: json.dumps(json.loads(numbers[0])), text)
    write_text(path, text + "\n", overwrite)


def read_entries(path: Path) -> tuple[dict[str, Entry], Grid | None]:
    record = read_json(path, MOST_BYTES)
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError(f'{path} is no stack, which would have "format": "{FORMAT}". Make one with `sarcover stack`.')
    if str(version := record.get("version")) not in (str(VERSION), f"{VERSION}.0"):
        raise InputError(f"{path} is a stack of version {version}, and this release reads {VERSION}. Update sarcover.")
    if unknown := record.keys() - {"format", "version", "sensors", "grid"}:
        raise InputError(f"{path} has the key {min(unknown)!r}. Expected format, version, sensors and grid.")
    sensors = record.get("sensors")
    if not isinstance(sensors, list) or not all(isinstance(entry, dict) and "name" in entry for entry in sensors):
        raise InputError(f'{path}: "sensors" should be like [{{"name": "s1", "kind": "sar", "files": ["s1.tif"]}}].')
    names, entries, place = [entry.pop("name") for entry in sensors], {}, ""
    try:
        check_names(names)
        for name, entry in zip(names, sensors, strict=True):
            place = f", sensor {name}"
            if lacking := [key for key in ("kind", "files") if key not in entry]:
                raise SettingError(f'it has no "{lacking[0]}".')
            entries[name] = Entry(**entry)
    except SarcoverError as error:
        raise InputError(f"{path}{place}: {error}") from error
    return entries, None if record.get("grid") is None else _grid(record["grid"], path)


def _grid(record: Any, path: Path) -> Grid:
    try:
        grid = Grid.from_json(record)
        if all(type(side) is int and side > 0 for side in grid.shape) and abs(grid.transform.determinant) > 0:
            return grid
    except (KeyError, TypeError, ValueError, InputError):
        pass
    raise InputError(f'{path}: its "grid" is damaged. Set it to null for all of the first sensor, or stack again.')
