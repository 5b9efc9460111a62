"""Designing and drawing a sample."""

import geopandas
import numpy as np
import pytest
from scipy.stats import chisquare

import sarcover as sc
from sarcover.assess.areas.keys import Key
from sarcover.rasters.trust import BANDS, MISSING, Doubt
from tests.areas.grounds import answered, as_map, column, truth_and_map
from tests.samples import CRS, pixel_box, write_raster


def classes_at(sample, ids):
    return ids[sample.rows.astype(int), sample.cols.astype(int)]


@pytest.mark.parametrize("of_class", [None, "water"])
def test_the_wanted_precision_is_about_what_comes_out(ground, of_class):
    sample = sc.sample(ground.map, precision="10%" if of_class else 0.025, of_class=of_class, accuracy="78%")
    found = sc.estimate(ground.map, answered(sample, ground.truth))
    water = found.classes[0]
    reached = water["area_ci95_ha"] / water["mapped_ha"] / 0.1 if of_class else max(column(found, "share_ci95")) / 0.025
    assert 0.8 < reached < 1.15


def test_points_minimum_and_tiny_strata():
    ids = np.full((100, 100), 3, np.uint8)
    ids[:5], ids[50, :3] = 2, 1
    counts = np.bincount(classes_at(sc.sample(as_map(ids), points=301, minimum=40), ids))
    assert counts.tolist() == [0, 3, 40, 258]
    assert np.bincount(classes_at(sc.sample(as_map(ids)), ids))[2] == 50
    assert len(sc.sample(as_map(np.tile(np.uint8([1, 2, 3]), (9, 9))), points=100)) == 100
    assert len(sc.sample(as_map(ids[:4, :4]))) == 16


def test_every_pixel_of_a_stratum_is_as_likely_across_tiles():
    ids = np.ones((600, 700), np.uint8)
    ids[(rows := np.arange(0, 600, 20))[:, None], (cols := np.array([0, 1, 2, 511, 512, 699]))] = 2
    mapped, hits = as_map(ids).cached(), np.zeros(ids.shape, int)
    for seed in range(40):
        sample = sc.sample(mapped, points=120, minimum=60, seed=seed)
        np.add.at(hits, (sample.rows.astype(int), sample.cols.astype(int)), 1)
    own = hits[np.ix_(rows, cols)]
    assert own.sum() == 40 * 60
    assert own.min() > 0
    assert min(chisquare(own.sum(0)).pvalue, chisquare(own.sum(1)).pvalue) > 0.01


def test_only_the_seed_changes_the_file(cli, tmp_path):
    path = write_raster(tmp_path / "map.tif", truth_and_map(600)[1])
    runs = {"a": [], "b": ["--workers", 1, "--block-size", 37], "c": ["--seed", 1]}
    for name, options in runs.items():
        cli("sample", path, "-o", tmp_path / f"{name}.csv", *options)
    a, b, c = ((tmp_path / f"{name}.csv").read_text() for name in runs)
    assert a == b != c


def test_the_file_does_not_show_the_maps_classes(cli, ground, tmp_path):
    planned = cli("sample", ground.path, "-o", tmp_path / "points.gpkg")
    points = geopandas.read_file(tmp_path / "points.gpkg")
    assert list(points.columns) == ["point", "class", "key", "geometry"]
    assert points["class"].isna().all()
    assert len(points) == planned["points"] == sum(own["points"] for own in planned["strata"])
    strata = np.array([Key.parse(key).stratum for key in points["key"]])
    by_chance = ((np.bincount(strata) / len(strata)) ** 2).sum()
    for order in np.arange(len(points)), np.argsort(points["key"]):
        assert np.mean(np.diff(strata[order]) == 0) == pytest.approx(by_chance, abs=0.07)
    assert min(len(set(letters)) for letters in list(zip(*points["key"][strata == 0], strict=True))[2:]) > 20


