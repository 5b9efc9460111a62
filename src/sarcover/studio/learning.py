"""The learner that the quick model and the label check share."""

import numpy as np

from sarcover import engine
from sarcover.models.learner import Training
from sarcover.models.tree_learners import ExtraTrees


class Classifier:
    """Fitted to a table of (feature, segment), with a class from 0 to `count` - 1 and a weight for each segment."""

    def __init__(self, table: np.ndarray, classes: np.ndarray, weights: np.ndarray, count: int) -> None:
        self.count = count
        self._known, numbers = np.unique(classes, return_inverse=True)
        training = Training(table.astype(np.float32), numbers, weights, np.zeros_like(numbers), np.empty(0), 0)
        with engine.running(workers=1, progress=lambda _: None):
            self._trees = ExtraTrees(trees=50).fit(training)[0]

    def classify(self, table: np.ndarray) -> np.ndarray:
        return self._known[self._trees.classify(table.astype(np.float32))]

    def probabilities(self, table: np.ndarray) -> np.ndarray:
        """(class, segment)."""
        result = np.zeros((self.count, table.shape[1]), np.float32)
        result[self._known] = self._trees.evidence(table.astype(np.float32))
        return result
