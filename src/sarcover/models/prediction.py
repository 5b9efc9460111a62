"""A model's map of a scene, worked out block by block as it is read."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sarcover import engine
from sarcover.core.errors import SettingError
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.tiles import TILE_PX, TileStore
from sarcover.models.calibration import clues, is_labelled, label_keys, with_confidence
from sarcover.models.domain import Conformed
from sarcover.models.doubts import Doubts
from sarcover.models.fitted import Fitted
from sarcover.rasters.classmap import NO_CLASS, SUFFIXES, ClassMap, StoredMap
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.trust import Tally, Trust, as_bands, trust_layout
from sarcover.units.pixels import Units


class Scoring(NamedTuple):
    """How a prediction's pixels are scored. `marks` are those of `SegmentMarks`, for a model that keeps them.

    With `likelihood`, the scores are one band, that of the second class, as the learner gave it. Ground with less
    confidence than `uncertain` gets no class, and nor does any that units which `abstain` give none.
    """

    units: Units
    marks: Raster | None
    likelihood: bool
    abstain: bool
    uncertain: float | None


def check_threshold(uncertain: float | None) -> None:
    if uncertain is not None and not 0 < uncertain < 1:
        raise SettingError(f"--uncertain {uncertain:g} should be a confidence between 0 and 1, such as 0.6.")


class Judged(NamedTuple):
    """A window's classes as positions in the legend, its confidence and, if they were asked for, its scores."""

    classes: np.ndarray
    confidence: np.ndarray
    scores: np.ndarray | None


class Probed(NamedTuple):
    """Some pixels' classes and what their confidence would rest on, and the classes of the window round them."""

    classes: np.ndarray
    clues: np.ndarray
    block: np.ndarray


class Written(NamedTuple):
    counts: np.ndarray
    trust: Trust | None


