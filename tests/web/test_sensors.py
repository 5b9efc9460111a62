"""Optical, hyperspectral and thermal uploads."""

import tarfile
from pathlib import Path

import numpy as np
import pytest
import rasterio
from pyproj import Transformer

from sarcover.sensors.optical.reading import read_optical
from tests.samples import halves, read_raster, write_raster
from tests.web.places import envi, lonlat, optical, reflectance, thermal
from tests.web.test_hostile_files import zip_of

LEFT, RIGHT = lonlat(30, 10), lonlat(30, 54)


def exported(person, scene, folder):
    (path := folder / "exported.tif").write_bytes(
        person.ok("GET", person.done("POST", f"/scenes/{scene['id']}/exports")["download"])
    )
    return read_raster(path)


def place_of(path, row, col):
    with rasterio.open(path) as file:
        return Transformer.from_crs(file.crs, 4326, always_xy=True).transform(*file.xy(row, col))


def test_true_and_false_colour_and_the_probe(owner, tmp_path):
    seen = owner.preview(image=optical(tmp_path / "a.tif"))
    assert (seen["image"]["kind"], seen["problem"], "units" in seen["asked"]) == ("optical", None, False)
    assert seen["image"]["picture"].startswith("data:image/png")
    scene = owner.add_scene(tmp_path / "a.tif", radar_band="C")
    true, false = scene["views"]
    assert (scene["kind"], scene["radar_band"], true["title"], false["title"]) == (
        "optical",
        None,
        "True colour",
        "False colour",
    )
    # Only near infrared is brighter on the left.
    brighter = [np.greater(*(owner.colour_at(view, *side, 15)[:3] for side in (LEFT, RIGHT))) for view in (true, false)]
    assert np.array(brighter).tolist() == [[False, False, False], [True, False, False]]
    assert np.greater(owner.colour_at(true, *RIGHT, 15), 128).tolist() == [True, False, False, True]
    assert owner.colour_at(true, *lonlat(30, 66), 15)[3] == 0
    assert (owner.image(scene["picture"]) == owner.image(true["picture"])).all()
    values = owner.values_at(scene, *lonlat(30.5, 10.5))
    assert [value["band"] for value in values] == ["blue", "green", "red", "nir"]
    assert [value["reflectance"] for value in values] == pytest.approx(reflectance()[:, 30, 10], abs=1e-4)
    owner.refused(404, "GET", scene["picture"] + "&view=radar")
    assert "Only a radar" in owner.refused(422, "PATCH", f"/scenes/{scene['id']}", {"radar_band": "C"})
    found = [owner.ok("GET", "/scenes", params={"owner": "me", "kind": kind})["total"] for kind in ("optical", "sar")]
    assert found == [1, 0]


def test_an_optical_scene_is_trained_on_classified_and_labelled_in_the_studio(owner, tmp_path, base_labels):
    scene = owner.add_scene(optical(tmp_path / "a.tif"), base_labels)
    segments = owner.ok("POST", f"/scenes/{scene['id']}/studio")["segmenting"]
    model = owner.train(scene, preset="forest")
    layer = owner.classify(model, scene)
    assert (model["sensors"], owner.class_at(layer, *LEFT), owner.class_at(layer, *RIGHT)) == (["Optical"], 1, 2)
    assert (layer["likelihood"], owner.ended(segments)["status"]) == (None, "done")
    studio = owner.ok("GET", f"/scenes/{scene['id']}/studio")
    assert owner.colour_at({"tiles": studio["scene_tiles"]}, *RIGHT, 15) == owner.colour_at(scene, *RIGHT, 15)


