"""The plan of a simulated town: districts, blocks, roads and a river, as polygons with Urban Atlas codes."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely import affinity

# The name of each Urban Atlas code that the town uses.
USES = {
    11100: "Continuous urban fabric",
    11210: "Dense urban fabric",
    11220: "Medium-density urban fabric",
    11230: "Low-density urban fabric",
    12100: "Industry and commerce",
    12210: "Fast roads",
    12220: "Other roads",
    14100: "Parks",
    21000: "Arable land",
    31000: "Forest",
    50000: "Water",
}
_DISTRICTS = 11100, 11230, 12100, 11220, 14100, 11210, 21000, 11230, 11100, 31000, 12100, 11220
# What a block may be when it is not of its district's own use.
_STRAYS = {
    11100: (11210, 14100),
    11210: (11100, 12100),
    11220: (11230, 14100),
    11230: (11220, 14100),
    12100: (11210, 14100),
    14100: (31000, 50000),
    21000: (31000, 11230),
    31000: (14100, 21000),
}
_GREEN = 14100, 21000, 31000
DISTRICT_M, SNAP_M = 480.0, 1 / 64
STREET_M, AVENUE_M, MOTORWAY_M = 10.0, 20.0, 34.0


class Parcel(NamedTuple):
    """A polygon in metres east and south of the town's corner, its code, and the bearing of its streets."""

    shape: Any
    code: int
    angle: float


def plan_town(extent_m: float, seed: int) -> list[Parcel]:
    """Parcels that cover a square."""
    random = np.random.default_rng([seed, 1])
    frame = shapely.box(0, 0, extent_m, extent_m)
    across = max(4, round(extent_m / DISTRICT_M))
    centres = (
        (np.indices((across, across)).reshape(2, -1).T + random.uniform(0.15, 0.85, (across**2, 2))) * extent_m / across
    )
    districts = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(centres), extend_to=frame))
    scale = min(1.0, extent_m / across / DISTRICT_M + 0.2)
    river = _common(_winding(extent_m, random, 0.07).buffer(42 * scale), frame)
    route = affinity.rotate(_winding(extent_m, random, 0.015), 80, frame.centroid)
    motorway = _common(route.buffer(MOTORWAY_M / 2 * scale), frame) - river
    parcels = [Parcel(river, 50000, 0), Parcel(motorway, 12210, 0)]
    for district, use in zip(
        districts, random.permutation(np.resize(_DISTRICTS, len(districts))).tolist(), strict=True
    ):
        ground, angle = _common(district, frame) - river - motorway, random.uniform(0, np.pi / 2)
        inner = _common(district.buffer(-AVENUE_M / 2 * scale, join_style="mitre"), ground)
        blocks = _blocks(inner, use, angle, scale, random)
        for block in blocks:
            parcels.append(Parcel(block, use if random.random() < 0.82 else int(random.choice(_STRAYS[use])), angle))
        parcels.append(Parcel(ground - shapely.union_all(blocks), 12220, angle))
    return [parcel._replace(shape=part) for parcel in parcels for part in _polygons(parcel.shape, 0)]


def _common(shapes: Any, other: Any) -> Any:
    """The intersection, snapped to a fine grid that later cuts keep to. That makes them robust where edges meet."""
    snapped = [shapely.set_precision(part, SNAP_M) for part in (shapes, other)]
    common = shapely.intersection(*snapped)
    return (
        common
        if isinstance(shapes, np.ndarray)
        else shapely.set_precision(shapely.multipolygons(_polygons(common, 0)) or shapely.Polygon(), SNAP_M)
    )


def _winding(extent_m: float, random: np.random.Generator, sway: float) -> Any:
    """A line right across the square."""
    along = np.linspace(-0.3, 1.3, 240)
    waves = sum(np.sin(2 * np.pi * (turns * along + random.random())) / turns for turns in (0.8, 1.7, 3.1))
    return shapely.linestrings(along * extent_m, (random.uniform(0.4, 0.6) + sway * waves) * extent_m)


def _blocks(inner: Any, use: int, angle: float, scale: float, random: np.random.Generator) -> list[Any]:
    """A district cut into blocks. Streets part those of a built district; fields and woods just meet."""
    if inner.is_empty:
        return []
    size = random.uniform([95, 130], [125, 190]) * scale * (1.6 if use in (*_GREEN, 12100) else 1)
    street = 0 if use in _GREEN else STREET_M
    reach = int(shapely.minimum_bounding_radius(inner) * 2 / size.min()) + 1
    corners = (np.indices((2 * reach, 2 * reach)).reshape(2, -1).T - reach + random.random(2)) * size
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    boxes = shapely.transform(
        shapely.box(*corners.T, *(corners + size - street).T), lambda xy: xy @ turn + inner.centroid.coords[0]
    )
    return _polygons(_common(boxes[shapely.intersects(boxes, inner)], inner), 250 * scale**2)


def _polygons(shapes: Any, least_area_m2: float) -> list[Any]:
    parts = shapely.get_parts(shapely.get_parts(shapes))
    return list(parts[shapely.area(parts) > least_area_m2])
