import pickle

import numpy as np
import pytest
import rasterio

import sarcover as sc
from sarcover.core.errors import InputError, SettingError
from sarcover.core.window import Window
from sarcover.io.stored import StoredArray, StoredBand
from sarcover.sensors.optical.reading import is_optical, read_optical
from tests.optical.made import CLOUD, FILL, SHAPE, counts, holds, patch, sloping, write, zipped

COLOURS = ["Blue", "Green", "Red", "NIR"]
SENTINEL2 = ["B1", "B2", "B3", "B4", "B5", "B6", "B7", "B8", "B8A", "B9", "B11", "B12"]


def envi(path, cube, interleave="bsq", **fields):
    cube.transpose({"bsq": (0, 1, 2), "bil": (1, 0, 2), "bip": (1, 2, 0)}[interleave]).astype(">i2").tofile(path)
    fields = dict(zip(("bands", "lines", "samples"), cube.shape, strict=True)) | {"interleave": interleave} | fields
    lines = [
        f"{key.replace('_', ' ')} = " + ("{\n" + ",\n ".join(map(str, value)) + "}" if np.ndim(value) else str(value))
        for key, value in ({"data_type": 2, "byte_order": 1} | fields).items()
    ]
    path.with_suffix(".hdr").write_text("\n".join(["ENVI", *lines, ""]))
    return path.with_suffix(".hdr")


def scaled(path, scale, offset):
    with rasterio.open(path, "r+") as dataset:
        dataset.scales, dataset.offsets = [scale] * dataset.count, [offset] * dataset.count
    return path


def test_every_storage_gives_the_same_reflectance(tmp_path, notes):
    numbers = counts(4) * ~FILL
    truth = numbers / 1e4
    for source in (
        write(tmp_path / "counts.tif", numbers, COLOURS),
        write(tmp_path / "floats.tif", truth.astype(np.float32)),
        write(tmp_path / "float_counts.tif", numbers.astype(np.float64)),
        write(tmp_path / "filled.tif", np.where(FILL, -9999, numbers.astype(np.int16))),
        scaled(write(tmp_path / "tagged.tif", (numbers * 2 + 2000) * ~FILL), 5e-5, -0.1),
        write(tmp_path / "baseline.tif", (numbers + 1000) * ~FILL, tags={"PROCESSING_BASELINE": "05.10"}),
        np.where(FILL, np.inf, truth),
        list(numbers),
    ):
        holds(optical := read_optical(source), truth, FILL)
        assert {band.quantity for band in optical.bands} == {"reflectance"}
    assert any("counts.tif was taken as reflectance times 10,000" in note for note in notes)
    holds(read_optical(tmp_path / "counts.tif", nodata="None"), truth)


