"""A workspace's folder and its database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import Any

from filelock import FileLock
from pydantic_core import from_json
from sqlalchemy import URL, create_engine, event
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.orm import Session

from sarcover.core.errors import InputError, OutputError

CATALOGUE = "catalogue.sqlite"
FOLDERS = "store", "uploads", "scratch"
BUSY_S = 30
NO_ROOM = "The server could not save this, as its disk is full or failing. Nothing was lost. Tell its administrator."


class Workspace:
    """`store` holds finished folders, which never change. `news` tells this process's worker to look for work."""

    def __init__(self, root: Path, create: bool = False) -> None:
        self.root, self.news = root.absolute(), Event()
        self.store, self.uploads, self.scratch = (self.root / name for name in FOLDERS)
        if not (self.root / CATALOGUE).exists():
            self._require_vacant(create)
        url = URL.create("sqlite", database=str(self.root / CATALOGUE))
        self.engine = create_engine(
            url, connect_args={"timeout": BUSY_S}, pool_size=16, max_overflow=-1, json_deserializer=from_json
        )
        event.listen(self.engine, "connect", _configure)
        try:
            # The folder's mode is what keeps the machine's other users out.
            self.root.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self.root / "migration.lock"):
                self._migrate()
            for name in FOLDERS:
                (self.root / name).mkdir(exist_ok=True)
        except OSError as error:
            raise OutputError(f"Cannot use {root} as a workspace: {error.strerror}.") from error
        except DatabaseError as error:
            raise InputError(f"Cannot open the catalogue in {root}: {error.orig}. Restore a backup.") from error

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False, autoflush=False) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One writer at a time, from its first read on. What the block did is on the disk when it ends."""
        try:
            with Session(self.engine, expire_on_commit=False) as db, db.begin():
                db.connection().exec_driver_sql("BEGIN IMMEDIATE")
                yield db
        except OperationalError as error:
            if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise OutputError(NO_ROOM) from error
            raise
        if db.info.get("news"):
            self.news.set()

    def empty_log(self) -> None:
        """The write-ahead log holds old versions of rows, such as a user's key that has since been erased."""
        with (
            closing(sqlite3.connect(self.root / CATALOGUE, timeout=0.2)) as database,
            suppress(sqlite3.OperationalError),
        ):
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _require_vacant(self, create: bool) -> None:
        if not create:
            raise InputError(
                f"{self.root} is no workspace. Give its folder as --workspace; `sarcover serve` makes one."
            )
        # Whatever the catalogue does not list is swept from a workspace, so it must not move in with other files.
        if self.root.is_dir() and any(entry.name != "migration.lock" for entry in self.root.iterdir()):
            raise InputError(f"{self.root} holds other files, and no catalogue. Give a new or empty folder.")
        if self.root.is_dir():
            self.root.chmod(0o700)

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", "sarcover.workspace:migrations")
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.engine.connect() as connection:
            stored = MigrationContext.configure(connection).get_current_revision()
        if stored not in (None, *known):
            raise InputError(
                f"The workspace has format {stored}, and this release reads up to {known[0]}. Upgrade sarcover. "
                "Nothing was changed."
            )
        if stored != known[0]:
            with self.writing() as db:
                config.attributes["connection"] = db.connection()
                command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, record: Any) -> None:
    # Left to itself, sqlite3 would begin a transaction only at the first write.
    connection.isolation_level = None
    for pragma in "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=FAST":
        connection.execute(f"PRAGMA {pragma}")
