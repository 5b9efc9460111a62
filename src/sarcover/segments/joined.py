"""A whole scene's segments, joined across the lattice's seams, with their statistics."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from sarcover import engine
from sarcover.core.errors import SettingError
from sarcover.core.runs import runs
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.polygons import write_polygons
from sarcover.io.spool import Spool
from sarcover.io.tiles import TILE_PX, tiles_under
from sarcover.kernels import regions
from sarcover.rasters import views
from sarcover.rasters.scene import Scene
from sarcover.segments.lattice import FINENESS_LIMITS, Segmentation
from sarcover.segments.partition import OVERHEAD_PX, THRESHOLDS

SUFFIXES = (*cog.SUFFIXES, ".gpkg")
# A pixel of seam counts this many times where both tiles saw their segment go on, and once where one did.
AGREED = 4


class _Pieces(NamedTuple):
    """The connected pieces of one tile's segments, without its halo.

    A row of `sums` is a piece's pixels, each band's power, then each band's power squared. `rims` are the pieces along
    the top, left, bottom and right, and `onward` says where the tile saw each go on past that side.
    """

    sums: np.ndarray
    rims: list[np.ndarray]
    onward: list[np.ndarray]


class Segments:
    """Connected segments, numbered from 1 in no special order, with 0 where the scene is missing.

    `ratio_mean` and `ratio_variance` describe each band's ratio image, power over its segment's mean. Where the
    segments fit, that is pure speckle, with mean 1 and variance 1 / looks. More variance is texture or structure that
    they missed, and less means that they follow the speckle.

    `finer` takes segments that many levels below the one that suits the speckle, or the finest that there are.
    """

    def __init__(self, scene: Scene, fineness: float = 1.0, finer: int = 0) -> None:
        if not FINENESS_LIMITS[0] <= fineness <= FINENESS_LIMITS[1]:
            raise SettingError(f"The fineness {fineness} should be from {FINENESS_LIMITS[0]} to {FINENESS_LIMITS[1]}.")
        scene.require_pixels()
        self.scene, self.grid, self._spool = scene, scene.grid, Spool()
        self._segmentation = Segmentation(scene, fineness)
        self.evidence = self._segmentation.evidence
        self.level = max(self.evidence.level - finer, 0)
        self._tiles = list(self.grid.window.tiles(TILE_PX))
        self._starts: dict[Window, int] = {}
        inner_fit, pieces = self._gather()
        fit = inner_fit + _fit(self._joined_sums)
        self.count, self.pixels = pieces - len(self._absorbed), int(fit[0, 0])
        self.ratio_mean = (fit[1] / fit[0]).tolist()
        self.ratio_variance = (fit[2] / fit[0] - (fit[1] / fit[0]) ** 2).tolist()

    def read(self, window: Window) -> np.ndarray:
        return self._numbered(self._read_pieces(window)).astype(np.uint32)

    def to_numpy(self) -> np.ndarray:
        ids = np.empty(self.grid.shape, np.uint32)
        for window, block in engine.blocks(self.read, self.grid.window, "Numbering"):
            ids[window.slices] = block
        return ids

    def to_xarray(self) -> Any:
        return views.as_xarray(self.to_numpy(), self.grid, {"nodata": 0})

    def write(self, path: PathLike, overwrite: bool = False, tags: Mapping[str, str] | None = None) -> None:
        """Write the ids as a Cloud Optimized GeoTIFF, or GeoPackage polygons with each one's statistics."""
        if check_output(path, overwrite, SUFFIXES).suffix.lower() == ".gpkg":
            blocks = zip(self._tiles, engine.run(self._read_pieces, self._tiles, "Tracing"), strict=True)
            write_polygons(path, blocks, self.grid, self._statistics, overwrite)
        else:
            cog.write_ids(path, self.read, self.grid, "segment", {**self.scene.raster.tags, **(tags or {})}, overwrite)

    def picture(self, window: Window | None = None) -> np.ndarray:
        """The outlines over the scene, as RGBA at twice the size: by default its first 512 x 512 pixels."""
        window = (window or self._tiles[0]).clip(self.grid.window)
        rgba, ids = (
            part.repeat(2, 0).repeat(2, 1)
            for part in (views.radar_picture(self.scene.raster.read(window)), self.read(window))
        )
        rgba[1:][ids[1:] != ids[:-1]] = rgba[:, 1:][ids[:, 1:] != ids[:, :-1]] = 255, 230, 0, 255
        return views.north_up(rgba, self.grid)

    def _repr_png_(self) -> bytes:
        return views.as_png(self.picture())

    def __repr__(self) -> str:
        return f"<Segments of {self.scene.name}: {self.count:,}, of {self.pixels / self.count:,.0f} pixels on average>"

    def _cut(self, core: Window) -> _Pieces:
        extent, power, labels, levels = self._segmentation.segment(core)
        regions.renumber(labels, levels[self.level])
        inner = core.within(extent)
        pieces, power = labels[inner].copy(), power[:, *inner]
        count = regions.connect(pieces, np.empty(pieces.size, np.int32))
        sums = regions.totals(pieces, np.concatenate([power, power * power]), count)
        self._spool.put((core, "pieces"), [pieces])
        self._spool.put((core, "sums"), [sums])
        around = np.pad(labels, 1, constant_values=-2)[core.grow(1).within(extent.grow(1))]
        onward = [
            side[1:-1]
            for side in (
                around[0] == around[1],
                around[:, 0] == around[:, 1],
                around[-1] == around[-2],
                around[:, -1] == around[:, -2],
            )
        ]
        return _Pieces(sums, [side.copy() for side in (pieces[0], pieces[:, 0], pieces[-1], pieces[:, -1])], onward)

    def _gather(self) -> tuple[np.ndarray, int]:
        """Segment every tile, and join the pieces that face one another. Only those on a rim stay in memory.

        Two pieces have a boundary where either tile saw its segment go on, and merge by the same rule as inside a
        tile. Returns the fit of all other pieces, and the number of pieces.
        """
        count, fit = 0, np.zeros((3, len(self.scene.bands)))
        waiting: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {}
        numbers, sums, sides = [], [], [np.empty((0, 3), np.int64)]
        for core, tile in zip(self._tiles, engine.run(self._cut, self._tiles, "Segmenting"), strict=True):
            self._starts[core] = count
            on_rim = np.zeros(len(tile.sums) + 1, bool)
            on_rim[np.concatenate(tile.rims)] = True
            numbers.append(count + np.flatnonzero(on_rim[:-1]))
            sums.append(tile.sums[on_rim[:-1]])
            fit += _fit(tile.sums[~on_rim[:-1]])
            rims = [np.where(rim < 0, -1, count + rim.astype(np.int64)) for rim in tile.rims]
            for axis, after in enumerate([(core.bottom, core.col), (core.row, core.right)]):
                if before := waiting.pop((axis, *core[:2]), None):
                    facing = (before[1] | tile.onward[axis]) & (before[0] >= 0) & (rims[axis] >= 0)
                    sides.append(
                        np.column_stack([before[0], rims[axis], np.where(before[1] & tile.onward[axis], AGREED, 1)])[
                            facing
                        ]
                    )
                waiting[axis, *after] = rims[axis + 2], tile.onward[axis + 2]
            count += len(tile.sums)
        self._join(np.concatenate(numbers), np.concatenate(sums), np.concatenate(sides))
        return fit, count

    def _join(self, pieces: np.ndarray, sums: np.ndarray, sides: np.ndarray) -> None:
        looks, grain_px = self.evidence
        threshold = THRESHOLDS[self.level]
        edges = np.column_stack([np.searchsorted(pieces, sides[:, :2]), sides[:, 2]]).astype(np.int32)
        groups, _ = regions.merge(
            sums[:, : len(looks) + 1].copy(), edges, looks, threshold, OVERHEAD_PX * grain_px, np.inf
        )
        # A joined segment goes by the number of its first piece.
        self._leaders = pieces[np.unique(groups, return_index=True)[1]]
        follows = self._leaders[groups] != pieces
        self._absorbed, self._absorbed_into = pieces[follows], self._leaders[groups][follows]
        self._joined_sums = np.zeros((len(self._leaders), sums.shape[1]))
        np.add.at(self._joined_sums, groups, sums)

    def _read_pieces(self, window: Window) -> np.ndarray:
        """The number of each pixel's leading piece, or -1."""
        result = np.empty(window.shape, np.int32)
        for core, part in tiles_under(window, self.grid.window):
            (pieces,) = self._spool.get((core, "pieces"))
            start = self._starts[core]
            leaders = np.append(np.arange(start, start + pieces.max() + 1), -1)
            own = slice(*np.searchsorted(self._absorbed, [start, start + len(leaders) - 1]))
            leaders[self._absorbed[own] - start] = self._absorbed_into[own]
            result[part.within(window)] = leaders[pieces[part.within(core)]]
        return result

    def _numbered(self, leaders: np.ndarray) -> np.ndarray:
        """Ids from 1 with no gaps, and 0 for -1."""
        firsts, lengths = runs(leaders)
        return np.repeat(firsts + 1 - np.searchsorted(self._absorbed, firsts), lengths).reshape(leaders.shape)

    def _statistics(self, leaders: np.ndarray) -> dict[str, np.ndarray]:
        sums, starts = np.empty((len(leaders), self._joined_sums.shape[1])), np.array(list(self._starts.values()))
        joined = np.isin(leaders, self._leaders)
        sums[joined] = self._joined_sums[np.searchsorted(self._leaders, leaders[joined])]
        tiles = np.where(joined, -1, np.searchsorted(starts, leaders, side="right") - 1)
        for tile in np.unique(tiles[~joined]):
            sums[tiles == tile] = self._spool.get((self._tiles[tile], "sums"))[0][leaders[tiles == tile] - starts[tile]]
        means, squares = np.split(sums[:, 1:].T / sums[:, 0], 2)
        columns = {"id": self._numbered(leaders), "pixels": sums[:, 0].astype(np.int64)}
        for name, mean, square in zip(self.scene.raster.names, means, squares, strict=True):
            variation = np.sqrt(np.maximum(square / mean**2 - 1, 0))
            columns |= {f"{name}_mean": mean, f"{name}_mean_db": 10 * np.log10(mean), f"{name}_cv": variation}
        return columns


def _fit(sums: np.ndarray) -> np.ndarray:
    """For each band: the pixels, the sum of the ratio image and the sum of its square."""
    totals, squares = np.split(sums[:, 1:], 2, axis=1)
    means = totals / sums[:, :1]
    return np.array(
        [np.broadcast_to(sums[:, 0].sum(), totals.shape[1]), (totals / means).sum(0), (squares / means**2).sum(0)]
    )


def segment(scene: Scene, fineness: float = 1.0) -> Segments:
    """Cut a scene into connected segments of even backscatter. A higher `fineness` gives smaller ones."""
    return Segments(scene, fineness)
