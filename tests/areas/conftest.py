from types import SimpleNamespace

import pytest

import sarcover as sc
from tests.areas.grounds import answered, as_map, truth_and_map


@pytest.fixture(scope="package")
def ground(tmp_path_factory):
    """A map of 144 ha, its truth, and 150 answered points that sarcover drew."""
    truth, ids = truth_and_map()
    (mapped := as_map(ids)).write(path := tmp_path_factory.mktemp("areas") / "map.tif")
    sample = sc.sample(path, points=150)
    points = answered(sample, truth)
    clean = sc.estimate(path, points)
    return SimpleNamespace(truth=truth, ids=ids, map=mapped, path=path, sample=sample, points=points, clean=clean)
