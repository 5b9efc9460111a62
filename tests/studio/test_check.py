import numpy as np
import pytest
from skimage.measure import label

import sarcover as sc
from sarcover.rasters.classmap import NO_CLASS
from sarcover.studio import check
from sarcover.studio.areas import find_areas
from sarcover.studio.check import check_labels
from sarcover.studio.index import SegmentIndex, build_index
from tests.samples import patchwork, speckle
from tests.studio.grounds import MISSING, Labels, field, indexed


def apart(ground):
    """Each field's middle, with unlabelled ground between."""
    rows, cols = np.indices(ground.truth.shape) % 60
    return np.where((np.minimum(rows, cols) >= 5) & (np.maximum(rows, cols) < 55), ground.truth, NO_CLASS)


def holds(window, dispute):
    return window.clip(sc.Window(dispute.row, dispute.col, 1, 1)).shape == (1, 1)


def test_areas_are_the_connected_patches_whatever_the_seams(farm):
    positions = np.random.default_rng(0).integers(-1, 3, (60, 60)).repeat(10, 0).repeat(10, 1).astype(np.int16)
    positions[100:103], positions[:, 510:513] = 1, 2
    found = find_areas(farm.index, Labels(positions))
    expected = label(np.where(farm.ids > 0, positions, NO_CLASS), NO_CLASS, connectivity=1)
    pairs = np.unique(np.column_stack([found.areas, expected[*found.points.T]]), axis=0)
    assert len(pairs) == found.areas.max() + 1 == expected.max()
    assert np.array_equal(np.bincount(found.areas, found.pixels), np.bincount(expected.ravel())[pairs[:, 1]])
    assert np.array_equal(found.positions, positions[*found.points.T])
    assert np.array_equal(found.ids, farm.ids[*found.points.T])


def test_right_labels_pass(farm):
    result = check_labels(farm.index, Labels(apart(farm)))
    assert result.accuracy > 0.999
    assert (result.areas, result.disputes, result.confusions) == (100, [], [])


def test_a_wrong_field_on_a_seam_is_disputed_whole(farm):
    positions, window = apart(farm), field(8, 8).grow(-5)
    positions[window.slices] = 2
    result = check_labels(farm.index, Labels(positions))
    (dispute,) = result.disputes
    assert (dispute.position, dispute.other, dispute.pixels, dispute.window) == (2, 0, 2500, window)
    assert 0.8 < dispute.doubt <= 1
    assert holds(window, dispute)
    assert result.accuracy == pytest.approx(0.99, abs=0.001)
    with sc.running(workers=3):
        assert check_labels(farm.index, Labels(positions)) == result


def test_a_wrong_field_is_found_inside_a_larger_area_of_right_ones(farm):
    positions = farm.truth.copy()
    # The fields on both sides are of class 1 and 3, and those above and below of class 0, which outvote it.
    positions[field(3, 4).slices] = 0
    first = check_labels(farm.index, Labels(positions)).disputes[0]
    assert (first.position, first.other) == (0, 2)
    assert holds(field(3, 4), first)
    assert first.pixels == pytest.approx(3600, rel=0.05)


def test_a_block_that_is_labelled_road_is_told_from_the_roads_that_it_joins(tmp_path):
    rows, cols = np.indices((200, 400))
    truth = np.where((rows % 40 < 4) | (cols % 40 < 4), 0, 1 + (rows // 40 + cols // 40) % 2).astype(np.int16)
    town = indexed(speckle(np.array([0.01, 0.2, 1])[truth]), tmp_path)
    block = sc.Window(84, 84, 36, 36)
    truth[:, 215:225], truth[block.slices] = NO_CLASS, 0
    first, *rest = check_labels(town.index, Labels(truth)).disputes
    assert (first.position, first.other) == (0, 1)
    assert first.window.clip(block) == block
    assert first.window.clip(block.grow(8)) == first.window
    assert all(other.doubt < first.doubt / 2 for other in rest)


def test_a_class_with_one_area_is_neither_tested_nor_disputed(farm):
    positions = np.where(farm.truth == 3, NO_CLASS, apart(farm))
    positions[field(0, 3).grow(-5).slices] = 3
    result = check_labels(farm.index, Labels(positions))
    assert result.accuracy > 0.999
    assert (result.disputes, result.confusions) == ([], [])


def test_areas_that_share_their_only_segment_cannot_vouch_for_each_other(farm):
    positions = farm.blank()
    positions[10:20, 10:50] = positions[30:40, 10:50] = 0
    positions[10:20, 70:110] = positions[30:40, 70:110] = 1
    assert check_labels(farm.index, Labels(positions)) == (None, 4, [], [])


def test_no_model_sees_a_segment_that_it_judges(farm, monkeypatch):
    overlaps = []

    class Watched(check.Classifier):
        def __init__(self, index, examples):
            super().__init__(index, examples)
            self.seen = examples.ids

        def scores(self, ids):
            overlaps.append(len(np.intersect1d(ids, self.seen)))
            return super().scores(ids)

    monkeypatch.setattr(check, "Classifier", Watched)
    check_labels(farm.index, Labels(np.roll(apart(farm), 15, axis=1)))
    assert overlaps == [0] * check.FOLDS


def test_two_names_for_one_kind_of_ground_are_confused_and_merging_mends_it(farm):
    positions = apart(farm)
    renamed = np.random.default_rng(0).random((10, 10)).repeat(60, 0).repeat(60, 1) < 0.5
    positions[(positions == 1) & renamed] = 4
    result = check_labels(farm.index, Labels(positions))
    (confusion,) = result.confusions
    assert (confusion.position, confusion.other) == (1, 4)
    assert confusion.share == pytest.approx((1 - result.accuracy) * 4, abs=0.01)
    assert confusion.share > 0.25
    assert confusion.merged_accuracy > 0.999
    assert [own.doubt for own in result.disputes] == sorted((own.doubt for own in result.disputes), reverse=True)


def test_fewer_than_two_classes_are_refused(farm):
    positions = farm.blank()
    with pytest.raises(sc.LabelError, match="two classes"):
        check_labels(farm.index, Labels(positions))
    positions[:50], positions[MISSING.slices] = 0, 1
    with pytest.raises(sc.LabelError, match="two classes"):
        check_labels(farm.index, Labels(positions))


def test_labels_of_another_size_are_refused(farm):
    with pytest.raises(sc.LabelError, match=r"\(600, 600\)"):
        check_labels(farm.index, Labels(farm.truth[:100]))


def test_classes_so_alike_that_they_share_their_segments_are_confused(tmp_path):
    power, classes = patchwork(192, means=(0.01, 0.2, 0.2))
    inner = (np.abs(np.indices(classes.shape) % 24 - 11.5) < 9).all(0)
    build_index(sc.read_scene(power), tmp_path)
    found = check_labels(SegmentIndex(tmp_path), sc.read_labels(classes * inner, power))
    (confusion,) = found.confusions
    assert (confusion.position, confusion.other) == (1, 2)
    assert found.accuracy < 0.8 < 0.95 < confusion.merged_accuracy
