"""Downloads, each on the image's present placement and with its present legend."""

import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from sarcover import engine
from sarcover.assess.accuracy import Report
from sarcover.assess.evaluation import align, score
from sarcover.assess.report import Panel, write_report
from sarcover.core.errors import LabelError, OutputError
from sarcover.core.notes import collect_notes, note
from sarcover.io import tables
from sarcover.io.cog import Layout, cog_writer
from sarcover.io.stored import Stored
from sarcover.labels.maps import read_map
from sarcover.labels.reading import read_labels
from sarcover.models.model import Model
from sarcover.rasters.classmap import MODEL_TAG
from sarcover.rasters.trust import StoredDoubts
from sarcover.workspace.home import NO_ROOM
from sarcover.workspace.tables import Record
from sarcover.workspace.work import showing
from sarcover.workspace.work.areas import summary
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.likelihood import Likelihood
from sarcover.workspace.work.matching import matched

BY_HAND = "The image was placed by hand, so its position and hectares are approximate."


def export(bench: Bench) -> Record:
    order = bench.order
    path = bench.out / f"export{PurePosixPath(order['download']).suffix}"
    by_hand = (order.get("layer") or order["scene"])["by_hand"]
    tags = {"placement": "by hand, and so approximate"} if by_hand else {}
    if by_hand and order["format"] != "csv":
        note(BY_HAND)
    if order["format"] == "scene":
        _scene(bench, path, tags | ({"acquisition_date": order["date"]} if order["date"] else {}))
    elif order["format"] == "likelihood":
        Likelihood(bench.opened(order["likelihood"])).write(path, tags=tags)
    elif order["format"] == "trust":
        _copy(bench.opened(order["trust"]), path, tags)
    elif order["format"] == "hectares":
        rows = [row | {"approximate": "yes" if by_hand else "no"} for row in summary(bench).rows()]
        tables.write_table(path, list(rows[0]), (list(row.values()) for row in rows), False)
    elif order["format"] == "report":
        _report(bench, path)
    else:
        classes = read_map(bench.opened(order["layer"]))
        if order["format"] == "csv" and min(classes.legend.ids) < 0:
            raise LabelError(f"A CSV grid cannot hold the class id {min(classes.legend.ids)}. Export a GeoTIFF.")
        if (predicted := classes.predicted) and order["format"] == "csv" and not order["with_predicted"]:
            note("A CSV grid cannot mark accepted predictions, so they were left out.")
            classes = classes.where(lambda window: ~predicted(window))
        if order["format"] == "geopackage" and MODEL_TAG in classes.tags:
            # A GeoPackage holds no tag to say that it is a model's map.
            classes.predicted = lambda window: np.ones(window.shape, bool)
        classes.write(path, tags=tags)
    return {"file": path.name, "name": order["download"]}


def _copy(file: Stored, path: Path, tags: Record) -> None:
    with cog_writer(path, Layout(file.grid, file.dtype, file.bands, file.tags | tags), False) as write:
        for window, block in engine.blocks(file.read, file.grid.window, "Writing"):
            write(window, block.data)


def _scene(bench: Bench, path: Path, tags: Record) -> None:
    if "sensors" not in (scene := bench.order["scene"]):
        showing.store(bench.sensor(scene), path, tags)
        return
    try:
        with zipfile.ZipFile(path, "w") as archive:
            for view in scene["sensors"]:
                showing.store(bench.sensor(view), file := bench.scratch("sensors") / f"{view['sensor']}.tif", tags)
                archive.write(file, file.name)
                file.unlink()
    except OSError as error:
        raise OutputError(NO_ROOM) from error


def _report(bench: Bench, path: Path) -> None:
    order = bench.order
    scene = bench.scene(order["scene"]) if order["scene"] else None
    mapped, labels, accuracy = read_map(bench.opened(order["layer"])), None, None
    with collect_notes() as notes:
        if order["labels"]:
            try:
                view = matched([order["layer"], order["labels"]])[1]
                view["legend"]["by_name"] = False
                mapped, labels = align(mapped, read_labels(bench.opened(view), mapped.grid))
                accuracy = _with_caution(score(mapped, labels), order)
            except LabelError as error:
                note(f"The map could not be tested against the scene's labels. {error}")
        if (presence := order.get("presence")) and None not in (presence["recall"], presence["precision"]):
            note(
                f"In training, on ground that it had not seen, the model found {presence['recall']:.1%} of what was "
                f"present, and was right about {presence['precision']:.1%} of what it flagged."
            )
        elif order["held_out"] is not None and not presence:
            note(f"In training, the model was right on {order['held_out']:.1%} of ground that it had not seen.")
        model = Model.load(bench.root / order["model"]) if order["model"] else None
        doubts = StoredDoubts(bench.opened(order["trust"]), mapped) if "trust" in order else None
        write_report(path, accuracy, [Panel(scene, labels, mapped, doubts)], model, notes)


def _with_caution(accuracy: Report, order: Record) -> Report:
    if order["seen_in_training"] is False or "flatter" in accuracy.split:
        return accuracy
    doubt = "The model was" if order["seen_in_training"] else "The model may have been"
    return replace(accuracy, split=f"{accuracy.split} {doubt} trained on this scene, which flatters the figures.")
