"""The test of change in one array of log ratios."""

from typing import Any

import numpy as np
from scipy.special import chdtri

from sarcover.assess.change.noise import DB, Noise
from sarcover.kernels import regions
from sarcover.segments.partition import Evidence, partition

HALO_PX = 32


def leading(changes: np.ndarray) -> np.ndarray:
    """Of (patch, band), the change in the first band that changed at least half as much as any."""
    sizes = np.abs(changes)
    first = (sizes >= sizes.max(axis=1, keepdims=True) / 2).argmax(axis=1)
    return changes[np.arange(len(changes)), first]


class Test:
    def __init__(self, noise: Noise, false_alarms: float, min_change_db: float) -> None:
        self.noise, self.false_alarms, self.min_change_db = noise, false_alarms, min_change_db

    def to_json(self) -> dict[str, Any]:
        return {"false_alarms": self.false_alarms, "min_change_db": self.min_change_db}

    def verdicts(self, ratio: np.ndarray) -> np.ndarray:
        white, grain = np.tensordot(self.noise.whitening, ratio, 1), self.noise.spreads[-1]
        if np.isnan(white).all():
            return np.zeros(ratio.shape[1:], np.int8)
        labels, levels = partition(np.exp(white / 20), Evidence(np.full(len(ratio), 400 / grain), grain))
        sums = regions.totals(labels, ratio, levels.shape[1])
        means = sums[:, 1:] / sums[:, :1]
        score = sums[:, 0] * np.square(means @ self.noise.whitening).sum(axis=1) / grain**2
        found = (score > 3 * chdtri(len(ratio), self.false_alarms)) & (DB * abs(means).max(axis=1) > self.min_change_db)
        return np.append(found * np.where(leading(means) > 0, 1, 2), 0).astype(np.int8)[labels]
