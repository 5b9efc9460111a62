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

from pathlib import Path

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.core.window import Window
from sarcover.io import cog
from sarcover.io.raster_file import RasterFile
from sarcover.rasters.scene import Scene
from sarcover.segments.joined import Segments
from sarcover.segments.partition import THRESHOLDS
from sarcover.studio.boxes import as_window, enclose
from sarcover.studio.description import describe
from sarcover.studio.finest import Finest
from sarcover.studio.levels import coarsen
from sarcover.studio.measures import inner_points, measure

VERSION = 2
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
    """Segment a scene, and write its index into a folder that exists."""
    segments = Segments(scene, finer=1)
    finest = Finest(segments)
    cog.write_ids(folder / IDS_FILE, finest.read, scene.grid, "segment", {}, overwrite=True)

    measures = measure(scene.raster, finest)
    np.save(folder / "pixels.npy", measures.sums[:, 0].astype(np.int32))
    np.save(folder / "points.npy", inner_points(measures.depths, scene.grid.width))
    drawn = np.random.default_rng(0).integers(segments.pixels, size=SAMPLE)
    sample = np.searchsorted(np.cumsum(measures.sums[:, 0]), drawn, "right")
    np.save(folder / "sample.npy", sample.astype(np.int32))
    # Missing ground has no neighbours, and needs only to keep the arithmetic finite.
    measures.sums[0] = 1

    thresholds = [THRESHOLDS[segments.level] * factor for factor in COARSENESS]
    powers = measures.sums[:, : len(scene.bands) + 1]
    coarser = coarsen(powers, measures.edges, finest.boxes, segments.evidence, thresholds)
    groups = np.array([np.arange(finest.count + 1, dtype=np.int32), *coarser], np.int32)
    np.save(folder / "groups.npy", groups)
    np.save(folder / "boxes.npy", [enclose(finest.boxes, own, len(own))[own] for own in groups])
    np.save(folder / "features.npy", describe(scene.raster.names, measures, groups, sample))
