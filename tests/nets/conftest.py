import pytest

import sarcover as sc
from tests.nets.tiny import TINY
from tests.samples import patchwork


@pytest.fixture(autouse=True)
def one_core():
    """Torch's threads wait for one another, which is ruinous while other tests take the cores."""
    with sc.running(workers=1):
        yield


@pytest.fixture(scope="session")
def unet(deep):
    with sc.running(workers=1):
        return sc.Model.preset("unet", **TINY | {"epochs": 10}).fit(*patchwork(192))
