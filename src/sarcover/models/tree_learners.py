"""The tree learners. scikit-learn and XGBoost train them; the kernel predicts."""

import time
import warnings
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from sarcover import engine
from sarcover.kernels.trees import Trees
from sarcover.models import conversion
from sarcover.models.ensemble import Ensemble, fit_bins, to_bins
from sarcover.models.learner import PixelLearner, Training

# Trees are grown in batches with seeds of their own, so that the number of workers changes none of them.
BATCH_TREES = 10
# With less to do, XGBoost's threads spend their time waiting for one another.
SAMPLES_PER_THREAD = 20_000
Grown = tuple[list[conversion.Tree], np.ndarray, np.ndarray]


class TreeLearner(PixelLearner):
    quantile_bins: ClassVar[int] = 159

    def fit(self, training: Training) -> tuple[Ensemble, np.ndarray]:
        edges = fit_bins(training.table, self.quantile_bins)
        samples = np.ascontiguousarray(to_bins(training.table, edges).T, np.float32)
        trees, base, importance = self._grow(samples, training)
        return Ensemble(edges, *conversion.join(trees, base)), importance

    def restore(self, arrays: dict[str, np.ndarray]) -> Ensemble:
        return Ensemble(
            arrays["bin_edges"], Trees(*(arrays[name] for name in Trees._fields)), float(arrays["scale"].item())
        )

    @abstractmethod
    def _grow(self, samples: np.ndarray, training: Training) -> Grown:
        """The trees, the sums that they start from, and each feature's importance."""


