"""Where an image lies, given its own georeference and what its owner typed and moved."""

import json
from dataclasses import replace
from functools import lru_cache

import numpy as np
from affine import Affine

from sarcover.core.earth import earth_centred, unwrapped, upward
from sarcover.core.errors import SettingError
from sarcover.core.grid import LONLAT, ControlPoint, Grid, as_crs
from sarcover.workspace.forms import Corner, Placement
from sarcover.workspace.tables import Drawn, Record

# Tiles end here, and so must an image that is placed by hand.
MOST_LATITUDE = 85.0
MOST_SPAN_DEG = 30.0
# Typed corners that would make pixels longer than this many times their width hold a slip.
MOST_STRETCH = 25.0
_NODES = 5


def as_text(grid: Grid) -> str:
    return json.dumps(grid.to_json())


@lru_cache(maxsize=512)
def as_grid(text: str) -> Grid:
    return Grid.from_json(json.loads(text))


def placed(own: Grid, placement: Placement) -> Grid:
    grid = _by_corners(own, placement.corners) if placement.corners else own
    if placement == Placement(corners=placement.corners):
        return grid
    require_placed(footprint(grid))
    # The move is made in metres east and north of the middle, so that it keeps shapes in any coordinate system.
    metres = _to_metres(grid)
    move = Affine.translation(placement.east_m, placement.north_m) @ Affine.rotation(-placement.rotation_deg)
    change = ~metres @ move @ Affine.scale(placement.scale) @ metres
    points = tuple(ControlPoint(p.row, p.col, *(change @ (p.x, p.y))) for p in grid.control_points)
    grid = replace(grid, transform=change @ grid.transform, control_points=points)
    if (ring := footprint(grid)) is None or max(abs(lat) for _, lat in ring) > MOST_LATITUDE:
        raise SettingError("That would move the image off the map. Move or scale it less.")
    return grid


def footprint(grid: Grid) -> list[tuple[float, float]] | None:
    """Longitudes and latitudes clockwise from the top left corner, running on past 180. None if it has no place."""
    if not grid.pixel_size_m:
        return None
    rows, cols = grid.outline()
    lon, lat = grid.to_world(rows[::4], cols[::4], LONLAT)
    if not np.isfinite([lon, lat]).all() or np.abs(lat).max() > 90:
        return None
    lon = np.unwrap(lon, period=360)
    lon -= 360 * np.floor((lon.min() + 180) / 360)
    ring = np.column_stack([lon, lat])
    bulge = np.abs(ring[2::4] - (ring[::4] + np.roll(ring[::4], -1, 0)) / 2) / np.ptp(ring, axis=0)
    # The corners are enough where the sides are straight.
    return [(x, y) for x, y in ring[:: 1 if bulge.max() > 1e-3 else 4].round(8).tolist()]


def bounds_of(ring: list[tuple[float, float]]) -> tuple[float, float, float, float]:
    lon, lat = zip(*ring, strict=True)
    return min(lon), min(lat), max(lon), max(lat)


def columns(grid: str, by_hand: bool) -> Record:
    """What the catalogue keeps of a place."""
    ring = footprint(as_grid(grid))
    sides = dict(zip(("west", "south", "east", "north"), bounds_of(ring) if ring else [None] * 4, strict=True))
    size_m = as_grid(grid).pixel_size_m if ring else None
    return {"grid": grid, "footprint": ring, "pixel_size_m": size_m, "placed_by_hand": by_hand, **sides}


def put(row: Drawn, grid: str, by_hand: bool) -> None:
    for key, value in columns(grid, by_hand).items():
        setattr(row, key, value)


def _by_corners(own: Grid, corners: list[Corner]) -> Grid:
    lon, lat = np.array([(corner.lon, corner.lat) for corner in corners]).T
    lon = unwrapped(lon, lon[0])
    if len(corners) == 3:
        raise SettingError("Give two corners, the top left and the bottom right, or all four.")
    if np.abs(lat).max() > MOST_LATITUDE or max(np.ptp(lon), np.ptp(lat)) > MOST_SPAN_DEG:
        raise SettingError(
            f"The corners should be within {MOST_SPAN_DEG:g} degrees of one another, and {MOST_LATITUDE:g} of the "
            "equator. Check their signs, and that latitude and longitude are not swapped."
        )
    if len(corners) == 2:
        if not (lon[0] < lon[1] and lat[0] > lat[1]):
            raise SettingError(
                "The top left corner should be north and west of the bottom right one. If north is not up in the "
                "image, give all four corners."
            )
        lon, lat = lon[[0, 1, 1, 0]], lat[[0, 0, 1, 1]]
    points = np.column_stack([lon, lat])
    sides = (np.roll(points, -1, 0) - points) * [np.cos(np.radians(lat.mean())), 1]
    turns = sides[:, 0] * np.roll(sides[:, 1], -1) - sides[:, 1] * np.roll(sides[:, 0], -1)
    # Either direction will do, since radar images are often mirrored.
    if not ((turns > 0).all() or (turns < 0).all()):
        raise SettingError("The corners cross or lie in a line. Give them in order round the image, from its top left.")
    steps = np.linalg.norm(sides, axis=1) / [own.width, own.height, own.width, own.height]
    if steps.max() > MOST_STRETCH * steps.min():
        raise SettingError(
            f"These corners would stretch the image {steps.max() / steps.min():,.0f} times more one way than the "
            "other. Check them for a slip."
        )
    # Between its corners the image is stretched evenly.
    down, across = (axis.reshape(-1, 1) for axis in np.mgrid[:_NODES, :_NODES] / (_NODES - 1))
    top, bottom = (points[a] + across * (points[b] - points[a]) for a, b in ((0, 1), (3, 2)))
    nodes = np.hstack([down * own.height, across * own.width, top + down * (bottom - top)])
    return Grid.from_control_points(*own.shape, tuple(ControlPoint(*node) for node in nodes.tolist()), as_crs(4326))


def _to_metres(grid: Grid) -> Affine:
    """From the grid's coordinates to metres east and north of its middle, as they are there."""
    rows, cols = grid.height / 2 + np.array([0.0, 0, 1]), grid.width / 2 + np.array([0.0, 1, 0])
    lon, lat = grid.to_world(rows, cols, LONLAT)
    east = np.array([-np.sin(np.radians(lon[0])), np.cos(np.radians(lon[0])), 0])
    centred = earth_centred(lon, lat)
    metres = np.array([east, np.cross(upward(lon[0], lat[0]), east)]) @ (centred[1:] - centred[0]).T
    world = np.array(grid.to_world(rows, cols))
    (a, b), (d, e) = (metres @ np.linalg.inv(world[:, 1:] - world[:, :1])).tolist()
    return Affine(a, b, 0, d, e, 0) @ Affine.translation(*(-world[:, 0]).tolist())


def require_placed(ring: list[tuple[float, float]] | None) -> list[tuple[float, float]]:
    if not ring:
        raise SettingError("This image has no place on the map yet. Type its corners first.")
    return ring
