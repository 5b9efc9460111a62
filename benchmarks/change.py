"""Change between simulated dates: what is found, the false alarms, and speed and memory beside a windowed ratio test.

The constants were tuned on seeds from 100 up, and these are seeds 1 to 4. `--real` adds planted change on real scenes.
"""

import logging
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from harness import ONE_THREAD, SARCOVER, call, command, finish, real_data, verdict
from scipy import stats

import sarcover as sc
from sarcover.radar.speckle import SpeckleFilter

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.change.pairs import (
    LOOKS,
    dates,
    ground,
    houses,
    parcels,
    planted,
    rates,
    resampled,
    scene,
    speckled,
    verdicts,
)
from tests.samples import write_raster

SIZE, SEEDS, WINDOWS = 512, range(1, 5), (5, 7, 9, 11, 15)


def windowed(before, after, side, looks=LOOKS):
    """The peer: the F test of two window means, at a rate of 0.1%, by OpenCV."""
    first, second = (cv2.blur(own, (side, side)) for own in (before, after))
    limit = np.float32(stats.f.isf(0.0005, 2 * looks * side**2, 2 * looks * side**2))
    return 1 + (second > limit * first).view(np.uint8) + 2 * (first > limit * second).view(np.uint8)


def filtered(pair):
    return [sc.read_scene(SpeckleFilter(scene(own)).to_xarray()) for own in pair]


def case(kind="fields", side=30, shape="square", every=102, **speckle):
    def make(seed):
        signs = planted(SIZE, seed, side, shape, every)
        return dates(ground(kind, SIZE, seed), signs, seed, **speckle), signs

    return make


def whole_fields(seed):
    numbers = parcels(SIZE, seed) % 20
    signs = (numbers == 0).astype(int) - (numbers == 1)
    return dates(ground("fields", SIZE, seed), signs, seed), signs


def unequal(seed):
    means, signs = ground("fields", SIZE, seed), planted(SIZE, seed, every=102)
    return (speckled(means, 2 * seed, 2), speckled(means * 2.0**signs, 2 * seed + 1, 12)), signs


def moved_town(seed):
    (before, after), signs = case("town")(seed)
    return (before, resampled(after)), signs


def shifted_town(seed):
    means, signs = ground("town", SIZE, seed), planted(SIZE, seed, every=102)
    return (speckled(means, 2 * seed), speckled(resampled(means * 2.0**signs, (0.3, 0.2)), 2 * seed + 1)), signs


def built(seed):
    means, signs = ground("fields", SIZE, seed), abs(planted(SIZE, seed, 48, every=170))
    return (speckled(means, 2 * seed), speckled(means * houses(SIZE, seed) ** signs, 2 * seed + 1)), signs


def after_filter(make):
    return lambda seed: (filtered((made := make(seed))[0]), made[1])


def real(chip):
    """Real ground, with its own speckle as texture, under simulated speckle and change."""
    means, signs = chip.to_numpy()[0], planted(SIZE, 1, every=102)
    return dates(means, signs, 1), signs * ~np.isnan(means)


# Those with True are held to the floor and the goal.
CASES = {
    "Flat": (case("flat"), True),
    "Fields": (case(), True),
    "Textured": (case("textured"), True),
    "Town": (case("town"), True),
    "Turned squares": (case(shape="turned"), True),
    "Discs": (case(shape="disc"), True),
    "Whole fields": (whole_fields, True),
    "Correlated, 2 pixels a grain": (case(smoothing_px=0.6), True),
    "Correlated, 5 pixels a grain": (case(smoothing_px=0.85), True),
    "Lee sigma, town": (after_filter(case("town")), True),
    "Lee sigma, correlated": (after_filter(case(smoothing_px=0.85)), True),
    "2 looks and 12": (unequal, True),
    "Town, resampled by half a pixel": (moved_town, True),
    "Town, shifted by a third of a pixel": (shifted_town, True),
    "Correlated, 12 pixels a grain": (case(smoothing_px=1.4), False),
    "Small houses": (built, False),
    "1 look": (case(looks=1), False),
    "12 x 12": (case(side=12, every=51), False),
    "80 x 80 by 1.5 dB": (case(side=80, every=256, change_db=1.5), False),
    "No change, town": (case("town", side=0), False),
    "No change, correlated": (case(side=0, smoothing_px=0.85), False),
    "No change, Lee sigma": (after_filter(case("town", side=0)), False),
}


