"""Uploading: what is read from a file, what is asked, and what is refused."""

import base64
import io

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image

from tests.products import made
from tests.products.test_to_map import FLIGHT, halved
from tests.samples import base_power, half_polygons, halves, read_raster, write_raster
from tests.web.client import wait_for
from tests.web.places import CORNERS, csv_grid, lonlat, picture


def decoded(address):
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))


def value_at(person, scene, lon, lat):
    return person.ok("GET", f"/scenes/{scene['id']}/point", params={"lon": lon, "lat": lat})["values"]


def test_what_the_file_states_is_read_from_it(owner, tmp_path):
    power, tags = (
        np.stack([base_power(), base_power() / 5]),
        {"MISSION": "Sentinel-1A", "ACQUISITION_DATE": "2021-04-05"},
    )
    scene = owner.add_scene(
        write_raster(tmp_path / "River.tif", 10 * np.log10(power), ["Sigma0_VV", "Sigma0_VH"], tags)
    )
    expected = {
        "name": "River",
        "date": "2021-04-05",
        "radar_band": "C",
        "polarisations": ["VV", "VH"],
        "shared": False,
    }
    assert {key: scene[key] for key in expected} == expected
    assert scene["footprint"][0] == pytest.approx(lonlat(0, 0), abs=1e-7)
    assert scene["notes"] == [
        "River.tif was taken as dB, since most values are negative. If that is wrong, change “Kind of values”."
    ]
    found = value_at(owner, scene, *lonlat(10.5, 40.5))
    assert [value["db"] for value in found] == pytest.approx(10 * np.log10(power[:, 10, 40]), abs=0.01)
    assert value_at(owner, scene, *lonlat(-1, 40)) == []


def test_a_name_can_give_the_date_and_polarisation_and_the_form_overrides(owner, tmp_path):
    path = write_raster(tmp_path / "park_20230917T0501_VH.tif", base_power())
    image = owner.preview(image=path)["image"]
    assert (image["date"], image["polarisations"], image["radar_band"]) == ("2023-09-17", ["VH"], None)
    scene = owner.add_scene(path, date="2020-01-02", polarisations=["HH"], radar_band="Ku", area_code=" 공원-7 ")
    assert [scene[key] for key in ("date", "bands", "radar_band", "area_code")] == [
        "2020-01-02",
        ["HH"],
        "Ku",
        "공원-7",
    ]
    changed = owner.ok(
        "PATCH", f"/scenes/{scene['id']}", {"date": None, "polarisations": [None], "opacity": 0.3, "name": None}
    )
    assert [changed[key] for key in ("date", "bands", "opacity", "name")] == [None, ["b1"], 0.3, path.stem]
    assert "1 bands" in owner.refused(422, "PATCH", f"/scenes/{scene['id']}", {"polarisations": ["VV", "VH"]})


@pytest.mark.parametrize("name", ["a.png", "a.JPG", "a.bmp"])
def test_a_plain_picture_with_a_csv_grid(owner, tmp_path, name):
    scene = owner.add_scene(picture(tmp_path / name), csv_grid(tmp_path / "labels.csv"))
    assert [scene[key] for key in ("tiles", "footprint", "calibrated", "labelled")] == [None, None, False, True]
    shown = owner.image(scene["picture"])
    assert shown[:, :32, 0].mean() + 80 < shown[:, 32:, 0].mean()
    (labels,) = scene["layers"]
    assert [entry["pixels"] for entry in labels["classes"]] == [2048, 2048]
    assert owner.hectares(labels)["zones"][0]["area_ha"] is None


def test_a_csv_grid_of_the_wrong_size_names_both_sizes(owner, tmp_path):
    files = {"image": picture(tmp_path / "a.png"), "labels": csv_grid(tmp_path / "My labels.csv", halves((60, 64)))}
    shown = owner.preview(**files)
    assert shown["problem"].startswith("My labels.csv has 60 rows x 64 columns, but the image has 64 x 64.")
    assert shown["image"]["picture"]
    assert owner.failed("POST", "/scenes", {"files": owner.files(**files)})["error"] == shown["problem"]


