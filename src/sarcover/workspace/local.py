"""A file on this machine, brought into a workspace of its own for the studio."""

import tempfile
from pathlib import Path

from sqlalchemy import select

from sarcover.core.errors import InputError, SettingError
from sarcover.core.notes import note
from sarcover.core.settings import Settings
from sarcover.io.raster_file import existing, open_stored
from sarcover.labels.reading import read_labels
from sarcover.labels.source import LabelOptions
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.sensors.joining import sensors_of
from sarcover.sensors.metadata import acquisition_date
from sarcover.workspace import credentials, limits, scenes
from sarcover.workspace.errands import Errands
from sarcover.workspace.forms import Files, SceneDraft
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Scene

USER = "local"


class Local(Settings):
    """A scene, and the labels to start from."""

    scene: Path
    labels: Path | None = None
    scene_options: SceneOptions = SceneOptions()
    label_options: LabelOptions = LabelOptions()

    @property
    def origin(self) -> list[object]:
        """Tells this file, read in this way, from others and from a later version of itself."""
        status = existing(self.scene).stat()
        return [self.scene.name, status.st_size, status.st_mtime_ns, self.scene_options.model_dump_json()]


def bring(home: Workspace, local: Local) -> str:
    """Returns the path of a link that signs in and opens the studio. Earlier work on the same file goes on."""
    errands = Errands(home, USER)
    with home.reading() as db:
        own = db.scalars(select(Scene).filter_by(owner_id=errands.user.id)).all()
    id = next((scene.id for scene in own if scene.facts.get("origin") == local.origin), None)
    if id and local.labels:
        raise SettingError(
            f"{local.scene.name} is in {home.root.name} already. Drop --labels to go on with it, and import them in "
            "the studio; or give another --workspace to start afresh."
        )
    if not id and any(scene.facts.get("origin", [None])[0] == local.scene.name for scene in own):
        note(
            f"{local.scene.name} or its options have changed, so it is a new scene. The Data page has the earlier one."
        )
    id = id or _add(errands, local)
    with home.writing() as db:
        return credentials.link(db, errands.user, "enter", f"/#/studio/{id}")


def _add(errands: Errands, local: Local) -> str:
    """The files are read here, as any verb reads them: an upload could not see a header or a world file beside it."""
    scene = read_scene(local.scene, **dict(local.scene_options))
    sensor, *others = sensors_of(scene).values()
    if others:
        raise InputError(f"{local.scene} is a stack. Label its first image, whose labels suit the stack too.")
    scene.require_pixels()
    labels = local.labels and read_labels(local.labels, scene, **dict(local.label_options) | {"predicted": True})
    with tempfile.TemporaryDirectory(prefix=".sarcover-", dir=errands.home.root) as folder:
        sensor.write(image := Path(folder, "scene.tif"))
        files = Files(image=errands.upload(image))
        if labels and local.labels:
            labels.write(classes := Path(folder, "labels.tif"))
            files.labels = errands.upload(classes, f"{local.labels.stem}.tif")
    date = acquisition_date(open_stored(local.scene).tags, local.scene.name)
    draft = SceneDraft(files=files, name=local.scene.stem[: limits.NAME_LETTERS], date=date)
    (id,) = errands.run(lambda desk: [scenes.add(desk, draft)], "scene_id")
    with errands.home.writing() as db:
        row = db.get_one(Scene, id)
        row.facts = row.facts | {"origin": local.origin}
    return id
