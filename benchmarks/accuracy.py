"""Accuracy on held-out ground: simulated fields on fresh seeds beside GRASS i.smap, and the real scenes.

python benchmarks/accuracy.py [--seed N] [--only fields|real|rounded]
"""

import argparse
import secrets
import tempfile
from functools import partial
from pathlib import Path

import grounds
import numpy as np
import rasterio
from harness import Grass, finish, verdict

import sarcover as sc
from sarcover.io.tiles import TILE_PX

SIZE, REPEATS, TRAINING_SHARE = 1536, 2, 0.3
FIELDS = {
    "Straight fields of 1,200 px": ({"field_px": 1200}, 0.96, 0.98),
    "Curved fields of 1,200 px": ({"field_px": 1200, "curved": True}, 0.95, 0.97),
    "Straight fields of 600 px": ({"field_px": 600}, 0.92, 0.95),
}


def smap(folder, files):
    """GRASS's contextual classifier, on dB, where speckle is nearest to the Gaussian that it assumes."""
    sc.compute_features(sc.read_scene(files.scene), features="db", speckle="none").write(folder / "db.tif")
    grass, group = Grass(folder, files.scene), ("group=g", "subgroup=g", "signaturefile=s")
    grass("r.in.gdal", f"input={folder / 'db.tif'}", "output=db")
    grass("r.in.gdal", f"input={files.train}", "output=train")
    grass("i.group", *group[:2], "input=db")
    grass("i.gensigset", "trainingmap=train", *group)
    grass("i.smap", *group, "output=classes")
    grass("r.out.gdal", "-c", "input=classes", f"output={folder / 'smap.tif'}")
    with rasterio.open(folder / "smap.tif") as dataset:
        return dataset.read(1)


def score_fields(folder, seed, settings):
    """Mean recall of segments, i.smap and the best box filter, then the segments' error near seams and elsewhere."""
    files = sc.simulate_fields(folder, seed, SIZE, training_share=TRAINING_SHARE, **settings)
    scene = sc.read_scene(files.scene)
    test = sc.read_labels(files.test, scene)

    def mapped(preset, **own):
        return sc.Model.preset(preset, **own).fit(scene, files.train).predict(scene).to_numpy()

    segments = mapped("gamma-segments")
    box = max(sc.evaluate(mapped("gamma-window", window=size), test).mean_recall for size in (5, 7, 9, 11, 13))
    recalls = [sc.evaluate(classes, test).mean_recall for classes in (segments, smap(folder, files))]
    place = np.arange(SIZE)
    near = ((place + 8) % TILE_PX < 16) & (place >= 8) & (place < SIZE - 8)
    seam, truth = near[:, None] | near, sc.read_map(files.truth).to_numpy()
    errors = [(classes != truth)[part].mean() for classes in (segments, mapped("default")) for part in (seam, ~seam)]
    return [*recalls, box, *errors]


def fields(scratch, seed):
    rows, seams = [], []
    for number, (name, (settings, floor, goal)) in enumerate(FIELDS.items()):
        seeds = range(seed + number * REPEATS, seed + (number + 1) * REPEATS)
        ours, grass, box, *errors = np.mean([score_fields(scratch / str(own), own, settings) for own in seeds], axis=0)
        seams.append(errors)
        rows.append(
            [
                f"{name}, mean recall",
                f"{ours:.3f}",
                f"i.smap {grass:.3f}; box {box:.3f}",
                floor,
                goal,
                verdict(ours, floor, goal),
            ]
        )
    for preset, (near, elsewhere) in zip(
        ("gamma-segments", "default"), np.mean(seams, axis=0).reshape(2, 2), strict=True
    ):
        rows.append([f"Error within 8 px of a seam, {preset}", f"{near:.4f}", f"elsewhere {elsewhere:.4f}"])
    files = sc.simulate_fields(scratch / "large", seed, SIZE, field_px=2500)
    ids, truth = sc.segment(sc.read_scene(files.scene)).to_numpy(), sc.read_map(files.truth).to_numpy()
    counts = np.zeros((ids.max() + 1, 7))
    np.add.at(counts, (ids, truth), 1)
    purity, size_px = counts.max(axis=1).sum() / ids.size, ids.size / ids.max()
    rows.append(["Fields of 2,500 px, segments' purity", f"{purity:.3f}", "", 0.95, "", verdict(purity, 0.95)])
    rows.append(["Fields of 2,500 px, mean segment, px", f"{size_px:.0f}", "", 400, "", verdict(size_px, 400)])
    return rows


def rounded(seed):
    """The chequerboard again, each time with the scene moved by a hundredth of a dB, which redraws the segments."""
    (place,), accuracies = grounds.flevoland(), []
    power, splits = place.scene.to_numpy(), [([place.tuning], [place.scoring])]
    for repeat in range(5):
        noise_db = np.random.default_rng([seed, repeat]).uniform(-0.005, 0.005, power.shape)
        moved = place._replace(scene=sc.read_scene(power * 10 ** (noise_db / 10)))
        accuracies.append(1 - grounds.error(sc.Model.preset("default", seed), [moved], splits))
    spread = f"from {min(accuracies):.3f} to {max(accuracies):.3f}"
    return [["Flevoland, chequerboard, five redrawn segmentations", f"{np.mean(accuracies):.3f}", spread]]


def real(seed):
    def errors(places, splits):
        return [grounds.error(sc.Model.preset(preset, seed), places, splits) for preset in ("default", "forest")]

    def halves(places):
        return [([place.tuning for place in places], [place.scoring for place in places])]

    flevoland, floods, terramesh = grounds.flevoland(), grounds.floods(), grounds.terramesh()
    draws = [np.random.default_rng([seed, own]).random(flevoland[0].truth.shape) < 0.01 for own in range(3)]
    rows = []
    for name, splits, floor, goal in (
        ("Flevoland, 1% of pixels, accuracy", [([drawn], [~drawn]) for drawn in draws], 0.98, 0.99),
        (
            "The same, on the scoring squares",
            [([drawn], [~drawn & flevoland[0].scoring]) for drawn in draws],
            0.98,
            0.99,
        ),
        ("Flevoland, chequerboard, accuracy", halves(flevoland), 0.94, 0.96),
    ):
        ours, forest = 1 - np.array(errors(flevoland, splits))
        rows.append([name, f"{ours:.3f}", f"forest {forest:.3f}", floor, goal, verdict(ours, floor, goal)])
    for name, places, splits in (
        ("Sen1Floods11, other halves, error", floods, halves(floods)),
        (
            "Sen1Floods11, whole chips held out, error",
            floods,
            grounds.chip_by_chip(floods, [place.scoring for place in floods]),
        ),
        ("TerraMesh, other halves, error", terramesh, halves(terramesh)),
    ):
        ours, forest = errors(places, splits)
        rows.append([name, f"{ours:.3f}", f"forest {forest:.3f}", "lower", "half", verdict(forest / ours, 1, 2)])
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--only", choices=["fields", "real", "rounded"])
    arguments = parser.parse_args()
    print(f"Seed {arguments.seed}.")
    with tempfile.TemporaryDirectory() as folder:
        parts = {"fields": partial(fields, Path(folder)), "real": real, "rounded": rounded}
        table = [row for name, part in parts.items() if arguments.only in (None, name) for row in part(arguments.seed)]
    finish(["What", "Ours", "Beside", "Floor", "Goal", ""], table)
