"""What the jobs that only answer a question give back."""

import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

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
    choices: list[Choice] = []  # noqa: RUF012
    found: str | None = None
    needed: bool = False
    advanced: bool = False


class ImagePreview(Shown):
    """`picture` is a data address. A vendor's product has none, and of a large image it shows only a part."""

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
    questions: list[Question] = []  # noqa: RUF012
    problem: str | None = None


class Fit(Shown):
    """Whether a model suits a scene. With `can_force`, the user may go ahead in spite of the `problem`."""

    scene_id: str
    problem: str | None = None
    can_force: bool = False
    notes: list[str] = []  # noqa: RUF012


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
