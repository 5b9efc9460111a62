"""The ground that sensors share, which is where a stack's map lies."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from sarcover.core.earth import earth_centred, unwrapped
from sarcover.core.errors import InputError, SettingError
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.notes import note
from sarcover.preparation.area import in_degrees, outline, read_area
from sarcover.rasters.placing import cropped, window_of, window_round

# The map keeps all of the first sensor's grid, or of the area, while the others cover this share of it.
MOSTLY = 0.5
NEARLY_ALL = 0.9


def map_grid(grids: Mapping[str, Grid], aoi: Any = None) -> Grid:
    """The first sensor's pixels in the area. Where the others cover less than half of that, only those they cover."""
    (lead, first), *others = grids.items()
    if not first.is_georeferenced:
        if aoi is not None:
            raise SettingError(f"{lead} has no coordinate system, so it takes no --aoi.")
        return first
    check_overlap(grids)
    grid = first if aoi is None else _in_area(grids, aoi)
    shared = grid.window
    for name, other in others:
        if not min((shared := shared.clip(window_of(other, grid))).shape):
            raise InputError(
                f"Each sensor meets {lead}, but {name} shares no ground with the others"
                f"{'' if aoi is None else ' in the area'}. Files of one sensor take the same NAME."
            )
    share = shared.height * shared.width / (grid.height * grid.width)
    if share < NEARLY_ALL:
        result = "The map is cut to that ground." if share < MOSTLY else "The rest of the map will be missing."
        note(f"The sensors share only {percent(share)} of {lead if aoi is None else 'the area'}. {result}")
    return cropped(grid, shared) if share < MOSTLY else grid


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def check_overlap(grids: Mapping[str, Grid]) -> None:
    (lead, first), *others = grids.items()
    if not first.is_georeferenced:
        return
    for name, grid in grids.items():
        if not grid.pixel_size_m:
            raise InputError(f"The coordinates of {name} lie outside its coordinate system, {grid.crs}. Correct it.")
    for name, other in others:
        if not _meet(first, other):
            ours, theirs = (outline(grid, _middle(first)[0]) for grid in (first, other))
            raise InputError(
                f"{lead} and {name} do not overlap: {lead} spans {in_degrees(ours)}, and {name} spans "
                f"{in_degrees(theirs)} (west, south, east, north). {_cause(first, other, ours, theirs)}"
            )


def _meet(grid: Grid, other: Grid) -> bool:
    if not grid.overlaps(other, -0.5):
        return False
    # Turned grids can miss each other though their boxes meet. A hull says nothing of a grid round the globe.
    near = _middle(grid)[0]
    wide = any(max(own.shape) * (own.pixel_size_m or 0) > 2e6 for own in (grid, other))
    return wide or bool(outline(grid, near).intersects(outline(other, near)))


def _middle(grid: Grid) -> np.ndarray:
    return np.ravel(grid.to_world(np.array([grid.height / 2]), np.array([grid.width / 2]), LONLAT))


def _cause(first: Grid, other: Grid, ours: Any, theirs: Any) -> str:
    if first.crs != other.crs and first.overlaps(Grid(*other.shape, other.transform, first.crs)):
        return (
            f"Their coordinates agree, but one is in {first.crs} and the other in {other.crs}: "
            "one of those is probably wrong."
        )
    if ours.intersects(shapely.transform(theirs, np.fliplr)):
        return "One probably has its longitude and latitude swapped."
    apart_km = np.linalg.norm(earth_centred(*_middle(first)) - earth_centred(*_middle(other))) / 1000
    if apart_km < 300:
        return f"Their middles are {apart_km:,.1f} km apart: one is probably the neighbouring tile."
    return "They are far apart: one is probably of another place, or has the wrong coordinate system."


def _in_area(grids: Mapping[str, Grid], aoi: Any) -> Grid:
    (lead, first), near = next(iter(grids.items())), _middle(next(iter(grids.values())))[0]
    area = read_area(aoi, near)
    if not area.area:
        raise InputError(f"{aoi} spans no area. Give polygons, or west, south, east and north.")
    for name, grid in grids.items():
        if (
            not (own := outline(grid, near)).intersection(area).area
            and max(grid.shape) * (grid.pixel_size_m or 0) < 2e6
        ):
            swapped = own.intersects(shapely.transform(area, np.fliplr))
            raise InputError(
                f"The area {in_degrees(area)} lies outside {name}, which spans {in_degrees(own)} (west, south, east, "
                f"north). {'Longitude must come first.' if swapped else 'Check the area.'}"
            )
    inside = outline(first, near).intersection(area)
    if (share := inside.area / area.area) < NEARLY_ALL:
        note(f"{lead} covers only {percent(share)} of the area, and the map only that.")
    lon, lat = shapely.get_coordinates(shapely.segmentize(inside, 0.02)).T
    return cropped(first, window_round(*first.to_pixel(unwrapped(lon, 0), lat, LONLAT)).clip(first.window))
