import numpy as np
import pytest
import rasterio
from affine import Affine
from pydantic import ValidationError
from pyproj import Geod

from sarcover.core.errors import SettingError
from sarcover.core.grid import LONLAT, ControlPoint, Grid, as_crs
from sarcover.workspace.forms import Corner, Placement
from sarcover.workspace.placement import as_grid, as_text, footprint, placed
from tests.samples import CRS, TRANSFORM, half_polygons, halves, read_raster
from tests.web.places import CORNERS, csv_grid, lonlat, picture

EARTH = Geod(ellps="WGS84")
BENT = tuple(ControlPoint(r, c, 20 + c / 5000 + r * c / 4e6, 60 - r / 9000) for r in (0, 32, 64) for c in (0, 32, 64))
GRIDS = {
    "utm": Grid(64, 64, TRANSFORM, CRS),
    "degrees": Grid(64, 64, Affine(2e-4, 0, 179.995, 0, -1e-4, -60), "EPSG:4326"),
    "mercator": Grid(64, 64, Affine(20, 0, 1e6, 0, 20, 8e6), "EPSG:3857"),
    "control points": Grid.from_control_points(64, 64, BENT, as_crs(4326)),
}


def place_of(grid, row, col):
    return [axis.item() for axis in grid.to_world(np.array([row]), np.array([col]), LONLAT)]


@pytest.mark.parametrize(
    ("typed", "degrees"),
    [
        *(
            (text, 52.1)
            for text in (
                52.1,
                "52.1",
                " 52,1° ",
                "+52.1",
                "52.1 N",
                "n52.1",
                "52°06'",
                "52 6",
                "52° 06\u2032 00\u2033 N",
            )
        ),
        *((text, -0.51) for text in (-0.51, "\u22120.51", "0°30'36\"S", "-0 30 36", "0º30,6' s")),
        (1e-7, 1e-7),
        (52, 52),
    ],
)
def test_coordinates_as_people_type_them(typed, degrees):
    assert Corner(lat=typed, lon=0).lat == pytest.approx(degrees, abs=1e-12)


@pytest.mark.parametrize(
    "typed", ["", "north", "91", "52.1 E", "-52 S", "52 61", "52.5 30", "52.1, 20.9", "5800000", "nan", "1,234.5", True]
)
def test_coordinates_that_are_unclear(typed):
    with pytest.raises(ValidationError, match="degrees"):
        Corner(lat=typed, lon=0)


@pytest.mark.parametrize("name", GRIDS)
def test_a_move_is_in_true_metres_and_turns_clockwise(name):
    own = GRIDS[name]
    grid = as_grid(as_text(placed(own, Placement(east_m=30, north_m=40, scale=2, rotation_deg=30))))
    bearing, _, metres = EARTH.inv(*place_of(own, 32, 32), *place_of(grid, 32, 32))
    assert (bearing, metres) == pytest.approx((36.87, 50), abs=0.2)
    before, after = (EARTH.inv(*place_of(one, 32, 32), *place_of(one, 0, 64)) for one in (own, grid))
    assert ((after[0] - before[0]) % 360, after[2] / before[2]) == pytest.approx((30, 2), abs=0.03)


@pytest.mark.parametrize(
    "corners",
    [
        [(50.01, 10), (50.012, 10.02), (50.0, 10.025), (50.001, 9.999)],
        [(50.01, 10.02), (50.01, 10), (50, 10), (50, 10.02)],
        [(-17, 179.99), (-17, -179.99), (-17.01, -179.99), (-17.01, 179.99)],
    ],
    ids=["uneven", "mirrored", "antimeridian"],
)
def test_four_corners_land_where_they_were_typed(corners):
    grid = placed(Grid(100, 200), Placement(corners=[{"lat": lat, "lon": lon} for lat, lon in corners]))
    ring = np.array(footprint(grid))
    assert np.ptp(ring[:, 0]) < 1
    assert ring % 360 == pytest.approx(np.array(corners)[:, ::-1] % 360, abs=1e-6)
    back = grid.to_pixel(*grid.to_world(np.array([37.0]), np.array([71.0]), LONLAT), LONLAT)
    assert np.ravel(back) == pytest.approx([37, 71], abs=0.1)


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        ([(50, 10), (50.01, 10.02)], "north and west"),
        ([(50.01, 10), (10.02, 50)], "swapped"),
        ([(50.01, 10), (50, 10.02), (50.01, 10.02), (50, 10)], "cross"),
        ([(50.01, 10), (50, 12.02)], "stretch"),
        ([(50.01, 10), (50, 10.02), (50, 10)], "all four"),
    ],
)
def test_corners_with_a_slip(corners, cause):
    with pytest.raises(SettingError, match=cause):
        placed(Grid(64, 64), Placement(corners=[{"lat": lat, "lon": lon} for lat, lon in corners]))


