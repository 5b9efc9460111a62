import os
import resource
import sqlite3
import zipfile
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import update

from sarcover.workspace import sweep
from sarcover.workspace.home import Workspace
from sarcover.workspace.tables import Job, Row, Upload, now
from tests.samples import base_power, patchwork, read_raster, write_raster
from tests.web.client import Person, wait_for
from tests.web.easel import Easel
from tests.web.places import lonlat
from tests.web.server import Server
from tests.web.test_jobs import under_way

FIXTURES = Path(__file__).parent / "fixtures"
PASSWORD = "the fixture's password"


def test_the_migrations_make_the_tables_that_the_code_expects(tmp_path):
    with closing(Workspace(tmp_path / "w", create=True)) as home, home.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []
        assert [
            connection.exec_driver_sql(f"PRAGMA {name}").scalar()
            for name in ("journal_mode", "foreign_keys", "synchronous")
        ] == ["wal", 1, 2]


@contextmanager
def restored(cli, folder, number):
    """Never remake a released fixture. Add a migration, and a fixture of the new format."""
    cli("admin", "restore", FIXTURES / f"format-{number}.zip", "--workspace", folder / "w")
    with Server(folder / "w") as server, Person(server.url) as person:
        yield person.greeted(person.ok("POST", "/auth/sign-in", {"name": "officer", "password": PASSWORD}))


def test_format_3_opens_whole(cli, tmp_path):
    with restored(cli, tmp_path, 3) as person:
        (watch,), (sample,), (trial,) = (person.ok("GET", f"/{kind}") for kind in ("watches", "samples", "experiments"))
        (change,), spring = person.ok("GET", "/changes")["items"], person.ok("GET", "/scenes")["items"][1]
        (patch,) = person.ok("GET", f"/changes/{change['id']}/patches")["items"]
        assert (change["watch_id"], patch["decision"], patch["pixels"]) == (watch["id"], "confirmed", 674)
        assert person.image(person.ok("GET", f"/changes/{change['id']}")["picture"]).any()
        stored_map = spring["layers"][0]
        assert stored_map["trust"]["calibrated"]
        assert person.colour_at(stored_map["trust"]["views"][0], *lonlat(9, 20), 16)[3] == 255
        found = person.done("POST", f"/samples/{sample['id']}/estimates", {"layer_id": stored_map["id"]})["estimate"]
        assert (found["points"], found["classes"][0]["area_ha"]) == (24, pytest.approx(60.849, abs=0.001))
        best = person.ok("GET", f"/experiments/{trial['id']}")["contests"][0]["runs"][0]
        assert person.ok("GET", best["maps"][0]["error_file"]).startswith(b"II")
        assert person.done("POST", f"/experiments/{trial['id']}/models", {"run": best["number"]})["model_id"]


def test_format_2_opens_whole(cli, tmp_path):
    with restored(cli, tmp_path, 2) as person:
        (heat, stack), (model,) = (person.ok("GET", f"/{table}")["items"] for table in ("scenes", "models"))
        (zones,), (study,), stored_map = person.ok("GET", "/zones"), person.ok("GET", "/studies"), stack["layers"][0]
        assert [own["band"] for own in person.values_at(stack, *lonlat(9, 20))] == ["VV", "blue", "green", "red", "nir"]
        assert [person.colour_at(view, *lonlat(9, 20), 16)[3] for view in stack["views"]] == [255] * 3
        assert stack["sensors"][1]["alignment"] == "Moved 10.0 m east and 0.0 m north, by choice."
        old, new = (
            read_raster(person.export(layer, "likelihood", tmp_path / "a.tif"))
            for layer in (stored_map, person.classify(model, stack))
        )
        np.testing.assert_allclose(old, new, atol=1e-6)
        assert zones["fields"] == [{"name": "need", "values": ["high", "low"]}]
        assert person.ok("GET", study["report"]).startswith(b"<!doctype html>")
        again = person.study("heat", scene_id=heat["id"], inventory_id=zones["id"])
        assert again["figures"][0]["value"] == person.ok("GET", f"/studies/{study['id']}")["figures"][0]["value"]