@pytest.mark.parametrize(
    "values", [(counts(3) // 24).astype(np.uint8), (counts(4) // 24).astype(np.uint8), counts(5) / 1e3 - 3, counts(1)]
)
def test_unknown_scales_are_kept(tmp_path, values):
    holds(optical := read_optical(write(tmp_path / "image.tif", values)), values)
    assert optical.bands[0].quantity == "value"


def test_true_alpha_is_a_mask(tmp_path):
    picture = (counts(4) // 24).astype(np.uint8)
    picture[3] = 255 * ~CLOUD
    holds(optical := read_optical(write(tmp_path / "picture.tif", picture)), picture[:3], CLOUD)
    assert optical.colour_bands() == [0, 1, 2]


@pytest.mark.parametrize(
    ("names", "expected", "red"),
    [
        (SENTINEL2, ["B01", "B02", "B03"], 3),
        (["B2", "B3", "B4", "B8"], ["B02", "B03", "B04"], 2),
        (["red", "green", "blue", "nir"], ["red", "green", "blue"], 0),
        (["490 nm", "560 nm", "Band 3 (0.665 um)"], ["b1", "b2", "b3"], 2),
        ([""] * 12, ["b1", "b2", "b3"], 3),
        (["B1", "B2", "B3", "B4", "B5", "B6", "B7", "B8"], ["b1", "b2", "b3"], None),
        (["ndvi", "same", "same"], ["ndvi", "b2", "b3"], None),
    ],
)
def test_band_names(tmp_path, names, expected, red):
    optical = read_optical(path := write(tmp_path / "image.tif", counts(len(names)), names))
    assert optical.raster.names[:3] == expected
    assert (optical.colour_bands() or [None])[0] == red
    assert is_optical(path) == (red is not None and any(names))


def test_radar_and_maps_are_not_optical(tmp_path):
    power, grey = counts(2).astype(np.float32), (counts(3) // 24).astype(np.uint8)
    sc.read_scene(power).write(tmp_path / "written.tif")
    (tmp_path / "text.tif").write_text("no image")
    for source in (
        write(tmp_path / "S2_site_vv.tif", power, ["VV", "VH"], {"wavelength": "0.69"}),
        write(tmp_path / "cband.tif", power[:1], tags={"wavelength": "5.55", "wavelength_units": "cm"}),
        write(tmp_path / "metres.tif", power[:1], tags={"wavelength": "0.0555"}),
        write(tmp_path / "pauli.tif", grey, ["Red", "Green", "Blue"]),
        write(tmp_path / "pauli_floats.tif", grey.astype(np.float32), ["Red", "Green", "Blue"]),
        write(tmp_path / "biomass.tif", power[:1], tags={"wavelength": "0.69", "polarisation": "HH"}),
        write(tmp_path / "S1A_vv_monthly.tif", counts(12), [f"B{month:02}" for month in range(1, 13)]),
        envi(tmp_path / "s1.img", power, wavelength="{1.0, 2.0}", wavelength_units="Unknown"),
        write(tmp_path / "scene_B2.tif", power[:1]),
        write(tmp_path / "scl.tif", grey[:1] // 30),
        write(tmp_path / "series.tif", counts(12)),
        *(tmp_path / name for name in ("written.tif", "text.tif", "absent.tif")),
        tmp_path,
        power,
    ):
        assert not is_optical(source), source


def test_layers_beside_the_bands(tmp_path):
    layers = np.concatenate([counts(12), [0 * CLOUD, np.where(CLOUD, 8, 5)]]).astype(np.uint16)
    holds(read_optical(write(tmp_path / "export.tif", layers, [*SENTINEL2, "QA60", "SCL"])), counts(12) / 1e4, CLOUD)


def test_band_files_are_joined_on_the_finest_grid(tmp_path):
    folder, coarse = tmp_path / "bands", counts(1, 1, (12, 15))
    files = [write(folder / "city_swir1.tif", coarse, pixel_m=6), write(folder / "city_red.tif", counts(1))]
    for source in files, folder, zipped(folder):
        holds(optical := read_optical(source), np.concatenate([counts(1), coarse.repeat(2, 1).repeat(2, 2)]) / 1e4)
        assert optical.raster.names == ["red", "swir1"]
        assert is_optical(source)
    with pytest.raises(InputError, match="hold the same bands"):
        read_optical([*files, write(tmp_path / "town_red.tif", counts(1))])
    with pytest.raises(InputError, match="not of the same ground"):
        read_optical([*files, write(tmp_path / "nir.tif", counts(1), crs="EPSG:32620")])


def test_choosing_and_naming_bands():
    holds(chosen := read_optical(counts(4), bands="4, 2"), counts(4)[[3, 1]] / 1e4)
    assert chosen.raster.names == ["b4", "b2"]
    assert read_optical(counts(4), bands=COLOURS).colour_bands("false") == [3, 2, 1]
    for options in {"bands": "b9"}, {"kind": "sar"}, {"nodata": "blank"}:
        with pytest.raises(SettingError):
            read_optical(counts(4), **options)


def test_masks_say_what_their_values_mean(tmp_path):
    image, cloud = write(tmp_path / "image.tif", counts(4)), CLOUD.astype(np.uint8)
    for mask in (
        CLOUD,
        write(tmp_path / "clouds.tif", cloud * 255, nodata=0),
        write(tmp_path / "clear.tif", 1 - cloud),
        write(tmp_path / "cloud_free.tif", (1 - cloud).astype(np.float32)),
        write(tmp_path / "quality.tif", np.where(CLOUD, 22280, 21824).astype(np.uint16)),
    ):
        holds(optical := read_optical(image, mask=mask), counts(4) / 1e4, CLOUD)
        assert (optical.clouded(optical.grid.window) == CLOUD).all()
    for mask, cause in (
        (write(tmp_path / "mask.tif", cloud), "does not say whether"),
        (write(tmp_path / "cloud_classes.tif", cloud + 4), "holds 4, 5"),
        (write(tmp_path / "far_cloud.tif", cloud, crs="EPSG:32620"), "does not overlap"),
        (CLOUD[:5], "5 x 30"),
        (image, "has 4 bands"),
    ):
        with pytest.raises(InputError, match=cause):
            read_optical(image, mask=mask)


@pytest.mark.parametrize(("interleave", "units"), [("bsq", "Nanometers"), ("bil", "Micrometers"), ("bip", None)])
def test_envi_cubes(tmp_path, notes, interleave, units):
    wavelengths = np.arange(400, 2500, 35)
    cube = np.rint(sloping(wavelengths) * 20_000)
    cube[7], cube[9], cube[:, FILL], cube[12, 9, 9] = 0, -5, -5, -5
    stated = {"wavelength": wavelengths if units == "Nanometers" else wavelengths / 1000}
    stated |= {"bbl": [1, 0, *[1] * 58], "data_ignore_value": -5, "reflectance_scale_factor": 20_000}
    header = envi(
        tmp_path / f"cube.{interleave}", cube, interleave, **stated, **{"wavelength_units": units} if units else {}
    )
    optical = read_optical(header)
    kept = [
        i
        for i, nm in enumerate(wavelengths)
        if i not in (1, 7, 9) and not (1340 <= nm <= 1460 or 1790 <= nm <= 1960 or nm >= 2450)
    ]
    assert is_optical(header)
    assert [(band.name, band.wavelength_nm) for band in optical.bands] == [(f"b{i + 1}", wavelengths[i]) for i in kept]
    holds(optical, sloping(wavelengths[kept]), FILL, atol=5e-5)
    assert any("1 marked bad, 10 absorbed by water vapour, 1 constant, 1 empty" in note for note in notes)


def test_what_is_written_reads_back_the_same(tmp_path, notes):
    cube = counts(9)
    cube[4] = 7
    for index, optical in enumerate(
        (
            read_optical(cube, kind="hyperspectral", mask=CLOUD),
            read_optical(counts(40), kind="optical"),
            read_optical(counts(5) - 3000.0),
        )
    ):
        optical.write(path := tmp_path / f"{index}.tif")
        notes.clear()
        again = pickle.loads(pickle.dumps(read_optical(path)))
        assert (again.kind, again.bands, notes) == (optical.kind, optical.bands, [])
        np.testing.assert_array_equal(again.to_numpy(), optical.to_numpy())
        assert is_optical(path)


class Counted(StoredArray):
    bands_read = 0

    def read_bands(self, window, order):
        self.bands_read += len(order)
        return super().read_bands(window, order)


def test_a_few_bands_cost_a_few_and_match_the_whole():
    wavelengths = np.arange(400, 1300, 5)
    cube = sloping(wavelengths)
    cube[40, 3, 3] = cube[60:70, 4, 4] = cube[0, 5, 5] = cube[:90, 6, 6] = np.nan
    stored = Counted(cube)
    stored.bands = tuple(StoredBand(tags={"wavelength": str(nm)}) for nm in wavelengths)
    optical, expected = read_optical(stored), sloping(wavelengths)
    expected[0, 5, 5] = expected[1, 5, 5]
    stored.bands_read = 0
    optical.valid.read(optical.grid.window)
    optical.picture()
    assert stored.bands_read < 30
    holds(optical, expected, patch((6, 7), (6, 7)))
    window = Window(2, 1, 9, SHAPE[1] - 4)
    for order in [40], [65, 3], [0, 0, 179]:
        np.testing.assert_array_equal(optical.selected(order).read(window), optical.raster.read(window)[order])


def test_one_bad_value_loses_a_multispectral_pixel():
    image = counts(4) / 1e4
    image[2, CLOUD] = np.nan
    holds(read_optical(image), image, CLOUD)
    holds(read_optical(np.full((40, *SHAPE), np.nan)), np.zeros((40, *SHAPE)), np.ones(SHAPE, bool))


def test_real_files(real_data):
    chips = [*real_data.glob("terramesh/*.tif"), *real_data.glob("sen1floods11/*.tif")]
    assert [path for path in chips if is_optical(path)] == [path for path in chips if "_S2" in path.name]
    path = real_data / "sen1floods11" / "Spain_7370579_S2Hand.tif"
    with rasterio.open(path) as dataset:
        holds(optical := read_optical(path), dataset.read() / 1e4)
    assert optical.colour_bands() == [3, 2, 1]


def test_faulty_envi_headers(tmp_path, notes):
    spaced = {"reflectance\N{NO-BREAK SPACE}scale_factor": 20_000}
    holds(read_optical(envi(tmp_path / "a.img", counts(4), wavelength=[500, 600, 700], **spaced)), counts(4) / 2e4)
    assert any("4 bands and 3 values of wavelength" in note for note in notes)
    with pytest.raises(InputError, match=r"scale factor of b\.img is 'ten'"):
        read_optical(envi(tmp_path / "b.img", counts(4), reflectance_scale_factor="ten"))


def test_zero_is_fill_in_kelvin_but_not_in_a_difference(tmp_path):
    for warm, missing in (300, FILL), (2, FILL & False):
        path = write(tmp_path / f"{warm}.tif", (warm * ~FILL[None]).astype(np.float32), tags={"units": "K"})
        assert np.array_equal(np.isnan(read_optical(path).to_numpy()[0]), missing)
