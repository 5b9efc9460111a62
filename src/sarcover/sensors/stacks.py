"""Sensors, their shifts and a map's grid as a Stack, and a stack's file as those."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from math import ceil
from pathlib import Path

import numpy as np
from affine import Affine

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.notes import without_notes
from sarcover.io.atomic import PathLike
from sarcover.io.confinement import is_confined
from sarcover.radar.survey import measure
from sarcover.rasters.placing import cropped, cut, moved, placed, window_of
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor, Stack
from sarcover.sensors.gathering import gather
from sarcover.sensors.joining import join
from sarcover.sensors.stack_file import Entry, Shift, is_stack, located, read_entries

__all__ = ["Aligned", "aligned", "is_stack", "read_stack", "shifted", "superposed"]

# A sensor keeps this many of its own pixels round the map, or of the map's if those are larger, for features to reach.
MARGIN_PX = 64


@dataclass(frozen=True, eq=False, repr=False)
class Aligned(Stack):
    """A stack that knows how far each sensor was moved."""

    shifts: Mapping[str, Shift] = field(default_factory=dict)


def read_stack(path: PathLike) -> Aligned:
    """Open what `sarcover stack` wrote. Nothing is matched again, and what was noted then is not repeated."""
    path = Path(path)
    if is_confined():
        raise InputError(f"{path.name} only names other files. Upload those, and stack them here.")
    entries, grid = read_entries(path)
    with without_notes():
        sensors = superposed({name: _open(name, entry, path) for name, entry in entries.items()})
    sensors = {name: shifted(sensor, entries[name].shift) for name, sensor in sensors.items()}
    grid = grid or next(iter(sensors.values())).grid
    for name, sensor in sensors.items():
        if sensor.grid.is_georeferenced != grid.is_georeferenced or not grid.overlaps(sensor.grid):
            raise InputError(f"{path}: the sensor {name} lies off the map. Check its files and shift, or stack again.")
    return aligned(sensors, {name: entry.shift for name, entry in entries.items()}, path.name, grid)


def _open(name: str, entry: Entry, path: Path) -> Sensor:
    files, masks = ([located(text, path, name) for text in texts] for texts in (entry.files, entry.masks))
    if any(map(is_stack, files)):
        raise InputError(f"{path}: the sensor {name} is itself a stack. Give that stack's files instead.")
    return gather(name, files, entry.kind, entry.options, masks)


def aligned(sensors: Mapping[str, Sensor], shifts: Mapping[str, Shift], name: str, grid: Grid) -> Aligned:
    """Sensors that have been moved already, each cut to the map and a margin."""
    first = next(iter(sensors.values())).grid
    if window := first.offset_of(grid):
        grid = cropped(first, window)
    joined = join({key: _round(sensor, grid) for key, sensor in sensors.items()}, name, grid)
    return Aligned(**{own.name: getattr(joined, own.name) for own in fields(joined) if own.init}, shifts=dict(shifts))


def shifted(sensor: Sensor, shift: Shift) -> Sensor:
    if not any(shift.applied_m):
        return sensor
    if not sensor.grid.is_georeferenced:
        raise InputError(f"{sensor.name} has no coordinate system, so it cannot be shifted by metres.")
    return _placed(sensor, lambda grid: moved(grid, shift.applied_m))


def _placed(sensor: Sensor, place: Callable[[Grid], Grid]) -> Sensor:
    if isinstance(sensor, Scene) and sensor.terrain:
        sensor = replace(sensor, terrain=placed(sensor.terrain, place(sensor.terrain.grid)))
    return replace(sensor, raster=placed(sensor.raster, place(sensor.grid)))


def superposed(sensors: Mapping[str, Sensor]) -> dict[str, Sensor]:
    """Sensors with no georeference, laid on the first as one picture. Others stay as they are."""
    unplaced = [name for name, sensor in sensors.items() if not sensor.grid.is_georeferenced]
    if not unplaced:
        return dict(sensors)
    if mapped := [name for name in sensors if name not in unplaced]:
        raise InputError(
            f"{unplaced[0]} has no coordinate system, and {mapped[0]} has, so it is unknown where they meet. "
            f"Georeference {unplaced[0]}, or give its missing side file (.prj, .hdr or .aux.xml)."
        )
    (lead, first), *others = sensors.items()
    result = {lead: first}
    for name, sensor in others:
        ours, theirs = first.grid, sensor.grid
        small, large = sorted((ours.shape, theirs.shape))
        if large[0] % small[0] or large[0] * small[1] != large[1] * small[0]:
            raise InputError(
                f"{lead} ({ours.height:,} x {ours.width:,} pixels) and {name} ({theirs.height:,} x {theirs.width:,}) "
                "have no coordinate system, so they must be one picture, of the same size or a whole multiple of it."
            )
        grid = Grid(*theirs.shape, ours.transform @ Affine.scale(ours.width / theirs.width), ours.crs)
        if not (ours.transform.is_identity or theirs.transform.is_identity or grid.coincides(theirs)):
            raise InputError(f"{lead} and {name} have coordinates that differ, and no coordinate system. Assign one.")
        result[name] = _placed(sensor, lambda _, grid=grid: grid)  # type: ignore[misc]
    return result


def _round(sensor: Sensor, grid: Grid) -> Sensor:
    under = window_of(grid, sensor.grid)
    margin_px = ceil(MARGIN_PX * max(1, np.sqrt(under.height * under.width / (grid.height * grid.width)) - 0.1))
    window = under.grow(margin_px).clip(sensor.grid.window)
    if window == sensor.grid.window or not min(window.shape):
        return sensor
    raster = cut(sensor.raster, window)
    if not isinstance(sensor, Scene):
        return replace(sensor, raster=raster)
    with without_notes():
        measured = measure(raster, sensor.name, sensor.units)
    return replace(sensor, raster=measured.raster, levels_db=measured.levels_db)
