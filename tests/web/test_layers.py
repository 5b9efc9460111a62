"""Maps and labels: tiles, legends, revisions, hectares and exports."""

import csv
import io

import geopandas
import numpy as np
import pytest
import rasterio
from affine import Affine
from PIL import Image
from pyproj import Transformer

from sarcover.core.grid import LONLAT, ControlPoint, Grid, as_crs
from sarcover.core.legend import Legend
from sarcover.labels.maps import read_map
from sarcover.workspace import drawing, placement
from tests.samples import CRS, base_power, half_polygons, halves, pixel_box, write_raster
from tests.web.client import tile_of
from tests.web.places import csv_grid, lonlat

MARKUP = '=1+1 <script>alert("a")</script>'
BENT = tuple(
    ControlPoint(r, c, 20 + c / 5e3 + r * c / 2e7, 60 - r / 9e3) for r in (0, 700, 1400) for c in (0, 750, 1500)
)
GRIDS = {
    "utm": Grid(1400, 1500, Affine(100, 0, 300_000, 0, -100, 7_800_000), CRS),
    "turned": Grid(1400, 1500, Affine.translation(5e5, 58e5) @ Affine.rotation(25) @ Affine.scale(3), CRS),
    "antimeridian": Grid(1400, 1500, Affine(1e-3, 0, 179.3, 0, -1e-3, -16), "EPSG:4326"),
    "utm on the antimeridian": Grid(1400, 1500, Affine(100, 0, 750_000, 0, -100, 8_200_000), "EPSG:32760"),
    "control points": Grid.from_control_points(1400, 1500, BENT, as_crs(4326)),
}


@pytest.fixture
def labels(owner, base_scene, base_labels):
    return owner.add_scene(base_scene, base_labels, name="Town")["layers"][0]


def rename(person, layer, id, name, revision, status=200):
    body = {"revision": revision, "classes": [{"id": id, "name": name, "colour": "#102030"}]}
    response = person.api("PUT", f"/layers/{layer['id']}/legend", body)
    assert response.status_code == status
    return response.json()


