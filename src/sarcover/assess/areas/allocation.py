"""How many points each stratum needs for a wanted precision."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from sarcover.assess.areas.stratified import Z
from sarcover.core.errors import SettingError, listing
from sarcover.core.legend import Legend, as_code
from sarcover.core.settings import Settings

MOST_POINTS = 20_000
PRECISION, CLASS_PRECISION, ACCURACY, MINIMUM = 0.03, 0.15, 0.85, 50


def _share(value: Any) -> float:
    """Reads 0.05, 0,05 and 5%."""
    text = str(value).strip().replace(",", ".")
    if not re.fullmatch(r"(\d*\.?\d+(e-\d+)?) ?%?", text):
        raise ValueError("it should be a share, such as 0.05 or 5%")
    share = float(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
    if not 0 < share < 1:
        raise ValueError("it should be above 0 and below 1. For a percentage, add the sign, as in 5%")
    return share


def _accuracies(value: Any) -> Any:
    """Reads 0.9, or Water=0.95 and the like, as a list or a mapping. An empty name stands for all other classes."""
    if not isinstance(value, Mapping):
        value = dict(str(entry).rpartition("=")[::2] for entry in (value if isinstance(value, list) else [value]))
    return {str(name): _share(share) for name, share in value.items()}


class Plan(Settings):
    """`precision` is the wanted margin of each class's area, as a share of all the ground.

    With `of_class`, it is the margin of that class alone, as a share of its own area. `points` takes its place.
    `accuracy` is how much of each mapped class is expected to be right, and `minimum` the fewest points in a stratum.
    """

    precision: Annotated[float, BeforeValidator(_share)] | None = None
    of_class: int | str | None = None
    points: Annotated[int, Field(ge=2, le=MOST_POINTS)] | None = None
    minimum: Annotated[int, Field(ge=2, le=MOST_POINTS)] | None = None
    accuracy: Annotated[dict[str, float], BeforeValidator(_accuracies)] = Field(default_factory=dict)
    seed: int = Field(0, ge=0)

    def check(self, legend: Legend) -> None:
        """Refuse, before the map is read, what cannot be planned."""
        if self.points and self.precision:
            raise SettingError("--points and --precision both set the sample's size. Give one of them.")
        for name in self.of_class, *self.accuracy:
            if name not in (None, ""):
                _position(legend, name)


def allocate(
    plan: Plan, legend: Legend, areas: np.ndarray, pixels: np.ndarray, most: int = MOST_POINTS
) -> tuple[np.ndarray, np.ndarray]:
    """Each stratum's points, and the margin that they are expected to give each class, in the units of `areas`.

    A stratum past the legend's end is of no class. Points go where the variance is, by Neyman's rule, but no stratum
    has fewer than the minimum or more than its pixels.
    """
    right, shares = _expected(plan, legend, areas)
    spread, present = shares * (1 - shares), pixels > 0
    wanted, pull = np.full(len(legend), (plan.precision or PRECISION) * areas.sum()), np.sqrt(right * (1 - right))
    if plan.of_class is not None:
        if not present[target := _position(legend, plan.of_class)]:
            raise SettingError(f"The map has no {legend.names[target]} on this ground. Plan for another class.")
        wanted, pull = np.full(len(legend), np.inf), np.sqrt(spread[:, target])
        wanted[target] = (plan.precision or CLASS_PRECISION) * areas[target]
    count = int(np.count_nonzero(present))
    minimum = plan.minimum or (MINIMUM if not plan.points else int(np.clip(plan.points // (2 * count), 2, MINIMUM)))

    def sizes(scale: float) -> np.ndarray:
        return np.minimum(np.maximum(np.floor(scale * areas * pull / (areas @ pull)), minimum), pixels).astype(int)

    def margins(own: np.ndarray) -> np.ndarray:
        return Z * np.sqrt(areas**2 / np.maximum(own - 1, 1) @ spread)

    def enough(own: np.ndarray) -> bool:
        return bool(own.sum() >= plan.points if plan.points else (margins(own) <= wanted).all())

    low, high = 0.0, 2.0**40
    for _ in range(70):
        low, high = (low, middle) if enough(sizes(middle := (low + high) / 2)) else (middle, high)
    chosen = sizes(high)
    if plan.points and sizes(0).sum() > plan.points:
        raise SettingError(
            f"{count} strata with at least {minimum} points each need {sizes(0).sum():,} points, not {plan.points:,}. "
            "Ask for more points, or for a lower minimum."
        )
    if plan.points and chosen.sum() > plan.points:
        # Strata of one size gain their points together.
        chosen[np.flatnonzero(chosen > sizes(low))[: chosen.sum() - plan.points]] -= 1
    if chosen.sum() > most:
        raise SettingError(
            f"That would take {chosen.sum():,} points, and the limit is {most:,}. "
            "Ask for less precision, or for a number of points."
        )
    return chosen, margins(chosen)


def _expected(plan: Plan, legend: Legend, areas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each stratum's accuracy, and its share in each class. Errors are spread over the other classes by their areas."""
    right = np.full(len(areas), plan.accuracy.get("", ACCURACY))
    for name, share in plan.accuracy.items():
        right[_position(legend, name) if name else []] = share
    own = np.eye(len(areas), len(legend))
    others = (1 - own) * areas[: len(legend)]
    others /= np.maximum(others.sum(1, keepdims=True), 1e-300)
    shares = own * right[:, None] + others * (1 - right[:, None])
    right[len(legend) :], shares[len(legend) :] = 0.5, 0.5 * others[len(legend) :] + 0.5 / max(len(legend), 2)
    return right, shares


def _position(legend: Legend, name: object) -> int:
    code = as_code(name)
    id = None if code is None else legend.without_codes().ids_of([code]).get(code)
    if id is None:
        raise SettingError(f"The map has no class {name!r}. Its classes: {listing(legend.names, 20)}.")
    return legend.ids.index(id)
