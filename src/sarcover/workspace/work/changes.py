"""Comparing two dates, and putting the result in plain words."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sarcover import engine
from sarcover.assess.change.options import LEAST_PATCH_PX
from sarcover.core.errors import InputError, LabelError
from sarcover.core.grid import Grid
from sarcover.core.legend import fold
from sarcover.core.notes import note, without_notes
from sarcover.io.cog import Layout, cog_writer
from sarcover.io.stored import StoredBand
from sarcover.io.vector_file import read_layers
from sarcover.rasters.burning import Shapes
from sarcover.tasks import change
from sarcover.workspace import placement, stored
from sarcover.workspace.changes.comparing import MOST_PATCHES, NUMBERS, POLYGONS, RASTER, REPORT, TABLE
from sarcover.workspace.changes.results import FromTo, Key
from sarcover.workspace.results import Figure
from sarcover.workspace.tables import Record
from sarcover.workspace.work import backing, reviews
from sarcover.workspace.work.bench import Bench
from sarcover.workspace.work.boundary import area_frame, area_ha
from sarcover.workspace.work.exports import BY_HAND

# Below this share of the ground, a small figure could be taken for a quiet area.
ENOUGH_COMPARED = 0.9
MUCH_IN_DOUBT = 0.1

export = reviews.export


def compare_dates(bench: Bench) -> Record:
    order = bench.order
    grid, area = placement.as_grid(order["before"]["grid"]), order["zones"] and area_frame(order["zones"])
    if order["before"]["by_hand"] or order["after"]["by_hand"]:
        note(BY_HAND)
    if order["kind"] == "maps" and not order["one_model"]:
        note("These maps may be by different models. If so, some of the change is only where those disagree.")
    try:
        found = change.run(request := _request(bench, grid, area)).data
    except LabelError as error:
        advice = "Edit the maps' legends so that like classes have one name, or classify both dates with one model."
        raise LabelError(f"{error} {advice}") from error
    frame, legends = read_layers(bench.out / POLYGONS)[0].frame, _legends(order)
    listed = _listed(frame, grid, bench.out / NUMBERS)
    backed = backing.backed(bench, grid, area, frame["pixels"].to_numpy())
    counted = frame if backed is None else frame[backed]
    figures = _figures(found, order, None if backed is None else counted)
    footprint = placement.footprint(grid)
    later = placement.footprint(placement.as_grid(order["after"]["grid"]))
    ground = area.geometry.iloc[0] if order["zones"] else later and shapely.Polygon(later)
    findings = {
        "grid": order["before"]["grid"],
        "footprint": footprint,
        "shift_px": [found["shift"]["rows"], found["shift"]["cols"]],
        "matched": bool(found.get("brightness_db")),
        "legends": legends,
        "drawn": found["classes"][1:],
        "figures": [figure.model_dump() for figure in figures],
        "kinds": _kinds(found, frame, counted),
        "backed": None if backed is None else (np.flatnonzero(backed[:MOST_PATCHES]) + 1).tolist(),
        "from_to": _from_to(found, legends).model_dump() if legends else None,
    }
    return {
        "changed_ha": found["changed_ha"],
        "caution": " ".join([*_little_compared(found, ground), *_in_doubt(bench, request, found)]) or None,
        "patches": len(frame),
        "findings": findings,
        "listed": listed,
    }


def _request(bench: Bench, grid: Grid, area: Any) -> change.Change:
    order = bench.order
    options = {key: order[key] for key in ("false_alarms", "min_area_ha") if order[key] is not None}
    if grid.pixel_size_m:
        # Maps get the scenes' least patch too: no two agree on every edge, and nobody could review the crumbs.
        options.setdefault("min_area_ha", float(f"{LEAST_PATCH_PX * grid.pixel_size_m**2 / 1e4:.2g}"))
    for side in "before", "after":
        options[side] = (bench.scene if order["kind"] == "scenes" else bench.opened)(order[side])
    options |= {} if order["with_doubted"] else _trusts(bench)
    files = {"output": RASTER, "polygons": POLYGONS, "table": TABLE, "report": REPORT}
    return change.Change(
        kind=order["kind"], area=area, **options, **{key: bench.out / own for key, own in files.items()}
    )


def _trusts(bench: Bench) -> Record:
    return {
        f"{side}_trust": bench.opened(stored.beside(bench.order[side], stored.CONFIDENCE))
        for side, trusted in zip(("before", "after"), bench.order["trusted"], strict=True)
        if trusted
    }


def _little_compared(found: Record, ground: shapely.Geometry | None) -> Iterator[str]:
    if ground and (share := found["compared_ha"] / area_ha(ground)) < ENOUGH_COMPARED:
        yield f"Only {share:.0%} of the ground could be compared. The rest may have changed too."


def _in_doubt(bench: Bench, request: change.Change, found: Record) -> Iterator[str]:
    """The maps are compared the other way too, to tell how much of the change hangs on the ground in doubt."""
    if not (trusts := _trusts(bench)):
        return
    counted = bench.order["with_doubted"]
    files = dict.fromkeys(("polygons", "table", "report")) | {"output": bench.scratch("other") / RASTER}
    other = {"changed_ha": 0, "changed_pixels": 0}
    # It is refused where all of the ground is in doubt.
    with without_notes(), suppress(InputError):
        other = change.run(request.model_copy(update=files | (trusts if counted else dict.fromkeys(trusts)))).data
    whole, sure = (found, other) if counted else (other, found)
    pixels = whole["changed_pixels"] - sure["changed_pixels"]
    if pixels > MUCH_IN_DOUBT * whole["changed_pixels"]:
        hectares = whole["changed_ha"] and whole["changed_ha"] - sure["changed_ha"]
        amount = reviews.amount(hectares, pixels, False)
        yield (
            f"About {amount} of the change is on ground that the model doubts, so its classes may be wrong."
            if counted
            else f"About {amount} more changed class on ground that the model doubts, and is not counted."
        )


def _legends(order: Record) -> list[Record]:
    """Of two maps, with one colour for each name."""
    legends = [order[side]["legend"] for side in ("before", "after") if order["kind"] == "maps"]
    colours = {fold(entry["name"]): entry["colour"] for own in legends for entry in own["classes"]}
    return [
        {"classes": [entry | {"colour": colours[fold(entry["name"])]} for entry in own["classes"]]} for own in legends
    ]


def _figures(found: Record, order: Record, backed: Any) -> list[Figure]:
    def amount(name: str) -> str:
        return reviews.amount(found[f"{name}_ha"], found[f"{name}_pixels"], by_hand)

    by_hand, count = order["before"]["by_hand"] or order["after"]["by_hand"], found["patches"]
    least = f"{found['min_area_ha']:g} ha" if found["min_area_ha"] else f"{found['min_pixels'] or 1} pixels"
    patches = f"in {count:,} patch{'es' * (count != 1)} of {least} or more"
    where = f"inside “{order['zones']['name']}”" if order["zones"] else "seen at both dates"
    unsure = "missing or uncertain" if found["kind"] == "maps" else "missing"
    left_out = f"; {amount('left_out')} was {unsure}" if found["left_out_pixels"] else ""
    figures = [
        Figure(label="Changed", value=amount("changed"), help=patches),
        Figure(label="Compared", value=amount("compared"), help=where + left_out),
    ]
    if rate := found.get("false_alarms"):
        chance = "of unchanged ground may be marked by chance"
        figures.append(Figure(label="False alarms", value=f"{100 * rate:.2g}%", help=chance))
    if backed is not None:
        value = reviews.amount(float(backed["area_ha"].sum()), 0, by_hand)
        figures.append(Figure(label="Seen in the radar", value=value, help="the rest may be errors of the maps"))
    return figures


def _kinds(found: Record, frame: Any, counted: Any) -> list[Record]:
    """Largest first. `class_ids` are those that it went from and to, and a watch leaves out `unbacked_ha`."""
    unbacked = frame.drop(counted.index).groupby("change")["area_ha"].sum()
    counts, ends = Counter(frame["change"]), {}
    if found["kind"] == "maps":
        ends = {row.change: [int(row.from_id), int(row.to_id)] for row in frame.drop_duplicates("change").itertuples()}
    return [
        {"what": own["name"], "patches": counts[own["name"]], "class_ids": ends.get(own["name"], [])}
        | {key: own[key] for key in ("colour", "area_ha", "pixels")}
        | {"unbacked_ha": float(unbacked.get(own["name"], 0))}
        for own in sorted(found["classes"][1:], key=lambda own: -own["pixels"])
        if own["pixels"]
    ]


def _from_to(found: Record, legends: list[Record]) -> FromTo:
    colours = {entry["name"]: entry["colour"] for own in legends for entry in own["classes"]}
    names = {own[f"{end}_id"]: own[f"{end}_name"] for own in found["transitions"] for end in ("from", "to")}
    ids, key = sorted(names), "pixels" if found["changed_ha"] is None else "area_ha"
    amounts = {(own["from_id"], own["to_id"]): own[key] for own in found["transitions"]}
    return FromTo(
        classes=[Key(name=names[id], colour=colours[names[id]]) for id in ids],
        unit=key.removeprefix("area_"),
        amounts=[[amounts.get((first, second), 0) for second in ids] for first in ids],
    )


def _listed(frame: Any, grid: Grid, path: Path) -> list[Record]:
    """The patches for review. A raster of all their numbers is written too."""
    shapes = shapely.transform(frame.geometry.array, lambda xy: np.column_stack(grid.to_pixel(*xy.T)[::-1]))
    numbered = Shapes(np.array(shapes, object))
    with cog_writer(path, Layout(grid, np.dtype(np.int32), [StoredBand("patch", 0)]), False) as write:
        for window, block in engine.blocks(numbered.last, grid.window, "Numbering the patches"):
            write(window, block[None] + 1)
    if len(frame) > MOST_PATCHES:
        note(f"Only the largest {MOST_PATCHES:,} patches are listed for review. A larger least area gives fewer.")
    left, top, right, bottom = shapely.bounds(shapes[:MOST_PATCHES]).round().astype(int).T
    table = frame[:MOST_PATCHES].reindex(columns=["change", "area_ha", "pixels", "change_db"])
    table = table.astype(object).where(table.notna(), None).rename(columns={"change": "what"})
    table["window"] = np.column_stack([top, left, bottom - top, right - left]).tolist()
    return [row | {"number": number} for number, row in enumerate(table.to_dict("records"), 1)]
