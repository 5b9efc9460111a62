"""What `labels` writes, read back; and several label files in one run."""

import geopandas
import numpy as np
import pytest

import sarcover as sc
from tests.labels.helpers import (
    BLANK,
    GRID,
    QUICK,
    ids,
    is_halves,
    named,
    read,
    said,
    saved,
    stripe_polygons,
    stripes,
    text_file,
)
from tests.samples import TRANSFORM, half_polygons, halves

CASES = {
    "numbers": ([3, 50000, 3, None], {}, (3, 50000, 3, BLANK)),
    "zero": ([0, 1, 0, None], {}, (0, 1, 0, BLANK)),
    "one class": ([4, None, 4, None], {}, (4, BLANK, 4, BLANK)),
    "text": (["물", "=1+1", "물", None], {}, (2, 1, 2, BLANK)),
    "atlas": ([11100, 12210, 50000, 91000], {"legend": "urban-atlas-7"}, (1, 4, 7, BLANK)),
    "worldcover": ([10, 80, 10, None], {"legend": "worldcover"}, (10, 80, 10, BLANK)),
}


@pytest.mark.parametrize("suffix", [".tif", ".csv", ".gpkg"])
@pytest.mark.parametrize("case", CASES)
def test_written_labels_read_back_the_same(cli, base_scene, tmp_path, case, suffix):
    values, options, expected = CASES[case]
    source, output = saved(stripe_polygons(code=values), tmp_path / "a.gpkg"), tmp_path / f"out{suffix}"
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    written = cli("labels", source, "--like", base_scene, *flags, "-o", output)
    for again in {}, options:
        labels = sc.read_labels(output, GRID, **again)
        assert np.array_equal(ids(labels), stripes(*expected))
        if suffix != ".csv":
            classes = {(entry["id"], entry["name"], entry["colour"]) for entry in written["classes"] if entry["pixels"]}
            assert classes <= set(labels.legend)


@pytest.mark.parametrize("suffix", [".tif", ".csv", ".gpkg"])
def test_written_presence_reads_back_the_same(tmp_path, suffix):
    sc.read_labels(half_polygons()[1:], GRID, presence=True).write(tmp_path / f"a{suffix}")
    assert is_halves(read(tmp_path / f"a{suffix}", presence=True), 0, 1)


@pytest.mark.parametrize("suffix", [".tif", ".gpkg"])
def test_a_mapping_is_not_applied_twice(tmp_path, suffix):
    legend = text_file(tmp_path / "swap.csv", "from,to,name\n1,2,Water\n2,1,Town\n")
    sc.read_labels(halves(), GRID, legend=legend).write(tmp_path / f"a{suffix}")
    assert is_halves(read(tmp_path / f"a{suffix}", legend=legend), 2, 1)


@pytest.mark.parametrize("suffix", [".tif", ".gpkg"])
def test_seven_urban_classes_merge_into_five_but_not_back(tmp_path, suffix):
    for count in 7, 5:
        sc.read_labels(stripes(11210, 12210), GRID, legend=f"urban-atlas-{count}").write(tmp_path / f"{count}{suffix}")
    assert is_halves(read(tmp_path / f"7{suffix}", legend="urban-atlas-5"), 1, 2)
    with pytest.raises(sc.LabelError, match="would have to split"):
        read(tmp_path / f"5{suffix}", legend="urban-atlas-7")


def test_polygons_join_across_tiles(tmp_path):
    grid, array = sc.Grid(8, 1100, TRANSFORM, GRID.crs), halves((8, 1100))
    sc.read_labels(array, grid).write(tmp_path / "a.gpkg")
    assert geopandas.read_file(tmp_path / "a.gpkg").area.tolist() == [440_000, 440_000]


def test_text_has_the_same_ids_in_any_order_of_files():
    first, second = half_polygons(cover=["water", "town"]), half_polygons(label=["Water ", "crop"])
    for files in [first, second], [second, first]:
        maps = sc.read_labels(files, GRID)
        assert [name.lower() for name in maps[0].legend.names] == ["crop", "town", "water"]
        assert len({entry.colour for entry in maps[0].legend}) == 3
        assert [ids(labels)[0, [0, 63]].tolist() for labels in maps] == [[3, 2 if f is first else 1] for f in files]


def test_text_joins_numbered_classes_by_name():
    maps = sc.read_labels(
        [half_polygons(cover=["water", "crop"]), half_polygons(code=[1, 8], name=["Town", "Water"])], GRID
    )
    assert named(maps[0]) == {1: "Town", 2: "crop", 8: "Water"}
    assert is_halves(ids(maps[0]), 8, 2)


def test_rasters_written_from_different_texts_join_by_name(cli, base_scene, tmp_path):
    pairs = []
    for name, classes in ("a.tif", ["water", "town"]), ("b.tif", ["water", "wood"]):
        sc.read_labels(half_polygons(cover=classes), GRID).write(tmp_path / name)
        pairs += ["--scene", base_scene, "--labels", tmp_path / name]
    model = cli("train", *pairs, *QUICK, "-o", tmp_path / "m")["model"]
    assert [entry["name"] for entry in model["classes"]] == ["town", "water", "wood"]
    assert model["labelled_pixels"] == [2048, 4096, 2048]


def test_files_that_name_an_id_differently_are_noted(notes):
    sc.read_labels([half_polygons(code=[1, 2], name=names) for names in (["a", "b"], ["A", "c"])], GRID)
    assert said(notes, "differently: 2 ('b', 'c').")


def test_scenes_and_files_must_pair_up():
    with pytest.raises(sc.SettingError, match="3 scenes and 2 label files"):
        sc.read_labels([halves()] * 2, [GRID] * 3)


def test_a_map_that_was_read_can_be_written_again(tmp_path):
    sc.read_map(halves()).write(tmp_path / "first.tif")
    sc.read_map(tmp_path / "first.tif").write(tmp_path / "second.tif")
    assert np.array_equal(sc.read_map(tmp_path / "second.tif").to_numpy(), halves())
