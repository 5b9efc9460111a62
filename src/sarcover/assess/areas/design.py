"""How a sample was drawn, as seen from the map that it is to judge, and the class areas that follow."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sarcover.assess.areas.points import Sample
from sarcover.assess.areas.strata import Strata, Tally
from sarcover.assess.areas.stratified import Interval, Stratified
from sarcover.core.errors import InputError
from sarcover.core.notes import note

# The strata are the map's classes; or they are others, of the same ground; or they are of other ground.
Fit = Literal["classes", "ground", "other"]


@dataclass(frozen=True)
class Design:
    """Each stratum's area, and each usable point's stratum and true class."""

    areas: np.ndarray
    strata: np.ndarray
    truth: np.ndarray
    classes: int

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.strata, minlength=len(self.areas))

    @property
    def weights(self) -> np.ndarray:
        """The area that each point stands for."""
        return self.areas[self.strata] / self.sizes[self.strata]

    @property
    def sampled(self) -> Stratified:
        sizes = self.sizes
        return Stratified(self.areas[sizes > 0, None], sizes[sizes > 0, None])

    def count(self, classes: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """The counted points, by sampled stratum and by class."""
        cells = self.strata[counted] * self.classes + classes[counted]
        return np.bincount(cells, minlength=len(self.areas) * self.classes).reshape(-1, self.classes)[self.sizes > 0]

    def totals(self, inside: np.ndarray, stratum_classes: np.ndarray | None = None) -> Interval:
        """Each class's area on the ground that the points `inside` stand for.

        A stratum with no point counts as its own class, if it has one, and otherwise as like the rest.
        """
        found, empty = self.sampled.total(self.count(self.truth, inside)), self.areas * (self.sizes == 0)
        own = np.zeros(self.classes)
        if stratum_classes is not None:
            own += np.bincount(stratum_classes + 1, empty, self.classes + 1)[1:]
        like_rest = max(empty.sum() - own.sum(), 0) * found.value / self.sampled.areas.sum()
        return found.with_unsampled(empty.sum(), own + like_rest)

    def shares(self, inside: np.ndarray) -> Interval:
        """Each class's share of that ground."""
        hits = self.count(self.truth, inside)
        points = hits.sum(1, keepdims=True)
        return self.sampled.ratio(hits, points - hits, points > 0, points > 0)


def stratified_by(sample: Sample, strata: Strata) -> Sample:
    """The sample with a map's classes recorded as its strata, and without the points that lie on none."""
    sample = sample.on(strata.grid)
    tally = strata.tally(sample.rows, sample.cols)
    if strata.leaves_untested(tally):
        return stratified_by(sample, strata.classes_only())
    require_classes(sample, tally, strata.name)
    _note_assumption(sample, tally, strata.name)
    if off := int(np.count_nonzero(tally.found < 0)):
        sample = replace(sample, lost=(sample.lost or {}) | {f"lie on no class of {strata.name}": off})
    return replace(sample, strata=tally.found, areas=tally.areas).only(np.flatnonzero(tally.found >= 0))


def fit_of(sample: Sample, strata: Strata, tally: Tally) -> Fit:
    if sample.strata is None or sample.areas is None:
        require_classes(sample, tally, strata.name)
        _note_assumption(sample, tally, strata.name)
        return "classes"
    fit = _compare(sample.strata, sample.areas, tally)
    if fit == "other" and strata.area:
        return _compare(sample.strata, sample.areas, strata.whole().tally(sample.rows, sample.cols))
    return fit


def require_classes(sample: Sample, tally: Tally, name: str) -> None:
    """Refuse strata that are named, have no areas, and are not the map's classes."""
    if sample.strata is None or sample.areas is not None:
        return
    pairs = np.column_stack([sample.strata, tally.found])[tally.found >= 0]
    distinct, counts = np.unique(pairs, axis=0, return_counts=True)
    # A few points on the edges of pixels may fall either way.
    agreeing = (sum(counts[side == own].max() for own in set(side.tolist())) for side in distinct.T)
    if len(pairs) and min(agreeing) < 0.98 * len(pairs):
        raise InputError(
            f"The strata in {sample.name} are not the classes of {name}, and their areas are not recorded. Add a field "
            "stratum_ha with each stratum's hectares. Or give the map that they were drawn on as --strata."
        )


def _compare(strata: np.ndarray, areas: np.ndarray, tally: Tally) -> Fit:
    own = tally.areas
    if not np.isclose(own.sum(), areas.sum(), rtol=5e-3, atol=0) or np.mean(tally.found < 0) > 0.01:
        return "other"
    same = tally.found.min() >= 0 and np.allclose(own[tally.found], areas[strata], rtol=1e-5, atol=0)
    return "classes" if same and len(set(zip(strata, tally.found, strict=True))) == len(set(strata)) else "ground"


def _note_assumption(sample: Sample, tally: Tally, name: str) -> None:
    note(
        f"{sample.name} does not record its strata, so its points were taken as drawn at random within each class of "
        f"{name}. Points that were picked by hand give no valid estimate."
    )
    rows, cols = sample.rows[tally.found >= 0], sample.cols[tally.found >= 0]
    if len(rows) < 20:
        return
    top, left, height, width = np.array(tally.tiles).T
    down = (np.minimum(top + height, rows.max()) - np.maximum(top, rows.min())).clip(0) / height
    across = (np.minimum(left + width, cols.max()) - np.maximum(left, cols.min())).clip(0) / width
    if (share := (down * across) @ tally.hectares[:, 1:].sum(1) / tally.areas.sum()) < 0.5:
        note(
            f"The points span only {share:.0%} of the map. If they were drawn in part of it, give that as --test-area."
        )
