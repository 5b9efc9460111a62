"""Sentinel-1's satellites, modes, layouts and noise."""

import shutil
import zipfile

import numpy as np
import pytest

import sarcover as sc
from tests.products import made
from tests.products.flight import Flight
from tests.samples import read_raster, speckle

FLIGHT = Flight(shape=(120, 200))
PLAIN = "--dem", "none", "--speckle", "none"


def sigma0(counts, line, pixel, noise=0.0):
    return (counts**2 - noise) / made.sigma_amplitude(line, pixel) ** 2


def at(path, line, pixel):
    return made.value_at(path, *FLIGHT.ground(line, pixel))


def replace_in(root, pattern, old, new):
    for file in root.glob(pattern):
        file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def product(tmp_path):
    return made.sentinel1(tmp_path, FLIGHT)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.tif"


@pytest.mark.parametrize(
    ("mission", "mode", "named", "bands"),
    [("S1A", "IW", "IW", "VV VH"), ("S1B", "EW", "EW", "HH HV"), ("S1C", "S3", "SM", "HH"), ("S1D", "IW", "IW", "VH")],
)
def test_every_satellite_and_mode_is_read(cli, tmp_path, out, mission, mode, named, bands):
    counts = dict(zip(bands.split(), (200, 100), strict=False))
    product = made.sentinel1(tmp_path, FLIGHT, counts, mission, mode)
    found = cli("info", product)
    assert (found["mission"], found["mode"], found["polarisations"]) == (f"Sentinel-1{mission[2]}", named, [*counts])
    assert cli("prepare", product, *PLAIN, "-o", out)["bands"] == [*counts]
    noise = 1000 if named == "SM" else 1500
    assert at(out, 60, 150) == pytest.approx([sigma0(own, 60, 150, noise) for own in counts.values()], rel=1e-3)


def from_a_mac(root):
    with zipfile.ZipFile(path := made.zipped(root), "a") as archive:
        for name in archive.namelist():
            folder, _, file = name.rstrip("/").rpartition("/")
            archive.writestr(f"__MACOSX/{folder}/._{file}", b"\0\5\26\7")
        archive.writestr(f"{root.name}/.DS_Store", b"\0")
    return path


LAYOUTS = {
    "folder": lambda root: root,
    "renamed folder": lambda root: root.rename(root.with_name("로마 1")),
    "folder above": lambda root: root.parent,
    "manifest": lambda root: root / "manifest.safe",
    "zip": made.zipped,
    "zip with no suffix": lambda root: made.zipped(root, root.with_name("$value")),
    "zip with a copy's name": lambda root: made.zipped(root, root.with_name("rome {1} (2).ZIP")),
    "zip of the contents": lambda root: shutil.make_archive(root.with_name("contents"), "zip", root),
    "macOS zip": from_a_mac,
}


@pytest.mark.parametrize(("layout", "cloud"), [*((name, False) for name in LAYOUTS), ("folder", True), ("zip", True)])
def test_every_layout_gives_the_same_values(cli, tmp_path, out, layout, cloud):
    path = LAYOUTS[layout](made.sentinel1(tmp_path / "download", FLIGHT, cloud=cloud))
    assert cli("prepare", path, *PLAIN, "-o", out)["bands"] == ["VV", "VH"]
    assert at(out, 30, 50) == pytest.approx([sigma0(200, 30, 50, 1000), sigma0(100, 30, 50, 1000)], rel=1e-3)


def test_one_measurement_file_gives_its_own_polarisation(cli, product, out, monkeypatch):
    next(product.glob("annotation/calibration/calibration-*-vv-*")).unlink()
    monkeypatch.chdir(product / "measurement")
    assert cli("prepare", next(product.glob("measurement/*-vh-*")).name, *PLAIN, "-o", out)["bands"] == ["VH"]
    assert at(out, 30, 50) == pytest.approx([sigma0(100, 30, 50, 1000)], rel=1e-3)


def test_bands_are_chosen_and_ordered(cli, product, out):
    assert "VV" in cli.refuses("prepare", product, *PLAIN, "--bands", "HH", "-o", out)
    assert cli("prepare", product, *PLAIN, "--bands", "vh,vv", "--no-denoise", "-o", out)["bands"] == ["VH", "VV"]
    assert at(out, 30, 50) == pytest.approx([sigma0(100, 30, 50), sigma0(200, 30, 50)], rel=1e-3)


def test_bands_are_chosen_by_number(cli, product, out):
    assert cli("prepare", product, *PLAIN, "--bands", "2", "-o", out)["bands"] == ["VH"]


