"""How far one raster lies from another of the same ground, whatever their sensors and pixel sizes.

Both are reduced to gradients on one grid, and correlated at every offset within reach. Two things count: edges that
run the same way, whatever their sign, and tones that rise and fall together. The best offset is believed only if it
beats every rival, and does so all over the ground, which a chance match or a repeating pattern does not.
"""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Literal, NamedTuple

import numpy as np
from scipy import fft, ndimage

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.core.keys import random_keys
from sarcover.core.window import Window
from sarcover.radar.tones import BandMeans
from sarcover.rasters.placing import Vector, cropped, metres_per_unit, moved, placed, window_of
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.regridding import on_grid, pixel_ratio

REACH_M = 400.0
LEAST_REACH_PX = 12
# The search runs on pixels so coarse that the reach is at most this many.
SEARCH_PX = 48
# Where that is unclear or inexact it runs on coarser ones still, in which soft edges rise out of speckle.
SCALES = 1, 2, 4
# A summit that is known no better than this is a broad one, on which noise makes bumps.
SHARP_PX = 0.15
WINDOW_PX, WINDOWS, MOST_TRIED = 192, 9, 64
# A window is smaller where it would span more than this many pixels of the finer raster.
MOST_FINE_PX = 1536
LEAST_PIXELS = 20 * 20
TONES, GROUPS = 3, 8
SMOOTHING_PX = 0.8
# A gradient counts in full up to about this many times the median energy.
SOFTENING = 4
BLOCKS = 48
RIVALS = 24
# The best offset leads each rival by this many standard errors, and by this share of its own score.
LEAST_LEAD, LEAST_MARGIN = 3.5, 0.2
# A smaller shift, in pixels of the coarser raster, is within what two sensors' views of one edge differ by.
NEGLIGIBLE_PX = 0.5


class Match(NamedTuple):
    """`shift_m` is what to add to the moving raster's coordinates, east and north: see `rasters.placing.moved`.

    It is None where the match is unclear. `lead` is by how many standard errors the best offset beat its closest rival.
    """

    status: Literal["shifted", "aligned", "unclear"]
    shift_m: Vector | None = None
    lead: float = 0.0
    reason: str = ""


class _Peak(NamedTuple):
    offset_px: np.ndarray
    error_px: float
    lead: float
    margin: float
    beats_no_shift: bool = True

    @property
    def is_clear(self) -> bool:
        return self.lead >= LEAST_LEAD and self.margin >= LEAST_MARGIN


def measure_shift(reference: Raster, moving: Raster, reach_m: float = REACH_M) -> Match:
    """Match two rasters to a fraction of the coarser one's pixel, on a bounded sample of their common ground.

    Missing pixels take no part. The search reaches `reach_m` or 12 coarse pixels, and at most a third of the ground.
    Rasters with no coordinate system are matched through their transforms, and the shift is in those units.
    """
    coarse = reference.grid if pixel_ratio(reference.grid, moving.grid) > 0.99 else moving.grid
    common = window_of(reference.grid, coarse).clip(window_of(moving.grid, coarse))
    if common.height * common.width < LEAST_PIXELS or min(common.shape) < 12:
        return Match("unclear", reason="they share too few pixels")
    reach_px = max(reach_m / coarse.pixel_size_m, LEAST_REACH_PX) if coarse.pixel_size_m else SEARCH_PX
    reach_px = min(reach_px, min(common.shape) / 3)
    grid, reference, moving = cropped(coarse, common), _tones(reference), _tones(moving)
    unclear = Match("unclear", reason="they share too few valid pixels")
    clear: dict[int, _Peak] = {}
    for factor in (ceil(reach_px / SEARCH_PX) * scale for scale in SCALES):
        search = grid.coarser(factor)
        rivals_px = min(SEARCH_PX, max(2 * reach_px / factor, 2 * LEAST_REACH_PX), 0.4 * min(search.shape))
        if (peak := _find(reference, moving, search, ceil(rivals_px) + 2)) is None:
            break
        if not peak.is_clear:
            unclear = Match("unclear", None, max(peak.lead, unclear.lead), "no offset fits clearly better than another")
        elif np.abs(peak.offset_px).max() * factor > reach_px + 0.5:
            return Match("unclear", None, peak.lead, "the best fit lies beyond the reach of the search")
        else:
            clear[factor] = peak
            if peak.error_px < SHARP_PX:
                break
    if not clear:
        return unclear
    factor = min(clear, key=lambda own: own * clear[own].error_px)
    return _settled(reference, moving, grid, factor, clear[factor])


