"""The base of every frozen, validated set of parameters."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from sarcover.core.errors import SettingError


class Settings(BaseModel):
    """Frozen parameters that accept text, as typed on a command line, and refuse with a SettingError."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            if first["type"] == "extra_forbidden":
                reason = f"the settings are {', '.join(type(self).model_fields)}"
            subject = f"{first['loc'][0]} cannot be {first['input']!r}: " if first["loc"] else ""
            raise SettingError(f"{subject}{reason}.") from None


def any_case(value: Any) -> Any:
    """A validator for a choice, which may be typed in capitals or with spaces round it."""
    return value.strip().lower() if isinstance(value, str) else value
