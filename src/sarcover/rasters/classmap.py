"""Labels and predictions: one type, so that a corrected map is training data."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.errors import OutputError
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.atomic import PathLike, check_output
from sarcover.io.csv_grid import write_csv_grid
from sarcover.io.polygons import write_polygons
from sarcover.io.stored import StoredBand
from sarcover.io.tiles import TileStore
from sarcover.rasters import views
from sarcover.rasters.nearest import nearest

NO_CLASS = -1
LEGEND_TAG, MODEL_TAG = "sarcover_legend", "sarcover_model"
PREDICTED = "predicted"
SUFFIXES = (*cog.SUFFIXES, ".csv", ".gpkg")


class ClassMap(ABC):
    """Classes on a grid. Inside the library a class is its position in the legend; outside, its id."""

    grid: Grid
    legend: Legend
    name: str = "the map"
    tags: Mapping[str, str] = {}
    # Of labels: where in a window they are accepted predictions, and whether their file had some that were left out.
    predicted: Callable[[Window], np.ndarray] | None = None
    omits_predictions = False

    @abstractmethod
    def read(self, window: Window) -> np.ndarray:
        """A new int16 array of positions in the legend, with NO_CLASS for unlabelled or missing ground."""

    def read_where(self, window: Window, wanted: np.ndarray) -> np.ndarray:
        """As `read`, but only the wanted pixels need be right. A prediction saves the rest of its work."""
        return self.read(window)

    def recoded(self, legend: Legend, positions: Sequence[int]) -> "ClassMap":
        """The same ground under another legend, given the new position of each class."""
        return _Recoded(self, legend, positions)

    def where(self, mask: Callable[[Window], np.ndarray]) -> "ClassMap":
        """Only the ground on which `mask` of a window is true."""
        return _Masked(self, mask)

    def on(self, grid: Grid) -> "ClassMap":
        """The same ground on another grid, by nearest neighbour."""
        return _Regridded(self, grid)

    def cached(self) -> "ClassMap":
        """A map that works out each pixel once and keeps it, compressed, in memory."""
        return StoredMap(self, TileStore(self.grid.window, np.int16, self.read))

    def counts(self) -> np.ndarray:
        """The number of pixels of each class."""

        def count(window: Window) -> np.ndarray:
            return count_classes(self.read(window), len(self.legend))

        return np.sum([part for _, part in engine.blocks(count, self.grid.window, "Counting classes")], axis=0)

    def record(self, tag: str) -> dict[str, Any]:
        """The JSON object in one of the tags. It is empty where the tag is absent or damaged."""
        with suppress(KeyError, ValueError, TypeError):
            return dict(json.loads(self.tags[tag]))
        return {}

    @property
    def nodata(self) -> int:
        """The value that stands for no class in files and arrays: 0, unless 0 is a class."""
        return self._ids[-1].item()

    @property
    def _ids(self) -> np.ndarray:
        """Each position's id in the smallest type that holds them, then the no-data value for NO_CLASS."""
        ids = self.legend.ids or [1]
        for dtype in np.uint8, np.uint16:
            top = np.iinfo(dtype).max
            if ids[0] >= 0 and ids[-1] <= top - (ids[0] == 0):
                return np.array([*ids, top if ids[0] == 0 else 0], dtype)
        return np.array([*ids, next(value for value in (0, -1, -(2**31)) if value not in ids)], np.int32)

    def to_numpy(self) -> np.ma.MaskedArray:
        """Class ids, masked where there is no class."""
        ids = self._ids
        array = np.empty(self.grid.shape, ids.dtype)
        for window, block in engine.blocks(self.read, self.grid.window, "Mapping"):
            array[window.slices] = ids[block]
        return np.ma.masked_equal(array, self.nodata, copy=False)

    def to_xarray(self) -> Any:
        attrs = {"nodata": self.nodata, LEGEND_TAG: json.dumps(self.legend.to_json())}
        return views.as_xarray(self.to_numpy().data, self.grid, attrs)

    def write(self, path: PathLike, overwrite: bool = False, tags: Mapping[str, str] | None = None) -> np.ndarray:
        """Write a Cloud Optimized GeoTIFF, a CSV grid or GeoPackage polygons, by the name's ending.

        Returns the number of pixels of each class. Only a GeoTIFF holds `tags`. Accepted predictions are marked in a
        second band or a column, and a CSV grid has no way to.
        """
        suffix = check_output(path, overwrite, SUFFIXES).suffix.lower()
        counts = np.zeros(len(self.legend), np.int64)

        def read(window: Window) -> tuple[np.ndarray, np.ndarray]:
            block = self.read(window)
            return block, count_classes(block, len(counts))

        def blocks() -> Any:
            for window, (block, block_counts) in engine.blocks(read, self.grid.window, "Mapping"):
                np.add(counts, block_counts, out=counts)
                yield window, block

        if suffix == ".csv":
            if self.legend.ids and self.legend.ids[0] < 0:
                raise OutputError(
                    f"A CSV grid cannot hold the class id {self.legend.ids[0]}. Write {Path(path).stem}.tif."
                )
            write_csv_grid(path, blocks(), [*self.legend.ids, -1 if 0 in self.legend.ids else 0], overwrite)
        elif suffix == ".gpkg":
            with engine.running(block_px=cog.TILE_PX):
                write_polygons(path, map(self._with_marks, blocks()), self.grid, self._attributes, overwrite)
        else:
            ids = self._ids
            with cog.cog_writer(path, self._layout(tags or {}), overwrite) as write:
                for window, block in blocks():
                    marks = [self.predicted(window)] if self.predicted else []
                    write(window, np.stack([ids[block], *marks]))
        return counts

    def _with_marks(self, pair: tuple[Window, np.ndarray]) -> tuple[Window, np.ndarray]:
        """A predicted pixel's position is counted on past the legend's end, so that it gets polygons of its own."""
        window, block = pair
        return (
            (window, block + np.int16(len(self.legend)) * (self.predicted(window) & (block >= 0)))
            if self.predicted
            else pair
        )

    def _attributes(self, values: np.ndarray) -> dict[str, np.ndarray]:
        marks, positions = np.divmod(values, max(len(self.legend), 1))
        return {
            "class_id": np.array(self.legend.ids, np.int32)[positions],
            "class_name": np.array(self.legend.names, object)[positions],
            "colour": np.array([entry.colour for entry in self.legend], object)[positions],
            **({PREDICTED: marks.astype(bool)} if self.predicted else {}),
        }

    def _layout(self, tags: Mapping[str, str]) -> cog.Layout:
        dtype = self._ids.dtype
        colours = {entry.id: (*entry.rgb, 255) for entry in self.legend} | {self.nodata: (0, 0, 0, 0)}
        band = StoredBand("class", self.nodata, tags={f"class_{entry.id}": entry.name for entry in self.legend})
        tags = {**self.tags, **tags, LEGEND_TAG: json.dumps(self.legend.to_json(), ensure_ascii=False)}
        bands = [band, StoredBand(PREDICTED, self.nodata)] if self.predicted else [band]
        return cog.Layout(self.grid, dtype, bands, tags, colours if dtype.kind == "u" else {})

    def picture(self, longest_px: int = views.PICTURE_PX) -> np.ndarray:
        """A small RGBA image in the legend's colours. It picks pixels, and never averages classes."""
        preview = Preview(self.grid, longest_px)

        def pick(window: Window) -> np.ndarray:
            wanted = np.zeros(window.shape, bool)
            wanted[preview.picks(window)] = True
            return self.read_where(window, wanted)

        for window, block in engine.blocks(pick, self.grid.window, "Drawing"):
            preview.add(window, block)
        return preview.picture(self.legend)

    def _repr_png_(self) -> bytes:
        return views.as_png(self.picture())

    def __repr__(self) -> str:
        return f"<ClassMap {self.name}, {self.grid.height} x {self.grid.width}: {len(self.legend)} classes>"


