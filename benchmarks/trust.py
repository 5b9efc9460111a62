"""Where not to trust a map: the calibration of its confidence, unfamiliar ground, and what both cost.

Give `calibration`, `unfamiliar` or `speed` to run only that part.
"""

import argparse
import tempfile
from pathlib import Path

import grounds
import numpy as np
from harness import call, finish, sarcover, verdict

import sarcover as sc
from sarcover.assess.confidence import calibration_error
from sarcover.rasters.trust import Doubt
from sarcover.units.signature import CELL_PX, Signature

REAL = {"Flevoland": grounds.flevoland, "Sen1Floods11": grounds.floods, "TerraMesh": grounds.terramesh}
# Open water is darker than other land, but TerraMesh's bare ground has the very same backscatter.
# Flevoland's buildings all lie in the tuning ground.
DISTINCT = {"Flevoland": {(1,): "water"}, "TerraMesh": {(1, 6): "water and bare ground", (1,): "water"}}


def training(places, without=()):
    scenes = [place.scene for place in places]
    labels = [
        np.ma.masked_where(~own.tuning | (own.truth < 0) | np.isin(own.truth, without), own.truth) for own in places
    ]
    return scenes, sc.read_labels(labels, scenes, unlabelled="none")


def tested(places, read):
    """The true classes of the scoring ground, and what `read` gives there."""
    parts = [np.ma.array([place.truth, *read(place)])[:, place.scoring & (place.truth >= 0)] for place in places]
    return np.ma.compress_cols(np.ma.masked_invalid(np.ma.hstack(parts)))


def confidence_error(model, places):
    def read(place):
        mapped = model.predict(place.scene, force=True)
        return mapped.to_numpy(), mapped.confidence.to_numpy()[0]

    truth, mapped, confidence = tested(places, read)
    return calibration_error(confidence, truth == mapped)


def calibration(_):
    rows = []
    for name, load in REAL.items():
        examples = training(places := load())
        for preset in "default", "forest", "gamma-window":
            model = sc.Model.preset(preset).fit(*examples, force=True)
            before, after = (
                confidence_error(own, places) for own in (model, sc.calibrate(model, *examples, force=True)[0])
            )
            rows.append(
                [
                    f"{name}, {preset}: calibration error",
                    f"{after:.3f}",
                    f"uncalibrated {before:.3f}",
                    verdict(0.05, after),
                ]
            )
    return rows


def unfamiliar(_):
    rows = []
    for name, classes in DISTINCT.items():
        places = REAL[name]()
        for ids, title in classes.items():
            # The learner makes no difference to what is unfamiliar.
            model = sc.Model.preset("gamma-pixel").fit(*training(places, ids), force=True)
            truth, doubts = tested(
                places, lambda place, model=model: [model.predict(place.scene, force=True).doubts.to_numpy()]
            )
            withheld = np.isin(truth, ids)
            found, others = (np.mean(doubts[own] == Doubt.UNFAMILIAR) for own in (withheld, ~withheld))
            rows.append(
                [
                    f"{name} without {title}: flagged",
                    f"{found:.3f}",
                    f"of the rest {others:.3f}",
                    verdict(min(found - 0.8, 0.1 - others), 0),
                ]
            )
    return rows


def speed(folder):
    from sklearn.ensemble import IsolationForest

    sarcover("simulate", "city", "-o", folder, "--size", 2048, "--seed", 5)
    scene, model = folder / "fine.tif", folder / "model"
    sarcover(
        "train",
        "--scene",
        scene,
        "--labels",
        folder / "labels.gpkg",
        "--legend",
        "urban-atlas-7",
        "--folds",
        2,
        "-o",
        model,
    )
    plain, trusted = (
        sarcover("predict", model, scene, "-o", folder / "map.tif", *more, repeats=2).cpu_s
        for more in ([], ["--trust", folder / "trust.tif"])
    )
    opened = sc.read_scene(scene)
    cells = Signature(opened).to_numpy().reshape(2, -1).T
    forest = IsolationForest(random_state=0).fit(cells[::100])
    ours, _ = call(sc.Model.load(model).predict(opened).doubts.counts, 2)
    theirs, _ = call(lambda: forest.predict(cells), 2)
    return [
        ["predict --trust on 4 Mpx, CPU s", f"{trusted:.2f}", f"without {plain:.2f}", f"{trusted / plain:.2f}x"],
        [
            "Unfamiliar ground, CPU s",
            f"{ours:.2f}",
            f"isolation forest on ready {CELL_PX} px cells {theirs:.2f}",
            f"{theirs / ours:.1f}x",
        ],
    ]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calibration, unfamiliar, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], default=[])
    with tempfile.TemporaryDirectory() as scratch:
        found = [row for chosen in parser.parse_args().parts or parts for row in parts[chosen](Path(scratch))]
    finish(["What", "Ours", "Beside", ""], found)
