"""What users send. A form holds ids and plain values, and never a path or an address."""

import datetime
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from sarcover.core.legend import tidy
from sarcover.core.text import printable
from sarcover.workspace import limits

_PART = r"(\d+(?:\.\d+)?)"
_DEGREES = re.compile(
    rf"([nsew]?) ?([-+]?){_PART}(?:(?: ?[°º] ?| ){_PART}(?:(?: ?['\u2032\u2019] ?| ){_PART})?)?"
    r"[ °º'\"\u2032\u2033\u2019\u201d]*([nsew]?)"
)


def _line(value: Any) -> Any:
    return tidy(printable(value)) if isinstance(value, str) else value


def _degrees(sides: str, most: int) -> BeforeValidator:
    """Reads 52.1, 52,1, 52.1 N and 52°06'00"N. `sides` are the letters for positive and negative."""

    def read(value: Any) -> float:
        text = f"{value:.12f}" if isinstance(value, float) else str(value)[:60]
        match = _DEGREES.fullmatch(tidy(text).lower().replace(",", ".").replace("\u2212", "-"))
        before, sign, whole, minutes, seconds, after = match.groups("") if match else [""] * 6
        side, parts = before + after, [float(part or 0) for part in (whole, minutes, seconds)]
        angle = parts[0] + parts[1] / 60 + parts[2] / 3600
        unclear = side not in ("", *sides) or (side and sign) or (minutes and "." in whole) or max(parts[1:]) >= 60
        if not match or unclear or angle > most:
            raise ValueError(
                f"{text!r} is not in degrees from -{most} to {most}. Write it like 52.1 or 52°06'{sides[0].upper()}"
            )
        return -angle if sign == "-" or side == sides[1] else angle

    return BeforeValidator(read, json_schema_input_type=float | str)


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


Id = Annotated[str, StringConstraints(max_length=64)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_LETTERS), BeforeValidator(_line)]
Line = Annotated[str, StringConstraints(max_length=limits.NAME_LETTERS), BeforeValidator(_line)]
Password = Annotated[str, StringConstraints(min_length=10, max_length=200)]
Colour = Annotated[str, StringConstraints(pattern="^#[0-9a-fA-F]{6}$", to_lower=True)]
Opacity = Annotated[float, Field(ge=0, le=1)]
SceneIds = Annotated[list[Id], Field(min_length=1, max_length=limits.SCENES_AT_ONCE), AfterValidator(_distinct)]
RadarBand = Literal["P", "L", "S", "C", "X", "Ku", "K", "Ka"]
Polarisation = Literal["HH", "HV", "VH", "VV"]
Polarisations = Annotated[list[Polarisation | None], Field(max_length=limits.BANDS)]
Answers = Annotated[dict[Id, Annotated[str, StringConstraints(max_length=500)]], Field(max_length=50)]
SensorKind = Literal["sar", "optical", "hyperspectral", "temperature"]
SceneKind = Literal[SensorKind, "stack"]
Role = Literal["admin", "member"]
Scope = Literal["full", "tiles"]
Latitude = Annotated[float, _degrees("ns", 90)]
Longitude = Annotated[float, _degrees("ew", 180)]
Threshold = Annotated[float, Field(gt=0, lt=1)]
Position = tuple[Annotated[float, Field(ge=-540, le=540)], Annotated[float, Field(ge=-90, le=90)]]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def changes(self) -> dict[str, Any]:
        """The fields that were sent."""
        return {name: getattr(self, name) for name in self.model_fields_set}


class SignIn(Form):
    name: Line
    password: str = Field(max_length=200)


class AccessRequest(Form):
    name: Name
    password: Password
    reason: Line = ""


class Setup(Form):
    secret: Id
    name: Name
    password: Password


class Reset(Form):
    secret: Id
    password: Password


class PasswordChange(Form):
    current: str = Field("", max_length=200)
    password: Password


class UserChange(Form):
    role: Role | None = None
    status: Literal["active", "disabled"] | None = None


