"""The web workspace on loopback: tiles beside rio-tiler, many people at once, a large catalogue and a large upload.

python benchmarks/web.py [tiles] [browsing] [catalogue] [upload] [jobs]. It needs the extra `benchmark`.
"""

import datetime
import http.client
import json
import os
import random
import sys
import tempfile
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
from harness import finish, sarcover, verdict
from rio_tiler.io import Reader
from sqlalchemy import insert, select

from sarcover.workspace import stored
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Layer, Scene, new_id

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.samples import patchwork, write_raster
from tests.web.client import Person, tile_of, wait_for
from tests.web.server import Server

PEOPLE, BROWSING_S, SCENES, UPLOAD_BYTES = 20, 30, 10_000, 2 * 2**30
warnings.filterwarnings("ignore", "invalid value encountered in cast")


class Connection:
    """A client that costs little, since it shares the machine."""

    def __init__(self, person):
        self.link = http.client.HTTPConnection("127.0.0.1", urlsplit(str(person.base_url)).port)
        self.headers = {"cookie": "; ".join(map("=".join, person.cookies.items()))}

    def seconds(self, address):
        started = time.perf_counter()
        self.link.request("GET", address, headers=self.headers)
        response = self.link.getresponse()
        self.body = response.read()
        assert response.status == 200, (address, self.body)
        return time.perf_counter() - started


def add_scene(person, folder, size, bands, **form):
    power, classes = patchwork(size, 97, (0.01, 0.03, 0.06, 0.25))
    image = write_raster(
        folder / "scene.tif", np.stack([power, power[::-1] / 5][:bands]), ["VV", "VH"][:bands], tiled=True
    )
    return person.add_scene(image, write_raster(folder / "labels.tif", classes, tiled=True), **form)


def tiles_over(scene, zooms):
    west, south, east, north = scene["bounds"]
    places = np.random.default_rng(0).uniform((west, south), (east, north), (60, 2)) * 0.8 + [
        0.1 * (west + east),
        0.1 * (south + north),
    ]
    found = {tuple(tile_of(lon, lat, z)[0].values()) for lon, lat in places for z in zooms}
    return [dict(zip("zxy", index, strict=True)) for index in random.Random(0).sample(sorted(found), len(found))]


def tiles(server, person, folder):
    """Each tile is asked for once, of each in turn. rio-tiler runs in this process, and pays for no HTTP or sign-in."""
    for size, bands, zooms in (8192, 1, range(10, 16)), (8192, 2, range(10, 16)), (600, 1, range(12, 18)):
        scene, connection, ours, kept_open, reopened = (
            add_scene(person, folder, size, bands),
            Connection(person),
            [],
            [],
            [],
        )
        with closing(Workspace(server.folder)) as home, home.reading() as db:
            path = str(home.root / stored.file_of(db.get(Scene, scene["id"]), stored.SCENE))

        def render(reader, index):
            image = reader.tile(index["x"], index["y"], index["z"], indexes=1, tilesize=256)
            image.rescale([(0, 0.3)])
            return image.render(img_format="PNG")

        with Reader(path) as reader:
            for index in tiles_over(scene, zooms):
                ours.append(connection.seconds(scene["tiles"].format(**index)))
                started = time.perf_counter()
                render(reader, index)
                middle = time.perf_counter()
                with Reader(path) as fresh:
                    render(fresh, index)
                kept_open.append(middle - started)
                reopened.append(time.perf_counter() - middle)
        mine, peer, plain = (1000 * np.mean(times) for times in (ours, kept_open, reopened))
        figures = f"{mine:.1f} ms; rio-tiler {peer:.1f} kept open, {plain:.1f} reopened"
        yield [
            f"{len(ours)} tiles of {size} x {size} x {bands}",
            figures,
            f"{peer / mine:.1f}x",
            verdict(peer / mine, 2),
        ]


def browsing(server, person, folder):
    """Every two to six seconds, each person moves to a new view: the scenes in it, and 12 tiles each of a scene and its
    labels, over six connections as a browser would. Then they all ask for one after another, with no pause."""
    scene = add_scene(person, folder, 8192, 2, shared=True)
    person.ok("PATCH", f"/layers/{scene['layers'][0]['id']}", {"shared": True})
    people, views = [Person.joining(server) for _ in range(PEOPLE)], tiles_over(scene, range(11, 16))
    job = person.ok("POST", "/models", {"scene_ids": [scene["id"]], "preset": "forest"})
    wait_for(lambda: person.ok("GET", f"/jobs/{job['id']}")["progress"])

    def addresses(chance):
        view = chance.choice(views)
        indexes = [
            view | {"x": view["x"] + across, "y": view["y"] + down} for across in (-2, -1, 0, 1) for down in (-1, 0, 1)
        ]
        listing = f"/api/scenes?bounds={','.join(map(str, scene['bounds']))}"
        return [
            listing,
            *(entry["tiles"].format(**index) for entry in (scene, scene["layers"][0]) for index in indexes),
        ]

    def panning(number):
        chance, times, own = random.Random(number), [], threading.local()

        def fetch(address):
            # The server closes a connection that has been idle for five seconds.
            if time.monotonic() - getattr(own, "used", 0) > 4:
                own.connection = Connection(people[number])
            own.used = time.monotonic()
            return own.connection.seconds(address)

        with ThreadPoolExecutor(6) as pool:
            time.sleep(chance.uniform(0, 4))
            while time.monotonic() < deadline:
                times += pool.map(fetch, addresses(chance))
                time.sleep(chance.uniform(2, 6))
        return times

    def tireless(number):
        chance, times, connection = random.Random(number), [], Connection(people[number])
        while time.monotonic() < deadline:
            times += map(connection.seconds, addresses(chance))
        return times

    for title, behave in ("panning", panning), ("with no pause", tireless):
        deadline = time.monotonic() + BROWSING_S
        with ThreadPoolExecutor(PEOPLE) as pool:
            times = np.concatenate(list(pool.map(behave, range(PEOPLE)))) * 1000
        assert person.ok("GET", f"/jobs/{job['id']}")["status"] == "running"
        median, slow = np.percentile(times, [50, 95])
        figures = f"{len(times) / BROWSING_S:.0f} requests a second, median {median:.0f} ms"
        yield [f"{PEOPLE} people {title}, during a job", figures, f"95%: {slow:.0f} ms", verdict(300 - slow, 0)]
    person.ok("POST", f"/jobs/{job['id']}/cancel")


