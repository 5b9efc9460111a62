"""From two dates to a confirmed change, and a watch from its start to its flag."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import JOB_MS
from tests.web.client import Person
from tests.web.dates import JETTY, QUAY, QUAY_HA, add_date, scene_file
from tests.web.places import lonlat


@pytest.fixture
def warden(visit, workspace):
    """A user of their own, in a browser and through the API."""
    with Person.joining(workspace) as person:
        visitor = visit(workspace)
        visitor.context.add_cookies([{"name": k, "value": v, "url": workspace.url} for k, v in person.cookies.items()])
        yield visitor, person


def figure(visitor, label):
    return visitor.page.locator(".figures > div").filter(has_text=re.compile(f"^{label}"))


def test_two_dates_become_a_confirmed_change(warden, tmp_path):
    visitor, person = warden
    add_date(person, tmp_path, "2024-03-01", code="Mere")
    add_date(person, tmp_path, "2024-06-01", [QUAY, JETTY], "Mere", name="<b>June</b>")
    visitor.go("/changes")
    visitor.button("Compare two dates").click()
    visitor.field("Area code").select_option("Mere")
    visitor.dialog.get_by_text("What counts as change").click()
    visitor.fill({"Least area, in hectares": "0.5"})
    visitor.confirm("Compare")
    visitor.sees("to “<b>June</b>”")
    expect(figure(visitor, "Changed")).to_contain_text("in 2 patches of 0.5 ha or more")

    review, keys = visitor.page.get_by_role("region", name="Review"), visitor.page.keyboard
    for side, fits in ("before", lambda grey, *_: grey < 80), ("after", lambda grey, *_: grey > 170):
        box = review.get_by_alt_text(f"Patch 1, {side}").bounding_box()
        visitor.sees_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, fits)
    keys.press("n")
    expect(figure(visitor, "Rejected")).to_contain_text("in 1 patch")
    expect(review).to_contain_text("Patch 2 of 2")
    keys.press("Control+z")
    expect(figure(visitor, "Rejected")).to_contain_text("in 0 patches")
    expect(review).to_contain_text("Patch 1 of 2")
    visitor.button("Confirm").click()
    keys.press("n")
    visitor.sees("Everything is reviewed")

    visitor.page.reload()
    confirmed = float(re.search(r"([\d.]+) ha", figure(visitor, "Confirmed").inner_text())[1])
    assert confirmed == pytest.approx(QUAY_HA, rel=0.15)
    visitor.map.scroll_into_view_if_needed()
    # The jetty lies 28 of the scene's 96 pixels west of the middle, and 20 south.
    pixel = visitor.map.bounding_box()["height"] * 0.94 / 96
    visitor.page.mouse.click(*visitor.point(-28 * pixel, 20 * pixel))
    expect(review.get_by_role("heading")).to_contain_text("Rejected")
    visitor.button("Downloads").click()
    with visitor.download("Patches (CSV)").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["decision"] for row in rows] == ["confirmed", "rejected"]
    assert float(rows[0]["longitude"]) == pytest.approx(lonlat(22, 20)[0], abs=1e-3)


def test_a_watch_flags_a_new_scene_until_its_change_is_reviewed(warden, base_model, tmp_path):
    visitor, person = warden
    add_date(person, tmp_path, "2024-03-01", code="Tarn")
    model = person.add_model(base_model)
    visitor.go("/changes")
    visitor.button("Watch an area").click()
    visitor.dialog.get_by_text("More settings").click()
    visitor.fill({"Area code": "Tarn", "Flag above, in ha": "2", "Least area, in hectares": "1"})
    visitor.field("Model").select_option(model["id"])
    visitor.confirm("Start watching")
    visitor.sees("No earlier scene covers this ground", JOB_MS)

    visitor.choose_images(scene_file(tmp_path, [QUAY], 7))
    visitor.add_scene("Tarn in June", Date="2024-06-01", **{"Area code": "Tarn"})
    tab = visitor.page.get_by_role("navigation", name="Pages").get_by_role("link", name="Changes")
    expect(tab).to_contain_text("1 flagged", timeout=JOB_MS)
    tab.click()
    visitor.link("Watches").click()
    visitor.link("Tarn").click()
    rows = visitor.page.get_by_role("table", name="Hectares by date").get_by_role("row")
    expect(rows).to_contain_text(["Hectares", "1 Jun 2024", "1 Mar 2024"], timeout=JOB_MS)
    june, march = (float(rows.nth(row).get_by_role("cell").last.inner_text()) for row in (1, 2))
    assert june - march == pytest.approx(QUAY_HA, rel=0.4)

    visitor.link("Review").click()
    visitor.sees("more than its threshold")
    visitor.button("Confirm").click()
    visitor.sees("You have reviewed all of it")
    expect(tab).not_to_contain_text("flagged")

    warning = tab.get_by_role("img", name="A watch needs you")
    expect(warning).to_be_hidden()
    person.ok("DELETE", f"/models/{model['id']}")
    visitor.reload("/map")
    expect(warning).to_be_visible()
