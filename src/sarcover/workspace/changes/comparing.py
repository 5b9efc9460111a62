"""Comparing two dates. Each comparison is its maker's alone."""

import datetime
from collections.abc import Sequence

from sqlalchemy import func, insert, select

from sarcover.core.errors import InputError, SettingError
from sarcover.core.grid import Grid
from sarcover.workspace import limits, placement, stored, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.changes.forms import ChangeDraft, ChangeEdit
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Layer, Owned, Record, Scene, Zones
from sarcover.workspace.tables.changes import Change, ChangePatch, Watch

RASTER, NUMBERS, POLYGONS, TABLE, REPORT = "change.tif", "numbers.tif", "patches.gpkg", "table.csv", "report.html"
# So many of the largest are listed for review.
MOST_PATCHES = 50_000


def own(desk: Desk, offset: int, limit: int) -> tuple[Sequence[Change], int]:
    found = select(Change).filter_by(owner_id=desk.user.id)
    page = desk.db.scalars(found.order_by(Change.created.desc()).offset(offset).limit(limit)).all()
    return page, desk.db.scalars(select(func.count()).select_from(found.subquery())).one()


def compare(desk: Desk, form: ChangeDraft) -> Job:
    pair: list[Scene | Layer] = [
        desk.find(Scene, id) if form.kind == "scenes" else desk.find(Layer, id)
        for id in (form.before_id, form.after_id)
    ]
    area = desk.find(Zones, form.zones_id) if form.zones_id else None
    _require_comparable(pair[0], pair[1], form)
    order, inputs = order_for(pair, area, form)
    order |= {"false_alarms": form.false_alarms, "name": form.name or order["name"]}
    return submit(desk, "change", f"Compare {order['name']}", order, inputs)


def order_for(
    pair: Sequence[Scene | Layer], area: Zones | None, settings: ChangeDraft | Watch
) -> tuple[Record, list[Owned]]:
    before, after = pair
    views = [stored.view(row) for row in pair]
    # One model's classes are the same classes, whatever they have since been called on either map.
    models = {row.model_id if isinstance(row, Layer) else None for row in pair}
    if one_model := len(models) == 1 and None not in models:
        views[0]["legend"] = views[1]["legend"]
    order = {
        "kind": "scenes" if isinstance(before, Scene) else "maps",
        "name": _name(before, after)[: limits.NAME_LETTERS],
        "before": views[0],
        "after": views[1],
        "one_model": one_model,
        "trusted": [isinstance(row, Layer) and row.trust is not None for row in pair],
        "dates": [*map(_dated, pair)],
        "simulated": before.simulated or after.simulated,
        "zones": area and zones.view(area),
        "zones_id": area and area.id,
        "min_area_ha": settings.min_area_ha,
        "with_doubted": settings.with_doubted,
        "false_alarms": None,
    }
    return order, [*pair, area] if area else [*pair]


def record(desk: Desk, done: Finished) -> Change:
    order, patches = done.order, done.result.pop("listed")
    days = [own["date"] and datetime.date.fromisoformat(own["date"]) for own in order["dates"]]
    change = Change(
        owner_id=desk.user.id,
        **{key: order[key] for key in ("name", "kind", "dates", "zones_id", "simulated")},
        before_date=days[0],
        after_date=days[1],
        by_hand=order["before"]["by_hand"] or order["after"]["by_hand"],
        folder=done.folder,
        notes=done.notes,
        waiting=len(patches),
        **done.result,
    )
    desk.db.add(change)
    desk.db.flush()
    if patches:
        desk.db.connection().execute(insert(ChangePatch), [patch | {"change_id": change.id} for patch in patches])
    return change


def publish(desk: Desk, done: Finished) -> Record:
    return {"change_id": record(desk, done).id}


def edit(change: Change, form: ChangeEdit) -> None:
    for key, value in form.model_dump(exclude_none=True).items():
        setattr(change, key, value)


def grid_of(change: Change) -> Grid:
    return placement.as_grid(change.findings["grid"])


def _dated(row: Scene | Layer) -> Record:
    ids = {"scene_id": row.id, "layer_id": None}
    if isinstance(row, Layer):
        ids = {"scene_id": row.scene_id, "layer_id": row.id}
    return ids | {"name": row.name, "date": row.date and str(row.date), "grid": row.grid}


def _name(before: Scene | Layer, after: Scene | Layer) -> str:
    if before.date and after.date and before.date != after.date and before.area_code == after.area_code != "":
        return f"{after.area_code[:150]}, {day(before.date)} to {day(after.date)}"
    return f"{before.name[:95]} to {after.name}"


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%b %Y}"


def _require_comparable(before: Scene | Layer, after: Scene | Layer, form: ChangeDraft) -> None:
    if before is after:
        raise SettingError(f"“{before.name}” is chosen for both dates. Choose another for one of them.")
    if before.date and after.date and before.date > after.date:
        raise SettingError(f"“{before.name}” is of {day(before.date)}, which is after “{after.name}”. Swap them.")
    if form.kind == "maps" and form.false_alarms is not None:
        raise SettingError("A rate of false alarms is for radar scenes. Leave it out for maps.")
    for row in before, after:
        if isinstance(row, Scene) and row.kind != "sar":
            raise InputError(f"“{row.name}” is not a plain radar scene. Classify both dates, and compare their maps.")
        if isinstance(row, Layer) and row.kind != "map":
            raise InputError(f"“{row.name}” is a set of labels. Choose a map that a model made.")
    unplaced = [row for row in (before, after) if not row.footprint]
    alike = len(unplaced) == 2 and placement.as_grid(before.grid).shape == placement.as_grid(after.grid).shape
    if unplaced and (not alike or form.zones_id or form.min_area_ha is not None):
        raise InputError(
            f"“{unplaced[0].name}” has no place on the map yet. Place it first, or compare two such images of one "
            "size, with no zones and no least area."
        )
