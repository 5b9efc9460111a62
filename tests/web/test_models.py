import numpy as np
import pytest
from affine import Affine

import sarcover as sc
from sarcover.models.recipe import PRESETS, Recipe
from tests.samples import TRANSFORM, base_power, half_polygons, halves, patchwork, read_raster, write_raster
from tests.web.places import csv_grid, lonlat, picture


@pytest.fixture(scope="module")
def patches(tmp_path_factory):
    folder, (power, classes) = tmp_path_factory.mktemp("patches"), patchwork(192)
    return write_raster(folder / "scene.tif", 10 * np.log10(power), ["VV"]), write_raster(
        folder / "labels.tif", classes
    )


def test_every_preset_is_offered_in_plain_words(owner):
    offered = owner.ok("GET", "/about")["presets"]
    assert ({preset["key"] for preset in offered}, offered[0]["key"]) == (set(PRESETS), "default")
    assert all(preset["is_network"] == Recipe.named(preset["key"]).takes("epochs") for preset in offered)


def test_the_web_gives_the_command_lines_accuracy_map_and_confidence(owner, cli, patches, tmp_path):
    scene = owner.add_scene(*patches, area_code="P7")
    model = owner.train(scene, preset="default", folds=2)
    layer = owner.classify(model, scene)
    trained = cli("train", "--scene", patches[0], "--labels", patches[1], "--folds", 2, "-o", tmp_path / "m")
    cli("predict", tmp_path / "m", patches[0], "-o", tmp_path / "cli.tif", "--trust", tmp_path / "trust.tif")

    assert (model["name"], model["accuracy"]["overall_accuracy"]) == ("P7 model", trained["overall_accuracy"])
    assert np.array_equal(
        read_raster(owner.export(layer, "geotiff", tmp_path / "web.tif")), read_raster(tmp_path / "cli.tif")
    )
    confidence, doubts = read_raster(tmp_path / "trust.tif")
    best = np.where(doubts == 0, confidence / 100, 1)
    row, col = np.unravel_index(best.argmin(), best.shape)
    point = owner.ok(
        "GET",
        f"/layers/{layer['id']}/point",
        params=dict(zip(("lon", "lat"), lonlat(row + 0.5, col + 0.5), strict=True)),
    )
    assert point["confidence"] == best.min() < 0.9
    assert [owner.ok("GET", f"/scenes/{scene['id']}")[key] for key in ("labelled", "classified")] == [True, True]
    assert "--" not in owner.ok("GET", model["report"]).decode().partition("</style>")[2].replace("var(--", "")
    assert "flatter" in owner.export(layer, "report", tmp_path / "a.html").read_text()

    (tmp_path / "Mine.sarcover").write_bytes(owner.ok("GET", model["download"]))
    assert np.array_equal(
        sc.Model.load(tmp_path / "Mine.sarcover").predict(patches[0]).to_numpy(), read_raster(tmp_path / "cli.tif")
    )
    again = owner.add_model(tmp_path / "Mine.sarcover")
    assert [again[key] for key in ("name", "imported", "accuracy", "classes")] == ["Mine", True, None, model["classes"]]
    owner.ok("DELETE", f"/models/{model['id']}")
    assert owner.class_at(layer, *lonlat(3, 3))


def test_a_network_trains_and_classifies_in_a_job(owner, deep, patches, tmp_path):
    scene = owner.add_scene(*patches)
    layer = owner.classify(owner.train(scene, preset="unet", minutes=0.15), scene)
    assert (read_raster(owner.export(layer, "geotiff", tmp_path / "a.tif")) > 0).all()


def test_a_model_says_why_it_does_not_fit_before_a_job_starts(owner, tmp_path, base_scene, base_labels):
    model = owner.train(owner.add_scene(base_scene, base_labels, radar_band="C"))
    scenes = [
        owner.add_scene(base_scene),
        owner.add_scene(base_scene, name="Airborne", radar_band="L"),
        owner.add_scene(base_scene, polarisations=["HH"]),
        owner.add_scene(write_raster(tmp_path / "a.tif", base_power(), transform=TRANSFORM @ Affine.scale(0.25))),
        owner.add_scene(picture(tmp_path / "a.png")),
    ]
    form = {"model_id": model["id"], "scene_ids": [scene["id"] for scene in scenes]}
    fits = owner.done("POST", "/fits", form)["fits"]
    assert [(bool(fit["problem"]), fit["can_force"]) for fit in fits] == [
        (False, False),
        (True, True),
        (True, False),
        (False, False),
        (True, True),
    ]
    assert (
        fits[1]["problem"]
        == "Airborne is L-band, but the model's radar frequency is C-band. Train a model for this sensor."
    )
    assert (fits[0]["notes"], "averaged" in fits[3]["notes"][0]) == ([], True)

    assert owner.failed("POST", "/classifications", form | {"scene_ids": [scenes[1]["id"]]})["can_force"]
    assert "L-band" in owner.classify(model, scenes[1], force=True)["notes"][0]
    owner.ok("PATCH", f"/scenes/{scenes[2]['id']}", {"polarisations": ["VV"]})
    assert owner.done("POST", "/fits", form)["fits"][2]["problem"] is None


