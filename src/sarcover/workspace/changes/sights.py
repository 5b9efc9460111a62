"""What can be shown of a comparison's two dates. They are read from the scenes and maps, while those can be seen."""

from typing import NamedTuple

from sarcover.workspace import display, stored
from sarcover.workspace.access import Desk
from sarcover.workspace.tables import Layer, Record, Scene
from sarcover.workspace.tables.changes import Change

_RADAR = "Water, roads and bare soil are dark. Trees are grey, and buildings are bright."
_ALIKE = "One grey means the same at both dates."
_APART = "Their brightness cannot be compared directly, so each has a contrast of its own."


class Look(NamedTuple):
    """`sights` say, as JSON, how to draw each date. `rows` are what they read."""

    title: str
    help: str
    sights: list[Record]
    rows: list[Scene] | list[Layer]


def of(desk: Desk, change: Change) -> dict[str, Look]:
    """The best comes first."""
    scenes = [row for own in change.dates if (row := desk.seen(Scene, own["scene_id"]))]
    layers = [layer for own in change.dates if (layer := desk.seen(Layer, own["layer_id"]))]
    # An image that has been moved since is drawn where it lay then.
    grids = [own["grid"] for own in change.dates]
    looks = {}
    if len(scenes) == 2:
        looks["image"] = _of_scenes(scenes, grids, change.findings["matched"])
    if len(layers) == 2:
        sights = [
            {"style": "classes", "file": stored.file_of(layer, stored.CLASSES), "grid": grid, "legend": legend}
            for layer, grid, legend in zip(layers, grids, change.findings["legends"], strict=True)
        ]
        looks["classes"] = Look("Maps", "The classes that the maps give at each date.", sights, layers)
    for look in looks.values():
        look.sights[1]["shift_px"] = change.findings["shift_px"]
    return looks


def _of_scenes(scenes: list[Scene], grids: list[str], matched: bool) -> Look:
    views = [next((view for view in row.views if view["style"] == "radar"), row.views[0]) for row in scenes]
    sights = [
        {"grid": grid, "ramp": None} | view | {"file": stored.file_of(scene, view["file"])}
        for scene, view, grid in zip(scenes, views, grids, strict=True)
    ]
    if any(view["style"] != "radar" for view in views):
        return Look("Images", _APART, sights, scenes)
    first, second = map(_radar_bands, scenes)
    shared = [name for name in first if name in second]
    if len(first) == len(second) and not shared and {"b1"} & {first[0], second[0]}:
        first = second = shared = [*map(str, range(len(first)))]
    if matched or not shared or not all(scene.facts["calibrated"] for scene in scenes):
        return Look("Radar", f"{_RADAR} {_APART}", sights, scenes)
    scale = {"file": sights[0]["file"], "bands": [first.index(name) for name in shared]}
    for sight, names in zip(sights, (first, second), strict=True):
        sight |= {"bands": [names.index(name) for name in shared], "scale": scale}
    return Look("Radar", f"{_RADAR} {_ALIKE}", sights, scenes)


def _radar_bands(scene: Scene) -> list[str]:
    """The names of those that it is drawn from."""
    return next((own["bands"] for own in scene.sensors if own["kind"] == "sar"), scene.bands)[: display.MOST_BANDS]
