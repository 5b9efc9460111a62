"""What a watch has done with each of its scenes, and has yet to do. It is worked out afresh from the catalogue.

So the order in which scenes came, were edited or were deleted never matters.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

import shapely
from sqlalchemy import Select, select

from sarcover.workspace.access import Desk
from sarcover.workspace.tables import Layer, Scene
from sarcover.workspace.tables.changes import Change, Watch

# An earlier scene must cover this share of a scene's ground to be the one before it.
LEAST_OVERLAP = 0.1
# Of two scenes of one date, the older upload is a repeat if the newer covers this share of it.
REPEAT = 0.9


@dataclass
class Step:
    """A scene is first mapped, and then compared with the map `earlier`. A `remark` says why it goes no further."""

    scene: Scene
    map_key: str | None = None
    layer: Layer | None = None
    earlier: Layer | None = None
    change_key: str | None = None
    change: Change | None = None
    state: str = "waiting"
    remark: str | None = None

    @property
    def key(self) -> str | None:
        """Of the job that it needs next."""
        return None if self.state != "waiting" else self.change_key if self.layer else self.map_key


def changes_of(desk: Desk, watch: Watch) -> Sequence[Change]:
    return desk.db.scalars(select(Change).filter_by(watch_id=watch.id)).all()


def scenes_of(desk: Desk, watch: Watch) -> Select[Scene]:
    whose = desk.visible(Scene) if watch.with_shared else Scene.owner_id == desk.user.id
    found = select(Scene).filter_by(area_code=watch.area_code).where(whose)
    return found.where(Scene.date.is_(None) | (Scene.date >= watch.since)) if watch.since else found


def of(desk: Desk, watch: Watch) -> list[Step]:
    """Oldest first, and then those with no date."""
    scenes = desk.db.scalars(scenes_of(desk, watch).order_by(Scene.date.nulls_last(), Scene.created)).all()
    made = select(Layer).filter_by(owner_id=desk.user.id, model_id=watch.model_id or "").order_by(Layer.created.desc())
    # Of several maps of a scene the first is kept, so that classifying it again starts no new comparison.
    layers = {layer.scene_id: layer for layer in desk.db.scalars(made.filter_by(area_code=watch.area_code))}
    steps = [_mapping(watch, scene, layers.get(scene.id)) for scene in scenes]
    _pair([step for step in steps if step.layer], watch, {own.key: own for own in changes_of(desk, watch)})
    for step in steps:
        if step.key in watch.tried:
            step.state, step.remark = "problem", watch.tried[step.key]
    return steps


def _mapping(watch: Watch, scene: Scene, layer: Layer | None) -> Step:
    if not scene.date:
        return Step(scene, state="problem", remark="It has no date. Give it one, so that it can take its turn.")
    if not scene.footprint:
        return Step(scene, state="problem", remark="It has no place on the map yet. Place it.")
    if _ground(watch, scene).is_empty:
        return Step(scene, state="skipped", remark="It lies outside the boundary.")
    return Step(scene, _key(watch.model_id, scene.id, scene.grid, scene.bands, scene.radar_band), layer)


def _pair(mapped: list[Step], watch: Watch, changes: dict[str | None, Change]) -> None:
    chain: list[tuple[Step, shapely.Geometry]] = []
    for step in reversed(mapped):
        ground = _ground(watch, step.scene)
        same_day = (own for other, own in chain if other.scene.date == step.scene.date)
        if any(_share(ground, own) >= REPEAT for own in same_day):
            step.state, step.remark = "skipped", "A scene of this date that was added later covers the same ground."
        else:
            chain.append((step, ground))
    for position, (step, ground) in enumerate(chain):
        step.earlier = _before(step, ground, chain[position + 1 :])
        if not (step.earlier and step.layer):
            step.state, step.remark = "first", "No earlier scene covers this ground. Later ones are compared with it."
            continue
        pair = [(layer.id, layer.grid, str(layer.date)) for layer in (step.earlier, step.layer)]
        step.change_key = _key(pair, watch.boundary, watch.min_area_ha, watch.with_doubted)
        if change := changes.get(step.change_key):
            step.change, step.state = change, "compared"


def _before(step: Step, ground: shapely.Geometry, older: list[tuple[Step, shapely.Geometry]]) -> Layer | None:
    """Of the latest earlier date that covers enough of the ground, the map that covers most."""
    best, most = None, LEAST_OVERLAP
    for other, own in older:
        if best and other.scene.date != best.scene.date:
            break
        if other.scene.date != step.scene.date and (share := _share(ground, own)) >= most:
            best, most = other, share
    return best.layer if best else None


def _ground(watch: Watch, scene: Scene) -> shapely.Geometry:
    """Its footprint, within the boundary's bounds."""
    footprint = shapely.Polygon(scene.footprint).convex_hull
    return footprint & around_the_world(watch.boundary["bounds"]) if watch.boundary else footprint


def around_the_world(bounds: Sequence[float]) -> shapely.Geometry:
    """A box and its copies a turn east and west, since longitudes run on past 180."""
    west, south, east, north = bounds
    return shapely.union_all([shapely.box(west + turn, south, east + turn, north) for turn in (-360, 0, 360)])


def _share(ground: shapely.Geometry, other: shapely.Geometry) -> float:
    return (ground & other).area / ground.area if ground.area else 0


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
