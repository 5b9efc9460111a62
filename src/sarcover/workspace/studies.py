"""Leads, and the vulnerability and heat studies. Each is its maker's alone."""

from collections.abc import Sequence

from sqlalchemy import select

from sarcover.core.errors import InputError, SettingError, listing
from sarcover.workspace import layers, limits, stored, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import HeatDraft, LeadsDraft, VulnerabilityDraft
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Layer, Record, Scene, Study, Zones

REPORT, TABLE, SHAPES = "report.html", "table.csv", "shapes.gpkg"
DOWNLOADS = {TABLE: "Table (CSV)", SHAPES: "Shapes (GeoPackage)"}


def own(desk: Desk) -> Sequence[Study]:
    return desk.db.scalars(select(Study).filter_by(owner_id=desk.user.id).order_by(Study.created.desc())).all()


def find_leads(desk: Desk, form: LeadsDraft) -> Job:
    layer, inventory = desk.find(Layer, form.layer_id), desk.find(Zones, form.inventory_id)
    return _send(desk, "leads", "Leads", layers.require_likelihood(layer), {"inventory": inventory}, form.model_dump())


def study_vulnerability(desk: Desk, form: VulnerabilityDraft) -> Job:
    layer, context = desk.find(Layer, form.layer_id), desk.find(Zones, form.context_id)
    given = {"context": context} | ({"inventory": desk.find(Zones, form.inventory_id)} if form.inventory_id else {})
    fields = {field["name"]: field["values"] for field in context.fields}
    if form.field not in fields:
        choices = f"Choose from {listing(fields)}" if fields else "Upload zones that have such a field"
        raise SettingError(f"“{context.name}” has no field “{form.field}” that sorts its zones into kinds. {choices}.")
    if form.high == form.low or not {form.high, form.low} <= set(fields[form.field]):
        raise SettingError(f"High and low should be two values of “{form.field}”: {listing(fields[form.field])}.")
    return _send(desk, "vulnerability", "Vulnerability", layers.require_likelihood(layer), given, form.model_dump())


def study_heat(desk: Desk, form: HeatDraft) -> Job:
    scene, inventory = desk.find(Scene, form.scene_id), desk.find(Zones, form.inventory_id)
    if scene.kind != "temperature":
        raise InputError(f"“{scene.name}” holds no temperatures. Choose a scene of Landsat surface temperature.")
    return _send(desk, "heat", "Heat", scene, {"inventory": inventory}, form.model_dump())


def publish(desk: Desk, done: Finished) -> Record:
    given = {key: done.order.get(key) for key in ("kind", "name", "layer_id", "scene_id")}
    desk.db.add(study := Study(owner_id=desk.user.id, folder=done.folder, notes=done.notes, **given | done.result))
    desk.db.flush()
    return {"study_id": study.id}


def _send(desk: Desk, kind: str, title: str, row: Layer | Scene, given: dict[str, Zones], options: Record) -> Job:
    if not row.footprint:
        raise InputError(f"“{row.name}” has no place on the map yet, so zones cannot be laid over it. Place it first.")
    name = f"{title}: {row.name}"[: limits.NAME_LETTERS]
    raster = stored.likelihood_view(row) if isinstance(row, Layer) else stored.view(row)
    order = options | {"kind": kind, "name": name, "raster": raster}
    order |= {role: zones.view(own) for role, own in given.items()}
    return submit(desk, kind, name, order, [row, *given.values()])
