"""Where the settlements, their decoys, the neighbourhoods and the clouds lie, in metres east and south."""

from itertools import product
from math import ceil, sqrt
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from shapely import affinity

Signal = Literal["all", "joint", "spectral"]
Role = Literal["listed", "unlisted", "radar decoy", "optical decoy"]

# One settlement of about this radius to a square of this side makes 4% of 96 m patches positive.
RADIUS_M, SPACING_M = 52.0, 768.0
# With decoys, no patch of 64 pixels holds two sites.
GAP_M, DECOY_GAP_M = 40.0, 194.0
NEIGHBOURHOOD_M, CLOUD_M, CLOUD_SHARE = 380.0, 45.0, 0.02
SHADOW_OFFSET_M = -70.0, 55.0
_TRIES = 24


class Site(NamedTuple):
    shape: Any
    role: Role
    angle: float


def outline(radius_m: float, random: np.random.Generator, corners: int = 10) -> Any:
    """An irregular polygon round the origin, with the area of a circle of this radius."""
    turns = (np.arange(corners) + random.uniform(-0.35, 0.35, corners)) * 2 * np.pi / corners
    lobes = sum(random.uniform(0.2, 0.6) / n * np.sin(n * turns + random.uniform(0, 2 * np.pi)) for n in (2, 3, 5))
    reach = 1 + lobes + random.normal(0, 0.8 / corners, corners)
    shape = shapely.Polygon(np.column_stack([np.cos(turns), np.sin(turns)]) * reach[:, None])
    return shapely.transform(shape, lambda xy: xy * radius_m * sqrt(np.pi / shape.area))


def plan_sites(extent_m: float, avoided: Any, signal: Signal, seed: int) -> list[Site]:
    """As many listed settlements in each quarter, clear of `avoided` where there is room.

    Each site has a cell of its own. Three cells share an outline, and which of them is the settlement is drawn at
    random, so that nothing about a site tells its role.
    """
    random = np.random.default_rng([seed, 10])
    count = max(1, round((extent_m / 2 / SPACING_M) ** 2))
    across = ceil(sqrt(3 * count))
    gap_m = min(DECOY_GAP_M if signal == "joint" else GAP_M, 0.7 * extent_m / (2 * across))
    pitch_m = (extent_m + gap_m) / (2 * across)
    room_m, sites = pitch_m - gap_m, []
    for number, quarter in enumerate(product((0, across), repeat=2)):
        corners = random.permutation(np.indices((across, across)).reshape(2, -1).T + quarter) * pitch_m
        blocked = shapely.area(shapely.intersection(shapely.box(*corners.T, *(corners + room_m).T), avoided))
        chosen = random.permutation(corners[np.argsort(blocked, kind="stable")[: 3 * count]])
        for index, cells in enumerate(chosen.reshape(count, 3, 2), number * count):
            shape = _fitted(outline(RADIUS_M * random.uniform(0.75, 1.25), random), room_m)
            for corner, role in zip(cells, _roles(signal, index), strict=False):
                place = _placed(shape, corner, room_m, avoided, random)
                sites.append(Site(place, role, random.uniform(0, np.pi / 2)))
    return sites


def _roles(signal: Signal, index: int) -> tuple[Role, ...]:
    if signal == "joint":
        return "listed", "radar decoy", "optical decoy"
    return ("listed", "unlisted") if signal == "all" and index % 3 == 0 else ("listed",)


def _fitted(shape: Any, room_m: float) -> Any:
    """The shape with its bounds' corner at the origin, shrunk if it is wider than the room."""
    low, high = np.reshape(shape.bounds, (2, 2))
    return shapely.transform(shape, lambda xy: (xy - low) * min(1, room_m / (high - low).max()))


def _placed(shape: Any, corner: np.ndarray, room_m: float, avoided: Any, random: np.random.Generator) -> Any:
    offsets = corner + random.random((_TRIES, 2)) * (room_m - np.array(shape.bounds[2:]))
    tries = [affinity.translate(shape, *offset) for offset in offsets]
    near = shapely.intersection(shapely.box(*corner, *(corner + room_m)), avoided)
    return tries[shapely.area(shapely.intersection(tries, near)).argmin()]


def plan_neighbourhoods(extent_m: float, sites: list[Site], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Polygons over most of the ground, and whether each is highly vulnerable.

    Those with a settlement mostly are, and four of every five unlisted settlements are sure to lie in one.
    """
    random, frame = np.random.default_rng([seed, 11]), shapely.box(0, 0, extent_m, extent_m)
    across = max(4, round(extent_m / NEIGHBOURHOOD_M))
    centres = np.indices((across, across)).reshape(2, -1).T + random.uniform(0.1, 0.9, (across**2, 2))
    cells = shapely.voronoi_polygons(shapely.multipoints(centres * extent_m / across), extend_to=frame)
    cells = shapely.intersection(shapely.get_parts(cells), frame)

    def holding(role: Role) -> np.ndarray:
        middles = np.array([site.shape.centroid for site in sites if site.role == role], object)
        return shapely.STRtree(cells).query(middles, "within")[1]

    odds = np.full(len(cells), 0.12)
    odds[holding("listed")] = 0.75
    high, kept = random.random(len(cells)) < odds, random.permutation(len(cells)) >= len(cells) // 5
    sure = np.delete(holding("unlisted"), np.s_[4::5])
    high[sure] = kept[sure] = True
    return cells[kept], high[kept]


def plan_clouds(extent_m: float, kept_clear: list[Any], seed: int) -> list[Any]:
    """Small clouds that hide CLOUD_SHARE of the ground with their shadows, and none of `kept_clear`."""
    random, clear = np.random.default_rng([seed, 12]), shapely.STRtree(kept_clear)
    cloud_area_m2 = CLOUD_SHARE * extent_m**2 / 2
    count = ceil(cloud_area_m2 / (np.pi * CLOUD_M**2))
    radius_m = sqrt(cloud_area_m2 / count / np.pi)
    clouds: list[Any] = []
    while len(clouds) < count:
        cloud = outline(radius_m * random.uniform(0.6, 1.35), random, 40)
        cloud = affinity.translate(cloud, *random.uniform(0, extent_m, 2))
        if not clear.query([cloud, shadow(cloud)], "dwithin", radius_m / 2).size:
            clouds.append(cloud)
    return clouds


def shadow(cloud: Any) -> Any:
    return affinity.translate(cloud, *SHADOW_OFFSET_M)
