"""The grid that a verb is told to follow."""

from pathlib import Path

from sarcover.core.grid import Grid
from sarcover.io.raster_file import open_stored
from sarcover.tasks.request import Input


def grid_of(scene: Input) -> Grid:
    """That of a raster or a stack."""
    if isinstance(scene, Path) and scene.suffix.lower() == ".json":
        # Imported here, as only a stack needs its readers.
        from sarcover.sensors.stacks import read_stack

        return read_stack(scene).grid
    return open_stored(scene).grid
