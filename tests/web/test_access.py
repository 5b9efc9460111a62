"""Every route in the API's own description, as anonymous, stranger, viewer and owner."""

import json
import re

import geopandas
import pytest

from sarcover.web.app import create_api
from tests.samples import CRS, base_power, pixel_box, write_raster
from tests.web.client import Person, tile_of
from tests.web.dates import compare
from tests.web.places import lonlat, thermal

DESCRIPTION = create_api().openapi()
ROUTES = [(method.upper(), path) for path, methods in DESCRIPTION["paths"].items() for method in methods]
CLOSED = [(method, path) for method, path in ROUTES if not re.match("/api/(health|auth/)", path)]
SECRET = "Private name"
ABSENT = "0" * 24
SHARED_KINDS = {"scene_id", "layer_id", "model_id", "heat_id", "built_id", "likely_id"}
# What a viewer may do to a shared entry besides GET, and the GETs that are only for the owner.
USES = "exports", "hectares"
HISTORIES = "placements", "revisions"
TILE = "tiles/{z}/{x}/{y}.png"
STUDIO = "/api/scenes/{scene_id}/studio"
GRADING = {"field": "need", "high": "high", "low": "low"}
STACKS = [
    {"members": [{"scene_id": "{own_scene}"}, {"scene_id": "{scene_id}"}]},
    {"members": [{"scene_id": "{own_scene}"}, {"scene_id": "{heat_id}"}], "zones_id": "{zones_id}"},
]
# Another's map, and another's zones on one's own map.
MEASURED = [{"layer_id": "{layer_id}"}, {"layer_id": "{own_map}", "zones_id": "{zones_id}"}]
WATCHED = [
    {"area_code": "Nowhere", "threshold_ha": 1, "class_id": 1} | ids
    for ids in ({"model_id": "{model_id}"}, {"model_id": "{own_model}", "zones_id": "{zones_id}"})
]
TRIED = [{"scene_ids": ["{scene_id}"], "presets": ["gamma-pixel"], "folds": 2}]

