"""An image's bands as one lazy raster, in which a pixel is missing in every band or in none."""

from collections.abc import Mapping, Sequence

import numpy as np

from sarcover.core.grid import Grid
from sarcover.core.window import Window
from sarcover.rasters.optical import KIND_TAG, Spectral
from sarcover.rasters.raster import Band
from sarcover.sensors.optical.delivery import Delivery, read_planes, scale_planes
from sarcover.sensors.optical.masks import CLEAR, CLOUD

# A cube's pixel is missing if it lacks more than SPARE of this many bands, spread over its spectrum.
WITNESSES, SPARE = 12, 2
# So many bands to each side are tried for a gap's neighbours, before all are read.
REACH = 2


class Spectra(Spectral):
    """With `zero_fill`, a pixel that is zero in every band is missing. Only a cube's gaps are interpolated."""

    def __init__(self, delivery: Delivery, grid: Grid, zero_fill: bool) -> None:
        self.delivery, self.planes, self.grid, self.zero_fill = delivery, delivery.planes, grid, zero_fill
        self.bands = tuple(Band(p.name, p.quantity or "value", None, p.wavelength_nm) for p in self.planes)
        self.tags: Mapping[str, str] = delivery.tags | {KIND_TAG: str(delivery.kind)}
        count = len(self.planes)
        self._spare = SPARE if delivery.kind == "hyperspectral" and count >= WITNESSES else 0
        spread = ((np.arange(WITNESSES) + 0.5) * count / WITNESSES).astype(int)
        self._witnesses = spread if self._spare else np.arange(count)
        known = [plane.wavelength_nm or np.nan for plane in self.planes]
        self._places = np.arange(count, dtype=float) if np.isnan(known).any() else np.array(known)

    def missing(self, window: Window) -> np.ndarray:
        return self._missing(self._stored(window, self._witnesses), window)

    def clouded(self, window: Window) -> np.ndarray:
        if self.delivery.mask is None:
            return np.zeros(window.shape, bool)
        clouds = self.delivery.mask.read(self.grid, window) == CLOUD
        if self.delivery.mask.knows_fill or not clouds.any():
            return clouds
        return clouds & ~self._unseen(self._stored(window, self._witnesses))

    def read_bands(self, window: Window, order: Sequence[int]) -> np.ndarray:
        count, wanted = len(self.planes), np.array(order)
        for reach in 0, REACH, count:
            near = (wanted[:, None] + np.arange(-reach, reach + 1)).clip(0, count - 1)
            held = np.union1d(near, self._witnesses)
            values = self._stored(window, held)
            missing = self._missing(values[np.searchsorted(held, self._witnesses)], window)
            scale_planes(values, [self.planes[index] for index in held])
            if not self._spare or self._mend(values, held, wanted, missing):
                break
        if not np.array_equal(held, wanted):
            values = values[np.searchsorted(held, wanted)]
        if missing.any():
            np.copyto(values, np.nan, where=missing)
        return values

    def _stored(self, window: Window, order: np.ndarray) -> np.ndarray:
        return read_planes([self.planes[index] for index in order], self.grid, window)

    def _unseen(self, witnesses: np.ndarray) -> np.ndarray:
        gaps = np.isnan(witnesses)
        unseen = gaps.sum(axis=0, dtype=np.uint8) > self._spare if self._spare else gaps.any(axis=0)
        return unseen | (gaps | (witnesses == 0)).all(axis=0) if self.zero_fill else unseen

    def _missing(self, witnesses: np.ndarray, window: Window) -> np.ndarray:
        mask, unseen = self.delivery.mask, self._unseen(witnesses)
        return unseen if mask is None else unseen | (mask.read(self.grid, window) != CLEAR)

    def _mend(self, values: np.ndarray, held: np.ndarray, wanted: np.ndarray, missing: np.ndarray) -> bool:
        """Fill the wanted bands' gaps from each pixel's nearest good bands. False if one of those was not read."""
        flat, present = values.reshape(len(held), -1), ~missing.ravel()
        count = len(self.planes)
        row_of = np.full(count, -1)
        row_of[held] = np.arange(len(held))
        repairs = []
        for band in np.unique(wanted):
            pixels = np.flatnonzero(np.isnan(flat[row_of[band]]) & present)
            if not pixels.size:
                continue
            sides = np.full((2, pixels.size), -1)
            for side, others in zip(sides, (range(band - 1, -1, -1), range(band + 1, count)), strict=True):
                left = np.arange(pixels.size)
                for other in others:
                    if row_of[other] < 0:
                        return False
                    good = ~np.isnan(flat[row_of[other], pixels[left]])
                    side[left[good]] = other
                    if not (left := left[~good]).size:
                        break
            below, above = np.where(sides < 0, sides[::-1], sides)
            low, high = flat[row_of[below], pixels], flat[row_of[above], pixels]
            share = (self._places[band] - self._places[below]) / np.maximum(
                self._places[above] - self._places[below], 1e-9
            )
            repairs.append((row_of[band], pixels, low + share * (high - low)))
        for row, pixels, repaired in repairs:
            flat[row, pixels] = repaired
        return True
