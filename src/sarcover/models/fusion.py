"""The fusion networks: ResNet-18 on patches of several sensors, joined early, in the middle or late."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from sarcover.core.errors import listing
from sarcover.core.legend import Legend
from sarcover.core.notes import note
from sarcover.features.definition import Features
from sarcover.labels.built_in import is_presence
from sarcover.models.lessons import Lessons
from sarcover.models.network import Course, Encoded, TooFewUnitsError, Trained
from sarcover.models.patch_lessons import Patches, PatchLessons
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene
from sarcover.units.crops import Crops
from sarcover.units.patches import LEAST_SEEN, Reflected, mirror_gaps
from sarcover.units.tiles import BlendedTiles

LEAST_STEPS, MOST_STEPS = 16, 100
CHECK_PATCHES = 96
Branch = tuple[Annotated[int, Field(ge=1, le=4096)], Annotated[int, Field(ge=0, le=512)]]


class Fusion(Encoded):
    """With presence labels, a patch is positive from `cover`, negative at none, and left out between.

    The patches of the likelihood map share `overlap` of a side. Training fills in `branches`: for each sensor, its
    features and, for a cube, its own pixels along a patch's side.
    """

    kind = "fusion"
    shape = "fusion", "encoder", "patch_px"
    ignores = ("class_weights", "branches")

    fusion: Literal["early", "middle", "late"] = "late"
    patch_px: int = Field(32, ge=4, le=512)
    cover: float = Field(0.1, gt=0, le=1)
    overlap: float = Field(0.5, ge=0, le=0.875)
    branches: tuple[Branch, ...] = ()
    rate: float = Field(2e-3, gt=0, le=1)
    augment: tuple[str, ...] = ("flips", "turns", "gain", "tint")
    held_out: float = Field(0.15, ge=0, le=0.25)

    @property
    def side_px(self) -> int:
        return self.patch_px

    @property
    def batch_size(self) -> int:
        return self.batch or int(np.clip(2048 // self.patch_px, 8, 32))

    @property
    def gap_px(self) -> int:
        """A patch is tested in the fold that holds its middle, and must hold no training label."""
        return self.patch_px

    def least_cover(self, legend: Legend) -> float | None:
        return self.cover if is_presence(legend) else None

    def settled(self, course: Course) -> "Fusion":
        branches = tuple(
            (count, int(np.clip(round(self.patch_px / span), 1, self.patch_px)) if span else 0)
            for count, span in course.sensors
        )
        return self.model_copy(update={"branches": branches, "batch": self.batch_size})

    def lessons(self, course: Course) -> tuple[Lessons, dict[str, Any]]:
        size, legend = self.patch_px, course.labels[0].legend
        every = Patches.of(course.labels, size, self.least_cover(legend), course.samples, course.seed)
        self._require_classes(every, course.names)
        training, held = every.divided(self.held_out, size, course.seed)
        on_lattice = every.classes[~(every.corners[:, 1:] % size).any(axis=1)]
        steps = int(np.clip(len(on_lattice) / self.batch_size, LEAST_STEPS, MOST_STEPS))
        checks = held.some(CHECK_PATCHES, course.seed)
        lessons = PatchLessons(
            Crops(course.inputs, course.labels),
            size,
            training.corners,
            np.zeros((len(course.inputs), 2), int),
            np.cumsum(training.chances()),
            steps * self.batch_size,
            (np.empty(0), checks.classes),
            whole=True,
            groups=[count for count, _ in self.branches],
            classes=training.classes,
            presence=is_presence(legend),
            held=held,
        )
        counts = np.bincount(on_lattice, minlength=len(course.names)).tolist()
        return replace(lessons, checks=(lessons.cut(checks.corners), checks.classes)), {"patches": counts}

    def _require_classes(self, patches: Patches, names: Sequence[str]) -> None:
        lost = [name for number, name in enumerate(names) if number not in patches.classes]
        text = (
            f"No patch of {self.patch_px} x {self.patch_px} pixels counts as {listing(lost)}, so the network cannot "
            "learn that. Give a smaller --patch, or label larger areas of it."
        )
        if len(names) - len(lost) < 2:
            raise TooFewUnitsError(text)
        if lost:
            note(text)

    def view(self, trained: Trained, inputs: Raster, scene: Scene, features: Features) -> Raster:
        return self._tiles(trained, inputs, 0)

    def likelihood(self, trained: Trained, inputs: Raster) -> Raster:
        return self._tiles(trained, inputs, min(round(self.overlap * self.patch_px), self.patch_px - 1))

    def _tiles(self, trained: Trained, inputs: Raster, overlap_px: int) -> Raster:
        score = partial(_weighted, trained.runner)
        return BlendedTiles(Reflected(inputs), score, trained.classes, self.patch_px, overlap_px)


def _weighted(runner: Any, patches: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A patch's probabilities on each of its pixels. One that is mostly hidden has no say."""
    missing = np.isnan(patches[:, 0])
    mirror_gaps(np.moveaxis(patches, 1, -1), missing)
    seen = 1 - missing.mean(axis=(1, 2)) >= LEAST_SEEN
    return (runner.probabilities(patches) * seen[:, None])[:, :, None, None] * weights
