"""Recipes: everything that is chosen about a model before it sees data. A preset is a named recipe."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sarcover.core.errors import SettingError
from sarcover.features.definition import Features
from sarcover.io.atomic import PathLike
from sarcover.io.tables import open_text
from sarcover.models.learners import LEARNERS, Learner
from sarcover.units.sampling import Sampling

PRESETS: dict[str, tuple[str, dict[str, Any]]] = {
    "default": ("forest", {}),
    "forest": ("forest", {}),
    "boosting": ("boosting", {}),
}
# The names that scikit-learn and XGBoost users will type.
_ALIASES = {"n_estimators": "trees", "max_depth": "depth", "learning_rate": "rate", "class_weight": "class_weights"}


@dataclass(frozen=True)
class Recipe:
    """Each part's own parameters are its settings. Their names are unique, so users give them flat."""

    preset: str
    features: Features
    sampling: Sampling
    learner: Learner

    @classmethod
    def named(cls, preset: str, settings: Mapping[str, Any] | None = None) -> "Recipe":
        name = str(preset).strip().lower()
        if name not in PRESETS:
            raise SettingError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
        kind, own = PRESETS[name]
        return cls(name, Features(), Sampling(), LEARNERS[kind]()).changed(own).changed(settings or {})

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
        return cls.named(settings.pop("preset", "default"), settings)

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        wanted = {setting_key(key): value for key, value in settings.items()}
        if unknown := [key for key in wanted if key not in self.settings()]:
            raise SettingError(
                f"The preset {self.preset} has no setting {unknown[0]!r}. It has {', '.join(self.settings())}."
            )
        parts = {}
        for name in "features", "sampling", "learner":
            part = getattr(self, name)
            parts[name] = type(part)(**{key: wanted.get(key, value) for key, value in part})
        return replace(self, **parts)

    def settings(self) -> dict[str, Any]:
        parts = self.features, self.sampling, self.learner
        return {key: value for part in parts for key, value in part.model_dump(mode="json").items()}


def change_all(recipes: Sequence[Recipe], settings: Mapping[str, Any]) -> list[Recipe]:
    """Each recipe with those of the settings that it has. A setting that none has is refused."""
    known = {key for recipe in recipes for key in recipe.settings()}
    return [
        recipe.changed(
            {
                key: value
                for key, value in settings.items()
                if setting_key(key) in recipe.settings() or setting_key(key) not in known
            }
        )
        for recipe in recipes
    ]


def setting_key(text: str) -> str:
    key = text.strip().lower().replace("-", "_").replace(".", "_")
    return _ALIASES.get(key, key)
