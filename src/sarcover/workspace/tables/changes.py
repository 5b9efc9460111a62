"""Change between dates, and watched areas."""

import datetime
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from sarcover.workspace.tables.catalogue import Owned, Record, Row, link


class Watch(Owned):
    """A model, and perhaps a boundary, bound to an area code. `boundary` holds the zones' name and bounds.

    It sends one job at a time, for the step `job_key`, and is `due` until it has none left to send. `tried` has
    each step that it will not take again by itself, with what to say if the step's result is not there.
    """

    __tablename__, noun = "watches", "watch"
    area_code: Mapped[str]
    model_id: Mapped[str | None] = link("models", "SET NULL")
    zones_id: Mapped[str | None] = link("zones", "SET NULL")
    boundary: Mapped[Record | None]
    threshold_ha: Mapped[float]
    class_id: Mapped[int | None]
    min_area_ha: Mapped[float | None]
    since: Mapped[datetime.date | None]
    with_shared: Mapped[bool]
    with_doubted: Mapped[bool]
    due: Mapped[bool] = mapped_column(index=True)
    job_id: Mapped[str | None] = link("jobs", "SET NULL")
    job_key: Mapped[str | None]
    tried: Mapped[Record] = mapped_column(default=dict)


class Change(Owned):
    """A comparison of two dates. It is never shared, and outlives what it compared.

    `dates` holds the name, the date, the ids and the grid of each, as they were. The rest of the figures are in
    `findings`. `tally` has the patches and the hectares of each decision, as of `revision`.
    One that a watch made for its step `key` has the hectares that count towards the threshold, as `watched_ha`.
    """

    __tablename__, noun = "changes", "comparison"
    __table_args__ = (Index(None, "owner_id", "created"),)
    name: Mapped[str]
    kind: Mapped[str]
    folder: Mapped[str]
    dates: Mapped[list[Any]] = mapped_column(deferred=True)
    before_date: Mapped[datetime.date | None]
    after_date: Mapped[datetime.date | None]
    zones_id: Mapped[str | None] = link("zones", "SET NULL")
    simulated: Mapped[bool]
    by_hand: Mapped[bool]
    changed_ha: Mapped[float | None]
    caution: Mapped[str | None]
    patches: Mapped[int]
    waiting: Mapped[int]
    tally: Mapped[Record] = mapped_column(default=dict)
    revision: Mapped[int] = mapped_column(default=0)
    findings: Mapped[Record] = mapped_column(deferred=True)
    notes: Mapped[list[Any]] = mapped_column(deferred=True)
    watch_id: Mapped[str | None] = link("watches", "SET NULL")
    key: Mapped[str | None]
    watched_ha: Mapped[float | None]
    dismissed: Mapped[bool] = mapped_column(default=False)


class ChangePatch(Row):
    """One piece of changed ground. They are numbered from 1, largest first, and `window` is round its pixels."""

    __tablename__ = "change_patches"
    __table_args__ = (Index(None, "change_id", "number", unique=True),)
    change_id: Mapped[str] = link("changes", index=False)
    number: Mapped[int]
    what: Mapped[str]
    area_ha: Mapped[float | None]
    pixels: Mapped[int]
    change_db: Mapped[float | None]
    window: Mapped[list[Any]]
    decision: Mapped[str] = mapped_column(default="waiting")
    decided: Mapped[datetime.datetime | None]
