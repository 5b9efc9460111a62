"""The U-Net: trained on crops round the labels, and run on blended tiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from sarcover.core.errors import SettingError
from sarcover.features.definition import Features
from sarcover.models.lessons import HeldOut, Lessons
from sarcover.models.network import SENTINEL1, Course, Encoded, Trained
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene
from sarcover.units.crops import Crops
from sarcover.units.sampling import draw
from sarcover.units.tiles import BlendedTiles

# What the Sentinel-1 weights were trained on: each feature's mean and deviation, in this order.
SENTINEL1_INPUTS = {"VV_db": (-12.59, 5.26), "VH_db": (-20.26, 5.91)}
# A larger crop sees more, but learns a few labels by heart: each size, with the labelled pixels that it needs.
CROPS_PX = {32: 0, 64: 3_000_000, 128: 100_000_000}
# The urban study's tiles overlap by these shares, for X band and for all others.
X_BAND_OVERLAP, OTHER_OVERLAP = 0.25, 0.5
# An epoch's steps grow with the square root of the labelled ground, in cells of half a crop.
STEPS_PER_ROOT, LEAST_STEPS, MOST_STEPS = 3.5, 12, 100


class Unet(Encoded):
    """`stages` of a timm `encoder`, and a decoder of `width` channels, doubled at each coarser stage.

    With `tile_px`, an epoch takes one crop from each of the overlapping tiles of that size, as the urban study does.
    Predicted crops share `overlap` of a side.
    """

    kind = "unet"
    shape = "encoder", "stages", "width", "crop_px"

    stages: int | None = Field(None, ge=3, le=5)
    width: int = Field(16, ge=4, le=128)
    crop_px: int | None = Field(None, ge=32, le=512, multiple_of=32)
    tile_px: int | None = Field(None, ge=32, le=4096)
    overlap: float = Field(0.5, ge=0, le=0.75)
    augment: tuple[str, ...] = ("flips", "turns", "gain", "patches")

    @model_validator(mode="after")
    def _tile_holds_a_crop(self) -> "Unet":
        if self.tile_px and not (self.crop_px and self.crop_px <= self.tile_px):
            raise ValueError(f"tile_px ({self.tile_px}) needs a crop_px that is no larger")
        return self

    @property
    def gap_px(self) -> int:
        return 16

    @property
    def side_px(self) -> int:
        return self.crop_px or min(CROPS_PX)

    @property
    def stage_count(self) -> int:
        """By default the coarsest stage has four pixels a side."""
        return self.stages or min(5, self.side_px.bit_length() - 3)

    @property
    def batch_size(self) -> int:
        return self.batch or max(4, 1024 // self.side_px)

    def settled(self, course: Course) -> "Unet":
        labelled = course.sample.counts.sum()
        crop_px = self.crop_px or max(size for size, needed in CROPS_PX.items() if labelled >= needed)
        sized = self.model_copy(update={"crop_px": crop_px})
        return sized.model_copy(update={"stages": sized.stage_count, "batch": sized.batch_size})

    def fixed_scaling(self, names: Sequence[str]) -> np.ndarray | None:
        if self.weights != SENTINEL1:
            return None
        if list(names) != list(SENTINEL1_INPUTS):
            raise SettingError(
                f"The Sentinel-1 weights take {' and '.join(SENTINEL1_INPUTS)}, in that order, but the features are "
                f"{', '.join(names)}. Give --bands VV,VH and features=db, or other weights."
            )
        return np.array(list(SENTINEL1_INPUTS.values()), np.float32).T

    def lessons(self, course: Course) -> tuple[Lessons, dict[str, Any]]:
        size = self.side_px
        held = HeldOut(course.sample, self.held_out, size // 2, max(size // 16, course.reach_px), course.seed)
        training = held.training(course.labels)
        sample = draw(training, course.samples, course.seed)
        checks = Crops(course.inputs, held.checking(course.labels)).cut(held.corners - [0, size // 4, size // 4], size)
        if self.tile_px:
            corners = self._tiles(course, sample.pixels)
            shapes = np.array([raster.grid.shape for raster in course.inputs])
            play_px = np.maximum(np.minimum(shapes, self.tile_px) - size, 0)
            per_epoch = len(corners)
        else:
            # A drawn pixel falls anywhere in its crop but the very edge.
            corners = sample.pixels[:, :3] - [0, size - size // 8, size - size // 8]
            play_px = np.full((len(course.inputs), 2), size - size // 4)
            occupied = len(np.unique(sample.pixels[:, :3] // [1, size // 2, size // 2], axis=0))
            per_epoch = self.batch_size * int(np.clip(STEPS_PER_ROOT * np.sqrt(occupied), LEAST_STEPS, MOST_STEPS))
        return Lessons(Crops(course.inputs, training), size, corners, play_px, None, per_epoch, checks), {}

    def view(self, trained: Trained, inputs: Raster, scene: Scene, features: Features) -> Raster:
        return BlendedTiles(
            inputs, trained.runner.weighted, trained.classes, self.side_px, round(self.overlap * self.side_px)
        )

    def _tiles(self, course: Course, pixels: np.ndarray) -> np.ndarray:
        """The corners of the tiles that hold any label. The last of a row or column ends with the scene."""
        size = self.tile_px or 0
        stride = round(size * (1 - (X_BAND_OVERLAP if course.radar_band == "X" else OTHER_OVERLAP)))
        shapes = np.array([raster.grid.shape for raster in course.inputs])[pixels[:, 0]]
        found = []
        for back in np.ndindex(2, 2):
            corners = np.clip((pixels[:, 1:3] // stride - back) * stride, 0, np.maximum(shapes - size, 0))
            found.append(np.column_stack([pixels[:, 0], corners])[(pixels[:, 1:3] < corners + size).all(axis=1)])
        return np.unique(np.concatenate(found), axis=0)
