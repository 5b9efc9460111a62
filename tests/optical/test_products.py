import shutil
import tarfile

import h5py
import numpy as np
import pytest

from sarcover.core.errors import InputError
from sarcover.io.raster_file import open_stored
from sarcover.sensors.optical.reading import describe, is_optical, read_optical
from tests.optical import made
from tests.optical.made import CLOUD, FILL, LANDSAT, PLANET, counts, holds, write, zipped

FIELDS = "HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields"
KELVIN = (counts(1) + 42_000) * 0.00341802 + 149


def said(notes, text):
    return any(text in note for note in notes)


def test_planetscope_from_any_of_its_forms(tmp_path):
    image = made.planetscope(tmp_path / "order" / "PSScene")
    write(image.with_name(image.stem + "_labels.tif"), CLOUD.astype(np.int16))
    forms = image, open_stored(image), image.parent, zipped(tmp_path / "order"), *image.parent.glob("*.xml")
    for source in *forms, [*image.parent.glob("*_clip.*")]:
        optical = read_optical(source)
        assert is_optical(source)
        holds(optical, counts(8) / 1e4, FILL | CLOUD)
        assert (optical.clouded(optical.grid.window) == CLOUD).all()
    assert optical.colour_bands() == [5, 3, 1]
    assert not is_optical(image.with_name(image.stem + "_labels.tif"))
    described = describe(optical)
    assert (described["valid_pixels"], described["clouded_pixels"]) == ((~FILL & ~CLOUD).sum(), CLOUD.sum())


def test_each_planetscope_scene_takes_its_own_mask(tmp_path, notes):
    made.planetscope(tmp_path)
    other = made.planetscope(tmp_path, "AnalyticMS_SR", 4, PLANET.replace("0305", "0306"), CLOUD[:, ::-1])
    holds(optical := read_optical(other), counts(4) / 1e4, FILL | CLOUD[:, ::-1])
    assert optical.raster.names == ["blue", "green", "red", "nir"]
    with pytest.raises(InputError, match="several PlanetScope scenes"):
        read_optical(tmp_path)
    next(tmp_path.glob("*0306*udm2*")).unlink()
    holds(read_optical(other), counts(4) / 1e4, FILL)
    assert said(notes, "no UDM2 mask")


def test_a_renamed_planetscope_scene(tmp_path):
    image = made.planetscope(tmp_path / "a").rename(tmp_path / "a" / "city.tif")
    holds(read_optical(image), counts(8) / 1e4, FILL | CLOUD)
    mask = next(image.parent.glob("*udm2*")).rename(tmp_path / "m.tif")
    holds(read_optical(image, mask=mask), counts(8) / 1e4, FILL | CLOUD)


def test_radiance_is_converted_or_refused(tmp_path, notes):
    image = made.planetscope(tmp_path, "AnalyticMS_8b")
    holds(read_optical(image), counts(8) * np.arange(1, 9)[:, None, None] * 1e-5, FILL | CLOUD)
    assert said(notes, "top of the atmosphere")
    next(tmp_path.glob("*.xml")).unlink()
    with pytest.raises(InputError, match="holds radiance"):
        read_optical(image)
    made.planetscope(tmp_path)
    holds(read_optical(tmp_path), counts(8) / 1e4, FILL | CLOUD)


def test_a_mask_is_no_image(tmp_path):
    made.planetscope(tmp_path)
    made.landsat(tmp_path)
    for mask in tmp_path / f"{PLANET}_udm2_clip.tif", tmp_path / f"{LANDSAT}_QA_PIXEL.TIF":
        with pytest.raises(InputError, match="is a cloud mask"):
            read_optical(mask)


def test_prisma(tmp_path, notes):
    (folder := tmp_path / "scene").mkdir()
    path = made.prisma(folder / made.PRISMA)
    with h5py.File(path, "r+") as root:
        root[f"{FIELDS}/VNIR_Cube"][8, 10:12, 4] = 65535
        root[f"{FIELDS}/VNIR_PIXEL_L2_ERR_MATRIX"][8, 10:12, 4] = 3
        root[f"{FIELDS}/SWIR_PIXEL_L2_ERR_MATRIX"][:, 5] = 1
        root[f"{FIELDS}/SWIR_PIXEL_L2_ERR_MATRIX"][20, :, 7] = 1
    swir = [nm for nm in made.SWIR_NM if 980 < nm < 2450 and not (1340 < nm < 1460 or 1790 < nm < 1960 or nm == 2290)]
    wavelengths = sorted([*made.VNIR_NM[2:], *swir])
    for source in path, zipped(folder), shutil.copy(path, tmp_path / "renamed.h5"):
        optical = read_optical(source)
        assert is_optical(source)
        assert [band.wavelength_nm for band in optical.bands] == pytest.approx(wavelengths)
        holds(optical, made.sloping(wavelengths), FILL | made.patch((20, 21), (7, 8)), atol=2e-5)
    assert (optical.kind, optical.grid.crs.to_epsg()) == ("hyperspectral", 32720)
    assert optical.grid.transform[:6] == (30, 0, made.WEST, 0, -30, made.NORTH)
    assert said(notes, "2 in the spectrometers' overlap")
    assert said(notes, "1 empty")