# Each body with ids in it, and a valid body for each route with an id in its path.
BODIES = {
    ("POST", "/api/previews"): [
        {"files": {"image": "{upload_id}"}},
        {"files": {"labels": "{own_labels}"}, "scene_id": "{scene_id}"},
    ],
    ("POST", "/api/scenes"): [
        {"files": {"image": "{upload_id}"}},
        *({"files": {"image": "{own_image}", role: "{legend_id}"}} for role in ("labels", "legend")),
        {"files": {"image": "{own_image}", "dem": ["{upload_id}"]}},
        {"files": {"image": "{own_image}", "area": "{shapes_id}"}},
        {"files": {"image": "{own_image}", "beside": ["{upload_id}"]}},
    ],
    ("POST", "/api/stacks"): STACKS,
    ("POST", "/api/stacks/previews"): STACKS,
    ("POST", "/api/studies/leads"): [
        {"layer_id": "{likely_id}", "inventory_id": "{own_zones}"},
        {"layer_id": "{likely_id}", "inventory_id": "{zones_id}"},
    ],
    ("POST", "/api/studies/vulnerability"): [
        {"layer_id": "{likely_id}", "context_id": "{own_zones}", **GRADING},
        {"layer_id": "{likely_id}", "context_id": "{zones_id}", **GRADING},
        {"layer_id": "{likely_id}", "context_id": "{own_zones}", "inventory_id": "{zones_id}", **GRADING},
    ],
    ("POST", "/api/studies/heat"): [
        {"scene_id": "{heat_id}", "inventory_id": "{own_zones}"},
        {"scene_id": "{heat_id}", "inventory_id": "{zones_id}"},
    ],
    ("POST", "/api/models"): [{"scene_ids": ["{scene_id}"], "preset": "gamma-pixel", "folds": 0}],
    ("POST", "/api/models/imports"): [{"upload_id": "{upload_id}"}],
    ("POST", "/api/zones/imports"): [{"upload_id": "{shapes_id}"}],
    ("POST", "/api/fits"): [
        {"model_id": "{model_id}", "scene_ids": ["{own_scene}"]},
        {"model_id": "{own_model}", "scene_ids": ["{own_scene}", "{scene_id}"]},
    ],
    ("POST", "/api/classifications"): [
        {"model_id": "{model_id}", "scene_ids": ["{own_scene}"]},
        {"model_id": "{own_model}", "scene_ids": ["{own_scene}", "{scene_id}"]},
    ],
    ("PUT", "/api/scenes/{scene_id}/labels"): [
        {"files": {"labels": "{own_labels}"}, "revision": 1},
        {"zones_id": "{own_zones}", "revision": 1},
    ],
    ("PUT", "/api/scenes/{scene_id}/placement"): [{"revision": 1, "placement": {}}],
    ("PUT", "/api/layers/{layer_id}/legend"): [{"revision": 1, "classes": []}],
    ("POST", "/api/layers/{layer_id}/restore"): [{"revision": 1, "earlier": 1}],
    ("POST", "/api/layers/{layer_id}/exports"): [
        {"format": "csv"},
        {"format": "trust"},
        {"format": "hectares", "zones_id": "{zones_id}"},
    ],
    ("POST", f"{STUDIO}/edits"): [
        {"revision": 1, "action": "erase", "shape": {"kind": "segment", "point": [0, 0], "level": 0}, "class_id": 1}
    ],
    ("POST", f"{STUDIO}/undo"): [{"revision": 1}],
    ("POST", f"{STUDIO}/redo"): [{"revision": 1}],
    ("POST", f"{STUDIO}/classes"): [{"revision": 1, "name": "New"}],
    ("POST", f"{STUDIO}/merges"): [{"revision": 1, "class_id": 1}],
    ("POST", f"{STUDIO}/categories"): [{"layer_id": "{layer_id}"}, {"files": {"labels": "{shapes_id}"}}],
    ("POST", f"{STUDIO}/imports"): [
        {"revision": 1, "job_id": "{categories_id}", "assignments": [{"code": "1", "name": "a"}]}
    ],
    ("POST", "/api/layers/{layer_id}/hectares"): [{}, {"zones_id": "{zones_id}"}],
    ("POST", "/api/samples"): MEASURED,
    ("POST", "/api/samples/plans"): MEASURED,
    ("POST", "/api/samples/imports"): [
        *(body | {"upload_id": "{own_labels}"} for body in MEASURED),
        {"layer_id": "{own_map}", "upload_id": "{shapes_id}"},
    ],
    ("POST", "/api/samples/{sample_id}/points"): [{"points": 4}],
    ("PUT", "/api/samples/{sample_id}/answers"): [{"point": 0, "answer": 2, "was": 1}],
    ("POST", "/api/samples/{sample_id}/classes"): [{"name": "New"}],
    ("POST", "/api/samples/{sample_id}/exports"): [{"format": "csv"}],
    ("POST", "/api/samples/{sample_id}/estimates"): MEASURED,
    ("POST", "/api/samples/{sample_id}/estimates/exports"): [body | {"format": "table"} for body in MEASURED],
    ("POST", "/api/changes"): [
        {"kind": "scenes", "before_id": "{scene_id}", "after_id": "{own_scene}"},
        {"kind": "scenes", "before_id": "{own_scene}", "after_id": "{built_id}"},
        {"kind": "maps", "before_id": "{layer_id}", "after_id": "{own_map}"},
        {"kind": "maps", "before_id": "{own_map}", "after_id": "{likely_id}"},
        {"kind": "maps", "before_id": "{layer_id}", "after_id": "{own_map}", "zones_id": "{zones_id}"},
    ],
    ("PUT", "/api/changes/{change_id}/patches/{number}"): [{"decision": "confirmed", "was": "waiting"}],
    ("POST", "/api/changes/{change_id}/exports"): [{"format": "csv"}],
    ("POST", "/api/series"): [{"zones_id": "{zones_id}"}, {"area_code": "Own", "like_id": "{layer_id}"}],
    ("POST", "/api/watches"): WATCHED,
    ("PUT", "/api/watches/{watch_id}"): WATCHED,
    ("POST", "/api/experiments"): TRIED,
    ("POST", "/api/experiments/plans"): TRIED,
}
CASES = [
    (method, path, body) for method, path in CLOSED for body in BODIES.get((method, path), [{}] if "{" in path else [])
]
# The same ids, in a sample, a watch or a scene of the asker's own.
CASES += [
    (method, re.sub(r"\{(sample|watch)_id\}", r"{own_\1}", path), body)
    for method, path, body in CASES
    if re.search(r"\{(sample|watch)_id\}", path) and "_id}" in json.dumps(body)
]
CASES += [
    (method, path.replace("{scene_id}", "{own_scene}"), body | ({"revision": 0} if "revision" in body else {}))
    for method, path, body in CASES
    if path.endswith(("/categories", "/studio/imports"))
]
CASES += [
    ("PUT", "/api/scenes/{own_scene}/labels", {"zones_id": "{zones_id}"}),
    ("GET", "/api/layers/{likely_id}/tiles/{z}/{x}/{y}.png?view=likelihood", {}),
    ("GET", "/api/layers/{likely_id}/picture?view=likelihood", {}),
    ("POST", "/api/layers/{likely_id}/exports", {"format": "likelihood"}),
    ("GET", "/api/scenes/{heat_id}/tiles/{z}/{x}/{y}.png?view=temperature", {}),
    ("GET", "/api/samples?layer_id={layer_id}", {}),
    ("GET", "/api/changes/{change_id}/patches/{number}/outline.png", {}),
    *(
        ("GET", f"/api/{entry}/{drawing}?view={view}", {})
        for entry, view in (
            ("layers/{layer_id}", "confidence"),
            ("layers/{layer_id}", "doubts"),
            ("changes/{change_id}", "decisions"),
        )
        for drawing in (TILE, "picture")
    ),
    *(("GET", f"/api/experiments/{{experiment_id}}/{TILE}?view={view}", {}) for view in ("errors", "labels", "scene")),
]


