import csv

import numpy as np
import pytest
import rasterio
from PIL import Image

import sarcover as sc
from sarcover.labels.categories import Row, read_categories, suggest
from tests.labels.helpers import BLANK, GRID, ids, named, read, said, saved, shapes, stripe_polygons, stripes, text_file
from tests.labels.osm_files import Extract
from tests.labels.vworld_mock import parcel_stripes
from tests.samples import pixel_box, read_raster, write_raster


def atlas(folder):
    return saved(stripe_polygons(code_2018=["11100", "12220", "31000", "91000"]), folder / "atlas.gpkg")


def worldcover(folder):
    path = write_raster(folder / "upload.tif", stripes(10, 40, 50, 80, dtype=np.uint8), nodata=0)
    with rasterio.open(path, "r+") as dataset:
        dataset.write_colormap(1, {entry.id: entry.rgb for entry in sc.read_legend("worldcover")})
    return path


def register(folder):
    return saved(parcel_stripes("1답", "산2임", "3도", "4천", grid=GRID), folder / "parcels.gpkg")


def extract(folder):
    drawn = Extract()
    tags = {"building": "yes"}, {"landuse": "forest"}, {"leisure": "park"}, {"natural": "water"}
    for index, tagged in enumerate(tags):
        drawn.box(0, 16 * index, 64, 16 * index + 16, **tagged)
    return drawn.write(folder / "map.osm")


def words(folder):
    return saved(stripe_polygons(kind=["=crops", "Lake", "no data", "Town"]), folder / "words.geojson")


def numbers(folder):
    return write_raster(folder / "numbers.tif", stripes(1, 2, 3, 4, dtype=np.uint8))


def painted(folder):
    colours = np.array([(0, 0, 255), (0, 128, 0), (255, 0, 0), (255, 255, 0)], np.uint8)
    Image.fromarray(colours[stripes(0, 1, 2, 3)]).save(folder / "mask.png")
    return folder / "mask.png"


def categorised(folder):
    sc.read_labels(register(folder), GRID, legend="korea-28").write(folder / "categorised.tif")
    return folder / "categorised.tif"


def mapped(folder):
    """A map whose ids are also codes of the mapping that it was made through."""
    parcels = parcel_stripes("1임", "2대", "3천", "4답", grid=GRID)
    sc.read_labels(parcels, GRID, legend="korea-4").write(folder / "mapped.tif")
    return folder / "mapped.tif"


SOURCES = {
    atlas: ("Urban Atlas", ["11100", "12220", "31000", "91000"], ["High density", "Roads", "Vegetation", None]),
    worldcover: ("ESA WorldCover", ["10", "40", "50", "80"], ["Tree cover", "Cropland", "Built-up", "Permanent water"]),
    register: ("Korean land categories", ["2", "5", "14", "17"], ["Farmland", "Forest", None, "Water"]),
    categorised: ("Korean land categories", ["2", "5", "14", "17"], ["Farmland", "Forest", None, "Water"]),
    extract: (
        "OpenStreetMap",
        ["building", "landuse=forest", "leisure=park", "natural=water"],
        ["Built-up", "Forest", None, "Water"],
    ),
    words: (None, ["=crops", "Lake", "no data", "Town"], ["=crops", "Lake", None, "Town"]),
    numbers: (None, ["1", "2", "3", "4"], ["1", "2", "3", "4"]),
    painted: (None, *[["#0000ff", "#008000", "#ff0000", "#ffff00"]] * 2),
    mapped: (None, *[["Forest", "Building", "Water", "Farmland"]] * 2),
}


def classes(*names):
    return sc.Legend.of(dict(enumerate(names, 1)))


def guesses(source, existing):
    return [row.class_name for row in suggest(read_categories(source, GRID), existing).rows]


@pytest.mark.parametrize("make", SOURCES)
def test_categories_are_unmerged_and_survive_being_stored(tmp_path, make):
    categories = read_categories(make(tmp_path), GRID)
    assert np.array_equal(categories.read(GRID.window), stripes(0, 1, 2, 3))
    scheme, rows = suggested = suggest(categories, None)
    assert (scheme, [row.code for row in rows], [row.class_name for row in rows]) == SOURCES[make]
    categories.write(tmp_path / "stored.tif")
    assert suggest(sc.read_map(tmp_path / "stored.tif"), None) == suggested


