"""What the verbs that train models share."""

from pathlib import Path
from typing import Any

from sarcover.assess.validation import Validation
from sarcover.labels.source import LabelOptions
from sarcover.rasters.scene import Scene
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.tasks.request import Request


class Learning(Request):
    scenes: tuple[Path, ...]
    labels: tuple[Path, ...]
    report: Path | None = None
    settings: dict[str, Any] = {}  # noqa: RUF012
    seed: int = 0
    force: bool = False
    validation: Validation = Validation()
    scene_options: SceneOptions = SceneOptions()
    label_options: LabelOptions = LabelOptions()

    def read_scenes(self) -> list[Scene]:
        return [read_scene(path, **dict(self.scene_options)) for path in self.scenes]
