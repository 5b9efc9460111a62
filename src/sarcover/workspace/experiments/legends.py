"""Coarser legends for a set of labels: built-in ones that apply, and the user's own merges."""

from sarcover.core.errors import SettingError
from sarcover.core.legend import Class, Legend, fold
from sarcover.labels.built_in import LEGENDS, recognise
from sarcover.workspace.experiments.forms import ClassMerge, LegendChoice
from sarcover.workspace.tables import Record

OWN = "The labels' own"
TITLES = {
    "urban-atlas-7": "Urban Atlas in seven",
    "urban-atlas-5": "Urban Atlas in five",
    "korea-4": "Korean land categories in four",
}
# Codes this large are nobody's own numbering.
_LEAST_CODE = 10_000
Table = dict[int, int | None]


def coarser(legend: Record, present: set[int]) -> dict[str, Table]:
    """Each built-in legend that merges some of the `present` classes, with each one's id in it."""
    entries = [entry for entry in legend["classes"] if entry["id"] in present]
    source = recognise(Legend(tuple(Class(entry["id"], entry["original"], entry["colour"]) for entry in entries)))
    found = {}
    for key in TITLES:
        known = LEGENDS[key]
        in_codes = min(present) >= _LEAST_CODE and present <= known.codes.keys()
        table = dict(known.codes) if in_codes else source and source.ids_in(known)
        if table and 2 <= len({table[id] for id in present} - {None}) < len(present):
            found[key] = {id: table[id] for id in present}
    return found


def relabelling(legend: Record, present: set[int], choice: LegendChoice) -> Record:
    """What an order keeps of a choice: its `title`, its `legend`, and the pairs of old and new ids, `into`."""
    if choice.built_in:
        if choice.merges or (table := coarser(legend, present).get(choice.built_in)) is None:
            raise SettingError("That built-in legend does not apply to these labels. Choose one that is offered.")
        known = LEGENDS[choice.built_in].to_json()
        known["classes"] = [entry | {"original": entry["name"]} for entry in known["classes"]]
        return {"title": TITLES[choice.built_in], "legend": known, "into": sorted(table.items())}
    if not choice.merges:
        return {"title": OWN, "legend": None, "into": []}
    return _merged(legend, present, choice.merges)


def _merged(legend: Record, present: set[int], merges: list[ClassMerge]) -> Record:
    entries = {entry["id"]: entry for entry in legend["classes"]}
    listed = [id for merge in merges for id in merge.class_ids]
    if not set(listed) <= entries.keys() or len(set(listed)) < len(listed):
        raise SettingError("A merge names a class twice, or one that the labels no longer have. Make the legend again.")
    into: Table = {id: id for id in entries}
    classes, words = {id: entry for id, entry in entries.items() if id not in listed}, []
    for merge in merges:
        first, names = min(merge.class_ids), [entries[id]["name"] for id in merge.class_ids]
        into |= dict.fromkeys(merge.class_ids, first if merge.name else None)
        classes |= {first: entries[first] | {"name": merge.name, "original": merge.name}} if merge.name else {}
        words.append(f"{' + '.join(names)} as {merge.name}" if merge.name else f"without {', '.join(names)}")
    names = [fold(entry["name"]) for entry in classes.values()]
    if twice := [entry["name"] for entry in classes.values() if names.count(fold(entry["name"])) > 1]:
        raise SettingError(f"Two classes would be called “{twice[0]}”. Give each its own name.")
    if len({into[id] for id in present} - {None}) < 2:
        raise SettingError("A legend needs two classes that have labels. Merge or leave out fewer.")
    codes = [[code, into.get(id)] for code, id in legend["codes"]]
    merged = {"classes": [classes[id] for id in sorted(classes)], "codes": codes, "by_name": legend["by_name"]}
    title = "; ".join(words)
    title = title if len(title) <= 60 else f"{title[:59]}…"
    return {"title": title[0].upper() + title[1:], "legend": merged, "into": sorted(into.items())}
