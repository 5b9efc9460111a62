"""What all requests and their outcomes share."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import InstanceOf

from sarcover.core.settings import Settings
from sarcover.io.stored import Stored
from sarcover.rasters.scene import Scene

REQUEST_TAG = "sarcover_request"
REPORT_SUFFIXES = ".html", ".htm"
# A file, or a raster that is open already, as a workspace's are, under their users' names and placements.
Input = Path | InstanceOf[Stored]
SceneInput = Input | InstanceOf[Scene]


class Outcome(NamedTuple):
    """What a verb found, for a program and for a person."""

    data: dict[str, Any]
    text: str


class Request(Settings):
    """One verb's inputs, outputs and options. How the work is run is not part of it."""

    overwrite: bool = False

    def record(self, beside: Path) -> dict[str, Any]:
        """The verb and the options that were set, to store in an output.

        Paths are relative to that output, so that they survive a move and tell nothing of the machine.
        """

        def plain(value: Any) -> Any:
            if isinstance(value, Settings):
                value = {key: entry for key, entry in value if entry != type(value).model_fields[key].default}
            if isinstance(value, dict):
                return {key: own for key, entry in value.items() if (own := plain(entry)) not in ({}, [], None)}
            if isinstance(value, list | tuple):
                return [plain(entry) for entry in value]
            if isinstance(value, Stored | Scene):
                return value.name
            if isinstance(value, Path):
                same_drive = value.resolve().drive == beside.resolve().drive
                return (
                    Path(os.path.relpath(value.resolve(), beside.resolve().parent)).as_posix()
                    if same_drive
                    else value.name
                )
            return str(value) if isinstance(value, float) and not -1e308 < value < 1e308 else value

        options = {
            key: value
            for key, value in plain(self).items()
            if key not in ("overwrite", "output", "report", "bare_report", "scores", "trust", "maps")
        }
        return {"verb": type(self).__name__.lower(), **options}

    def tags(self, output: Path) -> dict[str, str]:
        return {REQUEST_TAG: json.dumps(self.record(output), ensure_ascii=False)}
