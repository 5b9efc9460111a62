"""What was given for one of a stack's sensors, as an open sensor and as its entry in the stack's file."""

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args

from sarcover.core.errors import InputError, OutputError, SettingError
from sarcover.core.notes import note
from sarcover.core.settings import any_case
from sarcover.io.atomic import check_output
from sarcover.io.raster_file import existing
from sarcover.preparation.options import Preparation
from sarcover.preparation.writing import as_scene, plan
from sarcover.rasters.optical import Optical
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor, Stack
from sarcover.sensors.gathering import gather
from sarcover.sensors.image import SceneOptions
from sarcover.sensors.kinds import Kind, find_kind
from sarcover.sensors.products.finding import find_product
from sarcover.sensors.stack_file import Entry, Shift, is_stack, relative

_SYNONYMS = {"radar": "sar", "multispectral": "optical", "ms": "optical", "hs": "hyperspectral"}
_SIDE_FILES = (
    ".aux.xml",
    ".ovr",
    ".msk",
    ".tfw",
    ".pgw",
    ".jgw",
    ".wld",
    ".prj",
    ".hdr",
    ".xml",
    ".json",
    ".txt",
    ".qml",
)


@dataclass(frozen=True)
class Member:
    """`sources` are what a stack reads again, which for a radar product are not what was `given`."""

    sensor: Sensor
    given: Sequence[Any]
    sources: Sequence[Any]
    masks: Sequence[Any]
    options: SceneOptions

    def entry(self, name: str, stack: Path, shift: Shift) -> Entry:
        files, masks = ([relative(path, stack) for path in paths] for paths in (self.sources, self.masks))
        return Entry(kind=self.sensor.kind, files=files, masks=masks, options=self.options, shift=shift)


class Products:
    """Radar products, prepared beside the stack's file. They appear there only with `keep`."""

    def __init__(self, output: Path | None, overwrite: bool) -> None:
        self.output, self.overwrite = output, overwrite
        self._prepared: list[tuple[Scene, Path]] = []

    def prepare(self, name: str, files: list[Any], options: SceneOptions, area: Any) -> tuple[Scene, list[Path]]:
        """The scene, and the file that will hold it."""
        for file in files:
            if isinstance(file, Path) and (product := find_product(file)) and product.geometry:
                raise InputError(
                    f"{file} is in radar geometry, so it needs a DEM to become a map. Run `sarcover prepare "
                    f"{file} --dem DEM -o {name}.tif`, and stack that."
                )
        paths = [self.output.with_name(f"{self.output.stem}.{name}.tif")] if self.output else []
        for path in paths:
            check_output(path, self.overwrite)
        scratch = self.output and next(folder for folder in self.output.absolute().parents if folder.is_dir())
        scene = as_scene(plan(files, Preparation(aoi=area), options), scratch)
        self._prepared += [(scene, path) for path in paths]
        return scene, paths

    def keep(self, inputs: Sequence[Any]) -> None:
        for _, path in self._prepared:
            check_output(path, self.overwrite, keep=inputs)
        for scene, path in self._prepared:
            scene.write(path, self.overwrite)
            note(f"{scene.name} was calibrated and filtered into {path}, which the stack needs.")


def open_member(
    name: str,
    given: Any,
    kind: Any,
    mask: Any,
    own: Mapping[str, Any] | None,
    for_radar: Mapping[str, Any],
    area: Any,
    products: Products,
) -> Member:
    sources, masks = _expanded(name, given), [] if mask is None else _expanded(name, mask)
    _check_sources(name, [*sources, *masks], products.output)
    kind, reason = _kind(name, kind, sources)
    options = SceneOptions(**{**(for_radar if kind == "sar" else {}), **dict(own or {})})
    if any(isinstance(source, Scene | Optical) for source in sources) and (
        masks or SceneOptions(**dict(own or {})) != SceneOptions()
    ):
        raise SettingError(f"{name} is open already, so it takes no mask or options. Give them with its file.")
    if kind == "sar" and not masks and any(isinstance(path, Path) and find_product(path) for path in sources):
        scene, paths = products.prepare(name, sources, options, area)
        return Member(scene, sources, paths, (), SceneOptions())
    sensor = gather(name, sources, kind, options, masks)
    if reason:
        word = "SAR" if sensor.kind == "sar" else sensor.kind
        note(f"{name} was taken as {word}, because {reason}. --kind {name}=KIND overrides.")
    return Member(sensor, [*sources, *masks], sources, masks, options)


def _kind(name: str, given: Any, sources: Sequence[Any]) -> tuple[Kind | None, str]:
    kind: Any = _SYNONYMS.get(any_case(given), any_case(given))
    if kind is not None and kind not in get_args(Kind):
        raise SettingError(f"The kind of {name} cannot be {given!r}. Choose sar, optical or hyperspectral.")
    if isinstance(source := sources[0], Scene | Optical):
        if kind not in (None, source.kind):
            raise SettingError(f"{name} is open already as {source.kind}, so it cannot be {kind}.")
        return cast(Kind, source.kind), ""
    if kind:
        return kind, ""
    found = [find_kind(name, source) for source in sources if not isinstance(source, Scene | Optical)]
    if len({kind == "sar" for kind, doubt in found if not doubt}) > 1:
        raise InputError(f"The files of {name} mix radar and optical images. Give each kind a NAME of its own.")
    return min(found, key=lambda own: bool(own[1]))


def _expanded(name: str, given: Any) -> list[Any]:
    """Each source once. A text that is no file may be several with commas between, or a pattern."""
    sources: list[Any] = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        if isinstance(entry, Stack) and len(entry.sensors) == 1:
            entry = next(iter(entry.sensors.values()))
        if not isinstance(entry, str | os.PathLike):
            sources.append(entry)
            continue
        text = os.fspath(entry)
        for part in [text] if os.path.exists(text) else filter(None, map(str.strip, text.split(","))):  # noqa: PTH110
            known = [source.resolve() for source in sources if isinstance(source, Path)]
            sources += [path for path in _matching(part) if path.resolve() not in known]
    if not sources:
        raise SettingError(f"The sensor {name} has no file. Give {name}=PATH.")
    return sources


def _matching(text: str) -> list[Path]:
    """A shell expands neither ~ nor a pattern after NAME=."""
    text = os.path.expanduser(text)  # noqa: PTH111 (Path raises on an unknown user)
    if os.path.exists(text) or not glob.has_magic(text):  # noqa: PTH110
        return [existing(text)]
    if not (found := sorted(glob.glob(text, recursive=True))):  # noqa: PTH207 (the pattern may be absolute)
        raise InputError(f"No file matches {text}. Check the pattern and the folder.")
    return [Path(path) for path in [path for path in found if not path.lower().endswith(_SIDE_FILES)] or found]


def _check_sources(name: str, sources: Sequence[Any], output: Path | None) -> None:
    if any(isinstance(source, Stack) or is_stack(source) for source in sources):
        raise InputError(f"The sensor {name} is itself a stack. Give that stack's sensors instead.")
    if output is not None:
        if not all(isinstance(source, Path) for source in sources):
            raise OutputError(f"{output} can only name files, and {name} is in memory. Write it to a file first.")
        check_output(output, True, keep=sources)
