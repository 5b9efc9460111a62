import re

import numpy as np
import pytest
from scipy.ndimage import find_objects

import sarcover as sc
from sarcover.studio.finest import LONGEST_PX
from sarcover.studio.index import build_index
from tests.samples import speckle
from tests.studio.grounds import MISSING, farmland, field, indexed


def clicked(ground, row, col, level):
    window, mask = ground.index.segment_at(row, col, level)
    whole = np.zeros(ground.ids.shape, bool)
    whole[window.slices] = mask
    return whole


def test_the_tables_describe_the_ids(farm):
    index, ids = farm.index, farm.ids
    assert ids.dtype == np.uint32
    assert np.array_equal(np.unique(ids), np.arange(index.count + 1))
    assert np.array_equal(index.pixels[1:], np.bincount(ids.ravel())[1:])
    assert np.array_equal(ids[*index.points[1:].T], np.arange(1, index.count + 1))
    boxes = [[rows.start, cols.start, rows.stop, cols.stop] for rows, cols in find_objects(ids)]
    assert index.boxes[0, 1:].tolist() == boxes
    assert np.isfinite(index.features).all()


def test_an_inner_point_is_far_from_the_outline(farm):
    row, col = farm.index.points[farm.ids[90, 90]]
    assert max(abs(row - 90), abs(col - 90)) < 10


@pytest.mark.parametrize("place", [(1, 1), (8, 2), (2, 8), (8, 8)], ids=["inside", "down", "across", "corner"])
def test_a_click_gives_the_whole_field_across_seams(farm, place):
    window, expected = field(*place), np.zeros(farm.ids.shape, bool)
    expected[window.slices] = True
    mask = clicked(farm, window.row + 20, window.col + 20, farm.index.default_level)
    assert (mask & expected).sum() / (mask | expected).sum() > 0.97


def test_each_level_holds_the_one_before(farm):
    masks = [clicked(farm, 500, 500, level) for level in range(farm.index.levels)]
    assert np.array_equal(masks[0], farm.ids == farm.ids[500, 500])
    for level, mask in enumerate(masks[1:], 1):
        assert mask[masks[level - 1]].all()
        groups = farm.index.groups[level]
        assert np.array_equal(mask, groups[farm.ids] == groups[farm.ids[500, 500]])


def test_coarser_levels_merge_fainter_edges_first(tmp_path):
    ground = indexed(speckle(np.repeat([1, 1.3, 100.0], 40) * np.ones((40, 1))), tmp_path)
    finest, coarsest = (clicked(ground, 20, 20, level) for level in (0, ground.index.levels - 1))
    assert finest[:, :40].mean() > 0.9 > 0.1 > finest[:, 40:80].mean()
    assert coarsest[:, :80].mean() > 0.99 > 0.01 > coarsest[:, 80:].mean()


def test_there_is_no_segment_on_missing_ground_or_off_the_scene(farm):
    assert not farm.ids[MISSING.slices].any()
    assert np.count_nonzero(farm.ids == 0) == MISSING.height * MISSING.width
    for row, col in (260, 260), (-1, 5), (5, 600):
        assert farm.index.segment_at(row, col, 0) is None
    assert farm.index.read(sc.Window(599, 599, 2, 2)).tolist() == [[farm.ids[-1, -1], 0], [0, 0]]
    with pytest.raises(sc.SettingError, match="from 0 to 3"):
        farm.index.segment_at(5, 5, 4)


def test_open_water_is_cut_to_size_and_never_along_a_seam(tmp_path):
    sea = indexed(speckle(np.ones((90, 1500))), tmp_path)
    for level, groups in enumerate(sea.index.groups):
        image = groups[sea.ids]
        widths = [cols.stop - cols.start for _, cols in filter(None, find_objects(image))]
        assert LONGEST_PX / 4 < max(widths) <= (level + 1) * LONGEST_PX
        assert (image[:, 1:] != image[:, :-1]).mean(axis=0).max() < 0.4


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (3, 2), (2, 513)])
def test_a_tiny_scene_has_segments(tmp_path, shape):
    ground = indexed(speckle(np.ones(shape)), tmp_path)
    assert ground.index.pixels.sum() == ground.ids.size == np.count_nonzero(ground.ids)
    assert clicked(ground, 0, 0, 3)[0, 0]
    assert np.isfinite(ground.index.features).all()


def test_a_tile_of_missing_ground_changes_nothing_beside_it(tmp_path):
    power = speckle(np.repeat([1, 10.0], 300) * np.ones((40, 1)))
    power[:, 400:] = np.nan
    ground = indexed(power, tmp_path)
    assert np.array_equal(ground.ids == 0, np.isnan(power))
    assert clicked(ground, 20, 350, 1)[:, 300:400].mean() > 0.99


def test_the_files_are_plain_and_the_same_whatever_the_workers(farm, farm_folder, tmp_path):
    steps = set()
    with sc.running(workers=3, block_px=200, progress=lambda progress: steps.add(progress.step)):
        again = indexed(farmland()[0], tmp_path)
    assert {"Segmenting", "Describing segments"} <= steps
    assert np.array_equal(again.ids, farm.ids)
    for path in tmp_path.iterdir():
        assert re.fullmatch(r"[a-z]+\.(npy|tif)", path.name)
        assert path.suffix == ".tif" or path.read_bytes() == (farm_folder / path.name).read_bytes()


def test_a_scene_with_no_pixels_is_refused(tmp_path):
    with pytest.raises(sc.InputError, match="no valid pixels"):
        build_index(sc.read_scene(np.full((20, 20), np.nan)), tmp_path)
