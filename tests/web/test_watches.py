"""Watched areas, as scenes come, change and go."""

from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import delete, update

from sarcover.workspace import limits
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Job, now
from sarcover.workspace.tables.changes import Watch
from tests.samples import halves, speckle, write_raster
from tests.web.client import wait_for
from tests.web.dates import JETTY, QUAY, QUAY_HA, SIDE, add_boxes, add_date, decide, patches, scene_file
from tests.web.places import reflectance

MARSH = 0.055


@pytest.fixture
def model(owner, base_model):
    return owner.add_model(base_model)


def start(person, model, **settings):
    form = {"area_code": "Lake", "model_id": model["id"], "threshold_ha": 4, "min_area_ha": 1} | settings
    return person.ok("POST", "/watches", form)


def read(person, watch):
    return person.ok("GET", f"/watches/{watch['id']}")


def settled(person, watch):
    return wait_for(lambda: not (found := read(person, watch))["pending"] and found)


def edit(person, watch, **settings):
    return person.ok("PUT", f"/watches/{watch['id']}", read(person, watch)["settings"] | settings)


def story(watch):
    """Oldest first: each scene's month, and the month that it was compared with and its flag, or else its state."""
    return [
        (
            own["date"] and int(own["date"][5:7]),
            *((int(change["before_date"][5:7]), change["flag"]) if change else [own["state"]]),
        )
        for own in reversed(watch["observations"])
        for change in [own["change"]]
    ]


def flags(person):
    return person.ok("GET", "/flags")["count"]


def troubled(person):
    return person.ok("GET", "/flags")["troubled"]


def test_each_scene_is_compared_with_the_one_before_it_in_whatever_order_they_come(owner, model, tmp_path):
    add_date(owner, tmp_path, "2024-01-01")
    watch = start(owner, model)
    assert story(settled(owner, watch)) == [(1, "first")]
    add_date(owner, tmp_path, "2024-05-01", [QUAY])
    assert (story(found := settled(owner, watch)), flags(owner)) == ([(1, "first"), (5, 1, "open")], 1)
    assert found["observations"][0]["change"]["changed_ha"] == pytest.approx(QUAY_HA, rel=0.3)

    drafts = [
        {
            "files": owner.files(image=scene_file(tmp_path, built, month)),
            "area_code": "Lake",
            "date": f"2024-0{month}-01",
        }
        for month, built in ((7, [QUAY, JETTY]), (3, [QUAY]))
    ]
    for job in [owner.ok("POST", "/scenes", draft) for draft in drafts]:
        owner.ended(job)
    found = settled(owner, watch)
    assert story(found) == [(1, "first"), (3, 1, "open"), (5, 3, None), (7, 5, None)]
    assert (flags(owner), owner.ok("GET", "/changes")["total"], owner.ok("GET", "/layers?owner=me")["total"]) == (
        1,
        3,
        4,
    )

    assert (edit(owner, watch, threshold_ha=1, class_id=2)["flagged"], flags(owner)) == (2, 2)
    july, _, march, _ = (own["change"] for own in found["observations"])
    assert owner.ok("PATCH", f"/changes/{july['id']}", {"dismissed": True})["flag"] == "dismissed"
    assert (decide(owner, march, 1, "confirmed")["flag"], flags(owner)) == ("reviewed", 0)

    # A comparison that holds decisions outlives its turn, and the watch.
    owner.ok("PATCH", f"/scenes/{found['observations'][2]['scene_id']}", {"area_code": "Elsewhere"})
    assert story(settled(owner, watch)) == [(1, "first"), (5, 1, "open"), (7, 5, "dismissed")]
    owner.ok("DELETE", f"/watches/{watch['id']}")
    assert (owner.ok("GET", f"/changes/{march['id']}")["confirmed"]["patches"], flags(owner)) == (1, 0)


