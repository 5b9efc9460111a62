"""Published schemes of categories, and telling which of them a file's classes are."""

from collections.abc import Mapping
from typing import NamedTuple

from sarcover.core.legend import Class, Code, Legend, as_code
from sarcover.labels import korea, openstreetmap
from sarcover.labels.built_in import LEGENDS


class Scheme(NamedTuple):
    """`grouping` sends categories' codes to the usual classes. `words` say plainly what some of them are."""

    title: str
    categories: Legend
    grouping: Legend
    words: Mapping[Code, tuple[str, ...]]

    def group(self, code: Code) -> Class | None:
        id = self.grouping.ids_of([code]).get(code)
        return next((entry for entry in self.grouping if entry.id == id), None)


_ATLAS = (
    Class(11100, "Continuous urban fabric (S.L. > 80%)", "#800000"),
    Class(11210, "Discontinuous dense urban fabric (S.L. 50% - 80%)", "#bf0000"),
    Class(11220, "Discontinuous medium density urban fabric (S.L. 30% - 50%)", "#ff4040"),
    Class(11230, "Discontinuous low density urban fabric (S.L. 10% - 30%)", "#ff8080"),
    Class(11240, "Discontinuous very low density urban fabric (S.L. < 10%)", "#ffbfbf"),
    Class(11300, "Isolated structures", "#cc6666"),
    Class(12100, "Industrial, commercial, public, military and private units", "#cc4df2"),
    Class(12210, "Fast transit roads and associated land", "#959595"),
    Class(12220, "Other roads and associated land", "#b3b3b3"),
    Class(12230, "Railways and associated land", "#595959"),
    Class(12300, "Port areas", "#e6cccc"),
    Class(12400, "Airports", "#e6cce6"),
    Class(13100, "Mineral extraction and dump sites", "#734d37"),
    Class(13300, "Construction sites", "#b9a56e"),
    Class(13400, "Land without current use", "#874545"),
    Class(14100, "Green urban areas", "#8cdc00"),
    Class(14110, "Green urban areas (public access)", "#8cdc00"),
    Class(14120, "Green urban areas (private access)", "#74b800"),
    Class(14130, "Green urban areas (unknown access)", "#5a8f00"),
    Class(14200, "Sports and leisure facilities", "#afd2a5"),
    Class(20000, "Agricultural areas, semi-natural areas and wetlands", "#ffffa8"),
    Class(21000, "Arable land (annual crops)", "#ffffa8"),
    Class(22000, "Permanent crops", "#f2a64d"),
    Class(23000, "Pastures", "#e6e64d"),
    Class(24000, "Complex and mixed cultivation patterns", "#ffe64d"),
    Class(25000, "Orchards", "#f2cc80"),
    Class(30000, "Forests", "#008c00"),
    Class(31000, "Forests", "#008c00"),
    Class(32000, "Herbaceous vegetation associations", "#ccf24d"),
    Class(33000, "Open spaces with little or no vegetation", "#ccffcc"),
    Class(40000, "Wetlands", "#a6a6ff"),
    Class(50000, "Water", "#80f2e6"),
    Class(91000, "No data (clouds and shadows)", "#ffffff"),
    Class(92000, "No data (missing imagery)", "#000000"),
)
_ATLAS_WORDS: dict[Code, tuple[str, ...]] = {
    **dict.fromkeys((14100, 14110, 14120, 14130), ("park",)),
    **dict.fromkeys((20000, 21000, 22000, 24000), ("farmland",)),
    12230: ("railway",),
    32000: ("grass",),
    33000: ("bare",),
}


def _tag_words(tag: str) -> tuple[str, ...]:
    """A road's value is its rank, and says nothing of the ground."""
    key, _, value = tag.partition("=")
    return () if key == "highway" else (value or key,)


URBAN_ATLAS = Scheme("Urban Atlas", Legend(_ATLAS), LEGENDS["urban-atlas-7"], _ATLAS_WORDS)
WORLDCOVER = Scheme("ESA WorldCover", LEGENDS["worldcover"], LEGENDS["worldcover"], {60: ("bare",)})
KOREA = Scheme(
    "Korean land categories",
    korea.KOREA_28,
    korea.KOREA_4,
    {entry.number: (entry.korean, entry.english) for entry in korea.CATEGORIES},
)
OPENSTREETMAP = Scheme(
    "OpenStreetMap",
    Legend(
        tuple(
            Class(id, tag, group.colour if group else "#d9d9d9")
            for id, (tag, group) in enumerate(openstreetmap.GROUP_OF.items(), 1)
        ),
        by_name=True,
    ),
    openstreetmap.OPENSTREETMAP,
    {tag: _tag_words(tag) for tag in openstreetmap.GROUP_OF},
)


def code_of(entry: Class, legend: Legend) -> Code:
    """What stands for a class in every file of its kind: its name where ids were made up, and else its id."""
    return (as_code(entry.name) or entry.id) if legend.by_name else entry.id


def scheme_of(legend: Legend, name: str = "", given: Legend | None = None) -> Scheme | None:
    """The scheme that a file's classes are from, with the file's name and the user's legend as further signs.

    Small numbers alone prove nothing: many products count in tens, as WorldCover does.
    """
    codes = {code_of(entry, legend) for entry in legend}
    for scheme in URBAN_ATLAS, WORLDCOVER, KOREA, OPENSTREETMAP:
        known = codes & {code_of(entry, scheme.categories) for entry in scheme.categories}
        if not known or len(known) < 0.8 * len(codes):
            continue
        named = {entry[:2] for entry in legend} & {entry[:2] for entry in scheme.categories}
        coloured = {entry[::2] for entry in legend} & {entry[::2] for entry in scheme.categories}
        if (
            (scheme is OPENSTREETMAP and known != {"building"})
            or len(known) in (len(named), len(coloured))
            or given in (scheme.categories, scheme.grouping)
            or (scheme is URBAN_ATLAS and any(int(code) % 10000 for code in known))
            or (scheme is WORLDCOVER and "worldcover" in name.lower())
        ):
            return scheme
    return None
