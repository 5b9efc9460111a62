"""Open sensors as a Stack, and some of a stack's sensors as another."""

from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.core.grid import Grid
from sarcover.core.notes import without_notes
from sarcover.core.window import Window
from sarcover.radar.survey import measure
from sarcover.radar.tones import as_power
from sarcover.rasters.nearest import nearest
from sarcover.rasters.raster import Raster
from sarcover.rasters.regridding import on_grid
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor, Stack

KIND_WORDS = {
    "sar": ("sar", "radar"),
    "optical": ("optical", "ms", "multispectral"),
    "hyperspectral": ("hyperspectral", "hs"),
}
_parts: WeakKeyDictionary[Stack, dict[tuple[str, ...], Stack]] = WeakKeyDictionary()


def join(sensors: Mapping[str, Sensor], name: str, grid: Grid | None = None) -> Stack:
    """The map's `grid` is by default the first sensor's. Nothing is checked or moved."""
    first, *others = sensors.values()
    lead, grid = as_power(first), grid or first.grid
    if grid != first.grid:
        with without_notes():
            lead, others = measure(on_grid(lead.raster, grid), name, lead.units), [first, *others]
    simulated = {"simulated": "true"} if any("simulated" in own.raster.tags for own in sensors.values()) else {}
    common = _Common(lead.raster, others, {**lead.raster.tags, **simulated})
    return Stack(common, name, lead.levels_db, lead.units, lead.placed_by_points, dict(sensors))


def sensors_of(scene: Scene) -> Mapping[str, Sensor]:
    return scene.sensors if isinstance(scene, Stack) else {scene.kind: scene}


def chosen_sensors(scene: Scene, wanted: Sequence[str]) -> tuple[str, ...]:
    """The sensors that are named, each by its name or else by its kind, in the scene's order. None names all."""
    sensors, chosen = sensors_of(scene), set[str]()
    for word in map(str.casefold, wanted):
        found = [name for name in sensors if name.casefold() == word]
        found = found or [name for name, sensor in sensors.items() if word in KIND_WORDS[sensor.kind]]
        if not found:
            raise SettingError(
                f"{scene.name} has no sensor {word!r}. It has {sensor_list(sensors)}. Choose from those, or add it "
                "with `sarcover stack`."
            )
        chosen.update(found)
    return tuple(name for name in sensors if name in chosen or not wanted)


def with_sensors(scene: Scene, wanted: Sequence[str]) -> Scene:
    """On the same grid. It is always the same object, so that its segments are found once."""
    names = chosen_sensors(scene, wanted)
    if not isinstance(scene, Stack) or len(names) == len(scene.sensors):
        return scene
    made = _parts.setdefault(scene, {})
    if names not in made:
        made[names] = join({name: scene[name] for name in names}, scene.name, scene.grid)
    return made[names]


def sensor_list(sensors: Mapping[str, Any]) -> str:
    return ", ".join(name if name == own.kind else f"{name} ({own.kind})" for name, own in sensors.items())


class _Common(Raster):
    """A raster where the other sensors all have values."""

    def __init__(self, source: Raster, others: Sequence[Sensor], tags: Mapping[str, str]) -> None:
        self.source, self.others, self.grid, self.bands, self.tags = source, others, source.grid, source.bands, tags

    def read(self, window: Window) -> np.ndarray:
        values = self.source.read(window)
        for other in self.others:
            values[:, ~nearest(other.valid.read, other.grid, self.grid, window, np.False_)] = np.nan
        return values
