"""From a map to hectares with an interval."""

import re

import numpy as np
from playwright.sync_api import expect

from sarcover.core.grid import LONLAT, Grid
from tests.browser.visitor import JOB_MS, grey
from tests.samples import CRS, TRANSFORM


def test_from_a_map_to_hectares_with_an_interval(officer, tmp_path):
    page, scene = officer.page, officer.scene("Halves")
    (model,) = [each for each in officer.api("/models")["items"] if each["name"] == "Two halves"]
    (job,) = officer.api("/classifications", "POST", model_id=model["id"], scene_ids=[scene["id"]])
    while not (job := officer.api(f"/jobs/{job['id']}"))["finished"]:
        page.wait_for_timeout(100)
    officer.go(f"/map/layer/{job['layer_id']}")
    page.get_by_role("radio", name="Hectares").check()
    officer.button("Check a sample").click()
    officer.sees(re.compile(r"That takes about \d{3} points"))
    officer.field("What matters most").select_option(label="A set number of points")
    officer.fill({"Points": "40"})
    officer.confirm("Draw the points")

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    officer.sees("Point 1:")
    officer.sees_at(*officer.point(), grey)
    sample = officer.api("/samples/" + page.url.rpartition("/")[2])
    middles = np.mean([point["outline"] for point in sample["points"]], axis=1)
    # The ground has more water than the map, whose edge is at column 32.
    names = np.where(Grid(64, 64, TRANSFORM, CRS).to_pixel(*middles.T, LONLAT)[1] < 56, "Water", "Town")
    keys = {entry["name"]: str(number) for number, entry in enumerate(sample["classes"], 1)}

    officer.button("Cannot tell").click()
    officer.button("Skip").click()
    officer.sees("Point 3:")
    for key in "bb":
        page.keyboard.press(key)
    expect(officer.button("Cannot tell")).to_have_attribute("aria-pressed", "true")
    officer.button(names[0]).click()
    page.keyboard.press("n")
    for name in names[2:10]:
        page.keyboard.press(keys[name])
    officer.sees("9 of 40 answered")
    officer.sees("Saved")
    page.reload()
    officer.sees("Point 2:")
    for name in names[1], *names[10:]:
        page.keyboard.press(keys[name])
    assert any("/scenes/" in url and "/tiles/" in url for url in asked)
    assert not any(re.search(r"/layers/\w+/", url) for url in asked)

    def water():
        row = page.get_by_role("table", name="Estimated hectares").get_by_role("row", name="Water")
        return row.inner_text(timeout=JOB_MS)

    mapped, estimate, low, high = map(float, re.findall(r"[\d.]+", shown := water()))
    saved = officer.api(f"/samples/{sample['id']}")
    assert [keys[name] for name in names] == [str(point["answer"]) for point in saved["points"]]
    assert mapped < low < estimate <= high <= 41
    officer.sees("95% confident")

    officer.link("Back to the map").click()
    page.get_by_role("radio", name="Hectares").check()
    officer.sees("40 of 40 points answered")
    assert water() == shown
    with page.expect_download(timeout=JOB_MS) as started:
        officer.button("Report to print").click()
    assert re.search(r"[\d.]+ to [\d.]+", shown)[0] in started.value.path().read_text()

    officer.act("the sample", "Download the points")
    officer.sees("if you cannot tell: Town, Water")
    officer.field("Format").select_option("csv")
    with page.expect_download(timeout=JOB_MS) as started:
        officer.confirm("Download")
    (field := tmp_path / "From the field.csv").write_bytes(started.value.path().read_bytes())
    officer.act("the sample", "Upload points")
    officer.field("Points file").set_input_files(field)
    officer.confirm("Add the points")
    expect(page.get_by_role("heading", name="From the field")).to_be_visible()
    assert water() == shown
    officer.api("/samples/" + page.url.rpartition("/")[2], "DELETE")

    officer.go(f"/sample/{sample['id']}")
    officer.button("Add points, for narrower ranges").click()
    officer.confirm("Draw the points")
    officer.sees("Point 41:")
    officer.link("Back to the map").click()
    page.get_by_role("radio", name="Hectares").check()
    officer.act("the sample", "Delete the sample")
    officer.confirm("Delete")
    officer.sees("Check some random points")
    officer.api(f"/layers/{job['layer_id']}", "DELETE")
