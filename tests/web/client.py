"""Someone who uses a server's API."""

import io
import secrets
import time
from contextlib import closing
from pathlib import Path

import httpx2
import numpy as np
from PIL import Image

from sarcover.web.site import Site
from sarcover.workspace import accounts, credentials
from sarcover.workspace.home import Workspace


def wait_for(find, seconds=120):
    """The first true value that `find` gives. The time only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return found


def tile_of(lon, lat, z):
    """The tile that holds a place, and the place's column and row in it."""
    x, y = (lon + 180) / 360 * 2**z, (0.5 - np.arcsinh(np.tan(np.radians(lat))) / (2 * np.pi)) * 2**z
    return {"z": z, "x": int(x) % 2**z, "y": int(y)}, (int(x % 1 * 256), int(y % 1 * 256))


class Person(httpx2.Client):
    def __init__(self, url, **options):
        super().__init__(base_url=url, timeout=120, trust_env=False, verify=False, **options)

    def __enter__(self):
        return self

    @classmethod
    def joining(cls, server, role="member"):
        """A new user who is signed in."""
        person = cls(server.url)
        with closing(Workspace(server.folder)) as home, home.writing() as db:
            user = accounts.add(db, f"user {secrets.token_hex(4)}", role=role, status="active")
            person.cookies.set(Site(home).cookie, credentials.issue(db, user, "session")[1], "127.0.0.1")
        return person.greeted(person.ok("GET", "/auth/session"))

    def greeted(self, visit):
        self.user, self.headers["x-csrf-token"] = visit["user"], visit["csrf"]
        return self

    def api(self, method, path, body=None, **options):
        return self.request(method, path if path.startswith("/api") else f"/api{path}", json=body, **options)

    def ok(self, method, path, body=None, **options):
        response = self.api(method, path, body, **options)
        assert response.is_success, (response.status_code, response.text)
        return (
            response.json()
            if response.headers.get("content-type") == "application/json" and response.content
            else response.content
        )

    def refused(self, status, method, path, body=None, **options):
        response = self.api(method, path, body, **options)
        assert response.status_code == status, (response.status_code, response.text)
        return response.json()["detail"]

    def upload(self, path, name=None):
        path = Path(path)
        upload = self.ok("POST", "/uploads", {"name": name or path.name, "size": path.stat().st_size})
        with path.open("rb") as file:
            self.ok("PATCH", f"/uploads/{upload['id']}", content=file, headers={"upload-offset": "0"})
        return upload["id"]

    def files(self, dem=(), beside=(), **paths):
        several = {"dem": [*map(self.upload, dem)], "beside": [*map(self.upload, beside)]}
        return {role: self.upload(path) for role, path in paths.items() if path} | several

    def ended(self, job):
        return wait_for(lambda: (now := self.ok("GET", f"/jobs/{job['id']}"))["finished"] and now, 600)

    def done(self, method, path, body=None):
        """The job that a request starts, once it has succeeded."""
        started = self.ok(method, path, body)
        job = self.ended(started[0] if isinstance(started, list) else started)
        assert job["status"] == "done", job["error"]
        return job

    def failed(self, method, path, body=None):
        started = self.ok(method, path, body)
        job = self.ended(started[0] if isinstance(started, list) else started)
        assert job["status"] == "failed", job
        assert "--" not in job["error"]
        assert "fault in sarcover" not in job["error"]
        return job

    def preview(self, answers=None, corners=None, **paths):
        draft = {"files": self.files(**paths), "answers": answers or {}, "corners": corners}
        job = self.done("POST", "/previews", draft)
        return job["preview"] | {
            "asked": {one["key"]: one for one in job["preview"]["questions"]},
            "notes": job["notes"],
        }

    def add_scene(self, image, labels=None, beside=(), **form):
        job = self.done("POST", "/scenes", {"files": self.files(image=image, labels=labels, beside=beside)} | form)
        return self.ok("GET", f"/scenes/{job['scene_id']}")

    def add_zones(self, path):
        return self.ok(
            "GET", "/zones/" + self.done("POST", "/zones/imports", {"upload_id": self.upload(path)})["zones_id"]
        )

    def stack(self, *scenes, **form):
        job = self.done("POST", "/stacks", {"members": [{"scene_id": scene["id"]} for scene in scenes]} | form)
        return self.ok("GET", f"/scenes/{job['scene_id']}")

    def label(self, scene, inventory):
        job = self.done("PUT", f"/scenes/{scene['id']}/labels", {"zones_id": inventory["id"]})
        return self.ok("GET", f"/layers/{job['layer_id']}")

    def study(self, kind, **form):
        return self.ok("GET", "/studies/" + self.done("POST", f"/studies/{kind}", form)["study_id"])

    def values_at(self, scene, lon, lat):
        return self.ok("GET", f"/scenes/{scene['id']}/point", params={"lon": lon, "lat": lat})["values"]

    def add_model(self, path):
        return self.ok(
            "GET", "/models/" + self.done("POST", "/models/imports", {"upload_id": self.upload(path)})["model_id"]
        )

    def train(self, *scenes, **form):
        form = {"scene_ids": [scene["id"] for scene in scenes], "preset": "gamma-window", "folds": 0} | form
        return self.ok("GET", "/models/" + self.done("POST", "/models", form)["model_id"])

    def classify(self, model, scene, **form):
        job = self.done("POST", "/classifications", {"model_id": model["id"], "scene_ids": [scene["id"]]} | form)
        return self.ok("GET", f"/layers/{job['layer_id']}")

    def place(self, scene, **placement):
        revision = self.ok("GET", f"/scenes/{scene['id']}")["placement_revision"]
        return self.ok("PUT", f"/scenes/{scene['id']}/placement", {"revision": revision, "placement": placement})

    def idle(self):
        wait_for(lambda: all(job["finished"] for job in self.ok("GET", "/jobs")["items"]))

    def export(self, layer, format, path, **form):
        path.write_bytes(
            self.ok("GET", self.done("POST", f"/layers/{layer['id']}/exports", {"format": format} | form)["download"])
        )
        return path

    def hectares(self, layer, **form):
        return self.done("POST", f"/layers/{layer['id']}/hectares", form)["hectares"]

    def class_at(self, layer, lon, lat):
        found = self.ok("GET", f"/layers/{layer['id']}/point", params={"lon": lon, "lat": lat})["found"]
        return found and found["id"]

    def image(self, address):
        return np.array(Image.open(io.BytesIO(self.ok("GET", address))).convert("RGBA"))

    def colour_at(self, entry, lon, lat, z):
        index, (col, row) = tile_of(lon, lat, z)
        return self.image(entry["tiles"].format(**index))[row, col].tolist()
