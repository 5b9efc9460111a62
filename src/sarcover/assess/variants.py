"""The models that a comparison runs: each preset under each of the varied settings, and none twice."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from sarcover.core.errors import SettingError
from sarcover.models.configurations import images
from sarcover.models.model import Model
from sarcover.models.recipe import Recipe, change_all
from sarcover.rasters.scene import Scene
from sarcover.sensors.joining import chosen_sensors

UNUSED = "-"
# As a varied value, it leaves each preset with its own.
OWN = "own"


class Variant(NamedTuple):
    title: str
    model: Model
    legend: Any
    shown: dict[str, str]
    zones: Any = None


def cross(models: Sequence[Model], varied: Mapping[str, Sequence[Any]], zones: Any = None) -> list[Variant]:
    """Each model under each combination, but only once where a varied setting makes no difference to it."""
    recipes = [model.recipe for model in models]
    combinations = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]
    changed = [
        change_all(recipes, {key: value for key, value in own.items() if key != "legend" and value != OWN})
        for own in combinations
    ]
    distinct: dict[tuple[Any, ...], Variant] = {}
    for (index, model), (own, settings) in product(enumerate(models), zip(changed, combinations, strict=True)):
        recipe = own[index]
        shown = {key: _shown(recipe, key, value) for key, value in settings.items()}
        variant = Variant(recipe.preset, Model(recipe, model.seed), settings.get("legend"), shown)
        distinct.setdefault((index, *shown.values()), variant)
    variants = list(distinct.values())
    for key in varied:
        if all(variant.shown[key] == UNUSED for variant in variants):
            raise SettingError(
                f"None of these presets uses {key}, so varying it would change nothing. Vary another setting."
            )
    if zones is None:
        return variants
    # A zone would carry labels across the gap for any learner that can learn places by heart.
    safe = [
        entry
        for entry in variants
        if entry.model.recipe.pooling.unit == "segments" and not entry.model.recipe.learner.memorises
    ]
    if not safe:
        raise SettingError("In a comparison, --zones adds a run of gamma-segments over them. Add that preset.")
    return variants + [entry._replace(title=f"{entry.title} over zones", zones=zones) for entry in safe]


def without_twins(variants: list[Variant], scenes: list[Scene]) -> list[Variant]:
    """Where there is one image to see, the fusion presets are one network, which runs once."""
    distinct: dict[Any, Variant] = {}
    for number, variant in enumerate(variants):
        recipe = variant.model.recipe
        chosen = tuple(chosen_sensors(scene, recipe.features.sensors) for scene in scenes)
        alone = recipe.patch_px and all(len(images(scene, own)) < 2 for scene, own in zip(scenes, chosen, strict=True))
        settings = str((recipe.settings() | {"fusion": None, "sensors": chosen}, variant.legend, variant.model.seed))
        distinct.setdefault(settings if alone else number, variant)
    return list(distinct.values())


def _shown(recipe: Recipe, key: str, value: Any) -> str:
    if key == "legend":
        return _spell(value)
    return _spell(recipe.settings()[key] if value == OWN else value) or "all" if recipe.uses(key) else UNUSED


def _spell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "+".join(map(str, value))
    return value.name if isinstance(value, Path) else str(value)
