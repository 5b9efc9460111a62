"""Files of points as people save them, and what can be wrong with them."""

import csv
from dataclasses import replace

import geopandas
import numpy as np
import pandas
import pytest
import shapely
from affine import Affine

import sarcover as sc
from tests.areas.grounds import NAMES, answered, as_map, column, points_at, spoilt, truth_and_map
from tests.samples import CRS, TRANSFORM, pixel_box, write_raster


def same_as(found, expected):
    for key in "area_ha", "area_ci95_ha", "recall":
        assert column(found, key) == pytest.approx(column(expected, key), rel=1e-6)


def answering(points, answers):
    """The first points get other answers."""
    return points.assign(**{"class": [*answers, *points["class"][len(answers) :]]})


def foreign(ground):
    return ground.points.drop(columns=["key", "point"])


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson"])
def test_our_file_filled_in_sorted_and_saved_in_another_format(cli, ground, tmp_path, suffix):
    cli("sample", ground.path, "--points", 150, "-o", tmp_path / f"points{suffix}")
    points = geopandas.read_file(tmp_path / f"points{suffix}")
    points["class"] = [(id, NAMES[id], f" {NAMES[id].upper()}")[at % 3] for at, id in enumerate(ground.points["class"])]
    points = points.astype({"class": str}).sort_values("key").rename(columns=str.upper).set_geometry("GEOMETRY")
    points.to_crs(3857).to_file(tmp_path / "done.shp")
    found = cli("evaluate", ground.path, "--sample", tmp_path / "done.shp")
    same_as(found, ground.clean)
    assert found["notes"] == []


def test_our_table_as_a_spreadsheet_saves_it(cli, ground, tmp_path):
    cli("sample", ground.path, "--points", 150, "-o", path := tmp_path / "points.csv")
    header, *rows = csv.reader(path.read_text().splitlines())
    lines = [
        f"{number};{float(lon):.5f};{float(lat):.5f};{id}.0;{key};seen in May".replace(".", ",")
        for (number, lon, lat, _, key), id in zip(rows, ground.points["class"], strict=True)
    ]
    path.write_bytes("\r\n".join(["\ufeffMy check;;;", ";".join([*header, "Notes"]), *lines[::-1], ";;;"]).encode())
    same_as(cli("evaluate", ground.path, "--sample", path), ground.clean)


@pytest.mark.parametrize("field", ["class", "GrndTruth", "landcover"])
def test_a_file_from_elsewhere_has_the_maps_classes_as_strata(cli, ground, tmp_path, field):
    points = foreign(ground).rename(columns={"class": field}).assign(id=range(150), map_class=1, Classified=2)
    points.to_crs(4326).to_file(tmp_path / "points.geojson")
    found = cli("evaluate", ground.path, "--sample", tmp_path / "points.geojson")
    same_as(found, ground.clean)
    assert any("does not record its strata" in note for note in found["notes"])


def test_the_maps_own_classes_are_never_taken_for_answers(ground):
    own = ground.ids[ground.sample.rows.astype(int), ground.sample.cols.astype(int)]
    for columns in {"class": None, "map_class": own}, {"class": own, "reference": None}:
        with pytest.raises(sc.LabelError, match="150 have no answer"):
            sc.estimate(ground.map, foreign(ground).assign(**columns))
    renamed = foreign(ground).rename(columns={"class": "anna"}).assign(boris=own)
    with pytest.raises(sc.LabelError, match="--field"):
        sc.estimate(ground.map, renamed)
    same_as(sc.estimate(ground.map, renamed, field="Anna"), ground.clean)


def test_unanswered_and_untold_points_count_as_deleted_ones(ground, notes):
    blanks = [None, "", " ", "NA", 0, -1, "?", "Cannot tell", "can't tell", "unknown"]
    found = sc.estimate(ground.map, answering(ground.points, blanks))
    same_as(found, sc.estimate(ground.map, ground.points[10:]))
    assert found.left_out == {"have no answer": 6, "were marked as cannot tell": 4}
    assert any("10 of 150 points were left out" in note for note in notes)


