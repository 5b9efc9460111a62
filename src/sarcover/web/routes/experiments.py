"""Experiments: comparing scenes, methods, features and legends on the same ground."""

from typing import Annotated, Literal

from fastapi import APIRouter, BackgroundTasks, Query, Request, Response
from fastapi.responses import FileResponse

from sarcover.web import present, schemas
from sarcover.web.downloads import download
from sarcover.web.gate import Signed
from sarcover.web.routes.pictures import PNG, Index, Zoom, png
from sarcover.workspace import stored, sweep
from sarcover.workspace.access import Desk
from sarcover.workspace.experiments import forms, planning, results, runs
from sarcover.workspace.tables.experiments import Experiment

router = APIRouter(prefix="/experiments")
RunNumber = Annotated[int, Query(ge=1)]
ScenePosition = Annotated[int, Query(ge=0, description="Among the run's own scenes.")]


@router.get("")
def list_experiments(caller: Signed) -> list[results.Experiment]:
    with caller.reading() as desk:
        return [results.Experiment.model_validate(row) for row in runs.own(desk)]


@router.post("/plans")
def plan_experiment(caller: Signed, form: forms.ExperimentDraft) -> results.ExperimentPlan:
    """What can be chosen, and how many runs the choices make. Nothing is run."""
    with caller.reading() as desk:
        return planning.plan(desk, form)


@router.post("", status_code=202)
def start_experiment(caller: Signed, form: forms.ExperimentDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, planning.start(desk, form))


@router.get("/{experiment_id}")
def read_experiment(caller: Signed, experiment_id: str) -> results.ExperimentResults:
    with caller.reading() as desk:
        row = desk.own(Experiment, experiment_id)
        listed, report = dict(results.Experiment.model_validate(row)), f"/api/experiments/{row.id}/report"
        found = results.ExperimentResults(**listed, **row.findings, report=report)
        for run in (run for contest in found.contests for run in contest.runs):
            run.maps = [_map(desk, row, run.number, at) for at in range(len(row.runs[run.number - 1]["scenes"]))]
        return found


@router.delete("/{experiment_id}", status_code=204)
def delete_experiment(caller: Signed, experiment_id: str, later: BackgroundTasks) -> None:
    """The models that were kept from it stay."""
    with caller.writing() as desk:
        desk.db.delete(desk.own(Experiment, experiment_id))
    later.add_task(sweep.clear_files, caller.home)


@router.post("/{experiment_id}/models", status_code=202)
def keep_run(caller: Signed, experiment_id: str, form: forms.KeptRun) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, runs.keep(desk, desk.own(Experiment, experiment_id), form))


@router.get("/{experiment_id}/report", response_class=FileResponse)
def read_experiment_report(caller: Signed, experiment_id: str) -> FileResponse:
    with caller.reading() as desk:
        row = desk.own(Experiment, experiment_id)
    return download(caller.home.store / row.folder / stored.REPORT, f"{row.name} report.html", inline=True)


@router.get("/{experiment_id}/map", response_class=FileResponse)
def download_held_out_map(
    caller: Signed,
    experiment_id: str,
    run: RunNumber = 1,
    scene: ScenePosition = 0,
    view: Literal["classes", "errors"] = "classes",
) -> FileResponse:
    with caller.reading() as desk:
        row = desk.own(Experiment, experiment_id)
        folder = runs.sheet(desk, row, run, scene).files[view]["folder"]
    return download(caller.home.store / row.folder / folder / stored.CLASSES, f"{row.name} {folder}.tif")


@router.get("/{experiment_id}/tiles/{z}/{x}/{y}.png", **PNG)
def experiment_tile(
    caller: Signed,
    request: Request,
    experiment_id: str,
    z: Zoom,
    x: Index,
    y: Index,
    run: RunNumber = 1,
    scene: ScenePosition = 0,
    view: runs.View = "classes",
) -> Response:
    with caller.reading() as desk:
        row = desk.own(Experiment, experiment_id)
        runs.require_seen(sheet := runs.sheet(desk, row, run, scene), view)
    return png(request, row.id, lambda: runs.tile(caller.home, row, sheet, view, z, x, y))


def _map(desk: Desk, row: Experiment, run: int, scene: int) -> results.RunMap:
    sheet, address, query = runs.sheet(desk, row, run, scene), f"/api/experiments/{row.id}", f"?run={run}&scene={scene}"
    tiles, file = f"{address}/tiles/{{z}}/{{x}}/{{y}}.png{query}&view=", f"{address}/map{query}&view="
    return results.RunMap(
        scene=sheet.name,
        bounds=sheet.place["bounds"],
        placed=sheet.place["placed"],
        class_tiles=f"{tiles}classes",
        error_tiles=f"{tiles}errors",
        scene_tiles=sheet.scene and f"{tiles}scene",
        label_tiles=sheet.labels and f"{tiles}labels",
        class_file=f"{file}classes",
        error_file=f"{file}errors",
    )
