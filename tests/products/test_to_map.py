"""From a vendor's product to a map, with no scene in between."""

import gc
import tempfile

import geopandas
import numpy as np
import pytest
import shapely

import sarcover as sc
from tests.products import made
from tests.products.flight import Flight
from tests.samples import base_power, read_raster, speckle

FLIGHT = Flight(shape=(140, 200))
QUICK = "--preset", "forest", "--set", "trees=10", "--folds", 0


def halved(flight, seed=0):
    """Counts that are dark at near range, which is east, and bright at far range."""
    means = np.where(np.arange(flight.shape[1]) < flight.shape[1] // 2, 70.0, 250.0) ** 2
    return np.sqrt(speckle(np.broadcast_to(means, flight.shape), seed=seed))


def classes_at(path):
    return [made.value_at(path, lon, lat).item() for lon in (12.506, 12.494) for lat in (41.998, 42.002)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs")


@pytest.fixture(scope="module")
def product(folder):
    return made.zipped(made.sentinel1(folder, FLIGHT, {"VV": halved(FLIGHT), "VH": halved(FLIGHT, 1) / 1.5}))


@pytest.fixture(scope="module")
def dem(folder):
    return "--dem", made.dem(folder / "dem.tif", 0, (12.46, 41.97, 12.54, 42.03))


@pytest.fixture(scope="module")
def labels(folder):
    shapes = [shapely.box(west, 41.997, west + 0.005, 42.003) for west in (12.503, 12.492)]
    geopandas.GeoDataFrame({"class": [1, 2]}, geometry=shapes, crs=4326).to_file(folder / "labels.gpkg")
    return "--labels", folder / "labels.gpkg"


@pytest.fixture(scope="module")
def model(cli, folder, product, dem, labels):
    cli("train", "--scene", product, *dem, *labels, *QUICK, "-o", folder / "zip.model")
    return folder / "zip.model"


def test_a_zip_gives_the_map_that_its_scene_gives(cli, tmp_path, product, dem, model):
    cli("predict", model, product, *dem, "-o", tmp_path / "direct.tif")
    cli("prepare", product, *dem, "-o", tmp_path / "scene.tif")
    cli("predict", model, tmp_path / "scene.tif", "-o", tmp_path / "stepwise.tif")
    assert classes_at(tmp_path / "direct.tif") == [1, 1, 2, 2]
    np.testing.assert_array_equal(read_raster(tmp_path / "direct.tif"), read_raster(tmp_path / "stepwise.tif"))


def test_iceye_goes_from_file_to_map(cli, tmp_path, dem, labels, model):
    flight = Flight(shape=(280, 400), spacing=5, bistatic=False)
    tiff = made.iceye(tmp_path, flight, halved(flight))
    cli("train", "--scene", tiff, *dem, *labels, *QUICK, "-o", tmp_path / "x.model")
    cli("predict", tmp_path / "x.model", tiff, *dem, "-o", tmp_path / "map.tif")
    assert classes_at(tmp_path / "map.tif") == [1, 1, 2, 2]
    assert cli("evaluate", tmp_path / "map.tif", *labels)["overall_accuracy"] > 0.99
    assert "VH" in cli.refuses("predict", model, tiff, *dem, "-o", tmp_path / "other.tif")


@pytest.mark.parametrize(
    "flags",
    [
        ("--speckle", "boxcar", "--speckle-window", 5, "--calibration", "gamma0", "--resolution", 20),
        ("--speckle", "none", "--bands", "VH", "--resolution", 22.5),
        ("--flatten", "--no-denoise"),
    ],
    ids=["filter", "bands", "flattened"],
)
def test_a_product_is_prepared_as_the_models_scene_was(cli, tmp_path, product, dem, labels, flags):
    cli("prepare", product, *dem, *flags, "-o", scene := tmp_path / "scene.tif")
    cli("train", "--scene", scene, *labels, *QUICK, "-o", model := tmp_path / "a.model")
    cli("predict", model, scene, "--scores", tmp_path / "expected.tif", "-o", tmp_path / "a.tif")
    cli("predict", model, product, *dem, "--scores", tmp_path / "found.tif", "-o", tmp_path / "b.tif")
    np.testing.assert_array_equal(read_raster(tmp_path / "found.tif"), read_raster(tmp_path / "expected.tif"))


def test_compare_takes_a_product(cli, product, dem, labels):
    found = cli("compare", "--scene", product, *dem, *labels, *QUICK[:4], "--folds", 2, "--vary", "depth=3,5")
    assert [row["overall_accuracy"] for row in found["runs"]] == pytest.approx([1, 1], abs=0.01)


def test_raw_counts_are_never_taken_for_a_scene(cli, tmp_path, product, labels, model):
    tiff = next(product.with_suffix(".SAFE").glob("measurement/*-vv-*"))
    out = "-o", tmp_path / "out.tif"
    assert "--dem" in cli.refuses("predict", model, product, *out)
    for path in product, tiff:
        assert "--dem" in cli.refuses("train", "--scene", path, *labels, "-o", tmp_path / "a.model")
        for verb in ("features", path, *out), ("segment", path, *out), ("labels", labels[1], "--like", path, *out):
            assert "sarcover prepare" in cli.refuses(*verb)


def test_the_report_on_a_products_map_says_how_to_show_the_scene(cli, tmp_path, product, dem, labels, model):
    cli("predict", model, product, *dem, "-o", mapped := tmp_path / "map.tif")
    found = cli("evaluate", mapped, *labels, "--report", tmp_path / "bare.html")
    assert found["overall_accuracy"] > 0.99
    assert any("--like" in line for line in found["notes"])
    cli("prepare", product, *dem, "--like", mapped, "-o", tmp_path / "scene.tif")
    found = cli("evaluate", mapped, *labels, "--scene", tmp_path / "scene.tif", "--report", tmp_path / "whole.html")
    assert not any("leaves out" in line for line in found["notes"])


def test_a_geocoded_product_needs_no_option_on_its_way_to_a_report(cli, tmp_path, base_model, base_labels):
    file = made.cosmo(tmp_path, 1000 * np.sqrt(base_power()), swath={"Polarisation": "VV"})
    cli("predict", base_model, file, "-o", tmp_path / "map.tif")
    found = cli("evaluate", tmp_path / "map.tif", "--labels", base_labels, "--report", tmp_path / "report.html")
    assert found["overall_accuracy"] > 0.95
    assert any("--like" in line for line in found["notes"])


def test_no_temporary_file_is_left(cli, tmp_path, monkeypatch, product, dem, labels, model):
    blank = made.sentinel1(tmp_path / "blank", FLIGHT, {"VV": 0, "VH": 0})
    (work := tmp_path / "work").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(work))
    cli("predict", model, product, *dem, "-o", work / "map.tif")
    assert "no valid pixel" in cli.refuses("predict", model, blank, *dem, "-o", work / "blank.tif")
    assert "no valid pixel" in cli.refuses("prepare", blank, *dem, "-o", work / "blank.tif")
    assert "kind" in cli.refuses("train", "--scene", product, *dem, *labels, "--field", "kind", "-o", work / "a.model")
    assert sc.prepare(product, dem="none").raster.names == ["VV", "VH"]
    gc.collect()
    assert [file.name for file in work.iterdir()] == ["map.tif"]


def test_asking_where_to_trust_a_product_changes_no_pixel(cli, tmp_path, product, dem, model):
    area = *dem, "--aoi", "12.494,41.997,12.506,42.003"
    for name, more in ("plain", ()), ("layers", ("--layers", "layover,shadow")):
        cli("prepare", product, *area, *more, "-o", tmp_path / f"{name}.tif")
    np.testing.assert_array_equal(read_raster(tmp_path / "layers.tif")[:2], read_raster(tmp_path / "plain.tif"))
    said = cli("predict", model, product, *area, "-o", tmp_path / "map.tif", "--trust", tmp_path / "trust.tif")["trust"]
    assert (said["layover_share"], said["shadow_share"]) == (0, 0)
