"""Tiles, thumbnails and the values under a click. The user is authorised before any ETag is looked at."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from sarcover.core.version import __version__
from sarcover.kernels.decibels import to_db
from sarcover.web import present, schemas
from sarcover.web.gate import Caller, Signed
from sarcover.workspace import drawing, pictures, placement, scenes, stored
from sarcover.workspace.forms import Placement
from sarcover.workspace.pictures import Look
from sarcover.workspace.tables import Layer, Scene

router = APIRouter()
# More threads would only contend for the interpreter, and each has to set up its own projections.
_DRAWERS = ThreadPoolExecutor(2, "tiles")

Zoom = Annotated[int, Path(ge=0, le=drawing.MOST_ZOOM)]
Index = Annotated[int, Path(ge=0, lt=2**drawing.MOST_ZOOM)]
Size = Annotated[int, Query(ge=16, le=2048)]
Longitude = Annotated[float, Query(ge=-1e4, le=1e4)]
Latitude = Annotated[float, Query(ge=-90, le=90)]
Draft = Annotated[str | None, Query(max_length=2000, description="The JSON of a placement that is not saved.")]
PNG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/png": {}}}}}


@router.get("/scenes/{scene_id}/tiles/{z}/{x}/{y}.png", **PNG)
async def scene_tile(
    caller: Signed, request: Request, scene_id: str, z: Zoom, x: Index, y: Index, draft: Draft = None
) -> Response:
    def answer() -> Response:
        with caller.reading() as desk:
            scene = desk.find(Scene, scene_id)
            if draft:
                scenes.try_place(desk, scene, _placement(draft))
        return _tile(request, scene, partial(pictures.of_scene, caller.home, scene, Look()), z, x, y)

    return await _in_turn(answer)


@router.get("/layers/{layer_id}/tiles/{z}/{x}/{y}.png", **PNG)
async def layer_tile(caller: Signed, request: Request, layer_id: str, z: Zoom, x: Index, y: Index) -> Response:
    def answer() -> Response:
        layer = _find(caller, Layer, layer_id)
        return _tile(request, layer, partial(pictures.of_layer, caller.home, layer), z, x, y)

    return await _in_turn(answer)


@router.get("/scenes/{scene_id}/picture", **PNG)
def scene_picture(caller: Signed, request: Request, scene_id: str, size: Size = 192) -> Response:
    scene = _find(caller, Scene, scene_id)
    return png(
        request, present.version(scene), lambda: drawing.whole(pictures.of_scene(caller.home, scene, Look()), size)
    )


@router.get("/layers/{layer_id}/picture", **PNG)
def layer_picture(caller: Signed, request: Request, layer_id: str, size: Size = 192) -> Response:
    layer = _find(caller, Layer, layer_id)
    return png(request, present.version(layer), lambda: drawing.whole(pictures.of_layer(caller.home, layer), size))


@router.get("/scenes/{scene_id}/point")
def scene_point(caller: Signed, scene_id: str, lon: Longitude, lat: Latitude) -> schemas.ScenePoint:
    scene = _find(caller, Scene, scene_id)
    pixel = pictures.pixel_at(placement.as_grid(scene.grid), lon, lat)
    if not pixel or np.isnan(power := pictures.values_at(caller.home, scene, stored.SCENE, pixel)).any():
        return schemas.ScenePoint(values=[])
    key, values = ("grey", np.sqrt(power)) if scene.facts["is_picture"] else ("db", to_db(power))
    pairs = zip(scene.bands, values.tolist(), strict=True)
    return schemas.ScenePoint(values=[{"band": band, key: round(value, 3)} for band, value in pairs])


@router.get("/layers/{layer_id}/point")
def layer_point(caller: Signed, layer_id: str, lon: Longitude, lat: Latitude) -> schemas.LayerPoint:
    layer = _find(caller, Layer, layer_id)
    pixel = pictures.pixel_at(placement.as_grid(layer.grid), lon, lat)
    if not pixel or not (found := pictures.class_at(caller.home, layer, pixel)):
        return schemas.LayerPoint()
    scores = pictures.values_at(caller.home, layer, stored.CONFIDENCE, pixel) if layer.kind == "map" else None
    return schemas.LayerPoint(found=found, confidence=None if scores is None else int(scores[0]) / 100)


async def _in_turn(answer: Callable[[], Response]) -> Response:
    return await asyncio.get_running_loop().run_in_executor(_DRAWERS, answer)


def _placement(text: str) -> Placement:
    try:
        return Placement.model_validate_json(text)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def _find(caller: Caller, table: Any, id: str) -> Any:
    with caller.reading() as desk:
        return desk.find(table, id)


def _tile(request: Request, row: Scene | Layer, picture: Callable[[], drawing.Picture], *index: int) -> Response:
    bounds, grid = placement.bounds_of(placement.require_placed(row.footprint)), placement.as_grid(row.grid)
    return png(request, present.version(row), lambda: drawing.tile(picture(), grid, bounds, *index))


def png(request: Request, version: str, draw: Callable[[], bytes]) -> Response:
    """A browser may keep it, but must ask each time, so that unsharing holds at once."""
    headers = {"etag": f'"{__version__}-{version}"', "cache-control": "private, no-cache"}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(draw(), media_type="image/png", headers=headers)
