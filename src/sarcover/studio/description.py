"""What the quick model knows of a segment: its own backscatter, that of its groups, and that of its surroundings.

All of it stays in dB, with fixed weights. Scaling each feature to the same variance would make as much of those that
hold only speckle as of the rest, and one click a class cannot tell which are which.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from sarcover import engine
from sarcover.features.context import scale_names, with_ratios
from sarcover.kernels.decibels import to_db
from sarcover.studio.levels import pooled
from sarcover.studio.measures import SCALES_PX, Measures

LEVEL_WEIGHTS = 0.4, 0.8, 2.2, 1.2
WEIGHTS = {"mean": 1.0, "ratio": 2.0, "spread": 2.0, "peaks": 2.0}
COMPONENTS, BATCH = 16, 2**14


def describe(bands: Sequence[str], measures: Measures, groups: np.ndarray, sample: np.ndarray) -> Iterator[np.ndarray]:
    """Batches of (segment, feature): principal components, whose variances over the `sample` of ids add up to 1."""
    totals = [measures.sums, *(pooled(measures.sums, own) for own in groups[1:])]
    weights = np.array([WEIGHTS[name.split("_")[-2]] for name in scale_names(bands, SCALES_PX)])

    def table(ids: np.ndarray) -> np.ndarray:
        levels = zip(LEVEL_WEIGHTS, totals, groups, strict=True)
        around = weights * measures.context[ids] / measures.sums[ids, :1]
        return np.hstack([*(weight * _statistics(sums[own[ids]]) for weight, sums, own in levels), around])

    typical = table(sample)
    variances, axes = np.linalg.eigh(np.cov(typical.T))
    # The floor is for a scene of one segment, in which nothing varies.
    centre, axes = typical.mean(axis=0), axes[:, ::-1][:, :COMPONENTS] / np.sqrt(max(variances.sum(), 1.0))
    ids = np.arange(len(measures.sums))
    batches = np.split(ids, range(BATCH, len(ids), BATCH))
    return engine.run(lambda batch: (table(batch) - centre) @ axes, batches, "Summing up segments")


def _statistics(sums: np.ndarray) -> np.ndarray:
    """The mean power in dB with its ratios, and the spread and peaks as `fill_scales` defines them."""
    power, db, squares = np.split((sums[:, 1:] / sums[:, :1]).T, 3)
    means, spread = to_db(power), np.sqrt(np.maximum(squares - db * db, 0))
    ratios = np.reshape(list(with_ratios(list(means)))[len(means) :], (-1, len(sums)))
    parts = {"mean": means, "ratio": ratios, "spread": spread, "peaks": means - db}
    return np.vstack([WEIGHTS[name] * values for name, values in parts.items()]).T
