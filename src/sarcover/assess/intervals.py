"""Accuracy figures in each resample of the ground's blocks, and their 95% intervals."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sarcover.assess import bootstrap
from sarcover.assess.ground_counts import Blocks, GroundCounts, shared_blocks, worth
from sarcover.rasters.classmap import NO_CLASS

# Ground that is worth fewer blocks than this cannot say how much a figure varies.
LEAST_WORTH = 3
# Blocks are drawn as if unrelated, but a field that errs may straddle two. With fields a third to a half of a block
# wide, that hides about this much of the spread.
ACROSS_EDGES = 1.1
LEFT_OUT = (
    "They count the luck of which ground was tested. They leave out errors in the labels, the luck of the seed and "
    "of the training ground, errors that go together over more than a block, and any other scene or date."
)


class Draws(NamedTuple):
    """A figure in each row of `bootstrap.resampled`, and the number of equal blocks that bear on it."""

    values: np.ndarray
    telling: float

    @property
    def spread(self) -> np.ndarray:
        return bootstrap.stretched(self.values, ACROSS_EDGES)

    def interval(self, least: float = 0.0) -> bootstrap.Interval | None:
        ends = bootstrap.stretched_interval(self.spread, self.telling) if self.telling >= LEAST_WORTH else None
        return ends and (max(ends[0], least), min(ends[1], 1.0))


def against_best(draws: Sequence[Draws], measure: str) -> list[dict[str, Any]]:
    """The verdicts on runs that were resampled together."""
    telling = min(own.telling for own in draws)
    values = np.array([own.spread for own in draws])
    return bootstrap.against_best(values, telling if telling >= LEAST_WORTH else None, measure)


class Resampling:
    """One run's counts, summed over blocks. Runs that were made `together` are drawn on the same ground each time."""

    def __init__(self, ground: GroundCounts, blocks: Blocks, numbers: np.ndarray) -> None:
        self.ground, self.blocks, self.numbers = ground, blocks, numbers

    @classmethod
    def together(cls, parts: Sequence[GroundCounts]) -> list["Resampling"]:
        blocks = shared_blocks(parts)
        return [cls(part, blocks, own) for part, own in zip(parts, blocks.numbers, strict=True)]

    @cached_property
    def intervals(self) -> tuple[dict[str, Any], dict[int, dict[str, Any]]]:
        """Those of the overall figures, and those of each tested class by its position."""
        by_class = {
            position: {name: draws.interval() for name, draws in figures.items()}
            for position, figures in self.of_classes()
        }
        means = {f"mean_{name}": self.mean(name) for name in ("iou", "f1", "recall")}
        overall = self._overall() | means
        return {name: draws.interval(-1.0 if name == "kappa" else 0.0) for name, draws in overall.items()}, by_class

    def of_classes(self, strict: bool = False) -> Iterator[tuple[int, dict[str, Draws]]]:
        """Each tested class's figures. With `strict`, ground that the map gives no class counts as missed."""
        weights = bootstrap.resampled(self.blocks.total)
        for position, sums in self._sums(strict):
            if sums[:, 1].any():
                right, reference, mapped = (weights @ sums).T
                telling = worth(sums[:, 1])
                with np.errstate(invalid="ignore"):
                    figures = {
                        "iou": Draws(right / (reference + mapped - right), telling),
                        "f1": Draws(2 * right / (reference + mapped), telling),
                        "precision": Draws(right / mapped, worth(sums[:, 2])),
                        "recall": Draws(right / reference, telling),
                    }
                yield position, figures

    def mean(self, name: str, strict: bool = False) -> Draws:
        """The mean over the tested classes. One that a resample misses keeps its figure, so the mean is of the same.

        A class in few blocks that sways the mean makes it less sure, as in the Welch-Satterthwaite equation.
        """
        total, spreads, tellings = np.zeros(bootstrap.RESAMPLES + 1), [], []
        for _, figures in self.of_classes(strict):
            values, telling = figures[name]
            values = np.where(np.isnan(figures["recall"].values), values[0], values)
            total += values
            spreads.append(values.var())
            tellings.append(max(telling, 2))
        doubt = np.sum(np.square(spreads) / (np.array(tellings) - 1))
        telling = min(1 + np.sum(spreads) ** 2 / doubt if doubt else np.inf, self._worth)
        return Draws(total / (len(spreads) or np.nan), max(telling, min(LEAST_WORTH, self._worth)))

    def to_json(self) -> dict[str, Any]:
        side_m = self.blocks.side_m and round(self.blocks.side_m, 1)
        blocks = len(np.unique(self.numbers))
        return {"blocks": blocks, "block_px": self.blocks.side_px, "block_m": side_m, "resamples": bootstrap.RESAMPLES}

    def __str__(self) -> str:
        blocks = self.blocks
        side = f"{blocks.side_m:,.0f} m" if blocks.side_m else f"{blocks.side_px:,} pixels"
        whole = " but for separate labelled areas, which are kept whole" * blocks.keeps_islands
        return f"{blocks.total:,} block{'s' * (blocks.total > 1)} of ground, each {side} square{whole}"

    @property
    def _worth(self) -> float:
        return worth(np.bincount(self.numbers, self.ground.counts))

    def _overall(self) -> dict[str, Draws]:
        weights = bootstrap.resampled(self.blocks.total)
        right, total, by_chance = np.zeros((3, len(weights)))
        for _, sums in self._sums(strict=False):
            own, reference, mapped = (weights @ sums).T
            right, total, by_chance = right + own, total + reference, by_chance + reference * mapped
        with np.errstate(invalid="ignore"):
            kappa = (total * right - by_chance) / (total**2 - by_chance)
            return {"overall_accuracy": Draws(right / total, self._worth), "kappa": Draws(kappa, self._worth)}

    def _sums(self, strict: bool) -> Iterator[tuple[int, np.ndarray]]:
        """Each class, with its right, reference and mapped counts as (block, 3)."""
        reference, mapped = self.ground.entries[:, 3:].T
        counts = self.ground.counts * (strict | (mapped != NO_CLASS))
        for position in np.union1d(reference, mapped[mapped != NO_CLASS]).tolist():
            sides = reference == position, mapped == position
            sums = [
                np.bincount(self.numbers[own], counts[own], self.blocks.total) for own in (sides[0] & sides[1], *sides)
            ]
            yield position, np.column_stack(sums)
