"""Starting from what exists."""

import sqlite3
from contextlib import closing

import numpy as np

from tests.labels.vworld_mock import KEY, KOREAN_GRID, parcel_stripes, vworld_mock
from tests.samples import base_power, half_polygons, halves, write_raster
from tests.web.client import Person
from tests.web.easel import Easel
from tests.web.places import csv_grid, lonlat, picture
from tests.web.server import Server


def test_urban_atlas_comes_with_a_filled_table_and_can_fill_cover_or_replace(owner, tmp_path, base_scene):
    half_polygons(code_2018=["50000", "11100"]).to_file(tmp_path / "atlas.gpkg")
    easel = Easel(owner, owner.add_scene(base_scene), wait=False).add("Lake", "Meadow")
    easel.paint(2, easel.box(0, 0, 8, 64))
    job, found = easel.categories(files=owner.files(labels=tmp_path / "atlas.gpkg"))
    table = {row["code"]: row["class_name"] for row in found["categories"]}
    assert (found["scheme"], table["50000"], [row["pixels"] for row in found["categories"]]) == (
        "Urban Atlas",
        "Lake",
        [2048] * 2,
    )

    expected = halves(left=1, right=3)
    expected[:8] = 2
    assert [own["name"] for own in easel.bring_in(job, table | {"11100": "Town"})["classes"]] == [
        "Lake",
        "Meadow",
        "Town",
    ]
    assert np.array_equal(easel.pixels(tmp_path)[0], expected)
    easel.bring_in(job, {"11100": "lake", "50000": None}, "cover")
    expected[:, 32:] = 1
    assert np.array_equal(easel.pixels(tmp_path)[0], expected)
    assert [own["name"] for own in easel.bring_in(job, {"11100": "Built"}, "replace")["classes"]] == ["Built"]
    assert np.array_equal(easel.pixels(tmp_path)[0], halves(left=0, right=1))
    easel.change("undo")
    assert np.array_equal(easel.pixels(tmp_path)[0], expected)


def test_a_predicted_map_counts_as_accepted_predictions_also_from_a_file(owner, cli, tmp_path):
    scene = owner.add_scene(picture(tmp_path / "a.png"), csv_grid(tmp_path / "a.csv"))
    layer = owner.classify(owner.train(scene), scene)
    easel = Easel(owner, scene, wait=False)
    easel.change("edits", action="erase", shape=easel.box(0, 0, 10, 64))
    exported = [
        owner.export(layer, format, tmp_path / name)
        for format, name in (("geotiff", "map.tif"), ("geopackage", "map.gpkg"))
    ]
    for source in *({"files": owner.files(labels=path)} for path in exported), {"layer_id": layer["id"]}:
        job, found = easel.categories(**source)
        assert found["predicted"]
    for answers, marked in ({}, True), ({"corrected": "true"}, False):
        uploaded = Easel(owner, owner.add_scene(tmp_path / "a.png", exported[0], answers=answers), wait=False)
        assert (uploaded.pixels(tmp_path)[1] == marked).all()
    assert "is a model's map" in " ".join(cli("evaluate", exported[0], "--labels", exported[0])["notes"])
    unknown = {"revision": easel.state["revision"], "job_id": job, "assignments": [{"code": "9", "name": "a"}]}
    owner.refused(422, "POST", f"{easel.address}/imports", unknown)
    easel.bring_in(job, {row["code"]: row["class_name"] for row in found["categories"]}, "cover")
    ids, predicted = easel.pixels(tmp_path)
    assert (ids.all(), predicted[:10].all(), predicted[10:].any()) == (True, True, False)

    easel.bring_in(job, {"1": "a", "2": "b"}, "replace")
    model = owner.train(scene, folds=2)
    assert (model["accuracy"], any("not measured" in text for text in model["notes"])) == (None, True)


def test_an_unclear_source_asks_and_a_table_can_be_saved(owner, tmp_path, base_scene):
    half_polygons(cover=["water", "town"], landuse=["park", "homes"]).to_file(tmp_path / "a.gpkg")
    easel, files = Easel(owner, owner.add_scene(base_scene), wait=False), owner.files(labels=tmp_path / "a.gpkg")
    job, found = easel.categories(files=files)
    assert [one["key"] for one in found["questions"] if one["needed"]] == ["field"]
    owner.refused(409, "POST", f"{easel.address}/imports", {"revision": 0, "job_id": job, "assignments": []})
    assert [row["code"] for row in easel.categories(files=files, answers={"field": "landuse"})[1]["categories"]] == [
        "homes",
        "park",
    ]
    for name in "Town", "Houses":
        owner.ok("PUT", "/tables", {"name": "Ours", "assignments": [{"code": "homes", "name": name}]})
    assert [table["assignments"][0]["name"] for table in owner.ok("GET", "/tables")] == ["Houses"]


def test_an_openstreetmap_extract(owner, tmp_path, base_scene):
    corners = [lonlat(*corner) for corner in ((0, 0), (0, 32), (64, 32), (64, 0))]
    nodes = "".join(f'<node id="{id}" lon="{lon}" lat="{lat}"/>' for id, (lon, lat) in enumerate(corners, 1))
    way = "".join(f'<nd ref="{id}"/>' for id in (1, 2, 3, 4, 1)) + '<tag k="natural" v="water"/>'
    (tmp_path / "map.osm").write_text(f'<?xml version="1.0"?><osm version="0.6">{nodes}<way id="9">{way}</way></osm>')
    easel = Easel(owner, owner.add_scene(base_scene), wait=False)
    job, found = easel.categories(files=owner.files(labels=tmp_path / "map.osm"))
    assert [(row["code"], row["class_name"]) for row in found["categories"]] == [("natural=water", "Water")]
    easel.bring_in(job, {"natural=water": "Water"})
    assert np.array_equal(easel.pixels(tmp_path)[0], halves(left=1, right=0))


def test_v_world_with_a_key_that_is_not_kept(tmp_path):
    image = write_raster(tmp_path / "a.tif", base_power(), crs=KOREAN_GRID.crs, transform=KOREAN_GRID.transform)
    with (
        vworld_mock(parcel_stripes("74-40답", "산12임"), domain="park.invalid"),
        Server(tmp_path / "w") as server,
        Person.joining(server) as person,
    ):
        easel = Easel(person, person.add_scene(image), wait=False)
        problem = easel.categories(vworld_key="a-wrong-key")[1]["problem"]
        assert ("key" in problem, "a-wrong-key" in problem, "--" in problem) == (True, False, False)
        job, found = easel.categories(vworld_key=f" {KEY}\n", vworld_domain="park.invalid")
        easel.bring_in(job, {row["code"]: row["class_name"] for row in found["categories"]})
        assert [own["name"] for own in easel.state["classes"]] == ["Farmland", "Forest"]
        assert np.array_equal(easel.pixels(tmp_path)[0], halves())
    with closing(sqlite3.connect(tmp_path / "w" / "catalogue.sqlite")) as db:
        assert KEY not in "".join(db.iterdump())
