"""The features of bands of power, as one Raster."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sarcover.core.window import Window
from sarcover.features import context
from sarcover.features.definition import Features
from sarcover.features.texture import Texture
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.scene import Scene


def feature_names(features: Features, bands: Sequence[str]) -> dict[str, list[str]]:
    """The names in each part of the stack, in its order. dB, divergence and GLCM are the one part `texture`."""
    measures = [f"glcm_{measure}" for measure in features.glcm_measures]
    suffixes = [name for group in features.texture_groups for name in (measures if group == "glcm" else [group])]
    parts = {
        "texture": [f"{band}_{suffix}" for band in bands for suffix in suffixes],
        "mean": [f"{band}_mean" for band in bands],
        "scales": context.scale_names(bands, features.scales_px),
        "segments": context.segment_names(bands),
    }
    return {part: names for part, names in parts.items() if names and part in ("texture", *features.features)}


class FeatureStack(Raster):
    """A feature is missing just where a band that it comes from is."""

    def __init__(self, scene: Scene, features: Features, edges: np.ndarray) -> None:
        self.source, self.grid, self.edges = scene.raster, scene.grid, edges
        texture, parts = Texture(scene, features, edges), feature_names(features, scene.raster.names)
        fills: dict[str, Callable[[Window, np.ndarray], None]] = {
            "texture": texture.fill,
            "mean": partial(context.fill_means, scene.raster, features.mean_window),
            "scales": partial(context.fill_scales, scene.raster, features.scales_px),
        }
        if "segments" in parts:
            fills["segments"] = partial(context.fill_segments, features.segmentation(scene))
        self._parts = [(fills[part], len(names)) for part, names in parts.items()]
        self.tags = (texture.filter or scene.raster).tags
        self.bands = tuple(
            Band(name, "db" if name.endswith("_db") else "texture") for names in parts.values() for name in names
        )

    def read(self, window: Window) -> np.ndarray:
        result = rest = np.empty((len(self.bands), *window.shape), np.float32)
        # One row tells cheaply whether it is worth looking for an empty block.
        rows = window._replace(height=1), window
        if all(np.isnan(self.source.read(part)).all() for part in rows):
            result.fill(np.nan)
            return result
        for fill, count in self._parts:
            fill(window, rest[:count])
            rest = rest[count:]
        return result