def test_repeated_moved_and_added_points(ground):
    points = ground.points.copy()
    points.loc[0, "geometry"] = shapely.Point(0, 0)
    points.loc[1, "geometry"] = points.geometry[2]
    points.loc[2, "geometry"] = None
    added, disputed = points[5:7].assign(key=[None, "k1oops"]), points[3:4].assign(**{"class": 99})
    found = sc.estimate(ground.map, pandas.concat([points, points[100:], added, disputed]))
    assert column(found, "area_ci95_ha")[:3] == column(sc.estimate(ground.map, ground.points[4:]), "area_ci95_ha")
    assert sorted(found.left_out.values()) == [1, 2, 2, 2, 50]
    shuffled = ground.points.set_geometry(ground.points.geometry.values[::-1])
    with pytest.raises(sc.InputError, match="not where they were drawn"):
        sc.estimate(ground.map, shuffled)


def test_points_outside_the_map_and_on_missing_pixels(ground):
    ids = np.pad(ground.ids, [(0, 5), (0, 0)])
    strays = points_at([-1, 60, 122], [5, 120, 5], **{"class": [1] * 3})
    found = sc.estimate(as_map(ids), pandas.concat([foreign(ground), strays]))
    same_as(found, ground.clean)
    assert found.left_out == {"lie outside the map": 2, "lie where the map has no class": 1}
    assert found.coverage == 150 / 153
    with pytest.raises(sc.LabelError, match="do not overlap"):
        sc.estimate(ground.map, foreign(ground).set_crs("EPSG:32633", allow_override=True))
    with pytest.raises(sc.InputError, match="--labels"):
        sc.estimate(ground.map, foreign(ground).set_geometry(ground.points.buffer(200)))


@pytest.mark.parametrize("keyed", [True, False])
def test_a_stratum_with_no_point_or_one(ground, notes, keyed):
    points, in_water = ground.points if keyed else foreign(ground), ground.sample.strata == 0
    with pytest.raises(sc.LabelError, match=r"No answered point lies in the stratum of Water \(\d"):
        sc.estimate(ground.map, points[~in_water])
    found = sc.estimate(ground.map, points[~in_water | (in_water.cumsum() == 1)])
    assert min(column(found, "area_ci95_ha")) > 0.98 * found.classes[0]["mapped_ha"]
    assert any("Only one answered point lies in the stratum of Water" in note for note in notes)


def test_a_tiny_stratum_with_no_point_widens_every_interval(ground, notes):
    ids = np.pad(ground.ids, [(0, 1), (0, 0)], constant_values=4)
    found = sc.estimate(as_map(ids, names=NAMES | {4: "Road"}), foreign(ground))
    assert column(found, "area_ha") == pytest.approx([*column(ground.clean, "area_ha"), 1.2], rel=1e-3)
    assert column(found, "area_ci95_ha")[:3] == pytest.approx(np.add(column(ground.clean, "area_ci95_ha"), 1.2), 1e-3)
    assert found.classes[3]["area_range_ha"][0] == 0
    assert any("the stratum of Road (1.20 ha)" in note for note in notes)


def test_a_class_that_the_map_lacks_and_a_slip_of_the_pen(ground, notes):
    found = sc.estimate(ground.map, answering(ground.points, ["Reeds", "reeds"]))
    assert (found.classes[3]["name"], found.classes[3]["points"], found.classes[3]["recall"]) == ("Reeds", 2, 0)
    assert sum(column(found, "area_ha")) == pytest.approx(ground.clean.area_ha)
    assert any("classes that the map lacks: Reeds" in note for note in notes)
    with pytest.raises(sc.LabelError, match="'Watter', and the map the class 'Water'"):
        sc.estimate(ground.map, answering(ground.points, ["Watter"]))
    with pytest.raises(sc.LabelError, match="the map has no class 0"):
        sc.estimate(ground.map, ground.points.assign(**{"class": ground.points["class"] == 1}))
    with pytest.raises(sc.LabelError, match="none in common"):
        sc.estimate(ground.map, ground.points.assign(**{"class": ground.points["class"] + 10}))


