import socket
import sqlite3
from contextlib import closing

import pytest

from tests.web.client import Person, tile_of
from tests.web.places import lonlat
from tests.web.server import Server

PASSWORD = "a long password"


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """A server whose administrator was made through its link."""
    with (
        Server(tmp_path_factory.mktemp("accounts") / "workspace", "--no-worker") as server,
        Person(server.url) as admin,
    ):
        assert admin.ok("GET", "/auth/session")["needs_setup"]
        admin.refused(409, "POST", "/auth/request", {"name": "early", "password": PASSWORD})
        form = {"name": "Chief", "password": PASSWORD}
        admin.refused(403, "POST", "/auth/setup", form | {"secret": "guess"})
        server.form = form | {"secret": server.link.rpartition("/")[2]}
        server.admin = admin.greeted(admin.ok("POST", "/auth/setup", server.form))
        yield server


def signed_in(server, name, password=PASSWORD):
    person = Person(server.url)
    return person.greeted(person.ok("POST", "/auth/sign-in", {"name": name, "password": password}))


def approved(server, name):
    Person(server.url).ok("POST", "/auth/request", {"name": name, "password": PASSWORD})
    (user,) = (user for user in server.admin.ok("GET", "/users") if user["name"] == name)
    server.admin.ok("PATCH", f"/users/{user['id']}", {"status": "active"})
    return signed_in(server, name)


def holding(person, scope="full"):
    token = person.ok("POST", "/account/tokens", {"name": "a program", "scope": scope})
    return token, Person(person.base_url, headers={"authorization": f"Bearer {token['secret']}"})


def test_the_first_link_makes_one_administrator_and_only_digests_are_kept(fresh):
    assert fresh.url.startswith("http://127.0.0.1:")
    assert fresh.admin.user["role"] == "admin"
    Person(fresh.url).refused(403, "POST", "/auth/setup", fresh.form | {"name": "Second"})
    token, _ = holding(fresh.admin)
    with closing(sqlite3.connect(fresh.folder / "catalogue.sqlite")) as db:
        dump = "\n".join(db.iterdump())
    assert "$argon2id$" in dump
    assert not any(secret in dump for secret in (PASSWORD, token["secret"], *fresh.admin.cookies.values()))
    assert fresh.folder.stat().st_mode & 0o077 == 0
    with Server(fresh.folder, "--no-worker") as again:
        assert again.link is None


def test_a_new_user_waits_and_cannot_choose_a_role(fresh):
    form, visitor = {"name": "Ranger", "password": PASSWORD}, Person(fresh.url)
    visitor.refused(422, "POST", "/auth/request", form | {"role": "admin"})
    assert "short" not in visitor.refused(422, "POST", "/auth/request", form | {"password": "short"})
    visitor.ok("POST", "/auth/request", form)
    assert "taken" in visitor.refused(409, "POST", "/auth/request", form | {"name": " RANGER "})
    assert "waiting" in visitor.refused(403, "POST", "/auth/sign-in", form)
    waiting = fresh.admin.ok("GET", "/users")[0]
    assert (waiting["name"], waiting["status"], waiting["role"]) == ("Ranger", "waiting", "member")
    fresh.admin.ok("PATCH", f"/users/{waiting['id']}", {"status": "active"})
    ranger = signed_in(fresh, "ranger ")
    ranger.refused(403, "PATCH", f"/users/{waiting['id']}", {"role": "admin"})
    ranger.refused(403, "GET", "/users")
    fresh.admin.refused(403, "PATCH", f"/users/{fresh.admin.user['id']}", {"role": "member"})
    fresh.admin.ok("PATCH", f"/users/{waiting['id']}", {"role": "admin"})
    assert ranger.ok("GET", "/users")


def test_a_request_can_be_declined_but_an_account_cannot(fresh):
    Person(fresh.url).ok("POST", "/auth/request", {"name": "Unknown", "password": PASSWORD})
    fresh.admin.ok("DELETE", f"/users/{fresh.admin.ok('GET', '/users')[0]['id']}")
    fresh.admin.refused(409, "DELETE", f"/users/{approved(fresh, 'Unknown').user['id']}")


def test_a_disabled_account_loses_cookie_and_token_at_once_and_for_good(fresh):
    person = approved(fresh, "Leaver")
    _, program = holding(person)
    for status, expected in ("active", 200), ("disabled", 401), ("active", 401):
        fresh.admin.ok("PATCH", f"/users/{person.user['id']}", {"status": status})
        assert [client.api("GET", "/scenes").status_code for client in (person, program)] == [expected] * 2
    assert signed_in(fresh, "Leaver").ok("GET", "/scenes")["total"] == 0


def test_a_reset_ends_all_ways_in_and_its_link_works_once(fresh):
    person = approved(fresh, "Forgetful")
    _, program = holding(person)
    secret = fresh.admin.ok("POST", f"/users/{person.user['id']}/reset")["path"].rpartition("/")[2]
    assert [client.api("GET", "/scenes").status_code for client in (person, program)] == [401, 401]
    person.refused(401, "POST", "/auth/sign-in", {"name": "Forgetful", "password": PASSWORD})
    person.refused(401, "POST", "/auth/sign-in", {"name": "Forgetful", "password": ""})
    assert person.api("GET", f"/auth/enter/{secret}").headers["location"] == "/#/sign-in?expired"
    person.ok("POST", "/auth/reset", {"secret": secret, "password": "another password"})
    person.refused(403, "POST", "/auth/reset", {"secret": secret, "password": "a third password"})
    assert signed_in(fresh, "Forgetful", "another password").user["name"] == "Forgetful"