def test_temperature_is_drawn_as_its_key_says(owner, tmp_path):
    scene = owner.add_scene(thermal(tmp_path / "a.tif"))
    ramp = scene["views"][0]["ramp"]
    assert (scene["kind"], ramp["unit"]) == ("temperature", "celsius")
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp["colours"]])
    for place, celsius in (LEFT, 27), (RIGHT, 37):
        assert owner.values_at(scene, *place)[0]["celsius"] == pytest.approx(celsius, abs=1e-3)
        expected = [np.interp(celsius, np.linspace(ramp["low"], ramp["high"], 5), channel) for channel in stops.T]
        assert owner.colour_at(scene, *place, 15) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize(
    ("product", "packing"), [("planetscope", "files"), ("planetscope", "zip"), ("landsat", "files"), ("landsat", "tar")]
)
def test_a_product_keeps_its_values_and_loses_its_clouds(owner, city, tmp_path, product, packing):
    image = getattr(city, product)
    beside = [path for path in image.parent.iterdir() if path != image]
    expected = read_optical(image)
    given = {"image": image, "beside": beside}
    if packing == "zip":
        given = {
            "image": zip_of(
                tmp_path / "order.zip", {f"files/{path.name}": path.read_bytes() for path in (image, *beside)}
            )
        }
    elif packing == "tar":
        with tarfile.open(tmp_path / "order.tar", "w") as archive:
            archive.add(image.parent, ".")
        given = {"image": tmp_path / "order.tar"}
    scene = owner.add_scene(**given)
    assert (scene["kind"], scene["date"]) == ({"landsat": "temperature"}.get(product, "optical"), "2020-01-01")
    np.testing.assert_array_equal(exported(owner, scene, tmp_path), expected.to_numpy().squeeze())
    clouded = np.argwhere(expected.clouded(expected.grid.window))
    assert owner.values_at(scene, *place_of(image, *clouded[len(clouded) // 2])) == []


def test_a_product_without_its_mask_says_so(owner, city):
    assert any(
        text.endswith("count as ground. Add it under “Files that go with it”.")
        for text in owner.preview(image=city.landsat)["notes"]
    )


def test_prisma_is_probed_in_its_colours_only(owner, city):
    scene, cube = owner.add_scene(city.prisma), read_optical(city.prisma)
    assert (scene["kind"], scene["bands"], scene["simulated"]) == ("hyperspectral", cube.raster.names, True)
    (lon,), (lat,) = cube.grid.to_world(np.array([20.5]), np.array([20.5]), "EPSG:4326")
    found = {value["band"]: value["reflectance"] for value in owner.values_at(scene, lon, lat)}
    shown = sorted({*cube.colour_bands("true"), *cube.colour_bands("false")})
    assert found == pytest.approx({cube.raster.names[band]: cube.to_numpy()[band, 20, 20] for band in shown}, abs=1e-4)


def test_real_landsat(owner, real_data, tmp_path):
    files = sorted((real_data / "products" / "landsat").iterdir())
    kelvin = exported(owner, owner.add_scene(files[-1], beside=files[:-1]), tmp_path)
    assert (np.isfinite(kelvin).sum(), np.nanmean(kelvin, dtype=float)) == (21_323, pytest.approx(308.3474, abs=1e-3))


@pytest.mark.parametrize("form", ["files", "no suffix", "zip"])
def test_envi(owner, tmp_path, form):
    data, header = envi(tmp_path / "cube.img")
    if form == "zip":
        given = {"image": zip_of(tmp_path / "a.zip", {f"a/{path.name}": path.read_bytes() for path in (data, header)})}
    else:
        given = {"image": data.rename(tmp_path / "cube") if form == "no suffix" else data, "beside": [header]}
    scene = owner.add_scene(**given)
    assert [view["key"] for view in scene["views"]] == ["true", "false"]
    assert owner.values_at(scene, *lonlat(30.5, 54.5))[2]["reflectance"] == pytest.approx(
        reflectance()[2, 30, 54], abs=1e-4
    )


def test_what_could_be_radar_or_optical_is_asked_about(owner, tmp_path):
    image = write_raster(tmp_path / "a.tif", (reflectance() * 10_000).astype(np.uint16))
    seen = owner.preview(image=image)
    assert ("“Kind of image”" in seen["problem"], seen["asked"]["sensor"]["needed"]) == (True, True)
    assert owner.preview({"sensor": "sar"}, image=image)["image"]["kind"] == "sar"
    cloud = write_raster(tmp_path / "cloud mask.tif", halves(left=0, right=1).astype(np.uint8))
    scene = owner.add_scene(image, beside=[cloud], answers={"sensor": "optical"})
    assert [view["key"] for view in scene["views"]] == ["bands"]
    assert [len(owner.values_at(scene, *side)) for side in (LEFT, RIGHT)] == [4, 0]


def test_a_renamed_landsat_band_is_read_on_the_users_word(owner, city, tmp_path):
    image = Path(tmp_path, "summer.tif")
    image.write_bytes(city.landsat.read_bytes())
    scene = owner.add_scene(image, beside=[city.landsat_mask], answers={"sensor": "temperature"})
    np.testing.assert_array_equal(exported(owner, scene, tmp_path), read_optical(city.landsat).to_numpy()[0])


def test_an_image_that_is_all_cloud_is_refused(owner, tmp_path):
    files = owner.files(
        image=optical(tmp_path / "a.tif"), beside=[write_raster(tmp_path / "cloud.tif", np.ones((64, 64), np.uint8))]
    )
    assert "all of it is cloud" in owner.failed("POST", "/scenes", {"files": files})["error"]


def test_what_would_be_misread_or_swell_the_catalogue_is_refused(owner, tmp_path):
    celsius = write_raster(tmp_path / "lst.tif", halves(left=25, right=34).astype(np.int16))
    assert "no surface temperature" in str(owner.preview(image=celsius, answers={"sensor": "temperature"})["problem"])
    wordy = write_raster(tmp_path / "wordy.tif", reflectance(), ["blue", "green", "red", "n" * 5000])
    assert "over 200 letters" in str(owner.preview(image=wordy, answers={"sensor": "optical"})["problem"])
