"""Editing labels through the API."""

import geopandas
import numpy as np
import pytest
import shapely

import sarcover as sc
from tests.samples import base_power, half_polygons, halves, patchwork, write_raster
from tests.web.client import Person, tile_of
from tests.web.easel import Easel
from tests.web.places import csv_grid, lonlat, picture
from tests.web.server import Server


@pytest.fixture(scope="module")
def patches(tmp_path_factory):
    power, classes = patchwork(288, 48, seed=3)
    return write_raster(tmp_path_factory.mktemp("patches") / "scene.tif", power), classes


@pytest.mark.parametrize("placed", [True, False])
def test_each_shape_labels_exactly_its_pixels_across_the_squares_of_storage(owner, tmp_path, placed):
    place = {} if placed else {"crs": None, "transform": None}
    easel = Easel(owner, owner.add_scene(write_raster(tmp_path / "a.tif", base_power((300, 530)), **place)), wait=False)
    assert (easel.state["placed"], easel.state["revision"], easel.state["layer"]) == (placed, 0, None)
    assert not easel.add("Water", "Town").state["scene"]["labelled"]
    assert [own["colour"] for own in easel.state["classes"]] == ["#0064c8", "#fa0000"]
    expected, (rows, cols) = np.zeros((300, 530), int), np.indices((300, 530)) + 0.5

    easel.paint(1, easel.box(240, -20, 270, 520))
    expected[240:270, :520] = 1
    easel.paint(2, easel.brush(5.2, (256.5, 256.5)))
    expected[np.hypot(rows - 256.5, cols - 256.5) < 5.2] = 2
    easel.paint(2, easel.brush(0.5, (10.5, 500.5), (10.5, 600.5)))
    expected[10, 500:] = 2
    easel.change("edits", action="erase", shape=easel.brush(2.2, (250.5, 100.5), (290.5, 100.5)))
    expected[np.hypot(np.maximum(250.5 - rows, 0), cols - 100.5) < 2.2] = 0
    assert np.array_equal(easel.pixels(tmp_path)[0], expected)
    assert easel.state["scene"]["labelled"]

    revision = easel.state["revision"]
    for shape in easel.box(-9, -9, -1, -1), easel.box(241, 1, 245, 9), easel.box(5, 5, 5, 9):
        assert easel.paint(1, shape)["revision"] == revision
    for z in 12, 14, 18:
        shown = owner.colour_at({"tiles": easel.state["label_tiles"]}, *easel.place(256, 400), z if placed else z + 3)
        assert "#" + bytes(shown[:3]).hex() == easel.state["classes"][0]["colour"]


def test_undo_redo_and_restore_over_uploaded_labels(owner, tmp_path, base_scene, base_labels):
    easel = Easel(owner, owner.add_scene(base_scene, base_labels), wait=False)
    states = [easel.pixels(tmp_path)[0]]
    assert "nothing to undo" in owner.refused(422, "POST", f"{easel.address}/undo", {"revision": 1})
    for path, form in (
        ("edits", {"action": "erase", "shape": easel.box(0, 0, 9, 64)}),
        ("edits", {"action": "paint", "class_id": 2, "shape": easel.box(5, 0, 20, 9)}),
        ("merges", {"class_id": 2, "into": 1}),
    ):
        easel.change(path, **form)
        states.append(easel.pixels(tmp_path)[0])
    assert [np.bincount(ids.ravel(), minlength=3).tolist() for ids in states] == [
        [0, 2048, 2048],
        [576, 1760, 1760],
        [540, 1661, 1895],
        [540, 3556, 0],
    ]
    for step, index in (
        ("undo", 2),
        ("undo", 1),
        ("redo", 2),
        ("undo", 1),
        ("undo", 0),
        ("redo", 1),
        ("redo", 2),
        ("redo", 3),
    ):
        easel.change(step)
        assert np.array_equal(easel.pixels(tmp_path)[0], states[index])
        assert (easel.state["can_undo"], easel.state["can_redo"]) == (index > 0, index < 3)

    layer = f"/layers/{easel.state['layer']['id']}"
    owner.done(
        "PUT",
        easel.address.replace("studio", "labels"),
        {"files": owner.files(labels=csv_grid(tmp_path / "a.csv", halves(left=7))), "revision": 12},
    )
    easel.reload()
    assert np.array_equal(easel.pixels(tmp_path)[0], halves(left=7))
    owner.ok("POST", f"{layer}/restore", {"revision": 13, "earlier": 3})
    easel.reload()
    assert np.array_equal(easel.pixels(tmp_path)[0], states[2])


