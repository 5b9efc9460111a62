"""An order's zones as one piece of ground, in which overlaps count once."""

from typing import Any

import shapely
from pyproj import Geod

from sarcover.workspace.tables import Record
from sarcover.workspace.work.polygons import zones_frame


def area_frame(given: Record) -> Any:
    frame = zones_frame(given)
    frame.geometry = frame.geometry.make_valid(method="structure", keep_collapsed=False)
    return frame.dissolve()


def area_ha(shape: shapely.Geometry) -> float:
    """On the ellipsoid, of polygons in degrees."""
    return Geod(ellps="WGS84").geometry_area_perimeter(shapely.orient_polygons(shape))[0] / 1e4
