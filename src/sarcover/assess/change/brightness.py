"""Bringing one date to the other's brightness, by the ground that did not change.

Unchanged ground is the largest group of cells that agree, so change may cover almost half of the scene, and more
where it is varied. A picture may have been stretched by any rising curve, which the quantiles of that ground undo.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sarcover.assess.change.noise import DB, cells_of
from sarcover.core.window import Window
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene

CELL_PX, MOST_CELLS, ROUNDS = 8, 1024, 6
# The cells that agree best are this share, and those within this many of its widths from its middle are unchanged.
CORE_SHARE, REACH = 0.35, 2.0
# Curves are judged on more, since any fits one kind of ground.
JUDGING_SHARE = 0.52
QUANTILES = np.concatenate([[0.001, 0.005], np.linspace(0.02, 0.98, 25), [0.995, 0.999]])
# Quantiles take the dates' speckle to be alike. These powers do not. Either must fit clearly better than a gain.
EXPONENTS, BETTER = 2 ** np.linspace(-1.2, 1.2, 25), 0.85
_FAR = 100.0
# The power that the ends of 8 bits are read as.
_BLACK, _WHITE = (0.5 / 256) ** 2, (255.5 / 256) ** 2


class Curve(NamedTuple):
    """From one date's logarithm of power to the other's. `gain_db` is what it adds to the median."""

    knots: np.ndarray
    values: np.ndarray
    gain_db: float = 0.0

    def __call__(self, logs: np.ndarray) -> np.ndarray:
        return np.interp(logs, self.knots, self.values).astype(np.float32)


class Matched(Raster):
    """Each band through its curve, if it has one, and then held within `limits`, which are (band, end) in log power."""

    def __init__(self, source: Raster, curves: Sequence[Curve], limits: np.ndarray) -> None:
        self.source, self.curves, self.limits = source, curves, limits.astype(np.float32)
        self.grid, self.bands, self.tags = source.grid, source.bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        return np.exp(self.apply(np.log(self.source.read(window))))

    def apply(self, logs: np.ndarray) -> np.ndarray:
        for band, curve in enumerate(self.curves):
            logs[band] = curve(logs[band])
        return np.clip(logs, *self.limits.T[..., None, None], out=logs)


def shared_range(curves: Sequence[Curve], moving: Scene, fixed: Scene) -> np.ndarray:
    """The limits that both dates can show. Beyond them one picture is black or white, which says nothing of change."""
    own, other = (
        np.log([_BLACK if scene.levels_db.min() > DB * np.log(_BLACK) - 0.1 else 1e-12, _WHITE])
        if scene.units == "picture"
        else np.array([-_FAR, _FAR])
        for scene in (moving, fixed)
    )
    ends = np.array([curve(own) for curve in curves])
    # The margin covers rounding.
    return np.column_stack([np.maximum(ends[:, 0], other[0]) + 1e-4, np.minimum(ends[:, 1], other[1]) - 1e-4])


def fit_curves(sample: Sequence[np.ndarray], moving: int, bend: bool) -> list[Curve]:
    """For each band of squares of (date, band, row, column). Without `bend`, a curve is only a gain."""
    cells = next(own for side in (CELL_PX, 2, 1) if (own := cells_of(sample, side)).shape[2] >= 8 or side == 1)
    cells = cells[:, :, :: -(-cells.shape[2] // MOST_CELLS)]
    return [_fit(own, other, bend) for own, other in zip(cells[moving], cells[1 - moving], strict=True)]


def _fit(moving: np.ndarray, fixed: np.ndarray, bend: bool) -> Curve:
    """Both are (cell, pixel)."""
    # A black border or a burnt-out area agrees with itself under any curve.
    if np.count_nonzero(varied := (np.ptp(moving, axis=1) > 0) & (np.ptp(fixed, axis=1) > 0)) >= 8:
        moving, fixed = moving[varied], fixed[varied]
    levels, scatter = _level(fixed), np.median(fixed.var(axis=1))

    def centred(curve: Curve) -> tuple[float, Curve]:
        """How well the cells agree under it, in the noise of their pixels, and the curve with the gain that is left."""
        mapped = curve(moving)
        rest = levels - _level(mapped)
        width, unchanged = _agreeing(rest, JUDGING_SHARE)[0], _agreeing(rest)[1]
        noise = np.sqrt(scatter + np.median(mapped.var(axis=1))) + 0.01
        return float(width / noise), curve._replace(values=curve.values + np.median(rest[unchanged]))

    def by_quantiles(curve: Curve) -> Curve:
        for _ in range(ROUNDS):
            unchanged = _agreeing(levels - _level(curve(moving)))[1]
            curve = _through_quantiles(moving[unchanged], fixed[unchanged])
        return curve

    misfit, curve = centred(_power(1))
    if bend:
        bent = [by_quantiles(curve), by_quantiles(_through_quantiles(moving, fixed)), *map(_power, EXPONENTS)]
        least, best = min(map(centred, bent), key=lambda found: found[0])
        curve = best if least < BETTER * misfit else curve
    median = np.median(moving)
    return curve._replace(gain_db=float(DB * (curve(median) - median)))


def _power(exponent: float) -> Curve:
    ends = np.array([-_FAR, _FAR])
    return Curve(ends, exponent * ends)


def _level(cells: np.ndarray) -> np.ndarray:
    return np.log(np.exp(cells).mean(axis=1))


def _agreeing(differences: np.ndarray, share: float = CORE_SHARE) -> tuple[float, np.ndarray]:
    """The width of the shortest range that holds this share, and which are near it."""
    ordered, count = np.sort(differences), int(share * len(differences))
    widths = ordered[count:] - ordered[: len(ordered) - count]
    width, middle = float(widths.min()), float(ordered[widths.argmin() + count // 2])
    return width, np.abs(differences - middle) <= REACH * width + 1e-6


def _through_quantiles(moving: np.ndarray, fixed: np.ndarray) -> Curve:
    """Beyond the quantiles it goes on at their overall slope. Equal greys, as in clipping, make one knot."""
    ours, theirs = (
        np.sort(own, axis=None)[(QUANTILES * own.size).astype(int)].astype(float) for own in (moving, fixed)
    )
    knots, which = np.unique(ours, return_inverse=True)
    values = np.bincount(which, theirs) / np.bincount(which)
    slope = np.ptp(values) / np.ptp(knots) if len(knots) > 1 else 1.0
    return Curve(
        np.concatenate([[knots[0] - _FAR], knots, [knots[-1] + _FAR]]),
        np.concatenate([[values[0] - slope * _FAR], values, [values[-1] + slope * _FAR]]),
    )
