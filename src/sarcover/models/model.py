"""The Model: the only thing that is fitted and saved."""

import html
import json
import zlib
from dataclasses import dataclass, field
from typing import Any

from sarcover.core.errors import SettingError
from sarcover.core.legend import Legend
from sarcover.io.atomic import PathLike
from sarcover.models import saved
from sarcover.models.domain import Conformed
from sarcover.models.examples import Examples
from sarcover.models.fitted import Fitted, fit
from sarcover.models.prediction import Prediction
from sarcover.models.recipe import Recipe
from sarcover.rasters.classmap import MODEL_TAG
from sarcover.sensors.image import read_scene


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

    def predict(self, scene: Any, force: bool = False) -> Prediction:
        """The scene's map, on its own grid. It is lazy: `write` or `to_numpy` does the work.

        A scene that is unlike the training data raises MismatchError, unless `force`.
        """
        fitted = self.fitted
        conformed = scene if isinstance(scene, Conformed) else fitted.domain.conform(read_scene(scene), force)
        tags = {
            MODEL_TAG: json.dumps(
                {"fingerprint": self.fingerprint, "labelled_pixels": fitted.record["labelled_pixels"]}
            )
        }
        if "simulated" in conformed.scene.raster.tags:
            tags["simulated"] = "true"
        return Prediction(fitted, conformed.pixels(self.recipe.features, fitted.grey_edges), tags)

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
        return [f"{band}_{suffix}" for band in self.fitted.domain.bands for suffix in self.recipe.features.suffixes()]

    @property
    def fingerprint(self) -> str:
        """Tells this model's maps from another's."""
        ensemble = self.fitted.ensemble
        return f"{zlib.crc32(ensemble.trees.threshold.tobytes() + ensemble.edges.tobytes()):08x}"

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