@pytest.mark.parametrize("level", ["L1", "L2B", "L2C"])
def test_other_prisma_levels_are_named(tmp_path, level):
    with pytest.raises(InputError, match=f"PRISMA {level} product"):
        read_optical(made.prisma(tmp_path / "cube.he5", level))


def test_damaged_prisma_files(tmp_path):
    path, other = made.prisma(tmp_path / made.PRISMA), made.prisma(tmp_path / "other.he5")
    with h5py.File(path, "r+") as root:
        del root[FIELDS]
        root[FIELDS] = h5py.ExternalLink(other, FIELDS)
    with pytest.raises(InputError, match="no VNIR_Cube of its own"):
        read_optical(path)
    with h5py.File(other, "r+") as root:
        root.attrs["Product_LRcorner_easting"] += 3000
    with pytest.raises(InputError, match="corners span 24 x 130"):
        read_optical(other)
    path.write_bytes(other.read_bytes()[:9000])
    with pytest.raises(InputError, match="truncated"):
        read_optical(path)


def test_landsat_from_any_of_its_forms(tmp_path):
    folder = (image := made.landsat(tmp_path / "scene")).parent
    write(folder / f"{LANDSAT}_SR_B4.TIF", counts(1), pixel_m=30)
    with tarfile.open(tmp_path / "scene.tar", "w") as archive:
        archive.add(folder, ".")
    for source in image, folder, folder / f"{LANDSAT}_MTL.txt", zipped(folder), tmp_path / "scene.tar":
        optical = read_optical(source)
        assert is_optical(source)
        holds(optical, KELVIN, FILL | CLOUD)
        assert (optical.clouded(optical.grid.window) == CLOUD).all()
        assert optical.bands[0].quantity == "temperature"
    (tmp_path / "scene.tar").write_bytes((tmp_path / "scene.tar").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged tar"):
        read_optical(tmp_path / "scene.tar")


def test_landsat_with_files_renamed_or_missing(tmp_path, notes):
    image = made.landsat(tmp_path / "a")
    holds(read_optical(shutil.copy(image, tmp_path)), KELVIN, FILL)
    assert said(notes, "no QA_PIXEL")
    renamed = image.rename(image.with_name("heat.tif"))
    for source in renamed, renamed.parent:
        holds(read_optical(source), KELVIN, FILL | CLOUD)
    assert not is_optical(write(renamed.with_name("radar.tif"), counts(1), pixel_m=30))
    renamed.unlink()
    with pytest.raises(InputError, match=r"ST_B10\.TIF is not beside it"):
        read_optical(image.parent)
    made.landsat(tmp_path / "b", "L2SR")
    with pytest.raises(InputError, match="L2SR product, which has no surface temperature"):
        read_optical(tmp_path / "b")


def test_landsat_never_borrows_another_days_mask(tmp_path):
    made.landsat(tmp_path).rename(later := tmp_path / f"{LANDSAT.replace('20240305', '20240321')}_ST_B10.TIF")
    holds(read_optical(later), KELVIN, FILL)


def test_kelvin_is_not_converted_twice(tmp_path):
    holds(read_optical(write(tmp_path / f"{LANDSAT}_ST_B10_kelvin.tif", KELVIN.astype(np.float32))), KELVIN)
    holds(read_optical(write(tmp_path / "export.tif", counts(1) + np.float32(42_000), ["ST_B10"])), KELVIN)


def test_landsat_reflectance_takes_the_level_2_scale(tmp_path):
    made.landsat(tmp_path, "L2SR")
    numbers, product = counts(2) + 9000, LANDSAT.replace("L2SP", "L2SR")
    files = [write(tmp_path / f"{product}_SR_B{band}.TIF", numbers[band - 4], pixel_m=30) for band in (5, 4)]
    holds(optical := read_optical(files), numbers * 2.75e-5 - 0.2, FILL | CLOUD)
    assert [band.wavelength_nm for band in optical.bands] == [655, 865]


def test_the_real_landsat_sample(real_data, tmp_path):
    folder = real_data / "products" / "landsat"
    for source in folder, *folder.glob("*_MTL.*"), *folder.glob("*ST_B10.TIF"):
        kelvin = read_optical(source).to_numpy()
        assert np.isfinite(kelvin).sum() == 21_323
        assert np.nanmean(kelvin, dtype=float) == pytest.approx(308.3474, abs=5e-5)
    shutil.copy(next((real_data / "products" / "planetscope").glob("*.xml")), tmp_path)
    image = write(tmp_path / "20230217_080024_64_24a3_3B_AnalyticMS_8b_clip.tif", counts(8))
    np.testing.assert_allclose(read_optical(image).to_numpy()[0], counts(8)[0] * 2.8345817e-5, rtol=1e-6)


def test_sentinel2_product(tmp_path):
    root = tmp_path / "S2B_MSIL2A_20240305T141709_N0510_R010_T20JLL_20240305T190000.SAFE"
    data, fine, coarse = root / "GRANULE" / "L2A_T20JLL" / "IMG_DATA", counts(2) + 1000, counts(1, 1, (12, 15)) + 1000
    classes = np.where(FILL, 0, np.where(made.patch((10, 14), (6, 12)), 9, 4)).astype(np.uint8)[::2, ::2]

    def band(name, values, pixel_m):
        path = data / f"R{pixel_m}m" / f"T20JLL_20240305T141709_{name}_{pixel_m}m.jp2"
        return write(path, values, pixel_m=pixel_m, driver="JP2OpenJPEG", quality=100, reversible=True)

    files = [band("B11", coarse, 20), band("B04", fine[0], 10), band("B08", fine[1], 10)]
    band("B04", coarse, 20)
    band("SCL", classes, 20)
    expected = np.concatenate([fine, coarse.repeat(2, 1).repeat(2, 2)]) / 1e4 - 0.1
    missing = (classes != 4).repeat(2, 0).repeat(2, 1)
    for source in root, files:
        holds(read_optical(source), expected, missing)
    offsets = "".join(f'<BOA_ADD_OFFSET band_id="{index}">-{index}00</BOA_ADD_OFFSET>' for index in range(13))
    (root / "MTD_MSIL2A.xml").write_text(f"<product>{offsets}</product>")
    for source in root, zipped(root), root / "MTD_MSIL2A.xml", files:
        assert is_optical(source)
        holds(optical := read_optical(source), expected + np.reshape([0.07, 0.03, -0.01], (3, 1, 1)), missing)
        assert optical.raster.names == ["B04", "B08", "B11"]


def test_landsat_takes_the_scale_that_its_metadata_states(tmp_path):
    image, side = made.landsat(tmp_path), tmp_path / f"{LANDSAT}_MTL.txt"
    side.write_text("GROUP = LEVEL2_SURFACE_TEMPERATURE_PARAMETERS\r\n TEMPERATURE_ADD_BAND_ST_B10 = 150.0\r\n")
    holds(read_optical(image), KELVIN + 1, FILL | CLOUD)
    side.write_text("")
    with pytest.raises(InputError, match=r"MTL\.txt .* has no GROUP"):
        read_optical(image)


def test_a_link_in_a_tar_is_not_followed(tmp_path):
    image = made.landsat(tmp_path / "outside")
    with tarfile.open(tmp_path / "scene.tar", "w") as archive:
        link = tarfile.TarInfo(image.name)
        link.type, link.linkname = tarfile.SYMTYPE, str(image)
        archive.addfile(link)
    with pytest.raises(InputError, match="holds no optical image"):
        read_optical(tmp_path / "scene.tar")


def test_what_is_only_named_after_a_landsat_band_is_not_rescaled(tmp_path):
    for name, values in {
        f"{LANDSAT}_ST_B10_celsius.tif": (counts(1) // 200).astype(np.int16),
        f"{LANDSAT}_ST_B10_classes.tif": counts(1) % 3 + 1,
        "ndvi_SR_B5_SR_B4.tif": counts(1).astype(np.int16),
        "L9_SR_B2_SR_B3_SR_B4.tif": counts(3),
    }.items():
        assert not is_optical(write(tmp_path / name, values, pixel_m=30)), name


def test_other_rasters_beside_a_landsat_product_are_not_its_temperature(tmp_path):
    band = made.landsat(tmp_path)
    assert not is_optical(write(tmp_path / "other.tif", counts(1) + 42_000, pixel_m=30))
    band.unlink()
    assert not is_optical(
        write(tmp_path / "atlas.tif", np.where(CLOUD, 11100, 50000)[None].astype(np.uint16), pixel_m=30)
    )
    (tmp_path / f"{LANDSAT}_QA_PIXEL.TIF").unlink()
    assert not is_optical(write(tmp_path / "iceye.tif", counts(1) + 42_000, pixel_m=3))


def test_four_unnamed_bands_take_the_mask_that_bears_their_name(tmp_path):
    write(tmp_path / "planet_udm2.tif", made.udm2())
    assert np.isnan(read_optical(write(tmp_path / "planet.tif", counts(4))).to_numpy()[0][CLOUD]).all()
