"""What the API answers. Times are UTC, and places are longitude and latitude."""

import datetime
from typing import Generic, Literal, TypeVar

from sarcover.workspace.forms import Placement, Role, Scope, Zone
from sarcover.workspace.results import Categories, Class, Fit, Hectares, LabelCheck, Preview, Question, Ring, Shown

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
    key: str
    title: str
    description: str
    is_network: bool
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


class Layer(Drawn):
    """A map, or labels. `scene_id` is null where the user cannot see the scene."""

    kind: Literal["labels", "map"]
    scene_id: str | None
    revision: int
    classes: list[Class]
    on_ground: bool


class Scene(Drawn):
    """`layers` are those that the user can see, newest first."""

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
    """An uncalibrated picture has a grey level from 0 to 1 in place of dB."""

    band: str
    db: float | None = None
    grey: float | None = None


class ScenePoint(Shown):
    """Empty off the image and where it is missing."""

    values: list[BandValue]


class LayerPoint(Shown):
    """`confidence` is the model's own score for the class, from 0 to 1. It is not calibrated."""

    found: Class | None = None
    confidence: float | None = None


class ClassAccuracy(Shown):
    id: int
    precision: float | None
    recall: float | None
    status: str


class Accuracy(Shown):
    """On ground that the model had not seen. `split` says how that was chosen."""

    overall_accuracy: float | None
    mean_f1: float | None
    coverage: float | None
    split: str
    classes: list[ClassAccuracy]


class Model(Entry):
    """The classes' pixels are those that it was trained on. An imported model has no accuracy."""

    preset: str
    preset_title: str
    bands: list[str]
    pixel_size_m: float | None
    classes: list[Class]
    accuracy: Accuracy | None
    imported: bool
    notes: list[str]
    report: str
    download: str


class Zones(Shown):
    id: str
    name: str
    count: int
    created: datetime.datetime


class ZoneShapes(Zones):
    zones: list[Zone]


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
    download: str | None = None
    preview: Preview | None = None
    fits: list[Fit] | None = None
    hectares: Hectares | None = None
    categories: Categories | None = None
    check: LabelCheck | None = None
