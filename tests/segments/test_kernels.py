import numpy as np
import pytest
from scipy.ndimage import correlate
from skimage.measure import label

from sarcover.kernels import regions
from sarcover.kernels.anneal import RIM_PX, Annealing, anneal
from sarcover.kernels.windows import gaussian, local_means
from tests.samples import halves, speckle


def random_labels(seed):
    return np.random.default_rng(seed).integers(-1, 3, (23, 31)).astype(np.int32)


@pytest.mark.parametrize("seed", range(5))
def test_connected_pieces_equal_scikit_image(seed):
    labels = random_labels(seed)
    expected, count = label(labels, background=-1, connectivity=1, return_num=True)
    assert regions.connect(labels, np.empty(labels.size, np.int32)) == count
    assert np.array_equal(labels + 1, expected)


def test_totals_equal_bincount():
    labels, values = random_labels(0), np.random.default_rng(1).random((2, 23, 31), np.float32)
    values[:, labels < 0] = np.nan
    kept = labels >= 0
    expected = [np.bincount(labels[kept], weights) for weights in (None, *values[:, kept])]
    np.testing.assert_allclose(regions.totals(labels, values, 3), np.transpose(expected), rtol=1e-6)


def test_edges_are_the_sides_between_regions():
    labels, edges = np.int32([[0, 0, 1], [2, -1, 1], [2, 1, 1]]), np.empty((19, 3), np.int32)
    assert sorted(edges[: regions.find_edges(labels, edges)].tolist()) == [[0, 1, 1], [0, 2, 1], [2, 1, 1]]


@pytest.mark.parametrize(
    ("margin", "largest", "merged"), [(1.01, np.inf, True), (0.99, np.inf, False), (2, 399, False)]
)
def test_regions_merge_just_when_the_likelihood_allows(margin, largest, merged):
    sizes, means, looks = np.array([100, 300]), np.array([[1, 5], [1.3, 4]]), np.array([3.0, 2.0])
    loss = looks @ (400 * np.log(sizes @ means / 400) - sizes @ np.log(means))
    sums, edges = np.column_stack([sizes, means * sizes[:, None]]), np.int32([[0, 1, 12], [1, 0, 8]])
    numbers, left = regions.merge(sums, edges, looks, margin * loss / (20 + 5), 5.0, float(largest))
    assert (numbers.tolist(), left) == (([0, 0], 0) if merged else ([0, 1], 1))
    assert sums[0].tolist() == ([400, 490, 1700] if merged else [100, 100, 500])


def test_annealing_moves_a_boundary_to_the_edge():
    truth = halves((60, 60), 0, 1)
    power = np.pad(speckle(1 + 3 * truth)[None], ((0, 0), (RIM_PX, RIM_PX), (RIM_PX, RIM_PX)))
    labels = np.pad(np.roll(truth, 6, 1) * (np.arange(60) > 6), RIM_PX, constant_values=-1).astype(np.int32)
    anneal(labels, power, np.array([4.0]), regions.totals(labels, power, 2), Annealing(60, 2, 0.5, 1, 20), 0)
    assert (labels[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX] == truth).mean() > 0.995
    assert np.count_nonzero(labels < 0) == 70 * 70 - 60 * 60


@pytest.mark.parametrize(("sigma", "missing"), [(0.5, 0), (1, 0.2), (4, 0), (4, 0.2)])
def test_gaussian_means_equal_scipy(sigma, missing):
    random, weights = np.random.default_rng(0), gaussian(sigma)
    values, radius = random.random((50, 61), np.float32), len(weights) // 2
    values[random.random(values.shape) < missing] = np.nan
    total, weight = (
        correlate(part, np.outer(weights, weights)) for part in (np.nan_to_num(values), 1.0 * (values >= 0))
    )
    expected = (total / weight + 0 * values)[radius:-radius, radius:-radius]
    np.testing.assert_allclose(local_means([values], weights)[0], expected, rtol=1e-5)