class Preview:
    """Every few pixels of a class map, gathered from its blocks."""

    def __init__(self, grid: Grid, longest_px: int = views.PICTURE_PX) -> None:
        self.grid, self.step = grid, views.step_px(grid, longest_px)
        self.positions = np.full(grid.coarser(self.step).shape, NO_CLASS, np.int16)

    def picks(self, window: Window) -> tuple[slice, slice]:
        return slice(-window.row % self.step, None, self.step), slice(-window.col % self.step, None, self.step)

    def add(self, window: Window, block: np.ndarray) -> None:
        picked = block[self.picks(window)]
        place = Window(-(-window.row // self.step), -(-window.col // self.step), *picked.shape)
        np.copyto(self.positions[place.slices], picked, where=picked != NO_CLASS)

    def picture(self, legend: Legend) -> np.ndarray:
        colours = np.array([*((*entry.rgb, 255) for entry in legend), (0, 0, 0, 0)], np.uint8)
        return views.north_up(colours[self.positions], self.grid)


def count_classes(positions: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(positions.ravel() + 1, minlength=classes + 1)[1:]


class _View(ClassMap):
    def __init__(self, source: ClassMap) -> None:
        self.source = source
        self.grid, self.legend, self.name, self.tags = source.grid, source.legend, source.name, source.tags


class StoredMap(_View):
    """A map whose classes are in a store."""

    def __init__(self, like: ClassMap, store: TileStore) -> None:
        super().__init__(like)
        self.store = store

    def read(self, window: Window) -> np.ndarray:
        return self.store.read(window)


class _Recoded(_View):
    def __init__(self, source: ClassMap, legend: Legend, positions: Sequence[int]) -> None:
        super().__init__(source)
        self.legend, self.positions = legend, np.array([*positions, NO_CLASS], np.int16)
        self.predicted = source.predicted

    def read(self, window: Window) -> np.ndarray:
        return self.positions[self.source.read(window)]

    def read_where(self, window: Window, wanted: np.ndarray) -> np.ndarray:
        return self.positions[self.source.read_where(window, wanted)]


class _Regridded(_View):
    def __init__(self, source: ClassMap, grid: Grid) -> None:
        super().__init__(source)
        self.grid = grid

    def read(self, window: Window) -> np.ndarray:
        return nearest(self.source.read, self.source.grid, self.grid, window, np.int16(NO_CLASS))


class _Masked(_View):
    def __init__(self, source: ClassMap, mask: Callable[[Window], np.ndarray]) -> None:
        super().__init__(source)
        self.mask = mask

    def read(self, window: Window) -> np.ndarray:
        block = self.source.read(window)
        if block.max() != NO_CLASS:
            np.copyto(block, NO_CLASS, where=~self.mask(window))
        return block
