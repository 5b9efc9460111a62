"""The one place where the codes in label files become classes, under one legend."""

from collections.abc import Sequence

from sarcover.core.errors import LabelError, listing
from sarcover.core.legend import Code, Legend, fold, merge_legends, name_clashes
from sarcover.core.notes import note
from sarcover.labels import korea
from sarcover.labels.built_in import PRESENCE
from sarcover.labels.source import LabelOptions, Source
from sarcover.rasters.classmap import ClassMap

Ids = dict[Code, int | None]


def classify(
    sources: Sequence[Source], options: LabelOptions, given: Legend | None, known: Legend | None
) -> list[ClassMap]:
    """Give the sources' codes one legend. `given` is the user's; `known` is that of a map that they will judge."""
    kept = _without_blanks(sources, options, given, known)
    text_ids = _number_texts([code for codes in kept for code in codes])
    translated: list[tuple[Legend, Ids]] = []
    for source, codes in zip(sources, kept, strict=True):
        if options.presence:
            translated.append((PRESENCE, {code: int(code != 0) for code in codes}))
        elif legend := given or _legend_of_map(source, codes, known):
            translated.append((legend, _through(legend, source, codes)))
        else:
            translated.append(_own_classes(source, codes, text_ids))
    legends = [own for own, _ in translated]
    if clashes := name_clashes(legends):
        note(f"The label files name some ids differently: {listing(clashes, 3)}. They were matched by id.")
    legend, positions = merge_legends(legends)
    maps = []
    for source, (own, ids), own_positions in zip(sources, translated, positions, strict=True):
        position = dict(zip(own.ids, own_positions, strict=True))
        maps.append(source.to_map(legend, {code: position[id] for code, id in ids.items() if id is not None}))
    return maps


def _without_blanks(
    sources: Sequence[Source], options: LabelOptions, given: Legend | None, known: Legend | None
) -> list[list[Code]]:
    """Each source's codes without those that mean unlabelled."""
    if options.unlabelled is not None:
        blanks = set() if options.unlabelled == "none" else set(map(fold, options.unlabelled))
        return [[code for code in source.amounts if fold(code) not in blanks] for source in sources]
    silent = [source for source in sources if not source.declared]
    names = listing(dict.fromkeys(source.name for source in silent), 3)
    found = {code for source in silent for code in source.amounts if isinstance(code, int)}
    negatives = any(source.has_negatives for source in silent)
    blank = {code for code in found if code < 0 or (code == 0 and not negatives and not options.presence)}
    if legend := given or known:
        classes = {code for code, id in legend.ids_of(found).items() if id is not None}
        if 0 in blank & classes and not given:
            note(f"{names}: 0 was taken as a class, as it is one in the map. --unlabelled 0 overrides.")
        blank -= classes

    kept = [[code for code in source.amounts if source.declared or code not in blank] for source in sources]
    if blank:
        pixels = sum(source.amounts.get(code, 0) for source in silent for code in blank)
        lone = " That leaves one class." if len({code for codes in kept for code in codes}) == 1 else ""
        note(
            f"{names}: no value is declared as no-data, so {listing(sorted(blank))} was taken as unlabelled "
            f"({pixels:,} pixels).{lone} --unlabelled VALUE or --unlabelled none overrides."
        )
    return kept


def _legend_of_map(source: Source, codes: list[Code], known: Legend | None) -> Legend | None:
    """The map's legend, if it was made through a table of codes and these labels are in those codes."""
    if known is None or source.in_own_terms or not known.is_mapping:
        return None
    if source.legend and source.legend.is_mapping:
        return known if source.legend.ids_in(known) else None
    mapped, plain = known.ids_of(codes), known.without_codes().ids_of(codes)
    if not mapped or mapped == plain or len(mapped) < len(plain) or _has_names_of(known, source):
        return None
    if len(plain) == len(codes):
        raise LabelError(
            f"The map was trained through a class mapping, and the values in {source.name} ({listing(codes)}) "
            "could be from before or after it. Give the same --legend as in training, or --legend none if they "
            "are the map's own ids."
        )
    note(f"{source.name} was read through the class mapping that the map was trained with.")
    return known


def _through(legend: Legend, source: Source, codes: list[Code]) -> Ids:
    """The legend's id for each code that it lists."""
    ids = _translation(legend, source, codes)
    unknown = [code for code in codes if code not in ids]
    if unknown and len(unknown) == len(codes):
        expected = [code for code, id in legend.codes.items() if id is not None]
        own = legend.names if isinstance(unknown[0], str) else legend.ids
        raise LabelError(
            f"None of the values in {source.name} ({listing(unknown)}) is in the legend, which expects "
            f"{listing(expected or own)}. Check --legend and --field."
        )
    if unknown:
        amount = sum(source.amounts[code] for code in unknown)
        note(
            f"{source.name}: the legend does not list {listing(unknown)}, "
            f"so {amount:,} {source.unit} were left unlabelled."
        )
    return {code: ids[code] for code in codes if code in ids}


def _translation(legend: Legend, source: Source, codes: list[Code]) -> Ids:
    """Codes to ids. A file that has been through a legend already must not go through this one's codes again."""
    own = source.legend
    if source.in_own_terms or _has_names_of(legend, source):
        return legend.without_codes().ids_of(codes)
    if own is None:
        return legend.ids_of(codes)
    if own == korea.KOREA_28:
        return korea.ids_in(legend)
    if merged := own.ids_in(legend):
        return merged
    shares_codes = own.is_mapping and own.codes.keys() & legend.codes.keys() - {0, *map(fold, own.names)}
    lists_names = own.is_mapping and bool(set(map(fold, own.names)) & legend.codes.keys()) and not shares_codes
    goes_by_name = own.by_name or lists_names or (legend.by_name and not legend.is_mapping)
    if goes_by_name and (by_name := legend.ids_of(own.names)):
        return {entry.id: by_name[entry.name] for entry in own if entry.name in by_name}
    if shares_codes:
        raise LabelError(
            f"{source.name} was made with another legend, whose classes this one would have to split. "
            "Use the original labels."
        )
    return legend.ids_of(codes)


def _has_names_of(legend: Legend, source: Source) -> bool:
    """Whether the file's own classes are the legend's, by id and name, as when sarcover wrote it."""
    classes = {entry[:2] for entry in legend}
    return bool(source.legend) and all(entry.is_named and entry[:2] in classes for entry in source.legend or ())


def _number_texts(codes: list[Code]) -> dict[Code, int]:
    """Text gets the lowest free ids from 1, in alphabetical order, whichever file it is in."""
    taken = set(codes)
    free = (id for id in range(1, len(codes) + 1) if id not in taken)
    return {text: next(free) for text in sorted({fold(code) for code in codes if isinstance(code, str)})}


def _own_classes(source: Source, codes: list[Code], text_ids: dict[Code, int]) -> tuple[Legend, Ids]:
    """The file's classes, with the names and colours that it gives them. Numbers are their own ids."""
    own = source.legend or Legend(())
    ids = {code: code if isinstance(code, int) else text_ids[fold(code)] for code in codes}
    names: dict[int, str | None] = {id: code if isinstance(code, str) else None for code, id in reversed(ids.items())}
    names |= {entry.id: entry.name for entry in own if entry.id in ids or source.has_legend_tag}
    by_name = own.by_name or any(isinstance(code, str) for code in codes)
    return Legend.of(names, {entry.id: entry.colour for entry in own}, codes=own.codes, by_name=by_name), dict(ids)
