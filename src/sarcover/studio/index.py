"""A scene's segments on disk, ready to be clicked on and classified.

`segments.tif` holds the finest segments' ids. Each table has an entry for every id, and a first one for missing ground:

| File | Shape | Holds |
|---|---|---|
| `pixels.npy` | (id) | its size |
| `points.npy` | (id, 2) | the row and column of a pixel deep inside it |
| `features.npy` | (id, feature) | what the quick model sees |
| `groups.npy` | (level, id) | its group at each level, which at level 0 is itself |
| `boxes.npy` | (level, id, 4) | the top, left, bottom and right of that group |

`sample.npy` holds the ids at pixels that were drawn at random, and stands for the scene whatever its size.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.atomic import atomic
from sarcover.io.raster_file import RasterFile
from sarcover.rasters.scene import Scene
from sarcover.segments.joined import Segments
from sarcover.segments.partition import THRESHOLDS
from sarcover.studio.boxes import as_window, enclose
from sarcover.studio.description import COMPONENTS, describe
from sarcover.studio.finest import Finest
from sarcover.studio.levels import coarsen
from sarcover.studio.measures import inner_points, measure

VERSION = 3
IDS_FILE = "segments.tif"
# Each level's threshold for merging, as a multiple of the finest's.
COARSENESS = 3, 9, 27
DEFAULT_LEVEL = 1
SAMPLE = 50_000


class SegmentIndex:
    """What `build_index` wrote. Tables are mapped and not read, and any number of threads may use it."""

    def __init__(self, folder: Path) -> None:
        self._ids = RasterFile(folder / IDS_FILE, driver="GTiff", probe=False)
        self.pixels, self.points, self.features, self.groups, self.boxes, self.sample = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("pixels", "points", "features", "groups", "boxes", "sample")
        )
        self.extent: Window = self._ids.grid.window
        self.count: int = len(self.pixels) - 1
        self.levels: int = len(self.groups)
        self.default_level: int = DEFAULT_LEVEL

    def read(self, window: Window) -> np.ndarray:
        """The finest segments' ids, as uint32, with 0 where the scene is missing or the window reaches past it."""
        ids, inside = np.zeros(window.shape, np.uint32), window.clip(self.extent)
        if min(inside.shape):
            ids[inside.within(window)] = self._ids.read(inside).data[0]
        return ids

    def segment_at(self, row: int, col: int, level: int) -> tuple[Window, np.ndarray] | None:
        """The box and the mask of the segment that holds a pixel, or None off the scene's valid ground."""
        if not 0 <= level < self.levels:
            raise SettingError(f"There are no segments of level {level}. Give one from 0 to {self.levels - 1}.")
        if not (own := self.read(Window(row, col, 1, 1)).item()):
            return None
        window, groups = as_window(self.boxes[level, own]), self.groups[level]
        return window, groups[self.read(window)] == groups[own]


def build_index(scene: Scene, folder: Path) -> None:
    """Segment a scene, and write its index into a folder that exists. Memory goes by segments, and not by pixels."""
    segments = Segments(scene, finer=1)
    finest = Finest(segments)
    cog.write_ids(folder / IDS_FILE, finest.read, scene.grid, "segment", {}, overwrite=True)

    measures = measure(scene.raster, finest)
    drawn = np.random.default_rng(0).integers(segments.pixels, size=SAMPLE)
    sample = np.searchsorted(np.cumsum(measures.sums[:, 0]), drawn, "right")
    _save(folder / "sample.npy", [sample], sample.shape, np.int32)
    _save(folder / "pixels.npy", [measures.sums[:, 0]], (finest.count + 1,), np.int32)
    _save(folder / "points.npy", [inner_points(measures.depths, scene.grid.width)], (finest.count + 1, 2), np.int32)
    # Missing ground has no neighbours, and needs only to keep the arithmetic finite.
    measures.sums[0] = 1

    thresholds = [THRESHOLDS[segments.level] * factor for factor in COARSENESS]
    powers = measures.sums[:, : len(scene.bands) + 1]
    coarser = coarsen(powers, measures.edges, finest.boxes, segments.evidence, thresholds)
    groups = np.array([np.arange(finest.count + 1, dtype=np.int32), *coarser])
    _save(folder / "groups.npy", groups, groups.shape, np.int32)
    boxes = (enclose(finest.boxes, own, own.max() + 1)[own] for own in groups)
    _save(folder / "boxes.npy", boxes, (*groups.shape, 4), np.int32)
    features = describe(scene.raster.names, measures, groups, sample)
    _save(folder / "features.npy", features, (finest.count + 1, COMPONENTS), np.float16)


def _save(path: Path, parts: Iterable[np.ndarray], shape: tuple[int, ...], dtype: type) -> None:
    """Write a table from its parts in order, without ever holding the whole."""
    with atomic(path, overwrite=True) as draft, draft.open("wb") as file:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            file.write(part.astype(dtype, copy=False).tobytes())
