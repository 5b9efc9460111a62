"""A user's zones, drawn or uploaded. They are never shared."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from sqlalchemy import select

from sarcover.workspace import limits, placement, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import TooLargeError
from sarcover.workspace.forms import ZonesDraft, ZonesImport
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Record, Zones


def own(desk: Desk) -> Sequence[Zones]:
    return desk.db.scalars(select(Zones).filter_by(owner_id=desk.user.id).order_by(Zones.created.desc())).all()


def add(desk: Desk, draft: ZonesDraft) -> Zones:
    require_few(sum(len(ring) for zone in draft.zones for polygon in zone.polygons for ring in polygon))
    zones = Zones(owner_id=desk.user.id, count=len(draft.zones), fields=_fields(draft), **draft.model_dump())
    desk.db.add(zones)
    desk.db.flush()
    return zones


def view(zones: Zones) -> Record:
    """As a job's order gives them."""
    return {"name": zones.name, "zones": zones.zones}


def bounds_of(zones: Zones) -> tuple[float, float, float, float]:
    return placement.bounds_of([point for zone in zones.zones for polygon in zone["polygons"] for point in polygon[0]])


def _fields(draft: ZonesDraft) -> list[Record]:
    values = defaultdict(set)
    for zone in draft.zones:
        for name, value in zone.fields.items():
            values[name].add(value)
    few = [{"name": name, "values": sorted(own)} for name, own in values.items() if 1 < len(own) <= limits.FIELD_VALUES]
    return few[: limits.ZONE_FIELDS]


def require_few(vertices: int) -> None:
    if vertices > limits.ZONE_VERTICES:
        raise TooLargeError(
            f"The zones have {vertices:,} corners, and the limit is {limits.ZONE_VERTICES:,}. Simplify them."
        )


def bring_in(desk: Desk, form: ZonesImport) -> Job:
    upload = uploads.finished(desk, form.upload_id, "zones")
    order = {"files": {"zones": [uploads.described(upload)]}, "answers": form.answers}
    return submit(desk, "zones", f"Add {upload.name}", order | {"name": PurePosixPath(upload.name).stem}, [upload])


def publish(desk: Desk, done: Finished) -> Record:
    return {"zones_id": add(desk, ZonesDraft(name=done.order["name"], zones=done.result["zones"])).id}
