import re

import geopandas
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.labeller import Labeller
from tests.browser.visitor import JOB_MS, Visitor, coloured, grey, land
from tests.samples import CRS, TRANSFORM, base_power, halves, patchwork, pixel_box, read_raster, speckle, write_raster

BRIGHT = (np.indices((64, 64)) // 16).sum(axis=0) % 2 == 1

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def open_studio(officer, name, image, *labels):
    officer.choose_images(image, *labels)
    scene = officer.add_scene(name)
    if labels:
        officer.go("/data/scenes")
        officer.act(name, "Label in the studio")
    else:
        officer.link("Label it").click()
    return Labeller(officer, scene, *([TRANSFORM, CRS] if image.suffix == ".tif" else []))


def bluish(red, green, blue):
    return blue > red + 30


def reddish(red, green, blue):
    return red > blue + 20


def georeferenced(folder):
    """The image, a file of four categories, and their names in the table."""
    names, boxes = (
        ["pond", "houses", "shops", "car park"],
        [(2, 2, 12, 20), (2, 40, 8, 60), (8, 40, 12, 60), (14, 40, 18, 60)],
    )
    parcels = geopandas.GeoDataFrame({"class": names}, geometry=[pixel_box(*box) for box in boxes], crs=CRS)
    parcels.to_file(folder / "parcels.gpkg")
    return write_raster(folder / "scene.tif", base_power(), ["VV"]), folder / "parcels.gpkg", names


def plain(folder):
    Image.fromarray(np.clip(300 * np.sqrt(base_power()), 1, 255).astype(np.uint8)).save(folder / "scene.png")
    codes = np.zeros((64, 64), int)
    codes[2:12, 2:20], codes[2:8, 40:60], codes[8:12, 40:60], codes[14:18, 40:60] = 11, 12, 13, 14
    np.savetxt(folder / "parcels.csv", codes, "%d", ",")
    return folder / "scene.png", folder / "parcels.csv", ["11", "12", "13", "14"]


@pytest.mark.parametrize("files", [georeferenced, plain])
def test_every_tool_gives_exactly_its_pixels(officer, tmp_path, files):
    image, parcels, categories = files(tmp_path)
    studio = open_studio(officer, f"Tools, {files.__name__}", image)
    officer.sees("What should your map show?")
    expect(officer.page.get_by_text("Outlines: Natural Earth")).to_have_count(int(files is georeferenced))
    officer.button("Add Water").click()

    officer.button("Import labels").click()
    officer.field("Label file").set_input_files(parcels)
    for category, name in zip(categories, ["water", "Town", "Town", ""], strict=True):
        officer.page.get_by_label(re.compile(f"Class for .*{category}$")).fill(name, timeout=JOB_MS)
    officer.dialog.locator("summary", has_text="save this").click()
    officer.fill({"Save this table as": files.__name__})
    officer.button("Save").click()
    officer.page.get_by_role("button", name=re.compile(f"Leave out .*{categories[0]}$")).click()
    expect(officer.button("Import 1 class")).to_be_visible()
    officer.button(f"Use {files.__name__}").click()
    officer.confirm("Import 2 classes")
    water, town = (studio.class_named(name)["id"] for name in ("Water", "Town"))
    wanted = np.zeros((64, 64), int)
    wanted[2:12, 2:20], wanted[2:12, 40:60] = water, town
    imported = wanted.copy()
    studio.sees(7, 10, bluish)

    studio.press("1", "[")
    segment = studio.hover(54.5, 10.5)
    assert segment[54, 10]
    assert not segment[:, 34:].any()
    studio.click(54.5, 10.5)
    wanted[segment] = water

    officer.button("Polygon").click()
    officer.button("Town").click()
    studio.outline(40, 44, 50, 58)
    wanted[40:50, 44:58] = town
    studio.press("e")
    studio.outline(4, 4, 8, 10)
    wanted[4:8, 4:10] = 0

    studio.press("b", "2", "[", "[")
    officer.sees("3 px")
    studio.drag((25.5, 40.5), (25.5, 55.5))
    wanted[24:27, 39:57] = town
    officer.button("Erase").click()
    studio.press("[")
    studio.drag((38.5, 50.5), (46.5, 50.5))
    wanted[38:47, 50] = 0
    studio.press("1")
    studio.drag((32.5, 40.5), (32.5, 55.5))
    studio.press("Control+z", "Control+z", "Control+Shift+Z")
    studio.saved()

    officer.page.reload()
    expect(officer.button("Redo")).to_be_enabled()
    csv, geotiff, geopackage = studio.export("CSV grid", "GeoTIFF", "GeoPackage")
    np.testing.assert_array_equal(np.loadtxt(csv, delimiter=","), wanted)
    np.testing.assert_array_equal(read_raster(geotiff), wanted)
    pixel_area = 100 if files is georeferenced else 1
    assert geopandas.read_file(geopackage).area.sum() == pixel_area * (wanted > 0).sum()

    officer.button("History").click()
    officer.dialog.get_by_role("listitem").filter(has_text="Imported").get_by_role("button", name="Restore").click()
    expect(officer.dialog.get_by_role("listitem").first).to_contain_text("Restored")
    officer.confirm("Close")
    np.testing.assert_array_equal(studio.grid(), imported)


@pytest.fixture
def studio(officer, tmp_path, request):
    """Of a new chessboard of dark and bright squares, with the classes Water and Built-up and no labels."""
    image = write_raster(tmp_path / "scene.tif", speckle(np.where(BRIGHT, 0.2, 0.01)), ["VV"])
    studio = open_studio(officer, request.node.name, image)
    studio.add_classes("Water", "Built-up")
    return studio


def test_the_prediction_is_shown_asked_about_and_accepted(officer, studio):
    truth = np.where(BRIGHT, studio.class_named("Built-up")["id"], studio.class_named("Water")["id"])
    expect(officer.button("Accept")).to_be_disabled()
    studio.press("p", "1")
    studio.outline(2, 2, 14, 14)
    studio.press("2")
    studio.outline(2, 18, 14, 30)
    studio.sees(40, 8, bluish)
    studio.sees(40, 56, reddish)
    studio.press("v")
    studio.sees(40, 8, grey)

    studio.press("a")
    studio.outline(35, 3, 45, 13)
    officer.sees("Hatched ground is a prediction")
    own, accepted = np.zeros((2, 64, 64), bool)
    own[2:14, 2:14] = own[2:14, 18:30] = accepted[35:45, 3:13] = True
    np.testing.assert_array_equal(studio.grid(with_predicted=True), truth * (own | accepted))

    with officer.page.expect_response("**/queue*") as asked:
        officer.button("Where to label next").click()
    skipped, second, *_ = asked.value.json()
    officer.button("Skip").click()
    with officer.page.expect_response(f"**/queue?skip={skipped['id']}") as asked:
        studio.press("2")
    wanted = truth * own
    wanted[studio.pixels_in(second["polygons"])] = studio.class_named("Built-up")["id"]
    third = asked.value.json()[0]
    officer.button("That's right").click()
    wanted[studio.pixels_in(third["polygons"])] = third["class_id"]
    np.testing.assert_array_equal(studio.grid(), wanted)


def test_no_stroke_is_lost_to_another_tab_or_a_lost_connection(officer, studio):
    wanted = np.zeros((64, 64), int)
    other = Visitor(officer.context, officer.url)
    other.page.goto(officer.page.url)
    officer.expected += ["409", "ERR_FAILED"]
    for name, row, choice in ("Forest", 10, "Apply mine on top"), ("Grass", 30, "Discard mine"):
        other.button(f"Add {name}").click()
        expect(other.button(name)).to_be_visible()
        studio.press("p", "1")
        studio.outline(row, 10, row + 10, 20)
        officer.sees("changed elsewhere")
        expect(officer.button(name)).to_be_visible()
        officer.button(choice).click()
        studio.saved()
        other.page.reload()
    wanted[10:20, 10:20] = studio.class_named("Water")["id"]
    other.page.close()
    assert other.faults == []

    officer.page.route("**/edits", lambda route: route.abort())
    studio.outline(50, 10, 60, 20)
    officer.sees("The server cannot be reached")
    studio.sees(55, 15, bluish)
    with officer.page.expect_event("dialog") as warning:
        officer.page.close(run_before_unload=True)
    warning.value.dismiss()
    officer.page.unroute("**/edits")
    studio.saved()
    wanted[50:60, 10:20] = studio.class_named("Water")["id"]

    late = []
    officer.page.route("**/studio/labels/**", lambda route: late.append(route))
    with officer.page.expect_request("**/studio/labels/**"):
        studio.outline(50, 40, 60, 50)
    for row, col in (15, 15), (55, 45):
        studio.sees(row, col, bluish)
    while late:
        late.pop().continue_()
    officer.page.unroute("**/studio/labels/**")
    wanted[50:60, 40:50] = studio.class_named("Water")["id"]
    np.testing.assert_array_equal(studio.grid(), wanted)


def test_moving_the_map_labels_nothing_and_the_keyboard_paints(officer, studio):
    def shove(button):
        officer.page.mouse.down(button=button)
        officer.page.mouse.move(*studio.on_page(8, 30), steps=4)
        officer.page.mouse.up(button=button)
        studio.sees(8, 5, lambda *colour: not grey(*colour))
        studio.press("f")
        studio.sees(8, 5, grey)

    for tool, button in ("s", "left"), ("p", "left"), ("b", "right"):
        studio.press(tool)
        officer.page.mouse.move(*studio.on_page(8, 20))
        shove(button)
    officer.page.mouse.move(*studio.on_page(8, 20))
    officer.page.keyboard.down("Space")
    shove("left")
    officer.page.keyboard.up("Space")

    screen = officer.context.new_cdp_session(officer.page)
    for kind, cols in ("Start", [30]), ("Start", [30, 34]), ("Move", [26, 38]), ("Move", [22, 42]), ("End", []):
        fingers = [
            dict(zip(("id", "x", "y"), (id, *studio.on_page(8, col)), strict=True)) for id, col in enumerate(cols)
        ]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    studio.sees(8, -5, grey)
    studio.press("f")
    studio.sees(8, -5, land)

    officer.button("Brush").focus()
    studio.press("1", "[", "[", "[", "Enter")
    assert np.argwhere(studio.grid()).tolist() in ([[row, col]] for row in (31, 32) for col in (31, 32))

    officer.page.get_by_role("radio", name="Display").check()
    officer.page.get_by_role("slider", name="White at").fill("0.3")
    studio.sees(8, 24, coloured("#ffffff"))
    officer.page.get_by_role("slider", name="Image").fill("0")
    studio.sees(8, 24, land)


def test_labels_come_from_another_scene_and_a_class_is_removed(officer, studio):
    studio.press("p", "2")
    studio.outline(2, 2, 14, 14)
    officer.button("Import labels").click()
    officer.page.get_by_role("radio", name="This workspace").check()
    officer.field("A map or labels of this ground").select_option(officer.scene("Halves")["layers"][-1]["id"])
    officer.field("Class for Town").fill("Village", timeout=JOB_MS)
    officer.confirm("Import 2 classes")
    officer.act("Village", "Remove")
    officer.confirm("Remove")
    wanted = halves(left=studio.class_named("Water")["id"], right=0)
    wanted[2:14, 2:14] = studio.class_named("Built-up")["id"]
    np.testing.assert_array_equal(studio.grid(), wanted)


def test_a_check_finds_a_wrong_label_and_twin_classes_and_a_model_follows(officer, tmp_path):
    power, truth = patchwork(192, means=(0.01, 0.2, 0.2))
    # Dark lanes keep the squares in segments of their own.
    lane = np.isin(np.arange(192) % 24, (0, 1, 22, 23))
    power[lane | lane[:, None]] = 1e-4
    names = np.array(["Water", "Houses", "Shops"], object)[truth[::24, ::24] - 1]
    wrong_row, wrong_col = np.argwhere(names == "Water")[4] * 24
    names[wrong_row // 24, wrong_col // 24] = "Houses"
    boxes = [pixel_box(row + 3, col + 3, row + 21, col + 21) for row in range(0, 192, 24) for col in range(0, 192, 24)]
    geopandas.GeoDataFrame({"class": names.ravel()}, geometry=boxes, crs=CRS).to_file(tmp_path / "labels.gpkg")
    studio = open_studio(
        officer, "Checked", write_raster(tmp_path / "scene.tif", power, ["VV"]), tmp_path / "labels.gpkg"
    )

    officer.page.get_by_role("radio", name="Check").check()
    officer.button("Check the labels").click()
    officer.page.get_by_role("button", name=re.compile("Merge (Houses and Shops|Shops and Houses)")).click(
        timeout=JOB_MS
    )
    officer.confirm("Merge")
    officer.button("Check again").click()
    officer.sees("No pair stands out", JOB_MS)
    worst = officer.field("Labels that may be wrong").get_by_role("listitem").first
    expect(worst).to_contain_text(re.compile(r"looks like\s+Water"))
    worst.get_by_role("button", name="Show").click()
    # The flight there takes about a third of this.
    officer.page.wait_for_timeout(1000)
    officer.page.mouse.click(*officer.point())
    grid = studio.grid()
    assert grid[wrong_row + 12, wrong_col + 12] == studio.class_named("Water")["id"]
    assert len(np.unique(grid[grid > 0])) == 2

    officer.page.get_by_role("radio", name="Classes").check()
    officer.act("Water", "Rename or recolour")
    officer.fill({"Name": "<b>Lake</b>", "Colour": "#0000ff"})
    officer.confirm("Save")
    officer.button("Train a model").click()
    expect(officer.field("Your model")).to_contain_text(re.compile(r"right on (9\d|100)\.\d%"), timeout=JOB_MS)
    officer.button("Map the whole scene").click()
    expect(officer.page).to_have_url(re.compile("/map/layer/"), timeout=JOB_MS)
    officer.sees("<b>Lake</b>")
    mapped = officer.scene("Checked")["layers"][0]
    assert (mapped["kind"], len(mapped["classes"])) == ("map", 2)
