"""Recipes: everything that is chosen about a model before it sees data. A preset is a named recipe."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sarcover.core.errors import SettingError
from sarcover.core.settings import Settings
from sarcover.features.definition import Features
from sarcover.io.atomic import PathLike
from sarcover.io.tables import open_text
from sarcover.models.block_cnn import BlockCnn
from sarcover.models.examples import Examples
from sarcover.models.fusion import Fusion
from sarcover.models.gamma import Gamma
from sarcover.models.learner import Learner
from sarcover.models.tree_learners import Boosting, ExtraTrees, Forest
from sarcover.models.unet import Unet
from sarcover.units.pooling import Pooling
from sarcover.units.sampling import Sampling

LEARNERS: dict[str, type[Learner]] = {
    learner.kind: learner for learner in (ExtraTrees, Forest, Boosting, Gamma, Unet, BlockCnn, Fusion)
}
PRESETS: dict[str, tuple[str, dict[str, Any]]] = {
    "default": (
        "extra-trees",
        {"features": "db,scales,segments", "speckle": "none", "unit": "blend", "class_weights": "root"},
    ),
    "forest": ("forest", {}),
    "boosting": ("boosting", {}),
    "gamma-pixel": ("gamma", {"features": "mean", "mean_window": 1}),
    "gamma-window": ("gamma", {"features": "mean", "mean_window": 3}),
    "gamma-segments": (
        "gamma",
        {"features": "mean", "mean_window": 1, "unit": "segments", "passes": 5, "largest_segment_px": 10**6},
    ),
    "unet": ("unet", {"features": "db", "speckle": "none"}),
    "unet-paper": (
        "unet",
        {
            "features": "db",
            **{"encoder": "resnest26d", "weights": "imagenet", "stages": 5, "crop_px": 256, "tile_px": 512},
            **{"batch": 32, "rate": 1e-3, "schedule": "step", "weight_decay": 0, "epochs": 100},
            **{"augment": "none", "held_out": 0, "frozen_norms": 0},
        },
    ),
    "block-cnn": ("block-cnn", {"features": "db", "speckle": "none"}),
    **{
        f"fusion-{stage}": ("fusion", {"features": "db", "speckle": "none", "fusion": stage})
        for stage in ("early", "middle", "late")
    },
}
PARTS = "features", "sampling", "pooling", "learner"
# Settings that matter only with one of these feature groups, or with pooling.
_NEEDS = {
    "speckle": {"db", "glcm"},
    "divergence_window": {"divergence"},
    "glcm": {"glcm"},
    "mean_window": {"mean"},
    "scales_px": {"scales"},
    "fineness": {"segments"},
    "largest_segment_px": {"segments"},
    "passes": {"pooling"},
}
# The names that scikit-learn and XGBoost users will type.
_ALIASES = {
    "n_estimators": "trees",
    "max_depth": "depth",
    "learning_rate": "rate",
    "class_weight": "class_weights",
    "window": "mean_window",
    "lr": "rate",
    "batch_size": "batch",
    "crop": "crop_px",
    "block": "block_px",
    "patch": "patch_px",
    "sensor": "sensors",
}


@dataclass(frozen=True)
class Recipe:
    """Each part's own parameters are its settings. Their names are unique, so users give them flat."""

    preset: str
    features: Features
    sampling: Sampling
    pooling: Pooling
    learner: Learner

    def __post_init__(self) -> None:
        if isinstance(self.learner, Gamma) and self.features.features != ("mean",):
            raise SettingError(
                f"The preset {self.preset} classifies mean power, so it takes no other features. Choose a tree preset."
            )

    @classmethod
    def named(cls, preset: str, settings: Mapping[str, Any] | None = None) -> "Recipe":
        name = str(preset).strip().lower()
        if name not in PRESETS:
            raise SettingError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
        kind, own = PRESETS[name]
        return cls(name, *_with(own, Features(), Sampling(), Pooling(), LEARNERS[kind]())).changed(settings or {})

    @classmethod
    def read(cls, path: PathLike) -> "Recipe":
        """A TOML file of `preset` and any settings. Tables only group them."""
        with open_text(path, None) as file:
            try:
                document = tomllib.loads(file.read())
            except tomllib.TOMLDecodeError as error:
                raise SettingError(
                    f'{path} is not valid TOML: {error}. Write lines such as preset = "forest".'
                ) from None
        settings: dict[str, Any] = {}
        for name, value in document.items():
            for key, entry in value.items() if isinstance(value, dict) else [(name, value)]:
                if settings.setdefault(setting_key(key), entry) != entry:
                    raise SettingError(f"{path} sets {key} twice. Keep one.")
        if not settings:
            raise SettingError(f'{path} is empty. Expected lines such as preset = "forest".')
        return cls.named(settings.pop("preset", "default"), settings)

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        wanted = {setting_key(key): value for key, value in settings.items()}
        if unknown := [key for key in wanted if key not in self.settings()]:
            raise SettingError(
                f"The preset {self.preset} has no setting {unknown[0]!r}. It has {', '.join(self.settings())}."
            )
        return Recipe(self.preset, *_with(wanted, *self.parts().values()))

    def parts(self) -> dict[str, Settings]:
        return {name: getattr(self, name) for name in PARTS}

    def settings(self) -> dict[str, Any]:
        return {key: value for part in self.parts().values() for key, value in part.model_dump(mode="json").items()}

    def takes(self, key: str) -> bool:
        """Whether it has the setting, and would still be the same method with another value."""
        defining = key == "features" or (key == "mean_window" and self.preset != "gamma-window")
        return key in self.settings() and not (defining and isinstance(self.learner, Gamma))

    def uses(self, key: str) -> bool:
        """Whether the setting makes any difference to it."""
        in_use = {*self.features.features, *(["segments", "pooling"] if self.pooling.unit != "pixels" else [])}
        in_use |= {"segments"} if self.learner.uses_segments else set()
        needed = _NEEDS.get("glcm" if key.startswith("glcm_") else key)
        return self.takes(key) and key not in self.learner.ignores and (needed is None or bool(needed & in_use))

    @property
    def patch_px(self) -> int | None:
        """The side of its patches, if it is judged on patches."""
        return self.learner.patch_px if isinstance(self.learner, Fusion) else None

    @property
    def leaks_by_segment(self) -> bool:
        """Whether a segment could carry what was learnt on one of its pixels to another."""
        return self.learner.memorises and self.uses("fineness")

    def gaps_px(self, examples: Examples) -> list[int]:
        """How far to keep training from test ground, in each scene's own pixels."""
        return examples.with_sensors(self.features.sensors).gaps_px(self.features, self.learner.gap_px)


def _with(settings: Mapping[str, Any], *parts: Settings) -> list[Any]:
    return [type(part)(**{key: settings.get(key, value) for key, value in part}) for part in parts]


def change_all(recipes: Sequence[Recipe], settings: Mapping[str, Any]) -> list[Recipe]:
    """Each recipe with those of the settings that are its to change. A setting that none has is refused."""
    known = {key for recipe in recipes for key in recipe.settings()}
    wanted = {setting_key(key): value for key, value in settings.items()}
    return [
        recipe.changed({key: wanted[key] for key in wanted if recipe.takes(key) or key not in known})
        for recipe in recipes
    ]


def setting_key(text: str) -> str:
    key = text.strip().lower().replace("-", "_").replace(".", "_")
    return _ALIASES.get(key, key)
