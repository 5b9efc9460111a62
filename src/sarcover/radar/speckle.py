"""Speckle filters, as steps on a scene."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.core.window import Window
from sarcover.kernels import speckle
from sarcover.kernels.decibels import from_db
from sarcover.kernels.lee_sigma import lee_sigma
from sarcover.kernels.refined_lee import refined_lee
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene

LEE_SIGMA, REFINED_LEE, WINDOW_PX = "lee-sigma", "refined-lee", 7
SIGMA = 0.9
BRIGHT_PERCENTILE = 98
# A filter that would darken pure speckle by more than this is scaled to keep its mean.
BIAS_ALLOWED = 0.01

_KERNELS = {
    REFINED_LEE: refined_lee,
    "lee": speckle.lee,
    "gamma-map": speckle.gamma_map,
    "frost": speckle.frost,
    "boxcar": speckle.boxcar,
    "median": speckle.median,
}
FILTERS = LEE_SIGMA, *_KERNELS
_DARKENING = REFINED_LEE, "gamma-map", "median"


def filter_name(text: str) -> str:
    """A filter's name, or none, however it was typed."""
    spellings = {name.replace("-", ""): name for name in (*FILTERS, "none")}
    if (name := spellings.get("".join(filter(str.isalnum, str(text).lower())))) is None:
        raise ValueError(f"choose from {', '.join(FILTERS)} or none")
    return name


class SpeckleFilter(Raster):
    """A scene through one of FILTERS. Lee sigma judges bright targets against the whole scene's 98th percentile.

    Its tag is the filter's name, followed by the window where that is not 7, as in `boxcar-3`.
    """

    def __init__(self, scene: Scene, name: str = LEE_SIGMA, window_px: int = WINDOW_PX) -> None:
        check_window(name, window_px)
        self.source, self.grid, self.halo_px = scene.raster, scene.grid, window_px // 2
        self.bands = tuple(Band(band.name, band.quantity) for band in scene.bands)
        self.tags = {**scene.raster.tags, "speckle_filter": name if window_px == WINDOW_PX else f"{name}-{window_px}"}
        self._steps: list[Callable[[np.ndarray, np.ndarray], None]] = []
        for band, bright in zip(scene.bands, from_db(scene.levels_db[:, BRIGHT_PERCENTILE]), strict=True):
            looks = band.looks or 1.0
            if name == LEE_SIGMA:
                self._steps.append(partial(lee_sigma, looks, sigma_range(looks), bright))
            else:
                self._steps.append(partial(_classical, name, window_px, looks, _gain(name, window_px, looks)))

    @staticmethod
    def recorded(tag: str | None) -> tuple[str, int] | None:
        """The name and window in a scene's tag, if it is one of these filters."""
        name, _, window = (tag or "").rpartition("-")
        if name in FILTERS and window.isdecimal():
            return name, int(window)
        return (tag, WINDOW_PX) if tag in FILTERS else None

    def read(self, window: Window) -> np.ndarray:
        return self.apply(self.source.read_padded(window.grow(self.halo_px)))

    def apply(self, power: np.ndarray) -> np.ndarray:
        """Filter a block that was read with this step's halo."""
        result = np.empty((len(power), *(side - 2 * self.halo_px for side in power.shape[1:])), np.float32)
        for step, plane, out in zip(self._steps, power, result, strict=True):
            step(np.ascontiguousarray(plane), out)
        return result


def check_window(name: str, window_px: int) -> None:
    if name in (LEE_SIGMA, REFINED_LEE) and window_px != WINDOW_PX:
        raise SettingError(f"The window of {name} is always {WINDOW_PX}, not {window_px}. Choose another filter.")
    if window_px not in range(3, 33, 2):
        raise SettingError(f"A speckle filter's window cannot be {window_px}: it should be odd, from 3 to 31.")


def _classical(name: str, window_px: int, looks: float, gain: float, power: np.ndarray, out: np.ndarray) -> None:
    np.multiply(_KERNELS[name](power, window_px, 1 / looks), np.float32(gain), out=out)


@cache
def _gain(name: str, window_px: int, looks: float) -> float:
    """What restores the mean of pure speckle, found by filtering some. The median of one look is 0.69 of its mean."""
    if name not in _DARKENING:
        return 1.0
    field = np.random.default_rng(0).gamma(looks, 1 / looks, (384, 384)).astype(np.float32)
    kept = _KERNELS[name](np.pad(field, window_px // 2, "wrap"), window_px, 1 / looks).mean() / field.mean()
    return float(1 / kept) if kept < 1 - BIAS_ALLOWED else 1.0


@cache
def sigma_range(looks: float, sigma: float = SIGMA) -> tuple[float, float, float]:
    """The low and high end of the speckle that holds probability `sigma` and keeps a mean of 1, and its deviation.

    Speckle is Gamma(looks, 1 / looks). The mean between two ends is 1 when x exp(-x) is the same at
    both, so the ratio of the ends fixes them, and that ratio is found by bisection.
    """
    from scipy.special import gammainc

    narrow, wide = 0.0, 100.0
    for _ in range(60):
        log_ratio = (narrow + wide) / 2
        ends = np.array([1, np.exp(log_ratio)]) * log_ratio / np.expm1(log_ratio)
        held, second_moment = (np.diff(gammainc(shape, looks * ends))[0] for shape in (looks, looks + 2))
        narrow, wide = (log_ratio, wide) if held < sigma else (narrow, log_ratio)
    return float(ends[0]), float(ends[1]), float(np.sqrt((1 + 1 / looks) * second_moment / held - 1))
