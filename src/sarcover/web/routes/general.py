"""The server's health and what it offers."""

from fastapi import APIRouter
from sqlalchemy import select

from sarcover.core.version import __version__
from sarcover.web import schemas
from sarcover.web.gate import Here, Signed
from sarcover.workspace import catalogue, limits, presets, uploads

router = APIRouter()


@router.get("/health")
def health(site: Here) -> schemas.Health:
    with site.home.reading() as db:
        db.execute(select(1))
    return schemas.Health()


@router.get("/about")
def about(site: Here) -> schemas.About:
    return schemas.About(
        version=__version__,
        base_map=schemas.BaseMap(url=site.base_map, credit=site.credit) if site.base_map else None,
        presets=[
            schemas.Preset(key=key, **plain._asdict(), unavailable=presets.unavailable(key))
            for key, plain in presets.PRESETS.items()
        ],
        suffixes=uploads.SUFFIXES,
        upload_limit_bytes=limits.UPLOAD_BYTES,
        scenes_at_once=limits.SCENES_AT_ONCE,
        sensors_in_stack=limits.SENSORS,
    )


@router.get("/facets")
def facets(caller: Signed) -> schemas.Facets:
    with caller.reading() as desk:
        area_codes, dates, bounds = catalogue.facets(desk)
    return schemas.Facets(area_codes=area_codes, dates=dates, bounds=bounds)
