from functools import partial

import numpy as np
import pytest
from affine import Affine
from scipy.ndimage import gaussian_filter

import sarcover as sc
from sarcover.assess.validation import Validation
from sarcover.io.tiles import TILE_PX
from sarcover.models.examples import Examples
from tests.samples import CRS, TRANSFORM, base_power, halves, patchwork, speckle


def quick(preset="default", **settings):
    return sc.Model.preset(preset, **{"trees": 20, "samples": 8000} | settings)


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    return sc.simulate_fields(tmp_path_factory.mktemp("fields"), size=600, field_px=3000)


def error(model, scene, training, testing):
    return 1 - sc.evaluate(model.fit(scene, training).predict(scene), testing).overall_accuracy


def test_it_halves_the_forests_error_on_fields(fields):
    ours, forest = (error(quick(preset), fields.scene, fields.train, fields.test) for preset in ("default", "forest"))
    assert ours < forest / 2


def test_it_beats_the_forest_on_a_town(tmp_path):
    city = sc.simulate_city(tmp_path, size=512)
    truth = sc.read_labels(city.labels, city.fine, legend="urban-atlas-7").to_numpy().filled()
    top = np.arange(512)[:, None] // 128 % 2 == 0
    ours, forest = (error(quick(preset), city.fine, truth * top, truth * ~top) for preset in ("default", "forest"))
    assert ours < 0.8 * forest


@pytest.mark.parametrize("bands", [1, 2, 6])
def test_a_few_scribbles_are_enough(bands):
    truth = patchwork(192, 32)[1]
    power = speckle(np.array([0, 1, 2.5, 6])[truth] * np.linspace(1, 0.1, bands)[:, None, None])
    scribbles = np.zeros_like(truth)
    scribbles[16, :] = scribbles[:, 80] = 1
    assert error(quick(), power, truth * scribbles, truth) < 0.04


