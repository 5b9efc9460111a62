"""Areas, and the ground that a sample covers, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from sarcover.assess.areas.strata import Strata, Tally
from sarcover.core.text import figure


def digits(hectares: float) -> int:
    """The decimals that are worth showing of an area, or of any figure whose margin this is."""
    return 0 if hectares >= 20 else 1 if hectares >= 2 else 2


def extent(hectares: float, scale: float | None) -> str:
    """`scale` turns the strata's hectares into true ones. Without it, they are given as the pixels that they are."""
    if scale is None:
        return f"{hectares * 1e4:,.0f} pixels"
    return f"{figure(hectares * scale, digits(hectares * scale / 10))} ha"


def covers(strata: Strata, tally: Tally, scale: float | None) -> str:
    """For a sample whose strata are the map's classes."""
    where = f" inside {strata.area_name}" if strata.area else ""
    text = f"This covers {extent(tally.areas.sum(), scale)}: the ground{where} that the map gives a class"
    if uncertain := tally.areas[len(strata.classes.legend) :].sum():
        text += f", and the {extent(uncertain, scale)} that its model left uncertain"
    if strata.area and not strata.doubts:
        return f"{text}, and none that is missing or uncertain."
    if not strata.area and (blank := tally.hectares[:, 0].sum()):
        return (
            f"{text}. It leaves out {extent(blank, scale)} that are missing{'' if strata.doubts else ' or uncertain'}."
        )
    return f"{text}."


def area_header(measured: bool) -> list[str]:
    return ["Hectares" if measured else "Share", "Margin", "95% range", "On the map"]


def area_cells(row: Mapping[str, Any]) -> list[str]:
    """A class's estimate, margin, range and mapped area, to no more decimals than they deserve."""
    if row["area_ha"] is None:
        return [f"{row['share']:.1%}", f"{row['share_ci95']:.1%}", share_range(row["share_range"]), "n/a"]
    low, high = row["area_range_ha"]
    value, margin, low, high, mapped = (
        figure(own, digits((high - low) / 2))
        for own in (row["area_ha"], row["area_ci95_ha"], low, high, row["mapped_ha"])
    )
    return [value, margin, f"{low} to {high}", mapped]


def share_range(ends: Sequence[float] | None) -> str:
    return f"{ends[0]:.1%} to {ends[1]:.1%}" if ends else "n/a"
