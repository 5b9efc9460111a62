"""Classes: their ids, names and colours."""

import colorsys
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sarcover.core.errors import LabelError

MAX_CLASSES = 4096
MAX_ID = 2**31 - 1

# A class as a file spells it, after `as_code`.
Code = int | str

_GREY = "#d9d9d9"
# A distance in RGB at which two colours are told apart at a glance.
_ENOUGH_APART = 80
_PALETTE = (
    "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #7f7f7f #bcbd22 #17becf "
    "#aec7e8 #ffbb78 #98df8a #ff9896 #c5b0d5 #c49c94 #f7b6d2 #393b79 #dbdb8d #9edae5"
)


class Class(NamedTuple):
    id: int
    name: str
    colour: str

    @property
    def is_named(self) -> bool:
        return self.name != str(self.id)

    @property
    def rgb(self) -> tuple[int, ...]:
        return tuple(bytes.fromhex(self.colour[1:]))


@dataclass(frozen=True)
class Legend:
    """Classes in order of id.

    `codes` translates a label file's own codes to ids, with None for ground to leave unlabelled.
    `by_name` says that the ids were made up for text labels, so that the names identify the classes.
    """

    classes: tuple[Class, ...]
    codes: Mapping[Code, int | None] = field(default_factory=dict, compare=False)
    by_name: bool = False

    def __post_init__(self) -> None:
        if len(self.classes) > MAX_CLASSES:
            raise LabelError(
                f"The labels hold {len(self.classes):,} classes, and the limit is {MAX_CLASSES:,}. "
                "Are these measurements or feature ids? Choose another --field, or merge them with --legend."
            )
        for entry in self.classes:
            if abs(entry.id) > MAX_ID:
                raise LabelError(f"Class id {entry.id} is past the limit of {MAX_ID}. Map it with --legend.")
        object.__setattr__(self, "classes", tuple(sorted(self.classes)))

    @classmethod
    def of(cls, names: Mapping[int, str | None], colours: Mapping[int, str] | None = None, **rest: Any) -> "Legend":
        """A legend from ids and names. What has no name is called by its id; what has no colour gets one."""
        # Class 0 is nearly always the background.
        zero = 0 in names
        classes = tuple(
            Class(id, names[id] or str(id), (colours or {}).get(id) or (_colour(position - zero) if id else _GREY))
            for position, id in enumerate(sorted(names))
        )
        return cls(classes, **rest)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Legend":
        """The legend that `to_json` wrote. Raises ValueError, KeyError or TypeError for anything else."""
        classes = tuple(Class(int(entry["id"]), str(entry["name"]), entry["colour"]) for entry in record["classes"])
        if not all(re.fullmatch("#[0-9a-f]{6}", entry.colour) for entry in classes):
            raise ValueError("a colour is not of the form #rrggbb")
        if len({entry.id for entry in classes}) < len(classes):
            raise ValueError("two classes share an id")
        codes = {as_code(code) or 0: id if id is None else int(id) for code, id in record["codes"]}
        return cls(classes, codes, bool(record["by_name"]))

    def to_json(self) -> dict[str, Any]:
        classes = [entry._asdict() for entry in self.classes]
        return {"classes": classes, "codes": list(self.codes.items()), "by_name": self.by_name}

    def __len__(self) -> int:
        return len(self.classes)

    def __iter__(self) -> Iterator[Class]:
        return iter(self.classes)

    @property
    def ids(self) -> list[int]:
        return [entry.id for entry in self.classes]

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.classes]

    @property
    def is_mapping(self) -> bool:
        return any(id is not None for id in self.codes.values())

    def without_codes(self) -> "Legend":
        return replace(self, codes={})

    def ids_of(self, codes: Collection[Code]) -> dict[Code, int | None]:
        """The id of each code that the legend knows.

        Codes are looked up in `codes`. Where there is no such table, or the labels are already all in this
        legend's own terms, they are ids or names.
        """
        own: dict[Code, int | None] = {fold(entry.name): entry.id for entry in reversed(self.classes)}
        own |= {id: id for id in self.ids}
        table = {fold(code): id for code, id in self.codes.items()}
        in_codes = any(table.get(fold(code)) is not None for code in codes)
        in_own_terms = all(fold(code) in own or fold(code) in table for code in codes)
        if not self.is_mapping or (in_own_terms and not in_codes):
            table = own | table
        return {code: table[fold(code)] for code in codes if fold(code) in table}

    def ids_in(self, other: "Legend") -> dict[Code, int | None] | None:
        """Where both legends translate the same codes and `other` only merges classes, each id's id in it."""
        pairs = {(id, other.codes[code]) for code, id in self.codes.items() if id is not None and code in other.codes}
        ids: dict[Code, int | None] = dict(pairs)
        return ids if len(ids) == len(pairs) == len(self) else None