def test_scenes_that_cannot_take_their_turn_say_why_and_hold_up_no_others(owner, model, tmp_path):
    watch = start(owner, model, zones_id=add_boxes(owner, "North", north=(0, 0, 48, SIDE))["id"])
    first = add_date(owner, tmp_path, "2024-01-01")
    refused = add_date(owner, tmp_path, "2024-02-01", file={"band": "HH"})
    add_date(owner, tmp_path, "2024-03-01", file={"rows": (60, SIDE)})
    late = add_date(owner, tmp_path, None, [QUAY], code="", file={"rows": (0, 36)})
    owner.ok("PATCH", f"/scenes/{late['id']}", {"area_code": "Lake"})
    found = settled(owner, watch)
    assert story(found) == [(1, "first"), (2, "problem"), (3, "skipped"), (None, "problem")]
    for cause, own in zip(("no date", "outside the boundary", "HH"), found["observations"], strict=False):
        assert cause in own["remark"]

    owner.ok("PATCH", f"/scenes/{late['id']}", {"date": "2024-04-01"})
    found = settled(owner, watch)
    assert story(found)[3] == (4, 1, "open")
    assert "could be compared" in found["observations"][0]["change"]["caution"]
    assert sum(job["status"] == "failed" for job in owner.ok("GET", "/jobs")["items"]) == 1
    assert troubled(owner) == 1
    owner.ok("PATCH", f"/scenes/{refused['id']}", {"polarisations": ["VV"]})
    assert story(settled(owner, watch)) == [(1, "first"), (2, 1, None), (3, "skipped"), (4, 2, "open")]
    assert troubled(owner) == 0
    for date, count in (None, 1), ("2024-04-01", 0):
        owner.ok("PATCH", f"/scenes/{late['id']}", {"date": date})
        assert troubled(owner) == count
        settled(owner, watch)

    owner.ok("DELETE", "/layers/" + owner.ok("GET", f"/scenes/{first['id']}")["layers"][0]["id"])
    found = settled(owner, watch)
    assert (story(found)[:2], found["problem"]) == ([(1, "problem"), (2, "first")], None)
    owner.ok("POST", f"/watches/{watch['id']}/retry")
    assert story(settled(owner, watch))[:2] == [(1, "first"), (2, 1, None)]


def test_a_stack_is_watched_and_stands_in_for_its_radar(owner, model, tmp_path):
    add_date(owner, tmp_path, "2024-01-01")
    radar = add_date(owner, tmp_path, "2024-02-01", [QUAY])
    watch = start(owner, model)
    colours = np.pad(reflectance(), [(0, 0), (16, 16), (16, 16)], "symmetric")
    image = write_raster(tmp_path / "optical.tif", colours, ["blue", "green", "red", "nir"])
    stack = owner.stack(radar, owner.add_scene(image))
    found = settled(owner, watch)
    assert story(found) == [(1, "first"), (2, "skipped"), (2, 1, "open")]
    assert (found["observations"][0]["scene_id"], flags(owner)) == (stack["id"], 1)
    address = f"/changes/{found['observations'][0]['change']['id']}/patches/1"
    before, after = (int(owner.image(f"{address}/{side}.png")[240, 240, 0]) for side in ("before", "after"))
    assert after > before + 100


def test_a_watch_takes_shared_scenes_only_if_asked_and_forgets_those_that_are_unshared(owner, other, model, tmp_path):
    add_date(owner, tmp_path, "2024-01-01", code="Shared lake")
    watch = start(owner, model, area_code="Shared lake")
    theirs = add_date(other, tmp_path, "2024-02-01", [QUAY], "Shared lake", shared=True)
    add_date(other, tmp_path, "2024-03-01", code="Shared lake", name="Private name")
    assert story(settled(owner, watch)) == [(1, "first")]
    edit(owner, watch, with_shared=True)
    assert story(settled(owner, watch)) == [(1, "first"), (2, 1, "open")]
    assert not any("Private name" in owner.api("GET", path).text for path in ("/jobs", "/changes", "/layers"))

    assert (other.ok("GET", "/watches"), flags(other), other.ok("GET", "/changes")["total"]) == ([], 0, 0)
    assert other.ok("GET", f"/scenes/{theirs['id']}")["layers"] == []
    assert {job["kind"] for job in other.ok("GET", "/jobs")["items"]} == {"scene"}
    for method, ending in ("GET", ""), ("POST", "/retry"), ("DELETE", ""):
        other.refused(404, method, f"/watches/{watch['id']}{ending}")
    other.refused(404, "POST", "/watches", watch["settings"])

    other.ok("PATCH", f"/scenes/{theirs['id']}", {"shared": False})
    assert story(read(owner, watch)) == [(1, "first")]
    wait_for(lambda: not flags(owner))


