"""The studio's slower work: segments, a source's categories, the labels that they give, and the check."""

from typing import Any

import numpy as np

from sarcover.core.errors import LabelError, SarcoverError
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.notes import without_notes
from sarcover.core.window import Window
from sarcover.io.raster_file import RasterFile
from sarcover.labels.categories import read_categories, suggest
from sarcover.labels.maps import read_map
from sarcover.labels.reading import read_labels
from sarcover.labels.vworld import fetch_parcels
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.studio import index
from sarcover.studio.check import check_labels
from sarcover.workspace import placement, results, stored
from sarcover.workspace.studio import legends
from sarcover.workspace.studio.edited import Edited
from sarcover.workspace.studio.shapes import in_degrees
from sarcover.workspace.tables import Record
from sarcover.workspace.work import labelling
from sarcover.workspace.work.bench import Bench

MOST_DISPUTES = 200


def index_scene(bench: Bench) -> Record:
    with without_notes():
        index.build_index(bench.scene(bench.order["scene"]), bench.out)
    return {"version": index.VERSION}


def list_categories(bench: Bench) -> Record:
    found, problem = results.Categories(), None
    try:
        categories = _categories(bench)
        found.predicted = categories.predicted is not None
        counts, known = categories.write(bench.out / stored.CLASSES), Legend.from_json(bench.order["classes"])
        if not counts.any():
            raise LabelError(f"{bench.order['name']} has nothing on the image.")
        suggested = suggest(categories, known if len(known) else None)
        found.scheme = suggested.scheme
        found.categories = [
            results.Category(**row._asdict(), pixels=count)
            for row, count in zip(suggested.rows, counts.tolist(), strict=True)
        ]
    except SarcoverError as error:
        problem, found.problem = error, bench.plain(error)
    found.questions = [question for question in bench.asked(problem) if question.key not in ("legend", "anchor")]
    return {"categories": found.model_dump()}


def _categories(bench: Bench) -> ClassMap:
    order, placed = bench.order, placement.as_grid(bench.order["scene"]["grid"])
    if order["vworld_key"]:
        return read_categories(fetch_parcels(placed, order["vworld_key"], order["vworld_domain"]), placed)
    if order["source"]:
        return read_categories(bench.opened(order["source"]), placed, predicted=True)
    return labelling.read(bench, placement.as_grid(order["own_grid"]), placed, read_categories).classes


class _Combined(ClassMap):
    """A source's classes, and the labels that there were. Both are under one legend."""

    def __init__(self, source: ClassMap, earlier: Edited, mode: str) -> None:
        self.source, self.earlier, self.mode = source, earlier, mode
        self.grid, self.legend = earlier.grid, source.legend
        if source.predicted or earlier.predicted:
            self.predicted = lambda window: self._both(window)[1]

    def read(self, window: Window) -> np.ndarray:
        return self._both(window)[0]

    def _both(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        new, (old, predicted) = self.source.read(window), self.earlier.classes(window)
        guessed = self.source.predicted(window) if self.source.predicted else np.False_
        # A prediction never covers a label of the user's own.
        taken = (new != NO_CLASS) & ((old == NO_CLASS) | ((self.mode == "cover") & (predicted | ~guessed)))
        return np.where(taken, new, old), np.where(taken, guessed, predicted)


def assign(bench: Bench) -> Record:
    order, grid = bench.order, placement.as_grid(bench.order["scene"]["grid"])
    layer = order["layer"] if order["mode"] != "replace" else None
    legend, ids = layer["legend"] if layer else legends.EMPTY, []
    given = {row["code"]: row for row in order["assignments"]}
    for category in order["found"]["categories"]:
        row, id = given.get(category["code"], {}), None
        if known := row.get("name") and legends.named(legend, row["name"]):
            id = known["id"]
        elif row.get("name"):
            legend, id = legends.added(legend, row["name"], row["colour"])
        ids.append(id)
    own = Legend.from_json(legend)
    categories = read_map(bench.root / order["categories"])
    source = categories.recoded(own, [NO_CLASS if id is None else own.ids.index(id) for id in ids])
    earlier: Any = bench.opened(layer | {"legend": legend}) if layer else Edited(None, {}, legend, grid)
    _Combined(source, earlier, order["mode"]).write(path := bench.out / stored.CLASSES)
    return {"legend": Edited(RasterFile(path), {}, legend, grid).recounted()}


def check(bench: Bench) -> Record:
    view, grid = bench.order["layer"], Grid.from_json(bench.order["grid"])
    labels = read_labels(file := bench.opened(view), file.grid)
    found, ids = check_labels(index.SegmentIndex(bench.root / bench.order["segments"]), labels), labels.legend.ids

    def dispute(entry: Any) -> results.Dispute:
        box = entry.window
        rows = np.array([entry.row + 0.5, box.row, box.row, box.bottom, box.bottom])
        places = in_degrees(grid, rows, np.array([entry.col + 0.5, box.col, box.right, box.col, box.right]))
        where = {"point": places[0].tolist(), "bounds": placement.bounds_of(places.tolist())}
        return results.Dispute(
            class_id=ids[entry.position], other_id=ids[entry.other], doubt=entry.doubt, pixels=entry.pixels, **where
        )

    confusions = [
        results.Confusion(
            class_id=ids[entry.position],
            other_id=ids[entry.other],
            share=entry.share,
            merged_accuracy=entry.merged_accuracy,
        )
        for entry in found.confusions
    ]
    disputes = [*map(dispute, found.disputes[:MOST_DISPUTES])]
    shown = results.LabelCheck(
        revision=view["revision"], accuracy=found.accuracy, areas=found.areas, disputes=disputes, confusions=confusions
    )
    return {"check": shown.model_dump()}
