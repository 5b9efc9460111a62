"""Where not to trust a map: a raster on the map's grid, of its confidence and its doubts."""

from collections.abc import Callable, Collection, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.window import Window
from sarcover.io.atomic import PathLike
from sarcover.io.cog import Layout
from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import Stored, StoredBand
from sarcover.rasters.classmap import NO_CLASS, ClassMap

BANDS, MISSING = ("confidence", "doubt"), 255


class Doubt(IntEnum):
    """The values of the second band. Where several apply, the highest is kept."""

    NONE = 0
    UNCERTAIN = 1
    UNFAMILIAR = 2
    LAYOVER = 3
    SHADOW = 4

    @property
    def key(self) -> str:
        return self.name.lower()


LEGEND = Legend.of(
    dict(enumerate(("No doubt found", "Uncertain", "Unfamiliar", "Layover", "Shadow"))),
    dict(enumerate(("#e4eadf", "#f2b134", "#c2299b", "#2b6c9e", "#1c2733"))),
)
MEANINGS = {
    Doubt.UNCERTAIN: "The model is not sure enough, so the map gives no class.",
    Doubt.UNFAMILIAR: "Unlike anything that the model was trained on, so its class is a guess.",
    Doubt.LAYOVER: "A slope that faces the radar is folded over other ground.",
    Doubt.SHADOW: "Hidden from the radar by a slope.",
}
UNCHECKED = {
    Doubt.UNCERTAIN: "No least confidence was asked for.",
    Doubt.UNFAMILIAR: "The model keeps no examples of its training ground. Train it again.",
    **dict.fromkeys(
        (Doubt.LAYOVER, Doubt.SHADOW),
        "This needs a scene that was prepared with heights, and with its layover and shadow.",
    ),
}


class Trust(NamedTuple):
    """How much of a map is in doubt. `pixels` has a count for each Doubt, and `uncertain` is the least confidence."""

    calibrated: bool
    uncertain: float | None
    checked: tuple[Doubt, ...]
    pixels: tuple[int, ...] = ()
    mean_confidence: float | None = None

    def to_json(self) -> dict[str, Any]:
        confidence = {"least_confidence": self.uncertain, "mean_confidence": self.mean_confidence}
        return {"calibrated": self.calibrated, **confidence, **shares_of(self.pixels, self.checked)}


def shares_of(pixels: Sequence[int], checked: Collection[Doubt]) -> dict[str, Any]:
    """Each doubt's share of the ground that has values. One that could not be looked for is None."""
    total = max(sum(pixels), 1)
    each = {f"{own.key}_share": pixels[own] / total if own in checked else None for own in MEANINGS}
    return {"doubted_share": sum(pixels[1:]) / total, **each}


def rows_of(shares: Mapping[str, Any]) -> list[dict[str, Any]]:
    """What to show of `shares_of`: each doubt's name, colour, share, and its meaning or why it has no share."""
    return [
        {
            "name": LEGEND.classes[own].name,
            "colour": LEGEND.classes[own].colour,
            "share": (share := shares[f"{own.key}_share"]),
            "meaning": (UNCHECKED if share is None else MEANINGS)[own],
        }
        for own in MEANINGS
    ]


class Tally:
    """Counts the blocks of a trust raster."""

    def __init__(self) -> None:
        self.counts = np.zeros((len(BANDS), MISSING + 1), np.int64)

    def add(self, block: np.ndarray) -> None:
        mapped = np.where(block[1] == Doubt.UNCERTAIN, MISSING, block[0])
        self.counts += [np.bincount(plane.ravel(), minlength=MISSING + 1) for plane in (mapped, block[1])]

    def told(self, known: Trust) -> Trust:
        levels, doubts = self.counts[0, :101], self.counts[1, : len(Doubt)]
        mean = float(levels @ np.arange(101) / levels.sum() / 100) if levels.any() else None
        return known._replace(pixels=tuple(doubts.tolist()), mean_confidence=mean)


def trust_layout(grid: Grid, known: Trust, tags: Mapping[str, str]) -> Layout:
    meanings = {f"value_{own.value}": LEGEND.classes[own].name for own in (Doubt.NONE, *known.checked)}
    bands = [
        StoredBand(
            BANDS[0], MISSING, unit="%", tags={"quantity": "score", "calibrated": str(known.calibrated).lower()}
        ),
        StoredBand(BANDS[1], MISSING, tags={"quantity": "score", **meanings}),
    ]
    return Layout(grid, np.dtype(np.uint8), bands, tags)


def as_bands(confidence: np.ndarray, doubts: np.ndarray) -> np.ndarray:
    """Confidence in whole per cent, and doubts that are NO_CLASS where missing, as a file holds them."""
    return np.array([np.nan_to_num(np.rint(100 * confidence), nan=MISSING), doubts % (MISSING + 1)], np.uint8)


class DoubtMap(ClassMap):
    """Each pixel's Doubt, with no class where the scene is missing. `checked` are those that could be looked for."""

    legend = LEGEND
    checked: tuple[Doubt, ...]


class StoredDoubts(DoubtMap):
    """Those of a file that `predict --trust` wrote with a map."""

    def __init__(self, source: PathLike | Stored, classes: ClassMap) -> None:
        stored = source if isinstance(source, Stored) else RasterFile(source)
        self.values, self.grid, self.name = read_doubts(stored, classes), classes.grid, stored.name
        self.checked = tuple(own for own in MEANINGS if f"value_{own.value}" in stored.bands[1].tags)

    def read(self, window: Window) -> np.ndarray:
        values = self.values(window).astype(np.int16)
        return np.where(values < len(Doubt), values, np.int16(NO_CLASS))


def read_doubts(source: PathLike | Stored, classes: ClassMap) -> Callable[[Window], np.ndarray]:
    """What gives each pixel's Doubt in a window of the map, or MISSING where the scene had no value."""
    stored = source if isinstance(source, Stored) else RasterFile(source)
    if tuple(band.name for band in stored.bands) != BANDS:
        raise InputError(f"{stored.name} does not say where to trust a map. Write one with `predict --trust`.")
    if not stored.grid.coincides(classes.grid):
        raise InputError(f"{stored.name} is not on the grid of {classes.name}. Give the one that was made with it.")
    return lambda window: stored.read_bands(window, [1]).data[0]
