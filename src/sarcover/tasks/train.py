"""The verb `train`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from sarcover import engine
from sarcover.assess.accuracy import Report
from sarcover.assess.confidence import OutOfFold, calibrate
from sarcover.assess.patch_output import write_patches
from sarcover.assess.report import Panel, write_report
from sarcover.assess.splits import TestArea
from sarcover.assess.tuning import tune
from sarcover.assess.validation import Validation, validate
from sarcover.core.errors import LabelError, SettingError
from sarcover.core.notes import collect_notes, note, without_notes
from sarcover.io.atomic import check_output
from sarcover.labels.reading import read_labels
from sarcover.models.allowance import allowed, checkpoints_of
from sarcover.models.examples import Examples
from sarcover.models.model import Model
from sarcover.models.recipe import Recipe
from sarcover.rasters.scene import Scene
from sarcover.tasks.learning import Learning
from sarcover.tasks.request import REPORT_SUFFIXES, Outcome
from sarcover.units.signature import reach_px

INNER_FOLDS = 3


class Train(Learning):
    """With tuning, its minutes are shared among the folds and the final model.

    `bare_report` is for those who may see the model but not its scenes: it has no picture, name or area of them.
    """

    output: Path
    bare_report: Path | None = None
    preset: str | None = None
    recipe: Path | None = None
    start: Path | None = None


def run(request: Train) -> Outcome:
    validation = request.validation
    inputs = [
        *request.scenes,
        *request.labels,
        request.recipe,
        validation.test_area,
        validation.folds,
        request.label_options.legend,
    ]
    inputs += [*request.preparation.inputs, request.start]
    check_output(request.output, request.overwrite, keep=inputs)
    if request.report:
        check_output(request.report, request.overwrite, REPORT_SUFFIXES, keep=[*inputs, request.output])
    model = _unfitted(request)
    request.check_scores([model.recipe], [*inputs, request.output])
    with (
        collect_notes() as notes,
        checkpoints_of(request.output if model.is_network else None) as folder,
        allowed(model.max_minutes, checkpoints=folder) as allowance,
    ):
        model.check()
        examples, everything = _examples(request, request.read_scenes(request.output), model.recipe.features.sensors)
        accuracy, scores, minutes = None, None, validation.tune_minutes
        if validation.test_area is not None:
            accuracy, model = _beside_test_area(model, examples, validation)
        else:
            if not validation.skips_folds and everything is not examples and np.count_nonzero(examples.counts()) < 2:
                note("The accuracy was not measured: two classes need labels that are not accepted predictions.")
            elif not validation.skips_folds:
                split = validation.split_for(model, examples)
                # A patch model that is short of steps misses the faintest positives, so the last gets two shares.
                minutes, allowance.fits = minutes / (split.folds + 1), split.folds + 1 + bool(model.recipe.patch_px)
                accuracy, _ = validate(model, examples, split, minutes, witness=(scores := OutOfFold(examples, split)))
                if everything is not examples:
                    caveat = "The tested models had none of the accepted predictions, which only the final one learnt."
                    accuracy = replace(accuracy, split=f"{accuracy.split} {caveat}")
            allowance.fits = 1
            with engine.stage("Final model"):
                model = (tune(model, examples, minutes=minutes) if minutes else model).fit(everything)
            model = scores.calibrated(model) if scores else model
        model.save(request.output, request.overwrite)
        if request.scores and accuracy:
            write_patches(request.scores, {model.recipe.preset: accuracy}, request.overwrite)
        if request.report:
            panels = [
                Panel(entry.scene, layer, model.predict(entry))
                for entry, layer in zip(examples.scenes, everything.labels, strict=True)
            ]
            write_report(
                request.report, accuracy, panels, model, notes, request.record(request.report), request.overwrite
            )
        if request.bare_report:
            write_report(request.bare_report, accuracy, [], model.without_names(), overwrite=request.overwrite)
    data = {
        "output": str(request.output),
        "report": request.report and str(request.report),
        "model": model.describe(),
        **(accuracy.to_json() if accuracy else {}),
    }
    written = " and ".join(str(path) for path in (request.output, request.report, accuracy and request.scores) if path)
    return Outcome(data, f"{accuracy or 'The accuracy was not measured.'}\n\n{_training_text(model)}Wrote {written}.")


def _beside_test_area(model: Model, examples: Examples, validation: Validation) -> tuple[Report, Model]:
    """The area stays unseen, so that the saved model is the very one that was tested."""
    split = validation.split_for(model, examples)
    training = examples.where(partial(split.training, 0))
    examples.require_two_classes(training.counts(), "outside the test area")
    if not examples.where(partial(split.ground, 0)).counts().any():
        raise LabelError(f"The test area {validation.test_area} holds no labelled pixel. Move it, or label it.")
    accuracy, tested = validate(model, examples, split, validation.tune_minutes)
    reaches = [reach_px(entry.working) * entry.factor for entry in examples.scenes]
    beyond = TestArea(validation.test_area, [layer.grid for layer in examples.labels], reaches)
    model = (tested or model.learnt(training)).lasting(training.where(partial(beyond.training, 0)))
    if not model.is_network and not validation.skips_folds:
        with engine.stage("Confidence"), without_notes():
            model, _ = calibrate(model, training, folds=INNER_FOLDS)
    return accuracy, model


def _examples(request: Train, scenes: list[Scene], sensors: tuple[str, ...]) -> tuple[Examples, Examples]:
    """The labels to test with, and those with the accepted predictions too, for the final model.

    A prediction was drawn from all the labels, so in a fold's training ground it would give away the test ground.
    """
    options = dict(request.label_options)
    labels = read_labels(request.labels, scenes, **options | {"predicted": False})
    examples = Examples.of(scenes, labels, request.force, sensors)
    if not any(layer.omits_predictions for layer in labels) or request.validation.test_area is not None:
        return examples, examples
    note("Only the final model learns from the accepted predictions. The accuracy is that of models without them.")
    with without_notes():
        return examples, Examples.of(
            scenes, read_labels(request.labels, scenes, **options | {"predicted": True}), request.force, sensors
        )


def _training_text(model: Model) -> str:
    if not (run := model.fitted.record.get("training")):
        return ""
    early = ", and stopped early" if run["stopped_early"] else ""
    length = f"{run['history'][-1]['epoch']} epochs ({run['steps']:,} steps)"
    text = f"The network trained for {length} on the {run['device'].upper()}{early}.\n"
    for key, title in ("blocks", "Pure blocks"), ("patches", "Patches"):
        if counts := model.fitted.record.get(key):
            each = ", ".join(f"{name} {count:,}" for name, count in zip(model.legend.names, counts, strict=True))
            text += f"{title}: {each}.\n"
    return text


def _unfitted(request: Train) -> Model:
    if request.preset and request.recipe:
        raise SettingError("Give --preset or --recipe, not both. A recipe names its own preset.")
    start = {"start": request.start} if request.start else {}
    preset = request.preset or (Model.load(request.start).recipe.preset if request.start else "default")
    recipe = Recipe.read(request.recipe) if request.recipe else Recipe.named(preset)
    if start and not recipe.takes("start"):
        raise SettingError(
            f"Only a network can start from another, and the preset {recipe.preset} is none. Drop --start."
        )
    return Model(request.scheduled([recipe.changed(request.settings | start)])[0], request.seed)
