"""What users send to plan and run an experiment, and to keep one of its runs."""

from typing import Annotated, Literal

from pydantic import Field

from sarcover.workspace import limits
from sarcover.workspace.forms import Form, Id, Name, SceneIds

MOST_RUNS, MOST_LEGENDS = 24, 6


class ClassMerge(Form):
    """Classes that become one. With no `name`, their ground is left out."""

    name: Name | None = None
    class_ids: list[int] = Field(min_length=1, max_length=limits.CLASSES)


class LegendChoice(Form):
    """A built-in legend that the plan offers, or the labels' own with any `merges`."""

    built_in: Id | None = None
    merges: list[ClassMerge] = Field([], max_length=limits.CLASSES)


class ExperimentDraft(Form):
    """Every method runs with every set of features, set of sensors and legend: on each scene, or on all if `pool`.

    An empty set of sensors is all of them. `minutes` is the time that each run of a network may take.
    """

    scene_ids: SceneIds
    name: Name | None = None
    pool: bool = False
    presets: list[Id] = Field(["default"], max_length=MOST_RUNS)
    features: list[Id] = Field(["own"], max_length=MOST_RUNS)
    sensors: list[Annotated[list[Id], Field(max_length=limits.SENSORS)]] = Field([[]], max_length=2**limits.SENSORS)
    legends: list[LegendChoice] = Field([LegendChoice()], max_length=MOST_LEGENDS)
    folds: Literal[2, 3, 4, 5] = 5
    minutes: float = Field(10, ge=0.1, le=120)
    patch_px: int | None = Field(None, ge=8, le=512)
    force: bool = False


class KeptRun(Form):
    run: int = Field(1, ge=1, le=MOST_RUNS)
    name: Name | None = None