def test_a_removed_class_does_not_come_back_under_a_new_one(owner, tmp_path, base_scene, base_labels):
    easel = Easel(owner, owner.add_scene(base_scene, base_labels), wait=False).add("Third")
    easel.paint(3, easel.box(0, 0, 8, 8))
    easel.change("merges", class_id=3, into=2)
    easel.change("merges", class_id=2)
    assert "already" in owner.refused(422, "POST", f"{easel.address}/classes", {"revision": 5, "name": " 1"})
    assert [(own["id"], own["pixels"]) for own in easel.add("Third").state["classes"]] == [(1, 1984), (4, 0)]
    assert set(np.unique(easel.pixels(tmp_path)[0])) == {0, 1}


def test_a_second_editor_is_refused_and_an_edit_survives_a_crash(tmp_path, base_scene):
    with Server(tmp_path / "w") as server, Person.joining(server) as person:
        first = Easel(person, scene := person.add_scene(base_scene), wait=False).add("Water")
        second = Easel(person, scene, wait=False)
        first.paint(1, first.box(0, 0, 4, 4))
        stale = {
            "revision": second.state["revision"],
            "action": "paint",
            "class_id": 1,
            "shape": first.box(9, 9, 20, 20),
        }
        assert "not saved" in person.refused(409, "POST", f"{first.address}/edits", stale)
        server.kill()
        with Server(tmp_path / "w") as again:
            person.base_url = again.url
            first.reload()
            assert first.pixels(tmp_path)[0].sum() == 16


def test_labels_stay_on_the_ground_until_they_are_drawn_on(owner, tmp_path, base_scene):
    half_polygons(cover=["a marsh", "the town"]).to_file(tmp_path / "a.gpkg")
    scene = owner.add_scene(base_scene, tmp_path / "a.gpkg")
    classes = [{"id": 1, "name": "Sea", "colour": "#000000"}]
    owner.ok("PUT", f"/layers/{scene['layers'][0]['id']}/legend", {"revision": 1, "classes": classes})
    easel = Easel(owner, scene, wait=False).add("a marsh")

    def moved(east_m):
        owner.place(scene, east_m=east_m)
        owner.idle()
        return easel.reload() and easel.pixels(tmp_path)[0][9].tolist()

    assert moved(100) == [1] * 22 + [2] * 32 + [0] * 10
    stale = {
        "revision": easel.state["revision"],
        "placement_revision": 1,
        "action": "erase",
        "shape": easel.box(0, 0, 64, 20),
    }
    assert "has been moved" in owner.refused(409, "POST", f"{easel.address}/edits", stale)
    moved(9000)
    assert "move the image back" in owner.refused(409, "POST", f"{easel.address}/classes", {"revision": 4, "name": "a"})
    moved(0)
    assert not easel.change("edits", action="erase", shape=easel.box(0, 0, 64, 32))["layer"]["on_ground"]
    assert moved(-100) == [0] * 32 + [2] * 32
    easel.change("undo")
    easel.change("undo")
    owner.idle()
    assert easel.reload() and easel.pixels(tmp_path)[0][9].tolist() == [0] * 10 + [1] * 32 + [2] * 22


