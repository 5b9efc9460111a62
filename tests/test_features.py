import json
import pickle

import numpy as np
import pytest
import rasterio
from scipy.ndimage import gaussian_filter

import sarcover as sc
from tests.kernels.test_glcm import reference
from tests.samples import base_power, patchwork, read_raster, speckle, write_raster

PAPER = ["db", "divergence", *(f"glcm_{n}" for n in ("energy", "correlation", "homogeneity", "contrast", "variance"))]


def test_writes_a_described_cog(cli, tmp_path):
    scene = write_raster(tmp_path / "s.tif", np.stack([base_power((600, 40))] * 2), ["Sigma0_VV", "Sigma0_VH"])
    cli("features", scene, "--features", "db,divergence,glcm", "-o", tmp_path / "f.tif")
    with rasterio.open(tmp_path / "f.tif") as dataset, rasterio.open(scene) as source:
        assert list(dataset.descriptions) == [f"{band}_{name}" for band in ("VV", "VH") for name in PAPER]
        assert dataset.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert dataset.overviews(1) == [2]
        assert np.isnan(dataset.nodata)
        assert (dataset.crs, dataset.transform) == (source.crs, source.transform)
        assert json.loads(dataset.tags()["sarcover_request"]) == {"verb": "features", "scene": "s.tif"}


def test_glcm_equals_scikit_image_across_block_and_image_edges(cli, tmp_path):
    power = patchwork(40, 7)[0]
    power[20:23, 14:19] = np.nan
    scene = write_raster(tmp_path / "s.tif", power)
    options = "--speckle", "none", "--glcm-range", "-25,0", "--glcm-measures", "all", "--block-size", 16
    names = cli("features", scene, "--features", "glcm", *options, "-o", tmp_path / "f.tif")["bands"]
    found = read_raster(tmp_path / "f.tif")
    grey = np.nan_to_num(np.clip(np.floor((10 * np.log10(power) + 25) / 25 * 32), 0, 31), nan=-1)
    grey = np.pad(grey.astype(int), 4, constant_values=-1)
    for row in 0, 15, 16, 19, 31, 32, 39:
        for col in 0, 1, 15, 16, 17, 39:
            expected = reference(grey[row : row + 9, col : col + 9], 32)
            assert found[:, row, col] == pytest.approx([expected[name[8:]] for name in names], abs=1e-4)


def test_db_is_ten_log_power():
    power = base_power()
    found = sc.compute_features(sc.read_scene(power), features="db", speckle="none").to_numpy()[0]
    np.testing.assert_allclose(found, 10 * np.log10(power.astype(float)), atol=1e-5)


def test_divergence_is_zero_on_pure_speckle_and_high_on_texture():
    means = np.full((256, 256), 0.1)
    means[:, 128:] *= np.random.default_rng(1).gamma(1, 1, (256, 128))
    found = sc.compute_features(sc.read_scene(speckle(means)), features="divergence").to_numpy()[0]
    assert found[:, :120].mean() == pytest.approx(0, abs=0.015)
    assert found[:, 136:].mean() > 0.6


@pytest.mark.parametrize(("binning", "even"), [("equal-count", True), ("equal-width", False)])
def test_equal_count_levels_are_equally_full(binning, even):
    scene = sc.read_scene(speckle(np.full((200, 200), 0.1)))
    stack = sc.compute_features(scene, speckle="none", glcm_levels=8, glcm_binning=binning)
    counts = np.bincount(np.searchsorted(stack.edges[0], 10 * np.log10(scene.to_numpy()).ravel()))
    assert (counts.max() < 1.02 * counts.min()) == even
    assert np.allclose(np.diff(stack.edges[0], 2), 0, atol=1e-4) != even


def test_block_size_and_workers_change_no_bit():
    power = np.stack([patchwork(150, seed=seed)[0] for seed in (0, 1)])
    power[:, 40:60, 30:90] = np.nan
    results = []
    for workers, block_px in (1, 512), (2, 64), (3, 37):
        with sc.running(workers=workers, block_px=block_px):
            results.append(sc.compute_features(sc.read_scene(power), glcm_measures="all").to_numpy())
    assert all(np.array_equal(result, results[0], equal_nan=True) for result in results)
    assert np.array_equal(np.isnan(results[0]).any(axis=0), np.isnan(power[0]))


def test_a_filtered_scene_is_not_filtered_again(cli, base_scene, tmp_path):
    cli("features", base_scene, "--features", "db", "-o", tmp_path / "once.tif")
    again = cli("features", tmp_path / "once.tif", "--features", "db", "-o", tmp_path / "twice.tif")
    assert any("already filtered" in text for text in again["notes"])
    np.testing.assert_allclose(read_raster(tmp_path / "twice.tif"), read_raster(tmp_path / "once.tif"), atol=1e-4)


def test_a_chain_of_steps_pickles_as_a_description(tmp_path):
    stack = sc.compute_features(sc.read_scene(write_raster(tmp_path / "s.tif", base_power((300, 300)))))
    description = pickle.dumps(stack)
    assert len(description) < 10_000
    assert np.array_equal(pickle.loads(description).to_numpy(), stack.to_numpy())


@pytest.mark.parametrize("looks", [1, 2.5, 4.4, 12])
def test_looks_are_estimated_from_homogeneous_ground(looks):
    means = np.random.default_rng(0).uniform(0.01, 0.3, (12, 12)).repeat(43, 0).repeat(43, 1)
    means[:, :300] *= np.random.default_rng(1).gamma(1.5, 1 / 1.5, (516, 300))
    assert sc.read_scene(speckle(means, looks)).bands[0].looks == pytest.approx(looks, rel=0.08)


def test_looks_of_correlated_speckle():
    fields = gaussian_filter(np.random.default_rng(0).normal(size=(8, 400, 400)), (0, 0.7, 0.7))
    assert sc.read_scene((fields**2).mean(axis=0)).bands[0].looks == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--features", "db,gabor"], "db, divergence, glcm"),
        (["--glcm-window", 8], "odd"),
        (["--glcm-distance", 9], "less than glcm_window"),
        (["--glcm-range", "0,-25"], "low to high"),
        (["--glcm-range", "5"], "two numbers"),
        (["--glcm-levels", 1000], "256"),
        (["--speckle", "wiener"], "lee-sigma"),
        (["--looks", 0], "looks"),
    ],
)
def test_bad_settings_are_refused(cli, base_scene, tmp_path, options, words):
    assert words in cli.refuses("features", base_scene, *options, "-o", tmp_path / "f.tif")
    assert not list(tmp_path.iterdir())
