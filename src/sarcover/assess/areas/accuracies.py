"""A map's accuracy from a stratified sample, in which each point counts by the area that it stands for."""

from typing import Any

import numpy as np

from sarcover.assess.accuracy import CLASS_MEASURES, MEASURES, Report, count_pairs
from sarcover.assess.areas.design import Design
from sarcover.assess.areas.stratified import Interval
from sarcover.core.legend import Legend


def accuracies(design: Design, mapped: np.ndarray, legend: Legend) -> dict[str, Any]:
    """Over the points that the map gives a class. `confusion` counts them, and `confusion_shares` weighs them."""
    truth, count, classed = design.truth, len(legend), mapped >= 0
    cells = np.bincount((truth * count + mapped)[classed], design.weights[classed], count**2).reshape(count, count)
    shares = cells / (cells.sum() or 1)
    # A report counts whole things, so it is given the ground in very small parts.
    report = Report(legend, np.pad(np.rint(shares * 1e15).astype(np.int64), [(0, 0), (1, 0)]), "")
    right = design.count(truth, truth == mapped)
    added, omitted = (design.count(side, classed & (truth != mapped)) for side in (mapped, truth))
    on_map, anywhere, ratio = right + added > 0, np.ones(right.shape, bool), design.sampled.ratio
    overall = ratio(right.sum(1, keepdims=True), added.sum(1, keepdims=True), anywhere[:, :1], anywhere[:, :1])
    intervals = {"precision": ratio(right, added, on_map, on_map), "recall": ratio(right, omitted, on_map, anywhere)}
    classes = []
    for at, own in enumerate(report.classes):
        row = {key: own[key] for key in ("id", "name", *CLASS_MEASURES, "status")}
        for key, interval in intervals.items():
            row |= _spread(key, row[key], interval, at)
        classes.append(row)
    return {
        **{key: getattr(report, key) for key in MEASURES if key != "coverage"},
        **_spread("overall_accuracy", report.overall_accuracy, overall, 0),
        "confusion": count_pairs(truth, mapped, count)[:, 1:].tolist(),
        "confusion_shares": shares.tolist(),
        "classes": classes,
    }


def _spread(key: str, value: float | None, interval: Interval, at: int) -> dict[str, Any]:
    _, margin, low, high = (part[at].item() for part in interval)
    return {f"{key}_ci95": None if value is None else margin, f"{key}_range": None if value is None else [low, high]}
