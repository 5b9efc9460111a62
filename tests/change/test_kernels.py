import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow
from scipy.stats import chi2

from sarcover.assess.change.detection import log_tail
from sarcover.assess.change.noise import SIDES_PX, measure_noise
from sarcover.kernels import outlines
from tests.change.pairs import dates, ground, planted

SIDE, CELLS = 4, (7, 9)


@pytest.fixture
def chosen():
    return np.pad(np.random.default_rng(0).random(np.subtract(CELLS, 2)) < 0.7, 1)


def pixels(cells):
    return cells.repeat(SIDE, -2).repeat(SIDE, -1)


def test_sums_and_gains_equal_plain_ones(chosen):
    random = np.random.default_rng(1)
    *planes, weights = random.normal(size=(3, *pixels(chosen).shape)).astype(np.float32)
    planes, runs = np.array(planes), outlines.runs_of(chosen)
    plain = np.array([weights, *(weights * planes), (weights * planes**2).sum(axis=0)])
    plain = plain.reshape(4, CELLS[0], SIDE, CELLS[1], SIDE).sum(axis=(2, 4)) * chosen
    np.testing.assert_allclose(outlines.cell_sums(planes, weights, SIDE, runs), plain, atol=1e-4)

    terms, gains = random.uniform(0.5, 1.5, (4, *CELLS)).astype(np.float32), np.ones_like(weights)
    outlines.add_gains(planes, terms[:, chosen].T.copy(), SIDE, runs, gains)
    a, b, constant, limit = pixels(terms)
    expected = 1 + np.clip(a * planes[0] + b * planes[1] + constant, -limit, limit) * pixels(chosen)
    np.testing.assert_allclose(gains, expected, atol=1e-5)


def test_the_cut_is_the_minimum_cut(chosen):
    random, free = np.random.default_rng(2), pixels(chosen)
    gains, valid = random.integers(-25, 26, free.shape) / 10, random.random(free.shape) > 0.05
    start = pixels(random.random(CELLS) < 0.5)
    inside = start.astype(np.float32)
    outlines.cut(gains.astype(np.float32), valid.astype(np.float32), inside, chosen, 2000)
    inside = inside > 0.5
    assert (inside == start)[~free].all()

    numbers, source, sink = np.arange(free.size).reshape(free.shape), free.size, free.size + 1
    pulls = np.where(free, np.rint(10 * gains), np.where(start, 10**6, -(10**6))).astype(int)
    capacity = np.zeros((sink + 1, sink + 1), np.int32)
    capacity[source, :source], capacity[:source, sink] = np.maximum(pulls, 0).ravel(), np.maximum(-pulls, 0).ravel()
    cost = np.abs(pulls)[inside != (pulls > 0)].sum()
    for a, b in (np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1]):
        capacity[numbers[a], numbers[b]] = capacity[numbers[b], numbers[a]] = sides = 5 * valid[a] + 5 * valid[b]
        cost += sides[inside[a] != inside[b]].sum()
    assert cost == maximum_flow(csr_array(capacity), source, sink).flow_value


@pytest.mark.parametrize("degrees", [1, 2, 3, 8])
def test_the_tail_is_a_close_upper_bound(degrees):
    scores = np.array([0, 1, 5, 30, 100, 600.0])
    gap = log_tail(scores, degrees) - chi2.logsf(scores, degrees)
    assert gap.min() > -1e-8
    assert gap[3:].max() < 0.05


@pytest.mark.parametrize("smoothing_px", [0, 0.85])
def test_noise_is_measured_through_texture_and_strong_change(smoothing_px):
    signs = planted(seed=1, every=51)
    logs = np.log(dates(ground("textured"), signs, 1, change_db=8, smoothing_px=smoothing_px))
    noise = measure_noise([logs[:, None]], np.ones((2, 1)))
    alone = np.diff(np.log(dates(1, np.zeros((512, 512)), 2, smoothing_px=smoothing_px)), axis=0)
    for side in 4, 8:
        true = alone.reshape(-1, side, 512 // side, side).mean(axis=(1, 3)).std()
        measured = np.sqrt(noise.covariance[0, 0]) * noise.spreads[SIDES_PX.index(side)] / side
        assert 0.95 < measured / true < 1.25
