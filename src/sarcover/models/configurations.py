"""The multi-sensor study's short names for a fusion network and its sensors."""

from collections.abc import Sequence

from sarcover.models.fusion import Fusion
from sarcover.models.recipe import Recipe
from sarcover.rasters.scene import Scene
from sarcover.sensors.joining import chosen_sensors, sensors_of

_SHORT = {"sar": "SAR", "optical": "MS", "hyperspectral": "HS"}


def images(scene: Scene, names: Sequence[str]) -> list[str]:
    """Those of the sensors that a ResNet sees, which are all but the cubes."""
    return [name for name in names if sensors_of(scene)[name].kind != "hyperspectral"]


def configuration(recipe: Recipe, scene: Scene) -> str | None:
    """Such as SAR, MS+HS or LF+HS. None for other models, and where the scene has two sensors of one kind."""
    sensors = sensors_of(scene)
    if not isinstance(recipe.learner, Fusion) or len({own.kind for own in sensors.values()}) < len(sensors):
        return None
    names = chosen_sensors(scene, recipe.features.sensors)
    seen = images(scene, names)
    first = [f"{recipe.learner.fusion[0].upper()}F"] if len(seen) > 1 else [_SHORT[sensors[name].kind] for name in seen]
    return "+".join(first + ["HS"] * (len(names) > len(seen)))
