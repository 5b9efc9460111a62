"""Overlapping tiles as the unit to score, blended so that no seam shows."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from sarcover import engine
from sarcover.core.window import Window
from sarcover.io.spool import Spool
from sarcover.io.tiles import TILE_PX, tiles_under
from sarcover.rasters.raster import Band, Raster

# The pixels of one call to the network. Larger batches spill out of the processor's cache.
BATCH_PIXELS = 2**17


def hann(size_px: int) -> np.ndarray:
    """Weights that fall smoothly to almost nothing at a tile's edge, where a network sees least."""
    side = np.sin(np.pi * (np.arange(size_px) + 0.5) / size_px) ** 2
    return np.outer(side, side).astype(np.float32)


class BlendedTiles(Raster):
    """Each class's probability. Tiles lie on a lattice of their own, so blocks and workers change nothing.

    `score` takes inputs as (tile, feature, row, column), and weights, and gives weighted probabilities in that layout.
    A square of the scene scores the tiles that begin in it, and hands what they give past its edge to its neighbours.
    """

    def __init__(
        self,
        inputs: Raster,
        score: Callable[[np.ndarray, np.ndarray], np.ndarray],
        classes: int,
        tile_px: int,
        overlap_px: int,
    ) -> None:
        self.inputs, self.score, self.tile_px, self.stride_px = inputs, score, tile_px, tile_px - overlap_px
        self.grid, self.bands = inputs.grid, tuple(Band(str(number), "score") for number in range(classes))
        self._weights, self._rims = hann(tile_px), Spool(compress=False)
        self._sums = lru_cache(2 * engine.current().workers)(self._add_up)

    def read(self, window: Window) -> np.ndarray:
        result, extent = np.empty((len(self.bands), *window.shape), np.float32), self.grid.window
        for core, part in tiles_under(window, extent):
            self._rims.get(core, partial(self._rim_of, core))
            sums, valid = self._sums(core)
            total = sums[:, : core.height, : core.width].copy()
            for down, across in (1, 1), (1, 0), (0, 1):
                other = Window(core.row - down * TILE_PX, core.col - across * TILE_PX, TILE_PX, TILE_PX).clip(extent)
                if min(other.shape):
                    rim = self._rims.get(other, partial(self._rim_of, other))[2 * down + across - 1]
                    shared = rim[:, : core.height, : core.width]
                    total[:, : shared.shape[1], : shared.shape[2]] += shared
            inner = part.within(core)
            weight = np.asarray(sum(total[:, *inner]))
            weight[~valid[inner] | (weight == 0)] = np.nan
            np.divide(total[:, *inner], weight, out=result[:, *part.within(window)])
        return result

    def _rim_of(self, core: Window) -> list[np.ndarray]:
        """What spills to the right, below, and both."""
        sums = self._sums(core)[0]
        return [sums[:, :TILE_PX, TILE_PX:], sums[:, TILE_PX:, :TILE_PX], sums[:, TILE_PX:, TILE_PX:]]

    def _add_up(self, core: Window) -> tuple[np.ndarray, np.ndarray]:
        size, stride = self.tile_px, self.stride_px
        # No tile begins where the one before has reached the scene's end.
        tops, lefts = (
            range(-start % stride, min(TILE_PX, max(side - size + stride, 1) - start), stride)
            for start, side in zip(core[:2], self.grid.shape, strict=True)
        )
        ends = (
            max(own, starts[-1] + size if starts else 0) for own, starts in zip(core.shape, (tops, lefts), strict=True)
        )
        inputs = self.inputs.read_padded(Window(core.row, core.col, *ends))
        inputs[:, missing := np.isnan(inputs).any(axis=0)] = np.nan
        tiles = [Window(top, left, size, size).slices for top in tops for left in lefts]
        tiles = [tile for tile in tiles if not missing[tile].all()]
        sums, step = np.zeros((len(self.bands), *missing.shape), np.float32), max(1, BATCH_PIXELS // size**2)
        for first in range(0, len(tiles), step):
            batch = tiles[first : first + step]
            for tile, scores in zip(
                batch, self.score(np.stack([inputs[:, *tile] for tile in batch]), self._weights), strict=True
            ):
                sums[:, *tile] += scores
        return sums, ~missing[: core.height, : core.width]
