"""Plans and experiments, as users are sent them."""

import datetime

from pydantic import Field

from sarcover.workspace.results import Choice, Shown


class PlainClass(Shown):
    id: int
    name: str
    colour: str


class Offer(Choice):
    help: str


class SensorSet(Shown):
    names: list[str]
    title: str


class ExperimentPlan(Shown):
    """What can be chosen for these scenes, and what the present choices come to. With a `problem`, it cannot run.

    Unless `is_exact`, some of the `runs` may turn out to be one. `legends` are built-in ones that merge the `classes`.
    """

    classes: list[PlainClass] = Field(default_factory=list)
    legends: list[Offer] = Field(default_factory=list)
    features: list[Offer]
    sensors: list[SensorSet] = Field(default_factory=list)
    runs: int = 0
    is_exact: bool = True
    most_runs: int
    most_legends: int
    network_minutes: float = 0
    problem: str | None = None


class Measured(Shown):
    """A figure and its 95% interval. Either is null where the ground cannot give it."""

    value: float | None
    interval: tuple[float, float] | None


class RunClass(PlainClass):
    """`figures` go with the experiment's `class_columns`, and `tested` counts its test pixels or patches."""

    status: str
    tested: int
    figures: list[Measured]


class RunMap(Shown):
    """The held-out map of one scene. The scene and its labels have tiles for as long as the user can see them."""

    scene: str
    bounds: tuple[float, float, float, float]
    placed: bool
    class_tiles: str
    error_tiles: str
    scene_tiles: str | None
    label_tiles: str | None
    class_file: str
    error_file: str


class ExperimentRun(Shown):
    """`figures` go with its contest's `columns`. It trails the best by `gap`, which is noise up to `margin`."""

    number: int
    title: str
    detail: str
    figures: list[Measured]
    coverage: float | None
    verdict: str
    gap: float | None
    margin: float | None
    classes: list[RunClass]
    maps: list[RunMap] = Field(default_factory=list)


class ExperimentContest(Shown):
    """Runs that can be ranked against each other, best first, by the first of the `columns`."""

    title: str
    columns: list[str]
    unit: str
    runs: list[ExperimentRun]


class ExperimentFindings(Shown):
    """`cautions` must be shown with them. `flattery` is the one that goes with keeping a run."""

    split: str
    contests: list[ExperimentContest]
    class_columns: list[str]
    error_classes: list[PlainClass]
    cautions: list[str]
    flattery: str
    methods: str


class Experiment(Shown):
    id: str
    name: str
    created: datetime.datetime
    headline: str
    simulated: bool
    notes: list[str]


class ExperimentResults(Experiment, ExperimentFindings):
    report: str
