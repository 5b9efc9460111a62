"""Simulated change, on other seeds than the constants were tuned on."""

import numpy as np
import pytest
from scipy import ndimage

import sarcover as sc
from sarcover.radar.speckle import SpeckleFilter
from tests.change.pairs import (
    BRIGHTER,
    DARKER,
    dates,
    ground,
    houses,
    parcels,
    planted,
    rates,
    resampled,
    scene,
    speckled,
    verdicts,
)

NONE = np.zeros((256, 256), int)


def filtered(power, name="lee-sigma"):
    return sc.read_scene(SpeckleFilter(scene(power), name).to_xarray())


@pytest.mark.parametrize("kind", ["flat", "fields", "textured", "town"])
def test_patches_of_3_db_are_found_in_one_band(kind):
    signs = planted(512, every=102)
    found, false_alarms = rates(verdicts(*dates(ground(kind, 512), signs)), signs)
    assert found >= 0.97
    assert false_alarms <= 0.001


@pytest.mark.parametrize("shape", ["turned", "disc"])
def test_outlines_need_not_follow_the_pixels(shape):
    signs = planted(shape=shape)
    found, false_alarms = rates(verdicts(*dates(ground("fields"), signs), shift=0), signs)
    assert found >= 0.93
    assert false_alarms <= 0.005


@pytest.mark.parametrize("kind", ["correlated", "filtered", "filtered once", "unequal"])
def test_other_speckle_keeps_the_floor(kind):
    signs, means = planted(seed=1), ground("fields")
    before, after = dates(means, signs, 1, smoothing_px=0.85 * (kind == "correlated"))
    if kind == "unequal":
        before, after = speckled(means, 1, 2), speckled(means * 2.0**signs, 2, 20)
    before, after = filtered(before) if "filtered" in kind else before, filtered(after) if kind == "filtered" else after
    found, false_alarms = rates(verdicts(before, after, shift=0), signs)
    assert found >= 0.9
    assert false_alarms <= 0.01


@pytest.mark.parametrize("rate", [0.001, 0.05])
@pytest.mark.parametrize("kind", ["white", "one look", "correlated", "filtered", "unequal", "same bands", "denoised"])
def test_the_stated_rate_holds_where_nothing_changed(kind, rate):
    means = ground("town", 512)
    speckle = {"one look": {"looks": 1}, "correlated": {"smoothing_px": 1.2}}.get(kind, {})
    pair = list(dates(means, np.zeros(means.shape), 2, **speckle))
    if kind == "filtered":
        pair = list(map(filtered, pair))
    elif kind == "unequal":
        pair[0] = speckled(means, 9, looks=1.5)
    elif kind == "same bands":
        pair = [np.array([own, own / 5, own * speckled(np.ones_like(own), seed, 30)]) for seed, own in enumerate(pair)]
    elif kind == "denoised":
        water = np.where(parcels(512, 0) % 3, 0.1, 0.0005) + 0.003
        pair = [speckled(water, seed) - np.float32(0.003) for seed in (1, 2)]
    assert (verdicts(*pair, false_alarms=rate, min_change_db=0, min_area_ha=0, shift=0) > 1).mean() <= rate


@pytest.mark.parametrize(("name", "window_px"), [("refined-lee", 7), ("boxcar", 15)])
def test_the_default_rate_holds_after_other_filters(name, window_px):
    pair = (SpeckleFilter(scene(own), name, window_px).to_numpy() for own in dates(ground("town", 512), 0, 3))
    assert (verdicts(*pair, shift=0) > 1).mean() <= 0.001


def test_new_sheds_are_not_taken_for_noise():
    signs = NONE.copy()
    signs[60:156, 60:156] = np.kron(np.indices((8, 8)).sum(axis=0) % 2 * 2 - 1, np.ones((12, 12), int))
    assert rates(verdicts(*dates(ground("fields"), signs, change_db=8), shift=0), signs)[0] > 0.9


