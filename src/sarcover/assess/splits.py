"""Splits of the ground into training and test, with a gap between them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sarcover.core.errors import LabelError, listing
from sarcover.core.grid import Grid
from sarcover.core.legend import as_code
from sarcover.core.legend import fold as folded
from sarcover.core.window import Window
from sarcover.io.tables import column_key

MOST_FOLDS = 100


class Split(ABC):
    """Folds of ground, the same whatever a scene's grid. Scenes are known by their number.

    The gap is taken out of the training side, so every labelled pixel of a fold is tested.
    """

    folds: int
    description: str
    # A class is tested in a fold only if at least this share of its labels is in that fold's training ground.
    least_training_share: float = 0.0
    # Whether any scene lies on both sides of a fold.
    shares_scenes: bool = True
    guards_segments: bool = False
    # What the user calls the folds, if anything.
    names: Sequence[str] = ()

    def ground(self, fold: int, scene: int, window: Window) -> np.ndarray:
        """The fold's ground, with any that is left out of its test."""
        return self.testing(fold, scene, window)

    @abstractmethod
    def testing(self, fold: int, scene: int, window: Window) -> np.ndarray: ...

    @abstractmethod
    def training(self, fold: int, scene: int, window: Window) -> np.ndarray: ...


class Lattice(NamedTuple):
    """Square cells on a reference grid, and each one's fold, from the cell at `corner`. -1 is no fold."""

    reference: Grid
    cell_px: float
    gap_px: float
    corner: tuple[int, int]
    table: np.ndarray

    def fold_at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        places = (
            np.floor(axis / self.cell_px).astype(np.intp) - start
            for axis, start in zip((rows, cols), self.corner, strict=True)
        )
        down, across = (np.clip(place, 0, side - 1) for place, side in zip(places, self.table.shape, strict=True))
        if down.shape[1] == across.shape[0] == 1:
            return self.table[down[:, 0]][:, across[0]]
        return self.table[down, across]


@dataclass(frozen=True)
class CellFolds(Split):
    """Each scene has its grid and the lattice of its site. A site that is held out whole has a single cell."""

    folds: int
    description: str
    grids: Sequence[Grid]
    lattices: Sequence[Lattice]
    shares_scenes: bool = True
    least_training_share: float = 0.05

    def testing(self, fold: int, scene: int, window: Window) -> np.ndarray:
        lattice = self.lattices[scene]
        return lattice.fold_at(*self.grids[scene].locate(window, lattice.reference)) == fold

    def training(self, fold: int, scene: int, window: Window) -> np.ndarray:
        lattice = self.lattices[scene]
        rows, cols = self.grids[scene].locate(window, lattice.reference)
        # Cells are at least two gaps wide, so any cell that is within a gap holds one of these corners.
        steps = -lattice.gap_px, lattice.gap_px
        return np.all(
            [lattice.fold_at(rows + down, cols + across) != fold for down in steps for across in steps], axis=0
        )


class TestArea(Split):
    """The user's own polygons, as one fold. Ground outside them only trains."""

    def __init__(self, source: Any, grids: Sequence[Grid], gaps_px: Sequence[float]) -> None:
        import shapely

        from sarcover.labels.geometry import place, read_polygons, source_name
        from sarcover.rasters.burning import Shapes

        name, frame = source_name(source), read_polygons(source)
        self.names, numbers = self._number(frame, name)
        self.folds, self._fold_of = len(self.names), np.append(numbers, -1)
        self.inside, self.near, refusals = [], [], []
        for grid, gap_px in zip(grids, gaps_px, strict=True):
            try:
                shapes = place(frame, grid, name, margin_px=gap_px)
            except LabelError as refusal:
                shapes = np.full(len(frame), None, object)
                refusals.append(refusal)
            self.inside.append(Shapes(shapes))
            grown = shapely.buffer(shapes, gap_px, join_style="mitre")
            self.near.append([Shapes(grown[numbers == fold]) for fold in range(self.folds)])
        if len(refusals) == len(grids):
            raise refusals[0]
        gap = f", with training kept {gap_text(grids[0], gaps_px[0])} away" if gaps_px[0] else ""
        how = f"Spatial cross-validation: {self.folds} folds from" if self.folds > 1 else "Tested inside"
        self.description = f"{how} {name}{gap}."

    def _number(self, frame: Any, name: str) -> tuple[list[str], np.ndarray]:
        """The folds' names, and each polygon's fold."""
        return ["1"], np.zeros(len(frame), int)

    def testing(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self._fold_of[self.inside[scene].last(window)] == fold

    def training(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self.near[scene][fold].last(window) < 0


class FoldAreas(TestArea):
    """A fold for each value of the field `fold`, or else for each polygon. Of two that overlap, the last is tested."""

    def _number(self, frame: Any, name: str) -> tuple[list[str], np.ndarray]:
        columns = {column_key(str(key)): key for key in frame.columns}
        field = next((columns[key] for key in ("fold", "folds", "foldid", "sector", "name") if key in columns), None)
        codes = (
            [folded(code) if (code := as_code(value)) is not None else None for value in frame[field]] if field else []
        )
        if field and None in codes:
            raise LabelError(f"Some polygons of {name} have no {field}. Give each its fold, or delete them.")
        codes = codes or list(range(1, len(frame) + 1))
        names = sorted(set(codes), key=lambda code: (isinstance(code, str), code))
        if not 2 <= len(names) <= MOST_FOLDS:
            raise LabelError(
                f"The folds in {name} are {listing(names)}, but there should be 2 to {MOST_FOLDS}. Group its polygons "
                "with a field named fold or, for one area, give it as --test-area."
            )
        return list(map(str, names)), np.array([names.index(code) for code in codes])


class Renumbered(Split):
    """A split for the scenes that it was made for from number `first` on."""

    def __init__(self, split: Split, first: int) -> None:
        self.split, self.first = split, first
        self.folds, self.names, self.description = split.folds, split.names, split.description
        self.least_training_share, self.shares_scenes = split.least_training_share, split.shares_scenes

    def testing(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self.split.testing(fold, self.first + scene, window)

    def training(self, fold: int, scene: int, window: Window) -> np.ndarray:
        return self.split.training(fold, self.first + scene, window)


def gap_text(grid: Grid, length_px: float) -> str:
    return f"{length_px * grid.pixel_size_m:,.0f} m" if grid.pixel_size_m else f"{length_px:,.0f} pixels"
