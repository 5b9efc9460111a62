"""The Model: the only thing that is fitted and saved."""

import html
import json
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.core.legend import Legend
from sarcover.features.stack import FeatureStack, feature_names
from sarcover.io.atomic import PathLike
from sarcover.labels.zones import read_zones
from sarcover.models import saved
from sarcover.models.domain import Conformed
from sarcover.models.examples import Examples
from sarcover.models.fitted import Fitted, fit
from sarcover.models.prediction import Prediction
from sarcover.models.recipe import Recipe
from sarcover.rasters.classmap import MODEL_TAG
from sarcover.sensors.image import read_scene
from sarcover.units.pixels import Pixels, Units
from sarcover.units.pooling import PooledSegments, PooledZones


@dataclass(repr=False)
class Model:
    """A recipe and a seed and, once fitted, what was learnt."""

    recipe: Recipe
    seed: int = 0
    _fitted: Fitted | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**32:
            raise SettingError(f"The seed {self.seed} should be from 0 to {2**32 - 1}.")

    @classmethod
    def preset(cls, name: str = "default", seed: int = 0, **settings: Any) -> "Model":
        """An unfitted model of a named preset, with any of its settings changed."""
        return cls(Recipe.named(name, settings), seed)

    @classmethod
    def from_recipe(cls, path: PathLike, seed: int = 0, **settings: Any) -> "Model":
        """An unfitted model from a TOML file."""
        return cls(Recipe.read(path).changed(settings), seed)

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        return cls(*saved.load(path))

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        saved.save(path, self.recipe, self.seed, self.fitted, overwrite)

    def fit(self, scenes: Any, labels: Any = None, force: bool = False) -> "Model":
        """Train on a scene and its labels, or on lists of both, and return this model.

        `force` accepts training scenes that are unlike one another.
        """
        self._fitted = fit(self.recipe, Examples.of(scenes, labels, force), self.seed)
        return self

    def predict(self, scene: Any, force: bool = False, zones: Any = None) -> Prediction:
        """The scene's map, on its own grid. It is lazy: `write` or `to_numpy` does the work.

        A scene that is unlike the training data raises MismatchError, unless `force`. With `zones`, which are polygons
        or a raster of ids, each zone gets one class from all its pixels.
        """
        fitted = self.fitted
        conformed = scene if isinstance(scene, Conformed) else fitted.domain.conform(read_scene(scene), force)
        made_by = {"fingerprint": self.fingerprint, "labelled_pixels": fitted.record["labelled_pixels"]}
        simulated = {"simulated": "true"} if "simulated" in conformed.scene.raster.tags else {}
        return Prediction(
            fitted, conformed, self._units(conformed, zones), {MODEL_TAG: json.dumps(made_by), **simulated}
        )

    def _units(self, scene: Conformed, zones: Any) -> Units:
        features, pooling, scorer = self.recipe.features, self.recipe.pooling, self.fitted.scorer
        stack = FeatureStack(scene.working, features, self.fitted.grey_edges)
        # Whatever the scorer sets up at its first call is done now, or every worker would do it at once.
        scorer.classify(np.empty((len(stack.bands), 0), np.float32))
        units: Units = Pixels(stack, scorer)
        if pooling.unit != "pixels":
            # Segment features already speak for the whole segment, so its pixels in the halo are not worth scoring.
            halo = "segments" not in features.features
            units = PooledSegments(stack, scorer, features.segmentation(scene.working), pooling, halo)
        if zones is not None:
            numbers = read_zones(zones, scene.scene.grid, scene.working.grid)
            units = PooledZones(stack, scorer, numbers, units, scene.working.valid.read)
        return units

    @property
    def fitted(self) -> Fitted:
        if self._fitted is None:
            raise SettingError("This model has not been trained. Call fit first, or load a saved one.")
        return self._fitted

    @property
    def legend(self) -> Legend:
        return self.fitted.legend

    @property
    def feature_names(self) -> list[str]:
        return [
            name for names in feature_names(self.recipe.features, self.fitted.domain.bands).values() for name in names
        ]

    @property
    def fingerprint(self) -> str:
        """Tells this model's maps from another's."""
        return f"{zlib.crc32(b''.join(array.tobytes() for array in self.fitted.scorer.arrays().values())):08x}"

    def describe(self) -> dict[str, Any]:
        """The settings and, once fitted, what the model knows and was trained on, as plain JSON."""
        description = {"preset": self.recipe.preset, "seed": self.seed, "settings": self.recipe.settings()}
        if self._fitted is None:
            return description
        return description | {
            **self._fitted.domain.model_dump(mode="json", exclude={"levels_db"}),
            "classes": self.legend.to_json()["classes"],
            "importance": dict(
                zip(self.feature_names, self._fitted.importance.astype(float).round(4).tolist(), strict=True)
            ),
            **self._fitted.record,
        }

    def __repr__(self) -> str:
        state = (
            f"{len(self.legend)} classes from {', '.join(self._fitted.domain.bands)}" if self._fitted else "not fitted"
        )
        return f"<Model {self.recipe.preset}: {state}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{key}</th><td>{html.escape(str(value))}</td></tr>"
            for key, value in self.recipe.settings().items()
        )
        return f"<table><caption>{html.escape(repr(self))}</caption>{rows}</table>"
