"""Using a workspace from inside its own process, through the same uploads and jobs as a browser."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from sarcover import engine
from sarcover.core.errors import SarcoverError
from sarcover.io.atomic import PathLike
from sarcover.workspace import accounts, uploads
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import UploadDraft
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import ACTIVE, Job


class Errands:
    """For a user who comes by a link, and who is made if need be. A worker must be running."""

    def __init__(self, home: Workspace, name: str) -> None:
        with home.writing() as db:
            role = "admin" if accounts.needs_setup(db) else "member"
            self.home, self.user = home, accounts.named(db, name) or accounts.add(db, name, role=role, status="active")

    def upload(self, file: PathLike, name: str | None = None) -> str:
        path, home = Path(file), self.home
        with home.writing() as db:
            draft = UploadDraft(name=name or path.name, size=path.stat().st_size)
            upload = uploads.begin(Desk(home, db, self.user), draft)
        with closing(uploads.Receiver(home, upload)) as receiver, path.open("rb") as content:
            receiver.open(0)
            for chunk in iter(partial(content.read, 2**22), b""):
                receiver.write(chunk)
            receiver.acknowledge()
        return upload.id

    def run(self, send: Callable[[Desk], list[Job]], key: str) -> list[str]:
        """Send jobs, wait for them, and return one id from each outcome."""
        with self.home.writing() as db:
            jobs = send(Desk(self.home, db, self.user))
        found, started = [], time.monotonic()
        for job in jobs:
            while job.status in ACTIVE:
                time.sleep(0.1)
                engine.current().report(job.title, round(100 * (job.progress or 0)), 100, started)
                with self.home.reading() as db:
                    job = db.get_one(Job, job.id)
            if job.status != "done":
                raise SarcoverError(f"The job “{job.title}” did not finish. {job.error or ''}")
            found.append(job.outcome[key])
        return found
