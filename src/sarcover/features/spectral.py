"""What is taken from a spectrum: a cube's principal components, and smoothed bands."""

from collections.abc import Sequence

import numpy as np

from sarcover.core.window import Window
from sarcover.kernels.windows import gaussian, local_means
from sarcover.rasters.raster import Band, Raster

# A cube is read in squares of this side, since it has hundreds of bands.
CUBE_PX = 128


def fit_components(spectra: np.ndarray, count: int) -> np.ndarray:
    """The mean of spectra that are (band, pixel), then the axes of most variance, with their largest terms positive."""
    mean = spectra.mean(axis=1, dtype=np.float64)
    centred = spectra - mean[:, None]
    axes = np.linalg.eigh(centred @ centred.T).eigenvectors.T[::-1][:count]
    signs = np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], 1))
    return np.vstack([mean, axes * signs]).astype(np.float32)


def component_names(count: int) -> list[str]:
    return [f"pc{number + 1}" for number in range(count)]


class Components(Raster):
    """A cube on the axes that `fit_components` gave."""

    def __init__(self, cube: Raster, components: np.ndarray) -> None:
        self.cube, self.grid = cube, cube.grid
        self.mean, self.axes = components[0, :, None, None].astype(np.float64), components[1:].astype(np.float64)
        self.bands = tuple(Band(name, "texture") for name in component_names(len(self.axes)))

    def read(self, window: Window) -> np.ndarray:
        result = np.empty((len(self.bands), *window.shape), np.float32)
        for part in window.tiles(CUBE_PX):
            result[:, *part.within(window)] = np.tensordot(self.axes, self.cube.read(part) - self.mean, 1)
        return result


def smoothed_names(bands: Sequence[str], scales_px: Sequence[float]) -> list[str]:
    return [*bands, *(f"{band}_smooth_{scale:g}" for scale in scales_px for band in bands)]


class Smoothed(Raster):
    """The bands as they are, then their Gaussian means at each scale."""

    def __init__(self, source: Raster, scales_px: Sequence[float]) -> None:
        self.source, self.grid, self.filters = source, source.grid, [gaussian(scale) for scale in scales_px]
        self.bands = tuple(Band(name, "texture") for name in smoothed_names(source.names, scales_px))

    def read(self, window: Window) -> np.ndarray:
        around = window.grow(max((len(weights) // 2 for weights in self.filters), default=0))
        values = self.source.read_padded(around)
        planes = list(values[:, *window.within(around)])
        for weights in self.filters:
            planes += local_means(list(values[:, *window.grow(len(weights) // 2).within(around)]), weights)
        return np.array(planes)
