"""Generated scenes whose truth is known, and their indexes."""

from typing import NamedTuple

import numpy as np

import sarcover as sc
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.studio.index import SegmentIndex, build_index
from sarcover.studio.quick import QuickModel, tally
from tests.samples import speckle

# Fields of this side straddle the lattice's seams at 512.
FIELD_PX, FIELDS = 60, 10
# Each class's power in two bands. The last two differ only in the second.
MEANS = np.array([[0.01, 0.002], [0.06, 0.012], [0.4, 0.02], [0.4, 0.12]])
MISSING = sc.Window(250, 250, 30, 30)


class Ground(NamedTuple):
    index: SegmentIndex
    ids: np.ndarray
    truth: np.ndarray

    def blank(self):
        return np.full(self.truth.shape, NO_CLASS, np.int16)

    def fit(self, positions):
        return QuickModel.fit(self.index, tally(self.index, self.index.extent, positions), len(MEANS))

    def accuracy(self, model):
        return np.mean((model.classify(self.ids) == self.truth)[self.ids > 0])


class Labels(ClassMap):
    def __init__(self, positions, classes=5):
        self.grid, self.legend = sc.Grid(*positions.shape), sc.Legend.of(dict.fromkeys(range(1, classes + 1)))
        self.positions = positions

    def read(self, window):
        return self.positions[window.slices].copy()


def field(down, across):
    return sc.Window(down * FIELD_PX, across * FIELD_PX, FIELD_PX, FIELD_PX)


def indexed(power, folder, truth=None):
    folder.mkdir(exist_ok=True)
    build_index(sc.read_scene(power, looks=4), folder)
    index = SegmentIndex(folder)
    return Ground(index, index.read(index.extent), truth)


def farmland():
    """Power and truth. Field (down, across) is of class (2 * down + across) % 4, unlike all its neighbours."""
    down, across = np.indices((FIELDS * FIELD_PX,) * 2) // FIELD_PX
    truth = ((2 * down + across) % len(MEANS)).astype(np.int16)
    power = speckle(MEANS.T[:, truth])
    power[:, *MISSING.slices] = np.nan
    return power, truth
