"""Two radar scenes, made alike in all but what happened on the ground, and tested tile by tile."""

from dataclasses import replace
from typing import Any

import numpy as np

from sarcover.assess.change.acquisitions import check_acquisitions, radar_of, with_same_bands
from sarcover.assess.change.alignment import align
from sarcover.assess.change.brightness import Matched, match
from sarcover.assess.change.detection import HALO_PX, Detector
from sarcover.assess.change.kinds import told_apart
from sarcover.assess.change.noise import measure_noise
from sarcover.assess.change.options import ChangeOptions
from sarcover.assess.change.patches import MISSING, PAIRS
from sarcover.assess.change.ratio import Ratio
from sarcover.assess.change.sharpness import Weighted, fit_taps, weighted
from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.radar.speckle import SpeckleFilter
from sarcover.radar.survey import survey
from sarcover.rasters.placing import placed, window_of
from sarcover.rasters.raster import Averaged, Raster
from sarcover.rasters.regridding import Repeated, pixel_ratio
from sarcover.rasters.scene import Scene

# No calibrated scene has a median above this.
BRIGHTEST_DB = 20


class ScenePair:
    """`before` and `after` are power on one grid: the first date's or, if the second is coarser, a multiple of it."""

    classes = 3

    def __init__(self, before: Scene, after: Scene, options: ChangeOptions) -> None:
        before, after = radar_of(before), radar_of(after)
        self.names = told_apart(before.name, after.name)
        before, after = replace(before, name=self.names[0]), replace(after, name=self.names[1])
        before, after = with_same_bands(before, after, options.force)
        check_acquisitions(before, after, options.force)
        self.grid, self.bands = before.grid, before.raster.names
        self.tags = before.raster.tags, after.raster.tags
        grid, self.shift = align(before.raster, after.raster, self.names, options.shift)
        first, second = _equally_filtered(before, after), placed(_equally_filtered(after, before), grid)
        self.factor = max(round(pixel_ratio(grid, self.grid)), 1)
        if self.factor > 1:
            note(f"{after.name} is coarser, so {before.name} was averaged over {self.factor} x {self.factor} pixels.")
        self._fine = first
        self.before = Averaged(first, self.factor) if self.factor > 1 else first
        self.after = _nearest(second, self.before.grid)
        sample = self._sample(window_of(grid, self.before.grid).clip(self.before.grid.window))
        self.brightness_db: list[float] | None = None
        if reason := _reason_to_match(before, after, options.brightness):
            self._match(sample, before, after, reason)
        looks = np.array([[band.looks or 1.0 for band in scene.bands] for scene in (before, after)])
        noise = measure_noise(sample, looks)
        taps = fit_taps(sample, noise)
        self.sharpness_matched = taps is not None
        if taps is not None:
            self.before, self.after = map(Weighted, (self.before, self.after), taps)
            noise = measure_noise([np.log(list(map(weighted, np.exp(square), taps))) for square in sample], looks)
        self.detector = Detector(noise, options.false_alarms, options.min_change_db)

    def states(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """With each band's logarithm of after over before."""
        rows, cols = window.cells(self.factor)
        core = Window.around(rows, cols)
        extent = core.grow(HALO_PX).clip(self.before.grid.window)
        both = Ratio(self.before.read(extent), self.after.read(extent), self.detector.noise, self.detector.cell_px)
        inner = core.within(extent)
        states, ratio = np.full(core.shape, MISSING, np.int32), both.logs[:, *both.inner][:, *inner]
        if not both.missing[inner].all():
            np.copyto(states, self.detector.verdicts(both)[inner] + PAIRS, where=~both.missing[inner])
        if self.factor > 1:
            states, ratio = (own.take(rows - core.row, -2).take(cols - core.col, -1) for own in (states, ratio))
            states[np.isnan(self._fine.read(window)).any(axis=0)] = MISSING
        return states, ratio

    def to_json(self) -> dict[str, Any]:
        return {
            "bands": self.bands,
            "brightness_db": self.brightness_db,
            "sharpness_matched": self.sharpness_matched,
            **self.detector.to_json(),
        }

    def _sample(self, common: Window) -> list[np.ndarray]:
        """Squares of the logarithm of power, as (date, band, row, column), missing wherever anything is."""

        def read(window: Window) -> np.ndarray:
            both = np.log(np.concatenate([self.before.read(window), self.after.read(window)]))
            return np.where(np.isnan(both).any(axis=0), np.float32(np.nan), both)

        if not min(common.shape) or not (squares := survey(read, common, 16)):
            raise InputError(
                f"No pixel has a value in both {self.names[0]} and {self.names[1]}. Check their places, and --nodata."
            )
        return [square.reshape(2, -1, *square.shape[1:]) for square in squares]

    def _match(self, sample: list[np.ndarray], before: Scene, after: Scene, reason: str) -> None:
        """The second date is brought to the first, unless only the second is calibrated. So is the sample."""
        moving = 0 if _is_uncalibrated(before) and not _is_uncalibrated(after) else 1
        stages, limits = match(sample, (before, after), moving)
        self.before, self.after = dates = [
            Matched(*own, limits) for own in zip((self.before, self.after), stages, strict=True)
        ]
        for square in sample:
            for own, logs in zip(dates, square, strict=True):
                own.apply(logs)
        self.brightness_db = [round(curve.gain_db, 2) for curve in stages[moving][-1]]
        note(
            f"{reason}, so {self.names[moving]} was matched in brightness to {self.names[1 - moving]}, by "
            f"{', '.join(f'{gain:+.1f}' for gain in self.brightness_db)} dB, on the ground that seems "
            "unchanged. --brightness keep leaves it as it is."
        )


def _nearest(source: Raster, grid: Grid) -> Raster:
    """Nothing is interpolated, since that would smooth one date's speckle and detail and not the other's."""
    if source.grid == grid:
        return source
    factor = round(pixel_ratio(grid, source.grid))
    return Repeated(Averaged(source, factor) if factor > 1 else source, grid)


def _equally_filtered(scene: Scene, other: Scene) -> Raster:
    if not scene.speckle_filter and (recorded := SpeckleFilter.recorded(other.speckle_filter)):
        note(f"{other.name} has been through the speckle filter {other.speckle_filter}, so {scene.name} went too.")
        return SpeckleFilter(scene, *recorded)
    if other.speckle_filter and scene.speckle_filter != other.speckle_filter:
        note("The dates have been through different speckle filters, so fine detail may show as change.")
    return scene.raster


def _is_uncalibrated(scene: Scene) -> bool:
    return scene.units == "picture" or (not scene.calibration and scene.levels_db[:, 50].max() > BRIGHTEST_DB)


def _reason_to_match(before: Scene, after: Scene, asked: str | None) -> str | None:
    if asked == "keep":
        return None
    if names := [scene.name for scene in (before, after) if _is_uncalibrated(scene)]:
        return f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} not calibrated"
    if before.calibration and after.calibration and before.calibration != after.calibration:
        return f"The calibrations differ, {before.calibration} and {after.calibration}"
    return "It was asked for" if asked else None
