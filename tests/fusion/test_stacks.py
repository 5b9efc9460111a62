"""Trees and the U-Net on stacks, and what a model asks of a new stack."""

from pathlib import Path

import numpy as np
import pytest

import sarcover as sc
from tests.fusion.cities import WAVELENGTHS_NM, city, f1
from tests.nets import tiny
from tests.samples import read_raster

FIXTURES = Path(__file__).parent / "fixtures"
QUICK = {"trees": 20, "samples": 4000}


@pytest.fixture(scope="module")
def forest(first):
    return sc.Model.preset("forest", features="db,scales", scales_px="1,2", **QUICK).fit(first.stack(), first.labels())


@pytest.mark.parametrize("preset", ["default", "forest", "boosting"])
def test_trees_find_what_needs_two_sensors(preset, first, second):
    model = sc.Model.preset(preset, **QUICK).fit(first.stack(), first.labels())
    assert f1(model.predict(second.stack()).to_numpy(), second.truth) > 0.88


def test_one_sensor_alone_cannot_and_needs_no_other(first, second):
    model = sc.Model.preset("forest", sensors="sar", **QUICK).fit(first.stack(), first.labels())
    mapped = model.predict(second.stack()).to_numpy()
    assert f1(mapped, second.truth) < 0.65
    assert np.array_equal(mapped, model.predict(second.stack()["sar"]).to_numpy())


def test_the_unet_takes_a_stack(deep, first, second):
    model = sc.Model.preset("unet", **tiny.TINY | {"epochs": 8}, sensors="sar+optical").fit(
        first.stack(), first.labels()
    )
    assert model.feature_names == ["sar_b1_db", "ms_b1", "ms_b2", "ms_b3", "ms_b4"]
    assert f1(model.predict(second.stack()).to_numpy(), second.truth) > 0.8


def test_gamma_takes_only_the_radar(first):
    with pytest.raises(sc.SettingError, match="sensors=sar"):
        sc.Model.preset("gamma-window").fit(first.stack(), first.labels())
    model = sc.Model.preset("gamma-window", sensors="sar").fit(first.stack(), first.labels())
    assert model.predict(first.stack()).to_numpy()[first.truth].mean() > 0.9


def test_a_cube_keeps_its_own_pixels_and_gives_the_components_of_its_spectra(first):
    from sklearn.decomposition import PCA

    stack = first.stack("sar", "hs")
    features = sc.compute_features(stack, features="db")
    assert features.names[1:] == [f"hs_pc{number}" for number in range(1, 17)]
    values = features.to_numpy()[1:]
    assert np.array_equal(values, values[:, ::8, ::8].repeat(8, 1).repeat(8, 2))
    expected = PCA(16, svd_solver="full").fit_transform(stack["hs"].to_numpy().reshape(60, -1).T.astype(float)).T
    assert np.abs(values[:, ::8, ::8].reshape(16, -1)) == pytest.approx(np.abs(expected), abs=1e-5)


def test_a_coarser_radar_gives_its_textures_on_its_own_grid(first):
    coarse = sc.read_scene(first.sar[::4, ::4], grid=first.grid.coarser(4), units="power", looks=4)
    stack = sc.stack({"ms": first.stack()["ms"], "sar": coarse}, shifts={"sar": "none"})
    features = sc.compute_features(stack, features="divergence")
    own = sc.compute_features(coarse, features="divergence").to_numpy()[0]
    middles = features.to_numpy()[features.names.index("sar_b1_divergence")].reshape(48, 4, 48, 4)[:, 1:3, :, 1:3]
    assert np.corrcoef(middles.mean((1, 3)).ravel(), own.ravel())[0, 1] > 0.995


def test_clouds_are_missing_in_the_map_and_nothing_else_is(forest, second):
    ms = second.ms.copy()
    ms[:, 20:70, 30:61] = np.nan
    mapped = forest.predict(second._replace(ms=ms).stack()).to_numpy()
    assert np.array_equal(mapped.mask, np.isnan(ms[0]))


