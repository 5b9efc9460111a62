"""Ground that is unlike anything a model was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from sarcover.core.keys import random_keys
from sarcover.kernels.neighbours import among
from sarcover.models.examples import Examples
from sarcover.units.signature import CELL_PX, Signature

SAMPLES, EXAMPLES, TRIALS = 30_000, 200, 1500
# Ground is like a class if it is near this share of its examples. Fewer would let stray labels vouch for anything.
NEIGHBOUR_SHARE = 0.05
# The reach is that at which this share of the training ground is like some class, by examples that lie far from it:
# beyond APART_PX or, where a class is labelled in one small place, beyond its nearest APART_SHARE.
FAMILIAR_SHARE, APART_PX, APART_SHARE = 0.97, 96, 0.6
# No class is taken to vary by less than this, as one labelled field shows nothing of how fields differ.
LEAST_SPREAD_DB = 0.6
_PREFIX, _FAR = "familiar.", 1e15


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Signatures of each class's training ground, without their places, as `kernels.neighbours.among` takes them.

    Distances are Mahalanobis ones by each class's own spread, in units of the reach.
    """

    axes: np.ndarray
    examples: np.ndarray
    needed: np.ndarray

    @classmethod
    def learn(cls, examples: Examples, seed: int) -> "Familiarity | None":
        sample = examples.sample(SAMPLES, seed)
        if not len(sample.pixels):
            return None
        pixels = sample.pixels[
            np.argsort(random_keys(0, sample.pixels[:, 1] + (sample.pixels[:, 0] << 20), sample.pixels[:, 2]))
        ]
        chosen = np.arange(len(pixels)) < TRIALS
        for position in np.unique(sample.classes):
            chosen[np.flatnonzero(pixels[:, 3] == position)[:EXAMPLES]] = True
        pixels = pixels[chosen]
        pixels[:, 1:3] //= np.array([CELL_PX * entry.factor for entry in examples.scenes])[pixels[:, :1]]
        sources = [Signature(entry.working) for entry in examples.scenes]
        points = replace(sample, pixels=pixels).table(sources, "Describing the classes", CELL_PX).T.astype(float)
        known = ~np.isnan(points).any(axis=1)
        return cls._fitted(points[known], pixels[known]) if known.any() else None

    @classmethod
    def _fitted(cls, points: np.ndarray, cells: np.ndarray) -> "Familiarity":
        size, places = points.shape[1], cells[:, :3] * [1e4, CELL_PX, CELL_PX]
        members = [np.flatnonzero(cells[:, 3] == position)[:EXAMPLES] for position in np.unique(cells[:, 3])]
        needed = np.array([max(1, round(NEIGHBOUR_SHARE * len(own))) for own in members], np.int32)
        axes, examples = np.empty((len(members), size, size)), np.full((len(members), size, EXAMPLES), _FAR)
        nearest = np.full(min(TRIALS, len(points)), np.inf)
        for number, own in enumerate(members):
            spread = np.cov(points[own].T, bias=True) + LEAST_SPREAD_DB**2 * np.eye(size)
            axes[number] = np.linalg.inv(np.linalg.cholesky(spread))
            examples[number, :, : len(own)] = axes[number] @ points[own].T
            unlike = _squares(points[:TRIALS] @ axes[number].T, examples[number, :, : len(own)].T)
            apart = _squares(places[:TRIALS], places[own])
            rank = int(APART_SHARE * len(own))
            unlike[apart < np.minimum(np.partition(apart, rank)[:, rank, None], APART_PX**2)] = np.inf
            nearest = np.minimum(nearest, np.partition(unlike, needed[number] - 1)[:, needed[number] - 1])
        # Labels on a few pixels show less spread than their class has. A normal class's would reach this far.
        reach = max(np.quantile(nearest, FAMILIAR_SHARE), size) ** 0.5
        return cls((axes / reach).astype(np.float32), (examples / reach).astype(np.float32), needed)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], bands: int) -> "Familiarity | None":
        """None for a model that was saved without it. Raises ValueError unless the kernel can trust the shapes."""
        if _PREFIX + "axes" not in arrays:
            return None
        axes, examples, needed = (arrays[_PREFIX + own.name] for own in fields(cls))
        found = [(array.shape, array.dtype) for array in (axes, examples, needed)]
        classes, size = needed.size, bands + 1
        if found != [((classes, size, size), "f4"), ((classes, size, EXAMPLES), "f4"), ((classes,), "i4")]:
            raise ValueError("its examples of each class do not fit its description")
        if not (np.isfinite(axes).all() and np.isfinite(examples).all() and needed.min() > 0):
            raise ValueError("its examples of each class are out of range")
        return cls(axes, examples, needed)

    def arrays(self) -> dict[str, np.ndarray]:
        return {_PREFIX + own.name: getattr(self, own.name) for own in fields(self)}

    def unfamiliar(self, signatures: np.ndarray) -> np.ndarray:
        """For each cell of (measure, row, column). A missing one is not."""
        result = ~np.isnan(signatures[0])
        points = np.ascontiguousarray(signatures[:, result].T)
        result[result] = ~among(points, self.axes, self.examples, self.needed)
        return result


def _squares(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The squared distance between each two rows."""
    return (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * np.einsum("ik,jk->ij", first, second)
