"""NumPy and xarray, in and out."""

import numpy as np
import pytest
import xarray
from affine import Affine

import sarcover as sc
from tests.samples import CRS, TRANSFORM, base_power, halves
from tests.scenes.inputs import accuracy, control_points, curved, db, dual_power, train

POWER = base_power()
GRID = sc.Grid(64, 64, TRANSFORM, CRS)
CORNER = np.tri(64, k=-50, dtype=bool)


def labelled(values, **attrs):
    """A DataArray on the base grid, with bands numbered from 1."""
    array = sc.read_scene(np.ones(values.shape), grid=GRID).to_xarray().copy(data=values)
    return array.assign_coords(band=np.arange(len(values)) + 1).drop_attrs(deep=False).assign_attrs(attrs)


@pytest.mark.parametrize(
    "array",
    [POWER, POWER[None], POWER.astype(">f8"), np.asfortranarray(POWER), db(POWER), xarray.DataArray(POWER)],
    ids=["plain", "3-D", "big-endian", "Fortran", "dB", "xarray"],
)
def test_an_array_gives_its_files_map_and_is_left_alone(model, base_map, array):
    before = array.copy()
    assert (model.predict(array).to_numpy() == base_map).mean() > 0.999
    np.testing.assert_array_equal(array, before)


def test_an_array_on_a_grid_takes_vector_labels(model, base_labels):
    assert train(sc.read_scene(POWER, grid=GRID), base_labels).fingerprint == model.fingerprint


def test_a_mask_goes_in_and_comes_out(model):
    classes = model.predict(np.ma.masked_array(np.where(CORNER, 1000, POWER), CORNER)).to_numpy()
    np.testing.assert_array_equal(classes.mask, CORNER)
    assert accuracy(classes) > 0.98


def test_a_mask_that_hides_nothing_does_not_make_a_zero_border_water(model):
    np.testing.assert_array_equal(model.predict(np.ma.masked_array(POWER * ~CORNER)).to_numpy().mask, CORNER)


@pytest.mark.parametrize(
    ("array", "said"),
    [
        (np.ones((64, 64, 3)), "Put the bands first"),
        (np.ones(9), "Expected numbers"),
        (np.ones((0, 4)), "Expected numbers"),
        (np.array([["a"]]), "Expected numbers"),
        (xarray.DataArray(np.ones(9)), "Expected numbers"),
        (xarray.DataArray(np.ones((2, 2, 9, 9))), "Expected numbers"),
        (xarray.Dataset({"VV": (("y", "x"), POWER)}), "to_dataarray"),
        (xarray.DataArray(np.ones((3, 3)), {"y": [0, 1, 5], "x": [0, 1, 2]}), "not evenly spaced"),
    ],
)
def test_what_is_not_an_image_is_refused(array, said):
    with pytest.raises(sc.InputError, match=said):
        sc.read_scene(array)


def test_options_are_never_ignored(base_scene):
    with pytest.raises(sc.SettingError, match="open already"):
        sc.read_scene(sc.read_scene(POWER), units="amplitude")
    with pytest.raises(sc.SettingError, match="only with an array"):
        sc.read_scene(base_scene, grid=sc.Grid(64, 64))
    with pytest.raises(sc.InputError, match=r"its grid's is \(64, 64\)"):
        sc.read_scene(POWER[1:], grid=GRID)


@pytest.mark.parametrize(
    "place",
    [
        {},
        {"transform": TRANSFORM @ Affine.rotation(20)},
        {"transform": None, "crs": None},
        {"transform": None, "gcps": control_points(curved)},
    ],
    ids=["north up", "rotated", "unplaced", "control points"],
)
def test_a_scene_and_its_map_keep_their_place_through_xarray(write, dual_model, place):
    scene = sc.read_scene(write(db(dual_power()), ["VV", "VH"], {"radar_band": "C"}, **place))
    again = sc.read_scene(scene.to_xarray())
    assert (again.grid, again.raster.names, again.radar_band) == (scene.grid, ["VV", "VH"], "C")
    np.testing.assert_array_equal(again.to_numpy(), scene.to_numpy())
    classes = sc.read_map(sc.Model.load(dual_model).predict(again).to_xarray())
    assert classes.grid == scene.grid
    assert accuracy(classes.to_numpy()) > 0.98


@pytest.mark.parametrize("place", [{}, {"transform": None, "gcps": control_points(curved)}], ids=["affine", "points"])
def test_a_cut_of_a_data_array_stays_on_its_ground(write, place):
    scene = sc.read_scene(write(POWER, **place))
    cut = sc.read_scene(scene.to_xarray()[:, 10:50, 20:])
    np.testing.assert_allclose(cut.grid.to_world(3.0, 4.0), scene.grid.to_world(13.0, 24.0), rtol=0, atol=0.01)


def test_dimensions_in_any_order_and_a_single_time():
    array = labelled(dual_power()).assign_coords(band=["vv", "vh"]).expand_dims(time=[0])
    scene = sc.read_scene(array.transpose("x", "time", "y", "band").rename(spatial_ref="crs"))
    assert (scene.grid, scene.raster.names) == (GRID, ["VV", "VH"])
    np.testing.assert_array_equal(scene.to_numpy(), dual_power())


def test_band_names_follow_a_selection():
    array = labelled(dual_power(), long_name=("VV", "VH"))
    assert sc.read_scene(array).raster.names == ["VV", "VH"]
    assert sc.read_scene(array.sel(band=[2, 1])).raster.names == ["VH", "VV"]
    assert sc.read_scene(array.sel(band=2)).raster.names == ["VH"]
    assert sc.read_scene(labelled(POWER[None]).rename("vh")).raster.names == ["VH"]


def test_packing_and_fill_attributes():
    numbers = np.where(CORNER, 32767, np.rint(100 * (db(POWER) + 10))).astype(np.int16)
    packed = labelled(numbers[None], _FillValue=np.int16(32767), scale_factor=0.01, add_offset=-10, units="dB")
    filled = labelled(np.where(CORNER, np.float32(-77.7), POWER)[None], nodata=np.float64(-77.7))
    for array in packed, filled:
        np.testing.assert_allclose(sc.read_scene(array).to_numpy()[0], np.where(CORNER, np.nan, POWER), rtol=0.002)


def test_a_map_as_a_data_array(model):
    classes = model.predict(labelled(np.where(CORNER, np.nan, POWER)[None])).to_xarray()
    np.testing.assert_array_equal(classes == classes.attrs["nodata"], CORNER)
    assert (classes.x[0], classes.y[0]) == TRANSFORM @ (0.5, 0.5)
    assert accuracy(classes.to_numpy(), halves()) > 0.98