@pytest.mark.parametrize("sense", [BRIGHTER, DARKER])
def test_small_houses_are_found_when_built_and_when_cleared(sense):
    built, field = planted(side=48, every=128) != 0, ground("fields")
    pair = [speckled(field, 1), speckled(np.where(built, field * houses(256, 0), field), 2)][
        :: 1 if sense == BRIGHTER else -1
    ]
    found = verdicts(*pair, shift=0)
    assert (found[built] == sense).mean() > 0.8
    # Its outline follows whole cells.
    assert not (found[~ndimage.binary_dilation(built, np.ones((13, 13)))] > 1).any()
    assert (verdicts(*pair, shift=0, min_change_db=6) > 1).mean() < 0.01


def test_houses_that_lean_another_way_are_no_change():
    built = planted(side=48, every=128) != 0
    pair = (speckled(np.where(built, np.roll(houses(256, 0), step, 1), 1), step) for step in (0, 1))
    assert (verdicts(*pair, shift=0) > 1).mean() < 0.001


@pytest.mark.parametrize("how", ["resampled", "resampled twice", "first resampled"])
def test_a_town_is_compared_at_one_sharpness(how):
    signs = planted(seed=2)
    before, after = dates(ground("town"), signs, 2)
    if how == "first resampled":
        before = resampled(before, (0.3, -0.4))
    else:
        after = resampled(after)
        after = resampled(after, (-0.5, -0.5)) if "twice" in how else after
    after[100:103, 7:200] = np.nan
    result = sc.change(scene(before), scene(after), shift=0)
    found = result.to_numpy().filled(0)
    assert ((found == 0) == np.isnan(after)).all()
    share, false_alarms = rates(found, signs * (found > 0))
    assert result.to_json()["sharpness_matched"]
    assert share >= 0.93
    assert false_alarms <= 0.008


@pytest.mark.parametrize("kind", ["correlated", "repeated"])
def test_dates_of_one_sharpness_are_not_blurred(kind):
    pair = dates(ground("fields"), 0, smoothing_px=0.85 * (kind == "correlated"))
    if kind == "repeated":
        pair = [own.repeat(2, 0).repeat(2, 1) for own in pair]
    assert not sc.change(*map(scene, pair), shift=0).to_json()["sharpness_matched"]


def test_a_patch_does_not_leap_to_the_edge_of_the_scene():
    signs = np.zeros((64, 64), int)
    signs[3:33, 31:61] = 1
    found, false_alarms = np.mean(
        [rates(verdicts(*dates(ground("textured", 64), signs, seed), shift=0), signs) for seed in range(8)], axis=0
    )
    assert found >= 0.95
    assert false_alarms <= 0.01


def test_a_looser_rate_finds_fainter_patches():
    signs = planted(side=8, every=32)
    pair = dates(ground("fields"), signs)
    strict, loose = (rates(verdicts(*pair, false_alarms=rate, shift=0), signs)[0] for rate in (1e-9, 0.05))
    assert loose > strict + 0.2


def test_bands_that_move_apart_are_change_in_the_sense_of_the_first():
    signs = planted()
    pair = dates(ground("fields") * np.array([1, 0.2])[:, None, None], np.array([signs, -signs]))
    result = sc.change(*(scene(own, bands="VV,VH") for own in pair), shift=0)
    found, false_alarms = rates(result.to_numpy().filled(0), signs)
    assert (found >= 0.98, false_alarms <= 0.001) == (True, True)
    patches = result.polygons()
    np.testing.assert_allclose(patches.VV_change_db, np.where(patches.change == "brighter", 3, -3), atol=0.5)
    np.testing.assert_allclose(patches.VH_change_db, -patches.change_db, atol=0.7)


def test_change_in_the_last_band_alone_is_found():
    signs = planted()
    found, false_alarms = rates(verdicts(*dates(ground("fields"), np.array([NONE, NONE, signs])), shift=0), signs)
    assert found >= 0.96
    assert false_alarms <= 0.002


def test_a_flood_of_most_of_the_scene_is_found():
    signs = -(np.indices(NONE.shape).sum(axis=0) > 150).astype(int)
    found, false_alarms = rates(verdicts(*dates(ground("fields"), signs)), signs)
    assert found > 0.995
    assert false_alarms < 0.01


