"""The parts round a network that need no torch."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import sarcover as sc
from sarcover.models import network
from sarcover.models.allowance import RESERVE, RESERVE_S, Allowance
from sarcover.models.lessons import HeldOut
from sarcover.units.blocks import PureBlocks
from sarcover.units.crops import Crops
from sarcover.units.pixels import Pixels
from sarcover.units.sampling import draw
from sarcover.units.scored import Dominant, Scored
from sarcover.units.superpixels import Piece, Votes, padded
from sarcover.units.tiles import BlendedTiles, hann
from tests.samples import patchwork


def labels_of(classes):
    return sc.read_labels(classes, sc.Grid(*classes.shape))


def coordinates(shape):
    """A raster whose bands are each pixel's own row and column, from 1."""
    return sc.read_scene(np.indices(shape, np.float32) + 1, units="power", looks=1).raster


@pytest.mark.parametrize(
    ("shape", "tile_px", "overlap_px"),
    [((600, 1100), 64, 32), ((530, 513), 96, 24), ((5, 7), 32, 16), ((700, 40), 512, 384), ((520, 520), 32, 0)],
)
def test_blended_tiles_match_a_plain_loop(shape, tile_px, overlap_px):
    def score(tiles, weights):
        """It depends on the tile and on the place in it, so that any tile that is lost or moved shows."""
        first = 0.5 + 0.4 * np.sin(tiles[:, 0, :1, :1] + 2 * tiles[:, 1, :1, :1] + np.arange(tile_px))
        return np.stack([first * weights, (1 - first) * weights], axis=1)

    source, stride = coordinates(shape), tile_px - overlap_px
    whole = source.read_padded(sc.Window(0, 0, shape[0] + tile_px, shape[1] + tile_px))
    sums = np.zeros(whole.shape)
    for top in range(0, max(shape[0] - overlap_px, 1), stride):
        for left in range(0, max(shape[1] - overlap_px, 1), stride):
            tile = np.s_[:, top : top + tile_px, left : left + tile_px]
            sums[tile] += score(whole[tile][None], hann(tile_px))[0]
    sums, found = sums[:, : shape[0], : shape[1]], []
    for workers, block_px in (1, 512), (3, 200):
        with sc.running(workers=workers, block_px=block_px):
            found.append(BlendedTiles(source, score, 2, tile_px, overlap_px).to_numpy())
    np.testing.assert_allclose(found[0], sums / sums.sum(axis=0), atol=1e-5)
    np.testing.assert_array_equal(*found)


def test_crops_hold_the_right_pixels_and_no_label_where_one_is_missing():
    power = np.indices((700, 600), np.float32) + 1
    power[1, 510, 120] = np.nan
    classes = patchwork(700)[1][:, :600]
    crops = Crops([sc.read_scene(power, units="power", looks=1).raster], [labels_of(classes)])
    inputs, labels = crops.cut(np.array([[0, 490, 100], [0, -10, 570]]), 64)
    expected, truth = np.moveaxis(power, 0, -1)[490:554, 100:164].copy(), classes[490:554, 100:164].astype(int) - 1
    expected[20, 20], truth[20, 20] = np.nan, -1
    np.testing.assert_array_equal(inputs[0], expected)
    np.testing.assert_array_equal(labels[0], truth)
    assert inputs[1, 10, 0].tolist() == [1, 571]
    assert np.isnan(inputs[1, :10]).all()
    assert (labels[1, :10] == -1).all()
    assert (labels[1, :, 30:] == -1).all()


@pytest.mark.parametrize("block_px", [8, 24, 32])
def test_pure_blocks_match_a_sliding_search(block_px):
    classes = patchwork(150, 20)[1]
    classes[40, 70] = 0
    windows = sliding_window_view(classes, (block_px, block_px))
    low, high = windows.min(axis=(2, 3)), windows.max(axis=(2, 3))
    expected = np.pad(np.where(low == high, low, 0), (0, block_px - 1))
    with sc.running(block_px=64):
        np.testing.assert_array_equal(PureBlocks(labels_of(classes), block_px).to_numpy().filled(0), expected)
    assert expected.any()


