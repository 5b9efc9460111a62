"""The demo's workspace. It is filled as a user would fill it, through uploads and jobs."""

import datetime
from pathlib import Path

from sqlalchemy import select

from sarcover.io.atomic import write_text
from sarcover.tasks.demo import LEGEND, Demo, later_scene
from sarcover.workspace import credentials, maps, models, scenes, stored
from sarcover.workspace.access import Desk
from sarcover.workspace.changes import watches
from sarcover.workspace.changes.forms import WatchDraft
from sarcover.workspace.errands import Errands
from sarcover.workspace.forms import Classification, Files, ModelImport, SceneDraft
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Model, Record, Scene

USER, AREA_CODE = "demo", "Simulated town"
DATES = datetime.date(2025, 4, 14), datetime.date(2026, 4, 9)


def fill(home: Workspace, request: Demo, made: Record) -> str:
    """`made` is the demo's outcome. Returns the path of a link that signs in. A worker must be running.

    A workspace that holds anything is left as it is.
    """
    errands = Errands(home, USER)
    with home.reading() as db:
        in_use = any(db.scalar(select(table.id).limit(1)) for table in (Scene, Model))
    if not in_use:
        first = Files(image=errands.upload(made["scene"]), labels=errands.upload(made["labels"]))
        later = Files(image=errands.upload(later_scene(request)))
        drafts = [
            SceneDraft(
                files=files, name=f"Town, {date:%B %Y}", date=date, area_code=AREA_CODE, answers={"legend": LEGEND}
            )
            for files, date in zip((first, later), DATES, strict=True)
        ]
        ids = errands.run(lambda desk: [scenes.add(desk, draft) for draft in drafts], "scene_id")
        form = Classification(model_id=_add_model(errands, ids[0], request, made), scene_ids=ids)
        errands.run(lambda desk: maps.classify(desk, form), "layer_id")
        # It finds the two maps, and compares them while the user looks round.
        watch = WatchDraft(area_code=AREA_CODE, model_id=form.model_id, threshold_ha=5, min_area_ha=0.2)
        with home.writing() as db:
            watches.add(Desk(home, db, errands.user), watch)
    with home.writing() as db:
        return credentials.link(db, errands.user, "enter")


def _add_model(errands: Errands, scene_id: str, request: Demo, made: Record) -> str:
    """The model has just been trained on this very scene, so it is imported with what was measured then."""
    form = ModelImport(upload_id=errands.upload(made["model_file"]), name="Town model")
    (id,) = errands.run(lambda desk: [models.bring_in(desk, form)], "model_id")
    with errands.home.writing() as db:
        model = db.get_one(Model, id)
        model.area_code, model.scene_ids, model.accuracy = AREA_CODE, [scene_id], models.accuracy_in(made)
        for report, name in (made["report"], stored.REPORT), (request.bare_report, stored.BARE_REPORT):
            write_text(
                errands.home.root / stored.file_of(model, name), Path(str(report)).read_text("utf-8"), overwrite=True
            )
    return id
