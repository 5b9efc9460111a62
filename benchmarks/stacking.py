"""The shift between sensors beside scikit-image's phase correlation, and the cost of stacking large scenes.

python benchmarks/stacking.py [simulated] [real] [cost]. It needs the extra `benchmark`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import call, finish, real_data, sarcover
from scipy import ndimage
from skimage.metrics import normalized_mutual_information
from skimage.registration import phase_cross_correlation

from sarcover import engine
from sarcover.core.notes import without_notes
from sarcover.core.text import text_table
from sarcover.preparation.shift import measure_shift
from sarcover.sensors.image import read_scene
from sarcover.sensors.optical.reading import read_optical
from sarcover.sensors.stacks import read_stack

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.samples import write_raster
from tests.stacks.grounds import COLOURS, averaged, camera, clouds, held, lattice, parcels, radar, transform

# The thresholds were chosen on simulated ground of lower seeds.
FIRST_SEED, TRIALS, REACH_M = 7000, 20, 250
CHIPS = "433D_629L_3_1", "637U_59R_1_3", "282D_485L_3_3"
HEADER = "Pairs", "Trials", "Method", "Right", "Wrong", "No answer", "Median error, px", "CPU, ms"


def ours(power, image, pixel_m, factor):
    """Rows and columns of the image's pixels to move it by, or None."""
    match = measure_shift(held(power, pixel_m, quantity="power"), held(image, pixel_m * factor))
    return match.shift_m and np.array([-match.shift_m[1], match.shift_m[0]]) / (pixel_m * factor)


def peer(power, image, pixel_m, factor):
    """On the strength of the gradients, since tones differ between sensors."""
    planes = np.log(averaged(power, factor)).mean(axis=0), image.mean(axis=0)
    edges = [ndimage.gaussian_gradient_magnitude(plane, 1) for plane in planes]
    edges = [np.nan_to_num(plane - np.nanmean(plane)) for plane in edges]
    return phase_cross_correlation(*edges, upsample_factor=20, normalization=None)[0]


def rows(title, trials, within_px=1):
    """A trial is power, an image, the power's pixel size, the image's factor, and the right answer or None."""
    result = []
    for name, method in ("sarcover", ours), ("scikit-image", peer):
        seconds, errors = [], []
        for *pair, truth in trials:
            cpu_s, found = call(lambda: method(*pair))  # noqa: B023
            seconds.append(cpu_s)
            if found is not None:
                errors.append(np.inf if truth is None else np.hypot(*(found - truth)))
        right = [error for error in errors if error <= within_px]
        counts = len(right), len(errors) - len(right), len(trials) - len(errors)
        median = f"{np.median(right):.2f}" if right else ""
        result.append((title, len(trials), name, *counts, median, f"{1000 * np.median(seconds):.0f}"))
    return result


def planted(power, image, pixel_m, factor, seed, cloud=0, own_px=(0, 0)):
    """A trial with the image's content displaced, cut to the ground that both still have."""
    error_px = np.random.default_rng(seed).uniform(-REACH_M, REACH_M, 2) / pixel_m
    margin = int(np.ceil(REACH_M / pixel_m)) + 1
    inner = np.s_[:, margin:-margin, margin:-margin]
    image = averaged(ndimage.shift(image, (0, *error_px), order=1)[inner], factor)
    if cloud:
        image[:, clouds(image.shape[1:], cloud, seed)] = np.nan
    return power[inner], image, pixel_m, factor, (own_px - error_px) / factor