class Forest(TreeLearner):
    """A random forest. Each tree is grown on a bootstrap of at most `tree_samples` pixels.

    A split chooses among `feature_share` of the features, by default the square root of their number. With four
    scenes or more, each tree sees only `scene_share` of them, so that no one scene's quirks can win the vote.
    """

    kind = "forest"
    trees: int = Field(500, ge=1, le=10_000)
    depth: int = Field(12, ge=1, le=64)
    min_leaf: int = Field(1, ge=1)
    feature_share: float | None = Field(None, gt=0, le=1)
    tree_samples: int = Field(20_000, ge=100, le=4_000_000)
    scene_share: float = Field(1, gt=0, le=1)

    def estimator(self, samples: int, trees: int, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(
            trees,
            max_depth=self.depth,
            min_samples_leaf=self.min_leaf,
            max_features=self.feature_share or "sqrt",
            max_samples=min(self.tree_samples, samples),
            random_state=seed,
        )

    def _grow(self, samples: np.ndarray, training: Training) -> Grown:
        def grow(job: tuple[Any, np.ndarray | None]) -> tuple[list[conversion.Tree], np.ndarray]:
            forest = job[0].fit(samples, training.classes, job[1])
            trees, importance = conversion.from_sklearn(forest), forest.feature_importances_
            del forest.estimators_
            return trees, importance * len(trees)

        sizes = np.diff([*range(0, self.trees, BATCH_TREES), self.trees]).tolist()
        seeds = np.random.SeedSequence(training.seed).generate_state(len(sizes)).tolist()
        jobs = [
            (
                self.estimator(len(samples), size, seed),
                self._weights(training, batch) if len(sizes) > 2 else training.weights,
            )
            for batch, (size, seed) in enumerate(zip(sizes, seeds, strict=True))
        ]
        # scikit-learn swaps the warning filters from every thread, and then warns of the muddle.
        with warnings.catch_warnings(record=True):
            batches = list(engine.run(grow, jobs, "Growing trees"))
        trees = [tree for batch, _ in batches for tree in batch]
        return trees, np.zeros(training.classes.max() + 1), np.sum([importance for _, importance in batches], axis=0)

    def _weights(self, training: Training, batch: int) -> np.ndarray | None:
        """The weights for one batch of trees, which are 0 in the scenes that it does not see."""
        scenes = np.unique(training.scenes)
        if len(scenes) < 4 or self.scene_share == 1:
            return training.weights
        # Two batches in a row take the two ends of one shuffle, so that every scene is seen about as often.
        order = np.random.default_rng([training.seed, batch // 2]).permutation(scenes)[:: -1 if batch % 2 else 1]
        seen = np.isin(training.scenes, order[: max(1, round(self.scene_share * len(scenes)))])
        # A class that those scenes lack is taken from wherever it is.
        seen |= ~np.isin(training.classes, training.classes[seen])
        return seen * (1.0 if training.weights is None else training.weights)

    def propose(self, random: np.random.Generator) -> dict[str, Any]:
        choices: dict[str, list[Any]] = {
            "depth": [6, 8, 10, 12, 14, 16, 20],
            "min_leaf": [1, 2, 5, 10, 25],
            "feature_share": [None, 0.15, 0.3, 0.5, 0.75],
        }
        return {key: values[random.integers(len(values))] for key, values in choices.items()}

    def for_search(self) -> "Forest":
        return self.model_copy(update={"trees": min(self.trees, 4 * BATCH_TREES)})


class ExtraTrees(Forest):
    """Extremely randomised trees, whose splits are drawn and not searched for: smoother, and quicker to grow.

    While the sample fits in `tree_samples`, every tree sees all of it.
    """

    kind = "extra-trees"
    # Splits are drawn among the bins. Quantiles would draw them into the crowded middle of a class.
    quantile_bins = 0
    trees: int = Field(100, ge=1, le=10_000)
    depth: int = Field(18, ge=1, le=64)
    feature_share: float | None = Field(0.3, gt=0, le=1)
    tree_samples: int = Field(30_000, ge=100, le=4_000_000)
    scene_share: float = Field(0.6, gt=0, le=1)

    def estimator(self, samples: int, trees: int, seed: int) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier

        settings = super().estimator(samples, trees, seed).get_params()
        whole = {"bootstrap": False, "max_samples": None} if samples <= self.tree_samples else {}
        return ExtraTreesClassifier(**settings | whole)


class Boosting(TreeLearner):
    """Gradient-boosted trees: `trees` rounds, each with one tree for every class."""

    kind = "boosting"
    trees: int = Field(200, ge=1, le=10_000)
    depth: int = Field(6, ge=1, le=20)
    rate: float = Field(0.15, gt=0, le=1)
    min_leaf: int = Field(1, ge=0)
    feature_share: float = Field(1.0, gt=0, le=1)

    def booster(self, samples: np.ndarray, classes: np.ndarray, weights: np.ndarray | None, seed: int) -> Any:
        import xgboost

        runner, started, rounds = engine.current(), time.monotonic(), self.trees

        class Report(xgboost.callback.TrainingCallback):
            def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
                runner.report("Boosting", epoch + 1, rounds, started)
                return False

        parameters = {
            "objective": "multi:softprob",
            "num_class": int(classes.max()) + 1,
            "max_depth": self.depth,
            "eta": self.rate,
            "min_child_weight": self.min_leaf,
            "colsample_bynode": self.feature_share,
            "seed": seed % 2**31,
            "nthread": min(runner.workers, 1 + len(classes) // SAMPLES_PER_THREAD),
        }
        data = xgboost.QuantileDMatrix(samples, classes, weight=weights, nthread=1)
        return xgboost.train(parameters, data, rounds, callbacks=[Report()])

    def _grow(self, samples: np.ndarray, training: Training) -> Grown:
        booster = self.booster(samples, training.classes, training.weights, training.seed)
        gains = booster.get_score(importance_type="total_gain")
        importance = np.array([gains.get(f"f{index}", 0.0) for index in range(samples.shape[1])])
        return *conversion.from_xgboost(booster), importance

    def propose(self, random: np.random.Generator) -> dict[str, Any]:
        choices: dict[str, list[Any]] = {
            "trees": [50, 100, 200, 300],
            "depth": [3, 4, 5, 6, 8],
            "rate": [0.05, 0.1, 0.15, 0.3],
            "min_leaf": [1, 3, 10],
            "feature_share": [0.3, 0.6, 1.0],
        }
        return {key: values[random.integers(len(values))] for key, values in choices.items()}
