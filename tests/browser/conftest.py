import os
import shutil
from contextlib import ExitStack, contextmanager
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import JOB_MS, Visitor
from tests.samples import base_power, half_polygons, write_raster
from tests.web.server import Server

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def browser():
    lacking = pytest.fail if os.environ.get("CI") else pytest.skip
    if not (chromium := shutil.which("chromium")):
        lacking("There is no chromium on the PATH.")
    if not (files("sarcover.web") / "static" / "index.html").is_file():
        lacking("The browser application is not built: run `npm run build` in frontend/.")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        yield browser


@contextmanager
def visiting(browser, server, **options):
    with browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}) as context:
        visitor = Visitor(context, server.url)
        yield visitor
        assert visitor.faults == []


@pytest.fixture
def visit(browser):
    """Opens a browser on a server, and checks at the end that nothing went wrong in it."""
    with ExitStack() as stack:
        yield lambda server, **options: stack.enter_context(visiting(browser, server, **options))


@pytest.fixture(scope="package")
def workspace(browser, tmp_path_factory):
    """A server where an officer has the base scene, "Halves", with its labels and the model "Two halves"."""
    folder = tmp_path_factory.mktemp("browser")
    half_polygons(**{"class": ["Water", "Town"]}).to_file(folder / "labels.gpkg")
    with Server(folder / "workspace") as server:
        with visiting(browser, server) as officer:
            officer.set_up(server.link, "officer")
            officer.choose_images(write_raster(folder / "scene.tif", base_power(), ["VV"]), folder / "labels.gpkg")
            officer.field("Radar band").select_option("C", timeout=JOB_MS)
            officer.add_scene("Halves", Date="2024-04-01")
            officer.train("Halves", "Two halves")
            server.signed_in = officer.context.storage_state()
        yield server


@pytest.fixture
def officer(visit, workspace):
    return visit(workspace, storage_state=workspace.signed_in)
