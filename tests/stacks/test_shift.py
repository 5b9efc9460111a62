import numpy as np
import pytest
from scipy import ndimage

from sarcover import engine
from sarcover.core.grid import Grid
from sarcover.preparation.area import grid_over, outline
from sarcover.preparation.shift import measure_shift
from sarcover.rasters.placing import moved, placed
from sarcover.rasters.raster import Band, Raster
from sarcover.rasters.regridding import on_grid
from sarcover.sensors.image import read_scene
from sarcover.sensors.optical.reading import read_optical
from tests.samples import CRS, speckle
from tests.stacks.grounds import Held, camera, clouds, held, lattice, parcels, radar, soft, transform


def sar(classes, pixel_m=10, **options):
    return held(radar(classes, **options), pixel_m, quantity="power")


@pytest.mark.parametrize(
    ("size", "pixel_m", "factor", "error_m", "within_m"),
    [
        (160, 10, 1, (7, -4), 1.5),
        (160, 10, 1, (-253, 187), 1.5),
        (400, 3, 1, (211.5, -97), 0.6),
        (480, 3, 10, (81, -250), 4),
    ],
)
def test_a_planted_error_is_undone_to_a_fraction_of_a_pixel(size, pixel_m, factor, error_m, within_m):
    classes = parcels(size)
    fine, coarse = sar(classes, pixel_m), held(camera(classes, factor), pixel_m * factor, error_m)
    match = measure_shift(fine, coarse)
    assert match.status == "shifted"
    assert match.shift_m == pytest.approx(np.negative(error_m), abs=within_m)
    assert measure_shift(coarse, fine).shift_m == pytest.approx(error_m, abs=within_m)


def test_inverted_contrast_under_clouds_is_matched():
    power = radar(parcels(160))
    image = -np.log(radar(parcels(160), 1000)[:1])
    image[:, clouds((160, 160), 0.5)] = np.nan
    match = measure_shift(held(power, 10, quantity="power"), held(image, 10, (44, 0)))
    assert match.shift_m == pytest.approx((-44, 0), abs=3)


def test_shared_edges_are_enough_where_tones_are_unrelated():
    numbers, random = parcels(224, classes=1000), np.random.default_rng(0)
    ours, theirs = (random.integers(3, size=1000)[numbers] for _ in range(2))
    assert measure_shift(sar(ours), held(camera(theirs), 10, (90, 0))).shift_m == pytest.approx((-90, 0), abs=3)


def test_gaps_that_both_share_are_no_evidence():
    pair = radar(parcels(128)), camera(parcels(128, seed=1))
    for values in pair:
        values[:, clouds((128, 128), 0.4)] = np.nan
    assert measure_shift(held(pair[0], 10, quantity="power"), held(pair[1], 10, (50, 0))).status == "unclear"


@pytest.mark.parametrize("error_m", [(0, 0), (3, -2)])
def test_less_than_half_a_pixel_is_measured_and_left(ground, error_m):
    match = measure_shift(sar(ground), held(camera(ground), 10, error_m))
    assert match.status == "aligned"
    assert match.shift_m == pytest.approx(np.negative(error_m), abs=1.5)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("cell_px", "classes"), [(16, 5), (32, 2), (64, 3)])
def test_a_lattice_of_independent_classes_is_never_moved(seed, cell_px, classes):
    ours, theirs = (lattice(160, cell_px, seed + other, classes) for other in (0, 100))
    assert measure_shift(sar(ours), held(camera(theirs), 10)).status != "shifted"


def test_a_lattice_of_shared_classes_is_not_matched_a_cell_off():
    classes = lattice(192, 16)
    assert measure_shift(sar(classes), held(camera(classes), 10, (170, 0))).shift_m == pytest.approx((-170, 0), abs=2)


