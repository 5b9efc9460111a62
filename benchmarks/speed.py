"""Each kernel and command beside its peer, in CPU time on one thread, on a simulated town.

python benchmarks/speed.py [--size 3072] [--seed N]
"""

import argparse
import secrets
import tempfile
from pathlib import Path

import numpy as np
import rasterio
from harness import SARCOVER, Grass, call, command, finish, otb_lee, sarcover, verdict
from skimage.segmentation import felzenszwalb

import sarcover as sc
from sarcover.kernels import trees as kernel
from sarcover.kernels.glcm import MEASURES, glcm
from sarcover.kernels.quantise import quantise
from sarcover.models import conversion
from sarcover.models.ensemble import Ensemble, fit_bins, to_bins
from sarcover.models.tree_learners import Boosting, Forest
from sarcover.radar.speckle import SpeckleFilter

SAMPLES = 100_000
LEGEND = "urban-atlas-7"


def padded_blocks(array, halo_px, fill):
    padded = np.pad(array, halo_px, constant_values=fill)
    tiles = sc.Window(0, 0, *array.shape).tiles(512)
    return [padded[tile.row : tile.bottom + 2 * halo_px, tile.col : tile.right + 2 * halo_px].copy() for tile in tiles]


def time_glcm(folder, stack, db):
    """Ours and GRASS's seconds on the same 32 grey levels."""
    grey = quantise(db, stack.edges[0])
    profile = {"height": len(grey), "width": len(grey), "crs": stack.grid.crs, "transform": stack.grid.transform}
    with rasterio.open(folder / "grey.tif", "w", driver="GTiff", count=1, dtype="uint8", **profile) as dataset:
        dataset.write(grey, 1)
    blocks = padded_blocks(grey, 4, -1)
    ours, _ = call(lambda: [glcm(block, 32, 9, 1, MEASURES[:5]).size for block in blocks], 3)
    grass = Grass(folder, folder / "grey.tif")
    grass("r.in.gdal", f"input={folder / 'grey.tif'}", "output=grey")
    return ours, grass(
        "r.texture", "input=grey", "output=t", "size=9", "distance=1", "method=asm,corr,idm,contrast,var"
    )


def time_trees(table, classes, seed):
    """For each learner: our seconds from features to classes, the library's, and the pixels that differ."""
    drawn = np.random.default_rng(seed).choice(np.flatnonzero(classes >= 0), SAMPLES, replace=False)
    edges = fit_bins(table[:, drawn], Forest.quantile_bins)
    samples = np.ascontiguousarray(to_bins(table, edges).T, np.float32)
    forest = Forest().estimator(SAMPLES, 500, seed).fit(samples[drawn], classes[drawn])
    booster = Boosting().booster(samples[drawn], classes[drawn], None, seed)
    peers = {
        "forest": ((conversion.from_sklearn(forest), np.zeros(7)), forest.predict),
        "boosting": (conversion.from_xgboost(booster), lambda part: booster.inplace_predict(part).argmax(axis=1)),
    }
    parts = [slice(start, start + 512**2) for start in range(0, len(samples), 512**2)]
    results = {}
    for name, (trees, predict) in peers.items():
        ensemble = Ensemble(edges, *conversion.join(*trees))
        ensemble.classify(table[:, : kernel.BATCH])
        ours, found = call(lambda own=ensemble: np.concatenate([own.classify(table[:, part]) for part in parts]))
        theirs, expected = call(lambda own=predict: np.concatenate([own(samples[part]) for part in parts]))
        results[name] = ours, theirs, np.count_nonzero(found != expected)
    return results


def time_segments(folder, path):
    """Our whole command, and the call alone to scikit-image's segmenter, on dB."""
    ours = sarcover("segment", path, "-o", folder / "ids.tif", "--workers", 1, repeats=2).cpu_s
    db = 10 * np.log10(sc.read_scene(path).to_numpy()[0])
    return ours, call(lambda: felzenszwalb(db, scale=1000, sigma=2, min_size=50))[0]


def main(folder, size, seed):
    city = sc.simulate_city(folder, seed, size)
    scene = sc.read_scene(city.fine)
    stack, lee = sc.compute_features(scene), SpeckleFilter(scene)
    features = stack.to_numpy()
    labels = sc.read_labels(city.labels, scene, legend=LEGEND).to_numpy().astype(int).filled(0).ravel() - 1

    blocks = padded_blocks(scene.to_numpy()[0], lee.halo_px, np.nan)
    lee_s, _ = call(lambda: [lee.apply(block[None]).size for block in blocks], 3)
    otb_s = otb_lee(city.fine, folder / "lee.tif").cpu_s
    glcm_s, grass_s = time_glcm(folder, stack, features[0])
    trees = time_trees(features.reshape(len(features), -1), labels, seed)
    features_s = sarcover(
        "features", city.fine, "--features", "glcm", "-o", folder / "f.tif", "--workers", 1, repeats=3
    ).cpu_s

    # The model learns from another town.
    other = sc.simulate_city(folder / "other", seed + 1)
    training = "--scene", other.fine, "--labels", other.labels, "--legend", LEGEND, "--folds", 0
    sarcover("train", *training, "--preset", "forest", "-o", folder / "forest")
    one, two = (
        sarcover("predict", folder / "forest", city.fine, "-o", folder / "map.tif", "--workers", n, repeats=2)
        for n in (1, 2)
    )
    chain_s = otb_s + grass_s + trees["forest"][1]
    sarcover("train", *training, "-o", folder / "default")
    default_s = sarcover(
        "predict", folder / "default", city.fine, "-o", folder / "map.tif", "--workers", 1, repeats=2
    ).cpu_s
    fields = sc.simulate_fields(folder / "fields", seed, size)
    town_s, fields_s = (time_segments(folder, path) for path in (city.fine, fields.scene))

    cases = [
        ("GLCM kernel", glcm_s, "GRASS r.texture", grass_s, 60, 100),
        ("features command, GLCM", features_s, "GRASS r.texture", grass_s, 20, 40),
        ("Lee sigma kernel", lee_s, "OTB Lee", otb_s, 5, 15),
        ("Forest prediction", trees["forest"][0], "scikit-learn", trees["forest"][1], 4, 8),
        ("Boosted prediction", trees["boosting"][0], "XGBoost", trees["boosting"][1], 4, 10),
        ("predict command, forest", one.cpu_s, "OTB + r.texture + scikit-learn", chain_s, 6, 10),
        ("predict command, default", default_s, "OTB + r.texture + scikit-learn", chain_s, 8, 25),
        ("segment command, fields", fields_s[0], "scikit-image felzenszwalb", fields_s[1], 1, 3),
        ("segment command, town", town_s[0], "scikit-image felzenszwalb", town_s[1], 1, 3),
        ("predict, two workers (wall)", two.wall_s, "one worker", one.wall_s, 1.7, 1.9),
    ]
    megapixels = size * size / 1e6
    rows = [
        [
            what,
            f"{ours / megapixels:.4f}",
            peer,
            f"{theirs / megapixels:.3f}",
            f"{theirs / ours:.2f}",
            floor,
            goal,
            verdict(theirs / ours, floor, goal),
        ]
        for what, ours, peer, theirs, floor, goal in cases
    ]
    print(
        f"Seed {seed}, {megapixels:.1f} Mpx. sarcover --help: {command(*SARCOVER, '--help', repeats=5).wall_s:.2f} s."
    )
    print("Pixels whose class differs from the library's:", {name: int(own[2]) for name, own in trees.items()})
    finish(["What", "s/Mpx", "Peer", "s/Mpx", "Ratio", "Floor", "Goal", ""], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=3072)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
