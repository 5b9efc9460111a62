"""The demo's workspace. It is filled as a user would fill it, through uploads and jobs."""

import datetime
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from sarcover import engine
from sarcover.core.errors import SarcoverError
from sarcover.workspace import accounts, credentials, models, scenes, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import Classification, Files, SceneDraft, Training, UploadDraft
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import ACTIVE, Job, Model, Scene, User

USER, AREA_CODE = "demo", "Simulated town"
DATES = datetime.date(2025, 4, 14), datetime.date(2026, 4, 9)


def fill(home: Workspace, first: Path, labels: Path, later: Path) -> str:
    """Returns the path of a link that signs in. A worker must be running. What a user has stored there stays."""
    with home.writing() as db:
        user = accounts.named(db, USER) or accounts.add(db, USER, role="admin", status="active")
        in_use = any(db.scalar(select(table.id).limit(1)) for table in (Scene, Model))
    if not in_use:
        files = (
            Files(image=_upload(home, user, first), labels=_upload(home, user, labels)),
            Files(image=_upload(home, user, later)),
        )
        drafts = [
            SceneDraft(
                files=own,
                name=f"Town, {date:%B %Y}",
                date=date,
                area_code=AREA_CODE,
                answers={"legend": "urban-atlas-7"},
            )
            for own, date in zip(files, DATES, strict=True)
        ]
        ids = _run(home, user, lambda desk: [scenes.add(desk, draft) for draft in drafts], "scene_id")
        training = Training(scene_ids=ids[:1], name="Town model", folds=3)
        (model_id,) = _run(home, user, lambda desk: [models.train(desk, training)], "model_id")
        _run(
            home, user, lambda desk: models.classify(desk, Classification(model_id=model_id, scene_ids=ids)), "layer_id"
        )
    with home.writing() as db:
        return credentials.link(db, user, "enter")


def _upload(home: Workspace, user: User, path: Path) -> str:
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
