"""Searching the scenes, maps and models that a user can see."""

import datetime
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, and_, func, or_, select

from sarcover.core.legend import fold
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import Form, LayerSearch, Search
from sarcover.workspace.tables import Drawn, Entry, Layer, Model, Scene

Found = TypeVar("Found", bound=Entry)


def search(desk: Desk, table: type[Found], query: Search) -> tuple[Sequence[Found], int]:
    """One page, and how many there are in all."""
    conditions = list(_conditions(desk, table, query))
    first: Any = {"added": [], "date": [table.date.desc().nulls_last()], "name": [table.search_key]}[query.order]
    # Only the ids are sorted, and not the whole rows.
    ids = select(table.id).where(*conditions).order_by(*first, table.created.desc(), table.id.desc())
    page = desk.db.scalars(ids.offset(query.offset).limit(query.limit)).all()
    rows = {row.id: row for row in desk.db.scalars(select(table).where(table.id.in_(page), desk.visible(table)))}
    total = len(page)
    if query.offset or total == query.limit:
        total = desk.db.scalars(select(func.count()).select_from(table).where(*conditions)).one()
    return [rows[id] for id in page if id in rows], total


def layers_of(desk: Desk, scenes: Sequence[Scene]) -> dict[str | None, list[Layer]]:
    """Each scene's visible layers, newest first."""
    found: dict[str | None, list[Layer]] = {scene.id: [] for scene in scenes}
    own = select(Layer).where(Layer.scene_id.in_(found), desk.visible(Layer)).order_by(Layer.created.desc())
    for layer in desk.db.scalars(own):
        found[layer.scene_id].append(layer)
    return found


def facets(desk: Desk) -> tuple[list[str], list[datetime.date], tuple[float, ...] | None]:
    """The area codes, the dates and the bounds."""
    keys = "area_code", "date", "west", "south", "east", "north"
    rows = [
        *desk.db.execute(select(*(getattr(Scene, key) for key in keys)).where(desk.visible(Scene))),
        # A layer whose scene can be seen only repeats that scene.
        *desk.db.execute(select(*(getattr(Layer, key) for key in keys)).where(desk.visible(Layer), _alone(desk))),
    ]
    codes, dates, *sides = ({*column} - {None, ""} for column in (zip(*rows, strict=True) if rows else [()] * 6))
    codes.update(desk.db.scalars(select(Model.area_code).where(desk.visible(Model), Model.area_code != "")))
    bounds = tuple(pick(side) for pick, side in zip((min, min, max, max), sides, strict=True) if side)
    return sorted(codes, key=str.casefold), sorted(dates), bounds or None


def edit(row: Entry, form: Form) -> None:
    """Set the fields that were sent. Null leaves as it is what cannot be empty."""
    columns = row.__table__.columns
    for key, value in form.changes().items():
        if key in columns and (value is not None or columns[key].nullable):
            setattr(row, key, value)


def _conditions(desk: Desk, table: Any, query: Search) -> Iterator[ColumnElement[bool]]:
    yield desk.visible(table)
    for word in str(fold(query.text)).split():
        yield table.search_key.contains(word, autoescape=True)
    for key in "area_code", "radar_band", "kind":
        if value := getattr(query, key, None):
            yield getattr(table, key) == value
    if query.polarisation:
        yield table.band_key.contains(f",{query.polarisation},")
    if query.owner != "anyone":
        yield (table.owner_id == desk.user.id) if query.owner == "me" else (table.owner_id != desk.user.id)
    if query.since or query.until:
        within = table.date.between(query.since or datetime.date.min, query.until or datetime.date.max)
        yield within | table.date.is_(None) if query.undated else within
    if query.bounds and issubclass(table, Drawn):
        west, south, east, north = map(float, query.bounds.split(","))
        shift = 360 * ((west + 180) // 360)
        west, east = west - shift, east - shift + 360 * (east < west)
        across = (and_(table.west <= east + turn, table.east >= west + turn) for turn in (-360, 0, 360))
        yield and_(or_(*across), table.south <= north, table.north >= south)
    if isinstance(query, LayerSearch) and query.alone:
        yield _alone(desk)


def _alone(desk: Desk) -> ColumnElement[bool]:
    return func.coalesce(Layer.scene_id, "").not_in(select(Scene.id).where(desk.visible(Scene)))
