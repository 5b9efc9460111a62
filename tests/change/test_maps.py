import csv
import json
from collections import Counter
from pathlib import Path

import geopandas
import numpy as np
import pytest
from affine import Affine
from pyproj import Geod
from scipy import ndimage

import sarcover as sc
from sarcover.rasters.trust import BANDS, Doubt
from tests.change.pairs import ground, parcels, speckled
from tests.samples import CRS, TRANSFORM, halves, pixel_box, read_raster, write_raster

NAMES = {1: "Forest", 2: "Water", 3: "Built"}
BEFORE = halves().astype(np.uint8)
AFTER = BEFORE.copy()
AFTER[10:30, 5:15], AFTER[40:42, 40:43] = 3, 1
EXPECTED = {("Forest", "Forest"): 1848, ("Forest", "Built"): 200, ("Water", "Forest"): 6, ("Water", "Water"): 2042}
ARGUMENTS = "change", "a.tif", "b.tif", "-o", "out.tif", "--overwrite"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_map("a.tif", BEFORE)
    write_map("b.tif", AFTER)


def write_map(path, ids, names=NAMES, by_name=False, **profile):
    tags = names and {"sarcover_legend": json.dumps(sc.Legend.of(names, by_name=by_name).to_json())}
    return write_raster(path, ids, tags=tags, **{"nodata": 0, **profile})


def table(outcome, key="name"):
    return {(row[f"from_{key}"], row[f"to_{key}"]): row["pixels"] for row in outcome["transitions"]}


def test_the_table_the_map_and_the_polygons(cli):
    outcome = cli(*ARGUMENTS, "--polygons", "p.gpkg", "--table", "t.csv")
    assert table(outcome) == EXPECTED
    assert (outcome["kind"], outcome["changed_pixels"], outcome["patches"], outcome["notes"]) == ("maps", 206, 2, [])
    assert sc.read_map("out.tif").legend.names == ["unchanged", "Forest to Built", "Water to Forest"]
    assert (read_raster("out.tif") == 1 + (AFTER == 3) + 2 * (AFTER < BEFORE)).all()
    patches = geopandas.read_file("p.gpkg")
    assert patches[["change", "pixels", "from_id", "to_id", "to_name"]].to_numpy().tolist() == [
        ["Forest to Built", 200, 1, 3, "Built"],
        ["Water to Forest", 6, 2, 1, "Forest"],
    ]
    assert patches.geometry[0].equals(pixel_box(10, 5, 30, 15))
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert [float(row["area_ha"]) for row in rows] == pytest.approx([18.48, 2, 0.06, 20.42], rel=0.001)


def test_no_change_gives_empty_outputs(cli):
    outcome = cli("change", "a.tif", "a.tif", "-o", "out.tif", "--polygons", "p.gpkg", "--report", "r.html")
    assert (outcome["changed_ha"], outcome["patches"]) == (0, 0)
    assert geopandas.read_file("p.gpkg").empty


@pytest.mark.parametrize(
    ("crs", "transform"), [(4326, Affine(1e-3, 0, 20, 0, -1e-3, 65)), (3857, Affine(30, 0, 0, 0, -30, 9e6))]
)
def test_hectares_are_true_in_any_projection(crs, transform):
    result = sc.change(
        *(write_map(*own, crs=crs, transform=transform) for own in (("a.tif", BEFORE), ("b.tif", AFTER)))
    )
    patches = result.polygons()
    true = [abs(Geod(ellps="WGS84").geometry_area_perimeter(own)[0]) / 1e4 for own in patches.to_crs(4326).geometry]
    assert patches.area_ha.tolist() == pytest.approx(true, rel=0.001)
    assert result.to_json()["changed_ha"] == pytest.approx(sum(true), rel=0.001)


def test_what_is_uncertain_at_either_date_is_left_out(cli):
    write_map("a.tif", BEFORE * (np.arange(64) >= 12)[:, None])
    doubts = np.zeros((2, 64, 64), np.uint8)
    doubts[1, 25:45] = Doubt.UNFAMILIAR
    write_raster("trust.tif", doubts, BANDS)
    outcome = cli(*ARGUMENTS, "--after-trust", "trust.tif")
    assert (outcome["changed_pixels"], outcome["left_out_pixels"], outcome["doubted_pixels"]) == (130, 2048, 1280)
    assert outcome["left_out_ha"] == pytest.approx(20.48, rel=0.001)
    assert (read_raster("out.tif") == 0).sum() == 2048
    assert "50.0% of the ground" in outcome["notes"][0]
    assert "predict --trust" in cli.refuses(*ARGUMENTS, "--before-trust", "b.tif")
    write_raster("trust.tif", doubts + 1, BANDS)
    assert "nothing to compare" in cli.refuses(*ARGUMENTS, "--before-trust", "trust.tif")


def test_small_patches_keep_their_first_class(cli):
    outcome = cli(*ARGUMENTS, "--min-area", 2)
    assert table(outcome) == {("Forest", "Forest"): 1848, ("Forest", "Built"): 200, ("Water", "Water"): 2048}
    assert outcome["too_small_pixels"] == 6


def test_patches_across_tiles_equal_a_plain_count():
    random = np.random.default_rng(0)
    before, after = (random.integers(0, 4, (110, 180)).repeat(5, 0).repeat(3, 1).astype(np.uint8) for _ in range(2))
    result = sc.change(write_map("a.tif", before), write_map("b.tif", after), min_area_ha=0.55, shift=0)
    sizes, kept = [], after.copy()
    for first, second in (pair for pair in np.ndindex(4, 4) if min(pair) and pair[0] != pair[1]):
        labels = ndimage.label((before == first) & (after == second))[0]
        pixels = np.bincount(labels.ravel())
        sizes += [size for size in pixels[1:] if size >= 55]
        kept[(labels > 0) & (pixels[labels] < 55)] = first
    seen = before * after > 0
    assert table(result.to_json(), "id") == Counter(zip(before[seen].tolist(), kept[seen].tolist(), strict=True))
    assert ((result.to_numpy().filled(0) > 1) == (seen & (kept != before))).all()
    patches = result.polygons()
    assert patches.pixels.tolist() == (patches.area / 100).tolist() == sorted(sizes, reverse=True)


