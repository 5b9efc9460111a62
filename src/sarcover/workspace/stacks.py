"""Joining scenes as a stack, which is then a scene like any other."""

from sarcover.core.errors import InputError, SettingError
from sarcover.workspace import limits, scenes, stored, zones
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ForbiddenError
from sarcover.workspace.forms import Placement, StackDraft
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.tables import Job, Owned, Record, Scene, Zones

TITLES = {"sar": "Radar", "optical": "Optical", "hyperspectral": "Hyperspectral", "temperature": "Temperature"}


def title_of(sensor: str) -> str:
    """A sensor is named for its kind, so that one model suits every stack of like images. The second is `sar2`."""
    kind = sensor.rstrip("0123456789")
    return f"{TITLES[kind]} {sensor.removeprefix(kind)}".strip() if kind in TITLES else sensor


def preview(desk: Desk, draft: StackDraft) -> Job:
    order, inputs = _order(desk, draft.model_copy(update={"name": "The stack"}))
    return submit(desk, "alignment", "Line up the scenes", order, inputs, reuse=True)


def add(desk: Desk, draft: StackDraft) -> Job:
    order, inputs = _order(desk, draft)
    return submit(desk, "stack", f"Stack {order['name']}", order, inputs)


def publish(desk: Desk, done: Finished) -> Record:
    members = [desk.own(Scene, member["scene"]["id"]) for member in done.order["members"]]
    scene = Scene(
        owner_id=desk.user.id,
        kind="stack",
        name=done.order["name"],
        area_code=members[0].area_code,
        date=next((member.date for member in members if member.date), None),
        radar_band=next((member.radar_band for member in members if member.radar_band), None),
        simulated=any(member.simulated for member in members),
        folder=done.folder,
        notes=done.notes,
        facts=done.result.pop("facts")
        | {"calibrated": all(own.facts["calibrated"] for own in members if own.kind == "sar")},
        **done.result,
    )
    scenes.enter(desk, scene, Placement())
    scene.placed_by_hand = any(member["scene"]["by_hand"] for member in done.order["members"])
    return {"scene_id": scene.id}


def _order(desk: Desk, draft: StackDraft) -> tuple[Record, list[Owned]]:
    found = [desk.find(Scene, member.scene_id) for member in draft.members]
    area = desk.find(Zones, draft.zones_id) if draft.zones_id else None
    for scene in found:
        _require_stackable(desk, scene)
    if len({scene.id for scene in found}) < len(found):
        raise SettingError("A scene is listed twice. Choose each once.")
    if area and draft.area:
        raise SettingError("The area is given both as zones and in degrees. Keep one.")
    if draft.members[0].shift:
        raise SettingError("The first scene is the one that the others are moved to. Give the shift for another.")
    members, kinds = [], []
    for scene, member in zip(found, draft.members, strict=True):
        kinds.append(scene.kind)
        name = scene.kind + (str(kinds.count(scene.kind)) if kinds.count(scene.kind) > 1 else "")
        members.append({"name": name, "scene": stored.view(scene), "shift": member.shift and member.shift.model_dump()})
    order = {
        "name": draft.name or f"{found[0].name[: limits.NAME_LETTERS - 10]} stack",
        "members": members,
        "area": draft.area and list(draft.area),
        "zones": area and zones.view(area),
    }
    return order, [*found, area] if area else [*found]


def _require_stackable(desk: Desk, scene: Scene) -> None:
    if not desk.owns(scene):
        raise ForbiddenError(
            f"A stack keeps a copy of its scenes, so only the owner of “{scene.name}” can stack it. Ask them to."
        )
    if scene.kind == "stack":
        raise InputError(f"“{scene.name}” is a stack already. Choose the scenes that it was made from.")
    if not scene.footprint:
        raise InputError(f"“{scene.name}” has no place on the map yet, so it cannot be lined up. Place it first.")
