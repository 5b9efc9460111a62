"""Label rasters, masks and arrays."""

import numpy as np
import pytest
import rasterio
import xarray
from affine import Affine
from PIL import Image

import sarcover as sc
from sarcover.io.raster_file import RasterFile
from tests.labels.helpers import BLANK, GRID, QUICK, ids, is_halves, named, pixels, read, said, stripes, text_file
from tests.samples import CRS, NORTH, TRANSFORM, WEST, base_power, half_polygons, halves, write_raster


@pytest.mark.parametrize(
    ("values", "dtype", "nodata", "options", "expected", "lost"),
    [
        ((0, 1, 2, 255), "u1", 255, {}, (0, 1, 2, BLANK), None),
        ((-1, 0, 1, 2), "i2", 0, {}, (-1, BLANK, 1, 2), None),
        ((0, 1, 2, np.nan), "f4", np.nan, {}, (0, 1, 2, BLANK), None),
        ((-1, 0, 1, 1), "i1", None, {}, (BLANK, 0, 1, 1), "1,024"),
        ((-9999, 0, 1, -1), "f4", None, {}, (BLANK, 0, 1, BLANK), "2,048"),
        (tuple(range(8)), "u1", None, {}, (BLANK, *range(1, 8)), "512"),
        ((0, 1, 2, 255), "u1", None, {"unlabelled": 255}, (0, 1, 2, BLANK), None),
        ((0, 1, 2, 255), "u1", 255, {"unlabelled": "none"}, (0, 1, 2, 255), None),
        ((1, 2, 2, -3.4028235e38), "f4", None, {}, (1, 2, 2, BLANK), None),
        ((1, 2, 2, 9.96921e36), "f4", None, {"unlabelled": "9.96921e+36"}, (1, 2, 2, BLANK), None),
        ((1, 2, 2, 2**32 - 1), "u4", None, {"unlabelled": 2**32 - 1}, (1, 2, 2, BLANK), None),
    ],
)
def test_what_is_unlabelled(tmp_path, notes, values, dtype, nodata, options, expected, lost):
    path = write_raster(tmp_path / "a.tif", stripes(*values, dtype=dtype), nodata=nodata)
    assert np.array_equal(read(path, **options), stripes(*expected))
    assert said(notes, f"unlabelled ({lost} pixels)") if lost else not notes


def test_unlabelled_is_decided_once_for_a_run(cli, base_scene, tmp_path):
    partial = write_raster(tmp_path / "a.tif", stripes(0, -1, 1, 1, dtype="i2"))
    full = write_raster(tmp_path / "b.tif", stripes(0, 1, dtype="u1"))
    assert is_halves(ids(sc.read_labels([full, partial], GRID)[0]), 0, 1)
    pairs = "--scene", base_scene, "--labels", full, "--scene", base_scene, "--labels", partial
    result = cli("train", *pairs, *QUICK, "-o", tmp_path / "m")
    assert [entry["id"] for entry in result["model"]["classes"]] == [0, 1]
    assert said(result["notes"], "-1 was taken as unlabelled (1,024 pixels)")


def test_one_class_left_names_the_option(cli, base_scene, tmp_path):
    path = write_raster(tmp_path / "a.tif", stripes(0, 1, dtype="u1"))
    command = "train", "--scene", base_scene, "--labels", path, *QUICK, "-o", tmp_path / "m"
    assert "leaves one class. --unlabelled" in cli.run(*command).stderr
    assert "--unlabelled" in cli.refuses(*command)
    assert len(cli(*command, "--unlabelled", "none")["model"]["classes"]) == 2


def test_a_negative_value_off_the_scene_makes_zero_a_class(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.hstack([stripes(0, 1), stripes(-1)]).astype("i2"))
    assert is_halves(read(path), 0, 1)


def test_averaged_classes_are_refused():
    with pytest.raises(sc.LabelError, match=r"holds 1\.5.*nearest neighbour"):
        read(stripes(1, 1.5, 2, 2))


def test_a_coarser_shifted_grid_is_read_by_nearest_neighbour(tmp_path):
    coarse = np.arange(1, 401, dtype="u2").reshape(20, 20)
    path = write_raster(tmp_path / "a.tif", coarse, transform=TRANSFORM @ Affine.translation(2, -1) @ Affine.scale(4))
    array = read(path)
    assert (array[:, :2] == BLANK).all()
    assert np.array_equal(array[:, 2:], coarse.repeat(4, 0).repeat(4, 1)[1:65, :62])


def test_a_finer_raster_is_not_read_from_averaged_overviews(tmp_path):
    fine = np.random.default_rng(0).choice(np.uint8([10, 90]), (320, 320))
    path = write_raster(tmp_path / "a.tif", fine, transform=TRANSFORM @ Affine.scale(0.2))
    with rasterio.open(path, "r+") as dataset:
        dataset.build_overviews([2, 4], rasterio.enums.Resampling.average)
    assert np.array_equal(read(path), fine[2::5, 2::5])


