"""The block CNN: trained on blocks of one class, and run on superpixels whose blocks vote."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from sarcover.core.errors import listing
from sarcover.core.notes import note
from sarcover.features.definition import Features
from sarcover.models.lessons import HeldOut, Lessons
from sarcover.models.network import Course, Network, TooFewUnitsError, Trained
from sarcover.rasters.classmap import ClassMap
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene
from sarcover.units.blocks import PureBlocks
from sarcover.units.crops import Crops
from sarcover.units.sampling import draw
from sarcover.units.superpixels import OwnSegments, Seeds, Votes

LEAST_STEPS, MOST_STEPS = 8, 64
CHECK_BLOCKS = 1000


class BlockCnn(Network):
    """A superpixel is uncertain unless one class has more than `dominance` of its votes, or if it is under a block.

    SEEDS superpixels begin as squares of `superpixel_px`, by default one and a half blocks.
    """

    kind = "block-cnn"
    shape = ("block_px",)
    ignores = ("class_weights",)

    block_px: int = Field(32, ge=8, le=128, multiple_of=8)
    superpixels: Literal["seeds", "segments"] = "seeds"
    superpixel_px: int | None = Field(None, ge=16, le=256)
    dominance: float = Field(0.5, ge=0.5, lt=1)
    epochs: int | None = Field(20, ge=1, le=100_000)

    @property
    def side_px(self) -> int:
        return self.block_px

    @property
    def batch_size(self) -> int:
        return self.batch or 64

    @property
    def gap_px(self) -> int:
        """No block on training ground should vote for test ground. Our own segments have a guard for that."""
        return self.block_px // 2 if self.uses_segments else self.superpixel_side_px

    @property
    def uses_segments(self) -> bool:
        return self.superpixels == "segments"

    @property
    def least_score(self) -> float:
        return self.dominance

    @property
    def superpixel_side_px(self) -> int:
        return self.superpixel_px or max(16, 3 * self.block_px // 2)

    @model_validator(mode="after")
    def _holds_a_block(self) -> "BlockCnn":
        if self.superpixel_side_px < self.block_px:
            raise ValueError(f"superpixel_px ({self.superpixel_px}) should be at least block_px ({self.block_px})")
        return self

    def trainable(self, labels: Sequence[ClassMap]) -> list[ClassMap]:
        return [PureBlocks(layer, self.block_px) for layer in labels]

    def explain_unlearnt(self, names: Sequence[str], enough: bool) -> None:
        size = self.block_px
        smaller = f", or give --set block_px={size // 16 * 8}" if size >= 16 else ""
        text = (
            f"No block of {size} x {size} pixels lies wholly in {listing(names)}, so the block CNN cannot learn that. "
            f"Label larger areas of it{smaller}, or use --preset unet."
        )
        if not enough:
            raise TooFewUnitsError(text)
        note(text)

    def settled(self, course: Course) -> "BlockCnn":
        return self.model_copy(update={"superpixel_px": self.superpixel_side_px, "batch": self.batch_size})

    def lessons(self, course: Course) -> tuple[Lessons, dict[str, Any]]:
        """Held-out cells are cells of blocks' corners, so the gap keeps a training block from touching theirs."""
        size, pure = self.block_px, self.trainable(course.labels)
        blocks = draw(pure, course.samples, course.seed)
        held = HeldOut(blocks, self.held_out, size // 2, size, course.seed)
        sample = draw(held.training(pure), course.samples, course.seed)
        if not sample.counts[blocks.counts > 0].all():
            held.corners, sample = held.corners[:0], blocks
        crops = Crops(course.inputs, course.labels)
        inputs, labels = crops.cut(draw(held.checking(pure), CHECK_BLOCKS, course.seed).pixels[:, :3], size)
        # Every class is drawn as often. An epoch is a sample, as neighbouring blocks are nearly the same.
        chances = np.cumsum(1 / np.bincount(sample.classes)[sample.classes])
        per_epoch = int(np.clip(sample.counts.sum() // 16, LEAST_STEPS * self.batch_size, MOST_STEPS * self.batch_size))
        lessons = Lessons(
            crops,
            size,
            sample.pixels[:, :3],
            np.zeros((len(pure), 2), int),
            chances,
            per_epoch,
            (inputs, labels[:, 0, 0]),
            whole=True,
        )
        return lessons, {"blocks": blocks.counts.tolist()}

    def view(self, trained: Trained, inputs: Raster, scene: Scene, features: Features) -> Raster:
        superpixels = (
            OwnSegments(features.segmentation(scene))
            if self.uses_segments
            else Seeds(inputs.grid.window, self.superpixel_side_px, self.block_px)
        )
        return Votes(inputs, superpixels, trained.runner.classify, trained.classes, self.block_px)
