"""Which of a sample's points can be used, and a word on those that cannot."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from sarcover.assess.areas.answers import UNANSWERED, UNSURE
from sarcover.assess.areas.points import Sample
from sarcover.core.errors import LabelError
from sarcover.core.notes import note

USED = "used"
NO_ANSWER, CANNOT, REPEATED = "have no answer", "were marked as cannot tell", "repeat another point"
DISPUTED = "repeat another point with a different answer"
OFF_MAP, OFF_AREA, NO_CLASS = "lie outside the map", "lie outside the area", "lie where the map has no class"
# With more points than this share undecided, it matters whether they are like the rest.
_MANY_UNSURE = 0.1


def screen(sample: Sample, classes: np.ndarray, unusable: dict[str, np.ndarray]) -> np.ndarray:
    """For each point, USED or the first reason why it is not. `unusable` has more reasons, each with its points."""
    status = np.full(len(sample), USED, object)
    for cause, faulty in (unusable | {NO_ANSWER: classes == UNANSWERED, CANNOT: classes == UNSURE}).items():
        status[faulty & (status == USED)] = cause
    places: dict[tuple[float, float], list[int]] = {}
    for at in np.flatnonzero((status == USED) & np.isfinite(sample.rows + sample.cols)).tolist():
        places.setdefault((round(sample.rows[at], 3), round(sample.cols[at], 3)), []).append(at)
    for same in (own for own in places.values() if len(own) > 1):
        agreed = len(set(classes[same].tolist())) == 1
        status[same[agreed:]] = REPEATED if agreed else DISPUTED
    return status


def causes(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} {cause}" for cause, count in Counter(counts).most_common())


def left_out(sample: Sample, status: np.ndarray) -> dict[str, int]:
    """How many points were not used, by cause. Refuses a sample with nothing to go by."""
    counts = Counter(sample.lost or {}) + Counter(status.tolist())
    used = counts.pop(USED, 0)
    if used < 2:
        why = f": {causes(counts)}" if counts else ""
        remedy = " Name each point's class in the field `class`, or choose another with --field."
        raise LabelError(
            f"{sample.name} has {used} usable points, which is too few for an estimate{why}."
            + remedy * (NO_ANSWER in counts)
        )
    if counts:
        note(f"{sample.name}: {counts.total():,} of {counts.total() + used:,} points were left out: {causes(counts)}.")
    if counts[CANNOT] > _MANY_UNSURE * (used + counts[CANNOT]):
        note(
            "Many points could not be told. They are taken to be like the others of their strata, so a class that is "
            "hard to recognise will be underestimated."
        )
    return dict(counts)
