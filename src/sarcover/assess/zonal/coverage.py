"""The exact part of each pixel that a polygon covers, for many polygons at once."""

import numpy as np
import shapely

from sarcover.rasters.burning import ranges

# Less cover than this is rounding.
LEAST_COVER = 1e-7
# A polygon with more corners is cut to its box first.
_MANY_CORNERS = 200


def covered_pixels(shapes: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The pixels that each polygon meets within its box: the polygon's number, the row, the column and the cover.

    Polygons are in pixel coordinates, and a box is a row, a column, a height and a width.

    This is a font rasteriser's trick. Each edge adds the signed area to its right, as steps along the rows that it
    crosses, and one running sum through all the boxes turns the steps into cover.
    """
    top, left, height, width = boxes.T
    owner, x0, y0, x1, y1 = _edges(shapes, boxes)
    upper, lower = np.minimum(y0, y1).clip(0, height[owner]), np.maximum(y0, y1).clip(0, height[owner])
    row, edge = ranges(upper.astype(np.intp), np.where(lower > upper, np.ceil(lower), upper).astype(np.intp))
    ends = np.maximum(upper[edge], row), np.minimum(lower[edge], row + 1)
    owner, rise = owner[edge], (y1 - y0)[edge]
    first, second = (x0[edge] + (end - y0[edge]) / rise * (x1 - x0)[edge] for end in ends)
    west = np.minimum(first, second)
    east = np.maximum(np.maximum(first, second), west + 1e-9)
    signed = (ends[0] - ends[1]) * np.sign(rise)

    start, stop = (side.clip(0, width[owner] - 1).astype(np.intp) for side in (west, east))
    col, span = ranges(start, stop + 1)
    west, east = west[span], east[span]
    enters, leaves = col.clip(west, east), (col + 1).clip(west, east)
    area = signed[span] * (enters - west + (leaves - enters) * (col + 1 - (enters + leaves) / 2)) / (east - west)

    # A spare column brings each row's sum back to 0.
    sizes = height * (width + 1)
    offsets = sizes.cumsum() - sizes
    line = offsets[owner] + row * (width[owner] + 1)
    at = line[span] + col
    steps = np.bincount(
        np.concatenate([at, at + 1, line + stop + 1]), np.concatenate([area, -area, signed]), sizes.sum()
    )
    cover = steps.cumsum(dtype=float)
    cells = np.flatnonzero(cover > LEAST_COVER)
    counts = np.diff(np.searchsorted(cells, offsets), append=len(cells))
    rows, cols = np.divmod(
        (cells - offsets.repeat(counts)).astype(np.int32), (width + 1).astype(np.int32).repeat(counts)
    )
    return np.arange(len(boxes)).repeat(counts), rows + top.repeat(counts), cols + left.repeat(counts), cover[cells]


def _edges(shapes: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each edge's polygon and its two ends, from the corner of the box. Holes run against outlines."""
    shapes = shapes.copy()
    for index in np.flatnonzero(shapely.get_num_coordinates(shapes) > _MANY_CORNERS):
        top, left, height, width = boxes[index]
        shapes[index] = shapely.clip_by_rect(shapes[index], left - 1, top - 1, left + width + 1, top + height + 1)
    parts, part_owners = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, ring_parts = shapely.get_rings(parts, return_index=True)
    xy, corner_rings = shapely.get_coordinates(rings, return_index=True)
    owners = part_owners[ring_parts][corner_rings]
    x, y = xy[:, 0] - boxes[owners, 1], xy[:, 1] - boxes[owners, 0]
    edges = np.flatnonzero(corner_rings[1:] == corner_rings[:-1])
    return owners[edges], x[edges], y[edges], x[edges + 1], y[edges + 1]
