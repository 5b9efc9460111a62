import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import geopandas
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.visitor import JOB_MS, coloured, grey, land
from tests.samples import CRS, base_power, pixel_box, write_raster
from tests.web.server import Server


@pytest.fixture
def labels(officer):
    """The base scene's labels, open on the map and opaque."""
    layer = officer.api(f"/layers/{officer.scene('Halves')['layers'][0]['id']}", "PATCH", opacity=1)
    officer.go(f"/map/layer/{layer['id']}")
    officer.sees_on_map(-100, coloured(class_of(layer, "Water")["colour"]))
    return layer


def class_of(layer, name):
    return next(each for each in layer["classes"] if each["name"] == name)


def test_hectares_of_drawn_and_uploaded_zones(officer, labels, tmp_path):
    def hectares(zone, name):
        row = officer.page.get_by_role("table", name=zone).get_by_role("row", name=name)
        return float(row.get_by_role("cell").first.inner_text(timeout=JOB_MS))

    officer.page.get_by_role("radio", name="Hectares").check()
    assert hectares("Hectares of each class", "Water") == 20.5
    officer.button("Draw zones").click()
    for corner in (-150, -100), (50, -100), (50, 100), (-150, 100), (-150, -100):
        officer.page.mouse.click(*officer.point(*corner))
    officer.fill({"Name of zone 1": "Shore"})
    officer.button("Save and measure").click()
    assert hectares("Shore", "Water") == pytest.approx(3 * hectares("Shore", "Town"), rel=0.05)

    zones = geopandas.GeoDataFrame({"name": ["Pond"]}, geometry=[pixel_box(0, 12, 10, 42)], crs=CRS)
    zones.to_file(tmp_path / "zones.gpkg")
    officer.button("Upload zones").click()
    officer.field("Zones file").set_input_files(tmp_path / "zones.gpkg")
    officer.confirm("Add and measure")
    assert (hectares("Pond", "Water"), hectares("Pond", "Town")) == (2, 1)


def test_a_swipe_shows_one_layer_on_each_side(officer, labels):
    officer.button("Compare").click()
    officer.sees_on_map(-100, grey)
    officer.sees_on_map(100, coloured(class_of(labels, "Town")["colour"]))
    officer.drag(officer.point(), officer.point(-150))
    officer.sees_on_map(-100, coloured(class_of(labels, "Water")["colour"]))
    officer.field("Right").select_option(label="Map only")
    officer.sees_on_map(-100, land)


def test_the_keyboard_reads_a_point(officer, labels):
    officer.map.press("ArrowLeft")
    officer.sees_on_map(60, coloured(class_of(labels, "Water")["colour"]))
    officer.map.press("Enter")
    expect(officer.field("At this point")).to_contain_text("Water")
    officer.sees("Radar echo VV")
    expect(officer.field("At this point").locator("strong")).to_have_text(re.compile(r"\u2212[123]\d\.\d dB"))


def test_a_legend_changed_meanwhile_loses_neither_edit(officer, labels):
    path, town = f"/layers/{labels['id']}", class_of(labels, "Town")
    officer.button("Edit names and colours").click()
    officer.fill({f"Colour of class {class_of(labels, 'Water')['id']}": "#0033cc"})
    renamed = {"id": town["id"], "name": "Village", "colour": town["colour"]}
    officer.api(f"{path}/legend", "PUT", revision=labels["revision"], classes=[renamed])
    officer.expected.append("status of 409")
    officer.button("Save").click()
    officer.sees("What you typed is kept")
    officer.button("Save").click()
    officer.sees_on_map(-100, coloured("#0033cc"))
    officer.sees("Village")

    officer.button("History").click()
    officer.button("Restore").last.click()
    expect(officer.button("Restore")).to_have_count(3)
    assert officer.api(path)["classes"] == labels["classes"]


def test_handles_turn_and_scale_and_history_takes_it_back(officer, tmp_path):
    def pull(title, to):
        box = officer.page.get_by_title(title).bounding_box()
        (x, y), (x0, y0) = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), officer.point()
        officer.drag((x, y), officer.point(*to(x - x0, y - y0)))

    officer.choose_images(write_raster(tmp_path / "askew.tif", base_power(), ["VV"]))
    scene = officer.add_scene("Askew")
    officer.go(f"/place/{scene['id']}")
    officer.sees_on_map(0, grey)
    pull("Drag to scale", lambda east, south: (east / 2, south / 2))
    officer.sees_on_map(-170, land)
    pull("Drag to turn", lambda east, south: (-south, east))
    officer.button("Save the position").click()
    officer.sees("Placed by hand")
    placement = officer.scene("Askew")["placement"]
    assert (placement["scale"], placement["rotation_deg"]) == pytest.approx((0.5, 90), rel=0.02)

    officer.go(f"/place/{scene['id']}")
    officer.page.get_by_text("History").click()
    officer.button("Use").click()
    officer.button("Save the position").click()
    expect(officer.link("All scenes")).to_be_visible()
    assert officer.scene("Askew")["bounds"] == scene["bounds"]


def test_the_outline_map_stands_in_while_the_base_map_fails(visit, tmp_path):
    Image.new("RGB", (256, 256), "#c08040").save(tile := tmp_path / "tile.png")
    working = threading.Event()

    class BaseMap(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if working.is_set() else 503)
            self.send_header("Content-Type", "image/png")
            self.end_headers()
            self.wfile.write(tile.read_bytes() if working.is_set() else b"")

    with ThreadingHTTPServer(("127.0.0.1", 0), BaseMap) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{mock.server_port}/{{z}}/{{x}}/{{y}}.png"
        with Server(tmp_path / "workspace", "--base-map", address, "--base-map-credit", "<b>A mock") as server:
            officer = visit(server)
            officer.expected.append("status of 503")
            officer.set_up(server.link, "officer")
            officer.sees("The base map cannot be reached")
            # The world's view has Africa just east of its middle.
            officer.sees_on_map(60, land)
            working.set()
            officer.button("Zoom in").click()
            officer.sees_on_map(60, coloured("#c08040"))
            officer.sees("<b>A mock")
            officer.page.close()
        mock.shutdown()
