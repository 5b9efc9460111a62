"""How well patches of presence were found, and how sure those figures are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sarcover.assess import bootstrap, ranking
from sarcover.assess.folds import find_sites
from sarcover.assess.patches import PatchTable
from sarcover.core.grid import Grid
from sarcover.core.text import figure, text_table

MEASURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auroc": "AUROC",
    "accuracy": "Accuracy",
    "average_precision": "Average precision",
}
# A block of the bootstrap is at least this many patches a side, and larger where there would be more than the most.
BLOCK_PATCHES, MOST_BLOCKS = 4, 400
# Positives in fewer blocks than this cannot say how much they vary.
LEAST_BLOCKS = 5


@dataclass(frozen=True, eq=False)
class Detection:
    """The patches, with each of their folds' names and their scenes' grids."""

    table: PatchTable
    fold_names: Sequence[str]
    grids: Sequence[Grid]

    @property
    def in_hectares(self) -> bool:
        return all(grid.pixel_size_m for grid in self.grids)

    @property
    def side(self) -> float:
        """A patch's, in metres where that is known."""
        return int(self.table.places[:1, 3].sum()) * (self.grids[0].pixel_size_m or 1)

    @cached_property
    def _resampled(self) -> tuple[dict[str, np.ndarray], int]:
        (figures,), telling = _resample([self])
        return figures, telling

    @property
    def figures(self) -> dict[str, float | None]:
        return {name: _known(values[0]) for name, values in self._resampled[0].items()}

    @cached_property
    def intervals(self) -> dict[str, bootstrap.Interval | None]:
        figures, telling = self._resampled
        return {
            name: bootstrap.interval(values, telling) if telling >= LEAST_BLOCKS else None
            for name, values in figures.items()
        }

    @property
    def positives(self) -> int:
        return int(np.count_nonzero(self.table.tested.reference == 1))

    @property
    def flagged(self) -> float:
        """The area mapped as present, tested or not."""
        return float(self.table.areas[self.table.mapped == 1].sum())

    @property
    def folds(self) -> list[dict[str, Any]]:
        rows = []
        for number, name in enumerate(self.fold_names):
            own = self.table.tested[self.table.tested.folds == number]
            figures = _measure(own, np.zeros(len(own), int), np.ones((1, 1)))
            counts = {"patches": len(own), "positives": int(np.count_nonzero(own.reference == 1))}
            rows.append({"fold": name, **counts, **{key: _known(values[0]) for key, values in figures.items()}})
        return rows

    def to_json(self) -> dict[str, Any]:
        return {
            **self.figures,
            "intervals": self.intervals,
            "patches": len(self.table.tested),
            "positives": self.positives,
            "flagged_ha" if self.in_hectares else "flagged_pixels": round(self.flagged, 3),
            "folds": self.folds,
        }

    def spelt(self, name: str) -> str:
        return bootstrap.spelt(self.figures[name], self.intervals[name], 2)

    def fold_text(self, measures: Sequence[str] = ()) -> str:
        rows = [
            [row["fold"], f"{row['patches']:,}", row["positives"], *(figure(row[name]) for name in measures)]
            for row in self.folds
        ]
        return text_table(["Fold", "Patches", "Positives", *(MEASURES[name] for name in measures)], rows)

    def __repr__(self) -> str:
        rows = [[title, self.spelt(name)] for name, title in MEASURES.items() if self.figures[name] is not None]
        table = text_table(
            [f"Of {self.positives:,} positives in {len(self.table.tested):,} patches", "(95% interval)"], rows
        )
        return table + (f"\n\n{self.fold_text(['precision', 'recall', 'f1'])}" if len(self.fold_names) > 1 else "")


def against_best(detections: Sequence[Detection]) -> list[dict[str, Any]]:
    """Each run's F1 against the best of those with patches of its size on its ground, and whether the gap is noise."""
    sites = find_sites([own.grids[0] for own in detections])
    verdicts = [bootstrap.verdict(bootstrap.NOT_TESTABLE, "f1") for _ in detections]
    left = [number for number, own in enumerate(detections) if own.figures["f1"] is not None]
    while left:
        first = detections[left[0]]
        group = [at for at in left if sites[at] == sites[left[0]] and abs(detections[at].side / first.side - 1) < 0.05]
        figures, telling = _resample([detections[at] for at in group])
        f1, enough = np.array([own["f1"] for own in figures]), telling if telling >= LEAST_BLOCKS else None
        for at, own in zip(group, bootstrap.against_best(f1, enough, "f1"), strict=True):
            verdicts[at] = own
        left = [at for at in left if at not in group]
    return verdicts


def _resample(detections: Sequence[Detection]) -> tuple[list[dict[str, np.ndarray]], int]:
    """Each one's figures in the same resamples of ground, and the number of blocks that hold a positive.

    Scenes of one place share their blocks, since two dates of a settlement are no second settlement.
    """
    tables, grids = [own.table.tested for own in detections], [grid for own in detections for grid in own.grids]
    every, sites, lengths = PatchTable.joined(tables), find_sites(grids), [len(table) for table in tables]
    scenes = every.places[:, 0] + np.repeat(np.cumsum([0, *(len(own.grids) for own in detections[:-1])]), lengths)
    patches = max(BLOCK_PATCHES, int(np.ceil(np.sqrt(max(lengths) / MOST_BLOCKS))))
    places = np.zeros((len(every), 3), int)
    for number, (grid, site) in enumerate(zip(grids, sites, strict=True)):
        reference, (_, rows, cols, sides) = grids[sites.index(site)], every.places[scenes == number].T
        block_px = patches * detections[0].side / (reference.pixel_size_m or 1)
        middles = np.floor(np.array(grid.project(rows + sides / 2, cols + sides / 2, reference)) / (block_px or 1))
        places[scenes == number] = np.column_stack([np.full(len(rows), site), *middles])
    blocks = np.unique(places, axis=0, return_inverse=True)[1]
    weights = bootstrap.resampled(blocks.max(initial=0) + 1)
    parts = np.split(blocks, np.cumsum(lengths)[:-1])
    figures = [_measure(table, own, weights) for table, own in zip(tables, parts, strict=True)]
    return figures, len(np.unique(blocks[every.reference == 1]))


def _measure(table: PatchTable, blocks: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Each figure for each row of `weights`, which count the blocks."""

    def weighed(groups: np.ndarray, count: int, chosen: Any = True) -> np.ndarray:
        sums = np.zeros((weights.shape[1], count))
        np.add.at(sums, (blocks, groups), chosen)
        return weights @ sums

    positive, ranked = table.reference == 1, [np.full(len(weights), np.nan)] * 2
    rejected, false, missed, found = weighed(2 * positive + (table.mapped == 1), 4).T
    if len(table) and not np.isnan(table.scores).any():
        level = ranking.levels(table.scores, positive)
        counts = [weighed(level, level.max() + 1, side) for side in (positive, ~positive)]
        ranked = [ranking.roc_area(*counts), ranking.average_precision(*counts)]
    with np.errstate(invalid="ignore"):
        recall = found / (found + missed)
        f1 = np.where(np.isnan(recall), np.nan, 2 * found / (2 * found + false + missed))
        accuracy = (found + rejected) / (found + rejected + false + missed)
        return dict(zip(MEASURES, (found / (found + false), recall, f1, ranked[0], accuracy, ranked[1]), strict=True))


def _known(value: Any) -> float | None:
    return None if np.isnan(value) else float(value)
