"""The demo's workspace. It is filled as a user would fill it, through uploads and jobs."""

import datetime
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from sarcover import engine
from sarcover.core.errors import SarcoverError
from sarcover.io.atomic import PathLike, write_text
from sarcover.tasks.demo import LEGEND, Demo, later_scene
from sarcover.workspace import accounts, credentials, models, scenes, stored, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import Classification, Files, ModelImport, SceneDraft, UploadDraft
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import ACTIVE, Job, Model, Record, Scene, User

USER, AREA_CODE = "demo", "Simulated town"
DATES = datetime.date(2025, 4, 14), datetime.date(2026, 4, 9)


def fill(home: Workspace, request: Demo, made: Record) -> str:
    """`made` is the demo's outcome. Returns the path of a link that signs in. A worker must be running.

    A workspace that holds anything is left as it is.
    """
    with home.writing() as db:
        user = accounts.named(db, USER) or accounts.add(db, USER, role="admin", status="active")
        in_use = any(db.scalar(select(table.id).limit(1)) for table in (Scene, Model))
    if not in_use:
        first = Files(image=_upload(home, user, made["scene"]), labels=_upload(home, user, made["labels"]))
        later = Files(image=_upload(home, user, later_scene(request)))
        drafts = [
            SceneDraft(
                files=files, name=f"Town, {date:%B %Y}", date=date, area_code=AREA_CODE, answers={"legend": LEGEND}
            )
            for files, date in zip((first, later), DATES, strict=True)
        ]
        ids = _run(home, user, lambda desk: [scenes.add(desk, draft) for draft in drafts], "scene_id")
        form = Classification(model_id=_add_model(home, user, ids[0], request, made), scene_ids=ids)
        _run(home, user, lambda desk: models.classify(desk, form), "layer_id")
    with home.writing() as db:
        return credentials.link(db, user, "enter")


def _add_model(home: Workspace, user: User, scene_id: str, request: Demo, made: Record) -> str:
    """The model has just been trained on this very scene, so it is imported with what was measured then."""
    form = ModelImport(upload_id=_upload(home, user, made["model_file"]), name="Town model")
    (id,) = _run(home, user, lambda desk: [models.bring_in(desk, form)], "model_id")
    with home.writing() as db:
        model = db.get_one(Model, id)
        model.area_code, model.scene_ids, model.accuracy = AREA_CODE, [scene_id], models.accuracy_in(made)
        for report, name in (made["report"], stored.REPORT), (request.bare_report, stored.BARE_REPORT):
            write_text(home.root / stored.file_of(model, name), Path(str(report)).read_text("utf-8"), overwrite=True)
    return id


def _upload(home: Workspace, user: User, file: PathLike) -> str:
    path = Path(file)
    with home.writing() as db:
        upload = uploads.begin(Desk(home, db, user), UploadDraft(name=path.name, size=path.stat().st_size))
    with closing(uploads.Receiver(home, upload)) as receiver:
        receiver.open(0)
        receiver.write(path.read_bytes())
        receiver.acknowledge()
    return upload.id


def _run(home: Workspace, user: User, send: Callable[[Desk], list[Job]], key: str) -> list[str]:
    """Send jobs, wait for them, and return one id from each outcome."""
    with home.writing() as db:
        jobs = send(Desk(home, db, user))
    found, started = [], time.monotonic()
    for job in jobs:
        while job.status in ACTIVE:
            time.sleep(0.1)
            engine.current().report(job.title, round(100 * (job.progress or 0)), 100, started)
            with home.reading() as db:
                job = db.get_one(Job, job.id)
        if job.status != "done":
            raise SarcoverError(f"The demo's job “{job.title}” did not finish. {job.error or ''}")
        found.append(job.outcome[key])
    return found