def named(case):
    return set(re.findall(r"\{(\w+_id)\}", json.dumps(case)))


def send(person, case, ids):
    method, path, body = case
    values = ids | person.own | tile_of(*lonlat(32, 32), 15)[0]
    values |= {"kind": "preview", "name": "report.html", "number": 1, "side": "after"}
    text = re.sub(r"\{(\w+)\}", lambda match: str(values[match[1]]), json.dumps([path, body]))
    path, body = json.loads(text)
    options = (
        {"params": dict(zip(("lon", "lat"), lonlat(9, 9), strict=True))} if path.endswith(("point", "segment")) else {}
    )
    if method == "PATCH" and "uploads" in path:
        return person.api(method, path, content=b"", headers={"upload-offset": str(ids["upload_size"])})
    return person.api(method, path, body if method in ("POST", "PUT", "PATCH") else None, **options)


def two_zones(person, name):
    squares = {"low": [(0, 0), (0, 9), (9, 9), (0, 0)], "high": [(0, 34), (0, 60), (30, 60), (0, 34)]}
    zones = [
        {"name": need, "fields": {"need": need}, "polygons": [[[lonlat(*corner) for corner in ring]]]}
        for need, ring in squares.items()
    ]
    return person.ok("POST", "/zones", {"name": name, "zones": zones})


def answered_sample(person, layer):
    address = "/samples/" + person.done("POST", "/samples", {"layer_id": layer["id"], "points": 4})["sample_id"]
    sample = person.ok("GET", address)
    for point in range(sample["count"]):
        person.ok("PUT", f"{address}/answers", {"point": point, "answer": 1})
    return sample["id"]


def add_watch(person, model, area_code):
    return person.ok("POST", "/watches", {"area_code": area_code, "model_id": model["id"], "threshold_ha": 1})["id"]


def cancel(person, response):
    if response.status_code == 202:
        for job in response.json() if isinstance(response.json(), list) else [response.json()]:
            person.ok("POST", f"/jobs/{job['id']}/cancel")


