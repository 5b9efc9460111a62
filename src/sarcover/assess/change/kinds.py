"""Whether two dates are radar scenes or class maps. An 8-bit picture and a map are told apart by their pixels."""

import os
from typing import Any

import numpy as np

from sarcover.assess.change.options import Kind
from sarcover.core.errors import InputError
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.io.csv_grid import CsvGrid
from sarcover.io.raster_file import existing
from sarcover.io.stored import Stored
from sarcover.labels.rasters import open_classes
from sarcover.radar.survey import survey
from sarcover.rasters.classmap import LEGEND_TAG, ClassMap
from sarcover.rasters.optical import Optical
from sarcover.rasters.scene import Scene
from sarcover.sensors import metadata
from sarcover.sensors.optical.reading import is_optical
from sarcover.sensors.products.finding import find_product
from sarcover.sensors.stacks import is_stack
from sarcover.sensors.values import Values

# A map has few values, or runs of one value. A picture has many, and its speckle breaks every run.
FEW_VALUES, MANY_VALUES, MOST_CLASSES = 12, 32, 64
LONG_RUNS, SHORT_RUNS = 0.75, 0.5
_NOUNS = {"scenes": "a radar scene", "maps": "a class map"}


def kind_of(before: Any, after: Any, given: Kind | None, encoding: str | None = None) -> Kind:
    (first, ours, sure), (second, theirs, also_sure) = (_judge(source, encoding) for source in (before, after))
    first, second = told_apart(first, second)
    if given:
        for name, own, certain in (first, ours, sure), (second, theirs, also_sure):
            if own and own != given and certain:
                raise InputError(f"{name} is {_NOUNS[own]}, so it cannot be read --as {given}. Check the files.")
        return given
    if ours and theirs and ours != theirs:
        other = "" if sure and also_sure else " If both are of one kind, say so: --as scenes or --as maps."
        raise InputError(
            f"{first} is {_NOUNS[ours]} and {second} is {_NOUNS[theirs]}. Give two scenes or two maps; "
            f"`sarcover predict` makes a map of a scene.{other}"
        )
    if (kind := ours or theirs) is None:
        raise InputError(f"{first} and {second} could be pictures or class maps. Say which: --as scenes or --as maps.")
    if kind == "maps" and not (sure or also_sure):
        note(f"{first} and {second} were taken as class maps, since they hold few whole numbers. --as overrides.")
    return kind


def told_apart(first: str, second: str) -> tuple[str, str]:
    """Two dates' names for messages. Files in different folders often share theirs."""
    return (f"{first} (before)", f"{second} (after)") if first == second else (first, second)


def _judge(source: Any, encoding: str | None) -> tuple[str, Kind | None, bool]:
    """A date's name, its kind if that can be told, and whether it says so itself."""
    if isinstance(source, ClassMap | Scene | Optical):
        return source.name, "maps" if isinstance(source, ClassMap) else "scenes", True
    if isinstance(source, str | os.PathLike):
        if product := find_product(path := existing(source)):
            raise InputError(
                f"{path.name} is a {product.acquisition.mission} product, whose counts are not calibrated yet. Run "
                "`sarcover prepare --speckle none` on each date, the second --like the first, and compare those."
            )
        if is_stack(path) or is_optical(path):
            return path.name, "scenes", is_stack(path)
    stored = open_classes(source, encoding)
    if LEGEND_TAG in stored.tags or isinstance(stored, CsvGrid):
        return stored.name, "maps", True
    in_colour = len(stored.bands) == 3 and stored.dtype == np.uint8
    if stored.dtype.kind == "c" or (len(stored.bands) > 1 and not in_colour):
        return stored.name, "scenes", True
    if metadata.says_radar(stored) or stored.bands[0].is_scaled:
        return stored.name, "scenes", False
    return stored.name, _by_pixels(stored), False


def _by_pixels(stored: Stored) -> Kind | None:
    values = Values(stored, range(len(stored.bands)))

    def read(window: Window) -> np.ndarray:
        """Black and white may be a border, a background or clipping, which says nothing."""
        weights = 256.0 ** np.arange(len(values.bands))[:, None, None]
        codes = (weights * values.read(window)).sum(axis=0, keepdims=True)
        return np.where((codes == 0) | (codes == 255 * weights.sum()), np.nan, codes)

    patches = [patch[0] for patch in survey(read, stored.grid.window, 8)]
    distinct = np.unique(np.concatenate([[], *(patch[~np.isnan(patch)] for patch in patches)]))
    if not distinct.size:
        return None if stored.dtype.kind == "f" or len(stored.bands) > 1 else "maps"
    if (distinct % 1).any():
        return "scenes"
    steps = np.concatenate([np.diff(patch, axis=axis).ravel() for patch in patches for axis in (0, 1)])
    level = np.count_nonzero(steps == 0) / max(int(np.count_nonzero(~np.isnan(steps))), 1)
    if (level >= LONG_RUNS and len(distinct) <= MOST_CLASSES) or len(distinct) <= FEW_VALUES:
        return "maps"
    return "scenes" if level < SHORT_RUNS and len(distinct) > MANY_VALUES else None
