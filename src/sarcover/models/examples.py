"""Training scenes and their labels, checked and brought into line with one another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from sarcover import engine
from sarcover.core.errors import LabelError, SettingError, listing
from sarcover.core.legend import Legend, merge_legends
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.features.definition import Features
from sarcover.features.sensors import Frozen, features_of, for_kind, stack_gap_px
from sarcover.features.spectral import CUBE_PX, fit_components
from sarcover.features.texture import Levels, grey_edges
from sarcover.labels.reading import read_labels
from sarcover.models.domain import Conformed, Domain
from sarcover.models.stack_domain import domain_of
from sarcover.radar.survey import percentiles
from sarcover.radar.tones import as_power
from sarcover.rasters.classmap import ClassMap
from sarcover.rasters.raster import Raster
from sarcover.sensors.image import read_scene
from sarcover.sensors.joining import sensors_of, with_sensors
from sarcover.units.sampling import Sample, draw

# Principal components are fitted to at most this many spectra.
SPECTRA = 20_000


@dataclass(frozen=True)
class Examples:
    """Scenes with the same bands, and labels on their grids with one legend."""

    domain: Domain
    scenes: tuple[Conformed, ...]
    labels: tuple[ClassMap, ...]

    @classmethod
    def of(cls, scenes: Any, labels: Any, force: bool = False, sensors: Sequence[str] = ()) -> "Examples":
        """From one scene or a list, and labels for each or for all. Paths and arrays are opened.

        Of a stack, only the named `sensors` are kept, or else all.
        """
        if isinstance(scenes, Examples):
            return scenes.with_sensors(sensors)
        opened = [read_scene(scene) for scene in (scenes if isinstance(scenes, list | tuple) else [scenes])]
        opened = [with_sensors(scene, sensors) for scene in opened]
        layers = list(labels) if isinstance(labels, list | tuple) else [labels] * len(opened)
        if len(layers) != len(opened) or not opened:
            raise SettingError(f"There are {len(opened)} scenes and {len(layers)} sets of labels. Give one for each.")
        if not all(
            isinstance(layer, ClassMap) and layer.grid.coincides(scene.grid)
            for layer, scene in zip(layers, opened, strict=True)
        ):
            layers = read_labels(layers, opened)
        if all(scene.is_empty for scene in opened):
            opened[0].require_pixels()
        for scene in opened:
            if scene.is_empty:
                note(f"{scene.name} has no valid pixels, and was skipped.")
        kept = [(scene, layer) for scene, layer in zip(opened, layers, strict=True) if not scene.is_empty]
        domain = domain_of([scene for scene, _ in kept])
        legend, positions = merge_legends([layer.legend for _, layer in kept])
        return cls(
            domain,
            tuple(domain.conform(scene, force, training=True) for scene, _ in kept),
            tuple(layer.recoded(legend, own) for (_, layer), own in zip(kept, positions, strict=True)),
        )

    def with_sensors(self, sensors: Sequence[str]) -> "Examples":
        """The same labelled ground, with only these sensors."""
        scenes = tuple(
            Conformed(with_sensors(entry.scene, sensors), with_sensors(entry.working, sensors), entry.factor)
            for entry in self.scenes
        )
        if scenes == self.scenes:
            return self
        return Examples(domain_of([entry.working for entry in scenes]), scenes, tuple(self.usable()))

    def with_bands(self, other: Domain, force: bool) -> "Examples":
        """The same with another model's bands, in its order."""
        return Examples.of([other.match_bands(entry.scene, force) for entry in self.scenes], self.labels, force)

    @property
    def legend(self) -> Legend:
        return self.labels[0].legend

    def where(self, mask: Callable[[int, Window], np.ndarray]) -> "Examples":
        """Only the labels on which `mask` of a scene's number and a window is true."""
        return replace(self, labels=tuple(layer.where(partial(mask, index)) for index, layer in enumerate(self.labels)))

    def usable(self) -> list[ClassMap]:
        """The labels on ground where the scene has values."""
        return [layer.where(entry.scene.valid.read) for entry, layer in zip(self.scenes, self.labels, strict=True)]

    def on_working_grids(self) -> list[ClassMap]:
        """The usable labels, on the model's own pixels."""
        return [
            layer if entry.factor == 1 else layer.on(entry.working.grid)
            for entry, layer in zip(self.scenes, self.usable(), strict=True)
        ]

    def counts(self) -> np.ndarray:
        """The number of usable pixels of each class."""
        return np.sum([layer.counts() for layer in self.usable()], axis=0)

    def gaps_px(self, features: Features, least_px: int = 0) -> list[int]:
        """The gap between training and test ground, in each scene's own pixels."""
        return [
            ceil(round(max(stack_gap_px(entry.working, features), least_px), 1)) * entry.factor for entry in self.scenes
        ]

    def require_two_classes(self, counts: np.ndarray, where: str = "where the scene has values") -> None:
        present = [entry.name for entry, count in zip(self.legend, counts, strict=True) if count]
        if len(present) < 2:
            found = f"only one class ({present[0]})" if present else "no pixel with a class"
            raise LabelError(
                f"The labels ({listing(dict.fromkeys(layer.name for layer in self.labels), 3)}) have {found} {where}, "
                f"and a model needs two. "
                "If 0 is a class, give --unlabelled none; for shapes of one class against all other ground, give "
                "--presence."
            )

    def sample(self, samples: int, seed: int) -> Sample:
        return draw(self.usable(), samples, seed)

    def freeze(self, sample: Sample, features: Features) -> tuple[Frozen, Domain]:
        """Grey levels, principal components and the range of values, all from the sampled ground alone."""
        edges, components, levels_db = [], {}, []
        for name, part in self.domain.parts.items():
            sensors = [sensors_of(entry.working)[name] for entry in self.scenes]
            own = for_kind(features, part.kind)
            table = self.table(sample, [Levels(as_power(sensor), own) for sensor in sensors], "Measuring levels")
            edges += [grey_edges(own, values) for values in table[::2]]
            levels_db.append(
                tuple(tuple(percentiles(values, np.arange(101)).round(3).tolist()) for values in table[1::2])
            )
            if part.kind == "hyperspectral":
                few = replace(sample, pixels=sample.pixels[:: -(-len(sample.pixels) // SPECTRA)])
                with engine.running(block_px=CUBE_PX):
                    spectra = self.table(few, [sensor.raster for sensor in sensors], "Reading spectra")
                components[name] = fit_components(spectra, features.components)
        return Frozen(np.array(edges), components), self.domain.with_levels(levels_db)

    def features(self, sample: Sample, features: Features, frozen: Frozen) -> np.ndarray:
        """The sample's features, as (feature, pixel)."""
        stacks = [features_of(entry.working, features, frozen) for entry in self.scenes]
        return self.table(sample, stacks, "Computing features")

    def table(self, sample: Sample, sources: Sequence[Raster], step: str) -> np.ndarray:
        """The values under the sample's pixels. A source has the model's own pixels, or those of one sensor."""
        places = sample.pixels.copy()
        for number, (entry, source) in enumerate(zip(self.scenes, sources, strict=True)):
            own = places[:, 0] == number
            cells = places[own, 1:3] // entry.factor
            if source.grid != entry.working.grid:
                centres = np.column_stack(entry.working.grid.project(cells[:, 0] + 0.5, cells[:, 1] + 0.5, source.grid))
                cells = np.clip(np.floor(centres + 1e-7), 0, np.array(source.grid.shape) - 1)
            places[own, 1:3] = cells
        table = replace(sample, pixels=places).table(sources, step)
        # Between two coordinate systems, a centre on the very edge of a cloud may round to its other side.
        if (lost := np.isnan(table).any(axis=0)).any():
            table[:, lost] = np.nanmedian(table, axis=1, keepdims=True)
        return table
