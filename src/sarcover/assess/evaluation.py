"""A finished map against reference labels."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.assess.accuracy import Report, count_pairs
from sarcover.assess.patches import PatchRule, judge
from sarcover.assess.splits import TestArea
from sarcover.core.errors import LabelError, listing
from sarcover.core.legend import Legend, merge_legends, name_clashes
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.labels.built_in import is_presence
from sarcover.labels.maps import read_map, with_class_zero
from sarcover.labels.reading import read_labels
from sarcover.rasters.classmap import MODEL_TAG, NO_CLASS, ClassMap


def evaluate(classes: Any, labels: Any, test_area: Any = None, **options: Any) -> Report:
    """Compare a map with labels, on the map's grid, everywhere or inside the polygons of `test_area`.

    Either may be a ClassMap, a file or an array. The options are those of `read_labels`.
    """
    return score(*align(classes, labels, **options), test_area)


def align(classes: Any, labels: Any, **options: Any) -> tuple[ClassMap, ClassMap]:
    """The map and the labels on one grid, under one legend."""
    mapped = read_map(
        classes, grid=labels.grid if isinstance(labels, ClassMap) and isinstance(classes, np.ndarray) else None
    )
    # Labels that were read without the map may still be in the codes that its legend translates.
    ready = (
        isinstance(labels, ClassMap)
        and labels.grid.coincides(mapped.grid)
        and (labels.legend.is_mapping or not mapped.legend.is_mapping)
    )
    reference = labels if ready and not options else read_labels(labels, like=mapped, **options)
    if 0 in reference.legend.ids:
        mapped = with_class_zero(mapped)
    mapped, reference = merge_if_coarser(mapped, reference), merge_if_coarser(reference, mapped)
    # Ids that were made up for the map's text classes mean nothing in another file.
    shared_names = mapped.legend.ids_of([entry.name for entry in reference.legend if entry.is_named])
    by_name = reference.legend.by_name or (mapped.legend.by_name and bool(shared_names))
    legends = [replace(mapped.legend, by_name=False), replace(reference.legend, by_name=by_name)]
    if clashes := name_clashes(legends):
        note(f"The map and the labels name some ids differently: {listing(clashes, 3)}. They were compared by id.")
    legend, (own, theirs) = merge_legends(legends)
    if own and theirs and not set(own) & set(theirs) and (len(theirs) > 1 or by_name):
        raise LabelError(
            f"The map's classes ({listing(mapped.legend.names)}) and those of {reference.name} "
            f"({listing(reference.legend.names)}) have none in common. "
            f"Give the --legend and --field that the model was trained with."
        )
    return mapped.recoded(legend, own), reference.recoded(legend, theirs)


def score(mapped: ClassMap, reference: ClassMap, test_area: Any = None) -> Report:
    """The report for a map and labels that `align` returned."""
    description = f"Tested against {reference.name}."
    if test_area is not None:
        area = TestArea(test_area, [mapped.grid], [0])
        reference, description = (
            reference.where(partial(area.testing, 0, 0)),
            f"{area.description[:-1]}, against {reference.name}.",
        )
    counts = count_agreement(mapped, reference)
    if not counts[:, 1:].any():
        cause = "lie only where the map is missing" if counts.any() else "give no pixel of the map a class"
        raise LabelError(
            f"The labels in {reference.name} {cause}, so there is nothing to compare. "
            f"Check --unlabelled, --field and the area."
        )
    trained_on = mapped.record(MODEL_TAG).get("labelled_pixels", [])
    if [count for count in counts[:, 1:].sum(axis=1).tolist() if count] == [count for count in trained_on if count]:
        description += " These are the labels that the model was trained on, so the figures flatter it."
        note(
            f"{reference.name} seems to hold the model's own training labels, so this accuracy is too high. "
            f"Quote the one from `train`."
        )
    return Report(mapped.legend, counts, description, on_patches=_on_patches(mapped, reference))


def _on_patches(mapped: ClassMap, reference: ClassMap) -> Report | None:
    """A map of patches cannot follow the labels' edges, so it is also judged as its model was."""
    made = mapped.record(MODEL_TAG)
    size_px, cover = made.get("patch_px"), made.get("cover")
    if not (isinstance(size_px, int) and size_px > 1 and isinstance(cover, float)):
        return None
    visible = reference.where(lambda window: mapped.read(window) != NO_CLASS)
    table = judge(mapped, visible, PatchRule(size_px, cover if is_presence(mapped.legend) else None))
    counts = count_pairs(table.reference, table.mapped, len(mapped.legend))
    description = f"On the map's patches of {size_px} x {size_px} pixels."
    return Report(mapped.legend, counts, description, patches=table, grids=[mapped.grid], fold_names=["1"])


def count_agreement(mapped: ClassMap, reference: ClassMap) -> np.ndarray:
    """`count_pairs` over the whole grid. Only labelled pixels are read from the map."""
    classes = len(reference.legend)

    def count(window: Window) -> np.ndarray | None:
        truth = reference.read(window)
        if truth.max() == NO_CLASS:
            return None
        return count_pairs(truth, mapped.read_where(window, truth != NO_CLASS), classes)

    counts = np.zeros((classes, classes + 1), np.int64)
    for _, found in engine.blocks(count, reference.grid.window, "Testing"):
        if found is not None:
            counts += found
    return counts


def merge_if_coarser(layer: ClassMap, other: ClassMap) -> ClassMap:
    """The layer under the other's legend, if that merges its classes, as five urban classes do seven."""
    coarser: Legend = other.legend
    ids = layer.legend.ids_in(coarser) if len(coarser) < len(layer.legend) else None
    if ids is None:
        return layer
    positions = {id: position for position, id in enumerate(coarser.ids)}
    return layer.recoded(coarser, [positions.get(ids[id], NO_CLASS) for id in layer.legend.ids])  # type: ignore[arg-type]
