import subprocess
import sys

import numpy as np
import pytest

from sarcover.kernels import trees as kernel
from sarcover.models import conversion
from sarcover.models.ensemble import Ensemble
from sarcover.models.tree_learners import Boosting, Forest


def problem(classes, count, seed):
    """Byte features that tell classes apart only in part, so that votes are close."""
    random = np.random.default_rng(seed)
    truth = np.arange(count) % classes
    centres = np.random.default_rng(0).uniform(40, 215, (classes, 6))
    return np.clip(random.normal(centres[truth], 45), 0, 255).astype(np.uint8), truth


def probabilities(trees, scale, features):
    edges = np.tile(np.arange(1, 256, dtype=np.float32), (features.shape[1], 1))
    return Ensemble(edges, trees, scale).score(np.ascontiguousarray(features.T, np.float32))[1].T


@pytest.mark.parametrize(("classes", "depth", "count"), [(2, 1, 9), (2, 6, 40), (7, 12, 130), (8, 7, 33), (19, 30, 70)])
def test_equals_scikit_learn(classes, depth, count):
    training, truth = problem(classes, 2000, 1)
    forest = Forest(depth=depth).estimator(len(truth), count, 0).fit(training, truth)
    trees, scale = conversion.join(conversion.from_sklearn(forest), np.zeros(classes))
    features, _ = problem(classes, 2 * kernel.BATCH + 77, 2)
    expected = forest.predict_proba(features)
    assert np.array_equal(kernel.classify(kernel.plan(trees), features.T), forest.predict(features))
    np.testing.assert_allclose(probabilities(trees, scale, features), expected, atol=1e-6)


@pytest.mark.parametrize(("classes", "depth"), [(2, 6), (7, 6), (3, 2), (11, 9)])
def test_equals_xgboost(classes, depth):
    training, truth = problem(classes, 2000, 1)
    # Unequal classes, so that the margins start from something other than zero.
    truth[:700] = 0
    booster = Boosting(trees=25, depth=depth).booster(training.astype(np.float32), truth, None, 0)
    trees, scale = conversion.join(*conversion.from_xgboost(booster))
    features, _ = problem(classes, kernel.BATCH + 77, 2)
    expected = booster.inplace_predict(features.astype(np.float32))
    assert np.array_equal(kernel.classify(kernel.plan(trees), features.T), expected.argmax(axis=1))
    np.testing.assert_allclose(probabilities(trees, scale, features), expected, atol=1e-5)


def test_a_late_majority_is_not_missed_by_leaving_early():
    def votes(winner, count):
        leaf = np.int16([-1]), np.uint8([0]), np.int32([0]), np.eye(2, dtype=np.float32)[[winner]]
        return [conversion.Tree(*leaf)] * count

    for first, second, expected in (64, 65, 1), (64, 64, 0), (65, 64, 0):
        trees, _ = conversion.join(votes(0, first) + votes(1, second), np.zeros(2))
        assert kernel.classify(kernel.plan(trees), np.zeros((1, 5), np.uint8)).tolist() == [expected] * 5
    tie, _ = conversion.join(votes(1, 64) + votes(0, 64), np.zeros(2))
    assert kernel.classify(kernel.plan(tie), np.zeros((1, 1), np.uint8)) == 0


def test_kernels_import_without_gdal():
    code = (
        "import sys, pkgutil, importlib, sarcover.kernels as k\n"
        "for module in pkgutil.iter_modules(k.__path__): importlib.import_module('sarcover.kernels.' + module.name)\n"
        "print(sorted({'numba', 'rasterio', 'pyproj', 'pyogrio'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "['numba']\n"
