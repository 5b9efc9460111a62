"""What the studio's routes answer."""

import datetime

from sarcover.web.schemas import Bounds, Job, Layer, Scene
from sarcover.workspace.results import Class, Ring, Shown
from sarcover.workspace.studio.forms import Assignment


class StudioClass(Class):
    """Of its `pixels`, `predicted_pixels` are accepted predictions."""

    predicted_pixels: int = 0


class Studio(Shown):
    """An image that is not `placed` is given a place of no meaning, so that it is handled like any other.

    `scene_tiles` takes `&band=` (a position in `bands`, or -1 for all in colour; by default their mean in grey), and
    `&low=` and `&high=`, which move the contrast's ends from 0 and 1. In `label_tiles`, accepted predictions are
    hatched. `preview_tiles` is null until the segments are ready and two classes have labels. While `segmenting` runs,
    only the brush and the polygon work. `revision` is 0, and `layer` null, until the first change.
    """

    scene: Scene
    placed: bool
    footprint: Ring
    bounds: Bounds
    pixel_size_m: float
    bands: list[str]
    scene_tiles: str
    label_tiles: str | None
    preview_tiles: str | None
    layer: Layer | None
    revision: int
    classes: list[StudioClass]
    can_undo: bool
    can_redo: bool
    has_segments: bool
    segmenting: Job | None
    levels: int
    default_level: int


class SegmentShape(Shown):
    """`polygons` are as the coordinates of a GeoJSON MultiPolygon, and are empty where the image has no value."""

    polygons: list[list[Ring]]
    pixels: int


class Suggestion(SegmentShape):
    """A segment that is worth labelling next, with a `point` inside it and the quick model's guess, if there is one."""

    id: int
    point: tuple[float, float]
    level: int
    class_id: int | None
    confidence: float | None


class Table(Shown):
    """A saved table of categories."""

    id: str
    name: str
    assignments: list[Assignment]
    created: datetime.datetime