def test_units_are_a_question_whose_answer_changes_the_values(owner, tmp_path):
    path = write_raster(tmp_path / "a.tif", np.sqrt(base_power()))
    assert owner.preview(image=path)["asked"]["units"]["found"] == "Power (small decimals)"
    scene = owner.add_scene(path, answers={"units": "amplitude", "looks": "4,4"})
    assert value_at(owner, scene, *lonlat(0.5, 0.5))[0]["db"] == pytest.approx(
        10 * np.log10(base_power()[0, 0]), abs=0.01
    )
    shown = owner.preview({"looks": "many"}, image=path)
    assert (shown["problem"].startswith("“Looks” cannot be 'many'"), shown["asked"]["looks"]["needed"]) == (True, True)


def test_an_unclear_layer_and_field_are_asked_for(owner, tmp_path, base_scene):
    for layer in "spring", "autumn":
        half_polygons(cover=["water", "town"], landuse=["park", "homes"]).to_file(tmp_path / "a.gpkg", layer=layer)
    files, answers = {"image": base_scene, "labels": tmp_path / "a.gpkg"}, {}
    for key, value, title in ("layer", "autumn", "“Layer”"), ("field", "landuse", "“Class field”"):
        shown = owner.preview(answers, **files)
        assert title in shown["problem"]
        assert [one["key"] for one in shown["questions"] if one["needed"]] == [key]
        assert value in [choice["value"] for choice in shown["asked"][key]["choices"]]
        answers[key] = value
    shown = owner.preview(answers, **files)
    assert (shown["problem"], [entry["name"] for entry in shown["labels"]["classes"]]) == (None, ["homes", "park"])
    drawn = decoded(shown["labels"]["picture"])
    assert drawn.shape == decoded(shown["image"]["picture"]).shape
    assert "#" + bytes(drawn[0, 0, :3]).hex() == shown["labels"]["classes"][1]["colour"]


def test_the_encoding_the_unlabelled_value_and_a_legend(owner, tmp_path, base_scene):
    (legend := tmp_path / "범례.csv").write_bytes("id;name\r\n0;물\r\n1;숲\r\n".encode("cp949"))
    files = {"image": base_scene, "labels": csv_grid(tmp_path / "a.csv", halves(left=0, right=1))}
    assert owner.preview(**files)["labels"]["unlabelled_pixels"] == 2048
    assert owner.preview({"unlabelled": "none"}, **files)["labels"]["unlabelled_pixels"] == 0
    shown = owner.preview(legend=legend, **files)
    assert ("범례.csv" in shown["problem"], shown["asked"]["encoding"]["needed"]) == (True, True)
    shown = owner.preview({"encoding": "cp949"}, legend=legend, **files)
    assert [entry["name"] for entry in shown["labels"]["classes"]] == ["물", "숲"]


def test_labels_on_the_ground_need_the_pictures_corners(owner, tmp_path):
    shapes = [shapely.box(10, 50, 10.01, 50.01), shapely.box(10.01, 50, 10.02, 50.01)]
    geopandas.GeoDataFrame({"class": [1, 2]}, geometry=shapes, crs=4326).to_crs(32632).to_file(tmp_path / "a.gpkg")
    files = {"image": picture(tmp_path / "a.png"), "labels": tmp_path / "a.gpkg"}
    assert "Type the image's corners" in owner.preview(**files)["problem"]
    labels = owner.preview(corners=CORNERS, **files)["labels"]
    assert (labels["on_ground"], [entry["pixels"] for entry in labels["classes"]]) == (True, [2048, 2048])


def test_a_large_image_is_previewed_by_its_middle(owner, tmp_path):
    classes = halves((3400, 4000)).astype(np.uint8)
    shown = owner.preview(
        image=write_raster(tmp_path / "a.tif", classes * 100), labels=write_raster(tmp_path / "b.tif", classes)
    )
    image, labels = decoded(shown["image"]["picture"]), decoded(shown["labels"]["picture"])
    assert shown["image"]["picture_is_part"]
    assert np.array_equal(image[..., 0] > 128, labels[..., 0] == 255)


