"""A model's map of a scene, worked out block by block as it is read."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.stored import StoredBand
from sarcover.io.tiles import TILE_PX, TileStore
from sarcover.models.domain import Conformed
from sarcover.models.fitted import Fitted
from sarcover.rasters.classmap import NO_CLASS, SUFFIXES, ClassMap, StoredMap
from sarcover.rasters.raster import Band, Raster
from sarcover.units.pixels import Units
from sarcover.units.scored import Dominant

NO_SCORE = 255


class Prediction(ClassMap):
    """Every pixel that has a value in each band gets a class, unless the model is one that can be uncertain.

    The units lie on the model's own pixel size. Where the scene is finer, each of theirs is painted on many. With
    `likelihood`, the scores are one band: that of the second class.
    """

    def __init__(
        self, fitted: Fitted, scene: Conformed, units: Units, tags: Mapping[str, str], likelihood: bool = False
    ) -> None:
        self.shown = slice(1 if likelihood else 0, None)
        self.scene, self.factor, self.units, self.tags = scene.scene, scene.factor, units, tags
        self.grid, self.legend, self.name = self.scene.grid, fitted.legend, f"the map of {self.scene.name}"
        self.can_be_uncertain = isinstance(units, Dominant)
        self.positions = np.append(fitted.classes, np.int16(NO_CLASS))

    def read(self, window: Window) -> np.ndarray:
        return self._enlarge(self.positions[self.units.classes(self._coarse(window))], window, NO_CLASS)

    def read_where(self, window: Window, wanted: np.ndarray) -> np.ndarray:
        return self.positions[self.units.classes(window, wanted)] if self.factor == 1 else self.read(window)

    def read_with_scores(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        classes, scores = self.units.scores(self._coarse(window))
        return self._enlarge(self.positions[classes], window, NO_CLASS), self._enlarge(scores, window, np.nan)

    def uncertain_pixels(self, counts: np.ndarray) -> int | None:
        """How many pixels have values and no class, given the `counts` of the classes. None if there never are any."""
        if not self.can_be_uncertain:
            return None
        return sum(
            int(own.sum()) for _, own in engine.blocks(self.scene.valid.read, self.grid.window, "Counting")
        ) - int(counts.sum())

    @property
    def scores(self) -> Raster:
        """The probability of each class that the model can map, as a band named after it."""
        return _Scores(self)

    def write_with_scores(
        self,
        path: PathLike,
        scores_path: PathLike,
        overwrite: bool = False,
        tags: Mapping[str, str] | None = None,
        best: bool = False,
    ) -> np.ndarray:
        """As `write`, and the scores too, for the cost of one prediction. `best` keeps the highest, in per cent."""
        check_output(path, overwrite, SUFFIXES)
        check_output(scores_path, overwrite, cog.SUFFIXES, keep=[path])
        store = TileStore(self.grid.window, np.int16)
        layout, read = self.scores.layout(tags), self._read_with_shown
        if best:
            band = StoredBand("confidence", NO_SCORE, unit="%", tags={"quantity": "score"})
            layout, read = replace(layout, dtype=np.dtype(np.uint8), bands=[band]), self._read_with_best
        with cog.cog_writer(scores_path, layout, overwrite) as write, engine.running(block_px=TILE_PX):
            for window, (classes, scores) in engine.blocks(read, self.grid.window, "Scoring"):
                store.put(window, classes)
                write(window, scores)
        return StoredMap(self, store).write(path, overwrite, tags)

    def _read_with_shown(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        classes, scores = self.read_with_scores(window)
        return classes, scores[self.shown]

    def _read_with_best(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        classes, scores = self.read_with_scores(window)
        return classes, np.nan_to_num(np.rint(100 * scores.max(0, keepdims=True)), nan=NO_SCORE).astype(np.uint8)

    def _coarse(self, window: Window) -> Window:
        return Window.around(*window.cells(self.factor))

    def _enlarge(self, values: np.ndarray, window: Window, fill: float) -> np.ndarray:
        if self.factor == 1:
            return values
        rows, cols = window.cells(self.factor)
        result = values.take(rows - rows[0], axis=-2).take(cols - cols[0], axis=-1)
        result[..., ~self.scene.valid.read(window)] = fill
        return result


class _Scores(Raster):
    def __init__(self, prediction: Prediction) -> None:
        self.prediction, self.grid, self.tags = prediction, prediction.grid, prediction.tags
        self.bands = tuple(
            Band(prediction.legend.names[position], "score") for position in prediction.positions[:-1][prediction.shown]
        )

    def read(self, window: Window) -> np.ndarray:
        return self.prediction.read_with_scores(window)[1][self.prediction.shown]
