import numpy as np
import pytest

from sarcover.core.errors import InputError
from sarcover.preparation.stacking import stack
from sarcover.sensors.stacks import read_stack
from tests.samples import read_raster, write_raster
from tests.stacks.grounds import COLOURS, averaged, transform

pytestmark = pytest.mark.usefixtures("files")


def strips(prefix, values, names=()):
    """Two that overlap."""
    write_raster(f"{prefix}_1.tif", values[..., 50:], names, transform=transform(10, 500))
    write_raster(f"{prefix}_2.tif", values[..., :60], names)


@pytest.mark.parametrize(
    "typed", [["x=t_1.tif", "x=t_2.tif"], ["x=t_1.tif, t_2.tif"], ["x=t_*"], ["x=t_1.tif", "t_2.tif"]]
)
@pytest.mark.parametrize(("whole", "names"), [("sar.tif", ("VV", "VH")), ("ms.tif", COLOURS)])
def test_strips_give_the_whole_image(cli, files, typed, whole, names):
    strips("t", read_raster(whole), names)
    (files / "t_1.tif.aux.xml").write_text("<PAMDataset/>")
    cli("stack", *typed, "-o", "s.json")
    opened, expected = read_stack("s.json")["x"], stack({"x": whole})["x"]
    assert (opened.grid, opened.bands) == (expected.grid, expected.bands)
    np.testing.assert_array_equal(opened.to_numpy(), expected.to_numpy())


@pytest.mark.parametrize(("whole", "names"), [("sar.tif", ("VV", "VH")), ("ms.tif", COLOURS)])
def test_bands_in_another_order_are_mosaicked_by_name(whole, names):
    values = read_raster(whole)
    strips("t", values, names)
    write_raster("t_2.tif", values[::-1, :, :60], names[::-1])
    np.testing.assert_array_equal(stack({"x": "t_*"})["x"].to_numpy(), values)


@pytest.mark.parametrize("described", [True, False])
def test_strips_of_separate_polarisations_are_sorted_out(described):
    values = read_raster("sar.tif")
    for number, name in enumerate(["VV", "VH"]):
        strips(f"t{number}" if described else f"t{number}_{name.lower()}", values[number], [name] * described)
    scene = stack({"x": "t*"})["x"]
    assert scene.raster.names == ["VV", "VH"]
    np.testing.assert_array_equal(scene.to_numpy(), values)
    np.testing.assert_array_equal(stack({"x": "t*"}, options={"x": {"bands": "vh"}})["x"].to_numpy(), values[1:])


def test_unnamed_files_of_one_grid_are_bands_unless_they_fill_each_other():
    values = read_raster("sar.tif")
    values[..., :64] = np.nan
    for number, plane in enumerate([*values, values[0, :, ::-1]]):
        write_raster(f"t{number}.tif", plane)
    scene = stack({"sar": ["t0.tif", "t1.tif"]}, options={"sar": {"bands": "HH,HV"}})["sar"]
    assert scene.raster.names == ["HH", "HV"]
    np.testing.assert_array_equal(scene.to_numpy(), values)
    np.testing.assert_array_equal(
        stack({"sar": ["t0.tif", "t2.tif"]})["sar"].to_numpy()[0], np.fmax(values[0], values[0, :, ::-1])
    )


def test_sentinel2_band_files_of_two_tiles_make_one_image():
    values = np.rint(read_raster("ms.tif") * 10_000).astype(np.uint16)
    for tile, start in ("T34UED", 0), ("T34UFD", 64):
        part = values[..., start : start + 64]
        for band, plane in zip(["B02", "B03", "B04"], part, strict=False):
            write_raster(f"{tile}_20200101_{band}_10m.tif", plane, transform=transform(10, 10 * start))
        coarse = averaged(part[3:], 2).astype(np.uint16)
        write_raster(f"{tile}_20200101_B11_20m.tif", coarse, transform=transform(20, 10 * start))
    image = stack({"s2": "T34*"})["s2"]
    assert image.raster.names == ["B02", "B03", "B04", "B11"]
    np.testing.assert_allclose(image.to_numpy()[:3], values[:3] / 10_000, atol=1e-6)


@pytest.mark.parametrize("by_option", [True, False])
def test_clouds_of_one_date_are_filled_from_the_next(by_option):
    values = read_raster("ms.tif")
    for day, cloudy in (1, np.s_[:40]), (2, np.s_[30:60]):
        classes = np.full((128, 128), 4, np.uint8)
        classes[cloudy] = 9
        write_raster(f"day{day}_image.tif", values * day, COLOURS)
        write_raster(f"day{day}_SCL.tif", classes)
    result = stack({"ms": "day*image.tif"}, masks={"ms": "*SCL.tif"}) if by_option else stack({"ms": "day*"})
    values[:, :30] *= 2
    values[:, 30:40] = np.nan
    np.testing.assert_array_equal(result["ms"].to_numpy(), values)


def test_an_empty_tile_is_left_out(notes):
    write_raster("void.tif", np.full((4, 128, 128), np.nan, np.float32), COLOURS)
    np.testing.assert_array_equal(stack({"ms": ["void.tif", "ms.tif"]})["ms"].to_numpy(), read_raster("ms.tif"))
    assert "ms: void.tif is all cloud or missing, and is left out." in notes


@pytest.mark.parametrize(
    ("whole", "names", "profile", "message"),
    [
        ("sar.tif", ["VV"], {}, "differ in their bands"),
        ("ms.tif", COLOURS[:3], {}, "differ in their bands"),
        ("sar.tif", ["VV", "VH"], {"transform": transform(10, 200_000, 200_000)}, "far apart"),
    ],
)
def test_files_that_make_no_mosaic_are_refused(whole, names, profile, message):
    write_raster("other.tif", read_raster(whole)[: len(names)], names, **profile)
    with pytest.raises(InputError, match=message):
        stack({"x": [whole, "other.tif"]})
