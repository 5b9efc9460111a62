"""What the verbs that train models share."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sarcover.assess.validation import Validation
from sarcover.core.errors import SarcoverError
from sarcover.labels.source import LabelOptions
from sarcover.preparation.options import Preparation
from sarcover.rasters.scene import Scene
from sarcover.sensors.image import SceneOptions
from sarcover.tasks.opening import open_scene
from sarcover.tasks.request import Request

# The ground round labels that their features can draw on.
CONTEXT_M = 500.0


class Learning(Request):
    scenes: tuple[Path, ...]
    labels: tuple[Path, ...]
    report: Path | None = None
    settings: dict[str, Any] = {}  # noqa: RUF012
    seed: int = 0
    force: bool = False
    validation: Validation = Validation()
    scene_options: SceneOptions = SceneOptions()
    preparation: Preparation = Preparation()
    label_options: LabelOptions = LabelOptions()

    def read_scenes(self, output: Path | None) -> list[Scene]:
        """Of a product with no area given, only the ground round its labels is prepared."""
        own = (
            [[path] for path in self.labels]
            if len(self.labels) == len(self.scenes)
            else [self.labels] * len(self.scenes)
        )
        return [
            open_scene(path, self.scene_options, self.preparation, output, partial(self._labelled_area, labels))
            for path, labels in zip(self.scenes, own, strict=True)
        ]

    def _labelled_area(self, labels: Sequence[Path], near: float) -> Any:
        from sarcover.preparation.area import grown, read_area

        options = self.label_options
        # Such labels cover all of the scene, or have no place until there is one. Their own reader names any fault.
        if options.presence or options.labels_crs or len(labels) > 1:
            return None
        with suppress(SarcoverError):
            return grown(read_area(labels[0], near, options.layer, options.encoding), CONTEXT_M)
        return None
