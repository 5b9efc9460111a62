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
        bands = tuple(Band(name, "power", TONE_LOOKS) for name in tone_names(len(sensor.raster.bands)))
        with without_notes():
            _made[sensor] = measure(BandMeans(sensor.raster, bands), sensor.name)
    return _made[sensor]


def tone_names(bands: int) -> list[str]:
    return [f"tone{number + 1}" for number in range(min(bands, MOST_TONES))]


class BandMeans(Raster):
    """Each of `bands` is the mean of a run of the source's."""

    def __init__(self, source: Raster, bands: tuple[Band, ...]) -> None:
        self.source, self.grid, self.bands, self.tags = source, source.grid, bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        groups = np.array_split(self.source.read(window), len(self.bands))
        return np.array([sum(group) / np.float32(len(group)) for group in groups])
