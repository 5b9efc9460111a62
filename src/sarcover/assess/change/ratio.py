"""Two dates of one tile, as the planes that the test and the outlines read."""

from functools import cached_property

import numpy as np

from sarcover.assess.change.noise import Noise
from sarcover.kernels import outlines


class Ratio:
    """The planes lie on whole cells, with an empty one all round, and are 0 there and where a pixel is missing.

    `logs` is the logarithm of after over before. `change` is that, and `level` the logarithm of after times before,
    in deviations of one pixel's speckle. `missing` covers only the tile, which is the `inner` part of the planes.
    """

    def __init__(self, before: np.ndarray, after: np.ndarray, noise: Noise, cell_px: int) -> None:
        self._whitening, self.cell_px, self.grain_px = noise.whitening, cell_px, noise.grain_px
        self.cells = tuple(-(-side // cell_px) + 2 for side in before.shape[1:])
        self.inner = slice(cell_px, cell_px + before.shape[1]), slice(cell_px, cell_px + before.shape[2])
        self.valid = np.zeros([count * cell_px for count in self.cells], np.float32)
        self._dates = np.ones((2, len(before), *self.valid.shape), np.float32)
        self._dates[0, :, *self.inner], self._dates[1, :, *self.inner] = before, after
        self.missing = np.isnan(before + after).any(axis=0)
        if self.missing.any():
            np.copyto(self._dates[..., *self.inner], 1, where=self.missing)
        self.valid[self.inner] = ~self.missing
        self.logs = np.log(self._dates[1] / self._dates[0])
        # Equal values, such as those that are clipped at both dates, hold no speckle to allow for.
        self.logs -= noise.offsets[:, None, None] * (self.logs != 0)
        self.change = self._whitened(self.logs)
        self.cell_sums = self.sums(self.change, self.valid, np.ones(self.cells, bool))

    @cached_property
    def level(self) -> np.ndarray:
        return self._whitened(np.log(self._dates[0]) + np.log(self._dates[1]))

    def powers(self, cells: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """As (date, band, row, column), the mean power in the chosen cells, and elsewhere 1."""
        sums = self.sums(self._dates.reshape(-1, *self.valid.shape), self.valid if weights is None else weights, cells)
        means = np.divide(sums[1:-1], sums[0], out=np.ones_like(sums[1:-1]), where=sums[0] > 0)
        return means.reshape(2, -1, *self.cells)

    def sums(self, planes: np.ndarray, weights: np.ndarray, cells: np.ndarray) -> np.ndarray:
        return outlines.cell_sums(planes, weights, self.cell_px, outlines.runs_of(cells))

    def _whitened(self, planes: np.ndarray) -> np.ndarray:
        mixed = self._whitening[:, :1, None] * planes[0]
        for band in range(1, len(planes)):
            mixed += self._whitening[:, band, None, None] * planes[band]
        return mixed