class Prediction(ClassMap):
    """Every pixel that has a value in each band gets a class, unless it is uncertain.

    The units lie on the model's own pixel size. Where the scene is finer, each of theirs is painted on many.
    """

    def __init__(self, fitted: Fitted, scene: Conformed, scoring: Scoring, tags: Mapping[str, str]) -> None:
        self.fitted, self.conformed, self.scoring, self.tags = fitted, scene, scoring, tags
        self.scene, self.factor, self.units = scene.scene, scene.factor, scoring.units
        self.grid, self.legend, self.name = self.scene.grid, fitted.legend, f"the map of {self.scene.name}"
        self.shown = slice(1 if scoring.likelihood else 0, None)
        self.can_be_uncertain = scoring.abstain or scoring.uncertain is not None
        self.positions = np.append(fitted.classes, np.int16(NO_CLASS))

    def read(self, window: Window) -> np.ndarray:
        if self.scoring.uncertain is not None:
            return self.judge(window).classes
        return self._enlarge(self.positions[self.units.classes(self._coarse(window))], window, NO_CLASS)

    def read_where(self, window: Window, wanted: np.ndarray) -> np.ndarray:
        if self.factor > 1 or self.scoring.uncertain is not None:
            return self.read(window)
        return self.positions[self.units.classes(window, wanted)]

    def read_with_scores(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        classes, _, scores = self.judge(window, with_scores=True)
        assert scores is not None
        return classes, scores

    def judge(self, window: Window, with_scores: bool = False) -> Judged:
        coarse, calibration = self._coarse(window), self.fitted.calibration
        numbers, scores = self.units.scores(coarse)
        # Ground on which the units abstain still has a best guess, and a confidence in that.
        guesses = np.where(numbers == NO_CLASS, scores.argmax(axis=0), numbers) if self.scoring.abstain else numbers
        if calibration:
            confidence = calibration.chance(self._clues(coarse, guesses, scores))
            if with_scores and not self.scoring.likelihood:
                scores = with_confidence(scores, guesses, confidence)
        else:
            confidence = np.take_along_axis(scores, guesses[None].astype(np.intp), 0)[0]
        if self.scoring.uncertain is not None:
            numbers = np.where(confidence >= self.scoring.uncertain, numbers, NO_CLASS)
        return Judged(
            self._enlarge(self.positions[numbers], window, NO_CLASS),
            self._enlarge(confidence, window, np.nan),
            self._enlarge(scores, window, np.nan) if with_scores else None,
        )

    def probe(self, rows: np.ndarray, cols: np.ndarray, also: tuple[Window, np.ndarray] | None = None) -> Probed:
        """Score some pixels of one tile, and `also` those that are wanted in a window of the model's pixels."""
        rows, cols = rows // self.factor, cols // self.factor
        window = also[0] if also else Window.around(rows, cols)
        wanted, at = also[1].copy() if also else np.zeros(window.shape, bool), (rows - window.row, cols - window.col)
        wanted[at] = True
        numbers, scores = self.units.scores(window, wanted)
        classes = self.positions[numbers]
        return Probed(classes[at], self._clues(window, numbers[at], scores[:, *at], at), classes)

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

    @property
    def confidence(self) -> Raster:
        """The chance that each pixel's class is right, if the model is calibrated, and otherwise its score."""
        return _Confidence(self)

    @cached_property
    def doubts(self) -> Doubts:
        """A map of where not to trust this one."""
        return Doubts(self, self.conformed, self.fitted, self.can_be_uncertain)

    def write_with(
        self,
        path: PathLike,
        *,
        scores: PathLike | None = None,
        trust: PathLike | None = None,
        overwrite: bool = False,
        tags: Mapping[str, str] | None = None,
    ) -> Written:
        """As `write`, and for the cost of one prediction the scores, or the confidence and the doubts, or both."""
        if not scores and not trust:
            return Written(self.write(path, overwrite, tags), None)
        check_output(path, overwrite, SUFFIXES)
        store, tally, doubts = TileStore(self.grid.window, np.int16), Tally(), self.doubts
        known = Trust(bool(self.fitted.calibration), self.scoring.uncertain, doubts.checked)
        layouts = {
            "scores": self.scores.layout(tags),
            "trust": trust_layout(self.grid, known, {**self.tags, **(tags or {})}),
        }
        paths = {name: own for name, own in (("scores", scores), ("trust", trust)) if own}
        for name, own in paths.items():
            check_output(own, overwrite, cog.SUFFIXES, keep=[path, *(paths[key] for key in paths if key != name)])

        def read(window: Window) -> tuple[np.ndarray, dict[str, np.ndarray]]:
            classes, confidence, planes = self.judge(window, with_scores=bool(scores))
            blocks = {} if planes is None else {"scores": planes[self.shown]}
            if trust:
                blocks["trust"] = as_bands(confidence, doubts.of(window, classes))
            return classes, blocks

        with ExitStack() as files, engine.running(block_px=TILE_PX):
            writers = {
                name: files.enter_context(cog.cog_writer(own, layouts[name], overwrite)) for name, own in paths.items()
            }
            for window, (classes, blocks) in engine.blocks(read, self.grid.window, "Scoring"):
                store.put(window, classes)
                for name, block in blocks.items():
                    writers[name](window, block)
                if trust:
                    tally.add(blocks["trust"])
        return Written(StoredMap(self, store).write(path, overwrite, tags), tally.told(known) if trust else None)

    def _clues(
        self, window: Window, numbers: np.ndarray, scores: np.ndarray, at: tuple[np.ndarray, ...] = ()
    ) -> np.ndarray:
        marks, known = self.scoring.marks, self.fitted.labelled_segments
        if marks is None or known is None:
            return clues(scores, numbers, None)
        return clues(
            scores, numbers, is_labelled(label_keys(marks.read(window)[0][at], self.positions[numbers]), known)
        )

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


class _Confidence(Raster):
    bands = (Band("confidence", "score"),)

    def __init__(self, prediction: Prediction) -> None:
        self.prediction, self.grid, self.tags = prediction, prediction.grid, prediction.tags

    def read(self, window: Window) -> np.ndarray:
        return self.prediction.judge(window).confidence[None]
