"""Simulated ground on which a model has something to doubt."""

import numpy as np

from tests.samples import patchwork, speckle

NEW = np.s_[72:144, 96:168]


def with_new_class(size=240, mean=2.5, seed=1):
    """Patchwork in which one square is ten times brighter than any class."""
    power, truth = patchwork(size, seed=seed)
    power[NEW] = speckle(np.full(power[NEW].shape, mean), seed=seed)
    return power, truth


def with_terrain(power):
    """The bands VV, layover and shadow. The top 10 rows lie over, and the bottom 20 are in shadow."""
    flags = np.zeros((2, *power.shape), np.float32)
    flags[0, :10], flags[1, -20:] = 1, 1
    return np.concatenate([power[None], flags]), ["VV", "layover", "shadow"]