class TokenDraft(Form):
    """A token of scope `tiles` reads only tiles, and is the only kind that may stand in an address."""

    name: Name
    scope: Scope = "full"


class UploadDraft(Form):
    """With `modified`, such as the file's time, an earlier upload of the same file is returned, to be resumed."""

    name: Name
    size: int = Field(ge=0, le=2**62)
    modified: Line = ""
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)] | None = None


class Corner(Form):
    lat: Latitude
    lon: Longitude


Corners = Annotated[list[Corner], Field(min_length=2, max_length=4)]


class Placement(Form):
    """Where an image lies: by its own georeference or by `corners`, and then moved, scaled and turned about its middle.

    Two corners are the top left and bottom right of an image with north up. Four go clockwise from the top left.
    The rotation is clockwise.
    """

    corners: Corners | None = None
    east_m: float = Field(0, ge=-1e6, le=1e6)
    north_m: float = Field(0, ge=-1e6, le=1e6)
    scale: float = Field(1, ge=0.01, le=100)
    rotation_deg: float = Field(0, ge=-360, le=360)


class PlacementChange(Form):
    """`revision` is the one that the change was made from."""

    revision: int
    placement: Placement


class Files(Form):
    """The ids of finished uploads. A DEM and an area go with a radar product, and a legend with labels.

    `beside` are the other files of an optical image: its cloud or quality mask, metadata, ENVI header or further bands.
    """

    image: Id | None = None
    beside: list[Id] = Field([], max_length=limits.FILES_BESIDE)
    labels: Id | None = None
    legend: Id | None = None
    dem: list[Id] = Field([], max_length=100)
    area: Id | None = None


class PreviewDraft(Form):
    """Of an image and its labels, or of labels for the scene `scene_id`. `answers` are by the questions' keys."""

    files: Files
    answers: Answers = {}
    scene_id: Id | None = None
    corners: Corners | None = None


class SceneDraft(Form):
    """What is left out is read from the file. There is one polarisation for each band."""

    files: Files
    answers: Answers = {}
    corners: Corners | None = None
    name: Name | None = None
    area_code: Line = ""
    date: datetime.date | None = None
    radar_band: RadarBand | None = None
    polarisations: Polarisations | None = None
    shared: bool = False


class LabelsDraft(Form):
    """`revision` is that of the labels to be replaced, or 0 where there are none.

    In place of files, `zones_id` names an inventory: its zones are Present, and all other ground is Absent.
    """

    files: Files = Files()
    zones_id: Id | None = None
    answers: Answers = {}
    revision: int = 0


class Shift(Form):
    """How far an image is moved."""

    east_m: float = Field(ge=-1e4, le=1e4)
    north_m: float = Field(ge=-1e4, le=1e4)


class Member(Form):
    """With no `shift`, one is measured, and made if the match is clear."""

    scene_id: Id
    shift: Shift | None = None


class StackDraft(Form):
    """Of the user's own scenes. The first is not moved, and gives the pixels of the maps.

    It covers the ground that they share, within the zones `zones_id` or within `area`: west, south, east and north.
    """

    members: list[Member] = Field(min_length=2, max_length=limits.SENSORS)
    name: Name | None = None
    zones_id: Id | None = None
    area: tuple[Longitude, Latitude, Longitude, Latitude] | None = None


class SceneChange(Form):
    """Null clears the date or the radar band."""

    name: Name | None = None
    area_code: Line | None = None
    date: datetime.date | None = None
    radar_band: RadarBand | None = None
    polarisations: Polarisations | None = None
    opacity: Opacity | None = None
    shared: bool | None = None


class LayerChange(Form):
    name: Name | None = None
    opacity: Opacity | None = None
    shared: bool | None = None


class ClassChange(Form):
    id: int
    name: Name
    colour: Colour


class LegendChange(Form):
    """`revision` is the one that the change was made from. Classes that are left out stay as they are."""

    revision: int
    classes: list[ClassChange] = Field(max_length=limits.CLASSES)


