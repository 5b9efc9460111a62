import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import shapely

import sarcover as sc
from sarcover.io.vector_file import read_layers
from sarcover.labels.categories import read_categories, suggest
from sarcover.labels.openstreetmap import GROUP_OF, WIDTHS_M
from sarcover.workspace.work import screening
from tests.labels.helpers import BLANK, GRID, ids, read, said, saved, shapes, text_file
from tests.labels.osm_files import Extract
from tests.samples import TRANSFORM, pixel_box, read_raster

BUILT, ROADS, WATER, FOREST = 1, 2, 3, 4


def town():
    """Small things come first, so that the file's order is not that of the map."""
    extract = Extract()
    extract.box(4, 4, 8, 8, building="house")
    extract.box(29, 20, 33, 24, building="yes", amenity="school")
    extract.box(10, 10, 20, 20, leisure="park")
    extract.line((30.5, -9), (30.5, 70), highway="primary")
    extract.line((-9, 60.5), (70, 60.5), waterway="river", width="28 m")
    extract.ring((40, 20, 60, 56), (46, 40, 52, 46), natural="water")
    extract.box(50, 10, 56, 26, natural="wood")
    extract.box(0, 0, 64, 32, landuse="residential")
    extract.box(0, 32, 64, 64, landuse="forest")
    # None of these shows.
    extract.line((2.5, 0), (2.5, 64), highway="motorway", tunnel="yes")
    extract.line((24.5, 0), (24.5, 64), highway="footway")
    extract.line((26.5, 0), (26.5, 64), waterway="stream")
    extract.box(0, 40, 9, 50, building="no", landuse="military")
    extract.box(900, 900, 910, 910, landuse="farmland")
    return extract


def town_tags():
    tags = np.full(GRID.shape, "landuse=forest", object)
    tags[:, :32] = "landuse=residential"
    tags[10:20, 10:20] = "leisure=park"
    tags[50:56, 10:26] = "natural=wood"
    tags[40:60, 20:56] = "natural=water"
    tags[46:52, 40:46] = "landuse=forest"
    tags[:, 59:62] = "waterway=river"
    tags[30] = "highway=primary"
    tags[4:8, 4:8] = tags[29:33, 20:24] = "building"
    return tags


def town_classes():
    classes = dict.fromkeys(["building", "landuse=residential"], BUILT) | {"highway=primary": ROADS}
    classes |= dict.fromkeys(["natural=water", "waterway=river"], WATER) | {"leisure=park": BLANK}
    return np.vectorize(lambda tag: classes.get(tag, FOREST))(town_tags())


def tags_of(categories):
    return np.array([*categories.legend.names, ""], object)[categories.read(GRID.window)]


def zipped(path, *files):
    with zipfile.ZipFile(path, "w") as archive:
        for file in files:
            archive.write(file, file.name)
    return path


@pytest.mark.parametrize("name", ["town.osm", "town-latest.osm.pbf", "TOWN.pbf"])
def test_tags_cover_one_another_in_order(tmp_path, name, notes):
    categories = read_categories(town().write(tmp_path / name), GRID)
    assert np.array_equal(tags_of(categories), town_tags())
    assert suggest(categories, None).scheme == "OpenStreetMap"
    assert notes == [f"{name}: left out 1 roads and streams that are narrower than half a pixel."]


def test_the_built_in_legend(cli, base_scene, tmp_path):
    out = tmp_path / "out.tif"
    cli("labels", town().write(tmp_path / "a.osm.pbf"), "--like", base_scene, "--legend", "openstreetmap", "-o", out)
    assert np.array_equal(read_raster(out), town_classes().clip(0))


def test_an_editors_file_and_a_zipped_one(tmp_path):
    path = text_file(tmp_path / "drawn.osm", town().xml(sign="-"))
    assert np.array_equal(read(zipped(tmp_path / "a.zip", path), legend="openstreetmap"), town_classes())


def test_a_roundabout_is_a_ring_and_a_riverbank_an_area(tmp_path):
    extract = Extract()
    extract.box(10.5, 10.5, 20.5, 20.5, highway="primary_link")
    extract.box(40, 40, 50, 50, waterway="riverbank")
    expected = np.full(GRID.shape, BLANK)
    expected[10:21, 10:21], expected[11:20, 11:20], expected[40:50, 40:50] = ROADS, BLANK, WATER
    assert np.array_equal(read(extract.write(tmp_path / "a.osm"), legend="openstreetmap"), expected)


def test_every_tag_is_read_as_itself(tmp_path):
    extract, tags = Extract(), [tag for tag in GROUP_OF if tag not in WIDTHS_M]
    for col, tag in enumerate(tags):
        key, _, value = tag.partition("=")
        extract.box(0, col, 64, col + 1, **{key: value or "yes"})
    assert tags_of(read_categories(extract.write(tmp_path / "a.osm"), GRID))[0, : len(tags)].tolist() == tags


