"""Likely settlements that an inventory lacks, in the order to visit them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from sarcover.assess.studies.likelihood import Likelihood
from sarcover.assess.studies.unlisted import MIN_AREA_HA, Unlisted
from sarcover.assess.zonal.results import Study, write_rows
from sarcover.core.earth import earth_centred
from sarcover.core.grid import LONLAT, reproject
from sarcover.core.text import figure, text_table
from sarcover.io.atomic import PathLike
from sarcover.io.polygons import world_frame
from sarcover.labels.geometry import is_void

CAUTION = "A lead for a visit, not a finding about the people who live there."
COLUMNS = "rank", "area_ha", "mean", "max", "distance_m", "adjoins_listed", "longitude", "latitude", "caution"
SHOWN_LEADS = 20


@dataclass(frozen=True, repr=False)
class LeadList(Study):
    """`leads` are in the order of their rank, as are their polygons: in `frame`, and as `shapes` in pixels."""

    leads: list[dict[str, Any]]
    frame: Any
    shapes: np.ndarray
    unlisted: Unlisted

    @property
    def simulated(self) -> bool:
        return "simulated" in self.unlisted.scores.tags

    def to_json(self) -> dict[str, Any]:
        total = {"count": len(self.leads), "area_ha": round(sum(lead["area_ha"] for lead in self.leads), 4)}
        return {
            **total,
            **self.unlisted.settings(),
            "simulated": self.simulated,
            "caution": CAUTION,
            "leads": self.leads,
        }

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the leads as CSV, or with their polygons as a GeoPackage."""
        caution = CAUTION + " Simulated data." * self.simulated
        write_rows(path, [lead | {"caution": caution} for lead in self.leads], self.frame, overwrite, COLUMNS)

    def __repr__(self) -> str:
        found, digits = (
            self.to_json(),
            {"area_ha": 2, "mean": 3, "max": 3, "distance_m": 0, "longitude": 5, "latitude": 5},
        )
        rows = [
            [lead["rank"], *(figure(lead[key], own) for key, own in digits.items())]
            for lead in self.leads[:SHOWN_LEADS]
        ]
        table = text_table(["Rank", "Hectares", "Mean", "Max", "To a listed one, m", "Longitude", "Latitude"], rows)
        return (
            f"{'Simulated data. ' * self.simulated}Leads outside the inventory: {found['count']:,}, on "
            f"{found['area_ha']:,.1f} ha." + f"\nEach is {CAUTION[0].lower()}{CAUTION[1:]}\n\n{table}" * bool(rows)
        )


def leads(
    scores: Any,
    inventory: Any,
    *,
    threshold: float = 0.5,
    min_area_ha: float = MIN_AREA_HA,
    margin_m: float | None = None,
    band: str | int | None = None,
    layer: str | None = None,
    encoding: str | None = None,
) -> LeadList:
    """The detections outside an inventory of polygons, by falling mean likelihood and then by falling area.

    Ground within `margin_m` of a listed settlement belongs to it. By default that is the side of the model's patches.
    """
    unlisted = Unlisted(
        Likelihood(scores, band), inventory, threshold, min_area_ha, margin_m, layer=layer, encoding=encoding
    )
    zones, figures, adjoins = unlisted.detections
    order = sorted(range(len(figures)), key=lambda at: (-round(figures[at]["mean"], 4), -figures[at]["area_ha"]))
    shapes, grid = zones.shapes[order], unlisted.grid
    frame = world_frame(shapes, {}, grid)
    cols, rows = shapely.get_coordinates(shapely.point_on_surface(shapes)).T
    longitudes, latitudes = grid.to_world(rows, cols, LONLAT)
    distances = _distances_m(frame, unlisted)
    found = [
        {
            "rank": place + 1,
            **{key: round(figures[at][key], 4) for key in ("area_ha", "mean", "max")},
            "distance_m": round(float(distances[place]), 1),
            "adjoins_listed": bool(adjoins[at]),
            "longitude": round(float(longitudes[place] + 180) % 360 - 180, 6),
            "latitude": round(float(latitudes[place]), 6),
        }
        for place, at in enumerate(order)
    ]
    return LeadList(found, frame, shapes, unlisted)


def _distances_m(frame: Any, unlisted: Unlisted) -> np.ndarray:
    """From edge to edge to the nearest listed settlement, which may lie off the raster."""
    grid, inventory = unlisted.grid, unlisted.inventory.geometry
    (longitude,), (latitude,) = grid.to_world(np.array([grid.height / 2]), np.array([grid.width / 2]), LONLAT)
    local = f"+proj=stere +lon_0={longitude} +lat_0={latitude} +datum=WGS84 +type=crs"
    listed = np.array((inventory if inventory.crs else inventory.set_crs(frame.crs)).to_crs(local).array, object)
    listed, found = listed[~is_void(listed)], np.array(frame.geometry.to_crs(local).array, object)
    nearest = shapely.STRtree(listed).query_nearest(found, all_matches=False)[1]
    x, y = shapely.get_coordinates(shapely.shortest_line(found, listed[nearest])).T
    ends = earth_centred(*reproject(x, y, local, LONLAT))
    return np.linalg.norm(ends[::2] - ends[1::2], axis=-1)
