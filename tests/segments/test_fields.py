import geopandas
import numpy as np
import pytest
from skimage.measure import regionprops

import sarcover as sc
from tests.samples import read_raster


def test_fields_have_the_size_means_and_looks_asked_for(cli, tmp_path):
    options = "--size", 400, "--field-px", 500, "--means", "0.1,0.5,2", "--looks", 5, "--training-share", 0.3
    assert cli("simulate", "fields", "-o", tmp_path, *options)["simulated"]
    power, truth, train, test, ids = (
        read_raster(tmp_path / f"{n}.tif") for n in ("scene", "truth", "train", "test", "fields")
    )
    assert ids.size / len(np.unique(ids)) == pytest.approx(500, rel=0.02)
    for number, mean in enumerate((0.1, 0.5, 2), 1):
        own = power[truth == number]
        assert (own.mean(), own.mean() ** 2 / own.var()) == pytest.approx((mean, 5), rel=0.04)
    assert np.array_equal(train + test, truth)
    assert not set(ids[train > 0]) & set(ids[test > 0])
    assert (train > 0).mean() == pytest.approx(0.3, abs=0.05)
    assert geopandas.read_file(tmp_path / "test-area.gpkg").area.sum() == pytest.approx(100 * (test > 0).sum())


@pytest.mark.parametrize("correlation", [0, 0.3, 0.7])
def test_speckle_has_the_correlation_asked_for_on_any_blocks(tmp_path, correlation):
    settings = {"size": 300, "means": (1, 1), "correlation": correlation}
    power = read_raster(sc.simulate_fields(tmp_path / "a", **settings).scene)
    assert np.corrcoef(power[1:].ravel(), power[:-1].ravel())[0, 1] == pytest.approx(correlation, abs=0.04)
    assert (power.mean(), 1 / power.var()) == pytest.approx((1, 3), rel=0.06)
    with sc.running(block_px=70):
        assert np.array_equal(read_raster(sc.simulate_fields(tmp_path / "b", **settings).scene), power)


def test_curved_fields_are_not_convex(tmp_path):
    def convexity(curved):
        ids = read_raster(sc.simulate_fields(tmp_path / str(curved), size=300, curved=curved).fields)
        return np.mean([region.solidity for region in regionprops(ids)])

    assert convexity(True) < convexity(False) - 0.02


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["fields", "--means", "1,-2"], "greater than 0"),
        (["fields", "--size", 8], "64 to"),
        (["city", "--curved"], "do not apply"),
        (["forest"], "'fields', 'city' or"),
    ],
)
def test_bad_settings_are_refused(cli, tmp_path, options, words):
    assert words in cli.refuses("simulate", *options, "-o", tmp_path)
