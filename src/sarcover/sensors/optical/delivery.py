"""What a reader finds: stored bands, what is known of each, and a mask."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.io.package import Package
from sarcover.io.stored import Stored
from sarcover.rasters.nearest import nearest
from sarcover.sensors.optical.masks import Mask
from sarcover.sensors.values import unscaled


@dataclass(frozen=True)
class Plane:
    """One band of a file. Its value is the stored number times `scale`, plus `offset`.

    `quantity` is None until it is known. A `fault` says why the band is of no use.
    """

    stored: Stored
    index: int
    name: str
    wavelength_nm: float | None = None
    quantity: str | None = None
    scale: float = 1.0
    offset: float = 0.0
    nodata: float | None = None
    fault: str | None = None


@dataclass
class Delivery:
    """`lacks` is the note to make if it has no `mask` and the user gives none.

    `package` keeps unpacked files alive.
    """

    name: str
    planes: list[Plane]
    tags: dict[str, str] = field(default_factory=dict)
    mask: Mask | None = None
    lacks: str | None = None
    kind: str | None = None
    package: Package | None = None


def carried(stored: Stored, **known: object) -> dict[str, str]:
    """The tags that an Optical keeps of a file's, with what its product adds."""
    tags = {key: stored.tags.get(key) for key in ("simulated", "mission", "start_time")}
    return {key: str(value) for key, value in (*tags.items(), *known.items()) if value}


def finest_grid(planes: Sequence[Plane]) -> Grid:
    grids = dict.fromkeys(plane.stored for plane in planes)
    return min((stored.grid for stored in grids), key=lambda grid: round(grid.pixel_size_m or 0, 3))


def read_planes(planes: Sequence[Plane], grid: Grid, window: Window) -> np.ndarray:
    """Their stored numbers on a grid, with each file read once. A coarser band's pixels are repeated."""
    files: dict[Stored, list[int]] = {}
    for position, plane in enumerate(planes):
        files.setdefault(plane.stored, []).append(position)

    def read_file(stored: Stored, own: list[Plane]) -> np.ndarray:
        def read(part: Window) -> np.ndarray:
            return unscaled(stored, [plane.index for plane in own], part, [plane.nodata for plane in own])

        return (
            read(window)
            if stored.grid == grid
            else nearest(read, stored.grid, grid, window, np.float32("nan"), len(own))
        )

    if len(files) == 1:
        return read_file(planes[0].stored, list(planes))
    values = np.empty((len(planes), *window.shape), np.float32)
    for stored, positions in files.items():
        values[positions] = read_file(stored, [planes[position] for position in positions])
    return values


def scale_planes(values: np.ndarray, planes: Sequence[Plane]) -> np.ndarray:
    """Stored numbers as values, in place."""
    for out, plane in zip(values, planes, strict=True):
        if plane.scale != 1:
            out *= plane.scale
        if plane.offset:
            out += plane.offset
    return values
