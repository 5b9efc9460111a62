"""What the tests of scenes share."""

import numpy as np
import rasterio
from rasterio.control import GroundControlPoint

import sarcover as sc
from tests.samples import NORTH, WEST, base_power, halves

QUICK = "--preset", "forest", "--set", "trees=20", "--folds", 0
UNPLACED = {"crs": None, "transform": None}


def train(scenes, labels, **options):
    return sc.Model.preset("forest", trees=20).fit(scenes, labels, **options)


def db(power):
    return 10 * np.log10(power)


def dual_power(seed=0):
    """VV, and a VH that is 7 dB darker."""
    return np.stack([base_power(seed=seed), base_power(seed=seed + 100) / 5])


def grey(seed=0):
    return np.clip(np.sqrt(base_power(seed=seed)) * 300, 0, 255).astype(np.uint8)


def accuracy(classes, truth=None):
    """The share of the mapped pixels that are right, by default against the two halves."""
    classes = np.ma.filled(classes, 0)
    return (classes == (halves(classes.shape) if truth is None else truth))[classes > 0].mean()


def edit(path, **attributes):
    with rasterio.open(path, "r+") as dataset:
        for name, value in attributes.items():
            setattr(dataset, name, value)
    return path


def curved(row, col):
    """Ground that no transform fits: the columns bow east by up to 12 pixels."""
    return WEST + 10 * col + 120 * ((row - 32) / 32) ** 2, NORTH - 10 * row


def control_points(place):
    steps = range(0, 65, 8)
    return [GroundControlPoint(row, col, *place(row, col)) for row in steps for col in steps]
