"""Vendors' real metadata, with pixels that are planted here."""

import json
import shutil
import zipfile
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import rasterio
from affine import Affine
from rasterio.rpc import RPC
from rasterio.transform import RPCTransformer

import sarcover as sc
from sarcover.radar.geoid import geoid_height_m
from sarcover.radar.ground import Ground
from tests.products import made
from tests.samples import read_raster

RAW = "--speckle", "none", "--no-denoise"


def write_patches(path, shape, patches):
    """A sparse TIFF of full size. Each patch is (line, pixel, counts), and is cut at the edge."""
    path.parent.mkdir(exist_ok=True)
    profile = {"height": shape[0], "width": shape[1], "count": 1, "dtype": "uint16", "tiled": True, "sparse_ok": True}
    with rasterio.open(path, "w", driver="GTiff", **profile) as dataset:
        for line, pixel, counts in patches:
            whole = sc.Window(line - len(counts) // 2, pixel - len(counts) // 2, *counts.shape)
            part = whole.clip(sc.Window(0, 0, *shape))
            dataset.write(
                counts[part.within(whole)].astype("uint16"), 1, window=((part.row, part.bottom), (part.col, part.right))
            )


def unpacked(real_data, folder, date):
    """The SAFE folder, its VV annotation, where its VV image belongs, and that image's shape."""
    zipfile.ZipFile(next((real_data / "products/sentinel1").glob(f"*_{date}T*.zip"))).extractall(folder)
    file = next(folder.glob("*.SAFE/annotation/s1*-vv-*.xml"))
    annotation = ElementTree.parse(file)
    shape = tuple(int(annotation.findtext(f".//numberOf{axis}")) for axis in ("Lines", "Samples"))
    return file.parents[1], annotation, file.parents[1] / f"measurement/{file.stem}.tiff", shape


def grid_points(annotation):
    names = "line", "pixel", "longitude", "latitude", "height"
    return np.array(
        [[float(point.findtext(name)) for name in names] for point in annotation.iter("geolocationGridPoint")]
    )


def box(lon, lat, half=0.003):
    return lon - half, lat - half, lon + half, lat + half


def located(geometry, lon, lat, height):
    """Line and pixel, counted from the first one's centre."""
    grid = sc.Grid(1, 1, Affine(1e-5, 0, lon - 5e-6, 0, -1e-5, lat + 5e-6), "EPSG:4326")
    return np.ravel(geometry.locate(Ground.of(grid, grid.window), np.full((1, 1), height))) - 0.5


@pytest.mark.parametrize(
    ("date", "lines", "pixels"),
    [("20211223", 0.01, 0.06), ("20210809", 0.01, 0.06), ("20160822", 0.19, 0.01), ("20150222", 0.3, 1.4)],
)
def test_the_orbit_gives_the_geolocation_grid(real_data, tmp_path, date, lines, pixels):
    product, annotation, _, _ = unpacked(real_data, tmp_path, date)
    geometry, points = sc.open_product(product).geometry, grid_points(annotation)
    errors = np.abs([located(geometry, *point[2:]) - point[:2] for point in points])
    assert len(points) == 210
    assert (errors.max(axis=0) < (lines, pixels)).all(), errors.max(axis=0)


@pytest.mark.parametrize("date", ["20160822", "20210809", "20211223"])
def test_targets_at_grid_points_land_within_a_third_of_a_pixel(real_data, tmp_path, date):
    product, annotation, tiff, shape = unpacked(real_data, tmp_path, date)
    points = grid_points(annotation)[[22, 61, 104, 131, 187]]
    target = np.full((161, 161), 100)
    target[80, 80] = 30_000
    write_patches(tiff, shape, [(int(line), int(pixel), target) for line, pixel, *_ in points])
    for index, (_, _, lon, lat, height) in enumerate(points):
        above_sea = height - geoid_height_m(np.array([[lon]]), np.array([[lat]])).item()
        for name, dem in {"ellipsoid": height, "egm96": above_sea, "none": None}.items():
            output = tmp_path / f"{index}-{name}.tif"
            terrain = (
                {"dem": "none"}
                if dem is None
                else {"dem": made.dem(tmp_path / "dem.tif", dem, box(lon, lat, 0.02)), "dem_datum": name}
            )
            sc.prepare(product, output, aoi=box(lon, lat), speckle="none", **terrain)
            assert made.miss_px(output, lon, lat) < 0.3


@pytest.mark.parametrize("date", ["20160822", "20210809", "20211223"])
def test_sentinel1_calibration_and_noise_match_the_tables(real_data, tmp_path, date):
    product, _, tiff, shape = unpacked(real_data, tmp_path, date)
    points = json.loads((real_data / "vectors/s1_lut_points_computed.json").read_text())["points"][f"{date}:vv"]
    write_patches(tiff, shape, [(point["line"], point["pixel"], np.full((301, 301), 60)) for point in points])
    geometry = sc.open_product(product).geometry
    for point in points:
        at = np.array([point["line"] + 0.5]), np.array([point["pixel"] + 0.5])
        lon, lat = (axis.item() for axis in geometry.ground(*at, geometry.own_height_m(*at)))
        noise = point["noise_range"] * point["noise_azimuth"]
        for calibration, table, denoise in (
            ("sigma0", "sigmaNought", False),
            ("sigma0", "sigmaNought", True),
            ("beta0", "betaNought", True),
            ("gamma0", "gamma", False),
        ):
            scene = sc.prepare(product, dem="none", aoi=box(lon, lat, 0.001), calibration=calibration, denoise=denoise)
            expected = (60**2 - denoise * noise) / point[table] ** 2
            assert 10 * np.log10(np.median(scene.to_numpy()) / expected) == pytest.approx(0, abs=0.01)


def test_info_describes_a_sentinel1_zip(cli, real_data):
    found = cli("info", next((real_data / "products/sentinel1").glob("S1B*.zip")))
    assert (found["mission"], found["mode"], found["radar_band"]) == ("Sentinel-1B", "IW", "C")
    assert (found["orbit_direction"], found["absolute_orbit"], found["relative_orbit"]) == ("descending", 30148, 22)
    assert (found["polarisations"], found["range_looks"], found["azimuth_looks"]) == (["VV"], 5, 1)
    assert found["start_time"] == "2021-12-23T05:11:22.594441Z"
    assert found["incidence_deg"] == pytest.approx([30.3, 46.1], abs=0.1)
    assert found["footprint"][0] == pytest.approx([15.322, 42.377], abs=0.02)
    assert "VH" in found["notes"][0]


def test_real_products_that_cannot_be_prepared_are_named(cli, real_data, tmp_path):
    def refusal(pattern):
        return cli.refuses(
            "prepare", next((real_data / "products").glob(pattern)), "--dem", "none", "-o", tmp_path / "out.tif"
        )

    assert "measurement/s1a-iw-grd-vv-20160822" in refusal("sentinel1/*20160822*")
    assert "annotation" in refusal("sentinel1/*20180716*")
    assert "annotation" in refusal("sentinel1/*20180716*/measurement/iw-vv.tiff")
    assert "SLC" in refusal("cosmo_skymed/*.h5")
    assert "SLC" in refusal("cosmo_skymed/DFDN*")
    assert "ICEYE_X7_GRD_SM_154171_20211027T183203.tif" in refusal("iceye/*X7*")


def test_iceye_orbit_agrees_with_its_rpc(real_data):
    file = next((real_data / "products/iceye").glob("*X7*"))
    values = {
        entry.tag.lower(): [float(part) for part in entry.text.split()] for entry in ElementTree.parse(file).find("RPC")
    }
    rpc = RPC(**{key: value if len(value) > 1 else value[0] for key, value in values.items()})
    geometry, random = sc.open_product(file).geometry, np.random.default_rng(0)
    heights = random.uniform(0, 600, 50)
    lon, lat = geometry.ground(*random.uniform(0, geometry.grid.shape, (50, 2)).T, heights)
    with RPCTransformer(rpc) as transformer:
        expected = np.transpose(transformer.rowcol(lon, lat, heights, op=float)) - 0.5
    found = [located(geometry, *place) for place in zip(lon, lat, heights, strict=True)]
    assert np.abs(found - expected).max() < 0.02


@pytest.mark.parametrize("satellite", ["X7", "X4"])
def test_iceye_calibration_follows_the_vendors_formula(real_data, tmp_path, satellite):
    file = shutil.copy(next((real_data / "products/iceye").glob(f"*{satellite}*")), tmp_path / "product.xml")
    metadata = ElementTree.parse(file)
    pixel, line, lat, lon = map(float, metadata.findtext("coord_center").split())
    shape = [int(metadata.findtext(f"number_of_{axis}_samples")) for axis in ("azimuth", "range")]
    write_patches(tmp_path / "product.tif", shape, [(int(line), int(pixel), np.full((1501, 1501), 150))])
    sigma0, angle = (
        float(metadata.findtext("calibration_factor")) * 150**2,
        np.radians(float(metadata.findtext("incidence_center"))),
    )
    for calibration, expected in {"sigma0": sigma0, "beta0": sigma0 / np.sin(angle)}.items():
        scene = sc.prepare(tmp_path / "product.tif", dem="none", aoi=box(lon, lat, 0.001), calibration=calibration)
        assert scene.to_numpy().mean() == pytest.approx(expected, rel=5e-3 if calibration == "beta0" else 1e-5)
        assert (scene.radar_band, round(scene.grid.pixel_size_m, 1)) == ("X", 2.5)


def test_capella_calibration_follows_the_vendors_formula(cli, real_data, tmp_path):
    source = next((real_data / "products/capella").glob("*GEO*"))
    shutil.copy(source, tmp_path)
    transform = Affine.from_gdal(*json.loads(source.read_text())["collect"]["image"]["image_geometry"]["geotransform"])
    tiff = made.write_counts(
        tmp_path / source.name.replace("_extended.json", ".tif"),
        np.full((40, 40), 3000),
        crs="EPSG:32633",
        transform=transform,
    )
    cli("prepare", tiff, "-o", tmp_path / "out.tif")
    np.testing.assert_allclose(read_raster(tmp_path / "out.tif"), (3000 * 9.657046131856903e-05) ** 2, rtol=1e-5)
    found = cli("info", source)
    assert (found["polarisations"], found["looks"], found["incidence_deg"], found["height"]) == (
        ["HH"],
        9,
        [38.23],
        24638,
    )


def test_cosmo_calibration_follows_the_vendors_formula(cli, real_data, tmp_path):
    """The real attributes are those of a level 1A product, put on a generated geocoded one."""
    with h5py.File(next((real_data / "products/cosmo_skymed").glob("*.h5"))) as real:
        root = {key: value for key, value in real.attrs.items() if key not in ("Product Type", "Projection ID")}
        product = made.cosmo(tmp_path, np.full((40, 40), 90), root=root, swath=dict(real["S01"].attrs))
    cli("prepare", product, "-o", tmp_path / "out.tif")
    expected = 90**2 * 780_000.0**3 * np.sin(np.radians(40)) / (0.814665**2 * 2.04456e22)
    np.testing.assert_allclose(read_raster(tmp_path / "out.tif"), expected, rtol=1e-4)
