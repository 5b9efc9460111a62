"""The features of any scene. In a stack, each sensor's are worked out on its own grid and then put on the map's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.features.definition import Features
from sarcover.features.spectral import Components, Smoothed, component_names, fit_components, smoothed_names
from sarcover.features.stack import FeatureStack, feature_names
from sarcover.features.texture import Levels, grey_edges
from sarcover.radar.survey import band_values, survey
from sarcover.radar.tones import as_power, tone_names
from sarcover.rasters.raster import Raster
from sarcover.rasters.regridding import Joined, Repeated, on_grid, pixel_ratio
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor, Stack


class Frozen(NamedTuple):
    """What features take from the training ground.

    `edges` has a row of grey levels for each band of power or tone, sensor after sensor. `components` are each cube's.
    """

    edges: np.ndarray
    components: Mapping[str, np.ndarray] = {}


def compute_features(scene: Scene, **settings: Any) -> Raster:
    """A scene's features, with the settings of `Features`. Grey levels and components are fitted to the scene."""
    features, edges, components = Features(**settings), [], {}
    scene.require_pixels()
    for name, sensor in scene.sensors.items() if isinstance(scene, Stack) else [("", scene)]:
        power, own, patches = as_power(sensor), for_kind(features, sensor.kind), []
        if power.speckle_filter and own.speckle != "none":
            note(f"{sensor.name} is already filtered ({power.speckle_filter}), so it is not filtered again.")
        if "glcm" in own.features and own.glcm_range is None:
            patches = survey(Levels(power, own).read, sensor.grid.window)
        edges += [grey_edges(own, band_values(patches, 2 * band)) for band in range(len(power.bands))]
        if sensor.kind == "hyperspectral":
            cubes = survey(sensor.raster.read, sensor.grid.window, 4)
            spectra = np.array([band_values(cubes, band) for band in range(len(sensor.bands))])
            components[name] = fit_components(spectra, features.components)
    return features_of(scene, features, Frozen(np.array(edges), components))


def features_of(scene: Scene, features: Features, frozen: Frozen) -> Raster:
    if isinstance(scene, Stack):
        return _OfStack(scene, features, frozen)
    return FeatureStack(scene, features, frozen.edges)


def for_kind(features: Features, kind: str) -> Features:
    """The features that are taken of a sensor's power or tones, on its own grid."""
    left_out = {"sar": ["segments"], "optical": ["segments", "db", "mean"], "hyperspectral": features.features}[kind]
    groups = tuple(group for group in features.features if group not in left_out)
    return features.model_copy(update={"features": groups} | ({} if kind == "sar" else _NOT_RADAR))


_NOT_RADAR = {"speckle": "none", "glcm_range": None}


def names_by_sensor(features: Features, sensors: Mapping[str, tuple[str, Sequence[str]]]) -> dict[str, list[str]]:
    """The names of a stack's features, given each sensor's kind and bands. Segments are of the first sensor."""
    found: dict[str, list[str]] = {}
    for sensor, (kind, bands) in sensors.items():
        power, names = bands if kind == "sar" else tone_names(len(bands)), []
        if kind == "optical":
            names = smoothed_names(bands, _smoothing_px(features))
        elif kind == "hyperspectral":
            names = component_names(min(features.components, len(bands)))
        for own in [for_kind(features, kind), *([] if found else [_segments_only(features)])]:
            names += [name for part in feature_names(own, power).values() for name in part]
        found[sensor] = [f"{sensor}_{name}" for name in names]
    return found


def stack_gap_px(scene: Scene, features: Features) -> float:
    """How far to keep training from test ground, in the map's pixels. A cube's pixel reaches no further than itself."""
    sensors = scene.sensors.values() if isinstance(scene, Stack) else ()
    gaps = [
        (2 if own.kind == "hyperspectral" else features.gap_px) * pixel_ratio(own.grid, scene.grid) for own in sensors
    ]
    return max([features.gap_px, *gaps])


def _smoothing_px(features: Features) -> Sequence[float]:
    return features.scales_px[1::2] if "scales" in features.features else ()


def _segments_only(features: Features) -> Features:
    return features.model_copy(update={"features": ("segments",) * ("segments" in features.features)})


class _OfStack(Raster):
    """All are missing where any sensor is."""

    def __init__(self, stack: Stack, features: Features, frozen: Frozen) -> None:
        self.grid, self.tags, self.valid = stack.grid, stack.raster.tags, stack.valid
        parts, edges = list[Raster](), frozen.edges
        for number, (name, sensor) in enumerate(stack.sensors.items()):
            count = len(sensor.bands if sensor.kind == "sar" else tone_names(len(sensor.bands)))
            if sensor.kind == "hyperspectral":
                parts.append(Repeated(Components(sensor.raster, frozen.components[name]), self.grid))
            elif own := _own_features(sensor, features, edges[:count]):
                parts.append(on_grid(Joined(own), self.grid))
            if not number and "segments" in features.features:
                parts.append(FeatureStack(stack, _segments_only(features), edges[:count]))
            edges = edges[count:]
        self.source = Joined(parts)
        names = names_by_sensor(features, {name: (own.kind, own.raster.names) for name, own in stack.sensors.items()})
        flat = [name for own in names.values() for name in own]
        self.bands = tuple(replace(band, name=name) for band, name in zip(self.source.bands, flat, strict=True))

    def read(self, window: Window) -> np.ndarray:
        if not (valid := self.valid.read(window)).any():
            return np.full((len(self.bands), *window.shape), np.nan, np.float32)
        values = self.source.read(window)
        values[:, ~valid] = np.nan
        return values


def _own_features(sensor: Sensor, features: Features, edges: np.ndarray) -> list[Raster]:
    parts: list[Raster] = [Smoothed(sensor.raster, _smoothing_px(features))] if sensor.kind == "optical" else []
    own = for_kind(features, sensor.kind)
    return [*parts, FeatureStack(as_power(sensor), own, edges)] if own.features else parts