@pytest.mark.parametrize("calibration", ["beta0", "gamma0"])
def test_other_calibrations_use_their_own_tables(cli, product, out, calibration):
    cli("prepare", product, *PLAIN, "--calibration", calibration, "-o", out)
    cosine = np.cos(np.radians(FLIGHT.incidence(*FLIGHT.ground(30, 50))))
    expected = {"beta0": (200**2 - 1000) / made.BETA_AMPLITUDE**2, "gamma0": sigma0(200, 30, 50, 1000) / cosine}
    assert at(out, 30, 50)[0] == pytest.approx(expected[calibration], rel=1e-3)
    assert sc.read_scene(out).calibration == calibration


@pytest.mark.parametrize(("ipf", "noise"), [(2.71, 1000), (3.4, 1500)])
def test_noise_tables_hold_past_their_ends(cli, tmp_path, out, ipf, noise):
    cli("prepare", made.sentinel1(tmp_path, FLIGHT, {"VV": 60}, ipf=ipf), *PLAIN, "-o", out)
    assert at(out, 116, 196) == pytest.approx([sigma0(60, 116, 196, noise)], rel=1e-3)


@pytest.mark.parametrize(("ipf", "power"), [(2.36, 2), (2.3, 1)])
def test_the_oldest_noise_tables_are_scaled(cli, tmp_path, out, ipf, power):
    product = made.sentinel1(tmp_path, FLIGHT, {"VV": 60}, ipf=ipf, noise=1000 / 75088.7 / made.BETA_AMPLITUDE**power)
    cli("prepare", product, *PLAIN, "-o", out)
    assert at(out, 60, 100) == pytest.approx([sigma0(60, 60, 100, 1000)], rel=1e-3)


@pytest.mark.parametrize("name", ["none", "lee-sigma"])
def test_water_below_the_noise_stays_valid(tmp_path, name):
    product = made.sentinel1(tmp_path, FLIGHT, {"VH": np.sqrt(speckle(np.full(FLIGHT.shape, 1000.0)))})
    kept, removed = (sc.prepare(product, dem="none", speckle=name, denoise=own).to_numpy() for own in (False, True))
    np.testing.assert_array_equal(np.isnan(removed), np.isnan(kept))
    assert np.nanmin(removed) == pytest.approx(1e-5)
    assert np.nanmean(removed) < 0.2 * np.nanmean(kept)


def test_noise_is_not_removed_twice(cli, product, out):
    replace_in(product, "annotation/*.xml", ">false<", ">true<")
    cli("prepare", product, *PLAIN, "-o", out)
    assert at(out, 30, 50)[1] == pytest.approx(sigma0(100, 30, 50), rel=1e-3)


@pytest.mark.parametrize(
    ("ipf", "flags", "removed"), [(2.71, (), True), (2.71, ("--no-denoise",), False), (3.4, (), False)]
)
def test_border_noise_goes_and_dark_water_at_the_edge_stays(cli, tmp_path, out, ipf, flags, removed):
    power = np.full(FLIGHT.shape, 200.0**2)
    power[:, 170:], power[:, :20], power[:12] = 1100, 60, 60
    counts = np.sqrt(speckle(power))
    counts[:, :5] = 0
    product = made.sentinel1(tmp_path, FLIGHT, {"VV": counts, "VH": 100}, ipf=ipf)
    cli("prepare", product, *PLAIN, *flags, "-o", out)
    assert np.isnan(at(out, 60, 2)[0])
    for place in (60, 12), (60, 17), (6, 100), (6, 190):
        assert np.isnan(at(out, *place)).tolist() == [removed] * 2
    for place in (60, 22), (15, 100), (60, 180), (60, 197), (117, 190):
        assert (at(out, *place) > 0).all()


def test_a_listed_polarisation_that_is_absent_is_skipped(cli, product, out):
    next(product.glob("measurement/*-vv-*")).unlink()
    found = cli("prepare", product, *PLAIN, "-o", out)
    assert found["bands"] == ["VH"]
    assert any("VV" in line and "skipped" in line for line in found["notes"])
    assert at(out, 30, 50) == pytest.approx([sigma0(100, 30, 50, 1000)], rel=1e-3)


@pytest.mark.parametrize(
    "part", ["annotation/", "annotation/calibration/calibration-", "annotation/calibration/noise-"]
)
def test_any_other_missing_file_is_named(cli, product, out, part):
    (file := next(product.glob(f"{part}*-vh-*"))).unlink()
    assert file.relative_to(product).as_posix() in cli.refuses("prepare", made.zipped(product), *PLAIN, "-o", out)
    assert not out.exists()


def test_no_noise_file_is_needed_without_denoising(cli, product, out):
    for file in product.glob("annotation/calibration/noise-*"):
        file.unlink()
    cli("prepare", product, *PLAIN, "--no-denoise", "-o", out)
    assert at(out, 30, 50)[1] == pytest.approx(sigma0(100, 30, 50), rel=1e-3)


