"""Which runs of a comparison can be ranked against each other, and how each stands against the best of them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from sarcover.assess import bootstrap, detection, intervals
from sarcover.assess.accuracy import CLASS_MEASURES, MEASURES, Report
from sarcover.assess.intervals import Draws
from sarcover.labels.built_in import is_presence

# The first of each decides. Overall accuracy, and any mean that counts the background, would flatter a rare class.
OF_CLASSES = {name: MEASURES[name] for name in ("mean_iou", "overall_accuracy", "mean_f1", "mean_recall")}
OF_PRESENCE = {name: CLASS_MEASURES[name] for name in ("f1", "precision", "recall")}
# Runs whose tested shares of the labelled ground, or whose patches, differ by more than this are not alike.
TOLERANCE = 0.05
FLATTERED = (
    "The best run was chosen by the very figure that it is shown with, so that figure flatters it, and the more so "
    "among many close runs. For a figure to quote, test it on ground that had no part in the choice."
)


class Entrant(Protocol):
    @property
    def report(self) -> Report: ...
    @property
    def scene(self) -> str: ...
    @property
    def site(self) -> int: ...
    @property
    def varied(self) -> Mapping[str, str]: ...


class Contest(NamedTuple):
    """Runs of one place and legend that were tested alike. `verdicts` go by the runs' positions, best first."""

    title: str
    columns: Mapping[str, str]
    verdicts: Mapping[int, dict[str, Any]]

    @property
    def measure(self) -> str:
        return next(iter(self.columns))

    def to_json(self) -> dict[str, Any]:
        return {"title": self.title, "measure": self.measure, "runs": [position + 1 for position in self.verdicts]}


def contests_of(runs: Sequence[Entrant]) -> list[Contest]:
    groups: list[list[int]] = []
    for position, run in enumerate(runs):
        if (group := next((own for own in groups if _alike(runs[own[0]], run)), None)) is None:
            groups.append(group := [])
        group.append(position)
    return [_contest(runs, group, groups) for group in groups]


def _alike(one: Entrant, other: Entrant) -> bool:
    first, second = one.report, other.report
    return (
        _heat(one) == _heat(other)
        and np.array_equal(first.counts.any(axis=1), second.counts.any(axis=1))
        and first.confusion.any() == second.confusion.any()
        and abs(_side(first) - _side(second)) <= TOLERANCE * _side(first)
        and (first.patches is not None or abs(first.tested_share - second.tested_share) <= TOLERANCE)
    )


def _heat(run: Entrant) -> tuple[Any, ...]:
    return run.site, run.varied.get("legend"), run.report.legend


def _side(report: Report) -> float:
    """A patch's, in metres where that is known, or 0 for pixels."""
    return 0 if report.patches is None else detection.Detection(report.patches, (), report.grids).side


def _contest(runs: Sequence[Entrant], group: list[int], groups: list[list[int]]) -> Contest:
    reports = [runs[position].report for position in group]
    columns = OF_PRESENCE if is_presence(reports[0].legend) else OF_CLASSES
    measure = next(iter(columns))
    if reports[0].detection:
        verdicts = detection.against_best([report.detection for report in reports if report.detection])
    elif draws := [own for report in reports if (own := _deciding(report))]:
        verdicts = intervals.against_best(draws, measure)
    else:
        verdicts = [bootstrap.verdict(bootstrap.NOT_TESTABLE, measure) for _ in reports]
    ranked = sorted(
        zip(group, verdicts, strict=True),
        key=lambda pair: (pair[1]["verdict"] != bootstrap.BEST, pair[1][f"{measure}_gap"] or 0),
    )
    return Contest(_title(runs, group, groups), columns, dict(ranked))


def _deciding(report: Report) -> Draws | None:
    """Ground that a run leaves blank counts against it, or it would gain by leaving out what is hard."""
    if report.resampling is None:
        return None
    if is_presence(report.legend):
        return dict(report.resampling.of_classes(strict=True)).get(1, {}).get("f1")
    return report.resampling.mean("iou", strict=True)


def _title(runs: Sequence[Entrant], group: list[int], groups: list[list[int]]) -> str:
    """What sets it apart from the others."""
    first, parts = runs[group[0]], []
    report = first.report
    if "legend" in first.varied:
        parts.append(f"{first.varied['legend']} ({len(report.legend)} classes)")
    if any(run.site != first.site for run in runs):
        parts.append(" and ".join(dict.fromkeys(runs[position].scene for position in group)))
    if sum(_heat(runs[own[0]]) == _heat(first) for own in groups) > 1:
        classes, unit = (
            np.count_nonzero(report.confusion.any(axis=1)),
            "m" if report.grids and report.grids[0].pixel_size_m else "pixels",
        )
        on = (
            f"{report.tested_share:.0%} of the labels"
            if report.patches is None
            else f"patches of {_side(report):,.0f} {unit}"
        )
        parts.append(f"{classes} classes tested, on {on}" if classes else "Not testable")
    return ", ".join(parts)
