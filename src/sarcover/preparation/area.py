"""Areas, as convex polygons in degrees whose longitudes may run past 180, and the map grids that hold them."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely
from affine import Affine

from sarcover.core.earth import DEGREE_M, unwrapped
from sarcover.core.errors import InputError, SettingError
from sarcover.core.grid import LONLAT, Grid, as_crs, reproject
from sarcover.io.raster_file import RasterFile, existing
from sarcover.io.vector_file import is_vector, read_layers

MOST_PIXELS = 2**33


def hull(lon: np.ndarray, lat: np.ndarray, near: float) -> Any:
    """The area round points, on the side of the antimeridian where the longitude `near` is."""
    lon = unwrapped(lon, lon[0])
    return shapely.convex_hull(
        shapely.linestrings(np.column_stack([lon + unwrapped(lon[:1], near) - lon[0], lat])[np.r_[0, : len(lon)]])
    )


def outline(grid: Grid, near: float) -> Any:
    return hull(*grid.to_world(*grid.outline(), LONLAT), near)


def read_area(aoi: tuple[float, ...] | Path, near: float, layer: str | None = None, encoding: str | None = None) -> Any:
    """A box, or what a vector file's shapes or a raster's pixels span."""
    if isinstance(aoi, tuple):
        west, south, east, north = aoi
        return hull(west + (east - west) % 360 * np.array([0, 0.5, 1, 1, 0]), np.array([south] * 3 + [north] * 2), near)
    if not is_vector(existing(aoi), encoding):
        if not (grid := RasterFile(aoi).grid).pixel_size_m:
            raise InputError(f"{aoi} has no coordinate system, so it gives no area.")
        return outline(grid, near)
    corners = [np.empty((2, 0))]
    for _, frame in read_layers(aoi, layer, encoding):
        if frame.crs is None:
            raise InputError(f"{aoi} has no coordinate system (a missing .prj?), so it gives no area.")
        x, y = shapely.get_coordinates(frame.geometry.array).T
        corners.append(np.array(reproject(x, y, frame.crs, LONLAT)))
    lon, lat = (points := np.hstack(corners))[:, np.isfinite(points).all(axis=0)]
    if not lon.size or np.abs(lat).max() > 90:
        raise InputError(f"{aoi} holds no shape with a place on the Earth. Check its coordinate system.")
    return hull(lon, lat, near)


def grown(area: Any, margin_m: float) -> Any:
    """An area with at least this margin."""
    lon, lat = shapely.get_coordinates(area).T
    degrees = margin_m / DEGREE_M * np.array([1 / max(np.cos(np.radians(np.abs(lat).max())), 0.02), 1])
    shifts = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])[:, None] * degrees
    return shapely.convex_hull(
        shapely.multipoints(np.clip(np.column_stack([lon, lat]) + shifts, (-720, -90), (720, 90)).reshape(-1, 2))
    )


def in_degrees(area: Any) -> str:
    west, south, east, north = area.bounds
    west, east = unwrapped(np.array([west, east]), 0)
    return f"{west:.4f},{south:.4f},{east:.4f},{north:.4f}"


def local_crs(area: Any) -> int:
    """The EPSG code of the UTM zone at an area's middle, or of the polar grid past the last zones."""
    west, south, east, north = area.bounds
    lon, lat = (west + east) / 2, (south + north) / 2
    if not -80 <= lat <= 84:
        return 5041 if lat > 0 else 5042
    return (32601 if lat >= 0 else 32701) + int((lon + 180) % 360 // 6)


def border_points(area: Any, crs: Any) -> tuple[np.ndarray, np.ndarray]:
    """`area` is a polygon, or the points of a border."""
    lon, lat = shapely.get_coordinates(shapely.segmentize(area, 0.02)).T
    x, y = reproject(unwrapped(lon, 0), lat, LONLAT, crs)
    if not np.isfinite([x, y]).all():
        raise SettingError(f"The area {in_degrees(area)} lies outside the coordinate system. Give another --crs.")
    return (unwrapped(x, x[0]) if crs.is_geographic else x), y


def grid_over(area: Any, spelling: Any, resolution_m: float) -> Grid:
    """North up, with edges on whole multiples of the pixel size, so that all scenes of an area share their pixels."""
    crs = as_crs(spelling)
    if crs is None or not (crs.is_projected or crs.is_geographic):
        raise SettingError(f"--crs {spelling} is not a map's coordinate system. Give one such as EPSG:32633.")
    size = resolution_m / (DEGREE_M if crs.is_geographic else crs.linear_units_factor[1])
    x, y = (axis / size for axis in border_points(area, crs))
    left, bottom = (int(np.floor(axis.min() + 1e-3)) for axis in (x, y))
    right, top = (int(np.ceil(axis.max() - 1e-3)) for axis in (x, y))
    return Grid(max(top - bottom, 1), max(right - left, 1), Affine(size, 0, left * size, 0, -size, top * size), crs)


def check_size(grid: Grid) -> None:
    if grid.height * grid.width > MOST_PIXELS:
        raise SettingError(
            f"The scene would have {grid.height:,} x {grid.width:,} pixels, and the limit is {MOST_PIXELS:,}. Give a "
            "smaller --aoi or a coarser --resolution."
        )
