"""What a patch classifier trains on: patches on and off the lattice, rare classes drawn often, and its threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.keys import random_keys
from sarcover.core.window import Window
from sarcover.models.lessons import Lessons
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.units.patches import cover, lattice, mirror_gaps, patch_labels

MOST_SHIFTS = 48
# The share of draws that lie on the map's own lattice. The rest are shifted, which multiplies a few positives.
LATTICE_SHARE = 0.25
# Patches are alike in their mix if their class's shares of them fall between the same two of these.
MIX_BANDS = 0.3, 0.6, 0.9
# A class is drawn in proportion to this power of its share: 4% of the patches becomes 31% of the draws.
BALANCE = 0.25
# Held-out cells are this many patches a side, and leave at least this much of every class to train on.
CELL_PATCHES, LEAST_KEPT = 3, 0.6
THRESHOLD_PATCHES = 768
# The threshold maximises F1 with each score blurred by this much in log-odds, as a few positives give a jagged curve.
BLUR = 0.5


@dataclass(frozen=True)
class Patches:
    """`corners` are rows of (scene, top, left). `weights` say how much ground each stands for.

    `unlike` marks shifted patches whose mix of classes the lattice never has, as where labels are drawn by patches.
    They are trained on, but the threshold is for the class map, which never meets them.
    """

    corners: np.ndarray
    classes: np.ndarray
    weights: np.ndarray
    unlike: np.ndarray

    @classmethod
    def of(cls, labels: Sequence[ClassMap], size_px: int, least_cover: float | None, most: int, seed: int) -> "Patches":
        """The lattice's labelled patches, and about `most` others that are shifted from them by position."""
        area = sum(layer.grid.height * layer.grid.width for layer in labels)
        shifts, classes = int(np.clip(most * size_px**2 // area, 2, MOST_SHIFTS)), len(labels[0].legend)

        def count(scene: int, job: tuple[Window, np.ndarray]) -> np.ndarray:
            (block, laid), extent = job, labels[scene].grid.window
            keys = np.array([random_keys(seed * MOST_SHIFTS + number, *laid.T) for number in range(shifts)])
            moves = np.stack(np.divmod(keys % np.uint64(size_px**2), np.uint64(size_px)), -1).astype(int) - size_px // 2
            corners, window = (
                np.concatenate([laid, (laid + moves)[moves.any(axis=-1)]]),
                block.grow(size_px).clip(extent),
            )
            counts = cover(labels[scene].read(window), window, corners, size_px, classes)
            return np.column_stack([np.full(len(corners), scene), corners, counts])[counts.any(axis=1)].astype(np.int32)

        found = np.concatenate(
            [
                part
                for scene, layer in enumerate(labels)
                for part in engine.run(partial(count, scene), lattice(layer.grid.window, size_px), "Laying patches")
            ]
        )
        labelled = patch_labels(found[:, 3:], least_cover)
        found, labelled = found[labelled != NO_CLASS], labelled[labelled != NO_CLASS]
        shares = found[np.arange(len(found)), 3 + labelled] / found[:, 3:].sum(axis=1)
        bands, on_lattice = (
            labelled * (len(MIX_BANDS) + 1) + np.digitize(shares, MIX_BANDS),
            ~(found[:, 1:3] % size_px).any(axis=1),
        )
        weights = np.where(on_lattice, LATTICE_SHARE, (1 - LATTICE_SHARE) / shifts)
        return cls(found[:, :3].astype(int), labelled, weights, ~np.isin(bands, bands[on_lattice]))

    def __getitem__(self, chosen: Any) -> "Patches":
        return Patches(self.corners[chosen], self.classes[chosen], self.weights[chosen], self.unlike[chosen])

    @property
    def amounts(self) -> np.ndarray:
        return np.bincount(self.classes, self.weights)

    def chances(self, balance: float = BALANCE) -> np.ndarray:
        chances = self.weights * self.amounts[self.classes] ** (balance - 1)
        return chances / chances.sum()

    def some(self, count: int, seed: int) -> "Patches":
        """At most this many, as many of each class, weighted to stand for them all."""
        if len(self.classes) <= count:
            return self
        draws = np.random.default_rng(seed).choice(len(self.classes), count, p=(chances := self.chances(0)))
        chosen, times = np.unique(draws, return_counts=True)
        return replace(self[chosen], weights=times * (self.weights / chances)[chosen] / count)

    def divided(self, share: float, size_px: int, seed: int) -> tuple["Patches", "Patches"]:
        """Those to train on, and those in cells that none of them touches, which hold about `share` of each class."""
        ends = self.corners[:, None, 1:] + (size_px - 1) * np.array(list(np.ndindex(2, 2)))
        places = np.maximum(ends, 0) // (CELL_PATCHES * size_px) @ [2**20, 1] + (self.corners[:, :1] << 40)
        cells, touched = np.unique(places, return_inverse=True)
        totals = self.amounts
        amounts = np.zeros((len(cells), len(totals)))
        np.add.at(amounts, (touched, self.classes[:, None]), self.weights[:, None] / 4)
        order = np.argsort(random_keys(seed, cells >> 20, cells % 2**20))
        held, so_far = np.zeros(len(cells), bool), np.zeros(len(totals))
        # The rarest class chooses first, and its cells are no one else's to choose.
        free = np.ones(len(cells), bool)
        for position in np.argsort(totals):
            for cell in order[(free & (amounts[:, position] > 0))[order]]:
                if (
                    so_far[position] < share * totals[position]
                    and (so_far + amounts[cell] <= 1.5 * share * totals).all()
                ):
                    held[cell], so_far = True, so_far + amounts[cell]
            free &= amounts[:, position] == 0
        training, checking = ~held[touched].any(axis=1), held[touched].all(axis=1)
        if (np.bincount(self.classes, self.weights * training, len(totals)) < LEAST_KEPT * totals).any():
            return self, self[:0]
        return self[training], self[checking]


@dataclass(frozen=True, kw_only=True)
class PatchLessons(Lessons):
    """With `presence`, ground that has no label is hidden like a cloud, since it might hold what is sought."""

    classes: np.ndarray
    presence: bool
    held: Patches

    def draw(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        chosen = self.choose(count, random)
        return self.cut(self.corners[chosen]), self.classes[chosen]

    def cut(self, corners: np.ndarray) -> np.ndarray:
        inputs, labels = self.crops.cut(corners, self.size_px)
        mirror_gaps(inputs, labels == NO_CLASS if self.presence else np.isnan(inputs[..., 0]))
        return inputs

    def conclude(self, logits: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray | None, dict[str, Any]]:
        """Choose the threshold on the held-out cells, and move it to a score of 0.5."""
        if not self.presence:
            return None, {}
        held = self.held[~self.held.unlike].some(THRESHOLD_PATCHES, 0)
        if len(np.unique(held.classes)) < 2:
            return None, {"threshold": 0.5, "threshold_chosen": False}
        odds = np.concatenate(
            [np.diff(logits(self.cut(part)))[:, 0] for part in np.array_split(held.corners, 8) if len(part)]
        )
        cut = best_cut(odds, held.classes == 1, held.weights)
        return np.array([0, -cut]), {"threshold": round(float(1 / (1 + np.exp(-cut))), 4), "threshold_chosen": True}


def best_cut(odds: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> float:
    """The middle of the log-odds at which the blurred F1 is within a hair of its best."""
    from scipy.special import ndtr

    cuts = np.linspace(odds.min(), odds.max(), 400)
    flagged = ndtr((odds - cuts[:, None]) / BLUR) * weights
    f1 = 2 * flagged[:, positive].sum(axis=1) / (flagged.sum(axis=1) + weights[positive].sum())
    return float(np.median(cuts[f1 >= 0.99 * f1.max()]))