def test_strong_faint_and_opposite_changes_side_by_side():
    change_db = np.zeros(NONE.shape)
    change_db[60:160, 30:90], change_db[60:160, 90:170], change_db[60:160, 170:220] = -15, -2.5, 6
    found, false_alarms = rates(verdicts(*dates(ground("fields"), 1, change_db=change_db), shift=0), np.sign(change_db))
    assert found > 0.98
    assert false_alarms < 0.003


def test_a_drift_under_the_least_change_is_none_and_a_larger_one_is_named(notes):
    pair = dates(ground("fields"), NONE + 1, change_db=0.6)
    assert (verdicts(*pair, shift=0) > 1).mean() < 0.005
    assert not notes
    assert (verdicts(*pair, shift=0, min_change_db=0) == BRIGHTER).mean() > 0.95
    assert "--brightness match" in notes[0]
    assert (verdicts(*pair, shift=0, min_change_db=0, brightness="match") > 1).mean() < 0.001


def test_the_least_area():
    signs = NONE.copy()
    signs[20:26, 20:26], signs[100:120, 100:120] = 1, -1
    pair = dates(ground("fields"), signs, change_db=12)
    assert set(verdicts(*pair, shift=0).flat) == {1, BRIGHTER, DARKER}
    assert set(verdicts(*pair, shift=0, min_area_ha=1).flat) == {1, DARKER}


@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (1, 300), (40, 40), (97, 131)])
def test_tiny_scenes(shape):
    assert (verdicts(*dates(0.1, np.zeros(shape))) == 1).all()
    if shape != (1, 1):
        assert (verdicts(*dates(0.1, np.ones(shape), change_db=12)) == BRIGHTER).all()


def test_missing_pixels_are_exactly_those_of_either_date():
    signs = planted()
    before, after = dates(ground("fields"), signs)
    before[np.random.default_rng(0).random(NONE.shape) < 0.03] = after[:, 40:45] = after[200:] = np.nan
    found = verdicts(before, after, shift=0)
    assert ((found == 0) == np.isnan(before + after)).all()
    share, false_alarms = rates(found, signs * (found > 0))
    assert (share >= 0.93, false_alarms <= 0.003) == (True, True)


def test_the_same_speckle_at_both_dates():
    signs, before = planted(), speckled(ground("town"), 0)
    assert (verdicts(before, before) == 1).all()
    assert rates(verdicts(before, (before * 2.0**signs).astype(np.float32)), signs) == (1, 0)


def test_half_a_pixel_of_shift_draws_no_line_round_water():
    means = np.where(parcels(256, 0) % 3, 0.2, 0.001)
    moved = ndimage.shift(means, (0.5, -0.5), order=1, mode="nearest")
    flagged = verdicts(speckled(means, 1), speckled(moved, 2), shift=0) > 1
    assert flagged[moved > 10 * means].mean() < 0.1
    assert flagged.mean() < 0.005


def test_a_patch_across_four_tiles_is_one_whatever_the_blocks_and_workers():
    signs = np.zeros((600, 600), int)
    signs[497:527, 500:530] = 1
    pair, results = dates(0.1, signs), []
    for work in {"workers": 1}, {"workers": 3, "block_px": 97}:
        with sc.running(**work):
            result = sc.change(*map(scene, pair))
            results.append((result.to_numpy().tobytes(), result.to_json(), result.polygons().to_json()))
    assert results[0] == results[1]
    (patch,) = result.polygons().itertuples()
    assert patch.geometry.area == 100 * patch.pixels == pytest.approx(90_000, rel=0.04)


def test_planted_change_on_real_scenes(real_data):
    signs = planted(512)
    for path in sorted(real_data.glob("sen1floods11/*S1Hand.tif"))[:2]:
        found = verdicts(*dates(sc.read_scene(path).to_numpy()[0], signs))
        share, false_alarms = rates(found, signs * (found > 0))
        assert share >= 0.96
        assert false_alarms <= 0.002
