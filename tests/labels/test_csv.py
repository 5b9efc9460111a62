"""Grids, point tables and legends as spreadsheets save them."""

import re

import numpy as np
import pytest

import sarcover as sc
from tests.labels.helpers import BLANK, GRID, ids, is_halves, read, said, stripes, text_file
from tests.samples import TRANSFORM, halves

SMALL = sc.Grid(3, 4, TRANSFORM, GRID.crs)
GRID_TEXT = "1,1,2,2\n1,0,2,2\n1,1,2,3\n"
GRID_IDS = [[1, 1, 2, 2], [1, BLANK, 2, 2], [1, 1, 2, 3]]
HABITS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "decimals": lambda text: re.sub(r"\b(\d+)\b", r"\1.0", text),
    "decimal commas": lambda text: re.sub(r"\b(\d+)\b", r"\1,0", text.replace(",", ";")),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n", 1) + ",,\n\n",
    "title": lambda text: "Land cover classes,,\nYear,2020\n\n" + text,
    "remark": lambda text: text + "\nDrawn in May,,\n",
    "capitals": str.upper,
    "quotes": lambda text: re.sub(r"([^,\n]+)", r'"\1"', text),
    "spaces": lambda text: text.replace(",", " , "),
    "empty column": lambda text: text.replace("\n", ",\n"),
}


@pytest.fixture(params=HABITS)
def spreadsheet(request, tmp_path):
    return lambda text: text_file(tmp_path / "table.CSV", HABITS[request.param](text))


def test_a_grid(spreadsheet):
    assert ids(sc.read_labels(spreadsheet(GRID_TEXT), SMALL)).tolist() == GRID_IDS


def test_a_point_table(spreadsheet):
    labels = sc.read_labels(spreadsheet("x,y,class\n500005,5799995,3\n500035,5799975,7\n"), SMALL)
    assert ids(labels).tolist() == [[3, BLANK, BLANK, BLANK], [BLANK] * 4, [BLANK, BLANK, BLANK, 7]]


def test_a_legend(spreadsheet):
    legend = sc.read_legend(spreadsheet("id,name,colour\n1,논,#00aaff\n2,밭,#ff0000\n"))
    assert legend.classes == ((1, "논", "#00aaff"), (2, "밭", "#ff0000"))


def test_a_mapping(spreadsheet):
    path = spreadsheet("code,id,name\n11,1,a\n12,1,a\n20,5,b\n")
    assert np.array_equal(read(stripes(11, 12, 20, 20), legend=path), stripes(1, 1, 5, 5))


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_grid_from_numpy(tmp_path, delimiter):
    np.savetxt(tmp_path / "a.txt", halves(), delimiter=delimiter)
    assert is_halves(read(tmp_path / "a.txt"))


def test_empty_cells_and_rows_of_a_grid_are_unlabelled(tmp_path):
    path = text_file(tmp_path / "a.csv", "1,,2,\n,,,\nNA,1,2,\n")
    assert ids(sc.read_labels(path, SMALL)).tolist() == [[1, BLANK, 2, BLANK], [BLANK] * 4, [BLANK, 1, 2, BLANK]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n1,2\n", "2 rows x 2 columns, but the image has 3 x 4"),
        ("0,1,2,3\n" + GRID_TEXT, "4 rows x 4 columns, but the image has 3 x 4"),
        (GRID_TEXT.replace("1,0,", "1,"), "Row 2 .* 3 cells"),
        ("#DIV/0!" + GRID_TEXT[1:], "line 1, column 1: '#DIV/0!'"),
        (GRID_TEXT.replace("3", "2.5"), r"line 3, column 4: '2\.5'"),
        ("", "no grid"),
    ],
)
def test_a_faulty_grid_is_refused(tmp_path, text, message):
    with pytest.raises(sc.LabelError, match=message):
        sc.read_labels(text_file(tmp_path / "a.csv", text), SMALL)


@pytest.mark.parametrize(("classes", "row"), [([1, 2], "1,2,0,0"), ([0, 1], "0,1,-1,-1")])
def test_a_csv_map_spells_missing_as_0_unless_that_is_a_class(tmp_path, classes, row):
    sc.read_labels(np.ma.masked_equal([[*classes, 9, 9]] * 3, 9), SMALL).write(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == [row] * 3
    assert ids(sc.read_map(tmp_path / "a.csv")).tolist() == [[*classes, BLANK, BLANK]] * 3


@pytest.mark.parametrize("header", ["Label,Latitude,Longitude", "class,lat,lng", "type,Lat (deg),Lon (deg)"])
def test_points_in_degrees(tmp_path, header):
    lon, lat = GRID.to_world(np.array([10.5]), np.array([20.5]), "OGC:CRS84")
    array = read(text_file(tmp_path / "a.csv", f"{header}\n4,{lat[0]},{lon[0]}\n"))
    assert np.argwhere(array == 4).tolist() == [[10, 20]]


def test_points_without_a_place_are_counted(tmp_path, notes):
    path = text_file(tmp_path / "a.csv", "POINT_X,POINT_Y,class\n500005,5799995,3\nNaN,5799995,4\n,5799995,4\n")
    assert sc.read_labels(path, SMALL).counts().tolist() == [1]
    assert said(notes, "lost 2 features")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,class\n1,2,3\nabout 5,2,3\n", "line 3: 'about 5'"),
        ("x,y,class\n1,2,Urban, dense\n", "line 2: it has more cells"),
        ("x,y,class,class\n1,2,3,4\n", "two columns named 'class'"),
    ],
)
def test_a_faulty_point_table_is_refused(tmp_path, text, message):
    with pytest.raises(sc.InputError, match=message):
        read(text_file(tmp_path / "a.csv", text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(tmp_path, encoding):
    path = text_file(tmp_path / "a.csv", "id,name\n1,Forêt\n", encoding)
    with pytest.raises(sc.InputError, match="--encoding"):
        sc.read_legend(path)
    assert sc.read_legend(path, encoding).names == ["Forêt"]
