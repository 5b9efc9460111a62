"""Tiny generated inputs.

The base scene is 64 x 64 pixels of 10 m in UTM: 4-look power with a mean of 0.01 on the left half and 0.2 on the
right. Its labels are class 1 on the left and class 2 on the right.
"""

import geopandas
import numpy as np
import rasterio
import shapely
from affine import Affine

WEST, NORTH, CRS = 500_000.0, 5_800_000.0, "EPSG:32634"
TRANSFORM = Affine(10, 0, WEST, 0, -10, NORTH)


def halves(shape=(64, 64), left=1, right=2):
    return np.where(np.arange(shape[1]) < shape[1] // 2, left, right) * np.ones((shape[0], 1), int)


def speckle(means, looks=4, seed=0):
    return (means * np.random.default_rng(seed).gamma(looks, 1 / looks, np.shape(means))).astype(np.float32)


def base_power(shape=(64, 64), seed=0):
    return speckle(halves(shape, 0.01, 0.2), seed=seed)


def patchwork(size=256, patch=24, means=(0.01, 0.05, 0.25), seed=0):
    """Power and classes from 1, in random square patches, so that every class lies all over the scene."""
    count = -(-size // patch)
    classes = np.random.default_rng(seed).integers(len(means), size=(count, count))
    classes = classes.repeat(patch, 0).repeat(patch, 1)[:size, :size]
    return speckle(np.array(means)[classes], seed=seed), (classes + 1).astype(np.uint8)


def write_raster(path, array, names=(), tags=None, **profile):
    """Write (row, column) or (band, row, column) on the base grid, unless `profile` says otherwise."""
    array = array[None] if array.ndim == 2 else array
    count, height, width = array.shape
    profile = {"driver": "GTiff", "crs": CRS, "transform": TRANSFORM, **profile}
    with rasterio.open(path, "w", count=count, height=height, width=width, dtype=array.dtype, **profile) as dataset:
        dataset.write(array)
        dataset.update_tags(**(tags or {}))
        for index, name in enumerate(names, 1):
            dataset.set_band_description(index, name)
    return path


def read_raster(path):
    with rasterio.open(path) as dataset:
        return dataset.read(1) if dataset.count == 1 else dataset.read()


def pixel_box(row, col, bottom, right):
    """A rectangle of the base grid's pixels, on the ground."""
    return shapely.box(*(TRANSFORM @ (col, bottom)), *(TRANSFORM @ (right, row)))


def half_polygons(**columns):
    """A polygon on each half of the base scene, by default with a field `class` of 1 and 2."""
    shapes = [pixel_box(0, 0, 64, 32), pixel_box(0, 32, 64, 64)]
    return geopandas.GeoDataFrame(columns or {"class": [1, 2]}, geometry=shapes, crs=CRS)