def test_training_explains_what_it_lacks(owner, tmp_path, base_scene):
    bare = owner.add_scene(base_scene, name="Bare")
    assert "none for “Bare”" in owner.refused(422, "POST", "/models", {"scene_ids": [bare["id"]]})
    one = owner.add_scene(base_scene, csv_grid(tmp_path / "a.csv", np.ones((64, 64))))
    assert "no method" in owner.refused(422, "POST", "/models", {"scene_ids": [one["id"]], "preset": "best"})
    assert "only one class" in owner.failed("POST", "/models", {"scene_ids": [one["id"]]})["error"]


def test_a_maps_report_matches_classes_whose_names_were_edited(owner, tmp_path, base_scene):
    half_polygons(cover=["water", "town"]).to_file(tmp_path / "a.gpkg")
    scene = owner.add_scene(base_scene, tmp_path / "a.gpkg")
    layer = owner.classify(owner.train(scene), scene)
    for entry, id, name in (layer, 1, "Houses"), (scene["layers"][0], 2, "Lake"):
        owner.ok(
            "PUT",
            f"/layers/{entry['id']}/legend",
            {"revision": 1, "classes": [{"id": id, "name": name, "colour": "#000000"}]},
        )
    report = owner.export(layer, "report", tmp_path / "a.html").read_text()
    assert float(report.partition("<strong>")[2].partition("%")[0]) > 95


@pytest.mark.parametrize(
    ("names", "second"),
    [
        ([{}, {2: "Open water"}], {"cover": ["water", "town"]}),
        ([{}, {5: "Town", 4: "Water"}], {"class": [4, 5]}),
        ([{}, {1: "Water", 2: "Town"}], {"class": [1, 2]}),
    ],
    ids=["renamed", "other ids", "swapped ids"],
)
def test_two_scenes_classes_are_matched_however_they_were_numbered_and_renamed(
    owner, tmp_path, base_scene, names, second
):
    scenes = []
    for number, columns in enumerate([{"cover": ["water", "town"]}, second]):
        half_polygons(**columns).to_file(tmp_path / f"{number}.gpkg")
        scenes.append(owner.add_scene(base_scene, tmp_path / f"{number}.gpkg"))
        classes = [{"id": id, "name": name, "colour": "#000000"} for id, name in names[number].items()]
        owner.ok("PUT", f"/layers/{scenes[-1]['layers'][0]['id']}/legend", {"revision": 1, "classes": classes})
    model = owner.train(*scenes)
    assert {entry["name"]: entry["pixels"] for entry in model["classes"]} == {"town": 4096, "water": 4096}
    assert owner.class_at(owner.classify(model, scenes[1]), *lonlat(30, 9)) == 2


def test_scenes_that_disagree_on_zero_or_on_their_bands_are_not_trained_on_quietly(owner, tmp_path, base_scene):
    flood = halves(left=0, right=1)
    guessed = owner.add_scene(base_scene, csv_grid(tmp_path / "a.csv", flood), name="Guessed")
    flood[0] = -1
    stated = owner.add_scene(base_scene, csv_grid(tmp_path / "b.csv", flood), name="Stated")
    job = owner.failed("POST", "/models", {"scene_ids": [guessed["id"], stated["id"]]})
    assert job["error"].startswith("0 is a class in Stated: labels, but was taken as unlabelled in Guessed: labels.")
    assert any("Only Stated: labels has 0" in text for text in owner.train(guessed, stated, force=True)["notes"])
    assert (
        "Every pixel of c.csv is 0"
        in owner.preview(image=base_scene, labels=csv_grid(tmp_path / "c.csv", 0 * flood))["problem"]
    )

    dual = owner.add_scene(
        write_raster(tmp_path / "a.tif", np.stack([base_power()] * 2)), tmp_path / "b.csv", name="Dual"
    )
    error = owner.failed("POST", "/models", {"scene_ids": [stated["id"], dual["id"]]})["error"]
    assert error == "These scenes do not go together. Dual has 2 bands, but another scene has 1 (VV)."
