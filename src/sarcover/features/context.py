"""Features that describe a pixel's surroundings: window means, Gaussian scales and segment statistics."""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from sarcover.core.window import Window
from sarcover.io.tiles import tiles_under
from sarcover.kernels.decibels import to_db
from sarcover.kernels.windows import gaussian, local_means
from sarcover.rasters.raster import Raster
from sarcover.segments.lattice import Segmentation

LEVEL_NAMES = "fine", "coarse", "broad"


def band_pairs(count: int) -> list[tuple[int, int]]:
    """The bands whose ratios are features: every two of a few, and neighbours of many."""
    return list(combinations(range(count), 2) if count <= 4 else pairwise(range(count)))


def statistic_names(bands: Sequence[str], place: str) -> list[str]:
    ratios = [f"{bands[first]}_{bands[second]}_ratio" for first, second in band_pairs(len(bands))]
    return [
        f"{name}_{place}"
        for name in (*(f"{band}_mean" for band in bands), *(f"{band}_spread" for band in bands), *ratios)
    ]


def statistics(levels_db: np.ndarray, means_db: np.ndarray, squares: np.ndarray, out: np.ndarray) -> np.ndarray:
    """From each band's level and the means of its dB and dB squared, write those of `statistic_names`.

    Returns the rest of `out`.
    """
    bands, pairs = len(levels_db), band_pairs(len(levels_db))
    out[:bands] = levels_db
    out[bands : 2 * bands] = np.sqrt(np.maximum(squares - means_db * means_db, 0))
    for row, (first, second) in enumerate(pairs, 2 * bands):
        out[row] = levels_db[first] - levels_db[second]
    return out[2 * bands + len(pairs) :]


def scale_names(bands: Sequence[str], scales_px: Sequence[float]) -> list[str]:
    names = [name for scale in scales_px for name in statistic_names(bands, f"{scale:g}")]
    return names + [f"{band}_peaks_{scale:g}" for scale in scales_px[1::2] for band in bands]


def fill_means(source: Raster, size_px: int, window: Window, out: np.ndarray) -> None:
    """Mean power in a square window."""
    for band, power in enumerate(source.read_padded(window.grow(size_px // 2))):
        # An even window takes half of each outer row and column, so that it stays centred.
        weights = np.ones(size_px // 2 * 2 + 1, np.float32)
        weights[[0, -1]] = 1 if size_px % 2 else 0.5
        out[band] = local_means([power], weights)[0]


def fill_scales(source: Raster, scales_px: Sequence[float], window: Window, out: np.ndarray) -> None:
    """At each Gaussian scale the statistics of dB, and at every second the dB by which bright peaks lift the mean."""
    filters = [gaussian(scale) for scale in scales_px]
    reach = max(len(weights) // 2 for weights in filters)
    power = source.read_padded(window.grow(reach))
    db = to_db(power)
    squared, peaks = db * db, []
    for number, weights in enumerate(filters):
        inner = window.grow(len(weights) // 2).within(window.grow(reach))
        planes = (db, squared, power)[: 2 + number % 2]
        means = np.array([local_means([plane[band][inner] for plane in planes], weights) for band in range(len(db))])
        out = statistics(means[:, 0], means[:, 0], means[:, 1], out)
        if number % 2:
            peaks += list(to_db(means[:, 2]) - means[:, 0])
    for row, values in zip(out, peaks, strict=True):
        row[:] = values


def segment_names(bands: Sequence[str]) -> list[str]:
    return [name for level in LEVEL_NAMES for name in statistic_names(bands, f"{level}_segment")]


def fill_segments(segmentation: Segmentation, window: Window, out: np.ndarray) -> None:
    """The statistics of a pixel's segment at each level. Its mean is of power, as the gamma likelihood has it."""
    for core, part in tiles_under(window, segmentation.grid.window):
        tile = segmentation.tile(core)
        table = np.full((len(out), len(tile.sums) + 1), np.nan, np.float32)
        rest = table[:, :-1]
        for level in range(len(LEVEL_NAMES)):
            sums = tile.pooled(tile.sums, level).T
            power, db, squares = np.split(sums[1:] / sums[0], 3)
            rest = statistics(to_db(power), db, squares, rest)
        labels = tile.part(part).astype(np.intp)
        for row, values in zip(out, table, strict=True):
            row[part.within(window)] = values[labels]
