"""What jobs find out, as users are sent it."""

import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from sarcover.workspace.forms import SensorKind

Ring = list[tuple[float, float]]


class Shown(BaseModel):
    """Something that users are sent. Every field is always present."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True, from_attributes=True)


class Class(Shown):
    id: int
    name: str
    colour: str
    pixels: int


class Choice(Shown):
    value: str
    label: str


class Question(Shown):
    """One with no `choices` takes text. An empty answer leaves it to sarcover, and `found` says what that gave.

    `needed` marks those that could settle the problem, and `advanced` those that few users need see.
    """

    key: str
    about: Literal["image", "product", "labels", "zones"]
    title: str
    help: str
    choices: list[Choice] = []
    found: str | None = None
    needed: bool = False
    advanced: bool = False


class ImagePreview(Shown):
    """`picture` is a data address. A radar product has none, and of a large image it shows only a part."""

    kind: SensorKind = "sar"
    is_product: bool = False
    height: int
    width: int
    pixel_size_m: float | None = None
    has_georeference: bool
    footprint: Ring | None = None
    bands: list[str]
    polarisations: list[str | None]
    radar_band: str | None = None
    date: datetime.date | None = None
    mission: str | None = None
    picture: str | None = None
    picture_is_part: bool = False


class LabelsPreview(Shown):
    """`picture` lies exactly over the image's. `on_ground` labels stay put when the image is moved."""

    classes: list[Class]
    unlabelled_pixels: int
    on_ground: bool
    picture: str


class Preview(Shown):
    """With a `problem`, the files cannot be added until an answer or a file is changed."""

    image: ImagePreview | None = None
    labels: LabelsPreview | None = None
    questions: list[Question] = []
    problem: str | None = None


class Ramp(Shown):
    """`colours` are spread evenly from `low` to `high`, as #rrggbbaa."""

    colours: list[str]
    low: float
    high: float
    unit: Literal["celsius", "likelihood", "confidence"]
    threshold: float | None = None


class Sensor(Shown):
    """One image in a stack, which was moved by `east_m` and `north_m`. `alignment` says so, and why, in a sentence.

    `scene_name` is for the stack's owner.
    """

    name: str
    title: str
    kind: SensorKind
    scene_name: str | None
    band_count: int
    pixel_size_m: float
    east_m: float
    north_m: float
    shift: Literal["reference", "corrected", "aligned", "unclear", "given"]
    alignment: str


class StackPreview(Shown):
    """With a `problem`, the scenes cannot be stacked, and there are no sensors."""

    sensors: list[Sensor] = []
    footprint: Ring | None = None
    problem: str | None = None


class Figure(Shown):
    """One result, written out, and what it means."""

    label: str
    value: str
    help: str = ""


class StudyTable(Shown):
    """`rows` are the first of `total`."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    total: int


class Lead(Shown):
    """`polygons` are as the coordinates of a GeoJSON MultiPolygon, and `point` lies within them."""

    rank: int
    area_ha: float
    mean_likelihood: float
    point: tuple[float, float]
    bounds: tuple[float, float, float, float]
    polygons: list[list[Ring]]


class Findings(Shown):
    """`caution` must be shown with them. `leads` are the best of `lead_count`."""

    caution: str
    figures: list[Figure] = []
    tables: list[StudyTable] = []
    leads: list[Lead] = []
    lead_count: int = 0


class Fit(Shown):
    """Whether a model suits a scene. With `can_force`, the user may go ahead in spite of the `problem`."""

    scene_id: str
    problem: str | None = None
    can_force: bool = False
    notes: list[str] = []


class ClassArea(Shown):
    id: int
    name: str
    area_ha: float | None
    pixels: float
    share: float | None


class ZoneAreas(Shown):
    zone: str
    area_ha: float | None
    missing_ha: float | None
    classes: list[ClassArea]


class Hectares(Shown):
    """They are `approximate` where the image was placed by hand, and null where it is not placed."""

    approximate: bool
    zones: list[ZoneAreas]


class Category(Shown):
    """A kind of ground in a source of labels, with the class that it most likely belongs to, if any."""

    code: str
    name: str
    pixels: int
    class_name: str | None
    colour: str | None


class Categories(Shown):
    """With a `problem`, there are none until an answer or a file is changed.

    `scheme` names the nomenclature, where it was recognised. With `predicted`, the source is a model's map or holds
    accepted predictions, and that ground is marked so.
    """

    categories: list[Category] = []
    scheme: str | None = None
    predicted: bool = False
    questions: list[Question] = []
    problem: str | None = None


class Dispute(Shown):
    """A labelled area that a model which had not seen it takes for `other_id`. `doubt` runs from 0 to 1."""

    class_id: int
    other_id: int
    doubt: float
    pixels: int
    point: tuple[float, float]
    bounds: tuple[float, float, float, float]


class Confusion(Shown):
    """Two classes that are mistaken for one another on `share` of their ground, and the accuracy if they were one."""

    class_id: int
    other_id: int
    share: float
    merged_accuracy: float


class LabelCheck(Shown):
    """Of the labels at `revision`. The worst come first. `accuracy` is a quick model's, on areas it had not seen."""

    revision: int
    accuracy: float | None
    areas: int
    disputes: list[Dispute]
    confusions: list[Confusion]
