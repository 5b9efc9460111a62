"""Two maps' legends as one, so that a class that only changed its number is no change."""

from dataclasses import replace

from sarcover.assess.evaluation import merge_if_coarser
from sarcover.core.errors import LabelError, listing
from sarcover.core.legend import Class, Legend, fold, merge_legends
from sarcover.core.notes import note
from sarcover.rasters.classmap import ClassMap


def under_one_legend(before: ClassMap, after: ClassMap, match_by: str | None) -> tuple[ClassMap, ClassMap]:
    """Classes are matched by name where both maps name them, and otherwise by id. The first map's ids are kept."""
    for fine, coarse in (before, after), (after, before):
        if merge_if_coarser(fine, coarse) is not fine:
            note(f"The classes of {fine.name} were merged into those of {coarse.name}, whose legend is coarser.")
    before, after = merge_if_coarser(before, after), merge_if_coarser(after, before)
    ids = after.legend.ids if match_by == "id" else _ids_in_first(before, after, match_by)
    renumbered = {id: entry._replace(id=id) for id, entry in zip(ids, after.legend, strict=True)}
    legend, _ = merge_legends([replace(before.legend, by_name=False), Legend(tuple(renumbered.values()))])
    shared = set(before.legend.ids) & set(ids)
    if not shared and min(len(before.legend), len(after.legend)) > 1:
        raise LabelError(
            f"The legends differ: the classes of {before.name} ({listing(before.legend.names)}) and of {after.name} "
            f"({listing(after.legend.names)}) have none in common. Give a --legend that maps both to the same classes."
        )
    for own, other, own_ids in (before, after, before.legend.ids), (after, before, ids):
        alone = [entry.name for id, entry in zip(own_ids, own.legend, strict=True) if id not in shared]
        if alone and any(entry.is_named for entry in other.legend):
            note(
                f"The legends differ: only {own.name} has {listing(alone)}. All of that ground counts as change, "
                f"though {other.name} may just have no such class."
            )
    position = {id: index for index, id in enumerate(legend.ids)}
    return (
        before.recoded(legend, [position[id] for id in before.legend.ids]),
        after.recoded(legend, [position[id] for id in ids]),
    )


def _ids_in_first(before: ClassMap, after: ClassMap, match_by: str | None) -> list[int]:
    """The id in the first map of each class of the second, or a new one."""
    by_id = {entry.id: entry for entry in before.legend}
    by_name = {fold(entry.name): entry for entry in reversed(before.legend.classes) if entry.is_named}

    def namesake(entry: Class) -> Class | None:
        same = by_id.get(entry.id)
        return same if same and fold(same.name) == fold(entry.name) else by_name.get(fold(entry.name))

    found = {entry.id: other.id for entry in after.legend if (other := namesake(entry))}
    if moved := [entry.name for entry in after.legend if found.get(entry.id, entry.id) != entry.id]:
        note(f"The legends give {listing(moved)} different ids. Classes were matched by name.")
    names_decide = match_by == "name" or before.legend.by_name or after.legend.by_name
    taken, spare, clashes = set(found.values()), max([0, *by_id, *after.legend.ids]), []
    for entry in (entry for entry in after.legend if entry.id not in found):
        other = by_id.get(entry.id)
        named_apart = other is not None and other.is_named and entry.is_named
        if other and named_apart and entry.id not in taken and not names_decide:
            clashes.append(f"{entry.id} is {other.name!r} and then {entry.name!r}")
        found[entry.id] = (spare := spare + 1) if named_apart or entry.id in taken else entry.id
    if clashes:
        raise LabelError(
            f"The legends of {before.name} and {after.name} differ: {listing(clashes, 4)}. If those are the same "
            "classes, give --match-by id, and if they are different ones, --match-by name."
        )
    return [found[id] for id in after.legend.ids]
