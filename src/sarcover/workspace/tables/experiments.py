"""Experiments."""

from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from sarcover.workspace.tables.catalogue import Owned, Record


class Experiment(Owned):
    """A comparison of runs. It is never shared, and outlives its scenes.

    `order` is its job's, from which a run can be trained again. `runs` has each one's settings and files.
    """

    __tablename__, noun = "experiments", "experiment"
    name: Mapped[str]
    folder: Mapped[str]
    headline: Mapped[str]
    simulated: Mapped[bool]
    notes: Mapped[list[Any]]
    order: Mapped[Record] = mapped_column(deferred=True)
    runs: Mapped[list[Any]] = mapped_column(deferred=True)
    findings: Mapped[Record] = mapped_column(deferred=True)
