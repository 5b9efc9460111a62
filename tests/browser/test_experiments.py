"""From labelled scenes to a kept model, on simulated ground."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.visitor import JOB_MS, coloured
from tests.samples import patchwork, write_raster
from tests.web.server import Server

RIGHT, WRONG = "#a9cfe5", "#d7301f"


def test_from_an_experiment_to_a_model(visit, tmp_path):
    power, classes = patchwork(160, 32, (0.01, 0.04, 0.2))
    # The middle field is labelled dark and is bright, so every run errs there.
    power[64:96, 64:96], classes[64:96, 64:96] = power[classes == 3][:1024].reshape(32, 32), 1
    with Server(tmp_path / "workspace") as server:
        officer = visit(server, permissions=["clipboard-read"], viewport={"width": 1280, "height": 900})
        officer.set_up(server.link, "officer")
        labels = write_raster(tmp_path / "labels.tif", classes.astype(np.uint8), nodata=0)
        officer.choose_images(write_raster(tmp_path / "scene.tif", power, ["VV"]), labels)
        officer.field("Radar band").select_option("C", timeout=JOB_MS)
        officer.add_scene("<b>Fields", Date="2024-04-01")
        page = officer.page

        def tick(name):
            return page.get_by_role("checkbox", name=name)

        officer.start("Train", "<b>Fields")
        officer.link("Compare them in an experiment").click()
        expect(tick("<b>Fields")).to_be_checked()
        for name in "Recommended", "Random forest":
            tick(name).first.uncheck()
        officer.sees("Choose at least one method")
        expect(officer.button("Run the experiment")).to_be_disabled()
        for name in "Brightness of small squares", "Brightness of single pixels":
            tick(name).check()
        officer.button("Merge classes…").click()
        officer.dialog.get_by_label("3", exact=True).select_option(label="Merge into 2")
        officer.fill({"Name for 2 + 3": "<i>Land"})
        officer.confirm("Add the legend")
        officer.sees("4 runs, of at most 24")
        officer.field("Folds").select_option("3")
        officer.button("Run the experiment").click()

        rows = page.get_by_role("table", name="Runs").get_by_role("row")
        expect(rows.nth(1)).to_contain_text("Brightness of small squares", timeout=JOB_MS)
        expect(rows.nth(1)).to_contain_text("Best")
        expect(rows.nth(2)).to_contain_text("Clearly lower")
        officer.sees("flatters it")

        def middle(pane, east=0):
            box = officer.map.nth(pane).bounding_box()
            return box["x"] + box["width"] / 2 + east, box["y"] + box["height"] / 2

        expect(officer.map).to_have_count(3)
        page.get_by_role("radio", name="Errors").check()
        officer.map.first.scroll_into_view_if_needed()
        officer.sees_at(*middle(1), coloured(WRONG))
        officer.sees_at(*middle(1, 75), coloured(RIGHT))
        page.mouse.move(*middle(0))
        page.mouse.down()
        page.mouse.move(*middle(0, 75), steps=4)
        # A drag that ends in motion would glide on.
        page.wait_for_timeout(300)
        page.mouse.up()
        officer.sees_at(*middle(1, 75), coloured(WRONG))
        officer.sees_at(*middle(1), coloured(RIGHT))

        officer.button("Copy").click()
        (listed,) = officer.api("/experiments")
        assert (
            page.evaluate("navigator.clipboard.readText()").strip()
            == officer.api(f"/experiments/{listed['id']}")["methods"]
        )

        officer.field("Ranking").select_option(index=1)
        expect(page.get_by_role("table", name="Each class's figures")).to_contain_text("<i>Land")
        officer.button("Keep run 2 as a model").click()
        officer.fill({"Name of the model (optional)": "Winner"})
        officer.confirm("Start training")
        expect(officer.row("Winner")).to_contain_text("%", timeout=JOB_MS)
        (model,) = officer.api("/models")["items"]
        assert (model["preset"], [entry["name"] for entry in model["classes"]]) == ("gamma-window", ["1", "<i>Land"])

        officer.go("/experiments")
        officer.button(f"Delete {listed['name']}").click()
        officer.confirm("Delete")
        officer.sees("No experiments yet")
