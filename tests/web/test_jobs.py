"""Workers as real processes, killed, paused and raced."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from datetime import timedelta

import numpy as np
import pytest

from sarcover.workspace import limits, sweep
from sarcover.workspace.home import Workspace
from sarcover.workspace.jobs import leases
from tests.samples import halves, patchwork, read_raster, write_raster
from tests.web.client import Person, wait_for
from tests.web.places import csv_grid, lonlat
from tests.web.server import Process, Server

SLOW = {"preset": "forest", "folds": 5}


@pytest.fixture(scope="module")
def patches(tmp_path_factory):
    folder, (power, classes) = tmp_path_factory.mktemp("patches"), patchwork(160, means=(0.04, 0.05, 0.06))
    return write_raster(folder / "scene.tif", power), write_raster(folder / "labels.tif", classes)


@pytest.fixture
def bare(tmp_path):
    """A server with no worker, a user of it, and a way to start workers."""
    with Server(tmp_path / "w", "--no-worker") as server, Person.joining(server) as person, ExitStack() as stack:
        yield (
            server,
            person,
            lambda: stack.enter_context(
                Process("worker", "--workspace", server.folder, "--lease", 2, start_new_session=True)
            ),
        )


def under_way(person, job):
    def progressing():
        now = person.ok("GET", f"/jobs/{job['id']}")
        assert not now["finished"], now
        return now["progress"] is not None and now

    return wait_for(progressing)


def descendants(pid):
    """The live processes that were started, directly or not, by this one."""
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True).stdout
    parents = {int(own): int(parent) for own, parent, state in map(str.split, table.splitlines()) if state[0] != "Z"}
    found = [pid]
    for parent in found:
        found += [own for own in parents if parents[own] == parent]
    return found[1:], parents


def test_another_worker_finishes_a_killed_ones_job_with_the_same_result(bare, patches, tmp_path):
    server, person, start_worker = bare
    first = start_worker()
    scene = person.add_scene(*patches)
    form = {"scene_ids": [scene["id"]], "preset": "boosting", "folds": 2}
    job = under_way(person, person.ok("POST", "/models", form))
    orphans, _ = descendants(first.process.pid)
    first.kill()
    wait_for(lambda: not set(orphans) & set(descendants(0)[1]))
    assert person.ok("GET", f"/jobs/{job['id']}")["status"] == "running"

    start_worker()
    ids = person.ended(job)["model_id"], person.done("POST", "/models", form)["model_id"]
    assert person.ok("GET", f"/models/{ids[0]}/file") == person.ok("GET", f"/models/{ids[1]}/file")
    assert person.ok("GET", "/models")["total"] == 2
    with closing(Workspace(server.folder)) as home:
        wait_for(lambda: sweep.clear_files(home) or not any(home.scratch.iterdir()))


def test_a_worker_that_wakes_after_its_lease_ran_out_publishes_nothing(bare, patches):
    server, person, start_worker = bare
    sleeper = start_worker()
    scene = person.add_scene(*patches)
    job = under_way(
        person, person.ok("POST", "/models", {"scene_ids": [scene["id"]], "preset": "boosting", "folds": 2})
    )
    with closing(Workspace(server.folder)) as home, home.writing():
        # Not in the middle of a transaction of its own.
        sleeper.process.send_signal(signal.SIGSTOP)
    try:
        start_worker()
        assert person.ended(job)["status"] == "done"
    finally:
        sleeper.process.send_signal(signal.SIGCONT)
    sleeper.stop()
    assert person.ok("GET", "/models")["total"] == 1
    assert len(list((server.folder / "store").iterdir())) == 3


def test_of_two_finished_attempts_only_the_holder_publishes_and_a_third_death_ends_it(bare, base_scene, tmp_path):
    server, person, _ = bare
    jobs = [person.ok("POST", "/previews", {"files": person.files(image=base_scene)}) for _ in range(2)]
    with closing(Workspace(server.folder)) as home:

        def claim(job):
            return leases.claim(
                home, lambda free: next((one for one in free if one.id == job["id"]), None), timedelta(0)
            )

        attempts = claim(jobs[0]), claim(jobs[0])
        for number, lease in reversed(list(enumerate(attempts))):
            (files := tmp_path / str(number)).mkdir()
            leases.publish(home, lease, {"scene_id": str(number)}, [], files)
        assert person.ended(jobs[0])["scene_id"] == "1"
        assert [bool(claim(jobs[1])) for _ in range(4)] == [True, True, True, False]
        assert "gave up" in person.ended(jobs[1])["error"]


def test_a_stopped_worker_gives_its_job_back_and_a_job_keeps_its_labels(
    bare, patches, base_scene, base_labels, tmp_path
):
    _, person, start_worker = bare
    worker = start_worker()
    scene = person.add_scene(base_scene, base_labels)
    slow = under_way(person, person.ok("POST", "/models", {"scene_ids": [person.add_scene(*patches)["id"]], **SLOW}))
    waiting = person.ok("POST", "/models", {"scene_ids": [scene["id"]], "preset": "gamma-window", "folds": 0})
    swapped = person.files(labels=csv_grid(tmp_path / "a.csv", halves(left=2, right=1)))
    person.done("PUT", f"/scenes/{scene['id']}/labels", {"files": swapped, "revision": 1})
    # As a service manager does.
    os.killpg(worker.process.pid, signal.SIGTERM)
    assert worker.process.wait(60) == 0
    assert [person.ok("GET", f"/jobs/{job['id']}")["status"] for job in (slow, waiting)] == ["queued"] * 2

    person.ok("POST", f"/jobs/{slow['id']}/cancel")
    start_worker()
    layer = person.classify({"id": person.ended(waiting)["model_id"]}, scene)
    assert [person.class_at(entry, *lonlat(30, 9)) for entry in (layer, scene["layers"][0])] == [1, 2]


def test_a_long_job_holds_nobody_up_and_cancel_ends_its_process(
    owner, other, server, patches, base_scene, base_labels, base_model
):
    scene = owner.add_scene(*patches)
    wait_for(lambda: not any((server.folder / "scratch").iterdir()))
    idle = set(descendants(server.process.pid)[0])
    job = under_way(owner, owner.ok("POST", "/models", {"scene_ids": [scene["id"]], **SLOW}))
    assert job["step"]
    (busy,) = set(descendants(server.process.pid)[0]) - idle
    subprocess.run(["kill", "-STOP", str(busy)], check=True)
    assert other.train(other.add_scene(base_scene, base_labels))
    assert owner.preview(image=base_scene)["image"]
    assert owner.classify(owner.add_model(base_model), owner.add_scene(base_scene))

    owner.refused(409, "DELETE", f"/jobs/{job['id']}")
    assert owner.ok("POST", f"/jobs/{job['id']}/cancel")["status"] == "cancelled"
    wait_for(lambda: busy not in descendants(server.process.pid)[0] and not any((server.folder / "scratch").iterdir()))
    assert owner.ok("GET", "/models", params={"owner": "me"})["total"] == 1
    owner.ok("DELETE", f"/jobs/{job['id']}")


def test_a_job_whose_process_dies_fails_alone(owner, server, patches, tmp_path):
    scene = owner.add_scene(*patches)
    wait_for(lambda: not any((server.folder / "scratch").iterdir()))
    idle = set(descendants(server.process.pid)[0])
    job = under_way(owner, owner.ok("POST", "/models", {"scene_ids": [scene["id"]], **SLOW}))
    subprocess.run(["kill", "-KILL", *map(str, set(descendants(server.process.pid)[0]) - idle)], check=True)
    assert "stopped without a word" in owner.ended(job)["error"]
    layer = owner.classify(owner.train(scene), scene)
    assert np.all(read_raster(owner.export(layer, "geotiff", tmp_path / "a.tif")))


def test_unsharing_stops_a_viewers_running_job(owner, other, patches):
    scene = owner.add_scene(*patches, shared=True)
    other.refused(404, "GET", labels := f"/layers/{scene['layers'][0]['id']}")
    owner.ok("PATCH", labels, {"shared": True})
    job = under_way(other, other.ok("POST", "/models", {"scene_ids": [scene["id"]], **SLOW}))
    owner.ok("PATCH", labels, {"shared": False})
    assert "made private" in other.ended(job)["error"]
    owner.ok("DELETE", f"/scenes/{scene['id']}")


def test_the_queue_has_a_limit_for_each_user(bare, base_scene):
    server, person, _ = bare
    draft = {"files": person.files(image=base_scene)}
    jobs = [person.ok("POST", "/scenes", draft) for _ in range(limits.QUEUED_JOBS)]
    assert "100 jobs" in person.refused(429, "POST", "/scenes", draft)
    with Person.joining(server) as other:
        other.ok("POST", "/scenes", {"files": other.files(image=base_scene)})
    person.ok("POST", f"/jobs/{jobs[0]['id']}/cancel")
    person.ok("POST", "/scenes", draft)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a process's memory.")
@pytest.mark.parametrize(("kind", "capped"), [("scene", True), ("train", False)])
def test_a_job_that_parses_uploads_has_a_cap_on_its_memory(tmp_path, kind, capped):
    code = f"from sarcover.workspace.jobs import child; child._settle(child.KINDS['{kind}'], '.')"
    code += f"; bytes({limits.PARSING_BYTES})"
    assert (
        "MemoryError"
        in subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True).stderr
    ) == capped