@pytest.mark.parametrize("name", GRIDS)
def test_tiles_put_each_class_where_it_lies_at_any_zoom(tmp_path, name):
    grid, (rows, cols) = GRIDS[name], np.indices((1400, 1500))
    ids = (rows // 100 * 15 + cols // 100 + 1).astype(np.uint8)
    read_map(ids, grid=grid, legend=Legend.of(dict.fromkeys(range(1, 211)))).write(tmp_path / "a.tif")
    picture = drawing.Picture(drawing.from_file(tmp_path / "a.tif", lambda block: block[0]), bytes(range(256)) * 3)
    bounds = placement.bounds_of(placement.footprint(grid))
    for z in 0, 4, 7, 10, 12, 14, 17, 24:
        for row, col in (700, 700), (0, 1500), (1400, 0):
            index, _ = tile_of(*(axis.item() for axis in grid.to_world(np.array([row]), np.array([col]), LONLAT)), z)
            drawn = np.array(Image.open(io.BytesIO(drawing.tile(picture, grid, bounds, **index))))
            down, across = ((np.arange(0.5, 256, 3) / 256 + index[key]) / 2**z - 0.5 for key in "yx")
            metres = np.meshgrid(across * 2 * np.pi * 6378137, -down * 2 * np.pi * 6378137)
            with np.errstate(invalid="ignore"):
                true = np.array(
                    grid.to_pixel(*Transformer.from_crs(3857, 4326, always_xy=True).transform(*metres), LONLAT)
                )
                inside = (true >= 0).all(0) & (true[0] < 1400) & (true[1] < 1500)
                expected = np.where(inside, true[0] // 100 * 15 + true[1] // 100 + 1, 0)
                # An overview's pixel may reach over an edge, and so may the mesh's error.
                slack = max(np.nanmin(np.hypot(*np.diff(true, axis=2))) / 3 * 1.5, 0.02)
                clear = (np.abs((true + 50) % 100 - 50) > slack).all(0) | ~np.isfinite(true).all(0)
            assert (drawn[::3, ::3] == expected)[clear].all(), (z, row, col)
            assert z < 10 or z == 24 or (inside & clear).any()


def test_a_scene_and_its_labels_are_drawn_and_missing_ground_is_clear(owner, tmp_path):
    power = base_power()
    power[:8] = np.nan
    scene = owner.add_scene(
        write_raster(tmp_path / "a.tif", power),
        write_raster(tmp_path / "b.tif", halves(left=50000, right=-7).astype(np.int32), nodata=0),
    )
    dark, bright, missing, outside = (
        owner.colour_at(scene, *lonlat(*at), 16) for at in ((30, 9), (30, 50), (4, 9), (70, 9))
    )
    assert (dark[0] < 128 < bright[0], dark[3], missing[3], outside[3]) == (True, 255, 0, 0)
    changed = rename(owner, scene["layers"][0], 50000, "Water", 1)
    assert changed["tiles"] != scene["layers"][0]["tiles"]
    assert owner.colour_at(changed, *lonlat(30, 9), 13) == [0x10, 0x20, 0x30, 255]
    owner.refused(422, "GET", scene["tiles"].format(z=9, x=1, y=1) + "&draft=[")
    assert not owner.image(scene["tiles"].format(z=9, x=1, y=1))[..., 3].any()
    owner.refused(422, "GET", scene["tiles"].format(z=25, x=1, y=1))


def test_two_editors_from_one_revision_lose_nothing(owner, labels):
    assert rename(owner, labels, 1, "Water", 1)["revision"] == 2
    assert "not saved" in rename(owner, labels, 2, "Town", 1, 409)["detail"]
    assert "Two classes" in rename(owner, labels, 2, "WATER", 2, 422)["detail"]
    assert [entry["name"] for entry in rename(owner, labels, 2, "Town", 2)["classes"]] == ["Water", "Town"]
    restored = owner.ok("POST", f"/layers/{labels['id']}/restore", {"revision": 3, "earlier": 1})
    assert (restored["revision"], restored["classes"]) == (4, labels["classes"])


def test_two_uploads_from_one_revision_lose_nothing(owner, labels, tmp_path):
    address = f"/scenes/{labels['scene_id']}/labels"
    drafts = [
        {"files": owner.files(labels=csv_grid(tmp_path / f"{id}.csv", halves(left=id, right=9))), "revision": 1}
        for id in (3, 4)
    ]
    started = [owner.api("PUT", address, draft) for draft in drafts]
    assert owner.ended(started[0].json())["status"] == "done"
    assert "not saved" in (
        started[1].json()["detail"] if started[1].is_error else owner.ended(started[1].json())["error"]
    )
    # The refused upload is still there, to be sent again.
    owner.done("PUT", address, drafts[1] | {"revision": 2})
    history = owner.ok("GET", f"/layers/{labels['id']}/revisions")
    assert [entry["change"] for entry in history] == ["Uploaded 4.csv", "Uploaded 3.csv", "Uploaded labels.gpkg"]
    for revision, (earlier, found) in enumerate([(2, 3), (1, 1)], 3):
        owner.ok("POST", f"/layers/{labels['id']}/restore", {"revision": revision, "earlier": earlier})
        assert owner.class_at(labels, *lonlat(9, 9)) == found


def test_hectares_for_the_scene_and_for_drawn_and_uploaded_zones(owner, cli, labels, tmp_path):
    def figures(found):
        return {zone["zone"]: [entry["area_ha"] for entry in zone["classes"]] for zone in found["zones"]}

    assert figures(owner.hectares(labels)) == figures(
        cli("summarize", owner.export(labels, "geotiff", tmp_path / "a.tif"))
    )
    ring = [lonlat(*corner) for corner in ((0, 22), (0, 52), (10, 52), (10, 22), (0, 22))]
    drawn = owner.ok("POST", "/zones", {"name": "Drawn", "zones": [{"name": "Bank", "polygons": [[ring]]}]})
    geopandas.GeoDataFrame({"NAME": ["Bank"]}, geometry=[pixel_box(0, 22, 10, 52)], crs=CRS).to_file(
        tmp_path / "Park.gpkg"
    )
    uploaded = owner.done("POST", "/zones/imports", {"upload_id": owner.upload(tmp_path / "Park.gpkg")})["zones_id"]
    for id in drawn["id"], uploaded:
        assert figures(owner.hectares(labels, zones_id=id)) == {"Bank": pytest.approx([1, 2], rel=0.002)}
    assert [zones["name"] for zones in owner.ok("GET", "/zones")] == ["Park", "Drawn"]
    far = owner.ok(
        "POST", "/zones", {"name": "Far", "zones": [{"name": "a", "polygons": [[[(0, 0), (1, 0), (1, 1), (0, 0)]]]}]}
    )
    assert (
        owner.failed("POST", f"/layers/{labels['id']}/hectares", {"zones_id": far["id"]})["error"]
        == "None of the zones in “Far” lies on Town: labels."
    )


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_zones_ask_for_what_is_unclear(owner, tmp_path):
    for layer in "parks", "wards":
        half_polygons().set_crs(None, allow_override=True).to_file(tmp_path / "a.gpkg", layer=layer)
    form = {"upload_id": owner.upload(tmp_path / "a.gpkg"), "answers": {}}
    for key, value in ("layer", "wards"), ("labels_crs", "32634"):
        assert [one["key"] for one in owner.failed("POST", "/zones/imports", form)["questions"] if one["needed"]] == [
            key
        ]
        form["answers"][key] = value
    zones = owner.ok("GET", "/zones/" + owner.done("POST", "/zones/imports", form)["zones_id"])["zones"]
    assert any(corner == pytest.approx(lonlat(0, 0)) for corner in zones[0]["polygons"][0][0])


def test_every_export_has_the_edited_legend_and_text_stays_text(owner, labels, tmp_path):
    rename(owner, labels, 1, MARKUP, 1)
    owner.ok("PATCH", f"/layers/{labels['id']}", {"name": '../"Río"\r\nX-Injected: 1'})
    with rasterio.open(owner.export(labels, "geotiff", tmp_path / "a.tif")) as file:
        assert (file.tags(1)["class_1"], file.colormap(1)[1], file.crs) == (MARKUP, (0x10, 0x20, 0x30, 255), CRS)
        assert np.array_equal(file.read(1), halves())
    assert np.array_equal(np.loadtxt(owner.export(labels, "csv", tmp_path / "a.csv"), delimiter=","), halves())
    frame = geopandas.read_file(owner.export(labels, "geopackage", tmp_path / "a.gpkg")).sort_values("class_id")
    assert (frame["class_name"].tolist(), frame.area.tolist()) == ([MARKUP, "2"], [204_800] * 2)
    with owner.export(labels, "hectares", tmp_path / "b.csv").open() as file:
        first = next(csv.DictReader(file))
    assert (first["name"], float(first["area_ha"]), first["approximate"]) == (
        "'" + MARKUP,
        pytest.approx(20.5, abs=0.01),
        "no",
    )

    response = owner.api("GET", owner.done("POST", f"/layers/{labels['id']}/exports", {"format": "report"})["download"])
    assert ("<script" in response.text, "&lt;script&gt;" in response.text) == (False, True)
    assert (
        response.headers["content-disposition"]
        == "attachment; filename*=utf-8''_R%C3%ADo_%20X-Injected%20-%201%20report.html"
    )
    assert response.headers["content-security-policy"].startswith("sandbox")
