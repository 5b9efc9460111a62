"""The classical speckle filters, against published vectors and their definitions worked out pixel by pixel."""

import json

import numpy as np
import pytest

import sarcover as sc
from sarcover.kernels.refined_lee import refined_lee
from sarcover.kernels.speckle import boxcar, frost, gamma_map, lee, median
from sarcover.radar.speckle import FILTERS
from tests.samples import halves, speckle, write_raster

KERNELS = {kernel.__name__: kernel for kernel in (boxcar, median, lee, gamma_map, frost, refined_lee)}


def filtered(name, power, window, looks):
    padded = np.pad(np.float32(power), window // 2, constant_values=np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        return KERNELS[name](padded, window, 1 / looks)


def moments(values):
    valid = values[~np.isnan(values)]
    return valid.mean(), (valid.var(ddof=1) if len(valid) > 1 else 0) / valid.mean() ** 2


def plain_refined_lee(window, looks):
    blocks = {(row, col): window[2 * row + 2 :, 2 * col + 2 :][:3, :3] for row in (-1, 0, 1) for col in (-1, 0, 1)}
    calm = sorted(moments(block)[1] for block in blocks.values() if not np.isnan(block).any())[:5]
    noise, chosen = np.mean(calm) if calm else 1 / looks, window
    if not np.isnan(window).any():
        means = {place: block.mean() for place, block in blocks.items()}
        pairs = [((row, col), (-row, -col)) for row, col in ((0, -1), (-1, 1), (-1, 0), (-1, -1))]
        edge = max(pairs, key=lambda pair: abs(means[pair[0]] - means[pair[1]]))
        side = min(reversed(edge), key=lambda place: abs(means[place] - means[0, 0]))
        chosen = np.array(
            [
                window[row + 3, col + 3]
                for row, col in np.array([*np.ndindex(7, 7)]) - 3
                if np.dot((row, col), side) >= 0
            ]
        )
        assert len(chosen) == 28
    mean, spread = moments(chosen)
    return mean + (max(0, spread - noise) / (1 + noise) / spread if spread else 0) * (window[3, 3] - mean)


def plain(name, window, looks):
    radius = len(window) // 2
    own, valid, (mean, spread), noise = window[radius, radius], ~np.isnan(window), moments(window), 1 / looks
    if name == "refined_lee":
        return plain_refined_lee(window, looks)
    if name == "median":
        return sorted(window[valid])[valid.sum() // 2]
    if name == "frost":
        distance = np.abs(np.indices(window.shape) - radius).max(axis=0)
        return np.average(window[valid], weights=np.exp(-2 * spread * distance[valid]))
    if name == "boxcar" or spread <= noise:
        return mean
    if name == "lee":
        return mean + (1 - noise / spread) * (own - mean)
    if spread >= 2 * noise:
        return own
    shape = (1 + noise) / (spread - noise)
    return np.roots([shape, -(shape - looks - 1) * mean, -looks * mean * own]).max()


@pytest.mark.parametrize("name", KERNELS)
def test_kernels_match_snaps_vectors(real_data, name):
    cases = json.loads((real_data / "vectors/snap_speckle_filters.json").read_text())["cases"]
    (case,) = (case for case in cases if case["filter"] in (name, f"{name}_snap14"))
    result = filtered(name, case["input"], case["params"]["size"], looks=1)
    np.testing.assert_allclose(result, case["expected"], atol=1e-4, rtol=0)


@pytest.mark.parametrize("looks", [1, 4.4])
@pytest.mark.parametrize(
    ("name", "window"), [*((name, 7) for name in KERNELS), *((name, 3) for name in KERNELS if name != "refined_lee")]
)
def test_kernels_equal_their_definitions(name, window, looks):
    power = speckle(halves((24, 27), 0.01, 0.2), looks)
    power[5:7, 4:6] *= 500
    power[14:][np.random.default_rng(1).random((10, 27)) < 0.2] = np.nan
    power[17:, :7], power[20, 3] = np.nan, 0.3
    padded, expected = np.pad(power.astype(float), window // 2, constant_values=np.nan), power.astype(float)
    for row, col in zip(*np.nonzero(~np.isnan(power)), strict=True):
        expected[row, col] = plain(name, padded[row : row + window, col : col + window], looks)
    np.testing.assert_allclose(filtered(name, power, window, looks), expected, rtol=2e-4)


@pytest.mark.parametrize("name", KERNELS)
def test_a_constant_field_is_unchanged(name):
    np.testing.assert_allclose(filtered(name, np.full((12, 12), 1e-5), 7, 4), 1e-5, rtol=1e-5)


@pytest.mark.parametrize("looks", [1, 2, 4.4, 10])
@pytest.mark.parametrize("name", FILTERS)
def test_every_filter_smooths_a_field_and_keeps_its_mean(tmp_path, name, looks):
    power = speckle(np.full((200, 200), 0.1), looks, seed=3)
    result = sc.prepare(write_raster(tmp_path / "field.tif", power, ["VV"]), speckle=name).to_numpy()
    assert result.mean() == pytest.approx(power.mean(), rel=0.02)
    assert result.std() < 0.5 * power.std()
