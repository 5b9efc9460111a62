"""Korean cadastral files, whose land category may be a name, a symbol, a code or the end of a lot number."""

import re
from typing import Any

from sarcover.core.legend import Code, Legend, as_code, fold
from sarcover.core.notes import note
from sarcover.io.tables import column_key
from sarcover.labels.korea import KOREA_4, KOREA_28, SPELLINGS, Category

_CATEGORY_FIELD = re.compile("jimok|lndcgr|지목")
_OWN_FIELD = re.compile("class|label|cover|lulc")
# "74-40답" or "산12 임". The 산 marks the forest register, and is no category.
_LOT = re.compile(r"산? ?\d[\d -]*\(?([가-힣]+)\)?")
_SAMPLE = 2000


def category_field(frame: Any, keys: list[str], legend: Legend | None, asked: bool) -> str | None:
    """The one of `keys` that holds land categories, if this is a table of parcels.

    A field of the user's own classes beside them comes first, unless the field or a Korean legend was `asked` for.
    """
    korean = legend in (KOREA_28, KOREA_4)
    if not (asked or korean) and any(_OWN_FIELD.search(column_key(key)) for key in keys):
        return None
    claims = {}
    for key in keys:
        values = [as_code(str(value)) for value in frame[key].dropna().iloc[:: len(frame) // _SAMPLE + 1]]
        known = [code for code in values if _category(code)]
        titled = bool(_CATEGORY_FIELD.search(column_key(key)))
        words = {code for code in known if isinstance(code, str)}
        lots = {word for word in words if word not in SPELLINGS}
        # Small numbers could be anything. A user's own few classes may be called 도로 and 하천, or 1구 and 2구.
        telling = len(words - lots) > 4 or len(set(map(_category, lots))) > 1 or any("-" in lot for lot in lots)
        certain = titled or (words and (korean or telling or column_key(key) == "jibun"))
        if certain and known and len(known) >= 0.8 * sum(code is not None for code in values):
            claims[key] = titled, len(known)
    return max(claims, key=claims.__getitem__, default=None)


def categories(column: Any) -> list[Category | None]:
    positions, values = column.factorize()
    table = [*(_category(as_code(value)) for value in values), None]
    return [table[position] for position in positions.tolist()]


def _category(code: Code | None) -> Category | None:
    if isinstance(code, str) and (lot := _LOT.fullmatch(str(fold(code)))):
        code = lot[1]
    return None if code is None else SPELLINGS.get(code)


def check_datum(crs: Any, name: str) -> None:
    """Older deliveries name only Bessel's ellipsoid, from which no shift to today's datum can be worked out."""
    if crs is not None and crs.ellipsoid is not None and "bessel" in crs.ellipsoid.name.lower():
        datum = crs.datum.name.lower()
        if not (crs.is_bound or "korea" in datum or "tokyo" in datum):
            note(
                f"{name} does not name its datum, so its parcels may lie some 350 m off. "
                "For the old central belt, give EPSG:5174 with --labels-crs."
            )
