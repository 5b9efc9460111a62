"""An order's zones, as the tasks take them."""

from pathlib import Path
from typing import Any

import shapely

from sarcover.core.grid import LONLAT
from sarcover.io.vector_file import write_layer
from sarcover.workspace.tables import Record
from sarcover.workspace.work.bench import Bench

# The column of the one field that a study asks for, whatever the user's own is called.
FIELD = "vulnerability"


def zones_frame(given: Record, field: str | None = None) -> Any:
    import geopandas

    zones = given["zones"]
    shapes = [shapely.MultiPolygon([(rings[0], rings[1:]) for rings in zone["polygons"]]) for zone in zones]
    values = {} if field is None else {FIELD: [zone.get("fields", {}).get(field) for zone in zones]}
    return geopandas.GeoDataFrame({"name": [zone["name"] for zone in zones], **values}, geometry=shapes, crs=LONLAT)


def zones_file(bench: Bench, given: Record, role: str, field: str | None = None) -> Path:
    """A GeoPackage, which messages call by the zones' own name."""
    write_layer(path := bench.scratch("zones") / f"{role}.gpkg", [zones_frame(given, field)], False)
    bench.aliases[path.name] = f"“{given['name']}”"
    return path