@pytest.mark.parametrize("by_name", [0, 70, 150])
def test_a_retrained_map_with_other_ids_on_another_grid(ground, by_name):
    named = answering(ground.points, ground.points["class"].map(NAMES)[:by_name].tolist())
    ids = (4 - ground.truth)[::2, ::2]
    retrained = as_map(ids, TRANSFORM @ Affine.scale(2), names={4 - id: name for id, name in NAMES.items()})
    found = sc.estimate(retrained, named)
    assert column(found, "area_ha")[::-1] == pytest.approx(column(ground.clean, "area_ha"), rel=1e-6)
    assert (found.overall_accuracy, found.estimator) == (1, "Stehman (2014)")


def test_merged_classes(cli, ground, tmp_path):
    as_map(np.minimum(ground.ids, 2), names={1: "Water", 2: "Land"}).write(tmp_path / "merged.tif")
    (legend := tmp_path / "merge.csv").write_text("code,id,name\n1,1,Water\n2,2,Land\n3,2,Land\n")
    ground.points.to_file(points := tmp_path / "points.gpkg")
    found = cli("evaluate", tmp_path / "merged.tif", "--sample", points, "--legend", legend)
    water, *land = column(ground.clean, "area_ha")
    assert column(found, "area_ha") == pytest.approx([water, sum(land)], rel=1e-6)


@pytest.mark.parametrize(("names", "options"), [(False, {}), (True, {}), (False, {"legend": "urban-atlas-7"})])
def test_a_sample_in_seven_urban_classes_judges_a_map_in_five(names, options):
    truth, ids = truth_and_map(shares=[1 / 7] * 7)
    seven = sc.read_map(ids, grid=sc.Grid(120, 120, TRANSFORM, CRS), legend="urban-atlas-7")
    points = answered(sc.sample(seven, points=140), truth)
    if names:
        points["class"] = points["class"].map(dict(enumerate(seven.legend.names, 1)))
    areas = column(sc.estimate(seven, points), "area_ha")
    found = sc.estimate(sc.read_labels(seven, like=seven.grid, legend="urban-atlas-5"), points, **options)
    assert column(found, "area_ha") == pytest.approx([sum(areas[:3]), *areas[3:]], rel=1e-6)


def test_strata_of_another_map_must_be_given(ground):
    retrained, points = as_map(spoilt(ground.truth, 0.1, 5)), foreign(ground).assign(stratum=ground.sample.strata)
    same_as(sc.estimate(ground.map, points), ground.clean)
    with pytest.raises(sc.InputError, match=r"stratum_ha.*--strata"):
        sc.estimate(retrained, points)
    expected = sc.estimate(retrained, ground.points)
    same_as(sc.estimate(retrained, points, strata=ground.path), expected)
    same_as(sc.estimate(retrained, points.assign(stratum_ha=ground.sample.areas[ground.sample.strata])), expected)
    totals = points_at([9000], [9000], stratum=[99], stratum_ha=[5000], **{"class": [300]})
    table = pandas.concat([points.assign(stratum_ha=ground.sample.areas[ground.sample.strata]), totals])
    same_as(sc.estimate(retrained, table), expected)
    with pytest.raises(sc.LabelError, match="no thousands separators"):
        sc.estimate(retrained, points.assign(stratum_ha="18,000"))


def test_two_samples_of_one_map_add_up_and_of_two_maps_are_refused(ground):
    more = answered(sc.sample(ground.map, points=300, seed=1), ground.truth)
    found = sc.estimate(ground.map, pandas.concat([ground.points, more]))
    assert found.points > 440
    assert found.classes[0]["area_ci95_ha"] < 0.75 * ground.clean.classes[0]["area_ci95_ha"]
    other = answered(sc.sample(as_map(ground.truth), points=60), ground.truth)
    with pytest.raises(sc.InputError, match="different maps or areas"):
        sc.estimate(ground.map, pandas.concat([ground.points, other]))


def test_a_map_of_part_of_the_sampled_ground(ground):
    found = sc.estimate(as_map(ground.truth[:60]), ground.points)
    low, high = np.transpose(column(found, "area_range_ha"))
    true = np.bincount(ground.truth[:60].ravel())[1:] / 100
    assert ((low < true) & (true < high)).all()
    assert "as far as it lies on the map" in found.covers


