"""What a report shows of patches of presence: held-out maps, curves and folds."""

from typing import Any

import numpy as np

from sarcover.assess import ranking
from sarcover.assess.accuracy import Report
from sarcover.assess.report.rendering import PICTURE_PX
from sarcover.rasters import views
from sarcover.rasters.classmap import NO_CLASS

# What a patch turned out to be, by its label (none, absent, present) and then its mapped class.
OUTCOMES = {
    "Found": "#2b6c9e",
    "Missed": "#e08a2e",
    "False alarm": "#c0392b",
    "Flagged, not tested": "#b9c7d6",
    "Not flagged": "#f0f0f0",
}
_ORDER = np.array([[4, 3], [4, 2], [1, 0]])
FOLD_COLOURS = "#cfe0ee", "#f6ddbd", "#cfe6d5", "#e0d3ec", "#f0cfcc", "#dcdfe3"
CURVE_POINTS = 200


def held_out_maps(report: Report) -> dict[str, str]:
    """The first scene's patches: their scores, and how they turned out."""
    assert report.patches is not None
    table = report.patches[report.patches.places[:, 0] == 0]
    outcomes = np.where(table.mapped == NO_CLASS, -1, _ORDER[table.reference + 1, table.mapped])
    return {
        "Likelihood": _picture(report, views.likelihood_colours(table.scores)),
        "Outcome": _picture(report, _colours([*OUTCOMES.values()])[outcomes]),
    }


def fold_map(report: Report) -> str:
    """Each fold in a tint, with its positive patches dark."""
    assert report.patches is not None
    table = report.patches[report.patches.places[:, 0] == 0]
    numbers = np.where(table.reference == 1, len(FOLD_COLOURS), table.folds % len(FOLD_COLOURS))
    return _picture(report, _colours([*FOLD_COLOURS, "#1c2733"])[numbers])


def curves(report: Report) -> dict[str, str]:
    """The ROC and the precision-recall curve, as points in a box of 100 by 100."""
    assert report.patches is not None
    table = report.patches.tested
    if len(np.unique(table.reference)) < 2 or np.isnan(table.scores).any():
        return {}
    positives, negatives = ranking.level_counts(table.scores, table.reference == 1)
    false, true = ranking.roc_curve(positives, negatives)
    precision = positives.cumsum() / (positives + negatives).cumsum()
    return {"roc": _points(false, true), "precision": _points(true.repeat(2)[1:-1], precision.repeat(2))}


def _points(x: np.ndarray, y: np.ndarray) -> str:
    points = np.rint(CURVE_POINTS * np.column_stack([x, 1 - y])) * 100 / CURVE_POINTS
    return " ".join(dict.fromkeys(f"{across:g},{down:g}" for across, down in points))


def _colours(colours: Any) -> np.ndarray:
    """As RGBA, and last a clear one."""
    return np.array([*([*bytes.fromhex(colour[1:]), 255] for colour in colours), [0] * 4], np.uint8)


def _picture(report: Report, rgba: np.ndarray) -> str:
    assert report.patches is not None
    grid, table = report.grids[0], report.patches[report.patches.places[:, 0] == 0]
    painted = table.painted(np.ascontiguousarray(rgba).view(np.uint32)[:, 0], grid, views.step_px(grid, PICTURE_PX), 0)
    return views.png_address(views.north_up(np.ascontiguousarray(painted)[..., None].view(np.uint8), grid))
