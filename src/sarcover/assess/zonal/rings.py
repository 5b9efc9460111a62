"""Buffers and rings in true metres, round polygons in pixel coordinates."""

from itertools import pairwise

import numpy as np
import shapely

from sarcover import engine
from sarcover.assess.zonal.ground import Ground
from sarcover.assess.zonal.results import only
from sarcover.core.errors import SettingError

WIDEST_M = 20_000
# Over this distance one scale holds to about a thousandth.
_FLAT_M = 10_000
# Sides in a quarter circle. They fall short of the circle by at most 0.5%.
_ARC_SIDES = 8
_BATCH = 500


def check_width(option: str, width_m: float) -> None:
    if not 0 < width_m <= WIDEST_M:
        raise SettingError(f"{option} is {width_m:g}. Give a distance in metres, above 0 and up to {WIDEST_M:,}.")


def grown(shapes: np.ndarray, ground: Ground, width_m: float) -> np.ndarray:
    """Each polygon with the ground within `width_m` of it. A large one is grown stretch by stretch of its outline."""
    bounds = shapely.bounds(shapes)
    large = np.maximum(*(bounds[:, 2:] - bounds[:, :2]).T) * ground.pixel_m > _FLAT_M
    result = buffered(only(~large, shapes), ground, width_m)
    for index in np.flatnonzero(large):
        stretches = buffered(_stretches(shapes[index], _FLAT_M / 2 / ground.pixel_m), ground, width_m)
        result[index] = shapely.union_all([shapes[index], *stretches])
    return result


def buffered(shapes: np.ndarray, ground: Ground, width_m: float) -> np.ndarray:
    """Each shape's buffer, in the flat metres of its own middle. A negative width shrinks it."""
    bounds = shapely.bounds(shapes)
    middles = (bounds[:, :2] + bounds[:, 2:]) / 2
    scales = ground.scales(middles[:, 1], middles[:, 0])
    a, b, d = np.where(np.isfinite(scales).all(axis=0), scales, np.array([[1], [0], [1]]) * ground.pixel_m)

    def work(first: int) -> np.ndarray:
        own = shapes[first : first + _BATCH].copy()
        xy, at = shapely.get_coordinates(own, return_index=True)
        at += first
        x, y = (xy - middles[at]).T
        shapely.set_coordinates(own, np.column_stack([a[at] * x + b[at] * y, d[at] * y]))
        own = shapely.buffer(own, width_m, quad_segs=_ARC_SIDES)
        xy, at = shapely.get_coordinates(own, return_index=True)
        at += first
        y = xy[:, 1] / d[at]
        return shapely.set_coordinates(own, np.column_stack([(xy[:, 0] - b[at] * y) / a[at], y]) + middles[at])

    return np.concatenate([shapes[:0], *engine.run(work, range(0, len(shapes), _BATCH), "Buffering")])


def rings(shapes: np.ndarray, ground: Ground, width_m: float) -> np.ndarray:
    """The ground within `width_m` of each polygon, and in none of them."""
    buffers, tree = grown(shapes, ground, width_m), shapely.STRtree(shapes)

    def work(first: int) -> np.ndarray:
        own, inner = buffers[first : first + _BATCH].copy(), shapes[first : first + _BATCH]
        ring, cutter = tree.query(own, "intersects")
        others = cutter != ring + first
        ring, cutter = ring[others], cutter[others]
        # Every ring loses its first neighbour at once, then its second, and so on.
        turns = np.arange(len(ring)) - np.searchsorted(ring, ring)
        for turn in range(turns.max(initial=-1) + 1):
            now = turns == turn
            own[ring[now]] = shapely.difference(own[ring[now]], shapes[cutter[now]])
        return _without(own, inner)

    return np.concatenate(list(engine.run(work, range(0, len(shapes), _BATCH), "Cutting rings")))


def _without(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Their differences. A plain polygon well inside another is just one more hole, which spares the overlay."""
    plain = (shapely.get_type_id([outer, inner]) == shapely.GeometryType.POLYGON).all(axis=0)
    plain &= (shapely.get_num_interior_rings(inner) == 0) & shapely.contains_properly(outer, inner)
    result = shapely.difference(only(~plain, outer), inner)
    if plain.any():
        outlines, owners = shapely.get_rings(np.column_stack([outer, inner])[plain].ravel(), return_index=True)
        result[plain] = shapely.polygons(outlines, indices=owners // 2)
    return result


def _stretches(shape: shapely.Geometry, length_px: float) -> np.ndarray:
    """A polygon's outlines as lines of about this length."""
    lines = []
    for outline in shapely.get_rings(shapely.get_parts(shapely.segmentize(shape, length_px))):
        xy = shapely.get_coordinates(outline)
        along = np.hypot(*np.diff(xy, axis=0).T).cumsum() // length_px
        cuts = [0, *np.flatnonzero(np.diff(along)) + 1, len(xy) - 1]
        lines += [shapely.linestrings(xy[start : stop + 1]) for start, stop in pairwise(cuts)]
    return np.array(lines, object)
