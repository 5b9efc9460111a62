"""scikit-learn's and XGBoost's trees as the node arrays that the prediction kernel reads.

Both are trained on features that are already bytes.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sarcover.kernels.trees import Trees


class Tree(NamedTuple):
    """One tree in the layout of `Trees`, with a row of `values` for each leaf, in the order of the nodes."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    values: np.ndarray
    target: int = -1


def from_sklearn(forest: Any) -> list[Tree]:
    """A fitted forest's trees. Their values are class shares, in the order of `forest.classes_`."""
    return [
        _renumber(tree.children_left, tree.children_right, tree.feature, np.floor(tree.threshold), tree.value[:, 0])
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    ]


def from_xgboost(booster: Any) -> tuple[list[Tree], np.ndarray]:
    """A multi-class booster's trees, class by class, and the margins that they start from."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    model = learner["gradient_booster"]["model"]
    trees = []
    for tree, target in zip(model["trees"], model["tree_info"], strict=True):
        # XGBoost goes left below the condition, which in a leaf is the leaf's value.
        keys = "left_children", "right_children", "split_indices", "split_conditions"
        left, right, feature, conditions = (np.array(tree[key]) for key in keys)
        converted = _renumber(left, right, feature, np.ceil(conditions) - 1, conditions[:, None])
        trees.append(converted._replace(target=target))
    parameters = learner["learner_model_param"]
    base = np.broadcast_to(json.loads(parameters["base_score"]), int(parameters["num_class"]))
    return sorted(trees, key=lambda tree: tree.target), base


def join(trees: Sequence[Tree], base: np.ndarray) -> tuple[Trees, float]:
    """The trees as one ensemble with integer leaves, and the number of those integers to 1.0."""
    largest = np.abs(base).astype(np.float64)
    for tree in trees:
        largest[slice(None) if tree.target < 0 else tree.target] += np.abs(tree.values).max()
    scale = 2.0 ** np.floor(np.log2((2**31 - 1 - len(trees)) / max(largest.max(), 1)))

    # Most leaves of a forest are pure or hold a few samples, so many share a row. A random linear hash
    # finds them far sooner than sorting the rows would.
    def rows(tree: Tree) -> np.ndarray:
        return np.rint(tree.values.astype(np.float64) * scale).astype(np.int32)

    mixer = np.random.default_rng(0).integers(2**63, size=trees[0].values.shape[1])
    _, first, leaf_rows = np.unique(np.concatenate([rows(tree) @ mixer for tree in trees]), True, True)
    # Rows stay in the order of their first use, which keeps each tree's own together in the cache.
    order = np.argsort(first)
    is_first = np.zeros(len(leaf_rows), bool)
    is_first[first] = True
    per_tree = np.split(is_first, np.cumsum([len(tree.values) for tree in trees])[:-1])
    feature, left = (np.concatenate([getattr(tree, name) for tree in trees]) for name in ("feature", "left"))
    left[feature < 0] = np.argsort(order)[leaf_rows]
    ensemble = Trees(
        np.cumsum([0, *(len(tree.left) for tree in trees)], dtype=np.int32),
        feature,
        np.concatenate([tree.threshold for tree in trees]),
        left,
        np.concatenate([rows(tree)[new] for tree, new in zip(trees, per_tree, strict=True)]),
        np.array([tree.target for tree in trees], np.int32),
        np.rint(base * scale).astype(np.int32),
    )
    return ensemble, float(scale)


def _renumber(
    left: np.ndarray, right: np.ndarray, feature: np.ndarray, threshold: np.ndarray, values: np.ndarray
) -> Tree:
    """Number the nodes level by level, which puts each right child after its left one."""
    levels = [np.zeros(1, np.intp)]
    while (parents := levels[-1][left[levels[-1]] >= 0]).size:
        levels.append(np.column_stack([left[parents], right[parents]]).ravel())
    order = np.concatenate(levels)
    leaf = left[order] < 0
    return Tree(
        np.where(leaf, -1, feature[order]).astype(np.int16),
        np.where(leaf, 0, threshold[order]).astype(np.uint8),
        (2 * np.cumsum(~leaf) - 1).astype(np.int32),
        values[order[leaf]].astype(np.float32),
    )
