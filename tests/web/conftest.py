import pytest

from sarcover.simulated.settlements import simulate_settlements
from tests.web.client import Person
from tests.web.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by many tests, each of which has users of its own."""
    with Server(tmp_path_factory.mktemp("served") / "workspace") as running:
        yield running


@pytest.fixture(scope="session")
def city(tmp_path_factory):
    return simulate_settlements(tmp_path_factory.mktemp("settlements"), size=384)


@pytest.fixture
def owner(server):
    with Person.joining(server) as person:
        yield person


@pytest.fixture
def other(server):
    with Person.joining(server) as person:
        yield person
