"""Several sensors as one scene: opened, matched, moved and cropped."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.errors import InputError, SettingError, listing
from sarcover.core.grid import Grid
from sarcover.core.notes import note, without_notes
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike, check_output
from sarcover.preparation.members import Products, open_member
from sarcover.preparation.options import Preparation
from sarcover.preparation.overlap import MOSTLY, check_overlap, map_grid, percent
from sarcover.preparation.shift import measure_shift
from sarcover.radar.survey import survey
from sarcover.rasters.placing import cut, window_of
from sarcover.rasters.raster import Raster, Selected
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor
from sarcover.sensors.image import SceneOptions
from sarcover.sensors.stack_file import Shift, check_names, write_stack
from sarcover.sensors.stacks import Aligned, aligned, shifted, superposed

# Ground this far round the area helps the match.
SURROUNDINGS_PX = 256
PROBES = 6


def stack(
    sensors: Mapping[str, Any],
    *,
    kinds: Mapping[str, str] | None = None,
    aoi: Any = None,
    shifts: Mapping[str, Any] | None = None,
    masks: Mapping[str, Any] | None = None,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    name: str | None = None,
) -> Aligned:
    """Join sensors as one scene, each at its own resolution. The first gives the map's grid.

    A sensor is a file, a pattern, an array, a DataArray or an open image, or a list of them: tiles or separate bands.
    `kinds` (sar, optical or hyperspectral), `masks`, `shifts` and `options` (those of `read_scene`) go by its name.
    Options under the name "" are for every radar. A shift is metres east and north, or 0 to leave the sensor where it
    is; without one it is measured. The result's `shifts` can be given again. `aoi` is west, south, east and north in
    degrees, or a file. `output` is a JSON file that names the sensors' files.
    """
    check_names(sensors)
    area = Preparation(aoi=aoi).aoi
    for_radar = dict(SceneOptions(**(options or {}).get("", {})))
    own_options = _by_sensor({key: own for key, own in (options or {}).items() if key}, sensors, "An option")
    kinds, masks = _by_sensor(kinds, sensors, "--kind"), _by_sensor(masks, sensors, "--mask")
    given = {key: _as_shift(key, value) for key, value in _by_sensor(shifts, sensors, "--shift").items()}
    path = None if output is None else check_output(output, overwrite, (".json",), [area])
    products = Products(path, overwrite)
    members = {
        key: open_member(key, source, kinds.get(key), masks.get(key), own_options.get(key), for_radar, area, products)
        for key, source in sensors.items()
    }
    if any(for_radar.values()) and all(member.sensor.kind != "sar" for member in members.values()):
        raise SettingError("An option with no NAME= is for radar, and no sensor is. Put the sensor's NAME= first.")
    placed = superposed({key: member.sensor for key, member in members.items()})
    placed = {key: shifted(sensor, given.get(key, Shift())) for key, sensor in placed.items()}
    check_overlap({key: sensor.grid for key, sensor in placed.items()})
    found = _match(placed, given, area)
    placed = {key: sensor if key in given else shifted(sensor, found[key]) for key, sensor in placed.items()}
    grid = map_grid({key: sensor.grid for key, sensor in placed.items()}, area)
    result = aligned(placed, found, name or (path.name if path else "the stack"), grid)
    _require_pixels(result)
    _note_gaps(result)
    if path is not None:
        entries = {key: member.entry(key, path, found[key]) for key, member in members.items()}
        products.keep([file for member in members.values() for file in member.given])
        write_stack(path, entries, None if grid == next(iter(placed.values())).grid else grid, overwrite)
    return result


def _by_sensor(values: Mapping[str, Any] | None, sensors: Mapping[str, Any], what: str) -> dict[str, Any]:
    names = {name.casefold(): name for name in sensors}
    if unknown := [key for key in values or () if str(key).casefold() not in names]:
        raise SettingError(f"{what} is given for {unknown[0]}, which is no sensor. They are {listing(sensors)}.")
    return {names[key.casefold()]: value for key, value in (values or {}).items() if value is not None}


def _as_shift(name: str, value: Any) -> Shift:
    try:
        return Shift.of(value)
    except SettingError as error:
        raise SettingError(str(error).replace("applied_m", f"The shift of {name}", 1)) from None


def _match(sensors: Mapping[str, Sensor], given: Mapping[str, Shift], area: Any) -> dict[str, Shift]:
    """Each sensor against the first, or failing that against one that was matched with the first."""
    (lead, first), *others = sensors.items()
    found = {lead: Shift(status="reference"), **given}
    if not first.grid.is_georeferenced:
        return {name: found.get(name, Shift(status="unplaced")) for name in sensors}
    with without_notes():
        grid = map_grid({name: sensor.grid for name, sensor in sensors.items()}, area)
    references, reasons = {lead: _near(first, grid)}, dict[str, str]()
    for against in sensors:
        for name, sensor in others if against in references else ():
            if name in found:
                continue
            match = measure_shift(references[against], sensor.raster)
            reasons.setdefault(name, match.reason)
            if match.shift_m is not None:
                # Less than a pixel of the map is what walls and shadows do, and would only cost it an edge.
                worthwhile = match.status == "shifted" and np.hypot(*match.shift_m) >= (grid.pixel_size_m or 0)
                applied_m, status = (match.shift_m, "corrected") if worthwhile else (0, "aligned")
                found[name] = Shift(applied_m=applied_m, measured_m=match.shift_m, against=against, status=status)
                references[name] = _near(shifted(sensor, found[name]), grid)
                if status == "corrected":
                    note(
                        f"{name} was moved {in_words(match.shift_m)} to match {against}. --shift {name}=none keeps it."
                    )
    for name in sensors:
        if name not in found:
            note(
                f"{name} was not moved: its match with {lead} is unclear, since {reasons[name]}. "
                f"If it is off, give --shift {name}=EAST,NORTH in metres."
            )
    return {name: found.get(name, Shift(status="unclear")) for name in sensors}


def in_words(shift_m: tuple[float, float]) -> str:
    east, north = shift_m
    return (
        f"{abs(east):.1f} m {'west' if east < 0 else 'east'} and {abs(north):.1f} m {'south' if north < 0 else 'north'}"
    )


def _near(sensor: Sensor, grid: Grid) -> Raster:
    return cut(sensor.raster, window_of(grid, sensor.grid).grow(SURROUNDINGS_PX).clip(sensor.grid.window))


def _require_pixels(result: Aligned) -> None:
    if not result.is_empty and survey(result.raster.read, result.grid.window, 1):
        return
    for name, sensor in result.sensors.items():
        under = window_of(result.grid, sensor.grid).clip(sensor.grid.window)
        radar = isinstance(sensor, Scene)
        for index, band in enumerate(sensor.bands if radar else sensor.bands[:1]):
            if not survey(Selected(sensor.raster, [index]).read, under, 1):
                what = f"of {band.name} is missing. Check --nodata" if radar else "is cloud or missing. Check its mask"
                raise InputError(f"The sensor {name} has no valid pixel on the map: all {what}, or add another date.")
    raise InputError(
        f"No pixel is valid in all of {listing(result.sensors)}: each is missing or cloudy where another has values. "
        "Files of one sensor take the same NAME."
    )


def _note_gaps(result: Aligned) -> None:
    """From small windows spread evenly over the map."""
    rows, cols = (np.unique((np.arange(PROBES) + 0.5) * side // PROBES).astype(int) for side in result.grid.shape)
    windows = [Window(row, col, 16, 16).clip(result.grid.window) for row in rows.tolist() for col in cols.tolist()]
    share = float(
        np.mean([1 - np.isnan(values[0]).mean() for values in engine.run(result.raster.read, windows, "Checking")])
    )
    if share < MOSTLY:
        note(f"Only about {percent(share)} of the map has values in every sensor. The rest is cloud or missing.")
