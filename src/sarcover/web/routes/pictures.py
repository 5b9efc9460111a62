"""Tiles, thumbnails and the values under a click. The user is authorised before any ETag is looked at."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from sarcover.core.version import __version__
from sarcover.kernels.decibels import to_db
from sarcover.web import present, schemas
from sarcover.web.gate import Caller, Signed
from sarcover.workspace import drawing, placement, scenes, stored
from sarcover.workspace.forms import Placement
from sarcover.workspace.tables import Layer, Scene

router = APIRouter()

Zoom = Annotated[int, Path(ge=0, le=drawing.MOST_ZOOM)]
Index = Annotated[int, Path(ge=0, lt=2**drawing.MOST_ZOOM)]
Size = Annotated[int, Query(ge=16, le=2048)]
Longitude = Annotated[float, Query(ge=-1e4, le=1e4)]
Latitude = Annotated[float, Query(ge=-90, le=90)]
Draft = Annotated[str | None, Query(max_length=2000, description="The JSON of a placement that is not saved.")]
_PNG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/png": {}}}}}


@router.get("/scenes/{scene_id}/tiles/{z}/{x}/{y}.png", **_PNG)
def scene_tile(
    caller: Signed, request: Request, scene_id: str, z: Zoom, x: Index, y: Index, draft: Draft = None
) -> Response:
    with caller.reading() as desk:
        scene = desk.find(Scene, scene_id)
        if draft:
            scenes.try_place(desk, scene, _placement(draft))
    return _tile(caller, request, scene, z, x, y)


@router.get("/layers/{layer_id}/tiles/{z}/{x}/{y}.png", **_PNG)
def layer_tile(caller: Signed, request: Request, layer_id: str, z: Zoom, x: Index, y: Index) -> Response:
    return _tile(caller, request, _find(caller, Layer, layer_id), z, x, y)


@router.get("/scenes/{scene_id}/picture", **_PNG)
def scene_picture(caller: Signed, request: Request, scene_id: str, size: Size = 192) -> Response:
    return _image(caller, request, _find(caller, Scene, scene_id), lambda picture: drawing.whole(picture, size))


@router.get("/layers/{layer_id}/picture", **_PNG)
def layer_picture(caller: Signed, request: Request, layer_id: str, size: Size = 192) -> Response:
    return _image(caller, request, _find(caller, Layer, layer_id), lambda picture: drawing.whole(picture, size))


@router.get("/scenes/{scene_id}/point")
def scene_point(caller: Signed, scene_id: str, lon: Longitude, lat: Latitude) -> schemas.ScenePoint:
    scene = _find(caller, Scene, scene_id)
    power = _pixel(caller, scene, stored.SCENE, lon, lat)
    if power is None or np.isnan(power).any():
        return schemas.ScenePoint(values=[])
    key, values = ("db", to_db(power)) if scene.facts["calibrated"] else ("grey", np.sqrt(power))
    pairs = zip(scene.bands, values.tolist(), strict=True)
    return schemas.ScenePoint(values=[{"band": band, key: round(value, 3)} for band, value in pairs])


@router.get("/layers/{layer_id}/point")
def layer_point(caller: Signed, layer_id: str, lon: Longitude, lat: Latitude) -> schemas.LayerPoint:
    layer = _find(caller, Layer, layer_id)
    value = _pixel(caller, layer, stored.CLASSES, lon, lat)
    found = next(
        (entry for entry in layer.legend["classes"] if value is not None and entry["id"] == int(value[0])), None
    )
    score = _pixel(caller, layer, stored.CONFIDENCE, lon, lat) if found and layer.kind == "map" else None
    return schemas.LayerPoint(found=found, confidence=None if score is None else int(score[0]) / 100)


def _placement(text: str) -> Placement:
    try:
        return Placement.model_validate_json(text)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def _find(caller: Caller, table: Any, id: str) -> Any:
    with caller.reading() as desk:
        return desk.find(table, id)


def _pixel(caller: Caller, row: Scene | Layer, file: str, lon: float, lat: float) -> np.ndarray | None:
    return drawing.pixel(caller.home.root / stored.file_of(row, file), placement.as_grid(row.grid), lon, lat)


def _tile(caller: Caller, request: Request, row: Scene | Layer, *index: int) -> Response:
    bounds, grid = placement.bounds_of(placement.require_placed(row.footprint)), placement.as_grid(row.grid)
    return _image(caller, request, row, lambda picture: drawing.tile(picture, grid, bounds, *index))


def _image(caller: Caller, request: Request, row: Scene | Layer, draw: Callable[[drawing.Picture], bytes]) -> Response:
    """A browser may keep it, but must ask each time, so that unsharing holds at once."""
    headers = {"etag": f'"{__version__}-{present.version(row)}"', "cache-control": "private, no-cache"}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(draw(drawing.picture_of(caller.home.root, row)), media_type="image/png", headers=headers)
