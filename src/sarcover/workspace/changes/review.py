"""The queue of a comparison's patches, and what its owner decides of each."""

from collections.abc import Sequence

from sqlalchemy import func, select

from sarcover.workspace.access import Desk
from sarcover.workspace.changes import sights
from sarcover.workspace.changes.forms import PatchSearch, ReviewExport, Verdict
from sarcover.workspace.errors import ConflictError, NotFoundError
from sarcover.workspace.jobs.queue import submit
from sarcover.workspace.tables import Job, Record, now
from sarcover.workspace.tables.changes import Change, ChangePatch

_ENDINGS = {"report": " review.html", "csv": " patches.csv", "geopackage": ".gpkg", "geotiff": " decisions.tif"}


def search(desk: Desk, change: Change, query: PatchSearch) -> tuple[Sequence[ChangePatch], int]:
    """One page, and how many there are in all, those before `start` too."""
    wanted = query.model_dump(include={"decision", "what"}, exclude_none=True)
    found = select(ChangePatch).filter_by(change_id=change.id, **wanted)
    page = found.where(ChangePatch.number >= query.start).order_by(ChangePatch.number).limit(query.limit)
    return desk.db.scalars(page).all(), desk.db.scalars(select(func.count()).select_from(found.subquery())).one()


def find(desk: Desk, change: Change, number: int) -> ChangePatch:
    if (patch := desk.db.scalar(select(ChangePatch).filter_by(change_id=change.id, number=number))) is None:
        raise NotFoundError(f"The review has no patch {number:,}.")
    return patch


def decide(desk: Desk, change: Change, number: int, form: Verdict) -> None:
    patch = find(desk, change, number)
    if patch.decision == form.decision:
        return
    if patch.decision != form.was:
        raise ConflictError(f"Patch {number:,} has been changed elsewhere, and is now {patch.decision}. Look again.")
    patch.decision, patch.decided = form.decision, None if form.decision == "waiting" else now()
    sums = select(ChangePatch.decision, func.count(), func.sum(ChangePatch.area_ha), func.sum(ChangePatch.pixels))
    rows = desk.db.execute(sums.filter_by(change_id=change.id).group_by(ChangePatch.decision))
    tally: Record = {
        own: {"patches": count, "area_ha": area_ha, "pixels": pixels} for own, count, area_ha, pixels in rows
    }
    change.waiting = tally.pop("waiting", {"patches": 0})["patches"]
    change.tally, change.revision = tally, change.revision + 1


def decided(desk: Desk, change: Change) -> list[tuple[int, str, str]]:
    """The number, the decision and the time of each patch that has one."""
    own = select(ChangePatch.number, ChangePatch.decision, ChangePatch.decided).filter_by(change_id=change.id)
    rows = desk.db.execute(own.where(ChangePatch.decision != "waiting"))
    return [(number, decision, f"{time:%Y-%m-%dT%H:%M:%SZ}") for number, decision, time in rows]


def export(desk: Desk, change: Change, form: ReviewExport) -> Job:
    """With the decisions as they are now. A report has pictures only of what the user can still see."""
    looks = sights.of(desk, change) if form.format == "report" else {}
    look = next(iter(looks.values()), None)
    order = {
        "format": form.format,
        "download": change.name + _ENDINGS[form.format],
        "folder": f"store/{change.folder}",
        **{
            key: getattr(change, key)
            for key in ("name", "dates", "patches", "caution", "findings", "notes", "simulated", "by_hand")
        },
        "decided": decided(desk, change),
        "reviewer": desk.user.name,
        "look": look and {"help": look.help, "sights": look.sights},
    }
    return submit(desk, "change_export", f"Export {order['download']}", order, [change, *(look.rows if look else ())])
