import hashlib
import os
import socket
from urllib.parse import urlsplit

from sarcover.workspace import limits
from tests.web.client import Person, wait_for
from tests.web.server import Server

CONTENT = os.urandom(5 * 2**20)


def begin(person, content=CONTENT, **form):
    form = {"name": "a.tif", "size": len(content), "sha256": hashlib.sha256(content).hexdigest()} | form
    return person.ok("POST", "/uploads", form)["id"]


def send(person, id, offset, content):
    return person.api("PATCH", f"/uploads/{id}", content=content, headers={"upload-offset": str(offset)})


def offset_of(person, id):
    return int(person.api("HEAD", f"/uploads/{id}").headers["upload-offset"])


def half_sent(person, server, id, offset, size):
    """An open connection that has promised the rest of the file, and has sent `size` bytes of it."""
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
    request = person.build_request("PATCH", "/")
    headers = {**request.headers, "upload-offset": offset, "content-length": len(CONTENT) - offset}
    lines = [f"PATCH /api/uploads/{id} HTTP/1.1", *(f"{key}: {value}" for key, value in headers.items()), "", ""]
    connection.sendall("\r\n".join(lines).encode() + CONTENT[offset : offset + size])
    stored = server.folder / "uploads" / f"{id}.tif"
    wait_for(lambda: stored.exists() and stored.stat().st_size > offset)
    return connection


def test_an_upload_resumes_after_the_server_is_killed(tmp_path):
    with Server(tmp_path / "w", "--no-worker") as first, Person.joining(first) as person:
        id = begin(person, modified="noon")
        assert send(person, id, 0, CONTENT[:1000]).json()["offset"] == 1000
        with half_sent(person, first, id, 1000, 3 * 2**20):
            first.kill()
        # What was never acknowledged may be torn.
        with (stored := tmp_path / "w" / "uploads" / f"{id}.tif").open("r+b") as file:
            file.seek(2000)
            file.write(b"torn")
        with Server(tmp_path / "w", "--no-worker") as second:
            person.base_url = second.url
            assert begin(person, modified="noon") == id != begin(person, modified="night")
            assert offset_of(person, id) == 1000
            assert send(person, id, 1000, CONTENT[1000:]).json()["offset"] == len(CONTENT)
    assert hashlib.sha256(stored.read_bytes()).digest() == hashlib.sha256(CONTENT).digest()


def test_one_sender_at_a_time_and_a_dropped_connection_keeps_what_arrived(owner, server):
    id = begin(owner)
    with half_sent(owner, server, id, 0, 2 * 2**20):
        assert "being sent already" in send(owner, id, 0, b"other").json()["detail"]
    kept = wait_for(lambda: offset_of(owner, id))
    assert 2**20 <= kept <= 2 * 2**20
    assert wait_for(lambda: "have arrived" in send(owner, id, 0, b"again").text)
    assert send(owner, id, kept, CONTENT[kept:]).json()["offset"] == len(CONTENT)


def test_damage_and_excess_are_refused(owner):
    id = begin(owner, b"12345")
    assert send(owner, id, 0, b"123456").status_code == 413
    assert send(owner, id, 0, b"123").status_code == 200
    assert "not all arrived" in owner.refused(409, "POST", "/scenes", {"files": {"image": id}})
    assert "checksum" in send(owner, id, 3, b"xx").json()["detail"]
    assert owner.api("HEAD", f"/uploads/{id}").status_code == 404


def test_limits_are_stated_before_a_byte_is_sent(owner):
    assert "limit is 16 GB" in owner.refused(
        413, "POST", "/uploads", {"name": "a.zip", "size": limits.UPLOAD_BYTES + 1}
    )
    owner.refused(422, "POST", "/uploads", {"name": "a.zip", "size": 10**400, "modified": "noon"})
    assert "empty" in owner.refused(422, "POST", "/uploads", {"name": "a.zip", "size": 0})
    assert owner.ok("POST", "/uploads", {"name": "a.zip", "size": 2**28})["offset"] == 0
    headers = {"content-type": "application/json"}
    for body in b" " * (limits.BODY_BYTES + 1), iter([b" " * 2**20] * 17):
        assert owner.post("/api/zones", content=body, headers=headers).status_code == 413
    assert owner.post("/api/auth/sign-in", content=b" " * 20_000, headers=headers).status_code == 413


def test_the_server_names_the_files_and_clears_them_away(owner, server, base_scene):
    name = "../../escaped/..\\scene.TIF"
    id = owner.upload(base_scene, name)
    assert (server.folder / "uploads" / f"{id}.tif").read_bytes() == base_scene.read_bytes()
    owner.done("POST", "/scenes", {"files": {"image": id}})
    assert not list(server.folder.parent.parent.rglob("escaped"))
    wait_for(lambda: not list(server.folder.glob(f"uploads/{id}*")))
    assert "Zip a shapefile" in owner.refused(
        422, "POST", "/zones/imports", {"upload_id": owner.upload(base_scene, "a.shp")}
    )