def test_a_vendors_zip_gives_the_scene_that_prepare_gives(owner, cli, tmp_path):
    product = made.zipped(made.sentinel1(tmp_path, FLIGHT, {"VV": halved(FLIGHT), "VH": halved(FLIGHT, 1) / 1.5}))
    dem, area = made.dem(tmp_path / "dem.tif", 0, (12.46, 41.97, 12.54, 42.03)), tmp_path / "area.geojson"
    geopandas.GeoSeries([shapely.box(12.492, 41.997, 12.508, 42.003)], crs=4326).to_file(area)
    shown = owner.preview(image=product)
    assert ("Add a file of heights" in shown["problem"], shown["asked"]["dem"]["needed"]) == (True, True)
    typed = owner.preview({"dem": "none", "aoi": "12,492; 41,997; 12,508; 42,003"}, image=product)["image"]
    assert [typed[key] for key in ("is_product", "date", "radar_band", "bands")] == [
        True,
        "2021-06-01",
        "C",
        ["VV", "VH"],
    ]

    job = owner.done("POST", "/scenes", {"files": owner.files(image=product, dem=[dem], area=area)})
    export = owner.done("POST", f"/scenes/{job['scene_id']}/exports")
    (tmp_path / "web.tif").write_bytes(owner.ok("GET", export["download"]))
    cli("prepare", product, "--dem", dem, "--aoi", area, "--layers", "layover,shadow", "-o", tmp_path / "cli.tif")
    assert np.array_equal(read_raster(tmp_path / "web.tif"), read_raster(tmp_path / "cli.tif"), equal_nan=True)
    with rasterio.open(tmp_path / "web.tif") as web, rasterio.open(tmp_path / "cli.tif") as direct:
        assert (web.transform, web.crs, web.shape) == (direct.transform, direct.crs, (typed["height"], typed["width"]))


def test_a_damaged_image_is_named_as_its_user_knows_it(owner, tmp_path, base_scene):
    (tmp_path / "Lake (2).tif").write_bytes(base_scene.read_bytes()[:9000])
    error = owner.failed("POST", "/scenes", {"files": owner.files(image=tmp_path / "Lake (2).tif")})["error"]
    assert error.startswith("Cannot read Lake (2).tif as a raster")
    assert "/" not in error


def test_search_filters_and_paging(owner, other, tmp_path):
    def found(person=owner, table="scenes", **query):
        page = person.ok("GET", f"/{table}", params={"owner": "me", "order": "name"} | query)
        return [entry["name"] for entry in page["items"]]

    path = write_raster(tmp_path / "a.tif", base_power())
    owner.add_scene(path, name="Étang 100%", area_code="N1", date="2024-03-01", radar_band="C", polarisations=["VV"])
    owner.add_scene(path, name="Forest", area_code="N2", date="2024-06-01", radar_band="X", polarisations=["HH"])
    owner.add_scene(
        picture(tmp_path / "a.png"), csv_grid(tmp_path / "a.csv"), name="Attic", area_code="N1", corners=CORNERS
    )
    assert (
        found(text="ÉTANG") == found(text="%") == found(radar_band="C") == found(until="2024-05-31") == ["Étang 100%"]
    )
    assert found(text="n2 for") == found(polarisation="HH") == found(since="2024-06-01") == ["Forest"]
    assert found(area_code="N1") == found(until="2024-03-01", undated=True) == ["Attic", "Étang 100%"]
    assert found(bounds="9,49,11,51") == found(bounds="369,49,371,51") == found(order="added", limit=1) == ["Attic"]
    assert found(order="date", offset=1, limit=1) == ["Étang 100%"]
    assert found(table="layers", kind="labels", area_code="N1") == ["Attic: labels"]
    assert owner.ok("GET", "/scenes", params={"owner": "me", "limit": 1})["total"] == 3
    assert {"N1", "N2"} <= set(owner.ok("GET", "/facets")["area_codes"]) - set(other.ok("GET", "/facets")["area_codes"])


def test_deleting_removes_the_files(owner, server, base_scene, base_labels):
    before = set((server.folder / "store").iterdir())
    scene = owner.add_scene(base_scene, base_labels)
    assert len(set((server.folder / "store").iterdir()) - before) == 2
    for address, left in (f"/layers/{scene['layers'][0]['id']}", 1), (f"/scenes/{scene['id']}", 0):
        owner.ok("DELETE", address)
        wait_for(lambda left=left: len(set((server.folder / "store").iterdir()) - before) == left)


def test_counts_are_not_called_calibrated_and_twin_polarisations_are_unknown(owner, tmp_path):
    counts = (np.sqrt(np.stack([base_power()] * 2)) * 1000 + 1).astype(np.uint16)
    scene = owner.add_scene(write_raster(tmp_path / "a.tif", counts, ["VV_2020", "VV_2021"]), name="x" * 200)
    assert (scene["calibrated"], scene["polarisations"]) == (False, [None, None])
