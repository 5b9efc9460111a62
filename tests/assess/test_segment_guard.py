import geopandas
import numpy as np
import pytest

import sarcover as sc
from tests.samples import CRS, TRANSFORM, halves, patchwork, pixel_box, speckle, write_raster

QUICK = "--set", "trees=10", "--set", "samples=3000"


def quick(preset):
    return sc.Model.preset(preset, trees=10, samples=3000)


def area(*corners):
    return geopandas.GeoDataFrame(geometry=[pixel_box(*corners)], crs=CRS)


def placed(power):
    return sc.read_scene(power, grid=sc.Grid(*power.shape[-2:], TRANSFORM, CRS))


@pytest.fixture(scope="module")
def lake():
    """Small patches, and one lake that lies mostly east of column 150."""
    power, classes = patchwork(300)
    power[100:180, 90:230], classes[100:180, 90:230] = speckle(np.full((80, 140), 0.001)), 9
    return power, classes


def test_a_test_area_costs_the_saved_model_no_training_labels(cli, lake, tmp_path):
    area(0, 150, 300, 300).to_file(tmp_path / "area.gpkg")
    files = "--scene", write_raster(tmp_path / "s.tif", lake[0]), "--labels", write_raster(tmp_path / "l.tif", lake[1])
    found = cli("train", *files, *QUICK, "--test-area", tmp_path / "area.gpkg", "-o", tmp_path / "m")
    assert found["model"]["labelled_pixels"][3] == 80 * (150 - 24 - 90)
    assert found["classes"][3]["status"] == "not testable"
    assert found["overall_accuracy"] > 0.97
    assert "of the test ground was left out" in found["split"]


def test_a_handful_of_leftover_pixels_gives_no_figures(notes):
    report = sc.cross_validate(quick("default"), speckle(halves((100, 100), 0.01, 0.06)), halves((100, 100)))
    assert report.overall_accuracy is None
    assert "--preset forest" in notes[-1]


def test_labels_of_another_date_count():
    random = np.random.default_rng(0)
    means, classes = (
        part.repeat(10)[:, None] * np.ones(200)
        for part in (np.geomspace(1e-3, 1, 20)[random.permutation(20)], np.arange(20) % 2 + 1)
    )
    west = np.arange(200) < 100
    dates = [placed(speckle(means, 10, seed)) for seed in (0, 1)]
    report = sc.cross_validate(
        quick("default"), dates, [classes * west, classes * ~west], test_area=area(0, 100, 200, 200)
    )
    assert report.untested.sum() > 0.8 * 200 * 100


def test_two_sensors_leave_out_the_same_ground(tmp_path):
    city = sc.simulate_city(tmp_path, size=512)
    comparison = sc.compare(
        [city.fine, city.coarse],
        city.labels,
        [quick("default"), quick("forest")],
        label_options={"legend": "urban-atlas-5"},
        folds=2,
    )
    shares = [
        run.report.confusion.sum() / (run.report.confusion.sum() + run.report.untested.sum()) for run in comparison.runs
    ]
    assert 0.25 < min(shares) <= max(shares) < 0.99
    # Of the forest's runs, since the default may also lose a whole class.
    assert shares[1] == pytest.approx(shares[3], abs=0.002)


def test_segments_that_leave_nothing_do_not_blank_the_other_runs(notes):
    power, classes = placed(speckle(halves((100, 100), 0.01, 0.06))), halves((100, 100))
    ours, forest = sc.compare(power, classes, [quick("default"), quick("forest")], test_area=area(60, 0, 100, 100)).runs
    assert ours.report.overall_accuracy is None
    assert forest.report.overall_accuracy > 0.95
    assert any("cannot be compared closely" in text for text in notes)


def test_a_preset_that_does_not_use_a_varied_setting_runs_once():
    power, classes = patchwork(128)
    vary = {"window": [3, 5], "features": ["db", "db+mean"]}
    runs = sc.compare(power, classes, [quick("forest"), "gamma-pixel", "gamma-window"], vary, folds=2).runs
    assert [run.variant for run in runs] == [
        ("forest", "-", "db"),
        ("forest", "3", "db+mean"),
        ("forest", "5", "db+mean"),
        ("gamma-pixel", "-", "-"),
        ("gamma-window", "3", "-"),
        ("gamma-window", "5", "-"),
    ]
    assert runs[3].model.recipe.features.mean_window == 1
    with pytest.raises(sc.SettingError, match="would change nothing"):
        sc.compare(power, classes, ["default"], {"glcm_window": [5, 9]})