def test_a_saved_model_maps_alike_whatever_the_sensors_order_names_and_blocks(forest, second, tmp_path):
    forest.save(tmp_path / "model")
    expected, own = forest.predict(second.stack()).to_numpy(), second.stack()
    renamed = sc.stack(
        {"planet": own["ms"], "prisma": own["hs"], "csk": own["sar"]}, shifts={"prisma": "none", "csk": "none"}
    )
    with sc.running(block_px=50):
        assert np.array_equal(sc.Model.load(tmp_path / "model").predict(renamed).to_numpy(), expected)


def test_a_missing_sensor_is_named(forest, second):
    with pytest.raises(sc.MismatchError, match=r"lacks the sensor hs \(hyperspectral\)"):
        forest.predict(second.stack("sar", "ms"))
    with pytest.raises(sc.MismatchError, match="lacks the sensor ms"):
        forest.predict(second.stack()["sar"])
    with pytest.raises(sc.SettingError, match=r"no sensor 'lidar'. It has sar, ms \(optical\)"):
        sc.Model.preset("forest", sensors="sar,lidar").fit(second.stack(), second.labels())


def test_other_bands_another_scale_and_a_coarse_first_sensor_are_refused(forest, second):
    with pytest.raises(sc.MismatchError, match="has 3 bands where the model has 4"):
        forest.predict(second._replace(ms=second.ms[:3]).stack())
    with pytest.raises(sc.MismatchError, match="outside the training range"):
        forest.predict(second._replace(ms=second.ms / 100).stack())
    with pytest.raises(sc.MismatchError, match="first sensor of a stack"):
        forest.predict(second.stack("hs", "sar", "ms"))


def test_a_cubes_bands_are_matched_by_wavelength_and_its_absorption_bands_are_never_used(tmp_path):
    def stack(own, order):
        cube = own.hs.copy()
        water = (np.abs(WAVELENGTHS_NM - 1400) < 45) | (np.abs(WAVELENGTHS_NM - 1880) < 70)
        cube[water] = np.random.default_rng(0).uniform(0, 1, cube[water].shape)
        path = tmp_path / f"{order.step}.img"
        cube[order].tofile(path)
        path.with_suffix(".hdr").write_text(
            "ENVI\nsamples = 24\nlines = 24\nbands = 60\ndata type = 4\ninterleave = bsq\nbyte order = 0\n"
            "map info = {UTM, 1, 1, 500000, 5800000, 24, 24, 34, North, WGS-84}\nwavelength units = Nanometers\n"
            f"wavelength = {{{', '.join(map(str, WAVELENGTHS_NM[order]))}}}\n"
        )
        return sc.stack({"sar": own.stack()["sar"], "hs": path}, shifts={"hs": "none"})

    one, other = city("spectral", 3), city("spectral", 4)
    model = sc.Model.preset("forest", features="db", components=2, **QUICK).fit(stack(one, slice(None)), one.labels())
    assert f1(model.predict(stack(other, slice(None, None, -1))).to_numpy(), other.truth) > 0.97


def test_a_model_of_one_radar_takes_that_from_a_stack(first, second, notes):
    model = sc.Model.preset("forest", **QUICK).fit(first.stack()["sar"], first.labels())
    assert np.array_equal(model.predict(second.stack()).to_numpy(), model.predict(second.stack()["sar"]).to_numpy())
    assert any("only sar of" in text for text in notes)


@pytest.mark.parametrize("preset", ["default", "fusion-late"])
def test_released_models_of_stacks_still_give_their_scores(preset, request):
    """If this fails, a feature's numbers have changed. Version the format; never remake a released fixture."""
    if preset != "default":
        request.getfixturevalue("deep")
    found = sc.Model.load(FIXTURES / f"{preset}-1.sarcover").predict(FIXTURES / "stack.json").scores.to_numpy()[-1]
    expected = read_raster(FIXTURES / f"{preset}-1.tif") / 250
    assert expected.std() > 0.2
    assert np.abs(found - expected).mean() < 0.015


def test_a_stack_gives_its_grid_to_other_verbs(cli, first, tmp_path):
    stack, inventory = first.write(tmp_path, cli)
    cli("labels", inventory, "--presence", "--like", stack, "-o", tmp_path / "labels.csv")
    found = cli("evaluate", tmp_path / "labels.csv", "--scene", stack, "--labels", inventory, "--presence")
    assert (found["overall_accuracy"], found["coverage"]) == (1, 1)
    assert "give one sensor's file" in cli.refuses("summarize", stack)
