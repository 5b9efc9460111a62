"""The scan line against GDAL's rasteriser."""

import numpy as np
import pytest
import shapely
from affine import Affine
from rasterio.features import rasterize

from sarcover.core.window import Window
from sarcover.rasters.burning import Shapes


def jumble():
    """Overlapping shapes of every kind: with holes, in several parts, nested, detailed and tiny."""
    rng = np.random.default_rng(0)
    blobs = [
        shapely.convex_hull(shapely.multipoints(rng.normal(rng.uniform(0, 300, 2), size, (6, 2))))
        for size in [0.5, 5, 40] * 120
    ]
    ring = shapely.Point(150.3, 140.1).buffer(130, quad_segs=80) - shapely.Point(140, 150).buffer(60)
    line, point = shapely.LineString([(3.2, 40.5), (290.1, 40.5)]), shapely.Point(70.5, 80.5)
    nested = shapely.GeometryCollection([shapely.MultiPolygon([blobs[1], blobs[4]]), point])
    return np.array([*blobs[:200], line, ring, nested, *blobs[200:], blobs[2] ^ blobs[5]], object)


@pytest.mark.parametrize("window", [Window(0, 0, 300, 300), Window(37, 61, 90, 17), Window(900, 900, 4, 4)])
def test_first_and_last_shapes_are_those_of_gdal(window):
    shapes = jumble()
    numbered = [(part, number) for number, shape in enumerate(shapes) for part in shapely.get_parts(shape)]
    place = Affine.translation(window.col, window.row)
    expected = [
        rasterize(order, window.shape, -1, transform=place, dtype="int32") for order in (numbered[::-1], numbered)
    ]
    assert np.array_equal(Shapes(shapes).first_and_last(window), expected)
