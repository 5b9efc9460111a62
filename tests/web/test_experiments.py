"""Experiments through the API, on simulated ground."""

import json

import numpy as np
import pytest

import sarcover as sc
from sarcover import engine
from sarcover.workspace.work.experiments import _overall
from tests.samples import patchwork, read_raster, write_raster
from tests.web.client import Person, tile_of, wait_for
from tests.web.places import lonlat

GAMMAS = ["gamma-pixel", "gamma-window"]
CODES = np.array([0, 50000, 14100, 11230, 11100], np.uint16)
POWER, CLASSES = patchwork(160, 16, (0.01, 0.02, 0.05, 0.1))
URBAN = {"merges": [{"name": "<b>Town", "class_ids": [11100, 11230]}, {"class_ids": [14100]}]}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    return write_raster(folder / "scene.tif", POWER, ["VV"]), write_raster(folder / "labels.tif", CODES[CLASSES])


@pytest.fixture(scope="module")
def tried(server, files):
    """A user, a scene, and an experiment on it with two methods and three legends."""
    with Person.joining(server) as person:
        scene = person.add_scene(*files)
        legends = [{}, {"built_in": "urban-atlas-5"}, URBAN]
        yield person, scene, experiment(person, scene, name="<i>Trial", legends=legends)


def draft(*scenes, **form):
    return {"scene_ids": [scene["id"] for scene in scenes], "presets": GAMMAS, "folds": 2} | form


def experiment(person, *scenes, **form):
    return person.ok(
        "GET", "/experiments/" + person.done("POST", "/experiments", draft(*scenes, **form))["experiment_id"]
    )


def kept(person, found, run):
    job = person.done("POST", f"/experiments/{found['id']}/models", {"run": run["number"]})
    return person.ok("GET", f"/models/{job['model_id']}")


def test_a_plan_offers_what_applies_and_counts_the_runs(tried):
    owner, scene, _ = tried
    form = draft(
        scene, presets=["forest", *GAMMAS], features=["own", "db", "db+divergence+glcm"], legends=[{}, URBAN, {}]
    )
    plan = owner.ok("POST", "/experiments/plans", form)
    assert (plan["runs"], plan["problem"], plan["sensors"]) == (8, None, [])
    assert [offer["value"] for offer in plan["legends"]] == ["urban-atlas-5"]
    assert [entry["id"] for entry in plan["classes"]] == sorted(CODES[1:])
    assert owner.ok("POST", "/experiments/plans", draft(scene, features=["db"]))["runs"] == 2


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"presets": []}, "at least one method"),
        ({"presets": ["magic"]}, "no method 'magic'"),
        ({"features": ["db+colour"]}, "no set of features"),
        ({"sensors": [["optical"]]}, "no sensor 'optical'"),
        ({"legends": [{"built_in": "korea-4"}]}, "does not apply"),
        ({"legends": [{"merges": [{"name": "All", "class_ids": CODES[1:].tolist()}]}]}, "needs two classes"),
        ({"legends": [{"merges": [{"name": "a", "class_ids": [7, 11100]}]}]}, "no longer have"),
        ({"legends": [{"merges": [{"name": "50000", "class_ids": [11230, 11100]}]}]}, "Two classes would be called"),
        (
            {
                "presets": ["default", "forest", "boosting"],
                "features": ["db", "db+scales", "db+divergence"],
                "legends": [{}, URBAN, {"built_in": "urban-atlas-5"}],
            },
            "27 runs, and the limit is 24",
        ),
    ],
)
def test_what_cannot_run_is_named_and_sends_no_job(tried, form, cause):
    owner, scene, _ = tried
    before = owner.ok("GET", "/jobs")["total"]
    assert cause in owner.ok("POST", "/experiments/plans", draft(scene, **form))["problem"]
    assert cause in owner.refused(422, "POST", "/experiments", draft(scene, **form))
    assert owner.ok("GET", "/jobs")["total"] == before


