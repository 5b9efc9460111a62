"""Where the second date lies on the first: their common ground, and the shift between them."""

from typing import Any, NamedTuple

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.preparation.overlap import check_overlap
from sarcover.preparation.shift import measure_shift
from sarcover.preparation.stacking import in_words
from sarcover.rasters.placing import Vector, moved, placed
from sarcover.rasters.raster import Raster


class Alignment(NamedTuple):
    """`grid` is where the second date's pixels were taken to lie. `shift` says how it came there."""

    grid: Grid
    shift: dict[str, Any]


def align(before: Raster, after: Raster, names: tuple[str, str], given: Vector | None) -> Alignment:
    """A shift that is not `given` is measured, and is applied only where the match is clear."""
    grid = _comparable(before.grid, after.grid, names)
    status, shift = "given", given
    if shift is None:
        match = measure_shift(before, placed(after, grid))
        status = "corrected" if match.status == "shifted" else match.status
        shift = match.shift_m if match.status == "shifted" and match.shift_m else (0.0, 0.0)
    middle = np.array([grid.height / 2]), np.array([grid.width / 2])
    rows, cols = np.ravel(
        np.subtract(moved(grid, shift).project(*middle, before.grid), grid.project(*middle, before.grid))
    ).round(1)
    if status == "corrected":
        how = in_words(shift) if grid.is_georeferenced else f"by {cols + 0:.1f} columns and {rows + 0:.1f} rows"
        note(f"{names[1]} was moved {how} to match {names[0]}. --shift none keeps it where it is.")
    if given and not before.grid.overlaps(moved(grid, given), -0.5):
        raise InputError(f"--shift {given[0]:g},{given[1]:g} moves {names[1]} off {names[0]}. Give a smaller one.")
    east, north = shift if grid.is_georeferenced else (None, None)
    record = {"status": status, "east_m": east, "north_m": north, "rows": float(rows) + 0, "cols": float(cols) + 0}
    return Alignment(moved(grid, shift), record)


def _comparable(first: Grid, second: Grid, names: tuple[str, str]) -> Grid:
    """The second date's grid, or the first's where only their sizes can say that they are of the same ground."""
    if first.is_georeferenced and second.is_georeferenced:
        check_overlap({names[0]: first, names[1]: second})
        return second
    unplaced = [name for name, grid in zip(names, (first, second), strict=True) if not grid.is_georeferenced]
    if len(unplaced) == 2 and not (first.transform.is_identity or second.transform.is_identity):
        if not first.overlaps(second, -0.5):
            raise InputError(f"{' and '.join(names)} have no coordinate system, and their coordinates do not overlap.")
        return second
    if first.shape != second.shape:
        raise InputError(
            f"{names[0]} has {first.height} x {first.width} pixels and {names[1]} has {second.height} x "
            f"{second.width}. Without a georeference on both, the two dates must be the same size."
        )
    if len(unplaced) == 1:
        note(f"{unplaced[0]} has no georeference, so the dates were laid over each other pixel for pixel.")
    return first
