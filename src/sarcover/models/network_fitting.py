"""Training a network on examples: its classes, its scaling, and the network that it starts from."""

import zlib
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sarcover.core.errors import MismatchError, SettingError, listing
from sarcover.core.notes import note
from sarcover.features.sensors import Frozen, features_of
from sarcover.models.allowance import allowed
from sarcover.models.examples import Examples
from sarcover.models.lessons import INPUT_LIMIT, Standardised
from sarcover.models.network import Course, Network, Trained
from sarcover.models.recipe import Recipe
from sarcover.rasters.classmap import NO_CLASS
from sarcover.rasters.regridding import pixel_ratio
from sarcover.sensors.joining import sensors_of
from sarcover.units.sampling import draw

if TYPE_CHECKING:
    from sarcover.models.fitted import Fitted


FEW_STEPS = 50


def learnable(network: Network, examples: Examples, counts: np.ndarray) -> np.ndarray:
    """Which of the legend's classes the network can learn from these labels. It says why not, of the others."""
    labels = examples.on_working_grids()
    able = (
        counts > 0 if (own := network.trainable(labels)) is labels else np.sum([layer.counts() for layer in own], 0) > 0
    )
    if lost := [
        entry.name for entry, count, can in zip(examples.legend, counts, able, strict=True) if count and not can
    ]:
        network.explain_unlearnt(lost, bool(able.sum() > 1))
    return able


def fit_network(
    recipe: Recipe,
    examples: Examples,
    present: np.ndarray,
    table: np.ndarray,
    frozen: Frozen,
    seed: int,
    earlier: "Fitted | None",
) -> tuple[Trained, np.ndarray, dict[str, Any]]:
    """`present` are the positions in the legend of its classes, and `table` a sample of the features."""
    from sarcover.models.nets.training import train

    network = recipe.learner
    assert isinstance(network, Network)
    names = examples.domain.feature_names(recipe.features)
    start = None
    if earlier and isinstance(earlier.scorer, Trained):
        scaling, start = earlier.scorer.scaling, (earlier.scorer, _shared_classes(earlier, examples, present))
    elif (fixed := network.fixed_scaling(names)) is not None:
        scaling = fixed
    else:
        deviations = table.std(axis=1, dtype=np.float64)
        scaling = np.array([table.mean(axis=1, dtype=np.float64), np.where(deviations > 0, deviations, 1)], np.float32)
    _check_scaling(table, scaling, names)

    numbers = np.full(len(examples.legend), NO_CLASS)
    numbers[present] = np.arange(len(present))
    labels = [layer.recoded(layer.legend, numbers.tolist()) for layer in examples.on_working_grids()]
    inputs = [Standardised(features_of(entry.working, recipe.features, frozen), scaling) for entry in examples.scenes]
    sample = draw(labels, recipe.sampling.samples, seed)
    course = Course(
        inputs,
        labels,
        sample,
        recipe.sampling.samples,
        recipe.features.texture_reach_px,
        examples.domain.radar_band,
        seed,
        _sensors(recipe, examples),
        [examples.legend.names[position] for position in present],
    )
    network = network.settled(course)
    lessons, record = network.lessons(course)
    class_weights = np.ones(len(present))
    if not lessons.whole and (by_pixel := recipe.sampling.weights(sample.classes)) is not None:
        class_weights[sample.classes] = by_pixel
    ground = zlib.crc32(b"".join(array.tobytes() for array in (sample.pixels, sample.counts, table)))
    with allowed(network.max_minutes) as allowance:
        weights, importance, run = train(
            allowance, ground, network, lessons, names, scaling, class_weights, seed, start
        )
    record = {key: np.append(counts, 0)[numbers].tolist() for key, counts in record.items()}
    if run.get("threshold_chosen") is False:
        note("The positives lie in too few places to hold any out, so the threshold is 0.5 and was not chosen.")
    if run["steps"] < FEW_STEPS and run["cut_short"]:
        note(
            f"The time allowed a network under {FEW_STEPS} steps, which is too few to learn much. Raise --max-minutes.",
            always=True,
        )
    return Trained(network.without_paths(), weights, scaling, len(present)), importance, {"training": run, **record}


def _sensors(recipe: Recipe, examples: Examples) -> list[tuple[int, float | None]]:
    scene, names = examples.scenes[0].working, examples.domain.names_by_sensor(recipe.features)
    return [
        (len(names[name]), pixel_ratio(sensor.grid, scene.grid) if sensor.kind == "hyperspectral" else None)
        for name, sensor in sensors_of(scene).items()
    ]


def _check_scaling(table: np.ndarray, scaling: np.ndarray, names: list[str]) -> None:
    """Scaling that came with other weights may push these features past the limit, where they would all be alike."""
    for name, values, mean, deviation in zip(names, table, *scaling, strict=True):
        if np.mean(np.abs(values - mean) > INPUT_LIMIT * deviation) > 0.25:
            raise MismatchError(
                f"{name} has a median of {np.median(values):.3g} here, but the starting weights expect about "
                f"{mean:.3g}. "
                "Check --units and the calibration, or train without them."
            )


def following(recipe: Recipe, earlier: Recipe) -> Recipe:
    """The recipe with the features and the shape of the network that it starts from."""
    network = recipe.learner
    assert isinstance(network, Network)
    if type(earlier.learner) is not type(network):
        raise SettingError(
            f"{network.start} is a {earlier.preset} model, so a {recipe.preset} network cannot start from it. Give a "
            "network of the same kind."
        )
    taken = {name: getattr(earlier.learner, name) for name in network.shape} | dict(earlier.features)
    own, preset = recipe.settings(), Recipe.named(recipe.preset).settings()
    result = replace(
        recipe,
        features=earlier.features,
        learner=network.model_copy(update={name: taken[name] for name in network.shape}),
    )
    if clashes := [name for name in taken if own[name] not in (preset[name], result.settings()[name])]:
        raise SettingError(
            f"A network that starts from {network.start} keeps its {listing(clashes)}. Leave that unset."
        )
    return result


def _shared_classes(earlier: "Fitted", examples: Examples, present: np.ndarray) -> dict[int, int]:
    """Classes are the same if their names are. An id alone may mean something else in another city."""
    known = {earlier.legend.names[position].casefold(): number for number, position in enumerate(earlier.classes)}
    if {entry.scene.name for entry in examples.scenes} & set(earlier.record["scenes"]):
        note(
            "The starting network was trained on a scene of the same name. "
            "If that is this ground, the accuracy is flattered.",
            always=True,
        )
    names = [examples.legend.names[position].casefold() for position in present]
    return {number: known[name] for number, name in enumerate(names) if name in known}
