"""Detections outside an inventory, as the leads and the vulnerability study both mean them.

A detection is a connected area at or above a threshold. A patch classifier flags every patch that holds part of a
listed settlement, so the ground within a margin of one belongs to it. What is left beside that margin counts only
where it is as wide as the margin: a narrower fringe is more of the same halo.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely

from sarcover import engine
from sarcover.assess.studies.likelihood import Likelihood
from sarcover.assess.zonal.figures import value_figures
from sarcover.assess.zonal.ground import Ground
from sarcover.assess.zonal.results import only
from sarcover.assess.zonal.rings import WIDEST_M, buffered, grown
from sarcover.assess.zonal.zones import Zones, placed_polygons
from sarcover.core.errors import SettingError
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.io.polygons import connected_patches
from sarcover.labels.geometry import read_polygons, source_name
from sarcover.rasters.burning import Shapes
from sarcover.rasters.raster import Raster

MIN_AREA_HA = 0.05
# With no patches, the margin allows for an outline's error and for mixed pixels.
LEAST_MARGIN_M, LEAST_MARGIN_PX = 30.0, 1.5
MOST_DETECTIONS = 100_000


class Detections(NamedTuple):
    """Polygons in pixel coordinates, each one's figures, and whether it adjoins a listed settlement's margin."""

    zones: Zones
    figures: list[dict[str, Any]]
    adjoins: np.ndarray


class Unlisted(Raster):
    """Likelihood on the ground outside an inventory and its margin. With no inventory, that is all the ground."""

    def __init__(
        self,
        scores: Likelihood,
        inventory: Any,
        threshold: float,
        min_area_ha: float,
        margin_m: float | None,
        **options: Any,
    ) -> None:
        if not 0 < threshold <= 1:
            raise SettingError(f"--threshold is {threshold:g}. Give a likelihood above 0 and up to 1, such as 0.5.")
        if not (min_area_ha >= 0 and 0 <= (margin_m or 0) <= WIDEST_M):
            raise SettingError(
                f"--min-area ({min_area_ha:g}) should be 0 or more, and --margin ({margin_m}) from 0 to {WIDEST_M:,}."
            )
        self.scores, self.grid, self.bands, self.ground = scores, scores.grid, scores.bands, Ground(scores.grid)
        self.threshold, self.min_area_ha = threshold, min_area_ha
        usual_m = min(max(scores.patch_m, LEAST_MARGIN_M, LEAST_MARGIN_PX * self.ground.pixel_m), WIDEST_M)
        self.margin_m = usual_m if margin_m is None else margin_m
        self.inventory: Any = None
        self.listed = np.empty(0, object)
        if inventory is not None:
            self.inventory = read_polygons(inventory, **options)
            self.listed = placed_polygons(self.inventory, self.ground, source_name(inventory), self.margin_m)
        self.margins = Shapes(grown(self.listed, self.ground, self.margin_m))

    def read(self, window: Window) -> np.ndarray:
        values = self.scores.read(window)
        if len(self.margins.near(window)):
            values[:, self.margins.last(window) >= 0] = np.nan
        return values

    def settings(self) -> dict[str, Any]:
        margin_m = None if self.inventory is None else round(self.margin_m, 1)
        return {"threshold": self.threshold, "min_area_ha": self.min_area_ha, "margin_m": margin_m}

    @cached_property
    def detections(self) -> Detections:
        def flagged(window: Window) -> np.ndarray:
            return (self.read(window)[0] >= np.float32(self.threshold)).astype(np.int16) - 1

        kept, small = [], 0
        for shapes, _ in connected_patches(engine.blocks(flagged, self.grid.window, "Finding detections"), self.grid):
            cols, rows = shapely.bounds(shapes)[:, :2].astype(np.intp).T
            # The thousandth spares an area that is the least on the map, but not quite on the ground.
            large = shapely.area(shapes) * self.ground.hectares(rows, cols) >= self.min_area_ha * 0.998
            kept.append(shapes[large])
            small += int((~large).sum())
            if sum(map(len, kept)) > MOST_DETECTIONS:
                raise SettingError(
                    f"There are more than {MOST_DETECTIONS:,} detections, which is the limit. "
                    f"Raise --threshold ({self.threshold:g}) or --min-area ({self.min_area_ha:g})."
                )
        # In an order and a form that the blocks have no part in.
        shapes = shapely.normalize(shapely.simplify(np.concatenate(kept), 0))
        shapes = shapes[np.lexsort((shapely.area(shapes), *shapely.bounds(shapes).T))]
        adjoins = np.zeros(len(shapes), bool)
        adjoins[shapely.STRtree(self.margins.shapes).query(shapes, "dwithin", 0.5)[0]] = True
        fringe = shapely.is_empty(buffered(only(adjoins, shapes), self.ground, -self.margin_m / 2))
        if small:
            note(f"Detections left out for being under {self.min_area_ha:g} ha: {small:,}. --min-area sets that.")
        if fringe.any():
            note(f"Narrow fringes of listed settlements left out: {fringe.sum():,}. --margin sets their width.")
        zones = Zones(self.ground, [""] * np.count_nonzero(~fringe), shapes=shapes[~fringe])
        return Detections(zones, value_figures(self.scores, zones), adjoins[~fringe])
