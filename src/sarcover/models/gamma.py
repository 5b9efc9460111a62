"""Gamma maximum likelihood: a class is a mean power in each band, and speckle is all that varies."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sarcover.features.definition import Features
from sarcover.models.learner import PixelLearner, Training


@dataclass(frozen=True, eq=False)
class GammaClasses:
    """Equally likely classes. `means` is (class, band). `looks` are the features', which a window raises."""

    means: np.ndarray
    looks: np.ndarray

    def evidence(self, table: np.ndarray) -> np.ndarray:
        """The log-likelihood, less what is the same for every class. Bands count as independent."""
        total = np.zeros((len(self.means), table.shape[1]), np.float32)
        for power, means, looks in zip(table, self.means.T[:, :, None], self.looks, strict=True):
            # Means are taken against their own mean, which keeps the logarithms small in any units.
            total -= looks * (power / means + np.log(means / means.mean()))
        return total

    def pool(self, totals: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        likelihoods = np.exp(totals - totals.max(axis=0))
        return likelihoods / sum(likelihoods)

    def classify(self, table: np.ndarray) -> np.ndarray:
        return self.evidence(table).argmax(axis=0)

    def score(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        evidence = self.evidence(table)
        return evidence.argmax(axis=0), self.pool(evidence, np.ones(1))

    def arrays(self) -> dict[str, np.ndarray]:
        return {"means": self.means, "looks": self.looks}

    def check(self, features: int, classes: int) -> None:
        for array, shape in (self.means, (classes, features)), (self.looks, (features,)):
            if array.shape != shape or array.dtype != np.float32 or not ((array > 0) & np.isfinite(array)).all():
                raise ValueError("a class mean is out of range")


class Gamma(PixelLearner):
    kind = "gamma"
    memorises = False

    def training_features(self, features: Features) -> Features:
        """Single pixels, since a window mixes classes at their edges."""
        return features.model_copy(update={"mean_window": 1})

    def fit(self, training: Training) -> tuple[GammaClasses, np.ndarray]:
        counts = np.bincount(training.classes)
        means = np.array([np.bincount(training.classes, power) / counts for power in training.table]).T
        separation = np.log(means).var(axis=0) * training.looks
        return GammaClasses(means.astype(np.float32), training.looks.astype(np.float32)), separation

    def restore(self, arrays: dict[str, np.ndarray]) -> GammaClasses:
        return GammaClasses(arrays["means"], arrays["looks"])

    def propose(self, random: np.random.Generator) -> dict[str, Any]:
        return {}
