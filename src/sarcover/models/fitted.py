"""What training leaves behind."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sarcover.core.errors import SettingError, listing
from sarcover.core.legend import Legend
from sarcover.core.notes import note
from sarcover.features.sensors import Frozen
from sarcover.models.calibration import Calibration, SegmentMarks, label_keys
from sarcover.models.domain import Domain
from sarcover.models.examples import Examples
from sarcover.models.familiarity import Familiarity
from sarcover.models.gamma import Gamma
from sarcover.models.learner import Learnt, PixelLearner, Training
from sarcover.models.network import Network
from sarcover.models.network_fitting import fit_network, learnable
from sarcover.models.recipe import Recipe
from sarcover.models.versions import versions
from sarcover.radar.survey import percentiles
from sarcover.units.sampling import Sample

HISTOGRAM_BINS = 40


@dataclass(frozen=True, eq=False)
class Fitted:
    """The parts that predict, and a description of the training data for reports.

    `classes` is the position in the legend of each of the scorer's classes. `histograms` is
    (feature, class, bin), over each feature's `histogram_ranges`. `record` is plain JSON.
    `labelled_segments` are the sorted `label_keys` of the training pixels, for features that have segments.
    """

    legend: Legend
    domain: Domain
    scorer: Learnt
    classes: np.ndarray
    frozen: Frozen
    importance: np.ndarray
    histograms: np.ndarray
    histogram_ranges: np.ndarray
    record: dict[str, Any]
    labelled_segments: np.ndarray | None = None
    familiarity: Familiarity | None = None
    calibration: Calibration | None = None


def fit(recipe: Recipe, examples: Examples, seed: int, earlier: Fitted | None = None) -> Fitted:
    """Draw pixels, fit the grey levels to them, work out their features and train the learner.

    A network may start from an `earlier` one, whose grey levels and components it then keeps.
    """
    learner, sample = recipe.learner, examples.sample(recipe.sampling.samples, seed)
    examples.require_two_classes(sample.counts)
    if isinstance(learner, Network):
        sample = replace(sample, pixels=sample.pixels[learnable(learner, examples, sample.counts)[sample.classes]])
    frozen, domain = examples.freeze(sample, recipe.features)
    frozen = earlier.frozen if earlier else frozen
    present, training = gather_training(recipe, examples, sample, frozen, seed)
    table, classes, run = training.table, training.classes, dict[str, Any]()
    scorer: Learnt
    if isinstance(learner, PixelLearner):
        scorer, importance = learner.fit(training)
    else:
        scorer, importance, run = fit_network(recipe, examples, present, table, frozen, seed, earlier)
    absent = [entry.name for entry, count in zip(examples.legend, sample.counts, strict=True) if not count]
    if absent:
        note(f"No pixel is labelled {listing(absent)}, so the model will never map that.")
    ranges = np.array([percentiles(values, [0.5, 99.5]) for values in table])
    record = {
        "scenes": [entry.scene.name for entry in examples.scenes],
        "labels": [layer.name for layer in examples.labels],
        "labelled_pixels": sample.counts.tolist(),
        "samples": len(classes),
        "simulated": any(entry.scene.raster.tags.get("simulated") for entry in examples.scenes),
        "versions": versions(networks=bool(run)),
        **run,
    }
    return Fitted(
        examples.legend,
        domain,
        scorer,
        present.astype(np.int16),
        frozen,
        (importance / (importance.sum() or 1)).astype(np.float32),
        np.array([_histogram(values, classes, *ends) for values, ends in zip(table, ranges, strict=True)]),
        ranges,
        record,
        _labelled_segments(recipe, examples, sample),
    )


def _labelled_segments(recipe: Recipe, examples: Examples, sample: Sample) -> np.ndarray | None:
    if "segments" not in recipe.features.features:
        return None
    marks = [SegmentMarks(recipe.features.segmentation(entry.working)) for entry in examples.scenes]
    return np.unique(label_keys(examples.table(sample, marks, "Noting segments")[0], sample.classes))


def gather_training(
    recipe: Recipe, examples: Examples, sample: Sample, frozen: Frozen, seed: int
) -> tuple[np.ndarray, Training]:
    """The position in the legend of each class that the sample holds, and what the learner is given."""
    radars = [part for part in examples.domain.parts.values() if part.kind == "sar"]
    if isinstance(recipe.learner, Gamma) and len(radars) < len(examples.domain.parts):
        raise SettingError(
            f"The preset {recipe.preset} models speckle, so it takes only radar. Give --set sensors=sar."
        )
    table = examples.features(sample, recipe.learner.training_features(recipe.features), frozen)
    present, classes = np.unique(sample.classes, return_inverse=True)
    looks = np.array([own for part in radars for own in part.looks]) * recipe.features.mean_window**2
    return present, Training(table, classes, recipe.sampling.weights(classes), sample.pixels[:, 0], looks, seed)


def _histogram(values: np.ndarray, classes: np.ndarray, low: float, high: float) -> np.ndarray:
    inside = (values >= low) & (values <= high)
    bins = np.minimum((values[inside] - low) / (high - low or 1) * HISTOGRAM_BINS, HISTOGRAM_BINS - 1).astype(int)
    counts = np.bincount(classes[inside] * HISTOGRAM_BINS + bins, minlength=(classes.max() + 1) * HISTOGRAM_BINS)
    return counts.reshape(-1, HISTOGRAM_BINS).astype(np.int32)
