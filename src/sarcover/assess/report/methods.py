"""A paragraph of methods for a paper, made only from what was run. It names no scene, so it can be shared."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sarcover.assess import bootstrap
from sarcover.assess.accuracy import Report
from sarcover.assess.comparison import Comparison
from sarcover.assess.report.phrases import features_phrase, images_phrase, joined, learner_phrase
from sarcover.labels.built_in import is_presence
from sarcover.models.model import Model
from sarcover.models.versions import versions

_LIBRARIES = {
    "forest": {"scikit-learn": "scikit-learn"},
    "extra-trees": {"scikit-learn": "scikit-learn"},
    "boosting": {"xgboost": "XGBoost", "xgboost-cpu": "XGBoost"},
    **{kind: {"torch": "PyTorch"} for kind in ("unet", "block-cnn", "fusion")},
}
_SIMULATED = "The data are simulated, so the figures say nothing of accuracy on real ground."


def of_model(model: Model, accuracy: Report | None) -> str:
    """Of a trained model, with the cross-validation that measured it, if there was one."""
    record, recipe, domain = model.fitted.record, model.recipe, model.fitted.domain
    simulated = bool(record.get("simulated"))
    learner = learner_phrase(recipe, model.describe()["settings"], domain, record.get("training"))
    labelled = [count for count in record["labelled_pixels"] if count]
    drawn = "" if model.is_network else f"{record['samples']:,} pixels drawn from "
    return _paragraph(
        f"Land cover was mapped in {len(labelled)} classes from {images_phrase(domain, simulated)}.",
        _SIMULATED * simulated,
        f"The classifier was {learner}.",
        f"Its inputs were {features_phrase(recipe, domain)}.",
        f"It was trained on {drawn}{sum(labelled):,} labelled pixels.",
        *(_measured(accuracy) if accuracy else ["Its accuracy was not measured."]),
        _software([model], record.get("versions", {})),
    )


def of_comparison(comparison: Comparison) -> str:
    runs, groups = comparison.runs, comparison.examples.values()
    simulated = [any("simulated" in own.scene.raster.tags for own in examples.scenes) for examples in groups]
    images = [
        f"{len(examples.scenes)} scenes of " * (len(examples.scenes) > 1) + images_phrase(examples.domain, own)
        for examples, own in zip(groups, simulated, strict=True)
    ]
    counted = (f"{count} scenes of {text}" if (count := images.count(text)) > 1 else text for text in images)
    sizes = sorted({len(run.report.legend) for run in runs}, reverse=True)
    legends = len({(run.varied.get("legend"), run.report.legend) for run in runs})
    classes = f"{joined(map(str, sizes), 'or')} classes" + f" ({legends} legends)" * (legends > 1)
    did = f"compared {len(runs)} land-cover classifications" if runs[1:] else "tested a land-cover classification"
    learners, inputs = [], dict[str, list[str]]()
    for run in runs:
        recipe = run.model.recipe
        domain = comparison.examples[run.scene].with_sensors(recipe.features.sensors).domain
        learners.append(learner_phrase(recipe, recipe.settings(), domain, run.report.training, run.title))
        inputs.setdefault(features_phrase(recipe, domain), []).append(run.title)
    varied = [
        f"{key} ({', '.join(values)})"
        for key in runs[0].varied
        if key not in ("features", "legend")
        and len(values := dict.fromkeys(run.varied[key] for run in runs if run.model.recipe.uses(key))) > 1
    ]
    samples = sorted({run.model.recipe.sampling.samples for run in runs if not run.model.is_network})
    fits = "Networks aside, each fit" if any(run.model.is_network for run in runs) else "Each fit"
    return _paragraph(
        f"We {did} into {classes}, from {joined(counted)}.",
        _SIMULATED if all(simulated) else "Some of the data are simulated." * any(simulated),
        _listed("The classifier was", "The classifiers were", learners),
        _listed(
            "The inputs were",
            "The sets of inputs were",
            [text + f" (for {joined(own)})" * (len(inputs) > 1) for text, own in inputs.items()],
        ),
        f"We also varied {joined(varied)}." if varied else "",
        f"{fits} drew up to about {joined(map('{:,}'.format, samples), 'or')} labelled pixels." * bool(samples),
        *_testing(comparison.split, [run.report for run in runs]),
        _ranking(comparison),
        _software([run.model for run in runs], versions(any(run.model.is_network for run in runs))),
    )


def _measured(accuracy: Report) -> list[str]:
    if accuracy.overall_accuracy is None:
        return _testing(accuracy.split, [accuracy])
    names = {"overall_accuracy": "overall accuracy", "mean_iou": "mean IoU"}
    if presence := is_presence(accuracy.legend):
        names = {"precision": "precision", "recall": "recall", "f1": "F1"}
    figures = joined(f"{title} was {bootstrap.spelt(*accuracy.estimate(name))}" for name, title in names.items())
    tested = f"On {accuracy.confusion.sum():,} test {accuracy.unit}, {'for the class Present, ' * presence}{figures}."
    blank = (accuracy.coverage or 1) < 1 and f"That leaves out the {1 - (accuracy.coverage or 0):.1%} given no class."
    *split, intervals = _testing(accuracy.split, [accuracy])
    return [*split, tested, blank or "", intervals]


def _testing(split: str, reports: Sequence[Report]) -> list[str]:
    if all(report.overall_accuracy is None for report in reports):
        return ["Accuracy could not be tested, since no labelled ground lay apart from the training ground."]
    how = split.replace("Spatial cross-validation: ", "Accuracy was measured by spatial cross-validation in ")
    untested = [own["name"] for report in reports for own in report.classes if own["status"] == "not testable"]
    blocks = [
        str(own.resampling) if own.resampling else "blocks of patches" for own in reports if any(own.intervals.values())
    ]
    return [
        how.replace("Tested inside", "Accuracy was measured inside").replace("Tested against", "It was tested against"),
        "Every fit tuned its learner's settings by a random search inside its own training ground."
        * any(report.tuned for report in reports),
        f"Where a class could not be tested ({joined(untested)}), the means leave it out." * bool(untested),
        "The figures count patches, not pixels." * any(report.unit == "patches" for report in reports),
        f"Intervals are 95%, from a spatial block bootstrap ({bootstrap.RESAMPLES:,} resamples of "
        f"{joined(blocks, 'or')}), widened for the small number of blocks. They leave out errors in the labels, "
        "and the variation between seeds, training sets and scenes."
        if blocks
        else "",
    ]


def _ranking(comparison: Comparison) -> str:
    ranked = [own for own in comparison.contests if any(entry["margin"] is not None for entry in own.verdicts.values())]
    if not ranked:
        return ""
    measures = joined({"mean_iou": "mean IoU", "f1": "the F1 of presence"}[own.measure] for own in ranked)
    alike = "Runs with the same legend and test ground" if len(comparison.contests) > 1 else "Runs"
    return (
        f"{alike} were ranked by {measures}, and differences were judged on the same resamples, with a margin that "
        "holds for all pairs at once. The best run was chosen on the ground that measured it, so its figures are "
        "optimistic."
    )


def _software(models: Sequence[Model], releases: Mapping[str, Any]) -> str:
    names = {"sarcover": "sarcover"}
    for model in models:
        names |= _LIBRARIES.get(model.recipe.learner.kind, {})
    used = joined(f"{title} {releases[key]}" for key, title in names.items() if key in releases)
    return f"The analysis used {used or 'sarcover'}, with random seed {joined(str(own.seed) for own in models)}."


def _listed(one: str, several: str, phrases: Iterable[str]) -> str:
    *rest, last = dict.fromkeys(phrases)
    return f"{several}: {'; '.join(rest)}; and {last}." if rest else f"{one} {last}."


def _paragraph(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
