"""Inventories, likelihoods, leads and the two studies, on a scene with three bright squares."""

import csv
import io

import geopandas
import numpy as np
import pytest

from sarcover.assess.studies.heat import heat
from sarcover.simulated.ground import WARMER_K
from tests.samples import CRS, pixel_box, read_raster, speckle, write_raster
from tests.web.client import Person, wait_for
from tests.web.places import lonlat

SQUARES = [(10, 10, 30, 30), (10, 70, 40, 100), (80, 20, 95, 35)]
MARKUP = "=<b>Barrio</b>"


def layer_of(path, boxes, **columns):
    geopandas.GeoDataFrame(columns, geometry=[pixel_box(*box) for box in boxes], crs=CRS).to_file(path)
    return path


def rows_in(person, study):
    return list(csv.DictReader(io.StringIO(person.ok("GET", study["downloads"][0]["address"]).decode("utf-8-sig"))))


@pytest.fixture(scope="module")
def mapped(server, tmp_path_factory):
    """A model that has learnt from all the squares, and an inventory that lists only the first."""
    folder, means = tmp_path_factory.mktemp("squares"), np.full((128, 128), 0.01)
    for top, left, bottom, right in SQUARES:
        means[top:bottom, left:right] = 0.3
    with Person.joining(server) as person:
        scene = person.add_scene(write_raster(folder / "a.tif", speckle(means, looks=16)))
        labels = person.label(scene, person.add_zones(layer_of(folder / "all.gpkg", SQUARES)))
        assert [(own["name"], own["pixels"]) for own in labels["classes"]] == [
            ("Absent", 128**2 - 1525),
            ("Present", 1525),
        ]
        renamed = [{"id": 1, "name": "Settlement", "colour": "#ff0000"}]
        person.ok("PUT", f"/layers/{labels['id']}/legend", {"revision": 1, "classes": renamed})
        model = person.train(scene, preset="gamma-pixel", folds=2)
        yield (
            person,
            model,
            person.classify(model, scene),
            person.add_zones(layer_of(folder / "listed.gpkg", SQUARES[:1])),
        )


def test_a_presence_model_is_judged_on_presence_and_gives_a_likelihood(mapped, tmp_path):
    person, model, layer, _ = mapped
    present = model["accuracy"]["classes"][1]
    assert model["accuracy"]["presence"]["recall"] == present["recall"] > 0.95
    view, inside, outside = layer["likelihood"], lonlat(20.5, 20.5), lonlat(60.5, 60.5)
    assert view["ramp"]["threshold"] == 0.5
    assert person.colour_at(view, *inside, 16) == pytest.approx(
        [*bytes.fromhex(view["ramp"]["colours"][-1][1:])], abs=3
    )
    assert person.colour_at(view, *outside, 16)[3] <= 3
    point = person.ok("GET", f"/layers/{layer['id']}/point", params=dict(zip(("lon", "lat"), inside, strict=True)))
    assert point["found"]["name"] == "Present"
    assert [point["likelihood"], point["confidence"]] == pytest.approx([1, 1], abs=0.01)
    likelihood = read_raster(person.export(layer, "likelihood", tmp_path / "a.tif"))
    assert ((likelihood >= 0.5) == read_raster(person.export(layer, "geotiff", tmp_path / "b.tif"))).all()


def test_leads_are_the_squares_that_the_inventory_lacks(mapped, tmp_path):
    person, _, layer, inventory = mapped
    study = person.study("leads", layer_id=layer["id"], inventory_id=inventory["id"])
    assert (study["headline"], study["layer_id"]) == ("2 leads outside “listed”.", layer["id"])
    assert "leads for a visit, not findings about the people who live there" in study["caution"]
    assert [lead["area_ha"] for lead in study["leads"]] == pytest.approx([9, 2.25], rel=0.01)
    west, south, east, north = study["leads"][0]["bounds"]
    assert ((west + east) / 2, (south + north) / 2) == pytest.approx(lonlat(25, 85), abs=1e-5)
    assert [(row["rank"], "a visit" in row["caution"]) for row in rows_in(person, study)] == [("1", True), ("2", True)]
    (tmp_path / "leads.gpkg").write_bytes(person.ok("GET", study["downloads"][1]["address"]))
    assert geopandas.read_file(tmp_path / "leads.gpkg").to_crs(CRS).geometry[0].equals(pixel_box(*SQUARES[1]))


