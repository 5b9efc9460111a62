"""A scene's features as one Raster."""

from typing import Any

import numpy as np

from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.features.definition import Features
from sarcover.kernels.decibels import to_db
from sarcover.kernels.glcm import glcm
from sarcover.kernels.quantise import quantise
from sarcover.kernels.variation import variation
from sarcover.radar.speckle import LeeSigma
from sarcover.radar.survey import band_values, percentiles, survey
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene

# Equal-width levels span these percentiles, so that a few bright targets do not squeeze the rest.
RANGE_PERCENTILES = 0.5, 99.5


def compute_features(scene: Scene, **settings: Any) -> Raster:
    """A scene's features, with the settings of `Features`. Grey levels are fitted to the scene itself."""
    features = Features(**settings)
    scene.require_pixels()
    if scene.speckle_filter and features.speckle != "none":
        note(f"{scene.name} is already filtered ({scene.speckle_filter}), so it is not filtered again.")
    patches = []
    if "glcm" in features.features and features.glcm_range is None:
        patches = survey(Levels(scene, features).read, scene.grid)
    edges = np.array([grey_edges(features, band_values(patches, 2 * band)) for band in range(len(scene.bands))])
    return FeatureStack(scene, features, edges)


def grey_edges(features: Features, db: np.ndarray) -> np.ndarray:
    """The dB values at which each grey level but the first begins, fitted to a sample of one band."""
    steps = np.arange(1, features.glcm_levels) / features.glcm_levels
    if features.glcm_range is None and features.glcm_binning == "equal-count":
        return percentiles(db, 100 * steps)
    low, high = features.glcm_range or percentiles(db, RANGE_PERCENTILES)
    return (low + (high - low) * steps).astype(np.float32)


class FeatureStack(Raster):
    """Every feature of the first band, then of the second. A feature is missing just where its band is.

    dB and GLCM are taken after the speckle filter, unless the scene has been through one already.
    Divergence is taken before it, since the filter removes the very variation that it measures.
    """

    def __init__(self, scene: Scene, features: Features, edges: np.ndarray) -> None:
        self.scene, self.features, self.edges, self.grid = scene, features, edges, scene.grid
        self.filter = _filter(scene, features)
        self.tags = (self.filter or scene.raster).tags
        self.bands = tuple(
            Band(f"{band.name}_{suffix}", "db" if suffix == "db" else "texture")
            for band in scene.bands
            for suffix in features.suffixes()
        )

    def read(self, window: Window) -> np.ndarray:
        features, reach = self.features, self.features.reach_px
        power = self.scene.raster.read_padded(window.grow(reach))
        result = np.empty((len(power), len(self.bands) // len(power), *window.shape), np.float32)
        if np.isnan(_inner(power, reach)).all():
            result.fill(np.nan)
            return result.reshape(-1, *window.shape)
        db_halo = features.glcm_window // 2 if "glcm" in features.features else 0
        if self.filter:
            db = to_db(self.filter.apply(_inner(power, reach - db_halo - self.filter.halo_px)))
        else:
            db = to_db(_inner(power, reach - db_halo))
        for band, out in enumerate(result):
            for group in features.features:
                if group == "db":
                    out[0] = _inner(db[band], db_halo)
                elif group == "divergence":
                    variation(
                        _inner(power[band], reach - features.divergence_window // 2), features.divergence_window, out[0]
                    )
                    out[0] -= np.float32((self.scene.bands[band].looks or 1) ** -0.5)
                else:
                    grey, measures = quantise(db[band], self.edges[band]), features.glcm_measures
                    glcm(
                        grey,
                        features.glcm_levels,
                        features.glcm_window,
                        features.glcm_distance,
                        measures,
                        out[: len(measures)],
                    )
                out = out[len(features.glcm_measures) if group == "glcm" else 1 :]
        return result.reshape(-1, *window.shape)


class Levels(Raster):
    """Each band in dB twice: as the GLCM sees it, then as it came."""

    def __init__(self, scene: Scene, features: Features) -> None:
        self.source, self.grid, self.filter = scene.raster, scene.grid, _filter(scene, features)
        self.bands = tuple(Band(band.name + suffix, "db") for band in scene.bands for suffix in ("_filtered", ""))

    def read(self, window: Window) -> np.ndarray:
        padded = self.source.read_padded(window.grow(LeeSigma.halo_px))
        power = _inner(padded, LeeSigma.halo_px)
        both = np.stack([self.filter.apply(padded) if self.filter else power, power], axis=1)
        return to_db(both.reshape(-1, *window.shape))


def _filter(scene: Scene, features: Features) -> LeeSigma | None:
    wanted = features.speckle != "none" and features.features != ("divergence",)
    return LeeSigma(scene) if wanted and not scene.speckle_filter else None


def _inner(block: np.ndarray, margin_px: int) -> np.ndarray:
    rows, cols = block.shape[-2:]
    return np.ascontiguousarray(block[..., margin_px : rows - margin_px, margin_px : cols - margin_px])
