from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sarcover as sc
from sarcover.rasters.classmap import NO_CLASS
from sarcover.studio import learning
from sarcover.studio.quick import QuickModel, tally
from tests.samples import speckle
from tests.studio.grounds import MISSING, field, indexed


def one_click_each(ground, classes=range(4)):
    positions = ground.blank()
    for position in classes:
        window, mask = ground.index.segment_at(30, 30 + 60 * position, ground.index.default_level)
        positions[window.slices][mask] = position
    return positions


def true_classes(ground, suggestions):
    return [int(ground.truth[own.row, own.col]) for own in suggestions]


def test_a_tally_counts_each_segments_labelled_pixels(farm):
    window = sc.Window(230, 220, 90, 300)
    positions = np.random.default_rng(0).integers(-1, 3, window.shape).astype(np.int16)
    ids = farm.ids[window.slices]
    kept = (positions != NO_CLASS) & (ids > 0)
    pairs, pixels = np.unique(np.column_stack([ids[kept], positions[kept]]), axis=0, return_counts=True)
    assert np.array_equal(tally(farm.index, window, positions), np.column_stack([pairs, pixels]))
    assert tally(farm.index, window, np.full(window.shape, NO_CLASS, np.int16)).shape == (0, 3)
    assert tally(farm.index, MISSING, np.zeros(MISSING.shape, np.int16)).shape == (0, 3)


def test_one_click_a_class_maps_the_scene(farm):
    model = farm.fit(one_click_each(farm))
    mapped = model.classify(farm.ids)
    assert model.can_predict
    assert mapped.dtype == np.int16
    assert np.array_equal(mapped == NO_CLASS, farm.ids == 0)
    assert farm.accuracy(model) > 0.99


def test_a_dab_counts_beside_whole_fields_and_a_stroke_may_stray(farm):
    positions = np.where(farm.truth < 2, farm.truth, NO_CLASS).astype(np.int16)
    positions[30, 150] = 2
    # This stroke runs four pixels into a field of class 2, which it touches more than the dab does.
    positions[30, 176:235] = 3
    assert farm.accuracy(farm.fit(positions)) > 0.99


def test_classes_keep_their_positions_when_some_have_no_labels(farm):
    mapped = farm.fit(one_click_each(farm, [0, 3])).classify(farm.ids)
    assert np.unique(mapped).tolist() == [NO_CLASS, 0, 3]
    assert (mapped[30, 270], mapped[30, 450]) == (0, 3)


@pytest.mark.parametrize("classes", [[], [2]])
def test_fewer_than_two_classes_predict_nothing(farm, classes):
    model = farm.fit(one_click_each(farm, classes))
    assert not model.can_predict
    assert (model.classify(farm.ids) == NO_CLASS).all()


def test_a_position_outside_the_legend_is_refused(farm):
    with pytest.raises(sc.LabelError, match="position 4"):
        QuickModel.fit(farm.index, np.array([[1, 0, 5], [2, 4, 5]]), 4)


def test_more_labels_than_it_keeps_still_teach_a_rare_class(farm, monkeypatch):
    monkeypatch.setattr(learning, "EXAMPLES", 30)
    monkeypatch.setattr(learning, "CENTRES", 12)
    positions = np.where(farm.truth < 3, farm.truth, NO_CLASS).astype(np.int16)
    positions[28:32, 208:212] = 3
    rows = tally(farm.index, farm.index.extent, positions)
    assert len(learning.choose_examples(farm.index, *rows.T).ids) < 35 < len(rows)
    assert farm.accuracy(farm.fit(positions)) > 0.99


def test_the_scores_are_those_of_plain_kernel_ridge_regression(farm):
    ids, everything = farm.ids[30, 30:240:60].astype(int), np.arange(1, farm.index.count + 1)
    examples = learning.Examples(ids, np.array([0, 1, 1, 3]), np.array([1, 0.5, 1, 0.2]))
    features = farm.index.features.astype(float)
    kernel = 1 / (1 + ((features[:, None] - features[ids]) ** 2).sum(axis=2) / learning.REACH**2)
    inverse = np.linalg.inv(kernel[ids] + np.diag(learning.NOISE / examples.weights))
    classifier, kernel = learning.Classifier(farm.index, examples), kernel[everything]
    assert classifier.scores(everything) == pytest.approx(kernel @ inverse @ np.eye(3)[[0, 1, 1, 2]], abs=0.005)
    assert classifier.novelty(everything) ** 2 == pytest.approx(1 - (kernel @ inverse * kernel).sum(axis=1), abs=0.005)


def test_neither_tiles_nor_order_nor_threads_change_an_answer(farm):
    positions = np.random.default_rng(0).integers(4, size=(10, 10)).repeat(60, 0).repeat(60, 1).astype(np.int16)
    tiles = list(farm.index.extent.tiles(256))
    rows = np.concatenate([tally(farm.index, tile, positions[tile.slices]) for tile in tiles[::-1]])
    whole, tiled = farm.fit(positions), QuickModel.fit(farm.index, rows, 4)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda tile: tiled.classify(farm.ids[tile.slices]), tiles))
    expected = whole.classify(farm.ids)
    assert all(np.array_equal(part, expected[tile.slices]) for tile, part in zip(tiles, parts, strict=True))


def test_the_first_queue_shows_each_kind_of_ground(farm):
    queue = farm.fit(farm.blank()).suggest(4, [])
    assert sorted(true_classes(farm, queue)) == [0, 1, 2, 3]
    assert all(own.id == farm.ids[own.row, own.col] and own.position is own.confidence is None for own in queue)


def test_with_one_class_the_queue_shows_the_others(farm):
    assert sorted(true_classes(farm, farm.fit(one_click_each(farm, [1])).suggest(3, []))) == [0, 2, 3]


def test_the_queue_leads_to_the_class_that_has_no_label(farm):
    model = farm.fit(one_click_each(farm, [0, 1, 2]))
    queue = model.suggest(8, [])
    assert true_classes(farm, queue)[0] == 3
    assert queue == farm.fit(one_click_each(farm, [0, 1, 2])).suggest(8, [])
    assert [own.position for own in queue] == model.classify(np.array([own.id for own in queue])).tolist()
    assert 1 / 3 < queue[0].confidence < max(own.confidence for own in queue) <= 1


def test_a_skip_puts_its_twins_back(farm):
    model = farm.fit(farm.blank())
    (first,) = model.suggest(1, [])
    rest = model.suggest(3, {first.id, 0, 10**9})
    assert sorted(true_classes(farm, [first, *rest])) == [0, 1, 2, 3]


def test_the_queue_offers_only_what_is_left(farm):
    positions = farm.truth.copy()
    positions[field(4, 6).grow(5).slices] = NO_CLASS
    queue = farm.fit(positions).suggest(50, [])
    assert all(field(4, 6).grow(5).clip(sc.Window(own.row, own.col, 1, 1)).shape == (1, 1) for own in queue)
    assert farm.ids[270, 390] in [own.id for own in queue]
    assert farm.fit(positions).suggest(50, [own.id for own in queue]) == []
    assert farm.fit(farm.truth).suggest(5, []) == []


def test_two_classes_on_one_segment_go_to_the_larger(tmp_path):
    ground = indexed(speckle(np.ones((4, 4))), tmp_path)
    model = QuickModel.fit(ground.index, np.array([[1, 0, 3], [1, 1, 13]]), 2)
    assert (model.classify(ground.ids) == 1).all()