class Restoration(Form):
    """Make the revision `earlier` the newest again. `revision` is the present one."""

    revision: int
    earlier: int


class ModelChange(Form):
    name: Name | None = None
    area_code: Line | None = None
    shared: bool | None = None


class ModelImport(Form):
    upload_id: Id
    name: Name | None = None


class Training(Form):
    """`minutes` is the time that a network may take. `force` accepts scenes that are unlike one another.

    `sensors` are names in the stacks, and by default all. `patch_px` is the side of a fusion network's patches.
    """

    scene_ids: SceneIds
    name: Name | None = None
    preset: Id = "default"
    minutes: float = Field(10, ge=0.1, le=24 * 60)
    folds: Literal[0, 2, 3, 4, 5] = 5
    sensors: Annotated[list[Id], Field(min_length=1, max_length=limits.SENSORS), AfterValidator(_distinct)] | None = (
        None
    )
    patch_px: int | None = Field(None, ge=8, le=512)
    force: bool = False


class FitCheck(Form):
    model_id: Id
    scene_ids: SceneIds


class Classification(FitCheck):
    """Ground with less confidence than `uncertain` gets no class."""

    force: bool = False
    uncertain: float | None = Field(None, gt=0, lt=1)


class Zone(Form):
    """`polygons` are as the coordinates of a GeoJSON MultiPolygon."""

    name: Name
    fields: Annotated[dict[Line, Line], Field(max_length=limits.ZONE_FIELDS)] = {}
    polygons: list[Annotated[list[Annotated[list[Position], Field(min_length=4)]], Field(min_length=1)]] = Field(
        min_length=1
    )


class ZonesDraft(Form):
    name: Name
    zones: list[Zone] = Field(min_length=1, max_length=limits.ZONES)


class ZonesImport(Form):
    upload_id: Id
    answers: Answers = {}


class HectaresDraft(Form):
    zones_id: Id | None = None


class LeadsDraft(Form):
    """Ground on a map whose likelihood reaches `threshold`, outside the zones `inventory_id`."""

    layer_id: Id
    inventory_id: Id
    threshold: Threshold = 0.5


class VulnerabilityDraft(Form):
    """`high` and `low` are two values of `field` in the zones `context_id`."""

    layer_id: Id
    context_id: Id
    field: Line
    high: Line
    low: Line
    inventory_id: Id | None = None
    threshold: Threshold = 0.5


class HeatDraft(Form):
    """Each of the zones `inventory_id` against the ring round it, on a scene of surface temperature."""

    scene_id: Id
    inventory_id: Id
    ring_m: float = Field(250, ge=10, le=5000)


class ExportDraft(Form):
    """`hectares` is a CSV table, for the zones `zones_id` or for the whole layer.

    A CSV grid cannot mark accepted predictions, so it leaves them out unless `with_predicted`.
    """

    format: Literal["geotiff", "csv", "geopackage", "report", "hectares", "likelihood", "trust"]
    with_predicted: bool = False
    zones_id: Id | None = None


class Search(Form):
    """`since` and `until` include their days, and leave out what has no date unless `undated`.

    `bounds` is west,south,east,north in degrees.
    """

    text: Line = ""
    area_code: Line | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    undated: bool = False
    radar_band: RadarBand | None = None
    polarisation: Polarisation | None = None
    owner: Literal["anyone", "me", "others"] = "anyone"
    bounds: Annotated[str, StringConstraints(pattern=r"^(-?\d{1,4}(\.\d+)?,){3}-?\d{1,4}(\.\d+)?$")] | None = None
    order: Literal["added", "date", "name"] = "added"
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(25, ge=1, le=200)


class SceneSearch(Search):
    kind: SceneKind | None = None


class LayerSearch(Search):
    """`alone` keeps only the layers whose scene the user cannot see."""

    kind: Literal["labels", "map"] | None = None
    alone: bool = False
