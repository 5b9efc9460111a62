"""Vector shapes in a grid's pixel coordinates, where x is the column and y the row."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sarcover.core.errors import InputError, LabelError, SettingError, listing
from sarcover.core.grid import LONLAT, Grid, reproject
from sarcover.core.notes import note
from sarcover.io.vector_file import read_layers
from sarcover.rasters.burning import box


def place(frame: Any, grid: Grid, name: str, crs: str | None = None, margin_px: float = 0) -> np.ndarray:
    """A GeoDataFrame's shapes in pixel coordinates, repaired. A shape that is null or off the grid is None."""
    shapes = np.array(frame.geometry.array, object)
    shapes[is_void(shapes)] = None
    if shapely.is_missing(shapes).all():
        raise LabelError(f"{name} holds no valid geometry. Check the file, or export it again.")
    source_crs = _parse_crs(crs) if crs else frame.crs
    if source_crs is not None and not (source_crs.is_projected or source_crs.is_geographic):
        source_crs = None
    via = source_crs if grid.is_georeferenced else None
    west, south, east, north = grid.bounds(via)
    span = max(east - west, north - south)
    pixel = span / max(grid.shape)
    west, south, east, north = np.add((west, south, east, north), np.array([-2, -2, 2, 2]) * (margin_px + 1) * pixel)
    low_x, low_y, high_x, high_y = shapely.bounds(shapes).T
    turns = (0, 360, -360) if via is not None and via.is_geographic else (0,)
    near = np.any([(high_x + turn >= west) & (low_x + turn <= east) for turn in turns], axis=0)
    near &= (high_y >= south) & (low_y <= north)
    placed = shapes.copy()
    placed[~near] = None

    broken = near & ~shapely.is_valid(placed)
    placed[broken] = shapely.make_valid(placed[broken], method="structure", keep_collapsed=False)
    if via is not None or grid.control_points:
        # A straight edge is curved in another projection, and far corners may lie outside its domain.
        vast = near & (np.maximum(high_x - low_x, high_y - low_y) > 4 * span) & (high_x >= west) & (low_x <= east)
        placed[vast] = shapely.intersection(
            placed[vast], shapely.box(west - span, south - span, east + span, north + span)
        )
        step = pixel * (4 if grid.control_points else 200)
        long = near & (np.maximum(high_x - low_x, high_y - low_y) > step)
        placed[long] = shapely.segmentize(placed[long], step)
    placed = shapely.transform(placed, lambda xy: np.column_stack(grid.to_pixel(xy[:, 0], xy[:, 1], via)[::-1]))
    placed[is_void(placed)] = None
    placed[~shapely.intersects(placed, box(grid.window.grow(int(margin_px))))] = None

    if shapely.is_missing(placed).all():
        raise no_overlap(name, tuple(shapely.total_bounds(shapes)), source_crs, grid)
    if repaired := np.count_nonzero(broken):
        note(f"{name}: repaired {repaired:,} invalid shapes, such as ones that cross themselves.")
    if source_crs is None and grid.is_georeferenced:
        note(f"{name} has no coordinate system, so the scene's was used. --labels-crs names another.")
    elif source_crs is not None and not grid.is_georeferenced:
        note(f"The scene has no coordinate system, so the coordinates in {name} were taken as the scene's own.")
    return placed


def is_void(shapes: Any) -> np.ndarray:
    """Which shapes are null, empty or at no finite place."""
    return ~np.isfinite(shapely.bounds(shapes)).all(axis=1)


def read_polygons(source: Any, layer: str | None = None, encoding: str | None = None) -> Any:
    """The one layer of polygons in a file of areas, such as zones, as a GeoDataFrame."""
    layers = [
        entry
        for entry in read_layers(source, layer, encoding)
        if (shapely.get_dimensions(entry.frame.geometry.array) == 2).any()
    ]
    if len(layers) != 1:
        found = f"several layers of polygons ({listing(entry.name for entry in layers)})" if layers else "no polygons"
        raise InputError(
            f"{source_name(source)} has {found}. Expected one layer of polygons; for zones, --layer chooses it."
        )
    return layers[0].frame


def source_name(source: Any) -> str:
    return Path(source).name if isinstance(source, str | Path) else source.attrs.get("name", "the table")


def no_overlap(name: str, bounds: tuple[float, ...], crs: Any, grid: Grid) -> LabelError:
    """The refusal for a file that is off the grid: both extents, and the likeliest cause."""

    def extent(corners: Iterable[float]) -> str:
        return "x {0:.8g} to {2:.8g}, y {1:.8g} to {3:.8g}".format(*corners)

    shared = crs if crs is not None and grid.is_georeferenced else None
    west, south, east, north = scene = grid.bounds(shared)
    in_degrees = max(map(abs, bounds)) <= 180
    if not grid.is_georeferenced:
        cause = "The scene has no georeference, so coordinates must be its columns (x) and rows (y, downwards)."
    elif bounds[1] <= east and bounds[3] >= west and bounds[0] <= north and bounds[2] >= south:
        cause = "The axes look swapped: x must be the longitude or easting. Export the file again."
    elif crs is None:
        guess = ", perhaps EPSG:4326" if in_degrees else ""
        cause = f"The file has no coordinate system (a missing .prj?). Name it with --labels-crs{guess}."
    elif crs.is_geographic != in_degrees:
        cause = (
            "Its coordinates do not suit the coordinate system that it claims. Name the right one with --labels-crs."
        )
    else:
        from pyproj import Geod

        middles = np.array([bounds, scene]).reshape(2, 2, 2).mean(axis=1)
        lon, lat = reproject(middles[:, 0], middles[:, 1], crs, LONLAT)
        distance_km = Geod(ellps="WGS84").inv(lon[0], lat[0], lon[1], lat[1])[2] / 1000
        cause = f"They are {distance_km:,.1f} km apart. Check the file's place and its coordinate system."
    return LabelError(
        f"The labels or shapes in {name} do not overlap the scene. "
        f"Their extent is {extent(bounds)}; the scene's is {extent(scene)}. {cause}"
    )


def _parse_crs(text: str) -> Any:
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        return CRS.from_user_input(text)
    except CRSError:
        raise SettingError(f"--labels-crs {text} is not a coordinate system. Write it like EPSG:4326.") from None