def test_vulnerability(mapped, tmp_path):
    person, _, layer, inventory = mapped
    quarters = [(0, 0, 64, 64), (0, 64, 64, 128), (64, 64, 96, 128), (96, 64, 128, 128)]
    columns = {"name": [MARKUP, "b", "c", "d"], "Nivel": ["Alta", " alta", "Baja", "Baja"], "code": [1, 1, 2, None]}
    context = person.add_zones(layer_of(tmp_path / "context.gpkg", quarters, **columns))
    assert context["fields"][1:] == [
        {"name": "Nivel", "values": ["Alta", "Baja"]},
        {"name": "code", "values": ["1", "2"]},
    ]
    form = {"layer_id": layer["id"], "context_id": context["id"], "field": "Nivel", "high": "Alta", "low": "Baja"}
    study = person.study("vulnerability", **form, inventory_id=inventory["id"])
    assert study["headline"].startswith("The likelihood is higher in areas of high vulnerability")
    assert study["figures"][0]["value"] == "1.00"
    assert [(row[0], row[1], row[3]) for row in study["tables"][0]["rows"]] == [
        ("High vulnerability", "1", "80%"),
        ("Low vulnerability", "0", "0%"),
        ("No zone", "1", "20%"),
    ]
    report = person.api("GET", study["report"])
    assert ("<b>Barrio" in report.text, "sandbox" in report.headers["content-security-policy"]) == (False, True)
    assert rows_in(person, study)[0]["zone"] == f"'{MARKUP}"
    for change, cause in (
        ({"field": "x"}, "no field “x”"),
        ({"low": "Alta"}, "two values"),
        ({"context_id": inventory["id"]}, "Upload zones"),
    ):
        assert cause in person.refused(422, "POST", "/studies/vulnerability", form | change)


def test_heat_is_the_command_lines_with_its_clouds_and_outlives_its_inputs(owner, server, city, mapped):
    scene = owner.add_scene(city.landsat, beside=[city.landsat_mask, city.landsat_metadata])
    clouds = read_raster(city.landsat_mask) & 0b11110 > 0
    inventory, expected = owner.add_zones(city.truth), heat(city.landsat, city.truth, ring_m=120)
    study = owner.study("heat", scene_id=scene["id"], inventory_id=inventory["id"], ring_m=120)
    assert study["headline"].startswith(
        f"Simulated data. The settlements are {expected.figures['mean_difference']:.1f} °C warmer"
    )
    assert float(study["figures"][0]["value"].split()[0]) == pytest.approx(WARMER_K, abs=0.6)
    rows = rows_in(owner, study)
    assert clouds.any() and any(zone["cloud"] or zone["ring_cloud"] for zone in expected.zones)
    for key in "cloud", "ring_cloud", "difference":
        assert [float(row[key] or 0) for row in rows] == pytest.approx(
            [zone[key] or 0 for zone in expected.zones], abs=0.01
        )

    away = owner.ok(
        "POST",
        "/zones",
        {"name": "Elsewhere", "zones": [{"name": "a", "polygons": [[[(1, 1), (1, 2), (2, 2), (1, 1)]]]}]},
    )
    assert (
        "“Elsewhere”"
        in owner.failed("POST", "/studies/heat", {"scene_id": scene["id"], "inventory_id": away["id"]})["error"]
    )
    for address in f"/scenes/{scene['id']}", f"/zones/{inventory['id']}":
        owner.ok("DELETE", address)
    assert ([own["scene_id"] for own in owner.ok("GET", "/studies")], rows_in(owner, study)) == ([None], rows)
    reports = set(server.folder.glob("store/*/table.csv"))
    owner.ok("DELETE", f"/studies/{study['id']}")
    wait_for(lambda: set(server.folder.glob("store/*/table.csv")) < reports)


def test_the_wrong_kind_of_input_is_refused_at_once(mapped):
    person, _, layer, inventory = mapped
    scene = person.ok("GET", f"/scenes/{layer['scene_id']}")
    labels, given = scene["layers"][-1], {"inventory_id": inventory["id"]}
    assert "no temperatures" in person.refused(422, "POST", "/studies/heat", given | {"scene_id": scene["id"]})
    assert "no likelihood" in person.refused(422, "POST", "/studies/leads", given | {"layer_id": labels["id"]})
    person.refused(404, "GET", labels["picture"] + "&view=likelihood")
