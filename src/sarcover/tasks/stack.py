"""The verb `stack`."""

from pathlib import Path
from typing import Any

from pydantic import Field

from sarcover.core.grid import Grid
from sarcover.core.text import text_table
from sarcover.preparation.stacking import in_words, stack
from sarcover.sensors.stack_file import Shift
from sarcover.sensors.stacks import Aligned
from sarcover.tasks.request import Outcome, Request

_UNMOVED = {
    "reference": "the reference",
    "aligned": "aligned already",
    "unclear": "not moved: no clear match",
    "unplaced": "not measured",
}


class Stacking(Request):
    """All but `aoi` and `output` go by the sensor's name, as `preparation.stacking.stack` takes them."""

    sensors: dict[str, tuple[str | Path, ...]]
    output: Path
    kinds: dict[str, str] = Field(default_factory=dict)
    masks: dict[str, tuple[str | Path, ...]] = Field(default_factory=dict)
    shifts: dict[str, Any] = Field(default_factory=dict)
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    aoi: Any = None


def run(request: Stacking) -> Outcome:
    result = stack(**dict(request))
    data = {"output": str(request.output), **describe_stack(result)}
    return Outcome(data, f"Wrote {request.output}. Its map is {_size(result.grid)}.\n{sensor_table(result)}")


def sensor_table(result: Aligned) -> str:
    rows = [
        (name, sensor.kind, len(sensor.bands), _size(sensor.grid), _shift(result.shifts[name]))
        for name, sensor in result.sensors.items()
    ]
    return text_table(("Sensor", "Kind", "Bands", "Size", "Shift"), rows)


def describe_stack(result: Aligned) -> dict[str, Any]:
    sensors = [
        {
            "name": name,
            "kind": sensor.kind,
            **sensor.grid.describe(),
            "bands": sensor.raster.names,
            "shift": result.shifts[name].model_dump(mode="json"),
        }
        for name, sensor in result.sensors.items()
    ]
    return {**result.grid.describe(), "sensors": sensors, "simulated": "simulated" in result.raster.tags}


def _size(grid: Grid) -> str:
    return f"{grid.height:,} x {grid.width:,} pixels" + (f" of {grid.pixel_size_m:.3g} m" if grid.pixel_size_m else "")


def _shift(shift: Shift) -> str:
    if any(shift.applied_m):
        return f"moved {in_words(shift.applied_m)}, as {'measured' if shift.applied_m == shift.measured_m else 'given'}"
    return _UNMOVED.get(shift.status, "not moved, as given")