def merge_legends(legends: Sequence[Legend]) -> tuple[Legend, list[list[int]]]:
    """One legend that holds every class, and the position in it of each legend's classes.

    Classes are matched by id, or by name where ids were made up. Real ids never change.
    """
    merged: dict[int, Class] = {}
    ids: dict[int, list[int]] = {}
    for number, legend in sorted(enumerate(legends), key=lambda pair: pair[1].by_name):
        named = {fold(entry.name): entry.id for entry in merged.values()}
        ids[number] = []
        for entry in legend:
            if legend.by_name and entry.is_named:
                free = entry.id if entry.id not in merged else max(merged) + 1
                entry = entry._replace(id=named.get(fold(entry.name), free))
            if entry.id not in merged or (entry.is_named and not merged[entry.id].is_named):
                merged[entry.id] = entry
            ids[number].append(entry.id)
    colours: dict[int, str] = {}
    for entry in merged.values():
        if len(legends) == 1 or entry.colour not in colours.values() or entry.colour not in _PALETTE:
            colours[entry.id] = entry.colour
    spare = (colour for colour in map(_colour, range(2 * len(merged))) if colour not in colours.values())
    classes = tuple(entry._replace(colour=colours.get(id) or next(spare)) for id, entry in merged.items())
    result = Legend(classes, legends[0].codes, all(legend.by_name for legend in legends))
    position = {id: index for index, id in enumerate(result.ids)}
    return result, [[position[id] for id in ids[number]] for number in range(len(legends))]


def name_clashes(legends: Sequence[Legend]) -> list[str]:
    """Each id that legends which are matched by id call by different names, with those names."""
    names: dict[int, dict[Code, str]] = {}
    for entry in (entry for legend in legends if not legend.by_name for entry in legend if entry.is_named):
        names.setdefault(entry.id, {}).setdefault(fold(entry.name), repr(entry.name))
    return [f"{id} ({', '.join(found.values())})" for id, found in names.items() if len(found) > 1]


def as_code(value: object) -> Code | None:
    """A class value in one spelling: 3, 3.0, "3,0" and " 003" are 3; text is trimmed; blank is None."""
    if value is None or value != value:
        return None
    text = tidy(str(value))
    whole, _, fraction = text.replace(",", ".").partition(".")
    digits = whole[1:] if whole[:1] in "+-" else whole
    # Three zeros after a comma may be thousands, so "3,000" stays text.
    if digits.isascii() and digits.isdigit() and not fraction.strip("0") and not text.endswith(",000"):
        return int(whole)
    return text or None


def tidy(text: str) -> str:
    """Text with one spelling of each accent, and without stray spaces or the padding of fixed-width fields."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", " ").split())


def fold(code: Code) -> Code:
    """The key under which codes that differ only in letter case or width are the same."""
    return unicodedata.normalize("NFKC", code).casefold() if isinstance(code, str) else code


def distinct_colour(used: Collection[str], liked: str | None = None) -> str:
    """The liked colour if it stands apart from the used ones and from a radar image's greys, or else one that does."""
    others = [bytes.fromhex(colour[1:]) for colour in (*used, "#505050", "#808080", "#b0b0b0", "#e0e0e0")]

    def apart(colour: str) -> float:
        return min(_ENOUGH_APART, *(math.dist(bytes.fromhex(colour[1:]), other) for other in others))

    return max([*([liked] if liked else []), *map(_colour, range(len(used) + 40))], key=apart)


def _colour(position: int) -> str:
    palette = _PALETTE.split()
    if position < len(palette):
        return palette[position]
    # Irrational steps never repeat a colour, and keep neighbours apart.
    rgb = colorsys.hsv_to_rgb(position * 0.618034 % 1, 0.45 + position * 0.414214 % 0.5, 0.6 + position * 0.2718 % 0.4)
    return "#" + bytes(int(255 * part) for part in rgb).hex()
