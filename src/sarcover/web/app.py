"""The application: the API under /api, and the built page."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import Scope

from sarcover.core.version import __version__
from sarcover.web import refusals, schemas
from sarcover.web.gate import Gate
from sarcover.web.routes import (
    accounts,
    auth,
    changes,
    experiments,
    general,
    jobs,
    layers,
    models,
    pictures,
    samples,
    scenes,
    studies,
    studio,
    uploads,
    watches,
    zones,
)
from sarcover.web.site import Site

STATIC = Path(__file__).with_name("static")
_DESCRIPTION = (
    "Send `Authorization: Bearer TOKEN`, with a token from the Account page. Work that takes time answers with a job, "
    "to be polled at /api/jobs/{job_id}."
)


class _Page(StaticFiles):
    def file_response(self, full_path: Any, stat_result: Any, scope: Scope, status_code: int = 200) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        # The names of assets hold a hash of their content.
        lasting = scope["path"].startswith("/assets/") and isinstance(response, FileResponse)
        response.headers["cache-control"] = "public, max-age=31536000, immutable" if lasting else "no-cache"
        return response


def create_api() -> FastAPI:
    app = FastAPI(
        title="sarcover",
        version=__version__,
        description=_DESCRIPTION,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": schemas.Problem}, 422: {"model": schemas.Problem}},
        generate_unique_id_function=lambda route: route.name,
    )
    # Tiles come first, since routes are tried in order.
    stored = uploads, scenes, layers, models, zones, studies, samples, changes, watches, experiments
    for module in pictures, studio, general, auth, accounts, *stored, jobs:
        app.include_router(module.router, prefix="/api", tags=[module.__name__.rpartition(".")[2]])
    refusals.install(app)
    return app


def create_app(site: Site) -> FastAPI:
    app = create_api()
    app.state.site = site
    app.add_middleware(Gate, site=site)
    if STATIC.is_dir():
        app.router.default = GZipMiddleware(_Page(directory=STATIC, html=True), compresslevel=5)
    return app
