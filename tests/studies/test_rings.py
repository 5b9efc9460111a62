import csv

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine

import sarcover as sc
from sarcover.assess.zonal import glimpse
from tests.assess.test_summary import true_hectares
from tests.samples import NORTH, TRANSFORM, WEST, pixel_box, write_raster
from tests.studies.ground import write_polygons


def local(shape, crs="EPSG:4326"):
    """A shape in the metres of a conformal projection round it."""
    series = geopandas.GeoSeries([shape], crs=crs)
    middle = series.to_crs(4326).iloc[0].centroid
    return series.to_crs(f"+proj=stere +lon_0={middle.x} +lat_0={middle.y} +datum=WGS84")


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:4326", Affine(0.05, 0, -75, 0, -0.05, -20)),
        ("EPSG:3857", Affine(8000, 0, -8.4e6, 0, -8000, -2.2e6)),
        ("EPSG:32720", Affine(6000, 0, -1.4e6, 0, -6000, 7.9e6) @ Affine.rotation(3)),
        ("ESRI:54008", Affine(6000, 0, -7.5e6, 0, -6000, -2.2e6)),
    ],
)
def test_rings_are_true_metres_all_over_a_country(tmp_path, crs, transform):
    shapes = [shapely.box(lon, lat, lon + 0.004, lat + 0.002) for lon, lat in ((-65, -23), (-58, -35), (-68, -54.5))]
    apart = [shapely.box(lon, lat, lon + 0.004, lat + 0.002) for lon, lat in ((-64, -24), (-69, -52))]
    province = shapely.segmentize(shapely.box(-68, -44, -64, -38), 0.02)
    zones = geopandas.GeoSeries([*shapes, shapely.MultiPolygon(apart), province], crs=4326)
    path = write_raster(tmp_path / "v.tif", np.ones((760, 760), np.float32), crs=crs, transform=transform)
    found = sc.summarize(path, zones, ring_m=250).zones

    def ring_ha(shape):
        flat = local(shape)
        return true_hectares(flat.buffer(250).iloc[0], flat.crs) - true_hectares(flat.iloc[0], flat.crs)

    expected = [*map(ring_ha, shapes), sum(map(ring_ha, apart)), ring_ha(province)]
    assert [zone["ring_area_ha"] for zone in found] == pytest.approx(expected, rel=0.005)


def test_every_zone_is_cut_out_of_a_ring_even_one_off_the_raster(cli, tmp_path):
    shapes = [pixel_box(2, 20, 10, 30), pixel_box(4, 33, 8, 38), pixel_box(6, 26, 13, 35), pixel_box(-4, 20, -1, 30)]
    values = np.random.default_rng(0).normal(size=(64, 64)).astype(np.float32)
    values[2:10, 20:30] = values[4:8, 33:38] = values[6:13, 26:35] = 100
    zones = write_polygons(tmp_path / "z.gpkg", shapes, 3857)
    found = cli("summarize", write_raster(tmp_path / "v.tif", values), "--zones", zones, "--ring", 100)["zones"]
    rows, cols = np.mgrid[:64, :64]
    pixels = np.vectorize(pixel_box)(rows, cols, rows + 1, cols + 1)
    for zone, shape in zip(found, shapes, strict=True):
        ring = shape.buffer(100 * 0.9996, quad_segs=8) - shapely.union_all(shapes)
        cover = shapely.area(shapely.intersection(pixels, ring)) / 100
        assert zone["ring_mean"] == pytest.approx(np.average(values, weights=cover), abs=1e-3)
        assert zone["ring_pixels"] == pytest.approx(cover.sum(), rel=1e-3)
        assert zone["ring_seen"] == pytest.approx(cover.sum() * 100 / ring.area, abs=1e-3)
    assert [zone["status"] for zone in found] == ["ok", "ok", "ok", "off raster"]


def test_every_zone_has_a_status_and_a_share_seen(cli, tmp_path):
    values, cloud = np.full((64, 64), 7, np.float32), np.zeros((64, 64), np.uint8)
    values[50:, 50:], cloud[:10, 50:] = np.nan, 1
    bow_tie = shapely.Polygon([TRANSFORM @ corner for corner in ((2, 30), (12, 40), (12, 30), (2, 40))])
    mixed = shapely.GeometryCollection([pixel_box(30, 30, 33, 33), shapely.Point(WEST + 5, NORTH - 5)])
    cases = [
        (pixel_box(2, 2, 8, 8), "ok", 1),
        (bow_tie, "ok", 1),
        (mixed, "ok", 1),
        (pixel_box(20.1, 20.1, 20.4, 20.4), "sub-pixel", 1),
        (pixel_box(2, 52, 8, 58), "cloudy", 0),
        (pixel_box(8, 52, 16, 58), "partly seen", 0.75),
        (pixel_box(60, 2, 68, 8), "partly seen", 0.5),
        (pixel_box(52, 52, 58, 58), "no data", 0),
        (pixel_box(900, 2, 908, 8), "off raster", 0),
        (shapely.Polygon(), "empty", 0),
        (shapely.Point(WEST + 50, NORTH - 50), "empty", 0),
        (None, "empty", 0),
    ]
    zones = write_polygons(tmp_path / "z.gpkg", [case[0] for case in cases])
    options = "--zones", zones, "--ring", 30, "--mask", write_raster(tmp_path / "cloud.tif", cloud)
    found = cli("summarize", write_raster(tmp_path / "v.tif", values), *options, "-o", tmp_path / "out.gpkg")
    assert [(zone["status"], zone["seen"]) for zone in found["zones"]] == [case[1:] for case in cases]
    assert [zone["mean"] for zone in found["zones"]] == pytest.approx([7 if case[2] else None for case in cases])
    assert [zone["cloud"] for zone in found["zones"][4:7]] == [1, 0.25, 0]
    assert any("3 empty" in text and "1 cloudy" in text for text in found["notes"])
    written = geopandas.read_file(tmp_path / "out.gpkg")
    assert written["status"].tolist() == [case[1] for case in cases]
    assert written["ring_mean"][0] == pytest.approx(7)


