"""Square patches as the unit to classify: what they cover, their labels, and their gaps."""

from collections.abc import Iterator

import numpy as np

from sarcover.core.window import Window
from sarcover.io.tiles import TILE_PX
from sarcover.rasters.classmap import NO_CLASS
from sarcover.rasters.raster import Raster

# A patch is mapped if this much of it has values.
LEAST_SEEN = 0.25


def lattice(extent: Window, size_px: int) -> Iterator[tuple[Window, np.ndarray]]:
    """Patches laid edge to edge from pixel (0, 0), a block at a time: its window, and rows of (top, left)."""
    for block in extent.tiles(size_px * max(1, TILE_PX // size_px)):
        yield block, np.array([square[:2] for square in block.squares(size_px)])


def totals(plane: np.ndarray, window: Window, corners: np.ndarray, size_px: int) -> np.ndarray:
    """The sum over each patch of a plane that covers `window`. What lies outside that counts as 0."""
    table = np.zeros((window.height + 1, window.width + 1), np.float64 if plane.dtype.kind == "f" else np.int32)
    np.cumsum(plane.cumsum(axis=1, dtype=table.dtype), axis=0, out=table[1:, 1:])
    (top, left), (bottom, right) = (np.clip(corners - window[:2] + step, 0, window.shape).T for step in (0, size_px))
    return table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]


def cover(block: np.ndarray, window: Window, corners: np.ndarray, size_px: int, classes: int) -> np.ndarray:
    """The pixels of each class in each patch, as (patch, class)."""
    counts = np.zeros((len(corners), classes), np.int32)
    for position in np.flatnonzero(np.bincount(block.ravel() + 1)[1:]):
        counts[:, position] = totals(block == position, window, corners, size_px)
    return counts


def patch_classes(counts: np.ndarray, least_cover: float | None) -> np.ndarray:
    """The commonest class or, given `least_cover`, class 1 where it covers that much and 0 elsewhere."""
    known = counts.sum(axis=1)
    classes = counts.argmax(axis=1) if least_cover is None else counts[:, 1] >= least_cover * known - 1e-6
    return np.where(known > 0, classes, NO_CLASS).astype(np.int16)


def patch_labels(counts: np.ndarray, least_cover: float | None) -> np.ndarray:
    """As `patch_classes`, without the patches that are between present and absent, or have few labels.

    Few is under half as many as the median patch has, so that sparse labels still give patches.
    """
    classes, known = patch_classes(counts, least_cover), counts.sum(axis=1)
    if known.any():
        classes[known < np.median(known[known > 0]) / 2] = NO_CLASS
    if least_cover is not None:
        classes[(classes == 0) & (counts[:, 1] > 0)] = NO_CLASS
    return classes


def mirror_gaps(patches: np.ndarray, missing: np.ndarray) -> None:
    """Fill the gaps of (patch, row, column, feature) with the mirror image of the patch's own ground beside them.

    So a network sees real texture under a cloud, in about the shares that the rest of the patch has.
    """
    from scipy.ndimage import distance_transform_edt

    for index in np.flatnonzero(missing.any(axis=(1, 2)) & ~missing.all(axis=(1, 2))):
        gap = missing[index]
        nearest = distance_transform_edt(gap, return_distances=False, return_indices=True)[:, gap]
        away = nearest - np.nonzero(gap)
        across = np.clip(nearest + away - np.sign(away), 0, len(gap) - 1)
        patches[index][gap] = patches[index][*np.where(gap[*across], nearest, across)]


class Reflected(Raster):
    """Past its edge it goes on as its mirror image, so that the last patch of a row is a whole one."""

    def __init__(self, source: Raster) -> None:
        self.source, self.grid, self.bands = source, source.grid, source.bands

    def read(self, window: Window) -> np.ndarray:
        return self.source.read(window)

    def read_padded(self, window: Window) -> np.ndarray:
        if window.clip(self.grid.window) == window:
            return self.read(window)
        rows, cols = (
            np.minimum(places % (2 * side), (-1 - places) % (2 * side))
            for places, side in zip(window.cells(1), self.grid.shape, strict=True)
        )
        inside = Window.around(rows, cols)
        return self.read(inside).take(rows - inside.row, 1).take(cols - inside.col, 2)
