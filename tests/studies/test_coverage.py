import geopandas
import numpy as np
import pytest
import shapely

import sarcover as sc
from sarcover.assess.zonal.coverage import covered_pixels


def blobs(count, size, seed=0):
    """Stars, some with holes, some in several parts, and some with many corners."""
    random, shapes = np.random.default_rng(seed), []
    for number in range(count):
        corners = 300 if number % 7 == 0 else 9
        angles, middle = np.sort(random.uniform(0, 2 * np.pi, corners)), random.uniform(-2, size + 2, 2)
        radii = random.uniform(0.4, 1, corners) * random.choice([0.3, 3, size / 4])
        star = shapely.make_valid(
            shapely.Polygon(middle + (radii * [np.cos(angles), np.sin(angles)]).T), method="structure"
        )
        star = star - shapely.Point(middle).buffer(radii.min() / 3) if number % 2 else star
        shapes.append(star | shapely.box(*(middle / 2), *(middle / 2 + 1.5)) if number % 3 == 0 else star)
    return np.array([*shapes, shapely.box(3, 4, 8, 9), shapely.box(-50, -50, size + 50, size + 50)])


def test_cover_is_each_pixels_intersection():
    shapes, box = blobs(30, 20), [2, 3, 15, 16]
    owners, rows, cols, cover = covered_pixels(shapes, np.tile(box, (len(shapes), 1)))
    found = np.zeros((len(shapes), 17, 19))
    found[owners, rows, cols] = cover
    rows, cols = np.mgrid[2:17, 3:19]
    expected = shapely.area(shapely.intersection(shapes[:, None, None], shapely.box(cols, rows, cols + 1, rows + 1)))
    np.testing.assert_allclose(found[:, 2:, 3:], expected, rtol=0, atol=2e-7)
    assert np.count_nonzero(owners == 30) == 25


def test_statistics_across_blocks_are_those_of_exactextract_whatever_the_workers():
    exactextract = pytest.importorskip("exactextract")
    values = np.random.default_rng(1).normal(5, 2, (600, 600)).astype(np.float32)
    values[100:140] = np.nan
    shapes = blobs(60, 600)
    upward = geopandas.GeoDataFrame(geometry=shapely.transform(shapes, lambda xy: xy * [1, -1] + [0, 600]), crs=3857)
    raster = exactextract.raster.NumPyRasterSource(values, 0, 0, 600, 600)
    expected = exactextract.exact_extract(raster, upward, ["count", "mean", "stdev", "max"], output="pandas")
    found = sc.summarize(values, geopandas.GeoSeries(shapes)).zones
    for ours, theirs in ("pixels", "count"), ("mean", "mean"), ("std", "stdev"), ("max", "max"):
        np.testing.assert_allclose(
            np.array([zone[ours] for zone in found], float), expected[theirs], rtol=1e-5, atol=6e-4
        )
    with sc.running(workers=1, block_px=100):
        assert sc.summarize(values, geopandas.GeoSeries(shapes)).zones == found
