"""Zones: for hectares, as an inventory, or as context."""

from fastapi import APIRouter

from sarcover.web import present, schemas
from sarcover.web.gate import Signed
from sarcover.workspace import forms, zones
from sarcover.workspace.tables import Zones

router = APIRouter(prefix="/zones")


@router.get("")
def list_zones(caller: Signed) -> list[schemas.Zones]:
    with caller.reading() as desk:
        return [schemas.Zones.model_validate(row) for row in zones.own(desk)]


@router.post("", status_code=201)
def add_zones(caller: Signed, form: forms.ZonesDraft) -> schemas.ZoneShapes:
    with caller.writing() as desk:
        return schemas.ZoneShapes.model_validate(zones.add(desk, form))


@router.post("/imports", status_code=202)
def import_zones(caller: Signed, form: forms.ZonesImport) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, zones.bring_in(desk, form))


@router.get("/{zones_id}")
def read_zones(caller: Signed, zones_id: str) -> schemas.ZoneShapes:
    with caller.reading() as desk:
        return schemas.ZoneShapes.model_validate(desk.own(Zones, zones_id))


@router.delete("/{zones_id}", status_code=204)
def delete_zones(caller: Signed, zones_id: str) -> None:
    with caller.writing() as desk:
        desk.db.delete(desk.own(Zones, zones_id))
