"""Superpixels as the unit to classify: each is padded to a rectangle, whose blocks vote."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.io.tiles import TILE_PX, tiles_under
from sarcover.kernels.windows import gaussian, local_means
from sarcover.rasters.raster import Band, Raster
from sarcover.segments.lattice import Segmentation

BATCH_BLOCKS = 128
# A large superpixel votes with at most this many blocks along each side.
MOST_BLOCKS_ACROSS = 8
# SEEDS compares histograms, which speckle would blur, so it sees smoothed values: these many deviations of them.
SMOOTHING_PX, SPREAD, BINS, LEVELS, ITERATIONS = 1.5, 2.0, 10, 4, 4
# Neighbours are alike if their means are within this many deviations.
ALIKE = 0.25


class Piece(NamedTuple):
    """The part of a scene that is painted from one set of superpixels, and the extent that they cover."""

    core: Window
    extent: Window


class Seeds:
    """OpenCV's SEEDS (Van den Bergh and others, 2012), on the first three standardised features, in equal pieces."""

    def __init__(self, scene: Window, side_px: int, block_px: int) -> None:
        self.side_px, self.block_px = side_px, block_px
        edges = (
            np.linspace(0, side, max(1, round(side / TILE_PX)) + 1).round().astype(int).tolist() for side in scene.shape
        )
        self._spans = [list(pairwise(own)) for own in edges]

    def pieces(self, window: Window) -> Iterator[Piece]:
        ends = (window.row, window.bottom), (window.col, window.right)
        spans = (
            [span for span in own if span[0] < stop and span[1] > start]
            for own, (start, stop) in zip(self._spans, ends, strict=True)
        )
        for (top, bottom), (left, right) in product(*spans):
            yield Piece(*[Window(top, left, bottom - top, right - left)] * 2)

    def numbers(self, piece: Piece, inputs: np.ndarray) -> np.ndarray:
        import cv2

        weights = gaussian(SMOOTHING_PX)
        padded = np.pad(inputs[:3], [(0, 0), *[(len(weights) // 2,) * 2] * 2], constant_values=np.nan)
        smooth = np.nan_to_num(np.stack(local_means(list(padded), weights), -1), nan=-SPREAD)
        grey = np.clip((smooth + SPREAD) * (128 / SPREAD), 0, 255).astype(np.uint8)
        # SEEDS needs whole superpixels, of a size that halves evenly, and crashes with fewer than two a side.
        side = self.side_px // 2 ** (LEVELS - 1) * 2 ** (LEVELS - 1)
        down, across = (max(1, round(length / side)) * side for length in piece.extent.shape)
        image = np.zeros((max(down, 2 * side), max(across, 2 * side), grey.shape[2]), np.uint8)
        image[:down, :across] = np.atleast_3d(cv2.resize(grey, (across, down), interpolation=cv2.INTER_NEAREST))
        height, width, channels = image.shape
        seeds = cv2.ximgproc.createSuperpixelSEEDS(
            width, height, channels, height * width // side**2, LEVELS, 2, BINS, True
        )
        seeds.iterate(image, ITERATIONS)
        numbers = cv2.resize(
            seeds.getLabels()[:down, :across], piece.extent.shape[::-1], interpolation=cv2.INTER_NEAREST
        )
        return _without_slivers(numbers, smooth, self.block_px)


class OwnSegments:
    """The speckle-aware segments in the place of SEEDS, at their broadest level."""

    def __init__(self, segmentation: Segmentation) -> None:
        self.segmentation = segmentation

    def pieces(self, window: Window) -> Iterator[Piece]:
        return (
            Piece(core, self.segmentation.extent(core))
            for core, _ in tiles_under(window, self.segmentation.grid.window)
        )

    def numbers(self, piece: Piece, inputs: np.ndarray) -> np.ndarray:
        tile = self.segmentation.tile(piece.core)
        return np.append(tile.levels[-1], -1)[tile.labels]


class Votes(Raster):
    """Each class's share of its superpixel's votes. One that is too small to hold a block gives all the same share.

    `classify` takes blocks as (block, feature, row, column).
    """

    def __init__(
        self,
        inputs: Raster,
        superpixels: Seeds | OwnSegments,
        classify: Callable[[np.ndarray], np.ndarray],
        classes: int,
        block_px: int,
    ) -> None:
        self.inputs, self.superpixels, self.classify, self.block_px = inputs, superpixels, classify, block_px
        self.grid, self.bands = inputs.grid, tuple(Band(str(number), "score") for number in range(classes))
        self._spool = Spool()

    def read(self, window: Window) -> np.ndarray:
        result = np.empty((len(self.bands), *window.shape), np.float32)
        for piece in self.superpixels.pieces(window):
            numbers, shares = self._spool.get(piece, partial(self._vote, piece))
            part = piece.core.clip(window)
            result[:, *part.within(window)] = shares.take(numbers[part.within(piece.core)], axis=1)
        return result

    def _vote(self, piece: Piece) -> list[np.ndarray]:
        from scipy.ndimage import find_objects

        inputs, core = self.inputs.read(piece.extent), piece.core.within(piece.extent)
        inputs[:, missing := np.isnan(inputs).any(axis=0)] = np.nan
        numbers = np.where(missing, -1, 0 if missing.all() else self.superpixels.numbers(piece, inputs)).astype(
            np.int32
        )
        boxes, voters, blocks = find_objects(numbers + 1), [], []
        votes = np.zeros((len(self.bands), len(boxes) + 1), np.float32)
        for number in np.unique(numbers[core][numbers[core] >= 0]):
            if min((own := numbers[boxes[number]] == number).shape) >= self.block_px:
                blocks.append(_blocks_of(inputs[:, *boxes[number]], own, self.block_px))
                voters += [number] * len(blocks[-1])
        if voters:
            batches = np.array_split(np.concatenate(blocks), -(-len(voters) // BATCH_BLOCKS))
            np.add.at(votes, (np.concatenate([self.classify(batch) for batch in batches]), voters), 1)
        votes[:, ~votes.any(axis=0)] = 1
        votes[:, -1] = np.nan
        return [numbers[core], votes / votes.sum(axis=0)]


def _without_slivers(numbers: np.ndarray, values: np.ndarray, block_px: int) -> np.ndarray:
    """Join each superpixel that cannot hold a block to a neighbour of much the same values, if it has one."""
    from scipy.ndimage import binary_dilation, find_objects

    sizes = np.maximum(np.bincount(numbers.ravel()), 1)
    means = np.array([np.bincount(numbers.ravel(), plane.ravel()) / sizes for plane in np.moveaxis(values, -1, 0)]).T
    joined = np.arange(len(sizes))
    for number, box in enumerate(find_objects(numbers + 1)):
        if box and min(numbers[box].shape) < block_px:
            around = numbers[tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)]
            others = np.setdiff1d(around[binary_dilation(around == number)], np.flatnonzero(joined == joined[number]))
            gaps = np.abs(means[others] - means[number]).max(axis=1)
            if gaps.min(initial=np.inf) < ALIKE:
                joined[joined == joined[number]] = joined[others[gaps.argmin()]]
    return joined[numbers]


def padded(own: np.ndarray) -> np.ndarray:
    """For each pixel of a rectangle, the flat index of one of `own`: shifted copies are laid over it until it is full.

    Whole patches are copied, so that the texture stays, and each copy brings the earlier ones along.
    """
    sources, random = np.where(own, np.arange(own.size).reshape(own.shape), -1), np.random.default_rng(0)
    while (holes := sources < 0).any():
        np.copyto(sources, np.roll(sources, tuple(random.integers(own.shape)), (0, 1)), where=holes)
    return sources


def _blocks_of(inputs: np.ndarray, own: np.ndarray, block_px: int) -> np.ndarray:
    """Blocks spread evenly over the padded rectangle, about half a block apart."""
    tops, lefts = (
        np.linspace(0, side - block_px, min(2 * (side - block_px) // block_px + 2, MOST_BLOCKS_ACROSS)).astype(int)
        for side in own.shape
    )
    sources = sliding_window_view(padded(own), (block_px, block_px))[np.ix_(tops, lefts)].reshape(
        -1, block_px, block_px
    )
    return inputs.reshape(len(inputs), -1)[:, sources].swapaxes(0, 1)
