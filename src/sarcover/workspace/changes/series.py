"""Hectares by class over time, from the maps that a user can see."""

import datetime
from typing import TypeVar

import shapely
from sqlalchemy import Select, select

from sarcover.core.errors import InputError, SettingError
from sarcover.workspace import stored, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.changes.forms import SeriesDraft
from sarcover.workspace.changes.steps import around_the_world
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.jobs.queue import submit
from sarcover.workspace.tables import Job, Layer, Model, Record, Scene, Zones

Found = TypeVar("Found", Scene, Layer)
MOST_MAPS = 500
TABLE = "series.csv"


def measure(desk: Desk, form: SeriesDraft) -> Job:
    area = desk.find(Zones, form.zones_id) if form.zones_id else None
    like = desk.find(Layer, form.like_id) if form.like_id else None
    if not (form.area_code or area):
        raise SettingError("A series is of an area code, or of zones. Choose one.")
    if form.zone is not None and not (area and form.zone < area.count):
        raise SettingError(f"There is no zone at position {form.zone}. Choose one of a set of zones.")
    layers = _within(desk, Layer, form, area)
    if not any(layer.date and layer.footprint for layer in layers):
        raise InputError("No map here has a date and a place. Give the scenes those, and classify them.")
    if len(layers) > MOST_MAPS:
        raise TooLargeError(f"There are {len(layers):,} maps here, and the limit is {MOST_MAPS}. Choose fewer dates.")
    chosen, names = area and area.zones, [form.area_code, area.name if area else None]
    if area and form.zone is not None:
        chosen, names[1] = [area.zones[form.zone]], area.zones[form.zone]["name"]
    models = {id: desk.seen(Model, id) for id in {layer.model_id for layer in layers}}
    order = {
        "title": ", ".join(filter(None, names)),
        "maps": [_described(desk, layer, models[layer.model_id]) for layer in layers],
        "scenes": [scene.id for scene in _within(desk, Scene, form, area) if scene.date],
        "zones": chosen and {"zones": chosen},
        "like_id": like and like.id,
    }
    return submit(desk, "series", "Hectares over time", order, [*layers, *([area] if area else [])], reuse=True)


def _within(desk: Desk, table: type[Found], form: SeriesDraft, area: Zones | None) -> list[Found]:
    """In the order in which they are laid over one another: the user's own on top, and then the newest."""
    found: Select[Found] = (
        select(table).where(desk.visible(table)).order_by(table.owner_id == desk.user.id, table.created)
    )
    if table is Layer:
        found = found.filter_by(kind="map")
    if form.area_code:
        found = found.filter_by(area_code=form.area_code)
    first, last = form.since or datetime.date.min, form.until or datetime.date.max
    found = found.where(table.date.is_(None) | table.date.between(first, last))
    if not area:
        return [*desk.db.scalars(found)]
    bounds = zones.bounds_of(area)
    meets = (table.south <= bounds[3]) & (table.north >= bounds[1])
    rows = desk.db.scalars(found.where(meets | table.footprint.is_(None) if form.area_code else meets))
    ground = around_the_world(bounds)
    return [row for row in rows if not row.footprint or ground.intersects(shapely.Polygon(row.footprint))]


def _described(desk: Desk, layer: Layer, model: Model | None) -> Record:
    return stored.view(layer) | {
        "date": layer.date and str(layer.date),
        "placed": bool(layer.footprint),
        "doubted_share": layer.trust["doubted_share"] if layer.trust else 0,
        "mine": desk.owns(layer),
        **{key: getattr(layer, key) for key in ("scene_id", "model_id", "simulated")},
        "model": model and model.name,
    }
