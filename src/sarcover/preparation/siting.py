"""Where the scene goes, and which part of each source it needs. All of it is settled before a pixel is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sarcover.core.earth import unwrapped
from sarcover.core.errors import InputError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import note, without_notes
from sarcover.core.window import Window
from sarcover.preparation.area import (
    border_points,
    check_size,
    grid_over,
    grown,
    hull,
    in_degrees,
    local_crs,
    outline,
    read_area,
)
from sarcover.preparation.options import Preparation
from sarcover.preparation.source import Source
from sarcover.radar.ground import Ground
from sarcover.radar.relief import Cover, Relief
from sarcover.radar.terrain import OwnHeights
from sarcover.sensors.dem import read_dem
from sarcover.sensors.metadata import polarisation

OVERVIEW_PX = 512
# Terrain is taken to lie within this of a product's mean height, which bounds how far it moves the footprint.
RELIEF_M = 3000.0
# Slopes this far outside the area can lie over it, or shade it.
SURROUNDINGS_M = 5000.0
# An area may lack the DEM on this share of it, as when the DEM was cut to the same box.
UNCOVERED_ALLOWED = 0.02
# An area is kept whole unless it is this many times the footprints.
ROOMY = 4.0


@dataclass(frozen=True)
class Site:
    """`extents` has the sources that meet the grid, by their index, each with the window of it that is needed."""

    grid: Grid
    relief: Relief | None
    extents: dict[int, Window]


def choose_site(sources: Sequence[Source], options: Preparation, like: Grid | None = None, hint: Any = None) -> Site:
    """With no area given, the grid is as much as the sources show, of the area `hint` if there is one."""
    if any(source.footprint is None for source in sources):
        if len(sources) > 1:
            raise InputError("Scenes with no coordinate system cannot be mosaicked. Prepare each by itself.")
        return Site(sources[0].grid, None, {0: sources[0].grid.window})
    _refuse_stray_tiles(sources, options)
    near = first_longitude(sources)
    footprints = [hull(*source.footprint, near) for source in sources if source.footprint]
    reach = shapely.union_all([grown(own, _slack_m(source)) for own, source in zip(footprints, sources, strict=True)])
    asked: Any = outline(like, near) if like else read_area(options.aoi, near) if options.aoi else None
    if options.aoi and not asked.area:
        raise InputError(f"{options.aoi} spans no area. Give polygons, or west, south, east and north.")
    outside = _outside(sources, footprints, asked or hint)
    area = reach if (asked or hint) is None else reach.intersection(asked or hint)
    if not area.area:
        raise outside
    fixed = like is not None or (asked is not None and asked.area <= ROOMY * reach.area)
    grid = like or _grid(
        sources, options, asked if fixed else area.convex_hull, own_extent=asked is None and hint is None
    )

    overview = _overview(grown(area, SURROUNDINGS_M * options.flatten), grid)
    ground, relief = Ground.of(overview, overview.window), None
    if any(source.geometry for source in sources):
        if isinstance(options.dem, tuple):
            relief = _relief(options.dem, options, overview)
    elif options.dem not in (None, "none"):
        note(f"{listing(source.name for source in sources)} is geocoded already, so the DEM is not used.")
    lon, lat = (ground.lattice.spread(nodes) for nodes in (unwrapped(ground.lon, near), ground.lat))
    # A margin of one cell, so that no area is too small to hold any.
    wanted = shapely.intersects_xy(grown(area, overview.pixel_size_m or 0), lon, lat)
    shown, radar, extents = np.zeros_like(wanted), np.zeros_like(wanted), {}
    for index, source in enumerate(sources):
        seen, rows, cols = _seen(source, ground, relief, overview)
        if (seen := seen & wanted).any():
            extents[index] = Window.around(rows[seen], cols[seen]).grow(4).clip(source.grid.window)
            shown, radar = shown | seen, radar | (seen & (source.geometry is not None))
        elif len(sources) > 1:
            note(f"{source.name} does not meet the area, and is left out.")
    if not extents:
        raise outside
    inside = shapely.intersects_xy(area, lon, lat)
    in_footprint = shown[inside].mean() if inside.any() else 1
    if relief:
        _check_cover(relief, radar & inside, area, strict=asked is not None)
        shown &= ~radar | (relief.cover != Cover.UNKNOWN)
    if relief and options.follows_slopes and not options.flatten and isinstance(options.dem, tuple):
        # Only now, so that asking for a layer changes neither the grid nor the ground on which looks are measured.
        with without_notes():
            relief = _relief(options.dem, options, _overview(grown(area, SURROUNDINGS_M), grid))
    if not fixed and any(source.geometry for source in sources):
        cells = Window.around(*np.nonzero(shown)).grow(1)
        grid = _cut(grid, *overview.cropped(cells).to_world(*overview.cropped(cells).outline()))
    check_size(grid)
    if fixed and (share := in_footprint * area.area / asked.area) < 0.95:
        note(f"Only about {share:.0%} of the area lies in the footprint. The rest is missing.")
    return Site(grid, relief, extents)


def _relief(dem: tuple[Path, ...], options: Preparation, overview: Grid) -> Relief:
    return Relief(read_dem(dem, options.dem_datum, overview), overview, options.dem_gaps == "sea")


def first_longitude(sources: Sequence[Source]) -> float:
    return next((float(source.footprint[0][0]) for source in sources if source.footprint), 0.0)


def _refuse_stray_tiles(sources: Sequence[Source], options: Preparation) -> None:
    """A shell turns `--dem tiles/*.tif` into one tile and more products."""
    strays = [source.name for source in sources if not any(map(polarisation, source.bands))]
    if strays and isinstance(options.dem, tuple) and any(source.geometry for source in sources):
        raise InputError(
            f"{listing(strays)} was given as a product, but names no polarisation. For a DEM of several tiles, give "
            "their folder, or put --dem before each."
        )


def _slack_m(source: Source) -> float:
    return RELIEF_M / np.tan(np.radians(source.geometry.incidence_deg[0])) if source.geometry else 0


def _grid(sources: Sequence[Source], options: Preparation, area: Any, own_extent: bool) -> Grid:
    """Geocoded sources keep their own pixels, unless others are asked for or they differ."""
    first = sources[0].grid
    geocoded = not any(source.geometry for source in sources)
    if geocoded and own_extent:
        # A grid's straight edges are curved in degrees, so their hull would add a row of nothing.
        lon, lat = np.hstack([own.footprint for own in sources if own.footprint])
        area = shapely.multipoints(np.column_stack([unwrapped(lon, lon[0]), lat]))
    if geocoded and not options.crs and not options.resolution and all(first.offset_of(own.grid) for own in sources):
        return first if own_extent and len(sources) == 1 else _cut(first, *border_points(area, first.crs), grow=True)
    own_crs = first.crs if geocoded and first.crs and first.crs.is_projected and first.is_true_to_scale else None
    resolution_m = options.resolution or float(f"{max(source.spacing_m for source in sources):.3g}")
    return grid_over(area, options.crs or own_crs or local_crs(area), resolution_m)


def _cut(grid: Grid, x: np.ndarray, y: np.ndarray, grow: bool = False) -> Grid:
    """The part of a grid's lattice that holds these points. Only with `grow` may it reach past the grid."""
    rows, cols = grid.to_pixel(x, y, grid.crs)
    top, left = (int(np.floor(axis.min() + 0.01)) for axis in (rows, cols))
    bottom, right = (int(np.ceil(axis.max() - 0.01)) for axis in (rows, cols))
    window = Window(top, left, max(bottom - top, 1), max(right - left, 1))
    return grid.cropped(window if grow else window.clip(grid.window))


