"""Several sensors of one place, as one scene."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sarcover.core.errors import InputError, SettingError
from sarcover.io.atomic import PathLike
from sarcover.rasters import views
from sarcover.rasters.optical import Optical
from sarcover.rasters.scene import Scene

Sensor = Scene | Optical


@dataclass(frozen=True, eq=False, repr=False)
class Stack(Scene):
    """`sensors` each lie on their own grid. The stack's grid is its map's.

    As a Scene it is the first sensor on that grid, missing wherever any sensor is. An optical one is there reduced
    to a few broad bands, which stand in for power where segments and textures are sought.
    """

    sensors: Mapping[str, Sensor] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Sensor:
        return self.sensors[name]

    def require_pixels(self) -> None:
        if self.is_empty:
            raise InputError(f"No ground of {self.name} is seen by all of {', '.join(self.sensors)}. Check for clouds.")

    def picture(self, longest_px: int = views.PICTURE_PX) -> np.ndarray:
        first = next(iter(self.sensors.values()))
        return first.picture(longest_px) if first.grid == self.grid else super().picture(longest_px)

    def write(self, path: PathLike, overwrite: bool = False) -> None:
        raise self._by_sensor("write")

    def to_numpy(self) -> np.ndarray:
        raise self._by_sensor("to_numpy")

    def to_xarray(self) -> None:
        raise self._by_sensor("to_xarray")

    def _by_sensor(self, method: str) -> SettingError:
        return SettingError(
            f"The sensors of {self.name} have grids of their own. Take one: "
            f"stack[{next(iter(self.sensors))!r}].{method}"
        )

    def __repr__(self) -> str:
        each = ", ".join(f"{name} ({sensor.kind})" for name, sensor in self.sensors.items())
        return f"<Stack {self.name}, {self.grid.height} x {self.grid.width}: {each}>"
