"""Change that is finer than a cell, as when small houses and their shadows replace a field.

The mean logarithm may then stay as it was. But the ratio scatters far more than speckle makes it, the dates share
little of their pattern, and the total power has changed. A shift or a blur gives at most two of the three.
"""

import numpy as np
from scipy import ndimage

from sarcover.assess.change.noise import DB, leading
from sarcover.assess.change.outlining import grown
from sarcover.assess.change.ratio import Ratio
from sarcover.kernels import outlines, regions

# Ground gains where the ratio's variance within cells is over this many times speckle's, by at most so much.
ROUGH, MOST_GAIN, GAIN_WEIGHT = 1.5, 3.0, 2.0
# That variance must be this share of the product's, over so many cells each way. For unrelated patterns it is 1.
UNSHARED, LOCAL_CELLS = 0.5, 5
LEAST_CELLS, ROUNDS = 12, 40


def add_texture(verdicts: np.ndarray, ratio: Ratio, dark: np.ndarray, min_change_db: float) -> None:
    """Give each such patch the sense of its change in power. Pixels with a verdict keep it, and are no evidence."""
    side, bands = ratio.cell_px, len(ratio.change)
    rough = _summed(scatter_of(ratio.cell_sums), 3) > ROUGH * _summed(ratio.cell_sums[0], 3) + 1
    if np.count_nonzero(rough) < LEAST_CELLS:
        return
    near, weights = grown(rough, 2) & (ratio.cell_sums[0] > 0), ratio.valid.copy()
    weights[ratio.inner] *= verdicts == 0
    sums = ratio.sums(ratio.change, weights, near)
    counts, scatter = sums[0], scatter_of(sums)
    if np.count_nonzero(rough := _summed(scatter, 3) > ROUGH * _summed(counts, 3) + 1) < LEAST_CELLS:
        return
    level = scatter_of(ratio.sums(ratio.level, weights, near))
    unshared = _summed(scatter, LOCAL_CELLS) > UNSHARED * _summed(level, LOCAL_CELLS)
    powers = ratio.powers(near, weights)
    # Noise removal and rounding make dark ground rough.
    usable = unshared & (powers.max(axis=0) > dark[:, None, None]).all(axis=0)
    gains = np.minimum(scatter - ROUGH * counts, MOST_GAIN * counts * usable) * np.float32(GAIN_WEIGHT / side**2)
    inside = (rough & usable & near).astype(np.float32)
    outlines.cut(gains, np.ones_like(gains), inside, near, ROUNDS)
    labels, count = ndimage.label(inside > 0.5)
    totals = regions.totals(labels, np.concatenate([counts[None], *(powers * counts)]), count + 1)[:, 1:] + 1e-30
    change_db = DB * leading(np.log(totals[:, 1 + bands :] / totals[:, 1 : 1 + bands]))
    kept = (totals[:, 0] >= LEAST_CELLS * side**2 / 2) & (np.abs(change_db) >= min_change_db)
    senses = np.where(change_db > 0, 1, 2).astype(np.int8) * kept
    senses[0] = 0
    np.copyto(verdicts, senses[labels].repeat(side, 0).repeat(side, 1)[ratio.inner], where=verdicts == 0)


def scatter_of(sums: np.ndarray) -> np.ndarray:
    """From `Ratio.sums`, the squares of pixels about their cell's mean, for one band on average."""
    return (sums[-1] - np.square(sums[1:-1]).sum(axis=0) / np.maximum(sums[0], 1)) / (len(sums) - 2)


def _summed(cells: np.ndarray, side: int) -> np.ndarray:
    return ndimage.uniform_filter(cells, side, mode="constant") * side**2
