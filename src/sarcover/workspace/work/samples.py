"""Drawing, importing and exporting samples, and estimating from them."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from sarcover.assess.areas import answers, estimation
from sarcover.assess.areas.allocation import Plan
from sarcover.assess.areas.design import stratified_by
from sarcover.assess.areas.drawing import draw
from sarcover.assess.areas.points import CANNOT_TELL, Sample
from sarcover.assess.areas.reading import read_sample
from sarcover.assess.areas.results import Estimate
from sarcover.assess.areas.screening import causes
from sarcover.assess.areas.strata import Strata
from sarcover.core.errors import InputError, LabelError, listing
from sarcover.core.legend import Legend
from sarcover.core.notes import collect_notes, note
from sarcover.io.vector_file import is_vector
from sarcover.labels.maps import read_map
from sarcover.labels.source import LabelOptions
from sarcover.workspace import placement
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.samples import results
from sarcover.workspace.samples.answers import UNSURE
from sarcover.workspace.samples.forms import MOST_POINTS
from sarcover.workspace.tables import Record
from sarcover.workspace.work import screening
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.exports import BY_HAND
from sarcover.workspace.work.labelling import field_choices, legend_record, require_few_classes
from sarcover.workspace.work.matching import matched
from sarcover.workspace.work.polygons import zones_frame


def design(bench: Bench) -> Record:
    drawn = _design(draw(_strata(bench), Plan(**bench.order["plan"]), MOST_POINTS))
    areas = bench.order.get("areas") or drawn["areas"]
    if len(areas) != len(drawn["areas"]) or not np.allclose(areas, drawn["areas"], rtol=1e-5, atol=0):
        raise InputError("This sample was drawn elsewhere, on other strata than this map's. Add points to it there.")
    return {"design": drawn}


def bring_in(bench: Bench) -> Record:
    strata, options = _strata(bench), _ask(bench)
    sample = read_sample(bench.path("points"), strata.classes, options)
    if len(sample) > MOST_POINTS:
        raise TooLargeError(f"{sample.name} has {len(sample):,} points, and the limit is {MOST_POINTS:,}.")
    if sample.areas is None:
        sample = stratified_by(sample, strata)
    if not len(sample) or not np.isfinite(sample.rows + sample.cols).all():
        raise InputError(f"Points of {sample.name} lie off this map. Add it to a map that holds all of its ground.")
    if sample.lost:
        note(f"{sample.name}: some points were left out: {causes(sample.lost)}.")
    # A file may list its points class by class.
    sample = sample.only(np.random.default_rng(0).permutation(len(sample)))
    legend, classes, _ = answers.interpret(sample, strata.classes.legend, options)
    require_few_classes(legend, sample.name)
    verdicts = {answers.UNANSWERED: None, answers.UNSURE: UNSURE} | dict(enumerate(legend.ids))
    listed = legend_record(legend, [0] * len(legend))["classes"]
    return {
        "design": _design(sample),
        "answers": [verdicts[position] for position in classes.tolist()],
        "added": [entry for entry in listed if entry["id"] not in strata.classes.legend.ids],
    }


def estimate(bench: Bench) -> Record:
    found = _estimate(bench)
    legend = [entry._asdict() for entry in found.legend]
    shown = results.Estimate(**found.to_json(), legend=legend, approximate=bench.order["layer"]["by_hand"])
    return {"estimate": shown.model_dump()}


def export(bench: Bench) -> Record:
    order = bench.order
    path = bench.out / f"export{PurePosixPath(order['download']).suffix}"
    with collect_notes() as notes:
        if order["format"] == "points":
            _sample(order["sample"]).write(path)
        elif order["format"] == "table":
            _estimate(bench).write(path)
        else:
            if order["layer"]["by_hand"]:
                note(BY_HAND)
            _estimate(bench).write_report(path, notes)
    return {"file": path.name, "name": order["download"]}


def _ask(bench: Bench) -> LabelOptions:
    path, options = bench.path("points"), bench.options("labels")
    for key in "encoding", "labels_crs":
        bench.ask(key)
    if not is_vector(path, options.get("encoding")):
        raise InputError(f"{path.name} holds no points. A table needs columns named lon and lat, or x and y.")
    layers = screening.vectors(path, options.get("encoding"))
    if len(layers) > 1:
        bench.ask("layer", {layer.name: layer.name for layer in layers})
    chosen = next((layer for layer in layers if layer.name == options.get("layer")), layers[0])
    bench.ask("field", field_choices(chosen.frame), help="The column that says what each point really is.")
    return LabelOptions(**{key: value for key, value in options.items() if key in bench.questions})


def _strata(bench: Bench) -> Strata:
    order = bench.order
    classes = read_map(bench.opened(order["layer"]))
    return Strata(classes, _polygons(order["zones"]), order["trust"] and bench.opened(order["trust"]))


def _polygons(zones: Record | None) -> Any:
    if zones is None:
        return None
    (frame := zones_frame(zones)).attrs["name"] = f"“{zones['name']}”"
    return frame


def _design(sample: Sample) -> Record:
    return {key: getattr(sample, key).tolist() for key in ("rows", "cols", "strata", "areas")}


def _sample(view: Record) -> Sample:
    rows, cols, strata, areas = (np.array(view[key]) for key in ("rows", "cols", "strata", "areas"))
    given = [CANNOT_TELL if answer == UNSURE else answer for answer in view["answers"]]
    legend = Legend.from_json(view["legend"])
    return Sample(placement.as_grid(view["grid"]), rows, cols, given, strata, areas, legend, f"“{view['name']}”")


def _estimate(bench: Bench) -> Estimate:
    order, sample = bench.order, _sample(bench.order["sample"])
    classes = read_map(bench.opened(order["layer"]))
    shared = matched([order["layer"], order["sample"]])[1]["legend"]
    ids: dict[Any, Any] = {entry["id"]: entry["into"] for entry in shared["merged"]}
    if len(classes.legend) < len(own := Legend.from_json(order["sample"]["legend"])):
        ids |= own.ids_in(classes.legend) or {}
    if not set(ids.values()) & set(classes.legend.ids):
        raise LabelError(
            f"The classes of {sample.name} ({listing(own.names)}) and of this map ({listing(classes.legend.names)}) "
            "have no name in common. Rename the map's classes, or draw a new sample."
        )
    given = [ids.get(answer, answer) for answer in sample.answers]
    used = {*given, *classes.legend.ids}
    legend = Legend(tuple(entry for entry in Legend.from_json(shared) if entry.id in used))
    return estimation.estimate(
        classes,
        replace(sample, answers=given, legend=legend),
        _polygons(order["sample"]["zones"]),
        order["trust"] and bench.opened(order["trust"]),
        zones=_polygons(order["zones"]),
        legend="none",
    )
