"""Simulated maps whose truth is known, and the worked example of Olofsson et al. (2014)."""

import geopandas
import numpy as np
from affine import Affine

import sarcover as sc
from tests.samples import CRS, TRANSFORM

NAMES = {1: "Water", 2: "Town", 3: "Field"}
# Map class by row.
COUNTS = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
PIXELS = np.array([200_000, 150_000, 3_200_000, 6_450_000])
THIRTY_M = Affine(30, 0, 450_000, 0, -30, 5_800_000)


def as_map(ids, transform=TRANSFORM, crs=CRS, names=NAMES):
    """0 is missing."""
    grid = sc.Grid(*ids.shape, transform, crs)
    return sc.read_map(np.ma.masked_equal(ids, 0), grid=grid, legend=sc.Legend.of(names))


def truth_and_map(size=120, shares=(0.15, 0.3, 0.55), wrong=0.2, seed=0):
    """The map has another class, at random, on the share `wrong` of the pixels."""
    random, cells = np.random.default_rng(seed), size // 6
    truth = (random.choice(len(shares), (cells, cells), p=shares) + 1).repeat(6, 0).repeat(6, 1).astype(np.uint8)
    return truth, spoilt(truth, wrong, seed + 1)


def spoilt(truth, wrong, seed):
    random = np.random.default_rng(seed)
    other = (truth - 1 + random.integers(1, truth.max(), truth.shape)) % truth.max() + 1
    return np.where(random.random(truth.shape) < wrong, other, truth).astype(np.uint8)


def answered(sample, truth):
    """The sample's table, with each point's true class."""
    return sample.to_geopandas().assign(**{"class": truth[sample.rows.astype(int), sample.cols.astype(int)]})


def points_at(rows, cols, transform=TRANSFORM, crs=CRS, **columns):
    places = transform @ (np.add(cols, 0.5), np.add(rows, 0.5))
    return geopandas.GeoDataFrame(columns, geometry=geopandas.points_from_xy(*places), crs=crs)


def worked_example(shrink=1):
    """The map's ids, and each point's row, column and true class. With `shrink`, pixels are so many times as wide."""
    pixels, random = PIXELS // shrink**2, np.random.default_rng(0)
    ids = np.repeat(np.arange(1, 5, dtype=np.uint8), pixels).reshape(2500 // shrink, -1)
    starts = pixels.cumsum() - pixels
    at = [
        start + random.choice(size, row.sum(), False) for start, size, row in zip(starts, pixels, COUNTS, strict=True)
    ]
    return ids, *np.divmod(np.concatenate(at), ids.shape[1]), np.tile(np.arange(1, 5), 4).repeat(COUNTS.ravel())


def column(result, key):
    return [own[key] for own in (result["classes"] if isinstance(result, dict) else result.classes)]