def catalogue(server, person, folder):
    """One scene's rows are copied, each with labels and a map. Half are another user's, and half of those shared."""
    scene, other, chance = add_scene(person, folder, 256, 2), Person.joining(server), random.Random(0)
    with closing(Workspace(server.folder)) as home, home.writing() as db:
        patterns = [
            db.execute(select(table.__table__).filter_by(id=id)).one()._asdict()
            for table, id in ((Scene, scene["id"]), (Layer, scene["layers"][0]["id"]))
        ]
        scenes, layers = [], []
        for number in range(SCENES):
            west, south, name = (
                chance.uniform(-10, 30),
                chance.uniform(35, 60),
                f"scene {number} of site {number % 300}",
            )
            own = {
                **{"name": name, "search_key": name, "area_code": f"A{number % 300}", "shared": number % 4 == 1},
                **{"west": west, "east": west + 0.3, "south": south, "north": south + 0.2},
                "owner_id": (person, other)[number % 2].user["id"],
                "date": datetime.date(2020, 1, 1) + datetime.timedelta(chance.randrange(2000)),
                "created": patterns[0]["created"] + datetime.timedelta(seconds=number),
            }
            scenes.append(patterns[0] | own | {"id": new_id()})
            layers += [
                patterns[1] | own | {"id": new_id(), "scene_id": scenes[-1]["id"], "kind": kind}
                for kind in ("labels", "map")
            ]
        db.execute(insert(Scene), scenes)
        db.execute(insert(Layer), layers)
    connection = Connection(person)
    for address in (
        *("scenes", "scenes?offset=7000&order=name", "scenes?text=site+12&polarisation=VH&since=2021-01-01"),
        *("scenes?bounds=-20,30,40,70&until=2024-01-01&order=date&limit=200", "layers?alone=true&order=date", "facets"),
    ):
        slowest = 1000 * max(connection.seconds(f"/api/{address}") for _ in range(10))
        assert json.loads(connection.body)
        yield [f"{SCENES:,} scenes", f"/{address}", f"slowest of 10: {slowest:.0f} ms", verdict(200 - slowest, 0)]


def upload(server, person, folder):
    """In one request, which is harder on the server than the browser's pieces."""
    process, chunk, samples = psutil.Process(server.process.pid), os.urandom(2**20), []

    def body():
        for _ in range(UPLOAD_BYTES // len(chunk)):
            samples.append(process.memory_info().rss / 2**20)
            yield chunk

    id, started = person.ok("POST", "/uploads", {"name": "a.zip", "size": UPLOAD_BYTES})["id"], time.perf_counter()
    sent = person.ok("PATCH", f"/uploads/{id}", content=body(), headers={"upload-offset": "0"})
    rate, growth = UPLOAD_BYTES / 2**20 / (time.perf_counter() - started), max(samples) - samples[0]
    assert sent["offset"] == UPLOAD_BYTES
    figures = f"{rate:.0f} MB/s; the server had {samples[0]:.0f} MB, and at most {max(samples):.0f}"
    yield ["A 2 GB upload", figures, f"+{growth:.0f} MB", verdict(32 - growth, 0)]


def jobs(server, person, folder):
    """From the request to the result, beside the command that does the same work."""

    def timed(work):
        started = time.perf_counter()
        return work(), time.perf_counter() - started

    add_scene(person, folder, 64, 1)
    for size in 512, 4096:
        add_scene(person, folder, size, 1)
        files = person.files(image=folder / "scene.tif", labels=folder / "labels.tif")
        _, preview_s = timed(lambda files=files: person.done("POST", "/previews", {"files": files}))
        job, add_s = timed(lambda files=files: person.done("POST", "/scenes", {"files": files}))
        scene = {"id": job["scene_id"]}
        model, train_s = timed(lambda scene=scene: person.train(scene, preset="default"))
        layer, classify_s = timed(lambda scene=scene, model=model: person.classify(model, scene))
        _, hectares_s = timed(lambda layer=layer: person.hectares(layer))
        inputs = "--scene", folder / "scene.tif", "--labels", folder / "labels.tif", "--folds", 0
        train = sarcover("train", *inputs, "--report", folder / "a.html", "-o", folder / "model")
        predict = sarcover("predict", folder / "model", folder / "scene.tif", "-o", folder / "map.tif")
        yield [
            f"Jobs on {size} x {size}",
            f"preview {preview_s:.1f} s, add {add_s:.1f} s, hectares {hectares_s:.1f} s",
            "",
            "",
        ]
        for title, web_s, cost in ("train", train_s, train), ("classify", classify_s, predict):
            yield ["", f"{title} {web_s:.1f} s; the command {cost.wall_s:.1f} s", f"{cost.wall_s / web_s:.2f}x", ""]


def main():
    parts, rows = {part.__name__: part for part in (tiles, browsing, catalogue, upload, jobs)}, []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "workspace")) as server:
            rows += parts[name](server, Person.joining(server), Path(folder))
    finish(["What", "Measured", "Figure", "Verdict"], rows)


if __name__ == "__main__":
    main()
