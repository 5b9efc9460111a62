"""The OpenStreetMap tags that tell what covers the ground, and their broad classes."""

from sarcover.core.legend import Class, Code, Legend

# A line's width in metres, where it has no `width` tag. A motorway's line is one of its two carriageways.
WIDTHS_M = {
    "highway=motorway": 14,
    "highway=trunk": 12,
    "highway=primary": 10,
    "highway=secondary": 8,
    "highway=tertiary": 7,
    "highway=residential": 6,
    "highway=unclassified": 5,
    "highway=living_street": 5,
    "highway=pedestrian": 5,
    "highway=service": 4,
    "railway=rail": 5,
    "aeroway=runway": 45,
    "aeroway=taxiway": 20,
    "waterway=river": 15,
    "waterway=canal": 10,
    "waterway=stream": 2,
}
# Older tags and near twins, under the tag that they count as.
SAME = {
    "waterway=riverbank": "natural=water",
    "waterway=dock": "natural=water",
    "landuse=reservoir": "natural=water",
    "landuse=farm": "landuse=farmland",
    **{f"{tag}_link": tag for tag in list(WIDTHS_M)[:5]},
}


def _tags(**values: str) -> list[str]:
    return [f"{key}={value}" for key, text in values.items() for value in text.split()]


WATER = Class(3, "Water", "#3f8fd6")
_GROUPS = {
    Class(1, "Built-up", "#d1493f"): [
        "building",
        *_tags(landuse="residential commercial retail industrial garages farmyard"),
    ],
    Class(2, "Roads", "#8a8a8a"): [
        *(tag for tag in WIDTHS_M if not tag.startswith("waterway")),
        *_tags(landuse="railway", aeroway="apron", amenity="parking"),
    ],
    WATER: _tags(natural="water", waterway="river canal stream"),
    Class(4, "Forest", "#237a3b"): _tags(landuse="forest", natural="wood"),
    Class(5, "Farmland", "#e6cd5e"): _tags(landuse="farmland orchard vineyard allotments plant_nursery"),
    Class(6, "Grass and scrub", "#9ccc65"): _tags(
        landuse="grass meadow village_green", natural="grassland heath scrub", leisure="golf_course"
    ),
    Class(7, "Wetland", "#4db6ac"): _tags(natural="wetland"),
    Class(8, "Bare ground", "#c9b79c"): _tags(landuse="quarry", natural="bare_rock scree shingle sand beach"),
    # Mixed or changing ground, and ice. They are categories all the same, and hide the wider area that they lie in.
    None: _tags(
        landuse="cemetery construction brownfield landfill recreation_ground greenhouse_horticulture basin "
        "aquaculture salt_pond",
        natural="glacier mud",
        leisure="park pitch",
    ),
}
GROUP_OF: dict[str, Class | None] = {tag: group for group, tags in _GROUPS.items() for tag in tags}
_CODES: dict[Code, int | None] = {tag: group.id if group else None for tag, group in GROUP_OF.items()}
OPENSTREETMAP = Legend(tuple(group for group in _GROUPS if group), _CODES)
