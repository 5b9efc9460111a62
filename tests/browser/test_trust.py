import re

import numpy as np
from playwright.sync_api import expect

from tests.browser.visitor import JOB_MS, coloured
from tests.samples import halves, speckle, write_raster


def test_the_map_page_shows_how_much_is_in_doubt_and_where(officer, tmp_path):
    means = np.where(np.arange(96) < 24, 3, halves((96, 96), 0.2, 0.01))
    officer.choose_images(write_raster(tmp_path / "bright.tif", speckle(means), ["VV"]))
    scene = officer.add_scene("Bright strip")
    officer.start("Classify", "Bright strip")
    officer.dialog.get_by_role("radio", name="Two halves").check()
    officer.field("Where the model is unsure").select_option("0.6")
    officer.confirm("Classify 1 scene")
    expect(officer.page.locator(".job.done", has_text="Classify Bright strip")).to_be_visible(timeout=JOB_MS)
    layer = officer.api(f"/layers/{officer.api('/scenes/' + scene['id'])['layers'][0]['id']}", "PATCH", opacity=1)
    officer.reload(f"/map/layer/{layer['id']}")
    officer.sees("25.0% of this map is in doubt")
    officer.button("Show where").click()
    officer.sees_on_map(-220, coloured("#c2299b"))
    expect(officer.page.get_by_role("listitem").filter(has_text=re.compile("Layover"))).to_contain_text("Not checked")
    officer.page.mouse.click(*officer.point(-220, 40))
    expect(officer.page.get_by_label("At this point")).to_contain_text("Unfamiliar. Unlike anything")
    officer.page.keyboard.press("Escape")
    officer.page.get_by_role("radio", name="Confidence").check()
    officer.sees_on_map(-180, coloured("#7f0d22"))
    officer.sees_on_map(200, lambda red, _, blue: blue > red + 60)
    officer.reload("/account")
    officer.api(f"/scenes/{scene['id']}", "DELETE")
