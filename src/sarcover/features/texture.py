"""The urban study's features: dB, speckle divergence and GLCM textures."""

import numpy as np

from sarcover.core.window import Window
from sarcover.features.definition import Features
from sarcover.kernels.decibels import to_db
from sarcover.kernels.glcm import glcm
from sarcover.kernels.quantise import quantise
from sarcover.kernels.windows import variation
from sarcover.radar.speckle import WINDOW_PX, SpeckleFilter
from sarcover.radar.survey import percentiles
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene

# Equal-width levels span these percentiles, so that a few bright targets do not squeeze the rest.
RANGE_PERCENTILES = 0.5, 99.5


def grey_edges(features: Features, db: np.ndarray) -> np.ndarray:
    """The dB values at which each grey level but the first begins, fitted to a sample of one band."""
    steps = np.arange(1, features.glcm_levels) / features.glcm_levels
    if features.glcm_range is None and features.glcm_binning == "equal-count":
        return percentiles(db, 100 * steps)
    low, high = features.glcm_range or percentiles(db, RANGE_PERCENTILES)
    return (low + (high - low) * steps).astype(np.float32)


class Texture:
    """dB and GLCM are taken after the speckle filter, unless the scene has been through one already.

    Divergence is taken before it, since the filter removes the very variation that it measures.
    """

    def __init__(self, scene: Scene, features: Features, edges: np.ndarray) -> None:
        self.scene, self.features, self.edges, self.filter = scene, features, edges, _filter(scene, features)

    def fill(self, window: Window, out: np.ndarray) -> None:
        """Every feature of the first band, then of the second."""
        features, reach = self.features, self.features.texture_reach_px
        power = self.scene.raster.read_padded(window.grow(reach))
        db_halo = features.glcm_window // 2 if "glcm" in features.features else 0
        if self.filter:
            db = to_db(self.filter.apply(_inner(power, reach - db_halo - self.filter.halo_px)))
        else:
            db = to_db(_inner(power, reach - db_halo))
        for band, described in enumerate(self.scene.bands):
            for group in features.texture_groups:
                count = len(features.glcm_measures) if group == "glcm" else 1
                own, out = out[:count], out[count:]
                if group == "db":
                    own[0] = _inner(db[band], db_halo)
                elif group == "divergence":
                    size = features.divergence_window
                    variation(_inner(power[band], reach - size // 2), size, own[0])
                    own -= np.float32((described.looks or 1) ** -0.5)
                else:
                    shape = features.glcm_levels, features.glcm_window, features.glcm_distance
                    glcm(quantise(db[band], self.edges[band]), *shape, features.glcm_measures, own)


class Levels(Raster):
    """Each band in dB twice: as the GLCM sees it, then as it came."""

    def __init__(self, scene: Scene, features: Features) -> None:
        self.source, self.grid, self.filter = scene.raster, scene.grid, _filter(scene, features)
        self.bands = tuple(Band(band.name + suffix, "db") for band in scene.bands for suffix in ("_filtered", ""))

    def read(self, window: Window) -> np.ndarray:
        padded = self.source.read_padded(window.grow(WINDOW_PX // 2))
        power = _inner(padded, WINDOW_PX // 2)
        both = np.stack([self.filter.apply(padded) if self.filter else power, power], axis=1)
        return to_db(both.reshape(-1, *window.shape))


def _filter(scene: Scene, features: Features) -> SpeckleFilter | None:
    wanted = features.speckle != "none" and {"db", "glcm"} & set(features.features)
    return SpeckleFilter(scene, features.speckle) if wanted and not scene.speckle_filter else None


def _inner(block: np.ndarray, margin_px: int) -> np.ndarray:
    rows, cols = block.shape[-2:]
    return np.ascontiguousarray(block[..., margin_px : rows - margin_px, margin_px : cols - margin_px])
