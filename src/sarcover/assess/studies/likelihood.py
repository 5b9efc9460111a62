"""A raster of scores, classes or per cent as one band of likelihood from 0 to 1."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.assess.zonal.measured import open_plain
from sarcover.core.errors import InputError, listing
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.labels.rasters import stored_legend
from sarcover.rasters.raster import Band, Raster, Selected
from sarcover.sensors.values import Values, without_fill

PRESENT, PATCH_TAG = "Present", "patch_m"
# Resampling can push a score a little past its range.
_SLACK = 0.01


class Likelihood(Raster):
    """`band` names a band, or in a map with a legend, a class. `patch_m` is the side of the model's patches, or 0."""

    bands = (Band(PRESENT, "score"),)

    def __init__(self, source: Any, band: str | int | None = None) -> None:
        found = open_plain(source)
        found.require_place()
        self.name, self.grid, self.tags, self.patch_m = (
            found.name,
            found.grid,
            {**found.tags, **getattr(source, "tags", {})},
            0.0,
        )
        with suppress(KeyError, ValueError):
            self.patch_m = side if math.isfinite(side := float(self.tags[PATCH_TAG])) else 0.0
        self.class_id, self.full = None, 1
        legend = found.stored and stored_legend(found.stored)
        if legend and (band is not None or not set(legend.ids) <= {0, 1}):
            self.source, self.class_id = found.raster, self._class_id(legend, band)
        else:
            index, stored = found.band(band, PRESENT), found.stored
            self.source = Selected(found.raster, [index])
            integers = bool(stored and stored.dtype.kind in "iu")
            if stored and integers and stored.bands[index].nodata == 0:
                # Masks often declare that, so that their zeros draw clear.
                note(f"{self.name} declares 0 as missing, but it was taken as a likelihood of 0.")
                self.source = Values(stored, [index], "none")
            self.full = self._full_scale(integers)

    def read(self, window: Window) -> np.ndarray:
        values = without_fill(self.source.read(window))
        if self.class_id is not None:
            return np.where(np.isnan(values), values, values == self.class_id)
        return np.clip(values / np.float32(self.full), 0, 1)

    def _class_id(self, legend: Any, wanted: str | int | None) -> int:
        key = str(PRESENT if wanted is None else wanted).strip().casefold()
        for entry in legend:
            if key in (entry.name.casefold(), str(entry.id)):
                return entry.id
        offered = listing(entry.name for entry in legend)
        raise InputError(
            f"{self.name} is a map with no class {wanted or PRESENT!r}. Choose one with --band: {offered}."
        )

    def _full_scale(self, integers: bool) -> int:
        def ends(window: Window) -> tuple[float, float]:
            values = without_fill(self.source.read(window))
            return np.fmin.reduce(values, None), np.fmax.reduce(values, None)

        found = np.array([own for _, own in engine.blocks(ends, self.grid.window, "Reading scores")])
        low, high = np.fmin.reduce(found, None), np.fmax.reduce(found, None)
        if np.isnan(high):
            raise InputError(f"{self.name} holds only missing values. Check that it is the scores' file.")
        if low >= -_SLACK and high <= 1 + _SLACK:
            return 1
        # A few small integers are classes, and so are never taken as per cent.
        if integers and low >= 0 and 10 < high <= 100:
            note(f"{self.name} holds whole numbers up to {high:g}, which were taken as per cent.")
            return 100
        raise InputError(
            f"{self.name} holds values from {low:g} to {high:g}. Expected likelihoods from 0 to 1, a map of 0 and 1, "
            "or whole per cent. Rescale it, and declare any value that means missing as its no-data value."
        )
