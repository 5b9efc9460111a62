"""Watched areas."""

from fastapi import APIRouter

from sarcover.web import present_changes
from sarcover.web.gate import Signed
from sarcover.workspace.changes import forms, results, watches
from sarcover.workspace.tables.changes import Watch

router = APIRouter()


@router.get("/flags")
def count_flags(caller: Signed) -> results.Flags:
    with caller.reading() as desk:
        return results.Flags(count=watches.open_flags(desk), troubled=watches.count_troubled(desk))


@router.get("/watches")
def list_watches(caller: Signed) -> list[results.Watch]:
    with caller.reading() as desk:
        return [results.Watch.model_validate(present_changes.watch(desk, row)) for row in watches.own(desk)]


@router.post("/watches", status_code=201)
def add_watch(caller: Signed, form: forms.WatchDraft) -> results.WatchDetail:
    """The scenes that have the code already are taken first."""
    with caller.writing() as desk:
        return present_changes.watch(desk, watches.add(desk, form))


@router.get("/watches/{watch_id}")
def read_watch(caller: Signed, watch_id: str) -> results.WatchDetail:
    with caller.reading() as desk:
        return present_changes.watch(desk, desk.own(Watch, watch_id))


@router.put("/watches/{watch_id}")
def change_watch(caller: Signed, watch_id: str, form: forms.WatchDraft) -> results.WatchDetail:
    """A new threshold or class holds at once, for past dates too. Other settings compare the dates again."""
    with caller.writing() as desk:
        watches.edit(desk, watch := desk.own(Watch, watch_id), form)
        return present_changes.watch(desk, watch)


@router.post("/watches/{watch_id}/retry")
def retry_watch(caller: Signed, watch_id: str) -> results.WatchDetail:
    with caller.writing() as desk:
        watches.retry(desk, watch := desk.own(Watch, watch_id))
        return present_changes.watch(desk, watch)


@router.delete("/watches/{watch_id}", status_code=204)
def delete_watch(caller: Signed, watch_id: str) -> None:
    """Its maps and comparisons stay."""
    with caller.writing() as desk:
        watches.remove(desk, desk.own(Watch, watch_id))