def test_the_figures_are_those_of_compare_and_each_legend_is_ranked_apart(tried, files):
    owner, _, found = tried
    own, built_in, merged = found["contests"]
    assert [each["runs"][0]["verdict"] for each in found["contests"]] == ["best"] * 3
    assert [(run["number"], run["verdict"]) for run in own["runs"]] == [(4, "best"), (1, "clearly lower")]
    report = sc.compare(*files, GAMMAS, folds=2).runs[1].report
    assert own["runs"][0]["figures"][0] == {"value": report.mean_iou, "interval": list(report.intervals["mean_iou"])}
    assert built_in["runs"][0]["classes"][0]["name"] == "Urban fabric"
    assert [(entry["name"], entry["tested"]) for entry in merged["runs"][0]["classes"]] == [
        ("<b>Town", np.count_nonzero(CLASSES > 2)),
        ("50000", np.count_nonzero(CLASSES == 1)),
    ]
    page = owner.ok("GET", found["report"]).decode()
    assert found["methods"][:50] in page
    assert "&lt;b&gt;Town" in page
    assert "<b>" not in page


def test_tiles_and_files_show_the_held_out_map_and_its_errors(tried, tmp_path):
    owner, _, found = tried
    run = found["contests"][0]["runs"][1]
    (sheet,) = run["maps"]
    for name in "class", "error":
        (tmp_path / f"{name}.tif").write_bytes(owner.ok("GET", sheet[f"{name}_file"]))
    classes, errors = (read_raster(tmp_path / f"{name}.tif") for name in ("class", "error"))
    assert np.array_equal(errors, 1 + (classes != CODES[CLASSES]))
    colours = {entry["id"]: entry["colour"] for entry in (*run["classes"], *found["error_classes"])}
    for row, col in np.argwhere(errors == 1)[900], np.argwhere(errors == 2)[900]:
        for name, values in ("class", classes), ("error", errors), ("label", CODES[CLASSES]):
            colour = owner.colour_at({"tiles": sheet[f"{name}_tiles"]}, *lonlat(row + 0.5, col + 0.5), 17)
            assert "#" + bytes(colour[:3]).hex() == colours[values[row, col]]
    assert "no run 7" in owner.refused(404, "GET", f"/experiments/{found['id']}/map?run=7")
    assert "no such scene" in owner.refused(404, "GET", f"/experiments/{found['id']}/map?scene=1")


def test_a_kept_run_has_its_settings_and_legend_and_the_labels_as_they_were(owner, files, tmp_path):
    scene = owner.add_scene(*files)
    found = experiment(owner, scene, presets=["boosting", "gamma-pixel"], features=["db"], legends=[URBAN])
    owner.done(
        "PUT",
        f"/scenes/{scene['id']}/labels",
        {"files": owner.files(labels=write_raster(tmp_path / "new.tif", CLASSES % 2 + 1)), "revision": 1},
    )
    (run,) = (run for run in found["contests"][0]["runs"] if run["title"] == "Boosted trees")
    model = kept(owner, found, run)
    assert [(entry["name"], entry["pixels"]) for entry in model["classes"]] == [
        (entry["name"], entry["tested"]) for entry in run["classes"]
    ]
    assert any("flattered" in text for text in model["notes"])
    (tmp_path / "model").write_bytes(owner.ok("GET", model["download"]))
    assert sc.Model.load(tmp_path / "model").feature_names == ["VV_db"]


def test_a_run_of_the_second_scene_is_kept_with_the_classes_that_it_was_shown(owner, files, tmp_path):
    scenes = []
    for names in ["Water", "Grass", "Wood", "Town"], ["Town", "Water", "Grass", "Wood"]:
        ids = np.array([0, *(names.index(name) + 1 for name in ("Water", "Grass", "Wood", "Town"))], np.uint8)
        tags = {"sarcover_legend": json.dumps(sc.Legend.of(dict(enumerate(names, 1))).to_json())}
        scenes.append(owner.add_scene(files[0], write_raster(tmp_path / "l.tif", ids[CLASSES], tags=tags, nodata=0)))
    green = {"merges": [{"name": "Green", "class_ids": [2, 3]}]}
    found = experiment(owner, *scenes, presets=GAMMAS[:1], legends=[green])
    model = kept(owner, found, {"number": 2})
    counts = np.bincount(CLASSES.ravel())
    assert {entry["name"]: entry["pixels"] for entry in model["classes"]} == {
        "Water": counts[1],
        "Green": counts[2] + counts[3],
        "Town": counts[4],
    }


