"""A model's map of a scene, worked out block by block as it is read."""

from collections.abc import Mapping

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.tiles import TILE_PX, TileStore
from sarcover.models.fitted import Fitted
from sarcover.rasters.classmap import NO_CLASS, SUFFIXES, ClassMap, StoredMap
from sarcover.rasters.raster import Band, Raster
from sarcover.units.pixels import Pixels


class Prediction(ClassMap):
    """Every pixel that has a value in each band gets a class, and no other."""

    def __init__(self, fitted: Fitted, pixels: Pixels, tags: Mapping[str, str]) -> None:
        self.fitted, self.pixels, self.tags = fitted, pixels, tags
        self.grid, self.legend, self.name = (pixels.scene.grid, fitted.legend, f"the map of {pixels.scene.name}")
        # Laid out now, or every worker would do it at once.
        self._plan = fitted.ensemble.plan

    def read(self, window: Window) -> np.ndarray:
        table, columns = self.pixels.gather(window)
        return self._paint(self.fitted.ensemble.classify(table), columns)

    def read_where(self, window: Window, wanted: np.ndarray) -> np.ndarray:
        table, columns = self.pixels.gather(window, wanted)
        return self._paint(self.fitted.ensemble.classify(table), columns)

    def read_with_scores(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        table, columns = self.pixels.gather(window)
        winners, scores = self.fitted.ensemble.score(table)
        return self._paint(winners, columns), np.pad(scores, ((0, 0), (0, 1)), constant_values=np.nan)[:, columns]

    @property
    def scores(self) -> Raster:
        """The probability of each class that the model can map, as a band named after it."""
        return _Scores(self)

    def write_with_scores(
        self, path: PathLike, scores_path: PathLike, overwrite: bool = False, tags: Mapping[str, str] | None = None
    ) -> np.ndarray:
        """As `write`, and the scores too, for the cost of one prediction."""
        check_output(path, overwrite, SUFFIXES)
        check_output(scores_path, overwrite, cog.SUFFIXES, keep=[path])
        store = TileStore(self.grid.window, np.int16)
        with (
            cog.cog_writer(scores_path, self.scores.layout(tags), overwrite) as write,
            engine.running(block_px=TILE_PX),
        ):
            for window, (classes, scores) in engine.blocks(self.read_with_scores, self.grid.window, "Scoring"):
                store.put(window, classes)
                write(window, scores)
        return StoredMap(self, store).write(path, overwrite, tags)

    def _paint(self, winners: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.append(self.fitted.classes[winners], np.int16(NO_CLASS))[columns]


class _Scores(Raster):
    def __init__(self, prediction: Prediction) -> None:
        self.prediction, self.grid, self.tags = prediction, prediction.grid, prediction.tags
        self.bands = tuple(Band(prediction.legend.names[position], "score") for position in prediction.fitted.classes)

    def read(self, window: Window) -> np.ndarray:
        return self.prediction.read_with_scores(window)[1]
