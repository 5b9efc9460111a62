"""Korea's 28 legal land categories (jimok), and the four classes that the SARDM paper groups them in."""

from typing import NamedTuple

from sarcover.core.legend import Class, Code, Legend


class Category(NamedTuple):
    """`symbol` is the syllable that follows a lot number. The English names are unofficial."""

    number: int
    korean: str
    symbol: str
    english: str
    colour: str
    group: Class | None = None

    @property
    def name(self) -> str:
        return f"{self.english} ({self.korean})"


_FOREST, _BUILDING = Class(1, "Forest", "#1e7b34"), Class(2, "Building", "#d7402b")
_WATER, _FARMLAND = Class(3, "Water", "#2f7fd8"), Class(4, "Farmland", "#e8cf56")

CATEGORIES = (
    Category(1, "전", "전", "Dry field", "#e8cf56", _FARMLAND),
    Category(2, "답", "답", "Paddy", "#c5dd6b", _FARMLAND),
    Category(3, "과수원", "과", "Orchard", "#f0a94f", _FARMLAND),
    Category(4, "목장용지", "목", "Pasture", "#9fd68a", _FARMLAND),
    Category(5, "임야", "임", "Forest land", "#1e7b34", _FOREST),
    Category(6, "광천지", "광", "Mineral spring", "#8fe3e0"),
    Category(7, "염전", "염", "Salt pan", "#d6e6f0"),
    Category(8, "대", "대", "Building site", "#d7402b", _BUILDING),
    Category(9, "공장용지", "장", "Factory site", "#a347c9", _BUILDING),
    Category(10, "학교용지", "학", "School site", "#f08c8c", _BUILDING),
    Category(11, "주차장", "차", "Parking lot", "#c2c2c2"),
    Category(12, "주유소용지", "주", "Filling station", "#e0609f", _BUILDING),
    Category(13, "창고용지", "창", "Warehouse site", "#c89be0", _BUILDING),
    Category(14, "도로", "도", "Road", "#8c8c8c"),
    Category(15, "철도용지", "철", "Railway land", "#4d4d4d"),
    Category(16, "제방", "제", "Embankment", "#a89870"),
    Category(17, "하천", "천", "River", "#2f7fd8", _WATER),
    Category(18, "구거", "구", "Ditch", "#8fb8e8"),
    Category(19, "유지", "유", "Reservoir", "#1b4f9c", _WATER),
    Category(20, "양어장", "양", "Fish farm", "#35b3c9", _WATER),
    Category(21, "수도용지", "수", "Waterworks site", "#6f7fb3"),
    Category(22, "공원", "공", "Park", "#63c23c"),
    Category(23, "체육용지", "체", "Sports ground", "#58c79a"),
    Category(24, "유원지", "원", "Amusement park", "#f5b8dc"),
    Category(25, "종교용지", "종", "Religious site", "#8f2a2a", _BUILDING),
    Category(26, "사적지", "사", "Historic site", "#96623a"),
    Category(27, "묘지", "묘", "Cemetery", "#738a66"),
    Category(28, "잡종지", "잡", "Miscellaneous", "#ded3bd"),
)

SPELLINGS: dict[Code, Category] = {
    code: entry for entry in CATEGORIES for code in (entry.number, entry.korean, entry.symbol)
}
# The everyday word for a building site, which some registers use.
SPELLINGS["대지"] = SPELLINGS["대"]

KOREA_28 = Legend(
    tuple(Class(entry.number, entry.name, entry.colour) for entry in CATEGORIES),
    {code: entry.number for code, entry in SPELLINGS.items()},
)
KOREA_4 = Legend(
    (_FOREST, _BUILDING, _WATER, _FARMLAND),
    {code: entry.group.id if entry.group else None for code, entry in SPELLINGS.items()},
)


def ids_in(legend: Legend) -> dict[Code, int | None]:
    """Each category's id in a legend that lists categories by name or symbol, or else by number."""
    words = SPELLINGS | {entry.name: entry for entry in CATEGORIES}
    found = legend.ids_of([code for code in words if isinstance(code, str)]) or legend.ids_of(KOREA_28.ids)
    return {words[code].number: id for code, id in found.items()}
