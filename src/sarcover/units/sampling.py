"""Drawing training pixels: a bounded number, by position, with rare classes kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from sarcover import engine
from sarcover.core.keys import random_keys
from sarcover.core.settings import Settings
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.rasters.raster import Raster

# Each class gets at least this part of an equal share of the sample.
RARE_SHARE = 0.1
RARE_PIXELS = 50


class Sampling(Settings):
    """About `samples` pixels are drawn. Balanced weights make all classes count the same, and root ones go half way."""

    samples: int = Field(100_000, ge=100, le=20_000_000)
    class_weights: Literal["none", "root", "balanced"] = "none"

    def weights(self, classes: np.ndarray) -> np.ndarray | None:
        if self.class_weights == "none":
            return None
        counts = np.bincount(classes)
        weights = counts[classes] ** (-0.5 if self.class_weights == "root" else -1.0)
        return weights / weights.mean()


@dataclass(frozen=True)
class Sample:
    """Pixels of several scenes, as rows of (scene, row, column, class), in that order.

    `counts` is the number of pixels of each class that they were drawn from.
    """

    pixels: np.ndarray
    counts: np.ndarray

    @property
    def classes(self) -> np.ndarray:
        return self.pixels[:, 3]

    def table(self, sources: Sequence[Raster], step: str, cell_px: int = 1) -> np.ndarray:
        """The pixels' values, as (band, pixel), in each scene's raster. Only the blocks that hold any are read.

        `cell_px` is how many of the scene's pixels lie along one of a source's.
        """
        scenes, places = self.pixels[:, 0], self.pixels[:, 1:3]
        blocks = np.column_stack([scenes, places * cell_px // engine.current().block_px])
        order = np.lexsort(blocks.T[::-1])
        groups = np.split(order, np.flatnonzero(np.diff(blocks[order], axis=0).any(axis=1)) + 1)

        def gather(group: np.ndarray) -> np.ndarray:
            rows, cols = places[group].T
            window = Window.around(rows, cols)
            return sources[scenes[group[0]]].read(window)[:, rows - window.row, cols - window.col]

        result = np.empty((len(sources[0].bands), len(order)), np.float32)
        for group, part in zip(groups, engine.run(gather, groups, step), strict=True):
            result[:, group] = part
        return result


def draw(labels: Sequence[ClassMap], samples: int, seed: int) -> Sample:
    """About `samples` labelled pixels, each class in proportion, except that a rare one gets more than that.

    A pixel is drawn when its random key is under its class's threshold, so the draw is the same for any
    blocks or workers, and memory does not grow with the labels.
    """
    counts = np.sum([layer.counts() for layer in labels], axis=0)
    least = max(RARE_PIXELS, RARE_SHARE * samples / max(int(np.count_nonzero(counts)), 1))
    chances = np.maximum(samples / max(counts.sum(), 1), least / np.maximum(counts, 1))
    thresholds = (np.minimum(chances, 1) * 2.0**63).astype(np.uint64)

    def pick(scene: int, window: Window) -> np.ndarray:
        block = labels[scene].read(window)
        rows, cols = np.nonzero(block != NO_CLASS)
        classes = block[rows, cols]
        rows, cols = rows + window.row, cols + window.col
        keep = random_keys(seed * len(labels) + scene, rows, cols) >> np.uint64(1) < thresholds[classes]
        return np.column_stack([np.full(np.count_nonzero(keep), scene), rows[keep], cols[keep], classes[keep]])

    parts = [
        part
        for scene, layer in enumerate(labels)
        for _, part in engine.blocks(partial(pick, scene), layer.grid.window, "Drawing samples")
    ]
    pixels = np.concatenate(parts)
    return Sample(pixels[np.lexsort(pixels.T[::-1])], counts)
