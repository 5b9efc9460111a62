import geopandas
import numpy as np
import pytest

import sarcover as sc
from tests.samples import read_raster


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    return sc.simulate_city(tmp_path_factory.mktemp("city"), size=600)


def test_two_sensors_see_the_same_town(city):
    fine, coarse = sc.read_scene(city.fine), sc.read_scene(city.coarse)
    assert (fine.raster.names, fine.radar_band, fine.grid.shape) == (["VV"], "X", (600, 600))
    assert (coarse.raster.names, coarse.radar_band, coarse.grid.shape) == (["VV", "VH"], "C", (150, 150))
    assert fine.grid.bounds() == coarse.grid.bounds()
    assert all(scene.raster.tags["simulated"] for scene in (fine, coarse))


def test_classes_look_as_they_should(city):
    scene = sc.read_scene(city.fine)
    classes, power = sc.read_labels(city.labels, scene, legend="urban-atlas-7").to_numpy(), scene.to_numpy()[0]
    high, medium, low, roads, _, vegetation, water = (np.mean(power[classes == id]) for id in range(1, 8))
    assert high > medium > low > vegetation > water
    assert np.median(power[classes == 7]) < np.median(power[classes == 4]) < roads
    assert (power > 5).any()


@pytest.mark.parametrize(("seed", "size"), [(0, 64), (1, 256), (2, 256), (3, 333)])
def test_parcels_are_valid_and_cover_the_town_once(tmp_path, seed, size):
    parcels = geopandas.read_file(sc.simulate_city(tmp_path, seed, size).labels)
    assert parcels.is_valid.all()
    assert parcels.area.sum() == pytest.approx((2.5 * size) ** 2, rel=1e-4)
    assert parcels.union_all().area == pytest.approx((2.5 * size) ** 2, rel=1e-4)
    assert len({sc.read_legend("urban-atlas-7").codes[int(code)] for code in parcels["code_2018"]}) == 7


def test_the_seed_alone_decides_the_town(cli, tmp_path):
    for name, options in {"a": [], "b": ["--workers", 1, "--block-size", 50], "c": ["--seed", 1]}.items():
        assert cli("simulate", "city", "-o", tmp_path / name, "--size", 200, *options)["simulated"]
    for file in "fine.tif", "coarse.tif":
        first, same, other = (read_raster(tmp_path / name / file) for name in "abc")
        assert np.array_equal(first, same)
        assert not np.array_equal(first, other)


def test_speckle_has_the_looks_asked_for(tmp_path):
    power = read_raster(sc.simulate_city(tmp_path, size=700, looks=6).fine)
    assert sc.read_scene(power).bands[0].looks == pytest.approx(6, rel=0.35)
