"""Any label files as ClassMaps with one legend: the one place where codes become classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sarcover.core.errors import LabelError, SettingError, listing
from sarcover.core.grid import Grid
from sarcover.core.legend import Code, Legend, fold, merge_legends
from sarcover.core.notes import note
from sarcover.io.vector_file import is_vector
from sarcover.labels.legends import PRESENCE, read_legend
from sarcover.labels.rasters import RasterSource, open_classes
from sarcover.labels.source import LabelOptions, Source
from sarcover.rasters.classmap import ClassMap

Ids = dict[Code, int | None]


def read_labels(source: Any, like: Any, **options: Any) -> Any:
    """Labels on the grid of `like`, which is a scene, a map or a Grid.

    `source` is a vector file, a raster, a mask, a CSV grid or point table, a GeoDataFrame or an array.
    Given a list of sources or of scenes, it returns a list with one legend, and settles what is
    unlabelled once for them all. The options are `field`, `layer`, `legend`, `unlabelled` (a value, or
    "none"), `presence`, `encoding` and `labels_crs`. With a map as `like`, the labels follow its legend.
    """
    several = isinstance(source, list | tuple), isinstance(like, list | tuple)
    sources, likes = source if several[0] else [source], like if several[1] else [like]
    if len(sources) != len(likes) and 1 not in (len(sources), len(likes)):
        raise SettingError(
            f"There are {len(likes)} scenes and {len(sources)} label files. "
            f"Give one label file for each scene, or one for all."
        )
    count = max(len(sources), len(likes))
    grids = [entry if isinstance(entry, Grid) else entry.grid for entry in likes] * (count // len(likes))
    known = like.legend if isinstance(like, ClassMap) else None
    maps = _read(list(sources) * (count // len(sources)), grids, LabelOptions(**options), known)
    return maps if any(several) else maps[0]


def _read(files: Sequence[Any], grids: Sequence[Grid], options: LabelOptions, known: Legend | None) -> list[ClassMap]:
    if options.presence and options.legend not in (None, "none"):
        raise SettingError("--presence makes its own two classes, so it takes no --legend. Drop one of them.")
    given = read_legend(options.legend, options.encoding) if options.legend not in (None, "none") else None
    if known is not None and options.legend == "none":
        known = replace(known, codes={})
    sources = [_open(file, grid, options, given or known) for file, grid in zip(files, grids, strict=True)]
    return classify(sources, options, given, known)


def classify(
    sources: Sequence[Source], options: LabelOptions, given: Legend | None, known: Legend | None
) -> list[ClassMap]:
    """Give the sources' codes one legend. `given` is the user's; `known` is that of a map that they will judge."""
    translated: list[tuple[Legend, Ids]] = []
    for source, codes in zip(sources, _classed_codes(sources, options, given or known), strict=True):
        if options.presence:
            translated.append((PRESENCE, {code: int(code != 0) for code in codes}))
        else:
            legend = given or _legend_of_map(source, codes, known)
            translated.append(_through(legend, source, codes) if legend else _own_classes(source, codes))
    legend, positions = merge_legends([own for own, _ in translated])
    maps = []
    for source, (own, ids), own_positions in zip(sources, translated, positions, strict=True):
        position = dict(zip(own.ids, own_positions, strict=True))
        maps.append(source.to_map(legend, {code: position[id] for code, id in ids.items() if id is not None}))
    return maps


def _open(file: Any, grid: Grid, options: LabelOptions, legend: Legend | None) -> Source:
    if isinstance(file, ClassMap):
        file = file.to_xarray()
    if is_vector(file, options.encoding):
        # Imported here, as raster labels need no geometry libraries.
        from sarcover.labels.vectors import VectorSource

        return VectorSource(file, grid, options, legend)
    return RasterSource(open_classes(file, options.encoding, grid), grid, options, legend)


def _classed_codes(sources: Sequence[Source], options: LabelOptions, legend: Legend | None) -> list[list[Code]]:
    """Each source's codes without those that mean unlabelled."""
    if options.unlabelled is not None:
        blanks = set() if options.unlabelled == "none" else set(map(fold, options.unlabelled))
        return [[code for code in source.amounts if fold(code) not in blanks] for source in sources]
    silent = [source for source in sources if not source.declared]
    listed = legend.ids_of({0, *(code for source in silent for code in source.amounts)}) if legend else {}
    negatives = any(source.has_negatives for source in silent)
    zero_is_class = options.presence or listed.get(0) is not None or (negatives and 0 not in listed)

    def is_blank(code: Any) -> bool:
        return not zero_is_class if code == 0 else code < 0 and listed.get(code) is None

    kept = [[code for code in source.amounts if source.declared or not is_blank(code)] for source in sources]
    blank = {code for source in silent for code in source.amounts if is_blank(code)}
    if blank:
        pixels = sum(source.amounts.get(code, 0) for source in silent for code in blank)
        lone = " That leaves one class." if len({code for codes in kept for code in codes}) == 1 else ""
        note(
            f"{listing((source.name for source in silent), 3)}: "
            f"no value is declared as no-data, so {listing(sorted(blank))} was taken "
            f"as unlabelled ({pixels:,} pixels).{lone} --unlabelled VALUE or --unlabelled none overrides."
        )
    return kept


