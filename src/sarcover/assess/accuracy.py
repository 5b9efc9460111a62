"""Confusion counts, and every accuracy figure that follows from them."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sarcover.assess import bootstrap
from sarcover.assess.detection import Detection
from sarcover.assess.held_out import HeldOut
from sarcover.assess.intervals import Resampling
from sarcover.assess.patches import PatchTable
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.text import figure, text_table
from sarcover.labels.built_in import is_presence
from sarcover.rasters.classmap import NO_CLASS

MEASURES = {
    "overall_accuracy": "Overall accuracy",
    "mean_iou": "Mean IoU",
    "mean_f1": "Mean F1",
    "mean_recall": "Mean recall",
    "kappa": "Kappa",
    "coverage": "Coverage",
}
CLASS_MEASURES = {"iou": "IoU", "f1": "F1", "precision": "Precision", "recall": "Recall"}


def count_pairs(reference: np.ndarray, mapped: np.ndarray, classes: int) -> np.ndarray:
    """Labelled pixels by reference (rows) and mapped class (columns), with a first column for unmapped ones."""
    labelled = reference != NO_CLASS
    pairs = reference[labelled].astype(np.intp) * (classes + 1) + mapped[labelled] + 1
    return np.bincount(pairs, minlength=classes * (classes + 1)).reshape(classes, classes + 1)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Confusion counts and the split that gave them. A figure that cannot be worked out is None, never 0.

    `counts` is as `count_pairs` gives it. `untested` is the labelled pixels of each class that were left
    out because the training ground had too little of their class, or shared their segment.
    Means are over the classes that have reference pixels. `resampling` gives the intervals, `held_out` has each
    scene's held-out map, and `training` is the record of the last fold's network.
    With `patches`, which lie on `grids`, the counts are of patches. `on_patches` is such a report beside one of pixels.
    """

    legend: Legend
    counts: np.ndarray
    split: str
    untested: np.ndarray | None = None
    fold_accuracies: tuple[float, ...] = ()
    held_out: tuple[HeldOut, ...] = ()
    blocks: np.ndarray | None = None
    training: dict[str, Any] | None = None
    patches: PatchTable | None = None
    grids: Sequence[Grid] = ()
    fold_names: Sequence[str] = ()
    on_patches: "Report | None" = None
    resampling: Resampling | None = None
    tuned: bool = False

    @property
    def unit(self) -> str:
        return "pixels" if self.patches is None else "patches"

    @cached_property
    def detection(self) -> Detection | None:
        """For patches of presence, the figures of the positives alone, which accuracy would drown."""
        if self.patches is None or not is_presence(self.legend):
            return None
        return Detection(self.patches, self.fold_names, self.grids)

    @property
    def intervals(self) -> dict[str, bootstrap.Interval | None]:
        """The 95% interval of each overall figure, or None where the ground cannot give one. Empty with no folds."""
        if self.detection:
            return self.detection.intervals
        return self.resampling.intervals[0] if self.resampling else {}

    def estimate(self, name: str) -> tuple[float | None, bootstrap.Interval | None]:
        """A figure and its interval. With labels of presence, a class's figure is that of Present."""
        if self.detection and name in self.detection.figures:
            return self.detection.figures[name], self.intervals[name]
        if name in CLASS_MEASURES:
            present = self.classes[1]
            return present[name], present.get("intervals", {}).get(name)
        return getattr(self, name), self.intervals.get(name)

    @property
    def balanced_block_accuracy(self) -> float | None:
        """For a block CNN, the mean recall over the held-out pure blocks that `blocks` counts."""
        return None if self.blocks is None else Report(self.legend, self.blocks, "").mean_recall

    @property
    def confusion(self) -> np.ndarray:
        """Rows are the reference and columns the map, both in the legend's order."""
        return self.counts[:, 1:]

    @property
    def overall_accuracy(self) -> float | None:
        return _ratio(self.confusion.trace(), self.confusion.sum())

    @property
    def coverage(self) -> float | None:
        """The share of the labelled pixels that the map gives a class. The other figures are of those alone."""
        return _ratio(self.confusion.sum(), self.counts.sum())

    @property
    def tested_share(self) -> float:
        """Of the labelled test ground, what was not left out."""
        tested = self.counts.sum()
        return _ratio(tested, tested + (0 if self.untested is None else self.untested.sum())) or 0.0

    @property
    def kappa(self) -> float | None:
        total = int(self.confusion.sum())
        by_chance = sum(int(a) * int(b) for a, b in zip(self.confusion.sum(0), self.confusion.sum(1), strict=True))
        return _ratio(total * int(self.confusion.trace()) - by_chance, total * total - by_chance)

    @property
    def mean_iou(self) -> float | None:
        return self._mean("iou")

    @property
    def mean_f1(self) -> float | None:
        return self._mean("f1")

    @property
    def mean_recall(self) -> float | None:
        return self._mean("recall")

    @property
    def classes(self) -> list[dict[str, Any]]:
        """Each class's figures, and its status: tested, not testable, or not applicable (no reference)."""
        rows = []
        untested = np.zeros(len(self.legend), int) if self.untested is None else self.untested
        totals = self.confusion.diagonal(), self.confusion.sum(1), self.confusion.sum(0), untested
        intervals = self.resampling.intervals[1] if self.resampling else None
        for position, (entry, right, reference, mapped, left_out) in enumerate(
            zip(self.legend, *(part.tolist() for part in totals), strict=True)
        ):
            figures = {
                "iou": _ratio(right, reference + mapped - right),
                "f1": _ratio(2 * right, reference + mapped),
                "precision": _ratio(right, mapped),
                "recall": _ratio(right, reference),
            }
            status = "tested" if reference else "not testable" if left_out else "not applicable"
            pixels = {"reference_pixels": reference, "mapped_pixels": mapped, "untested_pixels": left_out}
            rows.append(
                {
                    "id": entry.id,
                    "name": entry.name,
                    **(figures if reference else dict.fromkeys(figures)),
                    "status": status,
                    **pixels,
                    **({} if intervals is None else {"intervals": intervals.get(position, dict.fromkeys(figures))}),
                }
            )
        return rows

    def to_json(self) -> dict[str, Any]:
        folds = {"fold_accuracies": list(self.fold_accuracies)} if self.fold_accuracies else {}
        return {
            **{name: getattr(self, name) for name in MEASURES},
            "confusion": self.confusion.tolist(),
            "classes": self.classes,
            "split": self.split,
            "unit": self.unit,
            **({"intervals": self.intervals, "bootstrap": self.resampling.to_json()} if self.resampling else {}),
            **(self.detection.to_json() if self.detection else {}),
            **folds,
            **({"on_patches": self.on_patches.to_json()} if self.on_patches else {}),
            **({} if self.blocks is None else {"balanced_block_accuracy": self.balanced_block_accuracy}),
        }

    def __repr__(self) -> str:
        if self.detection:
            return f"{self.split}\n\n{self.detection}"
        rows = [
            [entry["id"], entry["name"], f"{entry['reference_pixels']:,}"]
            + (_class_cells(entry) if entry["status"] == "tested" else [entry["status"]])
            for entry in self.classes
        ]
        headline = ", ".join(
            f"{title.lower().replace('iou', 'IoU').replace('f1', 'F1')} " + bootstrap.spelt(*self.estimate(name))
            for name, title in MEASURES.items()
        )
        if self.blocks is not None:
            headline += f", balanced block accuracy {figure(self.balanced_block_accuracy)}"
        table = text_table(["Id", "Class", self.unit.capitalize(), *CLASS_MEASURES.values()], rows)
        if self.resampling and any(self.intervals.values()):
            table += f"\n\nIn brackets are 95% intervals, from drawing again {self.resampling}."
        return f"{self.split}\n{headline[0].upper()}{headline[1:]}\n\n{table}" + (
            f"\n\n{self.on_patches}" if self.on_patches else ""
        )

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def _mean(self, name: str) -> float | None:
        values = [entry[name] for entry in self.classes if entry["status"] == "tested"]
        return _ratio(sum(values), len(values))


def _class_cells(entry: dict[str, Any]) -> list[str]:
    return [bootstrap.spelt(entry[name], entry.get("intervals", {}).get(name)) for name in CLASS_MEASURES]


def _ratio(part: Any, whole: Any) -> float | None:
    return float(part / whole) if whole else None