def test_unplaced_scenes_train_together_and_are_drawn(owner, tmp_path):
    scenes = []
    for size in 96, 112:
        pair = zip("sl", patchwork(size, 16, seed=size), strict=True)
        scenes.append(
            owner.add_scene(
                *(write_raster(tmp_path / f"{size}{name}.tif", own, crs=None, transform=None) for name, own in pair)
            )
        )
    found = experiment(owner, *scenes, pool=True, presets=GAMMAS[:1])
    ((run,),) = (contest["runs"] for contest in found["contests"])
    assert [(sheet["scene"], sheet["placed"]) for sheet in run["maps"]] == [(scene["name"], False) for scene in scenes]
    west, south, east, north = run["maps"][1]["bounds"]
    for key in "class_tiles", "scene_tiles":
        assert owner.colour_at({"tiles": run["maps"][1][key]}, (west + east) / 2, (south + north) / 2, 17)[3] == 255


def test_a_stack_is_tried_sensor_by_sensor(owner, files, tmp_path):
    noise = write_raster(tmp_path / "noise.tif", patchwork(160, 16, (0.02, 0.02), seed=5)[0][::-1].copy(), ["HH"])
    stack = owner.stack(owner.add_scene(files[0]), owner.add_scene(noise))
    owner.done("PUT", f"/scenes/{stack['id']}/labels", {"files": owner.files(labels=files[1])})
    offered = [own["names"] for own in owner.ok("POST", "/experiments/plans", draft(stack))["sensors"]]
    assert offered == [[], ["sar"], ["sar2"]]
    found = experiment(owner, stack, presets=GAMMAS[1:], sensors=offered[1:])
    best, worst = found["contests"][0]["runs"]
    assert (best["detail"], worst["detail"], worst["verdict"]) == ("Radar", "Radar 2", "clearly lower")
    assert kept(owner, found, worst)["sensors"] == ["Radar 2"]


def test_an_experiment_is_private_and_outlives_what_was_shared_with_it(server, tried, other):
    owner, scene, private = tried
    assert other.ok("GET", "/experiments") == []
    index = tile_of(*lonlat(32, 32), 15)[0]
    (sheet,) = private["contests"][0]["runs"][0]["maps"]
    for path in "/experiments/plans", "/experiments":
        other.refused(404, "POST", path, draft(scene))
    owner.ok("PATCH", f"/scenes/{scene['id']}", {"shared": True})
    assert "there are none" in other.refused(422, "POST", "/experiments", draft(scene))
    shared = f"/scenes/{scene['id']}", f"/layers/{scene['layers'][0]['id']}"
    owner.ok("PATCH", shared[1], {"shared": True})
    address = f"/experiments/{private['id']}"
    for path in address, private["report"], sheet["class_file"], sheet["error_tiles"].format(**index):
        other.refused(404, "GET", path)
    other.refused(404, "POST", f"{address}/models", {"run": 1})
    other.refused(404, "DELETE", address)

    found = experiment(other, scene, presets=GAMMAS[:1])
    (before,), address = found["contests"][0]["runs"][0]["maps"], f"/experiments/{found['id']}"
    for path in shared:
        owner.ok("PATCH", path, {"shared": False})
    (after,) = other.ok("GET", address)["contests"][0]["runs"][0]["maps"]
    for key in "scene_tiles", "label_tiles":
        assert after[key] is None
        other.refused(404, "GET", before[key].format(**index))
    assert other.image(after["class_tiles"].format(**index)).any()
    assert "cannot be trained again" in other.refused(422, "POST", f"{address}/models", {"run": 1})

    def folders():
        return len(list((server.folder / "store").glob("*/run-1")))

    count = folders()
    other.ok("DELETE", address)
    assert wait_for(lambda: folders() == count - 1)


def test_progress_is_through_all_the_runs():
    seen = []
    with engine.running(progress=_overall(seen.append)):
        sc.compare(POWER, CLASSES, GAMMAS, folds=2)
    assert list(dict.fromkeys(own.done / own.total for own in seen if own.total)) == [0, 0.25, 0.5, 0.75]
