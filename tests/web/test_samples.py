"""Samples in the workspace: drawing, answering, estimating, files, and who may see what."""

import csv
import io
import json

import geopandas
import numpy as np
import pytest

import sarcover as sc
from sarcover.core.grid import LONLAT, Grid
from tests.areas.grounds import column, points_at
from tests.samples import CRS, TRANSFORM, base_power, half_polygons, pixel_box, speckle, write_raster
from tests.web.client import Person

GRID = Grid(64, 64, TRANSFORM, CRS)
# The map's edge is at column 32, and the ground's is here, so the map has too little water.
SHORE = 48


@pytest.fixture(scope="module")
def site(server, base_scene, tmp_path_factory):
    half_polygons(**{"class": ["Water", "Town"]}).to_file(labels := tmp_path_factory.mktemp("site") / "labels.gpkg")
    with Person.joining(server) as person:
        person.scene = person.add_scene(base_scene, labels)
        person.model = person.train(person.scene)
        person.map = person.classify(person.model, person.scene)
        person.ids = {entry["name"]: entry["id"] for entry in person.map["classes"]}
        person.sample = checked(person, drawn(person, person.map, points=100))
        person.found = estimated(person, person.sample, person.map)
        yield person


def drawn(person, layer, **form):
    return person.ok(
        "GET", "/samples/" + person.done("POST", "/samples", {"layer_id": layer["id"]} | form)["sample_id"]
    )


def columns_of(sample):
    return GRID.to_pixel(*np.mean([point["outline"] for point in sample["points"]], axis=1).T, LONLAT)[1]


def checked(person, sample):
    ids = {entry["name"]: entry["id"] for entry in sample["classes"]}
    for point, col in enumerate(columns_of(sample)):
        body = {"point": point, "answer": ids["Water" if col < SHORE else "Town"]}
        person.ok("PUT", f"/samples/{sample['id']}/answers", body)
    return person.ok("GET", f"/samples/{sample['id']}")


def estimated(person, sample, layer, **form):
    return person.done("POST", f"/samples/{sample['id']}/estimates", {"layer_id": layer["id"]} | form)["estimate"]


def water(found):
    return next(own for own in found["classes"] if own["name"] == "Water")


def imported(person, layer, path):
    job = person.done("POST", "/samples/imports", {"layer_id": layer["id"], "upload_id": person.upload(path)})
    return person.ok("GET", f"/samples/{job['sample_id']}")


def test_answers_correct_the_maps_hectares(site):
    own = water(site.found)
    assert own["mapped_ha"] == pytest.approx(20.5, abs=1)
    assert own["mapped_ha"] < own["area_range_ha"][0] < own["area_ha"] < own["area_range_ha"][1]
    # The workspace draws with a new seed each time, so this allows over four standard errors.
    assert own["area_ha"] == pytest.approx(SHORE * 0.64, abs=7)
    assert (site.sample["answered"], site.found["points"], site.found["approximate"]) == (100, 100, False)


def test_nothing_that_is_sent_tells_a_points_class(site):
    job = site.done("POST", "/samples", {"layer_id": site.map["id"], "points": 200})
    sample = site.ok("GET", f"/samples/{job['sample_id']}")
    assert {key for point in sample["points"] for key in point} == {"outline", "answer"}
    assert "strat" not in json.dumps([job, sample, site.ok("GET", "/samples")])
    assert 60 < np.count_nonzero(np.diff(columns_of(sample) < 32)) < 140
    assert "at least 20" in site.refused(
        422, "POST", f"/samples/{sample['id']}/estimates", {"layer_id": site.map["id"]}
    )


def test_the_plan_is_told_before_drawing(site):
    form = {"layer_id": site.map["id"], "precision": 0.1, "of_class": site.ids["Water"]}
    assert site.ok("POST", "/samples/plans", form)["points"] == pytest.approx(
        drawn(site, site.map, **form)["count"], abs=2
    )
    assert "no class 77" in site.refused(422, "POST", "/samples", form | {"of_class": 77})
    assert "is labels" in site.refused(422, "POST", "/samples", {"layer_id": site.scene["layers"][0]["id"]})


def test_answering_twice_and_from_two_places(site):
    sample = drawn(site, site.map, points=20)
    path, own = f"/samples/{sample['id']}/answers", site.ids["Water"]
    assert [site.ok("PUT", path, {"point": 0, "answer": own})["revision"] for _ in range(2)] == [1, 1]
    assert "answered elsewhere" in site.refused(409, "PUT", path, {"point": 0, "answer": "unsure"})
    assert site.ok("PUT", path, {"point": 0, "answer": "unsure", "was": own})["unsure"] == 1
    assert site.ok("PUT", path, {"point": 0, "answer": None, "was": "unsure"})["answered"] == 0
    assert "no point 20" in site.refused(422, "PUT", path, {"point": 20, "answer": own})
    assert "no class 77" in site.refused(422, "PUT", path, {"point": 1, "answer": 77})


