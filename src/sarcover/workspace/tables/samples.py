"""Samples for area estimates."""

from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from sarcover.workspace.tables.catalogue import Owned, Record, Row, link


class Sample(Owned):
    """Random points to check a map by. It is never shared, and outlives the map, so that it can judge the next one.

    `design` has the points' `rows` and `cols` on `grid`, their `strata`, the strata's `areas`, and the `zones` that
    they were drawn in. No part of it is ever sent but the places. `revision` counts the changes to its answers.
    """

    __tablename__, noun = "samples", "sample"
    name: Mapped[str]
    layer_id: Mapped[str | None] = link("layers", "SET NULL")
    scene_id: Mapped[str | None] = link("scenes", "SET NULL")
    zones_name: Mapped[str | None]
    grid: Mapped[str]
    legend: Mapped[Record]
    count: Mapped[int]
    revision: Mapped[int] = mapped_column(default=0)
    notes: Mapped[list[Any]]
    design: Mapped[Record] = mapped_column(deferred=True)


class Answer(Row):
    """`point` counts from 0. With no `class_id`, the class could not be told."""

    __tablename__ = "sample_answers"
    __table_args__ = (Index(None, "sample_id", "point", unique=True),)
    sample_id: Mapped[str] = link("samples", index=False)
    point: Mapped[int]
    class_id: Mapped[int | None]
