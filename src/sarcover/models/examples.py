"""Training scenes and their labels, checked and brought into line with one another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sarcover.core.errors import LabelError, SettingError, listing
from sarcover.core.legend import Legend, merge_legends
from sarcover.core.notes import note
from sarcover.core.window import Window
from sarcover.features.definition import Features
from sarcover.features.stack import FeatureStack
from sarcover.features.texture import Levels, grey_edges
from sarcover.labels.reading import read_labels
from sarcover.models.domain import Conformed, Domain
from sarcover.radar.survey import percentiles
from sarcover.rasters.classmap import ClassMap
from sarcover.rasters.raster import Raster
from sarcover.sensors.image import read_scene
from sarcover.units.sampling import Sample, draw


@dataclass(frozen=True)
class Examples:
    """Scenes with the same bands, and labels on their grids with one legend."""

    domain: Domain
    scenes: tuple[Conformed, ...]
    labels: tuple[ClassMap, ...]

    @classmethod
    def of(cls, scenes: Any, labels: Any, force: bool = False) -> "Examples":
        """From one scene or a list, and labels for each or for all. Paths and arrays are opened."""
        if isinstance(scenes, Examples):
            return scenes
        opened = [read_scene(scene) for scene in (scenes if isinstance(scenes, list | tuple) else [scenes])]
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
        domain = Domain.of([scene for scene, _ in kept])
        legend, positions = merge_legends([layer.legend for _, layer in kept])
        return cls(
            domain,
            tuple(domain.conform(scene, force, training=True) for scene, _ in kept),
            tuple(layer.recoded(legend, own) for (_, layer), own in zip(kept, positions, strict=True)),
        )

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

    def gaps_px(self, gap_px: int) -> list[int]:
        """The gap between training and test ground, in each scene's own pixels."""
        return [gap_px * entry.factor for entry in self.scenes]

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

    def fit_levels(self, sample: Sample, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The GLCM's grey-level edges and the percentiles of power in dB, from the sampled ground alone."""
        table = self._table(sample, [Levels(entry.working, features) for entry in self.scenes], "Measuring levels")
        edges = np.array([grey_edges(features, values) for values in table[::2]])
        return edges, np.array([percentiles(values, np.arange(101)) for values in table[1::2]])

    def features(self, sample: Sample, features: Features, edges: np.ndarray) -> np.ndarray:
        """The sample's features, as (feature, pixel)."""
        stacks = [FeatureStack(entry.working, features, edges) for entry in self.scenes]
        return self._table(sample, stacks, "Computing features")

    def _table(self, sample: Sample, sources: Sequence[Raster], step: str) -> np.ndarray:
        return sample.table(sources, [entry.factor for entry in self.scenes], step)
