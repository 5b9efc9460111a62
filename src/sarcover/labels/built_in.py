"""The legends that come with sarcover."""

from sarcover.core.legend import Class, Code, Legend
from sarcover.labels.korea import KOREA_4, KOREA_28
from sarcover.labels.openstreetmap import OPENSTREETMAP

# Urban Atlas codes of every edition from 2006 to 2021, under the seven classes of the urban study.
_ATLAS = {
    Class(1, "High density", "#800000"): (11100,),
    Class(2, "Medium density", "#ff4040"): (11210, 11220),
    Class(3, "Low density", "#ffbfbf"): (11230, 11240, 11300),
    Class(4, "Roads", "#959595"): (12210, 12220, 12230),
    Class(5, "Industry", "#cc4df2"): (12100, 12300, 12400, 13100, 13300, 13400),
    Class(6, "Vegetation", "#4fae3d"): (
        *(14100, 14110, 14120, 14130, 14200),
        *(20000, 21000, 22000, 23000, 24000, 25000, 30000, 31000, 32000, 33000, 40000),
    ),
    Class(7, "Water", "#3d8fe0"): (50000,),
}
_ATLAS_7: dict[Code, int | None] = {code: entry.id for entry, codes in _ATLAS.items() for code in codes}
_ATLAS_7 |= {91000: None, 92000: None}

LEGENDS = {
    "urban-atlas-7": Legend(tuple(_ATLAS), _ATLAS_7),
    "urban-atlas-5": Legend(
        (Class(1, "Urban fabric", "#bf0000"), *(entry._replace(id=entry.id - 2) for entry in list(_ATLAS)[3:])),
        {code: id and max(id - 2, 1) for code, id in _ATLAS_7.items()},
    ),
    "worldcover": Legend(
        (
            Class(10, "Tree cover", "#006400"),
            Class(20, "Shrubland", "#ffbb22"),
            Class(30, "Grassland", "#ffff4c"),
            Class(40, "Cropland", "#f096ff"),
            Class(50, "Built-up", "#fa0000"),
            Class(60, "Bare or sparse vegetation", "#b4b4b4"),
            Class(70, "Snow and ice", "#f0f0f0"),
            Class(80, "Permanent water", "#0064c8"),
            Class(90, "Herbaceous wetland", "#0096a0"),
            Class(95, "Mangroves", "#00cf75"),
            Class(100, "Moss and lichen", "#fae6a0"),
        )
    ),
    "korea-28": KOREA_28,
    "korea-4": KOREA_4,
    "openstreetmap": OPENSTREETMAP,
}
PRESENCE = Legend((Class(0, "Absent", "#e6e6e6"), Class(1, "Present", "#d62728")))


def recognise(legend: Legend) -> Legend | None:
    """The built-in legend that a file's classes were copied from, if their ids and names tell.

    Anyone might call class 1 "Forest", so for the legends with everyday names the colours must agree too.
    """
    for known in LEGENDS.values():
        parts = 3 if known in (KOREA_4, OPENSTREETMAP) else 2
        if {entry[:parts] for entry in legend} <= {entry[:parts] for entry in known}:
            return known
    return None


def is_presence(legend: Legend) -> bool:
    return legend.ids == PRESENCE.ids and legend.names == PRESENCE.names