def equipped(server, scene, labels, model, role="member"):
    person = Person.joining(server, role)
    added, imported = person.add_scene(scene, area_code="Own", date="2024-01-01"), person.add_model(model)
    layer = person.classify(imported, added)
    person.own = {
        "own_scene": added["id"],
        "own_model": imported["id"],
        "own_map": layer["id"],
        "own_sample": answered_sample(person, layer),
        "own_watch": add_watch(person, imported, "Nowhere"),
        "own_zones": two_zones(person, "Zones")["id"],
        "own_image": person.upload(scene),
        "own_labels": person.upload(labels),
    }
    return person


def belongings(server, owner, scene_file, labels_file, folder):
    scene = owner.add_scene(scene_file, labels_file, name=SECRET, area_code=SECRET, date="1999-12-31")
    segments = owner.ok("POST", f"/scenes/{scene['id']}/studio")["segmenting"]
    model = owner.train(scene, name="A model")
    owner.ended(segments)
    layer = owner.classify(model, scene)
    zones, heat = two_zones(owner, SECRET), owner.add_scene(thermal(folder / "heat.tif"), name=SECRET)
    trial = owner.ok("POST", "/experiments", TRIED[0] | {"scene_ids": [scene["id"]]})
    (built := base_power().copy())[10:34, 4:28] *= 20
    marked = owner.add_scene(write_raster(folder / "built.tif", built, ["VV"]))
    owner.label(marked, zones)
    (table := folder / "table.csv").write_text("id,name\n1,a\n2,b\n")
    with Person.joining(server) as newcomer:
        return {
            "scene_id": scene["id"],
            "labels_id": scene["layers"][0]["id"],
            "model_id": model["id"],
            "layer_id": layer["id"],
            "job_id": owner.done("POST", f"/layers/{layer['id']}/exports", {"format": "csv"})["id"],
            "zones_id": zones["id"],
            "heat_id": heat["id"],
            "built_id": marked["id"],
            "likely_id": owner.classify(owner.train(marked), marked)["id"],
            "study_id": owner.study("heat", scene_id=heat["id"], inventory_id=zones["id"])["id"],
            "sample_id": answered_sample(owner, layer),
            "change_id": compare(owner, scene, marked)["id"],
            "series_id": owner.done("POST", "/series", {"area_code": SECRET})["id"],
            "watch_id": add_watch(owner, model, f"{SECRET}, with no scenes"),
            "experiment_id": owner.ended(trial)["experiment_id"],
            "upload_id": owner.upload(scene_file),
            "upload_size": scene_file.stat().st_size,
            "legend_id": owner.upload(table),
            "table_id": owner.ok("PUT", "/tables", {"name": SECRET, "assignments": []})["id"],
            "categories_id": owner.done("POST", f"/scenes/{scene['id']}/studio/categories", {"layer_id": layer["id"]})[
                "id"
            ],
            "shapes_id": owner.upload(labels_file),
            "token_id": owner.ok("POST", "/account/tokens", {"name": SECRET})["id"],
            "user_id": newcomer.user["id"],
        }


def share(owner, ids, shared):
    kinds = {
        "scenes": ["scene_id", "heat_id", "built_id"],
        "layers": ["layer_id", "labels_id", "likely_id"],
        "models": ["model_id"],
    }
    for table, keys in kinds.items():
        for key in keys:
            owner.ok("PATCH", f"/{table}/{ids[key]}", {"shared": shared})


@pytest.fixture(scope="module")
def world(server, base_scene, base_labels, base_model, tmp_path_factory):
    files = base_scene, base_labels, base_model
    with equipped(server, *files, "admin") as owner, equipped(server, *files) as other:
        yield owner, other, belongings(server, owner, base_scene, base_labels, tmp_path_factory.mktemp("own"))


