"""Arrays of classes or ids as polygons."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike
from sarcover.io.raster_file import unplaced_allowed
from sarcover.io.vector_file import write_layer

_BATCH = 50_000


Attributes = Callable[[np.ndarray], dict[str, np.ndarray]]


def write_polygons(
    path: PathLike, blocks: Iterable[tuple[Window, np.ndarray]], grid: Grid, attributes: Attributes, overwrite: bool
) -> None:
    """Write one polygon for each connected patch of a value from 0. `attributes` gives the columns for such values."""
    write_layer(
        path,
        (world_frame(shapes, attributes(values), grid) for shapes, values in connected_patches(blocks, grid)),
        overwrite,
    )


def connected_patches(
    blocks: Iterable[tuple[Window, np.ndarray]], grid: Grid
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of polygons in pixel coordinates, with their classes. Only those cut by a seam are held to the end."""
    import shapely

    whole: list[tuple[np.ndarray, np.ndarray]] = []
    cut: list[tuple[np.ndarray, np.ndarray]] = []
    for window, block in blocks:
        shapes, classes = trace(window, block)
        edges = np.array([window.col, window.row, window.right, window.bottom])
        on_seam = ((shapely.bounds(shapes) == edges) & (edges != [0, 0, grid.width, grid.height])).any(axis=1)
        cut.append((shapes[on_seam], classes[on_seam]))
        whole.append((shapes[~on_seam], classes[~on_seam]))
        if sum(len(part) for part, _ in whole) > _BATCH:
            yield _join(whole)
            whole = []
    shapes, classes = _join(cut)
    order = np.argsort(classes, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(classes[order])) + 1) if order.size else ():
        joined = shapely.get_parts(shapely.disjoint_subset_union_all(shapes[group]))
        whole.append((joined, np.full(len(joined), classes[group[0]])))
    yield _join([*whole, (shapes[:0], classes[:0])])


def trace(window: Window, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The polygons of a block's values from 0, in pixel coordinates, and each one's value."""
    import shapely
    from affine import Affine
    from rasterio.features import shapes

    with unplaced_allowed():
        traced = list(shapes(block, block >= 0, transform=Affine.translation(window.col, window.row)))
    if not traced:
        return np.empty(0, object), np.empty(0, int)
    rings = [ring for shape, _ in traced for ring in shape["coordinates"]]
    offsets = (np.cumsum([0, *map(len, rings)]), np.cumsum([0, *(len(shape["coordinates"]) for shape, _ in traced)]))
    corners = np.array([corner for ring in rings for corner in ring])
    return shapely.from_ragged_array(shapely.GeometryType.POLYGON, corners, offsets), np.array(
        [value for _, value in traced], int
    )


def _join(parts: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([shapes for shapes, _ in parts]), np.concatenate([classes for _, classes in parts])


def world_frame(shapes: np.ndarray, columns: dict[str, np.ndarray], grid: Grid) -> Any:
    import geopandas
    import shapely

    if grid.control_points:
        shapes = shapely.segmentize(shapes, 8)
    shapes = shapely.transform(shapes, lambda xy: np.column_stack(grid.to_world(xy[:, 1], xy[:, 0])))
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=grid.crs and grid.crs.to_wkt())
