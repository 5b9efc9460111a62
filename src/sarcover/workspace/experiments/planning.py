"""What an experiment's choices come to: its runs, and the order for its job."""

from itertools import combinations
from typing import Any

from sarcover.core.errors import SarcoverError, SettingError, listing
from sarcover.labels.built_in import LEGENDS
from sarcover.workspace import limits, models, placement, presets, stacks, stored
from sarcover.workspace.access import Desk
from sarcover.workspace.experiments import legends
from sarcover.workspace.experiments.forms import MOST_LEGENDS, MOST_RUNS, ExperimentDraft
from sarcover.workspace.experiments.results import ExperimentPlan, Offer, PlainClass, SensorSet
from sarcover.workspace.jobs.queue import submit
from sarcover.workspace.studio.opening import Easel
from sarcover.workspace.tables import Job, Layer, Record, Scene
from sarcover.workspace.work import matching

FEATURES = [
    Offer(value="own", label="Each method's own", help="What the method uses unless it is told otherwise."),
    Offer(value="db", label="Brightness", help="Backscatter in dB, and nothing else."),
    Offer(
        value="db+divergence", label="Brightness and roughness", help="Adds speckle divergence, which is high in towns."
    ),
    Offer(value="db+divergence+glcm", label="Brightness, roughness and texture", help="Adds five GLCM textures."),
    Offer(value="db+scales", label="Brightness near and far", help="Means and contrasts at five scales."),
    Offer(
        value="db+scales+segments", label="Brightness near and far, and patches", help="Adds each patch of even ground."
    ),
]


def plan(desk: Desk, form: ExperimentDraft) -> ExperimentPlan:
    scenes = [desk.find(Scene, id) for id in form.scene_ids]
    found = _blank()
    try:
        _work_out(scenes, models.labels_for(desk, scenes), form, found)
    except SarcoverError as error:
        found.problem = str(error)
    return found


def start(desk: Desk, form: ExperimentDraft) -> Job:
    """The job keeps the labels, names and placements that there are now."""
    scenes = [desk.find(Scene, id) for id in form.scene_ids]
    labels = models.labels_for(desk, scenes)
    more = f" and {len(scenes) - 1} more" if scenes[1:] else ""
    name = form.name or f"Experiment on {scenes[0].name}{more}"[: limits.NAME_LETTERS]
    order = form.model_dump(include={"scene_ids", "pool", "folds", "minutes", "patch_px", "force"})
    order |= _work_out(scenes, labels, form, _blank()) | {
        "name": name,
        "area_codes": [scene.area_code for scene in scenes],
        "simulated": any(scene.simulated for scene in scenes),
        "scenes": [*map(stored.view, scenes)],
        "labels": [*map(stored.view, labels)],
        "places": [*map(_place, scenes)],
    }
    return submit(desk, "experiment", name, order, [*scenes, *labels])


def _blank() -> ExperimentPlan:
    return ExperimentPlan(features=FEATURES, most_runs=MOST_RUNS, most_legends=MOST_LEGENDS)


def _place(scene: Scene) -> Record:
    """Where its maps are drawn, even if it has no place, or is moved later."""
    easel = Easel(scene, None)
    return {"grid": placement.as_text(easel.grid), "bounds": easel.bounds, "placed": bool(scene.footprint)}


def _work_out(scenes: list[Scene], labels: list[Layer], form: ExperimentDraft, found: ExperimentPlan) -> Record:
    """Fill in the plan as far as the choices allow, and return their part of the order."""
    views = matching.in_common([*map(stored.view, labels)])
    legend, present = views[0]["legend"], matching.present(views)
    found.classes = [entry for entry in map(PlainClass.model_validate, legend["classes"]) if entry.id in present]
    found.legends = [
        Offer(value=key, label=legends.TITLES[key], help=", ".join(LEGENDS[key].names))
        for key in legends.coarser(legend, present)
    ]
    found.sensors = _sensor_sets(scenes)
    if len(present) < 2:
        raise SettingError("A model needs two classes, and these labels have one. Label another.")
    for what, chosen in (
        ("method", form.presets),
        ("set of features", form.features),
        ("legend", form.legends),
        ("set of images", form.sensors),
    ):
        if not chosen:
            raise SettingError(f"Choose at least one {what}.")
    relabellings = _distinct([legends.relabelling(legend, present, choice) for choice in form.legends])
    keys, vary = list(dict.fromkeys(form.presets)), _varied(scenes, form)
    variants = _variants(keys, vary)
    each = len(relabellings) * (1 if form.pool else len(scenes))
    found.runs = each * len(variants)
    found.is_exact = sum(presets.PRESETS[key].is_fusion for key in keys) < 2
    found.network_minutes = form.minutes * each * sum(variant.model.is_network for variant in variants)
    if found.runs > MOST_RUNS:
        raise SettingError(f"That makes {found.runs:,} runs, and the limit is {MOST_RUNS}. Choose fewer.")
    return {"presets": keys, "vary": vary, "legends": relabellings, "network_minutes": found.network_minutes}


def _distinct(relabellings: list[Record]) -> list[Record]:
    """Each once, and each with a title of its own."""
    found: dict[str, Record] = {}
    for own in relabellings:
        if not any((own["legend"], own["into"]) == (other["legend"], other["into"]) for other in found.values()):
            title = own["title"] + f" ({len(found) + 1})" * (own["title"] in found)
            found[title] = own | {"title": title}
    return list(found.values())


def _sensor_sets(scenes: list[Scene]) -> list[SensorSet]:
    """All of the sensors, then each alone, each pair, and all but each."""
    names = [own["name"] for own in scenes[0].sensors]
    names = [name for name in names if all(name in [own["name"] for own in scene.sensors] for scene in scenes)]
    sizes = sorted({1, 2, len(names) - 1} & set(range(1, len(names))))
    parts = [
        SensorSet(names=list(part), title=" + ".join(map(stacks.title_of, part)))
        for size in sizes
        for part in combinations(names, size)
    ]
    return [SensorSet(names=[], title="All the images"), *parts] if parts else []


def _varied(scenes: list[Scene], form: ExperimentDraft) -> dict[str, list[str]]:
    if unknown := [key for key in form.features if key not in [offer.value for offer in FEATURES]]:
        raise SettingError(
            f"There is no set of features {unknown[0]!r}. Choose from {listing(own.value for own in FEATURES)}."
        )
    for key in form.presets:
        presets.require(key)
        for names in form.sensors:
            models.require_sensors(scenes, key, names)
    sensors = list(dict.fromkeys("+".join(sorted(set(names))) or "all" for names in form.sensors))
    vary = {"features": list(dict.fromkeys(form.features)), "sensors": sensors}
    return {key: values for key, values in vary.items() if values not in (["own"], ["all"])}


def _variants(keys: list[str], vary: dict[str, list[str]]) -> list[Any]:
    """As `compare` will make them. Features that none of the methods takes are dropped from `vary`."""
    # Imported here, so that a server loads the learners only once an experiment is planned.
    from sarcover.assess.variants import cross
    from sarcover.models.model import Model

    chosen = [Model.preset(key) for key in keys]
    if not any(model.recipe.uses("features") for model in chosen):
        vary.pop("features", None)
    return cross(chosen, vary)
