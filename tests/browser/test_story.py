"""From an empty workspace to a shared and exported map, with two users."""

import geopandas
import numpy as np
import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect

from tests.browser.visitor import JOB_MS, coloured, grey, land
from tests.samples import halves, patchwork, read_raster
from tests.web.server import Server

CORNERS = {
    "Top left latitude": "52.02",
    "Top left longitude": "21°00'E",
    "Bottom right latitude": "52,00 N",
    "Bottom right longitude": "21.0325",
}


def write_picture(path, power):
    Image.fromarray(np.clip((10 * np.log10(power) + 30) * 8, 1, 255).astype(np.uint8)).save(path)
    return path


def test_the_whole_story(visit, tmp_path):
    power, classes = patchwork(128, 16, means=(0.01, 0.2))
    flooded = halves((128, 128))
    np.savetxt(tmp_path / "spring.csv", classes, "%d", ",")
    speckle = np.random.default_rng(1).gamma(4, 1 / 4, flooded.shape)
    pictures = [
        write_picture(tmp_path / "spring.png", power),
        write_picture(tmp_path / "autumn.png", np.where(flooded == 1, 0.01, 0.2) * speckle),
    ]
    with Server(tmp_path / "workspace") as server:
        officer, colleague = visit(server), visit(server)
        admit(officer, colleague, server.link)
        upload(officer, *pictures, tmp_path / "spring.csv")
        place(officer)
        officer.train("Spring", "Wet and dry")
        layer = classify(officer)
        view(officer, layer)
        filter_by_time(officer)
        share_and_unshare(officer, colleague, layer)
        export(officer, layer, flooded)
        delete(officer)
        for visitor in officer, colleague:
            # A request that is under way may arrive just too late.
            visitor.expected.append("status of 401")
            visitor.button("Sign out").click()
            expect(visitor.button("Sign in")).to_be_visible()


def admit(officer, colleague, link):
    officer.set_up(link, "officer")
    colleague.ask_for_access("colleague", "From the water board")
    colleague.expected.append("status of 40[13]")
    colleague.sign_in("colleague")
    expect(colleague.page.get_by_role("alert")).to_contain_text("administrator")
    officer.reload("/people")
    officer.sees("From the water board")
    officer.button("Approve colleague").click()
    officer.sees("Nobody is waiting")
    colleague.button("Sign in").click()
    colleague.sees("Nothing on the map yet")
    expect(colleague.link("People")).to_have_count(0)


def upload(officer, *files):
    officer.choose_images(*files)
    expect(officer.page.get_by_alt_text("The labels, laid over the scene")).to_be_visible(timeout=JOB_MS)
    spring = officer.add_scene("Spring", **{"Date": "2024-04-01", "Area code": "MARSH"})
    assert spring["labelled"] and spring["tiles"] is None and spring["area_code"] == "MARSH"
    officer.fill(CORNERS)
    autumn = officer.add_scene("Autumn", Date="2024-10-01")
    assert autumn["bounds"] == pytest.approx([21, 52, 21.0325, 52.02], abs=1e-4)


def place(officer):
    officer.link("Place on the map").click()
    officer.fill(CORNERS)
    officer.sees_on_map(0, grey)
    officer.drag(officer.point(), officer.point(20, 0))
    officer.map.press("ArrowUp")
    officer.button("Save the position").click()
    officer.sees("Placed by hand")
    spring = officer.scene("Spring")
    moved = spring["placement"]
    assert moved["north_m"] > 0 and moved["east_m"] == pytest.approx(20 * moved["north_m"], rel=0.05)
    assert spring["bounds"][0] == pytest.approx(21 + moved["east_m"] / 68_680, abs=1e-4)


def classify(officer):
    officer.start("Classify", "Autumn")
    officer.dialog.get_by_role("radio", name="Wet and dry").check()
    officer.sees("The model fits this scene", JOB_MS)
    officer.confirm("Classify 1 scene")
    expect(officer.row("Autumn")).to_contain_text("Classified", timeout=JOB_MS)
    return officer.scene("Autumn")["layers"][0]


