"""An OpenStreetMap extract as tagged areas, in the order in which they cover one another."""

from typing import Any

import numpy as np
import shapely

from sarcover.core.errors import LabelError
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.notes import note
from sarcover.io.osm_file import KEYS, LINE_KEYS
from sarcover.labels.openstreetmap import GROUP_OF, SAME, WATER, WIDTHS_M

_WIDEST_M = 300


def tags(frame: Any) -> list[Any]:
    """Each feature's category. It is None for what says nothing of the ground, or lies under it."""
    is_area = shapely.get_dimensions(frame.geometry.array) == 2
    found = np.full(len(frame), None, object)
    for key in reversed(KEYS):
        positions, values = frame[key].factorize()
        named = [_tag(key, value) for value in values] + [None]
        fits = np.array([[tag in WIDTHS_M, tag in GROUP_OF] for tag in named])[positions, is_area.astype(int)]
        found[fits] = np.array(named, object)[positions[fits]]
    # Geofabrik writes F for false.
    buried = ~frame["tunnel"].fillna("no").isin(["no", "F"]) | (frame["location"] == "underground")
    found[buried.to_numpy(bool)] = None
    return found.tolist()


def _tag(key: str, value: str) -> str:
    tag = "building" if key == "building" and value != "no" else f"{key}={value}"
    # Geofabrik adds the kind of wetland.
    return "natural=wetland" if tag.startswith("natural=wetland_") else SAME.get(tag, tag)


def areas(frame: Any, grid: Grid, name: str) -> Any:
    """A GeoDataFrame with the column `tags`, in which lines have their widths and each shape covers those before.

    Buildings cover roads, which cover water, which covers the land. Among equals the smaller covers the larger.
    """
    import geopandas

    frame = frame.assign(tags=tags(frame)).dropna(subset="tags")
    if frame.empty:
        raise LabelError(
            f"{name} has no land use, water, buildings or roads. An extract must hold the nodes before the ways "
            "that use them, so sort one from Overpass first."
        )
    if not grid.pixel_size_m:
        raise LabelError(f"{name} is a map of the ground, but the scene has no place on it. Georeference the scene.")
    frame = frame.to_crs(_metric_crs(grid))
    shapes = np.array(frame.geometry.array, object)
    is_line = shapely.get_dimensions(shapes) == 1
    widths_m = _widths_m(frame)
    shapes[is_line] = shapely.buffer(shapes[is_line], widths_m[is_line] / 2, quad_segs=2)
    # Such a line would label pixels that are mostly something else.
    thin = is_line & (widths_m < 0.49 * grid.pixel_size_m)
    if thin.all():
        raise LabelError(f"{name} has only roads and streams that are narrower than half a pixel of the scene.")
    if thin.any():
        note(f"{name}: left out {np.count_nonzero(thin):,} roads and streams that are narrower than half a pixel.")
    order = np.lexsort((-shapely.area(shapes), frame["tags"].map(_level).to_numpy(int)))
    result = geopandas.GeoDataFrame({"tags": frame["tags"].to_numpy()}, geometry=shapes, crs=frame.crs)
    return result.iloc[order[~thin[order]]].to_crs(LONLAT)


def _metric_crs(grid: Grid) -> str:
    """A projection that is true to scale at the grid's middle, and has a place for all of the Earth."""
    lon, lat = np.ravel(grid.to_world(np.array([grid.height / 2]), np.array([grid.width / 2]), LONLAT))
    return f"+proj=laea +lon_0={lon} +lat_0={lat} +datum=WGS84"


def _widths_m(frame: Any) -> np.ndarray:
    """The `width` tag where it is a believable number of metres, and else the usual width."""
    text = frame["width"].astype(str).str.extract(r"^(\d+(?:[.,]\d+)?) ?m?$")[0]
    tagged = text.str.replace(",", ".").astype(float)
    return tagged.where((tagged > 0) & (tagged <= _WIDEST_M), frame["tags"].map(WIDTHS_M)).to_numpy(float)


def _level(tag: str) -> int:
    if tag == "building":
        return 4
    if GROUP_OF[tag] == WATER:
        # A river's line is only a guess at its banks, so a mapped area of water lies over it.
        return 1 if tag in WIDTHS_M else 2
    return 3 if tag.startswith(LINE_KEYS) else 0
