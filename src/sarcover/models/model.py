"""The Model: the only thing that is fitted and saved."""

import html
import json
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sarcover.core.errors import SettingError
from sarcover.core.legend import Legend
from sarcover.features.sensors import features_of
from sarcover.io.atomic import PathLike, atomic
from sarcover.labels.built_in import is_presence
from sarcover.labels.zones import read_zones
from sarcover.models import saved
from sarcover.models.allowance import allowed
from sarcover.models.calibration import Calibration, SegmentMarks
from sarcover.models.domain import Conformed
from sarcover.models.examples import Examples
from sarcover.models.familiarity import Familiarity
from sarcover.models.fitted import Fitted, fit
from sarcover.models.fusion import Fusion
from sarcover.models.lessons import Standardised
from sarcover.models.network import Network, Trained, require_deep
from sarcover.models.network_fitting import following
from sarcover.models.prediction import Prediction, Scoring, check_threshold
from sarcover.models.recipe import Recipe
from sarcover.rasters.classmap import MODEL_TAG
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene
from sarcover.sensors.image import read_scene
from sarcover.units.pixels import Pixels, Units
from sarcover.units.pooling import PooledSegments, PooledZones
from sarcover.units.scored import Dominant, Scored, Smooth


@dataclass(repr=False)
class Model:
    """A recipe and a seed and, once fitted, what was learnt."""

    recipe: Recipe
    seed: int = 0
    _fitted: Fitted | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**32:
            raise SettingError(f"The seed {self.seed} should be from 0 to {2**32 - 1}.")
        if self._fitted is None and (earlier := self._earlier()):
            self.recipe = following(self.recipe, earlier.recipe)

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
        saved.save(path, self._settled, self.seed, self.fitted, overwrite)

    def without_names(self) -> "Model":
        """The same model, for those who are not to know what its training files were called."""
        record = {**self.fitted.record, "scenes": [], "labels": []}
        return Model(self.recipe, self.seed, replace(self.fitted, record=record))

    def export(self, path: PathLike, overwrite: bool = False) -> float:
        """Write a network as ONNX. Returns how far ONNX Runtime's probabilities are from torch's, at most."""
        if not isinstance(trained := self.fitted.scorer, Trained):
            raise SettingError(f"Only a network can be exported, and this is a {self.recipe.preset} model.")
        require_deep("Export", ("torch", "segmentation_models_pytorch", "onnxscript", "onnxruntime"))
        from sarcover.models.nets.export import export_onnx

        classes = [self.legend.to_json()["classes"][position] for position in self.fitted.classes]
        described = {"features": self.feature_names, "classes": classes, "settings": self._settled.settings()}
        with atomic(path, overwrite) as draft:
            return export_onnx(trained, draft, {key: json.dumps(value) for key, value in described.items()})

    def check(self) -> None:
        """Refuse at once what training would refuse later, such as an absent library or weights that cannot be had."""
        if isinstance(self.recipe.learner, Network):
            require_deep(f"The preset {self.recipe.preset}")
            from sarcover.models.nets.training import check

            check(self.recipe.learner)

    def fit(self, scenes: Any, labels: Any = None, force: bool = False, checkpoints: PathLike | None = None) -> "Model":
        """Train on a scene and its labels, or on lists of both, and return this model.

        `force` accepts training scenes that are unlike one another. A network keeps its state in the folder
        `checkpoints` while it trains, and resumes from there if it was stopped.
        """
        with allowed(self.max_minutes, checkpoints=checkpoints):
            self.check()
            examples = Examples.of(scenes, labels, force, self.recipe.features.sensors)
            self._fitted = self.learnt(examples, force).lasting(examples)._fitted
        return self

    def learnt(self, examples: Examples, force: bool = False) -> "Model":
        """A trained copy that is enough to be tested. `lasting` adds what a model that is kept needs."""
        if earlier := self._earlier():
            examples = examples.with_bands(earlier.fitted.domain, force)
        return replace(self, _fitted=fit(self.recipe, examples, self.seed, earlier.fitted if earlier else None))

    def lasting(self, examples: Examples) -> "Model":
        """A copy that can tell ground which is unlike these, its training examples."""
        if not self.fitted.domain.fits(examples.scenes[0].scene):
            examples = examples.with_bands(self.fitted.domain, force=True)
        return replace(self, _fitted=replace(self.fitted, familiarity=Familiarity.learn(examples, self.seed)))

    def predict(
        self, scene: Any, force: bool = False, zones: Any = None, smooth: bool = True, uncertain: float | None = None
    ) -> Prediction:
        """The scene's map, on its own grid. It is lazy: `write` or `to_numpy` does the work.

        A scene that is unlike the training data raises MismatchError, unless `force`. With `zones`, which are polygons
        or a raster of ids, each zone gets one class from all its pixels. Without `smooth`, a patch model's scores are
        those of the class map's own patches. Ground with less confidence than `uncertain` gets no class.
        """
        check_threshold(uncertain)
        fitted, conformed = self.fitted, self.conform(scene, force)
        made_by: dict[str, Any] = {"fingerprint": self.fingerprint, "labelled_pixels": fitted.record["labelled_pixels"]}
        simulated = {"simulated": "true"} if "simulated" in conformed.scene.raster.tags else {}
        patches = {}
        if isinstance(learner := self.recipe.learner, Fusion):
            made_by |= {"patch_px": learner.patch_px * conformed.factor, "cover": learner.cover}
            patches = (
                {"patch_m": f"{learner.patch_px * size_m:.1f}"}
                if (size_m := conformed.working.grid.pixel_size_m)
                else {}
            )
        if uncertain or self.recipe.learner.least_score:
            made_by["can_be_uncertain"] = True
        tags = {MODEL_TAG: json.dumps(made_by), **simulated, **patches}
        likelihood = isinstance(learner, Fusion) and is_presence(self.legend)
        if zones is not None:
            # The curve was fitted to the model's own units, and says nothing of a zone's pooled scores.
            fitted = replace(fitted, calibration=None)
        marked = fitted.labelled_segments is not None
        marks = SegmentMarks(self.recipe.features.segmentation(conformed.working)) if marked else None
        units = self._units(conformed, zones, smooth)
        return Prediction(
            fitted, conformed, Scoring(units, marks, likelihood, isinstance(units, Dominant), uncertain), tags
        )

    def calibrated(self, calibration: Calibration, figures: dict[str, Any]) -> "Model":
        """The same model, with a calibration and the figures that describe it."""
        record = {**self.fitted.record, "confidence": figures}
        return replace(self, _fitted=replace(self.fitted, calibration=calibration, record=record))

    def conform(self, scene: Any, force: bool = False) -> Conformed:
        """The scene with the model's bands and pixels. A training scene has them, unless a network was carried over."""
        domain = self.fitted.domain
        if not isinstance(scene, Conformed):
            return domain.conform(read_scene(scene), force)
        return scene if domain.fits(scene.scene) else domain.conform(scene.scene, force=True)

    def _units(self, scene: Conformed, zones: Any, smooth: bool) -> Units:
        features, pooling, stack = self.recipe.features, self.recipe.pooling, self.inputs(scene.working)
        scorer: Any = self.fitted.scorer
        likelihood = None
        if isinstance(trained := scorer, Trained):
            likelihood = trained.settings.likelihood(trained, stack) if smooth else None
            stack, scorer = trained.settings.view(trained, stack, scene.working, features), Scored()
        # Whatever the scorer sets up at its first call is done now, or every worker would do it at once.
        scorer.classify(np.empty((len(stack.bands), 0), np.float32))
        units: Units = Smooth(Pixels(stack, scorer), likelihood) if likelihood else Pixels(stack, scorer)
        if pooling.unit != "pixels":
            # Segment features already speak for the whole segment, so its pixels in the halo are not worth scoring.
            halo = "segments" not in features.features
            units = PooledSegments(stack, scorer, features.segmentation(scene.working), pooling, halo)
        if zones is not None:
            numbers = read_zones(zones, scene.scene.grid, scene.working.grid)
            units = PooledZones(stack, scorer, numbers, units, scene.working.valid.read)
        return Dominant(units, self.recipe.learner.least_score) if self.recipe.learner.least_score else units

    def inputs(self, scene: Scene) -> Raster:
        """The features of a scene that has the model's bands and pixels, as its learner takes them."""
        stack, learnt = features_of(scene, self.recipe.features, self.fitted.frozen), self.fitted.scorer
        return Standardised(stack, learnt.scaling) if isinstance(learnt, Trained) else stack

    def _earlier(self) -> "Model | None":
        start = self.recipe.learner.start if isinstance(self.recipe.learner, Network) else None
        return Model.load(start) if start else None

    @property
    def _settled(self) -> Recipe:
        """The recipe, with what a network chose to suit its labels."""
        learnt = self._fitted and self._fitted.scorer
        return replace(self.recipe, learner=learnt.settings) if isinstance(learnt, Trained) else self.recipe

    @property
    def is_network(self) -> bool:
        return isinstance(self.recipe.learner, Network)

    @property
    def max_minutes(self) -> float | None:
        return self.recipe.learner.max_minutes if isinstance(self.recipe.learner, Network) else None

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
        return self.fitted.domain.feature_names(self.recipe.features)

    @property
    def fingerprint(self) -> str:
        """Tells this model's maps from another's."""
        return f"{zlib.crc32(b''.join(array.tobytes() for array in self.fitted.scorer.arrays().values())):08x}"

    def describe(self) -> dict[str, Any]:
        """The settings and, once fitted, what the model knows and was trained on, as plain JSON."""
        description = {"preset": self.recipe.preset, "seed": self.seed, "settings": self._settled.settings()}
        if self._fitted is None:
            return description
        return description | {
            **self._fitted.domain.describe(),
            "classes": self.legend.to_json()["classes"],
            "importance": {name: round(share, 4) for name, share in self._importance().items()},
            **self._fitted.record,
        }

    def _importance(self) -> dict[str, float]:
        """Each feature's share or, for a fusion network, each sensor's."""
        shares = dict(zip(self.feature_names, self.fitted.importance.tolist(), strict=True))
        if not isinstance(self.recipe.learner, Fusion):
            return shares
        sensors = self.fitted.domain.names_by_sensor(self.recipe.features)
        return {sensor: sum(shares[name] for name in names) for sensor, names in sensors.items()}

    def __repr__(self) -> str:
        state = (
            f"{len(self.legend)} classes from {', '.join(self._fitted.domain.describe()['bands'])}"
            if self._fitted
            else "not fitted"
        )
        return f"<Model {self.recipe.preset}: {state}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{key}</th><td>{html.escape(str(value))}</td></tr>"
            for key, value in self.recipe.settings().items()
        )
        return f"<table><caption>{html.escape(repr(self))}</caption>{rows}</table>"
