"""Training and importing models."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sarcover.assess.report import write_report
from sarcover.assess.validation import Validation
from sarcover.core.errors import InputError, MismatchError
from sarcover.core.notes import note
from sarcover.io.package import is_zip
from sarcover.models.model import Model
from sarcover.models.stack_domain import StackDomain
from sarcover.tasks import train
from sarcover.workspace import models, presets, stored
from sarcover.workspace.tables import Record
from sarcover.workspace.work import matching, screening
from sarcover.workspace.work.bench import Bench, can_force
from sarcover.workspace.work.labelling import legend_record, require_few_classes


def train_model(bench: Bench) -> Record:
    order, out = bench.order, bench.out
    if order.get("chosen_among", 1) > 1:
        note(
            f"These settings were chosen among {order['chosen_among']} runs of an experiment on the same labels, so "
            "this model's accuracy is flattered by that choice."
        )
    request = train.Train(
        scenes=tuple(map(bench.scene, order["scenes"])),
        labels=tuple(map(bench.opened, labels_of(order))),
        preset=order["preset"],
        settings={key: order[key] for key in ("sensors", "features") if order.get(key)},
        patch_px=order.get("patch_px"),
        max_minutes=order["minutes"] if presets.PRESETS[order["preset"]].is_network else None,
        validation=Validation(folds=order["folds"]),
        force=order["force"],
        output=out / stored.MODEL,
        report=out / stored.REPORT,
        bare_report=out / stored.BARE_REPORT,
    )
    with scenes_together():
        accuracy = models.accuracy_in(train.run(request).data)
    return _kept(bench, Model.load(out / stored.MODEL)) | {"accuracy": accuracy}


def labels_of(order: Record) -> list[Record]:
    """The views of an order's labels under one legend, with notes on what there is to know of its scenes."""
    if any(view["by_hand"] for view in order["scenes"]):
        note("A scene was placed by hand, so its pixel size and hectares are approximate.")
    return matching.for_training(order["labels"], order["force"])


@contextmanager
def scenes_together() -> Iterator[None]:
    """There is no model yet: a scene that does not fit is judged by the others."""
    try:
        yield
    except MismatchError as error:
        cause = re.sub(r"the model('s training data)?", "another scene", str(error).partition(". ")[0])
        advice = " --force goes ahead all the same." * can_force(error)
        raise MismatchError(f"These scenes do not go together. {cause.replace(' needs ', ' has ')}.{advice}") from error


def bring_in(bench: Bench) -> Record:
    """The model is written anew, so that only what was understood and checked is kept."""
    path = bench.path("model")
    if is_zip(path):
        screening.archive(path)
    model = Model.load(path)
    try:
        model.save(bench.out / stored.MODEL)
        for name, own in (stored.REPORT, model), (stored.BARE_REPORT, model.without_names()):
            write_report(bench.out / name, None, [], own)
        return _kept(bench, model) | {"accuracy": None}
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"The model {path.name} is damaged: its record of training makes no sense.") from error


def _kept(bench: Bench, model: Model) -> Record:
    require_few_classes(model.legend, "The model")
    model.without_names().save(bench.out / stored.BARE_MODEL)
    domain, record = model.fitted.domain, model.fitted.record
    return {
        "preset": model.recipe.preset,
        "classes": legend_record(model.legend, [int(count) for count in record["labelled_pixels"]])["classes"],
        "simulated": bool(record.get("simulated")),
        "sensors": list(domain.sensors) if isinstance(domain, StackDomain) else [],
        **domain.model_dump(include={"bands", "radar_band", "pixel_size_m"}),
    }