def test_only_the_area_counts(cli):
    geopandas.GeoDataFrame(geometry=[pixel_box(-5, 0, 20, 40)], crs=CRS).to_file("park.gpkg")
    outcome = cli(*ARGUMENTS, "--area", "park.gpkg")
    assert (outcome["changed_pixels"], outcome["compared_pixels"], outcome["left_out_pixels"]) == (100, 800, 0)
    assert "lies off" in outcome["notes"][0]
    geopandas.GeoDataFrame(geometry=[pixel_box(900, 0, 920, 40)], crs=CRS).to_file("park.gpkg")
    assert "do not overlap" in cli.refuses(*ARGUMENTS, "--area", "park.gpkg")


@pytest.mark.parametrize("by_name", [False, True])
def test_a_class_that_only_changed_its_id_is_no_change(cli, by_name):
    write_map("a.tif", BEFORE, {1: "Forest", 2: "Water"}, by_name)
    write_map("b.tif", np.array([0, 3, 2, 1], np.uint8)[AFTER], {1: "Built", 2: "water", 3: "FOREST"}, by_name)
    outcome = cli(*ARGUMENTS)
    assert table(outcome) == EXPECTED
    assert "only b.tif has Built" in outcome["notes"][-1]


def test_one_id_with_two_names_must_be_settled(cli):
    write_map("b.tif", AFTER, NAMES | {2: "Sand"})
    assert "2 is 'Water' and then 'Sand'" in cli.refuses(*ARGUMENTS)
    assert table(cli(*ARGUMENTS, "--match-by", "id")) == EXPECTED
    assert table(cli(*ARGUMENTS, "--match-by", "name"))["Water", "Sand"] == 2042


def test_a_bare_map_takes_the_other_s_names_unless_they_share_no_id(cli):
    write_map("a.tif", BEFORE, None)
    assert table(cli(*ARGUMENTS)) == EXPECTED
    write_map("a.tif", BEFORE * 10, None)
    assert "none in common" in cli.refuses(*ARGUMENTS)


def test_a_finer_legend_is_merged_into_a_coarser_one():
    codes = np.where(BEFORE == 1, 11100, 50000)
    codes[:9, :9] = 12100
    fine, coarse = (sc.read_map(codes, legend=name) for name in ("urban-atlas-7", "urban-atlas-5"))
    assert sc.change(fine, coarse).to_json()["changed_pixels"] == 0


def test_another_grid(cli):
    write_map("b.tif", AFTER.repeat(2, 0).repeat(2, 1)[4:], transform=TRANSFORM @ Affine(0.5, 0, 0, 0, 0.5, 2))
    outcome = cli(*ARGUMENTS)
    assert (outcome["changed_pixels"], outcome["left_out_pixels"]) == (206, 128)
    assert "only the finer map" in outcome["notes"][0]


def test_a_shift_is_found_but_a_moved_shore_is_change(cli):
    write_map("b.tif", np.where(np.arange(64) < 36, 1, BEFORE))
    assert cli(*ARGUMENTS)["changed_pixels"] == 4 * 64
    classes = (parcels(200, 0) % 3 + 1).astype(np.uint8)
    write_map("a.tif", classes)
    write_map("b.tif", classes, transform=TRANSFORM @ Affine.translation(3, -2))
    outcome = cli(*ARGUMENTS)
    assert (outcome["changed_pixels"], outcome["shift"]["status"]) == (0, "corrected")
    assert cli(*ARGUMENTS, "--shift", "none")["changed_pixels"] > 2000


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32"])
def test_bare_maps_are_not_taken_for_pictures(cli, dtype):
    noisy = np.random.default_rng(0).integers(1, 7, (64, 64))
    for classes in noisy, parcels(256, 0) + 1:
        for name in "a.tif", "b.tif":
            write_raster(name, classes.astype(dtype))
        assert cli(*ARGUMENTS)["kind"] == "maps"


def test_a_picture_is_not_taken_for_a_map_and_doubt_is_refused(cli):
    picture = np.clip(255 * np.sqrt(speckled(ground("fields"), 0)), 0, 255).astype(np.uint8)
    write_raster("a.tif", picture)
    assert "a.tif is a radar scene and b.tif is a class map" in cli.refuses(*ARGUMENTS)
    assert "cannot be read --as scenes" in cli.refuses(*ARGUMENTS, "--as", "scenes")
    write_raster("b.tif", picture)
    assert cli(*ARGUMENTS)["kind"] == "scenes"
    for name in "a.tif", "b.tif":
        write_raster(name, picture // 10)
    assert "--as scenes or --as maps" in cli.refuses(*ARGUMENTS)
    assert [cli(*ARGUMENTS, "--as", kind)["kind"] for kind in ("scenes", "maps")] == ["scenes", "maps"]


def test_names_stay_text(cli):
    names = NAMES | {1: "=1+1", 3: "<script>x</script>"}
    write_map("a.tif", BEFORE, names)
    write_map("b.tif", AFTER, names)
    cli(*ARGUMENTS, "--table", "t.csv", "--report", "r.html")
    assert "1,'=1+1,3," in Path("t.csv").read_text()
    page = Path("r.html").read_text()
    assert "<script>" not in page
    assert "=1+1 to &lt;script&gt;" in page
