import pytest

import sarcover as sc
from tests.fusion.cities import TINY, city
from tests.nets.conftest import one_core  # noqa: F401


@pytest.fixture(scope="session")
def first():
    return city(seed=1)


@pytest.fixture(scope="session")
def second():
    return city(seed=2)


@pytest.fixture(scope="session")
def late(deep, first):
    with sc.running(workers=1):
        return sc.Model.preset("fusion-late", **TINY).fit(first.stack(), first.labels())
