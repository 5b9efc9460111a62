"""The studio on a simulated scene of 100 Mpx, over HTTP on loopback: a click, and the preview that follows it.

python benchmarks/studio.py [SIDE]
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import psutil
from harness import finish, sarcover, verdict

import sarcover as sc

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.web.client import Person, tile_of
from tests.web.easel import Easel
from tests.web.server import Server

CLICKS, CLASSES = 40, 6


def timed(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def clicking(person, easel, truth, title):
    """Each click is at a new place. A view of 5 x 4 tiles follows, at the image's own pixels or of all of it."""
    side, chance = truth.grid.width, np.random.default_rng(len(title))
    near = round(np.log2(156_543 * np.cos(np.radians(easel.place(0, 0)[1])) / easel.state["pixel_size_m"]))
    far = near - int(np.ceil(np.log2(side / 1024)))
    times = {"outline": [], "click": [], "near": [], "whole": [], "queue": []}

    def view(pool, kind, at, z):
        middle, _ = tile_of(*easel.place(*at), z)
        indexes = [
            middle | {"x": middle["x"] + across, "y": middle["y"] + down}
            for across, down in product(range(-2, 3), range(-2, 2))
        ]
        list(pool.map(lambda index: person.ok("GET", easel.state[kind].format(**index)), indexes))

    with ThreadPoolExecutor(6) as pool:
        for number, (row, col) in enumerate(chance.integers(side, size=(CLICKS, 2)).tolist()):
            shape, id = easel.segment(row, col), int(truth.read(sc.Window(row, col, 1, 1))[0, 0]) + 1
            query = {"lon": shape["point"][0], "lat": shape["point"][1], "level": shape["level"]}
            times["outline"].append(timed(person.ok, "GET", f"{easel.address}/segment", params=query))
            times["click"].append(timed(easel.paint, id, shape))
            if easel.state["preview_tiles"]:
                key, at, z = ("near", (row, col), near) if number % 2 else ("whole", (side / 2, side / 2), far)
                times[key].append(
                    times["click"][-1]
                    + sum(timed(view, pool, kind, at, z) for kind in ("label_tiles", "preview_tiles"))
                )
                times["queue"].append(timed(person.ok, "GET", f"{easel.address}/queue"))
    floors = {"outline": 150, "click": 150, "near": 2000, "whole": 2000}
    names = {
        "outline": "A segment's outline",
        "click": "A click, saved",
        "near": "Click to preview, close up",
        "whole": "Click to preview, whole scene",
        "queue": "The queue",
    }
    for key, own in times.items():
        median, slowest = 1000 * np.median(own), 1000 * max(own)
        yield [
            title,
            names[key],
            f"{median:.0f} ms",
            f"{slowest:.0f} ms",
            verdict(floors[key] - slowest, 0) if key in floors else "",
        ]


def main(side):
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch, "workspace")) as server:
        folder, person = Path(scratch), Person.joining(server)
        sarcover("simulate", "fields", "-o", folder, "--size", side, "--seed", 11)
        scene, truth, started = (
            person.add_scene(folder / "scene.tif"),
            sc.read_map(folder / "truth.tif"),
            time.perf_counter(),
        )
        easel = Easel(person, scene).add(*map(str, range(1, CLASSES + 1)))
        easel.grid = truth.grid
        rows = [["", "Finding the segments, once", f"{time.perf_counter() - started:.0f} s", "", ""]]
        rows += clicking(person, easel, truth, "From nothing")

        job, found = easel.categories(files=person.files(labels=folder / "train.tif"))
        easel.bring_in(job, {row["code"]: row["code"] for row in found["categories"]})
        queue_s = timed(person.ok, "GET", f"{easel.address}/queue")
        rows += [["Half is labelled", "The first model after the import", f"{queue_s:.1f} s", "", ""]]
        rows += clicking(person, easel, truth, "Half is labelled")
        rows += [
            [
                "Half is labelled",
                "The label check",
                f"{timed(person.done, 'POST', f'{easel.address}/checks'):.0f} s",
                "",
                "",
            ]
        ]
        rows += [
            [
                "",
                "The server's memory",
                f"{psutil.Process(server.process.pid).memory_info().rss / 2**20:.0f} MB",
                "",
                "",
            ]
        ]
    finish([f"{side * side / 1e6:.0f} Mpx", "What", "Median", "Slowest", "Verdict"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