def test_one_key_alone_may_be_read(tmp_path):
    path = town().write(tmp_path / "a.osm")
    assert np.array_equal(read(path, field="leisure", presence=True), town_tags() == "leisure=park")


def test_only_what_is_near_the_scene_is_kept(tmp_path):
    path = town().write(tmp_path / "a.pbf")
    assert "farmland" in set(read_layers(path)[0].frame["landuse"])
    assert "farmland" not in set(read_layers(path, near=GRID)[0].frame["landuse"])


def test_an_extract_of_another_place_or_a_scene_with_none(tmp_path):
    path = town().write(tmp_path / "a.osm")
    with pytest.raises(sc.LabelError, match=r"do not overlap.* km apart"):
        sc.read_labels(path, sc.Grid(64, 64, TRANSFORM, "EPSG:32652"))
    with pytest.raises(sc.LabelError, match="no place"):
        sc.read_labels(path, sc.Grid(64, 64))


def test_ways_before_their_nodes_are_explained(tmp_path):
    lines = town().xml().splitlines()
    body = sorted(lines[2:-1], key=lambda line: line.startswith("<node"))
    with pytest.raises(sc.LabelError, match="nodes before the ways"):
        read(text_file(tmp_path / "a.osm", "\n".join([*lines[:2], *body, lines[-1]])))


@pytest.mark.parametrize("name", ["a.osm", "a.pbf"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    path = town().write(tmp_path / name)
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(sc.InputError, match="whole"):
        read(path)


def test_geofabriks_shapefiles(tmp_path, notes):
    def road(row):
        return shapely.LineString([TRANSFORM @ (-9, row), TRANSFORM @ (70, row)])

    layers = {
        "landuse_a": shapes([pixel_box(0, 0, 64, 32), pixel_box(0, 32, 64, 64)], fclass=["residential", "forest"]),
        "water_a": shapes([pixel_box(40, 40, 50, 50), pixel_box(50, 40, 60, 50)], fclass=["reservoir", "wetland"]),
        "buildings_a": shapes([pixel_box(4, 40, 8, 44)], fclass=["building"]),
        "roads": shapes([road(30.5), road(2.5)], fclass=["primary", "primary"], tunnel=["F", "T"]),
        "places_a": shapes([pixel_box(0, 0, 9, 9)], fclass=["village"]),
    }
    for name, frame in layers.items():
        saved(frame.to_crs("EPSG:4326"), tmp_path / f"gis_osm_{name}_free_1.shp")
    expected = np.full(GRID.shape, FOREST)
    expected[:, :32], expected[4:8, 40:44], expected[30] = BUILT, BUILT, ROADS
    expected[40:50, 40:50], expected[50:60, 40:50] = WATER, 7
    path = zipped(tmp_path / "town-latest-free.shp.zip", *tmp_path.glob("gis_*"))
    assert np.array_equal(read(path, legend="openstreetmap"), expected)
    assert not said(notes, "overlapping")
    assert sc.read_labels(path, GRID, layer="gis_osm_places_a_free_1").legend.names == ["village"]


def test_a_confined_process_reads_both_formats(tmp_path):
    program = """
import json, pathlib, sys
from sarcover.io.confinement import confine
from sarcover.labels.categories import read_categories
from sarcover.core.grid import Grid
from sarcover.workspace.work import screening
confine()
grid = Grid.from_json(json.loads(sys.argv[1]))
for path in map(pathlib.Path, sys.argv[2:]):
    screening.vectors(path, None, grid)
    print(read_categories(path, grid).counts().tolist())
"""
    paths = [town().write(tmp_path / name) for name in ("a.osm", "a.pbf")]
    command = [sys.executable, "-c", program, json.dumps(GRID.to_json()), *paths]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [str(np.unique(town_tags(), return_counts=True)[1].tolist())] * 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.osm", '<?xml version="1.0"?><!DOCTYPE osm [<!ENTITY a "b">]><osm version="0.6"></osm>'),
        ("a.osm", '<!-- --><!DOCTYPE osm [<!ENTITY a "b">]><!-- --><osm version="0.6"></osm>'),
        ("a.osm", '{"type": "FeatureCollection", "features": [], "name": "<osm "}'),
        ("a.pbf", '<osm version="0.6"></osm>'),
    ],
)
def test_an_upload_must_be_what_its_ending_says(tmp_path, name, content):
    path = text_file(tmp_path / name, content)
    for upload in path, zipped(tmp_path / "a.zip", path):
        with pytest.raises(sc.InputError, match=r"Cannot use .*OpenStreetMap extract"):
            screening.vectors(upload, None, GRID)


def test_classes_survive_a_geopackage(tmp_path):
    sc.read_labels(town().write(tmp_path / "a.osm"), GRID, legend="openstreetmap").write(tmp_path / "a.gpkg")
    assert np.array_equal(ids(sc.read_labels(tmp_path / "a.gpkg", GRID, legend="openstreetmap")), town_classes())