def _legend_of_map(source: Source, codes: list[Code], known: Legend | None) -> Legend | None:
    """The map's legend, if it was made through a table of codes and these labels are in those codes."""
    if known is None or source.in_own_terms or not any(id is not None for id in known.codes.values()):
        return None
    if source.legend and source.legend.codes:
        return known if source.legend.ids_in(known) else None
    mapped, plain = known.ids_of(codes), replace(known, codes={}).ids_of(codes)
    if not mapped or mapped == plain or len(mapped) < len(plain):
        return None
    if len(plain) == len(codes):
        raise LabelError(
            f"The map was trained through a class mapping, and the values in {source.name} ({listing(codes)}) could "
            f"be from "
            "before or after it. Give the same --legend as in training, or --legend none if they are the map's own ids."
        )
    note(f"{source.name} was read through the class mapping that the map was trained with.")
    return known


def _through(legend: Legend, source: Source, codes: list[Code]) -> tuple[Legend, Ids]:
    merged = source.legend.ids_in(legend) if source.legend else None
    if source.in_own_terms:
        ids: Ids = replace(legend, codes={}).ids_of(codes)
    elif merged:
        ids = {code: merged[code] for code in codes if code in merged}
    elif source.legend and source.legend.by_name and len(by_name := legend.ids_of(source.legend.names)):
        ids = {entry.id: by_name[entry.name] for entry in source.legend if entry.name in by_name}
    elif source.legend and source.legend.codes.keys() & legend.codes.keys() - {0}:
        raise LabelError(
            f"{source.name} was made with another legend, whose classes this one would have to split. "
            f"Use the original labels."
        )
    else:
        ids = legend.ids_of(codes)
    unknown = [code for code in codes if code not in ids]
    if unknown and len(unknown) == len(codes):
        raise LabelError(
            f"None of the values in {source.name} ({listing(unknown)}) is in the legend, which expects "
            f"{listing([code for code, id in legend.codes.items() if id is not None] or legend.ids)}. "
            f"Check --legend and --field."
        )
    if unknown:
        amount = sum(source.amounts[code] for code in unknown)
        note(
            f"{source.name}: the legend does not list {listing(unknown)}, so {amount:,} {source.unit} were left "
            f"unlabelled."
        )
    return legend, {code: ids[code] for code in codes if code in ids}


def _own_classes(source: Source, codes: list[Code]) -> tuple[Legend, Ids]:
    """Numbers are their own ids. Text gets the lowest free ids from 1, in alphabetical order."""
    own = {entry.id: entry for entry in source.legend or ()}
    numbers = {code for code in codes if isinstance(code, int)} | (own.keys() if source.has_legend_tag else set())
    texts = {fold(code): code for code in reversed(codes) if isinstance(code, str)}
    free = (id for id in range(1, len(codes) + 1) if id not in numbers)
    made_up = {key: next(free) for key in sorted(texts)}
    names = {id: own[id].name if id in own else None for id in numbers} | {
        id: texts[key] for key, id in made_up.items()
    }
    legend = Legend.of(
        names,
        {id: entry.colour for id, entry in own.items()},
        codes=source.legend.codes if source.legend else {},
        by_name=bool(texts) or bool(source.legend and source.legend.by_name),
    )
    return legend, {code: code if isinstance(code, int) else made_up[fold(code)] for code in codes}
