"""What a learner must supply. Everything else about a model is shared."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from sarcover.core.settings import Settings
from sarcover.features.definition import Features
from sarcover.units.pixels import Scorer


class Training(NamedTuple):
    """A table of (feature, pixel), each pixel's class from 0, weight and scene, and each band's looks."""

    table: np.ndarray
    classes: np.ndarray
    weights: np.ndarray | None
    scenes: np.ndarray
    looks: np.ndarray
    seed: int


class Learnt(Protocol):
    """What training leaves, as it is saved."""

    def arrays(self) -> dict[str, np.ndarray]: ...

    def check(self, features: int, classes: int) -> None:
        """Raise ValueError unless the arrays are safe to predict with."""


class LearntScorer(Learnt, Scorer, Protocol):
    """One that scores each pixel from its own features."""


class Learner(Settings, ABC):
    kind: ClassVar[str]
    # Whether it can learn single places by heart, so that a segment could carry their labels to test ground.
    memorises: ClassVar[bool] = True
    # Settings of the other parts of a recipe that make no difference to it.
    ignores: ClassVar[tuple[str, ...]] = ()

    @property
    def gap_px(self) -> int:
        """How far to keep training from test ground, beyond what its features ask."""
        return 0

    @property
    def least_score(self) -> float:
        """Ground whose best score is no higher is uncertain."""
        return 0.0

    @property
    def uses_segments(self) -> bool:
        return False

    def training_features(self, features: Features) -> Features:
        return features

    @abstractmethod
    def restore(self, arrays: dict[str, np.ndarray]) -> Learnt: ...


class PixelLearner(Learner):
    """It learns from a table of pixels."""

    @abstractmethod
    def fit(self, training: Training) -> tuple[LearntScorer, np.ndarray]:
        """What was learnt, and each feature's importance on any scale."""

    @abstractmethod
    def propose(self, random: np.random.Generator) -> dict[str, Any]:
        """Settings for a search to try."""

    def for_search(self) -> "PixelLearner":
        """A cheaper learner that ranks settings in the same order."""
        return self
