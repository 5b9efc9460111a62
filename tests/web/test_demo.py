from tests.web.client import Person, wait_for
from tests.web.server import Server


def test_the_demo_serves_the_town_at_two_dates_behind_a_link_that_works_once(tmp_path):
    with Server(tmp_path, verb="demo") as server, Person(server.url) as person, Person(server.url) as second:
        assert (server.said["simulated"], (tmp_path / "map.tif").exists()) == (True, True)
        assert person.get(server.link).headers["location"] == "/"
        assert "expired" in second.get(server.link).headers["location"]
        second.refused(401, "GET", "/scenes")

        person.greeted(person.ok("GET", "/auth/session"))
        later, first = person.ok("GET", "/scenes", params={"order": "date"})["items"]
        assert [(scene["simulated"], scene["labelled"], scene["classified"]) for scene in (first, later)] == [
            (True, True, True),
            (True, False, True),
        ]
        (model,) = person.ok("GET", "/models")["items"]
        assert model["accuracy"]["overall_accuracy"] == server.said["overall_accuracy"]
        assert person.ok("GET", model["report"]) == (tmp_path / "report.html").read_bytes()
        green = [
            next(entry["pixels"] for entry in scene["layers"][0]["classes"] if entry["name"] == "Vegetation")
            for scene in (first, later)
        ]
        assert green[1] < 0.95 * green[0]
        (change,) = wait_for(lambda: person.ok("GET", "/changes")["items"])
        assert (change["flag"], change["simulated"]) == ("open", True)
        assert server.stop() == 0
