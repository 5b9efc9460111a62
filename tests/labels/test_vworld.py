import threading
import traceback

import numpy as np
import pytest
from affine import Affine

import sarcover as sc
from sarcover.labels import vworld
from sarcover.labels.categories import read_categories, suggest
from sarcover.labels.vworld import fetch_parcels
from tests.labels.helpers import GRID, ids, stripes
from tests.labels.vworld_mock import KEY, KOREAN_GRID, error, parcel_stripes, vworld_mock
from tests.samples import base_power, read_raster, write_raster

LOTS = "74-40답", "산12 임", "3대", "501-2 도"
NUMBERS = 2, 5, 8, 14
WIDE = sc.Grid(64, 64, Affine(100, 0, 230_000, 0, -100, 420_000), "EPSG:5186")


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(vworld, "PAUSES_S", (0, 0))
    monkeypatch.delenv("SARCOVER_VWORLD_KEY", raising=False)
    with vworld_mock(parcel_stripes(*LOTS)) as mock:
        yield mock


@pytest.fixture
def scene(tmp_path):
    return write_raster(tmp_path / "scene.tif", base_power(), crs="EPSG:5186", transform=KOREAN_GRID.transform)


def refusal(grid=KOREAN_GRID, key=KEY):
    with pytest.raises(sc.SarcoverError) as caught:
        fetch_parcels(grid, key)
    assert key not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def test_the_command_labels_a_scene_and_keeps_no_trace_of_the_key(cli, service, scene, tmp_path):
    out = tmp_path / "out.tif"
    result = cli.run("labels", "vworld", "--like", scene, "--vworld-key", KEY, "--legend", "korea-4", "-o", out)
    assert np.array_equal(read_raster(out), stripes(4, 1, 2, 0))
    assert KEY not in result.output
    assert KEY.encode() not in out.read_bytes()
    assert sc.read_map(out).record("sarcover_request")["source"] == "vworld"


def test_the_key_and_its_domain_may_be_in_the_environment(cli, service, scene, tmp_path, monkeypatch):
    command = "labels", "vworld", "--like", scene, "-o", tmp_path / "out.tif"
    assert "--vworld-key" in cli.refuses(*command)
    assert not service.requests
    service.domain = "maps.example.org"
    monkeypatch.setenv("SARCOVER_VWORLD_KEY", f" {KEY}\n")
    assert "--vworld-domain" in cli.refuses(*command)
    monkeypatch.setenv("SARCOVER_VWORLD_DOMAIN", service.domain)
    cli(*command)
    assert np.array_equal(read_raster(tmp_path / "out.tif"), stripes(*NUMBERS))


def test_every_page_is_read(service):
    service.page_size = 3
    categories = read_categories(fetch_parcels(KOREAN_GRID, KEY), KOREAN_GRID)
    assert [query["page"] for query in service.requests] == ["1", "2"]
    assert np.array_equal(ids(categories), stripes(*NUMBERS))
    assert (categories.name, suggest(categories, None).scheme) == ("V-World", "Korean land categories")


@pytest.mark.parametrize(("most_km2", "requests"), [(10, 9), (2, 9 + 36)])
def test_a_wide_scene_is_fetched_in_pieces_and_each_parcel_is_kept_once(most_km2, requests):
    steps = []
    with vworld_mock(parcel_stripes(*LOTS, grid=WIDE), most_km2=most_km2) as service, sc.running(progress=steps.append):
        parcels = fetch_parcels(WIDE, KEY)
    assert len(service.requests) == requests
    assert sorted(parcels["jibun"]) == sorted(LOTS)
    assert np.array_equal(ids(sc.read_labels(parcels, WIDE)), stripes(*NUMBERS))
    assert [step.done for step in steps] == list(range(requests + 1))
    assert steps[-1].total == requests


@pytest.mark.parametrize("mishap", [503, b"<html>Maintenance</html>", error("SYSTEM_ERROR"), {"response": []}, None])
def test_a_passing_failure_is_tried_three_times(service, mishap, monkeypatch):
    monkeypatch.setattr(vworld, "TIMEOUT_S", 0.5)
    service.mishaps = [mishap] * 4
    assert "failed 3 times" in refusal()
    assert len(service.requests) == 3
    assert len(fetch_parcels(KOREAN_GRID, KEY)) == 4


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (error("OVER_REQUEST_LIMIT"), "tomorrow"),
        (error("PARAM_REQUIRED", f"key={KEY.lower()}"), "(PARAM_REQUIRED: key=…)"),
        (403, "status 403"),
        (302, "status 302"),
        ({"response": {"status": "NOT_FOUND"}}, "no parcels"),
    ],
)
def test_a_refusal_is_passed_on_at_once(service, mishap, words):
    service.mishaps = [mishap]
    assert words in refusal()
    assert len(service.requests) == 1


def test_a_wrong_key_is_not_repeated_though_the_service_repeats_it(service):
    assert "INVALID_KEY" in refusal(key="NOT+THE-KEY")


def test_splitting_ends(service):
    service.most_km2 = 0
    assert "very small area" in refusal()
    assert len(service.requests) < 10


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        (sc.Grid(64, 64), "has none"),
        (GRID, "only South Korea"),
        (sc.Grid(64, 64, Affine(1e-3, 0, 130.4, 0, -1e-3, 33.6), "EPSG:4326"), "only South Korea"),
        (sc.Grid(4000, 4000, KOREAN_GRID.transform, KOREAN_GRID.crs), "limit is 1,000"),
    ],
)
def test_a_scene_that_cannot_be_served_costs_no_request(service, grid, words):
    assert words in refusal(grid)
    assert not service.requests


def test_too_many_pages_are_refused_after_the_first(service, monkeypatch):
    monkeypatch.setattr(vworld, "MOST_REQUESTS", 3)
    service.page_size = 1
    assert "more than 3 requests" in refusal()
    assert len(service.requests) == 1


@pytest.mark.parametrize("limit", ["MOST_BYTES", "ANSWER_BYTES"])
def test_too_much_data_is_refused(service, monkeypatch, limit):
    monkeypatch.setattr(vworld, limit, 500)
    assert "more data" in refusal()


def test_cancelling_stops_the_requests(service):
    service.page_size, cancel = 1, threading.Event()
    with (
        sc.running(cancel=cancel, progress=lambda _: len(service.requests) == 2 and cancel.set()),
        pytest.raises(sc.CancelledError),
    ):
        fetch_parcels(KOREAN_GRID, KEY)
    assert len(service.requests) == 2