def _overview(area: Any, grid: Grid) -> Grid:
    whole = _cut(grid, *border_points(area, grid.crs), grow=True)
    return whole.coarser(-(-max(whole.shape) // OVERVIEW_PX))


def _seen(source: Source, ground: Ground, relief: Relief | None, overview: Grid) -> tuple[np.ndarray, ...]:
    """Which cells of the overview a source shows, and its rows and columns there."""
    if geometry := source.geometry:
        heights_m = OwnHeights(geometry).heights_m(ground) if not relief else relief.overview_m
        if relief and not relief.cover.all():
            heights_m = np.where(relief.cover == Cover.UNKNOWN, np.float32(geometry.mean_height_m), heights_m)
        rows, cols = geometry.locate(ground, heights_m)
    else:
        rows, cols = ground.on(source.grid)
    cell_px = (overview.pixel_size_m or 0) / source.spacing_m
    (height, width), reach = source.grid.shape, 0 if geometry else cell_px / 2
    return (rows >= -reach) & (rows <= height + reach) & (cols >= -reach) & (cols <= width + reach), rows, cols


def _check_cover(relief: Relief, needed: np.ndarray, area: Any, strict: bool) -> None:
    if not needed.any():
        return
    shares = np.bincount(relief.cover[needed], minlength=len(Cover)) / np.count_nonzero(needed)
    lacking = shares[Cover.UNKNOWN]
    if lacking == 1 or (strict and lacking > UNCOVERED_ALLOWED):
        spans = [outline(tile.grid, area.bounds[0]) for tile in relief.dem.tiles]
        own = f" The DEM spans {in_degrees(shapely.union_all(spans))}." if spans else ""
        share = "none" if lacking == 1 else f"only {_percent(1 - lacking)}"
        raise InputError(
            f"The DEM covers {share} of the area {in_degrees(area)} (west, south, east, north).{own} "
            "Add the missing tiles, or give a smaller --aoi. If the rest is sea, give --dem-gaps sea."
        )
    if lacking:
        note(f"The DEM covers only {_percent(1 - lacking)} of the ground that was imaged. The rest is left missing.")
    if shares[Cover.SEA]:
        note(
            f"The DEM has no heights on {_percent(shares[Cover.SEA])} of the area, which was taken as sea, at sea "
            "level."
        )
    if shares[Cover.VOID]:
        note(
            f"Voids in the DEM, on {_percent(shares[Cover.VOID])} of the area, were filled from the heights round them."
        )


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 else f"{share:.2%}"


def _outside(sources: Sequence[Source], footprints: Sequence[Any], asked: Any) -> InputError:
    whole = shapely.union_all(footprints)
    swapped = asked is not None and whole.intersects(shapely.transform(asked, np.fliplr))
    return InputError(
        f"The area {in_degrees(whole if asked is None else asked)} lies outside the footprint of "
        f"{listing(source.name for source in sources)}, which spans {in_degrees(whole)} (west, south, east, north). "
        + ("Longitude must come first." if swapped else "Check the area, or choose another product.")
    )
