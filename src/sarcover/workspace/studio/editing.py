"""The changes that a user makes in the studio. Each is one revision, which is on the disk before it is acknowledged."""

from typing import NamedTuple

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS
from sarcover.workspace import labels, layers, limits, pictures
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError, TooLargeError
from sarcover.workspace.home import Workspace
from sarcover.workspace.studio import assistant, edited, legends, patches, shapes
from sarcover.workspace.studio.edited import PATCH_PX, Edited
from sarcover.workspace.studio.forms import Edit, Merge, NewClass
from sarcover.workspace.studio.opening import Easel
from sarcover.workspace.tables import Record


class Stroke(NamedTuple):
    """An edit that has been worked out and not yet saved, so that no other writer waits for the work."""

    revision: int
    change: str
    patches: dict[tuple[int, int], bytes]
    legend: Record


def work_out(home: Workspace, easel: Easel, form: Edit) -> Stroke | None:
    """None if it would change nothing."""
    easel.require(form.revision)
    if form.placement_revision not in (None, easel.scene.placement_revision):
        raise ConflictError("The image has been moved since you opened it, so that was not saved. Draw it again.")
    entry = legends.find(easel.legend, form.class_id) if form.action == "paint" else None
    if form.action == "accept" and not assistant.can_preview(easel):
        raise ConflictError("There is no prediction to accept yet. Label two classes first.")
    if not easel.layer or not (area := shapes.area_of(home, easel, form.shape)):
        return None
    if area.box.height * area.box.width > limits.EDIT_PIXELS:
        raise TooLargeError(f"One edit may span {limits.EDIT_PIXELS // 10**6} million pixels. Draw a smaller shape.")
    before, changed, counts = pictures.edited(home, easel.layer), {}, edited.counts_in(easel.legend)
    for square in area.box.squares(PATCH_PX):
        part = square.clip(area.box)
        if not (mask := area.mask(part)).any():
            continue
        positions, predicted = before.classes(part)
        wanted = _wanted(home, easel, form, entry, part)
        if form.action == "accept":
            mask = mask & (wanted != NO_CLASS) & ((positions == NO_CLASS) | (predicted & (positions != wanted)))
        else:
            mask = mask & ((positions != wanted) | predicted)
        if mask.any():
            changed[square[:2]] = _patched(before, square, part, mask, wanted, form.action)
            after = Edited(before.base, {square[:2]: changed[square[:2]]}, before.legend, before.grid)
            counts = counts + after.count(part) - before.count(part)
    change = f"Labelled {entry['name']}" if entry else "Erased" if form.action == "erase" else "Accepted a prediction"
    return Stroke(easel.revision, change, changed, edited.counted(easel.legend, counts)) if changed else None


def save(desk: Desk, easel: Easel, stroke: Stroke) -> None:
    """Labels that have been drawn on belong to the image's pixels, so from here on they move with it."""
    easel.require(stroke.revision)
    if easel.revision != stroke.revision:
        raise ConflictError("The labels were fitted to the moved image meanwhile. Draw that again.")
    layers.revise(desk, layer := easel.begun(desk), stroke.change, legend=stroke.legend, source=None)
    patches.write(desk.db, layer, stroke.patches)


def add_class(desk: Desk, easel: Easel, form: NewClass) -> None:
    easel.require(form.revision)
    if legends.named(easel.legend, form.name):
        raise InputError(f"There is a class called “{form.name}” already.")
    legend, _ = legends.added(easel.legend, form.name, form.colour, by_user=True)
    layers.revise(desk, easel.begun(desk), f"Added {form.name}", legend=legend)


def merge(desk: Desk, easel: Easel, form: Merge) -> None:
    easel.require(form.revision)
    legend = legends.merged(easel.legend, form.class_id, form.into)
    name = legends.find(easel.legend, form.class_id)["name"]
    change = f"Removed {name}" if form.into is None else f"Merged {name} into {legends.find(legend, form.into)['name']}"
    layers.revise(desk, easel.begun(desk), change, legend=legend)


def step(desk: Desk, easel: Easel, revision: int, back: bool) -> None:
    """Undo or redo."""
    layers.require_revision(easel.layer, revision)
    if not easel.layer or not (easel.layer.undo_to if back else easel.layer.redo_to):
        raise InputError(f"There is nothing to {'undo' if back else 'redo'}.")
    (layers.undo if back else layers.redo)(desk, easel.layer)
    labels.follow(desk, easel.layer, easel.scene)


def _wanted(home: Workspace, easel: Easel, form: Edit, entry: Record | None, part: Window) -> np.ndarray:
    """The position in the legend that the edit would give each pixel."""
    if form.action == "accept" and (model := assistant.model_of(home, easel)).can_predict:
        return model.classify(assistant.index_of(home, easel).read(part))
    return np.full(part.shape, easel.legend["classes"].index(entry) if entry else NO_CLASS, np.int16)


def _patched(labels: Edited, square: Window, part: Window, mask: np.ndarray, wanted: np.ndarray, action: str) -> bytes:
    content = labels.patches.get(square[:2])
    planes = edited.unpacked(content).copy() if content else np.zeros((2, PATCH_PX, PATCH_PX), np.int32)
    ids, states = planes[:, *part.within(square)]
    ids[mask] = labels.ids[wanted[mask]]
    states[mask] = {"paint": edited.LABELLED, "erase": edited.ERASED, "accept": edited.PREDICTED}[action]
    return edited.packed(planes)
