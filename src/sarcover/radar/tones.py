"""An optical image as a few broad bands, on which whatever takes power can work: segments, textures and levels."""

from weakref import WeakKeyDictionary

import numpy as np

from sarcover.core.notes import without_notes
from sarcover.core.window import Window
from sarcover.radar.survey import measure
from sarcover.rasters.optical import Optical
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor

MOST_TONES = 4
# Optical images have no speckle, but an even field varies about as much as this many looks do.
TONE_LOOKS = 50.0
_made: WeakKeyDictionary[Optical, Scene] = WeakKeyDictionary()


def as_power(sensor: Sensor) -> Scene:
    """A radar is as it was."""
    if isinstance(sensor, Scene):
        return sensor
    if sensor not in _made:
        with without_notes():
            _made[sensor] = measure(_Tones(sensor.raster), sensor.name)
    return _made[sensor]


def tone_names(bands: int) -> list[str]:
    return [f"tone{number + 1}" for number in range(min(bands, MOST_TONES))]


class _Tones(Raster):
    def __init__(self, source: Raster) -> None:
        self.source, self.grid, self.tags = source, source.grid, source.tags
        self.bands = tuple(Band(name, "power", TONE_LOOKS) for name in tone_names(len(source.bands)))

    def read(self, window: Window) -> np.ndarray:
        groups = np.array_split(self.source.read(window), len(self.bands))
        return np.array([sum(group) / np.float32(len(group)) for group in groups])
