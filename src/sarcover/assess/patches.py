"""Maps judged patch by patch, each patch by a model that had not seen it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.units.patches import cover, lattice, patch_classes, patch_labels, totals

Mask = Callable[[Window], np.ndarray]


class PatchRule(NamedTuple):
    """A patch's side in the model's pixels and, for presence, the cover from which it is positive."""

    size_px: int
    least_cover: float | None


@dataclass(frozen=True, eq=False)
class PatchTable:
    """A row for each patch. `places` are (scene, top, left, side), and classes are positions in the legend.

    `reference` is NO_CLASS for a patch that is not tested. `scores` are of presence, and otherwise NaN. `areas` are
    what has values, in hectares, or in pixels where there is no georeference.
    """

    places: np.ndarray
    folds: np.ndarray
    reference: np.ndarray
    mapped: np.ndarray
    scores: np.ndarray
    areas: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["PatchTable"]) -> "PatchTable":
        empty = cls(np.empty((0, 4), int), *np.empty((3, 0), np.int16), *np.empty((2, 0)))
        return cls(*(np.concatenate([getattr(part, own.name) for part in (empty, *parts)]) for own in fields(cls)))

    def __getitem__(self, chosen: np.ndarray) -> "PatchTable":
        return PatchTable(*(getattr(self, own.name)[chosen] for own in fields(self)))

    def __len__(self) -> int:
        return len(self.places)

    @property
    def tested(self) -> "PatchTable":
        return self[(self.reference != NO_CLASS) & (self.mapped != NO_CLASS)]

    def painted(self, values: np.ndarray, grid: Grid, step_px: int, fill: float) -> np.ndarray:
        """A value for each patch of one scene, at every `step_px` of its pixels."""
        size = int(self.places[:, 3].max(initial=max(grid.shape) if not len(self) else 1))
        cells = np.full(grid.coarser(size).shape, fill, values.dtype)
        cells[*(self.places[:, 1:3] // size).T] = values
        return cells[np.ix_(*(np.arange(0, side, step_px) // size for side in grid.shape))]

    def polygons(self, grids: Sequence[Grid]) -> Any:
        """The patches, in the first grid's coordinate system."""
        import shapely

        rings, crs = np.empty((len(self), 4, 2)), grids[0].crs if all(own.is_georeferenced for own in grids) else None
        for number, grid in enumerate(grids):
            own = self.places[self.places[:, 0] == number]
            corners = np.minimum(own[:, None, 1:3] + own[:, 3:, None] * [[0, 0], [1, 0], [1, 1], [0, 1]], grid.shape)
            rings[self.places[:, 0] == number] = np.stack(grid.to_world(corners[..., 0], corners[..., 1], crs), -1)
        return shapely.polygons(rings)


def judge(
    mapped: ClassMap,
    labels: ClassMap,
    rule: PatchRule,
    scene: int = 0,
    fold: int = 0,
    ground: Mask | None = None,
    tested: Mask | None = None,
) -> PatchTable:
    """The patches whose middles are on `ground`. One with any of that ground that is not `tested` gets no reference.

    A map's patch is classed by the rule that labels are, so that a map of pixels can stand beside one of patches.
    """
    size, classes = rule.size_px, len(labels.legend)

    def work(job: tuple[Window, np.ndarray]) -> tuple[np.ndarray, ...] | None:
        window, corners = job
        every = np.ones(window.shape, bool)
        own, testable = (mask(window) if mask else every for mask in (ground, tested))
        middles = (corners + np.minimum(corners + size, labels.grid.shape)) // 2 - window[:2]
        if not len(corners := corners[own[*middles.T]]):
            return None
        total, reference = partial(totals, window=window, corners=corners, size_px=size), labels.read(window)
        # Presence labels leave out only what cannot be seen, so every map is judged on the ground that they keep.
        seen, scores = every if rule.least_cover is None else reference != NO_CLASS, np.full(len(corners), np.nan)
        if hasattr(mapped, "read_with_scores") and rule.least_cover is not None:
            block, planes = mapped.read_with_scores(window)
            with np.errstate(invalid="ignore"):
                scores = total(np.nan_to_num(planes[-1]) * seen) / total(seen & ~np.isnan(planes[-1]))
        else:
            block = mapped.read(window)
        truth, found = (
            cover(own, window, corners, size, classes) for own in (reference, np.where(seen, block, NO_CLASS))
        )
        # Sums of one patch's score differ in their last bits, which would break a tie.
        return corners, total(own & ~testable) == 0, truth, found, scores.round(7)

    parts = [part for part in engine.run(work, lattice(labels.grid.window, size), "Testing") if part]
    if not parts:
        return PatchTable.joined([])
    corners, in_test, truth, found, scores = map(np.concatenate, zip(*parts, strict=True))
    pixel_area = labels.grid.pixel_size_m**2 / 1e4 if labels.grid.pixel_size_m else 1
    return PatchTable(
        np.column_stack([np.full(len(corners), scene), corners, np.full(len(corners), size)]),
        np.full(len(corners), fold, np.int16),
        np.where(in_test, patch_labels(truth, rule.least_cover), NO_CLASS).astype(np.int16),
        patch_classes(found, rule.least_cover),
        scores,
        found.sum(axis=1) * pixel_area,
    )
