"""What each part of the default preset earns for its time: error rates on folds inside the tuning ground.

python benchmarks/ablation.py
"""

import tempfile

import grounds
import numpy as np
from grounds import Place
from harness import call, finish

import sarcover as sc

SAMPLES = 20_000
VARIANTS = {
    "forest, 100 trees": ("forest", {"trees": 100}),
    "default": ("default", {}),
    "without the blend": ("default", {"unit": "pixels"}),
    "without segments": ("default", {"features": "db,scales", "unit": "pixels"}),
    "without scales": ("default", {"features": "db,segments"}),
    "with divergence and GLCM": ("default", {"features": "db,divergence,glcm,scales,segments"}),
    "every tree sees every scene": ("default", {"scene_share": 1}),
    "with 30 trees": ("default", {"trees": 30}),
}


def both_ways(places, side):
    """Two splits of the tuning ground, by a function of a grid's shape."""
    sides = [side(place.truth.shape) for place in places]
    return [
        (
            [place.tuning & (own == way) for place, own in zip(places, sides, strict=True)],
            [place.tuning & grounds.apart(own == way) for place, own in zip(places, sides, strict=True)],
        )
        for way in (True, False)
    ]


def left(shape):
    return np.indices(shape)[1] < shape[1] // 2


def town(path, labels):
    scene = sc.read_scene(path)
    truth = sc.read_labels(labels, scene, legend="urban-atlas-7").to_numpy().astype(int).filled(-1)
    return [Place(scene, truth, np.ones(truth.shape, bool))]


def thin_lines():
    """Dark winding lines, one to three pixels wide, on even ground."""
    rows, cols = np.indices((320, 600))
    truth = (np.abs((rows + 12 * np.sin(cols / 40 + rows // 53)) % 53 - 26) < (1 + rows // 53 % 3) / 2).astype(int)
    power = np.where(truth, 0.1, 1) * np.random.default_rng(0).gamma(3, 1 / 3, truth.shape)
    places = [Place(sc.read_scene(power), truth, np.ones(truth.shape, bool))]
    return places, [(training, [testing[0] & (truth == 1)]) for training, testing in both_ways(places, left)]


def tasks(city):
    flevoland, floods, terramesh = grounds.flevoland(), grounds.floods(), grounds.terramesh()
    fine, coarse, tuning = town(city.fine, city.labels), town(city.coarse, city.labels), flevoland[0].tuning
    draws = [np.random.default_rng(seed).random(tuning.shape) < 0.01 for seed in (0, 1)]
    return {
        "Flev. 1%": (flevoland, [([tuning & drawn], [tuning & ~drawn]) for drawn in draws]),
        "Flev. squares": (flevoland, both_ways(flevoland, lambda shape: grounds.chequer(shape, 64))),
        "Floods": (floods, both_ways(floods, left)),
        "Floods, new chip": (floods, grounds.chip_by_chip(floods, [place.tuning for place in floods])),
        "TerraMesh": (terramesh, both_ways(terramesh, lambda shape: np.indices(shape)[1] // 56 % 2 == 0)),
        "Town X": (fine, both_ways(fine, left)),
        "Town C": (coarse, both_ways(coarse, left)),
        "Lines missed": thin_lines(),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        city = sc.simulate_city(scratch)
        chosen, rows = tasks(city), []
        for name, (preset, settings) in VARIANTS.items():
            model = sc.Model.preset(preset, samples=SAMPLES, **settings)
            errors = [grounds.error(model, *task) for task in chosen.values()]
            model.fit(city.fine, sc.read_labels(city.labels, city.fine, legend="urban-atlas-7"))
            seconds, _ = call(lambda own=model: own.predict(city.fine).counts())
            rows.append([name, *(f"{100 * value:.1f}" for value in errors), f"{seconds / 1.048576:.2f}"])
    finish(["Error, %", *chosen, "s/Mpx"], rows)