def test_a_scribble_is_taken_and_a_tangle_is_refused(owner, tmp_path, base_scene):
    easel = Easel(owner, owner.add_scene(base_scene), wait=False).add("Water")
    points = np.random.default_rng(0).uniform(8, 56, (1500, 2))
    easel.paint(1, stroke := easel.brush(1, *points))
    ids = easel.pixels(tmp_path)[0]
    assert (ids[12:52, 12:52].all(), ids[:6].any()) == (True, False)
    tangle = {
        "revision": easel.state["revision"],
        "action": "erase",
        "shape": {"kind": "polygon", "points": stroke["points"]},
    }
    assert "crosses itself" in owner.refused(422, "POST", f"{easel.address}/edits", tangle)


def test_a_click_labels_the_outlined_segment_and_the_preview_follows(owner, tmp_path, patches):
    path, truth = patches
    easel = Easel(owner, owner.add_scene(path)).add("Dark", "Middle", "Bright")
    places = {id: np.argwhere(truth[24::48, 24::48] == id)[0] * 48 + 24 for id in (1, 2, 3)}
    shape = easel.segment(*places[1])
    shown = owner.ok(
        "GET",
        f"{easel.address}/segment",
        params={"lon": shape["point"][0], "lat": shape["point"][1], "level": shape["level"]},
    )
    assert easel.paint(1, shape)["preview_tiles"] is None
    ids = easel.pixels(tmp_path)[0]
    outline = shapely.MultiPolygon([(rings[0], rings[1:]) for rings in shown["polygons"]])
    rows, cols = np.indices(ids.shape) + 0.5
    assert np.array_equal(shapely.contains_xy(outline, *lonlat(rows, cols)), ids == 1)
    assert (shown["pixels"] > 1000, (truth[ids == 1] == 1).mean() > 0.97) == (True, True)

    easel.paint(2, easel.segment(*places[2]))
    easel.paint(3, easel.brush(3, places[3]))
    colours = {own["id"]: [*bytes.fromhex(own["colour"][1:]), 255] for own in easel.state["classes"]}
    for row, col in np.ndindex(3, 3):
        at = row * 96 + 24, col * 96 + 72
        assert owner.colour_at({"tiles": easel.state["preview_tiles"]}, *easel.place(*at), 13) == colours[truth[at]]

    queue = owner.ok("GET", f"{easel.address}/queue")
    assert queue
    assert not any(owner.class_at(easel.state["layer"], *own["point"]) for own in queue)
    assert queue[0]["id"] not in [
        own["id"] for own in owner.ok("GET", f"{easel.address}/queue", params={"skip": [queue[0]["id"]]})
    ]


