"""Tiles, thumbnails and the values under a click. The user is authorised before any ETag is looked at."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from sarcover.core.version import __version__
from sarcover.web import present, schemas
from sarcover.web.gate import Caller, Signed
from sarcover.workspace import drawing, pictures, placement, scenes, stored, trust
from sarcover.workspace.forms import Placement
from sarcover.workspace.pictures import Look
from sarcover.workspace.tables import Layer, Scene

router = APIRouter()
# More threads would only contend for the interpreter, and each has to set up its own projections.
_DRAWERS = ThreadPoolExecutor(2, "tiles")
_LAYER_VIEWS = {
    "classes": pictures.of_layer,
    "likelihood": pictures.of_likelihood,
    "confidence": trust.of_confidence,
    "doubts": trust.of_doubts,
}

Zoom = Annotated[int, Path(ge=0, le=drawing.MOST_ZOOM)]
Index = Annotated[int, Path(ge=0, lt=2**drawing.MOST_ZOOM)]
Size = Annotated[int, Query(ge=16, le=2048)]
Longitude = Annotated[float, Query(ge=-1e4, le=1e4)]
Latitude = Annotated[float, Query(ge=-90, le=90)]
Draft = Annotated[str | None, Query(max_length=2000, description="The JSON of a placement that is not saved.")]
SceneView = Annotated[str | None, Query(max_length=64, description="The key of one of the scene's views.")]
LayerView = Literal["classes", "likelihood", "confidence", "doubts"]
PNG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/png": {}}}}}


@router.get("/scenes/{scene_id}/tiles/{z}/{x}/{y}.png", **PNG)
async def scene_tile(
    caller: Signed,
    request: Request,
    scene_id: str,
    z: Zoom,
    x: Index,
    y: Index,
    view: SceneView = None,
    draft: Draft = None,
) -> Response:
    def answer() -> Response:
        with caller.reading() as desk:
            scene = desk.find(Scene, scene_id)
            if draft:
                scenes.try_place(desk, scene, _placement(draft))
        grid = pictures.view_of(scene, view).get("grid", scene.grid)
        return _tile(request, scene, grid, partial(pictures.of_scene, caller.home, scene, Look(), view), z, x, y)

    return await _in_turn(answer)


@router.get("/layers/{layer_id}/tiles/{z}/{x}/{y}.png", **PNG)
async def layer_tile(
    caller: Signed, request: Request, layer_id: str, z: Zoom, x: Index, y: Index, view: LayerView = "classes"
) -> Response:
    def answer() -> Response:
        layer = _find(caller, Layer, layer_id)
        return _tile(request, layer, layer.grid, partial(_LAYER_VIEWS[view], caller.home, layer), z, x, y)

    return await _in_turn(answer)


@router.get("/scenes/{scene_id}/picture", **PNG)
def scene_picture(
    caller: Signed, request: Request, scene_id: str, view: SceneView = None, size: Size = 192
) -> Response:
    scene = _find(caller, Scene, scene_id)
    return png(
        request,
        present.version(scene),
        lambda: drawing.whole(pictures.of_scene(caller.home, scene, Look(), view), size),
    )


@router.get("/layers/{layer_id}/picture", **PNG)
def layer_picture(
    caller: Signed, request: Request, layer_id: str, view: LayerView = "classes", size: Size = 192
) -> Response:
    layer = _find(caller, Layer, layer_id)
    return png(request, present.version(layer), lambda: drawing.whole(_LAYER_VIEWS[view](caller.home, layer), size))


@router.get("/scenes/{scene_id}/point")
def scene_point(caller: Signed, scene_id: str, lon: Longitude, lat: Latitude) -> schemas.ScenePoint:
    return schemas.ScenePoint(values=pictures.bands_at(caller.home, _find(caller, Scene, scene_id), lon, lat))


@router.get("/layers/{layer_id}/point")
def layer_point(caller: Signed, layer_id: str, lon: Longitude, lat: Latitude) -> schemas.LayerPoint:
    layer = _find(caller, Layer, layer_id)
    pixel = pictures.pixel_at(placement.as_grid(layer.grid), lon, lat)
    if not pixel:
        return schemas.LayerPoint()
    point = schemas.LayerPoint(
        found=pictures.class_at(caller.home, layer, pixel), **trust.at(caller.home, layer, pixel)
    )
    if layer.has_likelihood:
        (score,) = pictures.values_at(caller.home, layer, stored.LIKELIHOOD, pixel).tolist()
        point.likelihood = None if np.isnan(score) else round(score, 3)
    return point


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


def _tile(
    request: Request, row: Scene | Layer, on: str, picture: Callable[[], drawing.Picture], *index: int
) -> Response:
    bounds, grid = placement.bounds_of(placement.require_placed(row.footprint)), placement.as_grid(on)
    return png(request, present.version(row), lambda: drawing.tile(picture(), grid, bounds, *index))


def png(request: Request, version: str, draw: Callable[[], bytes]) -> Response:
    """A browser may keep it, but must ask each time, so that unsharing holds at once."""
    headers = {"etag": f'"{__version__}-{version}"', "cache-control": "private, no-cache"}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(draw(), media_type="image/png", headers=headers)
