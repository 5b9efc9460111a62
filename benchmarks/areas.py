"""Area estimates on simulated maps: how often the intervals hold the truth, and the cost of `sample` and `evaluate`.

The peer for speed is the usual script: rasterio reads the whole map, NumPy counts it and draws from each class, and
GeoPandas writes the points. It takes all pixels as of one area. Both sides are whole commands, with their start.

    python benchmarks/areas.py [coverage|speed] [FOLDER]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from affine import Affine
from harness import command, finish, sarcover, verdict

import sarcover as sc
from sarcover.core.notes import without_notes

SAMPLES = 500
GRID = sc.Grid(500, 400, Affine(30, 0, 450_000, 0, -30, 5_800_000), "EPSG:32634")
# Each map class's share of the ground, the share of each true class within it, and the plan of the sample.
GROUNDS = {
    "Five common classes": ([0.1, 0.15, 0.2, 0.25, 0.3], 0.8 * np.eye(5) + 0.04, {}),
    "Olofsson's example": (
        [0.02, 0.015, 0.32, 0.645],
        [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]],
        {"points": 640, "minimum": 75},
    ),
    "A class of 1%, a quarter missed": ([0.01, 0.99], [[0.9, 0.1], [0.003, 0.997]], {"points": 300}),
}
# The side in pixels, the side of its patches, the coordinate system and the pixel's side in its units.
MAPS = {
    "25 Mpx, UTM": (5120, 32, "EPSG:32634", 10),
    "420 Mpx, UTM": (20480, 32, "EPSG:32634", 10),
    "105 Mpx, degrees": (10240, 32, "EPSG:4326", 0.0003),
    "105 Mpx, speckled": (10240, 2, "EPSG:32634", 10),
}
SCRIPT = """
import sys, geopandas, numpy as np, rasterio
with rasterio.open(sys.argv[1]) as dataset:
    ids, transform, crs = dataset.read(1), dataset.transform, dataset.crs
random, picks = np.random.default_rng(0), []
for id in range(1, 8):
    picks.append(random.choice(np.flatnonzero(ids == id), 80, replace=False))
rows, cols = np.divmod(np.concatenate(picks), ids.shape[1])
points = geopandas.points_from_xy(*(transform * (cols + 0.5, rows + 0.5)))
geopandas.GeoDataFrame(geometry=points, crs=crs).to_file(sys.argv[2])
"""


def as_map(ids):
    return sc.read_map(ids, grid=GRID).cached()


def hectares(classes, zones=None):
    return np.array([own["area_ha"] for own in sc.summarize(classes, zones).zones[0]["classes"]])


def holds(rows, true):
    """Whether each class's margin, and then its range, holds its true area."""
    value, margin, ends = (np.array([own[key] for own in rows]) for key in ("area_ha", "area_ci95_ha", "area_range_ha"))
    return [abs(value - true) <= margin, (ends[:, 0] <= true) & (true <= ends[:, 1])]


def accuracies_hold(found, mapped, truth):
    """The same for each class's precision and recall, and for the overall accuracy."""
    right = np.bincount(truth[truth == mapped])[1:]
    true = [*right / np.bincount(mapped.ravel())[1:], *right / np.bincount(truth.ravel())[1:], right.sum() / truth.size]
    figures = [(own, key) for key in ("precision", "recall") for own in found.classes]
    figures.append((found.to_json(), "overall_accuracy"))
    return np.transpose(
        [
            (abs(own[key] - real) <= own[f"{key}_ci95"], own[f"{key}_range"][0] <= real <= own[f"{key}_range"][1])
            for (own, key), real in zip(figures, true, strict=True)
        ]
    )


def coverage():
    rows, random = [], np.random.default_rng(0)
    west, south, east, north = GRID.bounds()
    half = geopandas.GeoSeries([shapely.box(west, south, (west + east) / 2, north)], crs=GRID.crs)
    for name, (shares, matrix, plan) in GROUNDS.items():
        ids = random.choice(len(shares), GRID.shape, p=shares)
        within = np.cumsum(matrix, axis=1) / np.sum(matrix, axis=1, keepdims=True)
        truth, ids = (random.random((*ids.shape, 1)) > within[ids]).sum(-1) + 1, ids + 1
        # A second map, which has mended half of the first one's errors.
        better = np.where(random.random(ids.shape) < 0.5, truth, ids)
        first, second = as_map(ids), as_map(better)
        true, true_half, trials = hectares(as_map(truth)), hectares(as_map(truth), half), []
        for seed in range(SAMPLES):
            sample = sc.sample(first, seed=seed, **plan)
            sample = replace(sample, answers=truth[sample.rows.astype(int), sample.cols.astype(int)].tolist())
            own, other = (sc.estimate(classes, sample, zones=half) for classes in (first, second))
            trials.append(
                {
                    "areas": holds(own.classes, true),
                    "areas in half of it": holds(own.zones[0]["classes"], true_half),
                    "accuracies": accuracies_hold(own, ids, truth),
                    "second map: areas in half": holds(other.zones[0]["classes"], true_half),
                    "second map: accuracies": accuracies_hold(other, better, truth),
                }
            )
        for what in trials[0]:
            margins, ranges = np.mean([trial[what] for trial in trials], axis=0)
            spans = [f"{own.min():.1%} to {own.max():.1%}" for own in (margins, ranges)]
            rows.append([name, len(sample), what, *spans, verdict(ranges.min(), 0.92) if what == "areas" else ""])
    finish(["Simulated ground", "Points", "Figures", "Held by the margin", "Held by the range", ""], rows)


def simulate(path, side, patch, crs, pixel):
    """A map as `predict` writes it."""

    class Patches(sc.ClassMap):
        grid = sc.Grid(
            side, side, Affine(pixel, 0, *((20, 0, -pixel, 53) if pixel < 1 else (4e5, 0, -pixel, 6e6))), crs
        )
        legend = sc.Legend.of(dict.fromkeys(range(1, 8)))

        def read(self, window):
            cells = np.random.default_rng(window[:2]).integers(7, size=np.floor_divide(window.shape, patch))
            return cells.astype(np.int16).repeat(patch, 0).repeat(patch, 1)

    Patches().write(path)


def speed(folder):
    rows = []
    for number, (name, layout) in enumerate(MAPS.items()):
        if not (path := folder / f"map-{number}.tif").exists():
            simulate(path, *layout)
        ours = sarcover("sample", path, "--points", 560, "-o", points := folder / "points.gpkg", repeats=2)
        theirs = command(sys.executable, "-c", SCRIPT, path, folder / "theirs.gpkg", repeats=2)
        frame = geopandas.read_file(points)
        with rasterio.open(path) as dataset:
            frame["class"] = [int(own[0]) for own in dataset.sample(frame.get_coordinates().to_numpy())]
        frame.to_file(points)
        judging = sarcover("evaluate", path, "--sample", points, repeats=2)
        seconds = ours.cpu_s, theirs.cpu_s, theirs.cpu_s / ours.cpu_s, theirs.wall_s / ours.wall_s, judging.cpu_s
        rows.append(
            [name, *(f"{own:.2f}" for own in seconds), *(f"{own.peak_mb:.0f}" for own in (ours, theirs, judging))]
        )
    times = ["sample, CPU s", "Script, CPU s", "Times as fast, CPU", "By the clock", "evaluate, CPU s"]
    finish(["Simulated map", *times, "sample, MB", "Script, MB", "evaluate, MB"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, without_notes():
        coverage() if sys.argv[1:2] == ["coverage"] else speed(Path(sys.argv[2] if sys.argv[2:] else scratch))
