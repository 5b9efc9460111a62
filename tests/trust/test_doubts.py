import numpy as np
import pytest

import sarcover as sc
from sarcover.io.archive import read_archive, write_archive
from sarcover.kernels.neighbours import among
from sarcover.units.signature import Signature
from tests.samples import TRANSFORM, base_power, halves, patchwork, read_raster, speckle, write_raster
from tests.trust.grounds import NEW, with_new_class, with_terrain


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, (power, truth) = tmp_path_factory.mktemp("doubts"), patchwork(240)
    sc.Model.preset("gamma-window").fit(write_raster(folder / "s.tif", power, ["VV"]), truth).save(folder / "m")
    return folder / "m"


def test_the_kernel_counts_neighbours_as_the_formula_does():
    random = np.random.default_rng(0)
    points, axes, examples = (
        random.normal(size=shape).astype(np.float32) for shape in ((500, 3), (4, 3, 3), (4, 3, 30))
    )
    needed = np.array([1, 3, 5, 2], np.int32)
    squares = ((np.einsum("cam,pm->pca", axes, points)[..., None] - examples) ** 2).sum(axis=2)
    expected = ((squares <= 1).sum(axis=2) >= needed).any(axis=1)
    assert 0.2 < expected.mean() < 0.9
    np.testing.assert_array_equal(among(points, axes, examples, needed), expected)


def test_a_signature_is_that_of_the_most_even_window():
    power = speckle(np.array([0.1, 1])[:, None, None] * np.ones((45, 45)))
    db = 10 * np.log10(power)
    windows = [db[:, row : row + 15, col : col + 15] for row in range(9, 24, 3) for col in range(9, 24, 3)]
    best = min(windows, key=lambda window: window.var(axis=(1, 2)).mean())
    expected = [*best.mean(axis=(1, 2)), 5 * np.log10(best.var(axis=(1, 2)).mean())]
    np.testing.assert_allclose(Signature(sc.read_scene(power)).to_numpy()[:, 7, 7], expected, atol=1e-3)


@pytest.mark.parametrize("withheld", [1, 2, 3])
@pytest.mark.parametrize("preset", ["gamma-pixel", "default"])
def test_a_withheld_class_is_unfamiliar_and_the_rest_is_not(preset, withheld):
    (power, truth), (new, new_truth) = patchwork(240), patchwork(240, 29, seed=1)
    settings = {"trees": 10, "samples": 3000} if preset == "default" else {}
    model = sc.Model.preset(preset, **settings).fit(power, np.where(truth == withheld, 0, truth))
    unfamiliar = model.predict(new).doubts.to_numpy() == 2
    assert unfamiliar[new_truth == withheld].mean() > 0.8
    assert unfamiliar[new_truth != withheld].mean() < 0.1


def test_a_few_points_are_enough_to_know_their_classes():
    power, truth = patchwork(240)
    points = np.zeros_like(truth)
    points[12::72, 12::72] = truth[12::72, 12::72]
    unfamiliar = sc.Model.preset("gamma-pixel").fit(power, points).predict(with_new_class()[0]).doubts.to_numpy() == 2
    assert unfamiliar[NEW].mean() > 0.9
    assert unfamiliar[:, :90].mean() < 0.1


def test_blocks_gaps_and_finer_pixels_change_no_doubt(model, tmp_path):
    power, loaded = with_new_class()[0], sc.Model.load(model)
    power[200:207], power[::17, ::13] = np.nan, np.nan
    scene = write_raster(tmp_path / "scene.tif", power, ["VV"])
    doubts = loaded.predict(scene).doubts.to_numpy()
    np.testing.assert_array_equal(doubts.mask, np.isnan(power))
    assert np.mean(doubts[190:220] == 2) < 0.05
    with sc.running(block_px=37):
        np.testing.assert_array_equal(loaded.predict(scene).doubts.to_numpy().data, doubts.data)
    finer = write_raster(
        tmp_path / "finer.tif", power.repeat(2, 0).repeat(2, 1), ["VV"], transform=TRANSFORM @ TRANSFORM.scale(0.5)
    )
    assert np.mean(loaded.predict(finer).doubts.to_numpy()[::2, ::2] == doubts) > 0.999


