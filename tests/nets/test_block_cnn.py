import numpy as np
import pytest

import sarcover as sc
from tests.nets.tiny import BLOCKS, flags
from tests.samples import base_power, halves, patchwork, read_raster, speckle, write_raster

pytestmark = pytest.mark.usefixtures("deep")


@pytest.fixture(scope="module")
def model(deep):
    with sc.running(workers=1):
        return sc.Model.preset("block-cnn", **BLOCKS).fit(*patchwork(256, 48))


def test_it_has_about_as_many_parameters_as_the_study():
    from sarcover.models.nets.definitions import small_vgg

    assert sum(own.numel() for own in small_vgg(1, 7, 32).parameters()) == pytest.approx(126_712, rel=0.005)


def test_it_maps_new_ground_and_leaves_little_uncertain(model):
    power, truth = patchwork(300, 70, seed=3)
    report = sc.evaluate(model.predict(power), truth)
    assert report.overall_accuracy > 0.95
    assert report.coverage > 0.93


def test_it_tells_textures_of_one_brightness_apart():
    def scene(seed):
        truth = halves((128, 192))
        return np.where(
            truth == 1, speckle(np.ones(truth.shape), 8, seed), speckle(np.ones(truth.shape), 1.5, seed)
        ), truth

    model = sc.Model.preset("block-cnn", **BLOCKS).fit(*scene(0))
    assert sc.evaluate(model.predict(scene(1)[0]), scene(1)[1]).overall_accuracy > 0.9


def test_own_segments_can_take_the_place_of_seeds():
    model = sc.Model.preset("block-cnn", superpixels="segments", **BLOCKS).fit(*patchwork(256, 48))
    power, truth = patchwork(300, 70, seed=3)
    report = sc.evaluate(model.predict(power), truth)
    assert report.overall_accuracy > 0.99
    assert report.coverage > 0.95
    assert model.recipe.leaks_by_segment


def test_blocks_and_workers_change_nothing(model):
    power, results = patchwork(800, 90, seed=1)[0][:200], []
    for workers, block_px in (1, 512), (2, 130):
        with sc.running(workers=workers, block_px=block_px):
            results.append(model.predict(power).scores.to_numpy())
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("shape", [(5, 7), (1, 300), (17, 40)])
def test_tiny_scenes_are_uncertain_or_right(model, shape):
    found = model.predict(sc.read_scene(speckle(np.full(shape, 0.05)), looks=4), force=True).to_numpy()
    assert set(found.compressed()) <= {2}
    assert found.mask.all() == (min(shape) < 16)


def test_the_map_is_a_csv_grid_and_uncertain_is_counted_apart_from_missing(cli, model, tmp_path):
    model.save(tmp_path / "m")
    power, truth = patchwork(140, 70, seed=1)
    # This cuts off a strip that is too narrow for a block.
    power[:, 8:70] = np.nan
    scene = write_raster(tmp_path / "scene.tif", power)
    found = cli("predict", tmp_path / "m", scene, "--scores", tmp_path / "scores.tif", "-o", tmp_path / "map.csv")
    grid = np.loadtxt(tmp_path / "map.csv", int, delimiter=",")
    assert (grid[:, :70] == 0).all()
    assert np.mean(grid[:, 70:] == truth[:, 70:]) > 0.85
    assert (found["missing_pixels"], found["uncertain_pixels"]) == (140 * 62, np.sum(grid == 0) - 140 * 62)
    np.testing.assert_array_equal(np.isnan(read_raster(tmp_path / "scores.tif")[0]), np.isnan(power))


def test_train_counts_blocks_and_names_a_class_with_none(cli, tmp_path):
    power, truth = patchwork(384, 48)
    truth[100:104] = 9
    given = "--scene", write_raster(tmp_path / "s.tif", power), "--labels", write_raster(tmp_path / "l.tif", truth)
    found = cli(
        "train",
        *given,
        "--preset",
        "block-cnn",
        *flags(BLOCKS),
        "--folds",
        2,
        "--report",
        tmp_path / "r.html",
        "-o",
        tmp_path / "m",
    )
    assert found["balanced_block_accuracy"] > 0.95
    assert 0.8 < found["coverage"] <= 1
    windows = np.lib.stride_tricks.sliding_window_view(truth, (16, 16))
    low, high = windows.min(axis=(2, 3)), windows.max(axis=(2, 3))
    assert found["model"]["blocks"] == [np.sum((low == high) & (low == id)) for id in (1, 2, 3, 9)]
    assert any("9" in note and "block_px=8" in note for note in found["notes"])
    assert "balanced block accuracy" in (tmp_path / "r.html").read_text()


def test_labels_too_small_for_any_block_are_refused_with_the_remedy():
    with pytest.raises(sc.LabelError, match=r"32 x 32 .* block_px=16"):
        sc.Model.preset("block-cnn").fit(*patchwork(48, 8))


def test_labels_too_small_for_folds_still_give_a_model(cli, base_scene, base_labels, tmp_path):
    given = "--scene", base_scene, "--labels", base_labels, "--preset", "block-cnn", "--set", "batch=16", "--epochs", 3
    found = cli("train", *given, "-o", tmp_path / "m")
    assert (found["overall_accuracy"], found["model"]["blocks"]) == (None, [33, 33])
    mapped = sc.Model.load(tmp_path / "m").predict(base_power((150, 200), seed=1)).to_numpy()
    assert np.mean(mapped.filled(0) == halves(mapped.shape)) > 0.9
