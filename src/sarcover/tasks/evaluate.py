"""The verb `evaluate`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from sarcover.assess.evaluation import align, score
from sarcover.core.errors import InputError, SarcoverError
from sarcover.core.notes import collect_notes, note, without_notes
from sarcover.io.atomic import check_output
from sarcover.io.csv_grid import CsvGrid
from sarcover.labels.maps import read_map
from sarcover.labels.rasters import open_classes
from sarcover.labels.source import LabelOptions
from sarcover.rasters.classmap import MODEL_TAG, ClassMap
from sarcover.rasters.scene import Scene
from sarcover.sensors.products.finding import find_product
from sarcover.tasks.like import grid_of
from sarcover.tasks.request import REPORT_SUFFIXES, REQUEST_TAG, Outcome, Request


class Evaluate(Request):
    """The scene and the model only illustrate the report.

    With `follow_record`, they are looked for where the map says they were. That opens paths which the map
    chose, so it is only for a user's own machine.
    """

    map: Path
    labels: Path
    report: Path | None = None
    test_area: Path | None = None
    scene: Path | None = None
    model: Path | None = None
    follow_record: bool = False
    label_options: LabelOptions = LabelOptions()


def run(request: Evaluate) -> Outcome:
    if request.report:
        check_output(request.report, request.overwrite, REPORT_SUFFIXES)
    with collect_notes() as notes:
        stored = open_classes(request.map, request.label_options.encoding)
        # A CSV grid has no place of its own.
        grid = grid_of(request.scene) if request.scene and isinstance(stored, CsvGrid) else None
        mapped, reference = align(read_map(stored, grid=grid), request.labels, **dict(request.label_options))
        accuracy = score(mapped, reference, request.test_area)
        if request.report:
            # Imported here, as only a report needs the model's libraries.
            from sarcover.assess.report import Panel, write_report

            scene, model = _illustrations(request, mapped)
            record = {key: value for key, value in request.record(request.report).items() if key != "follow_record"}
            write_report(
                request.report, accuracy, [Panel(scene, reference, mapped)], model, notes, record, request.overwrite
            )
    written = f"\n\nWrote {request.report}." if request.report else ""
    return Outcome(accuracy.to_json(), f"{accuracy}{written}")


def _illustrations(request: Evaluate, mapped: ClassMap) -> tuple[Scene | None, Any]:
    from sarcover.models.model import Model
    from sarcover.sensors.image import read_scene

    made = mapped.record(REQUEST_TAG)

    def scene(path: Path) -> Scene:
        found = read_scene(path, **made.get("scene_options", {}))
        if not found.grid.coincides(mapped.grid):
            raise InputError(f"{path} is not on the map's grid. Give the scene that the map was made from.")
        return found

    def model(path: Path) -> Model:
        found = Model.load(path)
        if mapped.record(MODEL_TAG).get("fingerprint", found.fingerprint) != found.fingerprint:
            raise InputError(f"{path} is not the model that made the map. Give that one, or none.")
        return found

    results: list[Any] = []
    for key, given, load in ("scene", request.scene, scene), ("model", request.model, model):
        with without_notes():
            results.append(load(given) if given else None)
            if not given and request.follow_record and key in made:
                with suppress(SarcoverError):
                    results[-1] = load(request.map.parent / str(made[key]))
        if results[-1] is None and key == "scene" and _was_prepared(request, made):
            note(
                "The report leaves out the scene, which was prepared on the way to the map and not kept. Make it with "
                f"`sarcover prepare --like {request.map.name}`, and give it as --scene."
            )
        elif results[-1] is None:
            note(f"The report leaves out the {key}, which was not found. --{key} gives it.")
    return results[0], results[1]


def _was_prepared(request: Evaluate, made: dict[str, Any]) -> bool:
    with suppress(SarcoverError), without_notes():
        if request.follow_record and "scene" in made and find_product(request.map.parent / str(made["scene"])):
            return True
    return "preparation" in made