def test_the_operator_can_let_a_user_back_in(fresh, cli):
    approved(fresh, "Locked out")
    assert "no user" in cli.refuses("admin", "reset", "Nobody", "--workspace", fresh.folder)
    secret = cli("admin", "reset", "locked OUT", "--workspace", fresh.folder)["path"].rpartition("/")[2]
    Person(fresh.url).ok("POST", "/auth/reset", {"secret": secret, "password": "another password"})
    assert {"name": "Locked out", "role": "member", "status": "active"} in cli(
        "admin", "users", "--workspace", fresh.folder
    )["users"]


def test_changing_the_password_signs_other_browsers_out(fresh):
    here = approved(fresh, "Careful")
    there = signed_in(fresh, "Careful")
    here.refused(403, "PUT", "/account/password", {"current": "a wrong one", "password": "another password"})
    here.greeted(here.ok("PUT", "/account/password", {"current": PASSWORD, "password": "another password"}))
    assert [client.api("GET", "/scenes").status_code for client in (here, there)] == [200, 401]
    cookies = dict(here.cookies)
    here.ok("POST", "/auth/sign-out")
    Person(fresh.url, cookies=cookies).refused(401, "GET", "/scenes")


def test_guessing_is_limited_and_an_unknown_name_looks_like_a_wrong_password(fresh):
    approved(fresh, "Target")
    guesser = Person(fresh.url)
    unknown = guesser.refused(401, "POST", "/auth/sign-in", {"name": "Nobody", "password": "guess"})
    for _ in range(8):
        assert guesser.refused(401, "POST", "/auth/sign-in", {"name": "Target", "password": "guess"}) == unknown
    guesser.refused(429, "POST", "/auth/sign-in", {"name": "target", "password": PASSWORD})
    assert signed_in(fresh, "Chief").user["role"] == "admin"


def test_the_cookie_is_closed_to_scripts_and_changes_need_proof(fresh):
    person = Person(fresh.url)
    form = {"name": "Chief", "password": PASSWORD}
    person.refused(403, "POST", "/auth/sign-in", form, headers={"sec-fetch-site": "cross-site"})
    response = person.api("POST", "/auth/sign-in", form, headers={"sec-fetch-site": "same-origin"})
    assert {"httponly", "samesite=lax"} <= set(response.headers["set-cookie"].lower().split("; "))
    for proof in {}, {"x-csrf-token": fresh.admin.headers["x-csrf-token"]}:
        person.refused(403, "POST", "/account/tokens", {"name": "a"}, headers=proof)
    person.greeted(response.json()).ok("POST", "/account/tokens", {"name": "a"})


def test_tokens_can_be_revoked_and_a_tile_token_opens_only_tiles(owner, base_scene):
    scene = owner.add_scene(base_scene)
    tile, nobody = scene["tiles"].format(**tile_of(*lonlat(9, 9), 14)[0]), Person(owner.base_url)
    (full, program), (narrow, viewer) = holding(owner), holding(owner, "tiles")
    assert program.ok("PATCH", f"/scenes/{scene['id']}", {"name": "By a program"})["name"] == "By a program"
    program.refused(403, "POST", "/account/tokens", {"name": "another"})
    viewer.refused(401, "GET", "/scenes")
    assert nobody.ok("GET", f"{tile}&token={narrow['secret']}").startswith(b"\x89PNG")
    nobody.refused(401, "GET", f"{scene['picture']}&token={narrow['secret']}")
    nobody.refused(401, "GET", f"{tile}&token={full['secret']}")
    for token in full, narrow:
        owner.ok("DELETE", f"/account/tokens/{token['id']}")
    program.refused(401, "GET", "/scenes")
    nobody.refused(401, "GET", f"{tile}&token={narrow['secret']}")


def test_the_operators_addresses_reach_the_policy_and_other_names_are_refused(tmp_path):
    options = "--base-map", "https://mt{0-3}.tiles.invalid/vt?x={x}&y={y}&z={z}", "--url", "https://maps.invalid"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        Server(tmp_path / "w", "--no-worker", "--port", port, *options) as server,
        Person(f"http://127.0.0.1:{port}") as person,
    ):
        assert server.link.startswith("https://maps.invalid/#/setup/")
        form = {"name": "a", "password": PASSWORD, "secret": server.link.rpartition("/")[2]}
        person.refused(421, "POST", "/auth/setup", form, headers={"host": "rebound.invalid"})
        response = person.api("POST", "/auth/setup", form, headers={"host": "maps.invalid"})
        assert "Secure" in response.headers["set-cookie"]
        assert (
            "default-src 'self'; img-src 'self' data: blob: https://*.tiles.invalid;"
            in response.headers["content-security-policy"]
        )


def test_bad_settings_are_refused_before_a_workspace_is_made(cli, tmp_path):
    serve = "serve", "--workspace", tmp_path / "w"
    assert "tile address" in cli.refuses(*serve, "--base-map", "https://a.invalid; script-src *")
    assert "no path" in cli.refuses(*serve, "--url", "https://a.invalid/maps")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cli.refuses(*serve, "--port", taken.getsockname()[1])
    assert "no workspace" in cli.refuses("worker", "--workspace", tmp_path / "w")
    assert not (tmp_path / "w").exists()
    (tmp_path / "store").mkdir()
    assert "holds other files" in cli.refuses("serve", "--workspace", tmp_path, "--port", 0)
