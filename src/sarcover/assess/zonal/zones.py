"""Polygons on a grid, with their rings, and sums over the pixels of each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from sarcover import engine
from sarcover.assess.zonal.cells import Cells, Pieces, Read, block_cells, cells_under
from sarcover.assess.zonal.ground import Ground
from sarcover.core.errors import InputError, SettingError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import note

Partial = TypeVar("Partial")
# Sums of decimals depend on their order, so these blocks are fixed.
BLOCK_PX = 512
NAME_FIELDS = "name", "nombre", "nombre_barrio", "barrio"


@dataclass(frozen=True)
class Zones:
    """Polygons in pixel coordinates, or the whole grid as one zone. `frame` is the user's table of them."""

    ground: Ground
    names: list[str]
    frame: Any = None
    shapes: Any = None
    rings: Any = None

    @classmethod
    def of(
        cls,
        source: Any,
        grid: Grid,
        field: str | None = None,
        pixel_size_m: float | None = None,
        ring_m: float | None = None,
        **options: Any,
    ) -> "Zones":
        ground = Ground(grid, pixel_size_m)
        if ring_m is not None and (source is None or not ground.is_measured):
            needed = "--zones" if source is None else "a raster with a georeference, or --pixel-size"
            raise SettingError(f"A ring of {ring_m:g} m needs {needed}.")
        if not ground.is_measured:
            note("The raster has no georeference, so areas are in pixels only. --pixel-size gives hectares.")
        if source is None:
            return cls(ground, ["all"])
        import shapely

        from sarcover.assess.zonal.rings import check_width, rings
        from sarcover.labels.geometry import read_polygons, source_name
        from sarcover.rasters.burning import box

        if ring_m is not None:
            check_width("--ring", ring_m)
        frame = read_polygons(source, **options)
        names = zone_names(frame, source_name(source), field)
        shapes = placed_polygons(frame, ground, source_name(source), ring_m or 0)
        if outside := np.count_nonzero(~shapely.contains(box(grid.window.grow(1)), shapes) & has_area(frame)):
            note(
                f"{outside:,} of the {len(frame):,} zones lie partly or wholly off the raster. "
                f"Only the part on it is counted."
            )
        zones = cls(ground, names, frame, shapes)
        return replace(zones, rings=rings(shapes, ground, ring_m)) if ring_m else zones

    @cached_property
    def outlines(self) -> np.ndarray:
        """The zones and then their rings. A run's owner counts through these."""
        return self.shapes if self.rings is None else np.concatenate([self.shapes, self.rings])

    @property
    def count(self) -> int:
        """Of zones and rings together."""
        return len(self.names) * (1 if self.rings is None else 2)

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces.of(self.outlines, self.ground.grid.window)

    def reduce(self, read: Read, summarise: Callable[[Cells], Partial]) -> Iterator[tuple[np.ndarray, Partial]]:
        """For each batch of pixels: the owners of its runs, and `summarise` of it."""

        def work(item: Any) -> list[tuple[np.ndarray, Partial]]:
            if self.shapes is None:
                return [(np.zeros(1, int), summarise(block_cells(item, read, self.ground)))]
            batches = cells_under(self.outlines, len(self.names), item, read, self.ground)
            return [(cells.owners, summarise(cells)) for cells in batches]

        whole = self.ground.grid.window
        items: Any = whole.tiles(BLOCK_PX) if self.shapes is None else self.pieces.batches(whole_blocks=True)
        for found in engine.run(work, items, "Summarising"):
            yield from found


def placed_polygons(frame: Any, ground: Ground, name: str, reach_m: float = 0) -> np.ndarray:
    """A table's polygons in pixel coordinates. Other shapes, and those beyond `reach_m` of the grid, are None."""
    import shapely

    from sarcover.labels.geometry import place

    # A pixel in degrees may be several times narrower than it is tall.
    shapes = place(frame, ground.grid, name, margin_px=np.ceil(4 * reach_m / ground.pixel_m))
    for index in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        parts = shapely.get_parts(shapes[index])
        shapes[index] = shapely.union_all(parts[shapely.get_dimensions(parts) == 2])
    shapes[shapely.get_dimensions(shapes) != 2] = None
    # Rounding in a projection can make edges that touched cross.
    crossed = ~shapely.is_valid(shapes)
    shapes[crossed] = shapely.make_valid(shapes[crossed], method="structure", keep_collapsed=False)
    return shapes


def has_area(frame: Any) -> np.ndarray:
    import shapely

    shapes = np.array(frame.geometry.array, object)
    # The two halves of a bow tie cancel, so that only its repair has an area.
    flat = ~(shapely.area(shapes) > 0)
    shapes[flat] = shapely.make_valid(shapes[flat], method="structure", keep_collapsed=False)
    return shapely.area(shapes) > 0


def find_field(frame: Any, name: str, field: str) -> Any:
    """A table's column by its name, in any case."""
    columns = _columns(frame)
    if field.casefold() not in columns:
        raise InputError(f"{name} has no field named {field!r}. Its fields: {listing(columns.values(), 20) or 'none'}.")
    return columns[field.casefold()]


def zone_names(frame: Any, name: str, field: str | None) -> list[str]:
    """By `field`, or else by a field called name, in English or Spanish, or else by their number."""
    columns = _columns(frame)
    key = find_field(frame, name, field) if field else next((columns[k] for k in NAME_FIELDS if k in columns), None)
    given = frame[key].astype(object).where(frame[key].notna(), None) if key else [None] * len(frame)
    return [str(number if own is None else own) for number, own in enumerate(given, 1)]


def _columns(frame: Any) -> dict[str, Any]:
    return {str(key).casefold(): key for key in frame.columns if key != frame.geometry.name}