ROWS, COLS = np.indices((128, 128))
AMBIGUOUS = {
    "unrelated": (parcels(128), parcels(128, seed=1)),
    "noise": (0 * ROWS, 0 * ROWS),
    "chequers": ((ROWS // 8 + COLS // 8) % 2,) * 2,
    "stripes": (lattice(128, 6)[0][COLS],) * 2,
    "coast": ((ROWS + 2 * COLS > 180) * 3,) * 2,
    "lone squares": [(np.maximum(abs(ROWS - at), abs(COLS - at)) < 6) * 4 for at in (50, 70)],
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_ground_that_fixes_no_shift_gives_none(name):
    ours, theirs = AMBIGUOUS[name]
    match = measure_shift(sar(ours), held(camera(theirs), 10, (30, 20)))
    assert (match.status, match.shift_m) == ("unclear", None)


@pytest.mark.parametrize("value", [0.2, np.nan])
def test_a_blank_raster_gives_none(ground, value):
    assert measure_shift(sar(ground), held(np.full((3, 128, 128), value), 10)).status == "unclear"


@pytest.mark.parametrize("seed", range(4))
def test_bumps_on_the_broad_summit_of_soft_ground_move_nothing(seed):
    field = soft(224, 16, seed)
    match = measure_shift(held(speckle(2**field, seed=seed), 10, quantity="power"), held(-field, 10))
    assert match.status == "aligned"


def test_an_error_beyond_the_reach_is_left():
    classes = parcels(256)
    pair = sar(classes), held(camera(classes), 10, (200, 0))
    assert measure_shift(*pair, reach_m=130).status == "unclear"


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:32633"])
def test_the_shift_is_in_metres_whatever_the_crs(crs):
    classes = parcels(160)
    truth = held(camera(classes), 10)
    grid = grid_over(outline(truth.grid, 21), crs, 10)
    image = Held(on_grid(truth, grid).to_numpy(), moved(grid, (60, -90)))
    assert measure_shift(sar(classes), image).shift_m == pytest.approx((-60, 90), abs=2)
    before, after = (np.array(own.to_world(np.zeros(1), np.zeros(1), CRS)) for own in (grid, image.grid))
    assert np.hypot(*(after - before)) == pytest.approx(np.hypot(60, 90), rel=0.01)


def test_two_dates_with_no_georeference_are_matched_in_pixels(ground):
    first, second = radar(ground), ndimage.shift(radar(ground, seed=1), (0, 3, -5), order=0, cval=np.nan)
    match = measure_shift(*(Held(values, Grid(128, 128), "power") for values in (first, second)))
    assert match.shift_m == pytest.approx((5, -3), abs=0.15)


class Endless(Raster):
    def __init__(self, values, side, error_m):
        self.values, self.pixels, self.bands = values, 0, (Band("b1", "value"),)
        self.grid = Grid(side, side, transform(10, *error_m), CRS)

    def read(self, window):
        self.pixels += window.height * window.width
        rows, cols = (axis % len(self.values) for axis in window.cells(1))
        return self.values[np.ix_(rows, cols)][None].astype(np.float32)


def test_a_large_scene_is_sampled_and_workers_change_nothing():
    classes = parcels(300)
    pair = Endless(classes, 30_000, (0, 0)), Endless(classes**2, 30_000, (40, 0))
    match = measure_shift(*pair)
    assert match.shift_m == pytest.approx((-40, 0), abs=1)
    assert sum(raster.pixels for raster in pair) < 2e6
    with engine.running(workers=1, block_px=100):
        assert measure_shift(*pair) == match


def test_a_real_pair_follows_a_planted_error(real_data):
    folder = real_data / "terramesh"
    first = read_scene(folder / "433D_629L_3_1_S1RTC.tif").raster
    second = read_optical(folder / "433D_629L_3_1_S2L2A.tif").raster
    own = measure_shift(first, second).shift_m
    planted = measure_shift(first, placed(second, moved(second.grid, (184, -226)))).shift_m
    assert np.subtract(planted, own) == pytest.approx((-184, 226), abs=3)
