"""Built-in legends, and users' own. In the tables here, a slash ends a line."""

import numpy as np
import pytest

import sarcover as sc
from tests.labels.helpers import (
    BLANK,
    GRID,
    ids,
    is_halves,
    named,
    read,
    said,
    shapes,
    stripe_polygons,
    stripes,
    text_file,
)
from tests.samples import half_polygons, halves, pixel_box, read_raster, write_raster

ATLAS = {
    (1, 1): [11100],
    (2, 1): [11210, 11220],
    (3, 1): [11230, 11240, 11300],
    (4, 2): [12210, 12220, 12230],
    (5, 3): [12100, 12300, 12400, 13100, 13300, 13400],
    (6, 4): [14100, 14110, 14120, 14130, 14200, *range(20000, 25001, 1000), *range(30000, 33001, 1000), 40000],
    (7, 5): [50000],
    (BLANK, BLANK): [91000, 92000],
}


@pytest.fixture
def table(tmp_path):
    return lambda text: text_file(tmp_path / "legend.csv", text.replace("/", "\n"))


@pytest.mark.parametrize(("legend", "scheme"), [("urban-atlas-7", 0), ("urban-atlas-5", 1)])
def test_urban_atlas_codes_of_every_edition(notes, legend, scheme):
    expected = {code: classes[scheme] for classes, codes in ATLAS.items() for code in codes}
    boxes = [pixel_box(0, col, 64, col + 1) for col in range(len(expected))]
    array = read(shapes(boxes, CODE2006=[str(code) for code in expected]), legend=legend)
    assert array[0, : len(expected)].tolist() == list(expected.values())
    assert notes == []


def test_worldcover_keeps_its_ids():
    labels = sc.read_labels(stripes(0, 10, 95, 100), GRID, legend="worldcover")
    assert np.array_equal(ids(labels), stripes(BLANK, 10, 95, 100))
    assert (95, "Mangroves", "#00cf75") in labels.legend.classes


def test_codes_that_a_legend_lacks_are_counted(notes):
    assert is_halves(read(stripes(10, 77), legend="worldcover"), 10, BLANK)
    assert said(notes, "does not list 77", "2,048 pixels")


def test_the_wrong_legend_is_refused():
    with pytest.raises(sc.LabelError, match=r"None of the values.*\(1, 2\).*expects 10, 20"):
        read(halves(), legend="worldcover")
    with pytest.raises(sc.LabelError, match="neither a file nor one of urban-atlas-7"):
        read(halves(), legend="corine")


def test_the_legend_picks_the_field():
    assert is_halves(read(half_polygons(type=[71, 72], ua=[11100, 50000]), legend="urban-atlas-7"), 1, 7)


@pytest.mark.parametrize(
    "header",
    [
        *("id,name/", "value,label/", "code,class/", "Class ID,Class Name/", "classId,className/", "class,name/"),
        *("label,name/", "label,class/", "DN,Description/", "Pixel value,Land cover/", "code_2018,class_2018/"),
        *("gridcode,type/", "index,category/", "Wert,Name/", "번호,이름/", ""),
    ],
)
def test_a_legends_headings(table, header):
    labels = sc.read_labels(stripes(3, 7), GRID, legend=table(header + "7,Town/3,Water"))
    assert named(labels) == {3: "Water", 7: "Town"}
    assert is_halves(ids(labels), 3, 7)


@pytest.mark.parametrize(
    "text",
    [
        "value,label,color/3,Water,#0000FF/7,Town,#ff0000",
        "hex,name,id/0000ff,Water,3/ff0000,Town,7",
        "id,name,R,G,B/3,Water,0,0,255/7,Town,255,0,0",
        'id,name,rgb/3,Water,"0, 0, 255"/7,Town,255-000-000',
        "OID,Value,Count,Class_Name,Red,Green,Blue/0,3,99,Water,0,0,255/1,7,12,Town,255,0,0",
        "Wert;Name;Colour/3;Water;blue/7;Town;red",
        "id,name,category,colour/3,Water,Land cover,blue/7,Town,Land cover,red",
        "Klasse;Name;Farbe/3;Water;#00f/7;Town;#f00",
        "3,Water,blue/7,Town,red",
        "3,Water,0,0,255/7,Town,255,0,0",
        "# QGIS Generated Color Map Export File/INTERPOLATION:EXACT/3,0,0,255,255,Water/7,255,0,0,255,Town",
    ],
)
def test_a_legends_colours(table, text):
    legend = sc.read_legend(table(text))
    assert legend.classes == ((3, "Water", "#0000ff"), (7, "Town", "#ff0000"))
    assert not legend.codes


