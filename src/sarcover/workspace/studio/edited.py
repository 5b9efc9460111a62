"""Labels as a stored file with edits laid over it, so that an edit costs only the squares that it touches."""

import json
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from isal import isal_zlib

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.runs import recode
from sarcover.core.window import Window
from sarcover.io.stored import Stored, StoredBand
from sarcover.rasters.classmap import LEGEND_TAG, NO_CLASS, count_classes
from sarcover.workspace.tables import Record

PATCH_PX = 256
# Each square's content, by its top row and left column.
Patches = Mapping[tuple[int, int], bytes]
# The second plane of a patch says what its first, the class id, stands for.
UNTOUCHED, ERASED, LABELLED, PREDICTED = range(4)


def packed(planes: np.ndarray) -> bytes:
    return isal_zlib.compress(planes.astype("<i4").tobytes())


@lru_cache(maxsize=64)
def unpacked(content: bytes) -> np.ndarray:
    return np.frombuffer(isal_zlib.decompress(content), "<i4").reshape(2, PATCH_PX, PATCH_PX)


class Edited(Stored):
    """`base` may be an overview, or absent. `shape` is then that of the pixels to be read.

    A merge rewrites no pixel: the legend lists the ids that were `merged`, each with the one that it went `into`.
    """

    def __init__(
        self,
        base: Stored | None,
        patches: Patches,
        legend: Record,
        grid: Grid,
        name: str = "",
        shape: tuple[int, int] | None = None,
    ) -> None:
        self.base, self.patches, self.legend, self.grid, self.name = base, patches, legend, grid, name
        self.shape, self.dtype, self.bands, self.has_mask = (
            shape or grid.shape,
            np.dtype(np.int32),
            (StoredBand(),),
            True,
        )
        self.tags = {LEGEND_TAG: json.dumps(legend)}
        self.ids = np.array([*(entry["id"] for entry in legend["classes"]), 0], np.int32)
        positions = {entry["id"]: position for position, entry in enumerate(legend["classes"])}
        positions |= {entry["id"]: positions.get(entry["into"], NO_CLASS) for entry in legend.get("merged", ())}
        self._keys = np.array(sorted(positions), np.int32)
        self._positions = np.array([*(positions[id] for id in sorted(positions)), NO_CLASS], np.int16)
        if any(entry.get("predicted_pixels") for entry in legend["classes"]):
            self.predicted = lambda window: self.classes(window)[1]

    def read(self, window: Window) -> np.ma.MaskedArray:
        positions = self.classes(window)[0][None]
        return np.ma.MaskedArray(self.ids[positions], positions == NO_CLASS)

    def classes(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the legend, and where those are accepted predictions."""
        ids, states = self.planes(window)
        positions = self.positions_of(ids)
        positions[states < LABELLED] = NO_CLASS
        return positions, (states == PREDICTED) & (positions != NO_CLASS)

    def positions_of(self, ids: np.ndarray) -> np.ndarray:
        return recode(ids, self._keys, self._positions)

    def planes(self, window: Window) -> np.ndarray:
        """Class ids as they were stored, before any merge, and their states."""
        planes = np.zeros((2, *window.shape), np.int32)
        if self.base:
            planes[0], *marks = self.base.read(window).data
            planes[1] = np.where(planes[0] == self.base.bands[0].nodata, UNTOUCHED, LABELLED + sum(marks))
        if not self.patches:
            return planes
        rows, cols = (
            (2 * np.arange(start, stop) + 1) * full // (2 * side)
            for start, stop, full, side in zip(
                window[:2], (window.bottom, window.right), self.grid.shape, self.shape, strict=True
            )
        )
        for (top, left), content in self.patches.items():
            if top <= rows[-1] and rows[0] < top + PATCH_PX and left <= cols[-1] and cols[0] < left + PATCH_PX:
                down, across = (
                    slice(*np.searchsorted(axis, [start, start + PATCH_PX]))
                    for axis, start in ((rows, top), (cols, left))
                )
                edits = unpacked(content).take(rows[down] - top, 1).take(cols[across] - left, 2)
                np.copyto(planes[:, down, across], edits, where=edits[1] != UNTOUCHED)
        return planes

    def count(self, window: Window) -> np.ndarray:
        """Each class's pixels, and those of them that are accepted predictions."""
        positions, predicted = self.classes(window)
        return np.array([count_classes(own, len(self.ids) - 1) for own in (positions, positions[predicted])])

    def recounted(self) -> Record:
        """The legend, with what is really there."""
        parts = [part for _, part in engine.blocks(self.count, self.grid.window, "Counting")]
        return counted(self.legend, np.sum(parts, axis=0))


def counts_in(legend: Record) -> np.ndarray:
    return np.array([[entry.get(key, 0) for entry in legend["classes"]] for key in ("pixels", "predicted_pixels")], int)


def counted(legend: Record, counts: np.ndarray) -> Record:
    pairs = zip(legend["classes"], counts.T.tolist(), strict=True)
    return legend | {"classes": [entry | {"pixels": all, "predicted_pixels": some} for entry, (all, some) in pairs]}