def _settled(reference: Raster, moving: Raster, grid: Grid, factor: int, peak: _Peak) -> Match:
    """The match for a clear peak on pixels `factor` times the grid's, refined on its own where that is more exact."""
    shift_m, error_px = _in_metres(peak.offset_px * factor, grid, moving.grid), peak.error_px * factor
    if factor > 1:
        rest = _find(reference, placed(moving, moved(moving.grid, (shift_m[0], shift_m[1]))), grid, factor + 1)
        if rest is not None and rest.error_px < min(SHARP_PX, 1.5 * error_px):
            shift_m, error_px = shift_m + _in_metres(rest.offset_px, grid, moving.grid), rest.error_px
    east, north = (round(float(part), 2) + 0.0 for part in shift_m)
    size_m = np.sqrt(abs(grid.transform.determinant) * metres_per_unit(grid).prod())
    slight = not peak.beats_no_shift or np.hypot(east, north) / size_m < max(NEGLIGIBLE_PX, LEAST_LEAD * error_px)
    return Match("aligned" if slight else "shifted", (east, north), peak.lead)


def _in_metres(offset_px: np.ndarray, grid: Grid, moving: Grid) -> np.ndarray:
    """The shift that undoes an offset of rows and columns."""
    rows, cols = np.array(grid.shape)[:, None] / 2 + offset_px[:, None] * [1, 0]
    x, y = grid.to_world(rows, cols, moving.crs if grid.is_georeferenced else None)
    return np.array([x[1] - x[0], y[1] - y[0]]) * metres_per_unit(moving)


def _tones(source: Raster) -> Raster:
    """So that a cube costs no more to resample than a picture."""
    return BandMeans(source, (Band("tone", source.bands[0].quantity),) * min(GROUPS, len(source.bands)))


