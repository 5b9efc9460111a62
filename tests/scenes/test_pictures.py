"""Pictures and raw files, mostly with no georeference."""

import numpy as np
import pytest
import rasterio
from PIL import Image

import sarcover as sc
from tests.samples import TRANSFORM, base_power, halves
from tests.scenes.inputs import QUICK, UNPLACED, accuracy, dual_power, grey, train

GREY = grey()
POWER = ((GREY + 0.5) / 256) ** 2


def save(path, mode):
    image = Image.fromarray(GREY)
    if mode == "P":
        # A palette that runs from white to black, so that the indices are not the greys.
        image = Image.fromarray(255 - GREY).convert("P")
        image.putpalette(np.arange(256, dtype=np.uint8)[::-1].repeat(3).tobytes())
    image.convert(mode).save(path, quality=95)
    return path


@pytest.mark.parametrize(
    "name", ["L.png", "RGB.png", "RGBA.png", "LA.png", "P.png", "L.bmp", "RGB.bmp", "P.bmp", "RGB.tif", "P.tif"]
)
def test_grey_in_any_mode_is_one_band(tmp_path, name):
    scene = sc.read_scene(save(tmp_path / name, name.split(".")[0]))
    assert scene.grid == sc.Grid(64, 64)
    np.testing.assert_allclose(scene.to_numpy(), POWER[None], rtol=1e-6)


@pytest.mark.parametrize("name", ["L.jpg", "RGB.jpeg", "RGB.png", "L.bmp"])
def test_a_picture_is_trained_on_and_mapped_on_its_pixel_grid(cli, predict, tmp_path, name):
    picture, labels = save(tmp_path / name, name.split(".")[0]), tmp_path / "labels.png"
    Image.fromarray(halves().astype(np.uint8)).save(labels)
    cli("train", "--scene", picture, "--labels", labels, *QUICK, "-o", tmp_path / "out.model")
    classes, _ = predict(save(tmp_path / "other.png", "L"), model=tmp_path / "out.model")
    assert classes.all()
    assert accuracy(classes) > 0.98
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert dataset.crs is None
        assert dataset.transform.is_identity


@pytest.mark.parametrize("bands", [1, 3])
def test_sixteen_bit_png(write, bands):
    numbers = (np.sqrt(base_power()) * 60_000).astype(np.uint16)
    scene = sc.read_scene(write(np.stack([numbers] * bands), driver="PNG", suffix=".png", **UNPLACED))
    np.testing.assert_allclose(scene.to_numpy(), numbers[None].astype(float) ** 2, rtol=1e-6)


def test_a_colour_picture_keeps_three_bands(tmp_path):
    bands = np.stack([grey(seed) for seed in range(3)])
    Image.fromarray(np.moveaxis(bands, 0, -1)).save(tmp_path / "pauli.png")
    np.testing.assert_allclose(sc.read_scene(tmp_path / "pauli.png").to_numpy(), ((bands + 0.5) / 256) ** 2, rtol=1e-6)


@pytest.mark.parametrize("bands", [1, 3])
def test_clear_pixels_are_missing(tmp_path, bands):
    clear = np.tri(64, k=-40, dtype=bool)
    Image.fromarray(np.dstack([*[GREY] * bands, np.uint8(255) * ~clear])).save(tmp_path / "cut.png")
    np.testing.assert_allclose(sc.read_scene(tmp_path / "cut.png").to_numpy(), np.where(clear, np.nan, [POWER]), 1e-6)


def test_a_world_file_places_the_map(tmp_path):
    picture = save(tmp_path / "placed.png", "L")
    picture.with_suffix(".pgw").write_text("10\n0\n0\n-10\n500005\n5799995\n")
    train(picture, halves()).predict(picture).write(tmp_path / "map.tif")
    with rasterio.open(tmp_path / "map.tif") as dataset:
        assert dataset.transform == TRANSFORM
        assert accuracy(dataset.read(1)) > 0.98


def test_a_picture_that_is_written_out_reads_back_the_same(tmp_path):
    scene = sc.read_scene(GREY)
    scene.raster.write(tmp_path / "out.tif")
    for source in tmp_path / "out.tif", scene.to_xarray():
        again = sc.read_scene(source)
        assert again.units == "picture"
        np.testing.assert_array_equal(again.to_numpy(), scene.to_numpy())


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
@pytest.mark.parametrize("opened", [".img", ".hdr"])
def test_envi(write, interleave, opened):
    path = write(dual_power(), ["VV", "VH"], driver="ENVI", suffix=".img", interleave=interleave)
    scene = sc.read_scene(path.with_suffix(opened))
    assert scene.raster.names == ["VV", "VH"]
    assert scene.grid.transform == TRANSFORM
    np.testing.assert_array_equal(scene.to_numpy(), dual_power())


def test_big_endian_envi_with_no_map_information(predict, base_map, tmp_path):
    base_power().astype(">f8").tofile(tmp_path / "C11.bin")
    header = "ENVI\nsamples = 64\nlines = 64\nbands = 1\ndata type = 5\ninterleave = bsq\nbyte order = 1\n"
    (tmp_path / "C11.bin.hdr").write_text(header)
    classes, notes = predict(tmp_path / "C11.bin.hdr")
    np.testing.assert_array_equal(classes, base_map)
    assert "no pixel size" in notes
