"""A scene and its labels, as the studio works on them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from affine import Affine
from sqlalchemy import select

from sarcover.core.earth import RADIUS_M
from sarcover.core.grid import Grid
from sarcover.studio.index import VERSION
from sarcover.workspace import layers, placement, stored
from sarcover.workspace.access import Desk
from sarcover.workspace.errors import ConflictError
from sarcover.workspace.jobs.queue import Finished, submit
from sarcover.workspace.results import Ring
from sarcover.workspace.studio import legends
from sarcover.workspace.tables import ACTIVE, Job, Layer, Record, Scene


@lru_cache(maxsize=64)
def _nowhere(height: int, width: int) -> Grid:
    """An image with no place is shown at the origin, with the very pixels of the tiles of zoom 17."""
    size = 2 * np.pi * RADIUS_M / 2**25
    return Grid(height, width, Affine.scale(size, -size), "EPSG:3857")


@dataclass(frozen=True)
class Easel:
    """`layer` is None until the first change."""

    scene: Scene
    layer: Layer | None

    @classmethod
    def of(cls, desk: Desk, scene_id: str) -> "Easel":
        scene = desk.own(Scene, scene_id)
        return cls(scene, layers.labels_of(desk, scene.id))

    @cached_property
    def grid(self) -> Grid:
        grid = placement.as_grid(self.scene.grid)
        return grid if self.scene.footprint else _nowhere(*grid.shape)

    @cached_property
    def footprint(self) -> Ring:
        return placement.require_placed(self.scene.footprint or placement.footprint(self.grid))

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return placement.bounds_of(self.footprint)

    @property
    def revision(self) -> int:
        return self.layer.revision if self.layer else 0

    @property
    def legend(self) -> Record:
        return self.layer.legend if self.layer else legends.EMPTY

    @property
    def has_segments(self) -> bool:
        return self.scene.segments_version == VERSION

    def require(self, revision: int) -> None:
        """That a change is made to the labels which the user saw, and that those lie on the image's pixels."""
        layers.require_revision(self.layer, revision)
        if self.layer and self.layer.grid != self.scene.grid:
            raise ConflictError(
                "The image has been moved, and its labels are not yet fitted to it again. Wait for that job, or if it "
                "failed, move the image back."
            )

    def begun(self, desk: Desk) -> Layer:
        """The layer. A new one starts with an empty revision, so that the first change can be undone."""
        if self.layer:
            return self.layer
        layer = layers.new(desk, self.scene, "labels", "labels")
        place = {"grid": self.scene.grid, "placed_by_hand": self.scene.placed_by_hand}
        layers.revise(desk, layer, "Began", folder="", legend=legends.EMPTY, notes=[], **place)
        return layer


def segmenting(desk: Desk, easel: Easel, start: bool = False) -> Job | None:
    """The job that is making the scene's segments, or the last one that failed to. With `start`, it is tried again."""
    if easel.has_segments:
        return None
    own = select(Job).filter_by(owner_id=desk.user.id, kind="segments").order_by(Job.created.desc())
    job = next((job for job in desk.db.scalars(own) if job.inputs[0][1] == easel.scene.id), None)
    if start and not (job and job.status in ACTIVE):
        order = {"scene": stored.view(easel.scene)}
        return submit(desk, "segments", f"Find the segments of {easel.scene.name}", order, [easel.scene])
    return job


def check(desk: Desk, easel: Easel) -> Job:
    if not easel.layer or not easel.has_segments:
        raise ConflictError("The check needs labels, and the segments to be ready.")
    easel.require(easel.revision)
    order = {
        "layer": stored.view(easel.layer),
        "segments": f"store/{easel.scene.segments_folder}",
        "grid": easel.grid.to_json(),
    }
    return submit(desk, "check", "Check the labels", order, [easel.scene, easel.layer])


def publish_segments(desk: Desk, done: Finished) -> Record:
    scene = desk.own(Scene, done.order["scene"]["id"])
    scene.segments_folder, scene.segments_version = done.folder, done.result["version"]
    return {"scene_id": scene.id}