def accuracy(name, make, judged, seeds=SEEDS):
    """The peer knows 4.4 looks, and has for each case the window with the fewest wrong pixels."""
    ours, theirs = [], []
    for pair, signs in map(make, seeds):
        ours.append(rates(found := verdicts(*pair), signs))
        arrays = [own.to_numpy()[0] if isinstance(own, sc.Scene) else np.nan_to_num(own) for own in pair]
        theirs.append([rates(windowed(*arrays, side) * (found > 0), signs) for side in WINDOWS])
    (found, false_alarms), theirs, share = np.mean(ours, axis=0), np.mean(theirs, axis=0), (signs != 0).mean()
    best = theirs[(share * (1 - np.nan_to_num(theirs[:, 0])) + (1 - share) * theirs[:, 1]).argmin()]
    level = 2 if found >= 0.97 and false_alarms <= 0.001 else int(found >= 0.9 and false_alarms <= 0.01)
    figures = [
        f"{own:.{digits}%}" if own >= 0 else ""
        for own, digits in zip((found, false_alarms, *best), (1, 3) * 2, strict=True)
    ]
    return [name, *figures, verdict(level, 1, 2) if judged else ""]


def speed(folder):
    """One thread. The peer's command reads both files whole and writes a compressed GeoTIFF."""
    peer = (
        "import sys, cv2, numpy as np, rasterio; cv2.setNumThreads(1); files = list(map(rasterio.open, sys.argv[1:3]));"
        "a, b = (cv2.blur(own.read(1), (9, 9)) for own in files);"
        "out = rasterio.open(sys.argv[3], 'w', **files[0].profile | {'dtype': 'uint8', 'compress': 'deflate'});"
        "out.write(1 + (b > 1.28 * a).view('u1') + 2 * (a > 1.28 * b).view('u1'), 1); out.close()"
    )
    for size in 1024, 4096, 8192:
        pair = dates(np.tile(ground("fields", 512, 1).astype("f4"), (size // 512,) * 2), planted(size, 1, every=170))
        paths = [write_raster(folder / f"{name}.tif", own, tiled=True) for name, own in zip("ab", pair, strict=True)]
        line = *SARCOVER, "change", *paths, "-o", folder / "out.tif", "--workers", 1, "--overwrite", "--quiet"
        ours = command(*line, repeats=2, env=ONE_THREAD)
        theirs = command(sys.executable, "-c", peer, *paths, folder / "peer.tif", repeats=2, env=ONE_THREAD)
        alone_s = call(lambda pair=pair: windowed(*pair, 9), 2)[0]
        print(
            f"{size} x {size}: {ours.cpu_s:.2f} CPU s and {ours.peak_mb:.0f} MB, {ours.cpu_s / theirs.cpu_s:.1f} times "
            f"the windowed test's {theirs.cpu_s:.2f} s ({alone_s:.2f} s without files) and {theirs.peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    cv2.setNumThreads(1)
    if "--no-speed" not in sys.argv:
        with tempfile.TemporaryDirectory() as scratch:
            speed(Path(scratch))
    rows = [accuracy(name, *own) for name, own in CASES.items()]
    if "--real" in sys.argv:
        chips = map(sc.read_scene, sorted(real_data().glob("sen1floods11/*S1Hand.tif")))
        rows.append(accuracy("Real Sentinel-1 ground", real, True, [own for own in chips if not own.is_empty]))
    finish(["Case", "Found", "False alarms", "Windowed: found", "False alarms", ""], rows)