def test_every_id_that_a_body_can_hold_is_tried():
    def id_fields(schema):
        if "$ref" in schema:
            return id_fields(DESCRIPTION["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        return {key for key in schema.get("properties", ()) if re.search("_ids?$|^files$|^members$", key)}

    for method, path in CLOSED:
        content = DESCRIPTION["paths"][path][method.lower()].get("requestBody", {}).get("content", {})
        fields = id_fields(content.get("application/json", {}).get("schema", {}))
        assert fields <= {key for body in BODIES.get((method, path), ()) for key in body}, path


def test_anonymous_gets_401_before_anything_is_parsed(server):
    with Person(server.url) as nobody:
        assert nobody.ok("GET", "/openapi.json")["paths"].keys() == DESCRIPTION["paths"].keys()
        assert nobody.ok("GET", "/health") == {"status": "ok"}
        for method, path in [*CLOSED, ("GET", "/api/unknown"), ("GET", "/api/health/x")]:
            address = re.sub(r"\{\w+\}", "1", path)
            for headers in {}, {"authorization": "Bearer wrong"}:
                response = nobody.request(
                    method, address, content=b"{", headers=headers | {"content-type": "application/json"}
                )
                assert response.status_code == 401, (method, path)


def test_to_a_stranger_private_and_absent_look_alike(world, server, base_scene, base_labels, base_model):
    owner, other, ids = world
    share(owner, ids, False)
    with equipped(server, base_scene, base_labels, base_model, "admin") as administrator:
        for person in other, administrator:
            for case in CASES:
                if "user_id" in named(case) and person is administrator:
                    continue
                private, absent = (
                    send(person, case, own) for own in (ids, dict.fromkeys(ids, ABSENT) | {"upload_size": 0})
                )
                assert private.status_code == (403 if "user_id" in named(case) else 404), case
                assert (private.status_code, private.content) == (absent.status_code, absent.content), case
            for method, path in CLOSED:
                if method == "GET" and "{" not in path and path != "/api/users":
                    text = person.api(method, path).text
                    assert not any(
                        str(value) in text
                        for value in (SECRET, "1999-12", *ids.values())
                        if value != ids["upload_size"]
                    ), path


def test_a_viewer_can_use_but_not_change_and_unsharing_holds_at_once(world):
    owner, other, ids = world
    share(owner, ids, True)
    answers = {}
    for case in CASES:
        method, path, _ = case
        uses = (method == "GET" and not path.endswith(HISTORIES)) or path.endswith(USES)
        uses |= "_id}" not in path and not path.endswith(("previews", "labels", "stacks"))
        uses = path.endswith("/categories") and "{own_scene}" in path if "/studio" in path else uses
        private = named(case) - SHARED_KINDS if not path.startswith(STUDIO) else ()
        expected = {403} if "user_id" in named(case) else {404} if private else {200, 201, 202} if uses else {403}
        response = send(other, case, ids)
        assert response.status_code in expected, (case, response.text)
        if response.is_success:
            answers[json.dumps(case)] = response
            cancel(other, response)
    assert len(answers) > 15
    export = other.done("POST", f"/layers/{ids['layer_id']}/exports", {"format": "csv"})
    areas = other.done("POST", f"/layers/{ids['layer_id']}/hectares", {})
    assert other.ok("GET", export["download"]).startswith(b"1,1")
    tiles = [
        response
        for response in answers.values()
        if "etag" in response.headers and "private" in response.headers["cache-control"]
    ]
    assert {other.get(tile.url, headers={"if-none-match": tile.headers["etag"]}).status_code for tile in tiles} == {304}

    share(owner, ids, False)
    assert {send(other, json.loads(case), ids).status_code for case in answers} == {404}
    assert {other.get(tile.url, headers={"if-none-match": tile.headers["etag"]}).status_code for tile in tiles} == {404}
    other.refused(404, "GET", export["download"])
    assert other.ok("GET", f"/jobs/{areas['id']}")["hectares"] is None


def turn(case):
    """What would spoil another case comes after it."""
    method, path, _ = case
    return method == "DELETE", "/studio" in path or path.endswith("/points"), method == "DELETE" and "/scenes/" in path


def test_the_owner_can_do_all_of_it(server, base_scene, base_labels, base_model, tmp_path):
    with equipped(server, base_scene, base_labels, base_model, "admin") as owner:
        ids = belongings(server, owner, base_scene, base_labels, tmp_path)
        for case in sorted(CASES, key=turn):
            # A job that succeeds uses up its uploads.
            fresh = {"upload_id": base_scene, "shapes_id": base_labels, "legend_id": tmp_path / "table.csv"}
            ids |= {key: owner.upload(file) for key, file in fresh.items() if key in named(case)}
            fresh = {"own_image": base_scene, "own_labels": base_labels}
            owner.own |= {key: owner.upload(file) for key, file in fresh.items() if key in str(case)}
            response = send(owner, case, ids)
            # These are refused for the state that things are in, and not for who asks. Their own tests cover them.
            stateful = "/studio/" in case[1] or case[:2] == ("DELETE", "/api/users/{user_id}")
            assert response.is_success or (stateful and response.status_code in (409, 422)), (case, response.text)
            cancel(owner, response)


def test_results_start_private_even_from_shared_inputs(world):
    owner, other, ids = world
    share(owner, ids, True)
    scene = other.ok("GET", f"/scenes/{ids['scene_id']}")
    model = other.train(scene)
    layer = other.classify(model, scene)
    assert (model["shared"], layer["shared"], layer["mine"]) == (False, False, True)
    owner.refused(404, "GET", f"/layers/{layer['id']}")
    assert layer["id"] not in owner.api("GET", f"/scenes/{scene['id']}").text
    share(owner, ids, False)


def test_a_shared_map_or_model_tells_nothing_of_its_private_scene(owner, other, base_scene, tmp_path):
    geopandas.GeoDataFrame(
        {"a": [1, 2], "class": [1, 2]}, geometry=[pixel_box(0, 0, 64, 32), pixel_box(0, 32, 64, 64)], crs=CRS
    ).to_file(tmp_path / f"{SECRET}.gpkg")
    scene = owner.add_scene(write_raster(tmp_path / f"{SECRET}.tif", base_power()), tmp_path / f"{SECRET}.gpkg")
    model = owner.train(scene, name="Open model", folds=2)
    layer = owner.classify(model, scene)
    owner.ok("PATCH", f"/models/{model['id']}", {"shared": True})
    owner.ok("PATCH", f"/layers/{layer['id']}", {"shared": True, "name": "Open map"})

    own_report = owner.ok("GET", model["report"]).decode()
    assert (SECRET in own_report, own_report.count("<img")) == (True, 4)
    report = other.ok("GET", model["report"]).decode()
    assert (SECRET in report, report.count("<img"), "Overall accuracy" in report) == (False, 0, True)
    map_report = other.export(layer, "report", tmp_path / "report.html").read_text()
    assert (SECRET in map_report, map_report.count("<img")) == (False, 2)
    for format in "geotiff", "trust":
        assert SECRET.encode() not in other.export(layer, format, tmp_path / "map.tif").read_bytes()
    sample = f"/samples/{answered_sample(other, layer)}"
    estimate = other.done("POST", f"{sample}/estimates/exports", {"layer_id": layer["id"], "format": "report"})
    change = compare(other, layer, other.classify(model, other.add_scene(base_scene)), with_doubted=True)
    assert [look["key"] for look in change["looks"]] == ["classes"]
    for address in sample, estimate["download"], f"/changes/{change['id']}", change["report"], change["raster"]:
        found = other.ok("GET", address)
        assert not any(private in str(found) for private in (SECRET, scene["id"])), address
    (tmp_path / "model").write_bytes(other.ok("GET", model["download"]))
    assert SECRET not in other.ok("GET", other.add_model(tmp_path / "model")["report"]).decode()

    alone = other.api("GET", "/layers", params={"alone": True, "text": "open map"})
    assert [entry["scene_id"] for entry in alone.json()["items"]] == [None]
    assert SECRET not in alone.text + other.api("GET", "/models").text
    for table, entry in ("models", model), ("layers", layer):
        owner.ok("DELETE", f"/{table}/{entry['id']}")


def test_another_users_map_outlives_the_scene(owner, other, base_scene, base_model):
    scene = owner.add_scene(base_scene, shared=True)
    layer = other.classify(other.add_model(base_model), scene)
    owner.ok("DELETE", f"/scenes/{scene['id']}")
    assert other.ok("GET", f"/layers/{layer['id']}")["scene_id"] is None
    assert other.class_at(layer, *lonlat(30, 50)) == 2
