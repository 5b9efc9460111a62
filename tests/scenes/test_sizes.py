"""From a few pixels to a whole swath."""

import numpy as np
import pytest
import rasterio

import sarcover as sc
from tests.samples import CRS, TRANSFORM, base_power, halves
from tests.scenes.inputs import accuracy, train


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (5, 7), (97, 131)])
def test_every_pixel_of_a_small_scene_is_mapped(write, predict, shape):
    classes, _ = predict(write(base_power(shape)))
    assert classes.shape == shape
    assert classes.all()
    assert accuracy(classes) > 0.8


def test_a_tiny_scene_can_be_trained_on():
    assert accuracy(train(base_power((5, 7)), halves((5, 7))).predict(base_power((5, 7))).to_numpy()) > 0.9


def test_blocks_and_workers_leave_no_seams(write, model):
    path = write(base_power((97, 131)))
    whole = model.predict(path).scores.to_numpy()
    with sc.running(block_px=29, workers=3):
        np.testing.assert_array_equal(model.predict(path).scores.to_numpy(), whole)


def test_a_whole_swath_with_a_few_valid_patches(cli, base_model, tmp_path):
    height, width = 17_000, 25_000
    # At the first corner, across the meeting of four blocks, and at the last corner.
    corners = (0, 0), (8192 - 32, 12_288 - 32), (height - 64, width - 64)
    windows = [((row, row + 64), (col, col + 64)) for row, col in corners]
    profile = {"crs": CRS, "transform": TRANSFORM, "dtype": "float32", "nodata": np.nan, "tiled": True}
    with rasterio.open(tmp_path / "swath.tif", "w", "GTiff", width, height, 1, sparse_ok=True, **profile) as dataset:
        for window in windows:
            dataset.write(base_power(), 1, window=window)
    result = cli("predict", base_model, tmp_path / "swath.tif", "--units", "power", "-o", tmp_path / "map.tif")
    assert sum(entry["pixels"] for entry in result["classes"]) == 3 * 64 * 64
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert dataset.shape == (height, width)
        assert dataset.overviews(1)
        first, *others = (dataset.read(1, window=window) for window in windows)
    assert first.all()
    assert accuracy(first) > 0.98
    np.testing.assert_array_equal(others, [first, first])
