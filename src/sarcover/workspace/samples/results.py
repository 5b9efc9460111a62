"""What users are sent of samples. None of it says which class the map gives a point."""

import datetime

from sarcover.workspace.results import Ring, Shown
from sarcover.workspace.samples.forms import Verdict

Range = tuple[float, float]


class SamplePlan(Shown):
    points: int


class SampleClass(Shown):
    id: int
    name: str
    colour: str


class Sample(Shown):
    """`answered` includes the points that are `unsure`. An estimate needs `needed` that are not."""

    id: str
    name: str
    created: datetime.datetime
    layer_id: str | None
    scene_id: str | None
    zones_name: str | None
    count: int
    answered: int
    unsure: int
    needed: int
    revision: int
    notes: list[str]


class SamplePoint(Shown):
    """`outline` is its pixel's."""

    outline: Ring
    answer: Verdict


class SamplePoints(Sample):
    classes: list[SampleClass]
    bounds: tuple[float, float, float, float]
    points: list[SamplePoint]


class EstimatedArea(Shown):
    """`area_ci95_ha` is the usual margin. The range is the one to quote: it allows for errors that no point met."""

    id: int
    name: str
    area_ha: float
    area_ci95_ha: float
    area_range_ha: Range
    mapped_ha: float | None
    points: int


class EstimatedZone(Shown):
    """One with too few points has no classes."""

    zone: str
    points: int
    classes: list[EstimatedArea]


class Estimate(Shown):
    """`covers` says which ground it is of."""

    approximate: bool
    covers: str
    points: int
    overall_accuracy: float | None
    overall_accuracy_range: Range | None
    legend: list[SampleClass]
    classes: list[EstimatedArea]
    zones: list[EstimatedZone] = []  # noqa: RUF012
