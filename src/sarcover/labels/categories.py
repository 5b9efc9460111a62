"""A source's own categories, unmerged, and a first guess at the class of each."""

from dataclasses import replace
from typing import Any, NamedTuple

from sarcover.core.errors import LabelError
from sarcover.core.grid import Grid
from sarcover.core.legend import Class, Code, Legend, fold
from sarcover.core.notes import note
from sarcover.labels import korea
from sarcover.labels.classing import classify
from sarcover.labels.legends import means_blank
from sarcover.labels.reading import given_legend, open_source
from sarcover.labels.schemes import KOREA, Scheme, code_of, scheme_of
from sarcover.labels.source import LabelOptions
from sarcover.labels.synonyms import match
from sarcover.rasters.classmap import NO_CLASS, ClassMap


class Row(NamedTuple):
    """A category, and the name and colour of its class: None for ground to leave unlabelled.

    `code` is the same in every file of one kind.
    """

    code: str
    name: str
    class_name: str | None
    colour: str | None


class Suggested(NamedTuple):
    """`scheme` is the title of the published scheme that the categories are from, if that is certain."""

    scheme: str | None
    rows: list[Row]


def read_categories(source: Any, like: Grid, **options: Any) -> ClassMap:
    """Labels with one class for each of the source's own categories that falls on the grid.

    The source and the options are as for `read_labels`, but `legend` merges nothing: it only helps to find the
    field, to tell the scheme, and to name ids or the colours of an RGB mask.
    """
    settings = LabelOptions(**options)
    given = given_legend(settings)
    opened = open_source(source, like, settings, given, any_colours=True)
    if opened.has_predictions:
        note(f"{opened.name}: the ground that it marks as accepted predictions was left out.")
    unmerged = classify([opened], settings, given if opened.in_own_terms else None, None)[0]
    classes = unmerged.cached()
    present = [entry for entry, count in zip(classes.legend, classes.counts(), strict=True) if count]
    if not present:
        raise LabelError(f"{classes.name} gives no pixel of the scene a class. Check --unlabelled and --field.")

    legend = Legend(tuple(present), by_name=classes.legend.by_name)
    if scheme := scheme_of(legend, classes.name, given):
        official = {code_of(entry, scheme.categories): entry for entry in scheme.categories}
        renamed = (official.get(code_of(entry, legend), entry)._replace(id=entry.id) for entry in present)
        legend = replace(legend, classes=tuple(renamed))
    elif given and not given.is_mapping:
        listed = {entry.id: entry for entry in given}
        legend = replace(
            legend, classes=tuple(entry if entry.is_named else listed.get(entry.id, entry) for entry in present)
        )
    elif classes.legend.is_mapping and len({fold(entry.name) for entry in present if entry.is_named}) == len(present):
        # The ids of a map that was made through a mapping could be taken for that mapping's codes.
        legend = replace(legend, by_name=True)
    positions = {id: position for position, id in enumerate(legend.ids)}
    result = classes.recoded(legend, [positions.get(id, NO_CLASS) for id in classes.legend.ids])
    result.predicted = unmerged.predicted
    return result


def suggest(categories: ClassMap, existing: Legend | None = None) -> Suggested:
    """A row for each category, in the legend's order. See `suggest_classes` for how its class is chosen."""
    legend, scheme = categories.legend, scheme_of(categories.legend)
    # A layer keeps the codes of the file that it was made from, and they say nothing of this one's.
    existing = existing.without_codes() if existing else None
    rows = [
        Row(str(code_of(entry, legend)), entry.name, *(target[1:] if target else (None, None)))
        for entry, target in zip(legend, suggest_classes(legend, existing), strict=True)
    ]
    return Suggested(scheme.title if scheme else None, rows)


def suggest_classes(categories: Legend, existing: Legend | None) -> list[Class | None]:
    """Each category's class: an existing one of like name, or else its scheme's usual one, or else itself.

    Where `existing` is a mapping, such as a saved table, it decides for the codes that it lists.
    Classes of one name are one class. Each keeps its id, unless another has that already.
    """
    scheme, existing = scheme_of(categories), existing or Legend(())
    classes = {fold(entry.name): entry for entry in existing}
    by_id: dict[int | None, Class] = {entry.id: entry for entry in existing}
    mapped = _mapped(categories, scheme, existing)
    targets: list[Class | None] = []
    for entry in categories:
        code = code_of(entry, categories)
        target = by_id.get(mapped[code]) if code in mapped else _guess(entry, code, scheme, existing)
        if target and fold(target.name) not in classes:
            taken = {known.id for known in classes.values()}
            classes[fold(target.name)] = target._replace(id=max(taken) + 1) if target.id in taken else target
        targets.append(classes[fold(target.name)] if target else None)
    return targets


def _mapped(categories: Legend, scheme: Scheme | None, existing: Legend) -> dict[Code, int | None]:
    if not existing.is_mapping:
        return {}
    if scheme is KOREA:
        return korea.ids_in(existing)
    codes = (code_of(entry, categories) for entry in categories)
    return {code: existing.codes[fold(code)] for code in codes if fold(code) in existing.codes}


def _guess(category: Class, code: Code, scheme: Scheme | None, existing: Legend) -> Class | None:
    if scheme is None or not scheme.grouping.ids_of([code]):
        return None if means_blank(category.id, category.name) else match([category.name], existing) or category
    group = scheme.group(code)
    return match([category.name, *scheme.words.get(code, ()), *([group.name] if group else [])], existing) or group
