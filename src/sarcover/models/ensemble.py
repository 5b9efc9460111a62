"""A fitted ensemble of trees, and the bytes that it sees in place of features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sarcover.kernels import trees as kernel
from sarcover.kernels.quantise import quantise
from sarcover.radar.survey import percentiles

BIN_EDGES = 255


def fit_bins(table: np.ndarray, quantiles: int) -> np.ndarray:
    """Edges that cut each feature into at most 256 bins, as (feature, edge), padded with infinity.

    Some are quantiles, which resolve dense values. The rest are evenly spaced, which puts some in the empty stretch
    between two classes.
    """
    edges = np.full((len(table), BIN_EDGES), np.inf, np.float32)
    for row, values in zip(edges, table, strict=True):
        low, *dense, high = percentiles(values, [0.05, *np.linspace(0, 100, quantiles + 2)[1:-1], 99.95])
        distinct = np.unique(np.array([*dense, *np.linspace(low, high, BIN_EDGES - quantiles)], np.float32))
        row[: len(distinct)] = distinct
    return edges


def to_bins(table: np.ndarray, edges: np.ndarray) -> np.ndarray:
    bins = np.empty(table.shape, np.uint8)
    for row, values, own_edges in zip(bins, table, edges, strict=True):
        row[:] = quantise(values, own_edges)
    return bins


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Trees over binned features. `scale` is the integer sum that stands for 1.0.

    The sums of trees that each score every class are votes; those of boosted trees are log-odds.
    """

    edges: np.ndarray
    trees: kernel.Trees
    scale: float

    @cached_property
    def plan(self) -> kernel.Plan:
        return kernel.plan(self.trees)

    def classify(self, table: np.ndarray) -> np.ndarray:
        """The winning class of each column of a table of (feature, pixel)."""
        return kernel.classify(self.plan, to_bins(table, self.edges))

    def score(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The winning classes, and every class's probability as (class, pixel)."""
        sums = kernel.sums(self.plan, to_bins(table, self.edges))
        return sums.argmax(axis=1), self._probabilities(sums)

    def evidence(self, table: np.ndarray) -> np.ndarray:
        """The probabilities. Neighbouring pixels' features overlap, so they are averaged and never multiplied."""
        return self._probabilities(kernel.sums(self.plan, to_bins(table, self.edges)))

    def pool(self, totals: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        return totals / pixels

    def arrays(self) -> dict[str, np.ndarray]:
        return {"bin_edges": self.edges, "scale": np.array([self.scale]), **self.trees._asdict()}

    def _probabilities(self, sums: np.ndarray) -> np.ndarray:
        scores = np.ascontiguousarray(sums.T, np.float32) / np.float32(self.scale)
        if self.trees.targets[0] >= 0:
            scores = np.exp(scores - scores.max(axis=0))
        return scores / sum(scores)

    def check(self, features: int, classes: int) -> None:
        """Raise ValueError unless the kernel can walk these arrays without leaving them or looping."""
        trees = self.trees
        expected = {
            "starts": "int32",
            "feature": "int16",
            "threshold": "uint8",
            "left": "int32",
            "values": "int32",
            "targets": "int32",
            "base": "int32",
        }
        for name, dtype in expected.items():
            array = getattr(trees, name)
            _require(
                array.dtype == dtype and array.ndim == 1 + (name == "values") and array.size > 0, f"the type of {name}"
            )
        sizes: np.ndarray = np.diff(trees.starts.astype(np.int64))
        nodes = len(trees.left)
        _require(self.edges.shape == (features, BIN_EDGES) and self.edges.dtype == "float32", "the bins")
        _require(0 < self.scale < np.inf, "the scale")
        _require(
            len(trees.feature) == len(trees.threshold) == nodes == trees.starts[-1] and trees.starts[0] == 0,
            "the node count",
        )
        _require(len(sizes) == len(trees.targets) and sizes.min() > 0 and sizes.max() < 2**23, "a tree's size")
        boosted = trees.targets[0] >= 0
        _require(((trees.targets >= 0) == boosted).all() and trees.targets.max() < classes, "a tree's class")
        _require(len(trees.base) == classes and trees.values.shape[1] == (1 if boosted else classes), "the class count")
        _require(trees.feature.max() < features, "a feature's number")
        leaf = trees.feature < 0
        own = np.arange(nodes, dtype=np.int32) - np.repeat(trees.starts[:-1], sizes)
        lowest, beyond = (
            np.where(leaf, 0, own + 1),
            np.where(leaf, len(trees.values), np.repeat(sizes.astype(np.int32) - 1, sizes)),
        )
        _require(((trees.left >= lowest) & (trees.left < beyond)).all(), "a node's child")


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} is out of range")
