from functools import partial

import geopandas
import numpy as np
import pytest
from affine import Affine
from rasterio.crs import CRS as Crs
from scipy.ndimage import distance_transform_cdt

import sarcover as sc
from sarcover.assess.folds import design_folds
from sarcover.assess.validation import Validation
from sarcover.models.examples import Examples
from tests.samples import CRS, TRANSFORM, halves, patchwork, pixel_box, speckle, write_raster

QUICK = "--preset", "forest", "--set", "trees=10", "--set", "samples=3000"


def quick():
    return sc.Model.preset("forest", trees=10, samples=3000)


def on_grid(classes, transform=TRANSFORM, crs=CRS):
    return sc.read_labels(classes, like=sc.Grid(*classes.shape, transform, Crs.from_user_input(crs)))


def masks(split, side, scene, layer):
    return [getattr(split, side)(fold, scene, layer.grid.window) for fold in range(split.folds)]


def test_every_pixel_is_tested_once_and_training_keeps_its_distance():
    layer = on_grid(patchwork(300)[1])
    split = design_folds([layer], [14], 5, 0)
    testing, training = masks(split, "testing", 0, layer), masks(split, "training", 0, layer)
    assert split.folds == 5
    assert (np.sum(testing, axis=0) == 1).all()
    for test, train in zip(testing, training, strict=True):
        assert np.array_equal(train, distance_transform_cdt(~test) > 14)
        assert 0.12 < test.mean() < 0.28


def test_folds_keep_a_class_that_lies_in_two_places_testable():
    for seed in range(5):
        classes = patchwork(400, seed=seed)[1]
        classes[10:30, 10:30] = classes[300:320, 200:220] = 4
        layer = on_grid(classes)
        split = design_folds([layer], [14], 5, seed)
        assert max((classes[test] == 4).sum() for test in masks(split, "testing", 0, layer)) <= 400


def test_scenes_of_one_place_share_their_ground_folds():
    classes = patchwork(400)[1]
    fine, coarse = on_grid(classes), on_grid(classes[40::4, 80::4], TRANSFORM @ Affine(4, 0, 80, 0, 4, 40))
    split = design_folds([fine, coarse], [14, 8], 4, 0)
    for side in "testing", "training":
        for own, other in zip(masks(split, side, 0, fine), masks(split, side, 1, coarse), strict=True):
            assert np.array_equal(own[42::4, 82::4], other)
    assert "320 m away" in split.description


def test_separate_places_are_held_out_whole_and_two_dates_stay_together():
    places = 0, 1, 2, 1, 3
    layers = [on_grid(patchwork(96, 12)[1], TRANSFORM @ Affine.translation(1000 * place, 0)) for place in places]
    split = design_folds(layers, [14] * 5, 5, 0)
    folds = [[mask.mean() for mask in masks(split, "testing", scene, layer)] for scene, layer in enumerate(layers)]
    assert np.array_equal(np.sum(np.delete(folds, 3, 0), axis=0), [1] * 4)
    assert np.isin(folds, [0, 1]).all()
    assert folds[1] == folds[3]
    assert "whole scenes" in split.description


def test_spatial_folds_do_not_reward_memorising_the_ground():
    """Each patch has a brightness of its own and a random class, which only a leak can reveal."""
    random = np.random.default_rng(0)
    means = (10 ** random.uniform(-3, 0, (2, 10, 10))).repeat(28, 1).repeat(28, 2)
    classes = random.integers(1, 3, (10, 10)).repeat(28, 0).repeat(28, 1)
    power, model = speckle(means, 30), sc.Model.preset("forest", trees=20, samples=5000, features="db")
    assert sc.cross_validate(model, power, classes).overall_accuracy < 0.65
    assert sc.evaluate(model.fit(power, classes).predict(power), classes).overall_accuracy > 0.85


