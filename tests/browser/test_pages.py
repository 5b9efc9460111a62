from playwright.sync_api import expect

from tests.browser.visitor import JOB_MS, PASSWORD
from tests.samples import base_power, half_polygons, write_raster


def marked(word):
    return f"<img src=x onerror=alert(1)><b>{word}"


def test_markup_in_names_shows_literally(officer, visit, workspace, tmp_path):
    def sees(*words):
        for word in words:
            officer.sees(marked(word), JOB_MS)
        expect(officer.page.locator("b, img[src=x]")).to_have_count(0)

    half_polygons(**{"class": [marked("class"), marked("class too")]}).to_file(tmp_path / "labels.gpkg")
    image = write_raster(tmp_path / "image.tif", base_power(), ["VV"]).read_bytes()
    officer.choose_images({"name": f"{marked('file')}.tif", "mimeType": "image/tiff", "buffer": image})
    officer.field("Label file").set_input_files(tmp_path / "labels.gpkg")
    sees("file", "class")
    scene = officer.add_scene(marked("scene"), **{"Area code": marked("area")})
    officer.go("/data/scenes")
    sees("scene", "area")

    west, south, east, north = scene["bounds"]
    zone = {"name": marked("zone"), "polygons": [[[[west, south], [east, south], [east, north], [west, south]]]]}
    officer.api("/zones", "POST", name=marked("zones"), zones=[zone])
    officer.go(f"/map/scene/{scene['id']}")
    sees("scene", "class")
    officer.page.get_by_role("radio", name="Hectares").check()
    officer.field("Measure within").select_option(label=marked("zones"))
    expect(officer.page.get_by_role("table", name=marked("zone"))).to_be_visible(timeout=JOB_MS)
    officer.page.mouse.click(*officer.point(-100))
    expect(officer.field("At this point")).to_contain_text(marked("class"))
    sees("zone")

    visit(workspace).ask_for_access(marked("user"), marked("reason"))
    officer.reload("/people")
    sees("user", "reason")


def test_no_page_scrolls_sideways_on_a_narrow_screen(visit, workspace):
    officer = visit(workspace, storage_state=workspace.signed_in, viewport={"width": 390, "height": 800})
    id = officer.scene("Halves")["id"]
    pages = {
        "/map": "In view",
        f"/map/scene/{id}": "Opacity",
        f"/place/{id}": "Metres east",
        "/data/scenes": "Labelled",
        "/data/maps": "2 classes",
        "/data/models": "Two halves",
        "/upload": "Drop images here",
        "/account": "You have no tokens",
        "/people": "Administrator",
    }
    for path, words in pages.items():
        officer.go(path)
        officer.sees(words)
        assert officer.page.evaluate("document.documentElement.scrollWidth") <= 390, path


def test_a_reset_link_lets_a_user_in_and_disabling_signs_them_out(officer, visit, workspace):
    colleague = visit(workspace)
    colleague.ask_for_access("colleague", "")
    officer.go("/people")
    officer.button("Approve colleague").click()
    officer.button("Manage colleague").click()
    officer.button("Reset the password").click()
    colleague.page.goto(officer.field("Link").input_value())
    colleague.fill({"New password": f"other {PASSWORD}"})
    colleague.button("Save and sign in").click()
    colleague.sees("Nothing on the map yet")

    officer.page.keyboard.press("Escape")
    officer.button("Manage colleague").click()
    officer.button("Disable the account").click()
    officer.sees("Disabled")
    colleague.expected.append("status of 401")
    colleague.go("/data")
    expect(colleague.button("Sign in")).to_be_visible()


def test_a_model_is_downloaded_imported_and_found(officer, tmp_path):
    officer.go("/data/models")
    officer.button("Two halves").click()
    expect(officer.dialog).to_contain_text("Water")
    with officer.page.expect_download() as started:
        officer.link("Download the model").click()
    started.value.save_as(path := tmp_path / started.value.suggested_filename)
    officer.page.keyboard.press("Escape")
    expect(officer.button("Two halves")).to_be_focused()
    officer.button("Import a model").click()
    officer.field("Model file").set_input_files(path)
    officer.fill({"Name (optional)": "Borrowed"})
    officer.confirm("Import")
    officer.fill({"Search": "borrow"})
    expect(officer.row("Two halves")).to_have_count(0)
    expect(officer.row("Borrowed")).to_contain_text("Imported")


def test_a_job_is_cancelled(officer):
    officer.start("Train", "Halves")
    officer.fill({"Name of the model (optional)": "Unwanted"})
    officer.confirm("Start training")
    job = officer.field("Jobs").get_by_role("listitem").filter(has_text="Unwanted")
    job.get_by_role("button", name="Cancel").click()
    expect(job).to_contain_text("Cancelled")
    assert officer.api("/models?text=Unwanted")["total"] == 0


def test_a_scene_is_edited_and_then_found_by_the_filters(officer, tmp_path):
    officer.choose_images(write_raster(tmp_path / "plain.tif", base_power()))
    officer.add_scene("Plain")
    officer.go("/data/scenes")
    officer.act("Plain", "Edit")
    officer.fill({"Name": "Fen", "Area code": "FEN", "Date": "2020-06-30"})
    officer.field("Radar band").select_option("L")
    officer.field("Polarisation").select_option("HH")
    officer.confirm("Save")
    officer.button("Filters").click()
    for label, value in {"Area code": "FEN", "Radar band": "L", "Polarisation": "HH"}.items():
        expect(officer.row("Halves").first).to_be_visible()
        officer.field(label).select_option(value)
        expect(officer.page.locator(".name a")).to_have_text(["Fen"])
        officer.button("Clear").click()
    officer.fill({"Until": "2020-06-29"})
    officer.sees("Nothing matches")
