"""The files in a stored folder, and how one is opened: as its owner has since named and placed it."""

import json
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sarcover.io.raster_file import RasterFile
from sarcover.io.stored import Stored
from sarcover.rasters.classmap import LEGEND_TAG
from sarcover.workspace.errors import NotFoundError
from sarcover.workspace.placement import as_grid
from sarcover.workspace.studio.edited import Edited, Patches
from sarcover.workspace.tables import Entry, Layer, Record, Scene, Study

SCENE, DISPLAY = "scene.tif", "display.tif"
# Where a temperature is missing for cloud, which the heat study tells from lying off the image.
CLOUDS = "clouds.tif"
CLASSES, CONFIDENCE = "classes.tif", "confidence.tif"
LIKELIHOOD, LIKELIHOOD_DISPLAY = "likelihood.tif", "likelihood_display.tif"
# Of an image with more bands than this, a click reads only those that it is shown in.
PROBED_BANDS = 16
# The ending of the second folder of a job that adds both a scene and its labels, which can be deleted apart.
SECOND = "_labels"
MODEL, REPORT = "model.sarcover", "report.html"
# A model's files for those who are not its owner. They tell nothing of its training scenes.
BARE_MODEL, BARE_REPORT = "bare.sarcover", "bare.html"


def file_of(row: Entry | Study, name: str) -> str:
    """From the workspace's root, so that an order still holds after a backup is restored elsewhere."""
    return f"store/{row.folder}/{name}"


def view(row: Scene | Layer) -> Record:
    """All that `opened` needs, as JSON."""
    shared = {"id": row.id, "name": row.name, "grid": row.grid, "by_hand": row.placed_by_hand}
    if isinstance(row, Layer):
        revision = {"revision": row.revision} if row.kind == "labels" else {}
        return shared | revision | {"file": row.folder and file_of(row, CLASSES), "legend": row.legend}
    if row.kind == "stack":
        sensors = [
            {key: own[key] for key in ("kind", "grid", "bands", "radar_band")}
            | {
                "id": row.id,
                "sensor": own["name"],
                "name": f"{row.name} ({own['name']})",
                "file": file_of(row, own["file"]),
            }
            for own in row.sensors
        ]
        return shared | {"kind": row.kind, "sensors": sensors}
    return shared | {"kind": row.kind, "file": file_of(row, SCENE), "bands": row.bands, "radar_band": row.radar_band}


def likelihood_view(row: Layer) -> Record:
    return beside(view(row), LIKELIHOOD)


def trust_view(layer: Layer) -> Record:
    """That of its trust raster."""
    if not layer.trust:
        raise NotFoundError(f"“{layer.name}” does not say where to trust it. Classify its scene again.")
    return beside(view(layer), CONFIDENCE)


def beside(view: Record, name: str) -> Record:
    """The view of another file on the same pixels."""
    kept = {key: view[key] for key in ("id", "name", "grid", "by_hand")}
    return kept | {"file": str(PurePosixPath(view["file"]).with_name(name))}


def probed(file: str, kind: str, bands: int) -> str:
    """The file that a click on an image reads."""
    return file if kind == "sar" or bands <= PROBED_BANDS else file.replace(".tif", "_colours.tif")


def opened(root: Path, view: Record, patches: Patches) -> Stored:
    if "revision" in view:
        base = RasterFile(root / view["file"], driver="GTiff") if view["file"] else None
        return Edited(base, patches, view["legend"], as_grid(view["grid"]), view["name"])
    file = RasterFile(root / view["file"], driver="GTiff")
    file.name, file.grid, file.placed_by_points = view["name"], as_grid(view["grid"]), False
    # The request names the private files that this one was made from.
    for key in "sarcover_request", "products", "radar_band":
        file.tags.pop(key, None)
    if "legend" in view:
        file.tags[LEGEND_TAG] = json.dumps(view["legend"])
    elif "bands" in view:
        # Layover and shadow may follow the named bands.
        named = [replace(band, name=name) for band, name in zip(file.bands, view["bands"], strict=False)]
        file.bands = (*named, *file.bands[len(named) :])
        file.tags |= {"radar_band": view["radar_band"]} if view["radar_band"] else {}
    return file
