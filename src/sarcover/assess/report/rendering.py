"""What every report's page shares."""

from collections.abc import Mapping
from typing import Any

import jinja2

from sarcover.core.text import figure
from sarcover.models.versions import versions

PICTURE_PX = 640


def render(template: str, networks: bool = False, **content: Any) -> str:
    """`content` includes `simulated`, `notes` and `request`, which every page shows."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sarcover.assess.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": figure, "percent": _percent, "setting": _setting}
    return environment.get_template(template).render(versions=versions(networks), **content)


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def _setting(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key}={_setting(entry)}" for key, entry in value.items())
    return (
        ", ".join(map(_setting, value))
        if isinstance(value, list | tuple)
        else "not set"
        if value is None
        else str(value)
    )