def view(officer, layer):
    officer.link("Autumn").click()
    officer.page.get_by_role("slider", name="Classes").fill("1")
    wet, dry = layer["classes"]
    officer.sees_on_map(-100, coloured(wet["colour"]))
    officer.sees_on_map(100, coloured(dry["colour"]))
    for style, look in ("Map only", land), ("Image", grey), ("Image and classes", coloured(dry["colour"])):
        officer.page.get_by_role("radio", name=style, exact=True).check()
        officer.sees_on_map(100, look)
    officer.page.mouse.click(*officer.point(-100))
    for words in wet["name"], "Confidence", "Brightness":
        expect(officer.field("At this point")).to_contain_text(words)
    officer.page.get_by_role("radio", name="Hectares").check()
    expect(officer.row("Total")).to_contain_text("≈ 496", timeout=JOB_MS)
    assert officer.api(f"/layers/{layer['id']}")["opacity"] == 1


def filter_by_time(officer):
    officer.link("All scenes").click()
    listed = officer.page.locator(".sites strong")
    expect(listed).to_have_text(["Autumn", "Spring"])
    officer.field("Step through the dates").fill("0")
    officer.sees("Up to 1 Apr 2024")
    expect(listed).to_have_text(["Spring"])
    officer.fill({"Show what was taken up to": "2024-03-31"})
    officer.sees("No scenes here")
    officer.sees_on_map(100, land)


def share_and_unshare(officer, colleague, layer):
    def switch(kind, on):
        officer.page.get_by_role("button", name="change who sees Autumn").click()
        with officer.page.expect_response(lambda response: response.request.method == "PATCH"):
            officer.dialog.get_by_role("switch", name=f"{kind} ").set_checked(on)
        officer.confirm("Done")

    officer.go("/data/scenes")
    switch("Map", True)
    expect(officer.row("Autumn")).to_contain_text("Map shared")
    colleague.reload("/map")
    colleague.sees_on_map(100, coloured(layer["classes"][1]["colour"]))
    assert colleague.api("/scenes")["total"] == 0
    switch("Scene", True)
    colleague.reload("/data/scenes")
    expect(colleague.row("Autumn")).to_contain_text("From officer")
    expect(colleague.row("Spring")).to_have_count(0)
    colleague.button("Actions for Autumn").click()
    expect(colleague.page.locator(":popover-open").get_by_role("button")).to_have_text(["Export"])
    switch("Scene", False)
    switch("Map", False)
    colleague.expected.append("status of 404")
    colleague.reload(f"/map/layer/{layer['id']}")
    expect(colleague.page.get_by_role("alert")).to_be_visible()
    colleague.go("/data/maps")
    colleague.sees("No maps yet")


def export(officer, layer, truth):
    officer.go(f"/map/layer/{layer['id']}")
    officer.button("Export").click()
    grid = np.loadtxt(officer.download("CSV grid"), delimiter=",")
    assert np.mean(grid == truth) > 0.95
    assert np.array_equal(read_raster(officer.download("GeoTIFF")), grid)
    patches = geopandas.read_file(officer.download("GeoPackage"))
    areas = shapely.area(patches.geometry.array)
    assert np.sort(areas)[-2:] / areas.sum() == pytest.approx([0.5, 0.5], abs=0.05)
    for document in "Table of hectares", "Report":
        text = officer.download(document).read_text("utf-8")
        assert all(each["name"] in text for each in layer["classes"])
    officer.button("Create an address").click()
    # The tile of zoom 13 that holds the scene's middle, asked for with no cookie.
    address = officer.field("Tile address").input_value().format(z=13, x=4574, y=2705)
    with officer.context.browser.new_context() as stranger:
        assert stranger.request.get(address).headers["content-type"] == "image/png"
    officer.page.keyboard.press("Escape")


def delete(officer):
    officer.go("/data/scenes")
    officer.act("Autumn", "Delete")
    officer.confirm("Cancel")
    officer.act("Autumn", "Delete")
    expect(officer.dialog).to_contain_text("with 1 map")
    officer.confirm("Delete")
    expect(officer.row("Autumn")).to_have_count(0)
    assert [each["kind"] for each in officer.api("/layers")["items"]] == ["labels"]
