"""ICEYE, COSMO-SkyMed and Capella, in each of their layouts."""

import numpy as np
import pytest
import rasterio
from affine import Affine

import sarcover as sc
from tests.products import made
from tests.products.flight import Flight
from tests.samples import TRANSFORM, read_raster, write_raster

FLIGHT = Flight(shape=(120, 200), spacing=2.5, bistatic=False)
ANGLE = np.radians(FLIGHT.incidence(FLIGHT.lon, FLIGHT.lat))
SIGMA0 = made.ICEYE_FACTOR * 200**2
COUNTS = np.arange(40 * 50).reshape(40, 50)
SQUARES = np.where(COUNTS, COUNTS**2, np.nan)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.tif"


@pytest.fixture
def prepared(cli, out):
    """The values of a product, unfiltered."""

    def run(path, *flags):
        cli("prepare", path, "--dem", "none", "--speckle", "none", "--overwrite", *flags, "-o", out)
        return read_raster(out)

    return run


def middle(values):
    return values[values.shape[0] // 2, values.shape[1] // 2]


@pytest.mark.parametrize("cog", [False, True])
def test_iceye_is_found_from_any_of_its_files(prepared, tmp_path, cog):
    tiff = made.iceye(tmp_path / "order", FLIGHT, cog=cog)
    for path in tiff, tiff.with_suffix(".json" if cog else ".xml"), tiff.parent, made.zipped(tiff.parent):
        assert middle(prepared(path)) == pytest.approx(SIGMA0, rel=1e-5)


@pytest.mark.parametrize("cog", [False, True])
def test_iceye_beta0_and_gamma0_follow_the_incidence(prepared, tmp_path, cog):
    tiff = made.iceye(tmp_path, FLIGHT, cog=cog)
    assert middle(prepared(tiff, "--calibration", "beta0")) == pytest.approx(SIGMA0 / np.sin(ANGLE), rel=5e-5)
    assert middle(prepared(tiff, "--calibration", "gamma0")) == pytest.approx(SIGMA0 / np.cos(ANGLE), rel=5e-5)


def test_an_iceye_cog_describes_itself_and_its_scale_and_offset_apply(prepared, tmp_path):
    tiff = made.iceye(tmp_path, FLIGHT, 95, cog=True)
    with rasterio.open(tiff, "r+") as dataset:
        dataset.update_tags(ICEYE_PROPERTIES=tiff.with_suffix(".json").read_text())
        dataset.scales, dataset.offsets = [2], [10]
    tiff.with_suffix(".json").unlink()
    assert middle(prepared(tiff.rename(tmp_path / "renamed.tif"))) == pytest.approx(SIGMA0, rel=1e-5)


def test_the_meaning_of_an_iceye_cogs_factor_is_a_recorded_choice(cli, prepared, tmp_path, out):
    tiff = made.iceye(tmp_path, FLIGHT, cog=True)
    assert any("--iceye-factor" in line for line in cli("prepare", tiff, "--dem", "none", "-o", out)["notes"])
    assert middle(prepared(tiff, "--iceye-factor", "beta0")) == pytest.approx(SIGMA0 * np.sin(ANGLE), rel=5e-5)
    with rasterio.open(out) as dataset:
        assert dataset.tags()["iceye_factor"] == "beta0"


def test_an_iceye_factor_that_cannot_apply_is_noted(cli, tmp_path, out):
    found = cli("prepare", made.iceye(tmp_path, FLIGHT), "--dem", "none", "--iceye-factor", "beta0", "-o", out)
    assert any("--iceye-factor" in line for line in found["notes"])
    assert middle(read_raster(out)) == pytest.approx(SIGMA0, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"cog": True, "iceye:amplitude_mapping": {"function": "power"}}, "'power'"),
        ({"cog": True, "sar:product_type": "SLC-COG"}, "single-look complex"),
        ({"cog": True, "proj:shape": [500, 500]}, "cut"),
        ({"product_level": "SLC"}, "single-look complex"),
        ({"calibration_factor": 0}, "calibration factor"),
    ],
)
def test_iceye_products_that_cannot_be_calibrated_are_refused(cli, tmp_path, out, changes, said):
    assert said in cli.refuses("prepare", made.iceye(tmp_path, FLIGHT, **changes), "--dem", "none", "-o", out)


def test_iceye_counts_without_their_metadata_are_no_scene(cli, tmp_path, out):
    (tiff := made.iceye(tmp_path, FLIGHT)).with_suffix(".xml").unlink()
    assert f"{tiff.stem}.xml" in cli.refuses("features", tiff, "-o", out)


@pytest.mark.parametrize(("mission", "factor"), [("CSK", 1e-6), ("CSG", 4e-6)])
@pytest.mark.parametrize("layout", [{}, {"geotiff": True}, {"mosaic": True}])
def test_cosmo_keeps_its_grid_and_is_calibrated(prepared, tmp_path, out, mission, factor, layout):
    file = made.cosmo(tmp_path / "order", COUNTS, mission, **layout)
    for path in file, file.parent, made.zipped(file.parent):
        np.testing.assert_allclose(prepared(path), factor * SQUARES, rtol=1e-5)
        with rasterio.open(out) as dataset:
            assert (dataset.crs.to_epsg(), dataset.transform, dataset.descriptions) == (32634, TRANSFORM, ("HH",))