@pytest.mark.parametrize(
    "text",
    [
        *(
            header + "11,1,Wood/12,1,Wood/20,2,Town"
            for header in ("code,id,name/", "from,to,name/", "old_value,new_value,new_name/", "corine,id,name/", "")
        ),
        *(
            header + "11,Wood/12,Wood/20,Town"
            for header in ("code,class/", "source,target/", "value,label/", "from,to/", "")
        ),
        "id,code,name/1,11,Wood/1,12,Wood/2,20,Town",
        "code,name,class/11,Oak,Wood/12,Pine,Wood/20,Houses,Town",
        "ua_code,name,class_id,class_name/11,Oak,1,Wood/12,Pine,1,Wood/20,Houses,2,Town",
        "old_code,old_name,new_code,new_name/11,Oak,1,Wood/12,Pine,1,Wood/20,Houses,2,Town",
    ],
)
def test_a_mapping_with_names(table, text):
    labels = sc.read_labels(stripes(11, 12, 20, 20), GRID, legend=table(text))
    assert named(labels) == {1: "Wood", 2: "Town"}
    assert is_halves(ids(labels))


@pytest.mark.parametrize(
    "text",
    [
        *(
            header + "1,2/2,2/3,1"
            for header in ("from,to/", "source,target/", "code,class/", "id,class/", "class,id/", "clc,class/", "")
        ),
        "to,from/2,1/2,2/1,3",
        "class,id/2,1/2,2/1,3",
        "code,name,class/1,Oak,2/2,Pine,2/3,Houses,1",
    ],
)
def test_a_mapping_of_numbers(table, text):
    assert is_halves(read(stripes(1, 2, 3, 3), legend=table(text)), 2, 1)


@pytest.mark.parametrize(
    "text",
    [
        *(
            header + "oak,Wood/pine,Wood/houses,Town"
            for header in ("from,to/", "source,target/", "code,class/", "label,class/", "name,group/", "id,name/")
        ),
        *(header + "oak,1/pine,1/houses,2" for header in ("code,id/", "name,class/", "label,id/", "from,to/", "")),
        *(
            header + "oak,1,Wood/pine,1,Wood/houses,2,Town"
            for header in ("code,id,name/", "label,id,name/", "species,id,name/", "")
        ),
    ],
)
def test_a_mapping_of_text(table, text):
    assert is_halves(read(stripe_polygons(cover=["Oak", " PINE", "houses", "houses"]), legend=table(text)))


def test_a_legend_gives_text_its_ids(table):
    assert is_halves(read(half_polygons(cover=["water", "TOWN"]), legend=table("name,id/Water,3/Town,7")), 3, 7)


def test_a_legend_without_ids_is_matched_by_name(table):
    legend = table("name,colour/Town,red/Water,blue")
    labels = sc.read_labels(half_polygons(code=[1, 2], label=["Water", "Town"]), GRID, legend=legend)
    assert named(labels) == {1: "Town", 2: "Water"}
    assert is_halves(ids(labels), 2, 1)


def test_a_dict_is_a_legend_or_a_mapping():
    assert named(sc.read_labels(halves(), GRID, legend={1: "a", 2: "b"})) == {1: "a", 2: "b"}
    assert is_halves(read(halves(), legend={1: 5, 2: None}), 5, BLANK)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,name/0,Unclassified/1,a/255,No data", (BLANK, 1, BLANK)),
        ("id,name/0,Background/1,a/255,Unknown", (0, 1, 255)),
        ("from,to/0,1/1,/255,NA", (1, BLANK, BLANK)),
        ("from,to/0,0/1,1/255,-1", (0, 1, BLANK)),
        ("from,to/0,a/1,nodata/255,b", (1, BLANK, 2)),
    ],
)
def test_rows_that_mean_unlabelled(table, text, expected):
    assert np.array_equal(read(stripes(0, 1, 255, 255), legend=table(text)), stripes(*expected, expected[-1]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name/1,a/2,b/x,c", "line 4: the id 'x'"),
        ("id,name/1,a/,b", "line 3: the class 'b' has no id"),
        ("id,name/1,a/1,b", "line 3: class 1 is named both"),
        ("code,id,name/11,1,Wood/12,1,Wod/20,2,Town", "line 3: class 1 is named both"),
        ("from,to/5,1/5,2", "line 3: the code 5 is sent to a second class"),
        ("id,name,colour/1,a,blu", "line 2: 'blu' is not a colour"),
        ("id,name/1,Urban, dense", "line 2: it has more cells"),
        ("id,name/", "lists no classes"),
        ("oak,wood/pine,wood", "no header"),
    ],
)
def test_a_faulty_legend_is_refused(table, text, message):
    with pytest.raises(sc.LabelError, match=message):
        sc.read_legend(table(text))


def test_hundreds_of_classes(cli, base_scene, tmp_path, table):
    array = (np.arange(4096, dtype="u2") // 8 * 3 + 1).reshape(64, 64)
    legend = table("id,name/" + "/".join(f"{id},crop {id}" for id in np.unique(array)))
    source = write_raster(tmp_path / "a.tif", array)
    cli("labels", source, "--like", base_scene, "--legend", legend, "-o", tmp_path / "out.tif")
    assert np.array_equal(read_raster(tmp_path / "out.tif"), array)
    classes = cli("info", tmp_path / "out.tif")["classes"]
    assert len({entry["colour"] for entry in classes}) == 512
    assert classes[-1]["name"] == "crop 1534"
    assert cli("evaluate", tmp_path / "out.tif", "--labels", source)["mean_iou"] == 1