def test_predict_and_the_report_say_how_much_is_in_doubt(cli, model, tmp_path):
    power, truth = with_new_class()
    scene = write_raster(tmp_path / "scene.tif", *with_terrain(power))
    shares = cli("predict", model, scene, "-o", tmp_path / "map.tif", "--trust", tmp_path / "t.tif")["trust"]
    doubts = read_raster(tmp_path / "t.tif")[1]
    assert (set(doubts[:10].flat), set(doubts[-20:].flat), set(doubts[NEW].flat)) == ({3}, {4}, {2})
    assert (shares["layover_share"], shares["shadow_share"], shares["uncertain_share"]) == (1 / 24, 1 / 12, None)
    assert shares["unfamiliar_share"] == np.mean(doubts == 2) < 0.12
    labels = write_raster(tmp_path / "labels.tif", truth)
    cli("evaluate", tmp_path / "map.tif", "--labels", labels, "--report", tmp_path / "r.html")
    assert f"<strong>{np.mean(doubts > 0):.1%}</strong> of the map is in doubt" in (tmp_path / "r.html").read_text()


def test_much_unfamiliar_ground_is_noted_unasked(cli, model, tmp_path):
    power = patchwork(240, seed=1)[0]
    for share in 0, 0.4:
        power[: int(240 * share)] = speckle(np.full((int(240 * share), 240), 2.5))
        scene = write_raster(tmp_path / "scene.tif", power, ["VV"])
        notes = cli("predict", model, scene, "-o", tmp_path / "map.tif", "--overwrite")["notes"]
        assert [note[:7] for note in notes if "unlike anything" in note] == ["About 4"] * bool(share)


def test_layover_moves_with_its_sensor_in_a_stack(model, tmp_path):
    power, truth = patchwork(240)
    scenes = {
        "a": write_raster(tmp_path / "a.tif", power, ["VV"]),
        "b": write_raster(tmp_path / "b.tif", *with_terrain(power)),
    }
    stack = sc.stack(scenes, kinds=dict.fromkeys(scenes, "sar"), shifts={"b": (0, -50)})
    doubts = (
        sc.Model.preset("gamma-pixel")
        .fit(stack, sc.read_labels(write_raster(tmp_path / "l.tif", truth), stack))
        .predict(stack)
        .doubts
    )
    rows = np.flatnonzero((doubts.to_numpy().filled(0) == 3).all(axis=1))
    assert doubts.grid.to_world(rows[[0, -1]], np.zeros(2))[1].tolist() == [TRANSFORM.f - 50, TRANSFORM.f - 140]


@pytest.mark.parametrize("name", ["familiar.axes", "familiar.examples", "familiar.needed", "calibration"])
def test_damaged_arrays_never_reach_the_kernel(model, tmp_path, name):
    document, arrays = read_archive(model)
    write_archive(tmp_path / "m", document, arrays | {name: arrays.get(name, np.ones(4))[..., 1:]}, False)
    with pytest.raises(sc.InputError, match="damaged"):
        sc.Model.load(tmp_path / "m")


@pytest.mark.parametrize("damage", ["x", {"error": 1}])
def test_damaged_figures_of_confidence_are_refused(model, tmp_path, damage):
    document, arrays = read_archive(model)
    write_archive(tmp_path / "m", document | {"record": document["record"] | {"confidence": damage}}, arrays, False)
    with pytest.raises(sc.InputError, match="damaged"):
        sc.Model.load(tmp_path / "m")


@pytest.mark.parametrize("looks", [2, 9, 40])
def test_other_looks_make_no_ground_unfamiliar(model, looks):
    means = np.array([0, 0.01, 0.05, 0.25])[patchwork(240, seed=1)[1]]
    means[NEW] = 2.5
    unfamiliar = sc.Model.load(model).predict(speckle(means, looks)).doubts.to_numpy() == 2
    assert unfamiliar[NEW].mean() > 0.9
    assert unfamiliar[:, :90].mean() < 0.1


def test_an_edge_between_known_classes_is_no_new_class():
    """The labels' one edge lies between two cells, and the new ones run through cells."""
    model = sc.Model.preset("gamma-pixel").fit(base_power((96, 96)), halves((96, 96)))
    means = np.full((96, 96), 0.01)
    means[25:70, 26:68] = 0.2
    assert np.mean(model.predict(speckle(means, seed=1)).doubts.to_numpy() == 2) < 0.01


def test_wrongly_stated_looks_make_no_ground_unfamiliar(model):
    scene = sc.read_scene(patchwork(240, seed=1)[0], looks=1.3)
    assert np.mean(sc.Model.load(model).predict(scene).doubts.to_numpy() == 2) < 0.05
