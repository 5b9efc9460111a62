"""The verb `train`."""

from functools import partial
from pathlib import Path

from sarcover import engine
from sarcover.assess.report import Panel, write_report
from sarcover.assess.tuning import tune
from sarcover.assess.validation import validate
from sarcover.core.errors import LabelError, SettingError
from sarcover.core.notes import collect_notes
from sarcover.io.atomic import check_output
from sarcover.labels.reading import read_labels
from sarcover.models.examples import Examples
from sarcover.models.model import Model
from sarcover.models.recipe import Recipe
from sarcover.tasks.learning import Learning
from sarcover.tasks.request import REPORT_SUFFIXES, Outcome


class Train(Learning):
    """With tuning, its minutes are shared among the folds and the final model."""

    output: Path
    preset: str | None = None
    recipe: Path | None = None


def run(request: Train) -> Outcome:
    validation = request.validation
    inputs = [*request.scenes, *request.labels, request.recipe, validation.test_area, request.label_options.legend]
    inputs += request.preparation.inputs
    check_output(request.output, request.overwrite, keep=inputs)
    if request.report:
        check_output(request.report, request.overwrite, REPORT_SUFFIXES, keep=[*inputs, request.output])
    model = _unfitted(request)
    with collect_notes() as notes:
        scenes = request.read_scenes(request.output)
        examples = Examples.of(
            scenes, read_labels(request.labels, scenes, **dict(request.label_options)), request.force
        )
        accuracy, minutes = None, validation.tune_minutes
        if validation.test_area is not None:
            # The area stays unseen, so that the saved model is the very one that was tested.
            split = validation.split_for(model, examples)
            examples.require_two_classes(examples.where(partial(split.training, 0)).counts(), "outside the test area")
            if not examples.where(partial(split.ground, 0)).counts().any():
                raise LabelError(f"The test area {validation.test_area} holds no labelled pixel. Move it, or label it.")
            accuracy, tested = validate(model, examples, split, minutes)
            model = tested or model
        else:
            if validation.folds:
                split = validation.split_for(model, examples)
                minutes /= split.folds + 1
                accuracy, _ = validate(model, examples, split, minutes)
            with engine.stage("Final model"):
                model = (tune(model, examples, minutes=minutes) if minutes else model).fit(examples)
        model.save(request.output, request.overwrite)
        if request.report:
            panels = [
                Panel(entry.scene, layer, model.predict(entry))
                for entry, layer in zip(examples.scenes, examples.labels, strict=True)
            ]
            write_report(
                request.report, accuracy, panels, model, notes, request.record(request.report), request.overwrite
            )
    data = {
        "output": str(request.output),
        "report": request.report and str(request.report),
        "model": model.describe(),
        **(accuracy.to_json() if accuracy else {}),
    }
    written = " and ".join(str(path) for path in (request.output, request.report) if path)
    return Outcome(data, f"{accuracy or 'The accuracy was not measured.'}\n\nWrote {written}.")


def _unfitted(request: Train) -> Model:
    if request.preset and request.recipe:
        raise SettingError("Give --preset or --recipe, not both. A recipe names its own preset.")
    recipe = Recipe.read(request.recipe) if request.recipe else Recipe.named(request.preset or "default")
    return Model(recipe.changed(request.settings), request.seed)