def test_thin_lines_are_kept():
    def scene(seed):
        rows, cols = np.indices((200, 250))
        on = np.abs((rows + 10 * np.sin(cols / 35 + seed)) % 50 - 25) < (1 + rows // 50 % 2) / 2
        return speckle(np.where(on, 0.08, 1), seed=seed), on + 1

    power, truth = scene(1)
    lines = sc.evaluate(quick().fit(*scene(0)).predict(power), truth).classes[1]
    assert min(lines["recall"], lines["precision"]) > 0.85


def test_scale_and_segment_features_are_what_their_names_say():
    power = speckle(np.stack([halves((100, 200), 1, 4), np.full((100, 200), 0.1)]))
    stack = sc.compute_features(sc.read_scene(power, bands="VV,VH"), features="scales,segments", scales_px="1,4")
    found, db = dict(zip(stack.names, stack.to_numpy()[:, 50, 150], strict=True)), 10 * np.log10(power)
    smooth = partial(gaussian_filter, sigma=4, truncate=2.5)
    expected = {
        "VV_mean_4": smooth(db[0]),
        "VV_VH_ratio_4": smooth(db[0] - db[1]),
        "VH_spread_4": np.sqrt(smooth(db[1] ** 2) - smooth(db[1]) ** 2),
        "VV_peaks_4": 10 * np.log10(smooth(power[0])) - smooth(db[0]),
    }
    assert [found[name] for name in expected] == pytest.approx(
        [plane[50, 150] for plane in expected.values()], abs=1e-3
    )
    assert (found["VV_mean_broad_segment"], found["VV_VH_ratio_broad_segment"]) == pytest.approx((6.02, 16.02), abs=0.1)


def test_a_segment_has_the_same_features_on_both_sides_of_a_seam():
    means = np.full((700, 700), 0.05)
    means[470:560, 440:620] = np.linspace(0.98, 1.02, 180)
    power = speckle(means)
    stack = sc.compute_features(sc.read_scene(power), features="segments", largest_segment_px=10**6).to_numpy()
    corners = stack[-1, [480, 480, 550, 550], [450, 610, 450, 610]]
    assert np.ptp(corners) == 0
    assert corners[0] == pytest.approx(10 * np.log10(power[470:560, 440:620].mean()), abs=0.01)


@pytest.mark.parametrize("preset", ["default", "gamma-segments"])
def test_blocks_workers_scores_and_saving_change_nothing(tmp_path, preset):
    power, truth = (part[:70] for part in patchwork(600, 20))
    power[30:40, 500:530] = np.nan
    maps = []
    for workers, block_px in (1, 512), (3, 100):
        with sc.running(workers=workers, block_px=block_px):
            scene, model = sc.read_scene(power), quick() if preset == "default" else sc.Model.preset(preset)
            maps.append(model.fit(scene, truth).predict(scene).to_numpy().filled())
    model.save(tmp_path / "m")
    sc.Model.load(tmp_path / "m").predict(power).write_with(tmp_path / "map.tif", scores=tmp_path / "scores.tif")
    assert np.array_equal(maps[0], maps[1])
    assert np.array_equal(maps[0], sc.read_map(tmp_path / "map.tif").to_numpy().filled())
    assert np.array_equal(maps[0] == 0, np.isnan(power))
    np.testing.assert_allclose(model.predict(power).scores.to_numpy().sum(axis=0), 1 + 0 * power, atol=1e-5)
    wanted = np.zeros((70, 512), bool)
    wanted[::9, ::31] = True
    sparse = model.predict(power).read_where(sc.Window(0, 0, 70, 512), wanted)
    assert np.array_equal(sparse[wanted] + 1, maps[0][:, :512][wanted])


def test_a_finer_scene_is_mapped_on_its_own_grid():
    power, truth = patchwork(128, 32)
    model = quick().fit(sc.read_scene(power, grid=sc.Grid(128, 128, TRANSFORM, CRS)), truth)
    truth = truth.repeat(2, 0).repeat(2, 1)[:255]
    fine = speckle(np.array([0, 0.01, 0.05, 0.25])[truth], looks=1)
    fine[7, 7] = np.nan
    found = model.predict(sc.read_scene(fine, grid=sc.Grid(255, 256, TRANSFORM @ Affine.scale(0.5), CRS))).to_numpy()
    assert np.array_equal(found.mask, np.isnan(fine))
    assert (found == truth).mean() > 0.98


def test_no_tested_pixels_segment_holds_a_training_label(fields):
    model, examples = quick(), Examples.of(fields.scene, fields.truth)
    split, whole = Validation(folds=3).split_for(model, examples), sc.Window(0, 0, 600, 600)
    segmentation, tested = model.recipe.features.segmentation(examples.scenes[0].working), 0
    for fold in range(split.folds):
        training, testing = split.training(fold, 0, whole), split.testing(fold, 0, whole)
        tested += testing.mean()
        assert training.mean() > 0.2
        for core in whole.tiles(TILE_PX):
            tile = segmentation.tile(core)
            broad = tile.levels[-1][tile.labels]
            assert not set(broad[training[tile.extent.slices]]) & set(
                broad[core.within(tile.extent)][testing[core.slices]]
            )
    assert 0.6 < tested < 1


def test_cross_validation_is_not_fooled_by_long_fields(notes):
    """Stripes cross every fold, and each has a brightness of its own and a random class."""
    random = np.random.default_rng(0)
    means, classes = 10 ** random.uniform(-3, 0, (2, 40)), random.integers(1, 3, 40)
    power, truth = (
        speckle(means.repeat(10, 1)[:, :, None] * np.ones(400), 10),
        classes.repeat(10)[:, None] * np.ones(400, int),
    )
    assert sc.cross_validate(quick(features="db,scales", unit="pixels"), power, truth).overall_accuracy > 0.95
    report = sc.cross_validate(quick(), power, truth)
    assert report.overall_accuracy is None or report.overall_accuracy < 0.8
    assert report.untested.sum() + report.confusion.sum() == truth.size


def test_compared_runs_leave_out_the_same_pixels(fields):
    ours, forest = sc.compare(fields.scene, fields.truth, [quick(), quick("forest")], folds=2).runs
    assert np.array_equal(ours.report.confusion.sum(axis=1), forest.report.confusion.sum(axis=1))
    assert ours.report.untested.any()
    assert ours.report.held_out[0].classes.counts().sum() == ours.report.confusion.sum()


def test_a_class_that_one_scene_of_many_holds_is_learnt():
    scenes, labels = zip(*(patchwork(64, 16, seed=seed) for seed in range(5)), strict=True)
    scenes[0][:16], labels[0][:16] = speckle(np.full((16, 64), 2.0)), 9
    prediction = quick(trees=40).fit(scenes, labels).predict(scenes[0])
    assert prediction.scores.to_numpy()[3, :12].min() > 0.8


@pytest.mark.parametrize("preset", ["default", "gamma-segments"])
def test_units_and_holes_leave_the_map_as_it_was(preset):
    model = sc.Model.preset(preset, **({"trees": 20} if preset == "default" else {})).fit(base_power(), halves())
    power = base_power(seed=1)
    holed = np.where(np.random.default_rng(0).random(power.shape) < 0.1, np.nan, power)
    for values, units in (
        (power, "power"),
        (np.sqrt(power), "amplitude"),
        (10 * np.log10(power), "db"),
        (holed, "power"),
    ):
        found = model.predict(sc.read_scene(values, units=units)).to_numpy()
        assert np.array_equal(np.ma.getmaskarray(found), np.isnan(values))
        assert (found == halves()).mean() > 0.995