def test_format_1_opens_whole(cli, tmp_path):
    with restored(cli, tmp_path, 1) as person:
        (drawn, scene), (model,) = (person.ok("GET", f"/{table}")["items"] for table in ("scenes", "models"))
        stored_map, labels = scene["layers"]
        assert (scene["name"], scene["date"], scene["placement"]["east_m"]) == ("Simulated halves", "2024-05-06", 100)
        assert [(entry["name"], entry["pixels"]) for entry in labels["classes"]] == [("Water", 22 * 64), ("2", 32 * 64)]
        assert person.colour_at(scene, *lonlat(30, 60), 15)[0] > 128
        assert person.ok("GET", model["report"]).startswith(b"<!doctype html>")
        old, new = (
            person.export(layer, "csv", tmp_path / "a.csv").read_text()
            for layer in (stored_map, person.classify(model, scene))
        )
        assert old == new
        assert person.hectares(stored_map, zones_id=person.ok("GET", "/zones")[0]["id"])["zones"][0]["area_ha"] > 0
        easel = Easel(person, drawn)
        ids, predicted = easel.pixels(tmp_path)
        assert (np.bincount(ids.ravel()).tolist(), predicted.sum()) == ([3948, 84, 64], 20)
        assert [len(easel.change("undo")["classes"]) for _ in range(2)] == [2, 3]
        person.place(scene)
        person.idle()
        assert [entry["pixels"] for entry in person.ok("GET", f"/layers/{labels['id']}")["classes"]] == [2048, 2048]


def test_a_backup_taken_during_a_job_restores_and_the_job_finishes(cli, tmp_path, base_scene):
    power, classes = patchwork(160)
    with Server(tmp_path / "live") as live, Person.joining(live) as person:
        scene = person.add_scene(write_raster(tmp_path / "a.tif", power), write_raster(tmp_path / "b.tif", classes))
        unused, token = person.upload(base_scene), person.ok("POST", "/account/tokens", {"name": "a"})["secret"]
        person.ok("POST", "/uploads", {"name": "unfinished.tif", "size": 9})
        job = under_way(
            person, person.ok("POST", "/models", {"scene_ids": [scene["id"]], "preset": "forest", "folds": 0})
        )
        assert "inside the workspace" in cli.refuses(
            "admin", "backup", "--workspace", live.folder, "-o", live.folder / "b.zip"
        )
        cli("admin", "backup", "--workspace", live.folder, "-o", backup := tmp_path / "backup.zip")
        picture = person.ok("GET", scene["picture"])
    assert backup.stat().st_mode & 0o077 == 0
    assert "in use" in cli.refuses("admin", "restore", backup, "--workspace", tmp_path / "live")
    (tmp_path / "live").rename(tmp_path / "gone")

    cli("admin", "restore", backup, "--workspace", tmp_path / "restored")
    with (
        Server(tmp_path / "restored") as server,
        Person(server.url, headers={"authorization": f"Bearer {token}"}) as person,
    ):
        assert person.ok("GET", f"/scenes/{scene['id']}") == scene
        assert person.ok("GET", scene["picture"]) == picture
        assert person.ended(job)["status"] == "done"
        person.done("POST", "/scenes", {"files": {"image": unused}})


