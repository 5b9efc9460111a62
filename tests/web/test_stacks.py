import io
import zipfile

import pytest
import rasterio
from affine import Affine

from sarcover.simulated.products import SHIFT_M
from tests.samples import TRANSFORM, base_power, write_raster
from tests.web.client import Person, wait_for
from tests.web.places import lonlat, optical, picture

LEFT, RIGHT = lonlat(30, 10), lonlat(30, 54)


def members(*scenes):
    return [{"scene_id": scene["id"]} for scene in scenes]


@pytest.fixture(scope="module")
def town(server, city):
    with Person.joining(server) as person:
        images = (city.sar, []), (city.planetscope, [city.planetscope_mask]), (city.prisma, [])
        scenes = [person.add_scene(image, beside=beside) for image, beside in images]
        yield person, scenes, person.stack(*scenes)


def test_the_planted_shift_is_measured_and_can_be_overridden(town):
    person, scenes, stack = town
    radar, _, cube = stack["sensors"]
    assert [(own["name"], own["pixel_size_m"]) for own in stack["sensors"]] == [
        (name, pytest.approx(size, rel=0.01)) for name, size in (("sar", 3), ("optical", 3), ("hyperspectral", 30))
    ]
    assert (radar["shift"], cube["shift"]) == ("reference", "corrected")
    assert (-cube["east_m"], -cube["north_m"]) == pytest.approx(SHIFT_M, abs=10)
    assert cube["alignment"].startswith(f"Moved {-cube['east_m']:.1f} m west and {cube['north_m']:.1f} m north")
    draft = {"members": [*members(scenes[0]), {"scene_id": scenes[2]["id"], "shift": {"east_m": 12, "north_m": -3}}]}
    given = person.done("POST", "/stacks/previews", draft)["stack"]["sensors"][1]
    assert given["alignment"] == "Moved 12.0 m east and 3.0 m south, by choice."


def test_a_fusion_network_is_judged_in_patches_and_names_a_missing_sensor(town, other, city, deep):
    person, scenes, stack = town
    person.label(stack, person.add_zones(city.truth))
    model = person.train(stack, preset="fusion-early", sensors=["sar", "optical"], patch_px=16, minutes=0.1, folds=2)
    assert (model["sensors"], model["accuracy"]["unit"]) == (["Radar", "Optical"], "patches")
    assert all(0 <= model["accuracy"]["presence"][key] <= 1 for key in ("recall", "f1", "auroc", "average_precision"))
    fits = person.done("POST", "/fits", {"model_id": model["id"], "scene_ids": [stack["id"], scenes[0]["id"]]})["fits"]
    assert (fits[0]["problem"], fits[1]["can_force"]) == (None, False)
    assert "lacks the sensor “Optical”, which the model needs. Stack it" in fits[1]["problem"]
    person.ok("PATCH", f"/models/{model['id']}", {"shared": True})
    reports = [own.ok("GET", model["report"]).decode() for own in (person, other)]
    assert [("<img" in text, stack["name"] in text) for text in reports] == [(True, True), (False, False)]
    person.ok("DELETE", f"/models/{model['id']}")


