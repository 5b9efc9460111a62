"""Downloads of a comparison that carry its owner's decisions."""

import base64
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import shapely

from sarcover.assess.report.rendering import render
from sarcover.core.grid import LONLAT, Grid
from sarcover.core.legend import Legend
from sarcover.core.window import Window
from sarcover.io.atomic import write_text
from sarcover.io.raster_file import RasterFile
from sarcover.io.tables import write_table
from sarcover.io.vector_file import read_layers, write_layer
from sarcover.rasters.classmap import ClassMap
from sarcover.workspace import placement
from sarcover.workspace.changes import pictures
from sarcover.workspace.changes.comparing import NUMBERS, POLYGONS, RASTER
from sarcover.workspace.tables import Record
from sarcover.workspace.work.bench import Bench

PICTURED, LISTED = 20, 300
_MARKS = {"approximate": "by_hand", "simulated": "simulated"}


class Decisions(ClassMap):
    """Ground that was compared: unchanged, or by what was decided of its patch."""

    def __init__(self, folder: Path, grid: Grid, table: np.ndarray) -> None:
        self.grid, self.table = grid, table
        self.changes, self.numbers = RasterFile(folder / RASTER), RasterFile(folder / NUMBERS)
        classes = {"unchanged": "#e4e4e0"} | pictures.DECISIONS
        self.legend = Legend.of(dict(enumerate(classes, 1)), dict(enumerate(classes.values(), 1)))

    def read(self, window: Window) -> np.ndarray:
        return self.table.take(self.numbers.read(window).data[0]).astype(np.int16) - (
            self.changes.read(window).data[0] == 0
        )


def amount(area_ha: float | None, pixels: int, by_hand: bool) -> str:
    if area_ha is None:
        return f"{pixels:,} pixels"
    return f"{'≈ ' * by_hand}{area_ha:,.{0 if area_ha >= 1000 else 1 if area_ha >= 10 else 2}f} ha"


def export(bench: Bench) -> Record:
    order = bench.order
    folder, grid = bench.root / order["folder"], placement.as_grid(order["findings"]["grid"])
    path = bench.out / f"patches{PurePosixPath(order['download']).suffix}"
    if order["format"] == "geotiff":
        table = pictures.decision_table(order["patches"], order["decided"])
        Decisions(folder, grid, table).write(path, tags={"simulated": "true"} if order["simulated"] else {})
    elif order["format"] == "geopackage":
        write_layer(path, [_patches(folder, order)], False)
    else:
        frame = _patches(folder, order)
        table = frame.drop(columns=frame.geometry.name)
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        if order["format"] == "csv":
            write_table(path, list(table.columns), (list(row.values()) for row in rows), False)
        else:
            write_text(path, _report(bench, rows, frame, grid), False)
    return {"file": path.name, "name": order["download"]}


def _patches(folder: Path, order: Record) -> Any:
    frame = read_layers(folder / POLYGONS)[0].frame
    decisions = np.full((len(frame), 2), np.array(["waiting", None], object))
    for number, *decision in order["decided"]:
        decisions[number - 1] = decision
    frame["area_ha"] = frame["area_ha"].round(6)
    frame.insert(0, "patch", np.arange(1, len(frame) + 1))
    frame.insert(1, "decision", decisions[:, 0])
    frame.insert(2, "decided_utc", decisions[:, 1])
    if order["findings"]["footprint"]:
        points = frame.representative_point().to_crs(LONLAT)
        frame["latitude"], frame["longitude"] = points.y.round(6), points.x.round(6)
    frame["before"], frame["after"] = (own["date"] or own["name"] for own in order["dates"])
    return frame.assign(**{key: "yes" if order[own] else "no" for key, own in _MARKS.items()})


def _report(bench: Bench, rows: list[Record], frame: Any, grid: Grid) -> str:
    order = bench.order

    def total(patches: list[Record]) -> str:
        area_ha = sum(own["area_ha"] for own in patches) if grid.pixel_size_m else None
        return amount(area_ha, sum(own["pixels"] for own in patches), order["by_hand"])

    groups = {key: [row for row in rows if row["decision"] == key] for key in ("confirmed", "rejected", "waiting")}
    kinds = {
        kind["what"]: [total([row for row in own if row["change"] == kind["what"]]) for own in groups.values()]
        for kind in order["findings"]["kinds"][:LISTED]
    }
    confirmed: list[Record] = [row | {"amount": total([row])} for row in groups["confirmed"][:LISTED]]
    for row in confirmed[:PICTURED] if order["look"] else ():
        row["pictures"] = _pictures(bench, row["patch"], frame.geometry.iloc[row["patch"] - 1], grid)
    return render(
        "review.html",
        **{key: order[key] for key in ("name", "dates", "reviewer", "caution", "look", "notes", "simulated")},
        figures=order["findings"]["figures"],
        totals={key: (total(own), len(own)) for key, own in groups.items()},
        kinds=kinds,
        confirmed=confirmed,
        request=None,
    )


def _pictures(bench: Bench, number: int, shape: shapely.Geometry, grid: Grid) -> Record:
    order = bench.order
    window = Window.around(*np.round(grid.to_pixel(*shapely.get_coordinates(shape).T)))
    seen = pictures.frame(window._replace(height=window.height - 1, width=window.width - 1), False)
    drawn = [pictures.date(bench.root, sight, grid, seen) for sight in order["look"]["sights"]]
    drawn.append(pictures.outline(bench.root / order["folder"], number, grid, seen))
    addresses = ("data:image/png;base64," + base64.b64encode(own).decode() for own in drawn)
    return dict(zip(("before", "after", "outline"), addresses, strict=True))
