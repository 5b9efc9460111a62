"""Simulated pairs of dates with planted change, for the tests and the benchmark."""

from functools import cache

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

import sarcover as sc
from sarcover.radar.city import _fabric
from sarcover.radar.fabric import Reflectivity
from sarcover.radar.simulation import simulated_grid
from sarcover.radar.town import plan_town
from tests.samples import CRS, TRANSFORM

LOOKS, BRIGHTER, DARKER = 4.4, 2, 3


def parcels(size, seed):
    """The number of each pixel's field. Fields have 1,200 pixels on average."""
    centres = np.random.default_rng([seed, 1]).uniform(0, size, (max(size * size // 1200, 2), 2))
    return KDTree(centres).query(np.indices((size, size)).reshape(2, -1).T)[1].reshape(size, size)


@cache
def ground(kind, size=256, seed=0):
    """Mean power: flat; fields over 12 dB; those with a texture in every pixel; or the simulated town at 2.5 m."""
    if kind == "flat":
        return np.full((size, size), 0.1)
    if kind == "town":
        grid = simulated_grid(size, 2.5, seed, None)
        return Reflectivity(grid, _fabric(plan_town(size * 2.5, seed), seed), {"VV": 0}).to_numpy()[0]
    random, fields = np.random.default_rng([seed, 2]), parcels(size, seed)
    means = 10 ** random.uniform(-1.8, -0.6, fields.max() + 1)[fields]
    return means * random.gamma(1, 1, means.shape) if kind == "textured" else means


def planted(size=256, seed=0, side=30, shape="square", every=85):
    """One patch somewhere in each cell of `every` pixels, as 1 and -1 in turn. They ignore the fields."""
    random, signs = np.random.default_rng([seed, 3]), np.zeros((size, size), int)
    rows, cols = np.indices((every, every)) + 0.5
    margin = side * 3 // 4 + 2
    for number, (top, left) in enumerate(np.ndindex(size // every, size // every)):
        row, col = random.integers(margin, every - margin + 1, 2) + side % 2 / 2
        turn = random.uniform(0, np.pi / 2) * (shape == "turned")
        offsets = ((rows - row) + 1j * (cols - col)) * np.exp(1j * turn)
        square = np.maximum(abs(offsets.real), abs(offsets.imag)) < side / 2
        inside = abs(offsets) < side / np.sqrt(np.pi) if shape == "disc" else square
        signs[top * every :, left * every :][:every, :every] = inside * (-1) ** number
    return signs


def speckled(means, seed, looks=LOOKS, smoothing_px=0.0):
    """Gamma speckle. With `smoothing_px`, it is the mean of whole looks of complex noise that was blurred so much."""
    random = np.random.default_rng([seed, 4])
    if not smoothing_px:
        return (means * random.gamma(looks, 1 / looks, np.shape(means))).astype(np.float32)
    noise = random.standard_normal((round(2 * looks), *np.shape(means)), np.float32)
    power = np.square(ndimage.gaussian_filter(noise, smoothing_px, mode="wrap", axes=(-2, -1))).mean(axis=0)
    return (means * power / power.mean()).astype(np.float32)


def dates(means, signs, seed=0, change_db=3.0, **speckle):
    after = means * 10 ** (signs * np.asarray(change_db) / 10)
    return speckled(np.broadcast_to(means, after.shape), 2 * seed, **speckle), speckled(after, 2 * seed + 1, **speckle)


def resampled(power, shift_px=(0.5, 0.5)):
    return ndimage.shift(power, shift_px, order=1, mode="nearest")


def houses(size, seed):
    """Mean power over that of the field they stand on: walls and shadows, a pixel wide, whose logarithms cancel."""
    strengths = np.random.default_rng([seed, 5]).uniform(3, 12, (size // 8 + 1,) * 2)
    return np.exp(np.kron(np.log(strengths), np.pad(np.tile([1, -1, 0, 1, -1], (6, 1)), ((0, 2), (0, 3)))))[
        :size, :size
    ]


def scene(power, **options):
    return sc.read_scene(power, grid=sc.Grid(*power.shape[-2:], TRANSFORM, CRS), **{"units": "power", **options})


def verdicts(before, after, **options):
    """The output's values for two arrays of power, or two scenes."""
    before, after = (own if isinstance(own, sc.Scene) else scene(own) for own in (before, after))
    return sc.change(before, after, **options).to_numpy().filled(0)


def rates(found, signs):
    """The share of the changed pixels that were found with the right sign, and that of the others that were flagged."""
    right = found[signs != 0] == np.where(signs > 0, BRIGHTER, DARKER)[signs != 0]
    return tuple(own.mean() if own.size else np.nan for own in (right, found[(signs == 0) & (found > 0)] > 1))
