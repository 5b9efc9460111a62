"""Simulated ground, and what a radar and a camera make of it."""

import numpy as np
from affine import Affine
from scipy import ndimage

from sarcover.core.grid import Grid
from sarcover.rasters.raster import Band, Raster
from tests.samples import CRS, NORTH, WEST, speckle

CLASSES = 5
POWER = np.array([[0.01, 0.04, 0.1, 0.2, 0.5], [0.002, 0.02, 0.01, 0.05, 0.06]])
# Brightness here has no order in common with the radar's.
REFLECTANCE = np.array(
    [
        [0.20, 0.04, 0.12, 0.03, 0.09],
        [0.22, 0.08, 0.14, 0.06, 0.1],
        [0.26, 0.05, 0.18, 0.04, 0.1],
        [0.3, 0.45, 0.22, 0.3, 0.15],
    ]
)
COLOURS = "blue", "green", "red", "nir"


class Held(Raster):
    def __init__(self, values, grid, quantity="reflectance"):
        self.values, self.grid = np.asarray(values, np.float32), grid
        self.bands = tuple(Band(f"b{number}", quantity) for number in range(len(values)))

    def read(self, window):
        return self.values[:, *window.slices].copy()


def transform(pixel_m, east_m=0, north_m=0):
    return Affine(pixel_m, 0, WEST + east_m, 0, -pixel_m, NORTH + north_m)


def held(values, pixel_m, error_m=(0, 0), quantity="reflectance"):
    return Held(values, Grid(*values.shape[1:], transform(pixel_m, *error_m), CRS), quantity)


def parcels(size, parcel_px=16, seed=0, classes=CLASSES):
    """Irregular parcels of random classes."""
    random = np.random.default_rng(seed)
    free = random.random((size, size)) > 1 / parcel_px**2
    nearest = ndimage.distance_transform_edt(free, return_distances=False, return_indices=True)
    return random.integers(classes, size=free.shape)[*nearest]


def lattice(size, cell_px=32, seed=0, classes=CLASSES):
    """Square cells of random classes."""
    cells = np.random.default_rng(seed).integers(classes, size=(-(-size // cell_px),) * 2)
    return cells.repeat(cell_px, 0).repeat(cell_px, 1)[:size, :size]


def averaged(values, factor):
    rows, cols = (side // factor for side in values.shape[1:])
    return values[:, : rows * factor, : cols * factor].reshape(-1, rows, factor, cols, factor).mean(axis=(2, 4))


def radar(classes, looks=4, seed=0):
    return speckle(POWER[:, classes], looks, seed)


def camera(classes, factor=1, seed=0):
    values = averaged(REFLECTANCE[:, classes], factor)
    return (values + np.random.default_rng(seed).normal(0, 0.005, values.shape)).astype(np.float32)


def clouds(shape, share, seed=0):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), max(shape) / 25)
    return field > np.quantile(field, 1 - share)


def soft(size, sigma_px, seed=0):
    """One band with no edges, of unit spread."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(size, size)), sigma_px)
    return field[None] / field.std()
