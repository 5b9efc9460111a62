"""A map against labels that spell their classes in another way."""

import numpy as np
import pytest

import sarcover as sc
from tests.labels.helpers import GRID, said, saved, stripe_polygons, stripes, text_file
from tests.samples import half_polygons, halves, write_raster


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(classes, labels, *options, refused=False):
        classes.write(tmp_path / "map.tif", overwrite=True)
        if isinstance(labels, np.ndarray):
            path = write_raster(tmp_path / "labels.tif", labels.astype("i4"))
        else:
            path = saved(labels, tmp_path / "labels.gpkg")
        return (cli.refuses if refused else cli)("evaluate", tmp_path / "map.tif", "--labels", path, *options)

    return run


def recalls(result):
    return {entry["name"]: entry["recall"] for entry in result["classes"] if entry["recall"] is not None}


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (stripes(11100, 50000, 50000, 50000), ()),
        (stripes(11100, 50000, 50000, 50000), ("--legend", "urban-atlas-7")),
        (stripes(1, 7, 7, 7), ()),
        (stripe_polygons(code_2018=["11100", "50000", "50000", "50000"], class_2018=list("abbb")), ()),
        (stripe_polygons(cover=["high density", "WATER", "water", "water"]), ()),
    ],
)
def test_labels_in_raw_codes_ids_or_names(evaluate, labels, options):
    result = evaluate(sc.read_labels(stripes(11100, 50000), GRID, legend="urban-atlas-7"), labels, *options)
    assert result["overall_accuracy"] == 0.75
    assert recalls(result) == pytest.approx({"High density": 1, "Water": 2 / 3}, abs=1e-4)


def test_raw_codes_that_were_read_before_the_map():
    classes = sc.read_labels(stripes(11100, 50000), GRID, legend="urban-atlas-7")
    report = sc.evaluate(classes, sc.read_labels(stripes(11100, 50000, 50000, 50000), GRID))
    assert report.to_json()["overall_accuracy"] == 0.75


def test_a_map_of_seven_classes_is_judged_in_five(evaluate):
    classes = sc.read_labels(stripes(11100, 12210), GRID, legend="urban-atlas-7")
    result = evaluate(classes, stripes(11240, 12220), "--legend", "urban-atlas-5")
    assert recalls(result) == {"Urban fabric": 1, "Roads": 1}


@pytest.mark.parametrize("fields", [{"cover": ["Water", "crop"]}, {"code": [1, 2], "name": ["Water", "crop"]}])
def test_text_classes_are_compared_by_name(evaluate, fields):
    result = evaluate(sc.read_labels(half_polygons(cover=["water", "town"]), GRID), half_polygons(**fields))
    assert recalls(result) == {"water": 1, "crop": 0}


def test_numbers_among_text_keep_their_ids(evaluate):
    classes = sc.read_labels(half_polygons(code=[5, 6], name=["Water", "Town"]), GRID)
    assert recalls(evaluate(classes, half_polygons(cover=["5", "town"]))) == {"Water": 1, "Town": 1}


def test_ids_with_other_names_are_noted(evaluate):
    classes = sc.read_labels(half_polygons(code=[1, 2], name=["a", "b"]), GRID)
    result = evaluate(classes, half_polygons(code=[1, 2], name=["a", "c"]))
    assert result["overall_accuracy"] == 1
    assert said(result["notes"], "2 ('b', 'c')", "compared by id")


@pytest.mark.parametrize("values", [["water", "town"], ["water", "water"], [10, 20]])
def test_no_class_in_common_is_refused(evaluate, values):
    assert "none in common" in evaluate(sc.read_labels(halves(), GRID), half_polygons(cover=values), refused=True)


def test_values_from_either_side_of_a_mapping_are_not_guessed(evaluate, tmp_path):
    legend = text_file(tmp_path / "swap.csv", "from,to\n1,2\n2,1\n")
    classes = sc.read_labels(halves(), GRID, legend=legend)
    assert "before or after" in evaluate(classes, halves(), refused=True)
    assert evaluate(classes, halves(), "--legend", legend)["overall_accuracy"] == 1
    assert evaluate(classes, halves(), "--legend", "none")["overall_accuracy"] == 0


def test_zero_in_labels_follows_the_map(evaluate):
    result = evaluate(sc.read_labels(stripes(0, 1), GRID, unlabelled="none"), stripes(0, 1, 1, 1))
    assert result["confusion"] == [[1024, 0], [1024, 2048]]
    assert said(result["notes"], "0 was taken as a class")
    assert evaluate(sc.read_labels(halves(), GRID), stripes(0, 1, 2, 2))["confusion"] == [[1024, 0], [0, 2048]]


def test_missing_map_pixels_lower_the_coverage_only():
    result = sc.evaluate(np.ma.masked_equal(stripes(9, 1, 2, 2), 9), halves()).to_json()
    assert (result["overall_accuracy"], result["coverage"]) == (1, 0.75)