@pytest.mark.parametrize("suffix", [".csv", ".gpkg", ".geojson"])
def test_a_map_with_no_georeference(cli, ground, tmp_path, suffix):
    path = write_raster(tmp_path / "map.tif", ground.ids, crs=None, transform=None)
    sample = sc.sample(path, points=150)
    replace(sample, answers=ground.points["class"].tolist()).write(points := tmp_path / f"a{suffix}")
    shares, sized = (cli("evaluate", path, "--sample", points, *more) for more in ([], ["--pixel-size", 10]))
    assert column(shares, "area_ha") == [None] * 3
    assert column(shares, "share") == pytest.approx(column(ground.clean, "share"), rel=1e-5)
    assert sized["area_ha"] == pytest.approx(144)
    assert "with no georeference" in cli.refuses("evaluate", ground.path, "--sample", points)


@pytest.mark.parametrize("retrained", [False, True])
def test_zones_are_subpopulations(ground, retrained):
    boxes = {"West": pixel_box(0, 0, 120, 48), "Pond": pixel_box(0, 0, 3, 3), "Away": pixel_box(0, 500, 9, 509)}
    zones = geopandas.GeoDataFrame({"name": list(boxes)}, geometry=list(boxes.values()), crs=CRS)
    points = answered(sc.sample(ground.map, points=900), ground.truth)
    west, *rest = sc.estimate(as_map(ground.truth) if retrained else ground.map, points, zones=zones).zones
    true = np.bincount(ground.truth[:, :48].ravel())[1:] / 100
    assert sum(column(west, "area_ha")) == pytest.approx(57.6, rel=2e-3)
    assert (abs(column(west, "area_ha") - true) < 1.3 * np.array(column(west, "area_ci95_ha"))).all()
    assert max(column(west, "area_ci95_ha")) < 3.5
    assert [(zone["status"], zone["classes"]) for zone in rest] == [("too few points", [])] * 2


def test_the_report_and_the_tables(cli, ground, tmp_path):
    markup = "=1+1 <script>"
    as_map(ground.ids, names=NAMES | {1: markup}).write(path := tmp_path / "map.tif")
    ground.points.to_file(points := tmp_path / "points.gpkg")
    report, table, audit = (tmp_path / name for name in ("report.html", "table.csv", "audit.csv"))
    found = cli("evaluate", path, "--sample", points, "--report", report, "-o", table, "--audit", audit)
    page, water = report.read_text(), found["classes"][0]
    assert "<script>" not in page
    assert "=1+1 &lt;script&gt;" in page
    assert "{:.1f} to {:.1f}".format(*water["area_range_ha"]) in page
    assert pandas.read_csv(table).loc[0, ["name", "area_ha"]].tolist() == [
        f"'{markup}",
        pytest.approx(water["area_ha"]),
    ]
    weights = pandas.read_csv(audit).groupby("reference")["weight_ha"].sum()
    assert weights[f"'{markup}"] == pytest.approx(water["area_ha"])
    same_as(cli("evaluate", path, "--sample", audit), ground.clean)


def test_a_map_that_does_not_declare_its_background(cli, ground, tmp_path):
    path = write_raster(tmp_path / "map.tif", np.pad(ground.ids, (0, 30)))
    foreign(ground).to_file(points := tmp_path / "points.gpkg")
    assert "give --unlabelled 0" in cli.refuses("evaluate", path, "--sample", points)
    same_as(cli("evaluate", path, "--sample", points, "--unlabelled", 0), ground.clean)
    planned = cli("sample", path, "--unlabelled", 0, "-o", tmp_path / "new.csv")
    assert [own["id"] for own in planned["strata"]] == [1, 2, 3]


def test_labels_or_a_sample(cli, ground):
    assert "either --labels" in cli.refuses("evaluate", ground.path)
    assert "--zones is for --sample" in cli.refuses("evaluate", ground.path, "--labels", ground.path, "--zones", "z")