def simulated():
    seeds, result = range(FIRST_SEED, FIRST_SEED + TRIALS), []
    for title, ground, size, pixel_m, factor, cloud in [
        ("Parcels, 10 m", parcels, 308, 10, 1, 0),
        ("Parcels, 10 m, half cloud", parcels, 308, 10, 1, 0.5),
        ("Parcels, 3 m against 30 m", parcels, 810, 3, 10, 0),
        ("Lattice, shared classes", lattice, 308, 10, 1, 0),
    ]:
        grounds = ((ground(size, seed=seed), seed) for seed in seeds)
        result += rows(
            title,
            [planted(radar(own, 1, seed), camera(own), pixel_m, factor, seed, cloud=cloud) for own, seed in grounds],
        )
    for title, ground, truth in ("Lattice, independent classes", lattice, np.zeros(2)), ("Unrelated", parcels, None):
        pairs = (
            (radar(ground(size, seed=seed), 4, seed), camera(ground(size, seed=2 * seed)), 10, 1, truth)
            for size in (96, 160, 256)
            for seed in range(FIRST_SEED, FIRST_SEED + 2 * TRIALS)
        )
        result += rows(title, list(pairs))
    return result


def delivered_px(power, image):
    """The whole pixels by which a pair is off as delivered, by mutual information, which neither method uses."""
    first = ndimage.gaussian_filter(np.log(power).mean(axis=0), 0.7)[8:-8, 8:-8]

    def information(step):
        bands = np.roll(image[[3, 7, 10]], step, (1, 2))[:, 8:-8, 8:-8]
        return sum(normalized_mutual_information(first, band, bins=24) for band in bands)

    return np.array(max(((row, col) for row in range(-5, 6) for col in range(-5, 6)), key=information))


def real():
    folder, result = real_data(), []
    files = {chip[:4]: [folder / "terramesh" / f"{chip}_{kind}.tif" for kind in ("S1RTC", "S2L2A")] for chip in CHIPS}
    files["Spain"] = [folder / "sen1floods11" / f"Spain_7370579_{kind}Hand.tif" for kind in ("S1", "S2")]
    pairs = {name: (read_scene(own[0]).to_numpy(), read_optical(own[1]).to_numpy()) for name, own in files.items()}
    for name, pair in pairs.items():
        own_px = delivered_px(*pair)
        print(f"{name} as delivered: mutual information {own_px}, sarcover {ours(*pair, 10, 1)}")
        for title, factor, cloud in ("", 1, 0), (", 30% cloud", 1, 0.3), (", at 30 m", 3, 0):
            trials = [planted(*pair, 10, factor, seed, cloud=cloud, own_px=own_px) for seed in range(TRIALS // 2)]
            result += rows(name + title, trials, max(2 / factor, 1))
    unrelated = [
        (pairs[one][0][:, :224, :224], np.rot90(pairs[other][1][:, :224, :224], turns, (1, 2)), 10, 1, None)
        for one in pairs
        for other in pairs
        for turns in range(one == other, 4)
    ]
    return result + rows("Real, unrelated", unrelated)


def cost():
    classes, result = parcels(1000), []
    power, image = radar(classes), camera(classes)
    for repeats in 1, 4, 8:
        with tempfile.TemporaryDirectory() as folder:
            sar, ms, output = (Path(folder, name) for name in ("sar.tif", "ms.tif", "s.json"))
            write_raster(sar, np.tile(power, (repeats, repeats)), ["VV", "VH"], tiled=True, transform=transform(3))
            write_raster(ms, np.tile(image, (repeats, repeats)), COLOURS, tiled=True, transform=transform(3, 40, 20))
            spent = sarcover("stack", f"sar={sar}", f"ms={ms}", "-o", output)
            cpu_s, opened = call(lambda: read_stack(output))  # noqa: B023
            shift = opened.shifts["ms"].applied_m
            result.append((1000 * repeats, f"{spent.cpu_s:.1f}", f"{spent.peak_mb:.0f}", f"{cpu_s:.2f}", shift))
    print(text_table(("Side, px", "Stacking, CPU s", "Peak MB", "Opening, CPU s", "Undoes 40, 20 by"), result))
    return []


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simulated, real, cost)}
    with without_notes(), engine.running(workers=1):
        finish(HEADER, [row for name in sys.argv[1:] or parts for row in parts[name]()])
