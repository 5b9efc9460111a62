"""What the API answers. Times are UTC, and places are longitude and latitude."""

import datetime
from typing import Generic, Literal, TypeVar

from sarcover.workspace.changes.results import Series
from sarcover.workspace.forms import Placement, Role, SceneKind, Scope, Zone
from sarcover.workspace.results import (
    Categories,
    Class,
    Findings,
    Fit,
    Hectares,
    LabelCheck,
    Preview,
    Question,
    Ramp,
    Ring,
    Sensor,
    Shown,
    StackPreview,
)
from sarcover.workspace.samples.results import Estimate

Item = TypeVar("Item")
Bounds = tuple[float, float, float, float]


class Problem(Shown):
    """Every refusal, in words for the user."""

    detail: str


class Page(Shown, Generic[Item]):
    items: list[Item]
    total: int


class Health(Shown):
    status: Literal["ok"] = "ok"


class User(Shown):
    id: str
    name: str
    role: Role
    status: Literal["waiting", "active", "disabled"]
    reason: str
    has_password: bool
    created: datetime.datetime


class Visit(Shown):
    """`csrf` goes in the header X-CSRF-Token of every request that changes something."""

    user: User | None = None
    csrf: str | None = None
    needs_setup: bool = False


class Link(Shown):
    """An address, relative to the server's, that works once."""

    path: str


class Token(Shown):
    id: str
    name: str
    scope: Scope
    created: datetime.datetime


class NewToken(Token):
    secret: str


class Preset(Shown):
    """One that `is_fusion` judges patches, and takes a choice of sensors."""

    key: str
    title: str
    description: str
    is_network: bool
    is_fusion: bool
    unavailable: str | None


class BaseMap(Shown):
    url: str
    credit: str


class About(Shown):
    """The first preset is the default. `suffixes` lists the files that each kind of upload may be."""

    version: str
    base_map: BaseMap | None
    presets: list[Preset]
    suffixes: dict[str, list[str]]
    upload_limit_bytes: int
    scenes_at_once: int
    sensors_in_stack: int


class Facets(Shown):
    """Of all that the user can see. `dates` are in order."""

    area_codes: list[str]
    dates: list[datetime.date]
    bounds: Bounds | None


class Upload(Shown):
    id: str
    name: str
    size: int
    offset: int


class Entry(Shown):
    id: str
    name: str
    owner: str
    mine: bool
    shared: bool
    area_code: str
    radar_band: str | None
    simulated: bool
    created: datetime.datetime


class Drawn(Entry):
    """`tiles` is an XYZ template, and is null until the image is placed. `picture` takes `&size=` up to 2048."""

    date: datetime.date | None
    footprint: Ring | None
    bounds: Bounds | None
    pixel_size_m: float | None
    placed_by_hand: bool
    opacity: float
    tiles: str | None
    picture: str
    notes: list[str]


class View(Shown):
    """One way to draw something, with `tiles` and a `picture` like its own. A `ramp` is its key."""

    key: str
    title: str
    tiles: str | None
    picture: str
    ramp: Ramp | None


class Doubt(Shown):
    """With no `share`, it could not be looked for, and `meaning` says why."""

    name: str
    colour: str
    share: float | None
    meaning: str


class Trust(Shown):
    """How much of a map is in doubt. Confidence is the chance of being right if it is `calibrated`, or else a score."""

    calibrated: bool
    least_confidence: float | None
    mean_confidence: float | None
    doubted_share: float
    doubts: list[Doubt]
    views: list[View]


class Layer(Drawn):
    """A map, or labels. `scene_id` is null where the user cannot see the scene.

    A presence model's map has a `likelihood`.
    """

    kind: Literal["labels", "map"]
    scene_id: str | None
    revision: int
    classes: list[Class]
    on_ground: bool
    likelihood: View | None
    trust: Trust | None


class Scene(Drawn):
    """`layers` are those that the user can see, newest first. The first of the `views` is the usual one.

    Only a stack has `sensors`. It cannot be moved, and only radar has polarisations and a radar band to edit.
    """

    kind: SceneKind
    views: list[View]
    sensors: list[Sensor]
    height: int
    width: int
    bands: list[str]
    polarisations: list[str | None]
    calibrated: bool
    mission: str | None
    has_georeference: bool
    placement: Placement
    placement_revision: int
    labelled: bool
    classified: bool
    layers: list[Layer]