def _find(reference: Raster, moving: Raster, grid: Grid, reach_px: int) -> _Peak | None:
    """Where the reference's ground is in the moving raster, in pixels of `grid`."""
    pairs = _sample(reference, moving, grid, reach_px)
    pixels = sum(np.count_nonzero(~np.isnan(ours[0] + _inner(theirs, reach_px)[0])) for ours, theirs in pairs)
    if pixels < LEAST_PIXELS:
        return None
    ours, theirs = (_features([pair[side] for pair in pairs]) for side in (0, 1))
    sums = sum(_correlate(a, b) for a, b in zip(ours, theirs, strict=True))
    assert isinstance(sums, np.ndarray)
    counts = np.maximum(sums[0], max(sums[0].max() / 2, 1))
    block_px = int(np.clip(np.sqrt(pixels / BLOCKS), 5, WINDOW_PX // 3))
    peak = _judge(ours, theirs, sums[1:] / counts, counts, block_px)
    # Where the two see different things in the same parcels, their tones only add noise.
    return peak if peak.is_clear else _judge(ours, theirs, sums[1:2] / counts, counts, block_px)


def _judge(
    ours: Sequence[np.ndarray], theirs: Sequence[np.ndarray], fits: np.ndarray, counts: np.ndarray, block_px: int
) -> _Peak:
    """`fits` has, at each offset, the correlation of the edges and then those of any pairs of tones."""
    tones, together, reach_px = fits[1:], np.linalg.norm(fits[1:], axis=0), len(counts) // 2
    scores = fits[0] + together
    best = np.array(np.unravel_index(scores.argmax(), scores.shape))
    floor = float(np.median(scores))
    if not scores.max() > floor or best.min() == 0 or best.max() == 2 * reach_px:
        return _Peak(best - float(reach_px), np.inf, 0, 0)

    def shares(place: Sequence[int] | np.ndarray) -> np.ndarray:
        """Each block's part of the score at one offset."""
        weights = tones[:, *place] / max(together[*place], 1e-12)
        parts = [_by_block(a, b, place, weights, block_px) for a, b in zip(ours, theirs, strict=True)]
        return np.concatenate(parts) / counts[*place]

    own, rivals = shares(best), _rivals(scores, best)
    lead = min((_standard_score(own - shares(place)) for place in rivals), default=0.0)
    margin = (scores.max() - max((scores[*place] for place in rivals), default=floor)) / (scores.max() - floor)
    near = np.array([[shares(best + np.array([row, col])) for col in (-1, 0, 1)] for row in (-1, 0, 1)])
    near = near[..., near.any(axis=(0, 1))]
    # The jackknife: the summit again without each block in turn.
    spread = _summit(near.sum(axis=2, keepdims=True) - near).var(axis=1).sum() * (near.shape[2] - 1)
    fraction = _summit(near.sum(axis=2, keepdims=True))[:, 0]
    offset_px, error_px = best - reach_px + fraction, float(np.sqrt(spread)) if np.abs(fraction).max() < 1 else 1.0
    # Beside no shift, the two share too much for a lead, and the summit's error decides.
    beats = np.abs(best - reach_px).max() <= 1 or _standard_score(own - shares((reach_px, reach_px))) >= LEAST_LEAD
    return _Peak(offset_px, error_px, lead, float(margin), bool(beats))


def _sample(reference: Raster, moving: Raster, grid: Grid, reach_px: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Enough windows of the reference, in a fixed random order, each with the moving raster round it."""
    ours, theirs = on_grid(reference, grid), on_grid(moving, cropped(grid, grid.window.grow(reach_px)))
    side_px = np.clip(MOST_FINE_PX / max(pixel_ratio(grid, own.grid) for own in (reference, moving)), 32, WINDOW_PX)
    windows = list(grid.window.tiles(ceil(max(grid.shape) / ceil(max(grid.shape) / side_px))))
    queue = [windows[index] for index in np.argsort(random_keys(0, *np.array(windows)[:, :2].T))[:MOST_TRIED]]

    def read(window: Window) -> tuple[np.ndarray, np.ndarray] | None:
        if np.isnan(values := ours.read(window)).all():
            return None
        round_it = window.grow(reach_px)._replace(row=window.row, col=window.col)
        return _logarithm(values, reference), _logarithm(theirs.read(round_it), moving)

    pairs: list[tuple[np.ndarray, np.ndarray]] = []
    pixels = 0
    while queue and pixels < 0.5 * WINDOWS * side_px**2 and len(pairs) < 3 * WINDOWS:
        for pair in filter(None, engine.run(read, sorted(queue[:WINDOWS]), "Matching")):
            if valid := int(np.count_nonzero(~np.isnan(pair[0][0] + _inner(pair[1], reach_px)[0]))):
                pairs.append(pair)
                pixels += valid
        del queue[:WINDOWS]
    return pairs


def _inner(values: np.ndarray, margin_px: int) -> np.ndarray:
    return values[:, margin_px:-margin_px, margin_px:-margin_px]


def _logarithm(values: np.ndarray, source: Raster) -> np.ndarray:
    """Speckle multiplies, so power is compared in its logarithm. A pixel that lacks one band lacks all."""
    if source.bands[0].quantity in ("power", "picture"):
        values = np.log(np.maximum(values, np.float32(1e-12)))
    values[:, ~np.isfinite(values).all(axis=0)] = np.nan
    return values


def _features(windows: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each window, complex planes: where it is valid, its edges' doubled angles, and each tone's gradient."""
    found = [_gradients(values) for values in windows]
    sample = np.concatenate([slopes[:, valid] for slopes, valid in found], axis=1)
    sample = sample[:, :: 1 + sample.shape[1] // 50_000].astype(np.complex128)
    mixing = _principal(sample).astype(np.complex64)
    energy = np.square(np.abs(mixing @ sample)).sum(axis=0)
    typical = np.float32(np.median(energy[energy > 0]) if energy.any() else 1)
    result = []
    for slopes, valid in found:
        tones = np.tensordot(mixing, slopes, 1)
        # No edge counts for much more than a typical one, so that a few bright targets cannot decide.
        tones /= np.sqrt(np.square(np.abs(tones)).sum(axis=0) + SOFTENING * typical)
        planes = np.concatenate([np.square(tones).sum(axis=0)[None], tones])
        planes -= (planes.sum(axis=(1, 2)) / np.float32(max(valid.sum(), 1)))[:, None, None]
        result.append(np.concatenate([valid[None], planes * valid]))
    return result


def _gradients(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each band's gradient as a complex number, and where it is known. The edge of missing ground is no edge."""
    known = ~np.isnan(values[0])
    level = values[:, known][:, :1, None] if known.any() else 0
    weight = ndimage.gaussian_filter(known.astype(np.float32), SMOOTHING_PX, mode="constant")
    smooth = ndimage.gaussian_filter(np.where(known, values - level, 0), SMOOTHING_PX, mode="constant", axes=(1, 2))
    smooth = np.pad(smooth / np.maximum(weight, np.float32(1e-3)), ((0, 0), (1, 1), (1, 1)))
    valid = ndimage.minimum_filter(weight, 3, mode="constant") > 0.5
    slopes = smooth[:, 1:-1, 2:] - smooth[:, 1:-1, :-2] + 1j * (smooth[:, 2:, 1:-1] - smooth[:, :-2, 1:-1])
    return slopes.astype(np.complex64) * valid, valid


def _principal(sample: np.ndarray) -> np.ndarray:
    """The mixes of bands that hold most of their gradients, with the weaker ones raised part of the way."""
    covariance = (sample @ sample.conj().T).real
    scale = 1 / np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), np.inf))
    variances, axes = np.linalg.eigh(covariance * scale * scale[:, None])
    gains = (variances[-TONES:] + 0.02 * variances[-1] + 1e-12) ** -0.25
    return gains[:, None] * axes[:, -TONES:].T * scale * np.sqrt(sample.shape[1])


def _pairs(ours: int, theirs: int) -> Iterator[tuple[int, int]]:
    """The planes that are correlated: valid with valid, edges with edges, and every tone with every other."""
    yield from ((0, 0), (1, 1))
    yield from ((a, b) for a in range(2, ours) for b in range(2, theirs))


def _correlate(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    shape = [fft.next_fast_len(side) for side in theirs.shape[1:]]
    a, b, size = fft.fft2(ours, shape).conj(), fft.fft2(theirs, shape), theirs.shape[1] - ours.shape[1] + 1
    return np.array([fft.ifft(fft.ifft(a[i] * b[j])[:, :size], axis=0)[:size].real for i, j in _pairs(len(a), len(b))])


def _by_block(
    ours: np.ndarray, theirs: np.ndarray, place: Sequence[int] | np.ndarray, weights: np.ndarray, block_px: int
) -> np.ndarray:
    _, height, width = ours.shape
    under = theirs[:, place[0] : place[0] + height, place[1] : place[1] + width]
    products = (ours[1].conj() * under[1]).real
    for own, row in zip(ours[2:], weights.reshape(-1, len(theirs) - 2), strict=False):
        products += (own.conj() * sum(weight * tone for weight, tone in zip(row, under[2:], strict=True))).real
    for axis, side in enumerate((height, width)):
        count = max(1, round(side / block_px))
        products = np.add.reduceat(products, np.arange(count) * side // count, axis)
    return products.ravel()


def _rivals(scores: np.ndarray, best: np.ndarray) -> list[np.ndarray]:
    """The highest other summits, and the highest place on the far slope of the best one, which may be a ridge."""
    rows, cols = np.indices(scores.shape) - best[:, None, None]
    distance = np.hypot(rows, cols)
    summits = (ndimage.maximum_filter(scores, 3, mode="nearest") == scores) & (distance > 1.5)
    order = np.argsort(-scores[summits], kind="stable")[:RIVALS]
    slope = np.argwhere(distance >= 6)
    return [*np.argwhere(summits)[order], *slope[np.argsort(-scores[distance >= 6])[:1]]]


def _standard_score(differences: np.ndarray) -> float:
    """Student's t of the blocks that have any ground."""
    own = differences[differences != 0].astype(float)
    return float(own.mean() / (own.std(ddof=1) + 1e-12) * np.sqrt(own.size)) if own.size >= 8 else 0.0


def _summit(near: np.ndarray) -> np.ndarray:
    """The top of the quadric through each 3 x 3 of scores, as rows and columns from its middle."""
    near = near.astype(float)
    down, across = (near[2, 1] - near[0, 1]) / 2, (near[1, 2] - near[1, 0]) / 2
    a, b = 2 * near[1, 1] - near[2, 1] - near[0, 1], 2 * near[1, 1] - near[1, 2] - near[1, 0]
    twist = (near[0, 2] + near[2, 0] - near[0, 0] - near[2, 2]) / 4
    determinant = np.maximum(a * b - twist**2, 1e-30)
    return np.clip(np.array([b * down - twist * across, a * across - twist * down]) / determinant, -1, 1)
