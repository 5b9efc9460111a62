import csv

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine
from rasterio.features import rasterize
from scipy import stats

from sarcover.assess.studies.heat import heat
from sarcover.assess.studies.paired import paired_test
from tests.samples import pixel_box, write_raster
from tests.studies.ground import write_polygons


def planted(path, polygons, pixel_m, finer):
    """300 K, and 2 K more in the polygons: by centres on a grid `finer` times as fine, and then averaged."""
    west, south, east, north = polygons.total_bounds + np.array([-400, -400, 400, 400])
    shape = int((north - south) / pixel_m), int((east - west) / pixel_m)
    transform = Affine(pixel_m, 0, west, 0, -pixel_m, north)
    fine = rasterize(
        polygons.geometry,
        np.multiply(shape, finer).tolist(),
        transform=transform @ Affine.scale(1 / finer),
        dtype="uint8",
    )
    cover = sum(fine[row::finer, col::finer] for row in range(finer) for col in range(finer)) / np.float32(finer**2)
    return write_raster(path, 300 + 2 * cover, crs=polygons.crs, transform=transform)


def recovered(cli, raster, inventory):
    zones = cli("summarize", raster, "--zones", inventory, "--ring", 250)["zones"]
    return np.mean([zone["mean"] - zone["ring_mean"] for zone in zones])


@pytest.mark.parametrize(("pixel_m", "finer"), [(30, 1), (30, 6), (10, 1), (10, 2)])
def test_two_kelvin_round_the_real_polygons_are_recovered(cli, tmp_path, real_data, pixel_m, finer):
    inventory = real_data / "labels" / "renabap_cordoba.geojson"
    raster = planted(tmp_path / "t.tif", geopandas.read_file(inventory).to_crs(32720), pixel_m, finer)
    study = heat(raster, inventory).figures
    assert (study["pairs"], study["mean_difference"]) == (171, pytest.approx(2, abs=0.05))
    assert recovered(cli, raster, inventory) == pytest.approx(study["mean_difference"])


@pytest.mark.parametrize("finer", [1, 10])
def test_edge_pixels_do_not_shrink_the_difference(cli, tmp_path, finer):
    shapes = [shapely.affinity.rotate(pixel_box(0, 37 * at, 9, 37 * at + 14), 17 * at) for at in range(8)]
    inventory = write_polygons(tmp_path / "i.gpkg", shapes, 4326)
    raster = planted(tmp_path / "t.tif", geopandas.GeoSeries(shapes, crs=32634), 30, finer)
    assert recovered(cli, raster, inventory) == pytest.approx(2, abs=0.02)
    assert heat(raster, inventory).figures["variants"]["by_cover"]["mean_difference"] < 1.8


def test_independent_pairs_get_the_usual_tests():
    differences = np.random.default_rng(0).normal(0.4, 1, 30)
    found, expected = paired_test(differences, np.arange(30)), stats.ttest_1samp(differences, 0)
    assert [found["t"], found["t_p"], *found["ci95"]] == pytest.approx([*expected, *expected.confidence_interval()])
    assert found["wilcoxon_p"] == pytest.approx(stats.wilcoxon(differences).pvalue)
    assert found["effect_size"] == pytest.approx(differences.mean() / differences.std(ddof=1))


def test_intervals_hold_their_level_when_neighbours_share_an_error():
    random, clusters, held = np.random.default_rng(0), np.arange(60).repeat(np.resize([1, 2, 9], 60)), []
    for _ in range(300):
        differences = 1 + random.normal(0, 0.8, 60)[clusters] + random.normal(0, 0.6, len(clusters))
        ours, plain = paired_test(differences, clusters), paired_test(differences, np.arange(len(clusters)))
        held.append([low < 1 < high for low, high in (ours["ci95"], ours["effect_size_ci95"], plain["ci95"])])
    mean, effect, plain = np.mean(held, axis=0)
    assert 0.91 < mean < 0.99 and 0.91 < effect < 0.99 and plain < 0.8


@pytest.mark.parametrize("differences", [[], [1.0], [2.0, 2.0, 2.0], [0.0, 0.0], [1.0, 2.0]])
def test_too_few_or_equal_differences_give_no_false_figures(differences):
    found = paired_test(np.array(differences), np.arange(len(differences)))
    assert found["effect_size_ci95"] is None
    assert (found["t"] is None) == (len(set(differences)) < 2)


@pytest.fixture
def town(tmp_path):
    """Settlements that are 1, 2 and 3 K warmer, of which two are neighbours, and three that cannot be measured well."""
    values, cloud = np.full((60, 240), 300, np.float32), np.zeros((60, 240), np.uint8)
    for warmer, col in enumerate((20, 30, 90), 1):
        values[25:31, col : col + 6] += warmer
    cloud[20:40, 140:160] = 1
    shapes = [pixel_box(25, col, 31, col + 6) for col in (20, 30, 90, 145, 900)]
    names = ["<script>alert(1)</script>", "=1+1", "Güemes", "<b>cloudy</b>", "far", "tiny"]
    inventory = write_polygons(tmp_path / "i.gpkg", [*shapes, pixel_box(25.1, 200.1, 25.4, 200.4)], nombre=names)
    return values, ("--inventory", inventory, "--ring", 100, "--mask", write_raster(tmp_path / "cloud.tif", cloud))


def test_the_study_reports_what_it_could_not_measure(cli, tmp_path, town):
    raster = write_raster(tmp_path / "t.tif", town[0], tags={"simulated": "yes"})
    found = cli("heat", raster, *town[1], "-o", tmp_path / "h.csv", "--report", tmp_path / "h.html")
    assert [zone["difference"] for zone in found["zones"]] == pytest.approx([1, 2, 3, None, None, 0], abs=1e-6)
    assert found["statuses"] == {"ok": 3, "cloudy": 1, "off raster": 1, "sub-pixel": 1}
    assert (found["pairs"], found["clusters"], found["mean_difference"]) == (4, 3, pytest.approx(1.5))
    assert found["variants"]["without_sub_pixel"]["mean_difference"] == pytest.approx(2)
    rows = list(csv.DictReader((tmp_path / "h.csv").read_text("utf-8-sig").splitlines()))
    assert [row["zone"] for row in rows[1:3]] == ["'=1+1", "Güemes"]
    page = (tmp_path / "h.html").read_text()
    assert "&lt;b&gt;cloudy" in page and "<script" not in page and "Simulated data" in page and "1.50 K warmer" in page


def test_celsius_and_undeclared_fill_give_the_same_differences(cli, tmp_path, town):
    holed = town[0].copy()
    holed[20:27, 15:22], holed[30:33, 88:92] = 0, -9999
    for name, values in ("celsius", np.where(holed > 0, holed - 273.15, 255)), ("holed", holed):
        found = cli("heat", write_raster(tmp_path / f"{name}.tif", values), *town[1])
        assert found["mean_difference"] == pytest.approx(1.5, abs=1e-4)


def test_counts_and_a_sky_full_of_cloud_are_refused(cli, tmp_path, town):
    counts = write_raster(tmp_path / "counts.tif", (town[0] * 150).astype(np.uint16))
    assert "Expected kelvin" in cli.refuses("heat", counts, *town[1])
    blank = write_raster(tmp_path / "blank.tif", town[0] * np.nan)
    assert "No settlement has a temperature" in cli.refuses("heat", blank, *town[1])
    assert "also an input" in cli.refuses("heat", blank, *town[1], "-o", town[1][1], "--overwrite")
