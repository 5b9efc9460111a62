"""Which optical product or image a source is."""

from typing import Any

from sarcover.core.grid import Grid
from sarcover.io.raster_file import open_stored
from sarcover.sensors.optical import images
from sarcover.sensors.optical.delivery import Delivery


def recognises(source: Any) -> bool:
    return images.says_optical(open_stored(source))


def find(source: Any, grid: Grid | None) -> Delivery:
    stored = open_stored(source, grid)
    return images.deliver([stored], stored.name)
