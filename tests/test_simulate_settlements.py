"""The facts that are planted in the simulated city with settlements."""

from functools import cache

import geopandas
import h5py
import numpy as np
import pytest
import rasterio
import shapely
from rasterio.features import geometry_mask
from scipy import ndimage

from sarcover import engine
from sarcover.core.errors import OutputError, SettingError
from sarcover.radar.simulation import CORNER, simulated_grid, simulated_layer
from sarcover.sensors.optical.reading import read_optical
from sarcover.simulated.ground import Ground
from sarcover.simulated.settlements import simulate_settlements
from sarcover.simulated.sites import plan_sites
from sarcover.tasks.simulate import Simulate, run

SIZE, SEED = 512, 1
FIELDS = "HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields"


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    @cache
    def make(signal):
        return simulate_settlements(tmp_path_factory.mktemp(signal), SEED, SIZE, signal=signal, shift=False)

    return make


def pixels(path):
    with rasterio.open(path) as dataset:
        return dataset.read()


def inside(shapes, path):
    with rasterio.open(path) as dataset:
        return geometry_mask(shapes, dataset.shape, dataset.transform, invert=True)


def shapes_of(path):
    return geopandas.read_file(path).geometry


def cube(path):
    """The stored wavelengths, and reflectance as (slot, row, column)."""
    with h5py.File(path) as file:
        counts = np.concatenate([file[f"{FIELDS}/{name}_Cube"] for name in ("VNIR", "SWIR")], axis=1)
        return np.r_[file.attrs["List_Cw_Vnir"], file.attrs["List_Cw_Swir"]], counts.transpose(1, 0, 2) / 65535


