"""One legend for layers whose classes were each numbered, named and renamed by themselves."""

from collections.abc import Mapping, Sequence

from sarcover.core.errors import MismatchError, listing
from sarcover.core.legend import fold
from sarcover.core.notes import note
from sarcover.labels.built_in import PRESENCE
from sarcover.workspace.studio import legends
from sarcover.workspace.tables import Record


def matched(views: Sequence[Record]) -> list[Record]:
    """The views under one legend, in which the first keeps its ids. All but the first must be labels.

    Classes are the same if they have one name. Failing that, they are if they once had, unless that was only a number
    and they have since been given different names.
    """
    legend, tables = views[0]["legend"], [{entry["id"]: entry["id"] for entry in views[0]["legend"]["classes"]}]
    for view in views[1:]:
        ids: dict[int, int] = {}
        for same in _same_name, _same_origin:
            for entry in view["legend"]["classes"]:
                free = (own["id"] for own in legend["classes"] if own["id"] not in ids.values() and same(entry, own))
                if entry["id"] not in ids and (id := next(free, None)) is not None:
                    ids[entry["id"]] = id
        for entry in view["legend"]["classes"]:
            if entry["id"] not in ids:
                legend, ids[entry["id"]] = legends.added(legend, entry["name"], entry["colour"], entry["id"])
        tables.append(ids)
    return [_renumbered(view, legend, ids) for view, ids in zip(views, tables, strict=True)]


def in_common(views: Sequence[Record]) -> list[Record]:
    """Labels under the one legend that a model would learn."""
    return matched(_as_presence(views))


def present(views: Sequence[Record]) -> set[int]:
    """The ids of the classes that have pixels in any of the matched views."""
    return {entry["id"] for view in views for entry in view["legend"]["classes"] if entry["pixels"]}


def relabelled(views: list[Record], relabelling: Record) -> list[Record]:
    """Matched views under the coarser legend that `experiments.legends.relabelling` describes, if it does."""
    if not relabelling["legend"]:
        return views
    into = dict(relabelling["into"])
    return [
        _renumbered(view, relabelling["legend"], {own["id"]: into.get(own["id"]) for own in view["legend"]["classes"]})
        for view in views
    ]


def for_training(views: Sequence[Record], force: bool) -> list[Record]:
    """As `matched`, with a word on what the scenes' labels do not have in common."""
    dropped = [view["name"] for view in views if view["legend"].get("zero_dropped")]
    kept = [view["name"] for view in views if any(entry["original"] == "0" for entry in view["legend"]["classes"])]
    if dropped and kept:
        problem = f"0 is a class in {kept[0]}, but was taken as unlabelled in {listing(dropped, 3)}."
        if not force:
            raise MismatchError(
                f"{problem} Add those labels again, with --unlabelled none. --force goes ahead all the same."
            )
        note(problem)
    found = in_common(views)
    for view in found:
        others = present([other for other in found if other is not view])
        own = present([view]) - others
        lone = [entry["name"] for entry in view["legend"]["classes"] if entry["id"] in own]
        if lone and others:
            note(
                f"Only {view['name']} has {listing(lone)}. If another scene has the same class, give it the same name."
            )
    return found


def _as_presence(views: Sequence[Record]) -> Sequence[Record]:
    """Presence is known by its classes' names, so labels of it are learnt under those, whatever they are called now."""
    usual = [(entry.id, entry.name) for entry in PRESENCE]
    if any([(own["id"], own["original"]) for own in view["legend"]["classes"]] != usual for view in views):
        return views
    renamed = ([own | {"name": own["original"]} for own in view["legend"]["classes"]] for view in views)
    return [view | {"legend": view["legend"] | {"classes": own}} for view, own in zip(views, renamed, strict=True)]


def _same_name(entry: Record, other: Record) -> bool:
    return fold(entry["name"]) == fold(other["name"])


def _same_origin(entry: Record, other: Record) -> bool:
    shared = {fold(entry[key]) for key in ("name", "original")} & {fold(other[key]) for key in ("name", "original")}
    one_unnamed = any(own["name"] == own["original"] for own in (entry, other))
    return any(one_unnamed or not str(name).lstrip("-").isdigit() for name in shared)


def _renumbered(view: Record, legend: Record, ids: Mapping[int, int | None]) -> Record:
    """Each stored id is sent to its new one as if by a merge, so that no pixel is rewritten."""
    own = view["legend"]
    into = dict(ids) | {entry["id"]: ids.get(entry["into"]) for entry in own.get("merged", ())}
    classes = {entry["id"]: entry | {"pixels": 0, "predicted_pixels": 0} for entry in legend["classes"]}
    for entry in own["classes"]:
        for key in ("pixels", "predicted_pixels") if (id := ids[entry["id"]]) is not None else ():
            classes[id][key] += entry.get(key, 0)
    merged = [{"id": id, "into": new} for id, new in into.items()]
    return view | {"legend": legend | {"classes": list(classes.values()), "merged": merged}}
