"""Two dates of one tile, as the planes that the test and the outlines read."""

from functools import cached_property

import numpy as np

from sarcover.assess.change.noise import Noise
from sarcover.kernels import outlines


class Ratio:
    """`logs` is the logarithm of after over before, and NaN where either is missing.

    All other planes lie on whole cells, with an empty one all round, and are 0 where a pixel is missing. `change` is
    `logs`, and `level` the logarithm of after times before, both in deviations of one pixel's speckle.
    """

    def __init__(self, before: np.ndarray, after: np.ndarray, noise: Noise, cell_px: int) -> None:
        self._dates, self._whitening, self.cell_px, self.grain_px = (
            (before, after),
            noise.whitening,
            cell_px,
            noise.grain_px,
        )
        self.cells = tuple(-(-side // cell_px) + 2 for side in before.shape[1:])
        self.inner = tuple(slice(cell_px, cell_px + side) for side in before.shape[1:])
        self.logs = np.log(after / before)
        # Equal values, such as those that are clipped at both dates, hold no speckle to allow for.
        np.subtract(self.logs, noise.offsets[:, None, None], out=self.logs, where=self.logs != 0)
        self.missing = np.isnan(self.logs).any(axis=0)
        self.valid = np.zeros([count * cell_px for count in self.cells], np.float32)
        self.valid[self.inner] = ~self.missing
        self.change = self._mixed(self.logs, self._whitening)
        self.cell_sums = self.sums(self.change, self.valid, np.ones(self.cells, bool))

    @cached_property
    def level(self) -> np.ndarray:
        return self._mixed(np.log(self._dates[0]) + np.log(self._dates[1]), self._whitening)

    def powers(self, cells: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """As (date, band, row, column), the mean power in the chosen cells, and elsewhere 1."""
        means = np.ones((2, len(self.logs), *self.cells), np.float32)
        for own, out in zip(self._powers, means, strict=True):
            sums = self.sums(own, self.valid if weights is None else weights, cells)
            np.divide(sums[1:-1], sums[0], out=out, where=sums[0] > 0)
        return means

    @cached_property
    def _powers(self) -> list[np.ndarray]:
        return [self._padded(own) for own in self._dates]

    def sums(self, planes: np.ndarray, weights: np.ndarray, cells: np.ndarray) -> np.ndarray:
        return outlines.cell_sums(planes, weights, self.cell_px, outlines.runs_of(cells))

    def _mixed(self, planes: np.ndarray, mixes: np.ndarray) -> np.ndarray:
        mixed = mixes[:, :1, None] * planes[0]
        for band in range(1, len(planes)):
            mixed += mixes[:, band, None, None] * planes[band]
        return self._padded(mixed)

    def _padded(self, planes: np.ndarray) -> np.ndarray:
        padded = np.zeros((len(planes), *self.valid.shape), np.float32)
        padded[:, *self.inner] = planes
        if self.missing.any():
            np.copyto(padded[:, *self.inner], 0, where=self.missing)
        return padded
