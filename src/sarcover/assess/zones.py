"""Each zone's pixels, with the true area of the part of each that lies inside."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sarcover import engine
from sarcover.core.errors import InputError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.core.window import Window

Partial = TypeVar("Partial")
# Sums of decimals depend on their order, so these blocks are fixed.
BLOCK_PX = 512


@dataclass(frozen=True)
class Zones:
    """Polygons on a grid, or the whole grid as one zone. `frame` is the user's table of them."""

    grid: Grid
    names: list[str]
    frame: Any = None
    shapes: Any = None
    pixel_size_m: float | None = None

    @classmethod
    def of(
        cls, source: Any, grid: Grid, field: str | None = None, pixel_size_m: float | None = None, **options: Any
    ) -> "Zones":
        if pixel_size_m is None and not grid.is_georeferenced:
            note("The raster has no georeference, so areas are in pixels only. --pixel-size gives hectares.")
        if source is None:
            return cls(grid, ["all"], pixel_size_m=pixel_size_m)
        import shapely

        from sarcover.labels.geometry import place, read_polygons, source_name
        from sarcover.rasters.burning import Shapes, box

        frame = read_polygons(source, **options)
        shapes = place(frame, grid, source_name(source))
        shapes[shapely.get_dimensions(shapes) != 2] = None
        names = zone_names(frame, source_name(source), field)
        if outside := np.count_nonzero(~shapely.within(shapes, box(grid.window).buffer(0.5))):
            note(
                f"{outside:,} of the {len(frame):,} zones lie partly or wholly off the raster. "
                f"Only the part on it is counted."
            )
        return cls(grid, names, frame, Shapes(shapes), pixel_size_m)

    @property
    def has_areas(self) -> bool:
        return self.pixel_size_m is not None or self.grid.is_georeferenced

    def reduce(
        self, read: Callable[[Window], np.ndarray], summarise: Callable[[np.ndarray, np.ndarray, np.ndarray], Partial]
    ) -> Iterator[tuple[int, Partial]]:
        """For each zone in each block: its number, and `summarise` of its values, their cover and their hectares.

        Values keep any leading axis, and cover is the part of each pixel that is inside the zone.
        """

        def work(window: Window) -> list[tuple[int, Partial]]:
            members = self._members(window)
            if not members:
                return []
            values = read(window)
            values = values.reshape(*values.shape[:-2], -1)
            hectares = self._areas_m2(window).ravel() / 1e4
            return [
                (zone, summarise(values[..., cells], cover, hectares[cells] * cover)) for zone, cells, cover in members
            ]

        for found in engine.run(work, self.grid.window.tiles(BLOCK_PX), "Summarising"):
            yield from found

    def _areas_m2(self, window: Window) -> np.ndarray:
        if self.pixel_size_m is None and self.grid.is_georeferenced:
            return self.grid.pixel_areas_m2(window)
        return np.full(window.shape, (self.pixel_size_m or 1.0) ** 2)

    def _members(self, window: Window) -> list[tuple[int, Any, np.ndarray]]:
        """Each zone that meets the window, with its pixels there and their cover."""
        if self.shapes is None:
            return [(0, slice(None), np.ones(window.height * window.width))]
        from sarcover.assess.coverage import covered_pixels

        numbers = self.shapes.near(window).tolist()
        found = covered_pixels(self.shapes.shapes[numbers], window) if numbers else []
        return [(zone, cells, cover) for zone, (cells, cover) in zip(numbers, found, strict=True) if len(cells)]


def zone_names(frame: Any, name: str, field: str | None) -> list[str]:
    """By `field`, or else by a field called name, or else by their number."""
    columns = {str(key).casefold(): key for key in frame.columns if key != frame.geometry.name}
    if field and field.casefold() not in columns:
        raise InputError(f"{name} has no field named {field!r}. Its fields: {listing(columns.values(), 20) or 'none'}.")
    key = columns.get((field or "name").casefold())
    given = frame[key].astype(object).where(frame[key].notna(), None) if key else [None] * len(frame)
    return [str(number if own is None else own) for number, own in enumerate(given, 1)]
