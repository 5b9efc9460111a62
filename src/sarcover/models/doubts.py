"""Where not to trust a model's map of a scene."""

from functools import partial

import numpy as np

from sarcover.core.window import Window
from sarcover.models.domain import Conformed, Domain
from sarcover.models.familiarity import Familiarity
from sarcover.models.fitted import Fitted
from sarcover.radar.survey import band_values, survey
from sarcover.rasters.classmap import NO_CLASS, ClassMap
from sarcover.rasters.nearest import nearest
from sarcover.rasters.trust import Doubt, DoubtMap
from sarcover.sensors.joining import sensors_of
from sarcover.units.signature import CELL_PX, Signature


class Doubts(DoubtMap):
    """Worked out from the scene. Only a map that `can_be_uncertain` is read at all."""

    def __init__(self, classes: ClassMap, scene: Conformed, fitted: Fitted, can_be_uncertain: bool) -> None:
        self.grid, self.name = classes.grid, f"the doubts of {classes.name}"
        self.classes, self.scene, self.familiarity = classes if can_be_uncertain else None, scene, fitted.familiarity
        self.signature, self.corrected = Signature(scene.working), Signature(scene.working, _looks(fitted.domain))
        self.terrains = [
            own for sensor in sensors_of(scene.scene).values() if (own := getattr(sensor, "terrain", None))
        ]
        self.checked = (
            *[Doubt.UNCERTAIN] * can_be_uncertain,
            *[Doubt.UNFAMILIAR] * bool(self.familiarity),
            *(doubt for doubt in (Doubt.LAYOVER, Doubt.SHADOW) if any(doubt.key in own.names for own in self.terrains)),
        )

    def read(self, window: Window) -> np.ndarray:
        return self.of(window, self.classes.read(window) if self.classes else None)

    def of(self, window: Window, classes: np.ndarray | None) -> np.ndarray:
        """Given the map's classes in the window."""
        doubts = np.zeros(window.shape, np.int16)
        if classes is not None:
            doubts[classes == NO_CLASS] = Doubt.UNCERTAIN
        if self.familiarity:
            rows, cols = window.cells(CELL_PX * self.scene.factor)
            cells = self._unfamiliar(self.familiarity, Window.around(rows, cols))[0] == 1
            doubts[cells[rows - rows[0]][:, cols - cols[0]]] = Doubt.UNFAMILIAR
        for terrain in self.terrains:
            flags = nearest(terrain.read, terrain.grid, self.grid, window, np.float32(0), len(terrain.bands))
            for name, plane in zip(terrain.names, flags, strict=True):
                np.maximum(doubts, Doubt[name.upper()], out=doubts, where=plane >= 0.5)
        doubts[~self.scene.scene.valid.read(window)] = NO_CLASS
        return doubts

    def unfamiliar_share(self) -> float | None:
        """Roughly, from a sample of the ground that costs the same on any scene."""
        if not self.familiarity:
            return None
        patches = survey(partial(self._unfamiliar, self.familiarity), self.signature.grid.window, 8)
        return float(band_values(patches, 0).mean()) if patches else None

    def _unfamiliar(self, familiarity: Familiarity, cells: Window) -> np.ndarray:
        """1, 0 or NaN for missing. Only squares of 2 x 2 cells count, since a cell on an edge mixes two classes."""
        signatures = self.signature.read(cells.grow(1))
        found = familiarity.unfamiliar(signatures)
        # Texture lowers an estimate of looks, so the correction may only clear ground, and never accuse it.
        if found.any() and self.corrected.corrections.any():
            found &= familiarity.unfamiliar(self.corrected.read(cells.grow(1)))
        for combine in np.logical_and, np.logical_or:
            found = combine(found[1:], found[:-1])
            found = combine(found[:, 1:], found[:, :-1])
        return np.where(np.isnan(signatures[:1, 1:-1, 1:-1]), np.float32(np.nan), found)


def _looks(domain: Domain) -> list[float | None]:
    """For each band of a signature. An optical sensor's have none."""
    parts = domain.parts.values()
    return [looks for part in parts for looks in (part.looks if part.kind == "sar" else [None] * len(part.levels_db))]