def test_held_out_labels_and_pixels_change_nothing_that_is_fitted():
    power, classes = patchwork(256)
    split = Validation(folds=3).divide([sc.read_labels(classes, like=sc.Grid(256, 256))], [14], 0)
    held_out, fingerprints = split.testing(0, 0, sc.Window(0, 0, 256, 256)), []
    for changed in False, True:
        # Shuffled, as the scene's own statistics may see every pixel.
        for array in power, classes:
            array[held_out] = np.random.default_rng(0).permutation(array[held_out]) if changed else array[held_out]
        examples = Examples.of(sc.read_scene(power, looks=4), classes)
        fingerprints.append(quick().fit(examples.where(partial(split.training, 0))).fingerprint)
    assert fingerprints[0] == fingerprints[1]


def test_train_reports_spatial_accuracy_by_default(cli, base_scene, base_labels, tmp_path):
    found = cli("train", "--scene", base_scene, "--labels", base_labels, *QUICK, "-o", tmp_path / "m")
    assert found["split"].startswith("Spatial cross-validation")
    assert np.sum(found["confusion"]) == 64 * 64
    assert found["overall_accuracy"] > 0.97
    unmeasured = cli(
        "train", "--scene", base_scene, "--labels", base_labels, *QUICK, "--folds", 0, "-o", tmp_path / "n"
    )
    assert "overall_accuracy" not in unmeasured


def test_a_class_in_one_corner_is_not_testable_but_is_learnt(notes):
    power, classes = patchwork(256)
    power[:20, :20], classes[:20, :20] = speckle(np.full((20, 20), 5)), 9
    report = sc.cross_validate(quick(), power, classes)
    corner = report.classes[3]
    assert (corner["status"], corner["iou"], corner["f1"], corner["untested_pixels"]) == (
        "not testable",
        None,
        None,
        400,
    )
    assert report.mean_iou > 0.9
    assert report.split.startswith("Spatial")
    assert any(text.startswith("Not testable: 9.") for text in notes)
    assert quick().fit(power, classes).predict(power).to_numpy()[8, 8] == 9


def test_a_scene_too_small_for_folds_gives_a_model_and_no_accuracy(cli, tmp_path):
    scene = write_raster(tmp_path / "s.tif", speckle(halves((12, 20), 0.01, 0.2)))
    labels = write_raster(tmp_path / "l.tif", halves((12, 20)).astype(np.uint8))
    found = cli("train", "--scene", scene, "--labels", labels, *QUICK, "-o", tmp_path / "m")
    assert found["overall_accuracy"] is None
    assert [entry["status"] for entry in found["classes"]] == ["not testable"] * 2
    assert (tmp_path / "m").exists()


def test_a_test_area_is_never_trained_on(cli, tmp_path):
    power, classes = patchwork(200)
    scene, labels = write_raster(tmp_path / "s.tif", power), write_raster(tmp_path / "l.tif", classes)
    area = tmp_path / "area.gpkg"
    geopandas.GeoSeries([pixel_box(0, 120, 200, 200)], crs=CRS).to_file(area)
    found = cli("train", "--scene", scene, "--labels", labels, *QUICK, "--test-area", area, "-o", tmp_path / "m")
    assert np.sum(found["confusion"]) == 200 * 80
    assert sum(found["model"]["labelled_pixels"]) == 200 * (120 - 14)
    cli("predict", tmp_path / "m", scene, "-o", tmp_path / "map.tif")
    assert (
        cli("evaluate", tmp_path / "map.tif", "--labels", labels, "--test-area", area)["confusion"]
        == found["confusion"]
    )


@pytest.mark.parametrize(("box", "words"), [((0, 0, 64, 64), "outside the test area"), ((900, 0, 999, 9), "overlap")])
def test_a_useless_test_area_is_refused(cli, base_scene, base_labels, tmp_path, box, words):
    geopandas.GeoSeries([pixel_box(*box)], crs=CRS).to_file(tmp_path / "area.gpkg")
    training = "--scene", base_scene, "--labels", base_labels, "--test-area", tmp_path / "area.gpkg"
    assert words in cli.refuses("train", *training, *QUICK, "-o", tmp_path / "m")
