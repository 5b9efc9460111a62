import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

from sarcover.features.definition import MEASURES as OFFERED
from sarcover.kernels.glcm import MEASURES, glcm
from sarcover.kernels.quantise import quantise


def reference(window, levels, distance=1):
    """scikit-image's measures of one window. Missing pixels get a level of their own, which is then cut out."""
    marked = np.where(window < 0, levels, window).astype(np.uint16)
    matrices = [
        graycomatrix(marked, [distance * (2**0.5 if turn % 2 else 1)], [turn * np.pi / 4], levels + 1, symmetric=True)
        for turn in range(4)
    ]
    counts = np.concatenate(matrices, axis=3)[:levels, :levels].astype(float)
    counts = counts[..., counts.sum(axis=(0, 1, 2)) > 0]
    shares = counts / counts.sum(axis=(0, 1))
    found = {name: graycoprops(shares, name.replace("asm", "ASM")).mean() for name in MEASURES if name != "maximum"}
    return found | {"maximum": shares.max(axis=(0, 1)).mean()}


@pytest.mark.parametrize(
    ("window", "levels", "distance", "missing"),
    [(9, 32, 1, 0), (9, 32, 1, 0.3), (3, 2, 1, 0), (5, 8, 4, 0), (15, 4, 2, 0.1), (17, 64, 3, 0), (41, 256, 1, 0.02)],
)
def test_equals_scikit_image(window, levels, distance, missing):
    random = np.random.default_rng(window)
    shape = (7, 9) if levels < 256 else (3, 2)
    grey = random.integers(levels, size=(shape[0] + window - 1, shape[1] + window - 1)).astype(np.int16)
    grey[: window // 2] //= levels // 2
    grey[random.random(grey.shape) < missing] = -1
    found = glcm(grey, levels, window, distance, MEASURES)
    for row, col in np.ndindex(shape):
        part = grey[row : row + window, col : col + window]
        if part[window // 2, window // 2] < 0:
            assert np.isnan(found[:, row, col]).all()
        else:
            expected = reference(part, levels, distance)
            assert found[:, row, col] == pytest.approx([expected[name] for name in MEASURES], abs=1e-4, rel=1e-6)


@pytest.mark.parametrize("window", [9, 15, 17, 41])
def test_a_constant_window_does_not_overflow_the_packed_counts(window):
    grey = np.full((window + 5, window + 2), 255, np.int16)
    found = dict(zip(MEASURES, glcm(grey, 256, window, 1, MEASURES)[:, 4, 1], strict=True))
    assert found == pytest.approx(reference(grey[:window, :window], 256), abs=1e-4)


def test_a_lone_pixel_counts_as_a_constant_window():
    grey = np.full((9, 9), -1, np.int16)
    grey[4, 4] = 7
    found = dict(zip(MEASURES, glcm(grey, 32, 9, 1, MEASURES)[:, 0, 0], strict=True))
    assert found == pytest.approx(reference(np.full((9, 9), 7), 32), abs=1e-6)


def test_measures_come_in_the_order_asked_for():
    grey = np.random.default_rng(0).integers(32, size=(20, 20)).astype(np.int16)
    assert set(OFFERED) == set(MEASURES)
    assert np.array_equal(glcm(grey, 32, 9, 1, ["mean", "energy"]), glcm(grey, 32, 9, 1, MEASURES)[[7, 0]])


@pytest.mark.parametrize("count", [1, 2, 31, 32, 255])
def test_quantise_equals_searchsorted(count):
    random = np.random.default_rng(count)
    edges = np.sort(random.normal(size=count)).astype(np.float32)
    values = np.concatenate([random.normal(size=3000), edges, [-1e30, 1e30]]).astype(np.float32)
    assert np.array_equal(quantise(values, edges), np.searchsorted(edges, values, side="right"))
    assert quantise(np.float32([np.nan]), edges) == -1
