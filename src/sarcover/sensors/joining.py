"""Open sensors as a Stack."""

from collections.abc import Mapping, Sequence

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.notes import without_notes
from sarcover.core.window import Window
from sarcover.radar.survey import measure
from sarcover.rasters.nearest import nearest
from sarcover.rasters.optical import Optical
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.regridding import on_grid
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor, Stack

MOST_TONES = 4
# Optical images have no speckle, but an even field varies about as much as this many looks do.
TONE_LOOKS = 50.0


def join(sensors: Mapping[str, Sensor], name: str, grid: Grid | None = None) -> Stack:
    """The map's `grid` is by default the first sensor's. Nothing is checked or moved."""
    first, *others = sensors.values()
    lead, grid = as_power(first), grid or first.grid
    raster = on_grid(lead.raster, grid)
    if raster is not lead.raster:
        with without_notes():
            lead = measure(raster, name, lead.units)
    simulated = {"simulated": "true"} if any("simulated" in own.raster.tags for own in sensors.values()) else {}
    common = _Common(lead.raster, others, {**lead.raster.tags, **simulated})
    return Stack(common, name, lead.levels_db, lead.units, lead.placed_by_points, dict(sensors))


def as_power(sensor: Sensor) -> Scene:
    """A radar as it is. An optical image as a few broad bands, on which whatever takes power can work."""
    if isinstance(sensor, Scene):
        return sensor
    with without_notes():
        return measure(_Tones(sensor), sensor.name)


def tone_names(bands: int) -> list[str]:
    return [f"tone{number + 1}" for number in range(min(bands, MOST_TONES))]


class _Tones(Raster):
    def __init__(self, sensor: Optical) -> None:
        self.source, self.grid, self.tags = sensor.raster, sensor.grid, sensor.raster.tags
        self.bands = tuple(Band(name, "power", TONE_LOOKS) for name in tone_names(len(sensor.bands)))

    def read(self, window: Window) -> np.ndarray:
        groups = np.array_split(self.source.read(window), len(self.bands))
        return np.array([sum(group) / np.float32(len(group)) for group in groups])


class _Common(Raster):
    """A raster where the other sensors all have values."""

    def __init__(self, source: Raster, others: Sequence[Sensor], tags: Mapping[str, str]) -> None:
        self.source, self.others, self.grid, self.bands, self.tags = source, others, source.grid, source.bands, tags

    def read(self, window: Window) -> np.ndarray:
        values = self.source.read(window)
        for other in self.others:
            values[:, ~nearest(other.valid.read, other.grid, self.grid, window, np.False_)] = np.nan
        return values
