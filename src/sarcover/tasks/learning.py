"""What the verbs that train models share."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sarcover import engine
from sarcover.assess import patch_output
from sarcover.assess.validation import Validation
from sarcover.core.errors import SarcoverError, SettingError
from sarcover.core.notes import note
from sarcover.io.atomic import check_output
from sarcover.labels.source import LabelOptions
from sarcover.models.recipe import Recipe, change_all
from sarcover.preparation.options import Preparation
from sarcover.rasters.scene import Scene
from sarcover.sensors.image import SceneOptions
from sarcover.tasks.opening import open_scene
from sarcover.tasks.request import Input, Request, SceneInput

# The ground round labels that their features can draw on.
CONTEXT_M = 500.0


class Learning(Request):
    """`scores` is where to write the out-of-fold patches."""

    scenes: tuple[SceneInput, ...]
    labels: tuple[Input, ...]
    report: Path | None = None
    scores: Path | None = None
    settings: dict[str, Any] = {}  # noqa: RUF012
    patch_px: int | None = None
    epochs: int | None = None
    max_minutes: float | None = None
    seed: int = 0
    force: bool = False
    validation: Validation = Validation()
    scene_options: SceneOptions = SceneOptions()
    preparation: Preparation = Preparation()
    label_options: LabelOptions = LabelOptions()

    def scheduled(self, recipes: Sequence[Recipe]) -> list[Recipe]:
        """The recipes, with the epochs, the patch and the time limit given to those that are networks."""
        given = {name: value for name in ("epochs", "max_minutes") if (value := getattr(self, name)) is not None}
        if not any(recipe.takes("epochs") for recipe in recipes):
            engine.cpu_only(recipes[0].preset)
            if self.epochs is not None or self.patch_px is not None:
                note("--epochs and --patch are for networks, so they have no effect here.")
            if "max_minutes" in given and not self.validation.tune_minutes:
                note("--max-minutes bounds only networks and the search of --tune, so it has no effect here.")
            return list(recipes)
        if self.patch_px is not None:
            given |= {
                key: self.patch_px
                for key in ("crop_px", "block_px", "patch_px")
                if any(own.takes(key) for own in recipes)
            }
        return change_all(recipes, given)

    def check_scores(self, recipes: Sequence[Recipe], keep: Sequence[Any]) -> None:
        if self.scores:
            check_output(self.scores, self.overwrite, patch_output.SUFFIXES, keep)
            untested = self.validation.skips_folds and self.validation.test_area is None
            if untested or not any(recipe.patch_px for recipe in recipes):
                raise SettingError(
                    "Here --scores writes out-of-fold patches, so it needs a fusion preset and folds. For a map of "
                    "scores, give it to `sarcover predict`."
                )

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

    def _labelled_area(self, labels: Sequence[Input], near: float) -> Any:
        from sarcover.preparation.area import grown, read_area

        options = self.label_options
        # Such labels cover all of the scene, or have no place until there is one. Their own reader names any fault.
        if options.presence or options.labels_crs or len(labels) > 1 or not isinstance(labels[0], Path):
            return None
        with suppress(SarcoverError):
            return grown(read_area(labels[0], near, options.layer, options.encoding), CONTEXT_M)
        return None