def test_a_watch_that_is_held_up_says_why_and_then_catches_up(server, owner, other, model, tmp_path):
    def share(shared):
        owner.ok("PATCH", f"/models/{model['id']}", {"shared": shared})

    share(True)
    zones = add_boxes(other, "Shore", all=(0, 0, SIDE, SIDE))
    watch = start(other, model, zones_id=zones["id"])
    share(False)
    add_date(other, tmp_path, "2024-01-01")
    found = read(other, watch)
    assert ("made private" in found["problem"], found["model_name"], model["id"] in str(found)) == (True, None, False)
    assert (troubled(other), troubled(owner)) == (1, 0)
    share(True)
    assert (story(settled(other, watch)), troubled(other)) == ([(1, "first")], 0)

    other.ok("DELETE", f"/zones/{zones['id']}")
    add_date(other, tmp_path, "2024-02-01", [QUAY])
    assert "“Shore” has been deleted" in read(other, watch)["problem"]

    busy = {"owner_id": other.user["id"], "kind": "hectares", "title": "Busy", "order": {}, "inputs": []}
    with closing(Workspace(server.folder)) as home:
        with home.writing() as db:
            db.add_all(
                Job(**busy, status="running", lease=now() + timedelta(hours=1)) for _ in range(limits.QUEUED_JOBS)
            )
        assert "jobs waiting" in edit(other, watch, zones_id=None)["problem"]
        with home.writing() as db:
            db.execute(delete(Job).filter_by(title="Busy"))
    assert story(settled(other, watch)) == [(1, "first"), (2, 1, "open")]

    owner.ok("DELETE", f"/models/{model['id']}")
    found = read(other, watch)
    assert ("deleted" in found["problem"], story(found)[1], flags(other)) == (True, (2, 1, "open"), 1)


def test_a_fault_in_one_watch_holds_up_no_other_and_can_be_tried_again(server, owner, model, tmp_path):
    add_date(owner, tmp_path, "2024-01-01")
    watch = start(owner, model, area_code="Nowhere", zones_id=add_boxes(owner, "All", all=(0, 0, SIDE, SIDE))["id"])
    with closing(Workspace(server.folder)) as home:

        def store(**values):
            with home.writing() as db:
                db.execute(update(Watch).filter_by(id=watch["id"]).values(values))

        with home.reading() as db:
            boundary = db.get_one(Watch, watch["id"]).boundary
        store(area_code="Lake", boundary=boundary | {"bounds": []}, due=True)
        wait_for(lambda: troubled(owner))
        assert story(settled(owner, start(owner, model))) == [(1, "first")]
        add_date(owner, tmp_path, "2024-02-01", [QUAY])
        wait_for(lambda: flags(owner) and troubled(owner))
        store(boundary=boundary)
    assert "after a fault" in read(owner, watch)["problem"]
    owner.ok("POST", f"/watches/{watch['id']}/retry")
    assert (story(settled(owner, watch))[1], troubled(owner)) == ((2, 1, "open"), 0)


def test_maps_that_disagree_where_the_radar_is_unchanged_raise_no_flag(owner, model, tmp_path):
    """The marsh is as like water as town, so the two maps share it out differently."""
    for month, built in (1, []), (2, []), (3, [QUAY]):
        means = halves((SIDE, SIDE), 0.01, 0.2)
        means[48:, :48] = MARSH
        for top, left, bottom, right in built:
            means[top:bottom, left:right] = 0.2
        path = write_raster(tmp_path / f"{month}.tif", speckle(means, seed=month), ["VV"])
        owner.add_scene(path, area_code="Lake", date=f"2024-0{month}-01")
    found = settled(owner, start(owner, model, threshold_ha=1, min_area_ha=None))
    assert story(found) == [(1, "first"), (2, 1, None), (3, 2, "open")]
    built, quiet = (own["change"] for own in found["observations"][:2])
    assert (quiet["changed_ha"] > 1, quiet["watched_ha"]) == (True, 0)
    assert built["watched_ha"] == pytest.approx(QUAY_HA, rel=0.3)
    assert [own["backed"] for own in patches(owner, built)] == [True] + [False] * (built["patches"] - 1)
