"""Change in the web workspace, on loopback: a review of thousands of patches, and a watch of a hundred dates.

python benchmarks/watching.py
"""

import datetime
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import finish

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.samples import patchwork, speckle, write_raster
from tests.web.client import Person, tile_of, wait_for
from tests.web.dates import compare, decide
from tests.web.places import lonlat
from tests.web.server import Server

DATES, REPEATS = 100, 15


def median(call):
    """`call` takes the number of the repeat."""
    seconds = []
    for repeat in range(REPEATS):
        started = time.perf_counter()
        call(repeat)
        seconds.append(time.perf_counter() - started)
    return f"{1000 * np.median(seconds):.0f} ms"


def timed(call):
    started = time.perf_counter()
    return call(), f"{time.perf_counter() - started:.1f} s"


def review(person, folder):
    down, across = np.indices((2048, 2048)) % 24 < 10
    scenes = [
        person.add_scene(write_raster(folder / "scene.tif", speckle(0.05 + gain * (down & across), seed=seed), ["VV"]))
        for seed, gain in enumerate((0, 0.5))
    ]
    change, seconds = timed(lambda: compare(person, *scenes))
    address, tile = f"/changes/{change['id']}", change["tiles"].format(**tile_of(*lonlat(999, 999), 13)[0])
    yield f"Compare 2048 x 2048 pixels, finding {change['patches']:,} patches", seconds
    yield "A page of the queue", median(lambda at: person.ok("GET", f"{address}/patches?limit=60&start={1 + 99 * at}"))
    yield "A patch's picture", median(lambda at: person.ok("GET", f"{address}/patches/{1 + 99 * at}/after.png"))
    yield "A decision", median(lambda at: decide(person, change, 1 + at, "confirmed"))
    yield "A tile of decisions", median(lambda _: person.ok("GET", f"{tile}?view=decisions"))
    yield "The review report", timed(lambda: person.done("POST", f"{address}/exports", {"format": "report"}))[1]


def watch(person, folder):
    power, classes = patchwork(512)
    files = write_raster(folder / "scene.tif", power, ["VV"]), write_raster(folder / "labels.tif", classes)
    model = person.train(person.add_scene(*files))
    for day in range(DATES):
        image = write_raster(folder / "scene.tif", speckle(np.array([0, 0.01, 0.05, 0.25])[classes], seed=day), ["VV"])
        person.add_scene(image, area_code="Lake", date=str(datetime.date(2020, 1, 1) + datetime.timedelta(12 * day)))
    form = {"area_code": "Lake", "model_id": model["id"], "threshold_ha": 1}
    address = "/watches/" + person.ok("POST", "/watches", form)["id"]
    seconds = timed(lambda: wait_for(lambda: time.sleep(1) or not person.ok("GET", address)["pending"], 3600))[1]
    assert sum(own["state"] == "compared" for own in person.ok("GET", address)["observations"]) == DATES - 1
    yield f"A new watch catches up on {DATES} dates of 512 x 512 pixels", seconds
    yield "Its page", median(lambda _: person.ok("GET", address))
    yield "The count of flags", median(lambda _: person.ok("GET", "/flags"))
    yield "Its series", timed(lambda: person.done("POST", "/series", {"area_code": "Lake"}))[1]


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as name,
        Server(Path(name, "workspace")) as server,
        Person.joining(server) as user,
    ):
        finish(["Step", "Wall time"], [row for part in (review, watch) for row in part(user, Path(name))])
