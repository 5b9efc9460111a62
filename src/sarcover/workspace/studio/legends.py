"""Adding, merging and removing the classes of a layer's legend. Each function returns a new one."""

from sarcover.core.errors import InputError
from sarcover.core.legend import MAX_ID, distinct_colour, fold
from sarcover.labels.built_in import LEGENDS
from sarcover.labels.synonyms import match
from sarcover.workspace import limits
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.tables import Record

EMPTY: Record = {"classes": [], "codes": [], "by_name": True}


def named(legend: Record, name: str) -> Record | None:
    return next((entry for entry in legend["classes"] if fold(entry["name"]) == fold(name)), None)


def find(legend: Record, id: int | None) -> Record:
    if (entry := next((entry for entry in legend["classes"] if entry["id"] == id), None)) is None:
        raise InputError("Choose one of the classes first. If you did, it has since been merged or removed.")
    return entry


def added(legend: Record, name: str, colour: str | None, id: int | None = None, **more: bool) -> tuple[Record, int]:
    """With the new class's id, which is `id` if that is free. One that has ever been used is not."""
    if len(legend["classes"]) >= limits.CLASSES:
        raise TooLargeError(f"There are {limits.CLASSES} classes, which is the limit. Merge some.")
    used = {entry["id"] for entry in (*legend["classes"], *legend.get("merged", ()))}
    if id is None or id in used:
        after = max(used | {0})
        id = after + 1 if after < MAX_ID else next(free for free in range(1, MAX_ID) if free not in used)
    usual = match([name], LEGENDS["worldcover"])
    colour = colour or distinct_colour(
        [entry["colour"] for entry in legend["classes"]], usual.colour if usual else None
    )
    entry = {"id": id, "name": name, "colour": colour, "pixels": 0, "original": name, **more}
    return legend | {"classes": sorted([*legend["classes"], entry], key=lambda entry: entry["id"])}, id


def merged(legend: Record, id: int, into: int | None) -> Record:
    """With no `into`, the class's ground becomes unlabelled."""
    gone, kept = find(legend, id), None if into is None else find(legend, into)
    if kept is gone:
        raise InputError("Choose another class to merge it into.")
    totals = {key: gone.get(key, 0) + kept.get(key, 0) for key in ("pixels", "predicted_pixels")} if kept else {}
    earlier = [entry | {"into": into} if entry["into"] == id else entry for entry in legend.get("merged", ())]
    return legend | {
        "classes": [
            entry | totals if entry["id"] == into else entry for entry in legend["classes"] if entry is not gone
        ],
        "merged": [*earlier, {"id": id, "into": into, "original": gone["original"], "by_user": gone.get("by_user")}],
        "codes": [[code, into if own == id else own] for code, own in legend["codes"]],
    }
