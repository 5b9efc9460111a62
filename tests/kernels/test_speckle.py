import json

import numpy as np
import pytest

from sarcover.kernels.lee_sigma import lee_sigma
from sarcover.kernels.windows import variation
from sarcover.radar.speckle import sigma_range
from tests.samples import halves, speckle


def filtered(power, looks, bright=np.inf):
    out = np.empty_like(power)
    lee_sigma(looks, sigma_range(looks), bright, np.pad(power, 3, constant_values=np.nan), out)
    return out


def plain_lee_sigma(power, looks, bright):
    def estimate(value, samples, noise):
        mean, variance = samples.mean(), samples.var(ddof=1) if len(samples) > 1 else 0
        weight = max(0, (variance - mean**2 * noise) / (1 + noise)) / variance if variance else 0
        return mean + weight * (value - mean)

    def around(row, col, radius):
        return padded[row + 4 - radius : row + 5 + radius, col + 4 - radius : col + 5 + radius]

    low, high, deviation = sigma_range(looks)
    padded, out = np.pad(power.astype(float), 4, constant_values=np.nan), power.astype(float)
    for row, col in zip(*np.nonzero(~np.isnan(power)), strict=True):
        value, near, window = power[row, col], around(row, col, 1), around(row, col, 3)
        neighbours = [around(row + down, col + across, 1) for down in (-1, 0, 1) for across in (-1, 0, 1)]
        if value > bright and any(part[1, 1] > bright and (part > bright).sum() > 5 for part in neighbours):
            continue
        prior = estimate(value, near[~np.isnan(near)], 1 / looks)
        chosen = window[(window >= low * prior) & (window <= high * prior)]
        out[row, col] = estimate(value, chosen, deviation**2) if len(chosen) else value
    return out


@pytest.mark.parametrize("looks", [1, 2.5, 4.4, 30])
def test_lee_sigma_equals_the_plain_formula(looks):
    power = speckle(halves((30, 37), 0.01, 0.2), looks)
    power[10:14, 8:12] *= 500
    power[np.random.default_rng(1).random(power.shape) < 0.1] = np.nan
    np.testing.assert_allclose(filtered(power, looks, 0.5), plain_lee_sigma(power, looks, 0.5), rtol=2e-4)


@pytest.mark.parametrize("looks", [1, 3, 4.4])
def test_lee_sigma_smooths_a_field_and_keeps_its_mean(looks):
    power = speckle(np.full((300, 300), 0.1), looks)
    result = filtered(power, looks)
    assert result.mean() == pytest.approx(power.mean(), rel=0.02)
    assert result.std() < 0.45 * power.std()


def test_lee_sigma_keeps_a_point_target_and_an_edge():
    power = speckle(halves((200, 40), 0.01, 0.2))
    power[20:23, 8:11] = np.arange(10, 19).reshape(3, 3)
    result = filtered(power, 4, bright=1)
    assert np.array_equal(result[20:23, 8:11], power[20:23, 8:11])
    assert np.median(result[:, 18]) < 0.013
    assert np.median(result[:, 21]) > 0.17


@pytest.mark.parametrize("looks", [0.5, 1, 4.4, 100])
def test_the_sigma_range_holds_nine_tenths_of_speckle_with_a_mean_of_one(looks):
    low, high, deviation = sigma_range(looks)
    draws = np.random.default_rng(0).gamma(looks, 1 / looks, 1_000_000)
    inside = draws[(draws >= low) & (draws <= high)]
    assert (len(inside) / len(draws), inside.mean(), inside.std()) == pytest.approx((0.9, 1, deviation), abs=0.005)


def test_the_sigma_range_agrees_with_snap(real_data):
    tables = json.loads((real_data / "vectors" / "snap_lee_sigma_tables.json").read_text())["intensity"]
    for looks, rows in tables.items():
        assert sigma_range(float(looks)) == pytest.approx(rows["0.9"], abs=0.01)


@pytest.mark.parametrize("window", [3, 15])
def test_variation_equals_numpy_beside_a_very_bright_target(window):
    power = speckle(np.full((24, 45), 1e-4))
    power[3, 3] = 1e4
    power[np.random.default_rng(1).random(power.shape) < 0.1] = np.nan
    padded, out = np.pad(power, window // 2, constant_values=np.nan), np.empty_like(power)
    variation(padded, window, out)
    windows = np.lib.stride_tricks.sliding_window_view(padded.astype(float), (window, window))
    expected = np.nanstd(windows, (2, 3), ddof=1) / np.nanmean(windows, (2, 3))
    np.testing.assert_allclose(out, np.where(np.isnan(power), np.nan, expected), rtol=1e-5)