@pytest.mark.parametrize("fault", ["truncated", "altered", "incomplete"])
def test_a_damaged_backup_restores_nothing(cli, tmp_path, fault):
    whole, damaged = FIXTURES / "format-1.zip", tmp_path / "damaged.zip"
    content = bytearray(whole.read_bytes())
    content[len(content) // 2] ^= 1
    damaged.write_bytes(content if fault == "altered" else content[:-100])
    if fault == "incomplete":
        with zipfile.ZipFile(whole) as archive, zipfile.ZipFile(damaged, "w") as copy:
            copy.writestr("catalogue.sqlite", archive.read("catalogue.sqlite"))
            copy.writestr("../escaped", "out")
    assert ("missing" if fault == "incomplete" else "damaged") in cli.refuses(
        "admin", "restore", damaged, "--workspace", tmp_path / "w"
    )
    assert list(tmp_path.iterdir()) == [damaged]


def test_a_newer_format_is_refused_with_advice_and_left_alone(cli, tmp_path):
    Workspace(tmp_path / "w", create=True).close()
    with closing(sqlite3.connect(catalogue := tmp_path / "w" / "catalogue.sqlite")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '99'")
    before = catalogue.read_bytes()
    for verb in ("serve", "--port", 0), ("worker",), ("admin", "users"):
        assert "Upgrade sarcover" in cli.refuses(*verb, "--workspace", tmp_path / "w")
    assert catalogue.read_bytes() == before
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.write(catalogue, catalogue.name)
    assert "Upgrade sarcover" in cli.refuses("admin", "restore", tmp_path / "b.zip", "--workspace", tmp_path / "new")


def test_a_full_disk_leaves_earlier_data_whole(tmp_path, base_scene, base_labels):
    """A limit on the size of files stands for the full disk. Uploads, jobs and the catalogue each meet it."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 * 2**20, 3 * 2**20))

    (large := tmp_path / "large.tif").write_bytes(os.urandom(4 * 2**20))
    with Server(tmp_path / "w", preexec_fn=limit) as server, Person.joining(server) as person:
        scene = person.add_scene(base_scene, base_labels)
        upload = person.ok("POST", "/uploads", {"name": "large.tif", "size": large.stat().st_size})
        assert "disk is full" in person.refused(
            507, "PATCH", f"/uploads/{upload['id']}", content=large.read_bytes(), headers={"upload-offset": "0"}
        )
        swelling = write_raster(tmp_path / "a.tif", (base_power((1200, 1200)) * 200).astype("uint8"))
        assert "disk is full" in person.failed("POST", "/scenes", {"files": person.files(image=swelling)})["error"]
        ring = [(index / 1e5, 1 / (index + 3)) for index in range(150_000)]
        assert "disk is full" in person.refused(
            507, "POST", "/zones", {"name": "a", "zones": [{"name": "a", "polygons": [[ring]]}]}
        )
        assert person.ok("GET", "/scenes")["items"] == [scene]
        server.kill()
    with Server(tmp_path / "w") as server:
        again = Person(server.url, cookies=person.cookies, headers=person.headers)
        assert (again.ok("GET", "/scenes")["items"], again.ok("GET", "/zones")) == ([scene], [])
        assert again.train(scene)
    with closing(sqlite3.connect(tmp_path / "w" / "catalogue.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_old_uploads_and_exports_are_cleared_but_not_during_a_backup(owner, server, base_scene, base_labels):
    (labels,) = owner.add_scene(base_scene, base_labels)["layers"]
    old, new = owner.upload(base_scene), owner.upload(base_scene)
    export = owner.done("POST", f"/layers/{labels['id']}/exports", {"format": "csv"})
    with closing(Workspace(server.folder)) as home:
        with sweep.lock(home):
            with home.writing() as db:
                db.execute(update(Upload).filter_by(id=old).values(touched=now() - timedelta(days=8)))
                db.execute(update(Job).filter_by(id=export["id"]).values(finished=now() - timedelta(days=2)))
                files = home.uploads / f"{old}.tif", home.store / db.get(Job, export["id"]).folder
            sweep.tidy(home)
            assert all(path.exists() for path in files)
        wait_for(lambda: sweep.tidy(home) or not any(path.exists() for path in files))
    assert [owner.api("HEAD", f"/uploads/{id}").status_code for id in (old, new)] == [404, 200]
    assert owner.class_at(labels, *lonlat(9, 9)) == 1
