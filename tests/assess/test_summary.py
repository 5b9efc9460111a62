import csv

import geopandas
import numpy as np
import pyproj
import pytest
import shapely
from affine import Affine

import sarcover as sc
from tests.samples import CRS, TRANSFORM, halves, pixel_box, write_raster

GEOD = pyproj.Geod(ellps="WGS84")


def true_hectares(polygon, crs):
    outline = geopandas.GeoSeries([polygon], crs=crs).segmentize(polygon.length / 2000).to_crs(4326).iloc[0]
    return abs(GEOD.geometry_area_perimeter(outline)[0]) / 1e4


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        (CRS, TRANSFORM),
        (CRS, TRANSFORM @ Affine.rotation(30)),
        ("EPSG:4326", Affine(1e-4, 0, 20, 0, -1e-4, 62)),
        ("EPSG:4326", Affine(0.1, 0, 150, 0, -0.1, 80)),
        ("EPSG:3857", Affine(20, 0, 2e6, 0, -20, 8.5e6)),
        ("EPSG:3857", Affine(5000, 0, 2e6, 0, -5000, 1.2e7)),
        ("EPSG:2263", Affine(30, 0, 1e6, 0, -30, 2e5)),
    ],
)
def test_hectares_are_true_ground_area(cli, tmp_path, crs, transform):
    classes = halves((40, 600)).T.astype(np.uint8)
    path = write_raster(tmp_path / "m.tif", classes, crs=crs, transform=transform)
    (zone,) = cli("summarize", path)["zones"]
    for entry, top in zip(zone["classes"], (0, 300), strict=True):
        corners = [transform @ corner for corner in ((0, top), (40, top), (40, top + 300), (0, top + 300))]
        assert entry["area_ha"] == pytest.approx(true_hectares(shapely.Polygon(corners), crs), rel=1e-4)


def test_zones_count_parts_of_pixels_across_blocks(cli, tmp_path):
    classes = halves((40, 1040)).astype(np.uint8)
    classes[:10] = 0
    shapes = [pixel_box(5.5, 500.25, 20, 530), pixel_box(20.2, 3.2, 20.7, 3.7), pixel_box(900, 0, 950, 9), None]
    shapes.append(pixel_box(10, 0, 40, 1040) - pixel_box(20, 0, 30, 520))
    zones = geopandas.GeoDataFrame({"Name": ["edge", "tiny", "far", None, "holed"]}, geometry=shapes, crs=CRS)
    zones.to_crs(3035).to_file(tmp_path / "zones.gpkg")
    found = cli("summarize", write_raster(tmp_path / "m.tif", classes, nodata=0), "--zones", tmp_path / "zones.gpkg")
    assert [zone["zone"] for zone in found["zones"]] == ["edge", "tiny", "far", "4", "holed"]
    pixels = [[entry["pixels"] for entry in zone["classes"]] for zone in found["zones"]]
    np.testing.assert_allclose(pixels, [[197.5, 100], [0.25, 0], [0, 0], [0, 0], [10400, 15600]], rtol=2e-3, atol=0.01)
    assert found["zones"][0]["missing_ha"] == pytest.approx(4.5 * 29.75 / 100, rel=0.002)
    assert found["zones"][0]["classes"][1]["area_ha"] == pytest.approx(1, rel=0.002)
    assert any("off the raster" in text for text in found["notes"])


def test_a_continuous_raster_gives_statistics(cli, tmp_path):
    values = np.arange(64 * 64, dtype=np.float32).reshape(64, 64)
    values[3, 3] = np.nan
    geopandas.GeoSeries([pixel_box(0, 0, 10, 20)], crs=CRS).to_file(tmp_path / "zones.gpkg")
    (zone,) = cli("summarize", write_raster(tmp_path / "v.tif", values), "--zones", tmp_path / "zones.gpkg")["zones"]
    part = values[:10, :20]
    expected = np.nanmean(part), np.nanstd(part), 0, part[-1, -1], 199
    assert [zone[name] for name in ("mean", "std", "min", "max", "pixels")] == pytest.approx(expected, rel=1e-4)


def test_many_integers_are_values_unless_the_user_says_otherwise(cli, tmp_path):
    path = write_raster(tmp_path / "v.tif", np.arange(1, 401, dtype=np.int16).reshape(20, 20))
    assert cli("summarize", path)["zones"][0]["mean"] == pytest.approx(200.5)
    assert len(cli("summarize", path, "--as", "classes")["zones"][0]["classes"]) == 400
    few = write_raster(tmp_path / "f.tif", halves().astype(np.uint8))
    assert cli("summarize", few, "--as", "values")["zones"][0]["mean"] == pytest.approx(1.5)


def test_no_georeference_gives_no_hectares_unless_a_size_is_given():
    assert (
        sc.summarize(halves()).zones[0]["classes"][0] | {"area_ha": None, "pixels": 2048}
        == sc.summarize(halves()).zones[0]["classes"][0]
    )
    assert sc.summarize(halves(), pixel_size_m=5).zones[0]["classes"][0]["area_ha"] == pytest.approx(5.12)


def test_names_stay_text_in_tables(cli, tmp_path):
    (tmp_path / "legend.csv").write_text("id,name\n1,=1+1\n2,호수\n", encoding="utf-8")
    zones = geopandas.GeoDataFrame({"ward": ["@SUM(A1)"], "area_ha": [-1]}, geometry=[pixel_box(0, 0, 64, 40)], crs=CRS)
    zones.to_file(tmp_path / "zones.gpkg")
    path = write_raster(tmp_path / "m.tif", halves().astype(np.uint8))
    options = "--legend", tmp_path / "legend.csv", "--zones", tmp_path / "zones.gpkg", "--field", "ward"
    cli("summarize", path, *options, "-o", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["zone"], row["name"], row["pixels"]) for row in rows] == [
        ("'@SUM(A1)", "'=1+1", "2048"),
        ("'@SUM(A1)", "호수", "512"),
    ]
    cli("summarize", path, *options, "-o", tmp_path / "out.gpkg")
    written = geopandas.read_file(tmp_path / "out.gpkg").iloc[0]
    assert (written["ward"], written["area_ha_original"]) == ("@SUM(A1)", -1)
    assert written["ha_2"] == pytest.approx(5.12, rel=0.002)
