"""What users are sent of change."""

import datetime
from typing import Literal

from sarcover.workspace.changes.forms import Decision, WatchDraft
from sarcover.workspace.results import Figure, Shown

Bounds = tuple[float, float, float, float]


class Key(Shown):
    """A name, and the colour that it is drawn in."""

    name: str
    colour: str


class Tally(Shown):
    """Hectares are null where the images have no place on the map."""

    patches: int = 0
    area_ha: float | None = None
    pixels: int = 0


class ChangeKind(Tally):
    """All the patches that changed in one way."""

    what: str
    colour: str


class FromTo(Shown):
    """`amounts` has a row for each class at the first date and a column for each at the second."""

    classes: list[Key]
    unit: Literal["ha", "pixels"]
    amounts: list[list[float]]


class Change(Shown):
    """A comparison of two dates. `caution` must be shown with its hectares.

    `flag` is `open` from when a watch finds more than its threshold, until it is dismissed or all is reviewed.
    """

    id: str
    name: str
    kind: Literal["scenes", "maps"]
    created: datetime.datetime
    before_date: datetime.date | None
    after_date: datetime.date | None
    simulated: bool
    approximate: bool
    changed_ha: float | None
    patches: int
    waiting: int
    revision: int
    confirmed: Tally
    rejected: Tally
    caution: str | None
    watch_id: str | None
    watched_ha: float | None
    flag: Literal["open", "dismissed", "reviewed"] | None


class Look(Shown):
    """One way to see a patch at both dates, and how to read it."""

    key: Literal["image", "classes"]
    title: str
    help: str


class ChangeDetail(Change):
    """`picture` shows all of it, and `tiles` is an XYZ template. Both take `?view=decisions`.

    `looks` are those that the user can still see. `backdrop` is the tiles of the second date's scene.
    """

    before_name: str
    after_name: str
    figures: list[Figure]
    kinds: list[ChangeKind]
    from_to: FromTo | None
    decisions: list[Key]
    notes: list[str]
    bounds: Bounds | None
    zones_id: str | None
    tiles: str | None
    backdrop: str | None
    picture: str
    looks: list[Look]
    report: str
    table: str
    raster: str


class ChangedPatch(Shown):
    """`pictures` is an address that takes `/before.png`, `/after.png` or `/outline.png`.

    They show `across_m` of ground, or with `?wide=true`, `wide_m`. `backed` says whether the radar changed there
    too, where a watch has looked.
    """

    number: int
    what: str
    area_ha: float | None
    pixels: int
    change_db: float | None
    backed: bool | None
    decision: Decision
    bounds: Bounds | None
    across_m: float | None
    wide_m: float | None
    pictures: str


class SeriesSource(Shown):
    """A model that has mapped the area. `like_id` is one of its maps."""

    like_id: str
    title: str
    dates: int


class SeriesDate(Shown):
    """`area_ha` follows the series' classes. `maps` are the names of those that were joined."""

    date: datetime.date
    area_ha: list[float]
    maps: list[str]


class Series(Shown):
    """Hectares by class and date, all on the `ground_ha` that every date maps, and all by the model of `like_id`.

    `cautions` must be shown with it, and `left_out` says what is not in it, and why.
    """

    like_id: str
    sources: list[SeriesSource]
    classes: list[Key]
    dates: list[SeriesDate]
    ground_ha: float
    approximate: bool
    cautions: list[str]
    left_out: list[str]


class Observation(Shown):
    """One scene under a watch. `remark` says why it has no `change`, unless it is still `waiting` or `working`."""

    scene_id: str
    name: str
    date: datetime.date | None
    state: Literal["waiting", "working", "compared", "first", "skipped", "problem"]
    remark: str | None
    change: Change | None


class Watch(Shown):
    """With a `problem`, it does nothing until that is mended. `problems` counts the scenes that have their own."""

    id: str
    settings: WatchDraft
    model_name: str | None
    class_name: str | None
    boundary_name: str | None
    problem: str | None
    scenes: int
    latest: datetime.date | None
    pending: int
    problems: int
    flagged: int


class WatchDetail(Watch):
    """`observations` are newest first, after those that have no date. `like_id` is one of its maps."""

    like_id: str | None
    observations: list[Observation]


class Flags(Shown):
    """The `count` of open flags, and how many watches are `troubled`: stopped, or unable to take a scene."""

    count: int
    troubled: int