def test_a_ring_that_zones_fill_is_empty():
    zones = geopandas.GeoSeries([shapely.box(20, 20, 25, 25), shapely.box(0, 0, 50, 50)])
    inner, _ = sc.summarize(np.ones((64, 64), np.float32), zones, pixel_size_m=10, ring_m=50).zones
    assert (inner["ring_status"], inner["ring_mean"], inner["mean"]) == ("empty", None, 1)


@pytest.mark.parametrize("vast", [False, True])
def test_a_class_map_has_each_class_in_the_ring(cli, tmp_path, monkeypatch, vast):
    monkeypatch.setattr(glimpse, "VAST_PIXELS", 0 if vast else 2**26)
    classes = np.full((64, 64), 3, np.uint8)
    classes[:, 32:], classes[28:36, 28:36], classes[0] = 8, 0, 255
    zones = write_polygons(tmp_path / "z.gpkg", [pixel_box(28, 28, 36, 36)])
    options = write_raster(tmp_path / "m.tif", classes, nodata=255), "--zones", zones, "--ring", 100
    (zone,) = cli("summarize", *options, "-o", tmp_path / "out.csv")["zones"]
    shares = {entry["id"]: (entry["share"], entry["ring_share"]) for entry in zone["classes"]}
    assert shares == {0: (1, 0), 3: (0, pytest.approx(0.5, abs=1e-3)), 8: (0, pytest.approx(0.5, abs=1e-3))}
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert float(rows[1]["ring_area_ha"]) == pytest.approx((3.2 + np.pi) / 2, rel=0.005)
    cli("summarize", *options, "-o", tmp_path / "out.gpkg")
    assert geopandas.read_file(tmp_path / "out.gpkg")["ring_ha_3"][0] == float(rows[1]["ring_area_ha"])


def test_a_vast_raster_of_many_integers_is_values_though_its_zone_is_flat(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(glimpse, "VAST_PIXELS", 0)
    heights = np.arange(64 * 64, dtype=np.int16).reshape(64, 64)
    heights[:4, :4] = 9
    zones = write_polygons(tmp_path / "z.gpkg", [pixel_box(0, 0, 4, 4)])
    assert cli("summarize", write_raster(tmp_path / "dem.tif", heights), "--zones", zones)["zones"][0][
        "mean"
    ] == pytest.approx(9)


def test_rings_that_make_no_sense_are_refused(cli, base_scene, base_labels):
    assert "needs --zones" in cli.refuses("summarize", base_scene, "--ring", 250)
    for width in 0, -5, 1e6:
        assert "above 0 and up to 20,000" in cli.refuses(
            "summarize", base_scene, "--zones", base_labels, "--ring", width
        )
    with pytest.raises(sc.SettingError, match="georeference"):
        sc.summarize(np.ones((9, 9)), geopandas.GeoSeries([shapely.box(1, 1, 3, 3)]), ring_m=5)


@pytest.mark.parametrize("pattern", ["*ST_B10.TIF", "*MTL.txt", None])
def test_real_landsat_is_in_kelvin_without_its_clouds(cli, real_data, pattern):
    folder = real_data / "products" / "landsat"
    (zone,) = cli("summarize", next(folder.glob(pattern)) if pattern else folder)["zones"]
    assert (zone["pixels"], zone["mean"]) == (21_323, pytest.approx(308.3474, abs=1e-3))


def test_a_long_table_says_that_it_is_cut_short():
    summary = sc.summarize(np.ones((20, 20), np.float32), geopandas.GeoSeries([shapely.box(1, 1, 3, 3)] * 301))
    assert len(summary.zones) == 301 and "first 300 of 301 rows" in repr(summary)


def test_a_cube_with_too_many_columns_for_a_geopackage_is_told_to_use_csv(tmp_path):
    summary = sc.summarize(np.ones((400, 9, 9), np.float32), geopandas.GeoSeries([shapely.box(1, 1, 3, 3)]))
    with pytest.raises(sc.OutputError, match=r"Write a \.csv"):
        summary.write(tmp_path / "out.gpkg")
