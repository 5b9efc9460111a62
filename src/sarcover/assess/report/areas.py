"""Gathering what the report of an area estimate shows."""

from collections.abc import Mapping, Sequence
from typing import Any

from sarcover.assess.areas.results import Estimate
from sarcover.assess.areas.wording import area_cells, area_header, digits, share_range
from sarcover.assess.report.rendering import PICTURE_PX, render
from sarcover.rasters.views import png_address

MOST_ZONES, MOST_MATRIX_CLASSES = 100, 14


def page(result: Estimate, notes: Sequence[str], request: Mapping[str, Any] | None) -> str:
    """It shows no point, so whoever reads it can still answer more of them blind."""
    return render(
        "areas.html",
        result=result,
        name=result.map.name,
        picture=png_address(result.map.picture(PICTURE_PX)),
        colours={entry.id: entry.colour for entry in result.legend},
        header=area_header(result.area_ha is not None),
        cells=area_cells,
        digits=digits,
        share_range=share_range,
        whisker=_whisker,
        most_zones=MOST_ZONES,
        most_matrix_classes=MOST_MATRIX_CLASSES,
        simulated="simulated" in result.map.tags,
        notes=notes,
        request=request,
    )


def _whisker(row: dict[str, Any], rows: list[dict[str, Any]]) -> list[float | None]:
    """The low end, the estimate, the high end and the mapped area, on one scale of 100 for all the rows."""
    total = sum(own["area_ha"] or 0 for own in rows)
    mapped = [own["mapped_ha"] / total if own["mapped_ha"] is not None else 0 for own in rows]
    top = max(*mapped, *(own["share_range"][1] for own in rows))
    shares = row["share_range"][0], row["share"], row["share_range"][1], row["mapped_ha"] and row["mapped_ha"] / total
    return [share and round(100 * share / top, 2) for share in shares]
