"""Gathering what the report of change shows."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from sarcover.assess.change.maps import MapPair
from sarcover.assess.report.rendering import PICTURE_PX, render
from sarcover.core.grid import LONLAT
from sarcover.preparation.stacking import in_words
from sarcover.rasters import views
from sarcover.sensors.metadata import acquisition_date

if TYPE_CHECKING:
    from sarcover.assess.change.result import Changes

MOST_PATCHES, MOST_NUMBERED, MOST_TRANSITIONS, MOST_MATRIX_CLASSES = 25, 12, 25, 12


def page(result: "Changes", **shared: Any) -> str:
    """`shared` is the run's `notes` and `request`."""
    found, pair = result.to_json(), result.pair
    unit = "pixels" if found["compared_ha"] is None else "area_ha"
    shapes, rows = next(result.patches.largest_first(MOST_PATCHES))
    cols, lines = shapely.get_coordinates(shapely.point_on_surface(shapes)).T
    flipped = result.grid.is_georeferenced and result.grid.transform.e > 0
    places = {
        "row": lines,
        "column": cols,
        "x": cols / result.grid.width,
        "y": abs(flipped - lines / result.grid.height),
    }
    if result.grid.is_georeferenced:
        places |= dict(zip(("longitude", "latitude"), result.grid.to_world(lines, cols, LONLAT), strict=True))
    columns = result.columns(rows) | places
    dates = [acquisition_date(tags, "") for tags in pair.tags]
    return render(
        "change.html",
        found=found,
        amount=lambda name: result.amount_text(found, name),
        unit=unit,
        in_words=in_words,
        names=[f"{name}, {date}" if date else name for name, date in zip(pair.names, dates, strict=True)],
        dates=[views.png_address(own) for own in _dates(result)],
        picture=views.png_address(result.picture(2 * PICTURE_PX)),
        aspect=result.grid.width / result.grid.height,
        legend=pair.legend if isinstance(pair, MapPair) else None,
        matrix=_matrix(found, unit) if isinstance(pair, MapPair) else None,
        changes=sorted(found["classes"][1:], key=lambda entry: -entry["pixels"]),
        largest=[dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
        most_numbered=MOST_NUMBERED,
        most_transitions=MOST_TRANSITIONS,
        simulated=found["simulated"],
        **shared,
    )


def _dates(result: "Changes") -> list[np.ndarray]:
    """Both on the first date's grid. Scenes share one stretch, which would otherwise hide a change of level."""
    pair = result.pair
    if isinstance(pair, MapPair):
        return [own.picture(PICTURE_PX) for own in (pair.before, pair.after_on_grid)]
    both = np.concatenate([own.reduced(PICTURE_PX) for own in (pair.before, pair.after)], axis=2)
    return np.hsplit(views.north_up(views.radar_picture(both), result.grid), 2)


def _matrix(found: dict[str, Any], unit: str) -> dict[str, Any] | None:
    """The from-to table of the classes that occur, with each one's totals."""
    names = {row[f"{end}_id"]: row[f"{end}_name"] for row in found["transitions"] for end in ("from", "to")}
    if len(ids := sorted(names)) > MOST_MATRIX_CLASSES:
        return None
    cells = np.zeros((len(ids), len(ids)))
    for row in found["transitions"]:
        cells[ids.index(row["from_id"]), ids.index(row["to_id"])] = row[unit]
    return {
        "names": [names[id] for id in ids],
        "cells": cells.tolist(),
        "after": cells.sum(axis=0).tolist(),
        "net": (cells.sum(axis=0) - cells.sum(axis=1)).tolist(),
        "largest": (cells - np.diag(cells.diagonal())).max() or 1,
    }
