"""One scene's studio, driven in the image's own pixel coordinates."""

import numpy as np
import rasterio

from sarcover.core.grid import LONLAT, Grid
from sarcover.workspace.studio.opening import _nowhere
from tests.samples import CRS, TRANSFORM


class Easel:
    """For a scene on the base grid, or with no place. `state` is the studio as the server last gave it."""

    def __init__(self, person, scene, wait=True):
        self.person, self.address = person, f"/scenes/{scene['id']}/studio"
        shape = scene["height"], scene["width"]
        self.grid = Grid(*shape, TRANSFORM, CRS) if scene["footprint"] else _nowhere(*shape)
        self.state = person.ok("POST", self.address)
        if wait and self.state["segmenting"]:
            assert (job := person.ended(self.state["segmenting"]))["status"] == "done", job["error"]
            self.reload()

    def reload(self):
        self.state = self.person.ok("GET", self.address)
        return self.state

    def place(self, row, col):
        return [axis.item() for axis in self.grid.to_world(np.array([row]), np.array([col]), LONLAT)]

    def change(self, path, **form):
        self.state = self.person.ok("POST", f"{self.address}/{path}", {"revision": self.state["revision"]} | form)
        return self.state

    def add(self, *names):
        for name in names:
            self.change("classes", name=name)
        return self

    def brush(self, radius_px, *points):
        return {"kind": "brush", "radius_px": radius_px, "points": [self.place(*point) for point in points]}

    def box(self, top, left, bottom, right):
        corners = (top, left), (top, right), (bottom, right), (bottom, left)
        return {"kind": "polygon", "points": [self.place(*corner) for corner in corners]}

    def segment(self, row, col, level=None):
        level = self.state["default_level"] if level is None else level
        return {"kind": "segment", "point": self.place(row + 0.5, col + 0.5), "level": level}

    def paint(self, class_id, shape):
        return self.change("edits", action="paint", class_id=class_id, shape=shape)

    def categories(self, **source):
        job = self.person.done("POST", f"{self.address}/categories", source)
        return job["id"], job["categories"]

    def bring_in(self, job_id, names, mode="fill"):
        form = {"assignments": [{"code": code, "name": name} for code, name in names.items()], "mode": mode}
        self.person.done(
            "POST", f"{self.address}/imports", {"revision": self.state["revision"], "job_id": job_id} | form
        )
        return self.reload()

    def pixels(self, folder):
        """The exported class ids, and where they are accepted predictions. The studio's own counts must agree."""
        with rasterio.open(self.person.export(self.state["layer"], "geotiff", folder / "labels.tif")) as file:
            ids, *marks = file.read()
        predicted = marks[0] == 1 if marks else np.zeros(ids.shape, bool)
        counts = [((ids == own["id"]).sum(), (predicted & (ids == own["id"])).sum()) for own in self.state["classes"]]
        assert counts == [(own["pixels"], own["predicted_pixels"]) for own in self.state["classes"]]
        return ids, predicted