class PlacementRevision(Shown):
    revision: int
    placement: Placement
    created: datetime.datetime


class Outline(Shown):
    """Where a draft placement would put an image. `footprint` starts at its top left corner."""

    footprint: Ring
    bounds: Bounds
    pixel_size_m: float
    tiles: str


class LayerRevision(Shown):
    revision: int
    change: str
    created: datetime.datetime


class BandValue(Shown):
    """An uncalibrated picture has a grey level from 0 to 1 in place of dB. In a stack, `sensor` is a title.

    An optical band has a `reflectance` from 0 to 1, or a plain `value` where its scale is unknown.
    """

    band: str
    sensor: str | None = None
    db: float | None = None
    grey: float | None = None
    reflectance: float | None = None
    celsius: float | None = None
    value: float | None = None


class ScenePoint(Shown):
    """Empty off the image and where it is missing."""

    values: list[BandValue]


class LayerPoint(Shown):
    """`confidence` is from 0 to 1, and `doubt` says why not to trust the class. A presence map has a `likelihood`."""

    found: Class | None = None
    confidence: float | None = None
    doubt: str | None = None
    likelihood: float | None = None


class ClassAccuracy(Shown):
    id: int
    precision: float | None
    recall: float | None
    status: str


class PresenceAccuracy(Shown):
    """Of the class Present. Where that is rare, overall accuracy flatters, and these are the figures to show."""

    precision: float | None
    recall: float | None
    f1: float | None
    auroc: float | None
    average_precision: float | None


class Accuracy(Shown):
    """On ground that the model had not seen. `split` says how that was chosen, and `unit` what was counted."""

    unit: str = "pixels"
    presence: PresenceAccuracy | None = None
    overall_accuracy: float | None
    mean_f1: float | None
    coverage: float | None
    split: str
    classes: list[ClassAccuracy]


class Model(Entry):
    """The classes' pixels are those that it was trained on. An imported model has no accuracy.

    `sensors` are the titles of those that it needs in a stack. A model of radar alone has none.
    """

    preset: str
    preset_title: str
    sensors: list[str]
    bands: list[str]
    pixel_size_m: float | None
    classes: list[Class]
    accuracy: Accuracy | None
    imported: bool
    notes: list[str]
    report: str
    download: str


class ZoneField(Shown):
    name: str
    values: list[str]


class Zones(Shown):
    """`fields` are those that sort the zones into a few kinds."""

    id: str
    name: str
    count: int
    fields: list[ZoneField]
    created: datetime.datetime


class ZoneShapes(Zones):
    zones: list[Zone]


class Download(Shown):
    title: str
    address: str


class Study(Shown):
    """`layer_id` and `scene_id` are what it was made from, while the user can see that."""

    id: str
    kind: Literal["leads", "vulnerability", "heat"]
    name: str
    created: datetime.datetime
    layer_id: str | None
    scene_id: str | None
    headline: str
    notes: list[str]
    report: str
    downloads: list[Download]


class StudyFindings(Study, Findings):
    pass


class Job(Shown):
    """`progress` is the share of the present `step`. The ids are those of what it made.

    A job that failed for want of an answer has `questions`, and one that `can_force` may be sent again with force.
    """

    id: str
    kind: str
    title: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    step: str
    progress: float | None
    error: str | None
    notes: list[str]
    created: datetime.datetime
    finished: datetime.datetime | None
    questions: list[Question] = []  # noqa: RUF012
    can_force: bool = False
    scene_id: str | None = None
    layer_id: str | None = None
    model_id: str | None = None
    zones_id: str | None = None
    study_id: str | None = None
    sample_id: str | None = None
    change_id: str | None = None
    experiment_id: str | None = None
    download: str | None = None
    preview: Preview | None = None
    stack: StackPreview | None = None
    fits: list[Fit] | None = None
    hectares: Hectares | None = None
    categories: Categories | None = None
    check: LabelCheck | None = None
    estimate: Estimate | None = None
    series: Series | None = None