@pytest.mark.parametrize(
    ("key", "value", "factor"),
    [
        ("Range Spreading Loss Compensation Geometry", "NONE", 1e-24),
        ("Incidence Angle Compensation Geometry", "NONE", 2e-6),
        ("Calibration Constant Compensation Flag", 1, 1e18 / 8),
    ],
)
def test_cosmo_leaves_out_the_terms_that_its_attributes_say(prepared, tmp_path, key, value, factor):
    product = made.cosmo(tmp_path, COUNTS, root={key: value})
    np.testing.assert_allclose(prepared(product), factor * SQUARES, rtol=1e-5)


def test_cosmo_in_the_south_has_a_southern_zone(cli, tmp_path):
    found = cli("info", made.cosmo(tmp_path, COUNTS, root={"Map Projection False East-North": np.array([5e5, 1e7])}))
    assert found["crs"] == "EPSG:32734"
    assert found["footprint"][0] == pytest.approx([21, -37.948], abs=0.002)


@pytest.mark.parametrize(("kind", "said"), [("SCS_B", "single-look complex"), ("DGM_B", "DGM_B")])
def test_cosmo_below_level_1c_is_refused(cli, tmp_path, out, kind, said):
    assert said in cli.refuses("prepare", made.cosmo(tmp_path, COUNTS, kind=kind), "-o", out)


def test_a_cosmo_geotiff_needs_its_attributes(cli, tmp_path, out):
    tiff = made.cosmo(tmp_path, COUNTS, geotiff=True)
    (side := next(tmp_path.glob("*.xml"))).unlink()
    assert side.name in cli.refuses("prepare", tiff, "-o", out)


def test_a_truncated_hdf5_file_is_refused(cli, tmp_path, out):
    (file := made.cosmo(tmp_path, COUNTS)).write_bytes(file.read_bytes()[:3000])
    assert file.name in cli.refuses("prepare", file, "-o", out)


@pytest.mark.parametrize("in_tag", [False, True])
def test_capella_is_calibrated(prepared, tmp_path, in_tag):
    tiff = made.capella(tmp_path / "order", COUNTS, in_tag=in_tag)
    for path in *tiff.parent.iterdir(), tiff.parent, made.zipped(tiff.parent):
        np.testing.assert_allclose(prepared(path), made.CAPELLA_SCALE**2 * SQUARES, rtol=1e-5)


def test_a_capella_delivery_with_previews_is_one_product(prepared, tmp_path):
    tiff = made.capella(tmp_path / "order", COUNTS)
    write_raster(tiff.with_stem(tiff.stem + "_preview"), np.ones((8, 8), np.uint8))
    tiff.with_suffix(".json").write_text('{"type": "Feature", "properties": {"platform": "capella-14"}}')
    np.testing.assert_allclose(prepared(tiff.parent), made.CAPELLA_SCALE**2 * SQUARES, rtol=1e-5)


def test_a_rotated_capella_grid_is_kept(prepared, tmp_path, out):
    turned = TRANSFORM @ Affine.rotation(20)
    values = prepared(made.capella(tmp_path, COUNTS, "GEC", turned))
    np.testing.assert_allclose(values, made.CAPELLA_SCALE**2 * SQUARES, rtol=1e-5)
    assert sc.read_scene(out).grid.transform.almost_equals(turned)


@pytest.mark.parametrize("make", [made.capella, made.cosmo])
def test_only_products_on_the_ellipsoid_are_warned_of(cli, tmp_path, make):
    for kind in ("GEC", "GEO") if make is made.capella else ("GEC_B", "GTC_B"):
        found = cli("prepare", make(tmp_path / kind, COUNTS, kind=kind), "-o", tmp_path / f"{kind}.tif")
        assert any("ellipsoid" in line for line in found["notes"]) == kind.startswith("GEC")


@pytest.mark.parametrize("make", [made.capella, made.cosmo])
def test_geocoded_beta0_and_gamma0_use_the_middle_incidence(prepared, tmp_path, make):
    product = make(tmp_path, COUNTS)
    np.testing.assert_allclose(prepared(product, "--calibration", "beta0"), 2e-6 * SQUARES, rtol=1e-5)
    np.testing.assert_allclose(prepared(product, "--calibration", "gamma0"), 1e-6 * SQUARES / 0.75**0.5, rtol=1e-5)


def test_a_scene_prepared_beside_its_product_under_a_like_name_is_a_scene(cli, tmp_path):
    product = made.cosmo(tmp_path, COUNTS)
    cli("prepare", product, "-o", scene := product.with_suffix(".tif"))
    for path in product, tmp_path:
        cli("prepare", path, "--speckle", "none", "-o", scene, "--overwrite")
    np.testing.assert_allclose(sc.read_scene(scene).to_numpy()[0], 1e-6 * SQUARES, rtol=1e-5)


def test_an_output_never_replaces_a_products_own_file(cli, tmp_path):
    tiff = made.capella(tmp_path, COUNTS)
    assert tiff.name in cli.refuses("prepare", next(tmp_path.glob("*.json")), "-o", tiff, "--overwrite")
    np.testing.assert_array_equal(read_raster(tiff), COUNTS)
