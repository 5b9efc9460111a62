"""Two dates compared and reviewed, and hectares over time."""

import csv
import io
from types import SimpleNamespace

import geopandas
import numpy as np
import pytest
from affine import Affine
from PIL import Image

from tests.samples import TRANSFORM, patchwork, read_raster, speckle, write_raster
from tests.web.client import Person, wait_for
from tests.web.dates import JETTY, JETTY_HA, QUAY, QUAY_HA, SIDE, add_boxes, add_date, compare, decide, patches, power
from tests.web.places import lonlat


def near(hectares):
    return pytest.approx(hectares, rel=0.15)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def exported(person, change, format):
    return person.ok("GET", person.done("POST", f"/changes/{change['id']}/exports", {"format": format})["download"])


def pictures(person, patch, query=""):
    return [person.image(f"{patch['pictures']}/{side}.png{query}") for side in ("before", "after", "outline")]


@pytest.fixture(scope="module")
def lake(server, base_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    with Person.joining(server) as person:
        scenes = [add_date(person, folder, "2024-03-01"), add_date(person, folder, "2024-06-01", [QUAY, JETTY])]
        model = person.add_model(base_model)
        yield SimpleNamespace(person=person, scenes=scenes, maps=[person.classify(model, own) for own in scenes])


def test_two_scenes_are_compared_reviewed_and_exported_with_the_decisions(lake, tmp_path):
    person = lake.person
    change = compare(person, *lake.scenes, name="=Lake <b>", min_area_ha=0.5, false_alarms=0.0001)
    assert (change["changed_ha"], change["waiting"], change["caution"]) == (near(QUAY_HA + JETTY_HA), 2, None)
    assert change["figures"][-1]["value"] == "0.01%"
    quay, jetty = patches(person, change)
    assert [(own["what"], own["area_ha"]) for own in (quay, jetty)] == [
        ("brighter", near(QUAY_HA)),
        ("brighter", near(JETTY_HA)),
    ]
    at_jetty, on_water = (dict(zip(("lon", "lat"), lonlat(row, 20), strict=True)) for row in (68, 48))
    assert person.ok("GET", f"/changes/{change['id']}/point", params=at_jetty) == jetty
    assert person.ok("GET", f"/changes/{change['id']}/point", params=on_water) is None
    assert person.colour_at(change, *lonlat(20, 20), 16)[:3] == list(bytes.fromhex(change["kinds"][0]["colour"][1:]))
    assert person.colour_at(change, *lonlat(48, 20), 16)[3] == 0

    decide(person, change, 1, "rejected")
    assert "elsewhere" in person.refused(
        409, "PUT", f"/changes/{change['id']}/patches/1", {"decision": "confirmed", "was": "waiting"}
    )
    assert decide(person, change, 1, "waiting", "rejected")["rejected"] == {"patches": 0, "area_ha": 0, "pixels": 0}
    decide(person, change, 2, "rejected")
    done = decide(person, change, 1, "confirmed")
    assert (done["confirmed"]["area_ha"], done["rejected"]["area_ha"], done["waiting"]) == (
        quay["area_ha"],
        jetty["area_ha"],
        0,
    )
    assert [own["number"] for own in patches(person, change, decision="rejected")] == [2]
    person.refused(404, "PUT", f"/changes/{change['id']}/patches/3", {"decision": "confirmed", "was": "waiting"})
    by_decision = {"tiles": change["tiles"] + "?view=decisions"}
    assert person.colour_at(by_decision, *lonlat(20, 20), 16)[:3] == list(
        bytes.fromhex(change["decisions"][1]["colour"][1:])
    )

    table = rows_of(exported(person, change, "csv"))
    assert [(row["patch"], row["decision"], row["after"]) for row in table] == [
        ("1", "confirmed", "2024-06-01"),
        ("2", "rejected", "2024-06-01"),
    ]
    assert (float(table[0]["longitude"]), float(table[0]["latitude"])) == pytest.approx(lonlat(22, 20), abs=1e-3)
    (tmp_path / "own.gpkg").write_bytes(exported(person, change, "geopackage"))
    assert geopandas.read_file(tmp_path / "own.gpkg")["decision"].tolist() == ["confirmed", "rejected"]
    (tmp_path / "own.tif").write_bytes(exported(person, change, "geotiff"))
    counts = np.bincount(read_raster(tmp_path / "own.tif").ravel())
    assert counts.tolist() == [0, SIDE**2 - quay["pixels"] - jetty["pixels"], 0, quay["pixels"], jetty["pixels"]]
    report = exported(person, change, "report").decode()
    assert f"{quay['area_ha']:.2f} ha of change was confirmed, in 1 patch." in report
    assert ("<b>" in report, report.count('alt="Patch 1, '), report.count('alt="Patch 2, ')) == (False, 2, 0)
    assert b"Lake 2024-06-01" in person.ok("GET", change["report"])
    assert [row["name"] for row in rows_of(person.ok("GET", change["table"]))] == ["unchanged", "brighter", "darker"]


def test_two_maps_give_a_from_to_table_inside_zones_whatever_one_has_since_been_renamed(lake):
    person, (before, after) = lake.person, lake.maps
    names = [{"id": 1, "name": "Water", "colour": "#0000ff"}, {"id": 2, "name": "Town", "colour": "#ff0000"}]
    person.ok("PUT", f"/layers/{after['id']}/legend", {"revision": after["revision"], "classes": names})
    north = add_boxes(person, "North", north=(0, 0, 48, SIDE), again=(0, 0, 40, 40))
    change = compare(person, before, after, zones_id=north["id"], min_area_ha=1)
    assert [(own["what"], own["patches"]) for own in change["kinds"]] == [("Water to Town", 1)]
    (stayed, built), (flooded, town) = change["from_to"]["amounts"]
    assert [entry["name"] for entry in change["from_to"]["classes"]] == ["Water", "Town"]
    assert (built, flooded) == (pytest.approx(QUAY_HA, rel=0.3), 0)
    assert stayed > town / 2
    assert stayed + built + town <= 46.2
    (patch,) = patches(person, change)
    first, second, _ = pictures(person, patch, "?look=classes")
    assert (first[240, 240].tolist(), second[240, 240].tolist()) == ([0, 0, 255, 255], [255, 0, 0, 255])


def test_the_pictures_share_one_stretch_and_follow_the_corrected_shift(owner, tmp_path):
    classes = patchwork(256, 16)[1]
    means = np.array([0, 0.01, 0.05, 0.25])[classes]
    built = means.copy()
    built[112:144, 112:144] = 5
    files = (
        write_raster(tmp_path / "a.tif", speckle(means, 30, 1), ["VV"]),
        write_raster(
            tmp_path / "b.tif", speckle(built, 30, 2), ["VV"], transform=TRANSFORM @ Affine.translation(5, -3)
        ),
    )
    scenes = [owner.add_scene(file) for file in files]
    change = compare(owner, *scenes)
    patch = patches(owner, change)[0]
    assert patch["area_ha"] == near(10.24)
    before, after, outline = drawn = pictures(owner, patch)
    around = np.ones(before.shape[:2], bool)
    around[100:380, 100:380] = False
    difference = after[..., 0].astype(int) - before[..., 0]
    assert np.abs(difference[around]).mean() < 10
    assert abs(difference[around].mean()) < 2
    assert after[140:340, 140:340, 0].min() == 255
    rows, cols = np.nonzero(outline[..., 3])
    assert [rows.min(), cols.min(), rows.max(), cols.max()] == pytest.approx([120, 120, 360, 360], abs=16)
    assert outline[240, 240, 3] == 0

    owner.place(scenes[1], east_m=900)
    assert np.array_equal(pictures(owner, patch), drawn)


def test_pictures_with_no_place_are_compared_in_pixels(owner, tmp_path):
    for name, built, gain in ("a", [], 300), ("b", [QUAY], 200):
        Image.fromarray((np.sqrt(power(built, gain)) * gain).clip(1, 255).astype(np.uint8)).save(
            tmp_path / f"{name}.png"
        )
    scenes = [owner.add_scene(tmp_path / f"{name}.png") for name in "ab"]
    form = {"kind": "scenes", "before_id": scenes[0]["id"], "after_id": scenes[1]["id"], "min_area_ha": 1}
    assert "no place" in owner.refused(422, "POST", "/changes", form)
    change = compare(owner, *scenes)
    assert (change["changed_ha"], change["tiles"], "of its own" in change["looks"][0]["help"]) == (None, None, True)
    assert owner.image(change["picture"])[20, 20, 3] == 255
    before, after, _ = pictures(owner, patches(owner, change)[0])
    assert after[240, 240, 0] > before[240, 240, 0] + 100
    assert decide(owner, change, 1, "confirmed")["confirmed"] == {"patches": 1, "area_ha": None, "pixels": near(576)}
    assert b"pixels of change was confirmed" in exported(owner, change, "report")


def test_dates_that_cannot_be_compared_are_refused_with_the_cause(lake):
    (first, second), (map_id, _) = ([own["id"] for own in rows] for rows in (lake.scenes, lake.maps))
    for cause, form in {
        "both dates": {"kind": "scenes", "before_id": first, "after_id": first},
        "Swap them": {"kind": "scenes", "before_id": second, "after_id": first},
        "for radar scenes": {"kind": "maps", "before_id": map_id, "after_id": _, "false_alarms": 0.01},
    }.items():
        assert cause in lake.person.refused(422, "POST", "/changes", form)
    lake.person.refused(404, "POST", "/changes", {"kind": "scenes", "before_id": first, "after_id": map_id})


def test_a_comparison_is_private_and_loses_its_pictures_when_a_scene_is_unshared(lake, other):
    def share(shared):
        for scene in lake.scenes:
            lake.person.ok("PATCH", f"/scenes/{scene['id']}", {"shared": shared})

    share(True)
    change = compare(other, *lake.scenes)
    patch = patches(other, change)[0]
    decide(other, change, 1, "confirmed")
    report = other.done("POST", f"/changes/{change['id']}/exports", {"format": "report"})["download"]
    addresses = [f"{patch['pictures']}/{side}.png" for side in ("before", "after")]
    tag = other.get(addresses[1]).headers["etag"]
    for address in f"/changes/{change['id']}", change["report"], change["picture"], *addresses:
        lake.person.refused(404, "GET", address)
    assert change["id"] not in lake.person.api("GET", "/changes").text

    share(False)
    for address in *addresses, report:
        other.refused(404, "GET", address, headers={"if-none-match": tag})
    left = other.ok("GET", f"/changes/{change['id']}")
    assert (left["looks"], left["backdrop"], left["confirmed"]["patches"]) == ([], None, 1)
    assert b"data:image" not in exported(other, change, "report")
    other.ok("DELETE", f"/changes/{change['id']}")
    assert other.ok("GET", "/changes")["total"] == 0


def test_a_series_counts_like_ground_by_one_model_and_says_what_it_left_out(
    owner, other, base_scene, base_labels, base_model, tmp_path
):
    def mapped(date, built=(), rows=(0, SIDE)):
        return owner.classify(model, add_date(owner, tmp_path, date, built, file={"rows": rows}))

    def series(**form):
        job = owner.done("POST", "/series", form)
        return job["series"] | {"table": f"/series/{job['id']}/table.csv"}

    model, second = owner.add_model(base_model), owner.train(owner.add_scene(base_scene, base_labels), name="Second")
    first = mapped("2017-01-01")
    mapped("2017-02-01", [QUAY], (0, 60))
    mapped("2017-02-01", [QUAY], (40, SIDE))
    mapped("2017-03-01", [QUAY], (0, 48))
    last = mapped("2017-04-01", [QUAY, JETTY], (0, 90))
    mapped(None)
    rival = owner.classify(second, {"id": first["scene_id"]})

    found = series(area_code="Lake")
    assert [(own["date"], len(own["maps"])) for own in found["dates"]] == [
        ("2017-01-01", 1),
        ("2017-02-01", 2),
        ("2017-04-01", 1),
    ]
    assert found["ground_ha"] == pytest.approx(90 * SIDE / 100, rel=0.002)
    assert [sum(own["area_ha"]) for own in found["dates"]] == pytest.approx([found["ground_ha"]] * 3, abs=1e-3)
    town = [own["area_ha"][1] for own in found["dates"]]
    assert np.diff(town) == pytest.approx([QUAY_HA, JETTY_HA], rel=0.4)
    assert town[2] == pytest.approx(owner.hectares(last)["zones"][0]["classes"][1]["area_ha"], abs=1e-3)
    assert [text.partition(":")[0] for text in found["left_out"]] == [
        "No date",
        "Made by another model, which draws its classes differently",
        "1 Mar 2017 covers only 53% of the ground that most dates do.",
    ]
    assert [float(row["area_ha"]) for row in rows_of(owner.ok("GET", found["table"]))][1::2] == town
    other.refused(404, "GET", found["table"])
    assert "No map here" in other.refused(422, "POST", "/series", {"area_code": "Lake"})

    by_rival = series(area_code="Lake", like_id=rival["id"])
    assert (len(by_rival["dates"]), by_rival["left_out"][-1]) == (
        1,
        "4 scenes have not been classified with this model.",
    )
    # A deleted model's maps are still told from the other's, and in the north every date counts.
    owner.ok("DELETE", f"/models/{model['id']}")
    owner.ok("DELETE", f"/models/{second['id']}")
    zones = add_boxes(owner, "Shores", south=(60, 0, 90, 40), north=(-40, 0, 40, 40))
    north = series(zones_id=zones["id"], zone=1, since="2017-01-01", until="2017-12-31")
    assert (len(north["dates"]), north["ground_ha"]) == (4, pytest.approx(16, rel=0.002))
    assert "Only 50% of the zone" in north["cautions"][0]
    assert not any("doubts" in text for text in north["cautions"])
    owner.refused(422, "POST", "/series", {"zones_id": zones["id"], "zone": 2})


def test_a_date_that_the_model_doubts_is_named_in_a_series_and_never_passes_for_a_quiet_one(
    owner, base_model, tmp_path
):
    strange = power(seed=5)
    strange[:48, :48] *= 600
    scenes = [
        add_date(owner, tmp_path, "2024-01-01", code="Odd"),
        owner.add_scene(write_raster(tmp_path / "odd.tif", strange, ["VV"]), date="2024-02-01", area_code="Odd"),
    ]
    model = owner.add_model(base_model)
    maps = [owner.classify(model, scene, force=True) for scene in scenes]
    cautions = owner.done("POST", "/series", {"area_code": "Odd"})["series"]["cautions"]
    assert "The model doubts more than 20% of its map of 1 Feb 2024." in cautions
    sure, whole = compare(owner, *maps), compare(owner, *maps, with_doubted=True)
    assert whole["changed_ha"] == near(48 * 48 / 100)
    assert sure["changed_ha"] < whole["changed_ha"] / 2
    doubted = f"About {whole['changed_ha'] - sure['changed_ha']:.1f} ha"
    assert f"The rest may have changed too. {doubted} more changed class" in sure["caution"]
    assert whole["caution"].startswith(f"{doubted} of the change is on ground that the model doubts")

    watch = owner.ok("POST", "/watches", {"area_code": "Odd", "model_id": model["id"], "threshold_ha": 12})
    assert wait_for(lambda: owner.ok("GET", f"/watches/{watch['id']}")["observations"][0]["change"])["flag"] == "open"
