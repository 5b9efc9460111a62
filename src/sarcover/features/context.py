"""Features that describe a pixel's surroundings: window means, Gaussian scales and segment statistics."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np

from sarcover.core.window import Window
from sarcover.io.tiles import tiles_under
from sarcover.kernels.decibels import to_db
from sarcover.kernels.windows import gaussian, local_means
from sarcover.rasters.raster import Raster
from sarcover.segments.lattice import Segmentation

LEVEL_NAMES = "fine", "medium", "coarse", "broad"


def band_pairs(count: int) -> list[tuple[int, int]]:
    """The bands whose ratios are features: every two of a few, and neighbours of many."""
    return list(combinations(range(count), 2) if count <= 4 else pairwise(range(count)))


def level_names(bands: Sequence[str], place: str) -> list[str]:
    ratios = [f"{bands[first]}_{bands[second]}_ratio_{place}" for first, second in band_pairs(len(bands))]
    return [f"{band}_mean_{place}" for band in bands] + ratios


def with_ratios(levels_db: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    yield from levels_db
    yield from (levels_db[first] - levels_db[second] for first, second in band_pairs(len(levels_db)))


def scale_names(bands: Sequence[str], scales_px: Sequence[float]) -> list[str]:
    names = []
    for number, scale in enumerate(scales_px):
        names += level_names(bands, f"{scale:g}")
        textures = ("spread", "peaks")[: 1 + number % 2]
        names += [f"{band}_{texture}_{scale:g}" for band in bands for texture in textures]
    return names


def fill_means(source: Raster, size_px: int, window: Window, out: np.ndarray) -> None:
    """Mean power in a square window."""
    for band, power in enumerate(source.read_padded(window.grow(size_px // 2))):
        # An even window takes half of each outer row and column, so that it stays centred.
        weights = np.ones(size_px // 2 * 2 + 1, np.float32)
        weights[[0, -1]] = 1 if size_px % 2 else 0.5
        out[band] = local_means([power], weights)[0]


def fill_scales(source: Raster, scales_px: Sequence[float], window: Window, out: np.ndarray) -> None:
    """At each Gaussian scale, the mean of dB, its ratios and its spread. At every second one, the peaks too.

    Spread is the standard deviation of dB. Peaks is how far the mean of power lies above the mean of dB.
    """
    filters = [gaussian(scale) for scale in scales_px]
    around = window.grow(max(len(weights) // 2 for weights in filters))
    power = source.read_padded(around)
    db = to_db(power)
    planes, rows = (db, db * db, power), iter(out)
    for number, weights in enumerate(filters):
        inner = window.grow(len(weights) // 2).within(around)
        means = [
            local_means([plane[band][inner] for plane in planes[: 2 + number % 2]], weights) for band in range(len(db))
        ]
        for values in with_ratios([own[0] for own in means]):
            next(rows)[:] = values
        for mean_db, mean_square, *mean_power in means:
            np.sqrt(np.maximum(mean_square - mean_db * mean_db, 0), out=next(rows))
            if mean_power:
                np.subtract(to_db(mean_power[0]), mean_db, out=next(rows))


def segment_names(bands: Sequence[str]) -> list[str]:
    return [name for level in LEVEL_NAMES for name in level_names(bands, f"{level}_segment")]


def fill_segments(segmentation: Segmentation, window: Window, out: np.ndarray) -> None:
    """At each level, the mean power of a pixel's segment in dB, and its ratios. Segments run on across seams."""
    for core, part in tiles_under(window, segmentation.grid.window):
        totals, tile = segmentation.whole_sums(core).swapaxes(1, 2), segmentation.tile(core)
        table = [values for sums in totals for values in with_ratios(list(to_db(sums[1:] / sums[0])))]
        labels = tile.part(part).astype(np.intp)
        for row, values in zip(out, table, strict=True):
            row[part.within(window)] = np.append(values, np.nan).astype(np.float32)[labels]
