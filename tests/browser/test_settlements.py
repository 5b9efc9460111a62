"""From a simulated city's files to a likelihood, its leads and both studies, as an officer would go."""

import csv

from playwright.sync_api import expect

from sarcover.simulated.settlements import simulate_settlements
from tests.browser.visitor import JOB_MS


def upload_zones(officer, path):
    officer.field("Zones file").set_input_files(path)
    officer.dialog.get_by_role("button", name="Add", exact=True).click(timeout=JOB_MS)
    expect(officer.field("Zones file").or_(officer.dialog.get_by_text(path.name))).to_be_hidden(timeout=JOB_MS)


def add_images(officer, city):
    officer.choose_images(
        *(city.sar, city.planetscope, city.planetscope_mask), *(city.landsat, city.landsat_mask, city.landsat_metadata)
    )
    officer.add_scene("City radar")
    for name, mask, kind in (
        ("City colour", city.planetscope_mask, "Optical"),
        ("City heat", city.landsat_mask, "Temperature"),
    ):
        expect(officer.page.get_by_role("region", name="Preview")).to_contain_text(f"{kind} ·", timeout=JOB_MS)
        officer.sees(mask.name)
        expect(officer.field("Radar band")).to_be_hidden()
        officer.add_scene(name)


def stack_and_train(officer, city):
    officer.start("Stack", "City colour", "City radar")
    rows = officer.dialog.get_by_role("listitem")
    expect(rows.first).to_contain_text("City radar")
    expect(rows.last).to_contain_text("oved", timeout=JOB_MS)
    officer.field("Set the shift of City colour myself").check()
    officer.fill({"Metres east": "1.5", "Metres north": "0", "Name of the stack (optional)": "City stack"})
    officer.sees("Moved 1.5 m east and 0.0 m north, by choice.", JOB_MS)
    officer.confirm("Make the stack")
    expect(officer.row("City stack")).to_contain_text("Radar, Optical", timeout=JOB_MS)

    officer.act("City stack", "Label from an inventory")
    officer.button("Upload an inventory").click()
    upload_zones(officer, city.truth)
    officer.confirm("Save the labels")
    expect(officer.row("City stack")).to_contain_text("Labelled")
    officer.start("Train", "City stack")
    officer.dialog.get_by_role("radio", name="Sensors together").check()
    officer.fill(
        {
            "Name of the model (optional)": "Finder",
            "Side of a patch, in pixels (optional)": "16",
            "Minutes to train for": "0.1",
        }
    )
    officer.page.get_by_label("Measure its accuracy").uncheck()
    officer.confirm("Start training")
    expect(officer.page.locator(".job.done").filter(has_text="Train Finder")).to_be_visible(timeout=2 * JOB_MS)

    officer.start("Classify", "City stack", "City radar")
    officer.dialog.get_by_role("radio", name="Finder").check()
    officer.sees("lacks the sensor “Optical”", JOB_MS)
    officer.confirm("Classify 1 scene")
    officer.page.locator(".job.done").filter(has_text="Classify City stack").get_by_role("link").click(timeout=JOB_MS)


def test_from_uploads_to_likelihood_and_both_studies(deep, visit, workspace, tmp_path):
    city, officer = simulate_settlements(tmp_path, size=384), visit(workspace)
    officer.ask_for_access("planner", "")
    admin = visit(workspace, storage_state=workspace.signed_in)
    (user,) = [user for user in admin.api("/users") if user["name"] == "planner"]
    admin.api(f"/users/{user['id']}", "PATCH", status="active")
    officer.sign_in("planner")
    expect(officer.link("Upload")).to_be_visible()
    add_images(officer, city)
    stack_and_train(officer, city)

    officer.sees("The model flags ground from 50%")
    with officer.page.expect_response(lambda answer: "view=optical_false" in answer.url and answer.ok):
        officer.field("Show as").select_option(label="Optical, in false colour")
    # The few unlisted settlements stand in for the inventory, so that most of those that were learnt are leads.
    for name, path in ("inventory", city.unlisted), ("context polygons", city.context):
        officer.button(f"Upload {name}").click()
        upload_zones(officer, path)
    expect(officer.field("High")).to_have_value("high")
    # A network that has had six seconds may be of any quality.
    officer.page.get_by_text("Threshold: 50%").click()
    officer.fill({"Flag ground from this likelihood, in per cent": "1"})
    officer.button("Find leads").click()
    officer.sees("leads for a visit, not findings about the people who live there", JOB_MS)
    before = (scale := officer.page.locator(".ol-scale-line-inner")).get_attribute("style")
    officer.button("Zoom to lead 1").click()
    expect(scale).not_to_have_attribute("style", before)
    with officer.page.expect_download() as started:
        officer.link("Table (CSV)").click()
    with started.value.path().open(encoding="utf-8-sig") as file:
        assert len([*csv.DictReader(file)]) == officer.page.locator(".leads li").count()

    officer.button("Run the vulnerability study").click()
    expect(officer.dialog).to_contain_text("Telling high from low", timeout=JOB_MS)
    expect(officer.dialog.get_by_role("row", name="Neighbourhood").first).to_be_visible()
    officer.dialog.get_by_role("button", name="Close").click()

    officer.go(f"/map/scene/{officer.scene('City heat')['id']}")
    expect(officer.page.get_by_role("figure")).to_contain_text("°C")
    officer.field("Inventory").select_option(label="truth")
    officer.button("Run the heat study").click()
    expect(officer.dialog).to_contain_text("warmer than their surroundings", timeout=JOB_MS)
    with officer.page.expect_popup() as report:
        officer.link("Open the report").click()
    expect(report.value.locator("body")).to_contain_text("ring")
    officer.go("/data/studies")
    expect(officer.page.get_by_role("list", name="Studies").get_by_role("listitem")).to_have_count(3)
