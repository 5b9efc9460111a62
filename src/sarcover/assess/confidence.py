"""Calibrating a model's confidence on the scores that its folds gave to ground they had not learnt."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sarcover import engine
from sarcover.assess.accuracy import Report
from sarcover.assess.splits import Split
from sarcover.assess.validation import Validation, validate
from sarcover.core.errors import LabelError
from sarcover.core.keys import random_keys
from sarcover.core.notes import note, without_notes
from sarcover.core.window import Window
from sarcover.io.tiles import TILE_PX, TileStore, tiles_under
from sarcover.models.allowance import allowed
from sarcover.models.calibration import UNCHANGED, Calibration, Figures
from sarcover.models.examples import Examples
from sarcover.models.model import Model
from sarcover.models.prediction import Prediction, Probed
from sarcover.rasters.classmap import NO_CLASS, ClassMap

BINS, THRESHOLDS = 10, (0.5, 0.6, 0.7, 0.8, 0.9)
# Each fold scores about this many pixels, drawn from tiles that hold at most this much labelled ground.
PIXELS, GROUND_PX = 6000, 1_500_000
LEAST_PIXELS = 200
FAVOUR = 3
# A curve is dropped if the folds' error with it is above this, and half as large again as without it.
FAILED_ERROR = 0.1


class Scored(NamedTuple):
    """Pixels' clues, whether their classes were right, and how many pixels each stands for.

    `learnt` is the share of its true class's labels that the model which scored it was trained on.
    """

    clues: np.ndarray
    right: np.ndarray
    weights: np.ndarray
    truth: np.ndarray
    learnt: np.ndarray

    @classmethod
    def joined(cls, parts: list["Scored"]) -> "Scored":
        return cls(*(np.concatenate(own, axis=-1) for own in zip(*parts, strict=True)))

    def like_the_final_model(self) -> "Scored":
        """Within each class, weighted towards the folds that had learnt most of it, as the final model learns all."""
        favoured = self.weights * self.learnt**FAVOUR
        totals = (np.bincount(self.truth, own)[self.truth] for own in (self.weights, favoured))
        return self._replace(weights=favoured * np.divide(*totals))

    def curve(self) -> Calibration:
        return Calibration.fit(self.clues, self.right, self.like_the_final_model().weights)


class _Remembering(ClassMap):
    """A prediction that scores a tile's test ground along with its probed pixels, so that the work is done once."""

    def __init__(self, prediction: Prediction) -> None:
        self.prediction, self.grid, self.legend = prediction, prediction.grid, prediction.legend
        self.store, self.known = TileStore(self.grid.window, np.int16), set[Window]()

    def probe(self, rows: np.ndarray, cols: np.ndarray, testing: ClassMap) -> Probed:
        if self.prediction.factor > 1:
            return self.prediction.probe(rows, cols)
        ((tile, _),) = tiles_under(Window.around(rows, cols), self.grid.window)
        found = self.prediction.probe(rows, cols, (tile, testing.read(tile) != NO_CLASS))
        self.store.put(tile, found.block)
        self.known.add(tile)
        return found

    def read(self, window: Window) -> np.ndarray:
        return self.prediction.read(window)

    def read_where(self, window: Window, wanted: np.ndarray) -> np.ndarray:
        block = np.full(window.shape, NO_CLASS, np.int16)
        for tile, part in tiles_under(window, self.grid.window):
            if (own := wanted[part.within(window)]).any():
                known = tile in self.known
                block[part.within(window)] = self.store.read(part) if known else self.prediction.read_where(part, own)
        return block