@pytest.mark.parametrize("make", SOURCES)
def test_the_table_is_written_edited_and_given_back(cli, base_scene, tmp_path, make):
    command, table = ("labels", make(tmp_path), "--like", base_scene, "--overwrite"), tmp_path / "table.csv"
    result = cli(*command, "--categories", table, "-o", tmp_path / "first.tif")
    assert [(entry["name"], entry["pixels"]) for entry in result["categories"]] == [(n, 1024) for n in SOURCES[make][2]]
    cli(*command, "--legend", table, "-o", tmp_path / "second.tif")
    first, second = (sc.read_map(tmp_path / name) for name in ("first.tif", "second.tif"))
    assert (first.legend, first.legend.codes) == (second.legend, second.legend.codes)
    assert np.array_equal(ids(first), ids(second))
    assert np.array_equal(ids(first), stripes(*(entry["id"] or BLANK for entry in result["categories"])))

    with table.open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))
    for row, edit in zip(rows[1:], [("2", "Mine"), ("", ""), ("1", "Yours"), ("2", "Mine")], strict=True):
        row[1:3] = edit
    text_file(table, "".join(";".join(row) + "\r\n" for row in rows), "utf-8-sig")
    cli(*command, "--legend", table, "-o", tmp_path / "third.tif")
    assert np.array_equal(read_raster(tmp_path / "third.tif"), stripes(2, 0, 1, 2))
    again = cli(*command, "--legend", table, "--categories", tmp_path / "again.csv")
    assert [entry["name"] for entry in again["categories"]] == ["Mine", None, "Yours", "Mine"]


