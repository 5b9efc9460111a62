"""Which patches of change between two maps the radar bears out.

Two maps of unchanged ground disagree here and there, by more than a watch's usual threshold. The test between their
scenes seldom marks such ground.
"""

from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.errors import SarcoverError
from sarcover.core.grid import Grid
from sarcover.core.notes import without_notes
from sarcover.core.window import Window
from sarcover.io.raster_file import RasterFile
from sarcover.tasks import change
from sarcover.workspace.changes.comparing import NUMBERS, RASTER
from sarcover.workspace.work.bench import Bench

# A patch is backed if the radar changed, or could not be compared, on this share of it.
LEAST_SHARE = 0.05
_UNCHANGED = 1


def backed(bench: Bench, grid: Grid, area: Any, pixels: np.ndarray) -> np.ndarray | None:
    """For each patch, whose sizes are `pixels`. None if the order has no scenes, or they cannot be compared."""
    if not (bench.order.get("scenes") and len(pixels)):
        return None
    (before, after), path = map(bench.scene, bench.order["scenes"]), bench.scratch("radar") / RASTER
    try:
        with without_notes():
            change.run(change.Change(kind="scenes", before=before, after=after, area=area, min_area_ha=0, output=path))
    except SarcoverError:
        return None
    numbers, radar = RasterFile(bench.out / NUMBERS), RasterFile(path)

    def moved(window: Window) -> np.ndarray:
        own = numbers.read(window).data[0][radar.read(window).data[0] != _UNCHANGED]
        return np.bincount(own, minlength=len(pixels) + 1)[1:]

    return sum(own for _, own in engine.blocks(moved, grid.window, "Checking the radar")) >= LEAST_SHARE * pixels