def test_more_points_keep_the_answers_and_narrow_the_range(site):
    small = checked(site, drawn(site, site.map, points=20))
    before, path = water(estimated(site, small, site.map))["area_range_ha"], f"/samples/{small['id']}"
    assert "5,000 points" in site.refused(413, "POST", f"{path}/points", {"points": 4990})
    site.done("POST", f"{path}/points", {"points": 120})
    large = site.ok("GET", path)
    assert large["points"][:20] == small["points"]
    assert 130 < large["count"] == len({str(point["outline"]) for point in large["points"]})
    after = water(estimated(site, checked(site, large), site.map))["area_range_ha"]
    assert np.ptp(after) < 0.7 * np.ptp(before)


def test_a_class_of_ones_own_stays_text_in_the_report_and_the_table(site):
    sample, name = checked(site, drawn(site, site.map, points=30)), "=1+1 <script>"
    path = f"/samples/{sample['id']}"
    added = site.ok("POST", f"{path}/classes", {"name": name})
    assert "already" in site.refused(422, "POST", f"{path}/classes", {"name": "water"})
    site.ok("PUT", f"{path}/answers", {"point": 0, "answer": added["id"], "was": sample["points"][0]["answer"]})
    report, table = (
        site.ok(
            "GET",
            site.done("POST", f"{path}/estimates/exports", {"layer_id": site.map["id"], "format": own})["download"],
        )
        for own in ("report", "table")
    )
    assert b"<script>" not in report
    assert b"=1+1 &lt;script&gt;" in report
    row = list(csv.DictReader(io.StringIO(table.decode())))[2]
    assert (row["name"], row["points"], float(row["mapped_ha"])) == (f"'{name}", "1", 0)


@pytest.mark.parametrize("format", ["gpkg", "csv"])
def test_exported_points_give_the_same_estimate_at_home_and_when_uploaded_again(site, tmp_path, format):
    job = site.done("POST", f"/samples/{site.sample['id']}/exports", {"format": format})
    (points := tmp_path / f"points.{format}").write_bytes(site.ok("GET", job["download"]))
    at_home = sc.estimate(site.export(site.map, "geotiff", tmp_path / "map.tif"), points)
    again = estimated(site, imported(site, site.map, points), site.map)
    for found in at_home, again:
        assert column(found, "area_ci95_ha") == pytest.approx(column(site.found, "area_ci95_ha"), rel=1e-5)


def test_points_from_elsewhere_are_shuffled_and_can_be_finished_here(site, tmp_path):
    cols = np.repeat([5, 50, 70], [20, 20, 1])
    answers = ["water", *["Water"] * 19, "Reeds", "?", None, *["Town"] * 18]
    points_at(np.arange(41), cols, seen=answers).to_file(path := tmp_path / "field.geojson")
    sample = imported(site, site.map, path)
    assert (sample["count"], sample["answered"], sample["unsure"]) == (40, 39, 1)
    assert np.count_nonzero(np.diff(columns_of(sample) < 32)) > 10
    assert any("1 lie on no class" in note for note in sample["notes"])
    assert column(estimated(site, sample, site.map), "name") == ["Town", "Water", "Reeds"]

    points_at(np.arange(41), cols, anna=answers, boris=answers[::-1]).to_file(path := tmp_path / "two.gpkg")
    job = site.failed("POST", "/samples/imports", {"layer_id": site.map["id"], "upload_id": site.upload(path)})
    assert [own["key"] for own in job["questions"] if own["needed"]] == ["field"]
    form = {"layer_id": site.map["id"], "upload_id": site.upload(write_raster(tmp_path / "a.tif", base_power()))}
    assert "holds no points" in site.failed("POST", "/samples/imports", form)["error"]


def test_zones(site, tmp_path):
    geopandas.GeoDataFrame({"name": ["North"]}, geometry=[pixel_box(0, 0, 32, 64)], crs=CRS).to_file(
        tmp_path / "z.gpkg"
    )
    zones = site.add_zones(tmp_path / "z.gpkg")
    (north,) = estimated(site, site.sample, site.map, zones_id=zones["id"])["zones"]
    assert sum(column(north, "area_ha")) == pytest.approx(20.5, rel=5e-3)
    inside = checked(site, drawn(site, site.map, zones_id=zones["id"], points=30))
    site.ok("DELETE", f"/zones/{zones['id']}")
    assert "20.5 ha: the ground inside “z”" in estimated(site, inside, site.map)["covers"]