def test_the_table_as_it_is_written(cli, base_scene, tmp_path):
    cli("labels", register(tmp_path), "--like", base_scene, "--categories", tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text("utf-8-sig").splitlines()[:4] == [
        "code,id,name,colour,category,pixels",
        "2,4,Farmland,#e8cf56,Paddy (답),1024",
        "5,1,Forest,#1e7b34,Forest land (임야),1024",
        "14,,,,Road (도로),1024",
    ]


def test_the_command_must_write_something_and_never_over_its_legend(cli, base_scene, tmp_path):
    command, table = ("labels", numbers(tmp_path), "--like", base_scene), text_file(tmp_path / "t.csv", "1,Water")
    assert "Give -o" in cli.refuses(*command)
    assert "also an input" in cli.refuses(*command, "--legend", table, "--categories", table, "--overwrite")


def test_half_made_edits_are_pointed_out(tmp_path, notes):
    text = "code,id,name,colour,category,pixels\n1,1,Water,,a,9\n2,2,Water,,b,9\n3,,Town,,c,9\n4,4,Wood,,d,9\n"
    labels = sc.read_labels(numbers(tmp_path), GRID, legend=text_file(tmp_path / "t.csv", text))
    assert named(labels) == {1: "Water", 2: "Water", 4: "Wood"}
    assert said(notes, "same id")
    assert said(notes, "line 4", "'Town' has no id")


def test_a_table_without_ids_goes_by_its_names(tmp_path):
    text = "code,name,category\n1,Water,a\n2,water,b\n3,,c\n4,Wood,d\n"
    assert np.array_equal(read(numbers(tmp_path), legend=text_file(tmp_path / "t.csv", text)), stripes(1, 1, BLANK, 2))


def test_only_categories_on_the_grid_are_listed_under_their_official_names():
    boxes = [pixel_box(0, 0, 9, 9), pixel_box(100, 0, 109, 9), pixel_box(20.1, 20.1, 20.2, 20.2)]
    categories = read_categories(shapes(boxes, CODE_2021=["014110", "50000", "21000"]), GRID, legend="urban-atlas-5")
    assert suggest(categories, None).rows == [
        Row("14110", "Green urban areas (public access)", "Vegetation", "#4fae3d")
    ]


def test_tens_are_worldcover_only_with_another_sign(tmp_path):
    tens = stripes(10, 20, 30, 40, dtype=np.uint8)
    assert suggest(read_categories(tens, GRID), None).scheme is None
    assert suggest(read_categories(tens, GRID, legend="worldcover"), None).scheme == "ESA WorldCover"
    tile = write_raster(tmp_path / "ESA_WorldCover_10m_2021_v200_N51E021_Map.tif", tens)
    assert read_categories(tile, GRID).legend.names == ["Tree cover", "Shrubland", "Grassland", "Cropland"]


@pytest.mark.parametrize(
    ("make", "existing", "expected"),
    [
        (atlas, ["Trees", "Vegetation", "Urban areas"], ["Urban areas", "Roads", "Trees", None]),
        (atlas, ["Urban", "High density", "Streets"], ["High density", "Streets", "Vegetation", None]),
        (worldcover, ["Lakes / rivers", "Town", "Crops", "Woodland"], ["Woodland", "Crops", "Town", "Lakes / rivers"]),
        (worldcover, ["물", "시가지", "농경지", "산림"], ["산림", "농경지", "시가지", "물"]),
        (worldcover, ["Vegetation", "Non-water"], ["Vegetation", "Vegetation", "Built-up", "Permanent water"]),
        (register, ["Farmland", "Rice", "Lake", "River", "도로"], ["Rice", "Forest", "도로", "River"]),
        (extract, ["Lake", "Water", "Urban", "Parks"], ["Urban", "Forest", "Parks", "Water"]),
        (words, ["Water", "built up", "Farmland"], ["Farmland", "Water", None, "built up"]),
        (numbers, ["Water", "Town"], ["1", "2", "3", "4"]),
    ],
)
def test_existing_classes_are_matched_by_meaning(tmp_path, make, existing, expected):
    assert guesses(make(tmp_path), classes(*existing)) == expected


def test_an_existing_class_keeps_its_id_and_colour(cli, base_scene, tmp_path):
    mine = text_file(tmp_path / "mine.csv", "id,name,colour\n4,Lake,#000080\n")
    result = cli(
        "labels", register(tmp_path), "--like", base_scene, "--legend", mine, "--categories", tmp_path / "t.csv"
    )
    assert [entry["id"] for entry in result["categories"]] == [5, 1, None, 4]
    assert result["categories"][3]["colour"] == "#000080"


@pytest.mark.parametrize(("name", "flags"), [("a.gpkg", [False, True, True, False]), ("a.shp", [0, 1, 1, None])])
def test_accepted_predictions_are_left_out_unless_they_are_asked_for(tmp_path, notes, name, flags):
    frame = stripe_polygons(class_id=[1, 1, 2, 3], class_name=["A", "A", "B", "C"], predicted=flags)
    path = saved(frame, tmp_path / name)
    everything = sc.read_labels(path, GRID, predicted=True)
    assert np.array_equal(ids(everything), stripes(1, 1, 2, 3))
    assert np.array_equal(everything.predicted(GRID.window), stripes(0, 1, 1, 0))
    assert not said(notes, "predictions")
    drawn = sc.read_labels(path, GRID)
    assert np.array_equal(ids(drawn), stripes(1, BLANK, BLANK, 3))
    assert drawn.legend == everything.legend
    assert said(notes, "accepted predictions")
    assert read_categories(path, GRID).legend.names == ["A", "C"]
    assert said(notes, "predictions was left out")
    assert np.array_equal(read_categories(path, GRID, predicted=True).predicted(GRID.window), stripes(0, 1, 1, 0))


def test_the_flag_is_never_the_class_and_counts_only_in_sarcovers_own_files():
    one_class = stripe_polygons(class_id=[7, 7], class_name=["A", "A"], predicted=[False, True])
    assert np.array_equal(read(one_class), stripes(7, BLANK))
    assert np.array_equal(read(one_class.assign(predicted=True)), stripes(BLANK))
    assert np.array_equal(read(stripe_polygons(crop=[1, 2], predicted=[False, True])), stripes(1, 2))


def test_a_legend_names_the_categories_of_a_raster_of_ids(tmp_path):
    (legend := tmp_path / "classes.csv").write_text("id,name,colour\n1,Peas,#010203\n2,Beet,#040506\n")
    categories = read_categories(
        write_raster(tmp_path / "a.tif", stripes(1, 2, 2, 3, dtype=np.uint8)), GRID, legend=legend
    )
    assert [(row.code, row.class_name) for row in suggest(categories).rows] == [
        ("1", "Peas"),
        ("2", "Beet"),
        ("3", "3"),
    ]