def test_a_stack_owes_nothing_to_its_scenes_and_tells_nothing_of_them(
    owner, other, server, tmp_path, base_scene, base_labels
):
    radar = owner.add_scene(base_scene, name="Private radar")
    image = owner.add_scene(optical(tmp_path / "Private file.tif"), name="Private image")
    given = [*members(radar), {"scene_id": image["id"], "shift": {"east_m": 100, "north_m": 0}}]
    stack = owner.stack(members=given, name="Open stack")
    assert (stack["shared"], [own["scene_name"] for own in stack["sensors"]]) == (False, [radar["name"], image["name"]])
    other.refused(404, "GET", stack["views"][1]["picture"])
    owner.ok("PATCH", f"/scenes/{stack['id']}", {"shared": True})

    def seen():
        colours = [other.colour_at(view, *lonlat(30, col), 15) for view in stack["views"] for col in (37, 47)]
        return colours, other.values_at(stack, *lonlat(30, 37))

    before = seen()
    # The shift takes the image's edge from column 32 to 42.
    assert [value["reflectance"] for value in before[1] if value["band"] == "nir"] == [pytest.approx(0.5, abs=0.01)]
    assert before[0][2][0] < 128 < before[0][3][0]
    count = len([*(server.folder / "store").iterdir()])
    owner.place(radar, east_m=300)
    for scene in radar, image:
        other.refused(404, "GET", f"/scenes/{scene['id']}")
        owner.ok("DELETE", f"/scenes/{scene['id']}")
    wait_for(lambda: len([*(server.folder / "store").iterdir()]) <= count - 2)
    assert seen() == before

    text = other.api("GET", f"/scenes/{stack['id']}").text
    assert not any(word in text for word in ("Private", radar["id"], image["id"]))
    content = other.ok("GET", other.done("POST", f"/scenes/{stack['id']}/exports")["download"])
    with zipfile.ZipFile(io.BytesIO(content)) as archive, rasterio.open(archive.open("optical.tif")) as file:
        assert (archive.namelist(), b"Private" in content) == (["sar.tif", "optical.tif"], False)
        assert file.transform.c == pytest.approx(TRANSFORM.c + 100, abs=0.1)

    owner.done("PUT", f"/scenes/{stack['id']}/labels", {"files": owner.files(labels=base_labels)})
    model = owner.train(stack, preset="forest", sensors=["sar"])
    layer = owner.classify(model, stack)
    assert [owner.class_at(layer, *lonlat(30, col)) for col in (20, 54)] == [1, 2]
    assert b"<img" in owner.export(layer, "report", tmp_path / "report.html").read_bytes()
    assert "cannot be moved" in owner.refused(
        422, "PUT", f"/scenes/{stack['id']}/placement", {"revision": 1, "placement": {}}
    )
    owner.ok("DELETE", f"/scenes/{stack['id']}")


def test_an_area_and_a_moved_scene(owner, tmp_path, base_scene):
    radar = owner.add_scene(base_scene)
    image = owner.add_scene(optical(tmp_path / "a.tif", transform=Affine.translation(5000, 0) @ TRANSFORM))
    problem = owner.done("POST", "/stacks/previews", {"members": members(radar, image)})["stack"]["problem"]
    assert ("do not overlap" in problem, "--" in problem) == (True, False)
    owner.place(image, east_m=-5000)
    ring = [lonlat(*corner) for corner in ((10, 10), (10, 50), (30, 50), (30, 10), (10, 10))]
    area = owner.ok("POST", "/zones", {"name": "Ward", "zones": [{"name": "a", "polygons": [[ring]]}]})
    stack = owner.stack(radar, image, zones_id=area["id"])
    assert (stack["height"], stack["width"]) == pytest.approx((20, 40), abs=2)
    assert stack["placed_by_hand"]
    assert owner.values_at(stack, *lonlat(60, 60)) == []


def test_what_cannot_be_stacked_is_refused_at_once(owner, other, town, tmp_path, base_scene):
    person, scenes, stack = town
    radar, unplaced = owner.add_scene(base_scene), owner.add_scene(picture(tmp_path / "a.png"))
    theirs = other.add_scene(write_raster(tmp_path / "b.tif", base_power()), shared=True)
    for status, chosen, cause in (
        (403, (radar, theirs), "only the owner"),
        (422, (radar, radar), "listed twice"),
        (422, (radar, unplaced), "no place on the map"),
    ):
        assert cause in owner.refused(status, "POST", "/stacks", {"members": members(*chosen)})
    assert "a stack already" in person.refused(422, "POST", "/stacks", {"members": members(stack, scenes[0])})
    assert "no sensor 'lidar'" in person.refused(
        422, "POST", "/models", {"scene_ids": [stack["id"]], "sensors": ["lidar"]}
    )
    other.ok("DELETE", f"/scenes/{theirs['id']}")
