"""A network's loss and held-out accuracy by epoch, as lines in a box of 300 by 100."""

from collections.abc import Mapping
from typing import Any

_CHARTS = {
    "Loss": {"loss": "training", "held_out_loss": "held out"},
    "Held-out accuracy": {"held_out_accuracy": "held out"},
}
_COLOURS = {"training": "#2b6c9e", "held out": "#e08a2e"}


def learning_curves(training: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    if not training:
        return []
    history, charts = training["history"], []
    last = history[-1]["epoch"]
    for title, names in _CHARTS.items():
        series = {
            label: own
            for key, label in names.items()
            if (own := [(entry["epoch"], entry[key]) for entry in history if entry[key] is not None])
        }
        if not series:
            continue
        values = sorted(value for own in series.values() for _, value in own)
        # One wild early epoch must not flatten the rest.
        low, high = (
            (0, min(values[-1], 6 * values[len(values) // 2]) or 1)
            if title == "Loss"
            else (min(values[0] // 0.1 / 10, 0.9), 1)
        )
        lines = [
            (
                label,
                _COLOURS[label],
                " ".join(
                    f"{300 * epoch / last:.1f},{100 * max(0, high - value) / (high - low):.1f}" for epoch, value in own
                ),
            )
            for label, own in series.items()
        ]
        charts.append(
            {
                "title": title,
                "lines": lines,
                "range": (f"{low:.2g}", f"{high:.2g}"),
                "last": last,
                "kept": 300 * training["kept_epoch"] / last,
            }
        )
    return charts
