"""What users send about change."""

import datetime
from typing import Annotated, Literal

from pydantic import Field

from sarcover.workspace.forms import Form, Id, Name

Decision = Literal["waiting", "confirmed", "rejected"]
Hectares = Annotated[float, Field(ge=0, le=1e9)]
Number = Annotated[int, Field(ge=1, le=10**9)]


class ChangeDraft(Form):
    """Two scenes or two maps, inside the zones `zones_id` if they are given. What is left out is chosen to suit.

    `false_alarms` is for scenes: the share of unchanged ground that may be marked by chance. `with_doubted` is
    for maps: ground that their model doubts is compared too.
    """

    kind: Literal["scenes", "maps"]
    before_id: Id
    after_id: Id
    zones_id: Id | None = None
    false_alarms: float | None = Field(None, ge=1e-6, le=0.1)
    min_area_ha: Hectares | None = None
    with_doubted: bool = False
    name: Name | None = None


class ChangeEdit(Form):
    """`dismissed` puts a watch's flag away."""

    name: Name | None = None
    dismissed: bool | None = None


class PatchSearch(Form):
    """The patches from the number `start` on, largest first."""

    decision: Decision | None = None
    what: str | None = Field(None, max_length=1000)
    start: Number = 1
    limit: int = Field(50, ge=1, le=500)


class Verdict(Form):
    """`was` is the decision that the user saw."""

    decision: Decision
    was: Decision


class ReviewExport(Form):
    format: Literal["report", "csv", "geopackage", "geotiff"]


class SeriesDraft(Form):
    """Of the maps that have an area code, or that meet some zones, or both. `zone` is the position of just one.

    One model's maps are used: that of the map `like_id`, or else the one with the most dates.
    """

    area_code: Name | None = None
    zones_id: Id | None = None
    zone: int | None = Field(None, ge=0)
    like_id: Id | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None


class WatchDraft(Form):
    """A date is flagged when more than `threshold_ha` changed, into or out of `class_id` if that is given.

    Scenes from before `since` are left out, and so are other users' unless `with_shared`. What has just been built
    is often unlike anything that the model knows, so a watch compares doubted ground too, unless told not to.
    """

    area_code: Name
    model_id: Id
    zones_id: Id | None = None
    threshold_ha: Hectares
    class_id: int | None = Field(None, ge=-(2**31), le=2**31)
    min_area_ha: Hectares | None = None
    since: datetime.date | None = None
    with_shared: bool = False
    with_doubted: bool = True
