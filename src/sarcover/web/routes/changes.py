"""Comparisons of two dates, their review, and hectares over time."""

from typing import Annotated, Literal

from fastapi import APIRouter, BackgroundTasks, Path, Query, Request, Response
from fastapi.responses import FileResponse

from sarcover.web import present, present_changes, schemas
from sarcover.web.downloads import download
from sarcover.web.gate import Caller, Signed
from sarcover.web.routes.pictures import PNG, Index, Latitude, Longitude, Size, Zoom, png
from sarcover.workspace import drawing, placement, sweep
from sarcover.workspace.changes import comparing, forms, pictures, results, review, series, sights
from sarcover.workspace.errors import NotFoundError
from sarcover.workspace.pictures import pixel_at
from sarcover.workspace.tables import Job
from sarcover.workspace.tables.changes import Change

router = APIRouter()
Number = Annotated[int, Path(ge=1, le=10**9)]
View = Literal["changes", "decisions"]


@router.get("/changes")
def list_changes(
    caller: Signed, offset: Annotated[int, Query(ge=0, le=10**9)] = 0, limit: Annotated[int, Query(ge=1, le=200)] = 25
) -> schemas.Page[results.Change]:
    with caller.reading() as desk:
        rows, total = comparing.own(desk, offset, limit)
        return schemas.Page[results.Change](items=[present_changes.change(desk, row) for row in rows], total=total)


@router.post("/changes", status_code=202)
def compare_dates(caller: Signed, form: forms.ChangeDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, comparing.compare(desk, form))


@router.get("/changes/{change_id}")
def read_change(caller: Signed, change_id: str) -> results.ChangeDetail:
    with caller.reading() as desk:
        return present_changes.detail(desk, desk.own(Change, change_id))


@router.patch("/changes/{change_id}")
def edit_change(caller: Signed, change_id: str, form: forms.ChangeEdit) -> results.Change:
    with caller.writing() as desk:
        comparing.edit(change := desk.own(Change, change_id), form)
        return present_changes.change(desk, change)


@router.delete("/changes/{change_id}", status_code=204)
def delete_change(caller: Signed, change_id: str, later: BackgroundTasks) -> None:
    with caller.writing() as desk:
        desk.db.delete(desk.own(Change, change_id))
    later.add_task(sweep.clear_files, caller.home)


@router.get("/changes/{change_id}/tiles/{z}/{x}/{y}.png", **PNG)
def change_tile(
    caller: Signed, request: Request, change_id: str, z: Zoom, x: Index, y: Index, view: View = "changes"
) -> Response:
    change, picture = _drawn(caller, change_id, view)
    grid = comparing.grid_of(change)
    bounds = placement.bounds_of(placement.require_placed(change.findings["footprint"]))
    return png(request, str(change.revision), lambda: drawing.tile(picture, grid, bounds, z, x, y))


@router.get("/changes/{change_id}/picture", **PNG)
def change_picture(
    caller: Signed, request: Request, change_id: str, view: View = "changes", size: Size = 1024
) -> Response:
    change, picture = _drawn(caller, change_id, view)
    return png(request, str(change.revision), lambda: drawing.whole(picture, size))


@router.get("/changes/{change_id}/point")
def change_point(caller: Signed, change_id: str, lon: Longitude, lat: Latitude) -> results.ChangedPatch | None:
    """The patch there, if there is one."""
    with caller.reading() as desk:
        change = desk.own(Change, change_id)
        if not (pixel := pixel_at(comparing.grid_of(change), lon, lat)):
            return None
        numbers = drawing.overview(caller.home.store / change.folder / comparing.NUMBERS, 1)
        number = int(numbers.read(pixel).data[0, 0, 0])
        listed = 0 < number <= comparing.MOST_PATCHES
        return present_changes.patches(change, [review.find(desk, change, number)])[0] if listed else None


@router.get("/changes/{change_id}/patches")
def list_patches(
    caller: Signed, change_id: str, query: Annotated[forms.PatchSearch, Query()]
) -> schemas.Page[results.ChangedPatch]:
    with caller.reading() as desk:
        rows, total = review.search(desk, change := desk.own(Change, change_id), query)
        return schemas.Page[results.ChangedPatch](items=present_changes.patches(change, rows), total=total)


@router.put("/changes/{change_id}/patches/{number}")
def decide_patch(caller: Signed, change_id: str, number: Number, form: forms.Verdict) -> results.Change:
    with caller.writing() as desk:
        review.decide(desk, change := desk.own(Change, change_id), number, form)
        return present_changes.change(desk, change)


@router.get("/changes/{change_id}/patches/{number}/{side}.png", **PNG)
def patch_picture(
    caller: Signed,
    request: Request,
    change_id: str,
    number: Number,
    side: Literal["before", "after", "outline"],
    look: Literal["image", "classes"] = "image",
    wide: bool = False,
) -> Response:
    """All three show the same ground. The second date is moved by the shift that was corrected."""
    with caller.reading() as desk:
        change = desk.own(Change, change_id)
        seen, grid = pictures.frame(review.find(desk, change, number).window, wide), comparing.grid_of(change)
        if side == "outline":
            return png(request, "", lambda: pictures.outline(caller.home.store / change.folder, number, grid, seen))
        if not (found := sights.of(desk, change).get(look)):
            raise NotFoundError("There are no such pictures. What was compared may have been deleted, or made private.")
    return png(request, "", lambda: pictures.date(caller.home.root, found.sights[side == "after"], grid, seen))


@router.post("/changes/{change_id}/exports", status_code=202)
def export_review(caller: Signed, change_id: str, form: forms.ReviewExport) -> schemas.Job:
    """Each format carries the decisions."""
    with caller.writing() as desk:
        return present.job(desk, review.export(desk, desk.own(Change, change_id), form))


@router.get("/changes/{change_id}/{name}", response_class=FileResponse)
def download_change(
    caller: Signed, change_id: str, name: Literal["report.html", "table.csv", "change.tif"]
) -> FileResponse:
    """What was found, before any review."""
    with caller.reading() as desk:
        change = desk.own(Change, change_id)
    path = caller.home.store / change.folder / name
    return download(path, change.name + path.suffix, inline=name == comparing.REPORT)


@router.post("/series", status_code=202)
def measure_series(caller: Signed, form: forms.SeriesDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, series.measure(desk, form))


@router.get("/series/{series_id}/table.csv", response_class=FileResponse)
def download_series(caller: Signed, series_id: str) -> FileResponse:
    """`series_id` is the id of its job."""
    with caller.reading() as desk:
        job = desk.own(Job, series_id)
        if job.kind != "series" or not job.folder or not desk.sees_all(job.inputs):
            raise NotFoundError("There is no such series. Its maps may have been deleted, or made private.")
        return download(caller.home.store / job.folder / series.TABLE, f"{job.order['title']} over time.csv")


def _drawn(caller: Caller, change_id: str, view: View) -> tuple[Change, drawing.Picture]:
    with caller.reading() as desk:
        change = desk.own(Change, change_id)
        folder, found = caller.home.store / change.folder, change.findings
        if view == "changes":
            return change, pictures.of_changes(folder, found["drawn"])
        return change, pictures.of_decisions(folder, change.patches, review.decided(desk, change))
