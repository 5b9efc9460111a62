import zipfile

import numpy as np
import pytest
from pyproj import CRS

import sarcover as sc
from tests.labels.helpers import BLANK, ids, named, pixels, said, saved, stripes, text_file
from tests.labels.vworld_mock import KOREAN_GRID, parcel_stripes
from tests.samples import base_power, read_raster, write_raster

LOTS = "74-40답", "산12 임", "3-1장", "501-2 천"
EXPECTED = stripes(2, 5, 9, 17)


def read(source, **options):
    return ids(sc.read_labels(source, KOREAN_GRID, **options))


def register(**columns):
    """Four parcels with the other fields that a delivery has."""
    frame = parcel_stripes(*LOTS).rename(columns=str.upper).set_geometry("GEOMETRY").rename_geometry("geometry")
    frame = frame.assign(BCHK="1", SGG_OID=[7, 8, 9, 10], COL_ADM_SE="30200")
    return frame.drop(columns="JIBUN").assign(**columns) if columns else frame


def delivered(folder, *frames, prj=None):
    """A zip of shapefiles in cp949, with no .cpg."""
    for index, frame in enumerate(frames):
        saved(frame, folder / f"LSMD_CONT_LDREG_{index}.shp", encoding="cp949")
        if prj:
            (folder / f"LSMD_CONT_LDREG_{index}.prj").write_text(prj)
    with zipfile.ZipFile(folder / "parcels.zip", "w") as archive:
        for path in folder.glob("LSMD*"):
            if path.suffix != ".cpg":
                archive.write(path, path.name)
    return folder / "parcels.zip"


@pytest.mark.parametrize("crs", ["EPSG:5186", "EPSG:5174", "EPSG:5179"])
def test_a_delivery_is_read_as_it_comes(cli, tmp_path, crs):
    scene = write_raster(tmp_path / "scene.tif", base_power(), crs="EPSG:5186", transform=KOREAN_GRID.transform)
    parcels, out = delivered(tmp_path, register().to_crs(crs)), tmp_path / "out.tif"
    result = cli("labels", parcels, "--like", scene, "--legend", "korea-28", "-o", out)
    assert np.array_equal(read_raster(out), EXPECTED)
    assert len(result["classes"]) == 28
    assert pixels(result)[2] == 1024
    assert not said(result["notes"], "datum")
    assert np.array_equal(read(out, legend="korea-4"), stripes(4, 1, 2, 3))


@pytest.mark.parametrize(
    "columns",
    [
        {"JIMOK": ["답", "임야", "공장용지", "하천"]},
        {"JIMOK": ["답", "임", "장", "천"]},
        {"JIMOK": ["02", "05", "09", "17"]},
        {"지목코드": [2, 5, 9, 17], "지목명": ["답", "임야", "공장용지", "하천"]},
        {"A4": ["74-40", "산12", "3-1", "501-2"], "A5": LOTS},
        {"lnm_lndcgr": ["74-40 답", "산 12임야", "3-1(장)", "501 천 "]},
    ],
)
@pytest.mark.parametrize("legend", [None, "korea-28"])
def test_every_spelling_gives_the_same_categories(tmp_path, columns, legend):
    assert np.array_equal(read(delivered(tmp_path, register(**columns)), legend=legend), EXPECTED)


def test_fields_that_are_only_numbered(tmp_path):
    frame = parcel_stripes(*LOTS).rename(columns={"pnu": "A1", "jibun": "A5"}).assign(A0=range(4), A2="3020010100")
    assert np.array_equal(read(delivered(tmp_path, frame[["A0", "A1", "A2", "A5", "geometry"]])), EXPECTED)


def test_bare_numbers_are_categories_only_under_a_korean_legend():
    frame = register(A10=["02", "05", "09", "17"])[["A10", "geometry"]]
    assert named(sc.read_labels(frame, KOREAN_GRID))[2] == "2"
    assert np.array_equal(read(frame, legend="korea-4"), stripes(4, 1, 2, 3))


def test_all_28_in_the_papers_four_classes():
    symbols = "전답과목임광염대장학차주창도철제천구유양수공체원종사묘잡"
    frame = parcel_stripes(*(f"1-1{symbol}" for symbol in symbols + "전전전전"))
    assert read(frame)[0, :56:2].tolist() == list(range(1, 29))
    groups = {1: "임", 2: "대장학주창종", 3: "천유양", 4: "전답과목"}
    expected = [next((id for id, members in groups.items() if symbol in members), BLANK) for symbol in symbols]
    assert read(frame, legend="korea-4")[0, :56:2].tolist() == expected


def test_a_lot_with_no_category_is_counted_as_lost(notes):
    frame = parcel_stripes("1답", "2답", "3임", "4임", "5대", "6대", "7대", "산8")
    assert np.array_equal(read(frame), stripes(2, 2, 5, 5, 8, 8, 8, BLANK))
    assert said(notes, "lost 1 features")


def test_districts_in_one_zip_are_joined(tmp_path):
    assert np.array_equal(read(delivered(tmp_path, register()[:1], register()[1:].to_crs("EPSG:5174"))), EXPECTED)


@pytest.mark.parametrize("codes", [("답", "공장용지"), ("답", "장"), ("02", "09")])
def test_a_users_mapping_may_use_any_spelling(tmp_path, codes):
    mapping = text_file(tmp_path / "mine.csv", "code,id,name\n{},5,Rice\n{},17,Works\n".format(*codes))
    assert np.array_equal(read(register(), legend=mapping), stripes(5, BLANK, 17, BLANK))


def test_a_users_own_classes_are_not_taken_for_categories():
    assert np.array_equal(read(register().assign(**{"class": [1, 1, 2, 2]})), stripes(1, 2))
    few = parcel_stripes("도로", "하천").rename(columns={"jibun": "kind"}).drop(columns="pnu")
    assert named(sc.read_labels(few, KOREAN_GRID)) == {1: "도로", 2: "하천"}
    assert named(sc.read_labels(few.assign(kind=["1구", "2구"]), KOREAN_GRID)) == {1: "1구", 2: "2구"}
    alike = few.drop(columns="kind").assign(class_id=[1, 2], class_name=["Forest", "Building"])
    assert len(sc.read_labels(alike, KOREAN_GRID).legend) == 2


def test_a_prj_without_its_datum_is_noted(tmp_path, notes):
    prj = CRS("EPSG:5174").to_wkt("WKT1_ESRI").replace("Korean_Datum_1985", "Bessel_1841").replace("Korean_1985", "B")
    parcels = delivered(tmp_path, register().to_crs("EPSG:5174"), prj=prj)
    assert np.array_equal(read(parcels, labels_crs="EPSG:5174"), EXPECTED)
    assert not said(notes, "datum")
    assert not np.array_equal(read(parcels), EXPECTED)
    assert said(notes, "datum", "EPSG:5174")


def test_a_register_that_was_saved_as_utf8(tmp_path):
    path = saved(register(), tmp_path / "again.shp")
    assert np.array_equal(read(path), EXPECTED)
    path.with_suffix(".cpg").unlink()
    with pytest.raises(sc.InputError, match=r"not cp949.*--encoding"):
        read(path)
    assert np.array_equal(read(path, encoding="utf-8"), EXPECTED)