def test_held_out_cells_lie_apart_from_training_and_spare_a_rare_class():
    classes = patchwork(400)[1]
    classes[200:215, 200:215] = 4
    labels = [labels_of(classes)]
    held = HeldOut(draw(labels, 20_000, 0), 0.1, 32, 4, 0)
    training, checking = (~side(labels)[0].to_numpy().mask for side in (held.training, held.checking))
    assert checking.mean() == pytest.approx(0.1, abs=0.02)
    assert not (sliding_window_view(np.pad(checking, 4), (9, 9)).any(axis=(2, 3)) & training).any()
    assert checking[classes == 4].mean() < 0.25


def test_padding_keeps_a_superpixel_and_fills_its_rectangle_from_it():
    rows, cols = np.indices((50, 70))
    own = np.abs(rows - cols * 0.7) < 9
    sources = padded(own)
    assert own.ravel()[sources].all()
    np.testing.assert_array_equal(sources[own], np.flatnonzero(own))
    # Neighbours mostly stay neighbours, so texture survives.
    assert np.mean(np.diff(sources, axis=1) == 1) > 0.7


def test_a_split_vote_or_a_small_superpixel_has_no_winner():
    numbers = np.repeat([0, 1, 2], [40, 96, 10]) * np.ones((40, 1), int)
    power = np.where(np.arange(146) < 88, 1, 2) * np.ones((40, 1), np.float32)

    class Given:
        def pieces(self, window):
            return [Piece(window, window)]

        def numbers(self, piece, inputs):
            return numbers

    raster = sc.read_scene(power, units="power", looks=1).raster
    votes = Votes(raster, Given(), lambda blocks: (blocks.mean(axis=(1, 2, 3)) > 1.5).astype(int), 2, 32).to_numpy()
    assert votes[:, 0, [0, 60, 140]].T.tolist() == [[1, 0], [0.5, 0.5], [0.5, 0.5]]
    units = Dominant(Pixels(sc.read_scene(votes + 1e-9, units="power", looks=1).raster, Scored()), 0.5)
    assert units.classes(raster.grid.window)[0, [0, 60, 140]].tolist() == [0, -1, -1]


def test_folds_share_the_time_and_leave_room_for_their_tests(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    allowance, lengths = Allowance(10, 4, None, 0), []
    for _ in range(4):
        lengths.append(allowance.deadline() - now[0])
        now[0] += lengths[-1]
        allowance.count_one()
        now[0] += 20
    assert now[0] - 20 == pytest.approx(600 * (1 - RESERVE) - RESERVE_S)
    assert lengths[1:] == pytest.approx([lengths[1]] * 3)


@pytest.mark.parametrize("preset", ["unet", "unet-paper", "block-cnn"])
def test_without_the_extra_the_install_command_is_named(cli, monkeypatch, base_scene, base_labels, tmp_path, preset):
    monkeypatch.setattr(network, "find_spec", lambda name: None)
    message = cli.refuses(
        "train", "--scene", base_scene, "--labels", base_labels, "--preset", preset, "-o", tmp_path / "m"
    )
    assert "pip install '.[deep]'" in message
    assert not list(tmp_path.iterdir())


def test_a_decoder_that_is_folded_for_training_has_the_same_gradients(deep):
    from copy import deepcopy

    import torch

    from sarcover.models.nets.definitions import unet
    from sarcover.models.nets.streamlining import fold_for_training

    plain, inputs = unet(2, 3, "test_resnet", 3, 8, 32).double(), torch.randn(2, 2, 32, 32).double()
    fold_for_training(folded := deepcopy(plain))
    for own in plain, folded:
        own(inputs).square().sum().backward()
    for own, other in zip(plain.parameters(), folded.parameters(), strict=True):
        assert own.grad is other.grad is None or torch.allclose(own.grad, other.grad)