def test_accepted_predictions_are_marked_everywhere_and_never_tested_on(owner, cli, tmp_path, patches):
    path, truth = patches
    easel = Easel(owner, scene := owner.add_scene(path)).add("Dark", "Middle", "Bright")
    for row, col in np.ndindex(6, 6):
        easel.paint(
            int(truth[row * 48, col * 48]), easel.box(row * 48 + 20, col * 48 + 20, row * 48 + 28, col * 48 + 28)
        )
    given, before = easel.pixels(tmp_path)[0], owner.train(scene, folds=2)
    easel.change("edits", action="accept", shape=easel.box(0, 0, 288, 144))
    ids, predicted = easel.pixels(tmp_path)
    assert np.array_equal(predicted, (given == 0) & (np.arange(288) < 144))
    assert (ids == truth)[predicted].mean() > 0.97
    hatched = owner.image(easel.state["label_tiles"].format(**tile_of(*easel.place(100, 60), 19)[0]))
    assert (hatched[..., :3] == [24, 32, 40]).all(-1).mean() == 0.25

    after = owner.train(scene, folds=2)
    assert after["accuracy"] | {"split": ""} == before["accuracy"] | {"split": ""}
    assert ["accepted predictions" in own["accuracy"]["split"] for own in (before, after)] == [False, True]
    assert sum(own["pixels"] for own in after["classes"]) == np.count_nonzero(ids)
    layer, files = easel.state["layer"], {"geotiff": "a.tif", "geopackage": "a.gpkg", "csv": "a.csv"}
    for format, name in files.items():
        assert np.array_equal(
            sc.read_labels(owner.export(layer, format, tmp_path / name), path).to_numpy().filled(0), given
        )
    owner.export(layer, "csv", tmp_path / "a.csv", with_predicted=True)
    for name in files.values():
        assert np.array_equal(sc.read_labels(tmp_path / name, path, predicted=True).to_numpy().filled(0), ids)
    assert np.array_equal(sc.read_labels(tmp_path / "a.gpkg", path, presence=True).to_numpy().mask, predicted)
    assert geopandas.read_file(tmp_path / "a.gpkg").query("predicted").area.sum() == 100 * predicted.sum()
    assert np.sum(cli("evaluate", tmp_path / "a.tif", "--labels", tmp_path / "a.tif")["confusion"]) == np.count_nonzero(
        given
    )
    for name in "a.tif", "a.gpkg":
        again = Easel(owner, owner.add_scene(path, tmp_path / name), wait=False)
        assert all(map(np.array_equal, again.pixels(tmp_path), (ids, predicted)))

    easel.paint(int(ids[0, 0]), easel.box(0, 0, 2, 2))
    assert easel.pixels(tmp_path)[1].sum() == predicted.sum() - 4


def test_the_check_finds_a_wrong_area(owner, tmp_path, patches):
    path, truth = patches
    inner = (np.abs(np.indices(truth.shape) % 48 - 24) < 12).all(0)
    easel = Easel(owner, owner.add_scene(path, write_raster(tmp_path / "a.tif", truth * inner)))
    right = int(truth[120, 168])
    easel.paint(wrong := right % 3 + 1, easel.box(109, 157, 132, 180))
    found = owner.done("POST", f"{easel.address}/checks")["check"]
    worst = found["disputes"][0]
    assert (found["areas"], worst["class_id"], worst["other_id"], worst["pixels"]) == (36, wrong, right, 23 * 23)
    assert shapely.box(*worst["bounds"]).contains(shapely.Point(easel.place(120, 168)))


def test_bands_and_contrast_can_be_chosen(owner, tmp_path):
    easel = Easel(
        owner,
        owner.add_scene(write_raster(tmp_path / "a.tif", np.stack([base_power(), base_power()[:, ::-1]]))),
        wait=False,
    )

    def left(query):
        index, (col, row) = tile_of(*easel.place(32, 12), 14)
        return owner.image(easel.state["scene_tiles"].format(**index) + query)[
            row - 3 : row + 3, col - 3 : col + 3, :3
        ].mean((0, 1))

    assert left("&band=0")[0] < 100 < 155 < left("&band=1")[0]
    assert left("&band=-1")[0] < 100 < 155 < left("&band=-1")[1]
    assert left("&high=0.5")[0] > left("")[0] + 50


def test_label_opens_a_local_file_and_takes_the_work_up_again(tmp_path, cli):
    image, labels = picture(tmp_path / "lake.png"), csv_grid(tmp_path / "a.csv")
    (tmp_path / "lake.pgw").write_text("10\n0\n0\n-10\n5\n-5\n")
    counts = []
    for extra in ("--labels", labels), ():
        with Server(tmp_path / "w", image, *extra, verb="label") as server, Person(server.url) as person:
            page = person.get(server.link).headers["location"]
            person.greeted(person.ok("GET", "/auth/session"))
            (scene,) = person.ok("GET", "/scenes")["items"]
            assert (page, scene["name"], scene["calibrated"]) == (f"/#/studio/{scene['id']}", "lake", False)
            easel = Easel(person, scene, wait=False)
            counts.append(easel.state["classes"][0]["pixels"])
            easel.change("edits", action="erase", shape=easel.box(0, 0, 1, 8))
    assert counts == [2048, 2040]
