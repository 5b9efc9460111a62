"""Sentinel-1's calibration and thermal noise tables. Past a table's end, its last value holds."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sarcover.core.window import Window
from sarcover.sensors.products.elements import every, number, numbers

_CALIBRATIONS = {"sigma0": "sigmaNought", "beta0": "betaNought", "gamma0": "gamma"}
# Up to version 2.50 of the processor, the noise table lacks a factor: this, times the `dn` table or its square.
_OLD_NOISE_FACTORS = {"IW": 75088.7, "EW": 56065.87}


class Vectors:
    """Values at some pixels of some lines, interpolated bilinearly."""

    def __init__(self, elements: list[Element], name: str) -> None:
        by_line = {number(entry, "line"): (numbers(entry, "pixel"), numbers(entry, name)) for entry in elements}
        self.lines = np.array(sorted(by_line))
        self.vectors = [by_line[line] for line in self.lines]
        if any(len(pixels) != len(values) or (np.diff(pixels) < 0).any() for pixels, values in self.vectors):
            raise ValueError(f"its {name} does not match its list of pixels")

    def range(self) -> tuple[float, float]:
        return min(values.min() for _, values in self.vectors), max(values.max() for _, values in self.vectors)

    def __call__(self, window: Window) -> np.ndarray:
        at = np.interp(np.arange(window.row, window.bottom), self.lines, np.arange(len(self.lines)))
        above, cols = at.astype(int), np.arange(window.col, window.right)
        result = np.empty(window.shape, np.float32)
        for index in range(above[0], above[-1] + 1):
            pair = self.vectors[index], self.vectors[min(index + 1, len(self.vectors) - 1)]
            upper, lower = (np.interp(cols, *vector).astype(np.float32) for vector in pair)
            rows = slice(*np.searchsorted(above, [index, index + 1]))
            np.multiply((at[rows, None] - index).astype(np.float32), lower - upper, out=result[rows])
            result[rows] += upper
        return result


class _AzimuthBlock(NamedTuple):
    extent: Window
    lines: np.ndarray
    factors: np.ndarray


class Tables:
    """One polarisation's. Power is (DN squared - N) / A squared, and A is interpolated before it is squared."""

    def __init__(self, calibration: Element, quantity: str) -> None:
        vectors = every(calibration, "calibrationVectorList/calibrationVector")
        self._amplitude = Vectors(vectors, _CALIBRATIONS[quantity])
        if self._amplitude.range()[0] <= 0:
            raise ValueError(f"its {_CALIBRATIONS[quantity]} is not positive")
        self._first = vectors[0]
        self._blocks: list[_AzimuthBlock] = []
        self.has_noise, self._scale = False, 1.0

    def add_noise(self, noise: Element, ipf: float | None, mode: str) -> None:
        old = noise.findall("noiseVectorList/noiseVector")
        new = noise.findall("noiseRangeVectorList/noiseRangeVector")
        if not (old or new):
            return
        self._range = Vectors(old, "noiseLut") if old else Vectors(new, "noiseRangeLut")
        largest = self._range.range()[1]
        self.has_noise = largest > 0
        if ipf and ipf <= 2.5 and 0 < largest < 1 and mode in _OLD_NOISE_FACTORS:
            self._scale = _OLD_NOISE_FACTORS[mode] * numbers(self._first, "dn")[0] ** (2 if ipf >= 2.34 else 1)
        for block in noise.findall("noiseAzimuthVectorList/noiseAzimuthVector"):
            if (block.findtext("noiseAzimuthLut") or "").strip():
                names = "firstAzimuthLine", "firstRangeSample", "lastAzimuthLine", "lastRangeSample"
                top, left, bottom, right = (int(number(block, name)) for name in names)
                lines, factors = np.array([numbers(block, "line"), numbers(block, "noiseAzimuthLut")])
                self._blocks.append(
                    _AzimuthBlock(Window(top, left, bottom - top + 1, right - left + 1), lines, factors)
                )

    def gain(self, window: Window) -> np.ndarray:
        amplitude = self._amplitude(window)
        return np.reciprocal(np.square(amplitude, out=amplitude), out=amplitude)

    def noise(self, window: Window) -> np.ndarray:
        """N, in counts squared."""
        power = self._range(window)
        for extent, lines, factors in self._blocks:
            if min((part := extent.clip(window)).shape):
                along = np.interp(np.arange(part.row, part.bottom), lines, factors)
                power[part.within(window)] *= along[:, None].astype(np.float32)
        return power if self._scale == 1 else power * np.float32(self._scale)
