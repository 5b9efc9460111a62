"""What the answers in a sample mean: classes under one legend with the map's, or no answer."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from sarcover.assess.areas.points import CANNOT_TELL, Sample
from sarcover.assess.evaluation import align
from sarcover.core.errors import LabelError
from sarcover.core.grid import Grid
from sarcover.core.legend import Code, Legend, fold
from sarcover.core.window import Window
from sarcover.io.tables import BLANK_WORDS
from sarcover.labels.built_in import LEGENDS
from sarcover.labels.classing import classify
from sarcover.labels.reading import given_legend
from sarcover.labels.source import LabelOptions, Source
from sarcover.rasters.classmap import NO_CLASS, ClassMap

UNANSWERED, UNSURE = -1, -2
_UNSURE = re.compile(r"\?+|-+|(can ?not|can.?t|don.?t) (tell|know|say)|unknown|unsure|not sure|uncertain|unclear|skip")


class Answers(NamedTuple):
    """`classes` has each point's position in `legend`, or UNANSWERED or UNSURE. `of_map` has each map class's."""

    legend: Legend
    classes: np.ndarray
    of_map: np.ndarray


def interpret(sample: Sample, known: Legend, options: LabelOptions) -> Answers:
    """Answers are matched to the map's classes by the same rules as labels are."""
    given, named = given_legend(options), [code for code in set(sample.answers) if isinstance(code, str)]
    if not given and not sample.legend:
        # Names that the map has merged away tell which legend the answers are in.
        lacking = [code for code in named if not known.ids_of([code])]
        sample = replace(sample, legend=next((own for own in finer_than(known) if own.ids_of(lacking)), None))
    listed = [legend for legend in (known, given, sample.legend) if legend]
    spelt = {code: _spelling(code, listed) for code in set(sample.answers)}
    if sample.legend:
        # A name and its number are then one answer.
        ids = sample.legend.without_codes().ids_of([code for code in spelt.values() if code is not None])
        spelt = {code: own if own is None else ids.get(own, own) for code, own in spelt.items()}
    codes = [spelt[code] for code in sample.answers]
    amounts: Counter[Code] = Counter(code for code in codes if code is not None and code is not CANNOT_TELL)
    distinct = sorted(amounts, key=str)
    # Whoever fills in sarcover's own file names the map's classes, and not the codes that it was trained through.
    own_terms = len(known.without_codes().ids_of(distinct)) == len(distinct)
    own_terms &= sample.areas is not None and not any(own and own.is_mapping for own in (given, sample.legend))
    if options.legend == "none" or own_terms:
        known = known.without_codes()
    if not given:
        _refuse_slips(distinct, known, sample.name)
    grid = Grid(1, max(len(known), len(distinct)))
    mapped: ClassMap = _Strip(grid, known, range(len(known)), "the map")
    positions: dict[Code | None, int] = {}
    if distinct:
        source = _Codes(sample, grid, {code: amounts[code] for code in distinct})
        mapped, reference = align(mapped, classify([source], options, given, known)[0])
        positions = dict(zip(distinct, reference.read(grid.window)[0].tolist(), strict=False))
    classes = np.array([UNSURE if code is CANNOT_TELL else positions.get(code, UNANSWERED) for code in codes], int)
    if 0 in amounts and positions[0] == NO_CLASS and len(set(classes[classes >= 0])) == 1 and not options.unlabelled:
        raise LabelError(
            f"The answers in {sample.name} are 0 and one other, but the map has no class 0. Translate them with "
            "--legend. If 0 means no answer, give --unlabelled 0."
        )
    return Answers(mapped.legend, classes, mapped.read(grid.window)[0, : len(known)])


def finer_than(known: Legend) -> list[Legend]:
    """The built-in legends whose classes this one merges."""
    return [own for own in LEGENDS.values() if len(own) > len(known) and own.ids_in(known)]


def _spelling(code: Code | None, legends: Sequence[Legend]) -> Code | None:
    """A word for no answer is one only if no class has that name."""
    if code is None:
        return None
    names = {fold(entry.name): entry for legend in reversed(legends) for entry in legend}
    # A table guards a name that a spreadsheet would run with an apostrophe.
    text = str(fold(str(code)))
    entry = names.get(text) or names.get(text.removeprefix("'"))
    if isinstance(code, int):
        return entry.id if entry and not any(code in legend.ids for legend in legends) else code
    if entry:
        return entry.name
    return None if text in BLANK_WORDS else CANNOT_TELL if _UNSURE.fullmatch(text) else code


def _refuse_slips(codes: list[Code], known: Legend, name: str) -> None:
    """A mistyped name would become a class of its own, and take ground from the right one."""
    names = {str(fold(entry.name)): entry.name for entry in known if entry.is_named}
    for code in codes:
        if isinstance(code, str) and not known.ids_of([code]) and (text := str(fold(code))) not in names:
            near = [own for own in names if _digits(own) == _digits(text) and abs(len(own) - len(text)) <= 2]
            alike = get_close_matches(text, near, 1, 0.8)
            if alike and text.removesuffix(alike[0]) != "un":
                raise LabelError(
                    f"{name} has the answer {code!r}, and the map the class {names[alike[0]]!r}. If they are the same, "
                    "correct the spelling. If not, choose a name that is less alike."
                )


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)


class _Strip(ClassMap):
    """A list of classes as one row of pixels, which is all that matching two legends needs of a map."""

    def __init__(self, grid: Grid, legend: Legend, positions: Sequence[int], name: str) -> None:
        self.grid, self.legend, self.name = grid, legend, name
        self.row = np.full(grid.shape, NO_CLASS, np.int16)
        self.row[0, : len(positions)] = positions

    def read(self, window: Window) -> np.ndarray:
        return self.row[window.slices].copy()


class _Codes(Source):
    """A column of whole numbers may hold 0 or -1 for no answer, as a raster may."""

    unit = "points"

    def __init__(self, sample: Sample, grid: Grid, amounts: dict[Code, int]) -> None:
        self.name, self.grid, self.amounts, self.legend = sample.name, grid, amounts, sample.legend
        self.declared = sample.legend is not None and set(amounts) <= set(sample.legend.ids)

    def to_map(self, legend: Legend, positions: Mapping[Code, int]) -> ClassMap:
        return _Strip(self.grid, legend, [positions.get(code, NO_CLASS) for code in self.amounts], self.name)