def test_only_the_needed_window_of_a_vast_raster_is_read(tmp_path, monkeypatch):
    step = 3 / 36000
    profile = {"crs": "EPSG:4326", "transform": Affine(step, 0, 20, 0, -step, 54), "dtype": "uint8", "nodata": 0}
    with rasterio.open(
        tmp_path / "a.tif", "w", "GTiff", 36000, 36000, 1, tiled=True, sparse_ok=True, **profile
    ) as file:
        # The scene's west edge is on 21 degrees east, at column 12,000, and its middle is 56.4 columns further.
        block = np.where(np.arange(500) < 256, 10, 50).astype("u1") * np.ones((500, 1), "u1")
        file.write(block, 1, window=((19600, 20100), (11800, 12300)))
    sizes, plain_read = [], RasterFile.read
    monkeypatch.setattr(RasterFile, "read", lambda self, w: sizes.append(w.height * w.width) or plain_read(self, w))
    assert is_halves(read(tmp_path / "a.tif"), 10, 50)
    assert sum(sizes) < 50_000


def test_written_overviews_hold_only_classes(tmp_path):
    array = np.random.default_rng(0).choice(np.uint8([10, 90]), (1100, 1100))
    sc.read_labels(array, sc.Grid(1100, 1100, TRANSFORM, GRID.crs)).write(tmp_path / "a.tif")
    with rasterio.open(tmp_path / "a.tif", overview_level=0) as overview:
        assert np.unique(overview.read()).tolist() == [10, 90]


def test_a_raster_elsewhere_is_refused(tmp_path):
    path = write_raster(tmp_path / "a.tif", stripes(1, 2, dtype="u1"), transform=Affine.translation(1e5, 0) @ TRANSFORM)
    with pytest.raises(sc.LabelError, match=r"do not overlap.*600000.*500000.*100\.0 km"):
        read(path)


def picture(path, array, palette=None):
    image = Image.fromarray(np.asarray(array, np.uint8))
    if palette:
        image.putpalette(palette)
    image.save(path)
    return path


def test_palette_indices_are_the_classes(tmp_path):
    path = picture(tmp_path / "a.png", stripes(1, 2), [0, 0, 0, 0, 0, 255, 255, 0, 0])
    labels = sc.read_labels(path, GRID)
    assert is_halves(ids(labels))
    assert [entry.colour for entry in labels.legend] == ["#0000ff", "#ff0000"]


@pytest.mark.parametrize("alpha", [[], [255]])
def test_an_rgb_mask_is_read_through_the_legend(cli, base_scene, tmp_path, alpha):
    colours = np.array([[0, 0, 255, *alpha], [0, 0, 0, *alpha], [9, 8, 7, *alpha]])
    path = picture(tmp_path / "a.png", colours[stripes(0, 1, 1, 2)])
    legend = text_file(tmp_path / "legend.csv", "id,name,colour\n5,Water,#0000FF\n0,Land,black\n")
    command = "labels", path, "--like", base_scene, "-o", tmp_path / "out.tif"
    assert "--legend" in cli.refuses(*command)
    result = cli(*command, "--legend", legend)
    assert pixels(result) == {0: 2048, 5: 1024}
    assert said(result["notes"], "1,024 pixels", "#090807")


def test_grey_saved_as_rgb_holds_class_numbers(tmp_path):
    assert is_halves(read(picture(tmp_path / "a.png", np.dstack([stripes(1, 2)] * 3))))


@pytest.mark.parametrize("bands", [1, 3])
def test_a_jpeg_mask_is_refused(tmp_path, bands):
    with pytest.raises(sc.LabelError, match="JPEG"):
        read(picture(tmp_path / "a.jpg", np.dstack([stripes(1, 2)] * bands).squeeze()))


def test_a_mask_of_another_size_is_refused_with_both(tmp_path):
    with pytest.raises(sc.LabelError, match=r"32 rows x 64 columns.*64 x 64"):
        read(picture(tmp_path / "a.png", stripes(1, 2)[:32]))


def test_arrays_of_each_kind():
    assert is_halves(read(halves()))
    assert is_halves(read(np.ma.masked_equal(stripes(0, 9), 9)), 0, BLANK)
    assert is_halves(read(xarray.DataArray(stripes(0, 9), attrs={"nodata": 9})), 0, BLANK)


def test_a_data_array_is_placed_by_its_coordinates():
    coords = {"y": NORTH - 10 - 20 * np.arange(32), "x": WEST + 630 - 20 * np.arange(32)}
    assert is_halves(read(xarray.DataArray(halves((32, 32)), coords, attrs={"crs": CRS})), 2, 1)


def test_the_scene_may_be_a_path_or_an_array(base_scene):
    assert is_halves(ids(sc.read_labels(half_polygons(), base_scene)))
    assert is_halves(ids(sc.read_labels(halves(), base_power())))


def test_a_class_map_moves_to_another_grid_with_its_legend():
    moved = sc.read_labels(sc.read_labels(half_polygons(code=[0, 2], name=["a", "b"]), GRID), GRID.coarser(2))
    assert named(moved) == {0: "a", 2: "b"}
    assert np.array_equal(ids(moved), halves((32, 32), 0, 2))


def test_an_image_given_as_labels_is_refused():
    with pytest.raises(sc.LabelError, match="Is it an image"):
        sc.read_labels(np.arange(6400).reshape(80, 80), sc.Grid(80, 80))


def test_a_global_raster_labels_a_local_scene(tmp_path, base_scene):
    world = np.full((180, 360), 7, np.uint8)
    path = write_raster(tmp_path / "world.tif", world, crs="EPSG:4326", transform=Affine(1, 0, -180, 0, -1, 90))
    assert (sc.read_labels(path, base_scene).to_numpy() == 7).all()
