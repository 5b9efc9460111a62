import geopandas
import numpy as np
import pytest
import rasterio
from scipy.ndimage import uniform_filter
from skimage.measure import label

import sarcover as sc
from tests.samples import base_power, halves, read_raster, speckle, write_raster


def segments_of(power, **options):
    return sc.segment(sc.read_scene(power), **options).to_numpy()


def purity(ids, truth):
    counts = np.zeros((ids.max() + 1, truth.max() + 1))
    np.add.at(counts, (ids, truth), 1)
    return counts.max(axis=1).sum() / ids.size


def means_of(ids, power):
    return (np.bincount(ids.ravel(), power.ravel()) / np.maximum(np.bincount(ids.ravel()), 1))[ids]


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    """Four tiles of the lattice."""
    return sc.simulate_fields(tmp_path_factory.mktemp("fields"), size=800, field_px=2500)


@pytest.fixture(scope="module")
def segmented(cli, fields):
    path = fields.scene.with_name("ids.tif")
    return cli("segment", fields.scene, "-o", path), read_raster(path)


def test_large_fields_give_large_pure_segments(fields, segmented):
    found, ids = segmented
    assert found["segments"] == ids.max() == len(np.unique(ids))
    assert found["mean_pixels"] == ids.size / ids.max() > 1000
    assert purity(ids, read_raster(fields.truth)) > 0.965


def test_segments_are_connected(segmented):
    assert label(segmented[1], connectivity=1).max() == segmented[1].max()


def test_the_seams_do_not_show(segmented):
    for ids in segmented[1], segmented[1].T:
        boundaries = (ids[1:] != ids[:-1]).mean(axis=1)
        assert boundaries[511] < 2.5 * boundaries.mean()


def test_the_ratio_image_is_pure_speckle(fields, segmented):
    power, (band,) = read_raster(fields.scene), segmented[0]["bands"]
    ratio = power / means_of(segmented[1], power)
    assert (band["ratio_mean"], band["ratio_variance"]) == pytest.approx((ratio.mean(), ratio.var()), rel=1e-5)
    assert band["ratio_variance"] == pytest.approx(band["speckle_variance"], rel=0.02)


def test_workers_and_block_size_change_nothing(cli, fields, segmented, tmp_path):
    cli("segment", fields.scene, "-o", tmp_path / "ids.tif", "--workers", 1, "--block-size", 200)
    assert np.array_equal(read_raster(tmp_path / "ids.tif"), segmented[1])


def test_polygons_are_the_segments_with_their_statistics(cli, fields, segmented, tmp_path):
    cli("segment", fields.scene, "-o", tmp_path / "segments.gpkg")
    table = geopandas.read_file(tmp_path / "segments.gpkg").set_index("id").sort_index()
    ids, power = segmented[1].ravel(), read_raster(fields.scene).ravel().astype(float)
    pixels, total, squares = (np.bincount(ids, weights)[1:] for weights in (None, power, power**2))
    assert np.array_equal(table["pixels"], pixels)
    assert table.is_valid.all()
    np.testing.assert_allclose(table.area, 100 * pixels)
    np.testing.assert_allclose(table["VV_mean_db"], 10 * np.log10(total / pixels), atol=1e-4)
    np.testing.assert_allclose(table["VV_cv"], np.sqrt(np.abs(squares * pixels / total**2 - 1)), atol=1e-3)


@pytest.mark.parametrize("speckle_kind", ["correlated", "filtered", "one look"])
def test_real_kinds_of_speckle_do_not_shatter_fields(tmp_path, speckle_kind):
    options = {"correlated": {"correlation": 0.55, "looks": 4.4}, "filtered": {}, "one look": {"looks": 1}}[
        speckle_kind
    ]
    files = sc.simulate_fields(tmp_path, size=400, field_px=2500, means=(1, 2, 4, 8), **options)
    power = read_raster(files.scene)
    ids = segments_of(uniform_filter(power, 5) if speckle_kind == "filtered" else power)
    assert ids.size / ids.max() > 400
    assert purity(ids, read_raster(files.truth)) > 0.95


def test_thin_lines_and_point_targets_keep_segments_of_their_own():
    rows, cols = np.indices((200, 300))
    road, river = np.abs(rows - 40 - 0.1 * cols) < 1, np.abs(rows - 130 - 15 * np.sin(cols / 30)) < 1.5
    points = (rows == 185) & (cols % 30 == 15)
    power = speckle(np.select([road, river, points], [0.1, 0.15, 100], 1.0))
    fitted = means_of(segments_of(power), power)
    assert (fitted[road] < 0.3).mean() > 0.85
    assert (fitted[river] < 0.4).mean() > 0.9
    assert (fitted[points] > 10).all()
    assert np.median(fitted[~(road | river | points)]) == pytest.approx(1, abs=0.03)


def test_an_edge_in_any_band_counts():
    across, down = halves((96, 96), 1, 2), halves((96, 96), 1, 2).T
    assert purity(segments_of(speckle(np.stack([across, down * 1e-3]))), 2 * across + down) > 0.97


def test_missing_ground_has_no_segment_and_parts_those_beside_it(cli, tmp_path):
    power = speckle(np.full((90, 700), 0.1))
    power[:, 300:303] = power[:, 480:] = power[10, 10] = np.nan
    power[50, 650] = 0.1
    cli("segment", write_raster(tmp_path / "s.tif", power), "-o", tmp_path / "ids.tif")
    with rasterio.open(tmp_path / "ids.tif") as dataset:
        ids = dataset.read(1, masked=True)
    assert np.array_equal(ids.mask, np.isnan(power))
    assert not set(ids[:, :300].compressed()) & set(ids[:, 300:].compressed())


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (5, 7), (513, 3)])
def test_any_size_is_segmented(shape):
    ids = segments_of(speckle(np.ones(shape)))
    assert ids.shape == shape
    assert ids.min() == 1


def test_a_noiseless_scene_and_any_units_give_the_plain_answer():
    for power in halves(left=0.01, right=0.2), base_power() * 1e-6, base_power() * 1e8:
        ids = segments_of(power)
        assert purity(ids, halves()) > 0.995
        assert ids.max() <= 6


def test_fineness_sets_the_size(tmp_path):
    power = read_raster(sc.simulate_city(tmp_path, size=256).fine)
    coarse, usual, fine = (segments_of(power, fineness=value).max() for value in (0.3, 1, 3))
    assert 1.5 * coarse < usual < fine / 1.5


def test_bad_requests_are_refused(cli, base_scene, tmp_path):
    assert "fineness" in cli.refuses("segment", base_scene, "--fineness", 0, "-o", tmp_path / "ids.tif")
    empty = write_raster(tmp_path / "empty.tif", np.full((9, 9), np.nan, np.float32))
    assert "no valid pixels" in cli.refuses("segment", empty, "-o", tmp_path / "ids.tif")
