"""How much of each class lies on each side of each fold, and so what can be tested where."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sarcover import engine
from sarcover.assess.splits import Split
from sarcover.models.examples import Examples


@dataclass(frozen=True)
class Census:
    """`totals` are by class. `ground`, which counts pixels, and `testable` are (fold, class)."""

    totals: np.ndarray
    ground: np.ndarray
    testable: np.ndarray

    @classmethod
    def of(cls, examples: Examples, split: Split) -> "Census":
        totals = examples.counts()
        examples.require_two_classes(totals)
        with engine.stage("Laying out folds"):
            known, ground = (
                np.array([examples.where(partial(side, fold)).counts() for fold in range(split.folds)])
                for side in (split.training, split.ground)
            )
        several = np.count_nonzero(known, axis=1, keepdims=True) > 1
        return cls(totals, ground, (known > 0) & (known >= split.least_training_share * totals) & several)