def test_pixel_labels_and_maps_move_with_a_picture(owner, tmp_path):
    scene = owner.add_scene(picture(tmp_path / "a.png"), csv_grid(tmp_path / "a.csv"))
    owner.classify(owner.train(scene), scene)
    assert "corners first" in owner.refused(422, "POST", f"/scenes/{scene['id']}/outline", {"east_m": 5})
    for turn, west_class in (0, 1), (180, 2):
        scene = owner.place(scene, corners=CORNERS, rotation_deg=turn)
        assert [layer["footprint"] for layer in scene["layers"]] == [scene["footprint"]] * 2
        assert [owner.class_at(layer, 10.004, 50.005) for layer in scene["layers"]] == [west_class] * 2

    areas, true_ha = (
        owner.hectares(scene["layers"][1]),
        abs(EARTH.polygon_area_perimeter([10, 10.02, 10.02, 10], [50, 50, 50.01, 50.01])[0]) / 1e4,
    )
    assert (areas["approximate"], areas["zones"][0]["area_ha"]) == (True, pytest.approx(true_ha, rel=1e-3))
    assert "approximate" in owner.export(scene["layers"][0], "report", tmp_path / "a.html").read_text()
    with rasterio.open(owner.export(scene["layers"][1], "geotiff", tmp_path / "a.tif")) as file:
        assert file.xy(0, 0, offset="ul") == pytest.approx((10.02, 50.0), abs=1e-6)
        assert np.array_equal(file.read(1), halves())


def test_georeferenced_labels_stay_on_the_ground_and_keep_their_legend(owner, tmp_path, base_scene):
    half_polygons(cover=["a marsh", "the town"]).to_file(tmp_path / "a.gpkg")
    scene = owner.add_scene(base_scene, tmp_path / "a.gpkg")
    (labels,) = scene["layers"]
    assert (labels["on_ground"], owner.hectares(labels)["approximate"]) == (True, False)
    owner.ok(
        "PUT",
        f"/layers/{labels['id']}/legend",
        {"revision": 1, "classes": [{"id": 2, "name": "Houses", "colour": "#FF0000"}]},
    )

    def moved(east_m):
        owner.place(scene, east_m=east_m)
        assert (
            owner.ok(
                "GET", f"/layers/{labels['id']}/point", params=dict(zip(("lon", "lat"), lonlat(30, 45), strict=True))
            )["found"]["name"]
            == "Houses"
        )
        owner.idle()
        classes = owner.ok("GET", f"/layers/{labels['id']}")["classes"]
        return {entry["name"]: entry["pixels"] // 64 for entry in classes}

    assert moved(100) == {"a marsh": 22, "Houses": 32}
    assert (
        read_raster(owner.export(labels, "geotiff", tmp_path / "a.tif"))[5].tolist() == [1] * 22 + [2] * 32 + [0] * 10
    )
    assert moved(400) == moved(5000) == {"a marsh": 0, "Houses": 24}
    assert "moved off its labels" in owner.ok("GET", "/jobs")["items"][0]["error"]
    assert moved(0) == {"a marsh": 32, "Houses": 32}


def test_a_user_can_have_georeferenced_labels_move(owner, base_scene, base_labels):
    scene = owner.place(owner.add_scene(base_scene, base_labels, answers={"anchor": "image"}), east_m=100)
    assert [owner.class_at(scene["layers"][0], *lonlat(30, col)) for col in (5, 41, 43)] == [None, 1, 2]


def test_placements_are_revisions_and_a_stale_one_is_refused(owner, base_scene):
    scene = owner.add_scene(base_scene)
    address = f"/scenes/{scene['id']}"
    draft = owner.ok("POST", f"{address}/outline", {"north_m": 2000})
    assert owner.colour_at(draft, *lonlat(-170, 50), 15)[3] == 255 != owner.colour_at(scene, *lonlat(-170, 50), 15)[3]
    assert owner.ok("GET", address) == scene

    saved = owner.ok("PUT", f"{address}/placement", {"revision": 1, "placement": {"north_m": 2000}})
    assert (saved["footprint"], saved["placed_by_hand"], saved["tiles"] != scene["tiles"]) == (
        draft["footprint"],
        True,
        True,
    )
    owner.refused(409, "PUT", f"{address}/placement", {"revision": 1, "placement": {"scale": 2}})
    newest, first = owner.ok("GET", f"{address}/placements")
    assert (newest["revision"], newest["placement"]["north_m"]) == (2, 2000)
    back = owner.place(scene, **first["placement"])
    assert (back["footprint"], back["placed_by_hand"]) == (scene["footprint"], False)


def test_another_users_map_catches_up_when_the_scene_is_shared_again(owner, other, base_scene, base_model):
    scene = owner.add_scene(base_scene, shared=True)
    layer = other.classify(other.add_model(base_model), scene)
    owner.ok("PATCH", f"/scenes/{scene['id']}", {"shared": False})
    moved = owner.place(scene, east_m=200)
    assert other.ok("GET", f"/layers/{layer['id']}")["footprint"] == scene["footprint"]
    owner.ok("PATCH", f"/scenes/{scene['id']}", {"shared": True})
    assert other.ok("GET", f"/layers/{layer['id']}")["footprint"] == moved["footprint"]
    owner.ok("DELETE", f"/scenes/{scene['id']}")


def test_fitting_labels_again_is_no_edit_to_conflict_with(owner, base_scene, base_labels, tmp_path):
    scene = owner.place(owner.add_scene(base_scene, base_labels), east_m=100)
    owner.idle()
    draft = {"files": owner.files(labels=csv_grid(tmp_path / "a.csv")), "revision": 1}
    owner.done("PUT", f"/scenes/{scene['id']}/labels", draft)
    assert owner.ok("GET", f"/layers/{scene['layers'][0]['id']}")["revision"] == 3