def test_a_truncated_zip_is_refused(cli, product, out):
    path = made.zipped(product)
    path.write_bytes(path.read_bytes()[:-500])
    assert "truncated" in cli.refuses("prepare", path, *PLAIN, "-o", out)
    assert "truncated" in cli.refuses("info", path)


def test_a_download_that_is_no_product_is_explained(cli, tmp_path, out):
    path = made.zipped(root := made.sentinel1(tmp_path / "order", FLIGHT))
    assert "Unpack" in cli.refuses("prepare", shutil.make_archive(tmp_path / "a", "gztar", root), *PLAIN, "-o", out)
    shutil.rmtree(root)
    for holder in path.parent, made.zipped(path.parent):
        assert path.name in cli.refuses("prepare", holder, *PLAIN, "-o", out)
    path.write_text('{"detail": "Unauthorized"}')
    assert "download may have failed" in cli.refuses("prepare", path, *PLAIN, "-o", out)


def test_a_truncated_image_is_refused(cli, product, out):
    file = next(product.glob("measurement/*-vh-*"))
    file.write_bytes(file.read_bytes()[:30_000])
    assert file.name in cli.refuses("prepare", product, *PLAIN, "-o", out)
    assert not out.exists()


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("part", ["measurement/", "calibration-"])
def test_corrupt_bytes_inside_a_zip_are_refused(cli, tmp_path, out, part, method):
    root = made.sentinel1(tmp_path, FLIGHT, {"VV": np.sqrt(speckle(np.full(FLIGHT.shape, 200.0**2)))})
    with zipfile.ZipFile(path := tmp_path / "product.zip", "w", method) as archive:
        for file in root.rglob("*.*"):
            archive.write(file, file.relative_to(tmp_path))
        entry = next(entry for entry in archive.infolist() if part in entry.filename)
    content = bytearray(path.read_bytes())
    content[entry.header_offset + 30 + len(entry.filename) + entry.compress_size // 2] ^= 0x10
    path.write_bytes(content)
    assert "damaged" in cli.refuses("prepare", path, *PLAIN, "-o", out)
    assert not out.exists()


@pytest.mark.parametrize(
    ("pattern", "old", "new", "said"),
    [
        ("manifest.safe", "</x>", "", "manifest.safe"),
        ("annotation/*-vv-*", "</product>", "", "grd-vv"),
        ("annotation/*-vv-*", "azimuthTimeInterval", "other", "azimuthTimeInterval"),
        ("annotation/*-vv-*", "<numberOfLines>120", "<numberOfLines>121", "121 x 200"),
        ("annotation/calibration/cal*-vh-*", "<sigmaNought>", "<sigmaNought>nan ", "sigmaNought"),
        ("annotation/calibration/noise*-vh-*", "<noiseRangeLut>", "<noiseRangeLut>1 ", "noiseRangeLut"),
    ],
)
def test_malformed_metadata_is_named(cli, product, out, pattern, old, new, said):
    replace_in(product, pattern, old, new)
    assert said in cli.refuses("prepare", product, *PLAIN, "-o", out)


def test_slc_is_refused_by_name(cli, tmp_path, out):
    message = cli.refuses("prepare", made.zipped(made.sentinel1(tmp_path, FLIGHT, kind="SLC")), *PLAIN, "-o", out)
    assert "single-look complex (SLC)" in message
    assert "GRD" in message


@pytest.mark.parametrize(("aoi", "said"), [("13,42,13.1,42.1", "outside the footprint"), ("41,12,43,13", "Longitude")])
def test_an_area_outside_the_footprint_is_refused(cli, product, out, aoi, said):
    assert said in cli.refuses("prepare", product, *PLAIN, "--aoi", aoi, "-o", out)


def test_radar_geometry_needs_a_dem_or_an_explicit_none(cli, product, out):
    assert "--dem none" in cli.refuses("prepare", product, "-o", out)
    assert any("off by up to" in line for line in cli("prepare", product, *PLAIN, "-o", out)["notes"])


def test_the_block_size_changes_no_value(cli, tmp_path):
    product = made.sentinel1(tmp_path, FLIGHT, {"VV": np.sqrt(speckle(np.full(FLIGHT.shape, 200.0**2)))}, ipf=2.71)
    for size in 64, 512:
        cli("prepare", product, "--dem", "none", "--block-size", size, "-o", tmp_path / f"{size}.tif")
    np.testing.assert_allclose(read_raster(tmp_path / "64.tif"), read_raster(tmp_path / "512.tif"), rtol=1e-3)