def test_an_area(cli, ground, tmp_path):
    geopandas.GeoSeries([pixel_box(0, 0, 120, 30)], crs=CRS).to_crs(4326).to_file(park := tmp_path / "park.geojson")
    sample = sc.sample(ground.path, park, points=200)
    assert sample.cols.max() < 30
    answered(sample, ground.truth).to_file(points := tmp_path / "points.gpkg")
    alone, told = (cli("evaluate", ground.path, "--sample", points, *more) for more in ([], ["--test-area", park]))
    assert alone["area_ha"] == pytest.approx(36, rel=2e-3)
    assert column(alone, "area_ha") == pytest.approx(column(told, "area_ha"), rel=1e-6)
    assert "the ground on which the sample was drawn" in alone["covers"]
    assert "inside park.geojson" in told["covers"]
    assert column(alone, "mapped_ha") == [None] * 3


def test_uncertain_ground_is_a_stratum_only_with_the_trust_raster(cli, tmp_path):
    """All the water is where the model was unsure. A strip of the scene is missing."""
    truth = np.repeat(np.uint8([1, 2, 3, 0]), 30 * 120).reshape(120, 120)
    as_map(np.where(truth == 1, 0, truth)).write(path := tmp_path / "map.tif")
    doubts = np.choose(truth, [MISSING, Doubt.UNCERTAIN, 0, 0]).astype(np.uint8)
    trust = write_raster(tmp_path / "trust.tif", np.stack([doubts, doubts]), BANDS)
    without = sc.estimate(path, answered(sc.sample(path), truth))
    assert without.classes[0]["area_ha"] == 0
    assert "covers 72.1 ha" in without.covers
    assert "leaves out 72.1 ha that are missing or uncertain" in without.covers

    planned = cli("sample", path, "--trust", trust, "-o", tmp_path / "points.gpkg")
    assert planned["strata"][-1]["name"] == "Left uncertain"
    points = answered(sc.sample(path, trust=trust), truth)
    for given in trust, None:
        found = sc.estimate(path, points, trust=given)
        assert column(found, "area_ha") == pytest.approx([36] * 3, rel=2e-3)
        assert found.overall_accuracy == 1 > found.coverage
        assert ("36.0 ha that its model left uncertain" if given else "36.0 ha of it have no class") in found.covers


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--precision", "5"], "add the sign, as in 5%"),
        (["--precision", "0.1%"], "the limit is 20,000"),
        (["--precision", "5%", "--points", 100], "Give one of them"),
        (["--points", 100, "--minimum", 50], "need 150 points, not 100"),
        (["--points", 10**9], "20000"),
        (["--of-class", "Sea"], "no class 'Sea'. Its classes: Water, Town, Field"),
        (["--accuracy", "Sea=0.9"], "no class 'Sea'"),
        (["--accuracy", "good"], "should be a share"),
    ],
)
def test_a_plan_that_cannot_work(cli, tmp_path, options, cause):
    as_map(truth_and_map(240)[1]).write(tmp_path / "map.tif")
    assert cause in cli.refuses("sample", tmp_path / "map.tif", "-o", tmp_path / "points.gpkg", *options)
    assert not (tmp_path / "points.gpkg").exists()


def test_answers_are_never_overwritten_and_an_empty_map_is_refused(cli, ground, tmp_path):
    (points := tmp_path / "points.csv").write_text("a day's work")
    assert "exists" in cli.refuses("sample", ground.path, "-o", points)
    assert "is also an input" in cli.refuses("evaluate", ground.path, "--sample", points, "-o", points, "--overwrite")
    assert points.read_text() == "a day's work"
    as_map(np.pad(np.uint8([[1]]), (0, 9))).write(tmp_path / "map.tif")
    geopandas.GeoSeries([pixel_box(5, 5, 9, 9)], crs=CRS).to_file(area := tmp_path / "corner.gpkg")
    refusal = cli.refuses("sample", tmp_path / "map.tif", "--area", area, "-o", tmp_path / "new.gpkg")
    assert "no pixel a class inside corner.gpkg" in refusal
