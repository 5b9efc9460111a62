"""How two dates are to be compared."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from sarcover.core.errors import SettingError
from sarcover.core.settings import Settings, any_case
from sarcover.sensors.stack_file import Shift

Kind = Literal["scenes", "maps"]
# The least patch between two scenes, unless the user gives an area.
LEAST_PATCH_PX = 16


class ChangeOptions(Settings):
    """`shift` is what to add to the second date's coordinates, in metres east and north. None measures it."""

    kind: Kind | None = None
    min_area_ha: float | None = Field(None, ge=0)
    shift: tuple[float, float] | None = None
    pixel_size_m: float | None = Field(None, gt=0)
    false_alarms: float = Field(0.001, ge=1e-9, le=0.1)
    min_change_db: float = Field(1.0, ge=0, le=30)
    brightness: Literal["match", "keep"] | None = None
    force: bool = False
    match_by: Literal["id", "name"] | None = None

    _any_case = field_validator("kind", "brightness", "match_by", mode="before")(any_case)

    @field_validator("false_alarms", mode="before")
    @classmethod
    def _share(cls, value: Any) -> Any:
        typed = re.fullmatch(r"\s*(\d*\.?\d+)\s*%\s*", value) if isinstance(value, str) else None
        return float(typed[1]) / 100 if typed else value

    @field_validator("shift", mode="before")
    @classmethod
    def _metres(cls, value: Any) -> Any:
        try:
            return None if value is None else Shift.of(value).applied_m
        except SettingError as error:
            raise ValueError(str(error).rpartition(": ")[2].rstrip(".")) from None