def test_ground_that_was_left_uncertain_is_sampled_too(site, tmp_path):
    """A third of the scene is as like one class as the other."""
    power = base_power()
    power[:20] = speckle(np.full((20, 64), 0.03))
    scene = site.add_scene(write_raster(tmp_path / "murky.tif", power, ["VV"]))
    layer = site.classify(site.model, scene, uncertain=0.99)
    found = estimated(site, checked(site, drawn(site, layer, points=40)), layer)
    assert sum(column(found, "mapped_ha")) < 40
    assert sum(column(found, "area_ha")) == pytest.approx(41, rel=1e-3)
    assert "that its model left uncertain" in found["covers"]


def test_a_sample_outlives_its_map_and_judges_a_retrained_one(site, base_scene, tmp_path):
    """The second model numbers its classes the other way round."""
    first = site.classify(site.model, site.scene)
    sample = checked(site, drawn(site, first, points=40))
    before = estimated(site, sample, first)
    site.ok("DELETE", f"/layers/{first['id']}")
    half_polygons(id=[1, 2], name=["Water", "Town"]).rename(columns={"id": "code"}).to_file(tmp_path / "labels.gpkg")
    scene = site.add_scene(base_scene, tmp_path / "labels.gpkg")
    second = site.classify(site.train(scene, preset="gamma-pixel"), scene)
    assert {entry["name"]: entry["id"] for entry in second["classes"]} != site.ids
    assert sample["id"] in [own["id"] for own in site.ok("GET", "/samples", params={"layer_id": second["id"]})]
    after = estimated(site, sample, second)
    assert water(after)["area_ha"] == pytest.approx(water(before)["area_ha"], rel=1e-6)
    assert after["overall_accuracy"] > 0.6

    site.place(scene, east_m=50_000)
    assert site.ok("GET", "/samples", params={"layer_id": second["id"]}) == []
    job = site.failed("POST", f"/samples/{sample['id']}/estimates", {"layer_id": second["id"]})
    assert "No usable point" in job["error"]


def test_points_and_hectares_follow_a_moved_image(site, base_scene):
    layer = site.classify(site.model, scene := site.add_scene(base_scene))
    sample = checked(site, drawn(site, layer, points=30))
    before = estimated(site, sample, layer)
    site.place(scene, east_m=3000, scale=2)
    assert columns_of(site.ok("GET", f"/samples/{sample['id']}")).min() > 250
    after = estimated(site, sample, layer)
    assert column(after, "area_ha") == pytest.approx(np.multiply(column(before, "area_ha"), 4), rel=1e-3)
    assert after["approximate"]
    assert "has been moved" in site.refused(422, "POST", f"/samples/{sample['id']}/points", {"points": 20})
    moved = site.ok("GET", f"/samples/{sample['id']}")["points"]
    site.ok("DELETE", f"/scenes/{scene['id']}")
    assert site.ok("GET", f"/samples/{sample['id']}")["points"] == moved


def test_a_sample_is_private_even_on_a_shared_map(site, other):
    own, body = f"/samples/{site.sample['id']}", {"layer_id": site.map["id"]}
    other.refused(404, "POST", "/samples", body)
    other.refused(404, "POST", "/samples/plans", body)
    other.refused(404, "GET", "/samples", params=body)
    site.ok("PATCH", f"/layers/{site.map['id']}", {"shared": True})
    assert other.ok("GET", "/samples", params=body) == []
    requests = [
        ("GET", "", None),
        ("DELETE", "", None),
        ("PUT", "/answers", {"point": 0, "answer": None}),
        ("POST", "/points", {"points": 20}),
        ("POST", "/classes", {"name": "Reeds"}),
        ("POST", "/exports", {"format": "csv"}),
        ("POST", "/estimates", body),
        ("POST", "/estimates/exports", body | {"format": "report"}),
    ]
    for method, path, sent in requests:
        assert other.refused(404, method, own + path, sent) == other.refused(404, method, f"/samples/0{path}", sent)

    theirs = checked(other, drawn(other, site.map, points=20))
    assert theirs["scene_id"] is None
    path = f"/samples/{theirs['id']}"
    job = other.done("POST", f"{path}/estimates", body)
    report = other.done("POST", f"{path}/estimates/exports", body | {"format": "report"})
    site.refused(404, "GET", path)
    site.ok("PATCH", f"/layers/{site.map['id']}", {"shared": False})
    assert other.ok("GET", f"/jobs/{job['id']}")["estimate"] is None
    other.refused(404, "GET", report["download"])
    other.refused(404, "POST", f"{path}/estimates", body)
    assert (other.ok("GET", path)["answered"], other.ok("GET", path)["layer_id"]) == (20, None)
    other.ok("DELETE", path)
    other.refused(404, "GET", path)