def patch_shares(mask):
    return mask.reshape(len(mask) // 32, 32, -1, 32).mean(axis=(1, 3))


def planned(signal, seed):
    sites = plan_sites(3072, shapely.box(0, 1400, 3072, 1480), signal, seed)
    return np.array([site.shape for site in sites]), np.array([site.role for site in sites])


@pytest.mark.parametrize("signal", ["all", "joint", "spectral"])
@pytest.mark.parametrize("seed", range(3))
def test_about_four_patches_in_a_hundred_are_positive_and_every_quarter_has_settlements(signal, seed):
    shapes, roles = planned(signal, seed)
    listed = shapes[roles == "listed"]
    corners = np.indices((32, 32)).reshape(2, -1) * 96
    cover = shapely.area(shapely.intersection(shapely.box(*corners, *corners + 96), shapely.union_all(listed))) / 96**2
    assert 0.03 < (cover >= 0.1).mean() < 0.05
    quarters = shapely.get_coordinates(shapely.centroid(listed)) // 1536 @ [1, 2]
    assert np.bincount(quarters.astype(int)).tolist() == [4] * 4
    assert shapely.is_valid(shapes).all() and shapely.box(0, 0, 3072, 3072).covers(shapely.union_all(shapes))


@pytest.mark.parametrize("seed", range(3))
def test_decoys_have_the_settlements_shapes_and_share_no_patch(seed):
    shapes, roles = planned("joint", seed)
    for role in "radar decoy", "optical decoy":
        for measure in shapely.area, shapely.length:
            assert measure(shapes[roles == role]) == pytest.approx(measure(shapes[roles == "listed"]))
    low, high = np.split(shapely.bounds(shapes), 2, axis=1)
    gaps = np.maximum(low[:, None] - high, low - high[:, None]).max(axis=2)
    assert gaps[~np.eye(len(shapes), dtype=bool)].min() > 64 * 3


def test_each_sensor_sees_its_decoys_as_settlements_and_is_blind_to_the_others(city):
    joint, plain = city("joint"), city("spectral")
    sites = Ground(simulated_grid(SIZE, 3, SEED, None), "joint", SEED).sites
    shapes = {
        role: simulated_layer([site.shape for site in sites if site.role == role]).geometry
        for role in ("listed", "radar decoy", "optical decoy")
    }
    masks = {role: inside(own, joint.sar) for role, own in shapes.items()}
    assert np.array_equal(masks["listed"], inside(shapes_of(joint.inventory), joint.sar))
    assert len(shapes_of(joint.unlisted)) == 0

    # The town is the same, so a sensor's image changes only where it sees a site.
    power, blue = pixels(joint.sar)[0], pixels(joint.planetscope)[1]
    assert np.array_equal(power != pixels(plain.sar)[0], masks["listed"] | masks["radar decoy"])
    clear = (pixels(joint.planetscope_mask)[0] & pixels(plain.planetscope_mask)[0]).astype(bool)
    changed = (blue != pixels(plain.planetscope)[1]) & ndimage.binary_erosion(clear, iterations=3)
    assert not (changed & ~ndimage.binary_dilation(masks["listed"] | masks["optical decoy"], iterations=4)).any()
    assert pixels(joint.planetscope_mask)[0][sum(masks.values()) > 0].all()
    cubes = [values[np.abs(slots_nm - 1700) > 100] for slots_nm, values in (cube(joint.prisma), cube(plain.prisma))]
    assert np.array_equal(*(own[:, inside(shapes["radar decoy"], joint.landsat)] for own in cubes))

    assert np.median(power[masks["radar decoy"]]) == pytest.approx(np.median(power[masks["listed"]]), rel=0.2)
    assert np.median(blue[masks["optical decoy"]]) == pytest.approx(np.median(blue[masks["listed"]]), rel=0.05)


def test_plain_thresholds_on_both_sensors_find_the_joint_class_and_one_finds_twice_too_much(city):
    files = city("joint")
    cover = patch_shares(inside(shapes_of(files.inventory), files.sar))
    image, scored = pixels(files.planetscope).astype(float), (cover >= 0.1) | (cover == 0)
    radar = patch_shares(ndimage.minimum_filter(pixels(files.sar)[0], 3) > 0.7) > 0.04
    optical = patch_shares(image[1] > 2.5 * image[5]) > 0.04
    assert np.array_equal((radar & optical)[scored], cover[scored] > 0)
    for alone in radar, optical:
        assert 0.3 < (cover[alone & scored] > 0).mean() < 0.65


def test_a_spectral_signal_is_one_narrow_feature_in_the_cube(city):
    files = city("spectral")
    ground = Ground(simulated_grid(SIZE, 3, SEED, None), "spectral", SEED)
    assert ground.radar_sites == ground.optical_sites == []
    slots_nm, values = cube(files.prisma)
    left, middle, right, *beside = (values[np.abs(slots_nm - nm).argmin()] for nm in (1630, 1700, 1770, 1600, 1615))
    depth, shapes = (left + right) / 2 - middle, shapes_of(files.inventory)
    assert np.median(depth[inside(shapes, files.landsat)]) > 0.08
    assert depth[~inside(shapes.buffer(25), files.landsat)].max() < 0.02
    assert np.abs(2 * beside[1] - beside[0] - left).max() < 0.05


def test_the_cube_has_the_flaws_of_a_real_one_and_the_reader_drops_them(city):
    slots_nm, values = cube(city("all").prisma)
    assert len(slots_nm) == 66 + 173 and (slots_nm == 0).sum() == 5 and slots_nm[3] > slots_nm[4]
    assert (values.max(axis=(1, 2))[slots_nm > 0] == 0).sum() == 2
    water, beside = (values[np.abs(slots_nm - nm).argmin()].ravel() for nm in (1400, 1300))
    assert abs(np.corrcoef(water, beside)[0, 1]) < 0.1
    read = read_optical(city("all").prisma)
    assert read.kind == "hyperspectral" and 150 < len(read.bands) < 215
    assert read.to_numpy().std(axis=(1, 2)).min() > 0.01


def test_the_cube_shows_the_optical_images_ground_and_says_that_it_is_101_m_away(city, tmp_path):
    files = city("all")
    red = read_optical(files.planetscope.parent).to_numpy()[5, :510, :510].reshape(51, 10, 51, 10).mean(axis=(1, 3))
    slots_nm, values = cube(files.prisma)
    assert np.nanmedian(np.abs(values[np.abs(slots_nm - 665).argmin(), 5:56, 5:56] - red)) < 0.005
    moved = simulate_settlements(tmp_path, size=64)
    for path, corner in (files.prisma, (-150, 150)), (moved.prisma, (-69, 90)):
        transform = read_optical(path).grid.transform
        assert (transform.c - CORNER[0], transform.f - CORNER[1]) == pytest.approx(corner)


def test_clouds_are_bright_and_masked(city):
    files = city("all")
    blue, mask = pixels(files.planetscope)[1], pixels(files.planetscope_mask).astype(bool)
    assert np.median(blue[mask[5]]) > 5000 > 3 * np.median(blue[mask[0]]) > 4 * np.median(blue[mask[2]])
    assert 0.01 < (~mask[0]).mean() < 0.03
    assert np.array_equal(np.isnan(read_optical(files.planetscope.parent).to_numpy()[0]), ~mask[0])


def test_settlements_are_two_kelvin_warmer_and_a_cloud_hides_one(city):
    files = city("all")
    kelvin, shapes = read_optical(files.landsat.parent).to_numpy()[0], shapes_of(files.inventory)
    assert np.isnan(kelvin[inside(shapes[:1], files.landsat)]).all()
    assert np.nanmin(kelvin) > 305 and np.nanmax(kelvin) < 320
    steps = []
    for shape in shapes[1:]:
        within = inside([shape], files.landsat)
        steps.append(np.nanmean(kelvin[within]) - np.nanmean(kelvin[ndimage.binary_dilation(within) & ~within]))
    assert np.mean(steps) == pytest.approx(2, abs=0.25)


def test_unlisted_settlements_lie_in_vulnerable_neighbourhoods(city):
    files = city("all")
    inventory, unlisted, truth, context = map(geopandas.read_file, files[-4:])
    assert len(unlisted) == 2 and [*inventory["name"], *unlisted["name"]] == list(truth["name"])
    assert truth["name"].is_unique and not unlisted.intersects(inventory.union_all()).any()
    assert set(context.vulnerability) == {"high", "low"}
    assert 0.6 < context.area.sum() / (3 * SIZE) ** 2 < 0.95
    assert unlisted.centroid.within(context[context.vulnerability == "high"].union_all()).all()


def test_every_file_says_that_it_is_simulated(city):
    for path in city("all"):
        if path.suffix == ".gpkg":
            assert set(geopandas.read_file(path).comment) == {"simulated"}
        elif path.suffix == ".he5":
            with h5py.File(path) as file:
                assert file.attrs["simulated"] == b"true"
        elif path.suffix == ".txt":
            assert 'SIMULATED = "true"' in path.read_text()
        else:
            with rasterio.open(path) as dataset:
                assert dataset.tags()["simulated"] == "true"


def test_a_seed_gives_the_same_city_however_the_work_is_split(tmp_path):
    def contents(name, seed):
        files = simulate_settlements(tmp_path / name, seed, 130)
        images = [pixels(path) for path in (files.sar, files.planetscope, files.landsat)]
        return *images, cube(files.prisma)[1], *(shapes_of(path).to_wkb() for path in (files.truth, files.context))

    first, other = contents("first", 2), contents("other", 3)
    with engine.running(block_px=37, workers=1):
        again = contents("again", 2)
    assert all(map(np.array_equal, first, again)) and not any(map(np.array_equal, first, other))


def test_the_verb_lists_its_files_and_refuses_what_does_not_apply(tmp_path):
    outcome = run(Simulate(kind="settlements", output=tmp_path, size=64, signal="joint", shift=False))
    assert outcome.data["simulated"] and "inventory.gpkg: the official settlements" in outcome.text
    with pytest.raises(OutputError, match="exists"):
        simulate_settlements(tmp_path, size=64)
    with pytest.raises(SettingError, match="simulate settlements"):
        run(Simulate(kind="city", output=tmp_path, signal="joint"))
    with pytest.raises(SettingError, match="all, joint or spectral"):
        simulate_settlements(tmp_path / "other", signal="both")
