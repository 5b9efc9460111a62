"""Bringing one date to the other's brightness, by the ground that did not change.

Unchanged ground is the largest group of cells that agree, unless a smaller one shows that it is: by keeping its pattern
where the other lost it, as under a flood, or by needing no gain. A picture may have been stretched by any rising curve,
which the quantiles of that ground undo.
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
# Two groups of cells are rivals if each has this share, and their changes are this far apart.
RIVAL_SHARE, RIVALS_APART_DB = 0.12, 4.0
# One has kept its pattern if its dates correlate better by this much. It needs no gain if they agree to this.
KEPT_PATTERN, NO_GAIN_DB = 0.4, 0.7
# The 8 bits of a picture of decibels are taken to span this many.
PICTURE_RANGE_DB = 30
_FAR = 100.0
# The logarithms of the powers that 8 bits are read as.
_GREYS = 2 * np.log((np.arange(256) + 0.5) / 256)


class Curve(NamedTuple):
    """From one date's logarithm of power to the other's. `gain_db` is what it adds to the median."""

    knots: np.ndarray
    values: np.ndarray
    gain_db: float = 0.0

    def __call__(self, logs: np.ndarray) -> np.ndarray:
        return np.interp(logs, self.knots, self.values).astype(np.float32)


Stages = list[list[Curve]]
_DECIBELS = Curve(_GREYS, np.linspace(-PICTURE_RANGE_DB / DB, 0, len(_GREYS)))


class Matched(Raster):
    """Each band through its curve in each of `stages`, and then within `limits`, which are (band, end) in log power."""

    def __init__(self, source: Raster, stages: Stages, limits: np.ndarray) -> None:
        self.source, self.stages, self.limits = source, stages, limits.astype(np.float32)
        self.grid, self.bands, self.tags = source.grid, source.bands, source.tags

    def read(self, window: Window) -> np.ndarray:
        return np.exp(self.apply(np.log(self.source.read(window))))

    def apply(self, logs: np.ndarray) -> np.ndarray:
        return np.clip(_through(self.stages, logs), *self.limits.T[..., None, None], out=logs)


def match(sample: Sequence[np.ndarray], scenes: Sequence[Scene], moving: int) -> tuple[list[Stages], np.ndarray]:
    """Each date's curves and the limits that both can show, from squares of (date, band, row, column).

    Beyond those limits one picture is black or white, which says nothing of change.
    """
    cells = next(own for side in (CELL_PX, 2, 1) if (own := cells_of(sample, side)).shape[2] >= 8 or side == 1)
    cells, pictures = (
        cells[:, :, :: -(-cells.shape[2] // MOST_CELLS)].copy(),
        [own.units == "picture" for own in scenes],
    )
    stages: list[Stages] = [[] for _ in scenes]
    if any(pictures) and _shows_decibels(cells[pictures]):
        for date in np.flatnonzero(pictures):
            stages[date].append([_DECIBELS] * cells.shape[1])
            _through(stages[date], cells[date])
    stages[moving].append([_fit(*pair, any(pictures)) for pair in zip(cells[moving], cells[1 - moving], strict=True)])
    ends = np.array(
        [_through(own, np.tile(_ends(scene), (cells.shape[1], 1))) for own, scene in zip(stages, scenes, strict=True)]
    )
    # The margin covers rounding.
    return stages, np.column_stack([ends[..., 0].max(axis=0) + 1e-4, ends[..., 1].min(axis=0) - 1e-4])


def _through(stages: Stages, logs: np.ndarray) -> np.ndarray:
    for curves in stages:
        for band, curve in enumerate(curves):
            logs[band] = curve(logs[band])
    return logs


def _ends(scene: Scene) -> np.ndarray:
    if scene.units != "picture":
        return np.array([-_FAR, _FAR])
    return np.array([_GREYS[0] if scene.levels_db.min() > DB * _GREYS[0] - 0.1 else np.log(1e-12), _GREYS[-1]])


def _shows_decibels(cells: np.ndarray) -> bool:
    """Speckle multiplies, so its spread of greys grows with their level, except in decibels. There its tail is dark."""
    greys = np.exp(cells / 2)
    greys = greys[
        (np.ptp(cells, axis=-1) > 0)
        & (cells.min(axis=-1) > _GREYS[0] + 0.01)
        & (cells.max(axis=-1) < _GREYS[-1] - 0.01)
    ]
    if len(greys) < 8:
        return False
    means, spreads = greys.mean(axis=1), greys.std(axis=1)
    levels = np.log(means)
    if levels.std() > 0.15:
        return bool(np.polyfit(levels, np.log(spreads), 1)[0] < 0.4)
    return bool(np.median((((greys.T - means) / spreads) ** 3).mean(axis=0)) < -0.15)


def _fit(moving: np.ndarray, fixed: np.ndarray, bend: bool) -> Curve:
    """Both are (cell, pixel). Without `bend`, the curve is only a gain."""
    # A black border or a burnt-out area agrees with itself under any curve.
    if np.count_nonzero(varied := (np.ptp(moving, axis=1) > 0) & (np.ptp(fixed, axis=1) > 0)) >= 8:
        moving, fixed = moving[varied], fixed[varied]
    likelier = _likelier_unchanged(np.array([_level(moving), _level(fixed)]))
    moving, fixed = moving[likelier], fixed[likelier]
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


def _likelier_unchanged(levels: np.ndarray) -> np.ndarray:
    """Of (date, cell): where the cells part into two groups that one date alone tells apart, the one that stayed."""
    changes, every = DB * (levels[1] - levels[0]), np.ones(levels.shape[1], bool)
    if len(changes) < 4 / RIVAL_SHARE:
        return every
    # Otsu's split, which parts the two means most.
    ordered, counts = np.sort(changes), np.arange(1, len(changes))
    lower = changes <= ordered[(np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (counts * counts[::-1])).argmax()]
    if not RIVAL_SHARE < lower.mean() < 1 - RIVAL_SHARE:
        return every
    apart = np.sort(np.abs(levels[:, lower].mean(axis=1) - levels[:, ~lower].mean(axis=1)))
    groups = lower, ~lower
    gains = np.array([np.median(changes[own]) for own in groups])
    if np.ptp(gains) < RIVALS_APART_DB or apart[0] > apart[1] / 2:
        return every
    if np.abs(gains).min() < NO_GAIN_DB:
        return groups[np.abs(gains).argmin()]
    spreads = [np.cov(levels[:, own]) + 1e-9 * np.eye(2) for own in groups]
    patterns = np.array([own[0, 1] / np.sqrt(own.diagonal().prod()) for own in spreads])
    return groups[patterns.argmax()] if np.ptp(patterns.clip(0)) > KEPT_PATTERN else every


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
