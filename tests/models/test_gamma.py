import geopandas
import numpy as np
import pytest
from scipy.ndimage import uniform_filter
from scipy.stats import gamma

import sarcover as sc
from tests.samples import CRS, base_power, halves, patchwork, pixel_box, read_raster, speckle, write_raster


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    return sc.simulate_fields(tmp_path_factory.mktemp("fields"), size=600)


@pytest.mark.parametrize(("preset", "window"), [("gamma-pixel", 1), ("gamma-window", 3), ("gamma-window", 7)])
def test_classes_and_scores_are_the_gamma_likelihood(preset, window):
    truth = patchwork(96)[1]
    power = speckle(np.array([[0, 1, 1.5, 2], [0, 0.2, 0.1, 0.2]])[:, truth])
    scene = sc.read_scene(power, looks=4)
    prediction = sc.Model.preset(preset, window=window).fit(scene, truth).predict(scene)
    means, looks = np.array([power[:, truth == id].mean(axis=1) for id in (1, 2, 3)]), 4 * window**2
    smooth = uniform_filter(power.astype(float), (1, window, window))
    log_likelihood = gamma.logpdf(smooth, looks, scale=means[:, :, None, None] / looks).sum(axis=1)
    expected = np.exp(log_likelihood - log_likelihood.max(axis=0))
    np.testing.assert_allclose(
        prediction.scores.to_numpy()[:, 3:-3, 3:-3], (expected / expected.sum(0))[:, 3:-3, 3:-3], atol=1e-3
    )
    assert (prediction.to_numpy() == expected.argmax(axis=0) + 1)[3:-3, 3:-3].mean() > 0.999


def test_an_even_window_stays_centred():
    ramp = np.arange(1.0, 21) * np.ones((20, 1))
    found = sc.compute_features(sc.read_scene(ramp), features="mean", mean_window=4).to_numpy()[0]
    np.testing.assert_allclose(found[:, 2:-2], ramp[:, 2:-2], rtol=1e-6)


def test_the_four_way_comparison(cli, fields, tmp_path):
    presets = (
        "--preset",
        "gamma-pixel",
        "--preset",
        "gamma-window",
        "--preset",
        "gamma-segments",
        "--zones",
        fields.fields,
    )
    ground = "--scene", fields.scene, "--labels", fields.truth, "--test-area", fields.test_area, "--gap", 0
    runs = cli("compare", *ground, *presets, "--report", tmp_path / "r.html")["runs"]
    assert [run["preset"] for run in runs][2:] == ["gamma-segments", "gamma-segments over zones"]
    assert [run["mean_recall"] for run in runs] == pytest.approx([0.36, 0.63, 0.97, 1], abs=0.02)
    assert {np.sum(run["confusion"]) for run in runs} == {np.count_nonzero(read_raster(fields.test))}
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("Held-out map") >= 4


def test_zones_get_one_class_each_and_other_ground_is_still_mapped(cli, base_scene, base_labels, tmp_path):
    cli("train", "--scene", base_scene, "--labels", base_labels, "--preset", "gamma-segments", "-o", tmp_path / "m")
    power = base_power()
    power[5, 30] = np.nan
    scene = write_raster(tmp_path / "s.tif", power)
    geopandas.GeoSeries([pixel_box(0, 28, 20, 64)], crs=CRS).to_file(tmp_path / "zones.gpkg")
    cli("predict", tmp_path / "m", scene, "--zones", tmp_path / "zones.gpkg", "-o", tmp_path / "map.tif")
    options = "--zones", tmp_path / "zones.gpkg", "--scores", tmp_path / "scores.tif"
    cli("predict", tmp_path / "m", scene, *options, "-o", tmp_path / "scored.tif")
    expected, found = halves(), read_raster(tmp_path / "map.tif")
    expected[:20, 28:], expected[5, 30] = 2, 0
    assert np.array_equal(found[:20, 28:], expected[:20, 28:])
    assert (found == expected).mean() > 0.995
    assert np.array_equal(found, read_raster(tmp_path / "scored.tif"))


def test_a_zone_is_pooled_across_blocks():
    model = sc.Model.preset("gamma-pixel").fit(speckle(halves(left=1, right=2)), halves())
    means = np.where(np.arange(700) < 512, 2, 1) * np.ones((30, 1))
    assert (model.predict(speckle(means), zones=np.full(means.shape, 77)).to_numpy() == 2).all()


@pytest.mark.parametrize("preset", ["forest", "boosting"])
def test_segments_pool_any_learner(fields, preset):
    def accuracy(unit):
        model = sc.Model.preset(preset, trees=10, samples=5000, features="mean", mean_window=5, unit=unit)
        return sc.evaluate(model.fit(fields.scene, fields.train).predict(fields.scene), fields.test).overall_accuracy

    assert accuracy("segments") > accuracy("pixels") + 0.1


def test_gamma_takes_no_other_features():
    with pytest.raises(sc.SettingError, match="mean power"):
        sc.Model.preset("gamma-pixel", features="db")