class OutOfFold:
    """A witness for `validate`.

    It scores all labelled ground that a fold did not train on, the gap included: a map has ground close to its labels
    too, and only there do segments that held labels show what they are worth.
    """

    def __init__(self, examples: Examples, split: Split) -> None:
        self.examples, self.split, self.folds = examples, split, list[Scored]()
        self.places = set[tuple[int, ...]]()

    def __call__(self, model: Model, fold: int) -> list[ClassMap]:
        """Returns the fold's map of each scene, which remembers the test ground that was scored on the way."""
        unseen = self.examples.where(lambda scene, window: ~self.split.training(fold, scene, window))
        sample = unseen.sample(PIXELS, model.seed)
        # A class that the fold hardly saw says nothing of the final model, which sees all of it.
        seen = np.array(model.fitted.record["labelled_pixels"])
        learnt = seen / np.maximum(seen + sample.counts, 1)
        known = learnt > self.split.least_training_share
        weights = sample.counts / np.maximum(np.bincount(sample.classes, minlength=len(known)), 1)
        with without_notes():
            maps = [_Remembering(model.predict(scene)) for scene in unseen.scenes]
        testing = self.examples.where(partial(self.split.testing, fold)).labels

        def score(pixels: np.ndarray) -> Scored:
            classes, clues, _ = maps[pixels[0, 0]].probe(pixels[:, 1], pixels[:, 2], testing[pixels[0, 0]])
            mapped, truth = (classes != NO_CLASS) & ~np.isnan(clues[0]), pixels[:, 3]
            classes, truth = classes[mapped], truth[mapped]
            return Scored(clues[:, mapped].astype(float), classes == truth, weights[truth], truth, learnt[truth])

        tiles = self._tiles(sample.pixels[known[sample.classes]], weights)
        self.places.update(place for own in tiles for place in map(tuple, own[:, :3].tolist()))
        if parts := list(engine.run(score, tiles, "Scoring for confidence")):
            self.folds.append(Scored.joined(parts))
        return [*maps]

    def _tiles(self, pixels: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
        """The pixels of each of some tiles, which are taken at random until they hold enough ground."""
        side_px = TILE_PX * np.array([entry.factor for entry in self.examples.scenes])[pixels[:, 0]]
        keys = random_keys(0, (pixels[:, 0] << 16) + pixels[:, 1] // side_px, pixels[:, 2] // side_px)
        tiles = np.unique(keys, return_inverse=True)[1]
        ground = np.bincount(tiles, weights[pixels[:, 3]])
        return [pixels[tiles == tile] for tile in np.flatnonzero(np.cumsum(ground) - ground < GROUND_PX)]

    def calibrated(self, model: Model) -> Model:
        """The model with a calibration, or as it was if too little was scored."""
        if len(self.places) < LEAST_PIXELS or not any(len(fold.right) for fold in self.folds):
            note("Too little ground could be held out to calibrate the confidence, so it is the model's own score.")
            return model
        calibration, every = Scored.joined(self.folds).curve(), Scored.joined(self.folds).like_the_final_model()
        # Each fold is judged by the curve of the others.
        others = [[own for own in self.folds if own is not fold and len(own.right)] for fold in self.folds]
        curves = [Scored.joined(own).curve() if own else calibration for own in others]
        confidence = np.concatenate([curve.chance(fold.clues) for curve, fold in zip(curves, self.folds, strict=True)])
        before = calibration_error(Calibration(UNCHANGED).chance(every.clues), every.right, every.weights)
        figures = Figures(error_before=round(before, 4), pixels=len(self.places), **_figures(confidence, every))
        if figures.error > max(FAILED_ERROR, 1.5 * before):
            note("The folds disagree too much to calibrate the confidence, so it is the model's own score. Try more.")
            return model
        return model.calibrated(calibration, figures.model_dump(mode="json"))


def calibrate(
    model: Model, scenes: Any, labels: Any = None, force: bool = False, **options: Any
) -> tuple[Model, Report]:
    """Cross-validate a fitted model's recipe on its training data, as `cross_validate` does.

    Returns the model with a confidence that is calibrated on those folds, and their report.
    """
    validation, examples = Validation(**options), Examples.of(scenes, labels, force, model.recipe.features.sensors)
    if examples.legend.ids != model.legend.ids:
        raise LabelError("These labels have other classes than the model. Give those that it was trained on.")
    split = validation.split_for(model, examples)
    with allowed(model.max_minutes, split.folds):
        report, _ = validate(model, examples, split, witness=(scores := OutOfFold(examples, split)))
    return scores.calibrated(model), report


def calibration_error(confidence: np.ndarray, right: np.ndarray, weights: np.ndarray | float = 1.0) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, in ten bins of confidence."""
    weights = np.broadcast_to(weights, right.shape)
    return float(np.abs(np.bincount(_bins(confidence), weights * (confidence - right))).sum() / weights.sum())


def _bins(confidence: np.ndarray) -> np.ndarray:
    return np.minimum(confidence * BINS, BINS - 1).astype(int)


def _figures(confidence: np.ndarray, scored: Scored) -> dict[str, Any]:
    def row(chosen: np.ndarray) -> dict[str, float]:
        weights = scored.weights[chosen]
        means = {"confidence": confidence[chosen] @ weights, "accuracy": scored.right[chosen] @ weights}
        share = weights.sum() / scored.weights.sum()
        return {"share": round(share, 4), **{key: round(value / weights.sum(), 4) for key, value in means.items()}}

    bins = _bins(confidence)
    return {
        "error": round(calibration_error(confidence, scored.right, scored.weights), 4),
        "reliability": [row(bins == own) for own in np.unique(bins)],
        "thresholds": [
            {"least": least, **row(confidence >= least)} for least in (0, *THRESHOLDS) if confidence.max() >= least
        ],
    }
