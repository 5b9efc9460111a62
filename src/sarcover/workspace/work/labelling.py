"""An uploaded label file, to classes on a scene's pixels."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from sarcover.core.errors import LabelError, OutputError, listing
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.notes import collect_notes
from sarcover.io import tables
from sarcover.io.raster_file import RasterFile
from sarcover.io.vector_file import Layer, is_vector
from sarcover.labels.fields import choose_field, choose_layer
from sarcover.labels.legends import read_legend
from sarcover.labels.reading import read_labels
from sarcover.rasters.classmap import MODEL_TAG, ClassMap
from sarcover.workspace import limits, placement, stored
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.home import NO_ROOM
from sarcover.workspace.studio import legends
from sarcover.workspace.studio.edited import Edited
from sarcover.workspace.tables import Record
from sarcover.workspace.work import screening
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.polygons import zones_file
from sarcover.workspace.work.questions import QUESTIONS


class Labels(NamedTuple):
    classes: ClassMap
    counts: list[int]
    on_ground: bool
    zero_dropped: bool


def read(bench: Bench, own: Grid, placed: Grid, reader: Callable[..., ClassMap] = read_labels) -> Labels:
    """Labels for an image whose file lies on `own`, and which has been put on `placed`."""
    path, is_placed = bench.path("labels"), bool(placement.footprint(placed))
    for key in "unlabelled", "presence", "encoding", *([] if bench.paths("legend") else ["legend"]):
        bench.ask(key)
    options: Record = bench.options("labels") | ({"legend": bench.path("legend")} if bench.paths("legend") else {})
    anchor, encoding = options.pop("anchor", None), options.get("encoding")
    # Predictions are kept, with their marks, unless the user vouches for a map.
    options["predicted"] = not options.pop("corrected", None)
    if is_vector(path, encoding):
        bench.ask("labels_crs")
        layer = ask_about_shapes(bench, screening.vectors(path, encoding, placed), options)
        has_coordinates, has_crs = True, bool(layer.frame.crs or options.get("labels_crs"))
    else:
        file = None if path.suffix in tables.SUFFIXES else screening.raster(path)
        grid = file.grid if file else Grid(1, 1)
        if file and MODEL_TAG in file.tags:
            bench.ask("corrected", found="It counts as accepted predictions")
        has_coordinates, has_crs = not grid.transform.is_identity, grid.is_georeferenced
    on_ground = is_placed and has_coordinates and (has_crs or own.is_georeferenced)
    if is_placed and has_coordinates:
        bench.ask("anchor", found=QUESTIONS["anchor"].choices["ground" if on_ground else "image"])
        on_ground = anchor == "ground" if anchor else on_ground
    try:
        classes = reader(path, placed if on_ground else own, **options)
    except LabelError as error:
        if "layer" in bench.order and "do not overlap" in str(error):
            raise LabelError(
                "The image has been moved off its labels, which stay on the ground. Move it back."
            ) from error
        if has_crs and not is_placed and "do not overlap" in str(error):
            raise LabelError(
                f"{path.name} lies on the ground, but the image has no place there yet. Type the image's corners."
            ) from error
        raise
    with collect_notes() as notes:
        zero_dropped = any("so 0 was taken as unlabelled" in text for text in notes)
    if not (counts := classes.counts()).any():
        if zero_dropped:
            raise LabelError(
                f"Every pixel of {path.name} is 0, which was taken as unlabelled. "
                f"If it is a class, give --unlabelled none."
            )
        raise LabelError(f"{path.name} gives no pixel of the image a class. Check --unlabelled, --field and --legend.")
    return Labels(classes, counts.tolist(), on_ground, zero_dropped)


def ask_about_shapes(bench: Bench, layers: list[Layer], options: dict[str, Any]) -> Layer:
    """Offer the layers and the fields, and return the layer that will be read."""
    legend = read_legend(options["legend"], options.get("encoding")) if "legend" in options else None
    named = [layer for layer in layers if layer.name == options.get("layer")] if len(layers) > 1 else []
    if len(layers) > 1:
        bench.ask("layer", {layer.name: f"{layer.name} ({len(layer.frame):,} shapes)" for layer in layers})
    name, field = bench.path("labels").name, options.get("field")
    layer = choose_layer(named or layers, name, field, legend)
    question = bench.ask("field", field_choices(layer.frame))
    if len(layers) > 1:
        bench.questions["layer"].found = layer.name
    if not options.get("presence"):
        question.found = choose_field(layer.frame, name, field, legend).field
    return layer


def field_choices(frame: Any) -> dict[str, str]:
    """Each field, with a few of its values."""
    keys = [key for key in frame.columns if key != frame.geometry.name][:200]
    return {key: f"{key} ({listing(frame[key].dropna().head(2000).astype(str).str[:30].unique(), 3)})" for key in keys}


def require_few_classes(legend: Legend, name: str) -> None:
    if len(legend) > limits.CLASSES:
        raise TooLargeError(
            f"{name} has {len(legend):,} classes, and the limit is {limits.CLASSES}. Choose another --field, or merge "
            "them with a --legend."
        )


def legend_record(legend: Legend, counts: list[int]) -> Record:
    """As a layer keeps it."""
    record = legend.to_json()
    for entry, count in zip(record["classes"], counts, strict=True):
        entry |= {"pixels": count, "original": entry["name"]}
    return record


def store(bench: Bench, folder: Path, own: Grid, placed: Grid, by_hand: bool) -> Record:
    """Read labels, and write them in a folder. Those that a layer has already keep its ids."""
    with collect_notes() as notes:
        before, labels = len(notes), read(bench, own, placed)
    layer, classes = bench.order.get("layer"), labels.classes
    legend = legend_record(classes.legend, labels.counts) | {"zero_dropped": labels.zero_dropped}
    if layer:
        legend, classes = _in_ids_of(layer["legend"], classes)
    require_few_classes(Legend.from_json(legend), bench.name("labels"))
    classes.write(folder / stored.CLASSES)
    if layer or classes.predicted:
        legend = Edited(RasterFile(folder / stored.CLASSES), {}, legend, placed).recounted()
    columns = {"legend": legend, "grid": placement.as_text(placed), "placed_by_hand": by_hand, "notes": notes[before:]}
    source = _keep_source(bench, folder) if labels.on_ground and not layer else None
    return {"name": bench.name("labels"), "columns": columns, "source": source}


def add_labels(bench: Bench) -> Record:
    scene, own = bench.order["scene"], placement.as_grid(bench.order["own_grid"])
    if inventory := bench.order.get("inventory"):
        file = zones_file(bench, inventory, "inventory")
        bench.order["files"] = {"labels": [{"file": str(file), "name": inventory["name"]}]}
    return store(bench, bench.out, own, placement.as_grid(scene["grid"]), scene["by_hand"])


def _in_ids_of(legend: Record, classes: ClassMap) -> tuple[Record, ClassMap]:
    """Ids that are made up for text labels change with the classes that fall on the image, so names are matched."""
    known = (*legend["classes"], *legend.get("merged", ()))
    ids = {entry["original"]: entry["id"] for entry in known if not entry.get("by_user")}
    for entry in classes.legend:
        if entry.name not in ids:
            legend, ids[entry.name] = legends.added(
                legend, entry.name, entry.colour, None if entry.is_named else entry.id
            )
    own = Legend.of({ids[entry.name]: entry.name for entry in classes.legend})
    return legend, classes.recoded(own, [own.ids.index(ids[name]) for name in classes.legend.names])


def _keep_source(bench: Bench, folder: Path) -> Record:
    files = {}
    for role in "labels", "legend":
        for path in bench.paths(role):
            try:
                shutil.copyfile(path, folder / path.name)
            except OSError as error:
                raise OutputError(NO_ROOM) from error
            files[role] = {"file": path.name, "name": bench.name(role)}
    return {"files": files, "answers": bench.order["answers"] | {"anchor": "ground"}}
