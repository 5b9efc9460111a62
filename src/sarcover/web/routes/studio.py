"""The labelling studio, which is for a scene's owner."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from sarcover.web import present, schemas, studio_schemas
from sarcover.web.gate import Caller, Signed
from sarcover.web.routes.pictures import PNG, Index, Latitude, Longitude, Zoom, png
from sarcover.workspace import display, drawing, pictures, placement
from sarcover.workspace.access import Desk
from sarcover.workspace.pictures import Look
from sarcover.workspace.studio import assistant, editing, forms, imports, opening, shapes
from sarcover.workspace.studio.opening import Easel
from sarcover.workspace.tables import CategoryTable

router = APIRouter()

STUDIO = "/scenes/{scene_id}/studio"
SUGGESTIONS = 8
Skipped = Annotated[tuple[Annotated[int, Field(ge=0, lt=2**32)], ...], Query(max_length=2000)]
Contrast = Annotated[float, Query(ge=-2, le=3)]


@router.get(STUDIO + "/{kind}/{z}/{x}/{y}.png", **PNG)
def studio_tile(
    caller: Signed,
    request: Request,
    scene_id: str,
    kind: Literal["scene", "labels", "preview"],
    z: Zoom,
    x: Index,
    y: Index,
    band: Annotated[int | None, Query(ge=-1)] = None,
    low: Contrast = 0,
    high: Contrast = 1,
) -> Response:
    easel = _easel(caller, scene_id)
    layer, grid = easel.layer, easel.grid

    def draw() -> bytes:
        if kind == "scene":
            return drawing.tile(
                pictures.of_scene(caller.home, easel.scene, Look(band, low, high)), grid, easel.bounds, z, x, y
            )
        if not layer or (kind == "preview" and not assistant.can_preview(easel)):
            return drawing.clear()
        if kind == "preview":
            return drawing.tile(assistant.preview(caller.home, easel), grid, easel.bounds, z, x, y)
        own = placement.as_grid(layer.grid) if layer.footprint else grid
        bounds = placement.bounds_of(layer.footprint) if layer.footprint else easel.bounds
        return drawing.tile(pictures.of_layer(caller.home, layer), own, bounds, z, x, y)

    return png(request, _version(easel, kind), draw)


@router.get(STUDIO)
def read_studio(caller: Signed, scene_id: str) -> studio_schemas.Studio:
    with caller.reading() as desk:
        return _shown(desk, Easel.of(desk, scene_id))


@router.post(STUDIO)
def open_studio(caller: Signed, scene_id: str) -> studio_schemas.Studio:
    """Starts the job that finds the segments, unless they are ready."""
    return _changed(caller, scene_id, lambda desk, easel: opening.segmenting(desk, easel, start=True))


@router.post(STUDIO + "/edits")
def edit_labels(caller: Signed, scene_id: str, form: forms.Edit) -> studio_schemas.Studio:
    stroke = editing.work_out(caller.home, _easel(caller, scene_id), form)
    return _changed(caller, scene_id, lambda desk, easel: editing.save(desk, easel, stroke) if stroke else None)


@router.post(STUDIO + "/undo")
def undo(caller: Signed, scene_id: str, form: forms.Step) -> studio_schemas.Studio:
    return _changed(caller, scene_id, lambda desk, easel: editing.step(desk, easel, form.revision, back=True))


@router.post(STUDIO + "/redo")
def redo(caller: Signed, scene_id: str, form: forms.Step) -> studio_schemas.Studio:
    return _changed(caller, scene_id, lambda desk, easel: editing.step(desk, easel, form.revision, back=False))


@router.post(STUDIO + "/classes")
def add_class(caller: Signed, scene_id: str, form: forms.NewClass) -> studio_schemas.Studio:
    return _changed(caller, scene_id, lambda desk, easel: editing.add_class(desk, easel, form))


@router.post(STUDIO + "/merges")
def merge_classes(caller: Signed, scene_id: str, form: forms.Merge) -> studio_schemas.Studio:
    return _changed(caller, scene_id, lambda desk, easel: editing.merge(desk, easel, form))


@router.get(STUDIO + "/segment")
def read_segment(
    caller: Signed, scene_id: str, lon: Longitude, lat: Latitude, level: Annotated[int, Query(ge=0)] = 0
) -> studio_schemas.SegmentShape:
    easel = _easel(caller, scene_id)
    pixel = pictures.pixel_at(easel.grid, lon, lat)
    polygons, pixels = shapes.outline(
        pixel and shapes.segment_at(caller.home, easel, pixel.row, pixel.col, level), easel.grid
    )
    return studio_schemas.SegmentShape(polygons=polygons, pixels=pixels)


@router.get(STUDIO + "/queue")
def read_queue(caller: Signed, scene_id: str, skip: Skipped = ()) -> list[studio_schemas.Suggestion]:
    """Where to label next. `skip` holds the ids of the suggestions that the user passed over."""
    easel, found = _easel(caller, scene_id), []
    for own in assistant.model_of(caller.home, easel).suggest(SUGGESTIONS, set(skip)):
        polygons, pixels = shapes.outline(
            shapes.segment_at(caller.home, easel, own.row, own.col, own.level), easel.grid
        )
        (point,) = shapes.in_degrees(easel.grid, np.array([own.row + 0.5]), np.array([own.col + 0.5])).tolist()
        guess = {
            "class_id": None if own.position is None else easel.legend["classes"][own.position]["id"],
            "confidence": own.confidence,
        }
        found.append(
            studio_schemas.Suggestion(
                id=own.id, point=point, level=own.level, polygons=polygons, pixels=pixels, **guess
            )
        )
    return found


@router.post(STUDIO + "/checks", status_code=202)
def check_labels(caller: Signed, scene_id: str) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, opening.check(desk, Easel.of(desk, scene_id)))


@router.post(STUDIO + "/categories", status_code=202)
def list_categories(caller: Signed, scene_id: str, form: forms.Source) -> schemas.Job:
    """A V-World key is kept only until the job ends."""
    with caller.writing() as desk:
        return present.job(desk, imports.list_categories(desk, Easel.of(desk, scene_id), form))


@router.post(STUDIO + "/imports", status_code=202)
def import_categories(caller: Signed, scene_id: str, form: forms.Import) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, imports.assign(desk, Easel.of(desk, scene_id), form))


@router.get("/tables")
def list_tables(caller: Signed) -> list[studio_schemas.Table]:
    with caller.reading() as desk:
        return [studio_schemas.Table.model_validate(row) for row in imports.tables(desk)]


@router.put("/tables")
def save_table(caller: Signed, form: forms.TableDraft) -> studio_schemas.Table:
    with caller.writing() as desk:
        return studio_schemas.Table.model_validate(imports.save_table(desk, form))


@router.delete("/tables/{table_id}", status_code=204)
def delete_table(caller: Signed, table_id: str) -> None:
    with caller.writing() as desk:
        desk.db.delete(desk.own(CategoryTable, table_id))


def _easel(caller: Caller, scene_id: str) -> Easel:
    with caller.reading() as desk:
        return Easel.of(desk, scene_id)


def _changed(caller: Caller, scene_id: str, change: Callable[[Desk, Easel], object]) -> studio_schemas.Studio:
    with caller.writing() as desk:
        change(desk, Easel.of(desk, scene_id))
        return _shown(desk, Easel.of(desk, scene_id))


def _version(easel: Easel, kind: str) -> str:
    labels = (
        f"-{easel.layer.id}-{present.version(easel.layer)}-{easel.has_segments:d}"
        if easel.layer and kind != "scene"
        else ""
    )
    return present.version(easel.scene) + labels


def _shown(desk: Desk, easel: Easel) -> studio_schemas.Studio:
    def tiles(kind: str) -> str:
        return f"/api/scenes/{easel.scene.id}/studio/{kind}/{{z}}/{{x}}/{{y}}.png?v={_version(easel, kind)}"

    layer, job = easel.layer, opening.segmenting(desk, easel)
    index = assistant.index_of(desk.home, easel) if easel.has_segments else None
    return studio_schemas.Studio(
        scene=present.scene(desk, easel.scene),
        placed=bool(easel.scene.footprint),
        footprint=easel.footprint,
        bounds=easel.bounds,
        pixel_size_m=easel.grid.pixel_size_m,
        bands=easel.scene.bands[: display.MOST_BANDS] if easel.scene.views[0]["style"] == "radar" else [],
        scene_tiles=tiles("scene"),
        label_tiles=layer and tiles("labels"),
        preview_tiles=tiles("preview") if assistant.can_preview(easel) else None,
        layer=layer and present.layer(desk, layer),
        revision=easel.revision,
        classes=easel.legend["classes"],
        can_undo=bool(layer and layer.undo_to),
        can_redo=bool(layer and layer.redo_to),
        has_segments=easel.has_segments,
        segmenting=job and present.job(desk, job),
        levels=index.levels if index else 1,
        default_level=index.default_level if index else 0,
    )
