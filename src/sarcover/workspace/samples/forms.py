"""What users send about samples."""

from typing import Annotated, Literal

from pydantic import Field

from sarcover.workspace.forms import Answers, Form, Id, Name, Threshold

MOST_POINTS = 5000
ClassId = Annotated[int, Field(gt=-(2**31), lt=2**31)]
# A class, or that it cannot be told, or nothing yet.
Verdict = ClassId | Literal["unsure"] | None


class SampleDraft(Form):
    """`precision` is the wanted 95% margin of each class, as a share of all the ground.

    With `of_class`, it is that class's margin, as a share of its own area. `points` takes its place.
    """

    layer_id: Id
    zones_id: Id | None = None
    precision: Threshold | None = None
    of_class: ClassId | None = None
    points: Annotated[int, Field(ge=2, le=MOST_POINTS)] | None = None
    accuracy: Threshold | None = None


class MorePoints(Form):
    points: Annotated[int, Field(ge=2, le=MOST_POINTS)]


class SampleImport(Form):
    """Points that record no strata are taken as drawn within the map's classes, inside the zones if any are given."""

    layer_id: Id
    upload_id: Id
    zones_id: Id | None = None
    answers: Answers = {}  # noqa: RUF012


class PointAnswer(Form):
    """`point` counts from 0. `was` is the answer that the sender last saw there."""

    point: Annotated[int, Field(ge=0, lt=MOST_POINTS)]
    answer: Verdict
    was: Verdict = None


class SampleClassDraft(Form):
    name: Name


class EstimateDraft(Form):
    """The map may be any of the same ground."""

    layer_id: Id
    zones_id: Id | None = None


class EstimateExport(EstimateDraft):
    format: Literal["report", "table"]


class PointsExport(Form):
    format: Literal["gpkg", "csv", "geojson"]
